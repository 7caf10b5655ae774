//! Connects machines to each other, and finds the names that lead nowhere.
//!
//! `connect` is the way in. It has `doors` join leaves and `tracks` lay the trains' stops, makes
//! the links, and lets `walkthrough` open what a visitor could not. `faults` lists the mistakes.

pub mod connect;
mod doors;
pub mod faults;
mod tracks;
mod walkthrough;
