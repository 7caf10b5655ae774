//! The camera, and one pass of its loop.

use std::cell::Cell;
use std::sync::{Arc, Weak};
use std::time::Instant;

use glam::{DVec2, IVec2};

use super::error::CaptureError;
use super::job::{Job, TileQueue};
use super::sheet::{Exposure, STEEP};
use super::shot::Shot;
use super::survey::Survey;
use crate::gl::{ClipSpace, Gl, GlError, Program, SavedState, Target};
use crate::layers::Layers;
use crate::layers::facet::ShotSide;
use crate::layers::grid::{BLOCK, to_units};
use crate::layers::tile::CellSurface;
use crate::settings::Settings;

/// The camera that photographs layers: a few OpenGL objects that serve any number of captures.
///
/// Its context must be OpenGL 3.3 core or later, and current whenever it is used or dropped.
pub struct Capture {
    gl: Gl,
    program: Program,
    spare: Option<Job>,
    /// Jobs that were paused in the middle of a tile, each with the token of its layers.
    unfinished: Vec<(Weak<()>, Job)>,
}

impl Capture {
    /// Makes the camera's OpenGL objects, and tries them on a shot whose depths are known.
    ///
    /// # Errors
    /// If the context cannot compile a GLSL 3.30 shader, or that shot comes back wrong.
    pub fn new(gl: Arc<glow::Context>) -> Result<Self, CaptureError> {
        let _saved = SavedState::take(&gl);
        let program = Program::new(&gl, include_str!("../../shaders/capture.glsl"), &[])?;
        let mut capture = Self { gl, program, spare: None, unfinished: Vec::new() };
        capture.take_test_shot()?;
        Ok(capture)
    }

    /// Captures a floor with a shelf over it and a wall beside it, all in one slab. Together they test
    /// the depth test from both sides, the stencil and the read-back.
    fn take_test_shot(&mut self) -> Result<(), CaptureError> {
        const SHELF: f64 = 0.25;
        const WALL: f64 = 0.75;
        let level = |y| [[0.1, y, 0.1], [0.1, y, 0.5], [0.3, y, 0.1]];
        let wall = [[0.5, 0.0, 0.3], [0.5, WALL, 0.1], [0.5, WALL, 0.5]];
        let survey = Survey::new([level(SHELF), level(0.0), wall])?;
        let mut layers = Layers::spanning(survey.index.bounds(), &Settings::MESH, BLOCK)?;
        self.fill(&survey, &mut layers, [IVec2::ZERO].into_iter(), None)?;
        let seen = |x, z| layers.spans(layers.grid.cell_of(DVec2::new(x, z))).next();
        let top = |height, standable| Some(CellSurface { height: to_units(height), standable });
        let (floors, wall) = (seen(0.14, 0.14), seen(0.5, 0.3));
        let is_right = floors.map(|span| span.top) == top(SHELF, true)
            && floors.is_some_and(|span| span.bottom == 0)
            && wall.map(|span| span.top) == top(WALL, false)
            && seen(0.42, 0.42).is_none();
        if !is_right {
            let cause = "a test shot came back with the wrong depths or stencil";
            return Err(GlError::new(&self.gl, cause).into());
        }
        Ok(())
    }

    /// Starts the loop over every tile that `layers` still lacks, or takes it up where it was left.
    ///
    /// Dropping the [`Run`] restores the OpenGL state. It may be dropped after any shot, to spread
    /// the work over frames, and other layers may be captured in between: nothing is lost.
    pub fn begin<'a>(&'a mut self, survey: &'a Survey, layers: &'a mut Layers) -> Run<'a> {
        let tiles = layers.grid.tiles().iter();
        self.run(TileQueue::new(survey, layers, tiles, None))
    }

    /// Runs the loop over `tiles` with the survey's own faces, until they are done or `deadline` passes.
    pub(crate) fn fill(
        &mut self,
        survey: &Survey,
        layers: &mut Layers,
        tiles: impl Iterator<Item = IVec2>,
        deadline: Option<Instant>,
    ) -> Result<(), CaptureError> {
        let mut run = self.run(TileQueue::new(survey, layers, tiles, deadline));
        while run.before_render()?.is_some() {
            run.after_render();
        }
        Ok(())
    }

    fn run<'a>(&'a mut self, queue: TileQueue<'a>) -> Run<'a> {
        let _saved = SavedState::take(&self.gl);
        self.unfinished.retain(|(layers, _)| layers.strong_count() > 0);
        let own = queue.layers.token();
        let left = self.unfinished.iter().position(|(layers, _)| layers.ptr_eq(&own));
        let job = left.map(|at| self.unfinished.swap_remove(at).1).or_else(|| self.spare.take());
        let (clip, has_faces) = (ClipSpace::current(&self.gl), Cell::new(false));
        Run { capture: self, job, queue, clip, has_faces, _saved }
    }
}

