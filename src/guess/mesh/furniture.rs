//! Finding tables, counters, seats and beds by their shape alone, at any scale. Unless they say
//! otherwise, lengths are shares of the top's height over the floor.

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::plan::{Reaches, WAYS, way};
use crate::geometry::{area_normal, centroid};
use crate::guess::kinds::{BEDS, COUNTERS, Kind, SEATS, TABLES};
use crate::guess::measures::Sighting;
use crate::guess::rays::{RayHit, Rays};
use crate::guess::samples::sample;

/// The most faces that are tried as tops, and the most tops that are measured.
const SEEDS: usize = 2500;
const TOPS: usize = 150;
/// The floor under a top is looked for among this many faces.
const FACES_DEEP: usize = 24;
/// A face is tried as a top if its normal's Y is more than this, which lets in a cushion.
const SOFT: f64 = 0.9;
/// A top's edge is looked for in steps of this length, as far as this.
const PACE: f64 = 0.1;
const FARTHEST: f64 = 3.5;
/// A cushion or a blanket rises and falls by up to this much.
const RUMPLE: f64 = 0.12;
/// Whatever is still there at this height is a wall, and not the back of a seat.
const OVER_BACKS: f64 = 3.2;
/// A top that is lower than this share of a storey is a skirting or a book.
const LEAST_TOP: f64 = 0.04;
/// Furniture has its top at these shares of a storey. What is lower or higher counts for less.
const USUAL_TOPS: Range<f64> = 0.1..0.6;

/// `storey` is the height of the scene's rooms or walls.
pub fn find(rays: &Rays, storey: f64) -> Vec<Sighting> {
    let level = rays.triangles().filter_map(|corners| {
        let (normal, area) = area_normal(&corners).normalize_and_length();
        (normal.y.abs() > SOFT).then(|| (centroid(&corners), area.sqrt()))
    });
    let mut seeds = sample(level.collect(), SEEDS);
    seeds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let raised = seeds.par_iter().filter_map(|seed| Spot::at(rays, seed.0, LEAST_TOP * storey));
    let mut apart = Vec::<(Spot, f64)>::new();
    for spot in raised.collect::<Vec<_>>() {
        if !apart.iter().any(|other| other.0.is_within(0.6, spot)) {
            apart.push((spot, spot.height));
        }
    }
    let spots = sample(apart, TOPS);
    let mut tops = Vec::<Top>::new();
    for top in spots.par_iter().filter_map(|spot| Top::round(spot.0)).collect::<Vec<_>>() {
        if !tops.iter().any(|other| other.middle.is_within(other.length / 2.0, top.middle)) {
            tops.push(top);
        }
    }
    tops.par_iter().filter_map(|top| top.sighting(storey)).collect()
}

/// A point of a level face that stands over a floor.
#[derive(Clone, Copy)]
struct Spot<'a> {
    rays: &'a Rays<'a>,
    at: DVec3,
    /// In the file's units.
    height: f64,
}

impl<'a> Spot<'a> {
    fn at(rays: &'a Rays, at: DVec3, least: f64) -> Option<Self> {
        let headroom = rays.range(at + DVec3::Y * least / 100.0, DVec3::Y, f64::MAX);
        let below =
            (headroom > least).then(|| rays.pierce(at, DVec3::NEG_Y, f64::MAX, FACES_DEEP))?;
        let level = below.iter().filter(|hit| hit.is_level() && hit.distance > least);
        let mut depths = Vec::from_iter(level.map(|hit| hit.distance));
        depths.dedup_by(|a, b| *a < *b * 1.03);
        // A floor lies open round the thing. The bottom of a drawer does not.
        let is_over_floor = |spot: &Self| {
            let ring = (0..WAYS).map(|number| way(number) * [1.5, 3.0][number % 2]);
            ring.filter(|&out| (spot.range(out, 2.0, DVec3::NEG_Y, 2.1) - 2.0).abs() < 0.06)
                .nth(2)
                .is_some()
        };
        let spots = depths.into_iter().map(|height| Self { rays, at, height });
        spots.take_while(|spot| headroom > 0.3 * spot.height).take(6).find(is_over_floor)
    }

    fn is_within(self, distance: f64, other: Self) -> bool {
        let apart = (other.at - self.at) / self.height;
        apart.length() < distance && apart.y.abs() < RUMPLE
    }

    /// The point that is `out` from this one in plan, and `rise` over the floor.
    fn point(self, out: DVec3, rise: f64) -> DVec3 {
        self.at + (out + DVec3::Y * (rise - 1.0)) * self.height
    }

    fn range(self, out: DVec3, rise: f64, direction: DVec3, limit: f64) -> f64 {
        self.rays.range(self.point(out, rise), direction, limit * self.height) / self.height
    }

    /// The top, if it goes on as far as this.
    fn top_at(self, out: DVec3) -> Option<RayHit> {
        let from = self.point(out, 1.0 + RUMPLE);
        self.rays.cast(from, DVec3::NEG_Y, 2.0 * RUMPLE * self.height)
    }

    fn reaches(self) -> Reaches {
        Reaches(std::array::from_fn(|number| {
            let mut outs = (1..(FARTHEST / PACE) as u32).map(|pace| f64::from(pace) * PACE);
            let past = outs.find(|&out| self.top_at(way(number) * out).is_none());
            past.map_or(FARTHEST, |out| out - PACE / 2.0)
        }))
    }
}

