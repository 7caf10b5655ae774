//! Connects machines to each other, and finds the names that lead nowhere.

pub mod connect;
mod doors;
pub mod faults;
mod tracks;
mod walkthrough;
