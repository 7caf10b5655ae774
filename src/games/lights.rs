//! A map's lamps and daylight.

use glam::{DVec3, Vec3};

use super::places::Named;
use crate::formats::builder::Builder;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::{Entity, direction_of};
use crate::formats::{Daylight, Falloff, GAMMA, Light};

/// The strength at which a light makes a surface fully bright.
pub const FULL_BRIGHTNESS: f64 = 255.0;
const DEFAULT_STRENGTH: f64 = 300.0;
/// In degrees.
const DEFAULT_CONE: f64 = 40.0;

/// An entity's lamp, unless its origin is unreadable or out of range.
pub fn light(entity: &Entity, named: &Named, builder: &Builder) -> Option<Light> {
    let origin = entity.origin().ok()?;
    let values = ["light", "_light"]
        .map(|key| entity.numbers(key))
        .into_iter()
        .find(|values| !values.is_empty());
    let (colour, strength) = match *values.as_deref().unwrap_or_default() {
        [r, g, b, strength, ..] => (colour_of(Some(DVec3::new(r, g, b))), strength),
        [r, g, b] => (colour_of(Some(DVec3::new(r, g, b))), r.max(g).max(b)),
        [strength, ..] if strength != 0.0 => (colour_of(entity.vector("_color")), strength),
        _ => (colour_of(entity.vector("_color")), DEFAULT_STRENGTH),
    };
    let aimed_at = named
        .target_of(entity)
        .and_then(|(_, target)| (target.origin().ok()? - origin).try_normalize());
    let aim =
        aimed_at.or_else(|| entity.vector("mangle").map(|mangle| direction_of(mangle.x, mangle.y)));
    let cone = entity.number("angle").unwrap_or(DEFAULT_CONE);
    Some(Light {
        at: builder.checked_place(origin).ok()?,
        colour,
        strength,
        falloff: match entity.number("delay").unwrap_or(0.0) as i32 {
            1 => Falloff::Inverse,
            2 | 5 => Falloff::InverseSquare,
            3 | 4 => Falloff::None,
            _ => Falloff::Linear,
        },
        unit: builder.model.placement.scale / entity.number("wait").map_or(1.0, f64::abs),
        spot: aim.map(|aim| (builder.axes * aim, (cone / 2.0).to_radians().cos())),
    })
}

pub fn daylight(world: &Entity, builder: &Builder) -> Option<Daylight> {
    let [sun, sky] = ["_sunlight", "_sunlight2"]
        .map(|key| world.number(key).map(|strength| (strength / FULL_BRIGHTNESS) as f32));
    let mangle = world
        .vector("_sunlight_mangle")
        .or(world.vector("_sun_mangle"))
        .unwrap_or(DVec3::new(0.0, -90.0, 0.0));
    let linear = |strength: Option<f32>, key| {
        colour_of(world.vector(key)) * strength.unwrap_or(0.0).clamp(0.0, 2.0)
    };
    (sun.is_some() || sky.is_some()).then(|| Daylight {
        towards_sun: builder.axes * -direction_of(mangle.x, mangle.y),
        sun: linear(sun, "_sunlight_color"),
        sky: linear(sky, "_sunlight2_color"),
    })
}

/// The light that no surface falls below, where 1 is full brightness.
pub fn least_light(world: &Entity, naming: Naming) -> f32 {
    let keys = ["_minlight", "light", "_ambient", "ambient"];
    let least = keys.iter().find_map(|key| world.number(key)).unwrap_or(0.0);
    // Quake 2's compilers take a value from 0 to 1, where 1 is half of full brightness.
    let full = if naming == Naming::Flags && least <= 1.0 { 2.0 } else { FULL_BRIGHTNESS };
    (least / full).clamp(0.0, 1.0) as f32
}

/// A linear colour from one written as 0 to 1 or as 0 to 255.
fn colour_of(written: Option<DVec3>) -> Vec3 {
    let colour = written.filter(|colour| colour.max_element() > 0.0).unwrap_or(DVec3::ONE);
    let full = if colour.max_element() > 1.0 { FULL_BRIGHTNESS } else { 1.0 };
    (colour / full).clamp(DVec3::ZERO, DVec3::ONE).as_vec3().powf(GAMMA)
}
