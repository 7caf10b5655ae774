//! What a trace says of a tick.

use crate::layers::Layers;
use crate::settings::Settings;
use crate::walk::Walker;

/// Why the body was moved rather than walked, or why the level has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Respawn,
    Teleport,
    Exit,
    /// The player has died, and the level has begun again.
    Death,
}

/// One line of the trace.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Record {
    pub tick: u64,
    pub pos: [f64; 3],
    pub grounded: bool,
    pub layer: usize,
    pub krug_w: u32,
    pub spacing: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
}

impl Record {
    pub fn new(
        tick: u64,
        walker: &Walker,
        layers: &Layers,
        health: Option<i32>,
        event: Option<Event>,
    ) -> Self {
        let Settings { krug_w, spacing, .. } = *walker.settings();
        let (pos, grounded, layer) =
            (walker.position(), walker.is_grounded(), walker.layer(layers));
        Self { tick, pos, grounded, layer, krug_w, spacing, health, event }
    }
}
