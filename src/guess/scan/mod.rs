//! What can be told of a scan: its up axis and lean, and the heights of its doors, steps and rooms.
//!
//! The axis and the lean come from a coarse outline, which needs no scale. Doors and steps are looked
//! for in the scan's surfaces, which are made in metres. So the scan is first given a trial scale.

mod heights;
mod outline;
mod sampling;

pub use sampling::Sampling;

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::measures::{Heights, Measures, Provenance};
use super::scale::{SCAN_SIZES, UNITS, USUAL_CEILING, to_figures};
use crate::error::Fault;
use crate::formats::cloud::Cloud;
use crate::geometry::{Placement, middle};
use crate::options::{Options, SCALE};
use crate::scan::Surfaces;
use outline::Outline;

/// A scan more than this many metres from its file's origin is in survey coordinates.
const SURVEYED: f64 = 10_000.0;
/// Doors and steps can be found in a storey of this many metres.
const STOREYS: Range<f64> = 1.9..5.0;
/// A laser's hall or street may be up to this many metres high.
const HIGHEST_HALL: f64 = 50.0;
/// A scan with no ceiling and no believable size is first taken to be this many metres across.
const USUAL_SIZE: f64 = 15.0;
/// A hall is taken to be this many times as tall as a room.
const HALL: f64 = 2.0;
/// A hall that was shrunk to a room has at most this many samples, which is some 500 m² of surface.
const MOST_SAMPLES_OF_SHRUNK_HALL: usize = 250_000;

/// A scan that can be tried in one place after another.
pub trait Movable {
    /// The scan as its file has it.
    fn cloud(&self) -> &Cloud;
    fn surfaces_at(&mut self, placement: Placement) -> Result<&Surfaces, Fault>;
}

/// A point in the middle of a scan that is in survey coordinates, or else the file's own origin.
pub fn origin(cloud: &Cloud, scale: f64) -> DVec3 {
    let centre = middle(&cloud.points);
    if centre.abs().max_element() * scale > SURVEYED { centre.round() } else { DVec3::ZERO }
}

/// Measures a scan with whatever scale, axis, lean and origin are `asked`, or else the likeliest.
pub fn measure(
    scan: &mut impl Movable,
    provenance: Provenance,
    asked: &Options,
) -> Result<Measures, Fault> {
    let outline = Outline::of(scan.cloud());
    let (up, is_up_doubtful) = asked.up.map_or_else(|| outline.up(), |up| (up, false));
    let across = outline.across;
    let scale = asked.scale.unwrap_or_else(|| trial_scale(across, outline.storey(up), provenance));
    let origin = origin(scan.cloud(), scale);
    // A survey is level as it is, and a turn would spoil its heights.
    let levelling = || if origin == DVec3::ZERO { outline.lean(up) } else { DVec2::ZERO };
    let lean = asked.lean.unwrap_or_else(levelling);
    let trial = Placement { scale, up, lean, origin: asked.origin.unwrap_or(origin) };
    let surfaces = scan.surfaces_at(trial)?;
    let mut heights = heights::of(surfaces, scale);

    // The storey that was taken for a room may be a hall. Its doors and steps were then too low to be found.
    let is_arbitrary = match provenance {
        Provenance::Splats => true,
        Provenance::Points => scale != 1.0,
        _ => false,
    };
    let is_small = surfaces.sample_count() < MOST_SAMPLES_OF_SHRUNK_HALL;
    if asked.scale.is_none() && is_arbitrary && is_small && heights.doors.is_none() {
        let as_hall = Placement { scale: scale * HALL, ..trial };
        let found = heights::of(scan.surfaces_at(as_hall)?, as_hall.scale);
        let (risers, ceilings) =
            (found.risers.or(heights.risers), found.ceilings.or(heights.ceilings));
        heights = Heights { risers, ceilings, ..found };
    }
    Ok(Measures { provenance, up, is_up_doubtful, lean, heights, across, whole: across })
}

/// A scale that is near enough for doorways and steps to be found. The lengths are in the file's units.
fn trial_scale(across: f64, storey: Option<f64>, provenance: Provenance) -> f64 {
    let fits = |scale: f64| match storey {
        Some(storey) => STOREYS.contains(&(storey * scale)),
        None => SCAN_SIZES.contains(&(across * scale)),
    };
    let is_hall = storey.is_some_and(|it| it < HIGHEST_HALL) && SCAN_SIZES.contains(&across);
    match provenance {
        _ if fits(1.0) => 1.0,
        Provenance::Laser if is_hall => 1.0,
        Provenance::Laser => {
            let mut units = UNITS.iter().filter(|unit| unit.of_scans > 0.0);
            units.find(|unit| fits(unit.metres)).map_or(1.0, |unit| unit.metres)
        }
        _ => to_figures(storey.map_or(USUAL_SIZE / across, |storey| USUAL_CEILING / storey), 3)
            .clamp(*SCALE.start(), *SCALE.end()),
    }
}
