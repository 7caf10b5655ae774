//! The file's own coordinates on a plan, and round numbers for its scale.

use glam::{DVec2, Vec3Swizzles};

use crate::level::units::{FileUnits, rounded};

pub const AXES: [char; 3] = ['x', 'y', 'z'];

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `value`.
pub fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= value).unwrap_or(10.0 * power)
}

/// A scale along one edge of a plan, in the file's axis that changes most along that edge.
pub struct Ruler {
    pub axis: char,
    /// Each mark's share of the way along the edge, and its coordinate.
    pub marks: Vec<(f64, String)>,
}

impl Ruler {
    /// The edge lies between two points at one height, and gets at most `most` marks.
    pub fn new(units: &FileUnits, ends: [DVec2; 2], height: f64, most: f64) -> Self {
        let [from, to] = ends.map(|end| units.to_file(end.extend(height).xzy()));
        let axis = (to - from).abs().max_position();
        let (from, to) = (from[axis], to[axis]);
        let pitch = round_up((to - from).abs() / most);
        let numbers = (from.min(to) / pitch).ceil() as i64..=(from.max(to) / pitch).floor() as i64;
        let mark = |value: f64| {
            ((value - from) / (to - from), rounded(value, (-pitch.log10().floor()).max(0.0) as i32))
        };
        Self { axis: AXES[axis], marks: numbers.map(|it| mark(it as f64 * pitch)).collect() }
    }
}
