//! Turns a level into splats as a trainer would leave them, with noise and floaters.

use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::formats::cloud::Cloud;
use crate::formats::{Finish, Material, Model, STILL, Triangle};
use crate::geometry::solids::Solids;
use crate::geometry::{Bounds, area_normal};

/// Splats lie `SPACING` metres apart, or farther if there would be more than `MOST_SPLATS`.
const SPACING: f64 = 0.05;
const MOST_SPLATS: f64 = 1_500_000.0;
/// As multiples of the spacing: a splat's standard deviation along the surface and through the
/// surface, and the farthest that a splat lies from the surface.
const WIDE: f32 = 0.55;
const THIN: f32 = 0.06;
const NOISE: f64 = 0.1;
/// One splat in `FLOATER_EVERY` floats, up to `FLOATER_RANGE` metres in front of its surface.
const FLOATER_EVERY: u32 = 1500;
const FLOATER_RANGE: f64 = 1.5;
/// A triangle that reaches more than this many metres outside the solid geometry is a backdrop, and
/// is left out.
const BEYOND: f64 = 1.0;
/// Multiples of the golden ratio, wrapped to the range from 0 to 1, are spread evenly.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// Makes splats of the static surfaces that can be seen from outside the solids. Doors and lifts
/// are left out.
pub fn imitate(model: &Model, solids: &Solids) -> Cloud {
    let within = Bounds::of(model.solid(STILL).flatten());
    let near = within.grown(DVec3::splat(BEYOND));
    let shown = model.still().iter().filter_map(|triangle| {
        let material = &model.materials[triangle.surface.material? as usize];
        let is_underside = triangle.corners.iter().all(|corner| corner.y == within.min.y)
            && triangle.surface.on_brush;
        let is_near = near.encloses(Bounds::of(triangle.corners));
        (material.finish != Finish::Sky && is_near && !is_underside).then_some((triangle, material))
    });
    let shown = Vec::from_iter(shown);
    let area = |triangle: &Triangle| area_normal(&triangle.corners).length() / 2.0;
    let total: f64 = shown.iter().map(|(triangle, _)| area(triangle)).sum();
    let spacing = SPACING.max((total / MOST_SPLATS).sqrt());
    let splats = shown.par_iter().enumerate().flat_map_iter(|(number, &(triangle, material))| {
        let mut random = Rng::with_seed(number as u64);
        let count = (area(&triangle) / spacing.powi(2) + random.f64()) as usize;
        let normal = area_normal(&triangle.corners).normalize_or(DVec3::Y);
        places(&triangle, count, random.f64()).filter_map(move |weights| {
            let at = DMat3::from_cols_array_2d(&triangle.corners.map(Into::into)) * weights;
            let colour = colour_at(&triangle, material, weights.as_vec3(), normal.as_vec3());
            let floats = random.u32(..FLOATER_EVERY) == 0;
            let off = if floats {
                FLOATER_RANGE * random.f64()
            } else {
                NOISE * spacing * (2.0 * random.f64() - 1.0)
            };
            let is_seen = colour.w > 0.1 && !solids.contain(at + normal * NOISE * spacing);
            let faint = Vec4::ONE.with_w(if floats { 0.3 } else { 1.0 });
            is_seen.then_some((at + normal * off, normal, colour * faint))
        })
    });
    let mut cloud = Cloud::default();
    for (at, normal, colour) in splats.collect::<Vec<_>>() {
        let turn = DQuat::from_rotation_arc(DVec3::Z, normal).as_quat();
        let sigma = Vec3::new(WIDE, WIDE, THIN) * spacing as f32;
        cloud.add_splat(at, sigma, [turn.w, turn.x, turn.y, turn.z], colour);
    }
    cloud
}

/// About `count` points spread evenly over a triangle, in barycentric coordinates.
fn places(triangle: &Triangle, count: usize, phase: f64) -> impl Iterator<Item = DVec3> + use<> {
    // The points fill the rectangle on the longest side, so that a thin triangle is covered evenly too.
    let side = |from: usize| triangle.corners[(from + 1) % 3] - triangle.corners[from];
    let first = DVec3::from([0, 1, 2].map(|from| side(from).length())).max_position();
    let (base, apex) = (side(first), -side((first + 2) % 3));
    let over = apex.dot(base) / base.length_squared();
    (0..2 * count).filter_map(move |number| {
        let along = (number as f64 + phase) / (2 * count) as f64;
        let up = ((number as f64 + 8.0 * phase) * GOLDEN).fract();
        let mut weights = [1.0 - along + up * (over - 1.0), along - up * over, up];
        weights.rotate_right(first);
        Some(DVec3::from(weights)).filter(|weights| weights.min_element() >= 0.0)
    })
}

fn colour_at(triangle: &Triangle, material: &Material, weights: Vec3, normal: Vec3) -> Vec4 {
    let corners = triangle.attributes.iter().zip(weights.to_array());
    let uv: Vec2 = corners.clone().map(|(corner, weight)| corner.uv * weight).sum();
    let unit = |colour: [u8; 4]| Vec4::from(colour.map(f32::from)) / 255.0;
    let own: Vec4 = corners.map(|(corner, weight)| unit(corner.colour) * weight).sum();
    let texel = material.image.as_ref().map_or(Vec4::ONE, |image| {
        let size = glam::UVec2::from(image.dimensions());
        let at = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        unit(image.get_pixel(at.x, at.y).0)
    });
    let is_lit = material.prelit || material.finish == Finish::Glowing;
    let light = if is_lit { 1.0 } else { 0.82 + normal.dot(Vec3::new(0.12, 0.16, 0.06)) };
    texel * own * material.tint * Vec3::splat(light).extend(1.0)
}
