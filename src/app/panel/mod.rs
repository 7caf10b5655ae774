//! The panel, and the other things that egui draws over the scene.

mod check;
mod chooser;
mod controls;
mod fit;
mod floating;
mod game;
mod layer;
mod lessons;
mod level;
mod opening;
mod overlay;
mod pointer;
mod reach;
mod sections;
mod state;
mod style;
mod tags;
mod view;

pub use chooser::export_advice;
pub use overlay::Overlay;
pub use state::{LevelKind, Panel};
pub use style::{BACKGROUND, set_style};
