//! The search's loop: a batch of jobs is done on all cores, and their results are taken in order,
//! so that nothing depends on how many cores there are.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::chart::Chart;
use super::expansion::{Child, Expansion, expand};
use super::gains::{Contexts, Gain, gains_of};
use super::memo::{Atlas, Outcome};
use super::queue::{Job, Queue, Task};
use super::tree::{Node, NodeId, Showing, Tree};
use super::visits::{Claim, Spot, Tier, UNHURRIED, Visits, vigour_of};
use crate::explore::check::flying::{Act, End, Gauge, Pilot, Place};
use crate::explore::check::rig::{Abandoned, Rig};
use crate::explore::check::roster::{Phase, Roster};
use crate::level::Level;
use crate::play::route::Route;
use crate::play::{Game, TileSupply};

/// A batch has at most this many jobs, whose costs are within so many ticks.
const BATCH: usize = 256;
const BATCH_SPAN: u32 = 16;
/// Jumps, waits and doors that have been seen before are dear, and a walk often makes them needless.
/// They are put off by this much cost: a little on the way to a goal, and else until all walks are done.
const SHORT_DELAY: u32 = 120;
const LONG_DELAY: u32 = 100_000;
/// These bound the memory.
const MOST_NODES: usize = 2_500_000;
const MOST_VISITS: usize = 700_000;

#[derive(Clone, Copy, Default)]
pub struct Quest<'a> {
    /// The search stops at the first move of which this is true.
    pub goal: Option<&'a (dyn Fn(&Outcome) -> bool + Sync)>,
    /// Only what these machines do counts as a gain.
    pub focus: Option<&'a [bool]>,
    /// Once these machines have been reached, the search takes fewer pains. With a goal it takes all.
    pub wanted: &'a [usize],
    /// The most work, in ticks.
    pub limit: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finish {
    Found(NodeId),
    Exhausted,
    AtLimit,
}

pub struct Search<'a> {
    pub gauge: Gauge,
    pub chart: Chart,
    /// For each machine, whether it is an item that was touched, a secret that was found or an exit that was taken.
    pub sighted: Vec<bool>,
    /// For each exit, the first move that took it.
    pub exits: BTreeMap<usize, NodeId>,
    /// A move out of the level from each site that has one, and the last foothold on the way.
    pub falls: BTreeMap<u32, (NodeId, DVec3)>,
    /// For each machine that has changed for good, the site where that was first seen.
    pub changed_at: BTreeMap<usize, u32>,
    pub(super) roster: &'a Roster,
    pub(super) quest: Quest<'a>,
    pub(super) tree: Tree,
    pub(super) contexts: Contexts,
    visits: Visits,
    queue: Queue,
    is_content: bool,
    found: Option<NodeId>,
}

impl<'a> Search<'a> {
    pub fn run(
        rig: &mut Rig,
        roster: &'a Roster,
        atlas: &mut Atlas,
        first: Game,
        quest: Quest<'a>,
    ) -> Result<(Self, Finish), Abandoned> {
        let machines = roster.sorts.len();
        let mut search = Self {
            chart: Chart::default(),
            sighted: vec![false; machines],
            exits: BTreeMap::new(),
            falls: BTreeMap::new(),
            changed_at: BTreeMap::new(),
            roster,
            quest,
            tree: Tree::new(first, machines),
            contexts: Contexts::default(),
            gauge: atlas.gauge,
            visits: Visits::default(),
            queue: Queue::default(),
            is_content: false,
            found: None,
        };
        search.begin(rig)?;
        let most_work = rig.work + quest.limit;
        let finish = loop {
            search.is_content =
                quest.goal.is_none() && quest.wanted.iter().all(|&wanted| search.sighted[wanted]);
            let is_full = search.tree.len() > MOST_NODES || search.visits.len() > MOST_VISITS;
            let jobs = match search.found {
                Some(node) => break Finish::Found(node),
                None if rig.work >= most_work || is_full => break Finish::AtLimit,
                None => search.next_batch(),
            };
            if jobs.is_empty() {
                break Finish::Exhausted;
            }
            search.do_batch(rig, atlas, &jobs)?;
            rig.report(search.chart.sites.len())?;
        };
        search.visits = Visits::default();
        search.queue = Queue::default();
        Ok((search, finish))
    }

    /// The way from the first game to a node, and the game at its end.
    pub fn show(&self, rig: &mut Rig, node: NodeId) -> Result<(Showing, Game), Abandoned> {
        let (mut showing, mut game) = (Showing::default(), self.tree.first().clone());
        for id in Vec::from_iter(self.tree.lineage(node)).into_iter().rev() {
            let (moved, route, trail) = rig.with_bench(|scene, bench| {
                let (mut game, mut route) = (game.clone(), Route::default());
                let (gauge, roster, work, log) =
                    (&self.gauge, self.roster, &mut bench.work, &mut bench.log);
                Pilot { scene, gauge, roster, game: &mut game, work, log, route: Some(&mut route) }
                    .perform(self.tree[id].chosen)?;
                Ok((game, route, bench.log.trail.split_off(1)))
            })?;
            game = moved;
            route.cues().for_each(|cue| showing.route.push(cue));
            showing.trail.extend(trail);
        }
        Ok((showing, game))
    }

