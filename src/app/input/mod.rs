//! Keys and mouse, turned into what the person wants.

mod keyboard;
mod layout;
mod mouse;

pub use keyboard::{KEYS, Keyboard, shortcut};
pub use layout::KeyLayout;
pub use mouse::{Mouse, MouseLook};
