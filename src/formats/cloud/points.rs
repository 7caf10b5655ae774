//! Gathers a scan's points as its file gives them, and makes a [`Cloud`] of those that have a place.

use glam::{DAffine3, DVec3, Vec3};

use super::samples::Cloud;
use crate::error::Fault;
use crate::formats::material::{full_brightness, vertex_colour};

/// A scanner writes its own 0, 0, 0 for each ray that met nothing. Up to this many such points are
/// believed, since a made-up room may have a corner there.
const MOST_AT_ZERO: usize = 8;
/// A LAS's scale and offset may leave a zero this far from 0.
const ROUNDING: f64 = 1e-9;
/// A file is refused if more than this share of its lines cannot be read as points.
const MOST_UNREAD: f64 = 0.25;
/// The colour of a point that has none, in a file whose other points have them.
const GREY: [u8; 4] = [180, 180, 180, u8::MAX];
/// The share of points at each end whose intensity is drawn darkest or brightest.
const CLIPPED: f64 = 0.02;
/// The grey of the weakest intensity, from 0 to 1. Black would hide the shading.
const DARKEST: f32 = 0.25;

/// A value that a point lacks is NaN. `colours` and `intensities` end with the last point that has one.
#[derive(Default)]
pub struct Points {
    positions: Vec<DVec3>,
    colours: Vec<Vec3>,
    intensities: Vec<f32>,
    /// The index of the first point of the scan that is being read.
    scan_start: usize,
    unread_lines: usize,
    first_unread: Option<Fault>,
}

impl Points {
    /// A position that is not finite is only counted. Colours may be bytes, 16 bits or fractions.
    pub fn add(&mut self, position: DVec3, colour: Option<Vec3>, intensity: Option<f32>) {
        if let Some(colour) = colour {
            self.colours.resize(self.positions.len(), Vec3::NAN);
            self.colours.push(colour);
        }
        if let Some(intensity) = intensity {
            self.intensities.resize(self.positions.len(), f32::NAN);
            self.intensities.push(intensity);
        }
        self.positions.push(position);
    }

    /// Counts a line that should have been a point. Only the first one's fault is asked for.
    pub fn add_unread(&mut self, fault: impl FnOnce() -> Fault) {
        self.unread_lines += 1;
        self.first_unread.get_or_insert_with(fault);
    }

    /// The number of points and of unread lines so far.
    pub fn count(&self) -> usize {
        self.positions.len() + self.unread_lines
    }

    /// Ends one scan of several: its no-returns are dropped, and the rest is put in the scanner's pose.
    pub fn end_scan(&mut self, pose: DAffine3) {
        let scan = &mut self.positions[self.scan_start..];
        let is_zero = |position: &DVec3| position.length_squared() < ROUNDING * ROUNDING;
        let has_no_returns =
            scan.iter().filter(|position| is_zero(position)).count() > MOST_AT_ZERO;
        for position in scan {
            let is_lost = has_no_returns && is_zero(position);
            *position = if is_lost { DVec3::NAN } else { pose.transform_point3(*position) };
        }
        self.scan_start = self.positions.len();
    }

    pub fn finish(mut self) -> Result<Cloud, Fault> {
        self.end_scan(DAffine3::IDENTITY);
        let mut cloud = Cloud { count: self.positions.len(), ..Cloud::default() };
        if let Some(fault) = self.first_unread.take() {
            let unread = self.unread_lines;
            if unread as f64 > MOST_UNREAD * self.count() as f64 {
                return Err(fault);
            }
            cloud.warnings.push(format!("{fault}; lines like it are left out, {unread} in all"));
        }
        cloud.colours = in_bytes(&placed(self.colours, Vec3::NAN, &self.positions));
        if cloud.colours.iter().all(|&colour| colour == cloud.colours[0]) {
            cloud.colours = greys(&placed(self.intensities, f32::NAN, &self.positions));
        }
        self.positions.retain(|position| position.is_finite());
        Ok(Cloud { points: self.positions, ..cloud })
    }
}

/// A value for each point that has a place, or no values if no point has one.
fn placed<T: Clone>(mut values: Vec<T>, lacking: T, positions: &[DVec3]) -> Vec<T> {
    if !values.is_empty() {
        values.resize(positions.len(), lacking);
    }
    let mut positions = positions.iter();
    values.retain(|_| positions.next().is_some_and(|position| position.is_finite()));
    values
}

fn in_bytes(colours: &[Vec3]) -> Vec<[u8; 4]> {
    let known = colours.iter().filter(|colour| colour.is_finite());
    let full = full_brightness(known.fold(0.0, |most, colour| colour.max_element().max(most)));
    let packed = |colour: &Vec3| match colour.is_finite() {
        true => vertex_colour((colour / full).extend(1.0)),
        false => GREY,
    };
    colours.iter().map(packed).collect()
}

/// A grey for each intensity, or no greys if the intensities hardly differ.
fn greys(intensities: &[f32]) -> Vec<[u8; 4]> {
    let some = intensities.iter().step_by(intensities.len() / 10_000 + 1);
    let mut some = Vec::from_iter(some.copied().filter(|value| value.is_finite()));
    some.sort_by(f32::total_cmp);
    let [low, high] = [CLIPPED, 1.0 - CLIPPED]
        .map(|share| some.get((share * some.len() as f64) as usize).copied().unwrap_or(0.0));
    let grey = |value: &f32| {
        let share = ((value - low) / (high - low)).clamp(0.0, 1.0).sqrt();
        let grey = (255.0 * (DARKEST + (1.0 - DARKEST) * share)) as u8;
        if value.is_nan() { GREY } else { [grey, grey, grey, u8::MAX] }
    };
    if low < high { intensities.iter().map(grey).collect() } else { Vec::new() }
}
