//! The moves that the search is made of, each played tick by tick on a real game.
//!
//! Read `moves` and `place` first, for what a move is and where it ends. `perform` plays a move, by
//! `ground` until the body leaves the floor and by `air` until it lands. `abilities` describes the
//! body, and `roles`, `risks` and `prospects` describe the level's machines.

mod abilities;
mod air;
mod ground;
mod moves;
mod perform;
mod place;
mod prospects;
mod risks;
mod roles;

pub use abilities::{Abilities, Detail};
pub use moves::{Act, HEADINGS, Move, Way};
pub use perform::{Bot, Encounter, End, MoveLog};
pub use place::{Place, Posture};
pub use roles::{MachineRole, MachineRoles, Phase, hash_of};
