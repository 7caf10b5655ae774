//! The capture of one set of layers, which can be paused and resumed.
//!
//! While the driver draws a sheet, an earlier one is read, and the pool packs the one before that and
//! cuts the next tiles.

use std::collections::VecDeque;
use std::time::Instant;

use glam::IVec2;

use super::cut::{self, CutPlan, CutTile, Slab};
use super::error::CaptureError;
use super::sheet::{Exposure, SHEET_TILES, Sheet};
use super::survey::Survey;
use crate::background::Background;
use crate::gl::{self, Gl, GlError, Target, VertexBuffer};
use crate::layers::Layers;
use crate::layers::builder::TileBuilder;
use crate::layers::facet::ShotSide;
use crate::layers::tile::Tile;

const MAX_TILE_BYTES: usize = 128 << 20;
const CUT_AHEAD: usize = 2;
/// A sheet is read once this many later sheets have been drawn. If it is read sooner, Mesa waits for those too.
const READ_BEHIND: usize = 2;

/// The working memory for packing, which passes from one sheet to the next.
#[derive(Default)]
struct Packer {
    builder: TileBuilder,
    words: Vec<u32>,
}

/// Packing returns the packer, and also the tile if this was the tile's last sheet.
type SheetPacking = Background<(Packer, Option<Tile>)>;

/// The tiles that one run is to capture, and the layers that they go into.
pub struct TileQueue<'a> {
    pub survey: &'a Survey,
    pub layers: &'a mut Layers,
    tiles: Box<dyn Iterator<Item = IVec2> + 'a>,
    deadline: Option<Instant>,
    cuts: VecDeque<(IVec2, Background<Result<CutTile, CaptureError>>)>,
}

impl<'a> TileQueue<'a> {
    pub fn new(
        survey: &'a Survey,
        layers: &'a mut Layers,
        tiles: impl Iterator<Item = IVec2> + 'a,
        deadline: Option<Instant>,
    ) -> Self {
        Self { survey, layers, tiles: Box::new(tiles), deadline, cuts: VecDeque::new() }
    }

    /// The next tile that the layers lack, with the work that cuts it. Cutting is also started for the
    /// tiles after it.
    fn next_cut(&mut self) -> Option<(IVec2, Background<Result<CutTile, CaptureError>>)> {
        let Layers { grid, mode, slope, .. } = *self.layers;
        let missing = self.tiles.by_ref().filter(|tile| !self.layers.tiles().contains_key(tile));
        self.cuts.extend(missing.take(CUT_AHEAD + 1 - self.cuts.len()).map(|tile| {
            let survey = self.survey.clone();
            (
                tile,
                Background::on_pool(move || cut::cut(&survey, CutPlan { grid, mode, slope }, tile)),
            )
        }));
        self.cuts.pop_front()
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// A job owns its triangles and its depth buffer, so it can be paused after any shot and resumed later.
pub struct Job {
    pub mesh: VertexBuffer,
    pub target: Option<Target>,
    gl: Gl,
    /// The current tile, and those of its slabs that are on no sheet yet.
    waiting: Option<(IVec2, VecDeque<Slab>)>,
    /// The sheet being drawn, and the exposure and side that come next on it.
    drawing: Option<Sheet>,
    next: (usize, ShotSide),
    /// The sheets that are drawn but not read, oldest first.
    unread: VecDeque<(Sheet, Target)>,
    spare_targets: Vec<Target>,
    /// The sheet that is being packed, with its tile.
    packing: Option<(IVec2, SheetPacking)>,
    packer: Packer,
    /// A second buffer, into which the next sheet is read while the packer holds the first.
    words: Vec<u32>,
}

impl Job {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        Ok(Self {
            mesh: VertexBuffer::new(gl, &[3])?,
            target: None,
            gl: gl.clone(),
            waiting: None,
            drawing: None,
            next: (0, ShotSide::Above),
            unread: VecDeque::new(),
            spare_targets: Vec::new(),
            packing: None,
            words: Vec::new(),
            packer: Packer::default(),
        })
    }

    /// Whether the job is in the middle of no tile, and so can be used for any layers.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_none()
            && self.drawing.is_none()
            && self.unread.is_empty()
            && self.packing.is_none()
    }

    /// The shot that is to be drawn: its tile, its exposure and its side.
    pub fn current(&self) -> Option<(IVec2, &Exposure, ShotSide)> {
        let sheet = self.drawing.as_ref()?;
        Some((sheet.tile, sheet.exposures.get(self.next.0)?, self.next.1))
    }

