//! Expanding a node: playing the moves of one job from its game. This only reads the search, so
//! many nodes can be expanded at once.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::atlas::{Notes, StateId};
use super::cache::{CachedProbe, JumpReason, MoveCache, Outcome, Probe, Situation, probes_for};
use super::dominance::{Label, MORE_STAMINA, MOST_TIMERS, VisitKey, stamina_of};
use super::gains::{Gain, gains_of};
use super::leaps::is_corner;
use super::queue::{SearchJob, SearchTask};
use super::state::Search;
use super::tree::Node;
use super::workers::Worker;
use crate::explore::check::bot::{
    Act, Bot, Encounter, End, HEADINGS, Move, MoveLog, Phase, Place, Posture, Way,
};
use crate::games::machine::{Item, Kind, Pickup};
use crate::geometry::Bounds;
use crate::play::{Game, MissingTile, Scene};
use crate::walk::body::Liquid;

/// In ticks: what a lost point of health and a jump add to a path's cost, so routes avoid both.
const HEALTH_COST: f32 = 12.0;
const JUMP_COST: u32 = 10;
/// In ticks: the work counted for setting up a move, so that short moves use up a limit too.
const MOVE_WORK: u64 = 4;
/// In body widths: a cached move that ends this near its old end has gone the same way, even if
/// that is in another place.
const CLOSE: f64 = 2.5;
/// A body is on its way to a timed door while it is within this many times the distance from which
/// it opened the door, plus `DOOR_SLACK` body widths.
const DOOR_DETOUR: f64 = 1.5;
const DOOR_SLACK: f64 = 4.0;

/// A game that a move has led to.
pub struct Child {
    pub game: Box<Game>,
    /// The game's gains, if they differ from its parent's.
    pub gains: Option<Vec<Gain>>,
    pub phase: Phase,
    pub door_range: f32,
    pub label: Label,
}

#[derive(Default)]
pub struct Expansion {
    /// Each move that was played, with the game that it led to if that is worth keeping.
    pub trials: Vec<(Outcome, Option<Child>)>,
    /// What the cache should learn.
    pub probes: Vec<CachedProbe>,
    /// The items and teleporters that were touched, and the secrets that were found.
    pub touched: Vec<usize>,
    /// The other tasks that are worth doing from this node.
    pub later: Vec<SearchTask>,
    pub has_overflowed: bool,
    /// The ends and costs of cached moves that were not played again.
    pub skipped: Vec<(Place, u32)>,
    /// What the atlas should learn.
    pub notes: Notes,
    /// The states at the ends of the atlas's links that were played.
    pub travelled: Vec<StateId>,
    /// Moves to known ground were left out, so the node should be parked.
    pub has_unplayed: bool,
    /// In ticks.
    pub work: u64,
}

pub struct Expander<'a> {
    pub(super) situation: Situation<'a>,
    pub(super) worker: &'a mut Worker,
    pub(super) place: Place,
    pub(super) search: &'a Search<'a>,
    pub(super) cache: &'a MoveCache,
    pub(super) node: &'a Node,
    /// The box of all that the moves of the current probe have touched.
    path: Bounds,
    pub(super) found: Expansion,
    arrivals: &'a mut Arrivals,
}

/// The children that a group of jobs has found so far, which are not in the search's visits yet.
type Arrivals = FxHashMap<VisitKey, Label>;

/// Expands neighbouring nodes in turn. They lead to the same places, so each leaves out the
/// children that an earlier one found.
pub fn expand_group(
    search: &Search,
    cache: &MoveCache,
    scene: &Scene,
    worker: &mut Worker,
    jobs: &[SearchJob],
) -> Result<Vec<Expansion>, MissingTile> {
    let arrivals = &mut Arrivals::default();
    jobs.iter().map(|&job| expand(search, cache, scene, worker, job, arrivals)).collect()
}

