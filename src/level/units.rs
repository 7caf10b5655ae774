//! Places as the level's file has them: in its units, and along its axes.

use glam::{DMat3, DVec3};

use super::Level;
use crate::geometry::Placement;

/// Places are written to this many metres, or finer.
const PRECISION: f64 = 0.01;

pub struct FileUnits {
    pub to_metres: DMat3,
    origin: DVec3,
    scale: f64,
}

impl FileUnits {
    pub fn of(level: &Level) -> Self {
        let Placement { scale, origin, .. } = level.placement;
        Self { to_metres: level.axes() * scale, origin, scale }
    }

    /// Whether the file has just our units and axes.
    pub fn are_metres(&self) -> bool {
        self.to_metres == DMat3::IDENTITY && self.origin == DVec3::ZERO
    }

    /// A place, with spaces between its numbers as editors write it.
    pub fn place(&self, metres: DVec3) -> String {
        self.to_file(metres).to_array().map(|value| self.number(value)).join(" ")
    }

    pub fn to_file(&self, metres: DVec3) -> DVec3 {
        self.to_metres.inverse() * metres + self.origin
    }

    pub fn length(&self, metres: f64) -> String {
        self.number(metres / self.scale)
    }

    fn number(&self, value: f64) -> String {
        rounded(value, (self.scale / PRECISION).log10().ceil().max(0.0) as i32)
    }
}

/// A place in metres with Y up, written in the same way.
pub fn in_metres(place: DVec3) -> String {
    place.to_array().map(|value| rounded(value, 2)).join(" ")
}

pub fn rounded(value: f64, decimals: i32) -> String {
    let parts = 10_f64.powi(decimals);
    // Adding zero turns -0 into 0.
    ((value * parts).round() / parts + 0.0).to_string()
}
