//! Choosing a scale: the usual sizes of the things that were found, weighed against the usual units.

use std::ops::RangeInclusive;

use super::kinds::{self, DOORWAYS, MISTAKEN, Style, about};
use super::measures::{Measures, Provenance, Reading};
use crate::formats::cloud::FOOT;
use crate::options::SCALE;

/// The share of meshes that are arenas, among those that are this many times as wide as a storey is high.
const ARENAS: f64 = 0.3;
const LEAST_ARENA: f64 = 2.5;
/// A reading that is trusted this much is of several things alike. Few arenas have such doors or furniture,
/// and few are saved as PLY or STL.
pub const PLAIN: f64 = 0.84;
const UNLIKELY_ARENAS: f64 = 0.01;
/// No reading is trusted more than this.
const MOST_TRUST: f64 = 0.95;
/// This is added to each likelihood, so that no single reading can rule a scale out.
const LEAST_LIKELIHOOD: f64 = 0.002;
/// One designer makes all the furniture low, or all of it chunky. These are its sizes, and their shares.
const FURNISHINGS: [(f64, f64); 3] = [(1.0, 0.9), (0.75, 0.06), (1.3, 0.04)];
/// The scales that are tried make the scene this many metres across, and rise in steps of this ratio.
const SIZES: RangeInclusive<f64> = 1.0..=20_000.0;
const SCALE_STEP: f64 = 1.02;
/// A scale that is within this ratio of the true one is right.
const NEAR_ENOUGH: f64 = 1.27;
/// A known unit is chosen over an arbitrary scale if it has this share of that scale's chance.
const AS_LIKELY: f64 = 0.65;
/// The unit must hold this share of that chance itself. Otherwise it only happens to lie near.
const LEAST_OWN: f64 = 0.15;
/// A sure scale makes the readings at least this many times likelier than chance does.
const CONVINCING: f64 = 3.0;
/// A scale is sure if it has this chance of being right. One that is no known unit needs the second.
const SURE: f64 = 0.85;
const SURE_OF_NO_UNIT: f64 = 0.93;
/// Quake, Half-Life and their heirs count in units of about an inch.
const GAME_UNIT: f64 = 0.0254;

/// A unit that files come in.
pub struct Unit {
    pub metres: f64,
    name: &'static str,
    /// The share of meshes, and of scans, that are in this unit though their format says otherwise.
    of_meshes: f64,
    pub of_scans: f64,
}

pub const UNITS: [Unit; 6] = [
    Unit { metres: 1.0, name: "metres", of_meshes: 0.12, of_scans: 0.0 },
    Unit { metres: 0.001, name: "millimetres", of_meshes: 0.07, of_scans: 0.04 },
    Unit { metres: 0.01, name: "centimetres", of_meshes: 0.1, of_scans: 0.03 },
    Unit { metres: FOOT, name: "feet", of_meshes: 0.003, of_scans: 0.02 },
    Unit { metres: 0.0254, name: "inches", of_meshes: 0.03, of_scans: 0.003 },
    // Some exporters write a scene in metres as if it had been in centimetres.
    Unit { metres: 100.0, name: "hundreds of metres", of_meshes: 0.012, of_scans: 0.0 },
];

impl Provenance {
    /// The share of such files whose stated scale is right, and the share that are in no unit at all.
    fn shares(self) -> (f64, f64) {
        match self {
            Self::Stated | Self::Kept { .. } | Self::Laser => (0.9, 0.01),
            Self::Points => (0.8, 0.15),
            Self::Splats => (0.3, 0.7),
            Self::Exported => (0.55, 0.45),
            Self::Unitless => (0.3, 0.5),
            Self::Brushes => (0.0, 0.0),
        }
    }
}

pub struct Estimate {
    /// Metres in a file unit.
    pub scale: f64,
    pub is_sure: bool,
    /// Such as "in centimetres it is 12.4 m across, with doorways 2.05 m high".
    pub why: String,
    /// The logarithm of how much better the readings fit at this scale than random lengths would.
    pub(super) lifelike: f64,
}

