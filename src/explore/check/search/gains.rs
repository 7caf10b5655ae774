//! What a game has gained for good, as a set that can be compared with another game's.

use rustc_hash::FxHashMap;

use crate::explore::check::bot::{MachineRole, MachineRoles, hash_of};
use crate::games::machine::Kind;
use crate::play::{Game, Scene};

/// `GainBits` has this many words, with a bit for each gain. Further gains share bits, which can
/// make a greedy search miss an order, but not an exact one.
const WORDS: usize = 8;
/// A counter's firings past this many are not told apart, which bounds the list of gains.
pub const MOST_STEPS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gain {
    /// See `Keys::numbers`.
    Key(u32),
    /// A machine's number, and a step of its lasting change. A counter has one for each firing so
    /// far, and a gate one for each input that is on.
    Step(u32, u32),
    /// The door with this machine number has come to the end of its way.
    Rested(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct GainBits([u64; WORDS]);

pub type GainsId = u32;

/// All that some game has gained.
pub struct Gains {
    /// Sorted.
    pub list: Vec<Gain>,
    /// A hash of the gains that come from risky machines.
    pub risks: u64,
    pub bits: GainBits,
    /// How far the game has got: the number of its gains. Keys are not counted, so that spending
    /// one is no step back.
    pub rank: u32,
}

/// Every list of gains that a search has met, stored once, so that a label needs only an id.
#[derive(Default)]
pub struct GainsTable {
    all: Vec<Gains>,
    ids: FxHashMap<Vec<Gain>, GainsId>,
    bits: FxHashMap<Gain, usize>,
}

/// A game's gains, sorted. With a `focus`, only keys and the machines marked there count.
pub fn gains_of(
    scene: &Scene,
    game: &Game,
    roles: &MachineRoles,
    focus: Option<&[bool]>,
) -> Vec<Gain> {
    let (level, progress) = (&scene.stage.level, game.progress(scene));
    let mut gains = Vec::from_iter(progress.keys.numbers().map(Gain::Key));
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

impl Gains {
    pub fn includes(&self, other: &Self) -> bool {
        let mut own = self.list.iter();
        other.bits.is_within(&self.bits) && other.list.iter().all(|gain| own.any(|it| it == gain))
    }

    pub fn has_changed(&self, machine: usize) -> bool {
        self.list.iter().any(|gain| gain.machine() == Some(machine))
    }
}

impl GainBits {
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

impl GainsTable {
    pub fn id_of(&mut self, gains: Vec<Gain>, is_risky: &[bool]) -> GainsId {
        if let Some(&id) = self.ids.get(&gains) {
            return id;
        }
        let mut set = GainBits::default();
        for &gain in &gains {
            let next = self.bits.len() % (WORDS * 64);
            let bit = *self.bits.entry(gain).or_insert(next);
            set.0[bit / 64] |= 1 << (bit % 64);
        }
        let rank = gains.iter().filter(|gain| !matches!(gain, Gain::Key(_))).count() as u32;
        let id = self.all.len() as GainsId;
        self.ids.insert(gains.clone(), id);
        let is_risk = |gain: &&Gain| gain.machine().is_some_and(|machine| is_risky[machine]);
        let risks = gains.iter().filter(is_risk).map(hash_of).fold(0, u64::wrapping_add);
        self.all.push(Gains { list: gains, risks, bits: set, rank });
        id
    }
}

impl std::ops::Index<GainsId> for GainsTable {
    type Output = Gains;

    fn index(&self, id: GainsId) -> &Gains {
        &self.all[id as usize]
    }
}
