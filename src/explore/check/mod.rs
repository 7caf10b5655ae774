//! `zwalk check`: the level plays itself, and says what is wrong with it.

mod bot;
mod findings;
mod run;
mod search;

pub use findings::quick::quick_check;
#[cfg(feature = "internals")]
pub use findings::report::BlockerKind;
pub use findings::report::{Finding, FindingKind, Landmark, Report, Verdict};
pub use findings::viewpoint::viewpoint;
pub use run::{CheckRequest, check};
pub use search::{Cancelled, CheckProgress, Host, Replay};
