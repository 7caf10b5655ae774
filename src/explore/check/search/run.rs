//! The search's loop. A batch of jobs is done on all cores, and the results are merged in the jobs'
//! order, so that nothing depends on how many cores there are.

use std::collections::{BTreeMap, BTreeSet};

use super::cache::{MoveCache, Outcome};
use super::dominance::{Label, Novelty, Pruning, UNHURRIED, VisitKey, Visits, stamina_of};
use super::expansion::{Child, Expansion, expand_group};
use super::gains::{Gain, GainsTable, MOST_STEPS, gains_of};
use super::graph::{PlaceGraph, PlaceVertex};
use super::guide::Guide;
use super::queue::{Queue, SearchJob, SearchTask};
use super::state::{Query, Search};
use super::tree::{Node, NodeId, SearchTree};
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::{Act, Encounter, End, MachineRoles, Phase, Place};
use crate::play::{Game, Scene, TileSupply};

/// A batch has at most this many jobs.
pub(super) const BATCH: usize = 256;
/// In ticks: the costs in a batch differ by at most this, so that paths stay nearly the shortest.
const BATCH_SPAN: u32 = 32;
/// A guided search plans its own short ways, so it can keep the cores busier.
const GUIDED_BATCH_SPAN: u32 = 100;
/// In places: one thread does all the jobs in a square of this side. See `expand_group`.
const GROUP_SIDE: i32 = 3;
/// In ticks of cost: how long jumps, waits and repeated visits are put off. They are costly, and a
/// walk often makes them needless. A search with a goal puts them off a little; any other search,
/// until all its walks are done.
const SHORT_DELAY: u32 = 120;
const LONG_DELAY: u32 = 100_000;
/// A search with more nodes or visits than this stops at its limit, which bounds its memory.
const MOST_NODES: usize = 2_500_000;
const MOST_VISITS: usize = 700_000;

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEnd {
    Found(NodeId),
    /// No move was left to try.
    Exhausted,
    /// The search ran out of work or memory, or an exact one could not tell two games apart.
    Limit,
}

impl<'a> Search<'a> {
    pub fn new(
        workers: &mut Workers,
        roles: &'a MachineRoles,
        cache: &MoveCache,
        first: Game,
        query: Query<'a>,
    ) -> Result<Self, Cancelled> {
        let machines = roles.of.len();
        let mut search = Self {
            graph: PlaceGraph::default(),
            reached: vec![false; machines],
            exits: BTreeMap::new(),
            falls: BTreeMap::new(),
            changed_at: BTreeMap::new(),
            is_cut_short: false,
            exit_gains: BTreeSet::new(),
            has_overflowed: false,
            focus: query.focus.map(Vec::from),
            roles,
            query,
            tree: SearchTree::new(first, machines),
            gains: GainsTable::default(),
            abilities: cache.abilities,
            visits: Visits::default(),
            queue: Queue::default(),
            guide: Guide::default(),
            has_all_wanted: false,
            most_work: workers.work + query.limit,
            found: None,
        };
        search.visits.pruning = query.pruning;
        search.begin(workers)?;
        Ok(search)
    }

    /// Searches on until the end. With `until_exit`, it pauses at the first move that takes an exit.
    pub fn run(
        &mut self,
        workers: &mut Workers,
        cache: &mut MoveCache,
        until_exit: bool,
    ) -> Result<SearchEnd, Cancelled> {
        let end = loop {
            if let Some(&exit) = self.exits.values().next().filter(|_| until_exit) {
                return Ok(SearchEnd::Found(exit));
            }
            let Query { goal, wanted, .. } = self.query;
            self.has_all_wanted = goal.is_none() && wanted.iter().all(|&it| self.reached[it]);
            if self.has_all_wanted && self.is_exact() {
                self.visits.pruning = Pruning::Greedy;
            }
            let is_full = self.tree.len() > MOST_NODES || self.visits.len() > MOST_VISITS;
            let jobs = match self.found {
                Some(node) => break SearchEnd::Found(node),
                None if workers.work >= self.most_work || is_full => break SearchEnd::Limit,
                None if self.is_guided() => self.next_guided_batch(workers, cache)?,
                None => self.next_batch(0),
            };
            if jobs.is_empty() {
                let is_unsure = self.has_overflowed && self.is_exact();
                break if is_unsure { SearchEnd::Limit } else { SearchEnd::Exhausted };
            }
            self.do_batch(workers, cache, jobs)?;
            workers.report(self.graph.vertices.len())?;
        };
        self.is_cut_short = end == SearchEnd::Limit;
        (self.visits, self.queue, self.guide) = Default::default();
        Ok(end)
    }

