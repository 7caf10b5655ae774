#![doc = include_str!("../docs/library.md")]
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

#[cfg(feature = "bake")]
pub use capture::bake;
pub use capture::{Capture, CaptureError, Run, Shot, Survey};
#[cfg(feature = "app")]
pub use cli::main;
/// The version of `glow` whose context [`Capture`] takes.
pub use glow;
pub use layers::{Baked, BakedError, Layers};
pub use settings::{Mode, Settings, SettingsError};
pub use walk::{Contacts, LayerSet, Part, Scratch, TICK, Walker, Wish};

/// The crate's insides, for its own tests and benchmark. They are not part of the API.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
