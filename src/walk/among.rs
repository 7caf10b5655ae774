//! A body among doors and lifts: it is blocked, pushed and carried by them.

use std::f64::consts::{SQRT_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::layer_set::LayerSet;
use super::part::Part;
use super::riding::{travel_near, yield_to};
use super::surroundings::Surroundings;
use super::walker::{Scratch, Walker};
use super::wish::{MAX_SPEED, TICK, Wish};
use crate::geometry::Bounds;
use crate::settings::Mode;

/// A tick may read this many cells around the body, beyond the body's own width.
const MARGIN_CELLS: f64 = 10.0;
/// With more parts than this, a part that moves is first tried alone. Otherwise the work would grow with
/// the square of their number.
const FEW_PARTS: usize = 6;

impl Walker {
    /// Like [`tick_with`](Self::tick_with), in a level where these `parts` stand. One that is far
    /// away costs only a test of its box.
    ///
    /// # Panics
    /// If a part is of another set than `layers`.
    #[inline]
    pub fn tick_among(
        &mut self,
        layers: &LayerSet,
        parts: &[Part],
        scratch: &mut Scratch,
        wish: Wish,
    ) {
        if parts.is_empty() {
            return self.tick_with(layers.level(), scratch, wish);
        }
        let space = self.space_around(self.motion.feet, self.top_speeds(wish) * TICK);
        surround(layers, parts, space, scratch, |around, scratch| {
            self.tick_in(around, scratch, wish)
        });
    }

    /// Carries the body along, or pushes it aside, while one of `parts` moves to the place `to`.
    ///
    /// Returns `false` if the body would be crushed, and then leaves it where it was. Whether the part
    /// goes there is up to you: pass `to` in its stead from then on. A part turns the shorter way round.
    /// In classic mode parts only block, and the answer is always `true`.
    ///
    /// # Panics
    /// If a part is of another set than `layers`, or `parts` has the moving one twice or not at all.
    #[must_use = "a part that moves although the body is in its way goes through the body"]
    pub fn make_way(
        &mut self,
        layers: &LayerSet,
        parts: &[Part],
        scratch: &mut Scratch,
        to: Part,
    ) -> bool {
        let mut places = parts.iter().filter(|part| (part.set, part.model) == (to.set, to.model));
        let (Some(&from), None) = (places.next(), places.next()) else {
            panic!("the list must have the moving part once; each door needs its own `add_part`")
        };
        if layers.level().mode == Mode::Classic {
            return true;
        }
        let to = Part { angle: to.angle - ((to.angle - from.angle) / TAU).round() * TAU, ..to };
        let feet = self.motion.feet;
        let travel = travel_near(feet, self.settings().width(), from, to);
        let space = self.space_around(feet, DVec3::splat(travel));
        let mut yields = |body: &mut Self, parts: &[Part]| {
            surround(layers, parts, space, scratch, |around, scratch| {
                let (mut controller, motion) = body.controller(around, scratch);
                yield_to(&mut controller, motion, to)
            })
        };
        let mut copy = *self;
        let is_missed =
            parts.len() > FEW_PARTS && yields(&mut copy, &[from]) && copy.motion.feet == feet;
        is_missed || yields(self, parts)
    }

    /// Whether this part was under the body's feet in its last tick.
    pub fn stands_on(&self, part: Part) -> bool {
        self.motion.grounded && self.motion.support == Some(part.model)
    }

    /// The most that the body can move along each axis by itself, in m/s.
    #[inline]
    pub(crate) fn top_speeds(&self, wish: Wish) -> DVec3 {
        let wished = DVec2::from(wish.velocity).abs().min(DVec2::splat(MAX_SPEED));
        DVec2::splat((wished + self.motion.carried.abs()).max_element())
            .extend(self.motion.rise.abs())
            .xzy()
    }

    /// All the space that a body at `feet` may read or slip into, while it moves by `travel` metres.
    #[inline]
    pub(crate) fn space_around(&self, feet: DVec3, travel: DVec3) -> Bounds {
        let margin = self.settings().width() + MARGIN_CELLS * self.settings().cell;
        self.touch_box(feet).grown(travel + margin)
    }
}

/// Calls `act` with the level and those of the parts that may reach into `space`.
fn surround<T>(
    layers: &LayerSet,
    parts: &[Part],
    space: Bounds,
    scratch: &mut Scratch,
    act: impl FnOnce(Surroundings, &mut Scratch) -> T,
) -> T {
    // The space is widened so that it can be turned to any part's own axes.
    let half = space.size() / 2.0 * DVec3::new(SQRT_2, 1.0, SQRT_2);
    let is_near = |part: &&Part| {
        assert!(part.set == layers.number, "a part is of another LayerSet");
        let own = layers.models[part.model].grid.bounds();
        own.touches(Bounds::around(part.to_model(space.centre()), half))
    };
    let mut near = std::mem::take(&mut scratch.near);
    near.clear();
    near.extend(parts.iter().filter(is_near));
    let outcome = act(Surroundings { layers: &layers.models, near: &mut near }, scratch);
    scratch.near = near;
    outcome
}
