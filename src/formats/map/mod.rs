//! Quake `.map` files (Standard, Valve 220, Quake 2 and Quake 3) as entities and brushes, and their textures.

pub mod brush;
pub mod contents;
pub mod entity;
pub mod external;
mod lexer;
pub mod omitted;
pub mod parse;
pub mod patch;
pub mod projection;
pub mod shader;
pub mod texture_files;
pub mod textures;
mod wad;