    pub fn game_of(&self, rig: &mut Rig, node: NodeId) -> Result<Game, Abandoned> {
        rig.with_bench(|scene, bench| {
            Ok(self.tree.game_of(node, scene, self.roster, &self.gauge, bench)?.into_owned())
        })
    }

    pub fn cost_of(&self, node: NodeId) -> u32 {
        self.tree[node].claim.cost
    }

    /// Whether the game at a node has gained anything.
    pub fn has_gains(&self, node: NodeId) -> bool {
        self.contexts[self.tree[node].claim.context].rank > 0
    }

    /// The site of a node; for one that ends the game, that of its parent.
    pub fn site_of(&self, node: NodeId) -> usize {
        self.tree[node].site as usize
    }

    pub(super) fn is_goal(&self, outcome: &Outcome) -> bool {
        self.quest.goal.is_some_and(|goal| goal(outcome))
    }

    pub(super) fn wants(&self, spot: Spot, claim: &Claim) -> Option<Tier> {
        self.visits
            .judge_offer(spot, claim, &self.contexts)
            .filter(|&tier| self.takes_pains_for(tier))
    }

    fn takes_pains_for(&self, tier: Tier) -> bool {
        !self.is_content || tier == Tier::Fresh
    }

    fn begin(&mut self, rig: &mut Rig) -> Result<(), Abandoned> {
        let chosen = Act::Settle.in_place();
        let (game, end) = rig.with_bench(|scene, bench| {
            let (mut game, gauge, roster) = (self.tree.first().clone(), &self.gauge, self.roster);
            let (work, log) = (&mut bench.work, &mut bench.log);
            let end = Pilot { scene, gauge, roster, game: &mut game, work, log, route: None }
                .perform(chosen)?;
            Ok((game, end))
        })?;
        let (mut gains, feet) = (Vec::new(), self.tree.first().feet());
        gains_of(rig.scene(), &game, self.roster, self.quest.focus, &mut gains);
        let claim = Claim {
            context: self.contexts.id_of(gains),
            vigour: vigour_of(&game),
            age: UNHURRIED,
            ..Claim::default()
        };
        let (place, feet) = match end {
            End::At(place) => (place, game.feet()),
            _ => (Place::of(self.tree.first(), &self.gauge), feet),
        };
        let phase = self.roster.phase(rig.scene(), &game, feet, &self.gauge, f32::MAX);
        let site = self.chart.add(place, feet);
        let node = Node {
            parent: None,
            chosen,
            site,
            claim,
            phase,
            leash: f32::MAX,
            tier: Tier::Fresh,
            is_riding: false,
            milestone: 0,
        };
        let outcome = Outcome {
            chosen,
            end,
            feet,
            cost: 0,
            vigour: [claim.vigour; 2],
            is_deadly: false,
            sensors: [].into(),
        };
        self.note_ending(&node, &outcome);
        if let End::At(_) = end {
            let node = self.tree.add(node, None);
            self.enqueue(Job { node, task: Task::Roam }, Tier::Fresh);
        }
        Ok(())
    }

    fn spot_of(&self, job: Job) -> Spot {
        let node = &self.tree[job.node];
        job.task.spot(node, self.chart.sites[node.site as usize].place, &self.gauge)
    }

    fn enqueue(&mut self, job: Job, tier: Tier) {
        let (Node { claim, phase, .. }, spot) = (self.tree[job.node], self.spot_of(job));
        let is_repeat = self.visits.has_seen(spot);
        let delays = match job.task {
            Task::Roam => u32::from(is_repeat && phase.key != 0),
            Task::Fire(_) | Task::Wait => is_repeat.into(),
            Task::Jump { .. } => 1,
            Task::Settle | Task::Await(_) => 2,
        };
        let delay = delays * if self.quest.goal.is_some() { SHORT_DELAY } else { LONG_DELAY };
        self.visits.offer(spot, claim);
        self.queue.push(job, tier, self.contexts[claim.context].rank, claim.cost + delay);
    }

