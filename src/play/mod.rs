//! A game in progress, as a value: movers, triggers and routes, on a scene that knows no OpenGL.

pub mod crowd;
mod game;
mod machinery;
mod medium;
mod movers;
mod nearby;
mod on_layers;
mod placing;
mod record;
pub mod route;
mod scene;
mod sight;
mod stage;
mod touch;
mod vitals;

pub use game::Game;
pub use machinery::{Machinery, Transit, part_at};
pub use nearby::Workspace;
pub use on_layers::LayerWalk;
pub use record::{Event, Record};
pub use scene::{MissingTile, Scene, TileSupply};
pub use sight::Refusal;
pub use stage::Stage;
pub use touch::Touch;
