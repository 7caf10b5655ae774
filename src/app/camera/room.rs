//! Where there is room for the camera. It asks the triangles that are drawn, since the layers cannot
//! tell a railing from a wall, or a wall from an unseen clip brush.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::geometry::{Bounds, Corners, area_normal, is_within};
use crate::stream::World;
use crate::walk::part::Part;

/// From the eye to a corner of the near plane, in metres, where the body is large enough to hold that.
const EYE_RADIUS: f64 = 0.09;
/// A thing is a wall if one of its triangles is more than this many metres across in every direction.
const THIN: f64 = 0.25;
/// A wall of smaller triangles hides `WALL_HIDES` neighbouring points of the `RING_PLACES` on a ring of
/// `RING` metres around the line of sight. A rail, a post or a chair's back does not.
const WALL_HIDES: usize = 3;
const RING_PLACES: usize = 8;
const RING: f64 = 0.4;
/// The eye keeps this many times its radius from everything, so that rounding cannot cut the near plane.
const CLEARANCE: f64 = 1.1;
const BISECTIONS: u32 = 5;

pub struct EyeRoom<'a> {
    world: &'a World,
    /// The radius of the ball around the eye that holds the near plane, in metres.
    pub radius: f64,
    /// The place is taken to be this many times as large, about the body's feet.
    growth: f64,
}

impl<'a> EyeRoom<'a> {
    pub fn new(world: &'a World) -> Self {
        Self::grown(world, 1.0)
    }

    pub fn grown(world: &'a World, growth: f64) -> Self {
        let (settings, walker) = (world.settings(), &world.game.walker);
        // The near plane must fit inside the head, which is where the camera ends up in the worst case.
        let room = (settings.width() / 2.0 - settings.cell)
            .min((walker.height() - settings.step) / 2.0)
            .min(walker.height() - walker.eyes());
        Self { world, radius: EYE_RADIUS.min(room * 0.9), growth }
    }

    /// Where a point of the grown place lies in the level.
    fn in_level(&self, point: DVec3) -> DVec3 {
        point + (point - self.world.feet()) * (self.growth.recip() - 1.0)
    }

    /// Whether anything would cut the near plane of an eye at `point`.
    pub fn is_solid(&self, point: DVec3) -> bool {
        !self.world.game.flying && self.is_near(point, CLEARANCE * self.radius)
    }

    /// Whether the eye can go straight from one place to another without touching anything.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let samples = (from.distance(to) / self.radius).ceil();
        (1..=samples as u32).all(|at| !self.is_solid(from.lerp(to, f64::from(at) / samples)))
    }

    /// Whether no more than thin things lie between two places.
    pub fn sees(&self, from: DVec3, to: DVec3) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.free_length(from, direction, distance) >= distance
    }

    /// How far it is from `from` to a wall, up to `wanted` metres.
    pub fn free_length(&self, from: DVec3, direction: DVec3, wanted: f64) -> f64 {
        let mut free = 0.0;
        while free < wanted {
            let mut blocked = (free + self.radius).min(wanted);
            if self.is_solid(from + direction * blocked) && self.is_broad(from, direction, blocked)
            {
                for _ in 0..BISECTIONS {
                    let middle = f64::midpoint(free, blocked);
                    if self.is_solid(from + direction * middle) {
                        blocked = middle
                    } else {
                        free = middle
                    }
                }
                break;
            }
            free = blocked;
        }
        free
    }

    /// Whether anything that is drawn lies less than `distance` from a point.
    pub fn is_near(&self, point: DVec3, distance: f64) -> bool {
        self.has_near(point, distance, |_| true)
    }

    /// Like `is_near`, but only among the triangles that `counts` picks.
    fn has_near(&self, point: DVec3, distance: f64, counts: impl Fn(&Corners) -> bool) -> bool {
        let (point, distance) = (self.in_level(point), distance / self.growth);
        let (stage, half) = (&self.world.stage, DVec3::splat(distance));
        self.models_in(Bounds::around(point, half)).any(|part| {
            let (point, mut is_near) = (part.to_model(point), false);
            stage.indexes[part.model].for_each_near(
                Bounds::around(point, half),
                |triangle, corners| {
                    is_near = is_near
                        || counts(corners)
                            && is_within(corners, point, distance)
                            && stage.is_seen(part.model, triangle);
                },
            );
            is_near
        })
    }

    /// Whether what lies `distance` along a line of sight is broad enough to be a wall.
    fn is_broad(&self, from: DVec3, direction: DVec3, distance: f64) -> bool {
        let is_large = |corners @ &[a, b, c]: &Corners| {
            area_normal(corners).length() * self.growth
                > THIN * a.distance(b).max(b.distance(c)).max(c.distance(a))
        };
        if self.has_near(from + direction * distance, CLEARANCE * self.radius, is_large) {
            return true;
        }
        let across = direction.cross(DVec3::Y).normalize_or(DVec3::X) * RING;
        let is_hidden = |place: usize| {
            let aside = across.rotate_axis(direction, TAU * place as f64 / RING_PLACES as f64);
            let sight = direction * distance + aside;
            let [from, to] =
                [from, from + sight + sight.normalize() * RING].map(|end| self.in_level(end));
            self.models_in(Bounds::of([from, to])).any(|part| {
                let [from, to] = [from, to].map(|end| part.to_model(end));
                let (way, length) = (to - from).normalize_and_length();
                self.world.stage.stops_sight(part.model, from, way, length)
            })
        };
        let hidden: [bool; RING_PLACES] = std::array::from_fn(is_hidden);
        (0..RING_PLACES)
            .any(|first| (first..first + WALL_HIDES).all(|place| hidden[place % RING_PLACES]))
    }

    fn models_in(&self, space: Bounds) -> impl Iterator<Item = Part> {
        [Part::LEVEL].into_iter().chain(self.world.parts_in(space).map(|(_, part)| part))
    }
}
