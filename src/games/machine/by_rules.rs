//! What differs between a walkthrough and a game.

use crate::settings::Rules;

/// One level serves both rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByRules<T> {
    pub walkthrough: T,
    pub game: T,
}

impl<T: Copy> ByRules<T> {
    pub const fn both(value: T) -> Self {
        Self { walkthrough: value, game: value }
    }

    #[inline]
    pub fn under(&self, rules: Rules) -> T {
        match rules {
            Rules::Walkthrough => self.walkthrough,
            Rules::Game => self.game,
        }
    }
}
