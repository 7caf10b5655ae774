//! Cuts the triangles over one tile into slabs, and gives each piece the outline it needs.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};

use super::error::CaptureError;
use super::inclines::Inclines;
use super::outline::{self, vertex};
use super::survey::Survey;
use crate::geometry::{Corners, area_normal, centroid, clip_by, fan};
use crate::layers::grid::{Area, BLOCK, Grid, floor, to_units};
use crate::settings::{Mode, SLOPE_TOLERANCE};

/// Triangles are clipped this many cells outside the tile, so that the clipped edge draws no outline
/// inside the tile.
const TILE_MARGIN: f64 = 2.0;
/// A standable triangle under this many cells wide may miss every cell's centre, and is outlined.
const NARROW: f64 = 2.0;
/// A triangle under this many cells across is drawn as one dot.
const SPECK: f64 = 0.5;
/// A face under this many cells wide is a sheer wall, and only its outline is drawn.
const SHEER: f64 = 1.0 / 64.0;
/// A steep outline is lowered by this many height units, so that a floor at the same height wins the
/// depth test.
const TIE_BREAK: f64 = 0.25;
const MAX_VERTICES: usize = 24_000_000;

/// What is drawn in one slab of one tile, as ranges of the tile's vertices.
#[derive(Clone)]
pub struct Slab {
    pub layer: i32,
    /// The blocks of the tile that the slab's triangles can touch.
    pub blocks: Area,
    /// The slab may look different from below, so it needs a shot from each side.
    pub two_sided: bool,
    pub faces: Range<usize>,
    /// Outlines of standable faces.
    pub rims: Range<usize>,
    /// Steep faces and their outlines, for the shot from each side.
    pub steep: [Range<usize>; 2],
    pub inclines: Inclines,
}

struct Bin {
    faces: Vec<Vec3>,
    rims: Vec<Vec3>,
    steep: [Vec<Vec3>; 2],
    min: DVec3,
    max: DVec3,
}

/// Works in X and Z in cells from the tile's corner, and Y in height units from the bottom of slab 0.
#[derive(Default)]
struct Cutter {
    /// By layer.
    bins: BTreeMap<i32, Bin>,
    layer_count: i32,
    spacing: f64,
    tile_cells: f64,
    vertex_count: usize,
    scratch: [Vec<DVec3>; 3],
}

/// What cutting needs to know of the layers.
#[derive(Clone, Copy)]
pub struct CutPlan {
    pub grid: Grid,
    pub mode: Mode,
    /// In degrees.
    pub slope: f64,
}

/// The slabs of a tile that hold anything, bottom up, and their triangles.
pub struct CutTile {
    pub slabs: Vec<Slab>,
    pub vertices: Vec<Vec3>,
}

pub fn cut(survey: &Survey, plan: CutPlan, tile: IVec2) -> Result<CutTile, CaptureError> {
    let Grid { layer_count, spacing, tile_cells, .. } = plan.grid;
    let (spacing, tile_cells) = (spacing.into(), tile_cells.into());
    Cutter { layer_count, spacing, tile_cells, ..Cutter::default() }.cut(survey, plan, tile)
}

impl Cutter {
    fn cut(mut self, survey: &Survey, plan: CutPlan, tile: IVec2) -> Result<CutTile, CaptureError> {
        let grid = plan.grid;
        let (corner, bottom) = ((tile * grid.tile_cells).as_dvec2(), grid.layer_height(-1));
        let local = |point: DVec3| {
            let at = point.xz() / grid.cell - corner;
            DVec3::new(at.x, f64::from(to_units(point.y) - bottom), at.y)
        };
        let least_rise = (plan.slope + SLOPE_TOLERANCE).to_radians().cos();
        let reach = grid.tile_bounds(tile).grown(DVec3::splat(TILE_MARGIN * grid.cell));
        survey.index.for_each_near(reach, |_, corners| {
            let normal = area_normal(corners);
            match plan.mode {
                _ if self.vertex_count > MAX_VERTICES => {}
                Mode::Classic if normal.y > 0.0 => self.add_face(&corners.map(local)),
                Mode::Classic => {}
                Mode::Solid if normal.y.abs() > least_rise * normal.length() => {
                    self.add_standable(&corners.map(local))
                }
                Mode::Solid => self.add_steep(&corners.map(local)),
            }
        });
        if self.vertex_count > MAX_VERTICES {
            return Err(CaptureError::TooDense);
        }
        Ok(self.collect(plan))
    }

