//! Where the moves from each place have led. It only says which moves are worth playing again:
//! no path is ever taken from it on trust.

use crate::explore::check::bot::{HEADINGS, Posture, Way};
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::explore::check::bot::{Abilities, End, Move, Place};
use crate::explore::check::bot::{MachineRole, MachineRoles, hash_of};
use crate::geometry::Bounds;
use crate::play::{Game, Scene};

/// These bound the memory. Past them, moves are played afresh.
const MOST_PROBES: usize = 1_000_000;
const MOST_AT_A_PLACE: usize = 200;

/// A family of moves that is remembered as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    Along(Way),
    Overhead,
    Jumping(Way, JumpReason),
    /// For a body that has been thrown.
    Leaning(Way),
}

/// What a walk has met that is worth a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JumpReason {
    Edge,
    /// Something to be cleared from where the body stands.
    Hazard,
}

pub fn probes_for(posture: Posture) -> impl Iterator<Item = Probe> {
    let level = (0..HEADINGS).step_by(2).map(Way::level);
    let level = level.map(if posture.is_airborne() { Probe::Leaning } else { Probe::Along });
    let others: &[Probe] = match posture {
        Posture::Standing => &[Probe::Overhead],
        Posture::Rising | Posture::Falling => &[Probe::Leaning(Way { heading: None, climb: 0 })],
        _ => &[Probe::Along(Way::UP), Probe::Along(Way::DOWN)],
    };
    level.chain(others.iter().copied())
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub chosen: Move,
    pub end: End,
    /// Where the feet ended; for a fall out of the level, where they last stood.
    pub feet: DVec3,
    pub cost: u32,
    /// What the body had before and after.
    pub stamina: [f32; 2],
    /// It ended in death, or where a body dies if it stays; drowning aside.
    pub is_deadly: bool,
    /// The machines on the way that it may set off.
    pub sensors: Box<[u32]>,
}

/// All the moves of one probe.
pub struct CachedProbe {
    pub probe: Probe,
    pub outcomes: Vec<Outcome>,
    pub reason: Option<JumpReason>,
    path: Bounds,
    /// The movers that can be on that path, and a hash of where they were.
    movers: Box<[u32]>,
    setting: u64,
}

/// What searches at one level of detail have learnt.
pub struct MoveCache {
    pub abilities: Abilities,
    probes: FxHashMap<Place, Vec<CachedProbe>>,
    count: usize,
}

impl CachedProbe {
    pub fn new(
        probe: Probe,
        outcomes: Vec<Outcome>,
        reason: Option<JumpReason>,
        path: Bounds,
        around: &Situation,
    ) -> Self {
        let stage = &around.scene.stage;
        let is_on_path = |&number: &usize| {
            stage.reaches[number].touches(path) && stage.level.machines[number].mover().is_some()
        };
        let movers =
            (0..stage.reaches.len()).filter(is_on_path).map(|number| number as u32).collect();
        let cached = Self { probe, outcomes, reason, path, movers, setting: 0 };
        Self { setting: cached.setting_in(around), ..cached }
    }

    /// Whether the movers are as they were.
    pub fn holds_in(&self, around: &Situation) -> bool {
        self.setting == self.setting_in(around)
    }

    fn setting_in(&self, &Situation { scene, game, roles, abilities }: &Situation) -> u64 {
        let level = &scene.stage.level;
        let share = |&number: &u32| {
            let number = number as usize;
            let transit = game.machinery.transits(level).find(|transit| transit.machine == number);
            let at_rest = match (roles.of[number], transit) {
                (MachineRole::Button, _) => return 0,
                (_, Some(transit)) if roles.is_near(scene, game, number, self.path, abilities) => {
                    return roles.stretch_of(scene, transit, abilities);
                }
                (MachineRole::AutoDoor, Some(_)) => {
                    level.machines[number].mover().map(|door| door.bounds)
                }
                (_, Some(_)) => None,
                (_, None) => game.machinery.box_of(level, number),
            };
            let on_path = at_rest.filter(|now| now.touches(self.path));
            on_path.map_or(0, |now| hash_of((number, now.centre().to_array().map(f64::to_bits))))
        };
        self.movers.iter().map(share).fold(0, u64::wrapping_add)
    }
}

/// A game, and what is needed to read it.
pub struct Situation<'a> {
    pub scene: &'a Scene,
    pub game: &'a Game,
    pub roles: &'a MachineRoles,
    pub abilities: &'a Abilities,
}

impl MoveCache {
    pub fn new(abilities: Abilities) -> Self {
        Self { abilities, probes: FxHashMap::default(), count: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) fn at(&self, place: Place) -> &[CachedProbe] {
        self.probes.get(&place).map_or(&[], Vec::as_slice)
    }

    pub(super) fn learn(&mut self, place: Place, cached: CachedProbe) {
        if self.count >= MOST_PROBES {
            return;
        }
        let known = self.probes.entry(place).or_default();
        let same =
            |old: &&mut CachedProbe| (old.probe, old.setting) == (cached.probe, cached.setting);
        if let Some(old) = known.iter_mut().find(same) {
            // From another point of the same place, other moves may work.
            let is_new = |new: &Outcome| old.outcomes.iter().all(|seen| seen.end != new.end);
            let new = Vec::from_iter(cached.outcomes.into_iter().filter(is_new));
            old.outcomes.extend(new);
            old.reason = old.reason.or(cached.reason);
        } else if known.len() < MOST_AT_A_PLACE {
            known.push(cached);
            self.count += 1;
        }
    }
}
