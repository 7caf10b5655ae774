//! What the tests and the benchmark reach for beyond the API.

pub use crate::app::camera::{Camera, Person};
pub use crate::app::command::{Adjustment, Command, Relocation, Tuning, WindowRequest};
pub use crate::app::diagrams::plan::picture as overlay_picture;
pub use crate::app::loader::Prepared;
pub use crate::app::pace::STREAMING_SHARE;
pub use crate::app::reach_overlay::ReachOverlay;
pub use crate::app::session::Session;
pub use crate::app::tour::{CAFE_CHAIR, CAFE_DOORWAY, CAFE_UNDERPASS};
pub use crate::app::{App, Launch, input, panel};
pub use crate::background::Cancel;
pub use crate::error::{Fault, FileError};
pub use crate::explore::check::{
    BlockerKind, FindingKind, Report, Verdict, quick_check, viewpoint,
};
pub use crate::explore::{Access, Barrier, Reach, Way};
pub use crate::formats::cafe::{CAFE_PARTITION, CAFE_TOUR};
pub use crate::formats::cloud::{Cloud, Splat};
pub use crate::formats::{Attributes, Finish, Format, Mesh, Normal, Surface, Triangle, Wrap};
pub use crate::games::{leak, machine};
pub use crate::geometry::{
    Bounds, Corners, Pose, TriangleIndex, Up, area_normal, clip_by, heading,
};
pub use crate::gl::headless::Headless;
pub use crate::gl::{Gl, Target, renderer_name};
pub use crate::level::{Level, open, open_with_settings, parse};
pub use crate::options::Options;
pub use crate::play::crowd::Crowd;
pub use crate::play::route::{Cue, Route, RoutePlayer};
pub use crate::play::{
    Event, Game, MissingTile, Record, Refusal, Scene, Stage, TileSupply, Transit, Workspace,
};
pub use crate::render::camera::View;
pub use crate::render::cloud::CloudPicture;
pub use crate::render::{Frame, Quality, Renderer, palette};
pub use crate::settings::{Edges, Engine, Player, Rules};
pub use crate::stream::{Checking, SharedCapture, Streamer, World, WorldError};
pub use crate::walk::part::Part;
pub use crate::walk::steering::Intent;

use crate::{Capture, CaptureError, Layers, Settings, Survey};

/// Whole layers, taken in shots of `tile_cells`: a power of two from 16 to 1024.
pub fn capture_in_tiles(
    capture: &mut Capture,
    survey: &Survey,
    settings: &Settings,
    tile_cells: i32,
) -> Result<Layers, CaptureError> {
    let mut layers = Layers::spanning(survey.index.bounds(), settings, tile_cells)?;
    let tiles = layers.grid.tiles().iter();
    capture.fill(survey, &mut layers, tiles, None).map(|()| layers)
}

/// The lowest and the highest surface that each slab has in a cell, in metres, bottom up.
pub fn spans(layers: &Layers, cell: glam::IVec2) -> impl Iterator<Item = (f64, f64)> {
    use crate::layers::grid::to_metres;
    layers.spans(cell).map(|span| (to_metres(span.bottom), to_metres(span.top.height)))
}

/// The point of a part, as it was built, that is now at `point`.
pub fn to_model(part: crate::Part, point: glam::DVec3) -> glam::DVec3 {
    part.to_model(point)
}
