//! What is still to be done, in the order in which it will be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec3;

use super::dominance::{Novelty, VisitKey};
use super::tree::{Node, NodeId};
use crate::explore::check::bot::{Abilities, Place, Posture, hash_of};

/// Waiting and shooting are tried once in a box of so many body widths.
const REGION: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SearchTask {
    Fire(u32),
    /// Walking, swimming and climbing.
    Roam,
    /// The jumps that those have invited, each with a bit for every heading.
    Jump {
        edges: u16,
        hazards: u16,
    },
    /// For the next change of phase.
    Wait,
    /// For doors far off to finish opening.
    AwaitDoors,
    AwaitTrain(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchJob {
    pub node: NodeId,
    pub task: SearchTask,
}

/// Jobs of one class are done in the order of their cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub novelty: Novelty,
    /// Less for a game that has got further; with `Novelty::Lacking`, for one that has gained less.
    order: i64,
}

#[derive(Default)]
pub struct Queue(BinaryHeap<Reverse<(Class, u32, SearchJob)>>);

impl SearchTask {
    /// What the task is counted under, so that it is not done again for a game that brings nothing new.
    pub fn visit_key(self, node: &Node, place: Place, abilities: &Abilities) -> VisitKey {
        let region = (place.cell.as_dvec3() * Place::size(place.posture, abilities)
            / (REGION * abilities.width))
            .floor();
        let near = |cell| Place { cell, posture: Posture::Standing };
        match self {
            Self::Roam => (place, node.phase.key),
            Self::Jump { .. } => (place, hash_of(node.phase.key)),
            Self::Wait if node.is_riding => (place.widened(), hash_of((self, node.phase.key))),
            Self::Wait if node.phase.has_mover_near || node.phase.is_exact => {
                (near(region.as_ivec3()), hash_of((self, node.phase.key)))
            }
            Self::Wait | Self::AwaitDoors => {
                (near(IVec3::ZERO), hash_of((self, node.phase.key, node.phase.settling)))
            }
            Self::Fire(_) | Self::AwaitTrain(_) => {
                (near(region.as_ivec3()), hash_of((self, node.phase.timed_doors)))
            }
        }
    }
}

impl Queue {
    pub fn push(&mut self, job: SearchJob, novelty: Novelty, rank: u32, cost: u32) {
        let order = if novelty == Novelty::Lacking { i64::from(rank) } else { -i64::from(rank) };
        self.0.push(Reverse((Class { novelty, order }, cost, job)));
    }

    /// The next job, if `suits` its class and cost.
    pub fn pop_if(
        &mut self,
        suits: impl Fn(Class, u32) -> bool,
    ) -> Option<(Class, u32, SearchJob)> {
        let &Reverse((class, cost, _)) = self.0.peek()?;
        suits(class, cost).then(|| self.0.pop().map(|entry| entry.0))?
    }
}
