//! Where the moves from each place have led before. The cache only says which moves are worth
//! playing again: every move of a path is really played.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::explore::check::bot::{
    Abilities, End, HEADINGS, MachineRole, MachineRoles, Move, Place, Posture, Way, hash_of,
};
use crate::geometry::Bounds;
use crate::play::{Game, Scene};

/// The most probes that are cached in all, and for one place. They bound the memory, and any
/// further probe is played afresh each time.
const MOST_PROBES: usize = 1_000_000;
const MOST_AT_A_PLACE: usize = 200;

/// A first move and the follow-ups that it suggests, which are cached together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// A walk, a swim or a climb.
    Along(Way),
    /// A jump straight up, for an item or a sensor.
    Overhead,
    Jumping(Way, JumpReason),
    /// Steering a body that a jump pad has thrown.
    Leaning(Way),
}

/// What a walk has met that is worth a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JumpReason {
    Edge,
    /// Something to jump over from where the body stands, such as lava or a teleporter. A blind
    /// jump, and a jump off a ladder, have this reason too.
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
    /// The body's stamina before the move and after it.
    pub stamina: [f32; 2],
    /// The move ended in death, or where a body dies if it stays. Drowning does not count.
    pub is_deadly: bool,
    /// The machines on the way that the move may set off.
    pub sensors: Box<[u32]>,
}

impl Outcome {
    pub fn is_exit(&self) -> bool {
        matches!(self.end, End::Exit(_))
    }
}

/// All the moves of one probe.
pub struct CachedProbe {
    pub probe: Probe,
    pub outcomes: Vec<Outcome>,
    pub reason: Option<JumpReason>,
    path: Bounds,
    /// The movers that can be on `path`, and a hash of where they were.
    movers: Box<[u32]>,
    movers_hash: u64,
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
        situation: &Situation,
    ) -> Self {
        let stage = &situation.scene.stage;
        let is_on_path = |&number: &usize| {
            stage.reaches[number].touches(path) && stage.level.machines[number].mover().is_some()
        };
        let movers =
            (0..stage.reaches.len()).filter(is_on_path).map(|number| number as u32).collect();
        let cached = Self { probe, outcomes, reason, path, movers, movers_hash: 0 };
        Self { movers_hash: cached.hash_in(situation), ..cached }
    }

    /// Whether the movers on the probe's path are where they were when it was cached.
    pub fn holds_in(&self, situation: &Situation) -> bool {
        self.movers_hash == self.hash_in(situation)
    }

    fn hash_in(&self, &Situation { scene, game, roles, abilities }: &Situation) -> u64 {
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
        let same = |old: &&mut CachedProbe| {
            (old.probe, old.movers_hash) == (cached.probe, cached.movers_hash)
        };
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
