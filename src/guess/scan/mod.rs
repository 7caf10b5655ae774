//! What can be told of a scan: its up axis and lean, and the heights of its doors, steps and rooms.
//!
//! The axis and the lean come from a coarse outline, which needs no scale. Doors and steps are looked
//! for in the scan's surfaces, which are made in metres. So the scan is first given a trial scale.

mod heights;
mod levelling;
mod outline;
mod sampling;
mod unit;
mod upright;

pub use sampling::Sampling;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::kinds::{DOORWAYS, STEPS};
use super::measures::{Measures, Provenance};
use crate::error::Fault;
use crate::formats::cloud::Cloud;
use crate::geometry::{Placement, Up, middle};
use crate::options::Options;
use crate::scan::Surfaces;
use outline::Outline;
use unit::Build;
use upright::Stance;

/// A scan more than this many metres from its file's origin gets a new origin.
const FAR: f64 = 10_000.0;
/// It is in survey coordinates if that is also this many times its own size, and its distance along Z.
const SURVEYED: f64 = 20.0;

/// A scan that can be tried in one place after another.
pub trait Movable {
    /// The scan as its file has it.
    fn cloud(&self) -> &Cloud;
    fn surfaces_at(&mut self, placement: Placement) -> Result<&Surfaces, Fault>;
}

/// A point in the middle of a scan that lies far from its file's origin, or else that origin.
pub fn origin(cloud: &Cloud, scale: f64) -> DVec3 {
    let centre = middle(cloud.without_sky());
    if centre.abs().max_element() * scale > FAR { centre.round() } else { DVec3::ZERO }
}

/// Measures a scan with whatever scale, axis, lean and origin are `asked`, or else the likeliest.
/// `provenance` is what its format suggests.
pub fn measure(
    scan: &mut impl Movable,
    provenance: Provenance,
    asked: &Options,
) -> Result<Measures, Fault> {
    let (cloud, outline) = (scan.cloud(), Outline::of(scan.cloud()));
    let (centre, across, stated) = (middle(cloud.without_sky()), outline.across, cloud.unit);
    let are_splats = provenance == Provenance::Splats;
    let is_survey =
        !are_splats && centre.xy().length() > FAR.max(SURVEYED * across.max(centre.z.abs()));
    let own_up = cloud.up.or(is_survey.then_some(Up::Z));
    let (up, lean, is_up_doubtful) = match own_up {
        // A scan that knows which way is up is level as it is. A turn would spoil its heights.
        Some(own) => (asked.up.unwrap_or(own), DVec2::ZERO, false),
        None => {
            let (Stance { up, lean, .. }, is_doubtful) =
                upright::stance(&outline, are_splats, asked.up);
            (up, lean, is_doubtful)
        }
    };
    let lean = asked.lean.unwrap_or(lean);
    let turned = Placement { up, lean, ..Placement::default() };
    let upright = outline.turned(DQuat::from_mat3(&turned.turn()));
    let build = Build::of(&upright, turned, is_survey);

    let mut read_at = |scale: f64| {
        let origin = asked.origin.unwrap_or_else(|| origin(scan.cloud(), scale));
        let surfaces = scan.surfaces_at(Placement { scale, origin, ..turned })?;
        Ok((heights::of(surfaces, scale, build.storey.is_some()), surfaces.sample_count()))
    };
    let (provenance, readings) = match asked.scale.or(stated) {
        Some(scale) if is_up_doubtful => (Provenance::Stated, read_at(scale)?.0),
        Some(_) => (Provenance::Stated, Vec::new()),
        None => build.size_up(provenance, &mut read_at)?,
    };
    // Doorways and stairs are found only the right way up.
    let is_confirmed = readings.iter().any(|it| [DOORWAYS, STEPS].contains(&it.kind));
    let (is_up_doubtful, storey) = (is_up_doubtful && !is_confirmed, build.storey.unwrap_or(0.0));
    Ok(Measures { provenance, up, is_up_doubtful, lean, readings, storey, across })
}
