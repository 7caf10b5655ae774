//! What can be told of a scan: its up axis and lean, and the heights of its doors, steps and rooms.
//!
//! The axis and the lean come from a coarse outline, which needs no scale. Doors and steps are looked
//! for in the scan's surfaces, which are made in metres. So the scan is first given a trial scale.

mod heights;
mod levelling;
mod outline;
mod sampling;
mod upright;

pub use sampling::Sampling;

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::kinds::{CEILINGS, DOORWAYS};
use super::measures::{Measures, Provenance, Reading};
use super::scale::{UNITS, to_figures};
use crate::error::Fault;
use crate::formats::cloud::Cloud;
use crate::geometry::{Placement, Up, middle};
use crate::options::{Options, SCALE};
use crate::scan::Surfaces;
use outline::Outline;

/// A scan more than this many metres from its file's origin gets a new origin.
const FAR: f64 = 10_000.0;
/// It is in survey coordinates if that is also this many times its own size, and its distance along Z.
const SURVEYED: f64 = 20.0;
/// The eastings and northings of the UTM grids, which are in metres.
const UTM: [Range<f64>; 2] = [160_000.0..840_000.0, 1_000_000.0..10_000_000.0];
/// An instrument that knows gravity leans by less than this many degrees.
const LEVEL_AS_SCANNED: f64 = 3.0;
/// Doors and steps can be found in a storey of this many metres.
const STOREYS: Range<f64> = 1.9..5.0;
/// No hall is higher than this many metres. A room in centimetres is.
const HIGHEST_HALL: f64 = 100.0;
/// A scan is this many metres across. An aerial survey may be wider, but is at most this high.
const SIZES: Range<f64> = 1.0..1500.0;
const HIGHEST_RELIEF: f64 = 1500.0;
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
    // A survey has Z up and is level as it is. A turn would spoil its heights.
    let is_survey =
        !are_splats && centre.xy().length() > FAR.max(SURVEYED * across.max(centre.z.abs()));
    let (stance, is_up_doubtful) =
        upright::stance(&outline, are_splats, asked.up.or(cloud.up).or(is_survey.then_some(Up::Z)));
    let lean = asked.lean.unwrap_or(if is_survey { DVec2::ZERO } else { stance.lean });
    let turned = Placement { up: stance.up, lean, ..Placement::default() };
    let upright = outline.turned(DQuat::from_mat3(&turned.turn()));
    let (storey, height) =
        (upright.storey().filter(|_| !is_survey), f64::from(upright.size().y) * across);
    let measures = |provenance, readings: Vec<Reading>| Measures {
        provenance,
        up: stance.up,
        // Doorways and stairs are found only the right way up.
        is_up_doubtful: is_up_doubtful && readings.iter().all(|it| it.kind == CEILINGS),
        lean,
        readings,
        storey: storey.unwrap_or(0.0),
        across,
    };
    let mut read_at = |scale: f64| {
        let origin = asked.origin.unwrap_or_else(|| origin(scan.cloud(), scale));
        let surfaces = scan.surfaces_at(Placement { scale, origin, ..turned })?;
        Ok::<_, Fault>((heights::of(surfaces, scale, storey.is_some()), surfaces.sample_count()))
    };
    let shows = |readings: &[Reading], kind| readings.iter().any(|it| it.kind == kind);
    if let Some(scale) = asked.scale.or(stated) {
        let readings = if is_up_doubtful { read_at(scale)?.0 } else { Vec::new() };
        return Ok(measures(Provenance::Stated, readings));
    }

    let is_absurd = !is_survey
        && (across < SIZES.start
            || across > SIZES.end && height > HIGHEST_RELIEF.min(across / 10.0)
            || storey.is_some_and(|it| it > HIGHEST_HALL));
    let is_odd = storey.is_some_and(|storey| !STOREYS.contains(&storey));
    let rival = rival_scale(across, storey, provenance).filter(|_| is_absurd || is_odd);
    if are_splats || is_absurd {
        let scale = rival.unwrap_or(1.0);
        let (mut readings, samples) = read_at(scale)?;
        // The storey that was taken for a room may be a hall. Its doors and steps were then too low to be found.
        if provenance != Provenance::Laser
            && samples < MOST_SAMPLES_OF_SHRUNK_HALL
            && !shows(&readings, DOORWAYS)
        {
            let mut found = read_at(scale * HALL)?.0;
            readings.retain(|it| !shows(&found, it.kind));
            readings.append(&mut found);
        }
        return Ok(measures(provenance, readings));
    }
    // A ceiling alone never rescales points, since it may be a hall's or a table's top. Doorways can.
    if let Some((readings, _)) =
        rival.map(&mut read_at).transpose()?.filter(|it| shows(&it.0, DOORWAYS))
    {
        return Ok(measures(provenance, readings));
    }
    let is_metric = match provenance {
        _ if is_survey => UTM[0].contains(&centre.x) && UTM[1].contains(&centre.y),
        Provenance::Laser => rival.is_none(),
        // Photogrammetry knows neither gravity nor size. An instrument that knows the one knows the other.
        _ => {
            !is_odd && (storey.is_some() || stance.up == Up::Z && lean.length() < LEVEL_AS_SCANNED)
        }
    };
    Ok(measures(Provenance::Kept { is_sure: is_metric }, read_at(1.0)?.0))
}

/// The scale that makes a scan's storey a room's, or else gives it a usual size. A laser's must be a unit.
/// The lengths are in the file's units.
fn rival_scale(across: f64, storey: Option<f64>, provenance: Provenance) -> Option<f64> {
    let fits = |scale: f64| match storey {
        Some(storey) => STOREYS.contains(&(storey * scale)),
        None => (3.0..SIZES.end).contains(&(across * scale)),
    };
    let unit = UNITS
        .iter()
        .filter(|unit| unit.of_scans > 0.0)
        .map(|unit| unit.metres)
        .find(|&it| fits(it));
    let any = storey.map_or(USUAL_SIZE / across, |storey| CEILINGS.usual.median / storey);
    match provenance {
        Provenance::Laser => unit,
        _ => Some(to_figures(any, 3).clamp(*SCALE.start(), *SCALE.end())),
    }
}
