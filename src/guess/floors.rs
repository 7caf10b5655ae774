//! The floor plan: where in the `Columns` a body can stand, and the regions that it can walk through.

use std::collections::VecDeque;

use glam::{DVec2, DVec3, IVec2};

use super::columns::Columns;
use super::mesh::doorways::Doorway;
use crate::settings::Settings;

const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// Anything less than this many metres over a floor is its ceiling. Anything higher is a sky dome.
const HIGHEST_CEILING: f32 = 15.0;
/// A space with less headroom than this, in metres, is no room, unless the body itself is lower.
const LOWEST_CEILING: f32 = 1.4;
/// What a square metre of each kind of floor is worth. One on a ground floor indoors is worth 1.
const UPSTAIRS: f64 = 0.6;
const OUTDOORS: f64 = 0.3;
const ROOF: f64 = 0.03;
const ATTIC: f64 = 0.25;
/// Open ground is never worth more than this many square metres indoors, so a lawn cannot outweigh its house.
const MOST_OUTDOORS: f64 = 45.0;
/// The floor on each side of a doorway is looked for at these distances, and within this height of
/// the doorway's foot. They are metres.
const APPROACHES: [f64; 3] = [0.45, 0.6, 0.8];
const THRESHOLD: f32 = 0.4;
const NONE: u32 = u32::MAX;

/// A square with headroom.
pub struct FloorSquare {
    pub square: IVec2,
    pub height: f32,
    /// Metres to the nearest wall or drop.
    pub clearance: f32,
    /// Its area, weighed by how much a visitor wants to be there.
    pub worth: f64,
    pub roofed: bool,
    /// This is `None` if the body is too wide to stand here.
    pub region: Option<u32>,
    /// The height of the ground floor under this one. A ground floor has its own height here.
    bottom: f32,
    stretch: usize,
    neighbours: [u32; 4],
}

pub struct Floors<'a> {
    pub columns: &'a Columns,
    /// The clearance that the body needs.
    pub radius: f32,
    pub squares: Vec<FloorSquare>,
    /// The squares of each region that can be walked through.
    pub regions: Vec<Vec<u32>>,
    /// For each stretch of the columns, the number of the square on top of it.
    floor_on: Vec<u32>,
}

impl<'a> Floors<'a> {
    /// The body keeps `ease` metres from walls and drops, and twice that from ceilings.
    pub fn of(columns: &'a Columns, body: &Settings, ease: f64) -> Self {
        let radius = (body.width() / 2.0 + ease) as f32;
        let height = (body.height + 2.0 * ease) as f32;
        let floor_on = vec![NONE; columns.stretches.len()];
        let mut floors =
            Self { columns, radius, squares: Vec::new(), regions: Vec::new(), floor_on };
        for square in
            (0..columns.size.y).flat_map(|z| (0..columns.size.x).map(move |x| IVec2::new(x, z)))
        {
            floors.add_squares(square, height);
        }
        // Across a large square, a gentle slope rises more than a step.
        floors.link(body.step.max(columns.side) as f32 + f32::EPSILON.sqrt(), height);
        floors.measure_clearance();
        floors.flood(radius);
        floors
    }

    pub fn point(&self, floor: &FloorSquare) -> DVec3 {
        self.columns.point(floor.square, floor.height)
    }

    pub fn members(&self, region: usize) -> impl Iterator<Item = &FloorSquare> + Clone {
        self.regions[region].iter().map(|&number| &self.squares[number as usize])
    }

    pub fn worth(&self, region: usize) -> f64 {
        self.members(region).map(|floor| floor.worth).sum()
    }

    /// A region's worth as a place to begin. A roof counts as a hill if the region leads down to the
    /// ground beside it, and an upper floor counts as an attic if the region has no way down.
    pub fn appeal(&self, region: usize) -> f64 {
        let members = self.members(region);
        let lowest = members.clone().map(|floor| floor.height).fold(f32::MAX, f32::min);
        let comes_down = |floor: &FloorSquare| floor.bottom > lowest - LOWEST_CEILING;
        let area = self.columns.side.powi(2);
        let weights = |floor: &FloorSquare| match (floor.roofed, comes_down(floor)) {
            (false, true) => DVec2::Y * OUTDOORS * area,
            (false, false) => DVec2::Y * floor.worth,
            (true, false) => DVec2::X * ATTIC * area,
            (true, true) => DVec2::X * floor.worth,
        };
        let [indoors, outdoors] = members.map(weights).sum::<DVec2>().to_array();
        indoors + outdoors / (1.0 + outdoors / MOST_OUTDOORS)
    }