    /// Lets the first game's body come to rest, and queues it as the root.
    fn begin(&mut self, workers: &mut Workers) -> Result<(), Cancelled> {
        let chosen = Act::Settle.in_place();
        let (game, end) = workers.with_worker(|scene, worker| {
            let mut game = self.tree.first().clone();
            let end = worker.bot(scene, self.roles, &self.abilities, &mut game).perform(chosen)?;
            Ok((game, end))
        })?;
        let gains = gains_of(workers.scene(), &game, self.roles, self.query.focus);
        let feet = self.tree.first().feet();
        let label = Label {
            gains: self.gains.id_of(gains, &self.roles.is_risky),
            stamina: stamina_of(&game),
            age: UNHURRIED,
            ..Label::default()
        };
        self.set_lures(label.gains, workers.scene(), &game);
        let (place, feet) = match end {
            End::At(place) => (place, game.feet()),
            _ => (Place::of(self.tree.first(), &self.abilities), feet),
        };
        let phase = self.phase(workers.scene(), &game, feet, f32::MAX);
        let vertex = self.graph.add(place, feet);
        let node = Node {
            parent: None,
            chosen,
            vertex,
            label,
            phase,
            door_range: f32::MAX,
            novelty: Novelty::New,
            is_riding: false,
            holds: 0,
            checkpoint: 0,
        };
        let outcome = Outcome {
            chosen,
            end,
            feet,
            cost: 0,
            stamina: [label.stamina; 2],
            is_deadly: false,
            sensors: [].into(),
            near: [].into(),
            encounter: Encounter::Free,
            is_plain: false,
        };
        self.note_ending(&node, &outcome);
        if let End::At(_) = end {
            let node = self.tree.add(node, None);
            self.enqueue(SearchJob { node, task: SearchTask::Roam }, Novelty::New);
        }
        Ok(())
    }

    fn key_of(&self, job: SearchJob) -> VisitKey {
        let node = &self.tree[job.node];
        job.task.visit_key(node, self.graph.vertices[node.vertex as usize].place, &self.abilities)
    }

    fn enqueue(&mut self, job: SearchJob, novelty: Novelty) {
        let (Node { label, phase, .. }, key) = (self.tree[job.node], self.key_of(job));
        let is_repeat = !self.is_guided() && self.visits.has_seen(key);
        let delays = match job.task {
            SearchTask::Roam | SearchTask::Resume => u32::from(is_repeat && phase.key != 0),
            SearchTask::Fire(_) | SearchTask::Wait => is_repeat.into(),
            SearchTask::Jump { .. } => 1,
            SearchTask::AwaitDoors | SearchTask::AwaitTrain(_) => 2,
        };
        let delay = delays * if self.query.goal.is_some() { SHORT_DELAY } else { LONG_DELAY };
        self.visits.offer(key, label);
        self.tree.hold(job.node);
        let (rank, cost) = (self.gains[label.gains].rank, label.cost + delay + self.lure(job.node));
        match job.task {
            _ if !self.is_guided() || delays == 0 => self.queue.push(job, novelty, rank, cost),
            SearchTask::AwaitDoors => self.guide.scouting.push(job, novelty, rank, 0),
            _ => self.guide.scouting.push(job, novelty, rank, cost),
        }
    }

    /// Takes the next jobs of one class. In a guided search, their game has at least this rank.
    pub(super) fn next_batch(&mut self, least_rank: u32) -> Vec<SearchJob> {
        let (mut jobs, mut lead) = (Vec::new(), None);
        let span = if self.is_guided() { GUIDED_BATCH_SPAN } else { BATCH_SPAN };
        while jobs.len() < BATCH
            && self.queue.top_rank() >= Some(least_rank)
            && let Some((class, cost, job)) = self.queue.pop_if(|class, cost| {
                lead.is_none_or(|(own, least)| class == own && cost <= least + span)
            })
        {
            if self.admit(job, class.novelty, cost) {
                lead = lead.or(Some((class, cost)));
                jobs.push(job);
            }
        }
        jobs
    }

    /// Judges a queued job again, since other games may have been admitted meanwhile, and returns
    /// whether it is to be done now. A job that has become less novel is queued again.
    pub(super) fn admit(&mut self, job: SearchJob, queued_as: Novelty, cost: u32) -> bool {
        let (key, label) = (self.key_of(job), self.tree[job.node].label);
        let novelty = self.visits.judge(key, &label, &self.gains);
        match novelty.filter(|&novelty| self.explores(novelty)) {
            Some(novelty) if novelty <= queued_as => {
                self.visits.admit(key, &label, novelty, &self.gains);
                if job.task == SearchTask::Roam {
                    self.tree.admit(job.node, novelty);
                    let vertex = &mut self.graph.vertices[self.tree[job.node].vertex as usize];
                    vertex.first = vertex.first.or(Some(job.node));
                }
                return true;
            }
            Some(later) => {
                self.queue.push(job, later, self.gains[label.gains].rank, cost);
                self.tree.drop_game(job.node);
            }
            None => self.tree.release(job.node),
        }
        false
    }

