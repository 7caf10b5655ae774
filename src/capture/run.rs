//! One pass of the loop. While the GPU draws a sheet, the last one is packed and the next tile cut.

use std::time::Instant;

use glam::IVec2;

use super::sheet::{Frame, SHEET_TILES, STEEP, Sheet};
use super::{Capture, CaptureError, Job, Shot, Survey};
use crate::gl::{self, SavedState, Target};
use crate::layers::Layers;
use crate::layers::depth::Side;
use crate::layers::tile::Tile;

const MAX_TILE_BYTES: usize = 128 << 20;

/// The capture loop: call [`before_render`](Self::before_render), draw the level, call
/// [`after_render`](Self::after_render), and repeat until no shot is left.
pub struct Run<'a> {
    capture: &'a mut Capture,
    survey: &'a Survey,
    layers: &'a mut Layers,
    tiles: Box<dyn Iterator<Item = IVec2> + 'a>,
    deadline: Option<Instant>,
    /// The sheet being drawn, and the frame and side that come next on it.
    drawing: Option<Sheet>,
    next: (usize, Side),
    /// The sheet whose depths wait in `Capture::words`.
    unpacked: Option<Sheet>,
    _saved: SavedState,
}

impl<'a> Run<'a> {
    /// Binds the depth target and sets up the next shot, or returns `None` when all are taken.
    ///
    /// Draw the level with [`Shot::view_projection`] and any program. Leave the framebuffer, viewport,
    /// scissor, culling, depth and stencil state as they are.
    ///
    /// # Errors
    /// If OpenGL has no depth target to give, or a tile is too dense to keep.
    pub fn before_render(&mut self) -> Result<Option<Shot>, CaptureError> {
        if self.current().is_none() {
            self.change_sheet()?;
        }
        Ok(self.current().map(|(frame, shot)| {
            self.capture.target.iter().for_each(Target::bind);
            shot.pipeline(frame, self.layers.mode, 0).apply(&self.capture.gl);
            shot
        }))
    }

    /// Draws the survey's own triangles into the shot, for a caller with no renderer at hand.
    pub fn draw_faces(&self) {
        if let Some((frame, shot)) = self.current() {
            self.capture.program.bind().vector("projection", shot.uniform());
            self.capture.mesh.draw(frame.slab.faces.clone());
        }
    }

    /// Draws the outlines of walls and thin things over the caller's picture, and takes the shot.
    pub fn after_render(&mut self) {
        let Some((frame, shot)) = self.current() else { return };
        let (number, side) = self.next;
        self.capture.program.bind().vector("projection", shot.uniform());
        self.capture.mesh.draw(frame.slab.rims.clone());
        // What can be stood on is asked only of the view from above.
        if side == Side::Above {
            shot.pipeline(frame, self.layers.mode, STEEP).apply(&self.capture.gl);
        }
        self.capture.mesh.draw(frame.slab.steep[side as usize].clone());
        self.next = match side {
            Side::Above if frame.slab.two_sided => (number, Side::Below),
            _ => (number + 1, Side::Above),
        };
    }

    pub(super) fn new(
        capture: &'a mut Capture,
        survey: &'a Survey,
        layers: &'a mut Layers,
        tiles: Box<dyn Iterator<Item = IVec2> + 'a>,
        deadline: Option<Instant>,
    ) -> Self {
        if capture.job.as_ref().is_none_or(|job| job.layers != layers.identity()) {
            capture.job = None;
            capture.builder.clear();
        }
        let _saved = SavedState::take(&capture.gl);
        Self {
            capture,
            survey,
            layers,
            tiles,
            deadline,
            drawing: None,
            next: (0, Side::Above),
            unpacked: None,
            _saved,
        }
    }

    fn current(&self) -> Option<(&Frame, Shot)> {
        let sheet = self.drawing.as_ref()?;
        let frame = sheet.frames.get(self.next.0)?;
        Some((frame, Shot::new(self.layers.grid, sheet.tile, frame.slab.layer, self.next.1)))
    }

    fn change_sheet(&mut self) -> Result<(), CaptureError> {
        gl::flush(&self.capture.gl);
        self.pack()?;
        let out_of_time = self.drawing.is_some() && self.is_late();
        let fresh_tile = !out_of_time && self.capture.job.is_none() && self.cut_next_tile()?;
        if let (Some(drawn), Some(target)) = (self.drawing.take(), &self.capture.target) {
            drawn.read(target, &mut self.capture.words);
            self.unpacked = Some(drawn);
        }
        if fresh_tile {
            self.capture.mesh.upload(&self.capture.vertices);
        }
        let Some(job) = self.capture.job.as_mut().filter(|_| !out_of_time) else {
            return self.pack();
        };
        let size = SHEET_TILES * self.layers.grid.tile_cells;
        self.drawing = Some(Sheet::lay_out(job.tile, &mut job.slabs, size));
        self.next = (0, Side::Above);
        self.capture.job.take_if(|job| job.slabs.is_empty());
        if self.capture.target.as_ref().is_none_or(|target| target.size != size.as_uvec2()) {
            self.capture.target = Some(Target::depth(&self.capture.gl, size.as_uvec2())?);
        }
        self.capture.target.iter().for_each(Target::clear_depth);
        Ok(())
    }

    /// Finds a tile with something in it. Empty ones need no shot, and are finished on the way.
    fn cut_next_tile(&mut self) -> Result<bool, CaptureError> {
        while let Some(tile) = self.tiles.next() {
            let in_hand = self.drawing.as_ref().is_some_and(|sheet| sheet.tile == tile);
            if in_hand || self.layers.tiles().contains_key(&tile) {
                continue;
            }
            let slabs = self.capture.cutter.cut(
                self.survey,
                self.layers,
                tile,
                &mut self.capture.vertices,
            )?;
            if !slabs.is_empty() {
                self.capture.job =
                    Some(Job { layers: self.layers.identity(), tile, slabs: slabs.into() });
                return Ok(true);
            }
            self.layers.insert(tile, Tile::default());
            if self.is_late() {
                break;
            }
        }
        Ok(false)
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn pack(&mut self) -> Result<(), CaptureError> {
        let Some(sheet) = &self.unpacked else { return Ok(()) };
        let (grid, builder) = (self.layers.grid, &mut self.capture.builder);
        sheet.pack(&self.capture.words, &grid, builder);
        if builder.bytes() > MAX_TILE_BYTES {
            return Err(CaptureError::TooDense);
        }
        if sheet.ends_tile {
            self.layers.insert(sheet.tile, builder.finish(&grid));
        }
        self.unpacked = None;
        Ok(())
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // A tile with a sheet missing cannot be taken up again.
        if self.drawing.is_some() || self.unpacked.is_some() {
            self.capture.job = None;
        }
    }
}
