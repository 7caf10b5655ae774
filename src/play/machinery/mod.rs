//! The state of a level's machines: who fires whom, and where each mover is heading.

mod firing;
mod places;
mod progress;
mod reload;
mod state;
mod travel;

pub use places::part_at;
pub use progress::{LastingState, what_matters};
pub use state::{Machinery, News};
pub use travel::Transit;
