//! A scan's scale, from the heights of its doorways, steps and ceilings.

use glam::IVec2;
use rayon::prelude::*;

use crate::scan::{FloorCell, ROOM_FLOOR, SIDES, Surfaces, quantile};

/// A log-normal distribution of heights.
#[derive(Clone, Copy)]
struct Heights {
    /// In metres.
    median: f64,
    spread: f64,
    /// Its share of all such things.
    share: f64,
}

const DOORS: [Heights; 2] = [
    Heights { median: 2.07, spread: 0.06, share: 0.8 },
    Heights { median: 2.5, spread: 0.25, share: 0.17 },
];
const STEPS: [Heights; 2] = [
    Heights { median: 0.175, spread: 0.1, share: 0.8 },
    Heights { median: 0.17, spread: 0.3, share: 0.17 },
];
const CEILINGS: [Heights; 2] = [
    Heights { median: 2.6, spread: 0.13, share: 0.65 },
    Heights { median: 3.8, spread: 0.45, share: 0.33 },
];
/// Of what was taken for one of those, and is not.
const MISTAKEN: f64 = 0.005;
/// Metres in the units that scans come in besides, and how common each is.
const UNITS: [(f64, f64, &str); 4] = [
    (0.001, 0.04, "millimetres"),
    (0.01, 0.03, "centimetres"),
    (0.3048, 0.02, "feet"),
    (0.0254, 0.003, "inches"),
];
/// In metres: the storeys and whole scans that need no excuse, and what others are first taken to be.
const STOREYS: std::ops::Range<f64> = 1.9..5.0;
const PLACES: std::ops::Range<f64> = 3.0..3000.0;
const USUAL_PLACE: f64 = 15.0;
/// In metres, at a scale that is roughly right: the least room, a doorway, and the rises of a stair.
const LEAST_ROOM: f32 = 1.3;
const DOORWAYS: std::ops::Range<f32> = 1.3..3.3;
const RISES: std::ops::Range<f32> = 0.09..0.4;
/// The fewest columns that show a doorway or a flight, and the most that are asked.
const FEWEST: usize = 8;
const MOST_ASKED: usize = 400_000;

/// In the file's units.
#[derive(Default)]
pub struct Sizes {
    door: Option<f64>,
    step: Option<f64>,
    ceiling: Option<f64>,
}

/// How likely a scan is to be in a real unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    Laser,
    /// Points in a format that lasers, phones and photogrammetry all write.
    Unknown,
    Trainer,
}

pub struct ScanScale {
    /// Metres in a file unit.
    pub scale: f64,
    pub why: String,
    pub is_sure: bool,
}

impl ScanScale {
    /// Near enough for doorways and steps to be found at. `across` and `storey` are in the file's units.
    pub fn rough(across: f64, storey: Option<f64>, provenance: Provenance) -> f64 {
        let is_measured = provenance == Provenance::Laser;
        let (length, likely, usual) = match storey {
            Some(storey) => (storey, STOREYS, CEILINGS[0].median),
            None => (across, PLACES, USUAL_PLACE),
        };
        // A laser's hall or street may be of any height.
        if likely.contains(&length) || is_measured && length < 50.0 && PLACES.contains(&across) {
            return 1.0;
        }
        let unit = UNITS.iter().map(|unit| unit.0).find(|unit| likely.contains(&(length * unit)));
        if is_measured { unit.unwrap_or(1.0) } else { rounded(usual / length) }
    }
}

fn rounded(scale: f64) -> f64 {
    format!("{scale:.2e}").parse().unwrap_or(scale)
}

impl Sizes {
    /// Of surfaces that were found at `scale`.
    pub fn of(surfaces: &Surfaces, scale: f64) -> Self {
        let (cells, areas) = (&surfaces.floors.cells.items, surfaces.floors.areas());
        let stride = cells.len() / MOST_ASKED + 1;
        let asked = || cells.par_iter().zip(&areas).step_by(stride);
        let rooms = || asked().filter(|(_, area)| **area >= ROOM_FLOOR).map(|(cell, _)| cell);
        let ceilings: Vec<_> =
            rooms().filter_map(|cell| room_over(surfaces, &areas, cell)).collect();
        let roofed = (ceilings.len() * stride) as f32 * surfaces.floors.cells.side.powi(2);
        let ceiling = (roofed > ROOM_FLOOR).then(|| quantile(ceilings, 0.5)).flatten();
        let doors = rooms().filter_map(|cell| doorway_over(surfaces, cell)).collect();
        let steps = asked().filter_map(|(cell, _)| flight_from(surfaces, cell)).collect();
        let in_units = |metres: Option<f32>| metres.map(|metres| f64::from(metres) / scale);
        Self {
            door: in_units(commonest(doors)),
            step: in_units(commonest(steps)),
            ceiling: in_units(ceiling),
        }
    }

