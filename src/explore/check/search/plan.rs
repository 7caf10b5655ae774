//! Where the games with one set of gains are to go next. A plan spreads over the `Atlas` from their
//! parked nodes, to the nearest work: a state that no game like them has surveyed, a sensor that may
//! bring a gain, or the search's goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atlas::{Atlas, Link, StateId};
use super::cache::{MoveCache, Situation};
use super::dominance::{Label, Novelty};
use super::later::SHOT_SPACING;
use super::state::Search;
use super::tree::NodeId;
use crate::explore::check::bot::{Act, Place};

/// A plan looks at twice as many states as it needs to find unsurveyed ground, and this many more.
const PAST_UNSURVEYED: usize = 400;
/// It looks at only this many more once it has found a sensor, since a gain ends the plan.
const PAST_SENSOR: usize = 60;
/// Work is given up after this many plans that got no nearer to it.
const MOST_MISSES: u8 = 6;
/// A sensor that has brought no gain after this many plans is given up.
const MOST_VISITS: u8 = 12;
/// The first plans of a search with a goal take the shortest way from the search's start. Any other
/// takes the shortest from any parked node, which is found sooner.
const CAREFUL_PLANS: u32 = 4;
/// In body widths: a monster that has appeared is looked for from this far.
const NEWCOMER_RANGE: f64 = 24.0;

/// How near the plans for one state with work have come to it.
#[derive(Clone, Copy)]
struct Approach {
    /// The fewest links that a plan has had left.
    links: usize,
    /// How many plans have got no nearer than an earlier one.
    misses: u8,
}

#[derive(Default)]
pub struct Plan {
    pub parked: Vec<NodeId>,
    /// The states that these games have surveyed.
    pub surveyed: FxHashSet<StateId>,
    /// The links that have been played, by their two states. None is planned for a second time.
    pub tried: FxHashSet<[StateId; 2]>,
    /// The states on the planned ways.
    ways: FxHashSet<StateId>,
    /// The places of those states, and all that are one walk from them. A body strays, since it never
    /// begins a move from quite the same point as the body that found the link.
    corridor: FxHashSet<Place>,
    /// The part of the corridor that a way enters by something other than a walk.
    landings: FxHashSet<Place>,
    work: FxHashMap<StateId, Approach>,
    /// For each sensor, how many plans have led to it.
    visits: FxHashMap<u32, u8>,
    /// How many plans have been made.
    rounds: u32,
}

/// What a plan has found in the atlas.
#[derive(Default)]
pub struct Flood {
    /// For each state that was reached, the state before it. A parked node's state has itself.
    before: Vec<Option<StateId>>,
    /// The latest parked node in each state.
    sources: FxHashMap<StateId, NodeId>,
    /// The surveyed states that have no work.
    pub passed: Vec<StateId>,
    pub work: Vec<StateId>,
    /// The sensors that the work is at.
    sensors: FxHashSet<u32>,
    /// In a search with a goal, the unsurveyed states by a machine of the focus, and all the others.
    pub near_focus: Vec<StateId>,
    pub unsurveyed: Vec<StateId>,
    /// The nearest sensor that may bring a gain outside the focus.
    pub outside_focus: Option<usize>,
}

impl Plan {
    pub fn is_work(&self, state: StateId) -> bool {
        self.work.contains_key(&state) && !self.surveyed.contains(&state)
    }

    pub fn passes(&self, place: Place) -> bool {
        self.corridor.contains(&place)
    }

    /// Whether a link leads along a planned way. Mostly only its place counts, since the body may come
    /// by in another phase than the game that found the link.
    pub fn includes(&self, atlas: &Atlas, from: StateId, link: &Link) -> bool {
        let is_on_way = match link.chosen.act {
            Act::Wait { .. } => self.ways.contains(&link.to),
            _ if link.is_walk() => self.passes(atlas[link.to].key.0),
            _ => self.landings.contains(&atlas[link.to].key.0),
        };
        is_on_way && !self.tried.contains(&[from, link.to])
    }

