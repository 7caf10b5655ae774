//! The search's loop: a batch of jobs is done on all cores, and their results are taken in order,
//! so that nothing depends on how many cores there are.

use std::collections::{BTreeMap, BTreeSet};

use super::cache::{MoveCache, Outcome};
use super::dominance::{Label, Novelty, Pruning, Spot, UNHURRIED, Visits, stamina_of};
use super::expansion::{Child, Expansion, expand_group};
use super::gains::{Contexts, Gain, MOST_STEPS, gains_of};
use super::graph::PlaceGraph;
use super::queue::{Queue, SearchJob, SearchTask};
use super::state::{Query, Search};
use super::tree::{Node, NodeId, SearchTree};
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::{Act, Bot, End, Place};
use crate::explore::check::bot::{MachineRoles, Phase};
use crate::level::Level;
use crate::play::{Game, TileSupply};

/// A batch has at most this many jobs, whose costs are within so many ticks.
const BATCH: usize = 256;
const BATCH_SPAN: u32 = 32;
/// The jobs in a square of so many places a side are done by one thread.
const GROUP_SIDE: i32 = 3;
/// Jumps, waits and doors that have been seen before are dear, and a walk often makes them needless.
/// They are put off by this much cost: a little on the way to a goal, and else until all walks are done.
const SHORT_DELAY: u32 = 120;
const LONG_DELAY: u32 = 100_000;
/// These bound the memory.
const MOST_NODES: usize = 2_500_000;
const MOST_VISITS: usize = 700_000;

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEnd {
    Found(NodeId),
    Exhausted,
    Limit,
}

impl<'a> Search<'a> {
    pub fn run(
        workers: &mut Workers,
        roles: &'a MachineRoles,
        cache: &mut MoveCache,
        first: Game,
        query: Query<'a>,
    ) -> Result<(Self, SearchEnd), Cancelled> {
        let machines = roles.of.len();
        let mut search = Self {
            graph: PlaceGraph::default(),
            reached: vec![false; machines],
            exits: BTreeMap::new(),
            falls: BTreeMap::new(),
            changed_at: BTreeMap::new(),
            exit_contexts: BTreeSet::new(),
            has_overflowed: false,
            copies_edges: query.goal.is_none() && !cache.is_empty(),
            roles,
            query,
            tree: SearchTree::new(first, machines),
            contexts: Contexts::default(),
            abilities: cache.abilities,
            visits: Visits::default(),
            queue: Queue::default(),
            has_all_wanted: false,
            found: None,
        };
        search.visits.pruning = query.pruning;
        search.begin(workers)?;
        let most_work = workers.work + query.limit;
        let finish = loop {
            search.has_all_wanted =
                query.goal.is_none() && query.wanted.iter().all(|&wanted| search.reached[wanted]);
            if search.has_all_wanted {
                search.visits.pruning = Pruning::Greedy;
            }
            let is_full = search.tree.len() > MOST_NODES || search.visits.len() > MOST_VISITS;
            let jobs = match search.found {
                Some(node) => break SearchEnd::Found(node),
                None if workers.work >= most_work || is_full => break SearchEnd::Limit,
                None => search.next_batch(),
            };
            if jobs.is_empty() {
                break if search.has_overflowed && search.is_exact() {
                    SearchEnd::Limit
                } else {
                    SearchEnd::Exhausted
                };
            }
            search.do_batch(workers, cache, jobs)?;
            workers.report(search.graph.sites.len())?;
        };
        search.visits = Visits::default();
        search.queue = Queue::default();
        Ok((search, finish))
    }

    fn begin(&mut self, workers: &mut Workers) -> Result<(), Cancelled> {
        let chosen = Act::Settle.in_place();
        let (game, end) = workers.with_worker(|scene, worker| {
            let (mut game, abilities, roles) =
                (self.tree.first().clone(), &self.abilities, self.roles);
            let (work, log) = (&mut worker.work, &mut worker.log);
            let end = Bot { scene, abilities, roles, game: &mut game, work, log, route: None }
                .perform(chosen)?;
            Ok((game, end))
        })?;
        let gains = gains_of(workers.scene(), &game, self.roles, self.query.focus);
        let feet = self.tree.first().feet();
        let label = Label {
            context: self.contexts.id_of(gains, &self.roles.is_risky),
            stamina: stamina_of(&game),
            age: UNHURRIED,
            ..Label::default()
        };
        let (place, feet) = match end {
            End::At(place) => (place, game.feet()),
            _ => (Place::of(self.tree.first(), &self.abilities), feet),
        };
        let phase = self.phase(workers.scene(), &game, feet, f32::MAX);
        let site = self.graph.add(place, feet);
        let node = Node {
            parent: None,
            chosen,
            site,
            label,
            phase,
            door_range: f32::MAX,
            novelty: Novelty::New,
            is_riding: false,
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
        };
        self.note_ending(&node, &outcome);
        if let End::At(_) = end {
            let node = self.tree.add(node, None);
            self.enqueue(SearchJob { node, task: SearchTask::Roam }, Novelty::New);
        }
        Ok(())
    }

    fn spot_of(&self, job: SearchJob) -> Spot {
        let node = &self.tree[job.node];
        job.task.spot(node, self.graph.sites[node.site as usize].place, &self.abilities)
    }

