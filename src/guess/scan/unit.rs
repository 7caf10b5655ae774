//! Whether a scan that states no unit is left in metres, and at which scale it is measured.

use std::ops::Range;

use glam::Vec3;

use super::levelling::plumb;
use super::outline::Outline;
use crate::error::Fault;
use crate::formats::cloud::FOOT;
use crate::geometry::{Placement, Up};
use crate::guess::kinds::{CEILINGS, DOORWAYS, Kind, WALLS};
use crate::guess::measures::{Provenance, Reading};
use crate::guess::scale::{UNITS, to_figures};
use crate::options::SCALE;

/// A robot or a scanner has its origin within this many of the scan's widths from its middle.
const OWN_FRAME: f32 = 1.5;
/// An instrument that knows gravity leans by less than this many degrees.
const LEVEL_AS_SCANNED: f64 = 3.0;
/// Doors and steps can be found in a storey of this many metres.
const STOREYS: Range<f64> = 1.9..5.0;
/// No hall or wall is higher than this many metres. A room in centimetres is.
const HIGHEST_HALL: f64 = 100.0;
/// A scan is of walls if this share of it is plumb.
const WALLED: f32 = 0.25;
/// A scan is this many metres across. An aerial survey may be wider, but is at most this high,
/// and this share of its width.
const SIZES: Range<f64> = 1.0..1500.0;
const HIGHEST_RELIEF: f64 = 1500.0;
const STEEPEST_RELIEF: f64 = 0.1;
/// A scan with no ceiling and no believable size is first taken to be this many metres across.
const USUAL_SIZE: f64 = 15.0;
/// A hall is taken to be this many times as tall as a room.
const HALL: f64 = 2.0;
/// A hall that was shrunk to a room has at most this many samples, which is some 500 m² of surface.
const MOST_SAMPLES_OF_SHRUNK_HALL: usize = 250_000;

/// Makes the scan's surfaces at a scale, and gives their readings and their number of samples.
type Trial<'a> = dyn FnMut(f64) -> Result<(Vec<Reading>, usize), Fault> + 'a;

/// The overall shape of an upright scan, in its file's units.
pub struct Build {
    pub storey: Option<f64>,
    across: f64,
    height: f64,
    has_walls: bool,
    is_level_with_z_up: bool,
    is_round_its_origin: bool,
    is_survey: bool,
}

fn shows(readings: &[Reading], kind: Kind) -> bool {
    readings.iter().any(|reading| reading.kind == kind)
}

impl Build {
    pub fn of(upright: &Outline, turned: Placement, is_survey: bool) -> Self {
        let has_walls = plumb(upright, Vec3::Y) > WALLED;
        Self {
            // What lies over the ground of a survey with no walls is mostly trees.
            storey: upright.storey().filter(|_| has_walls || !is_survey),
            across: upright.across,
            height: f64::from(upright.size().y) * upright.across,
            has_walls,
            is_level_with_z_up: turned.up == Up::Z && turned.lean.length() < LEVEL_AS_SCANNED,
            is_round_its_origin: upright.origin.length() < OWN_FRAME,
            is_survey,
        }
    }

    /// The readings, and `Provenance::Kept` in place of the format's own if the scan is left in metres.
    pub fn size_up(
        &self,
        provenance: Provenance,
        trial: &mut Trial,
    ) -> Result<(Provenance, Vec<Reading>), Fault> {
        let is_odd = self.storey.is_some_and(|storey| !STOREYS.contains(&storey));
        let rival = self.rival_scale(provenance).filter(|_| is_odd || self.is_absurd());
        if provenance == Provenance::Splats || self.is_absurd() {
            return Ok((provenance, self.read_freely(provenance, rival.unwrap_or(1.0), trial)?));
        }
        // A ceiling alone never rescales points, since it may be a hall's or a table's top. Doorways can.
        let at_rival = rival.map(&mut *trial).transpose()?;
        if let Some((readings, _)) = at_rival.filter(|it| shows(&it.0, DOORWAYS)) {
            return Ok((provenance, readings));
        }
        // Photogrammetry knows neither gravity nor size. An instrument that knows the one knows the other.
        let is_measured = provenance == Provenance::Laser || self.is_level_with_z_up;
        let is_sure = match self.storey {
            Some(_) => !is_odd || provenance == Provenance::Laser && rival.is_none(),
            // A surveyor's grid is often in feet, and so is a room whose walls would be three storeys high.
            None => {
                is_measured
                    && self.is_round_its_origin
                    && self.across < SIZES.end
                    && !self.is_room_in_feet()
            }
        };
        Ok((Provenance::Kept { is_sure }, trial(1.0)?.0))
    }

    fn is_room_in_feet(&self) -> bool {
        self.has_walls && STOREYS.contains(&(self.height * FOOT)) && self.across * FOOT < USUAL_SIZE
    }

    /// Whether no real place has this size in metres.
    fn is_absurd(&self) -> bool {
        let Self { across, height, .. } = *self;
        let is_vast = across > SIZES.end && height > HIGHEST_RELIEF.min(STEEPEST_RELIEF * across);
        let built = self.storey.or(self.has_walls.then_some(height));
        !self.is_survey
            && (across < SIZES.start || is_vast || built.is_some_and(|it| it > HIGHEST_HALL))
    }

    /// Measures a scan that may have any scale, beginning with this one.
    fn read_freely(
        &self,
        provenance: Provenance,
        scale: f64,
        trial: &mut Trial,
    ) -> Result<Vec<Reading>, Fault> {
        let (mut readings, samples) = trial(scale)?;
        // The storey that was taken for a room may be a hall. Its doors and steps were then too low to be found.
        if provenance != Provenance::Laser
            && samples < MOST_SAMPLES_OF_SHRUNK_HALL
            && !shows(&readings, DOORWAYS)
        {
            let mut found = trial(scale * HALL)?.0;
            readings.retain(|it| !shows(&found, it.kind));
            readings.append(&mut found);
        }
        if self.has_walls && !shows(&readings, CEILINGS) {
            readings.push(Reading::single(WALLS, self.height, 1.0));
        }
        Ok(readings)
    }

    /// The scale that makes its storey a room's, or else gives it a usual size. A laser's must be a unit.
    fn rival_scale(&self, provenance: Provenance) -> Option<f64> {
        let fits = |scale: &f64| match self.storey {
            Some(storey) => STOREYS.contains(&(storey * scale)),
            None => (STOREYS.end..SIZES.end).contains(&(self.across * scale)),
        };
        if provenance == Provenance::Laser {
            return UNITS
                .iter()
                .filter(|unit| unit.of_scans > 0.0)
                .map(|unit| unit.metres)
                .find(fits);
        }
        let any = self.storey.map_or(USUAL_SIZE / self.across, |it| CEILINGS.usual.median / it);
        Some(to_figures(any, 3).clamp(*SCALE.start(), *SCALE.end()))
    }
}
