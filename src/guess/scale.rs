//! Choosing a scale: the usual sizes of doors, steps and rooms, weighed against the usual units.

use std::ops::RangeInclusive;

use super::measures::{Heights, Measures, Provenance, Reading, trusted};
use crate::options::SCALE;

/// A distribution of sizes.
#[derive(Clone, Copy)]
struct LogNormal {
    /// In metres.
    median: f64,
    /// The standard deviation of the logarithm.
    spread: f64,
}

const fn about(median: f64, spread: f64) -> LogNormal {
    LogNormal { median, spread }
}

/// The sizes that one kind of thing has.
#[derive(Clone, Copy)]
struct Prior {
    /// Its sizes in ordinary buildings, and the share of scenes that are ordinary buildings.
    ordinary: LogNormal,
    share: f64,
    /// Its sizes in halls and stylised scenes.
    loose: LogNormal,
    /// Its sizes in an arena: the level of a fast game, where everything is two or three times too large.
    arena: LogNormal,
}

const fn prior(ordinary: LogNormal, share: f64, loose: LogNormal, arena: LogNormal) -> Prior {
    Prior { ordinary, share, loose, arena }
}

const DOORS: Prior = prior(about(2.1, 0.08), 0.75, about(3.0, 0.4), about(5.0, 0.55));
const RISERS: Prior = prior(about(0.175, 0.13), 0.6, about(0.27, 0.4), about(0.45, 0.6));
pub const USUAL_CEILING: f64 = 2.55;
const CEILINGS: Prior = prior(about(USUAL_CEILING, 0.2), 0.6, about(4.5, 0.55), about(7.0, 0.4));
const WALLS: Prior = prior(about(2.6, 0.15), 0.4, about(5.0, 0.6), about(10.0, 0.55));
const FURNITURE: Prior = prior(about(0.62, 0.3), 0.5, about(1.3, 0.8), about(3.0, 0.7));
const ACROSS: Prior = prior(about(18.0, 1.0), 0.8, about(150.0, 1.4), about(90.0, 0.8));

/// The share of meshes that are arenas. Few arenas have narrow doors.
const ARENAS: f64 = 0.3;
const ARENAS_WITH_NARROW_DOORS: f64 = 0.02;
/// An arena is at least this many times as wide as a storey is high.
const LEAST_ARENA: f64 = 2.5;
/// The usual body climbs steps of these heights, in metres.
const CLIMBABLE: RangeInclusive<f64> = 0.1..=0.42;
/// Storeys, whole meshes and whole scans of these sizes, in metres, give no reason to doubt the file.
const STOREYS: RangeInclusive<f64> = 2.2..=30.0;
const MESH_SIZES: RangeInclusive<f64> = 0.9..=400.0;
pub const SCAN_SIZES: RangeInclusive<f64> = 3.0..=3000.0;
/// What was taken for a doorway, a step or a ceiling may be something else. Its height then has this spread.
const MISTAKEN: f64 = 1.3;
/// No reading is trusted more than this.
const MOST_TRUST: f64 = 0.92;
/// This is added to each likelihood, so that no single reading can rule a scale out.
const LEAST_LIKELIHOOD: f64 = 0.002;
/// The scales that are tried make the scene this many metres across, and rise in steps of this ratio.
const SIZES: RangeInclusive<f64> = 1.0..=20_000.0;
const SCALE_STEP: f64 = 1.02;
/// Scales within this ratio of each other pool their likelihood, so that a narrow spike does not win.
const POOLED: f64 = 1.25;
/// A scale is sure if it makes doorways, steps or ceilings this many times likelier than chance does.
const CONVINCING: f64 = 2.5;
/// The same threshold for a scan that keeps its stated scale. It is lower, since scanners measure in metres.
const CONVINCING_AS_SCANNED: f64 = 1.0;

/// A unit that files come in.
pub struct Unit {
    pub metres: f64,
    name: &'static str,
    /// The share of meshes, and of scans, that are in this unit though their format says otherwise.
    of_meshes: f64,
    pub of_scans: f64,
}

pub const UNITS: [Unit; 7] = [
    Unit { metres: 1.0, name: "metres", of_meshes: 0.1, of_scans: 0.0 },
    Unit { metres: 0.001, name: "millimetres", of_meshes: 0.08, of_scans: 0.04 },
    Unit { metres: 0.01, name: "centimetres", of_meshes: 0.12, of_scans: 0.03 },
    Unit { metres: 0.3048, name: "feet", of_meshes: 0.008, of_scans: 0.02 },
    Unit { metres: 0.0254, name: "inches", of_meshes: 0.03, of_scans: 0.003 },
    Unit { metres: 0.1, name: "decimetres", of_meshes: 0.008, of_scans: 0.0 },
    // Some exporters write a scene in metres as if it had been in centimetres.
    Unit { metres: 100.0, name: "hundreds of metres", of_meshes: 0.02, of_scans: 0.0 },
];

