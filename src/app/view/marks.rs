//! The overlays that are drawn on the level itself.

use glam::DVec3;

use crate::app::reach_overlay::Findings;
use crate::geometry::Bounds;
use crate::layers::grid::Area;
use crate::render::palette::paint;
use crate::render::sketch::Sketch;
use crate::render::{Frame, palette};
use crate::scan::{FloorOrigin, Surfaces};
use crate::stream::World;

/// What was mended in a scan is marked up to this many cells from the body.
const MENDED_RANGE: f64 = 110.0;
/// Marks float this many metres over their surface, to clear a rug and the depth buffer's rounding.
const HOVER: f64 = 0.025;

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

/// Floor that can be reached and floor that cannot, and the ways out.
pub fn reach(findings: &Findings, sketch: &mut Sketch) {
    for floor in findings.floors {
        let colour = if floor.reached { palette::REACHED } else { palette::UNREACHED };
        sketch.tile(floor.at + DVec3::Y * HOVER, findings.pitch * 0.42, paint(colour, 0.55));
    }
    findings.falls.iter().for_each(|&at| sketch.line(at, at + DVec3::Y, paint(palette::FALL, 0.9)));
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
