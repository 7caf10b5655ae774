//! Ten thousand bodies all over a level, stepped on one core.

use std::time::Instant;

use glam::DVec3;
use zwalk::internals::{Format, TileSupply, Workspace, World, area_normal};
use zwalk::{Walker, Wish};

use crate::levels::{Pace, SPEED};
use crate::support::wander;

const BODIES: usize = 10_000;
/// Ticks before any is timed, in which the bodies find their walls.
const WARM_UP: usize = 120;
/// One body in this many is also timed alone.
const SINGLED: usize = 40;

pub struct Multitude {
    bodies: Vec<Walker>,
    starts: Vec<DVec3>,
    wanderings: Vec<Box<dyn Iterator<Item = Wish>>>,
    one_core: rayon::ThreadPool,
}

impl Multitude {
    /// Each body has its own place and its own seeded wishes.
    pub fn new(world: &mut World) -> Self {
        world.tiles.require_all().unwrap();
        let starts = places(world);
        let wandering = |seed| Box::new(wander(seed, SPEED, false)) as Box<_>;
        let mut all = Self {
            bodies: starts
                .iter()
                .map(|&at| Walker::new(world.settings(), at.into()).unwrap())
                .collect(),
            starts,
            wanderings: (0..BODIES as u64).map(wandering).collect(),
            one_core: rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap(),
        };
        all.walk(world, WARM_UP);
        all
    }

    /// Choosing wishes, and bringing back bodies that fall out of the level, is not timed.
    pub fn walk(&mut self, world: &World, ticks: usize) -> Pace {
        let (layers, mut pace) = (world.layers(), Pace::default());
        for _ in 0..ticks {
            let wishes: Vec<_> = self.wanderings.iter_mut().filter_map(Iterator::next).collect();
            let bodies = &mut self.bodies;
            let time = self.one_core.install(|| {
                let began = Instant::now();
                Walker::tick_many(bodies, layers, |number, _| wishes[number]);
                began.elapsed()
            });
            pace += Pace { nanoseconds: time.as_nanos() as f64, metres: 0.0, ticks: BODIES };
            for (body, &start) in self.bodies.iter_mut().zip(&self.starts) {
                if body.position()[1] < world.stage.bottom {
                    body.set_position(start.into());
                }
            }
        }
        pace
    }

    /// Copies of some of the bodies take their ticks one after another, as lone bodies do. They are on the
    /// crowd's own ground, which may be rougher than that of the lone walk.
    pub fn walk_singly(&self, world: &World, seed: u64) -> Pace {
        let mut pace = Pace::default();
        for (mut body, own) in
            self.bodies.iter().copied().zip(seed * BODIES as u64..).step_by(SINGLED)
        {
            let wishes = Vec::from_iter(wander(own, SPEED, false).take(WARM_UP));
            let began = Instant::now();
            wishes.into_iter().for_each(|wish| body.tick(world.layers(), wish));
            let nanoseconds = began.elapsed().as_nanos() as f64;
            pace += Pace { nanoseconds, metres: 0.0, ticks: WARM_UP };
            std::hint::black_box(body);
        }
        pace
    }
}

/// Places to stand, spread evenly over the floors' area. The outside of a map's roof is left out.
fn places(world: &World) -> Vec<DVec3> {
    let (scene, stage, mut game) = (world.tiles.scene(), &world.stage, world.game.clone());
    let (triangles, mut area) = (Vec::from_iter(stage.index().triangles()), 0.0);
    let areas = Vec::from_iter(triangles.iter().map(|corners| {
        area += area_normal(corners).y.max(0.0);
        area
    }));
    let (mut random, mut work) = (fastrand::Rng::with_seed(2), Workspace::new(scene));
    let tries = std::iter::repeat_with(|| {
        let share = random.f64() * area;
        let [a, b, c] = triangles[areas.partition_point(|&sum| sum < share)];
        let point = a.lerp(b.lerp(c, random.f64()), random.f64().sqrt());
        let feet = game.stand_at(scene, &mut work, point).unwrap()?;
        let waist = feet + DVec3::Y * world.settings().height / 2.0;
        let is_indoors = || stage.index().cast(waist, DVec3::Y, 1000.0).is_some();
        let is_map = stage.level.format == Format::Map && !stage.level.files.is_empty();
        (!stage.solids().contain(waist) && (!is_map || is_indoors())).then_some(feet)
    });
    tries.flatten().take(BODIES).collect()
}