    fn collect(self, plan: CutPlan) -> CutTile {
        let mut vertices = Vec::with_capacity(self.vertex_count);
        let mut append = |list: Vec<Vec3>| {
            let first = vertices.len();
            vertices
                .extend(list.as_chunks().0.iter().filter(|&corners| has_area(corners)).flatten());
            first..vertices.len()
        };
        let tile = Area { min: IVec2::ZERO, max: IVec2::splat(plan.grid.tile_cells - 1) };
        let cell = |point: DVec3| IVec2::new(floor(point.x), floor(point.z));
        let slabs = self.bins.into_iter().filter_map(|(layer, bin)| {
            let cells = Area { min: cell(bin.min - 1.0), max: cell(bin.max + 1.0) }.within(tile);
            (cells.count() > 0).then(|| Slab {
                layer,
                blocks: cells.coarsened(BLOCK),
                two_sided: plan.mode == Mode::Solid && bin.min.y < bin.max.y,
                inclines: Inclines::of([&bin.faces, &bin.rims, &bin.steep[0], &bin.steep[1]]),
                faces: append(bin.faces),
                rims: append(bin.rims),
                steep: bin.steep.map(&mut append),
            })
        });
        CutTile { slabs: slabs.collect(), vertices }
    }

    fn add_face(&mut self, triangle: &Corners) {
        self.for_each_piece(triangle, |bin, piece| {
            bin.faces.extend(fan(piece).flatten().map(vertex))
        });
    }

    fn add_standable(&mut self, triangle: &Corners) {
        self.add_face(triangle);
        let footprint = Shadow::of(triangle);
        for corner in (0..3).filter(|_| footprint.length >= SPECK) {
            let [tip, left, right] = [0, 1, 2].map(|turn| triangle[(corner + turn) % 3]);
            if footprint.width < NARROW {
                self.add_rim(tip, left);
                continue;
            }
            // A sharp tip is narrow too, up to where it is wide enough to hold a cell's centre.
            let median = left.midpoint(right) - tip;
            let share = std::f64::consts::SQRT_2 * median.xz().length()
                / (footprint.width * footprint.length);
            if share * median.xz().length() > NARROW {
                self.add_rim(tip, tip + median * share);
            }
        }
        if footprint.length < NARROW {
            self.for_each_piece(&[centroid(triangle)], |bin, piece| {
                outline::dot(&mut bin.rims, piece[0])
            });
        }
    }

    fn add_rim(&mut self, from: DVec3, to: DVec3) {
        self.for_each_piece(&[from, to], |bin, piece| {
            // A cut segment lists its new ends twice.
            let far = piece.iter().max_by(|a, b| {
                a.distance_squared(piece[0]).total_cmp(&b.distance_squared(piece[0]))
            });
            outline::line(&mut bin.rims, piece[0], *far.unwrap_or(&piece[0]));
        });
    }