    pub fn finish_shot(&mut self) {
        self.next = match self.current() {
            Some((_, exposure, ShotSide::Above)) if exposure.slab.two_sided => {
                (self.next.0, ShotSide::Below)
            }
            _ => (self.next.0 + 1, ShotSide::Above),
        };
    }

    /// Queues the full sheet for reading and lays out the next, unless no tile or no time is left.
    pub fn change_sheet(&mut self, queue: &mut TileQueue) -> Result<(), CaptureError> {
        gl::flush(&self.gl);
        let out_of_time = self.drawing.is_some() && queue.is_late();
        let fresh =
            if out_of_time || self.waiting.is_some() { None } else { self.next_tile(queue)? };
        self.unread
            .extend(self.drawing.take().and_then(|drawn| Some((drawn, self.target.take()?))));
        self.read_sheets(READ_BEHIND, queue.layers)?;
        if let Some((tile, CutTile { slabs, vertices })) = fresh {
            self.mesh.upload(&vertices)?;
            self.waiting = Some((tile, slabs.into()));
        }
        let Some((tile, slabs)) = self.waiting.as_mut().filter(|_| !out_of_time) else {
            self.read_sheets(0, queue.layers)?;
            return self.finish_packing(queue.layers);
        };
        let size = SHEET_TILES * queue.layers.grid.tile_cells;
        self.drawing = Some(Sheet::lay_out(*tile, slabs, size));
        self.next = (0, ShotSide::Above);
        self.waiting.take_if(|(_, slabs)| slabs.is_empty());
        let spare = self.spare_targets.pop().filter(|target| target.size == size.as_uvec2());
        self.target = Some(spare.map_or_else(|| Target::depth(&self.gl, size.as_uvec2()), Ok)?);
        self.target.iter().for_each(|target| Target::clear_depth(&self.gl, Some(target)));
        Ok(())
    }

    /// Reads and begins to pack all but the last `left` sheets.
    fn read_sheets(&mut self, left: usize, layers: &mut Layers) -> Result<(), CaptureError> {
        while self.unread.len() > left
            && let Some((drawn, mut target)) = self.unread.pop_front()
        {
            drawn.read(&mut target, &mut self.words)?;
            self.spare_targets.push(target);
            self.finish_packing(layers)?;
            let (mut packer, grid, tile) =
                (std::mem::take(&mut self.packer), layers.grid, drawn.tile);
            std::mem::swap(&mut packer.words, &mut self.words);
            let pack = move || {
                drawn.pack(&packer.words, &grid, &mut packer.builder);
                let is_done = drawn.ends_tile && packer.builder.bytes() <= MAX_TILE_BYTES;
                let finished = is_done.then(|| packer.builder.finish());
                (packer, finished)
            };
            self.packing = Some((tile, Background::on_pool(pack)));
        }
        Ok(())
    }

    /// Finds the next tile that holds something. Empty tiles need no shot, and are stored on the way.
    fn next_tile(
        &mut self,
        queue: &mut TileQueue,
    ) -> Result<Option<(IVec2, CutTile)>, CaptureError> {
        let sheets = self.drawing.iter().chain(self.unread.iter().map(|unread| &unread.0));
        let in_hand = sheets.map(|sheet| sheet.tile).chain(self.packing.iter().map(|own| own.0));
        let in_hand = Vec::from_iter(in_hand);
        while let Some((tile, cutting)) = queue.next_cut() {
            if in_hand.contains(&tile) || queue.layers.tiles().contains_key(&tile) {
                continue;
            }
            let cut = cutting.finish()?;
            if !cut.slabs.is_empty() {
                return Ok(Some((tile, cut)));
            }
            queue.layers.insert(tile, Tile::default());
            if queue.is_late() {
                break;
            }
        }
        Ok(None)
    }

    fn finish_packing(&mut self, layers: &mut Layers) -> Result<(), CaptureError> {
        let Some((tile, packing)) = self.packing.take() else { return Ok(()) };
        let finished;
        (self.packer, finished) = packing.finish();
        finished.into_iter().for_each(|finished| layers.insert(tile, finished));
        if self.packer.builder.bytes() > MAX_TILE_BYTES {
            Err(CaptureError::TooDense)
        } else {
            Ok(())
        }
    }
}