    fn next_batch(&mut self) -> Vec<Job> {
        let (mut jobs, mut lead) = (Vec::new(), None);
        while jobs.len() < BATCH
            && let Some((class, cost, job)) = self.queue.pop_if(|class, cost| {
                lead.is_none_or(|(own, least)| class == own && cost <= least + BATCH_SPAN)
            })
        {
            let (spot, claim) = (self.spot_of(job), self.tree[job.node].claim);
            let rank = self.contexts[claim.context].rank;
            match self
                .visits
                .judge(spot, &claim, &self.contexts)
                .filter(|&tier| self.takes_pains_for(tier))
            {
                Some(tier) if tier <= class.tier => {
                    self.visits.admit(spot, &claim, tier, &self.contexts);
                    if job.task == Task::Roam {
                        self.tree.admit(job.node, tier);
                        let site = &mut self.chart.sites[self.tree[job.node].site as usize];
                        site.first = site.first.or(Some(job.node));
                    }
                    lead = lead.or(Some((class, cost)));
                    jobs.push(job);
                    continue;
                }
                Some(later) => self.queue.push(job, later, rank, cost),
                None => {}
            }
            self.tree.let_go(job.node);
        }
        jobs
    }

    fn do_batch(
        &mut self,
        rig: &mut Rig,
        atlas: &mut Atlas,
        jobs: &[Job],
    ) -> Result<(), Abandoned> {
        let (scene, benches) = (rig.scene(), &rig.benches);
        let done: Vec<_> = jobs
            .par_iter()
            .map(|&job| benches.lend(|bench| expand(self, atlas, scene, bench, job)))
            .collect();
        let mut expansions = Vec::with_capacity(jobs.len());
        for (&job, outcome) in jobs.iter().zip(done) {
            expansions.push(outcome.or_else(|_| {
                rig.with_bench(|scene, bench| expand(self, atlas, scene, bench, job))
            })?);
        }
        for (&job, mut expansion) in jobs.iter().zip(expansions) {
            rig.work += expansion.work;
            // With no machines, no place is gone on from twice.
            if !self.sighted.is_empty() {
                let place = self.chart.sites[self.site_of(job.node)].place;
                expansion.memos.drain(..).for_each(|memo| atlas.learn(place, memo));
            }
            self.take_in(&rig.scene().stage.level, job.node, expansion);
        }
        Ok(())
    }

    fn take_in(
        &mut self,
        level: &Level,
        from: NodeId,
        Expansion { trials, sightings, later, .. }: Expansion,
    ) {
        sightings.into_iter().for_each(|machine| self.sighted[machine] = true);
        let parent = self.tree[from];
        for (outcome, child) in trials {
            let claim = Claim { cost: parent.claim.cost + outcome.cost, ..parent.claim };
            let mut node = Node {
                parent: Some(from),
                chosen: outcome.chosen,
                claim,
                phase: Phase::default(),
                ..parent
            };
            if let End::At(place) = outcome.end {
                node.site = self.chart.add(place, outcome.feet);
                self.chart.join(parent.site, node.site, outcome.cost);
            }
            self.note_ending(&node, &outcome);
            if let Some(child) = child {
                child
                    .game
                    .transits(level)
                    .for_each(|transit| self.chart.stir(transit.machine, node.site));
                self.adopt(node, child);
            }
        }
        let mut has_more = false;
        for job in later.into_iter().map(|task| Job { node: from, task }) {
            if let Some(tier) = self.wants(self.spot_of(job), &parent.claim) {
                self.enqueue(job, tier.max(parent.tier));
                has_more = true;
            }
        }
        if !has_more {
            self.tree.let_go(from);
        }
    }

    fn note_ending(&mut self, node: &Node, outcome: &Outcome) {
        let site = &mut self.chart.sites[node.site as usize];
        site.is_deadly |= outcome.is_deadly || matches!(outcome.end, End::Death | End::Fell);
        match outcome.end {
            End::Exit(exit) => {
                site.leads_to_exit = true;
                self.sighted[exit] = true;
                self.exits.entry(exit).or_insert_with(|| self.tree.add(*node, None));
            }
            End::Fell => {
                _ = self
                    .falls
                    .entry(node.site)
                    .or_insert_with(|| (self.tree.add(*node, None), outcome.feet))
            }
            _ => {}
        }
        if self.found.is_none() && self.is_goal(outcome) {
            self.found = Some(self.tree.add(*node, None));
        }
    }

    fn adopt(&mut self, node: Node, Child { game, gains, phase, leash, mut claim }: Child) {
        if let Some(gains) = gains {
            for gain in &gains {
                if let &Gain::Step(machine, _) = gain {
                    self.changed_at.entry(machine as usize).or_insert(node.site);
                }
            }
            claim.context = self.contexts.id_of(gains);
        }
        let place = self.chart.sites[node.site as usize].place;
        let Some(tier) = self.wants((place, phase.key), &claim) else { return };
        let is_riding = game.motion().support.is_some() && phase.has_mover_near;
        let game = Some(game).filter(|_| tier <= node.tier);
        let node = self.tree.add(Node { claim, phase, leash, is_riding, ..node }, game);
        self.enqueue(Job { node, task: Task::Roam }, tier);
    }
}
