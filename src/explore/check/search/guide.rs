//! Leads a game across known ground, so that it need not flood the level again after each gain.
//!
//! In a guided search, a game that comes to a surveyed state stops there: its node is parked. Once
//! the game has nothing else to do, a `Plan` looks for work in the `Atlas`, and the game plays only
//! the moves along the ways there. It really plays them, so a link that fails costs only another plan.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::atlas::{Atlas, StateId};
use super::cache::{MoveCache, Situation};
use super::dominance::{Label, Novelty, VisitKey};
use super::expansion::Expansion;
use super::gains::GainsId;
use super::plan::{Plan, Planner};
use super::queue::{Queue, SearchJob, SearchTask};
use super::run::BATCH;
use super::state::Search;
use super::tree::NodeId;
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::MachineRole;
use crate::games::Towards;
use crate::games::machine::Kind;
use crate::play::{Game, Scene, TileSupply};
use crate::walk::TICK;

/// Planning counts towards a search's limit: this many states take about as long as one tick.
const STATES_A_TICK: u64 = 4;
/// The games of this many parked nodes are held. A plan seldom begins at an older one.
const MOST_HELD: usize = 1500;
/// A tick of running towards the nearest lure counts as this many ticks of a path's cost.
const LURE_WEIGHT: f64 = 2.0;

#[derive(Default)]
pub struct Guide {
    /// By rank and gains.
    plans: BTreeMap<(u32, GainsId), Plan>,
    /// The costly jobs, such as jumps, which wait until a plan finds no work. Whichever game has
    /// queued such a job does it, and the atlas tells the others.
    pub scouting: Queue,
    /// Something has been found since the last plan, so another plan may find work.
    pub has_news: bool,
    /// How often any game has missed each unsurveyed state. Some can be reached only by chance, as
    /// when a lift happens to be on its way.
    pub misses: FxHashMap<StateId, u8>,
    /// By state: whether a known move from there passes the search's goal, once a plan has asked.
    is_goal: Vec<Option<bool>>,
    /// The parked nodes whose games are still held, the oldest first.
    held: VecDeque<NodeId>,
    /// For each set of gains, the exits, keys, locks and buttons that are left. The search goes towards
    /// them first, which brings the verdict sooner.
    lures: FxHashMap<GainsId, Vec<DVec3>>,
}

