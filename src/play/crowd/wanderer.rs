//! One body of a crowd.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::spawns::{Obstructions, SpawnPoints};
use crate::geometry::Bounds;
use crate::settings::Mode;
use crate::walk::body::Motion;
use crate::walk::controller::Controller;
use crate::walk::part::Part;
use crate::walk::{Scratch, TICK, Walker, Wish, room};

/// A wanderer's pace, as a share of the walking speed.
const PACE: Range<f64> = 0.5..0.85;
/// A wanderer keeps a heading for this many ticks, and then turns by at most `COURSE_TURN` radians.
const COURSE_TICKS: Range<u32> = 60..240;
const COURSE_TURN: f64 = 1.2;
/// A wanderer that makes less than this share of its pace is against a wall.
const SLOW_SHARE: f64 = 0.35;
/// A wanderer turns away after this many ticks against a wall.
const SLOW_TICKS: u32 = 10;

#[derive(Clone)]
pub struct Wanderer {
    pub(super) body: Walker,
    /// Where the feet were a tick ago.
    pub last_feet: DVec3,
    random: fastrand::Rng,
    pace: f64,
    heading: DVec2,
    ticks_left: u32,
    slow_ticks: u32,
    /// Whether a mover can come near before the wanderer next changes course.
    is_near_mover: bool,
}

/// What all the bodies of a crowd read and use in one tick.
pub struct CrowdContext<'a> {
    pub obstructions: Obstructions<'a>,
    /// The space that each mover can be in.
    pub mover_ranges: &'a [Bounds],
    pub spawn_points: &'a SpawnPoints,
    pub scratch: &'a mut Scratch,
    pub near: Vec<Part>,
}

impl Wanderer {
    /// `None` if there is no spawn point.
    pub(super) fn new(seed: u64, mut body: Walker, spawn_points: &SpawnPoints) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let feet = spawn_points.pick(&mut random)?;
        body.motion = Motion::standing(feet);
        Some(Self {
            body,
            last_feet: feet,
            pace: PACE.start + random.f64() * (PACE.end - PACE.start),
            heading: DVec2::from_angle(random.f64() * TAU),
            random,
            ticks_left: 0,
            slow_ticks: 0,
            is_near_mover: true,
        })
    }

    pub fn feet(&self) -> DVec3 {
        self.body.motion.feet
    }

    /// Whether the body stands on the level itself, and not on a mover or in the air.
    pub fn is_on_level(&self) -> bool {
        self.body.motion.grounded && self.body.motion.support.is_none()
    }

    /// Takes another body's size. The next tick checks that the new size has room.
    pub(super) fn become_like(&mut self, mut body: Walker) {
        body.motion = Motion::standing(self.feet());
        self.body = body;
        self.ticks_left = 0;
    }

    #[inline]
    pub(super) fn tick(&mut self, context: &mut CrowdContext) {
        if self.ticks_left == 0 {
            self.take_new_course(context);
        }
        self.ticks_left -= 1;
        self.last_feet = self.feet();
        let (velocity, stood) = (self.heading * self.speed(), self.body.is_grounded());
        let around =
            self.obstructions(context).around(self.feet(), self.reach(), &mut context.near);
        self.body.tick_in(around, context.scratch, Wish::moving(velocity.x, velocity.y));
        let made = (self.feet() - self.last_feet).xz().length_squared();
        let is_slow = made < (SLOW_SHARE * self.speed() * TICK).powi(2);
        self.slow_ticks = if is_slow { self.slow_ticks + 1 } else { 0 };
        // A wanderer turns back at a drop, or the whole crowd would end up on the lowest floor.
        let is_at_drop = stood && !self.body.is_grounded();
        if is_at_drop {
            self.body.motion = Motion::standing(self.last_feet);
            self.ticks_left = 0;
        }
        if is_at_drop || self.slow_ticks >= SLOW_TICKS {
            self.turn(TAU / 2.0, TAU / 4.0);
            self.slow_ticks = 0;
        }
    }

    fn speed(&self) -> f64 {
        self.pace * self.body.settings().walk
    }

    /// How far from the feet one tick can read the layers, along each axis.
    fn reach(&self) -> DVec3 {
        let settings = self.body.settings();
        DVec3::splat(settings.width()).with_y(settings.height + settings.step)
    }

    fn obstructions<'a>(&self, context: &CrowdContext<'a>) -> Obstructions<'a> {
        let all = context.obstructions;
        Obstructions { movers: if self.is_near_mover { all.movers } else { &[] }, ..all }
    }

    fn turn(&mut self, angle: f64, give_or_take: f64) {
        let angle = angle + give_or_take * (2.0 * self.random.f64() - 1.0);
        self.heading = self.heading.rotate(DVec2::from_angle(angle));
    }

    /// Picks a new heading. A body with no floor or no room, because it grew or a mover moved, goes to a
    /// spawn point.
    #[inline(never)]
    fn take_new_course(&mut self, context: &mut CrowdContext) {
        let around = context.obstructions.around(self.feet(), self.reach(), &mut context.near);
        let is_classic = around.level().mode == Mode::Classic;
        let (Controller { mut collider, .. }, motion) =
            self.body.controller(around, context.scratch);
        if !is_classic {
            let eased = room::eased(&mut collider, motion.feet);
            match eased.and_then(|feet| room::stand_at(&mut collider, feet)) {
                Some(feet) => motion.feet = feet,
                None => {
                    *motion = context
                        .spawn_points
                        .pick(&mut self.random)
                        .map_or(*motion, Motion::standing)
                }
            }
        }
        self.turn(0.0, COURSE_TURN);
        self.ticks_left = self.random.u32(COURSE_TICKS);
        let way = self.speed() * TICK * f64::from(self.ticks_left);
        let range = Bounds::around(self.feet(), self.reach() + way);
        self.is_near_mover = context.mover_ranges.iter().any(|mover| mover.touches(range));
    }
}
