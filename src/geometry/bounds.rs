//! Axis-aligned boxes.

use glam::DVec3;

/// An axis-aligned box. It is empty while `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self::new(DVec3::INFINITY, DVec3::NEG_INFINITY);

    pub const fn new(min: DVec3, max: DVec3) -> Self {
        Self { min, max }
    }

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::new(point, point)))
    }

    pub fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self::new(centre - half_size, centre + half_size)
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    pub fn grown(self, margin: DVec3) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    pub fn shifted(self, offset: DVec3) -> Self {
        Self::new(self.min + offset, self.max + offset)
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

#[cfg(feature = "app")]
impl Bounds {
    pub fn holds(self, point: DVec3) -> bool {
        self.touches(Self::new(point, point))
    }

    pub fn encloses(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    pub fn distance_to(self, point: DVec3) -> f64 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// How far along a ray the box begins. This is 0 if the ray starts inside.
    pub fn entry(self, from: DVec3, direction: DVec3) -> Option<f64> {
        let steps = direction.map(|part| if part == 0.0 { f64::MAX } else { part.recip() });
        let a = (self.min - from) * steps;
        let b = (self.max - from) * steps;
        let enters = a.min(b).max_element().max(0.0);
        (!self.is_empty() && enters <= a.max(b).min_element()).then_some(enters)
    }

    /// Bit 0 of the index picks the side in X, bit 1 in Y and bit 2 in Z.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            let far = glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0);
            DVec3::select(far, self.max, self.min)
        })
    }
}

/// The median of the points along each axis, which a few far strays cannot move.
pub fn middle(points: &[DVec3]) -> DVec3 {
    const LOOKS: usize = 2000;
    let mut some = Vec::from_iter(points.iter().copied().step_by(points.len() / LOOKS + 1));
    DVec3::from([0, 1, 2].map(|axis| {
        some.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        some.get(some.len() / 2).map_or(0.0, |point| point[axis])
    }))
}
