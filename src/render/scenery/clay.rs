//! Recognising a scene that has no colours of its own, whose floors, walls and ceilings are then toned apart.

use glam::Vec3;

use crate::formats::{Finish, Format, Material};
use crate::geometry::area_normal;
use crate::level::Level;

/// The channels of a grey differ by less than `GREY`, and those of a pale one are over `PALE`.
const GREY: f32 = 0.1;
const PALE: f32 = 0.4;
/// A triangle counts for no more than this many square metres, or a lawn would outweigh its house.
const LARGEST: f64 = 4.0;
/// A texture counts this many times over, since a furnished room often stands in a plain white shell.
const TEXTURE_WEIGHT: f64 = 12.0;

pub fn is_grey(material: &Material) -> bool {
    material.image.is_none() && is_neutral(material.tint.truncate())
}

fn is_neutral(colour: Vec3) -> bool {
    colour.max_element() - colour.min_element() < GREY
}

/// For each material, whether it is toned. Only pale greys are, and only if they cover most of the scene:
/// a white table in a painted room stays white.
pub fn toned(level: &Level) -> Vec<bool> {
    let is_clay = |material: &Material| {
        let is_matte = material.finish == Finish::Matte && !material.prelit;
        level.format != Format::Map && is_matte && is_grey(material) && material.tint.x > PALE
    };
    let (clay, mesh) = (Vec::from_iter(level.materials.iter().map(is_clay)), level.still());
    let areas = mesh.faces().enumerate().filter_map(|(number, (corners, surface))| {
        let is_unpainted = || {
            let [r, g, b, _] = mesh.get(number).attributes[0].colour.map(f32::from);
            is_neutral(Vec3::new(r, g, b) / 255.0)
        };
        let material = surface.material? as usize;
        let against = if level.materials[material].image.is_some() { TEXTURE_WEIGHT } else { 1.0 };
        let weight = if clay[material] && is_unpainted() { 1.0 } else { -against };
        Some(weight * (area_normal(&corners).length() / 2.0).min(LARGEST))
    });
    let is_mostly_clay = clay.contains(&true) && areas.sum::<f64>() > 0.0;
    clay.into_iter().map(|is_clay| is_clay && is_mostly_clay).collect()
}
