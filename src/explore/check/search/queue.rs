//! What is still to be done, in the order in which it will be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec3;

use super::tree::{Node, NodeId};
use super::visits::{Spot, Tier};
use crate::explore::check::flying::{Gauge, Place, Stance};
use crate::explore::check::roster::hash_of;

/// Waiting and shooting are tried once in a box of so many body widths.
const HAUNT: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Task {
    Fire(u32),
    /// Walking, swimming and climbing.
    Roam,
    /// The jumps that those have invited, each with a bit for every heading.
    Jump {
        brinks: u16,
        hazards: u16,
    },
    /// For the next change of phase.
    Wait,
    /// For doors far off to finish opening.
    Settle,
    Await(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub node: NodeId,
    pub task: Task,
}

/// Jobs of one class are done in the order of their cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub tier: Tier,
    /// Less for a game that has got further; in the last tier, for one that has gained less.
    backwardness: i64,
}

#[derive(Default)]
pub struct Queue(BinaryHeap<Reverse<(Class, u32, Job)>>);

impl Task {
    /// What the task is counted under, so that it is not done again for a game that brings nothing new.
    pub fn spot(self, node: &Node, place: Place, gauge: &Gauge) -> Spot {
        let haunt = (place.cell.as_dvec3() * Place::size(place.stance, gauge)
            / (HAUNT * gauge.width))
            .floor();
        let near = |cell| Place { cell, stance: Stance::Standing };
        match self {
            Self::Roam => (place, node.phase.key),
            Self::Jump { .. } => (place, hash_of(node.phase.key)),
            Self::Wait if node.is_riding => (place.widened(), hash_of((self, node.phase.key))),
            Self::Wait if node.phase.has_mover_near => {
                (near(haunt.as_ivec3()), hash_of((self, node.phase.key)))
            }
            Self::Wait | Self::Settle => {
                (near(IVec3::ZERO), hash_of((self, node.phase.key, node.phase.settling)))
            }
            Self::Fire(_) | Self::Await(_) => {
                (near(haunt.as_ivec3()), hash_of((self, node.phase.errands)))
            }
        }
    }
}

impl Queue {
    pub fn push(&mut self, job: Job, tier: Tier, rank: u32, cost: u32) {
        let backwardness = if tier == Tier::Lacking { i64::from(rank) } else { -i64::from(rank) };
        self.0.push(Reverse((Class { tier, backwardness }, cost, job)));
    }

    /// The next job, if `suits` its class and cost.
    pub fn pop_if(&mut self, suits: impl Fn(Class, u32) -> bool) -> Option<(Class, u32, Job)> {
        let &Reverse((class, cost, _)) = self.0.peek()?;
        suits(class, cost).then(|| self.0.pop().map(|entry| entry.0))?
    }
}
