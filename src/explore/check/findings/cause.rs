//! Why something was not reached, as the explanations hand it to each other.

use super::report::{Blocker, BlockerKind, Finding, FindingKind};
use crate::error::quoted;

#[derive(Clone, Default)]
pub struct Cause {
    pub text: String,
    /// A key, a button or a trigger that would have helped, and that the body never got to.
    pub missed: Option<usize>,
    /// An entity that is wrong in a way that shows without playing.
    pub faulty: Option<usize>,
    /// A name that something waits for, and that nothing fires.
    pub unfired: Option<String>,
    /// It may be only a matter of order or timing, which a search that stopped at a limit leaves open.
    pub is_doubtful: bool,
}

impl Cause {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn doubtful(text: impl Into<String>) -> Self {
        Self { is_doubtful: true, ..Self::new(text) }
    }

    pub fn fault_of(entity: usize, text: impl Into<String>) -> Self {
        Self { faulty: Some(entity), ..Self::new(text) }
    }

    /// The same cause, told after these words.
    pub fn after(self, words: impl std::fmt::Display) -> Self {
        Self { text: format!("{words} {}", self.text), ..self }
    }

    /// Whether a finding that took no search already tells of this mistake. A misspelt `target` is
    /// known by the name that its finding offers.
    pub fn is_told_by(&self, finding: &Finding) -> bool {
        let is_offered = |name: &String| finding.text.contains(&quoted(name));
        matches!(finding.kind, FindingKind::Wiring | FindingKind::Entity)
            && (self.faulty.is_some() && finding.entity == self.faulty
                || self.unfired.as_ref().is_some_and(is_offered))
    }
}

/// What stops the body, and why.
#[derive(Clone)]
pub struct Blame {
    pub blocker: Blocker,
    pub cause: Cause,
}

impl Blame {
    pub fn has_blocker_of(&self, other: &Self) -> bool {
        let mark = |it: &Blocker| (it.kind, it.entity, it.line);
        let is_named = self.blocker.line.is_some() || self.blocker.kind != BlockerKind::Other;
        is_named && mark(&self.blocker) == mark(&other.blocker)
    }
}
