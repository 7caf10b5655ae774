//! The reach overlay: a flood that runs in the background, and what it found near the body.

use std::time::Instant;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::explore::{Floor, Reach};
use crate::layers::grid::Area;
use crate::settings::Settings;
use crate::stream::{Streamer, World, WorldError};

/// The floor is sampled every `STRIDE` cells, in patches of `PATCH` cells a side.
const STRIDE: i32 = 4;
const PATCH: i32 = 64;
/// This many patches are shown on each side of the body's patch.
const PATCHES_OUT: i32 = 3;
/// Floors are shown this many body heights above and below the feet.
const HEIGHTS_SHOWN: f64 = 3.0;

/// What a flood found near the body, and how many metres apart it was sampled.
pub struct Findings<'a> {
    pub floors: &'a [Floor],
    pub pitch: f64,
    pub falls: &'a [DVec3],
}

pub struct ReachOverlay {
    pub reach: Reach<Streamer>,
    /// The settings that the flood was begun with.
    settings: Settings,
    pub finished: bool,
    /// A point on each stretch where the body can leave the level.
    pub falls: Vec<DVec3>,
    edges: Vec<DVec3>,
    /// The sampled floors, by patch and by storey.
    patches: FxHashMap<(IVec2, i32), Vec<Floor>>,
    floors: Vec<Floor>,
}

impl ReachOverlay {
    pub fn new(world: &World) -> Result<Self, WorldError> {
        let reach = world.reach()?;
        Ok(Self {
            reach,
            settings: *world.settings(),
            finished: false,
            falls: Vec::new(),
            edges: Vec::new(),
            patches: FxHashMap::default(),
            floors: Vec::new(),
        })
    }

    /// Floods, and then samples the floor around the body, until `deadline`. New settings start it afresh.
    pub fn work(&mut self, world: &World, deadline: Instant) -> Result<(), WorldError> {
        if self.settings != *world.settings() {
            *self = Self::new(world)?;
        }
        if !self.finished {
            self.finished = self.reach.work(Some(deadline))?;
            if self.finished {
                self.falls = self.reach.falls();
                self.edges = self.reach.fall_edges().into();
            }
            return Ok(());
        }
        let (feet, height) = (world.feet(), world.settings().height);
        let (here, storey) = (
            Area::around(self.reach.grid().cell_of(feet.xz()), 0).coarsened(PATCH).min,
            (feet.y / height).round(),
        );
        let mut wanted: Vec<_> =
            Area::around(here, PATCHES_OUT).iter().map(|patch| (patch, storey as i32)).collect();
        wanted.sort_by_key(|key| (key.0 - here).length_squared());
        self.patches.retain(|key, _| wanted.contains(key));
        for key in wanted {
            if !self.patches.contains_key(&key) && Instant::now() < deadline {
                let (cells, mut floors) = (Area::around(key.0, 0).refined(PATCH), Vec::new());
                let range = [storey - HEIGHTS_SHOWN, storey + HEIGHTS_SHOWN]
                    .map(|heights| heights * height);
                self.reach.for_each_floor(cells, STRIDE, range, |floor| floors.push(floor))?;
                self.patches.insert(key, floors);
            }
        }
        self.floors = self.patches.values().flatten().copied().collect();
        Ok(())
    }

    pub fn findings(&self) -> Findings<'_> {
        Findings {
            floors: &self.floors,
            pitch: f64::from(STRIDE) * self.settings.cell,
            falls: &self.edges,
        }
    }
}