    /// With what it lacks taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            door: self.door.or(other.door),
            step: self.step.or(other.step),
            ceiling: self.ceiling.or(other.ceiling),
        }
    }

    pub fn has_doors(&self) -> bool {
        self.door.is_some()
    }

    fn known(&self) -> impl Iterator<Item = (&'static str, f64, [Heights; 2])> {
        let all = [
            ("doorways", self.door, DOORS),
            ("steps", self.step, STEPS),
            ("ceilings", self.ceiling, CEILINGS),
        ];
        all.into_iter().filter_map(|(name, height, usual)| Some((name, height?, usual)))
    }

    fn likelihood(&self, scale: f64) -> f64 {
        let density = |height: f64, Heights { median, spread, share }: Heights| {
            let off = (height * scale / median).ln() / spread;
            share * (-off * off / 2.0).exp() / (spread * std::f64::consts::TAU.sqrt())
        };
        let each = self.known().map(|(_, height, usual)| {
            MISTAKEN + usual.map(|heights| density(height, heights)).iter().sum::<f64>()
        });
        each.product()
    }

    pub fn scale(&self, rough: f64, across: f64, provenance: Provenance) -> ScanScale {
        let unit = |scale: f64| UNITS.iter().find(|unit| unit.0 == scale).map(|unit| unit.2);
        // How common metres are, and a scale of no unit for each factor of e.
        let (metres, arbitrary) = match provenance {
            Provenance::Laser => (0.9, 0.002),
            Provenance::Unknown => (0.7, 0.05),
            Provenance::Trainer => (0.3, 0.15),
        };
        let curve = (-100..=100).map(|step| rough * 1.01_f64.powi(step));
        let mass = curve.clone().map(|scale| self.likelihood(scale) * 0.01).sum::<f64>();
        let peak = curve.max_by(|&a, &b| self.likelihood(a).total_cmp(&self.likelihood(b)));
        let units = UNITS.iter().map(|unit| (unit.0, unit.1)).chain([(1.0, metres)]);
        let odds = units.map(|(scale, share)| (scale, share * self.likelihood(scale)));
        let odds = odds.chain(peak.map(|peak| (rounded(peak), arbitrary * mass)));
        let best = odds.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| self.known().count() > 0);
        let scale = best.map_or(rough, |best| best.0);
        let taken = match unit(scale) {
            _ if scale == 1.0 => "as it stands".into(),
            Some(unit) => format!("in {unit}"),
            None => format!("at {scale} m a unit"),
        };
        let heights =
            self.known().map(|(name, height, _)| format!("{name} {:.2} m high", height * scale));
        let heights =
            Some(Vec::from_iter(heights).join(", ")).filter(|heights| !heights.is_empty());
        let with = heights.unwrap_or_else(|| "no doorway, stair or ceiling to measure".into());
        // A ceiling alone fits any room, at some scale.
        let is_pinned = self.door.or(self.step).is_some() || scale == 1.0 || unit(scale).is_some();
        let is_lifelike = best.is_some() && is_pinned && self.likelihood(scale) > 0.1;
        ScanScale {
            scale,
            why: format!("{taken} it is {:.1} m across, with {with}", across * scale),
            is_sure: is_lifelike || provenance == Provenance::Laser && scale == 1.0,
        }
    }
}

