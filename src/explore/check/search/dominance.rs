//! Which games have been at each place, and so whether another game there is worth expanding.

use rustc_hash::FxHashMap;

use super::gains::{GainBits, GainsId, GainsTable};
use crate::explore::check::bot::{Phase, Place};
use crate::play::Game;
use crate::walk::TICK;

/// In points of health: a body needs this much more stamina than an earlier one to count as better
/// off. Without the margin, every scratch would flood the level again.
pub const MORE_STAMINA: f32 = 20.0;
/// The points of health that a second of air or of protection is worth.
const HEALTH_A_SECOND: f32 = 4.0;
/// A game counts as better off if it gets here this many ticks sooner after opening a timed door.
const SOONER: u32 = 60;
/// In ticks: a greedy search does not queue a second way to a place unless it saves this much.
const CHEAPER: u32 = 16;
/// The age of a body that is not on its way to a timed door. It is older than any other.
pub const UNHURRIED: u32 = 1 << 20;
/// A greedy search expands a place for at most this many combinations of gains that the place has
/// seen only apart. Trying them all is exponential.
const COMBINATIONS: usize = 4;

/// An exact search compares the time left on at most this many timed doors at once.
pub const MOST_TIMERS: usize = 6;
/// In ticks: a game needs this much more time left on a door to count as better off.
const TIME_STEP: u16 = 15;

/// Which games a search drops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pruning {
    /// A game goes only where it is new, and crosses known ground by a planned way. This is fastest,
    /// and may miss a way that needs a detour, such as for health. See `guide`.
    Guided,
    /// Each place admits only a few games for each new gain. This may miss an order.
    #[default]
    Greedy,
    /// A game is dropped only if an earlier game there dominates it. That game had the same risky
    /// gains, all its other gains, as much stamina, and as much time for each timed door.
    Exact,
}

/// Why a game is worth expanding, with the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// The game has a gain that the place has never seen, or the latest gains with more stamina or
    /// time.
    New,
    /// The game combines gains that the place has seen only apart.
    Combination,
    /// The game lacks a gain that all earlier games here had. That gain may have shut a way.
    Lacking,
}

/// A place and a `Phase::key`, mixed with the task if that is not roaming. Games are compared only
/// with others that have the same key.
pub type VisitKey = (Place, u64);

/// What games are compared by.
#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    pub gains: GainsId,
    pub stamina: f32,
    /// Ticks since the game opened a timed door, or `UNHURRIED`.
    pub age: u32,
    /// In an exact search, the ticks until each timed door has shut, in the order of the machines.
    pub time_left: [u16; MOST_TIMERS],
    /// Ticks since the start, with penalties for harm and for jumps.
    pub cost: u32,
}

/// What a greedy search remembers of the games that it expanded under one key.
struct VisitRecord {
    /// The gains that any of those games had, and the gains that all had.
    any: GainBits,
    all: GainBits,
    /// The gains of the last few games, the latest first.
    latest: [GainsId; COMBINATIONS],
    stamina: f32,
    age: u32,
    combinations: u8,
}

#[derive(Default)]
pub struct Visits {
    pub pruning: Pruning,
    made: FxHashMap<VisitKey, VisitRecord>,
    /// In an exact search, the labels that were admitted, by key and by `Gains::risks`.
    fronts: FxHashMap<(VisitKey, u64), Vec<Label>>,
    /// The last label that was queued under each key.
    offers: FxHashMap<VisitKey, Label>,
}

/// How much harm a body can still take: its health, plus what its air and protection are worth.
pub fn stamina_of(game: &Game) -> f32 {
    game.vitals().map_or(0.0, |vitals| {
        let ticks =
            (vitals.suit + vitals.shield + vitals.breather) as f32 - vitals.breathless as f32;
        vitals.health + ticks * TICK as f32 * HEALTH_A_SECOND
    })
}

impl Label {
    /// A label that can be new only by its gains. It is for a body that has yet to arrive, nobody knows
    /// how well or how soon.
    pub fn of_gains_alone(gains: GainsId) -> Self {
        Self { gains, stamina: f32::MIN, age: UNHURRIED, ..Self::default() }
    }

