//! `zwalk check`: the level plays itself, and says what is wrong with it.

mod bot;
mod findings;
mod run;
mod search;

#[cfg(feature = "internals")]
pub use findings::report::Verdict;
pub use findings::report::{Finding, FindingKind, Landmark, Report};
pub use run::check;
pub use search::{Cancelled, CheckProgress, Host, Replay};