/// A scale, and its share of the belief.
#[derive(Clone, Copy)]
struct Candidate {
    scale: f64,
    odds: f64,
    style: Style,
}

impl Estimate {
    /// `stated` is the scale that the file or its format gives.
    pub fn of(measures: &Measures, stated: f64) -> Self {
        let (scale, is_sure) = match measures.provenance {
            Provenance::Stated => (stated, true),
            Provenance::Kept { is_sure } => (stated, is_sure),
            _ => likeliest(measures, stated),
        };
        // A US survey foot is two millionths longer than a foot.
        let unit = UNITS.iter().find(|unit| (unit.metres / scale - 1.0).abs() < 1e-5);
        let taken = unit.map_or_else(
            || format!("at {} m a unit", to_figures(scale, 6)),
            |unit| format!("in {}", unit.name),
        );
        let found = format!(
            "it is {:.1} m across, with {}",
            measures.across * scale,
            reasons(measures, scale)
        );
        let why = match measures.provenance {
            Provenance::Stated => format!("its file says that it is {taken}"),
            _ if scale == stated => format!("as it stands {found}"),
            _ => format!("{taken} {found}"),
        };
        let fits = [Style::Lifelike, Style::Arena].map(|style| fit(measures, scale, style));
        Self { scale, is_sure, why, lifelike: fits[0].max(fits[1]).ln() }
    }
}

/// The scale that has the best chance of being right, and whether it is sure.
fn likeliest(measures: &Measures, stated: f64) -> (f64, bool) {
    let (units, arbitrary) = (in_units(measures, stated), in_no_unit(measures, stated));
    let all = [&units[..], &arbitrary].concat();
    let belief =
        |among: &[Candidate], scale: f64| near(among, scale).map(|it| it.odds).sum::<f64>();
    let best = |candidates: &[Candidate], rate: &dyn Fn(f64) -> f64| {
        let rated = candidates.iter().map(|it| (it.scale, rate(it.scale)));
        rated.reduce(|best, it| if it.1 > best.1 { it } else { best }).unwrap_or((stated, 0.0))
    };
    let (unit, of_unit) = best(&units, &|it| belief(&all, it).min(belief(&units, it) / LEAST_OWN));
    let (other, of_other) = best(&arbitrary, &|it| belief(&all, it));
    let (scale, enough) = if of_unit >= AS_LIKELY * of_other {
        (unit, SURE)
    } else {
        let mean = near(&all, other).map(|it| it.scale.ln() * it.odds).sum::<f64>() / of_other;
        let scale = to_figures(mean.exp(), if measures.provenance.is_scan() { 3 } else { 2 });
        (scale.clamp(*SCALE.start(), *SCALE.end()), SURE_OF_NO_UNIT)
    };
    // An arena may have any size, so it is never sure. Nor is a scale that nothing measured speaks for.
    let as_building = near(&all, scale).filter(|it| it.style == Style::Lifelike).map(|it| it.odds);
    let chance = as_building.sum::<f64>() / all.iter().map(|it| it.odds).sum::<f64>();
    (scale, chance > enough && fit(measures, scale, Style::Lifelike) > CONVINCING)
}

/// The candidates that would make this scale right.
fn near(candidates: &[Candidate], scale: f64) -> impl Iterator<Item = &Candidate> {
    candidates
        .iter()
        .filter(move |it| (scale / NEAR_ENOUGH..scale * NEAR_ENOUGH).contains(&it.scale))
}

/// How well a reading fits at this scale. It is about 1 if its lengths are merely of the right order.
fn likelihood(reading: &Reading, scale: f64, style: Style) -> f64 {
    let of = |&(length, share): &(f64, f64)| {
        share * reading.kind.density(length * scale, reading.trust * MOST_TRUST, style)
    };
    (reading.lengths.iter().map(of).sum::<f64>() + LEAST_LIKELIHOOD)
        / about(1.0, MISTAKEN).density(1.0)
}

fn fit(measures: &Measures, scale: f64, style: Style) -> f64 {
    let product = |is_furniture: bool, scale: f64| {
        let readings = measures.readings.iter().filter(|it| it.kind.is_furniture == is_furniture);
        readings.map(|reading| likelihood(reading, scale, style)).product::<f64>()
    };
    let furniture = FURNISHINGS.iter().map(|&(size, share)| share * product(true, scale / size));
    product(false, scale) * furniture.sum::<f64>()
}

