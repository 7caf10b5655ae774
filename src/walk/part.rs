//! Where a moving thing is. Its layers were captured once, where it was built.

use glam::{DVec2, DVec3, Vec3Swizzles};

#[cfg(feature = "app")]
use crate::geometry::Bounds;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Part {
    /// The index of the part's layers in the scene.
    pub model: usize,
    /// How far the part is from where it was built, in metres.
    pub offset: DVec3,
    /// The part turns about the vertical through this point of the model as built.
    pub pivot: DVec2,
    /// The turn, in radians, counter-clockwise from above.
    pub angle: f64,
}

impl Part {
    /// Takes a level direction of the model to the world, by `DVec2::rotate`.
    #[inline]
    pub fn turn(&self) -> Option<DVec2> {
        (self.angle != 0.0).then(|| DVec2::from_angle(-self.angle))
    }

    /// The point of the model that is now at `point`.
    pub fn to_model(self, point: DVec3) -> DVec3 {
        self.swung(point - self.offset, self.turn().map(|turn| turn.with_y(-turn.y)))
    }

    fn swung(self, point: DVec3, turn: Option<DVec2>) -> DVec3 {
        turn.map_or(point, |turn| {
            (self.pivot + turn.rotate(point.xz() - self.pivot)).extend(point.y).xzy()
        })
    }
}

#[cfg(feature = "app")]
impl Part {
    pub fn at(model: usize, offset: DVec3) -> Self {
        Self { model, offset, ..Self::default() }
    }

    /// Where a point of the model is now.
    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.swung(point, self.turn()) + self.offset
    }

    /// A box around where a box of the model is now.
    #[inline]
    pub fn bounds_to_world(self, bounds: Bounds) -> Bounds {
        match self.angle {
            0.0 => bounds.shifted(self.offset),
            _ => Bounds::of(bounds.corners().map(|corner| self.to_world(corner))),
        }
    }

    /// A box around all of the model that is now in `bounds`.
    pub fn bounds_to_model(self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.to_model(corner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_turn_takes_east_to_north_and_back() {
        let angle = std::f64::consts::FRAC_PI_2;
        let part = Part { model: 1, offset: DVec3::Y, pivot: DVec2::new(1.0, 0.0), angle };
        let (built, now) = (DVec3::new(3.0, 0.0, 0.0), DVec3::new(1.0, 1.0, -2.0));
        assert!(part.to_world(built).abs_diff_eq(now, 1e-12));
        assert!(part.to_model(now).abs_diff_eq(built, 1e-12));
    }
}
