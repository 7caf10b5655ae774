//! Runs the searches of one check. They share the workers, and a cache of moves for each `Detail`.

use std::sync::Arc;

use glam::DVec3;

use super::cache::MoveCache;
use super::run::SearchEnd;
use super::state::{Query, Search};
use super::tree::Replay;
use super::workers::{Cancelled, Host, Workers};
use crate::explore::check::bot::{Abilities, Detail, MachineRoles};
use crate::geometry::Bounds;
use crate::options::Options;
use crate::play::{Game, Scene, Stage, Workspace};

/// In cells: how far `inner_box` is inset from the sides of the box that a body touches things
/// with. That is enough to clear a wall that the body leans on.
const INSET_CELLS: f64 = 3.0;

pub struct Searcher<'a> {
    pub stage: &'a Stage,
    pub roles: &'a MachineRoles,
    pub workers: Workers,
    /// The game as the level begins.
    pub first: Game,
    /// False once something has stopped at a limit.
    pub is_complete: bool,
    /// By `Detail`.
    caches: [MoveCache; 2],
}

impl<'a> Searcher<'a> {
    pub fn new(
        scene: Arc<Scene>,
        stage: &'a Stage,
        roles: &'a MachineRoles,
        mut first: Game,
        options: &Options,
        host: Box<dyn Host>,
    ) -> Result<Self, Cancelled> {
        let caches = [Detail::Coarse, Detail::Fine]
            .map(|detail| MoveCache::new(Abilities::new(first.settings(), detail)));
        let (mut work, mut workers) = (Workspace::new(&scene), Workers::new(scene, &first, host));
        first.choose_start(&mut workers, &mut work, options)?;
        Ok(Self { stage, roles, workers, first, is_complete: true, caches })
    }

    pub fn search<'b>(
        &mut self,
        detail: Detail,
        first: Game,
        query: Query<'b>,
    ) -> Result<(Search<'b>, SearchEnd), Cancelled>
    where
        'a: 'b,
    {
        let cache = &mut self.caches[detail as usize];
        let mut search = Search::new(&mut self.workers, self.roles, cache, first, query)?;
        let end = search.run(&mut self.workers, cache, false)?;
        Ok((search, end))
    }

    /// Searches the whole level from its beginning. `tell` is given the first way to an exit, as soon
    /// as that is found.
    pub fn explore(
        &mut self,
        detail: Detail,
        query: Query<'a>,
        tell: impl FnOnce(&mut Self, Replay) -> Result<(), Cancelled>,
    ) -> Result<Search<'a>, Cancelled> {
        let (cache, first) = (&mut self.caches[detail as usize], self.first.clone());
        let mut search = Search::new(&mut self.workers, self.roles, cache, first, query)?;
        if let SearchEnd::Found(node) = search.run(&mut self.workers, cache, true)? {
            let way = search.replay_to(&mut self.workers, node)?.0;
            tell(self, way)?;
            _ = search.run(&mut self.workers, &mut self.caches[detail as usize], false)?;
        }
        Ok(search)
    }

    /// The space of a body at `feet`, without the walls and doors that it only leans on.
    pub fn inner_box(&self, feet: DVec3) -> Bounds {
        let inset = INSET_CELLS * self.first.settings().cell;
        self.first.touch_box(feet).grown(DVec3::new(-inset, 0.0, -inset))
    }

    pub fn abilities(&self, detail: Detail) -> Abilities {
        self.caches[detail as usize].abilities
    }
}
