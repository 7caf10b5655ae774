//! The panel, and the other things that egui draws over the scene.

mod check;
mod chooser;
mod controls;
mod crowd;
mod floating;
mod game;
mod layer;
mod lessons;
mod level;
mod opening;
mod pointer;
mod reach;
mod sections;
mod state;
mod style;
mod tags;
mod view;

pub use lessons::show_map;
pub use state::Panel;
pub use style::set_style;
