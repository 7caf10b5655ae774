//! A best-first search over copies of a game. Every path in it is a list of moves that really works.
//!
//! The game that has got furthest floods the level until it meets something new, such as a key or a
//! button, and then that game takes over. A place is gone on from again only by a game that brings
//! something that the place has not seen, and then only by the moves that led somewhere before.
//! That can miss the one order that works, so "no way" is said only after an exact search.

mod cache;
pub mod causes;
mod dominance;
mod expansion;
mod gains;
mod graph;
mod probes;
mod queue;
mod run;
mod searcher;
mod shorten;
mod state;
mod tree;
mod workers;

pub use cache::Outcome;
pub use dominance::Pruning;
pub use graph::{Edge, PlaceGraph, PlaceVertex, reached_from, spread};
pub use run::SearchEnd;
pub use searcher::Searcher;
pub use shorten::{Needs, swept, ways_to, ways_to_place};
pub use state::{Query, Search};
pub use tree::{NodeId, Replay};
pub use workers::{Cancelled, CheckProgress, Host};
