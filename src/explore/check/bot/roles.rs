//! What each of a level's machines means to the search, and the `Phase` of those that are moving.

use std::hash::BuildHasher;

use glam::DVec3;
use rustc_hash::FxBuildHasher;

use super::Abilities;
use super::prospects::{Changes, changes_of};
use super::risks::risky_machines;
use crate::games::machine::{Kind, Machine, Mover, Pickup, Role};
use crate::geometry::Bounds;
use crate::play::{Game, Scene, Transit};
use crate::settings::Rules;
use crate::walk::TICK;

/// In body widths: how near a body must be for the motion of a button, another mover or a train to
/// matter to it. Farther motion is ignored, or every place would be searched for every phase.
const NEAR_BUTTON: f64 = 0.5;
const NEAR_MOVER: f64 = 1.5;
const NEAR_TRAIN: f64 = 3.5;
/// In body heights: a train also matters to a body this far above it, which may drop onto it.
const OVER_TRAIN: f64 = 4.0;
/// In body widths: a train's track is cut into stretches this long, each with its own phase.
const TRAIN_STRETCH: f64 = 3.0;
/// In radians: the same for something that spins.
const TURN_STRETCH: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineRole {
    /// A door that opens for whoever walks up. A walk simply waits for it.
    AutoDoor,
    /// A door that is opened from elsewhere. If it shuts again, the body must hurry.
    RemoteDoor,
    Button,
    /// A train or a spinner, which keeps moving by itself.
    Train,
    Other,
}

pub struct MachineRoles {
    /// The role of each machine.
    pub of: Vec<MachineRole>,
    /// For each machine, whether touching it can set off something that the search cares about.
    pub is_sensor: Vec<bool>,
    /// The machines that are worth shooting, using or killing.
    pub targets: Vec<usize>,
    pub secrets: Vec<usize>,
    pub items: Vec<usize>,
    pub has_pads: bool,
    /// The exits that are not the goal. Like a death, one ends an attempt and finishes nothing.
    pub shunned_exits: Vec<usize>,
    /// For each machine, whether a lasting change of it can make a level harder to finish.
    pub is_risky: Vec<bool>,
    /// The targets that are not there at first.
    pub newcomers: Vec<usize>,
    pub(super) changes: Vec<Changes>,
    /// For each machine, whether it is a door that does its work only once it has come to rest.
    is_watched: Vec<bool>,
    /// Each train, with the space that it sweeps between each two stops.
    tracks: Vec<(usize, Vec<Bounds>)>,
}

/// The passing state of the machines that matter to a body, such as a lift on its way. Two bodies
/// in one place are searched separately if their phases have different keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Phase {
    /// A hash of that state, or 0 if nothing that matters is under way.
    pub key: u64,
    /// A hash of the doors that are open for a time, near or far; 0 if there are none.
    pub timed_doors: u64,
    /// How many doors are on their way to a lasting change.
    pub settling: u16,
    pub has_mover_near: bool,
    /// A timed door is open, and near enough for the body to be on its way there.
    pub is_hurrying: bool,
    /// The key includes every timed door, as an exact search needs. Waiting is then tried in each
    /// region, and not just once in the level.
    pub is_exact: bool,
}

pub fn hash_of(value: impl std::hash::Hash) -> u64 {
    // Callers sum these hashes, and one round of this hasher is so nearly linear that sums collide.
    // The low bit is set because 0 means "nothing".
    let hash = FxBuildHasher.hash_one(value);
    FxBuildHasher.hash_one(hash ^ (hash >> 29)) | 1
}

fn role_of(machine: &Machine, machines: &[Machine], rules: Rules) -> MachineRole {
    let Some(mover) = machine.mover() else { return MachineRole::Other };
    let is_approached = |&leaf: &usize| {
        machines[leaf].mover().is_some_and(|leaf| leaf.approach.under(rules).is_some())
    };
    match mover.role {
        Role::Door { .. } if mover.leaves.iter().any(is_approached) => MachineRole::AutoDoor,
        Role::Door { .. } => MachineRole::RemoteDoor,
        Role::Button { .. } => MachineRole::Button,
        Role::Train { .. } | Role::Spinner { .. } => MachineRole::Train,
        _ => MachineRole::Other,
    }
}

fn track_of(train: &Mover) -> Vec<Bounds> {
    let stops =
        Vec::from_iter(train.itinerary().into_iter().map(|stop| train.bounds.shifted(stop)));
    stops.windows(2).map(|ends| ends[0].union(ends[1])).collect()
}

/// The space from which a body could get onto a train that is in `space`, or be hit by it.
fn around_train(space: Bounds, abilities: &Abilities) -> Bounds {
    let beside = abilities.width * NEAR_TRAIN * if abilities.is_fine() { 1.5 } else { 1.0 };
    let grown = space.grown(DVec3::new(beside, abilities.height, beside));
    Bounds::new(grown.min, grown.max + DVec3::Y * OVER_TRAIN * abilities.height)
}

