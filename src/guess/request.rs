//! What is asked of the choosing, and what it suggests.

use crate::geometry::Up;

#[derive(Clone, Copy)]
pub struct AutoRequest {
    /// Whether choices are applied, or only warned of.
    pub choose: bool,
    /// What the flags say, which is never overruled.
    pub scale: Option<f64>,
    pub up: Option<Up>,
    /// The scale and up axis that the file or its format gives.
    pub stated: (f64, Up),
}

#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    /// Metres in a file unit.
    pub scale: f64,
    pub up: Up,
    pub why: String,
}
