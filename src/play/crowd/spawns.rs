//! The places where a crowd's bodies are put. They are the places that can be walked to, nearest first.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, IVec3};
use rustc_hash::FxHashSet;

use crate::geometry::Bounds;
use crate::layers::Layers;
use crate::walk::body::Motion;
use crate::walk::part::Part;
use crate::walk::surroundings::Surroundings;
use crate::walk::{Scratch, Walker, room};

/// In body heights: the distance between two places, and the deepest drop that the search follows.
const APART: f64 = 0.4;
const DEEPEST_DROP: f64 = 5.0;
const DIRECTIONS: u32 = 8;
const MOST_PLACES: usize = 30_000;

#[derive(Default)]
pub struct SpawnPoints {
    places: Vec<DVec3>,
    /// The search has looked for neighbours of this many of the places.
    visited: usize,
    seen: FxHashSet<IVec3>,
}

/// What a body can meet: the scene's layers, and the movers with their boxes.
#[derive(Clone, Copy)]
pub struct Obstructions<'a> {
    pub layers: &'a [Layers],
    pub movers: &'a [(Bounds, Part)],
}

impl<'a> Obstructions<'a> {
    /// The level, with the movers that are within `reach` metres of the feet. `near` is filled with those
    /// movers.
    #[inline]
    pub fn around(self, feet: DVec3, reach: DVec3, near: &'a mut Vec<Part>) -> Surroundings<'a> {
        let space = Bounds::around(feet, reach);
        near.clear();
        near.extend(self.movers.iter().filter(|mover| mover.0.touches(space)).map(|mover| mover.1));
        Surroundings { layers: self.layers, near }
    }
}

impl SpawnPoints {
    /// The search spreads from all of `origins` at once.
    pub fn around(
        origins: impl IntoIterator<Item = DVec3>,
        mut body: Walker,
        level: &Layers,
        scratch: &mut Scratch,
    ) -> Self {
        let (mut spawn_points, height) = (Self::default(), body.settings().height);
        let mut collider = body.controller(Surroundings::still(level), scratch).0.collider;
        for origin in origins {
            let floor = room::floor_below(&mut collider, origin, DEEPEST_DROP * height);
            floor.into_iter().for_each(|feet| spawn_points.add(feet, height));
        }
        spawn_points
    }

    pub fn is_complete(&self) -> bool {
        self.visited == self.places.len() || self.places.len() >= MOST_PLACES
    }

    /// Looks for the neighbours of at most `places` more places.
    pub fn search(
        &mut self,
        places: usize,
        mut body: Walker,
        obstructions: Obstructions,
        scratch: &mut Scratch,
    ) {
        let (height, mut near) = (body.settings().height, Vec::new());
        let reach = DVec3::splat(height + body.settings().width()).with_y(DEEPEST_DROP * height);
        for _ in 0..places {
            let Some(&from) = self.places.get(self.visited) else { return };
            self.visited += 1;
            let mut controller =
                body.controller(obstructions.around(from, reach, &mut near), scratch).0;
            for way in 0..DIRECTIONS {
                // The directions are turned for each place, so that a gap missed from one place is found
                // from the next.
                let angle = TAU * f64::from(way) / f64::from(DIRECTIONS) + self.visited as f64;
                let mut motion = Motion::standing(from);
                controller.travel(&mut motion, DVec2::from_angle(angle) * APART * height);
                let floor =
                    room::floor_below(&mut controller.collider, motion.feet, DEEPEST_DROP * height);
                floor.into_iter().for_each(|feet| self.add(feet, height));
            }
        }
    }

    /// Near places are a little likelier, so that the player can see even a small crowd.
    pub fn pick(&self, random: &mut fastrand::Rng) -> Option<DVec3> {
        self.places.get((random.f64().powi(2) * self.places.len() as f64) as usize).copied()
    }

    fn add(&mut self, feet: DVec3, height: f64) {
        if self.seen.insert((feet / (APART * height)).floor().as_ivec3()) {
            self.places.push(feet);
        }
    }
}
