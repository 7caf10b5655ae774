//! What is wrong with a level, worked out from its file and from searches.
//!
//! Read `report` first, for what a check gives. Then, in the order in which they run:
//! - `quick` finds leaks and mistakes in entities, with no search;
//! - `exits` tells the way back from the goal;
//! - `playthrough` plays a proof, and `story` puts it into words;
//! - `landmarks` lists what was reached;
//! - `unreached` reports a missed exit or key, and `inquiry` finds its `cause`. That comes from `doors`,
//!   which reads the wiring, or from `obstacles`, which looks at each `crossing`, the `solids` on it and
//!   the `aids` beside it;
//! - `traps` and `locks` each choose suspects, and `escape` tests whether the body gets out.
//!
//! `wording` names things in a finding's text, `skills` joins the reports of several skills, and
//! `viewpoint` is for showing a finding in the window.

mod aids;
mod cause;
mod crossing;
mod doors;
pub mod escape;
pub mod exits;
mod inquiry;
pub mod landmarks;
pub mod locks;
mod obstacles;
pub mod playthrough;
pub mod quick;
pub mod report;
pub mod skills;
mod solids;
pub mod story;
pub mod traps;
pub mod unreached;
pub mod viewpoint;
mod wording;
