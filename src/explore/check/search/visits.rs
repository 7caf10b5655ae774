//! Which games have been at each place, and so whether another is worth going on with.

use rustc_hash::FxHashMap;

use super::gains::{ContextId, Contexts, GainSet};
use crate::explore::check::flying::Place;
use crate::explore::check::roster::Phase;
use crate::play::Game;
use crate::walk::TICK;

/// A body that has this much more vigour than the last is another body.
pub const MORE_VIGOUR: f32 = 20.0;
/// The health that a second of air or of protection is worth.
const HEALTH_A_SECOND: f32 = 4.0;
/// A body that has this many more ticks left for a timed door is another body.
const SOONER: u32 = 60;
/// The age of a body that is on its way to no such door.
pub const UNHURRIED: u32 = 1 << 20;
/// A place is tried with so many mixtures of gains that it has seen one by one.
const MIXTURES: usize = 4;

/// Why a game is worth going on with, the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// It brings something that the place has never seen.
    Fresh,
    /// It brings things together that the place has only seen apart.
    Mixture,
    /// It lacks something that all before it had. A gain can shut a way too.
    Lacking,
}

/// A place, and the key of a phase.
pub type Spot = (Place, u64);

/// What a game brings to a spot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claim {
    pub context: ContextId,
    pub vigour: f32,
    /// Ticks since it set a timed door going.
    pub age: u32,
    /// Ticks since the start, and more for what a player would rather avoid.
    pub cost: u32,
}

struct Visit {
    any: GainSet,
    all: GainSet,
    /// The latest first.
    contexts: [ContextId; MIXTURES],
    vigour: f32,
    age: u32,
    mixtures: u8,
}

#[derive(Default)]
pub struct Visits {
    made: FxHashMap<Spot, Visit>,
    /// The last claim that was queued for each spot.
    offers: FxHashMap<Spot, Claim>,
}

/// How much a body can still take: its health, its air and its protection.
pub fn vigour_of(game: &Game) -> f32 {
    game.vitals().map_or(0.0, |vitals| {
        let ticks =
            (vitals.suit + vitals.shield + vitals.breather) as f32 - vitals.breathless as f32;
        vitals.health + ticks * TICK as f32 * HEALTH_A_SECOND
    })
}

impl Claim {
    /// Its age so many ticks later.
    pub fn age_in(&self, phase: Phase, ticks: u32) -> u32 {
        if phase.is_hurrying {
            self.age.saturating_add(ticks).min(UNHURRIED - 2 * SOONER)
        } else {
            UNHURRIED
        }
    }

    fn outdoes(&self, vigour: f32, age: u32) -> bool {
        self.vigour > vigour + MORE_VIGOUR || self.age + SOONER < age
    }
}

impl Visits {
    pub fn judge(&self, spot: Spot, claim: &Claim, contexts: &Contexts) -> Option<Tier> {
        let Some(visit) = self.made.get(&spot) else { return Some(Tier::Fresh) };
        let (set, is_better) =
            (&contexts[claim.context].set, claim.outdoes(visit.vigour, visit.age));
        if visit.contexts[0] == claim.context {
            return is_better.then_some(Tier::Fresh);
        }
        let is_mixture =
            || is_better || !visit.contexts.iter().any(|&seen| set.is_within(&contexts[seen].set));
        match () {
            () if !set.is_within(&visit.any) => Some(Tier::Fresh),
            () if usize::from(visit.mixtures) < MIXTURES && is_mixture() => Some(Tier::Mixture),
            () => (!visit.all.is_within(set)).then_some(Tier::Lacking),
        }
    }

    /// The same, unless as good a claim is already waiting its turn.
    pub fn judge_offer(&self, spot: Spot, claim: &Claim, contexts: &Contexts) -> Option<Tier> {
        let is_as_good = |offer: &Claim| {
            offer.context == claim.context
                && offer.cost <= claim.cost
                && !claim.outdoes(offer.vigour, offer.age)
        };
        self.offers
            .get(&spot)
            .is_none_or(|offer| !is_as_good(offer))
            .then(|| self.judge(spot, claim, contexts))?
    }

    pub fn has_seen(&self, spot: Spot) -> bool {
        self.made.contains_key(&spot)
    }

    pub fn offer(&mut self, spot: Spot, claim: Claim) {
        self.offers.insert(spot, claim);
    }

    pub fn admit(&mut self, spot: Spot, claim: &Claim, tier: Tier, contexts: &Contexts) {
        let (set, Claim { context, vigour, age, .. }) = (contexts[claim.context].set, *claim);
        let first =
            Visit { any: set, all: set, contexts: [context; MIXTURES], vigour, age, mixtures: 0 };
        let visit = self.made.entry(spot).or_insert(first);
        if visit.contexts[0] == context {
            visit.vigour = visit.vigour.max(vigour);
            visit.age = visit.age.min(age);
            return;
        }
        visit.contexts.rotate_right(1);
        visit.contexts[0] = context;
        visit.any = visit.any.union(&set);
        visit.all = visit.all.intersection(&set);
        visit.vigour = vigour;
        visit.age = age;
        visit.mixtures += u8::from(tier == Tier::Mixture);
    }

    pub fn len(&self) -> usize {
        self.made.len()
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::super::gains::Gain;
    use super::*;
    use crate::explore::check::flying::Stance;

    #[test]
    fn a_place_admits_new_gains_first_then_mixtures_then_games_that_lack_something() {
        let (mut contexts, mut visits) = (Contexts::default(), Visits::default());
        let spot = (Place { cell: IVec3::ZERO, stance: Stance::Standing }, 0);
        let mut arrive = |machines: &[u32], vigour: f32| {
            let context =
                contexts.id_of(machines.iter().map(|&machine| Gain::Step(machine, 1)).collect());
            let claim = Claim { context, vigour, ..Claim::default() };
            let tier = visits.judge(spot, &claim, &contexts)?;
            visits.admit(spot, &claim, tier, &contexts);
            Some(tier)
        };
        assert_eq!(arrive(&[1, 2], 50.0), Some(Tier::Fresh));
        assert_eq!(arrive(&[1, 2], 60.0), None);
        assert_eq!(arrive(&[1, 2], 100.0), Some(Tier::Fresh));
        assert_eq!(arrive(&[1, 3], 100.0), Some(Tier::Fresh));
        assert_eq!(arrive(&[1, 2, 3], 100.0), Some(Tier::Mixture));
        assert_eq!(arrive(&[1], 100.0), None);
        assert_eq!(arrive(&[2], 100.0), Some(Tier::Lacking));
        assert_eq!(arrive(&[], 100.0), None);
    }
}
