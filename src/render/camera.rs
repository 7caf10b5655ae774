//! Where one frame is seen from, and through which lens.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Mat4, Vec2, Vec3Swizzles, Vec4Swizzles};

use crate::geometry::Bounds;

/// In metres.
pub const FAR: f64 = 1000.0;
/// From side to side, in degrees.
pub const FIELD_OF_VIEW: RangeInclusive<f64> = 20.0..=150.0;
/// From bottom to top, in degrees, where no field of view is asked for.
const USUAL_HEIGHT: f64 = 58.0;
const USUAL_ASPECT: f64 = 16.0 / 9.0;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// From side to side, in degrees. With `None` the height of the view is fixed, so a wider picture
    /// sees more.
    pub field_of_view: Option<f64>,
    /// The picture's width over its height.
    pub aspect: f64,
}

impl Default for Lens {
    fn default() -> Self {
        Self { field_of_view: None, aspect: USUAL_ASPECT }
    }
}

impl Lens {
    /// The field of view from side to side.
    pub fn degrees(self) -> f64 {
        2.0 * self.half_size().x.atan().to_degrees()
    }

    /// From bottom to top, in radians.
    pub fn height(self) -> f64 {
        2.0 * self.half_size().y.atan()
    }

    /// How many times larger things look than through the usual lens.
    pub fn magnification(self) -> f64 {
        (Self::default().half_size().element_product() / self.half_size().element_product()).sqrt()
    }

    /// The distance from the eye to a corner of the picture, over the distance to its middle.
    pub fn spread(self) -> f64 {
        self.half_size().extend(1.0).length()
    }

    /// Half the size of the picture, a metre from the eye.
    fn half_size(self) -> DVec2 {
        let half = |degrees: f64| (degrees / 2.0).to_radians().tan();
        let height = self.field_of_view.map_or(half(USUAL_HEIGHT), |wide| half(wide) / self.aspect);
        DVec2::new(height * self.aspect, height)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub eye: DVec3,
    /// From positions relative to the eye, to clip space.
    pub matrix: Mat4,
    pub forward: DVec3,
    /// Nothing is drawn within this many metres ahead.
    pub near: f64,
    lens: Lens,
}

impl View {
    pub fn new(eye: DVec3, forward: DVec3, lens: Lens, near: f64) -> Self {
        use glam::dcamera::rh::{proj::opengl::perspective, view::look_to_mat4};
        let projection = perspective(lens.height(), lens.aspect, near, FAR);
        let turn = look_to_mat4(DVec3::ZERO, forward, DVec3::Y);
        Self { eye, matrix: (projection * turn).as_mat4(), forward, near, lens }
    }

    /// The view in which everything looks `growth` times as large, about `centre`.
    pub fn magnified(&self, centre: DVec3, growth: f64) -> Self {
        Self::new(
            centre + (self.eye - centre) / growth,
            self.forward,
            self.lens,
            self.near / growth,
        )
    }

    /// How far another view has moved or turned, in metres or radians.
    pub fn change_to(&self, other: &Self) -> f64 {
        self.eye.distance(other.eye).max(self.forward.distance(other.forward))
    }

    /// Whether any of the box may be in the picture.
    pub fn sees(&self, bounds: Bounds) -> bool {
        let centre = (bounds.centre() - self.eye).as_vec3();
        let half = (bounds.size() / 2.0).as_vec3();
        let planes = (0..3).flat_map(|axis| {
            [self.matrix.row(3) + self.matrix.row(axis), self.matrix.row(3) - self.matrix.row(axis)]
        });
        planes
            .take(5)
            .all(|plane| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half) >= 0.0)
    }

    /// Where a point ahead of the eye is drawn: from 0 to 1 across the picture, and down it.
    pub fn project(&self, point: DVec3) -> Option<Vec2> {
        let clip = self.matrix * (point - self.eye).as_vec3().extend(1.0);
        (clip.w > 0.0).then(|| clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5)
    }

    /// The direction in which a place of the picture lies, counted as by `project`.
    pub fn ray(&self, place: Vec2) -> DVec3 {
        let offset = (place * 2.0 - 1.0).as_dvec2() * self.lens.half_size();
        let right = self.forward.xz().perp().normalize_or(DVec2::X).extend(0.0).xzy();
        (self.forward + right * offset.x + self.forward.cross(right) * offset.y).normalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_is_drawn_where_it_was_cast_and_the_edges_are_the_field_of_view_apart() {
        let lens = Lens { field_of_view: Some(100.0), aspect: 1.5 };
        let view = View::new(DVec3::ONE, DVec3::new(0.6, -0.48, 0.64), lens, 0.1);
        let place = Vec2::new(0.2, 0.9);
        assert!(view.project(view.eye + view.ray(place) * 7.0).unwrap().abs_diff_eq(place, 1e-5));
        let [left, right] = [0.0, 1.0].map(|across| view.ray(Vec2::new(across, 0.5)));
        assert!((left.angle_between(right).to_degrees() - 100.0).abs() < 1e-6);
    }
}