/// The middle of the heights that lie closest together, if enough do. Chance likenesses are of any height.
fn commonest(mut heights: Vec<f32>) -> Option<f32> {
    const ALIKE: f32 = 1.08;
    heights.sort_by(f32::total_cmp);
    let end = |first: usize| heights.partition_point(|&height| height <= heights[first] * ALIKE);
    let alike =
        (0..heights.len()).map(|first| first..end(first)).max_by_key(|alike| alike.len())?;
    (alike.len() >= FEWEST.max(heights.len() * 2 / 5))
        .then(|| heights[alike.start.midpoint(alike.end)])
}

/// The height of the ceiling over a place with nothing level between.
fn room_over(surfaces: &Surfaces, areas: &[f32], cell: &FloorCell) -> Option<f32> {
    let over = surfaces.floors.cells.at(cell.column).filter(|(_, over)| over.height > cell.height);
    let (number, over) = over.min_by(|a, b| a.1.height.total_cmp(&b.1.height))?;
    Some(over.height - cell.height).filter(|&room| room > LEAST_ROOM && areas[number] >= ROOM_FLOOR)
}

/// The height of a lintel over this place, if it has a wall close to each side and the way through is open.
fn doorway_over(surfaces: &Surfaces, cell: &FloorCell) -> Option<f32> {
    let uprights = &surfaces.uprights;
    let over = uprights.at(cell.column).map(|(_, over)| over).filter(|over| over.top > cell.height);
    let lintel = over.min_by(|a, b| a.bottom.total_cmp(&b.bottom))?;
    // A thick wall shows its lintel's underside, which is more exact than its face's last sample.
    let soffit = SIDES
        .iter()
        .chain([&IVec2::ZERO])
        .find_map(|&side| surfaces.floors.nearest(cell.column + side, lintel.bottom - 0.1, 0.15));
    let height =
        soffit.map_or(lintel.bottom, |soffit| surfaces.floors.height(soffit)) - cell.height;
    if !DOORWAYS.contains(&height) || lintel.top - lintel.bottom < 0.05 * height {
        return None;
    }
    let waist = cell.height + height / 2.0;
    // In heights of the doorway. A wall is one column thick, so its neighbours are asked too.
    let room = SIDES.map(|side| {
        let stride = uprights.side * side.as_vec2().length() / height;
        let is_wall =
            |column| uprights.at(column).any(|(_, it)| (it.bottom..it.top).contains(&waist));
        let across = side.perp().signum();
        let steps = (1..(1.0 / stride) as i32).find(|&step| {
            [IVec2::ZERO, across, -across].iter().any(|&by| is_wall(cell.column + side * step + by))
        });
        steps.map_or(1.0, |steps| steps as f32 * stride)
    });
    let is_doorway = |(along, through): (usize, usize)| {
        (0.28..0.8).contains(&(room[along] + room[along + 4]))
            && room[through].min(room[through + 4]) > 0.3
    };
    [(0, 1), (1, 0), (2, 3), (3, 2)].into_iter().any(is_doorway).then_some(height)
}

/// The rise of three like steps that begin at this place.
fn flight_from(surfaces: &Surfaces, cell: &FloorCell) -> Option<f32> {
    let floors = &surfaces.floors;
    // From a tread's back, over the riser, to the back of the next.
    let climb = |from: &FloorCell, side: IVec2| {
        let (middle, half) = (RISES.start.midpoint(RISES.end), (RISES.end - RISES.start) / 2.0);
        let next = (1..=3).find_map(|step| {
            let over = floors.cells.at(from.column + side * step).map(|(_, over)| over);
            let over = over.filter(|over| (over.height - from.height - middle).abs() < half);
            over.min_by(|a, b| a.height.total_cmp(&b.height))
        })?;
        let along = |at: &&FloorCell| Some(&floors.cells.items[floors.beside(at, side)?]);
        let going = (3.0 * (next.height - from.height) / floors.cells.side) as usize;
        let back = std::iter::successors(Some(next), along).take(going).last()?;
        along(&back).is_none().then_some(*back)
    };
    SIDES.iter().filter(|&&side| floors.beside(cell, side).is_none()).find_map(|&side| {
        let first = climb(cell, side)?;
        let second = climb(&first, side)?;
        let third = climb(&second, side)?;
        let rise = (third.height - cell.height) / 3.0;
        let rises = [first.height - cell.height, second.height - first.height];
        rises.iter().all(|each| (each / rise - 1.0).abs() < 0.15).then_some(rise)
    })
}
