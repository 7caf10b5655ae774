//! Going on from one game. It only reads the search, so that many can be gone on from at once.

use glam::DVec3;

use super::gains::{Gain, gains_of};
use super::memo::{Around, Atlas, Memo, Outcome};
use super::probes::{Invitation, Probe, probes_for};
use super::queue::{Job, Task};
use super::run::Search;
use super::tree::Node;
use super::visits::{Claim, MORE_VIGOUR, Spot, vigour_of};
use crate::explore::check::flying::{
    Act, End, Gait, HEADINGS, Log, Move, Pilot, Place, Stance, Way,
};
use crate::explore::check::rig::Bench;
use crate::explore::check::roster::{Phase, Sort};
use crate::games::machine::{Gift, Item, Kind};
use crate::geometry::Bounds;
use crate::play::{Game, MissingTile, Scene};
use crate::walk::body::Liquid;

/// What a point of health and a jump add to a path's cost, in ticks.
const HEALTH_COST: f32 = 12.0;
const JUMP_COST: u32 = 10;
/// The work of setting up a move, in ticks.
const MOVE_WORK: u64 = 4;
/// A move that ends within this many body widths of where it once did has gone the same way.
const CLOSE: f64 = 2.5;
/// On its way to a timed door, a body may be this many times as far from it as when it set the
/// door going, and this many body widths more.
const LEASH: [f64; 2] = [1.5, 4.0];
/// In body widths. Nearer targets are shot at from every place, and farther ones from one in so many.
const POINT_BLANK: f64 = 4.0;
const SHOT_SPACING: i32 = 3;
/// A door that shuts again is shot open from no more than this many body widths.
const DOOR_SHOT: f64 = 5.0;

/// A game that a move has led to.
pub struct Child {
    pub game: Box<Game>,
    /// If they are not its parent's.
    pub gains: Option<Vec<Gain>>,
    pub phase: Phase,
    pub leash: f32,
    pub claim: Claim,
}

#[derive(Default)]
pub struct Expansion {
    pub trials: Vec<(Outcome, Option<Child>)>,
    pub memos: Vec<Memo>,
    /// The items and teleporters that were touched, and the secrets that were found.
    pub sightings: Vec<usize>,
    pub later: Vec<Task>,
    /// In ticks.
    pub work: u64,
}

pub struct Expander<'a> {
    pub(super) around: Around<'a>,
    pub(super) bench: &'a mut Bench,
    pub(super) place: Place,
    search: &'a Search<'a>,
    node: &'a Node,
    /// All that the moves since the last memo have touched.
    path: Bounds,
    found: Expansion,
}

pub fn expand(
    search: &Search,
    atlas: &Atlas,
    scene: &Scene,
    bench: &mut Bench,
    job: Job,
) -> Result<Expansion, MissingTile> {
    let (roster, gauge, node) = (search.roster, &atlas.gauge, &search.tree[job.node]);
    let game = search.tree.game_of(job.node, scene, roster, gauge, bench)?;
    let around = Around { scene, game: &game, roster, gauge };
    let place = search.chart.sites[node.site as usize].place;
    let mut expander = Expander {
        around,
        bench,
        place,
        search,
        node,
        path: Bounds::EMPTY,
        found: Expansion::default(),
    };
    expander.found.work = MOVE_WORK;
    match job.task {
        Task::Roam => expander.roam(atlas)?,
        Task::Jump { brinks, hazards } => expander.jump(atlas, brinks, hazards)?,
        Task::Wait | Task::Settle => {
            _ = expander.attempt(Act::Wait { leash: node.leash }.in_place())?
        }
        Task::Await(train) => _ = expander.attempt(Act::Await(train).in_place())?,
        Task::Fire(target) => _ = expander.attempt(Act::Fire(target).in_place())?,
    }
    Ok(expander.found)
}

