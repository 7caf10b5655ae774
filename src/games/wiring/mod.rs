//! Connects machines to each other, and finds the names that lead nowhere.
//!
//! `connect` is the way in. It has `doors` join leaves and `tracks` lay the trains' stops, makes
//! the links, and lets `walkthrough` open what a visitor could not. `graph` answers every question of
//! what leads to what, and `faults` lists the mistakes.

pub mod connect;
mod doors;
pub mod faults;
pub mod graph;
mod tracks;
pub mod walkthrough;