struct Top<'a> {
    middle: Spot<'a>,
    reaches: Reaches,
    width: f64,
    length: f64,
}

impl<'a> Top<'a> {
    fn round(spot: Spot<'a>) -> Option<Self> {
        let first = spot.reaches();
        let off: DVec3 = (0..WAYS).map(|number| way(number) * first.towards(number)).sum();
        let off = off * 2.0 / WAYS as f64;
        let rise = RUMPLE * spot.height - spot.top_at(off)?.distance;
        let middle =
            Spot { at: spot.point(off, 1.0) + DVec3::Y * rise, height: spot.height + rise, ..spot };
        let reaches = middle.reaches();
        let (width, length) = reaches.width_and_length();
        (0.55..5.5).contains(&width).then_some(Self { middle, reaches, width, length })
    }

    /// The share of directions that pass a test. It is given the direction and the distance to the edge.
    fn share(&self, test: impl Fn(DVec3, f64) -> bool) -> f64 {
        let passing = (0..WAYS).filter(|&number| test(way(number), self.reaches.towards(number)));
        passing.count() as f64 / WAYS as f64
    }

    /// Whether someone could stand past this edge, and reach over it.
    fn is_open_edge(&self, towards: DVec3, edge: f64) -> bool {
        let (spot, past) = (self.middle, edge + 0.3);
        spot.range(DVec3::ZERO, 1.0 + 2.0 * RUMPLE, towards, past + 0.1) > past
            && (0.9..1.1).contains(&spot.range(towards * past, 1.0, DVec3::NEG_Y, 1.2))
    }

    /// The height of a back that runs along one whole side, across from an open edge.
    fn back(&self) -> Option<f64> {
        let spot = self.middle;
        let back_towards = |number: usize| {
            let (edge, front) = (self.reaches.towards(number), number + WAYS / 2);
            let is_met = |side: f64, rise: f64| {
                let out = way(number + WAYS / 4) * side * self.reaches.span(number + WAYS / 4);
                let wall = spot.range(out, OVER_BACKS, way(number), edge + 0.8);
                (0.5 * edge..wall - 0.1).contains(&spot.range(out, rise, way(number), edge + 0.8))
            };
            let is_backed = |side: f64| [1.4, 1.55, 1.7].iter().any(|&rise| is_met(side, rise));
            let is_seat = self.reaches.span(number) < 1.3 * self.width
                && self.is_open_edge(way(front), self.reaches.towards(front))
                && [0.0, -0.33, 0.33].into_iter().all(is_backed);
            let mut rises =
                (14..31).rev().map(|tenths| f64::from(tenths) / 10.0).filter(|_| is_seat);
            rises.find(|&rise| is_met(0.0, rise) || is_met(0.33, rise))
        };
        (0..WAYS).filter_map(back_towards).reduce(f64::max)
    }

    /// What it is by its proportions, and how much it is like that.
    fn kind(&self) -> Option<(Kind, f64)> {
        let Self { middle: spot, width, length, .. } = *self;
        let has_sky = |out: DVec3| spot.range(out, 1.0 + RUMPLE, DVec3::Y, 1.0) > 0.9;
        let in_view = self.share(|towards, edge| has_sky(towards * edge * 0.7));
        // A shelf is covered, and a ledge has no room before it.
        if in_view < 0.2 || self.share(|towards, edge| self.is_open_edge(towards, edge)) < 0.1 {
            return None;
        }
        // A desk with a shelf on it has a back too, but is shallower than a bench.
        let is_seat_shaped = (0.7..2.0).contains(&width) && (width > 1.0 || length < 1.7);
        if is_seat_shaped && self.back().is_some_and(|back| (1.55..2.75).contains(&back)) {
            return Some((SEATS, 1.0));
        }
        let is_flat = |out: DVec3| spot.top_at(out).is_some_and(|hit| hit.normal.y.abs() > 0.9999);
        if self.share(|towards, edge| is_flat(towards * edge * 0.7)) < 0.6 {
            // A boulder is as low and uneven as a bed, but is neither level nor square.
            let is_level = |out: DVec3| spot.top_at(out).is_some_and(|hit| hit.is_level());
            let is_bed = (1.7..4.6).contains(&width)
                && (width.max(3.0)..6.0).contains(&length)
                && self.share(|towards, edge| is_level(towards * edge * 0.7)) > 0.6
                && self.reaches.area() > 0.85 * width * length;
            return is_bed.then_some((BEDS, 0.7));
        }
        let has_gap =
            |towards, edge: f64| spot.range(DVec3::ZERO, 0.45, towards, edge + 0.3) > edge + 0.2;
        let is_table = (0.65..2.0).contains(&width)
            && (1.0..6.5).contains(&length)
            && self.share(has_gap) > 0.15;
        match (is_table, width < 1.3 && length > 1.3) {
            _ if in_view < 0.5 => None,
            (true, _) => Some((TABLES, 1.0)),
            (false, is_counter) => is_counter.then_some((COUNTERS, 0.5)),
        }
    }

    fn sighting(&self, storey: f64) -> Option<Sighting> {
        let ((kind, likeness), height) = (self.kind()?, self.middle.height);
        let share = height / storey;
        let fits_room = (share / USUAL_TOPS.start).min(USUAL_TOPS.end / share).min(1.0).powi(2);
        let length = if kind.is_long { self.length * height } else { height };
        Some(Sighting { kind, length, likeness: likeness * fits_room })
    }
}
