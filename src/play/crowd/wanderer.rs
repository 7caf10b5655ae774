//! One body of a crowd, and its whims.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::homes::{Homes, Obstructions};
use crate::geometry::Bounds;
use crate::settings::Mode;
use crate::walk::body::Motion;
use crate::walk::controller::Controller;
use crate::walk::part::Part;
use crate::walk::{Scratch, TICK, Walker, Wish, room};

/// Its pace, as a share of the walking speed.
const PACE: Range<f64> = 0.5..0.85;
/// The ticks for which it keeps a heading, and how far it then turns at most, in radians.
const WHIM_TICKS: Range<u32> = 60..240;
const WHIM_TURN: f64 = 1.2;
/// It gives up on a wall once it has made less than this share of its pace for so many ticks.
const HINDERED: (f64, u32) = (0.35, 10);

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
    /// Whether a mover can come near before the next whim.
    is_near_mover: bool,
}

/// What all the bodies of a crowd read and use in one tick.
pub struct Commons<'a> {
    pub obstructions: Obstructions<'a>,
    /// The space that each mover can be in.
    pub mover_ranges: &'a [Bounds],
    pub homes: &'a Homes,
    pub scratch: &'a mut Scratch,
    pub near: Vec<Part>,
}

impl Wanderer {
    /// `None` if there is no place for it.
    pub(super) fn new(seed: u64, mut body: Walker, homes: &Homes) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let feet = homes.pick(&mut random)?;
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

    /// Whether it stands on the level itself, and not on a mover or in the air.
    pub fn is_on_level(&self) -> bool {
        self.body.motion.grounded && self.body.motion.support.is_none()
    }

    /// Takes on another size, and sees at once whether it still has room.
    pub(super) fn become_like(&mut self, mut body: Walker) {
        body.motion = Motion::standing(self.feet());
        self.body = body;
        self.ticks_left = 0;
    }

    #[inline]
    pub(super) fn tick(&mut self, commons: &mut Commons) {
        if self.ticks_left == 0 {
            self.take_new_whim(commons);
        }
        self.ticks_left -= 1;
        self.last_feet = self.feet();
        let (velocity, stood) = (self.heading * self.speed(), self.body.is_grounded());
        let around =
            self.obstructions(commons).around(self.feet(), self.reach(), &mut commons.near);
        self.body.tick_in(around, commons.scratch, Wish::moving(velocity.x, velocity.y));
        let made = (self.feet() - self.last_feet).xz().length_squared();
        let is_slow = made < (HINDERED.0 * self.speed() * TICK).powi(2);
        self.slow_ticks = if is_slow { self.slow_ticks + 1 } else { 0 };
        // It keeps back from a drop, or the whole crowd would end up on the lowest floor.
        let is_at_drop = stood && !self.body.is_grounded();
        if is_at_drop {
            self.body.motion = Motion::standing(self.last_feet);
            self.ticks_left = 0;
        }
        if is_at_drop || self.slow_ticks >= HINDERED.1 {
            self.turn(TAU / 2.0, TAU / 4.0);
            self.slow_ticks = 0;
        }
    }

    fn speed(&self) -> f64 {
        self.pace * self.body.settings().walk
    }

    /// All that it can look at in a tick.
    fn reach(&self) -> DVec3 {
        let settings = self.body.settings();
        DVec3::splat(settings.width()).with_y(settings.height + settings.step)
    }

    fn obstructions<'a>(&self, commons: &Commons<'a>) -> Obstructions<'a> {
        let all = commons.obstructions;
        Obstructions { movers: if self.is_near_mover { all.movers } else { &[] }, ..all }
    }

    fn turn(&mut self, angle: f64, give_or_take: f64) {
        let angle = angle + give_or_take * (2.0 * self.random.f64() - 1.0);
        self.heading = self.heading.rotate(DVec2::from_angle(angle));
    }

    /// A body that has no floor or no room, since it grew or a mover came or went, is put somewhere else.
    #[inline(never)]
    fn take_new_whim(&mut self, commons: &mut Commons) {
        let around = commons.obstructions.around(self.feet(), self.reach(), &mut commons.near);
        let is_classic = around.level().mode == Mode::Classic;
        let (Controller { mut collider, .. }, motion) =
            self.body.controller(around, commons.scratch);
        if !is_classic {
            let eased = room::eased(&mut collider, motion.feet);
            match eased.and_then(|feet| room::stand_at(&mut collider, feet)) {
                Some(feet) => motion.feet = feet,
                None => {
                    *motion = commons.homes.pick(&mut self.random).map_or(*motion, Motion::standing)
                }
            }
        }
        self.turn(0.0, WHIM_TURN);
        self.ticks_left = self.random.u32(WHIM_TICKS);
        let way = self.speed() * TICK * f64::from(self.ticks_left);
        let range = Bounds::around(self.feet(), self.reach() + way);
        self.is_near_mover = commons.mover_ranges.iter().any(|mover| mover.touches(range));
    }
}
