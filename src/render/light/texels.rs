//! The light on one chart, in linear RGB.

use glam::{DVec2, IVec2, UVec2, Vec3};

/// A texel is `None` where it is buried in a solid, or off the face.
#[derive(Clone)]
pub struct Texels {
    size: IVec2,
    values: Vec<Option<Vec3>>,
}

impl Texels {
    /// From the texels' values, row by row.
    pub fn new(size: UVec2, values: Vec<Option<Vec3>>) -> Self {
        Self { size: size.as_ivec2(), values }
    }

    pub fn from_fn(size: UVec2, mut value: impl FnMut(IVec2) -> Option<Vec3>) -> Self {
        let texels = (0..size.element_product()).map(|at| UVec2::new(at % size.x, at / size.x));
        Self::new(size, texels.map(|texel| value(texel.as_ivec2())).collect())
    }

    pub fn get(&self, at: IVec2) -> Option<Vec3> {
        let inside = at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all();
        inside.then(|| self.values[(at.y * self.size.x + at.x) as usize]).flatten()
    }

    /// Each texel becomes a weighted mean of those around it.
    pub fn blurred(&self) -> Self {
        Self::from_fn(self.size.as_uvec2(), |at| self.get(at).and(self.mean_around(at)))
    }

    /// Buried texels take their neighbours' light, so that no darkness seeps out from under a wall.
    pub fn spread(self) -> Self {
        if !self.values.contains(&None) {
            return self;
        }
        Self::from_fn(self.size.as_uvec2(), |at| self.get(at).or_else(|| self.mean_around(at)))
    }

    /// Blends the four texels around a place.
    pub fn sample(&self, at: DVec2) -> Option<Vec3> {
        let (corner, t) = (at.as_ivec2(), at.fract().as_vec2());
        let weight = |step: IVec2| (1.0 - (step.as_vec2() - t).abs()).element_product() + 1e-4;
        self.mean(
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
                .into_iter()
                .map(|step| (corner + step, weight(step))),
        )
    }

    fn mean_around(&self, at: IVec2) -> Option<Vec3> {
        let steps = (0..9).map(|step| IVec2::new(step % 3 - 1, step / 3 - 1));
        self.mean(steps.map(|step| (at + step, (2 - step.abs()).element_product() as f32)))
    }

    fn mean(&self, weighted: impl Iterator<Item = (IVec2, f32)>) -> Option<Vec3> {
        let known = weighted.filter_map(|(at, weight)| Some(self.get(at)?.extend(1.0) * weight));
        known.reduce(|a, b| a + b).map(|sum| sum.truncate() / sum.w)
    }
}
