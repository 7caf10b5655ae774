//! Rising and falling, swept through every slab that is crossed.

use glam::Vec3Swizzles;

use super::Solid;
use crate::layers::grid::{Height, to_metres, to_units};
use crate::layers::probe::Band;
use crate::walk::body::{Motion, SLACK, SteepRest, VERTICAL_STRIDE};
use crate::walk::wish::TICK;

/// The least speed at which the body slips off something steep, in m/s.
const SLIP_SPEED: f64 = 1.5;
/// Steep surfaces met in one tick.
const MAX_SLIPS: usize = 3;

/// A body that has slipped for so many ticks at one height, and by less than this share of the way
/// that it should have, is only being handed to and fro.
const STRANDED: (u8, f64) = (8, 0.4);

/// How a vertical move ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Halt {
    /// It went the whole way.
    None,
    Floor(Option<usize>),
    Steep,
    Ceiling,
}

impl Solid<'_> {
    /// Takes a body that is in the air through a tick, at whose end its vertical speed is `rise`.
    #[inline]
    pub(super) fn fall(&mut self, motion: &mut Motion, rise: f64) {
        if !motion.grounded {
            let distance = motion.rise.midpoint(rise) * TICK;
            motion.rise = rise;
            self.fly(motion, distance);
        }
    }

    /// Moves an airborne body by `distance` metres, up if positive.
    fn fly(&mut self, motion: &mut Motion, distance: f64) {
        motion.support = None;
        let goal = motion.feet.y + distance;
        let mut slip_left = distance.abs().max(SLIP_SPEED * TICK);
        for slips in 0..MAX_SLIPS {
            match self.shift(motion, goal - motion.feet.y) {
                Halt::None => return,
                Halt::Floor(support) => return self.land(motion, to_units(motion.feet.y), support),
                Halt::Ceiling => {
                    motion.rise = 0.0;
                    motion.bumped = true;
                    return self.end_throw(motion);
                }
                Halt::Steep if slips == 0 && is_stranded(motion) => {
                    return self.land(motion, to_units(motion.feet.y), None);
                }
                Halt::Steep if slip_left <= 0.0 => break,
                Halt::Steep => match self.slip(motion, to_units(motion.feet.y - goal), slip_left) {
                    _ if motion.grounded => return,
                    Some(distance) => slip_left -= distance,
                    None => return self.land(motion, to_units(motion.feet.y), None),
                },
            }
        }
        // Held up, it gathers no speed.
        motion.rise = motion.rise.max((motion.feet.y - goal + distance) / TICK - SLIP_SPEED);
    }

    /// Grounds a body that was put right on a floor.
    pub(super) fn touch_down(&mut self, motion: &mut Motion) {
        let mut lowered = *motion;
        if let Halt::Floor(support) = self.shift(&mut lowered, -to_metres(SLACK)) {
            *motion = Motion { feet: lowered.feet, grounded: true, support, ..*motion };
        }
    }

    /// Moves the feet straight up or down by `distance` metres, or until something stops them.
    pub fn shift(&mut self, motion: &mut Motion, distance: f64) -> Halt {
        let goal = motion.feet.y + distance;
        loop {
            let feet = to_units(motion.feet.y);
            let next = goal.clamp(motion.feet.y - VERTICAL_STRIDE, motion.feet.y + VERTICAL_STRIDE);
            let change = to_units(next) - feet;
            let (clearance, support) =
                self.sense(motion.feet.xz(), feet, -change.min(0), change.max(0));
            let (highest_feet, lowest_feet) =
                (clearance.ceiling - self.body.height, clearance.highest - self.body.step);
            let (stop, height) = if distance > 0.0 {
                if feet + change > highest_feet {
                    (Halt::Ceiling, highest_feet.max(feet))
                } else {
                    (Halt::None, 0)
                }
            } else if clearance.floor >= feet + change && clearance.floor + SLACK >= lowest_feet {
                (Halt::Floor(support), clearance.floor.min(feet))
            } else if lowest_feet > feet + change {
                (Halt::Steep, lowest_feet.min(feet))
            } else {
                (Halt::None, 0)
            };
            motion.feet.y = if stop == Halt::None { next } else { to_metres(height) };
            if stop != Halt::None || next == goal {
                return stop;
            }
        }
    }

    /// Moves sideways off whatever keeps the body from dropping, by `limit` metres at most.
    /// Returns the distance used up, or `None` if the body is wedged.
    fn slip(&mut self, motion: &mut Motion, drop: Height, limit: f64) -> Option<f64> {
        let band = self.body.band(to_units(motion.feet.y));
        let farthest = self.body.radius + 1.0;
        let drops = [drop.min(self.body.step + to_units(VERTICAL_STRIDE)), drop / 4, 0];
        let escape = drops.into_iter().find_map(|drop| {
            self.gather(
                motion.feet,
                Band { underside: band.underside - SLACK - drop.max(1), ..band },
                farthest,
            );
            self.obstacles.escape(farthest)
        })?;
        let (start, movement) = (motion.feet, escape.as_dvec2() * self.cell());
        motion.last_slide = None;
        motion.slip = movement.normalize_or_zero();
        self.travel(motion, movement.clamp_length_max(limit));
        (motion.feet != start).then_some(movement.length())
    }
}

/// Counts a tick on something steep, and says whether slipping has been given up here.
fn is_stranded(motion: &mut Motion) -> bool {
    let here = SteepRest { feet: motion.feet, ticks: 0 };
    let mut perch = motion.perch.filter(|perch| perch.feet.y == here.feet.y).unwrap_or(here);
    let expected = f64::from(STRANDED.0) * SLIP_SPEED * TICK;
    if perch.feet.distance(here.feet) > STRANDED.1 * expected {
        perch = here;
    }
    perch.ticks = perch.ticks.saturating_add(1);
    motion.perch = Some(perch);
    perch.ticks > STRANDED.0
}