    fn do_batch(
        &mut self,
        workers: &mut Workers,
        cache: &mut MoveCache,
        mut jobs: Vec<SearchJob>,
    ) -> Result<(), Cancelled> {
        let square = |job: &SearchJob| {
            let cell = self.graph.vertices[self.vertex_of(job.node)].place.cell;
            [cell.x, cell.z].map(|along| along.div_euclid(GROUP_SIDE))
        };
        jobs.sort_by_key(square);
        let groups = Vec::from_iter(jobs.chunk_by(|a, b| square(a) == square(b)));
        let expansions = workers
            .map(&groups, |scene, worker, jobs| expand_group(self, cache, scene, worker, jobs))?;
        for (&job, mut expansion) in jobs.iter().zip(expansions.into_iter().flatten()) {
            workers.work += expansion.work;
            let PlaceVertex { place, feet, .. } = self.graph.vertices[self.vertex_of(job.node)];
            for cached in expansion.probes.drain(..) {
                cache.learn_ways_back(place, feet, &cached);
                cache.learn(place, cached);
            }
            if self.is_guided() {
                self.take_notes(&mut cache.atlas, job, &mut expansion);
            }
            let places = self.graph.vertices.len();
            self.merge(workers.scene(), job.node, expansion);
            self.guide.has_news |= self.graph.vertices.len() > places;
        }
        Ok(())
    }

    fn merge(
        &mut self,
        scene: &Scene,
        from: NodeId,
        Expansion { trials, touched, later, has_overflowed, skipped, .. }: Expansion,
    ) {
        touched.into_iter().for_each(|machine| self.reached[machine] = true);
        self.has_overflowed |= has_overflowed;
        let parent = self.tree[from];
        for (outcome, child) in trials {
            let label = Label { cost: parent.label.cost + outcome.cost, ..parent.label };
            let mut node = Node {
                parent: Some(from),
                chosen: outcome.chosen,
                label,
                phase: Phase::default(),
                holds: 0,
                ..parent
            };
            if let End::At(place) = outcome.end {
                node.vertex = self.graph.add(place, outcome.feet);
                self.graph.join(parent.vertex, node.vertex, outcome.cost);
            }
            self.note_ending(&node, &outcome);
            if let Some(child) = child {
                for transit in child.game.machinery.transits(&scene.stage.level) {
                    self.graph.note_motion(transit.machine, node.vertex);
                }
                self.add_child(scene, node, child);
            }
        }
        for (place, cost) in skipped {
            if let Some(to) = self.graph.find(place) {
                self.graph.join(parent.vertex, to as u32, cost);
            }
        }
        for job in later.into_iter().map(|task| SearchJob { node: from, task }) {
            if let Some(novelty) = self.wants(self.key_of(job), &parent.label) {
                self.enqueue(job, novelty.max(parent.novelty));
            }
        }
        self.tree.release(from);
    }

    fn note_ending(&mut self, node: &Node, outcome: &Outcome) {
        let vertex = &mut self.graph.vertices[node.vertex as usize];
        vertex.is_deadly |= outcome.is_deadly || outcome.end == End::Fell;
        match outcome.end {
            End::Exit(exit) => {
                vertex.leads_to_exit = true;
                self.exit_gains.insert(node.label.gains);
                self.reached[exit] = true;
                self.exits.entry(exit).or_insert_with(|| self.tree.add(*node, None));
            }
            End::Fell => {
                _ = self
                    .falls
                    .entry(node.vertex)
                    .or_insert_with(|| (self.tree.add(*node, None), outcome.feet))
            }
            _ => {}
        }
        if self.found.is_none() && self.is_goal(outcome) {
            self.found = Some(self.tree.add(*node, None));
        }
    }

    fn add_child(
        &mut self,
        scene: &Scene,
        node: Node,
        Child { game, gains, phase, door_range, mut label }: Child,
    ) {
        if let Some(gains) = gains {
            label.gains = self.gains.id_of(gains, &self.roles.is_risky);
            self.set_lures(label.gains, scene, &game);
            for &gain in &self.gains[label.gains].list {
                let Gain::Step(machine, step) = gain else { continue };
                self.has_overflowed |= step == MOST_STEPS;
                let first = *self
                    .changed_at
                    .entry(machine as usize)
                    .or_insert_with(|| self.tree.add(Node { label, ..node }, None));
                self.found =
                    self.found.or((self.query.change == Some(machine as usize)).then_some(first));
            }
        }
        let place = self.graph.vertices[node.vertex as usize].place;
        let Some(novelty) = self.wants((place, phase.key), &label) else { return };
        // The body also rides a mover at rest if a delayed firing may be about to start it.
        let is_riding = game.motion().support.is_some()
            && (phase.has_mover_near || game.machinery.pending_sources().next().is_some());
        // A child that is less novel than its parent waits long, so its game is not held.
        let game = Some(game).filter(|_| novelty <= node.novelty);
        let node = self.tree.add(Node { label, phase, door_range, is_riding, ..node }, game);
        self.enqueue(SearchJob { node, task: SearchTask::Roam }, novelty);
    }
}
