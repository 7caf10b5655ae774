//! Up axes, poses and convex spaces.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::bounds::Bounds;
use super::clip::Plane;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
    MinusX,
    MinusY,
    MinusZ,
}

pub const UP_AXES: [(&str, Up); 6] = [
    ("y", Up::Y),
    ("z", Up::Z),
    ("x", Up::X),
    ("-y", Up::MinusY),
    ("-z", Up::MinusZ),
    ("-x", Up::MinusX),
];

impl Up {
    /// The turn from axes with this one up to ours.
    pub fn turn(self) -> DMat3 {
        let [x, y, z] = DVec3::AXES;
        match self {
            Self::X => DMat3::from_cols(y, -x, z),
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(x, -z, y),
            Self::MinusX => DMat3::from_cols(-y, x, z),
            Self::MinusY => DMat3::from_cols(x, -y, -z),
            Self::MinusZ => DMat3::from_cols(x, z, -y),
        }
    }
}

/// How a file's coordinates become metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Metres in a file unit.
    pub scale: f64,
    pub up: Up,
    /// The turn that levels the floors once that axis is up: a rotation vector's X and Z, in degrees.
    pub lean: DVec2,
    /// The point of the file that becomes 0, 0, 0.
    pub origin: DVec3,
}

impl Default for Placement {
    fn default() -> Self {
        Self { scale: 1.0, up: Up::Y, lean: DVec2::ZERO, origin: DVec3::ZERO }
    }
}

impl Placement {
    /// The turn from the file's axes to ours.
    pub fn turn(&self) -> DMat3 {
        let lean = DVec3::new(self.lean.x, 0.0, self.lean.y).map(f64::to_radians);
        DMat3::from_quat(DQuat::from_scaled_axis(lean)) * self.up.turn()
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

/// The level direction of a heading. Yaw 0 faces -Z, and yaw grows turning left.
pub fn heading(yaw: f64) -> DVec3 {
    DVec3::new(-yaw.sin(), 0.0, -yaw.cos())
}

/// The heading that faces along `direction`.
pub fn yaw_of(direction: DVec3) -> f64 {
    (-direction.x).atan2(-direction.z)
}

/// The shorter turn from one heading to another.
pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + std::f64::consts::PI).rem_euclid(std::f64::consts::TAU) - std::f64::consts::PI
}
