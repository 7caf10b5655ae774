//! One horizontal substep: sliding along walls and following the floor.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::{Foothold, Solid};
use crate::layers::grid::{Height, to_metres, to_units};
use crate::layers::probe::{Band, NO_FLOOR};
use crate::walk::body::{Motion, SLACK};
use crate::walk::slide::STILL;

/// A slide may meet a second kind of obstacle, such as a step without headroom, and be tried again.
const SLIDE_ATTEMPTS: usize = 3;
/// Cosines: between two wishes that count as one, and between two slides that undo each other.
const SAME_WISH: f32 = 0.9995;
const UNDOES: f32 = -0.7;

impl Solid<'_> {
    /// Moves by `movement`, at most half a radius, and says whether nothing was in the way.
    #[inline]
    pub(super) fn advance(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        // A body that slid a moment ago is most likely still at its wall, so the open way is not tried first.
        let outcome = match motion.last_slide {
            Some(_) => Err(self.body.band(to_units(motion.feet.y))),
            None => self.step_to(motion, motion.feet.xz() + movement),
        };
        outcome.map_or_else(|band| self.slide(motion, movement, band), |()| true)
    }

    /// Moves straight to `centre`, at most half a radius away, or gives the band that keeps the body out.
    #[inline]
    pub fn step_to(&mut self, motion: &mut Motion, centre: DVec2) -> Result<(), Band> {
        let feet = to_units(motion.feet.y);
        let footing = self.footing(centre, feet)?;
        if motion.grounded && !self.holds(footing, feet) && footing.0.highest > feet {
            self.refuse_to_wade(motion.feet, centre, footing.0.highest)?;
        }
        if !self.steps_in_air && !motion.grounded && footing.0.floor > feet + SLACK {
            self.refuse_ledge(motion.feet, centre, footing.0.floor)?;
        }
        motion.feet = centre.extend(motion.feet.y).xzy();
        self.follow_floor(motion, footing, feet);
        Ok(())
    }

    /// Says whether nothing was in the way after all.
    #[inline(never)]
    fn slide(&mut self, motion: &mut Motion, movement: DVec2, mut band: Band) -> bool {
        let wish = (movement / self.cell()).as_vec2();
        for _ in 0..SLIDE_ATTEMPTS {
            self.gather(motion.feet, band, wish.length());
            let slid = self.obstacles.slide(wish);
            let open = slid == wish;
            if !open && (slid.length() < STILL || undoes_last_slide(motion, wish, slid)) {
                break;
            }
            let moved = if open { movement } else { slid.as_dvec2() * self.cell() };
            match self.step_to(motion, motion.feet.xz() + moved) {
                Ok(()) => {
                    motion.last_slide = (!open).then_some((wish, slid));
                    return open;
                }
                Err(other) => {
                    band.underside = band.underside.min(other.underside);
                    band.footing = band.footing.min(other.footing);
                }
            }
        }
        // Standing still, it must notice all the same if the floor has gone.
        let feet = to_units(motion.feet.y);
        match self.footing(motion.feet.xz(), feet) {
            Ok(footing) => self.follow_floor(motion, footing, feet),
            Err(_) => _ = self.squeeze_out(motion, f64::MAX),
        }
        motion.last_slide.take_if(|_| !motion.grounded);
        false
    }

    /// Steep cells block only above step height, so a narrow body could walk into a steep slope until
    /// it had left the floor behind. It is stopped where it stands instead.
    fn refuse_to_wade(
        &mut self,
        from: DVec3,
        centre: DVec2,
        highest_there: Height,
    ) -> Result<(), Band> {
        let feet = to_units(from.y);
        let band = self.body.band(feet);
        let here = self.sense(from.xz(), feet, 0, 0).0;
        match here.floor != NO_FLOOR
            && self.queries.surface_under(centre, band.underside) > feet + SLACK
        {
            true => Err(Band { underside: here.highest.min(highest_there - 1), ..band }),
            false => Ok(()),
        }
    }

    /// In some games a ledge stops a body in the air however low it is. A slope that goes on does not.
    fn refuse_ledge(
        &mut self,
        from: DVec3,
        centre: DVec2,
        floor_there: Height,
    ) -> Result<(), Band> {
        let feet = to_units(from.y);
        let run = from.xz().distance(centre) + self.cell();
        let rise = to_units(run * self.settings.slope.to_radians().tan());
        match self.sense(from.xz(), feet, self.body.step, 0).0.floor + rise >= floor_there {
            true => Ok(()),
            false => Err(Band { footing: feet + SLACK, ..self.body.band(feet) }),
        }
    }

    /// Whether a walking body can put its feet on this floor: within a step, with nothing steep in the way.
    #[inline]
    fn holds(&self, (clearance, _): Foothold, feet: Height) -> bool {
        clearance.floor >= feet - self.body.step - SLACK
            && clearance.highest <= self.body.band(clearance.floor).underside
    }

    #[inline]
    fn follow_floor(&self, motion: &mut Motion, footing: Foothold, feet: Height) {
        let (floor, support) = (footing.0.floor, footing.1);
        if motion.grounded {
            match self.holds(footing, feet) {
                true => self.land(motion, floor, support),
                false => *motion = Motion { grounded: false, support: None, ..*motion },
            }
        } else if floor > feet {
            // The climb is paid for from the jump, so that a ledge does not make it higher.
            let left = motion.rise.max(0.0).powi(2)
                - 2.0 * self.settings.gravity * to_metres(floor - feet);
            match left > 0.0 {
                true => {
                    motion.feet.y = to_metres(floor);
                    motion.rise = left.sqrt();
                }
                false => self.land(motion, floor, support),
            }
        }
    }
}

/// In a blunt corner two walls could hand the body back and forth for ever.
fn undoes_last_slide(motion: &Motion, wish: Vec2, slid: Vec2) -> bool {
    let cosine = |a: Vec2, b: Vec2| a.dot(b) / (a.length_squared() * b.length_squared()).sqrt();
    motion.last_slide.is_some_and(|(last_wish, last)| {
        cosine(last, slid) < UNDOES && cosine(last_wish, wish) > SAME_WISH
    })
}
