//! Up axes, poses and convex spaces.

use glam::{DMat3, DVec3};

use super::bounds::Bounds;
use super::clip::Plane;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    #[default]
    Y,
    Z,
}

pub const UP_AXES: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];

impl Up {
    /// The turn from axes with this one up to ours.
    pub fn turn(self) -> DMat3 {
        match self {
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

/// Where the feet are, and the heading in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub feet: DVec3,
    pub yaw: f64,
}

/// A convex space: what lies behind all of its planes.
#[derive(Clone, Debug)]
pub struct Volume {
    pub bounds: Bounds,
    pub planes: Vec<Plane>,
}

impl Volume {
    pub fn holds(&self, point: DVec3) -> bool {
        self.bounds.holds(point) && self.planes.iter().all(|plane| plane.height_of(point) <= 0.0)
    }

    /// Whether a box reaches behind every plane. Near a slanted edge it errs towards yes.
    pub fn touches(&self, other: Bounds) -> bool {
        let reaches = |plane: &Plane| {
            plane.height_of(other.centre()) <= plane.normal.abs().dot(other.size() / 2.0)
        };
        self.bounds.touches(other) && self.planes.iter().all(reaches)
    }
}
