//! What a game has gained for good, as a set that can be compared with another game's.

use rustc_hash::FxHashMap;

use crate::explore::check::bot::{MachineRole, MachineRoles};
use crate::games::machine::Kind;
use crate::play::{Game, Scene};

/// A level with more gains than this many words have bits lets some of them share one.
const WORDS: usize = 8;
/// A counter's later firings are not told apart.
const MOST_STEPS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub gains: Vec<Gain>,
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
    gains: &mut Vec<Gain>,
) {
    let (level, progress) = (&scene.stage.level, game.progress(scene));
    gains.clear();
    gains.extend(progress.keys.names().map(Gain::Key));
    for (machine, mark) in progress.changes {
        let number = machine as usize;
        if roles.of[number] == MachineRole::AutoDoor || focus.is_some_and(|focus| !focus[number]) {
            continue;
        }
        let step = |step| Gain::Step(machine, step);
        match level.machines[number].kind {
            Kind::Counter(most) | Kind::Boss { bolts: most } => {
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
            && game.transits(level).all(|transit| transit.machine != number)
        {
            gains.push(Gain::Rested(machine));
        }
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
    pub fn id_of(&mut self, gains: Vec<Gain>) -> ContextId {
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
        self.all.push(Context { gains, set, rank });
        id
    }
}

impl std::ops::Index<ContextId> for Contexts {
    type Output = Context;

    fn index(&self, id: ContextId) -> &Context {
        &self.all[id as usize]
    }
}
