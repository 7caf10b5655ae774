//! Walking, swimming and climbing, and the run that comes before a jump.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::moves::{HEADINGS, Move, Way};
use super::perform::{Bot, Encounter, End, Flow, Halt};
use super::place::{Place, Posture};
use crate::walk::{TICK, Wish};

/// In body widths: a move is given up after the time that running this far would take.
const LONGEST_MOVE: f64 = 12.0;
/// In ticks: no walk lasts longer, even if a slow door is still opening in front of the body.
const LONGEST_DOOR: u32 = 15 * 60;
/// In ticks: for this long, a walk cancels the sideways drift that the last move left.
const STRAIGHTENING: u32 = 8;
/// In cells a tick: a slower drift is not worth cancelling before a jump onto a ledge.
const NO_DRIFT: f64 = 0.05;
/// In ticks: a body that is stopped for this long has met a wall, and has not just grazed a corner.
const STALLED: u32 = 2;
/// In ticks: how long a swimmer pushes up against a bank to get out.
const CLIMBING_OUT: u32 = 45;
/// A cosine. A wall that pushes this nearly straight back stops the body; any other lets it slide.
const HEAD_ON: f64 = 0.85;
/// The sine of the widest angle by which a wish turns to cancel drift, so that it still goes ahead.
const MOST_STEER: f64 = 0.8;
/// In body widths: how far the body backs off, to be at full speed for a jump.
const RUN_UP: f64 = 0.7;
/// In body widths: a run that meets no edge within this is given up.
const FARTHEST_EDGE: f64 = 2.5;
/// A share of the wanted speed. A body that already has this much does not back off for a run.
const UP_TO_SPEED: f64 = 0.97;
/// In cells a tick: the top speed along a wall, so that a sidestep does not pass a tight opening.
const SIDESTEP_CELLS: f64 = 0.8;
/// The share of a sidestepping wish that goes to the side.
const SIDESTEP_LEAN: f64 = 0.5;
/// In cells: a body this far past a wall's face is in an opening. Less may be rounding.
const INSIDE_CELLS: f64 = 3.0;

/// In ticks: a body that walks to a point goes at the speed that would take it there in this time.
const SLOWING: f64 = 3.0;

const GIVE_UP: Halt = Halt::Over(End::Nowhere);