fn expand(
    search: &Search,
    cache: &MoveCache,
    scene: &Scene,
    worker: &mut Worker,
    job: SearchJob,
    arrivals: &mut Arrivals,
) -> Result<Expansion, MissingTile> {
    let (roles, abilities, node) = (search.roles, &cache.abilities, &search.tree[job.node]);
    let game = search.tree.game_of(job.node, scene, roles, abilities, worker)?;
    let situation = Situation { scene, game: &game, roles, abilities };
    let place = search.graph.vertices[node.vertex as usize].place;
    let mut expander = Expander {
        situation,
        worker,
        place,
        search,
        cache,
        node,
        path: Bounds::EMPTY,
        found: Expansion::default(),
        arrivals,
    };
    expander.found.work = MOVE_WORK;
    let state = cache.atlas.find((place, node.phase.key)).filter(|_| search.is_guided());
    expander.found.notes.survey =
        state.and_then(|state| cache.atlas.survey_for(state, &expander.situation));
    match job.task {
        SearchTask::Roam | SearchTask::Resume => expander.go_on(job.task, state)?,
        SearchTask::Jump { edges, hazards } => expander.jump(edges, hazards)?,
        SearchTask::Wait | SearchTask::AwaitDoors => {
            _ = expander.attempt(Act::Wait { door_range: node.door_range }.in_place())?
        }
        SearchTask::AwaitTrain(train) => _ = expander.attempt(Act::AwaitTrain(train).in_place())?,
        SearchTask::Fire(target) => _ = expander.attempt(Act::Fire(target).in_place())?,
    }
    Ok(expander.found)
}

/// A probe's first move, unless that has met a wall which may have a way over or round it.
fn lone_walk(outcomes: &[Outcome]) -> Option<Outcome> {
    outcomes.first().filter(|_| outcomes.iter().all(|it| it.chosen.act == Act::Go)).cloned()
}

