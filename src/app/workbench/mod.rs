//! Everything that the window shows and does, without the window itself.

mod adjusting;
mod choices;
mod levels;
mod obey;
pub mod pace;
mod state;

pub use state::Workbench;
