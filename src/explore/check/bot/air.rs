//! The end of every move: the body flies until it lands, and then stops short of any edge.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::moves::{Act, Move};
use super::perform::{Bot, Encounter, End, Flow, Halt};
use crate::play::Touch;
use crate::walk::Wish;

/// In ticks: a thrown body's move ends in the air after this long, so that the search can try
/// steering from there.
const COASTING: u16 = 15;
/// In ticks: the same for a thrown body that is already being steered.
const STEERED_FLIGHT: u16 = 180;
/// In ticks: a longer flight is given up, since it may never end.
const LONGEST_FLIGHT: u16 = 30 * 60;
/// In ticks: a shorter flight is only a bump in the floor, and no reason to try a jump.
const LEAST_DROP: u16 = 6;
/// A body that slips off one landing after another is given up after this many.
const MOST_LANDINGS: usize = 8;

impl Bot<'_> {
    pub(super) fn come_to_rest(&mut self, chosen: Move) -> Flow {
        let mut chosen = chosen;
        for _ in 0..MOST_LANDINGS {
            if self.posture().is_airborne() && !self.fly(chosen)? {
                return Ok(());
            }
            if !self.pull_up()? {
                return Ok(());
            }
            chosen = Move { brake: Some(0), ..chosen };
        }
        Err(Halt::Over(End::Nowhere))
    }

    /// Returns true once the body lands, or false if a thrown body is left in the air.
    fn fly(&mut self, chosen: Move) -> Flow<bool> {
        let mut is_thrown = matches!(chosen.act, Act::Coast | Act::Steer);
        let is_steered = chosen.act == Act::Steer;
        let pace = if let Act::EdgeJump(pace) = chosen.act { pace.into() } else { 1.0 };
        // The end of a narrow ledge turns aside a body that rises against it.
        let steers = chosen.act == Act::WallJump;
        let mut last_floor = self.game.feet().y;
        for ticks in 0..LONGEST_FLIGHT {
            is_thrown = is_thrown || self.is_on_pad();
            if is_thrown && ticks >= if is_steered { STEERED_FLIGHT } else { COASTING } {
                return Ok(false);
            }
            if ticks == LEAST_DROP {
                self.log.encounter = Encounter::Dropped;
            }
            let wish = match chosen.brake {
                _ if self.log.has_teleported() || (is_thrown && !is_steered) => Wish::default(),
                Some(brake) if ticks >= brake => self.braking(),
                Some(_) => self.wish_for(chosen, pace, steers),
                None => {
                    last_floor = self.note_floor(chosen, ticks, last_floor);
                    self.wish_for(chosen, pace, steers)
                }
            };
            self.tick(Wish {
                crouch: chosen.crouch || self.abilities.crouch_jumps,
                up: false,
                down: false,
                ..wish
            })?;
            if !self.posture().is_airborne() {
                let landing = self.game.feet().y;
                let is_landing =
                    |noted: &mut (u16, f64)| (noted.1 - landing).abs() <= self.abilities.step;
                if !self.is_past_edge(self.stopping_point())? {
                    self.log.landings.pop_if(is_landing);
                }
                return Ok(true);
            }
        }
        Err(Halt::Over(End::Nowhere))
    }

    /// Logs a landing if braking now would drop the body onto a floor higher than `last`. Returns
    /// the height of the floor under the stopping point.
    fn note_floor(&mut self, chosen: Move, ticks: u16, last: f64) -> f64 {
        if chosen.way.heading.is_none() || self.game.push() != DVec2::ZERO {
            return last;
        }
        let point = self.stopping_point() + DVec3::Y * self.abilities.step;
        let movers = self.game.nearby_parts(&self.scene.stage.level, self.work);
        let movers = movers.filter(|(now, _)| now.holds(point.with_y(now.min.y)));
        let tops = movers.filter_map(|(_, part)| self.scene.top_under(part, point));
        let floor = tops.chain(self.scene.level().top_under(point)).fold(f64::MIN, f64::max);
        // A lower floor needs no landing, since the body can drop to it from the floor before. The
        // exception is that drop itself: the floor just under the edge that a walk went over.
        let is_first_drop = ticks == 0 && chosen.act == Act::Go && floor > f64::MIN;
        if is_first_drop || floor > last + self.abilities.step {
            self.log.landings.push((ticks, floor));
        }
        floor
    }

    fn is_on_pad(&self) -> bool {
        let throws = |touch| matches!(touch, Touch::Launch(_) | Touch::Kick(_) | Touch::Wind(_));
        let body = self.game.touch_box(self.game.feet());
        self.roles.has_pads
            && self.game.touches(self.scene, self.work, body).any(|met| throws(met.1))
    }

    /// Brakes if the body is about to run over an edge. Returns whether it went over all the same.
    fn pull_up(&mut self) -> Flow<bool> {
        let beyond = self.stopping_point()
            + (self.momentum().normalize_or_zero() * self.abilities.cell).extend(0.0).xzy();
        if !self.game.motion().grounded
            || self.momentum() == DVec2::ZERO
            || !self.is_past_edge(beyond)?
        {
            return Ok(false);
        }
        while self.game.motion().grounded && self.log.ticks() < LONGEST_FLIGHT.into() {
            let wish = self.braking();
            if wish == Wish::default() {
                break;
            }
            self.tick(wish)?;
        }
        Ok(self.posture().is_airborne())
    }
}