impl MachineRoles {
    pub fn new(scene: &Scene) -> Self {
        let (machines, matters) = (&scene.stage.level.machines, scene.stage.matters());
        let of =
            Vec::from_iter(machines.iter().map(|it| role_of(it, machines, scene.settings.rules)));
        let numbers = || 0..machines.len();
        let is_sensor = |number: usize| match &machines[number].kind {
            _ if machines[number]
                .zone()
                .is_some_and(|it| !it.is_felt.under(scene.settings.rules)) =>
            {
                false
            }
            // A machine with a master may have been locked when a move was cached, and be free now.
            _ if machines[number].master.game.is_some() => true,
            Kind::Mover(mover) => match mover.role {
                Role::Door { lock, .. } if of[number] == MachineRole::RemoteDoor => {
                    !lock.is_empty()
                }
                Role::Door { .. } => !machines[number].links.is_empty(),
                Role::Button { .. } | Role::Lift { .. } | Role::TwoWayLift { .. } => true,
                _ => mover.approach.under(scene.settings.rules).is_some(),
            },
            Kind::Item(item) => item.pickup != Pickup::Nothing || matters[number],
            _ => matters[number] || machines[number].is_secret,
        };
        let is_target = |&number: &usize| {
            machines[number].action.is_some() && (matters[number] || machines[number].is_secret)
        };
        let track = |number: usize| match machines[number].mover()? {
            train @ Mover { role: Role::Train { .. }, .. } => Some((number, track_of(train))),
            _ => None,
        };
        let mut is_watched = vec![false; machines.len()];
        machines.iter().flat_map(Machine::watched_doors).for_each(|&door| is_watched[door] = true);
        Self {
            is_watched,
            newcomers: numbers()
                .filter(is_target)
                .filter(|&number| match machines[number].kind {
                    Kind::Monster(monster) if monster.ambush.is_some() => true,
                    _ => machines[number].starts_absent,
                })
                .collect(),
            changes: numbers().map(|number| changes_of(&scene.stage.level, number)).collect(),
            is_risky: risky_machines(&scene.stage, &scene.settings),
            is_sensor: numbers().map(is_sensor).collect(),
            targets: numbers().filter(is_target).collect(),
            secrets: numbers().filter(|&number| machines[number].is_secret).collect(),
            items: numbers().filter(|&it| matches!(machines[it].kind, Kind::Item(_))).collect(),
            has_pads: machines.iter().any(|machine| matches!(machine.kind, Kind::JumpPad { .. })),
            shunned_exits: Vec::new(),
            tracks: numbers().filter_map(track).collect(),
            of,
        }
    }

    /// The phase for a body at `feet`. A timed door counts only within `door_range` metres, since a
    /// body that has strayed farther is not on its way to that door.
    pub fn phase(
        &self,
        scene: &Scene,
        game: &Game,
        feet: DVec3,
        abilities: &Abilities,
        door_range: f32,
    ) -> Phase {
        let (level, matters) = (&scene.stage.level, scene.stage.matters());
        let (mut phase, mut timed_door, mut nearest) = (Phase::default(), 0, (f64::MAX, 0));
        for transit in game.machinery.transits(level) {
            let (number, is_outward) = (transit.machine, transit.stop != 0);
            if self.is_near(scene, game, number, Bounds::of([feet]), abilities) {
                let distance = game
                    .machinery
                    .box_of(level, number)
                    .map_or(f64::MAX, |now| now.distance_to(feet));
                let stretch = self.stretch_of(scene, transit, abilities);
                phase.has_mover_near = true;
                if abilities.is_fine() {
                    phase.key = phase.key.wrapping_add(stretch);
                } else if distance < nearest.0 {
                    nearest = (distance, stretch);
                }
            }
            match self.of[number] {
                MachineRole::RemoteDoor if game.machinery.stays_changed(level, number) => {
                    phase.settling += 1
                }
                MachineRole::RemoteDoor if is_outward && self.is_watched[number] => {
                    phase.key = phase.key.wrapping_add(hash_of((number, transit.moving)));
                }
                MachineRole::RemoteDoor if is_outward => {
                    phase.timed_doors = phase.timed_doors.wrapping_add(hash_of(number));
                    if scene.stage.reaches[number].distance_to(feet) <= door_range.into() {
                        timed_door = hash_of(number);
                    }
                }
                MachineRole::Button if is_outward && transit.moving => {
                    phase.key = phase.key.wrapping_add(hash_of(number))
                }
                _ => {}
            }
        }
        // The key takes only the nearest mover, or else one timed door, so that there is not a
        // phase for every combination. A fine search has already added every near mover.
        phase.is_hurrying = timed_door != 0;
        phase.key =
            phase.key.wrapping_add(if phase.has_mover_near { nearest.1 } else { timed_door });
        phase.key ^= game
            .machinery
            .pending_sources()
            .filter(|&source| matters[source])
            .map(hash_of)
            .fold(0, u64::max);
        phase
    }