    /// The game's age `ticks` later, when its phase is `phase`.
    pub fn age_in(&self, phase: Phase, ticks: u32) -> u32 {
        if phase.is_hurrying {
            self.age.saturating_add(ticks).min(UNHURRIED - 2 * SOONER)
        } else {
            UNHURRIED
        }
    }

    /// Whether this queued label makes it needless to queue `other` under the same key.
    pub fn is_as_good_as(&self, other: &Self, pruning: Pruning) -> bool {
        let slack = if pruning == Pruning::Exact { 0 } else { CHEAPER };
        self.gains == other.gains
            && self.cost <= other.cost + slack
            && !other.beats(self.stamina, self.age)
            && !other.has_more_time(self)
    }

    fn dominates(&self, other: &Self, table: &GainsTable) -> bool {
        other.stamina <= self.stamina + MORE_STAMINA
            && !other.has_more_time(self)
            && table[self.gains].includes(&table[other.gains])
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
    /// Why a game with this label is worth expanding under `key`, if it is.
    pub fn judge(&self, key: VisitKey, label: &Label, table: &GainsTable) -> Option<Novelty> {
        if self.pruning == Pruning::Exact {
            let mut front = self.fronts.get(&(key, table[label.gains].risks)).into_iter().flatten();
            return (!front.any(|seen| seen.dominates(label, table))).then_some(Novelty::New);
        }
        let Some(visit) = self.made.get(&key) else { return Some(Novelty::New) };
        let (bits, is_better) = (&table[label.gains].bits, label.beats(visit.stamina, visit.age));
        if visit.latest[0] == label.gains {
            return is_better.then_some(Novelty::New);
        }
        let is_combination =
            || is_better || !visit.latest.iter().any(|&seen| bits.is_within(&table[seen].bits));
        if !bits.is_within(&visit.any) {
            Some(Novelty::New)
        } else if usize::from(visit.combinations) < COMBINATIONS && is_combination() {
            Some(Novelty::Combination)
        } else {
            (!visit.all.is_within(bits)).then_some(Novelty::Lacking)
        }
    }

    /// Like `judge`, but `None` if as good a label is already queued.
    pub fn judge_offer(&self, key: VisitKey, label: &Label, table: &GainsTable) -> Option<Novelty> {
        self.offers
            .get(&key)
            .is_none_or(|offer| !offer.is_as_good_as(label, self.pruning))
            .then(|| self.judge(key, label, table))?
    }

    pub fn has_seen(&self, key: VisitKey) -> bool {
        self.made.contains_key(&key)
    }

    pub fn offer(&mut self, key: VisitKey, label: Label) {
        self.offers.insert(key, label);
    }

    pub fn admit(&mut self, key: VisitKey, label: &Label, novelty: Novelty, table: &GainsTable) {
        if self.pruning == Pruning::Exact {
            let front = self.fronts.entry((key, table[label.gains].risks)).or_default();
            front.push(*label);
        }
        let (bits, Label { gains, stamina, age, .. }) = (table[label.gains].bits, *label);
        let first = VisitRecord {
            any: bits,
            all: bits,
            latest: [gains; COMBINATIONS],
            stamina,
            age,
            combinations: 0,
        };
        let visit = self.made.entry(key).or_insert(first);
        if visit.latest[0] == gains {
            visit.stamina = visit.stamina.max(stamina);
            visit.age = visit.age.min(age);
            return;
        }
        visit.latest.rotate_right(1);
        visit.latest[0] = gains;
        visit.any = visit.any.union(&bits);
        visit.all = visit.all.intersection(&bits);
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
        let (mut table, mut visits) = (GainsTable::default(), Visits::default());
        let key = (Place { cell: IVec3::ZERO, posture: Posture::Standing }, 0);
        let mut arrive = |machines: &[u32], stamina: f32| {
            let gains = table.id_of(
                machines.iter().map(|&machine| Gain::Step(machine, 1)).collect(),
                &[false; 4],
            );
            let label = Label { gains, stamina, ..Label::default() };
            let novelty = visits.judge(key, &label, &table)?;
            visits.admit(key, &label, novelty, &table);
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
