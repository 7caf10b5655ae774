//! A game in progress, as a value: movers, triggers and routes, on a scene that knows no OpenGL.

mod actions;
pub mod crowd;
mod game;
mod machinery;
mod medium;
mod movers;
mod nearby;
mod on_layers;
mod placing;
pub mod route;
mod scene;
mod stage;
mod status;
mod touch;
mod vitals;

pub use actions::Refusal;
pub use game::{Event, Game, Record};
pub use machinery::Transit;
pub use movers::part_at;
pub use nearby::Workspace;
pub use on_layers::LayerWalk;
pub use scene::{MissingTile, Scene, TileSupply};
pub use stage::Stage;
pub use touch::Touch;
