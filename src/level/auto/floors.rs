//! Where in the coarse picture a body can stand, and which of those places it can walk between.

use std::collections::VecDeque;

use glam::{DVec3, IVec2};

use super::columns::Columns;
use crate::settings::Settings;

const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// What is over a floor by less than this many metres is its ceiling, and not a sky dome.
const HIGHEST_CEILING: f32 = 15.0;
/// Less headroom than this makes no room, whatever the body.
const LOWEST_CEILING: f32 = 1.4;
/// What a square metre is worth against one of a ground floor indoors.
const UPSTAIRS: f64 = 0.6;
const OUTDOORS: f64 = 0.3;
const ROOF: f64 = 0.03;
const NONE: u32 = u32::MAX;

/// A square with headroom.
pub struct Footing {
    pub square: IVec2,
    pub height: f32,
    /// Metres to the nearest wall or drop.
    pub clearance: f32,
    /// Its area, weighed by how much a visitor wants to be there.
    pub worth: f64,
    pub roofed: bool,
    /// The body's width does not fit here if this is `None`.
    pub region: Option<u32>,
    stretch: usize,
    neighbours: [u32; 4],
}

pub struct Floors<'a> {
    pub columns: &'a Columns,
    pub footings: Vec<Footing>,
    /// The footings of each region that can be walked through.
    pub regions: Vec<Vec<u32>>,
    footing_on: Vec<u32>,
}

impl<'a> Floors<'a> {
    pub fn of(columns: &'a Columns, body: &Settings) -> Self {
        let footing_on = vec![NONE; columns.stretches.len()];
        let mut floors = Self { columns, footings: Vec::new(), regions: Vec::new(), footing_on };
        for square in
            (0..columns.size.y).flat_map(|z| (0..columns.size.x).map(move |x| IVec2::new(x, z)))
        {
            floors.add_footings(square, body.height as f32);
        }
        // Across a large square, a gentle slope rises more than a step.
        floors.link(body.step.max(columns.side) as f32 + f32::EPSILON.sqrt(), body.height as f32);
        floors.measure_clearance();
        floors.flood(body.width() as f32 / 2.0);
        floors
    }

    pub fn point(&self, footing: &Footing) -> DVec3 {
        self.columns.point(footing.square, footing.height)
    }

    pub fn members(&self, region: usize) -> impl Iterator<Item = &Footing> + Clone {
        self.regions[region].iter().map(|&number| &self.footings[number as usize])
    }

    pub fn worth(&self, region: usize) -> f64 {
        self.members(region).map(|footing| footing.worth).sum()
    }

    /// The footing over or under a point, if it is within `slack` metres.
    pub fn footing_at(&self, point: DVec3, slack: f32) -> Option<&Footing> {
        let (square, height) = self.columns.square_of(point);
        let mut footings = self
            .columns
            .at(square)
            .filter_map(|stretch| self.footings.get(self.footing_on[stretch] as usize));
        footings.find(|footing| (footing.height - height).abs() <= slack)
    }

    fn add_footings(&mut self, square: IVec2, body_height: f32) {
        let mut over_a_floor = false;
        for stretch in self.columns.at(square) {
            let own = self.columns.stretches[stretch];
            let headroom = self.columns.ceiling(stretch) - own.high;
            if headroom < LOWEST_CEILING || !own.can_be_stood_on() {
                continue;
            }
            let roofed = headroom < HIGHEST_CEILING;
            let weight = match (roofed, over_a_floor) {
                (true, false) => 1.0,
                (true, true) => UPSTAIRS,
                (false, false) => OUTDOORS,
                (false, true) => ROOF,
            };
            over_a_floor = roofed;
            if headroom < body_height {
                continue;
            }
            self.footing_on[stretch] = self.footings.len() as u32;
            self.footings.push(Footing {
                square,
                height: own.high,
                clearance: f32::INFINITY,
                worth: weight * self.columns.side.powi(2),
                roofed,
                region: None,
                stretch,
                neighbours: [NONE; 4],
            });
        }
    }

    fn link(&mut self, step: f32, body_height: f32) {
        let columns = self.columns;
        for footing in &mut self.footings {
            let ceiling = columns.ceiling(footing.stretch);
            let joins = |&other: &usize| {
                let floor = columns.stretches[other].high;
                (floor - footing.height).abs() <= step
                    && ceiling.min(columns.ceiling(other)) - floor.max(footing.height)
                        >= body_height
            };
            footing.neighbours = WAYS.map(|way| {
                columns
                    .at(footing.square + way)
                    .find(joins)
                    .map_or(NONE, |other| self.footing_on[other])
            });
        }
    }

    /// Spreads inwards from the edges, each footing passing on where the nearest edge is.
    fn measure_clearance(&mut self) {
        let side = self.columns.side as f32;
        let mut pending = VecDeque::new();
        for (number, footing) in self.footings.iter_mut().enumerate() {
            if let Some(way) = footing.neighbours.iter().position(|&other| other == NONE) {
                footing.clearance = side;
                pending.push_back((number, footing.square + WAYS[way]));
            }
        }
        while let Some((number, edge)) = pending.pop_front() {
            for other in self.footings[number].neighbours {
                let Some(footing) = self.footings.get_mut(other as usize) else { continue };
                let clearance = (footing.square - edge).as_vec2().length() * side;
                if clearance + side / 2.0 < footing.clearance {
                    footing.clearance = clearance;
                    pending.push_back((other as usize, edge));
                }
            }
        }
    }

    fn flood(&mut self, radius: f32) {
        for seed in 0..self.footings.len() as u32 {
            let region = self.regions.len() as u32;
            let mut members = Vec::new();
            let mut enter = |footings: &mut [Footing], number: u32| {
                let footing = footings.get_mut(number as usize)?;
                (footing.region.is_none() && footing.clearance > radius).then(|| {
                    footing.region = Some(region);
                    members.push(number);
                    footing.neighbours
                })
            };
            let mut pending = Vec::from_iter(enter(&mut self.footings, seed));
            while let Some(neighbours) = pending.pop() {
                pending.extend(
                    neighbours.into_iter().filter_map(|other| enter(&mut self.footings, other)),
                );
            }
            self.regions.extend((!members.is_empty()).then_some(members));
        }
    }
}