impl Candidate {
    /// `share` is how many files have this scale and style, before anything is measured.
    fn new(measures: &Measures, scale: f64, share: f64, style: Style) -> Self {
        let size = kinds::SCENE.density(measures.across * scale, 1.0, style);
        Self { scale, odds: share * size * fit(measures, scale, style), style }
    }
}

/// The stated scale, and then the known units.
fn in_units(measures: &Measures, stated: f64) -> Vec<Candidate> {
    let Measures { provenance, across, storey, .. } = *measures;
    let is_for_people =
        |it: &Reading| it.trust > PLAIN && (it.kind.is_furniture || it.kind == DOORWAYS);
    let arenas = match provenance {
        Provenance::Brushes => 1.0,
        _ if provenance.is_scan() || across < LEAST_ARENA * storey => 0.0,
        _ if provenance == Provenance::Unitless || measures.readings.iter().any(is_for_people) => {
            UNLIKELY_ARENAS
        }
        _ => ARENAS,
    };
    let units = UNITS.iter().map(|unit| match provenance {
        Provenance::Brushes => (unit.metres, f64::from(unit.metres == GAME_UNIT)),
        _ if provenance.is_scan() => (unit.metres, unit.of_scans),
        _ => (unit.metres, unit.of_meshes),
    });
    let both_styles = |(scale, share): (f64, f64)| {
        [(share, Style::Lifelike), (share * arenas, Style::Arena)]
            .map(|(share, style)| Candidate::new(measures, scale, share, style))
    };
    [(stated, provenance.shares().0)].into_iter().chain(units).flat_map(both_styles).collect()
}

/// At an arbitrary scale an arena cannot be told from a smaller building, so only buildings are tried.
fn in_no_unit(measures: &Measures, stated: f64) -> Vec<Candidate> {
    let sizes = std::iter::successors(Some(*SIZES.start()), |size| Some(size * SCALE_STEP));
    let candidate = |size: f64| {
        let scale = size / measures.across;
        // Most people who model by eye come within a few times of the unit that their program shows.
        let by_eye = [stated, 1.0].map(|unit| about(0.5 * unit, 1.0).density(scale));
        let density = 0.4 * by_eye[0] + 0.2 * by_eye[1] + 0.4 * about(0.05, 3.0).density(scale);
        let share = measures.provenance.shares().1 * density * SCALE_STEP.ln();
        Candidate::new(measures, scale, share, Style::Lifelike)
    };
    sizes
        .take_while(|size| SIZES.contains(size))
        .map(candidate)
        .filter(|it| it.odds.is_finite())
        .collect()
}

/// Rounds to this many significant figures, which read well as a flag.
pub fn to_figures(value: f64, figures: usize) -> f64 {
    format!("{value:.*e}", figures - 1).parse().unwrap_or(value)
}

/// The lengths that speak most for a scale, such as "doorways 2.05 m high and beds 2.00 m long".
fn reasons(measures: &Measures, scale: f64) -> String {
    let rated = measures.readings.iter().map(|it| (it, likelihood(it, scale, Style::Lifelike)));
    let mut telling = Vec::from_iter(rated.filter(|it| it.1 > 1.0));
    telling.sort_by(|a, b| b.1.total_cmp(&a.1));
    let phrases = telling.iter().filter_map(|(Reading { kind, lengths, .. }, _)| {
        let weight = |it: &&(f64, f64)| it.1 * kind.density(it.0 * scale, 1.0, Style::Lifelike);
        let length = lengths.iter().max_by(|a, b| weight(a).total_cmp(&weight(b)))?.0 * scale;
        Some(format!("{} {length:.2} m {}", kind.name, if kind.is_long { "long" } else { "high" }))
    });
    Some(Vec::from_iter(phrases.take(2)).join(" and "))
        .filter(|phrases| !phrases.is_empty())
        .unwrap_or_else(|| "nothing of a well-known size".into())
}
