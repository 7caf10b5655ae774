//! Where a moving thing is. Its layers were captured once, where it was built.

use glam::{DVec2, DVec3, Vec3Swizzles};

#[cfg(feature = "app")]
use crate::geometry::Bounds;
use crate::geometry::MAX_COORDINATE;

/// A door, a lift or anything else that moves, in one place.
///
/// [`LayerSet::add_part`](crate::LayerSet::add_part) gives the first, and [`at`](Self::at) and
/// [`turned`](Self::turned) give the same part in other places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// The number of the part's set, and the index of its layers there.
    pub(crate) set: u64,
    pub(crate) model: usize,
    /// How far the part is from where it was built, in metres.
    pub(crate) offset: DVec3,
    /// The part turns about the vertical through this point of the model as built.
    pub(crate) pivot: DVec2,
    /// The turn, in radians, counter-clockwise from above.
    pub(crate) angle: f64,
}

impl Part {
    /// The level itself, which never moves.
    pub(crate) const LEVEL: Self =
        Self { set: 0, model: 0, offset: DVec3::ZERO, pivot: DVec2::ZERO, angle: 0.0 };

    /// This part, `offset` metres from where it was baked. A coordinate that is not a number counts as 0.
    #[must_use]
    pub fn at(self, offset: [f64; 3]) -> Self {
        Self { offset: offset.map(in_range).into(), ..self }
    }

    /// This part, turned about the vertical through `pivot`, which is an X and a Z of the part as it was
    /// baked. The `angle` is in radians, counter-clockwise from above.
    #[must_use]
    pub fn turned(self, pivot: [f64; 2], angle: f64) -> Self {
        Self { pivot: pivot.map(in_range).into(), angle: in_range(angle), ..self }
    }

    /// How far the part is from where it was baked.
    pub fn offset(&self) -> [f64; 3] {
        self.offset.into()
    }

    /// How far the part is turned.
    pub fn angle(&self) -> f64 {
        self.angle
    }

    /// Takes a level direction of the model to the world, by `DVec2::rotate`.
    #[inline]
    pub(crate) fn turn(&self) -> Option<DVec2> {
        (self.angle != 0.0).then(|| DVec2::from_angle(-self.angle))
    }

    /// The point of the model that is now at `point`.
    pub(crate) fn to_model(self, point: DVec3) -> DVec3 {
        self.swung(point - self.offset, self.turn().map(|turn| turn.with_y(-turn.y)))
    }

    /// Where a point of the model is now.
    pub(crate) fn to_world(self, point: DVec3) -> DVec3 {
        self.swung(point, self.turn()) + self.offset
    }

    fn swung(self, point: DVec3, turn: Option<DVec2>) -> DVec3 {
        turn.map_or(point, |turn| {
            (self.pivot + turn.rotate(point.xz() - self.pivot)).extend(point.y).xzy()
        })
    }
}

fn in_range(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(-MAX_COORDINATE, MAX_COORDINATE) }
}

#[cfg(feature = "app")]
impl Part {
    pub(crate) fn shifted(model: usize, offset: DVec3) -> Self {
        Self { model, offset, ..Self::LEVEL }
    }

    /// A box around where a box of the model is now.
    #[inline]
    pub(crate) fn bounds_to_world(self, bounds: Bounds) -> Bounds {
        match self.angle {
            0.0 => bounds.shifted(self.offset),
            _ => Bounds::of(bounds.corners().map(|corner| self.to_world(corner))),
        }
    }

    /// A box around all of the model that is now in `bounds`.
    pub(crate) fn bounds_to_model(self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.to_model(corner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_turn_takes_east_to_north_and_back() {
        let angle = std::f64::consts::FRAC_PI_2;
        let part = Part { offset: DVec3::Y, pivot: DVec2::X, angle, ..Part::LEVEL };
        let (built, now) = (DVec3::new(3.0, 0.0, 0.0), DVec3::new(1.0, 1.0, -2.0));
        assert!(part.to_world(built).abs_diff_eq(now, 1e-12));
        assert!(part.to_model(now).abs_diff_eq(built, 1e-12));
    }
}