impl Provenance {
    /// The share of such files whose stated scale is right.
    fn share_as_stated(self) -> f64 {
        match self {
            Self::Laser => 0.9,
            Self::Exported | Self::Points => 0.7,
            Self::Conventional => 0.5,
            Self::Splats => 0.3,
            Self::Unitless => 0.25,
        }
    }

    /// How likely it is that such a file's scale is no known unit, as a density over the scale's logarithm.
    fn share_arbitrary(self, heights: &Heights) -> f64 {
        match self {
            Self::Laser => 0.002,
            Self::Points => 0.06,
            Self::Splats => 0.2,
            // Walls alone fix a scale so loosely that they must make a stronger case than doors or steps.
            Self::Exported | Self::Conventional | Self::Unitless => {
                let fixtures = [&heights.doors, &heights.risers].into_iter().flatten();
                0.015 + 0.045 * fixtures.map(|reading| reading.trust).fold(0.0, f64::max)
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Style {
    Lifelike,
    Arena,
}

/// A distribution's density over the logarithm of the length.
fn bell(length: f64, LogNormal { median, spread }: LogNormal) -> f64 {
    (-((length / median).ln() / spread).powi(2) / 2.0).exp()
        / (spread * std::f64::consts::TAU.sqrt())
}

impl Prior {
    fn density(&self, length: f64, style: Style) -> f64 {
        match style {
            Style::Lifelike => {
                self.share * bell(length, self.ordinary)
                    + (1.0 - self.share) * bell(length, self.loose)
            }
            Style::Arena => bell(length, self.arena),
        }
    }
}

/// A reading, with the sizes that such things usually have.
struct Evidence<'a> {
    what: &'static str,
    prior: Prior,
    lengths: &'a [f64],
    trust: f64,
}

impl Evidence<'_> {
    fn all_in(heights: &Heights) -> Vec<Evidence<'_>> {
        // Walls and ceilings say the same thing, so only one of them counts.
        let storey = match trusted(&heights.ceilings) {
            Some(_) => ("ceilings", CEILINGS, &heights.ceilings, 1.0),
            None => ("walls", WALLS, &heights.walls, 1.0),
        };
        let all = [
            ("doorways", DOORS, &heights.doors, 1.0),
            ("steps", RISERS, &heights.risers, 1.0),
            storey,
            ("furniture", FURNITURE, &heights.furniture, 0.7),
        ];
        let found = all.into_iter().filter_map(|(what, prior, reading, weight)| {
            let Reading { lengths, trust } = reading.as_ref()?;
            Some(Evidence { what, prior, lengths, trust: trust * weight * MOST_TRUST })
        });
        found.collect()
    }

    /// How well the lengths fit at this scale. It is about 1 if they are merely of the right order.
    fn likelihood(&self, scale: f64, style: Style) -> f64 {
        let median = self.prior.loose.median;
        let of = |length: f64| {
            self.trust * self.prior.density(length, style)
                + (1.0 - self.trust) * bell(length, about(median, MISTAKEN))
        };
        let mean = self.lengths.iter().map(|length| of(length * scale)).sum::<f64>()
            / self.lengths.len() as f64;
        (mean + LEAST_LIKELIHOOD) / bell(1.0, about(1.0, MISTAKEN))
    }
}

pub struct Estimate {
    /// Metres in a file unit.
    pub scale: f64,
    /// Whether the scene has something of a well-known size, and this scale gives it that size.
    pub is_sure: bool,
    /// Such as "in centimetres it is 12.4 m across, with doorways 2.05 m high".
    pub why: String,
    /// The logarithm of how much better the heights fit at this scale than random heights would.
    pub(super) lifelike: f64,
}

impl Estimate {
    /// `stated` is the scale that the file or its format gives.
    pub fn of(measures: &Measures, stated: f64) -> Self {
        let evidence = Evidence::all_in(&measures.heights);
        let scale = match keeps_stated_scale(measures, stated) {
            true => stated,
            false => likeliest(measures, &evidence, stated).clamp(*SCALE.start(), *SCALE.end()),
        };
        let unit = UNITS.iter().find(|unit| unit.metres == scale);
        let is_as_scanned = measures.provenance.is_scan() && scale == stated;
        let enough = if is_as_scanned { CONVINCING_AS_SCANNED } else { CONVINCING };
        let convinces = |item: &Evidence| {
            // Any room has a ceiling of the usual height at some scale, so a ceiling confirms only a unit.
            let tells = matches!(item.what, "doorways" | "steps")
                || item.what == "ceilings" && (unit.is_some() || scale == stated);
            tells && item.likelihood(scale, Style::Lifelike) > enough
        };
        let taken = match unit {
            _ if scale == stated => "as it stands".into(),
            Some(unit) => format!("in {}", unit.name),
            None => format!("at {scale} m a unit"),
        };
        let across = measures.across * scale;
        let fits = [Style::Lifelike, Style::Arena].map(|style| fit(&evidence, scale, style));
        Self {
            scale,
            is_sure: evidence.iter().any(convinces)
                || measures.provenance == Provenance::Laser && scale == stated,
            why: format!("{taken} it is {across:.1} m across, with {}", reasons(&evidence, scale)),
            lifelike: fits[0].max(fits[1]).ln(),
        }
    }
}

fn fit(evidence: &[Evidence], scale: f64, style: Style) -> f64 {
    evidence.iter().map(|item| item.likelihood(scale, style)).product()
}

/// The best of the stated scale, the known units and the likeliest arbitrary scale.
fn likeliest(measures: &Measures, evidence: &[Evidence], stated: f64) -> f64 {
    let Measures { provenance, ref heights, across, .. } = *measures;
    let likelihood =
        |scale: f64, style| fit(evidence, scale, style) * ACROSS.density(across * scale, style);
    let arenas = match (may_be_arena(measures), heights.has_narrow_doors) {
        (false, _) => 0.0,
        (true, false) => ARENAS,
        (true, true) => ARENAS_WITH_NARROW_DOORS,
    };
    let in_any_style =
        |scale: f64| likelihood(scale, Style::Lifelike) + arenas * likelihood(scale, Style::Arena);

    // At an arbitrary scale an arena cannot be told from a smaller building, so only buildings are tried.
    let sizes = std::iter::successors(Some(*SIZES.start()), |size| Some(size * SCALE_STEP));
    let scales = sizes.take_while(|size| SIZES.contains(size)).map(|size| size / across);
    let curve = Vec::from_iter(scales.map(|scale| (scale, likelihood(scale, Style::Lifelike))));
    let share = provenance.share_arbitrary(heights);
    let pools = curve.windows(2 * (POOLED.ln() / SCALE_STEP.ln()) as usize + 1).map(|pool| {
        let mass: f64 = pool.iter().map(|point| point.1).sum();
        let mean = pool.iter().map(|point| point.0.ln() * point.1).sum::<f64>() / mass;
        (mean.exp(), share * mass * SCALE_STEP.ln())
    });
    let figures = if provenance.is_scan() { 3 } else { 2 };
    let arbitrary = pools.max_by(|a, b| a.1.total_cmp(&b.1));
    let arbitrary = arbitrary.map(|(scale, odds)| (to_figures(scale, figures), odds));

    let units = UNITS.iter().map(|unit| {
        let share = if provenance.is_scan() { unit.of_scans } else { unit.of_meshes };
        (unit.metres, share * in_any_style(unit.metres))
    });
    let rivals = arbitrary.into_iter().chain(units).filter(|rival| rival.0.is_finite());
    let own = (stated, provenance.share_as_stated() * in_any_style(stated));
    rivals.fold(own, |best, rival| if rival.1 > best.1 { rival } else { best }).0
}

fn may_be_arena(measures: &Measures) -> bool {
    !measures.provenance.is_scan() && measures.across > LEAST_ARENA * measures.heights.storey()
}

/// Whether the scene keeps its stated scale, even if another would be more lifelike.
fn keeps_stated_scale(measures: &Measures, stated: f64) -> bool {
    let heights = &measures.heights;
    let storey = heights.storey() * stated;
    match trusted(&heights.risers) {
        // A level whose steps can be climbed was built for walking, however grand it is.
        Some(Reading { lengths, .. }) => {
            let climbable = lengths.iter().filter(|&rise| CLIMBABLE.contains(&(rise * stated)));
            may_be_arena(measures)
                && STOREYS.contains(&storey)
                && 4 * climbable.count() >= lengths.len()
        }
        // Blocks on a floor, or open ground, can be of any size.
        None => {
            let sizes = if measures.provenance.is_scan() { SCAN_SIZES } else { MESH_SIZES };
            trusted(&heights.doors).or(trusted(&heights.ceilings)).is_none()
                && sizes.contains(&(measures.whole * stated))
                && storey < *STOREYS.end()
        }
    }
}

pub fn to_figures(value: f64, figures: usize) -> f64 {
    format!("{value:.*e}", figures - 1).parse().unwrap_or(value)
}

/// The two heights that speak most for a scale, such as "doorways 2.05 m high and steps 0.18 m high".
fn reasons(evidence: &[Evidence], scale: f64) -> String {
    let telling = evidence.iter().filter(|item| item.likelihood(scale, Style::Lifelike) > 1.0);
    let heights = telling.filter_map(|item| {
        let lengths = item.lengths.iter().map(|length| length * scale);
        let density = |length: &f64| item.prior.density(*length, Style::Lifelike);
        let likeliest = lengths.max_by(|a, b| density(a).total_cmp(&density(b)))?;
        Some(format!("{} {likeliest:.2} m high", item.what))
    });
    Some(Vec::from_iter(heights.take(2)).join(" and "))
        .filter(|heights| !heights.is_empty())
        .unwrap_or_else(|| "no doorway, stair or ceiling of a usual height".into())
}