impl Search<'_> {
    /// The best game first does the jobs that it has queued, then those of a plan, and then scouts.
    /// Only after that may a game with fewer gains go on.
    pub(super) fn next_guided_batch(
        &mut self,
        workers: &mut Workers,
        cache: &MoveCache,
    ) -> Result<Vec<SearchJob>, Cancelled> {
        loop {
            let parked_rank = self.guide.plans.last_key_value().map(|(key, _)| key.0);
            let scouting_rank = self.guide.scouting.top_rank();
            let rank = parked_rank.max(scouting_rank);
            let mut jobs = self.next_batch(rank.unwrap_or(0));
            if !jobs.is_empty() || rank.is_none() {
                self.guide.has_news = true;
                return Ok(jobs);
            }
            if scouting_rank.is_none() || (take(&mut self.guide.has_news) && parked_rank == rank) {
                jobs = self.plan(workers, cache)?;
                self.guide.has_news = !jobs.is_empty();
            } else {
                jobs = self.next_scouts();
            }
            if !jobs.is_empty() {
                return Ok(jobs);
            }
        }
    }

    fn next_scouts(&mut self) -> Vec<SearchJob> {
        let mut jobs = Vec::<SearchJob>::new();
        // Waiting for doors brings a gain, which may make the other jobs needless for now.
        while jobs.len() < BATCH
            && jobs.last().is_none_or(|job| job.task != SearchTask::AwaitDoors)
            && let Some((_, _, job)) = self.guide.scouting.pop_if(|_, _| true)
        {
            jobs.extend(self.admit(job, Novelty::New, 0).then_some(job));
        }
        jobs
    }

    /// Plans for the best game that has parked nodes, and returns the jobs that set it going. If there
    /// is no work and no scouting left, the game counts as having been wherever it could go.
    fn plan(
        &mut self,
        workers: &mut Workers,
        cache: &MoveCache,
    ) -> Result<Vec<SearchJob>, Cancelled> {
        let Some((key, mut plan)) = self.guide.plans.pop_last() else { return Ok(Vec::new()) };
        let Some(&latest) = plan.parked.last() else { return Ok(Vec::new()) };
        let (game, atlas) = (self.game_of(workers, latest)?, &cache.atlas);
        let (scene, can_scout) = (workers.scene(), self.guide.scouting.top_rank().is_some());
        let situation =
            Situation { scene, game: &game, roles: self.roles, abilities: &cache.abilities };
        let label = Label::of_gains_alone(key.1);
        let mut is_goal = take(&mut self.guide.is_goal);
        let flood = loop {
            let mut flood =
                Planner { search: self, cache, situation, label }.flood(&plan, &mut is_goal);
            // A search with a goal turns to these other kinds of work only for lack of a better one.
            match (&mut self.focus, flood.outside_focus) {
                _ if !flood.work.is_empty() => {}
                _ if !flood.near_focus.is_empty() => flood.work = take(&mut flood.near_focus),
                (Some(_), Some(_)) if can_scout => {}
                (Some(focus), Some(sensor)) => {
                    let wiring = &scene.stage.level.wiring;
                    let more = wiring.spread(Towards::Effects, |it| it == sensor, |_, _, _| true);
                    focus.iter_mut().zip(more).for_each(|(own, more)| *own |= more);
                    continue;
                }
                _ => flood.work = take(&mut flood.unsurveyed),
            }
            break flood;
        };
        self.guide.is_goal = is_goal;
        workers.work += flood.passed.len() as u64 / STATES_A_TICK;
        let starts = plan.lay_ways(atlas, &flood, &mut self.guide.misses);
        starts.iter().for_each(|&node| self.tree.hold(node));
        if starts.is_empty() && !can_scout {
            for state in flood.passed {
                self.visits.admit(atlas[state].key, &label, Novelty::New, &self.gains);
            }
        } else {
            self.guide.plans.insert(key, plan);
        }
        Ok(starts.into_iter().map(|node| SearchJob { node, task: SearchTask::Resume }).collect())
    }

    pub(super) fn plan_for(&self, gains: GainsId) -> Option<&Plan> {
        self.guide.plans.get(&(self.gains[gains].rank, gains))
    }

    /// Tells the atlas what a job has found, and parks its node if that has left moves unplayed.
    pub(super) fn take_notes(&mut self, atlas: &mut Atlas, job: SearchJob, found: &mut Expansion) {
        let (key, label) = (self.state_key(job.node), self.tree[job.node].label);
        let has_surveyed = found.notes.is_survey;
        atlas.learn(key, label.stamina, take(&mut found.notes));
        let Some(state) = atlas.find(key).filter(|_| found.has_unplayed) else { return };
        let plan = self.guide.plans.entry((self.gains[label.gains].rank, label.gains)).or_default();
        plan.tried.extend(found.travelled.iter().map(|&to| [state, to]));
        plan.surveyed.extend(has_surveyed.then_some(state));
        if job.task != SearchTask::Resume {
            plan.parked.push(job.node);
            self.tree.hold(job.node);
            self.guide.held.push_back(job.node);
            let is_full = self.guide.held.len() > MOST_HELD;
            self.guide
                .held
                .pop_front_if(|_| is_full)
                .into_iter()
                .for_each(|it| self.tree.release(it));
        }
    }

    pub(super) fn state_key(&self, node: NodeId) -> VisitKey {
        (self.graph.vertices[self.vertex_of(node)].place, self.tree[node].phase.key)
    }

    fn is_lured(&self) -> bool {
        self.is_guided() && self.query.goal.is_none() && self.exits.is_empty()
    }

    pub(super) fn set_lures(&mut self, gains: GainsId, scene: &Scene, game: &Game) {
        if !self.is_lured() || self.guide.lures.contains_key(&gains) {
            return;
        }
        let (stage, prospects) = (&scene.stage, self.roles.prospects(scene, game, None));
        let is_lure = |&number: &usize| {
            let machine = &stage.level.machines[number];
            let leads_on = matches!(machine.kind, Kind::Exit { .. })
                || !machine.key().with(machine.lock()).is_empty()
                || self.roles.of[number] == MachineRole::Button;
            prospects[number] && leads_on && !stage.reaches[number].is_empty()
        };
        let lures = (0..prospects.len()).filter(is_lure).map(|it| stage.reaches[it].centre());
        self.guide.lures.insert(gains, lures.collect());
    }

    /// In ticks of cost: how much a node is put off for being far from every lure.
    pub(super) fn lure(&self, node: NodeId) -> u32 {
        let feet = self.graph.vertices[self.vertex_of(node)].feet;
        let lures = self.guide.lures.get(&self.tree[node].label.gains).filter(|_| self.is_lured());
        let nearest = lures.into_iter().flatten().map(|lure| lure.distance(feet)).reduce(f64::min);
        (LURE_WEIGHT * nearest.unwrap_or(0.0) / self.abilities.run / TICK) as u32
    }
}