    /// The regions before and behind a doorway.
    pub fn sides_of(&self, doorway: &Doorway) -> Option<[u32; 2]> {
        let region = |way: f64| {
            let mut places =
                APPROACHES.iter().map(|depth| doorway.foot + doorway.normal * way * depth);
            places.find_map(|place| self.floor_at(place, THRESHOLD)?.region)
        };
        Some([region(1.0)?, region(-1.0)?])
    }

    /// The floor over or under a point, if it is within `slack` metres.
    fn floor_at(&self, point: DVec3, slack: f32) -> Option<&FloorSquare> {
        let (square, height) = self.columns.square_of(point);
        let mut squares = self
            .columns
            .at(square)
            .filter_map(|stretch| self.squares.get(self.floor_on[stretch] as usize));
        squares.find(|floor| (floor.height - height).abs() <= slack)
    }

    fn add_squares(&mut self, square: IVec2, body_height: f32) {
        let mut bottom = None;
        for stretch in self.columns.at(square) {
            let own = self.columns.stretches[stretch];
            let headroom = self.columns.ceiling(stretch) - own.high;
            if headroom < LOWEST_CEILING.min(body_height) || !own.can_be_stood_on() {
                continue;
            }
            let roofed = headroom < HIGHEST_CEILING;
            let weight = match (roofed, bottom.is_some()) {
                (true, false) => 1.0,
                (true, true) => UPSTAIRS,
                (false, false) => OUTDOORS,
                (false, true) => ROOF,
            };
            let lowest = bottom.unwrap_or(own.high);
            bottom = roofed.then_some(lowest);
            if headroom < body_height {
                continue;
            }
            self.floor_on[stretch] = self.squares.len() as u32;
            self.squares.push(FloorSquare {
                square,
                height: own.high,
                clearance: f32::INFINITY,
                worth: weight * self.columns.side.powi(2),
                roofed,
                region: None,
                bottom: lowest,
                stretch,
                neighbours: [NONE; 4],
            });
        }
    }

    fn link(&mut self, step: f32, body_height: f32) {
        let columns = self.columns;
        for floor in &mut self.squares {
            let ceiling = columns.ceiling(floor.stretch);
            let joins = |&other: &usize| {
                let there = columns.stretches[other].high;
                (there - floor.height).abs() <= step
                    && ceiling.min(columns.ceiling(other)) - there.max(floor.height) >= body_height
            };
            floor.neighbours = WAYS.map(|way| {
                columns
                    .at(floor.square + way)
                    .find(joins)
                    .map_or(NONE, |other| self.floor_on[other])
            });
        }
    }

    /// Works inwards from the edges. Each square tells its neighbours where its nearest edge is.
    fn measure_clearance(&mut self) {
        let side = self.columns.side as f32;
        let mut pending = VecDeque::new();
        for (number, floor) in self.squares.iter_mut().enumerate() {
            if let Some(way) = floor.neighbours.iter().position(|&other| other == NONE) {
                floor.clearance = side;
                pending.push_back((number, floor.square + WAYS[way]));
            }
        }
        while let Some((number, edge)) = pending.pop_front() {
            for other in self.squares[number].neighbours {
                let Some(floor) = self.squares.get_mut(other as usize) else { continue };
                let clearance = (floor.square - edge).as_vec2().length() * side;
                if clearance + side / 2.0 < floor.clearance {
                    floor.clearance = clearance;
                    pending.push_back((other as usize, edge));
                }
            }
        }
    }

    fn flood(&mut self, radius: f32) {
        for seed in 0..self.squares.len() as u32 {
            let region = self.regions.len() as u32;
            let mut members = Vec::new();
            let mut enter = |squares: &mut [FloorSquare], number: u32| {
                let floor = squares.get_mut(number as usize)?;
                (floor.region.is_none() && floor.clearance > radius).then(|| {
                    floor.region = Some(region);
                    members.push(number);
                    floor.neighbours
                })
            };
            let mut pending = Vec::from_iter(enter(&mut self.squares, seed));
            while let Some(neighbours) = pending.pop() {
                pending.extend(
                    neighbours.into_iter().filter_map(|other| enter(&mut self.squares, other)),
                );
            }
            self.regions.extend((!members.is_empty()).then_some(members));
        }
    }
}