impl Bot<'_> {
    /// Moves in one direction until the body is in another place, is in the air, or is blocked.
    pub(super) fn go(&mut self, chosen: Move) -> Flow {
        let (from, mut stalled, mut limit) = (self.place(), 0, self.tick_limit());
        let mut has_grazed = false;
        for tick in 0..LONGEST_DOOR {
            let before = self.game.feet();
            self.tick(self.wish_for(chosen, 1.0, tick < STRAIGHTENING && !has_grazed))?;
            has_grazed |= self.game.push() != DVec2::ZERO;
            stalled = if self.is_stopped(chosen.way, before) { stalled + 1 } else { 0 };
            // A swimmer who comes up bobs out of the liquid for a moment, and swims on.
            let is_bobbing =
                from.posture.is_swimming() && chosen.way.climb <= 0 && self.is_bobbing();
            if !is_bobbing && (self.is_out_of_control() || self.has_left(from, chosen.way)) {
                break;
            }
            if stalled > 0 && self.roles.is_door_opening_at(self.scene, self.game) {
                limit = tick + self.tick_limit();
            } else if stalled >= STALLED || tick > limit {
                self.log.encounter = Encounter::Blocked(self.game.feet());
                break;
            }
        }
        Ok(())
    }

    pub(super) fn sidestep(&mut self, chosen: Move, side: Way) -> Flow {
        self.go_to_wall(chosen)?;
        let (start, ahead, aside) = (self.game.feet(), chosen.way.vector(), side.vector());
        let reach = Place::size(self.posture(), self.abilities).x;
        let mut before = start;
        for _ in 0..(3.0 * reach / self.abilities.cell) as u32 {
            let feet = self.game.feet();
            if self.is_out_of_control() {
                return Ok(());
            } else if (feet - start).dot(ahead) > INSIDE_CELLS * self.abilities.cell {
                return self.go(chosen);
            } else if (feet - start).dot(aside) > reach {
                break;
            }
            let is_slow = (feet - before).dot(aside) < SIDESTEP_CELLS * self.abilities.cell;
            let lean = match self.abilities.inertia {
                Some(_) => f64::from(is_slow) * SIDESTEP_LEAN,
                None => (SIDESTEP_CELLS * self.abilities.cell / TICK / self.abilities.run)
                    .min(SIDESTEP_LEAN),
            };
            let level =
                (ahead * (1.0 - lean * lean).sqrt() + aside * lean).xz() * self.abilities.run;
            let climb = chosen.way.climb + side.climb * i8::from(is_slow);
            before = feet;
            self.tick(Wish { up: climb > 0, down: climb < 0, ..Wish::moving(level.x, level.y) })?;
        }
        Err(GIVE_UP)
    }

    pub(super) fn wall_jump(&mut self, chosen: Move) -> Flow {
        self.go_to_wall(chosen)?;
        let forward = self.wish_for(chosen, 1.0, false);
        if !self.posture().is_swimming() {
            // The drift that the wall has left would carry the body past a narrow ledge.
            for _ in 0..STRAIGHTENING {
                let drift = self.momentum().perp_dot(chosen.way.direction()).abs();
                if drift * TICK < NO_DRIFT * self.abilities.cell || self.is_out_of_control() {
                    break;
                }
                self.tick(self.wish_for(chosen, 1.0, true))?;
            }
            return self.tick(forward.jumping(true));
        }
        for _ in 0..CLIMBING_OUT {
            self.tick(Wish { up: true, ..forward })?;
            if self.game.motion().leap.is_some() || self.posture() == Posture::Standing {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn edge_jump(&mut self, chosen: Move, pace: f64) -> Flow {
        let (origin, direction) = (self.game.feet(), chosen.way.direction());
        self.run_and_jump(chosen, pace, |bot| {
            let (feet, velocity) = (bot.game.feet(), bot.momentum());
            if (feet - origin).xz().dot(direction) > FARTHEST_EDGE * bot.abilities.width {
                return Err(GIVE_UP);
            }
            let lacking = pace * bot.abilities.run - velocity.dot(direction);
            let next = velocity + direction * lacking.clamp(0.0, bot.acceleration() * TICK);
            Ok(next.dot(direction) > 0.0
                && bot.is_past_edge(feet + (next * TICK).extend(0.0).xzy())?)
        })
    }

    /// Walks to a point that is near, and slows down so as to stop there.
    pub(super) fn go_to(&mut self, point: DVec2) -> Flow {
        let run = self.abilities.run;
        for _ in 0..self.tick_limit() {
            let left = point - self.game.feet().xz();
            if self.is_out_of_control() {
                break;
            } else if left.length() < self.abilities.cell / 2.0 {
                return Ok(());
            }
            let wanted = (left / (SLOWING * TICK)).clamp_length_max(run / 2.0);
            let wish = ((wanted - self.momentum()) / (self.acceleration() * TICK))
                .clamp_length_max(1.0)
                * run;
            self.tick(Wish::moving(wish.x, wish.y))?;
        }
        Err(GIVE_UP)
    }

    pub(super) fn jump_here(&mut self, chosen: Move) -> Flow {
        let (origin, direction) = (self.game.feet(), chosen.way.direction());
        if direction == DVec2::ZERO || self.posture() != Posture::Standing {
            return self.tick(self.wish_for(chosen, 1.0, false).jumping(true));
        }
        self.run_and_jump(chosen, 1.0, |bot| {
            let next = (bot.game.feet() - origin).xz() + bot.momentum() * TICK;
            Ok(next.dot(direction) >= 0.0)
        })
    }

    fn run_and_jump(
        &mut self,
        chosen: Move,
        pace: f64,
        mut is_time: impl FnMut(&mut Self) -> Flow<bool>,
    ) -> Flow {
        self.back_off(chosen, pace)?;
        let mut stalled = 0;
        for _ in 0..self.tick_limit() {
            let before = self.game.feet();
            if self.is_out_of_control() || stalled >= STALLED {
                break;
            }
            if is_time(self)? {
                return self.tick(self.wish_for(chosen, pace, false).jumping(true));
            }
            self.tick(self.wish_for(chosen, pace, true))?;
            stalled = if self.is_stopped(chosen.way, before) { stalled + 1 } else { 0 };
        }
        Err(GIVE_UP)
    }

    /// Backs off to make room for a run, but not over an edge.
    fn back_off(&mut self, chosen: Move, pace: f64) -> Flow {
        let (origin, direction) = (self.game.feet(), chosen.way.direction());
        let wanted = direction * pace * self.abilities.run;
        let shortfall = self.momentum().distance(wanted) / wanted.length();
        if self.abilities.inertia.is_none() || shortfall < 1.0 - UP_TO_SPEED {
            return Ok(());
        }
        let back = Move { way: chosen.way.turned(HEADINGS / 2), ..chosen };
        let margin = back.way.vector() * INSIDE_CELLS * self.abilities.cell;
        for _ in 0..self.tick_limit() {
            let (before, stop) = (self.game.feet(), self.stopping_point());
            let is_leaving = self.momentum().dot(direction) <= 0.0;
            if (origin - stop).xz().dot(direction) > RUN_UP * self.abilities.width
                || (is_leaving && self.is_past_edge(stop + margin)?)
            {
                break;
            }
            self.tick(self.wish_for(back, 1.0, true))?;
            if self.is_out_of_control() || self.is_stopped(back.way, before) {
                break;
            }
        }
        Ok(())
    }

    /// Whether the body has left `from` by going `way`. Leftover momentum may first carry it into a
    /// place behind or beside, which does not count.
    fn has_left(&self, from: Place, way: Way) -> bool {
        let now = self.place();
        let has_climbed = now.posture == Posture::OnLadder && now != from;
        now.posture != from.posture
            || has_climbed
            || (now.cell - from.cell).as_dvec3().dot(way.vector()) > 0.0
    }

    pub(super) fn is_bobbing(&self) -> bool {
        let motion = self.game.motion();
        self.posture().is_airborne()
            && motion.medium.submerged > 0.0
            && motion.leap.is_none()
            && !self.log.has_teleported()
    }

    fn go_to_wall(&mut self, chosen: Move) -> Flow {
        self.go(chosen)?;
        match std::mem::take(&mut self.log.encounter) {
            Encounter::Blocked(_) => Ok(()),
            _ => Err(GIVE_UP),
        }
    }

    /// The ticks after which a move is getting nowhere.
    fn tick_limit(&self) -> u32 {
        (LONGEST_MOVE * self.abilities.width / self.abilities.run / TICK).min(LONGEST_DOOR.into())
            as u32
            + STRAIGHTENING
    }

    /// Whether the last tick, which began with the feet at `before`, met something that bars `way`.
    fn is_stopped(&self, way: Way, before: DVec3) -> bool {
        let (moved, push) = (self.game.feet() - before, self.game.push());
        match way.heading {
            None => moved.y == 0.0,
            Some(_) if self.game.motion().medium.ladder.is_some() => moved == DVec3::ZERO,
            Some(_) => {
                push.normalize_or_zero().dot(way.direction()) < -HEAD_ON
                    || moved.xz() == DVec2::ZERO
            }
        }
    }

    /// `pace` is a share of the running speed. With `steers`, the wish cancels any drift to the side.
    pub(super) fn wish_for(&self, chosen: Move, pace: f64, steers: bool) -> Wish {
        let (direction, velocity) = (chosen.way.direction(), self.momentum());
        let drift = velocity - direction * velocity.dot(direction);
        let aside = if steers && direction != DVec2::ZERO {
            (-drift / (self.acceleration() * pace * TICK)).clamp_length_max(MOST_STEER)
        } else {
            DVec2::ZERO
        };
        let aim = direction * (1.0 - aside.length_squared()).sqrt() + aside;
        // In these games, wishing at an angle to the velocity gains speed without end. That is a
        // player's trick, which a proof must not need.
        let top = pace * self.abilities.run;
        let is_too_fast = velocity.length() * UP_TO_SPEED > top && velocity.dot(aim) > 0.0;
        let level = aim * if is_too_fast { velocity.dot(aim).min(top) } else { top };
        Wish {
            crouch: chosen.crouch,
            up: chosen.way.climb > 0,
            down: chosen.way.climb < 0,
            ..Wish::moving(level.x, level.y)
        }
    }
}
