//! The overlays that are drawn on the level itself.

use egui::Color32;
use glam::{DVec3, IVec2, Vec3Swizzles};

use crate::app::diagrams::map::Findings;
use crate::geometry::Bounds;
use crate::layers::grid::{Area, to_metres};
use crate::render::palette::paint;
use crate::render::sketch::Sketch;
use crate::render::{Frame, palette};
use crate::scan::{FloorOrigin, Surfaces};
use crate::stream::World;

/// The original marks every tenth cell. Here a line of the grid runs through each.
const MARK_EVERY: i32 = 10;
/// Lines from the body to where they have faded out.
const MARKS_OUT: i32 = 11;
/// A line follows the layer's heights in pieces of so many cells.
const PIECE: i32 = 2;
/// Half of a line's width, in cells: near the eye, and at most.
const THINNEST: f64 = 0.12;
const THICKEST: f64 = 1.0;
/// Far off, half of a line is this many radians wide: about a pixel, so that it does not flicker.
const HALF_LINE: f64 = 0.0011;
/// Marks float this many metres over their surface, to clear a rug and the depth buffer's rounding.
const HOVER: f64 = 0.025;

/// The current layer as a grid that lies on its captured heights, the movers' own layers, and the body's outline.
pub fn layer(world: &World, feet: DVec3, sketch: &mut Sketch) {
    let (settings, grid) = (world.settings(), world.layers().grid);
    let range = f64::from(MARKS_OUT * MARK_EVERY) * grid.cell;
    let fade =
        |at: DVec3| (1.6 * (1.0 - at.xz().distance(feet.xz()) / range)).clamp(0.0, 1.0) as f32;
    for mark in Area::around(grid.cell_of(feet.xz()) / MARK_EVERY, MARKS_OUT).iter() {
        for axis in IVec2::AXES {
            let place = |piece: i32, height: f64| {
                grid.centre_of(mark * MARK_EVERY + axis * piece * PIECE)
                    .extend(height + HOVER)
                    .xzy()
            };
            if fade(place(0, 0.0)) + fade(place(MARK_EVERY / PIECE, 0.0)) == 0.0 {
                continue;
            }
            let pieces: [_; (MARK_EVERY / PIECE) as usize] = std::array::from_fn(|piece| {
                (
                    piece as i32,
                    surface_at(
                        world,
                        feet,
                        mark * MARK_EVERY + axis * (piece as i32 * PIECE + PIECE / 2),
                    ),
                )
            });
            let goes_on = |a: &(i32, Option<(f64, Color32)>), b: &(i32, Option<(f64, Color32)>)| {
                a.1.zip(b.1).is_some_and(|(a, b)| {
                    a.1 == b.1 && (a.0 - b.0).abs() < f64::from(PIECE) * grid.cell
                })
            };
            for run in pieces.chunk_by(goes_on) {
                let ((first, Some((from, colour))), (last, Some((to, _)))) =
                    (run[0], run[run.len() - 1])
                else {
                    continue;
                };
                let ends = [place(first, from), place(last + 1, to)];
                let across = axis.perp().as_dvec2().extend(0.0).xzy();
                let (sight, distance) = (ends[0] - sketch.eye).normalize_and_length();
                let half = (HALF_LINE * distance / across.cross(sight).length())
                    .clamp(THINNEST * grid.cell, THICKEST * grid.cell);
                let opacity = if colour == palette::FLOOR { 0.6 } else { 0.9 };
                sketch.quad([(0, -half), (0, half), (1, half), (1, -half)].map(|(end, aside)| {
                    (ends[end] + across * aside, paint(colour, opacity * fade(ends[end])))
                }));
            }
        }
    }
    let around = Bounds::around(feet, DVec3::splat(range));
    world.stage.level.scan.iter().for_each(|scan| mended(&scan.surfaces, around, sketch));
    world.parts_in(around).for_each(|(bounds, _)| {
        sketch.wire_box(bounds.grown(DVec3::splat(0.01)), paint(palette::MOVER, 0.9))
    });
    let (radius, white) = (settings.width() / 2.0, paint(palette::BODY, 0.85));
    let centre = feet + DVec3::Y * HOVER;
    if world.is_box() {
        sketch.wire_box(Bounds::around(centre, DVec3::new(radius, 0.0, radius)), white)
    } else {
        sketch.ring(centre, (radius - grid.cell * 0.4, white), (radius, white))
    }
}

