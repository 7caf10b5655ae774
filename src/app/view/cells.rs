//! The cells that block the body, tinted where they lie in the scene: on the floor, and on top of
//! what stands there. A wall has neither, so it glows along its foot.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::app::cached::Cached;
use crate::layers::grid::{Area, Height, SIDES, to_metres, to_units};
use crate::layers::tile::CellSurface;
use crate::render::palette::{self, paint};
use crate::render::sketch::Sketch;
use crate::settings::Mode;
use crate::stream::{BlockedCells, Neighbourhood, World};

/// The tint has faded out this many cells from the body, and is at full strength up to `WHOLE_SHARE` of
/// that distance.
const RANGE: i32 = 96;
const WHOLE_SHARE: f64 = 0.5;
/// Similar cells are drawn as one strip of at most this many, so that the fading stays smooth.
const LONGEST_RUN: usize = 16;
/// The tint floats this many metres off its surface, to clear a rug and the depth buffer's rounding.
const HOVER: f64 = 0.015;
const TOP_OPACITY: f32 = 0.7;
const FLOOR_OPACITY: f32 = 0.75;
const GLOW_OPACITY: f32 = 0.85;
/// Where what blocks is overhead, the glow reaches up to it, and has this opacity there.
const CURTAIN_OPACITY: f32 = 0.3;
/// The glow's usual height, as a share of the body's.
const GLOW_HEIGHT: f64 = 0.11;
/// Tops are tinted up to this share of the body's height. Higher ones are mostly the next storey.
const HIGHEST_TOP: f64 = 0.6;
/// A top this near its layer is where the layer cut something taller.
const CUT_ROUNDING: Height = 4;

/// A quad's corners, each with its opacity, and the direction that the quad faces.
struct Patch([(DVec3, f32); 4], DVec3);

#[derive(Default)]
pub struct Tint(Cached<Neighbourhood, Vec<Patch>>);

impl Tint {
    pub fn draw(&mut self, world: &World, feet: DVec3, sketch: &mut Sketch) {
        let range = f64::from(RANGE) * world.settings().cell;
        let fade = |at: DVec3| {
            ((1.0 - at.xz().distance(feet.xz()) / range) / (1.0 - WHOLE_SHARE)).clamp(0.0, 1.0)
                as f32
        };
        let patches = self.0.get(world.neighbourhood(RANGE), |near| {
            let blocked = world.blocked_cells(near);
            let mut patches = Vec::new();
            let (floor, top) = (|cell| floor_of(world, cell), |cell| level_top_of(world, cell));
            add_level(world, (&blocked, near.area), (floor, FLOOR_OPACITY), &mut patches);
            add_level(world, (&blocked, near.area), (top, TOP_OPACITY), &mut patches);
            for side in SIDES {
                add_glow(world, &blocked, near.area, side, &mut patches);
            }
            patches
        });
        for Patch(corners, front) in patches {
            if front.dot(sketch.eye - corners[0].0) > 0.0
                && corners.iter().any(|it| fade(it.0) > 0.0)
            {
                sketch.quad(
                    corners.map(|(at, opacity)| (at, paint(palette::BLOCKING, opacity * fade(at)))),
                );
            }
        }
    }
}

/// The top of what makes a cell block. A wall has none, since it goes on through the layers.
fn top_of(world: &World, cell: IVec2) -> Option<CellSurface> {
    let (layers, feet) = (world.layers(), world.feet().y);
    if world.settings().mode == Mode::Classic {
        return layers.surface(world.layer() as i32, cell);
    }
    let band = to_units(feet + world.settings().step)..to_units(feet + world.height());
    let highest = layers.spans(cell).filter(|span| span.bottom < band.end).last()?;
    let is_cut = highest.top.height >= layers.grid.layer_height(highest.layer) - CUT_ROUNDING;
    (!is_cut && band.contains(&highest.top.height)).then_some(highest.top)
}

