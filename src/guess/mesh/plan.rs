//! The width and the length of a thing in plan, whichever way it is turned.

use std::f64::consts::TAU;

use glam::DVec3;

/// A thing is measured along this many level directions.
pub const WAYS: usize = 16;

/// Directions are counted round a circle, and may go past a whole turn.
pub fn way(number: usize) -> DVec3 {
    DVec3::X.rotate_y(number as f64 * TAU / WAYS as f64)
}

/// How far a thing reaches from some point in each direction.
#[derive(Clone, Copy, Debug)]
pub struct Reaches(pub [f64; WAYS]);

impl Reaches {
    pub fn towards(&self, number: usize) -> f64 {
        self.0[number % WAYS]
    }

    /// The distance from side to side, along a direction and against it.
    pub fn span(&self, number: usize) -> f64 {
        self.towards(number) + self.towards(number + WAYS / 2)
    }

    pub fn area(&self) -> f64 {
        self.0.iter().map(|reach| reach * reach).sum::<f64>() * TAU / 2.0 / WAYS as f64
    }

    /// The shortest span, and the span at right angles to it.
    pub fn width_and_length(&self) -> (f64, f64) {
        let narrowest = (0..WAYS / 2).min_by(|&a, &b| self.span(a).total_cmp(&self.span(b)));
        narrowest.map_or((0.0, 0.0), |across| (self.span(across), self.span(across + WAYS / 4)))
    }
}
