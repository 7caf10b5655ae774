//! A level in which nothing moves.

use super::Level;

impl Level {
    /// The same level with no machines, and every mover standing where it was built.
    #[must_use]
    pub fn frozen(&self) -> Self {
        let models = vec![self.models.concat()];
        Self { models, machines: Vec::new(), scenario: Default::default(), ..self.clone() }
    }
}
