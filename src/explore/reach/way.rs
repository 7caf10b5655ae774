//! The shortest way to a point.

use glam::{DVec3, Vec3Swizzles};

use super::Reach;
use super::marks::Mark;
use super::paths::Graph;
use super::route::{Leg, drive};
use super::zones::{Link, Passage};
use crate::explore::measure::{Obstacles, Opening, narrowest};
use crate::layers::grid::{Area, to_units};
use crate::play::TileSupply;
use crate::play::route::Route;

/// A path is straightened this many times, from each end in turn. Each time brings its bends nearer
/// to the corners that they go round.
const STRAIGHTENINGS: usize = 4;
/// In metres: a point may be given this far under its floor.
const MOST_SUNK: f64 = 0.5;
/// In metres: a wider place is not measured.
const WIDEST: f64 = 25.0;
/// In metres: a width or a height that misses by this much is rounding.
const ROUNDING: f64 = 0.001;

pub struct Way {
    /// In metres, without what a lift or a teleporter saves.
    pub length: f64,
    /// `None` if the way goes between no two obstacles.
    pub narrowest: Option<Opening>,
    /// It has no settings yet.
    pub route: Route,
    /// The places where the route could not walk on, and puts the body down with `at`.
    pub skips: usize,
    /// The stretches that are walked, each as the feet along it.
    pub trails: Vec<Vec<DVec3>>,
}

impl<S: TileSupply> Reach<S> {
    /// The shortest way from the start to `point`, or `None` if the body does not get there.
    pub fn way_to(&mut self, point: DVec3) -> Result<Option<Way>, S::Error> {
        let Some(legs) = self.legs_to(point) else { return Ok(None) };
        let (settings, start) = (*self.settings(), self.flood.game.start);
        let mut way = drive(&mut self.flood.tiles, &self.flood.game, start, &legs)?;
        let index = self.flood.tiles.scene().stage.index();
        let band = settings.step + ROUNDING..settings.height - ROUNDING;
        let obstacles = &Obstacles { band, drop: settings.drop };
        let ranges = std::iter::successors(Some(2.0 * settings.width()), |range| Some(2.0 * range));
        way.narrowest = ranges.take_while(|&range| range < 2.0 * WIDEST).find_map(|range| {
            let openings = way
                .trails
                .iter()
                .filter_map(|it| narrowest(index, it, obstacles, range.min(WIDEST)));
            openings.min_by(|a, b| a.width.total_cmp(&b.width))
        });
        Ok(Some(way))
    }

    /// The reached place that is nearest to a point, if the body there covers the floor under the point.
    fn mark_near(&self, point: DVec3) -> Option<Mark> {
        let (marks, body) = (&self.flood.marks, self.settings());
        let index = self.flood.tiles.scene().stage.index();
        let floor = index.cast(point + DVec3::Y * MOST_SUNK, DVec3::NEG_Y, MOST_SUNK + body.height);
        let point = floor.map_or(point, |hit| point + DVec3::Y * (MOST_SUNK - hit.distance));
        let range = body.width() / 2.0 + 2.0 * body.cell;
        let around = Area::around(marks.grid.cell_of(point.xz()), (range / body.cell) as i32);
        // The feet are on the highest floor under the body, which may be a slope or a stair.
        let rise = body.step + range * body.slope.to_radians().tan();
        let [low, high] = [point.y - body.step, point.y + 2.0 * rise].map(to_units);
        let near = around.iter().flat_map(|cell| marks.between(cell, low, high));
        let mut near = Vec::from_iter(near.filter(|&mark| marks.zone(mark) < self.reached_zones()));
        near.sort_by_cached_key(|&mark| to_units(marks.feet(mark).distance(point)));
        near.into_iter().find(|&mark| {
            let waist = marks.feet(mark) + DVec3::Y * body.height / 2.0;
            let over_point = point.with_y(waist.y);
            waist.distance(over_point) <= range && index.is_clear(waist, over_point)
        })
    }

    fn legs_to(&self, point: DVec3) -> Option<Vec<Leg>> {
        let (flood, end) = (&self.flood, self.mark_near(point)?);
        let graph = Graph::new(&flood.marks, flood.zones.links.iter());
        // The first link is the start's, which may be a drop.
        let start = flood.marks.at(flood.zones.links.first()?.to)?;
        let (first, goal) = (graph.node_of(start), graph.node_of(end));
        let has_short_cuts = flood.zones.links.iter().any(|link| link.passage == Passage::Thrown);
        let guide = |node| match has_short_cuts {
            true => 0.0,
            false => graph.feet(node).xz().distance(graph.feet(goal).xz()) as f32,
        };
        let length = |link: &Link| match link.passage {
            Passage::Thrown => self.settings().width() as f32,
            _ => (link.from.distance(link.to) + self.settings().cell) as f32,
        };
        let paths = graph.paths([first].into_iter(), |_, _| 0.0, length, (Some(goal), guide));
        paths.lengths[goal as usize].is_finite().then_some(())?;
        let mut nodes = Vec::from_iter(paths.back_from(goal));
        nodes.reverse();
        let (mut legs, mut stretch) = (Vec::new(), vec![start, graph.nodes[first as usize]]);
        let walk = |stretch| {
            straightened(&graph, stretch).into_iter().map(|it| Leg::To(flood.marks.feet(it)))
        };
        for pair in nodes.windows(2) {
            if let Some(&link) = graph.link_between(pair[0], pair[1]) {
                stretch.extend(flood.marks.at(link.from));
                legs.extend(walk(std::mem::replace(
                    &mut stretch,
                    Vec::from_iter(flood.marks.at(link.to)),
                )));
                legs.push(Leg::Link(link));
            }
            stretch.push(graph.nodes[pair[1] as usize]);
        }
        stretch.push(end);
        legs.extend(walk(stretch));
        Some(legs)
    }
}

/// The marks on the straight line from one mark to another, without the first, if all its cells have one.
fn line(graph: &Graph, from: Mark, to: Mark) -> Option<Vec<Mark>> {
    let (offset, mut here) = (to.cell() - from.cell(), from);
    let steps = offset.abs().max_element();
    let marks = (1..=steps).map(|step| {
        let cell = (offset.as_dvec2() * f64::from(step) / f64::from(steps)).round().as_ivec2();
        here = graph.beside(here, from.cell() + cell)?;
        Some(here)
    });
    marks.collect::<Option<Vec<_>>>().filter(|marks| marks.last().is_none_or(|&last| last == to))
}

/// The bends of a path, with its two ends, once it has been pulled tight.
fn straightened(graph: &Graph, mut path: Vec<Mark>) -> Vec<Mark> {
    let mut bends = Vec::new();
    for _ in 0..STRAIGHTENINGS {
        path.reverse();
        let (mut at, mut tight) = (0, vec![path[0]]);
        bends = vec![path[0]];
        while at + 1 < path.len() {
            // The line is made longer by strides that double, and then by strides that halve.
            let (mut seen, mut stride, mut grows) = (at + 1, 1, true);
            while stride > 0 {
                let is_clear =
                    path.get(seen + stride).is_some_and(|&to| line(graph, path[at], to).is_some());
                seen += if is_clear { stride } else { 0 };
                grows &= is_clear;
                stride = if grows { 2 * stride } else { stride / 2 };
            }
            tight.extend(line(graph, path[at], path[seen]).unwrap_or(vec![path[seen]]));
            bends.push(path[seen]);
            at = seen;
        }
        path = tight;
    }
    bends
}
