//! The graph of known moves, which all the guided searches at one level of detail share.
//!
//! A state is a place in a phase. A link between two states is a move that some game has played. It
//! holds for every game that meets its `Terms`, and most links have none.

use rustc_hash::FxHashMap;

use super::cache::Situation;
use super::dominance::VisitKey;
use crate::explore::check::bot::{Act, Move, Place};

/// These two bound the memory. A state past the limit stays unknown, and so is played each time.
const MOST_STATES: usize = 700_000;
const MOST_LINKS_OF_A_STATE: usize = 200;

pub type StateId = u32;
pub type TermsId = u32;

/// The machines that some moves came near, in order, each with its `MachineRoles::signature` then.
pub type Terms = Vec<(u32, u64)>;

#[derive(Clone, Copy)]
pub struct Link {
    pub to: StateId,
    pub cost: u32,
    pub chosen: Move,
    pub terms: TermsId,
}

impl Link {
    pub fn is_walk(&self) -> bool {
        self.chosen.act == Act::Go && self.chosen.brake.is_none()
    }
}

pub struct State {
    pub key: VisitKey,
    pub links: Vec<Link>,
    /// For each of these terms, a game that met them has tried every move from here.
    pub surveys: Vec<TermsId>,
    /// The machines that a move from here has touched or fired at.
    pub sensors: Vec<u32>,
    /// A move from here has cost health or air.
    pub is_harmful: bool,
}

/// What one job has learnt about its state.
#[derive(Default)]
pub struct Notes {
    /// For each move: where it ended, its cost, the move itself, and its terms.
    pub links: Vec<(VisitKey, u32, Move, Terms)>,
    /// The terms of all the moves together, in any order.
    pub terms: Terms,
    pub sensors: Vec<u32>,
    pub is_harmful: bool,
    /// The job has tried every walk from the state.
    pub is_survey: bool,
    /// The index of the state's survey whose terms the job's game meets.
    pub survey: Option<usize>,
}

#[derive(Default)]
pub struct Atlas {
    pub states: Vec<State>,
    /// The most stamina with which a body has surveyed each place.
    pub stamina: FxHashMap<Place, f32>,
    numbers: FxHashMap<VisitKey, StateId>,
    /// By `TermsId`, less one. The id 0 stands for no terms.
    terms: Vec<Terms>,
    terms_ids: FxHashMap<Terms, TermsId>,
}

impl Atlas {
    pub fn find(&self, key: VisitKey) -> Option<StateId> {
        self.numbers.get(&key).copied()
    }

    pub fn terms(&self, id: TermsId) -> &[(u32, u64)] {
        id.checked_sub(1).map_or(&[], |index| &self.terms[index as usize])
    }

    pub fn count_of_terms(&self) -> usize {
        self.terms.len() + 1
    }

    pub fn holds_in(&self, terms: TermsId, situation: &Situation) -> bool {
        self.terms(terms).iter().all(|&(machine, then)| situation.signature(machine) == then)
    }

    /// The index of the survey of a state whose terms a game meets.
    pub fn survey_for(&self, state: StateId, situation: &Situation) -> Option<usize> {
        self[state].surveys.iter().position(|&terms| self.holds_in(terms, situation))
    }

    /// Adds the notes of a job that a body with this stamina has done under `key`.
    pub fn learn(&mut self, key: VisitKey, stamina: f32, mut notes: Notes) {
        let Some(from) = self.add(key) else { return };
        for (to, cost, chosen, terms) in notes.links {
            let Some(to) = self.add(to).filter(|&to| to != from) else { continue };
            let link = Link { to, cost, chosen, terms: self.id_of(terms) };
            let links = &mut self.states[from as usize].links;
            let has_room = links.len() < MOST_LINKS_OF_A_STATE;
            match links.iter_mut().find(|old| (old.to, old.terms) == (to, link.terms)) {
                Some(old) if cost < old.cost => *old = link,
                None if has_room => links.push(link),
                _ => {}
            }
        }
        let old = notes.survey.map(|index| self[from].surveys[index]);
        notes.terms.extend(old.map_or(&[][..], |old| self.terms(old)));
        notes.terms.sort_unstable();
        notes.terms.dedup_by_key(|term| term.0);
        let terms = self.id_of(notes.terms);
        let state = &mut self.states[from as usize];
        match notes.survey {
            Some(index) => state.surveys[index] = terms,
            None => state.surveys.extend(notes.is_survey.then_some(terms)),
        }
        if notes.is_survey {
            let most = self.stamina.entry(key.0).or_insert(stamina);
            *most = most.max(stamina);
        }
        state.is_harmful |= notes.is_harmful;
        state.sensors.extend(notes.sensors);
        state.sensors.sort_unstable();
        state.sensors.dedup();
    }

    fn add(&mut self, key: VisitKey) -> Option<StateId> {
        self.find(key).or_else(|| {
            let id = (self.states.len() < MOST_STATES).then_some(self.states.len() as StateId)?;
            let (links, surveys, sensors) = Default::default();
            self.states.push(State { key, links, surveys, sensors, is_harmful: false });
            self.numbers.insert(key, id);
            Some(id)
        })
    }

    fn id_of(&mut self, terms: Terms) -> TermsId {
        if terms.is_empty() {
            return 0;
        }
        *self.terms_ids.entry(terms).or_insert_with_key(|terms| {
            self.terms.push(terms.clone());
            self.terms.len() as TermsId
        })
    }
}

impl std::ops::Index<StateId> for Atlas {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id as usize]
    }
}
