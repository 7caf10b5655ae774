//! What a game has gained for good, as a set that can be compared with another game's.

use rustc_hash::FxHashMap;

use crate::explore::check::bot::{MachineRole, MachineRoles, hash_of};
use crate::games::machine::Kind;
use crate::play::{Game, Scene};

/// A greedy search keeps a bit for each gain, in this many words. Past that, gains share bits.
const WORDS: usize = 8;
/// A counter's later firings are not told apart.
pub const MOST_STEPS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gain {
    Key(&'static str),
    /// A machine, and how far it has got.
    Step(u32, u32),
    /// A door has come to the end of its way.
    Rested(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct GainSet([u64; WORDS]);

pub type ContextId = u32;

/// All that some game has gained.
pub struct Context {
    /// Sorted.
    pub gains: Vec<Gain>,
    /// A hash of those that can shut a way.
    pub risks: u64,
    pub set: GainSet,
    /// How far it has got. A key in hand does not count, since spending one is no loss.
    pub rank: u32,
}

#[derive(Default)]
pub struct Contexts {
    all: Vec<Context>,
    ids: FxHashMap<Vec<Gain>, ContextId>,
    bits: FxHashMap<Gain, usize>,
}

/// With a `focus`, only those machines count.
pub fn gains_of(
    scene: &Scene,
    game: &Game,
    roles: &MachineRoles,
    focus: Option<&[bool]>,
) -> Vec<Gain> {
    let (level, progress) = (&scene.stage.level, game.progress(scene));
    let mut gains = Vec::from_iter(progress.keys.names().map(Gain::Key));
    for (machine, mark) in progress.changes {
        let number = machine as usize;
        if roles.of[number] == MachineRole::AutoDoor || focus.is_some_and(|focus| !focus[number]) {
            continue;
        }
        let step = |step| Gain::Step(machine, step);
        match level.machines[number].kind {
            _ if let Some(most) = level.machines[number].counts_to() => {
                gains.extend((1..=mark.min(most.min(MOST_STEPS) + 2)).map(step))
            }
            Kind::Gate { .. } => {
                gains.extend((0..u32::BITS).filter(|bit| mark >> bit & 1 == 1).map(step))
            }
            _ if roles.of[number] == MachineRole::Train && mark > 1 => {
                gains.extend([1, mark].map(step))
            }
            _ => gains.push(step(mark)),
        }
        if roles.of[number] == MachineRole::RemoteDoor
            && game.machinery.transits(level).all(|transit| transit.machine != number)
        {
            gains.push(Gain::Rested(machine));
        }
    }
    gains.sort_unstable();
    gains
}

impl Gain {
    pub fn machine(self) -> Option<usize> {
        match self {
            Self::Key(_) => None,
            Self::Step(machine, _) | Self::Rested(machine) => Some(machine as usize),
        }
    }
}

impl Context {
    pub fn includes(&self, other: &Self) -> bool {
        let mut own = self.gains.iter();
        other.set.is_within(&self.set) && other.gains.iter().all(|gain| own.any(|it| it == gain))
    }

    pub fn has_changed(&self, machine: usize) -> bool {
        self.gains.iter().any(|gain| gain.machine() == Some(machine))
    }
}

impl GainSet {
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Contexts {
    pub fn id_of(&mut self, gains: Vec<Gain>, is_risky: &[bool]) -> ContextId {
        if let Some(&id) = self.ids.get(&gains) {
            return id;
        }
        let mut set = GainSet::default();
        for &gain in &gains {
            let next = self.bits.len() % (WORDS * 64);
            let bit = *self.bits.entry(gain).or_insert(next);
            set.0[bit / 64] |= 1 << (bit % 64);
        }
        let rank = gains.iter().filter(|gain| !matches!(gain, Gain::Key(_))).count() as u32;
        let id = self.all.len() as ContextId;
        self.ids.insert(gains.clone(), id);
        let is_risk = |gain: &&Gain| gain.machine().is_some_and(|machine| is_risky[machine]);
        let risks = gains.iter().filter(is_risk).map(hash_of).fold(0, u64::wrapping_add);
        self.all.push(Context { gains, risks, set, rank });
        id
    }
}

impl std::ops::Index<ContextId> for Contexts {
    type Output = Context;

    fn index(&self, id: ContextId) -> &Context {
        &self.all[id as usize]
    }
}
