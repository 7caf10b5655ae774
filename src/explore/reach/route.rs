//! Driving the walker along a way, which proves the way and gives its route.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::way::Way;
use super::zones::{Link, Passage};
use crate::geometry::Pose;
use crate::play::route::{Cue, Route};
use crate::play::{Game, TileSupply, Workspace};
use crate::walk::{TICK, Wish};

/// In ticks: the longest wait for a door, a lift or a landing.
const PATIENCE: usize = 1800;
/// In cells: the body keeps its heading for as long as that takes it this near to its goal.
const AIM: f64 = 0.25;
/// Speeds are rounded to this many parts of a metre a second, which keeps a route readable.
const SPEED_PARTS: f64 = 1000.0;

#[derive(Clone, Copy)]
pub enum Leg {
    To(DVec3),
    Link(Link),
}

struct Driver<'a, S> {
    tiles: &'a mut S,
    game: Game,
    work: Workspace,
    way: Way,
}

/// Walks the legs in a new game like `model`, from `start`.
pub fn drive<S: TileSupply>(
    tiles: &mut S,
    model: &Game,
    start: Pose,
    legs: &[Leg],
) -> Result<Way, S::Error> {
    let game = Game::new(tiles.scene(), model.settings(), start).unwrap_or_else(|_| model.clone());
    let trails = vec![vec![start.feet]];
    let way = Way { length: 0.0, narrowest: None, route: Route::default(), skips: 0, trails };
    let mut driver = Driver { work: Workspace::new(tiles.scene()), tiles, game, way };
    driver.game.return_to_start(driver.tiles, &mut driver.work)?;
    driver.wait_until(|game| game.motion().grounded)?;
    for &leg in legs {
        let from = driver.game.feet();
        let (end, has_arrived) = match leg {
            Leg::To(to) => (to, driver.walk_to(to)?),
            Leg::Link(link) => (link.to, driver.take(link)?),
        };
        if !has_arrived {
            driver.way.skips += 1;
            driver.way.route.push(Cue::Put(end));
            driver.game.put(end);
        }
        if matches!(leg, Leg::To(_) | Leg::Link(Link { passage: Passage::OnFoot, .. })) {
            driver.way.length += from.distance(driver.game.feet());
        } else {
            driver.way.trails.push(vec![driver.game.feet()]);
        }
    }
    Ok(driver.way)
}

impl<S: TileSupply> Driver<'_, S> {
    fn tick(&mut self, velocity: DVec2) -> Result<(), S::Error> {
        let wish = Wish::moving(velocity.x, velocity.y);
        self.way.route.push(Cue::Walk(wish));
        self.tiles.retry(|scene| self.game.tick(scene, &mut self.work, wish))?;
        if self.game.event().is_none() && self.game.motion().grounded && velocity != DVec2::ZERO {
            self.way.trails.last_mut().into_iter().for_each(|trail| trail.push(self.game.feet()));
        }
        Ok(())
    }

    fn wait_until(&mut self, is_done: impl Fn(&Game) -> bool) -> Result<bool, S::Error> {
        for _ in 0..PATIENCE {
            if is_done(&self.game) {
                return Ok(true);
            }
            self.tick(DVec2::ZERO)?;
        }
        Ok(false)
    }

    /// Steers to a point until the body is there, or `is_done` says so. Returns false if it is stuck.
    fn steer(&mut self, to: DVec2, is_done: impl Fn(&Game) -> bool) -> Result<bool, S::Error> {
        let (cell, speed) = (self.game.settings().cell, self.game.settings().walk);
        let (mut velocity, mut nearest, mut waited) = (DVec2::ZERO, f64::MAX, 0);
        while !is_done(&self.game) && waited < PATIENCE {
            let left = to - self.game.feet().xz();
            // A cell's centre may be just out of the body's reach, beside a wall.
            if left.length() <= cell * if waited > 2 { 1.5 } else { AIM } {
                return Ok(true);
            }
            let miss = velocity.normalize_or_zero().perp_dot(left).abs();
            if miss > AIM * cell || velocity.dot(left) <= velocity.length_squared() * TICK {
                velocity = ((left / TICK).clamp_length_max(speed) * SPEED_PARTS).round()
                    / SPEED_PARTS
                    + 0.0;
            }
            self.tick(velocity)?;
            waited = if left.length() < nearest - AIM * cell { 0 } else { waited + 1 };
            nearest = if waited == 0 { left.length() } else { nearest };
        }
        Ok(waited < PATIENCE)
    }

    fn walk_to(&mut self, to: DVec3) -> Result<bool, S::Error> {
        let is_there = self.steer(to.xz(), |_| false)?;
        let height = self.game.settings().height;
        // A lift may have set off while the body was crossing it.
        let is_on_floor = |game: &Game| {
            game.motion().support.is_some() || (game.feet().y - to.y).abs() < height / 2.0
        };
        Ok(is_there && self.wait_until(is_on_floor)?)
    }

    fn take(&mut self, Link { from, by, to, passage, .. }: Link) -> Result<bool, S::Error> {
        let (step, width) = (self.game.settings().step, self.game.settings().width());
        if passage == Passage::Ride {
            let is_level = |game: &Game| (game.feet().y - by.y).abs() <= step / 2.0;
            let has_come = |game: &Game| is_level(game) && game.feet().distance(by) < 2.0 * width;
            return Ok(self.wait_until(has_come)? && self.walk_to(to)?);
        }
        // The flood's body is a little slimmer, so this one goes on until it is off the floor.
        let beyond =
            by.xz() + (by - from).xz().normalize_or_zero() * 2.0 * self.game.settings().cell;
        let has_left = |game: &Game| {
            !game.motion().grounded
                || game.event().is_some()
                || game.feet().distance(to) < step / 8.0
        };
        self.steer(beyond, has_left)?;
        Ok(self.wait_until(|game| game.motion().grounded)? && self.walk_to(to)?)
    }
}
