//! The usual sizes of doors, steps and rooms, and how likely they make a scale or an up axis.

use std::ops::RangeInclusive;

use super::measures::{Measures, Reading};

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
    /// In ordinary buildings, and the share of scenes that are such.
    ordinary: LogNormal,
    share: f64,
    /// In halls and stylised scenes.
    loose: LogNormal,
    /// In the levels of fast games, where everything is two or three times too large.
    arena: LogNormal,
}

const DOORS: Prior = Prior {
    ordinary: about(2.1, 0.08),
    share: 0.75,
    loose: about(3.0, 0.4),
    arena: about(5.0, 0.55),
};
const RISERS: Prior = Prior {
    ordinary: about(0.175, 0.13),
    share: 0.6,
    loose: about(0.27, 0.4),
    arena: about(0.45, 0.6),
};
const CEILINGS: Prior = Prior {
    ordinary: about(2.55, 0.2),
    share: 0.6,
    loose: about(4.5, 0.55),
    arena: about(7.0, 0.4),
};
const WALLS: Prior = Prior {
    ordinary: about(2.6, 0.15),
    share: 0.4,
    loose: about(5.0, 0.6),
    arena: about(10.0, 0.55),
};
const FURNITURE: Prior = Prior {
    ordinary: about(0.62, 0.3),
    share: 0.5,
    loose: about(1.3, 0.8),
    arena: about(3.0, 0.7),
};
const ACROSS: Prior = Prior {
    ordinary: about(18.0, 1.0),
    share: 0.8,
    loose: about(150.0, 1.4),
    arena: about(90.0, 0.8),
};
/// The share of scenes that are arenas, and of those that have narrow doors.
const ARENAS: f64 = 0.3;
const ARENAS_WITH_NARROW_DOORS: f64 = 0.02;
/// An arena is at least this many times as wide as a storey is high.
const LEAST_ARENA: f64 = 2.5;
/// In metres: steps that the usual body climbs, and storeys and whole scenes that need no excuse.
const CLIMBABLE: RangeInclusive<f64> = 0.1..=0.42;
const STOREYS: RangeInclusive<f64> = 2.2..=30.0;
const YARDS: RangeInclusive<f64> = 0.9..=400.0;
/// The spread of a measure that is not of the thing it was taken for, and the most that any is trusted.
const MISTAKEN: f64 = 1.3;
const MOST_TRUST: f64 = 0.92;
/// No one measure can rule a scale out.
const LEAST_LIKELIHOOD: f64 = 0.002;
/// Scenes are looked for at scales that make them this many metres across, in steps of this ratio.
const SIZES: RangeInclusive<f64> = 1.0..=20_000.0;
const SCALE_STEP: f64 = 1.02;

/// Metres in units that people model in, and how common each is. Some exports are 100 times too small.
const UNITS: [(f64, f64, &str); 7] = [
    (1.0, 0.1, "metres"),
    (0.01, 0.12, "centimetres"),
    (0.001, 0.08, "millimetres"),
    (0.0254, 0.03, "inches"),
    (0.3048, 0.008, "feet"),
    (0.1, 0.008, "decimetres"),
    (100.0, 0.02, "hundreds of metres"),
];
/// How common a scale of no unit is, for each factor of e. Walls alone pin a scale down so loosely
/// that they get less than doorways or steps.
const ARBITRARY_BY_WALLS: f64 = 0.015;
const ARBITRARY_BY_FIXTURES: f64 = 0.06;
/// A scale is sure if it makes doorways, steps or ceilings this many times likelier than chance does.
const CONVINCING: f64 = 2.5;

pub struct ScaleEstimate {
    /// Metres in a file unit.
    pub scale: f64,
    /// The name of that unit, if it has one.
    pub unit: Option<&'static str>,
    /// The logarithm of how much more lifelike the scene is at its best than measures taken at random.
    pub lifelike: f64,
    pub is_sure: bool,
}

#[derive(Clone, Copy)]
enum Style {
    Lifelike,
    Arena,
}

/// A distribution's density, over the logarithm.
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

/// A reading as evidence.
struct Evidence<'a> {
    what: &'static str,
    prior: Prior,
    lengths: &'a [f64],
    trust: f64,
}

impl Evidence<'_> {
    /// About 1 if the lengths are merely of the right order.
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

fn evidence_in(measures: &Measures) -> Vec<Evidence<'_>> {
    // Walls and ceilings say the same thing twice.
    let roofed = measures.ceilings.as_ref().is_some_and(|ceilings| ceilings.trust > 0.5);
    let storey = if roofed {
        ("ceilings", CEILINGS, &measures.ceilings, 1.0)
    } else {
        ("walls", WALLS, &measures.walls, 1.0)
    };
    let all = [
        ("doorways", DOORS, &measures.doors, 1.0),
        ("steps", RISERS, &measures.risers, 1.0),
        storey,
        ("furniture", FURNITURE, &measures.furniture, 0.7),
    ];
    let known = all.into_iter().filter_map(|(what, prior, reading, weight)| {
        let Reading { lengths, trust } = reading.as_ref()?;
        Some(Evidence { what, prior, lengths, trust: trust * weight * MOST_TRUST })
    });
    known.collect()
}

/// What a file says of its scale.
#[derive(Clone, Copy)]
pub struct StatedScale {
    pub scale: f64,
    /// How often it is right.
    pub probability: f64,
    /// The longest side of the scene with its backdrop, in file units.
    pub size: f64,
}