    /// Takes the ways to a flood's work, and returns the parked nodes at which they begin.
    pub fn lay_ways(
        &mut self,
        atlas: &Atlas,
        flood: &Flood,
        misses: &mut FxHashMap<StateId, u8>,
    ) -> Vec<NodeId> {
        flood.sensors.iter().for_each(|&sensor| *self.visits.entry(sensor).or_default() += 1);
        (self.ways, self.corridor, self.landings) = Default::default();
        self.rounds += 1;
        let back = |&state: &StateId| flood.before[state as usize].filter(|&it| it != state);
        let mut starts = Vec::new();
        for &state in &flood.work {
            let way = Vec::from_iter(std::iter::successors(Some(state), back));
            let best = self.work.entry(state).or_insert(Approach { links: usize::MAX, misses: 0 });
            if way.len() >= best.links {
                for count in [&mut best.misses, misses.entry(state).or_default()] {
                    *count = count.saturating_add(1);
                }
            }
            best.links = best.links.min(way.len());
            for state in way.into_iter().take_while(|&state| self.ways.insert(state)) {
                let walks = atlas[state].links.iter().filter(|link| link.is_walk());
                let around = walks.map(|link| link.to).chain([state]).map(|it| atlas[it].key.0);
                self.corridor.extend(around.clone());
                let is_leap = |link: &Link| link.to == state && !link.is_walk();
                match back(&state) {
                    None => starts.push(flood.sources[&state]),
                    Some(it) if atlas[it].links.iter().any(is_leap) => self.landings.extend(around),
                    Some(_) => {}
                }
            }
        }
        starts
    }
}

pub struct Planner<'a> {
    pub search: &'a Search<'a>,
    pub cache: &'a MoveCache,
    /// It has one of the games that are planned for.
    pub situation: Situation<'a>,
    pub label: Label,
}

/// The machines that may still bring a gain.
struct Prospects {
    /// For each machine, whether it may bring one in the focus, and whether it may bring any.
    in_focus: Vec<bool>,
    any: Vec<bool>,
    /// The monsters among them that were not there at first, and where they are. They may stand where
    /// no body has had a reason to look.
    newcomers: Vec<(u32, DVec3)>,
}

