//! `zwalk check`: a bot plays the level, and the check reports what is wrong with it.
//!
//! Read `run` first: it has the steps of a check in order. Then, from the bottom up:
//! - `bot` plays one move on a game, such as a walk into the next place or a running jump;
//! - `search` chains moves, to find everywhere that a body can get to;
//! - `findings` turns searches into the report.
//!
//! Work is counted in ticks and never in seconds, so that every computer gives the same report.

mod bot;
mod findings;
mod run;
mod search;

pub use findings::exits::exits_of;
pub use findings::quick::quick_check;
#[cfg(feature = "internals")]
pub use findings::report::BlockerKind;
pub use findings::report::{Finding, FindingKind, Landmark, Report, Verdict};
pub use findings::skills::{merged, play_alike};
pub use findings::viewpoint::viewpoint;
pub use run::{CheckRequest, Errand, check};
pub use search::{Cancelled, CheckProgress, Host, Replay};
