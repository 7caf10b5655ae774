//! Collision from z-buffer layers, after Georgy Moshkin's CDNR-1: walk a level with no collision mesh.
//!
//! A [`Survey`] of the level's triangles lays out empty [`Layers`]. A [`Capture`] fills them on your own
//! OpenGL 3.3 context, in a loop that leaves the drawing to you. A [`Walker`] then reads the layers and
//! nothing else. Lengths are metres, and Y is up.
//!
//! With `default-features = false` there is only this library: no window, readers or commands.
//!
//! ```no_run
//! # fn draw_level(_: [f32; 16]) {}
//! # fn example(gl: std::sync::Arc<zwalk::glow::Context>, triangles: Vec<[[f64; 3]; 3]>)
//! # -> Result<(), Box<dyn std::error::Error>> {
//! use zwalk::{Capture, Settings, Survey, Walker, Wish};
//!
//! let survey = Survey::new(triangles)?;
//! let mut layers = survey.layers(&Settings::MESH)?;
//!
//! let mut capture = Capture::new(gl)?;
//! let mut run = capture.begin(&survey, &mut layers);
//! while let Some(shot) = run.before_render()? {
//!     draw_level(shot.view_projection()); // any renderer, or `run.draw_faces()`
//!     run.after_render(); // adds the outlines of walls
//! }
//! drop(run); // puts your OpenGL state back
//!
//! let mut walker = Walker::new(&Settings::MESH, [0.0, 0.0, 0.0])?;
//! walker.tick(&layers, Wish::moving(2.0, 0.0));
//! println!("{:?}", walker.position());
//! # Ok(()) }
//! ```
//!
//! # Bake once, walk a crowd anywhere
//!
//! [`Baked`] puts layers in a file, as `zwalk layers LEVEL --save FILE.zlayers` does. Whoever loads it,
//! a game or its server, needs no OpenGL and none of the level's triangles.
//!
//! ```
//! use zwalk::{Baked, Capture, Settings, Survey, Walker, Wish};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let context = zwalk::internals::Headless::new()?;
//! # let gl = context.gl.clone();
//!
//! // When the game is built: a floor, and a wall of no thickness at x = 3.
//! let survey = Survey::new([
//!     [[-9.0, 0.0, -9.0], [-9.0, 0.0, 29.0], [29.0, 0.0, -9.0]],
//!     [[3.0, 0.0, -9.0], [3.0, 0.0, 9.0], [3.0, 9.0, 0.0]],
//! ])?;
//! let mut layers = survey.layers(&Settings::PERSON)?;
//! let mut capture = Capture::new(gl)?;
//! let mut run = capture.begin(&survey, &mut layers);
//! while run.before_render()?.is_some() {
//!     run.draw_faces();
//!     run.after_render();
//! }
//! drop(run);
//! let mut file = Vec::new();
//! Baked { layers, settings: Settings::PERSON, start: [0.0; 3] }.save(&mut file)?;
//!
//! // When it is played: a thousand bodies fan out towards the wall for two seconds.
//! let Baked { layers, settings, start } = Baked::load(file.as_slice())?;
//! let mut crowd = vec![Walker::new(&settings, start)?; 1000];
//! for _ in 0..120 {
//!     Walker::tick_many(&mut crowd, &layers, |number, _| Wish::moving(2.0, number as f64 / 500.0));
//! }
//! assert!(crowd.iter().all(|body| body.position()[0] < 3.0 && body.contacts().wall.is_some()));
//!
//! // A camera that backs away from the start is stopped by the same wall.
//! let room = layers.sweep([0.0, 1.5, 0.0], [5.0, 1.5, 0.0], 0.2);
//! assert!(room.is_some_and(|metres| (2.7..2.9).contains(&metres)));
//! # Ok(()) }
//! ```

#![warn(clippy::print_stdout, clippy::print_stderr)]

mod background;
mod capture;
mod geometry;
mod gl;
mod layers;
mod scan;
mod settings;
mod walk;

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "app")]
mod error;
#[cfg(feature = "app")]
mod explore;
#[cfg(feature = "app")]
mod formats;
#[cfg(feature = "app")]
mod games;
#[cfg(feature = "app")]
mod guess;
#[cfg(feature = "app")]
mod level;
#[cfg(feature = "app")]
mod options;
#[cfg(feature = "app")]
mod play;
#[cfg(feature = "app")]
mod render;
#[cfg(feature = "app")]
mod stream;
#[cfg(feature = "app")]
mod text;

pub use capture::{Capture, CaptureError, Run, Shot, Survey};
#[cfg(feature = "app")]
pub use cli::main;
/// The version of `glow` whose context [`Capture`] takes.
pub use glow;
pub use layers::{Baked, BakedError, Layers};
pub use settings::{Mode, Settings, SettingsError};
pub use walk::{Contacts, Scratch, TICK, Walker, Wish};

/// The crate's insides, for its own tests and benchmark. They are not part of the API.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
