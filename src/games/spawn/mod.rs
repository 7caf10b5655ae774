//! From one entity to its machine, before that is wired to the others.

pub mod blueprint;
pub mod ground;
pub mod movers;
pub mod spawner;
pub mod stand_ins;
