//! Which games have been at each place, and so whether another is worth going on with.

use rustc_hash::FxHashMap;

use super::gains::{ContextId, Contexts, GainSet};
use crate::explore::check::bot::{Phase, Place};
use crate::play::Game;
use crate::walk::TICK;

/// A body that has this much more stamina than the last is another body.
pub const MORE_STAMINA: f32 = 20.0;
/// The health that a second of air or of protection is worth.
const HEALTH_A_SECOND: f32 = 4.0;
/// A body that has this many more ticks left for a timed door is another body.
const SOONER: u32 = 60;
/// To a greedy search, a way that saves fewer ticks than this is not worth playing.
const CHEAPER: u32 = 16;
/// The age of a body that is on its way to no such door.
pub const UNHURRIED: u32 = 1 << 20;
/// A place is tried with so many combinations of gains that it has seen one by one.
const COMBINATIONS: usize = 4;

/// An exact search compares the time left of this many timed doors at once, to this many ticks.
pub const MOST_TIMERS: usize = 6;
const TIME_STEP: u16 = 15;

/// How boldly a search drops games.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pruning {
    /// A place takes only a few games with each new gain. It is fast, and may miss an order.
    #[default]
    Greedy,
    /// A game is dropped only where another has been that dominates it: with the same risky
    /// gains, all its other gains, as much stamina, and as much time for each timed door.
    Exact,
}

/// Why a game is worth going on with, the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// It brings something that the place has never seen.
    New,
    /// It brings things together that the place has only seen apart.
    Combination,
    /// It lacks something that all before it had. A gain can shut a way too.
    Lacking,
}

/// A place, and the key of a phase.
pub type Spot = (Place, u64);

/// What a game brings to a spot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    pub context: ContextId,
    pub stamina: f32,
    /// Ticks since it set a timed door going.
    pub age: u32,
    /// In an exact search, the ticks until each timed door has shut, in the order of the machines.
    pub time_left: [u16; MOST_TIMERS],
    /// Ticks since the start, and more for what a player would rather avoid.
    pub cost: u32,
}

struct SpotRecord {
    any: GainSet,
    all: GainSet,
    /// The latest first.
    contexts: [ContextId; COMBINATIONS],
    stamina: f32,
    age: u32,
    combinations: u8,
}

#[derive(Default)]
pub struct Visits {
    pub pruning: Pruning,
    made: FxHashMap<Spot, SpotRecord>,
    /// In an exact search, the labels that were admitted, by spot and risky gains.
    fronts: FxHashMap<(Spot, u64), Vec<Label>>,
    /// The last label that was queued for each spot.
    offers: FxHashMap<Spot, Label>,
}

/// How much a body can still take: its health, its air and its protection.
pub fn stamina_of(game: &Game) -> f32 {
    game.vitals().map_or(0.0, |vitals| {
        let ticks =
            (vitals.suit + vitals.shield + vitals.breather) as f32 - vitals.breathless as f32;
        vitals.health + ticks * TICK as f32 * HEALTH_A_SECOND
    })
}

impl Label {
    /// Its age so many ticks later.
    pub fn age_in(&self, phase: Phase, ticks: u32) -> u32 {
        if phase.is_hurrying {
            self.age.saturating_add(ticks).min(UNHURRIED - 2 * SOONER)
        } else {
            UNHURRIED
        }
    }

    /// Whether `other` is needless, while this waits its turn at the same spot.
    pub fn is_as_good_as(&self, other: &Self, pruning: Pruning) -> bool {
        let slack = if pruning == Pruning::Greedy { CHEAPER } else { 0 };
        self.context == other.context
            && self.cost <= other.cost + slack
            && !other.beats(self.stamina, self.age)
            && !other.has_more_time(self)
    }

    fn dominates(&self, other: &Self, contexts: &Contexts) -> bool {
        other.stamina <= self.stamina + MORE_STAMINA
            && !other.has_more_time(self)
            && contexts[self.context].includes(&contexts[other.context])
    }

    fn has_more_time(&self, other: &Self) -> bool {
        self.time_left
            .iter()
            .zip(other.time_left)
            .any(|(&own, other)| own > other.saturating_add(TIME_STEP))
    }

    fn beats(&self, stamina: f32, age: u32) -> bool {
        self.stamina > stamina + MORE_STAMINA || self.age + SOONER < age
    }
}

