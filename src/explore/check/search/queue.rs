//! The jobs that are still to be done, in order of novelty, then of gains, then of cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec3;

use super::dominance::{Novelty, VisitKey};
use super::tree::{Node, NodeId};
use crate::explore::check::bot::{Abilities, Place, Posture, hash_of};

/// In body widths: waiting and shooting are tried once in a cube of this side, and not from every
/// place, where they would all come to the same.
const REGION: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SearchTask {
    Fire(u32),
    /// Walking, swimming and climbing.
    Roam,
    /// Going on from a parked node, by a new plan.
    Resume,
    /// The jumps that roaming found a reason for. Each field has a bit for every heading.
    Jump {
        edges: u16,
        hazards: u16,
    },
    /// Waiting for the next change of phase.
    Wait,
    /// Waiting for distant doors to finish opening.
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
    /// Lower for a game with more gains; but with `Novelty::Lacking`, for a game with fewer.
    order: i64,
}

#[derive(Default)]
pub struct Queue(BinaryHeap<Reverse<(Class, u32, SearchJob)>>);

impl SearchTask {
    /// The key that the task is recorded under. With a coarser key, fewer places repeat the task.
    pub fn visit_key(self, node: &Node, place: Place, abilities: &Abilities) -> VisitKey {
        let region = (place.cell.as_dvec3() * Place::size(place.posture, abilities)
            / (REGION * abilities.width))
            .floor();
        let near = |cell| Place { cell, posture: Posture::Standing };
        match self {
            Self::Roam | Self::Resume => (place, node.phase.key),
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

    /// The rank of the next job's game. This is for a guided search, which has only new games.
    pub fn top_rank(&self) -> Option<u32> {
        self.0.peek().map(|Reverse((class, ..))| class.order.unsigned_abs() as u32)
    }

    /// Takes the next job, if its class and cost pass `suits`.
    pub fn pop_if(
        &mut self,
        suits: impl Fn(Class, u32) -> bool,
    ) -> Option<(Class, u32, SearchJob)> {
        let &Reverse((class, cost, _)) = self.0.peek()?;
        suits(class, cost).then(|| self.0.pop().map(|entry| entry.0))?
    }
}
