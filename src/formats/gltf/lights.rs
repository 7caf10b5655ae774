//! A glTF's punctual lights. Exporters disagree on brightness by thousands of times, so each lamp
//! is only weighed against the others.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec3, Vec3};

use super::nodes::NodeTree;
use super::schema::{Document, Lamp};
use crate::formats::builder::Builder;
use crate::formats::{Daylight, Falloff, Light, limits};

/// The strength of the median lamp, on Quake's scale, and the unit of its falloff, in metres.
const STRENGTH: f64 = 160.0;
const UNIT: f64 = 1.0 / 64.0;
/// A lamp's reach differs from the median lamp's by at most this factor.
const SPREAD: f64 = 2.0;
const SUN: f32 = 0.62;
const SKY: Vec3 = Vec3::new(0.2, 0.24, 0.3);

pub fn read(document: &Document, tree: &NodeTree, builder: &mut Builder) {
    let Ok(extensions) = document.extensions.get() else { return };
    let intensity = |lamp: &Lamp| lamp.intensity.unwrap_or(1.0);
    let lamps = tree.shown.iter().filter_map(|shown| {
        let lamp =
            extensions.punctual.lights.get(shown.node.extensions.punctual.get().ok()?.light?)?;
        (intensity(lamp) > 0.0).then_some((lamp, tree.transforms[shown.index]))
    });
    let (suns, mut lamps): (Vec<_>, Vec<_>) = lamps.partition(|lamp| lamp.0.kind == "directional");
    let colour =
        |lamp: &Lamp| lamp.color.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE);
    let aim = |at: glam::DAffine3| at.transform_vector3(DVec3::NEG_Z).normalize_or(DVec3::NEG_Y);
    let sun = suns.into_iter().max_by(|a, b| intensity(a.0).total_cmp(&intensity(b.0)));
    builder.model.daylight =
        sun.map(|(sun, at)| Daylight { towards_sun: -aim(at), sun: colour(sun) * SUN, sky: SKY });
    lamps.sort_by(|a, b| intensity(b.0).total_cmp(&intensity(a.0)));
    if lamps.len() > limits::LAMPS {
        builder.warn(format!("only the brightest {} of its lamps are lit", limits::LAMPS));
        lamps.truncate(limits::LAMPS);
    }
    for &(lamp, transform) in &lamps {
        let Ok(at) = builder.checked_place(transform.translation) else { continue };
        let reach = (intensity(lamp) / intensity(lamps[lamps.len() / 2].0)).sqrt();
        let cone = lamp.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).cos();
        builder.model.lights.push(Light {
            at,
            colour: colour(lamp),
            strength: STRENGTH,
            falloff: Falloff::InverseSquare,
            unit: UNIT * reach.clamp(SPREAD.recip(), SPREAD),
            spot: (lamp.kind == "spot").then(|| (aim(transform), cone)),
        });
    }
}
