//! Lists of what is near the body, which are kept until the body leaves the zone that they cover.

use glam::DVec3;

use super::machinery::Machinery;
use super::scene::{MissingTile, Scene};
use crate::geometry::Bounds;
use crate::walk::part::Part;
use crate::walk::surroundings::Surroundings;
use crate::walk::{Scratch, TICK, tick};

/// The zone that is made ready reaches this many metres past what a step needs.
const LOOK_AHEAD: f64 = 3.0;

/// Working memory for stepping games: one for each thread. No result depends on what is in it.
pub struct Workspace {
    /// The machines, liquids and ladders that reach into `zone`, by their numbers.
    pub(super) machines: Vec<usize>,
    pub(super) liquids: Vec<usize>,
    pub(super) ladders: Vec<usize>,
    /// The parts that the body could touch in this step, in the order of their models.
    pub(super) parts: Vec<Part>,
    pub(super) scratch: Scratch,
    /// The space that the lists cover. All its tiles were captured in this `revision` of the scene.
    zone: Bounds,
    revision: u64,
}

impl Workspace {
    /// The lists get enough capacity that no tick on `scene` allocates.
    pub fn new(scene: &Scene) -> Self {
        let level = &scene.stage.level;
        Self {
            machines: Vec::with_capacity(level.machines.len()),
            liquids: Vec::with_capacity(level.scenario.liquids.len()),
            ladders: Vec::with_capacity(level.scenario.ladders.len()),
            parts: Vec::with_capacity(level.models.len()),
            scratch: Scratch::default(),
            zone: Bounds::EMPTY,
            revision: 0,
        }
    }

    /// Makes sure that all in `needed` is captured and listed.
    #[inline]
    pub(super) fn make_ready(&mut self, scene: &Scene, needed: Bounds) -> Result<(), MissingTile> {
        if self.covers(scene, needed) {
            return Ok(());
        }
        self.survey(
            scene,
            needed.grown(DVec3::splat(LOOK_AHEAD.min(scene.level().grid.tile_size()))),
        )
    }

    #[inline]
    pub fn covers(&self, scene: &Scene, needed: Bounds) -> bool {
        self.revision == scene.revision() && self.zone.encloses(needed)
    }

    /// Lists all that is in `zone`, so that later steps inside the zone need no new lists.
    #[inline(never)]
    pub fn survey(&mut self, scene: &Scene, zone: Bounds) -> Result<(), MissingTile> {
        scene.holds(zone.grown(DVec3::splat(tick::sight(&scene.settings)).with_y(0.0)))?;
        let stage = &scene.stage;
        list_within(zone, stage.reaches.iter().copied(), &mut self.machines);
        list_within(zone, stage.pools.iter().copied(), &mut self.liquids);
        let ladders = stage.level.scenario.ladders.iter().map(|ladder| ladder.bounds);
        list_within(zone, ladders, &mut self.ladders);
        self.zone = zone;
        self.revision = scene.revision();
        Ok(())
    }

    /// Lists the parts that a body in `needed` could touch in this tick.
    #[inline]
    pub(super) fn find_parts(&mut self, scene: &Scene, machinery: &Machinery, needed: Bounds) {
        let stage = &scene.stage;
        // `needed` already allows for the body's travel. This margin allows for the part's.
        let within_a_tick = needed.grown(DVec3::splat(stage.top_speed * TICK));
        self.parts.clear();
        for &number in self.machines.iter().filter(|&&it| stage.reaches[it].touches(needed)) {
            let mover = machinery.boxed_part(&stage.level, number);
            self.parts.extend(mover.filter(|(now, _)| now.touches(within_a_tick)).map(|it| it.1));
        }
    }

    /// The level with the parts that were last found near, and the walker's working memory.
    #[inline]
    pub(super) fn surroundings<'a>(
        &'a mut self,
        scene: &'a Scene,
    ) -> (Surroundings<'a>, &'a mut Scratch) {
        (Surroundings { layers: scene.layers(), near: &mut self.parts }, &mut self.scratch)
    }
}

fn list_within(zone: Bounds, boxes: impl Iterator<Item = Bounds>, numbers: &mut Vec<usize>) {
    numbers.clear();
    numbers.extend(boxes.enumerate().filter(|entry| entry.1.touches(zone)).map(|entry| entry.0));
}