impl Planner<'_> {
    /// Spreads from the parked nodes, the cheapest first, until enough work has been found.
    /// `is_goal` remembers, by state, what `Self::is_goal` has said.
    pub fn flood(&self, plan: &Plan, is_goal: &mut Vec<Option<bool>>) -> Flood {
        let (search, atlas, prospects) = (self.search, &self.cache.atlas, self.prospects());
        let mut known = vec![None; atlas.count_of_terms()];
        let mut holds = |terms| {
            *known[terms as usize].get_or_insert_with(|| atlas.holds_in(terms, &self.situation))
        };
        let mut flood = Flood { before: vec![None; atlas.states.len()], ..Flood::default() };
        let (mut costs, mut queue) = (vec![u32::MAX; atlas.states.len()], BinaryHeap::new());
        let is_careful = search.query.goal.is_some() && plan.rounds < CAREFUL_PLANS;
        for &node in &plan.parked {
            let Some(state) = atlas.find(search.state_key(node)) else { continue };
            let cost = if is_careful { search.tree[node].label.cost } else { 0 };
            flood.sources.insert(state, node);
            costs[state as usize] = 0;
            queue.push(Reverse((cost, state, state)));
        }
        is_goal.resize(atlas.states.len(), None);
        let mut enough = usize::MAX;
        while let Some(Reverse((cost, state, before))) = queue.pop()
            && flood.passed.len() < enough
        {
            let (here, is_source) = (&atlas[state], before == state);
            let novelty = || search.visits.judge(here.key, &self.label, &search.gains);
            if flood.before[state as usize].is_some()
                || !(is_source || novelty() == Some(Novelty::New))
            {
                continue;
            }
            flood.before[state as usize] = Some(before);
            let is_due = |misses: Option<&u8>| {
                misses.is_none_or(|&misses| misses < MOST_MISSES) && !plan.surveyed.contains(&state)
            };
            let sensor = self.sensor_at(state, plan, &prospects, &mut flood.outside_focus);
            if (sensor.is_some()
                || *is_goal[state as usize].get_or_insert_with(|| self.is_goal(here.key.0)))
                && is_due(plan.work.get(&state).map(|it| &it.misses))
            {
                flood.work.push(state);
                flood.sensors.extend(sensor);
                enough = enough.min(flood.passed.len() + PAST_SENSOR);
                // What lies beyond a sensor is for the game that has its gain.
                if sensor.is_some() {
                    continue;
                }
            } else if here.surveys.iter().any(|&terms| holds(terms)) {
                flood.passed.push(state);
            } else if is_due(search.guide.misses.get(&state)) {
                let mut terms = here.surveys.iter().flat_map(|&terms| atlas.terms(terms));
                if search.query.goal.is_none() {
                    flood.work.push(state);
                    enough = enough.min(2 * flood.passed.len() + PAST_UNSURVEYED);
                } else if terms.any(|term| self.is_in_focus(term.0)) {
                    flood.near_focus.push(state);
                } else {
                    flood.unsurveyed.push(state);
                }
            }
            for link in &here.links {
                if cost + link.cost < costs[link.to as usize]
                    && holds(link.terms)
                    && !self.fires_at_nothing(link)
                    && !(is_source && plan.tried.contains(&[state, link.to]))
                {
                    costs[link.to as usize] = cost + link.cost;
                    queue.push(Reverse((cost + link.cost, link.to, state)));
                }
            }
        }
        flood
    }

    fn prospects(&self) -> Prospects {
        let Situation { scene, game, roles, .. } = self.situation;
        let any = roles.prospects(scene, game, None);
        let newcomers = roles.newcomers.iter().filter(|&&it| any[it]).filter_map(|&it| {
            Some((it as u32, game.machinery.box_of(&scene.stage.level, it)?.centre()))
        });
        let in_focus = roles.prospects(scene, game, self.search.focus.as_deref());
        Prospects { in_focus, newcomers: newcomers.collect(), any }
    }

    /// A sensor at a state that may bring a gain in the focus. The first one that may bring only some
    /// other gain is put in `outside_focus`.
    fn sensor_at(
        &self,
        state: StateId,
        plan: &Plan,
        prospects: &Prospects,
        outside_focus: &mut Option<usize>,
    ) -> Option<u32> {
        let here = &self.cache.atlas[state];
        let seen = prospects.newcomers.iter().filter(|it| self.is_in_sight(here.key.0, it.1));
        let mut found = None;
        for sensor in here.sensors.iter().copied().chain(seen.map(|it| it.0)) {
            let number = sensor as usize;
            if !prospects.any[number] || plan.visits.get(&sensor) >= Some(&MOST_VISITS) {
                continue;
            }
            if prospects.in_focus[number] {
                found = Some(sensor);
            } else if !self.is_in_focus(sensor) {
                outside_focus.get_or_insert(number);
            }
        }
        found
    }

    fn is_in_sight(&self, place: Place, target: DVec3) -> bool {
        let Situation { scene, game, abilities, .. } = self.situation;
        let eyes = place.middle(abilities) + DVec3::Y * game.walker.eyes();
        place.is_one_in(SHOT_SPACING)
            && eyes.distance(target) < NEWCOMER_RANGE * abilities.width
            && scene.stage.index().is_clear(eyes, target)
    }

    fn is_in_focus(&self, machine: u32) -> bool {
        self.search.focus.as_ref().is_none_or(|focus| focus[machine as usize])
    }

    /// Whether a known move from a place passes the search's goal.
    fn is_goal(&self, place: Place) -> bool {
        self.search.query.goal.is_some_and(|goal| {
            self.cache.at(place).iter().flat_map(|probe| &probe.outcomes).any(goal)
        })
    }

    fn fires_at_nothing(&self, link: &Link) -> bool {
        let Situation { scene, game, .. } = self.situation;
        let Act::Fire(target) = link.chosen.act else { return false };
        game.machinery.is_spent(&scene.stage.level, target as usize)
    }
}
