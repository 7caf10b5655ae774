//! The collision circle (krug) and its anti-vectors.

use glam::{DVec2, IVec2, Vec2};

use crate::layers::grid::floor;

/// The shortest move that takes a disc off an obstacle at `offset` from its centre.
/// It points at the centre, and is as long as the obstacle is far from the rim.
pub fn anti_vector(offset: Vec2, radius: f32) -> Vec2 {
    -offset.normalize_or_zero() * (radius - offset.length()).max(0.0)
}

/// A `KRUG_W` x `KRUG_W` array holding a disc `KRUG_W - 1` cells across.
pub struct Circle {
    width: u32,
    /// The disc's cells, by their place in the array, each with its anti-vector in cells.
    cells: Vec<(IVec2, Vec2)>,
}

impl Circle {
    /// The original's `MakeCollisionCircle`.
    pub fn new(krug_w: u32) -> Self {
        let mut circle = Self { width: 0, cells: Vec::new() };
        circle.resize(krug_w);
        circle
    }

    /// Fills the array anew. A circle that has been as wide before does not allocate.
    pub fn resize(&mut self, krug_w: u32) {
        if std::mem::replace(&mut self.width, krug_w) == krug_w {
            return;
        }
        let radius = (krug_w - 1) as f32 / 2.0;
        let places = (0..krug_w * krug_w)
            .map(|number| IVec2::new((number % krug_w) as i32, (number / krug_w) as i32));
        self.cells.clear();
        self.cells.extend(
            places
                .filter(|place| (place.as_vec2() - radius).length() <= radius)
                .map(|place| (place, anti_vector(place.as_vec2() - radius, radius))),
        );
    }

    /// Lays the array on a layer around `centre`, in cells: each cell that it covers, with its anti-vector.
    pub fn laid_at(&self, centre: DVec2) -> impl Iterator<Item = (IVec2, Vec2)> {
        let corner = centre - f64::from(self.width) / 2.0 + 0.5;
        let corner = IVec2::new(floor(corner.x), floor(corner.y));
        self.cells.iter().map(move |&(place, anti_vector)| (corner + place, anti_vector))
    }
}
