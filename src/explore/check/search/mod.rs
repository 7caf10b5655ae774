//! A best-first search over copies of a game. Every path in it is a list of moves that really
//! works.
//!
//! The game that has gained most goes on until it gains something more, such as a key or a pressed
//! button, and then that richer game takes over. A guided search leads it straight across known ground
//! to whatever has changed. A greedy search floods the level again, by the moves that led somewhere
//! before. Both can miss the one order that works, so "no way" needs an exact search.
//!
//! Four things stand for "where the search has been":
//! - a `Place` is a box of space, with a posture;
//! - a `PlaceVertex` is a place that was reached, with its edges in the `PlaceGraph`;
//! - a `Node` is one game at a vertex, stored as a move from its parent in the `tree`;
//! - a `VisitKey` is a place with a phase, which is the passing state of the machines, such as a lift
//!   on its way. Only games with the same key are compared.
//!
//! Read `state` for what a search holds and `run` for its loop. The loop takes jobs from the
//! `queue`, and `dominance` drops the games whose `gains` bring nothing new. `expansion` does a job
//! on one of the `workers`, with the moves that `probes` chooses or the `cache` remembers.
//! A guided search also has a `guide`, which makes a `plan` on the `atlas` for a game to `travel` by.
//! `searcher` starts each search, and `shorten` turns a path into a direct route.

mod atlas;
mod cache;
mod dominance;
mod expansion;
mod gains;
mod graph;
mod guide;
mod later;
mod leaps;
mod plan;
mod probes;
mod queue;
mod run;
mod searcher;
mod shorten;
mod state;
mod travel;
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