/// `measures` are in file units.
pub fn scale(measures: &Measures, stated: StatedScale) -> ScaleEstimate {
    let evidence = evidence_in(measures);
    let fit = |scale: f64, style| {
        evidence.iter().map(|item| item.likelihood(scale, style)).product::<f64>()
    };
    let styled =
        |scale: f64, style| fit(scale, style) * ACROSS.density(measures.across * scale, style);
    let likelihood = |scale: f64| styled(scale, Style::Lifelike);
    // At no particular scale, an arena cannot be told from a smaller building.
    let is_level = measures.across > LEAST_ARENA * measures.storey;
    let arenas =
        f64::from(is_level) * if measures.narrow_doors { ARENAS_WITH_NARROW_DOORS } else { ARENAS };
    let in_any_style = |scale: f64| likelihood(scale) + arenas * styled(scale, Style::Arena);
    let sizes = std::iter::successors(Some(*SIZES.start()), |size| Some(size * SCALE_STEP));
    let scales = sizes.take_while(|size| SIZES.contains(size)).map(|size| size / measures.across);
    let curve = Vec::from_iter(scales.map(|scale| (scale, likelihood(scale))));
    // The likeliest stretch of scales, rather than a narrow spike.
    let reach = (1.25_f64.ln() / SCALE_STEP.ln()) as usize;
    let fixtures = [&measures.doors, &measures.risers].into_iter().flatten();
    let pinned = fixtures.map(|reading| reading.trust).fold(0.0, f64::max);
    let common = ARBITRARY_BY_WALLS + (ARBITRARY_BY_FIXTURES - ARBITRARY_BY_WALLS) * pinned;
    let stretches = curve.windows(2 * reach + 1).map(|stretch| {
        let mass: f64 = stretch.iter().map(|point| point.1).sum();
        let mean = stretch.iter().map(|point| point.0.ln() * point.1).sum::<f64>() / mass;
        (mean.exp(), common * mass * SCALE_STEP.ln())
    });
    let arbitrary = stretches
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(scale, odds)| (two_figures(scale), odds));
    let units = UNITS.iter().map(|&(scale, share, _)| (scale, share * in_any_style(scale)));
    let rivals = arbitrary.into_iter().chain(units).filter(|rival| rival.0.is_finite());
    let own = (stated.scale, stated.probability * in_any_style(stated.scale));
    let (scale, _) = rivals
        .filter(|_| !is_plausible(measures, stated))
        .fold(own, |best, rival| if rival.1 > best.1 { rival } else { best });
    let unit = UNITS.iter().find(|unit| unit.0 == scale).map(|unit| unit.2);
    let convinces = |item: &Evidence| {
        item.what != "walls"
            && item.what != "furniture"
            && item.likelihood(scale, Style::Lifelike) > CONVINCING
    };
    ScaleEstimate {
        is_sure: evidence.iter().any(convinces),
        scale,
        unit,
        lifelike: fit(scale, Style::Lifelike).max(fit(scale, Style::Arena)).ln(),
    }
}

/// Whether the scene is left as it stands, though another scale may be more lifelike.
fn is_plausible(measures: &Measures, stated: StatedScale) -> bool {
    let trusted = |reading: &Option<Reading>| reading.clone().filter(|reading| reading.trust > 0.5);
    let storey = measures.storey * stated.scale;
    match trusted(&measures.risers) {
        // A level whose steps can be climbed was built for walking, however grand it is.
        Some(Reading { lengths, .. }) => {
            let climbable =
                lengths.iter().filter(|&rise| CLIMBABLE.contains(&(rise * stated.scale)));
            measures.across > LEAST_ARENA * measures.storey
                && STOREYS.contains(&storey)
                && 4 * climbable.count() >= lengths.len()
        }
        // Blocks on a floor can be of any size.
        None => {
            trusted(&measures.doors).or(trusted(&measures.ceilings)).is_none()
                && YARDS.contains(&(stated.size * stated.scale))
                && storey < *STOREYS.end()
        }
    }
}

fn two_figures(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// What speaks for a scale, such as "12.4 m across, with doorways 2.05 m high".
pub fn reasons(measures: &Measures, scale: f64) -> String {
    let telling = evidence_in(measures)
        .into_iter()
        .filter(|item| item.likelihood(scale, Style::Lifelike) > 1.0);
    let heights = telling.filter_map(|item| {
        let lengths = item.lengths.iter().map(|length| length * scale);
        let density = |length: &f64| item.prior.density(*length, Style::Lifelike);
        let likeliest = lengths.max_by(|a, b| density(a).total_cmp(&density(b)))?;
        Some(format!("{} {likeliest:.2} m high", item.what))
    });
    let heights = Vec::from_iter(heights.take(2)).join(" and ");
    let with = if heights.is_empty() { "" } else { ", with " };
    format!("{:.1} m across{with}{heights}", measures.across * scale)
}

/// How much speaks for the axis that these measures took as up. Only differences mean anything.
/// `whole` is the size of the scene with its backdrop.
pub fn uprightness(measures: &Measures, estimate: &ScaleEstimate, whole: glam::DVec3) -> f64 {
    let lies_flat = whole.y < whole.x.min(whole.z) / 4.0;
    // A scene spreads wider than it is tall, has one great floor, and its detail lies low. A tower
    // does not spread, but its plan is more compact than its side.
    let least = f64::MIN_POSITIVE;
    let floor = measures.largest_floor + 0.2 * measures.footprint;
    measures.footprint.max(least).ln()
        + 0.5 * floor.max(least).ln()
        + 2.5 * measures.settled
        + f64::from(lies_flat)
        + 1.1 * (measures.deep / measures.across).max(0.01).ln()
        + 0.3 * estimate.lifelike.clamp(0.0, 6.0)
}