    fn enqueue(&mut self, job: SearchJob, novelty: Novelty) {
        let (Node { label, phase, .. }, spot) = (self.tree[job.node], self.spot_of(job));
        let is_repeat = self.visits.has_seen(spot);
        let delays = match job.task {
            SearchTask::Roam => u32::from(is_repeat && phase.key != 0),
            SearchTask::Fire(_) | SearchTask::Wait => is_repeat.into(),
            SearchTask::Jump { .. } => 1,
            SearchTask::Settle | SearchTask::Await(_) => 2,
        };
        let delay = delays * if self.query.goal.is_some() { SHORT_DELAY } else { LONG_DELAY };
        self.visits.offer(spot, label);
        self.queue.push(job, novelty, self.contexts[label.context].rank, label.cost + delay);
    }

    fn next_batch(&mut self) -> Vec<SearchJob> {
        let (mut jobs, mut lead) = (Vec::new(), None);
        while jobs.len() < BATCH
            && let Some((class, cost, job)) = self.queue.pop_if(|class, cost| {
                lead.is_none_or(|(own, least)| class == own && cost <= least + BATCH_SPAN)
            })
        {
            let (spot, label) = (self.spot_of(job), self.tree[job.node].label);
            let rank = self.contexts[label.context].rank;
            match self
                .visits
                .judge(spot, &label, &self.contexts)
                .filter(|&novelty| self.explores(novelty))
            {
                Some(novelty) if novelty <= class.novelty => {
                    self.visits.admit(spot, &label, novelty, &self.contexts);
                    if job.task == SearchTask::Roam {
                        self.tree.admit(job.node, novelty);
                        let site = &mut self.graph.sites[self.tree[job.node].site as usize];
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
        workers: &mut Workers,
        cache: &mut MoveCache,
        mut jobs: Vec<SearchJob>,
    ) -> Result<(), Cancelled> {
        let square = |job: &SearchJob| {
            let cell = self.graph.sites[self.site_of(job.node)].place.cell;
            [cell.x, cell.z].map(|along| along.div_euclid(GROUP_SIDE))
        };
        jobs.sort_by_key(square);
        let groups = Vec::from_iter(jobs.chunk_by(|a, b| square(a) == square(b)));
        let expansions = workers
            .map(&groups, |scene, worker, jobs| expand_group(self, cache, scene, worker, jobs))?;
        for (&job, mut expansion) in jobs.iter().zip(expansions.into_iter().flatten()) {
            workers.work += expansion.work;
            // With no machines, no place is gone on from twice.
            if !self.reached.is_empty() {
                let place = self.graph.sites[self.site_of(job.node)].place;
                expansion.probes.drain(..).for_each(|cached| cache.learn(place, cached));
            }
            self.take_in(&workers.scene().stage.level, job.node, expansion);
        }
        Ok(())
    }

    fn take_in(
        &mut self,
        level: &Level,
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
                ..parent
            };
            if let End::At(place) = outcome.end {
                node.site = self.graph.add(place, outcome.feet);
                self.graph.join(parent.site, node.site, outcome.cost);
            }
            self.note_ending(&node, &outcome);
            if let Some(child) = child {
                child
                    .game
                    .machinery
                    .transits(level)
                    .for_each(|transit| self.graph.note_motion(transit.machine, node.site));
                self.adopt(node, child);
            }
        }
        for (place, cost) in skipped {
            self.graph
                .find(place)
                .into_iter()
                .for_each(|to| self.graph.join(parent.site, to as u32, cost));
        }
        let mut has_more = false;
        for job in later.into_iter().map(|task| SearchJob { node: from, task }) {
            if let Some(novelty) = self.wants(self.spot_of(job), &parent.label) {
                self.enqueue(job, novelty.max(parent.novelty));
                has_more = true;
            }
        }
        if !has_more {
            self.tree.let_go(from);
        }
    }

    fn note_ending(&mut self, node: &Node, outcome: &Outcome) {
        let site = &mut self.graph.sites[node.site as usize];
        site.is_deadly |= outcome.is_deadly || outcome.end == End::Fell;
        match outcome.end {
            End::Exit(exit) => {
                site.leads_to_exit = true;
                self.exit_contexts.insert(node.label.context);
                self.reached[exit] = true;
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

    fn adopt(&mut self, node: Node, Child { game, gains, phase, door_range, mut label }: Child) {
        if let Some(gains) = gains {
            label.context = self.contexts.id_of(gains, &self.roles.is_risky);
            for &gain in &self.contexts[label.context].gains {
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
        let place = self.graph.sites[node.site as usize].place;
        let Some(novelty) = self.wants((place, phase.key), &label) else { return };
        // A mover that is still at rest may be what a delayed firing is on its way to.
        let is_riding = game.motion().support.is_some()
            && (phase.has_mover_near || game.machinery.pending_sources().next().is_some());
        let game = Some(game).filter(|_| novelty <= node.novelty);
        let node = self.tree.add(Node { label, phase, door_range, is_riding, ..node }, game);
        self.enqueue(SearchJob { node, task: SearchTask::Roam }, novelty);
    }
}
