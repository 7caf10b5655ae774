//! A game in progress, as a value: movers, triggers and routes, on a scene that knows no OpenGL.

mod game;
mod machinery;
mod movers;
mod nearby;
mod placing;
mod record;
pub mod route;
mod scene;
mod stage;
mod touch;

pub use game::Game;
pub use machinery::open_stop;
pub use nearby::Workspace;
pub use record::{Event, Record};
pub use scene::{MissingTile, Scene, TileSupply};
pub use stage::Stage;
pub use touch::Touch;
