//! `zwalk check`: the level plays itself, and says what is wrong with it.

mod blame;
mod examiner;
mod flying;
mod inspection;
mod landmarks;
mod report;
mod rig;
mod roster;
mod search;
mod shortcut;
mod traps;
mod wiring;

pub use examiner::check;
#[cfg(feature = "internals")]
pub use report::Verdict;
pub use report::{Finding, FindingKind, Landmark, Report};
pub use rig::{Abandoned, Headway, Host};
pub use search::Showing;
