//! A builder that gathers what a map's entities mean, besides their shapes.

use std::ops::{Deref, DerefMut};

use super::machine::{Machine, Scenario};
use crate::formats::builder::Builder;
use crate::options::Options;

pub struct MapBuilder {
    pub builder: Builder,
    pub machines: Vec<Machine>,
    pub scenario: Scenario,
    /// The worldspawn's `_zwalk_` keys.
    pub own: Options,
}

impl Deref for MapBuilder {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for MapBuilder {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
