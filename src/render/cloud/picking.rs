//! Where a ray meets a scan, as it is drawn.

use glam::{DVec3, Mat2, Vec2};

use super::blobs::Blobs;

/// Each blob is widened by the first of these angles, in radians. If the ray still slips between them,
/// the second is tried.
const TOLERANCES: [f32; 2] = [0.003, 0.015];
/// In metres. Nothing nearer is drawn.
const NEAREST: f32 = 0.15;

impl Blobs {
    /// The point along `ray`, a unit vector, by which half of its light has been stopped.
    pub fn first_along(&self, eye: DVec3, ray: DVec3) -> Option<DVec3> {
        let distance = TOLERANCES.iter().find_map(|&tolerance| {
            let (mut met, mut passing) = (self.met_by(eye, ray, tolerance), 1.0);
            met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            met.into_iter().find_map(|(distance, opacity)| {
                passing *= 1.0 - opacity;
                (passing < 0.5).then_some(distance)
            })
        })?;
        Some(eye + ray * f64::from(distance))
    }

    /// The distance and the opacity of each blob that the ray passes through.
    fn met_by(&self, eye: DVec3, ray: DVec3, tolerance: f32) -> Vec<(f32, f32)> {
        let (eye, ray) = ((eye - self.anchor).as_vec3(), ray.as_vec3());
        let (right, up) = ray.any_orthonormal_pair();
        let across = |vector| Vec2::new(right.dot(vector), up.dot(vector));
        let clusters = self.clusters.iter().filter(|cluster| {
            let offset = cluster.centre - eye;
            across(offset).length() < cluster.radius + tolerance * offset.length()
        });
        let blobs = clusters.flat_map(|cluster| &self.all[cluster.blobs.clone()]);
        let met = blobs.filter_map(|blob| {
            let (miss, depth) = (across(blob.at - eye), ray.dot(blob.at - eye));
            (depth > NEAREST).then_some(())?;
            let share = if self.are_splats { 1.0 } else { blob.disc.share_from(depth) };
            let covariance = blob.covariance() * share;
            let outline = Mat2::from_cols(across(covariance * right), across(covariance * up));
            let pull = (outline + Mat2::IDENTITY * (tolerance * depth).powi(2)).inverse() * miss;
            let opacity = if self.are_splats {
                f32::from(blob.colour[3]) / 255.0 * (-pull.dot(miss) / 2.0).exp()
            } else {
                f32::from(pull.dot(miss) < 1.0)
            };
            // A slanting blob is met before its centre, or beyond it.
            (opacity > 0.01).then(|| (depth - across(covariance * ray).dot(pull), opacity))
        });
        met.collect()
    }
}
