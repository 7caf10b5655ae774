//! Finds a sample's nearest neighbours, and fits a plane to them.

use glam::{DMat3, DVec3, Vec3};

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
pub trait Located: Send {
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
