//! What a trace says of a tick.

/// Why the body was moved rather than walked, or why the level has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Respawn,
    Teleport,
    Exit,
    /// The level has begun again.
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
