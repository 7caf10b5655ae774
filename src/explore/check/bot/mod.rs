//! The moves that the search is made of, each played tick by tick on a real game.

mod abilities;
mod air;
mod ground;
mod moves;
mod perform;
mod place;
mod risks;
mod roles;

pub use abilities::{Abilities, Detail};
pub use moves::{Act, HEADINGS, Move, Way};
pub use perform::{Bot, Encounter, End, MoveLog};
pub use place::{Place, Posture};
pub use roles::{MachineRole, MachineRoles, Phase, hash_of};
