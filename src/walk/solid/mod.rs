//! The solid walker. Every move goes from one free position to another, never more than half a
//! radius away, so no wall can lie between them.

mod climbing;
mod crouching;
mod ground;
mod player;
mod pressing;
mod riding;
mod room;
mod rough;
mod standstill;
mod swimming;
mod vertical;
mod visitor;

pub use standstill::Standstill;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body::{Body, Motion, SLACK};
use super::slide::Obstacles;
use super::surroundings::DiscQueries;
use super::wish::{TICK, Wish};
use crate::geometry::MAX_COORDINATE;
use crate::layers::grid::{Height, floor, to_metres, to_units};
use crate::layers::probe::{Band, Clearance, NO_FLOOR};
use crate::settings::Settings;

/// No level reaches down to this height, in metres, and the layers' own heights soon overflow.
const ABYSS: f64 = -1.1 * MAX_COORDINATE;
/// The radius of a disc that always holds one cell, and seldom more.
const ONE_CELL: f32 = 0.71;

/// Moves one body through its surroundings.
pub struct Solid<'a> {
    pub queries: DiscQueries<'a>,
    pub body: Body,
    pub(super) settings: &'a Settings,
    pub(super) obstacles: &'a mut Obstacles,
    pub(super) standstill: &'a mut Option<Standstill>,
    /// A body in the air steps onto a ledge as one on the ground does.
    pub(super) steps_in_air: bool,
}

/// A free position's surroundings, and the moving model that gives its floor.
type Foothold = (Clearance, Option<usize>);

impl Solid<'_> {
    #[inline]
    pub fn tick(&mut self, motion: &mut Motion, wish: Wish) {
        if motion.feet.y < ABYSS {
            motion.rise -= self.settings.gravity * TICK;
            motion.feet.y += motion.rise * TICK;
            return;
        }
        if !motion.grounded && motion.rise == 0.0 {
            self.touch_down(motion);
        }
        motion.impact = 0.0;
        motion.bumped = false;
        let Some(player) = self.settings.player else { return self.visit(motion, wish) };
        motion.facing = DVec2::from(wish.velocity).normalize_or(motion.facing);
        let ducks = wish.crouch && motion.water_level(player) < 2;
        if ducks != motion.crouched {
            self.change_posture(motion, player);
        }
        let ladder = motion.medium.ladder;
        match ladder {
            Some(ladder) if self.climb(motion, wish, ladder, player) => {}
            _ if self.settings.game().is_some() => self.play(motion, wish, player),
            _ => self.visit(motion, wish),
        }
    }

    /// Walks by `movement` in substeps, and says whether nothing was in the way.
    #[inline]
    pub fn travel(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        let longest = f64::from(self.body.radius) / 2.0 * self.cell();
        if movement.length_squared() < longest * longest {
            return self.advance(motion, movement);
        }
        let substeps = floor(movement.length() / longest) + 1;
        let mut unhindered = true;
        for _ in 0..substeps {
            let before = motion.feet;
            unhindered &= self.advance(motion, movement / f64::from(substeps));
            if motion.feet == before {
                break;
            }
        }
        unhindered
    }

    /// Whether the body fits with its feet at `feet`.
    pub fn fits(&mut self, feet: DVec3) -> bool {
        self.footing(feet.xz(), to_units(feet.y)).is_ok()
    }

    #[inline]
    fn cell(&self) -> f64 {
        self.queries.level.grid.cell
    }

    /// The surfaces within `depth` under the feet and `headroom` over the head.
    #[inline]
    fn sense(&mut self, centre: DVec2, feet: Height, depth: Height, headroom: Height) -> Foothold {
        let limits = (feet - depth - SLACK - 1, feet + self.body.height + headroom + SLACK);
        let underside = self.body.band(feet).underside;
        let (mut found, mut support) =
            self.queries.clearance(centre, self.body.radius, underside, limits);
        let only_steep = found.highest != NO_FLOOR && found.floor < found.highest - self.body.step;
        let model = self.queries.last_highest_model;
        if only_steep && found.highest <= underside && self.is_rough_floor(centre, found.highest) {
            found.floor = found.highest;
            support = model;
        }
        (found, support)
    }

    /// The highest surface at one point, if it is no more than `depth` under the feet.
    fn highest_at(&mut self, point: DVec2, feet: Height, depth: Height) -> Height {
        let underside = self.body.band(feet).underside;
        self.queries.clearance(point, ONE_CELL, underside, (feet - depth, underside)).0.highest
    }

    /// What the body would stand on at `centre`, or else the band of heights that keeps it out.
    #[inline]
    fn footing(&mut self, centre: DVec2, feet: Height) -> Result<Foothold, Band> {
        let band = self.body.band(feet);
        let footing @ (clearance, _) = self.sense(centre, feet, self.body.step, self.body.step);
        if clearance.highest > band.underside || clearance.ceiling < band.head {
            return Err(band);
        }
        // A step is a wall if there is no headroom on top of it.
        let highest_feet = clearance.ceiling - self.body.height + SLACK;
        if clearance.floor > highest_feet {
            Err(Band { footing: highest_feet, ..band })
        } else {
            Ok(footing)
        }
    }

    /// Fills `obstacles` with the cells in `band` that matter to a move of `length` cells.
    #[inline(never)]
    fn gather(&mut self, feet: DVec3, band: Band, length: f32) {
        let (underside, range) =
            (self.body.band(to_units(feet.y)).underside, self.obstacles.range_for(length));
        self.obstacles.begin(length);
        self.queries.for_each_blockage(feet.xz(), range, underside, band, |blockage| {
            self.obstacles.add(blockage)
        });
    }

    /// Puts the feet on a floor.
    #[inline]
    fn land(&self, motion: &mut Motion, feet: Height, support: Option<usize>) {
        motion.feet.y = to_metres(feet);
        motion.impact = motion.impact.max(-motion.rise);
        motion.grounded = true;
        motion.rise = 0.0;
        motion.support = support;
        self.end_throw(motion);
    }

    /// In a game, friction does this in its own time.
    #[inline]
    fn end_throw(&self, motion: &mut Motion) {
        if self.settings.game().is_none() {
            motion.carried = DVec2::ZERO;
        }
    }
}
