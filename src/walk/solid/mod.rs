//! The solid walker. Every move goes from one free position to another, never more than half a
//! radius away, so no wall can lie between them.

mod ground;
mod riding;
mod room;
mod vertical;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body::{Body, Motion, SLACK};
use super::slide::Obstacles;
use super::surroundings::DiscQueries;
use super::wish::{TICK, Wish};
use crate::layers::grid::{Height, floor, to_metres, to_units};
use crate::layers::probe::{Band, Clearance};
use crate::settings::Settings;

/// Swimming starts when this share of the body's height is under the surface.
const SWIM_DEPTH: f64 = 0.5;
/// Upward speed of a stroke, and the speed of sinking without one, in m/s.
const STROKE_SPEED: f64 = 3.0;
const SINK_SPEED: f64 = 1.0;
/// How fast a liquid takes the vertical speed towards sinking, in 1/s.
const LIQUID_DRAG: f64 = 2.5;
/// A swimmer this many metres from floating can heave itself out at a bank.
const HEAVE_DEPTH: f64 = 0.3;
/// A swimmer that makes less than this share of its wish is pushing against a bank.
const AGAINST_BANK: f64 = 0.5;

/// Moves one body through one scene.
pub struct Solid<'a> {
    pub queries: DiscQueries<'a>,
    pub body: Body,
    pub(super) settings: &'a Settings,
    pub(super) obstacles: &'a mut Obstacles,
}

/// A free position's surroundings, and the moving part that gives its floor.
type Footing = (Clearance, Option<usize>);

impl Solid<'_> {
    #[inline]
    pub fn tick(&mut self, motion: &mut Motion, wish: Wish) {
        if !motion.grounded && motion.rise == 0.0 {
            self.touch_down(motion);
        }
        let swimming = motion.submerged > SWIM_DEPTH * self.settings.height;
        if wish.jump && motion.grounded && !swimming {
            (motion.rise, motion.grounded) = (self.settings.jump, false);
        }
        let wished = (DVec2::from(wish.velocity) + motion.carried) * TICK;
        let start = motion.feet.xz();
        if !self.travel(motion, wished) {
            motion.carried = DVec2::ZERO;
        }
        motion.push = motion.feet.xz() - start - wished;
        let rise = match swimming {
            true => {
                self.swim(motion, wish.jump, motion.push.length() > AGAINST_BANK * wished.length())
            }
            false => motion.rise - self.settings.gravity * TICK,
        };
        if !motion.grounded {
            let distance = motion.rise.midpoint(rise) * TICK;
            motion.rise = rise;
            self.fly(motion, distance);
        }
    }

    /// Walks by `movement` in substeps, and says whether nothing was in the way.
    #[inline]
    pub fn travel(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        let longest = f64::from(self.body.radius) / 2.0 * self.cell();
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

    /// The vertical speed after one tick in a liquid.
    fn swim(&self, motion: &mut Motion, stroke: bool, against_bank: bool) -> f64 {
        let Settings { gravity, jump, height, .. } = *self.settings;
        motion.carried = DVec2::ZERO;
        if against_bank
            && motion.submerged < SWIM_DEPTH * height + HEAVE_DEPTH
            && motion.rise <= STROKE_SPEED
        {
            // As high over the surface as a jump goes over the ground.
            (motion.rise, motion.grounded) =
                ((jump * jump + 2.0 * gravity * motion.submerged).sqrt(), false);
        } else if stroke || against_bank {
            (motion.rise, motion.grounded) = (motion.rise.max(STROKE_SPEED), false);
        }
        match motion.rise > STROKE_SPEED {
            true => motion.rise - gravity * TICK,
            false => motion.rise - (motion.rise + SINK_SPEED) * LIQUID_DRAG * TICK,
        }
    }

    fn cell(&self) -> f64 {
        self.queries.level.grid.cell
    }

    /// The surfaces within `depth` under the feet and `headroom` over the head.
    #[inline]
    fn sense(&mut self, centre: DVec2, feet: Height, depth: Height, headroom: Height) -> Footing {
        let limits = (feet - depth - SLACK - 1, feet + self.body.height + headroom + SLACK);
        self.queries.clearance(centre, self.body.radius, self.body.band(feet).underside, limits)
    }

    /// What the body would stand on at `centre`, or else the band of heights that keeps it out.
    #[inline]
    fn footing(&mut self, centre: DVec2, feet: Height) -> Result<Footing, Band> {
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
    fn gather(&mut self, feet: DVec3, band: Band, length: f32) {
        let (underside, range) =
            (self.body.band(to_units(feet.y)).underside, self.obstacles.range_for(length));
        self.obstacles.clear();
        self.queries.for_each_blocking(feet.xz(), range, underside, band, |offset| {
            self.obstacles.add(offset)
        });
    }
}

fn land(motion: &mut Motion, feet: Height, support: Option<usize>) {
    motion.feet.y = to_metres(feet);
    (motion.grounded, motion.rise, motion.carried, motion.support) =
        (true, 0.0, DVec2::ZERO, support);
}
