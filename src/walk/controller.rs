//! What every way of moving shares: walking, falling, landing and crouching, on a collider.

use glam::{DVec2, DVec3, Vec2};

use super::body::{Hold, Motion, SLACK};
use super::collider::{Collider, FreePosition, Slide, Stepping, Stop};
use super::wish::TICK;
use super::{drops, edges};
use crate::layers::grid::{floor, to_metres, to_units};
use crate::settings::{Edges, Settings};

/// The least speed at which the body slips off something steep, in m/s.
const SLIP_SPEED: f64 = 1.5;
/// The most steep surfaces that the body slips off in one tick.
const MAX_SLIPS: usize = 3;

pub struct Controller<'a> {
    pub collider: Collider<'a>,
    pub settings: &'a Settings,
    /// A body in the air steps onto a ledge as one on the ground does.
    pub(super) steps_in_air: bool,
    pub(super) hold: Hold,
}

impl<'a> Controller<'a> {
    #[inline]
    pub fn new(collider: Collider<'a>, settings: &'a Settings) -> Self {
        Self { collider, settings, steps_in_air: true, hold: Hold::Free }
    }

    /// Moves by `movement` in substeps. If anything was in the way, gives the last wall's normal,
    /// as [`Slide`] does.
    #[inline]
    pub fn travel(&mut self, motion: &mut Motion, movement: DVec2) -> Option<Vec2> {
        if self.is_one_substep(movement) {
            return self.substep(motion, movement);
        }
        let longest = self.collider.radius() / 2.0;
        let (substeps, mut wall) = (floor(movement.length() / longest) + 1, None);
        for _ in 0..substeps {
            let before = motion.feet;
            wall = self.substep(motion, movement / f64::from(substeps)).or(wall);
            if motion.feet == before {
                break;
            }
        }
        wall
    }

    #[inline]
    pub(super) fn is_one_substep(&self, movement: DVec2) -> bool {
        movement.length_squared() < (self.collider.radius() / 2.0).powi(2)
    }

    /// Whether the body stops at the void, or at a drop.
    #[inline]
    pub(super) fn has_brinks(&self) -> bool {
        self.settings.edges == Edges::Wall || self.settings.drop.is_finite()
    }

    /// Like `travel`, but for the body's own walk, which may not go back up a slope that the body is
    /// slipping off.
    #[inline]
    pub(super) fn walk(&mut self, motion: &mut Motion, movement: DVec2) -> Option<Vec2> {
        let slip = std::mem::take(&mut motion.slip);
        let possible = match self.hold {
            Hold::Free => movement - slip * movement.dot(slip).min(0.0),
            Hold::NoWalking | Hold::Wedged => DVec2::ZERO,
        };
        self.travel(motion, possible).or((possible != movement).then_some(Vec2::ZERO))
    }

    /// Takes a body that is in the air through a tick, at whose end its vertical speed is `rise`.
    #[inline]
    pub(super) fn fall(&mut self, motion: &mut Motion, rise: f64) {
        if !motion.grounded {
            let distance = motion.rise.midpoint(rise) * TICK;
            motion.rise = rise;
            self.fly(motion, distance);
        }
    }

    /// Grounds a body that was put right on a floor.
    pub(super) fn touch_down(&mut self, motion: &mut Motion) {
        if let (feet, Some(Stop::Floor(support))) =
            self.collider.shift(motion.feet, -to_metres(SLACK))
        {
            *motion = Motion { feet, grounded: true, support, ..*motion };
        }
    }

    /// Ends a fall at the height that the feet are at.
    #[inline]
    fn land(&self, motion: &mut Motion, support: Option<usize>) {
        motion.impact = motion.impact.max(-motion.rise);
        motion.grounded = true;
        motion.rise = 0.0;
        motion.support = support;
        self.end_throw(motion);
    }

    /// Gives the collider the height of a crouched body, or of a standing one.
    #[inline]
    pub(super) fn take_posture(&mut self, crouched: bool) {
        let spacing = self.collider.queries.level.grid.spacing;
        let height = to_units(self.settings.height_when(crouched));
        self.collider.body = self.collider.body.fitted(height, spacing);
    }

    /// Ducks if the layers are close enough for that, or stands up if there is room.
    pub(super) fn change_posture(&mut self, motion: &mut Motion) {
        let Some(low) = self.settings.crouched_height() else { return };
        let own =
            self.settings.player.and_then(|it| Some((it.physique().crouch.as_ref()?, it.unit)));
        let tuck = own.map_or(Some(0.0), |(crouch, unit)| Some(crouch.tuck? * unit));
        let is_tucking = !motion.grounded && self.settings.game().is_some();
        let lift = tuck.filter(|_| is_tucking).unwrap_or(0.0);
        let mut feet = motion.feet;
        if !motion.crouched {
            // The spacing may have been rounded up by a unit.
            let spacing = self.collider.queries.level.grid.spacing - 1;
            let is_close = spacing <= to_units(low) - self.collider.body.step;
            if !is_close || (!motion.grounded && tuck.is_none()) {
                return;
            }
            feet.y += lift.min(self.settings.height - low);
        } else if lift > 0.0 {
            let (lowered, None) = self.collider.shift(feet, -lift) else { return };
            feet = lowered;
        }
        self.take_posture(!motion.crouched);
        if self.collider.fits(feet) {
            motion.feet = feet;
            motion.crouched ^= true;
        }
        self.take_posture(motion.crouched);
    }

