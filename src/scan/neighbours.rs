//! Finds a sample's nearest neighbours, and fits a plane to them.

use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::shortlist::Shortlist;

/// The number of neighbours by which a sample is judged.
pub const NEIGHBOURS: usize = 16;
const LEAF_SAMPLES: usize = 24;
/// A subtree with fewer samples is not worth a thread of its own.
const THREAD_SAMPLES: usize = 20_000;

#[derive(Clone, Copy)]
pub struct ScanSample {
    pub at: Vec3,
    /// The number of points that the sample stands for or, for splats, their opaque area.
    pub weight: f32,
}

/// Anything that has a position.
pub trait Located: Send + Sync {
    fn at(&self) -> Vec3;
}

impl Located for ScanSample {
    #[inline(always)]
    fn at(&self) -> Vec3 {
        self.at
    }
}

/// A k-d tree stored as one array: each range of samples is split at its middle sample.
pub struct Neighbours<T = ScanSample> {
    samples: Vec<T>,
    /// For each middle sample, the axis along which its range is split.
    axes: Vec<u8>,
}

/// The squared distance to a sample, and the sample's index.
pub type Near = (f32, u32);

impl<T: Located> Neighbours<T> {
    pub fn new(mut samples: Vec<T>) -> Self {
        let mut axes = vec![0; samples.len()];
        build_tree(&mut samples, &mut axes);
        Self { samples, axes }
    }

    pub fn all(&self) -> &[T] {
        &self.samples
    }

    /// The `N` nearest samples, nearest first, or `None` if there are fewer. A search from a
    /// sample's own position finds that sample first.
    pub fn nearest<const N: usize>(&self, to: Vec3) -> Option<[Near; N]> {
        let mut found = [(f32::INFINITY, 0); N];
        self.search(0, self.samples.len(), to, &mut found);
        found[N - 1].0.is_finite().then_some(found)
    }

    /// The plane of the `N` nearest samples, relative to `to`, and the distance to the farthest.
    pub fn spread_near<const N: usize>(&self, to: Vec3) -> Option<(Spread, f32)> {
        let near = self.nearest::<N>(to)?;
        let offsets = near.map(|(_, number)| self.samples[number as usize].at() - to);
        Some((Spread::of(&offsets), near[N - 1].0.sqrt()))
    }

    /// `work` of each sample and of what `nearest` gives for it, in the samples' order. The samples of a
    /// leaf share one search, which is several times faster.
    pub fn map_all<const N: usize, R: Clone + Default + Send>(
        &self,
        work: impl Fn(&T, Option<[Near; N]>) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<_> = rayon::iter::repeat_n(R::default(), self.samples.len()).collect();
        self.map_range(0, &mut results, &mut Shortlist::default(), &work);
        results
    }

    /// What a list has seen decides the order of neighbours that are equally far. So the ranges that get
    /// a fresh list depend only on their size, and never on how the threads share them.
    fn map_range<const N: usize, R: Send>(
        &self,
        start: usize,
        results: &mut [R],
        list: &mut Shortlist,
        work: &(impl Fn(&T, Option<[Near; N]>) -> R + Sync),
    ) {
        let own = &self.samples[start..][..results.len()];
        if results.len() > LEAF_SAMPLES {
            let (low, rest) = results.split_at_mut(own.len() / 2);
            rest[0] = work(&own[low.len()], self.nearest(own[low.len()].at()));
            let halves = [(start + low.len() + 1, &mut rest[1..]), (start, low)];
            if own.len() > THREAD_SAMPLES {
                return halves.into_par_iter().for_each(|(start, half)| {
                    self.map_range(start, half, &mut Shortlist::default(), work)
                });
            }
            return halves
                .into_iter()
                .rev()
                .for_each(|(start, half)| self.map_range(start, half, list, work));
        }
        let (min, max) = own
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(it.at()), max.max(it.at())));
        let sides = list.begin(min, max);
        self.gather(0, self.samples.len(), sides, list);
        for (result, sample) in results.iter_mut().zip(own) {
            let near = list.nearest(sample.at()).or_else(|| self.nearest(sample.at()));
            near.inspect(|near| list.note_reach(near[N - 1].0));
            *result = work(sample, near);
        }
    }

    /// Offers the list every sample that may lie between two corners, until it is full.
    fn gather(&self, start: usize, end: usize, [min, max]: [Vec3; 2], list: &mut Shortlist) {
        if end - start <= LEAF_SAMPLES {
            return self.samples[start..end]
                .iter()
                .zip(start..)
                .for_each(|(it, at)| list.offer(it.at(), at));
        }
        let middle = start.midpoint(end);
        let (axis, at) = (usize::from(self.axes[middle]), self.samples[middle].at());
        list.offer(at, middle);
        if min[axis] <= at[axis] && !list.is_full() {
            self.gather(start, middle, [min, max], list);
        }
        if max[axis] >= at[axis] && !list.is_full() {
            self.gather(middle + 1, end, [min, max], list);
        }
    }

    fn search<const N: usize>(&self, start: usize, end: usize, to: Vec3, found: &mut [Near; N]) {
        if end - start <= LEAF_SAMPLES {
            return (start..end).for_each(|number| self.keep_if_nearer(number, to, found));
        }
        let middle = start.midpoint(end);
        let axis = usize::from(self.axes[middle]);
        let past = to[axis] - self.samples[middle].at()[axis];
        let (low, high) = ((start, middle), (middle + 1, end));
        let (near, far) = if past < 0.0 { (low, high) } else { (high, low) };
        self.search(near.0, near.1, to, found);
        if past * past < found[N - 1].0 {
            self.keep_if_nearer(middle, to, found);
            self.search(far.0, far.1, to, found);
        }
    }

    #[inline(always)]
    fn keep_if_nearer<const N: usize>(&self, number: usize, to: Vec3, found: &mut [Near; N]) {
        let distance = self.samples[number].at().distance_squared(to);
        if distance < found[N - 1].0 {
            let mut at = N - 1;
            while at > 0 && found[at - 1].0 > distance {
                found[at] = found[at - 1];
                at -= 1;
            }
            found[at] = (distance, number as u32);
        }
    }
}

