//! From one entity to its machine, before that is wired to the others.
//!
//! A game's file calls the methods of a `Spawner`, in `spawner` and `movers`, to get a `blueprint`.
//! `stand_ins` adds a second machine where one is not enough, and `ground` finds floors.

pub mod blueprint;
pub mod ground;
pub mod movers;
pub mod spawner;
pub mod stand_ins;
