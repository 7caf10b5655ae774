//! What is wrong with a level, worked out from its file and from searches.
//!
//! Read `report` first, for what a check gives. Then, in the order in which they run:
//! - `quick` finds leaks and mistakes in entities, with no search;
//! - `landmarks` lists what was reached;
//! - `unreached` explains a missed exit or key, by `doors` or by `obstacles`;
//! - `traps` and `locks` each choose suspects, and `escape` tests whether the body gets out.
//!
//! `wording` names things in a finding's text, and `viewpoint` is for showing one in the window.

mod doors;
mod escape;
pub mod landmarks;
pub mod locks;
mod obstacles;
pub mod quick;
pub mod report;
pub mod traps;
pub mod unreached;
pub mod viewpoint;
mod wording;