fn build_tree<T: Located>(samples: &mut [T], axes: &mut [u8]) {
    if samples.len() <= LEAF_SAMPLES {
        return;
    }
    let some = samples.iter().step_by(samples.len() / 64 + 1);
    let (min, max) =
        some.fold((Vec3::MAX, Vec3::MIN), |(min, max), one| (min.min(one.at()), max.max(one.at())));
    let (axis, middle) = ((max - min).max_position(), samples.len() / 2);
    let (low, _, high) =
        samples.select_nth_unstable_by(middle, |a, b| a.at()[axis].total_cmp(&b.at()[axis]));
    let (low_axes, rest) = axes.split_at_mut(middle);
    rest[0] = axis as u8;
    if middle > THREAD_SAMPLES {
        rayon::join(|| build_tree(low, low_axes), || build_tree(high, &mut rest[1..]));
    } else {
        build_tree(low, low_axes);
        build_tree(high, &mut rest[1..]);
    }
}

/// The spacing of the samples on a surface, given the squared radius that holds `NEIGHBOURS` of them.
pub fn spacing_within(radius_squared: f32) -> f32 {
    (radius_squared * std::f32::consts::PI / NEIGHBOURS as f32).sqrt()
}

/// The plane that fits some points best.
#[derive(Clone, Copy)]
pub struct Spread {
    pub mean: Vec3,
    /// A unit vector, which may face either way, or zero if the points lie on one line.
    pub normal: Vec3,
    /// The points' standard deviation along the normal, and along the plane's narrower direction.
    pub thickness: f32,
    pub width: f32,
}

impl Spread {
    /// Whether the points lie along their plane, and not on a line or through a volume.
    pub fn is_sheet(&self) -> bool {
        self.width > 2.0 * self.thickness && self.normal != Vec3::ZERO
    }

    pub fn of(points: &[Vec3]) -> Self {
        let share = 1.0 / points.len() as f32;
        let mean = points.iter().sum::<Vec3>() * share;
        let (mut squares, mut products) = (Vec3::ZERO, Vec3::ZERO);
        for offset in points.iter().map(|&point| point - mean) {
            squares += offset * offset;
            products += offset * Vec3::new(offset.y, offset.z, offset.x);
        }
        let [[xx, yy, zz], [xy, yz, zx]] =
            [squares, products].map(|sums| (sums * share).as_dvec3().to_array());
        let covariance = DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
        // The eigenvalues are the roots of a cubic. Started at zero, Newton's method finds the
        // smallest.
        let (trace, determinant) = (xx + yy + zz, covariance.determinant());
        let minors = xx * yy + yy * zz + zz * xx - xy * xy - yz * yz - zx * zx;
        let least = (0..5).fold(0.0, |root: f64, _| {
            let slope = (3.0 * root - 2.0 * trace) * root + minors;
            let value = ((root - trace) * root + minors) * root - determinant;
            if slope > 0.0 { root - value / slope } else { root }
        });
        let (sum, product) = (trace - least, minors - least * (trace - least));
        let second = (sum - (sum * sum - 4.0 * product).max(0.0).sqrt()) / 2.0;
        let DMat3 { x_axis, y_axis, z_axis } =
            covariance - DMat3::from_diagonal(DVec3::splat(least));
        let longer =
            |a: DVec3, b: DVec3| if a.length_squared() > b.length_squared() { a } else { b };
        let normal =
            longer(longer(x_axis.cross(y_axis), y_axis.cross(z_axis)), z_axis.cross(x_axis));
        let [thickness, width] = [least, second].map(|variance| variance.max(0.0).sqrt() as f32);
        Self { mean, normal: normal.normalize_or_zero().as_vec3(), thickness, width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_search_finds_what_each_sample_s_own_search_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = |number: usize| {
            let at = Vec3::new(random.f32(), random.f32(), random.f32());
            match number % 10 {
                0 => at * 40.0,
                1 => (at * 3.0).floor(),
                2 => (at * 20.0).floor().with_y(5.0),
                _ => at * Vec3::new(9.0, 0.02, 9.0),
            }
        };
        for count in [5, 17, 30, 45_000] {
            let samples = (0..count).map(|number| ScanSample { at: point(number), weight: 1.0 });
            let tree = Neighbours::new(samples.collect());
            let distances = |near: Option<[Near; 17]>| near.map(|near| near.map(|it| it.0));
            let found = tree.map_all(|one, near| {
                let is_true = |&(square, at): &Near| {
                    tree.all()[at as usize].at.distance_squared(one.at) == square
                };
                near.iter().flatten().all(is_true)
                    && distances(near) == distances(tree.nearest(one.at))
            });
            assert_eq!(found, vec![true; count]);
        }
    }
}