/// The capture loop: call [`before_render`](Self::before_render), draw the level, call
/// [`after_render`](Self::after_render), and repeat until no shot is left.
pub struct Run<'a> {
    capture: &'a mut Capture,
    job: Option<Job>,
    queue: TileQueue<'a>,
    clip: ClipSpace,
    /// The survey's faces have been drawn into the present shot.
    has_faces: Cell<bool>,
    _saved: SavedState,
}

impl Run<'_> {
    /// Binds the depth target and sets up the next shot, or returns `None` when all are taken.
    ///
    /// Draw the level with [`Shot::view_projection`] and any program. Leave the framebuffer, viewport,
    /// scissor, culling, depth and stencil state as they are.
    ///
    /// # Errors
    /// If OpenGL fails to take the triangles or to give the depths back, or a tile is too dense to keep.
    pub fn before_render(&mut self) -> Result<Option<Shot>, CaptureError> {
        if self.current().is_none() {
            // A job that fails is dropped with its half-made tile.
            let mut job = self.job.take().map_or_else(|| Job::new(&self.capture.gl), Ok)?;
            job.change_sheet(&mut self.queue)?;
            self.job = Some(job);
        }
        Ok(self.current().map(|(job, exposure, shot)| {
            job.target.iter().for_each(Target::bind);
            shot.pipeline(exposure, self.queue.layers.mode, 0).apply(&self.capture.gl);
            shot
        }))
    }

    /// Draws the survey's own triangles into the shot, for a caller with no renderer at hand.
    pub fn draw_faces(&self) {
        if let Some((job, exposure, shot)) = self.current()
            && !self.has_faces.replace(true)
        {
            shot.aim(&self.capture.program);
            job.mesh.draw(exposure.slab.faces.clone());
        }
    }

    /// Draws the outlines of walls and thin things over the caller's picture, and takes the shot.
    ///
    /// Wherever that picture lacks a face of the survey, the face is filled in. So neither a renderer
    /// that culls too much nor a driver that drops a draw can leave a hole in the floor.
    pub fn after_render(&mut self) {
        self.draw_faces();
        self.has_faces.set(false);
        let Some((job, exposure, shot)) = self.current() else { return };
        shot.aim(&self.capture.program);
        job.mesh.draw(exposure.slab.rims.clone());
        // Only the view from above needs to mark steep faces, because only that view is stood on.
        if shot.side() == ShotSide::Above {
            shot.pipeline(exposure, self.queue.layers.mode, STEEP).apply(&self.capture.gl);
        }
        job.mesh.draw(exposure.slab.steep[shot.side() as usize].clone());
        self.job.iter_mut().for_each(Job::finish_shot);
    }

    fn current(&self) -> Option<(&Job, &Exposure, Shot)> {
        let job = self.job.as_ref()?;
        let (tile, exposure, side) = job.current()?;
        Some((
            job,
            exposure,
            Shot::new(self.queue.layers.grid, tile, exposure.slab.layer, side, self.clip),
        ))
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        match self.job.take() {
            Some(job) if !job.is_idle() => {
                self.capture.unfinished.push((self.queue.layers.token(), job))
            }
            idle => self.capture.spare = idle.or(self.capture.spare.take()),
        }
    }
}