impl Expander<'_> {
    /// Tries every walk, unless a guided search has `state` in its atlas and nothing to find there.
    fn go_on(&mut self, task: SearchTask, state: Option<StateId>) -> Result<(), MissingTile> {
        let Some(state) = state else { return self.roam() };
        let Node { label, phase, .. } = self.node;
        if self.search.plan_for(label.gains).is_some_and(|plan| plan.is_work(state))
            || (task == SearchTask::Roam && self.is_unknown((self.place, phase.key), label))
        {
            self.roam()?;
        } else {
            // No plan can tell what a firing or a mover that is under way will bring.
            self.plan_later(self.waits());
        }
        self.travel(state)
    }

    fn roam(&mut self) -> Result<(), MissingTile> {
        let (mut edges, mut hazards, mut along_axes) = (0, 0, [const { None }; 4]);
        for probe in probes_for(self.place.posture) {
            let (bit, reason) = match probe {
                Probe::Along(Way { heading: Some(heading), .. }) => {
                    (1 << heading, self.walk(heading, &mut along_axes)?)
                }
                _ => (0, self.follow(probe)?.1),
            };
            match reason {
                Some(JumpReason::Edge) => edges |= bit,
                Some(JumpReason::Hazard) => hazards |= bit,
                None if self.jumps_blindly() => hazards |= bit,
                None => {}
            }
        }
        if !self.place.posture.is_airborne() {
            self.plan_all_later(
                (edges | hazards != 0).then_some(SearchTask::Jump { edges, hazards }),
            );
        }
        self.found.notes.is_survey = true;
        Ok(())
    }

    fn jump(&mut self, edges: u16, hazards: u16) -> Result<(), MissingTile> {
        for (headings, reason) in [(edges, JumpReason::Edge), (hazards, JumpReason::Hazard)] {
            for heading in (0..HEADINGS).filter(|heading| headings >> heading & 1 == 1) {
                self.follow(Probe::Jumping(Way::level(heading), reason))?;
            }
        }
        if is_corner(edges) && !self.node.is_riding {
            self.follow(Probe::Leaps(edges))?;
        }
        Ok(())
    }

    /// Plays a probe's moves: only the promising ones if the cache has the probe, and otherwise
    /// all. Returns its `lone_walk`, and any reason for a jump that it met.
    pub(super) fn follow(
        &mut self,
        probe: Probe,
    ) -> Result<(Option<Outcome>, Option<JumpReason>), MissingTile> {
        let probes = self.cache.at(self.place);
        let cached =
            probes.iter().find(|cached| cached.probe == probe && cached.holds_in(&self.situation));
        if let Some(cached) = cached
            && self.play_again(&cached.outcomes)?
        {
            return Ok((lone_walk(&cached.outcomes), cached.reason));
        }
        let first = self.found.trials.len();
        self.path = Bounds::EMPTY;
        let reason = self.probe(probe)?;
        let outcomes =
            Vec::from_iter(self.found.trials[first..].iter().map(|trial| trial.0.clone()));
        let first = lone_walk(&outcomes);
        self.found.probes.push(CachedProbe::new(
            probe,
            outcomes,
            reason,
            self.path,
            &self.situation,
        ));
        Ok((first, reason))
    }

    /// Plays the cached moves that may lead to something new. Returns false if one ends otherwise
    /// than the cache says, so that the whole probe must be played afresh.
    pub(super) fn play_again(&mut self, outcomes: &[Outcome]) -> Result<bool, MissingTile> {
        let abilities = self.situation.abilities;
        for known in outcomes {
            if self.is_promising(known) {
                let again = self.attempt(known.chosen)?;
                let miss = (again.feet - known.feet).abs();
                let is_close = miss.max_element() < CLOSE * abilities.width
                    && miss.y <= abilities.height / 2.0;
                let is_stopped = matches!(self.worker.log.encounter, Encounter::Blocked(_));
                let is_fatal = again.end == End::Death || known.end == End::Death;
                if again.end != known.end
                    && !is_fatal
                    && (!is_close || is_stopped || again.end == End::Nowhere)
                {
                    return Ok(false);
                }
            } else if let End::At(place) = known.end {
                self.found.skipped.push((place, known.cost));
            }
        }
        Ok(true)
    }

    /// Whether a cached move may set off a machine, reach the goal, or bring a place something new.
    fn is_promising(&mut self, known: &Outcome) -> bool {
        let (Situation { scene, game, .. }, parent) = (self.situation, &self.node.label);
        if known.sensors.iter().any(|&sensor| self.is_live(sensor as usize))
            || self.search.is_goal(known)
        {
            return true;
        }
        let End::At(place) = known.end else {
            self.note(known, None);
            return known.end == End::Death && parent.stamina > known.stamina[0] + MORE_STAMINA;
        };
        let phase = self.search.phase(scene, game, known.feet, self.node.door_range);
        let label = Label {
            stamina: parent.stamina + known.stamina[1] - known.stamina[0],
            age: parent.age_in(phase, known.cost),
            cost: parent.cost + known.cost,
            time_left: parent
                .time_left
                .map(|left| u32::from(left).saturating_sub(known.cost) as u16),
            ..*parent
        };
        let is_wanted = self.is_wanted((place, phase.key), &label);
        if is_wanted && (!self.search.is_guided() || self.is_unknown((place, phase.key), &label)) {
            return true;
        }
        self.found.has_unplayed |= is_wanted;
        self.note(known, Some(phase));
        false
    }

    pub(super) fn is_wanted(&self, key: VisitKey, label: &Label) -> bool {
        self.arrivals
            .get(&key)
            .is_none_or(|other| !other.is_as_good_as(label, self.search.visits.pruning))
            && self.search.wants(key, label).is_some()
    }

    /// Whether touching a sensor can still do anything in this game.
    fn is_live(&self, sensor: usize) -> bool {
        let (level, game) = (&self.situation.scene.stage.level, self.situation.game);
        let is_needless = match level.machines[sensor].kind {
            Kind::Item(Item { pickup: Pickup::Health { limit, .. }, .. }) => {
                game.vitals().is_none_or(|vitals| vitals.health >= limit)
            }
            _ => false,
        };
        !is_needless && !game.machinery.is_spent(level, sensor)
    }

    pub(super) fn bot(&mut self) -> Bot<'_> {
        let Situation { scene, roles, abilities, .. } = self.situation;
        let Worker { game, work, log, .. } = self.worker;
        Bot { scene, abilities, roles, game, work, log, route: None }
    }

    /// Plays a move on a copy of the node's game. The copy and its log stay in the worker.
    pub(super) fn attempt(&mut self, chosen: Move) -> Result<Outcome, MissingTile> {
        self.worker.game.clone_from(self.situation.game);
        let end = self.bot().perform(chosen)?;
        let [sensors, near] = self.note_what_was_touched(chosen);
        let Worker { game, log, .. } = &*self.worker;
        let health = |game: &Game| game.vitals().map_or(0.0, |vitals| vitals.health);
        let (harm, medium) =
            ((health(self.situation.game) - health(game)).max(0.0), game.motion().medium);
        let jumps =
            matches!(chosen.act, Act::WallJump | Act::EdgeJump(_) | Act::Leap(_) | Act::Jump);
        let is_drowning = self.place.posture == Posture::Under
            && self.situation.game.motion().medium.liquid == Liquid::Water;
        let is_hurt = harm > 0.0
            && matches!(chosen.act, Act::Go | Act::Wait { .. })
            && log.encounter != Encounter::Dropped;
        self.found.work += u64::from(log.ticks()) + MOVE_WORK;
        self.path = self.path.union(log.path);
        let is_deadly = game.is_played()
            && (((is_hurt || end == End::Death) && !is_drowning)
                || (medium.submerged > 0.0 && medium.liquid != Liquid::Water));
        let outcome = Outcome {
            chosen,
            end,
            feet: if end == End::Fell { log.foothold } else { game.feet() },
            cost: log.ticks() + (harm * HEALTH_COST) as u32 + u32::from(jumps) * JUMP_COST,
            stamina: [self.node.label.stamina, stamina_of(game)],
            is_deadly,
            is_plain: chosen == Act::Go.towards(chosen.way)
                && chosen.way.heading.is_some()
                && log.encounter == Encounter::Free
                && !log.has_met_something
                && harm == 0.0
                && (medium.submerged > 0.0)
                    == (self.situation.game.motion().medium.submerged > 0.0)
                && !is_deadly,
            encounter: log.encounter,
            sensors,
            near,
        };
        let (phase, child) = self.child_of(&outcome).unzip();
        self.note(&outcome, phase);
        if end != End::Nowhere {
            let child = child.flatten();
            self.found.trials.push((outcome.clone(), child));
        }
        Ok(outcome)
    }

    /// Adds what the last move reached to `Expansion::touched`, and returns its `sensors` and `near`.
    fn note_what_was_touched(&mut self, chosen: Move) -> [Box<[u32]>; 2] {
        let (Situation { scene, game, roles, .. }, MoveLog { trail, path, departure, .. }) =
            (&self.situation, &self.worker.log);
        let (level, reached) = (&scene.stage.level, &self.search.reached);
        let meets = |space: Bounds, feet: &DVec3| space.touches(game.touch_box(*feet));
        let (mut sensors, mut near) = (Vec::new(), Vec::new());
        for (number, &reach) in
            scene.stage.reaches.iter().enumerate().filter(|entry| entry.1.touches(*path))
        {
            let machine = &level.machines[number];
            if (scene.stage.matters()[number] || machine.starts_absent)
                && machine.mover().is_none_or(|mover| mover.range().touches(*path))
            {
                near.push(number as u32);
            }
            let has_taken_it = matches!(level.machines[number].kind, Kind::Teleporter { .. })
                && departure.is_some_and(|space| space.touches(reach));
            self.found.touched.extend(has_taken_it.then_some(number));
            // A sensor that the body starts in is listed only for walks. One move is enough to set
            // it off, and listing it for all would make every cached move promising.
            if roles.is_sensor[number]
                && (chosen.act == Act::Go || !meets(reach, &trail[0]))
                && trail.iter().any(|feet| meets(reach, feet))
            {
                sensors.push(number as u32);
            }
        }
        // The log's path ends at a teleporter, but the body may then drop onto an item.
        let whole = departure.map_or(*path, |_| {
            trail.iter().fold(*path, |whole, &feet| whole.union(game.touch_box(feet)))
        });
        for &number in roles.items.iter().filter(|&&it| !reached[it]) {
            let reach = scene.stage.reaches[number];
            if reach.touches(whole)
                && let Kind::Item(item) = &level.machines[number].kind
            {
                let boxes =
                    [*game, &self.worker.game].map(|game| game.machinery.box_of(level, number));
                let is_met =
                    |now: Bounds| trail.iter().any(|feet| meets(now.grown(item.reach), feet));
                let is_taken = boxes[1].is_none() && trail.iter().any(|feet| meets(reach, feet));
                if boxes[0].is_some_and(|now| is_taken || is_met(now)) {
                    self.found.touched.push(number);
                }
            }
        }
        let secrets = roles
            .secrets
            .iter()
            .filter(|&&secret| !reached[secret] && self.worker.game.machinery.has_acted(secret));
        self.found.touched.extend(secrets);
        self.found.touched.extend(self.worker.game.exit);
        [sensors.into(), near.into()]
    }

    /// The phase at the end of the last move, and its game if that is worth keeping.
    fn child_of(&mut self, outcome: &Outcome) -> Option<(Phase, Option<Child>)> {
        let End::At(place) = outcome.end else { return None };
        let (Situation { scene, roles, abilities, .. }, parent) = (&self.situation, self.node);
        let Worker { game, log, .. } = &*self.worker;
        let mut door_range = parent.door_range;
        let mut phase = self.search.phase(scene, game, outcome.feet, door_range);
        let level = &scene.stage.level;
        let is_open = |game: &Game, door: usize| {
            game.machinery.transits(level).any(|it| it.machine == door && it.stop != 0)
        };
        let open_doors = || {
            roles.timed_doors(scene, game).map(|door| door.0).filter(|&door| is_open(game, door))
        };
        let has_new_timed_door = !phase.is_exact
            && phase.timed_doors != parent.phase.timed_doors
            && open_doors().any(|door| !is_open(self.situation.game, door));
        if has_new_timed_door {
            let farthest = open_doors()
                .map(|door| scene.stage.reaches[door].distance_to(outcome.feet))
                .fold(0.0, f64::max);
            let slack = if abilities.is_fine() { 2.0 } else { 1.0 };
            door_range = (slack * (DOOR_DETOUR * farthest + DOOR_SLACK * abilities.width)) as f32;
            phase = self.search.phase(scene, game, outcome.feet, door_range);
        }
        let mut time_left = [0; MOST_TIMERS];
        if phase.is_exact {
            let mut doors = Vec::from_iter(roles.timed_doors(scene, game));
            doors.sort_unstable();
            self.found.has_overflowed |= doors.len() > MOST_TIMERS;
            time_left
                .iter_mut()
                .zip(doors)
                .for_each(|(left, door)| *left = door.1.try_into().unwrap_or(u16::MAX));
        }
        let label = Label {
            gains: parent.label.gains,
            stamina: outcome.stamina[1],
            age: if has_new_timed_door { 0 } else { parent.label.age_in(phase, log.ticks()) },
            time_left,
            cost: parent.label.cost + outcome.cost,
        };
        let gains = (!game.machinery.has_progress_of(&self.situation.game.machinery))
            .then(|| gains_of(scene, game, roles, self.search.focus.as_deref()))
            .filter(|gains| *gains != self.search.gains[label.gains].list);
        if gains.is_none() {
            if !self.is_wanted((place, phase.key), &label) {
                return Some((phase, None));
            }
            self.arrivals.insert((place, phase.key), label);
        }
        Some((phase, Some(Child { game: Box::new(game.clone()), gains, phase, door_range, label })))
    }
}
