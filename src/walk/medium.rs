//! What a body is in or on, besides the layers. Whoever knows the level says so before each tick.

use crate::geometry::Bounds;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Medium {
    /// How far the feet are under a liquid's surface, in metres.
    pub submerged: f64,
    pub liquid: Liquid,
    /// The box of a ladder that the body touches.
    pub ladder: Option<Bounds>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Liquid {
    #[default]
    Water,
    Slime,
    Lava,
}