/// The height that the current layer has in a cell, and its colour.
fn surface_at(world: &World, feet: DVec3, cell: IVec2) -> Option<(f64, Color32)> {
    let (layers, layer) = (world.layers(), world.layer());
    let fixed = layers.surface(layer as i32, cell).map(|surface| to_metres(surface.height));
    let moving = world.mover_under(layers.grid.centre_of(cell).extend(layers.height(layer)).xzy());
    match (moving.filter(|_| moving > fixed), fixed) {
        (Some(height), _) => Some((height, palette::MOVER)),
        (None, Some(height)) if height > feet.y + world.settings().step => {
            Some((height, palette::BLOCKING))
        }
        (None, height) => Some((height?, palette::FLOOR)),
    }
}

/// The shape that collides, from step height to the head. The figure inside it never changes.
pub fn body(world: &World, feet: DVec3, opacity: f32, frame: &mut Frame) {
    let settings = world.settings();
    let (radius, tall) = (settings.width() / 2.0, world.height() - settings.step);
    let foot = feet + DVec3::Y * settings.step;
    let (glass, rim) = (paint(palette::FLOOR, 0.25 * opacity), paint(palette::BODY, opacity));
    if world.is_box() {
        let half = DVec3::new(radius, tall / 2.0, radius);
        let bounds = Bounds::around(foot + DVec3::Y * half.y, half);
        frame.marks.glass_box(bounds, glass);
        return frame.marks.wire_box(bounds, rim);
    }
    frame.marks.tube(foot, radius, tall, glass);
    for height in [0.0, tall - HOVER / 2.0] {
        frame.marks.tube(foot + DVec3::Y * height, radius + HOVER / 10.0, HOVER / 2.0, rim);
    }
}

/// A box round what the pointer is on.
pub fn pointed(bounds: Bounds, frame: &mut Frame) {
    let bounds = bounds.grown(DVec3::splat(HOVER / 2.0));
    frame.marks.wire_box(bounds, paint(palette::PUSH, 1.0));
    frame.unhidden.wire_box(bounds, paint(palette::PUSH, 0.3));
}

/// The measured line. Its ends and its length are egui's to draw.
pub fn measured([from, to]: [DVec3; 2], frame: &mut Frame) {
    frame.unhidden.line(from, to, paint(palette::BODY, 1.0));
}

/// Floor that can be reached and floor that cannot, and the ways out.
pub fn reach(findings: &Findings, sketch: &mut Sketch) {
    for floor in findings.floors {
        let colour = if floor.reached { palette::REACHED } else { palette::UNREACHED };
        sketch.tile(floor.at + DVec3::Y * HOVER, findings.pitch * 0.42, paint(colour, 0.55));
    }
    findings.falls.iter().for_each(|&at| sketch.line(at, at + DVec3::Y, paint(palette::FALL, 0.9)));
}

/// The box of one shot, with an arrow the way that it looks.
pub fn shot(bounds: Bounds, from_above: bool, sketch: &mut Sketch) {
    let (near, far) =
        if from_above { (bounds.max.y, bounds.min.y) } else { (bounds.min.y, bounds.max.y) };
    let colour = |opacity| paint(palette::PUSH, opacity);
    sketch.wire_box(bounds, colour(1.0));
    sketch.tile(bounds.centre().with_y(near), bounds.size().x / 2.0, colour(0.3));
    let (tip, length) =
        (bounds.centre().with_y(near), bounds.size().x / 4.0 * (near - far).signum());
    sketch.line(tip, tip + DVec3::Y * length, colour(1.0));
    for side in [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z] {
        sketch.line(tip, tip + (DVec3::Y + side / 2.0) * length / 3.0, colour(1.0));
    }
}

/// The holes of a scan's floors that were closed, and the strays that were dropped.
fn mended(surfaces: &Surfaces, around: Bounds, sketch: &mut Sketch) {
    /// Half of a stray's mark, in metres, and the most that are marked.
    const STRAY: f64 = 0.012;
    const MOST_STRAYS: usize = 3000;
    let cells = &surfaces.floors.cells;
    let [min, max] =
        [around.min, around.max].map(|at| cells.column_of((at - surfaces.anchor).as_vec3()));
    let near = Area { min, max }.iter().flat_map(|column| cells.at(column));
    for (_, cell) in near.filter(|(_, cell)| cell.origin == FloorOrigin::Hole) {
        let at = surfaces.place(cell.column, cell.height) + DVec3::Y * HOVER;
        if (at.y - around.centre().y).abs() < 1.0 {
            sketch.tile(at, f64::from(cells.side) / 2.0, paint(palette::CLOSED, 0.45));
        }
    }
    let strays = surfaces.strays.iter().map(|stray| surfaces.anchor + stray.as_dvec3());
    for at in strays.filter(|&at| around.holds(at)).take(MOST_STRAYS) {
        sketch.line(at - DVec3::Y * STRAY, at + DVec3::Y * STRAY, paint(palette::DROPPED, 0.9));
    }
}