    /// The doors that will shut by themselves, and the buttons that will undo their firing as they
    /// come back. Each comes with the ticks that are left until then.
    pub fn timed_doors<'a>(
        &'a self,
        scene: &'a Scene,
        game: &'a Game,
    ) -> impl Iterator<Item = (usize, u32)> + 'a {
        let level = &scene.stage.level;
        game.machinery.transits(level).filter_map(
            move |Transit { machine, stop, moving, offset, rest }| {
                let door =
                    level.machines[machine].mover().filter(|door| door.leaves[0] == machine)?;
                let undoes = || level.machines[machine].links.iter().any(|link| link.on_return);
                let is_timed = self.of[machine] == MachineRole::RemoteDoor
                    || (self.of[machine] == MachineRole::Button && undoes());
                if !is_timed || game.machinery.stays_changed(level, machine) {
                    return None;
                }
                let goal = door.offset_at(stop);
                let wait = door.stops[stop].wait.filter(|_| moving).unwrap_or(0.0);
                let way = offset.distance(goal) + goal.distance(door.offset_at(0));
                Some((machine, rest.saturating_add(((way / door.speed + wait) / TICK) as u32)))
            },
        )
    }

    /// Whether the motion of mover `number` matters to a body whose feet are in `space`.
    pub fn is_near(
        &self,
        scene: &Scene,
        game: &Game,
        number: usize,
        space: Bounds,
        abilities: &Abilities,
    ) -> bool {
        let now = || game.machinery.box_of(&scene.stage.level, number).unwrap_or_default();
        let within = |widths: f64| {
            let (range, beside) =
                (scene.stage.reaches[number], widths * abilities.width + abilities.width / 2.0);
            range.grown(DVec3::new(beside, abilities.height, beside)).touches(space)
        };
        match self.of[number] {
            MachineRole::Train => around_train(now(), abilities).touches(space),
            MachineRole::AutoDoor if !abilities.is_fine() => {
                let margin = DVec3::splat(abilities.width / 2.0).with_y(abilities.step);
                let top = |door: Bounds| Bounds::new(door.min.with_y(door.max.y), door.max);
                within(0.0) && top(now()).grown(margin).touches(space)
            }
            MachineRole::Button | MachineRole::AutoDoor => within(NEAR_BUTTON),
            MachineRole::RemoteDoor | MachineRole::Other => within(NEAR_MOVER),
        }
    }

    /// A hash of the stretch of its way that a mover is on.
    pub fn stretch_of(&self, scene: &Scene, transit: Transit, abilities: &Abilities) -> u64 {
        let Transit { machine, stop, moving, offset, .. } = transit;
        let is_hinged =
            scene.stage.level.machines[machine].mover().is_some_and(|mover| mover.hinge.is_some());
        let along = match self.of[machine] {
            MachineRole::Train if is_hinged => {
                offset.map(|turn| turn.rem_euclid(std::f64::consts::TAU)) / TURN_STRETCH
            }
            MachineRole::Train => {
                offset / (TRAIN_STRETCH * abilities.width)
                    * if abilities.is_fine() { 2.0 } else { 1.0 }
            }
            _ => DVec3::ZERO,
        };
        hash_of((machine, stop, moving, along.floor().as_ivec3()))
    }

    /// The running trains that are not near the body now, but whose tracks pass it.
    pub fn trains_to_await(&self, scene: &Scene, game: &Game, abilities: &Abilities) -> Vec<usize> {
        let (level, feet) = (&scene.stage.level, game.feet());
        let comes_by = |(train, track): &&(usize, Vec<Bounds>)| {
            around_train(scene.stage.reaches[*train], abilities).holds(feet)
                && track.iter().any(|&leg| around_train(leg, abilities).holds(feet))
                && game.machinery.transits(level).any(|transit| transit.machine == *train)
                && !self.is_near(scene, game, *train, Bounds::of([feet]), abilities)
        };
        self.tracks.iter().filter(comes_by).map(|track| track.0).collect()
    }

    /// Whether the body is against a door that is getting out of its way.
    pub fn is_door_opening_at(&self, scene: &Scene, game: &Game) -> bool {
        let (level, body) = (&scene.stage.level, game.touch_box(game.feet()));
        game.machinery.transits(level).any(|Transit { machine, moving, stop, .. }| {
            let is_door =
                matches!(self.of[machine], MachineRole::AutoDoor | MachineRole::RemoteDoor);
            is_door
                && moving
                && stop != 0
                && game.machinery.box_of(level, machine).is_some_and(|now| now.touches(body))
        })
    }
}