/// The result of `top_of`, if that top is level and low enough to be looked down on. A table's rim is
/// steep, but counts as level if a cell beside it is.
fn level_top_of(world: &World, cell: IVec2) -> Option<Height> {
    let highest = to_units(world.feet().y + HIGHEST_TOP * world.height());
    let height = top_of(world, cell).map(|top| top.height).filter(|&height| height < highest)?;
    let is_level = |cell| top_of(world, cell) == Some(CellSurface { height, standable: true });
    (is_level(cell) || SIDES.into_iter().any(|side| is_level(cell + side))).then_some(height)
}

/// The floor under a blocking cell, if the feet are within a step of that floor. A classic layer cannot
/// see the floor there, so it is taken to be level with the feet.
fn floor_of(world: &World, cell: IVec2) -> Option<Height> {
    let (feet, step) = (to_units(world.feet().y), to_units(world.settings().step));
    top_of(world, cell).filter(|top| top.height > feet)?;
    if world.settings().mode == Mode::Classic {
        return Some(feet);
    }
    let heights = world.layers().spans(cell).flat_map(|span| [span.bottom, span.top.height]);
    heights.min_by_key(|height| (height - feet).abs()).filter(|height| (height - feet).abs() < step)
}

/// Level patches, at the height that `height_of` gives each cell that blocks.
fn add_level(
    world: &World,
    (blocked, area): (&BlockedCells, Area),
    (height_of, opacity): (impl Fn(IVec2) -> Option<Height>, f32),
    patches: &mut Vec<Patch>,
) {
    let side = world.settings().cell;
    let kind = |cell| blocked.holds(cell).then(|| height_of(cell)).flatten();
    for_each_run(area, IVec2::X, kind, |run, height| {
        let lifted = |at: DVec2| ((at * side).extend(to_metres(height) + HOVER).xzy(), opacity);
        patches.push(Patch(run.corners().map(lifted), DVec3::Y));
    });
}

/// Adds a glow along each edge where a free floor lies to this `side` of a wall, or of something overhead
/// that blocks.
fn add_glow(
    world: &World,
    blocked: &BlockedCells,
    area: Area,
    side: IVec2,
    patches: &mut Vec<Patch>,
) {
    let (grid, feet, height) = (world.layers().grid, world.feet().y, world.height());
    let edge = |cell| {
        if !blocked.holds(cell) || blocked.holds(cell + side) {
            return None;
        }
        let floor = world.floor_under(grid.centre_of(cell + side).extend(feet).xzy())?;
        let top = match top_of(world, cell).map(|top| to_metres(top.height)) {
            None => (floor + GLOW_HEIGHT * height, 0.0),
            Some(top) if top > feet + height => (top, CURTAIN_OPACITY),
            Some(_) => return None,
        };
        (floor > feet - height).then_some((floor, top))
    };
    let along = side.perp().abs();
    for_each_run(area, along, edge, |run, (floor, (top, opacity))| {
        let out = side.as_dvec2() * (grid.cell / 2.0 + HOVER);
        let half = along.as_dvec2() * grid.cell / 2.0;
        let ends = [grid.centre_of(run.min) + out - half, grid.centre_of(run.max) + out + half];
        let corners = [
            (0, floor, GLOW_OPACITY),
            (1, floor, GLOW_OPACITY),
            (1, top, opacity),
            (0, top, opacity),
        ];
        let corners = corners.map(|(end, y, opacity)| (ends[end].extend(y).xzy(), opacity));
        patches.push(Patch(corners, side.as_dvec2().extend(0.0).xzy()));
    });
}

/// Visits the lines of cells along an axis of a square `area` that have the same `kind`.
fn for_each_run<K: PartialEq + Copy>(
    area: Area,
    along: IVec2,
    kind: impl Fn(IVec2) -> Option<K>,
    mut visit: impl FnMut(Area, K),
) {
    let (across, mut line) = (IVec2::ONE - along, Vec::new());
    for first in (0..area.size().x).map(|row| area.min + across * row) {
        line.clear();
        line.extend(
            (0..area.size().x)
                .map(|at| first + along * at)
                .filter_map(|cell| Some((cell, kind(cell)?))),
        );
        let runs = line.chunk_by(|a, b| a.0 + along == b.0 && a.1 == b.1);
        for run in runs.flat_map(|run| run.chunks(LONGEST_RUN)) {
            visit(Area { min: run[0].0, max: run[run.len() - 1].0 }, run[0].1);
        }
    }
}
