//! A best-first search over copies of a game. Every path in it is a list of moves that really works.
//!
//! The game that has got furthest floods the level until it meets something new, such as a key or a
//! button, and then that game takes over. A place is gone on from again only by a game that brings
//! something that the place has not seen, and then only by the moves that led somewhere before.

mod chart;
mod expansion;
mod gains;
mod memo;
mod probes;
mod queue;
mod run;
mod tree;
mod visits;

pub use chart::{Chart, Edge, Site};
pub use memo::{Atlas, Outcome};
pub use run::{Finish, Quest, Search};
pub use tree::{NodeId, Showing};
