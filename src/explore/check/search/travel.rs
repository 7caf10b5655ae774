//! The part of an expansion that only a guided search has: following a plan, and taking notes for
//! the atlas.

use super::atlas::{StateId, Terms};
use super::cache::{Outcome, Probe};
use super::dominance::{Label, MORE_STAMINA, VisitKey};
use super::expansion::Expander;
use crate::explore::check::bot::{Act, Encounter, End, MachineRole, Move, Phase, Posture};
use crate::games::machine::Kind;
use crate::play::MissingTile;

impl Expander<'_> {
    /// Whether a body that comes with this label has anything to find out under `key`: no game
    /// like it has surveyed that state, or none had as much stamina where it counts.
    pub(super) fn is_unknown(&self, key: VisitKey, label: &Label) -> bool {
        let (atlas, vitals) = (&self.cache.atlas, self.situation.game.vitals());
        let is_surveyed = |&state: &StateId| atlas.survey_for(state, &self.situation).is_some();
        let is_protected = vitals.is_some_and(|it| it.suit + it.shield + it.breather > 0);
        atlas.find(key).filter(is_surveyed).is_none_or(|state| {
            (atlas[state].is_harmful || is_protected)
                && label.stamina > atlas.stamina[&key.0] + MORE_STAMINA
        })
    }

    /// Plays the links from a state that lead along the planned ways.
    pub(super) fn travel(&mut self, from: StateId) -> Result<(), MissingTile> {
        let (atlas, parent) = (&self.cache.atlas, self.node.label);
        self.found.has_unplayed = true;
        let Some(plan) = self.search.plan_for(parent.gains) else { return Ok(()) };
        for link in &atlas[from].links {
            let label =
                Label { cost: parent.cost + link.cost, ..Label::of_gains_alone(parent.gains) };
            if plan.includes(atlas, from, link)
                && !self.found.travelled.contains(&link.to)
                && atlas.holds_in(link.terms, &self.situation)
                && self.is_wanted(atlas[link.to].key, &label)
            {
                let act = match link.chosen.act {
                    Act::Wait { .. } => Act::Wait { door_range: self.node.door_range },
                    act => act,
                };
                self.found.travelled.push(link.to);
                let end = self.attempt(Move { act, ..link.chosen })?.end;
                let is_on_way = matches!(end, End::At(at) if at != self.place && plan.passes(at));
                let was_stopped = matches!(self.worker.log.encounter, Encounter::Blocked(_));
                let is_walk = link.is_walk() && matches!(end, End::At(_));
                // From this point of the place, another move in that direction may be needed.
                if !is_on_way
                    && (was_stopped || !is_walk)
                    && let Some(probe) = Probe::of(link.chosen)
                {
                    self.probe(probe)?;
                }
            }
        }
        Ok(())
    }

    /// Notes a move that was played, or that the cache knows. `phase` is the one at its end.
    pub(super) fn note(&mut self, outcome: &Outcome, phase: Option<Phase>) {
        if !self.search.is_guided() {
            return;
        }
        let (situation, notes) = (&self.situation, &mut self.found.notes);
        let (game, level) = (situation.game, &situation.scene.stage.level);
        let mut machines = outcome.near.to_vec();
        // A phase that comes from a door on its way for good will never come again.
        if phase.is_some_and(|phase| phase.has_mover_near && phase.settling > 0) {
            let transits = game.machinery.transits(level).map(|transit| transit.machine);
            let doors = transits.filter(|&it| situation.roles.of[it] == MachineRole::RemoteDoor);
            machines.extend(doors.map(|door| door as u32).filter(|it| !outcome.near.contains(it)));
        }
        let mut terms =
            Terms::from_iter(machines.into_iter().map(|it| (it, situation.signature(it))));
        notes.terms.extend(&terms[..outcome.near.len()]);
        // A trigger or an item decides only the phase at a move's end, and not its place.
        if phase.is_some_and(|phase| phase.key == self.node.phase.key) {
            let is_intangible = |it: u32| {
                matches!(level.machines[it as usize].kind, Kind::Trigger { .. } | Kind::Item(_))
            };
            terms.retain(|term| !is_intangible(term.0));
        }
        notes.sensors.extend(&outcome.sensors);
        if let Act::Fire(target) = outcome.chosen.act {
            notes.sensors.push(target);
        }
        notes.is_harmful |=
            outcome.end == End::Death || outcome.is_deadly || self.place.posture == Posture::Under;
        if let (End::At(place), Some(phase)) = (outcome.end, phase) {
            notes.links.push(((place, phase.key), outcome.cost, outcome.chosen, terms));
        }
    }
}
