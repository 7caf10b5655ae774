//! The overlays that are drawn on the level itself.

use glam::DVec3;

use crate::app::reach_overlay::Findings;
use crate::explore::check::Report;
use crate::geometry::Bounds;
use crate::layers::grid::Area;
use crate::level::units::FileUnits;
use crate::render::palette::paint;
use crate::render::plans::colour_of;
use crate::render::sketch::Sketch;
use crate::render::storey::colour_of_floor;
use crate::render::{Frame, palette};
use crate::scan::{FloorOrigin, Surfaces};
use crate::stream::World;

/// What was mended in a scan is marked up to this many cells from the body.
const MENDED_RANGE: f64 = 110.0;
/// Marks float this many metres over their surface, to clear a rug and the depth buffer's rounding.
const HOVER: f64 = 0.025;
/// In metres: a barrier is a disc on the floor, with a post that carries its tag.
const BARRIER_RADIUS: f64 = 0.12;
pub const BARRIER_POST: f64 = 0.9;
/// The ribbon along the way to the exit, in body widths.
const RIBBON_WIDTH: f64 = 0.16;
const RIBBON_HOVER: f64 = 0.06;
const RIBBON_RANGE: f64 = 80.0;
/// The ribbon has a corner every `TICKS_A_CORNER` ticks, and an arrowhead every `CORNERS_AN_ARROW` corners.
const TICKS_A_CORNER: usize = 2;
const CORNERS_AN_ARROW: usize = 8;
/// A longer stride than this many body heights is a teleporter's.
const LONGEST_STRIDE: f64 = 2.0;

/// The body's outline on the floor, and what was mended around it if the level is a scan.
pub fn footprint(world: &World, feet: DVec3, sketch: &mut Sketch) {
    let (settings, grid) = (world.settings(), world.layers().grid);
    let around = Bounds::around(feet, DVec3::splat(MENDED_RANGE * grid.cell));
    world.stage.level.scan.iter().for_each(|scan| mended(&scan.surfaces, around, sketch));
    let (radius, white) = (settings.width() / 2.0, paint(palette::BODY, 0.85));
    let centre = feet + DVec3::Y * HOVER;
    if world.is_box() {
        sketch.wire_box(Bounds::around(centre, DVec3::new(radius, 0.0, radius)), white)
    } else {
        sketch.ring(centre, (radius - grid.cell * 0.4, white), (radius, white))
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

/// Floor that can be reached and floor that cannot, the ways out and the barriers.
pub fn reach(findings: &Findings, sketch: &mut Sketch) {
    for floor in findings.floors {
        let colour = colour_of_floor(floor.access);
        sketch.tile(floor.at + DVec3::Y * HOVER, findings.pitch * 0.42, paint(colour, 0.55));
    }
    findings.falls.iter().for_each(|&at| sketch.line(at, at + DVec3::Y, paint(palette::FALL, 0.9)));
    for barrier in findings.barriers {
        let (at, red) = (barrier.pos + DVec3::Y * 2.0 * HOVER, paint(palette::BARRIER, 0.9));
        sketch.ring(at, (0.0, red), (BARRIER_RADIUS, red));
        sketch.line(at, barrier.pos + DVec3::Y * BARRIER_POST, red);
    }
}

/// The box of one shot, with an arrow the way that it looks.
pub fn shot(bounds: Bounds, sketch: &mut Sketch) {
    let (colour, side) = (paint(palette::PUSH, 1.0), bounds.size().x);
    let tip = bounds.centre().with_y(bounds.max.y);
    sketch.wire_box(bounds, colour);
    sketch.line(tip, tip + DVec3::Y * side / 3.0, colour);
    for out in [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z] {
        sketch.line(tip, tip + (DVec3::Y + out / 2.0) * side / 12.0, colour);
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

/// What a check has found: the way to the exit, a post at each finding, and the line of a leak.
pub fn checked(report: &Report, world: &World, frame: &mut Frame) {
    let (width, height) = (world.settings().width(), world.settings().height);
    let trail = report.proof.iter().flat_map(|proof| &proof.0.trail).step_by(TICKS_A_CORNER);
    let corners = Vec::from_iter(trail.map(|&feet| feet + DVec3::Y * RIBBON_HOVER * width));
    let yellow = paint(palette::PUSH, 0.85);
    for (number, stride) in corners.windows(2).enumerate() {
        let (from, to) = (stride[0], stride[1]);
        let side = (to - from).cross(DVec3::Y).normalize_or_zero() * RIBBON_WIDTH * width / 2.0;
        if from.distance(to) > LONGEST_STRIDE * height
            || from.distance(world.feet()) > RIBBON_RANGE * width
        {
            continue;
        } else if side == DVec3::ZERO {
            frame.marks.line(from, to, yellow);
            continue;
        }
        frame.marks.polygon(&[from - side, from + side, to + side, to - side], yellow);
        if number % CORNERS_AN_ARROW == 0 {
            let tip = from + (to - from).normalize() * side.length() * 5.0;
            frame.marks.polygon(&[from - side * 3.0, from + side * 3.0, tip], yellow);
        }
    }
    for finding in &report.findings {
        let (at, colour) = (DVec3::from(finding.pos), colour_of(finding.kind));
        // From inside, the post would tint the whole view.
        let is_at_eye =
            at.with_y(frame.view.eye.y.clamp(at.y, at.y + height)).distance(frame.view.eye) < width;
        if at.distance(world.feet()) < width || is_at_eye {
            continue;
        }
        frame.marks.tube(at, width / 4.0, height, paint(colour, 0.5));
        frame.unhidden.line(at, at + DVec3::Y * height, paint(colour, 0.8));
    }
    let to_metres = FileUnits::of(&world.stage.level).to_metres;
    for leg in report.leak.windows(2) {
        frame.marks.line(to_metres * leg[0], to_metres * leg[1], paint(palette::FALL, 1.0));
    }
}
