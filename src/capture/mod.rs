//! The `before_render` / `after_render` loop, which photographs the z-buffer into layers.

mod cut;
mod outline;
mod run;
mod sheet;
mod shot;
mod survey;

pub use run::Run;
pub use shot::Shot;
pub use survey::Survey;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use glam::{IVec2, Vec3};

use crate::geometry::MAX_COORDINATE;
use crate::gl::{Gl, GlError, Mesh, Program, SavedState, Target};
use crate::layers::Layers;
use crate::layers::tile::TileBuilder;
use crate::settings::SettingsError;

/// Why layers could not be captured.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The level has no triangles.
    #[error("the level has nothing solid to walk on")]
    NothingSolid,
    /// The triangle with this index is not finite, or is too far out.
    #[error("triangle {0} is not finite, or lies more than {MAX_COORDINATE} m from the origin")]
    OutOfRange(usize),
    /// The settings are out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The level would need this many layers.
    #[error("the level would need {0} layers; widen the spacing or lower the scale")]
    TooManyLayers(usize),
    /// One tile holds more than can be kept in memory.
    #[error(
        "one tile of the level holds too much to capture; widen the spacing or change the cell size"
    )]
    TooDense,
    /// OpenGL refused something.
    #[error("OpenGL: {0}")]
    Gl(String),
}

impl From<GlError> for CaptureError {
    fn from(error: GlError) -> Self {
        Self::Gl(error.0)
    }
}

/// The camera that photographs layers: a few OpenGL objects that serve any number of captures.
///
/// Its context must be OpenGL 3.3 core or later, and current whenever it is used or dropped.
pub struct Capture {
    gl: Gl,
    program: Program,
    mesh: Mesh,
    target: Option<Target>,
    cutter: cut::Cutter,
    vertices: Vec<Vec3>,
    words: Vec<u32>,
    builder: TileBuilder,
    /// The tile in hand. It outlives a run that ran out of time.
    job: Option<Job>,
}

struct Job {
    layers: u64,
    tile: IVec2,
    slabs: VecDeque<cut::Slab>,
}

impl Capture {
    /// Makes the camera's OpenGL objects.
    ///
    /// # Errors
    /// If the context cannot compile a GLSL 3.30 shader.
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, CaptureError> {
        let _saved = SavedState::take(&gl);
        Ok(Self {
            program: Program::new(&gl, include_str!("../../shaders/capture.glsl"), &[])?,
            mesh: Mesh::new(&gl, &[3])?,
            gl,
            target: None,
            cutter: cut::Cutter::default(),
            vertices: Vec::new(),
            words: Vec::new(),
            builder: TileBuilder::default(),
            job: None,
        })
    }

    /// Starts the loop over every tile that `layers` still lacks.
    ///
    /// Dropping the [`Run`] restores the OpenGL state. It may be dropped early, to spread the work
    /// over frames: finished tiles are kept.
    pub fn begin<'a>(&'a mut self, survey: &'a Survey, layers: &'a mut Layers) -> Run<'a> {
        let tiles = layers.grid.tiles().iter();
        Run::new(self, survey, layers, Box::new(tiles), None)
    }

    /// Runs the loop over `tiles` with the survey's own faces, until they are done or `deadline` passes.
    pub(crate) fn fill(
        &mut self,
        survey: &Survey,
        layers: &mut Layers,
        tiles: impl Iterator<Item = IVec2>,
        deadline: Option<Instant>,
    ) -> Result<(), CaptureError> {
        let mut run = Run::new(self, survey, layers, Box::new(tiles), deadline);
        while run.before_render()?.is_some() {
            run.draw_faces();
            run.after_render();
        }
        Ok(())
    }
}
