//! The capture of one set of layers, in whatever state it was left.
//!
//! While the GPU draws a sheet, the last one is packed and the next tile cut.

use std::collections::VecDeque;
use std::time::Instant;

use glam::{IVec2, Vec3};

use super::cut::{Cutter, Slab};
use super::error::CaptureError;
use super::sheet::{Exposure, SHEET_TILES, Sheet};
use super::survey::Survey;
use crate::gl::{self, Gl, GlError, Mesh, Target};
use crate::layers::Layers;
use crate::layers::builder::TileBuilder;
use crate::layers::facet::ShotSide;
use crate::layers::tile::Tile;

const MAX_TILE_BYTES: usize = 128 << 20;

/// What a job works on, for as long as one run lasts.
pub struct Order<'a> {
    pub survey: &'a Survey,
    pub layers: &'a mut Layers,
    pub tiles: Box<dyn Iterator<Item = IVec2> + 'a>,
    pub deadline: Option<Instant>,
}

impl Order<'_> {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// It owns its triangles and its depth buffer, so it can be put down after any shot and taken up again.
pub struct Job {
    pub mesh: Mesh,
    pub target: Option<Target>,
    gl: Gl,
    cutter: Cutter,
    vertices: Vec<Vec3>,
    /// The tile in hand, and its slabs that are on no sheet yet.
    waiting: Option<(IVec2, VecDeque<Slab>)>,
    /// The sheet being drawn, and the frame and side that come next on it.
    drawing: Option<Sheet>,
    next: (usize, ShotSide),
    /// The sheet whose depths wait in `words`.
    unpacked: Option<Sheet>,
    words: Vec<u32>,
    builder: TileBuilder,
}

impl Job {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        Ok(Self {
            mesh: Mesh::new(gl, &[3])?,
            target: None,
            gl: gl.clone(),
            cutter: Cutter::default(),
            vertices: Vec::new(),
            waiting: None,
            drawing: None,
            next: (0, ShotSide::Above),
            unpacked: None,
            words: Vec::new(),
            builder: TileBuilder::default(),
        })
    }

    /// Whether it has no tile in hand, and so can serve any layers.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_none() && self.drawing.is_none() && self.unpacked.is_none()
    }

    /// The shot that is to be drawn: its tile, its frame and its side.
    pub fn current(&self) -> Option<(IVec2, &Exposure, ShotSide)> {
        let sheet = self.drawing.as_ref()?;
        Some((sheet.tile, sheet.frames.get(self.next.0)?, self.next.1))
    }

    pub fn finish_shot(&mut self) {
        self.next = match self.current() {
            Some((_, frame, ShotSide::Above)) if frame.slab.two_sided => {
                (self.next.0, ShotSide::Below)
            }
            _ => (self.next.0 + 1, ShotSide::Above),
        };
    }

    /// Reads the full sheet and lays out the next, unless no tile or no time is left.
    pub fn change_sheet(&mut self, order: &mut Order) -> Result<(), CaptureError> {
        gl::flush(&self.gl);
        self.pack(order.layers)?;
        let out_of_time = self.drawing.is_some() && order.is_late();
        let fresh_tile = !out_of_time && self.waiting.is_none() && self.cut_next_tile(order)?;
        if let (Some(drawn), Some(target)) = (self.drawing.take(), &self.target) {
            drawn.read(target, &mut self.words)?;
            self.unpacked = Some(drawn);
        }
        if fresh_tile {
            self.mesh.upload(&self.vertices)?;
        }
        let Some((tile, slabs)) = self.waiting.as_mut().filter(|_| !out_of_time) else {
            return self.pack(order.layers);
        };
        let size = SHEET_TILES * order.layers.grid.tile_cells;
        self.drawing = Some(Sheet::lay_out(*tile, slabs, size));
        self.next = (0, ShotSide::Above);
        self.waiting.take_if(|(_, slabs)| slabs.is_empty());
        if self.target.as_ref().is_none_or(|target| target.size != size.as_uvec2()) {
            self.target = Some(Target::depth(&self.gl, size.as_uvec2())?);
        }
        self.target.iter().for_each(Target::clear_depth);
        Ok(())
    }

    /// Finds a tile with something in it. Empty ones need no shot, and are finished on the way.
    fn cut_next_tile(&mut self, order: &mut Order) -> Result<bool, CaptureError> {
        while let Some(tile) = order.tiles.next() {
            let in_hand = self.drawing.as_ref().is_some_and(|sheet| sheet.tile == tile);
            if in_hand || order.layers.tiles().contains_key(&tile) {
                continue;
            }
            let slabs = self.cutter.cut(order.survey, order.layers, tile, &mut self.vertices)?;
            if !slabs.is_empty() {
                self.waiting = Some((tile, slabs.into()));
                return Ok(true);
            }
            order.layers.insert(tile, Tile::default());
            if order.is_late() {
                break;
            }
        }
        Ok(false)
    }

    fn pack(&mut self, layers: &mut Layers) -> Result<(), CaptureError> {
        let Some(sheet) = self.unpacked.take() else { return Ok(()) };
        sheet.pack(&self.words, &layers.grid, &mut self.builder);
        if self.builder.bytes() > MAX_TILE_BYTES {
            return Err(CaptureError::TooDense);
        }
        if sheet.ends_tile {
            layers.insert(sheet.tile, self.builder.finish());
        }
        Ok(())
    }
}