    fn add_steep(&mut self, triangle: &Corners) {
        let footprint = Shadow::of(triangle);
        let normal = area_normal(triangle);
        let across = normal.xz().normalize_or_zero();
        // The fill is moved slightly downhill, so that it wins the depth test over the same face as a
        // caller drew it.
        let downhill = DVec3::new(across.x, 0.0, across.y) * normal.y.signum() * SHEER;
        self.for_each_piece(triangle, |bin, piece| {
            let [above, below] = &mut bin.steep;
            if footprint.length < SPECK {
                let by_height = |a: &&DVec3, b: &&DVec3| a.y.total_cmp(&b.y);
                piece
                    .iter()
                    .max_by(by_height)
                    .inspect(|&&top| outline::dot(above, top - DVec3::Y * TIE_BREAK));
                piece.iter().min_by(by_height).inspect(|&&bottom| outline::dot(below, bottom));
            } else if footprint.width < SHEER && across != DVec2::ZERO {
                // The shot from above sees only a sheer wall's upper edges, and the shot from below only
                // its lower edges.
                outline::edges(above, piece, -TIE_BREAK, |edge| across.perp_dot(edge) > 0.0);
                outline::edges(below, piece, 0.0, |edge| across.perp_dot(edge) < 0.0);
            } else {
                let first = above.len();
                above.extend(
                    fan(piece)
                        .flatten()
                        .map(|corner| vertex(corner + downhill - DVec3::Y * TIE_BREAK)),
                );
                outline::edges(above, piece, -TIE_BREAK, |_| true);
                below.extend(
                    above[first..].iter().map(|&corner| corner + Vec3::Y * TIE_BREAK as f32),
                );
            }
        });
    }

    /// Hands `draw` the part of a convex polygon in each slab, with Y counted from that slab's bottom.
    fn for_each_piece(&mut self, polygon: &[DVec3], mut draw: impl FnMut(&mut Bin, &[DVec3])) {
        let [whole, part, piece] = &mut self.scratch;
        whole.clear();
        whole.extend_from_slice(polygon);
        let (near, far) = (-TILE_MARGIN, self.tile_cells + TILE_MARGIN);
        for axis in [0, 2] {
            if whole.iter().any(|corner| !(near..=far).contains(&corner[axis])) {
                clip_by(whole, part, |corner| near - corner[axis]);
                clip_by(part, whole, |corner| corner[axis] - far);
            }
        }
        if whole.is_empty() {
            return;
        }
        let (low, high) = whole.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| {
            (low.min(corner.y), high.max(corner.y))
        });
        // A floor exactly on a layer belongs to the slab under it.
        let last = -floor(-high / self.spacing) - 1;
        let first = floor(low / self.spacing).min(last);
        for layer in first.max(0)..=last.min(self.layer_count - 1) {
            let bottom = f64::from(layer) * self.spacing;
            if first == last {
                piece.clone_from(whole);
            } else {
                clip_by(whole, part, |corner| bottom - corner.y);
                clip_by(part, piece, |corner| corner.y - bottom - self.spacing);
            }
            if piece.is_empty() {
                continue;
            }
            let bin = self.bins.entry(layer).or_insert_with(Bin::new);
            for corner in piece.iter_mut() {
                corner.y -= bottom;
                (bin.min, bin.max) = (bin.min.min(*corner), bin.max.max(*corner));
            }
            let before = bin.vertex_count();
            draw(bin, piece);
            self.vertex_count += bin.vertex_count() - before;
        }
    }
}

/// A triangle with no area from above draws nothing, and must be left out: llvmpipe drops a whole
/// batch of three triangles if the last is such a one.
fn has_area(corners: &[Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| corner.xz().as_dvec2());
    (b - a).perp_dot(c - a) != 0.0
}

impl Bin {
    fn new() -> Self {
        Self {
            faces: Vec::new(),
            rims: Vec::new(),
            steep: Default::default(),
            min: DVec3::MAX,
            max: DVec3::MIN,
        }
    }

    fn vertex_count(&self) -> usize {
        self.faces.len() + self.rims.len() + self.steep[0].len() + self.steep[1].len()
    }
}

/// A triangle seen from above, in cells.
struct Shadow {
    length: f64,
    width: f64,
}

impl Shadow {
    fn of(triangle: &Corners) -> Self {
        let [a, b, c] = triangle.map(|corner| corner.xz());
        let length =
            a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
        Self { length, width: (b - a).perp_dot(c - a).abs() / length.max(f64::MIN_POSITIVE) }
    }
}
