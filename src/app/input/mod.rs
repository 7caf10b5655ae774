//! Keys and mouse, turned into what the person wants.

mod keyboard;
mod mouse;

pub use keyboard::{KEYS, Keyboard, shortcut};
pub use mouse::{Mouse, MouseLook};
