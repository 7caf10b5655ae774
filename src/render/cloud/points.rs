//! How one point of a cloud looks: the size of its disc, and its shade.

use glam::{FloatExt, Vec3};

use crate::scan::Surfaces;

/// A disc's radius in spacings, which closes a surface sampled at random.
const DISC_RADIUS: f32 = 1.2;
/// A disc's thickness in radii: in clutter, and on a flat surface.
const THICKNESS: [f32; 2] = [0.8, 0.05];
/// A point's spacing is at most this many times the scan's, and its radius at most this many metres.
const MOST_SPACINGS: f32 = 1.5;
const LARGEST_RADIUS: f32 = 2.0;
/// A surface is flat if its normal is the same `FLAT_REACH` radii to the side. Between these two cosines
/// it goes from clutter to flat.
const FLAT_REACH: f32 = 2.0;
const FLAT_COSINES: [f32; 2] = [0.88, 0.98];
/// In clutter a disc's radius is at most this many metres, but that limit is kept between the two
/// angles, in radians: far trees must still show, and near ones must not fill the picture.
const CLUTTER_RADIUS: f32 = 0.035;
const CLUTTER_ANGLES: [f32; 2] = [0.008, 0.018];
/// The largest radius on a flat wall and on a flat floor, in radians.
const FLAT_ANGLES: [f32; 2] = [0.06, 0.3];
/// Points fade towards this colour, which is also behind them, and are half way there at `HAZE_METRES`.
pub const HAZE: Vec3 = Vec3::new(0.27, 0.33, 0.42);
const HAZE_METRES: f32 = 30.0;
const TOWARDS_LIGHT: Vec3 = Vec3::new(0.48, 0.8, 0.36);
/// The colours of a cloud that has only greys, so that floors, walls and ceilings are told apart.
const FLOOR: Vec3 = Vec3::new(0.86, 0.77, 0.66);
const WALL: Vec3 = Vec3::new(1.0, 1.0, 0.98);
const CEILING: Vec3 = Vec3::new(0.95, 1.03, 1.12);
/// A laser's intensity is noisy, so it has only this share in a point's brightness.
const INTENSITY_SHARE: f32 = 0.7;

/// The disc that closes the surface around a point.
#[derive(Clone, Copy, Default)]
pub struct Disc {
    pub radius: f32,
    /// In 127ths.
    normal: [i8; 3],
    /// From 0 in clutter to 255 on a broad, flat surface.
    flatness: u8,
}

impl Disc {
    /// The disc of a point that is drawn in place of `stride` points. A stray has none.
    pub fn at(point: Vec3, surfaces: &Surfaces, stride: usize) -> Option<Self> {
        let (normal, spacing) = surfaces.surface_at(point);
        (spacing > 0.0 && normal.is_normalized()).then_some(())?;
        let spacing = (spacing * (stride as f32).sqrt()).min(MOST_SPACINGS * surfaces.spacing);
        let radius = (DISC_RADIUS * spacing).min(LARGEST_RADIUS);
        let agreement = |aside: Vec3| {
            surfaces.surface_at(point + aside * FLAT_REACH * radius).0.dot(normal).abs()
        };
        let (across, along) = normal.any_orthonormal_pair();
        // A small disc is no heap wherever it lies, so a dense scan is spared the search.
        let is_small = radius < CLUTTER_RADIUS;
        let least = if is_small { 1.0 } else { agreement(across).min(agreement(along)) };
        let flatness = (255.0 * f32::inverse_lerp(FLAT_COSINES[0], FLAT_COSINES[1], least)) as u8;
        Some(Self { radius, normal: (normal * 127.0).as_i8vec3().into(), flatness })
    }

    fn normal(self) -> Vec3 {
        Vec3::from(self.normal.map(f32::from)) / 127.0
    }

    pub fn area(self) -> f32 {
        std::f32::consts::PI * self.radius * self.radius
    }

    pub fn axes(self) -> [Vec3; 3] {
        let normal = self.normal().normalize();
        let (across, along) = normal.any_orthonormal_pair();
        let thickness = THICKNESS[0].lerp(THICKNESS[1], f32::from(self.flatness) / 255.0);
        [across, along, normal * thickness].map(|axis| axis * self.radius)
    }

    /// The share of its area that is drawn from this many metres away. Large discs join up on a flat
    /// surface, but in clutter they would be a heap that hides the shapes and the figure.
    pub fn share_from(self, distance: f32) -> f32 {
        let [least, most] = CLUTTER_ANGLES.map(|angle| angle * distance);
        let in_clutter = CLUTTER_RADIUS.min(most).max(least);
        let on_flat = FLAT_ANGLES[0].lerp(FLAT_ANGLES[1], self.normal().y.powi(8)) * distance;
        let most = in_clutter.lerp(on_flat, (f32::from(self.flatness) / 255.0).powi(2));
        (most / self.radius).min(1.0).powi(2)
    }

    /// Shades a point by its normal and its distance, so that shapes show in a cloud of one colour.
    pub fn shade(self, colour: Vec3, offset: Vec3, is_photographed: bool) -> Vec3 {
        let (away, distance) = offset.normalize_and_length();
        let facing = self.normal().dot(away);
        let normal = self.normal() * -facing.signum();
        let light = 0.72 + 0.2 * normal.dot(TOWARDS_LIGHT) + 0.14 * facing.abs();
        let hazed = |colour: Vec3| (colour * light).lerp(HAZE, distance / (distance + HAZE_METRES));
        if is_photographed {
            return hazed(colour).lerp(colour, 0.7);
        }
        // A nearly level disc overhead is a ceiling even if its tilt shows its top. A steeper one is a hill.
        let is_floor = normal.y > 0.0 && (away.y < 0.0 || normal.y < 0.97);
        let levelness = f32::inverse_lerp(0.6, 0.9, normal.y.abs()).clamp(0.0, 1.0);
        let tone = WALL.lerp(if is_floor { FLOOR } else { CEILING }, levelness);
        hazed(tone * Vec3::ONE.lerp(colour, INTENSITY_SHARE))
    }
}