impl Expander<'_> {
    fn roam(&mut self, atlas: &Atlas) -> Result<(), MissingTile> {
        let (memos, mut brinks, mut hazards) = (atlas.at(self.place), 0, 0);
        for probe in probes_for(self.place.stance) {
            let bit = if let Probe::Along(Way { heading: Some(heading), .. }) = probe {
                1 << heading
            } else {
                0
            };
            match self.follow(probe, memos)? {
                Some(Invitation::Brink) => brinks |= bit,
                Some(Invitation::Hazard) => hazards |= bit,
                None => {}
            }
        }
        if !self.place.stance.is_airborne() {
            self.plan_later((brinks | hazards != 0).then_some(Task::Jump { brinks, hazards }));
        }
        Ok(())
    }

    fn jump(&mut self, atlas: &Atlas, brinks: u16, hazards: u16) -> Result<(), MissingTile> {
        for (headings, invitation) in [(brinks, Invitation::Brink), (hazards, Invitation::Hazard)] {
            for heading in (0..HEADINGS).filter(|heading| headings >> heading & 1 == 1) {
                self.follow(Probe::Jumping(Way::level(heading), invitation), atlas.at(self.place))?;
            }
        }
        Ok(())
    }

    /// Plays a probe's moves: all of them, or as few as a memo allows.
    fn follow(&mut self, probe: Probe, memos: &[Memo]) -> Result<Option<Invitation>, MissingTile> {
        let memo = memos.iter().find(|memo| memo.probe == probe && memo.holds_in(&self.around));
        if let Some(memo) = memo
            && self.play_again(memo)?
        {
            return Ok(memo.invitation);
        }
        let first = self.found.trials.len();
        self.path = Bounds::EMPTY;
        let invitation = self.probe(probe)?;
        let outcomes = self.found.trials[first..].iter().map(|trial| trial.0.clone()).collect();
        self.found.memos.push(Memo::new(probe, outcomes, invitation, self.path, &self.around));
        Ok(invitation)
    }

    /// Plays the moves that may lead to something new. Says whether they went as the memo has it.
    fn play_again(&mut self, memo: &Memo) -> Result<bool, MissingTile> {
        let gauge = self.around.gauge;
        for known in &memo.outcomes {
            if self.is_promising(known) {
                let again = self.attempt(known.chosen)?;
                let miss = (again.feet - known.feet).abs();
                let is_close =
                    miss.max_element() < CLOSE * gauge.width && miss.y <= gauge.height / 2.0;
                let is_stopped = matches!(self.bench.log.gait, Gait::Blocked(_));
                let is_fatal = again.end == End::Death || known.end == End::Death;
                if again.end != known.end
                    && !is_fatal
                    && (!is_close || is_stopped || again.end == End::Nowhere)
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn is_promising(&self, known: &Outcome) -> bool {
        let (Around { scene, game, roster, gauge }, parent) = (&self.around, &self.node.claim);
        if known.sensors.iter().any(|&sensor| self.is_live(sensor as usize))
            || self.search.is_goal(known)
        {
            return true;
        }
        let End::At(place) = known.end else {
            return known.end == End::Death && parent.vigour > known.vigour[0] + MORE_VIGOUR;
        };
        let phase = roster.phase(scene, game, known.feet, gauge, self.node.leash);
        let claim = Claim {
            vigour: parent.vigour + known.vigour[1] - known.vigour[0],
            age: parent.age_in(phase, known.cost),
            cost: parent.cost + known.cost,
            ..*parent
        };
        self.search.wants((place, phase.key), &claim).is_some()
    }

    pub(super) fn is_by_mover(&self) -> bool {
        self.node.is_riding
    }

    fn is_live(&self, sensor: usize) -> bool {
        let (level, game) = (&self.around.scene.stage.level, self.around.game);
        let is_needless = match level.machines[sensor].kind {
            Kind::Item(Item { gift: Gift::Health { limit, .. }, .. }) => {
                game.vitals().is_none_or(|vitals| vitals.health >= limit)
            }
            _ => false,
        };
        !is_needless && !game.is_spent(level, sensor)
    }

    pub(super) fn pilot(&mut self) -> Pilot<'_> {
        let Around { scene, roster, gauge, .. } = self.around;
        let Bench { game, work, log, .. } = self.bench;
        Pilot { scene, gauge, roster, game, work, log, route: None }
    }

    /// Plays a move on a copy of the game, which is left on the bench.
    pub(super) fn attempt(&mut self, chosen: Move) -> Result<Outcome, MissingTile> {
        self.bench.game.clone_from(self.around.game);
        let end = self.pilot().perform(chosen)?;
        let Bench { game, log, .. } = &*self.bench;
        let health = |game: &Game| game.vitals().map_or(0.0, |vitals| vitals.health);
        let (harm, medium) =
            ((health(self.around.game) - health(game)).max(0.0), game.motion().medium);
        let jumps = matches!(chosen.act, Act::Hop | Act::Leap(_) | Act::Spring);
        let is_under = matches!(end, End::At(Place { stance: Stance::Under, .. }));
        let is_hurt = harm > 0.0
            && matches!(chosen.act, Act::Go | Act::Wait { .. })
            && log.gait != Gait::Dropped;
        self.found.work += u64::from(log.ticks()) + MOVE_WORK;
        self.path = self.path.union(log.path);
        let outcome = Outcome {
            chosen,
            end,
            feet: if end == End::Fell { log.foothold } else { game.feet() },
            cost: log.ticks() + (harm * HEALTH_COST) as u32 + u32::from(jumps) * JUMP_COST,
            vigour: [self.node.claim.vigour, vigour_of(game)],
            is_deadly: game.is_played()
                && (is_under
                    || is_hurt
                    || (medium.submerged > 0.0 && medium.liquid != Liquid::Water)),
            sensors: self.note_what_was_touched(chosen),
        };
        if end != End::Nowhere {
            let child = self.child_of(&outcome);
            self.found.trials.push((outcome.clone(), child));
        }
        Ok(outcome)
    }

    /// Adds to the sightings, and returns the sensors.
    fn note_what_was_touched(&mut self, chosen: Move) -> Box<[u32]> {
        let (Around { scene, game, roster, .. }, Log { trail, path, departure, .. }) =
            (&self.around, &self.bench.log);
        let (level, sighted) = (&scene.stage.level, &self.search.sighted);
        let meets = |space: Bounds, feet: &DVec3| space.touches(game.touch_box(*feet));
        let mut sensors = Vec::new();
        for (number, &reach) in
            scene.stage.reaches.iter().enumerate().filter(|entry| entry.1.touches(*path))
        {
            let has_taken_it = matches!(level.machines[number].kind, Kind::Teleporter { .. })
                && departure.is_some_and(|space| space.touches(reach));
            self.found.sightings.extend(has_taken_it.then_some(number));
            // What the body stands in already, a walk sets off as well as any other move.
            if roster.is_sensor[number]
                && (chosen.act == Act::Go || !meets(reach, &trail[0]))
                && trail.iter().any(|feet| meets(reach, feet))
            {
                sensors.push(number as u32);
            }
            if let (Kind::Item(item), false) = (&level.machines[number].kind, sighted[number]) {
                let boxes = [*game, &self.bench.game].map(|game| game.box_of(level, number));
                let is_met =
                    |now: Bounds| trail.iter().any(|feet| meets(now.grown(item.reach), feet));
                let is_taken = boxes[1].is_none() && trail.iter().any(|feet| meets(reach, feet));
                if boxes[0].is_some_and(|now| is_taken || is_met(now)) {
                    self.found.sightings.push(number);
                }
            }
        }
        let secrets = roster
            .secrets
            .iter()
            .filter(|&&secret| !sighted[secret] && self.bench.game.has_acted(secret));
        self.found.sightings.extend(secrets);
        sensors.into()
    }

    fn child_of(&mut self, outcome: &Outcome) -> Option<Child> {
        let End::At(place) = outcome.end else { return None };
        let (Around { scene, roster, gauge, .. }, parent) = (&self.around, self.node);
        let Bench { game, log, .. } = &*self.bench;
        let mut leash = parent.leash;
        let mut phase = roster.phase(scene, game, outcome.feet, gauge, leash);
        let has_new_errand = phase.errands & !parent.phase.errands != 0;
        if has_new_errand {
            let errands = game
                .transits(&scene.stage.level)
                .filter(|transit| phase.errands >> (transit.machine % 64) & 1 == 1);
            let farthest = errands
                .map(|door| scene.stage.reaches[door.machine].distance_to(outcome.feet))
                .fold(0.0, f64::max);
            let slack = if gauge.is_thorough() { 2.0 } else { 1.0 };
            leash = (slack * (LEASH[0] * farthest + LEASH[1] * gauge.width)) as f32;
            phase = roster.phase(scene, game, outcome.feet, gauge, leash);
        }
        let claim = Claim {
            context: parent.claim.context,
            vigour: outcome.vigour[1],
            age: if has_new_errand { 0 } else { parent.claim.age_in(phase, log.ticks()) },
            cost: parent.claim.cost + outcome.cost,
        };
        let mut gains = Vec::new();
        gains_of(scene, game, roster, self.search.quest.focus, &mut gains);
        let gains = Some(gains).filter(|gains| *gains != self.search.contexts[claim.context].gains);
        let is_wanted = gains.is_some() || self.search.wants((place, phase.key), &claim).is_some();
        is_wanted.then(|| Child { game: Box::new(game.clone()), gains, phase, leash, claim })
    }

    /// Lists what else can be done from here.
    fn plan_later(&mut self, jump: Option<Task>) {
        let (Around { scene, game, roster, gauge }, phase) = (&self.around, self.node.phase);
        let waits =
            [(phase.key != 0, Task::Wait), (phase.key == 0 && phase.settling > 0, Task::Settle)];
        let waits = waits.into_iter().filter_map(|(is_due, task)| is_due.then_some(task));
        let trains = roster
            .trains_to_await(scene, game, gauge)
            .into_iter()
            .map(|train| Task::Await(train as u32));
        let shots = roster.targets.iter().filter(|&&target| self.is_worth_a_look(target));
        let tasks =
            waits.chain(jump).chain(trains).chain(shots.map(|&target| Task::Fire(target as u32)));
        let is_wanted = |task: &Task| {
            let spot: Spot = task.spot(self.node, self.place, gauge);
            self.search.wants(spot, &self.node.claim).is_some()
                && if let Task::Fire(target) = *task {
                    self.is_in_sight(target as usize)
                } else {
                    true
                }
        };
        self.found.later = tasks.filter(is_wanted).collect();
    }

    fn is_worth_a_look(&self, target: usize) -> bool {
        let Around { scene, game, roster, gauge } = &self.around;
        let level = &scene.stage.level;
        let Some(now) = game.box_of(level, target) else { return false };
        let widths = now.distance_to(game.feet()) / gauge.width;
        let is_mere_door =
            roster.sorts[target] == Sort::Remote && level.machines[target].links.is_empty();
        let is_in_range = widths <= POINT_BLANK
            || gauge.is_thorough()
            || (self.place.is_one_in(SHOT_SPACING) && (widths <= DOOR_SHOT || !is_mere_door));
        is_in_range
            && self.search.quest.focus.is_none_or(|focus| focus[target])
            && !game.is_spent(level, target)
            && game.transits(level).all(|transit| transit.machine != target)
    }

    /// Most targets are behind walls, and a few rays tell that sooner than the game's own test.
    fn is_in_sight(&self, target: usize) -> bool {
        let Around { scene, game, gauge, .. } = &self.around;
        let (level, eyes) = (&scene.stage.level, game.eyes());
        let Some(now) = game.box_of(level, target) else { return false };
        let is_open_to = |point: DVec3| {
            let (direction, distance) = (point - eyes).normalize_and_length();
            !scene.stage.stops_sight(0, eyes, direction, (distance - gauge.cell).max(0.0))
        };
        let inner = Bounds::around(now.centre(), now.size() * 0.45);
        let is_close = now.distance_to(eyes) < POINT_BLANK * gauge.width;
        let points = [eyes.clamp(inner.min, inner.max), inner.centre().with_y(inner.max.y)];
        (is_close || points.into_iter().any(is_open_to))
            && game.can_fire(scene, level.machines[target].entity).is_ok()
    }
}