impl Visits {
    pub fn judge(&self, spot: Spot, label: &Label, contexts: &Contexts) -> Option<Novelty> {
        if self.pruning == Pruning::Exact {
            let mut front =
                self.fronts.get(&(spot, contexts[label.context].risks)).into_iter().flatten();
            return (!front.any(|seen| seen.dominates(label, contexts))).then_some(Novelty::New);
        }
        let Some(visit) = self.made.get(&spot) else { return Some(Novelty::New) };
        let (set, is_better) =
            (&contexts[label.context].set, label.beats(visit.stamina, visit.age));
        if visit.contexts[0] == label.context {
            return is_better.then_some(Novelty::New);
        }
        let is_combination =
            || is_better || !visit.contexts.iter().any(|&seen| set.is_within(&contexts[seen].set));
        if !set.is_within(&visit.any) {
            Some(Novelty::New)
        } else if usize::from(visit.combinations) < COMBINATIONS && is_combination() {
            Some(Novelty::Combination)
        } else {
            (!visit.all.is_within(set)).then_some(Novelty::Lacking)
        }
    }

    /// The same, unless as good a label is already waiting its turn.
    pub fn judge_offer(&self, spot: Spot, label: &Label, contexts: &Contexts) -> Option<Novelty> {
        self.offers
            .get(&spot)
            .is_none_or(|offer| !offer.is_as_good_as(label, self.pruning))
            .then(|| self.judge(spot, label, contexts))?
    }

    pub fn has_seen(&self, spot: Spot) -> bool {
        self.made.contains_key(&spot)
    }

    pub fn offer(&mut self, spot: Spot, label: Label) {
        self.offers.insert(spot, label);
    }

    pub fn admit(&mut self, spot: Spot, label: &Label, novelty: Novelty, contexts: &Contexts) {
        if self.pruning == Pruning::Exact {
            let front = self.fronts.entry((spot, contexts[label.context].risks)).or_default();
            front.push(*label);
        }
        let (set, Label { context, stamina, age, .. }) = (contexts[label.context].set, *label);
        let first = SpotRecord {
            any: set,
            all: set,
            contexts: [context; COMBINATIONS],
            stamina,
            age,
            combinations: 0,
        };
        let visit = self.made.entry(spot).or_insert(first);
        if visit.contexts[0] == context {
            visit.stamina = visit.stamina.max(stamina);
            visit.age = visit.age.min(age);
            return;
        }
        visit.contexts.rotate_right(1);
        visit.contexts[0] = context;
        visit.any = visit.any.union(&set);
        visit.all = visit.all.intersection(&set);
        visit.stamina = stamina;
        visit.age = age;
        visit.combinations += u8::from(novelty == Novelty::Combination);
    }

    pub fn len(&self) -> usize {
        self.made.len().max(self.fronts.len())
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::super::gains::Gain;
    use super::*;
    use crate::explore::check::bot::Posture;

    #[test]
    fn a_place_admits_new_gains_first_then_combinations_then_games_that_lack_something() {
        let (mut contexts, mut visits) = (Contexts::default(), Visits::default());
        let spot = (Place { cell: IVec3::ZERO, posture: Posture::Standing }, 0);
        let mut arrive = |machines: &[u32], stamina: f32| {
            let context = contexts.id_of(
                machines.iter().map(|&machine| Gain::Step(machine, 1)).collect(),
                &[false; 4],
            );
            let label = Label { context, stamina, ..Label::default() };
            let novelty = visits.judge(spot, &label, &contexts)?;
            visits.admit(spot, &label, novelty, &contexts);
            Some(novelty)
        };
        assert_eq!(arrive(&[1, 2], 50.0), Some(Novelty::New));
        assert_eq!(arrive(&[1, 2], 60.0), None);
        assert_eq!(arrive(&[1, 2], 100.0), Some(Novelty::New));
        assert_eq!(arrive(&[1, 3], 100.0), Some(Novelty::New));
        assert_eq!(arrive(&[1, 2, 3], 100.0), Some(Novelty::Combination));
        assert_eq!(arrive(&[1], 100.0), None);
        assert_eq!(arrive(&[2], 100.0), Some(Novelty::Lacking));
        assert_eq!(arrive(&[], 100.0), None);
    }
}