    #[inline]
    pub(super) fn stepping(&self, motion: &Motion) -> Stepping {
        if motion.grounded {
            Stepping::UpAndDown
        } else if self.steps_in_air {
            Stepping::Up
        } else {
            Stepping::Never
        }
    }

    /// Puts the body where a level move has ended.
    #[inline]
    pub fn arrive(
        &self,
        motion: &mut Motion,
        FreePosition { feet, on_floor, support }: FreePosition,
    ) {
        let from = std::mem::replace(&mut motion.feet, feet);
        if !on_floor {
            motion.support = motion.support.filter(|_| !motion.grounded);
            motion.grounded = false;
            return;
        }
        if !motion.grounded {
            // The height gained is taken from the jump's energy, so that stepping onto a ledge does not
            // make the jump higher.
            let climb = to_metres(to_units(feet.y) - to_units(from.y));
            let left = motion.rise.max(0.0).powi(2) - 2.0 * self.settings.gravity * climb;
            if left > 0.0 {
                motion.rise = left.sqrt();
                return;
            }
        }
        self.land(motion, support);
    }

    #[inline]
    fn substep(&mut self, motion: &mut Motion, movement: DVec2) -> Option<Vec2> {
        let stepping = self.stepping(motion);
        let mut slide = self.collider.slide(motion.feet, movement, stepping, motion.last_slide);
        // While a part carries the body, that part is left out of the queries, and it may take the body
        // over the void.
        if self.has_brinks() && self.collider.queries.ignored.is_none() {
            slide = self.keep_from_brinks(motion.feet, slide, stepping);
        }
        slide.end.inspect(|&end| self.arrive(motion, end));
        // A falling body meets different cells in each tick, so its last slide is forgotten.
        let stays_put = slide.wall.is_some() && (motion.grounded || motion.medium.submerged > 0.0);
        motion.last_slide = slide.deflection.or(motion.last_slide.filter(|_| stays_put));
        slide.wall
    }

    /// A body that takes only some drops stops at the void too, since that is deeper than any.
    #[inline(never)]
    fn keep_from_brinks(&mut self, from: DVec3, slide: Slide, stepping: Stepping) -> Slide {
        let (drop, tried) = (self.settings.drop, (from, slide, stepping));
        if drop.is_finite() {
            let must_hold = stepping == Stepping::UpAndDown && self.settings.keeps_to_floor();
            edges::keep_within(
                &mut self.collider,
                tried,
                |collider, to| {
                    (must_hold && !to.on_floor) || drops::is_too_deep(collider, from, to.feet, drop)
                },
                |collider, to| drops::away_from_drop(collider, from, to, drop),
            )
        } else {
            edges::keep_within(
                &mut self.collider,
                tried,
                |collider, to| edges::passes_brink(collider, from, to.feet),
                |collider, _| edges::towards_ground(collider, from),
            )
        }
    }

    /// Moves an airborne body by `distance` metres, up if positive.
    fn fly(&mut self, motion: &mut Motion, distance: f64) {
        motion.support = None;
        let goal = motion.feet.y + distance;
        let mut slip_left = distance.abs().max(SLIP_SPEED * TICK);
        for _ in 0..MAX_SLIPS {
            let stop;
            (motion.feet, stop) = self.collider.shift(motion.feet, goal - motion.feet.y);
            match stop {
                None => return,
                Some(Stop::Floor(support)) => return self.land(motion, support),
                Some(Stop::Ceiling) => {
                    motion.rise = 0.0;
                    motion.bumped = true;
                    return self.end_throw(motion);
                }
                Some(Stop::Steep) if slip_left <= 0.0 => break,
                Some(Stop::Steep) => match self.slip(motion, goal, slip_left) {
                    _ if motion.grounded => return,
                    Some(distance) => slip_left -= distance,
                    None => return self.land(motion, None),
                },
            }
        }
        // A body that a slope holds up must not keep gaining falling speed.
        motion.rise = motion.rise.max((motion.feet.y - goal + distance) / TICK - SLIP_SPEED);
    }

    /// Moves sideways off whatever keeps the feet from dropping to `goal`, by `limit` metres at most.
    /// Returns the distance used up, or `None` if the body is wedged.
    fn slip(&mut self, motion: &mut Motion, goal: f64, limit: f64) -> Option<f64> {
        if self.hold == Hold::Wedged {
            return None;
        }
        let start = motion.feet;
        let movement = self.collider.way_off_slope(start, to_units(start.y - goal))?;
        motion.last_slide = None;
        motion.slip = movement.normalize_or_zero();
        self.travel(motion, movement.clamp_length_max(limit));
        (motion.feet != start).then_some(movement.length())
    }

    /// Ends a jump pad's throw. Under game rules friction slows the body instead.
    #[inline]
    fn end_throw(&self, motion: &mut Motion) {
        if self.settings.game().is_none() {
            motion.carried = DVec2::ZERO;
        }
    }
}
