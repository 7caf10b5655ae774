//! A game in progress.

mod stage;

pub use stage::Stage;
