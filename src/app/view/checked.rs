//! What a check has found, drawn on the level.

use glam::DVec3;

use crate::explore::check::Report;
use crate::level::units::FileUnits;
use crate::render::palette::paint;
use crate::render::plans::colour_of;
use crate::render::{Frame, palette};
use crate::stream::World;

/// In body widths.
const RIBBON_WIDTH: f64 = 0.16;
const HOVER: f64 = 0.06;
const SIGHT: f64 = 80.0;
/// The ribbon has a corner every `TICKS_A_CORNER` ticks, and an arrowhead every `CORNERS_AN_ARROW` corners.
const TICKS_A_CORNER: usize = 2;
const CORNERS_AN_ARROW: usize = 8;
/// A longer stride than this many body heights is a teleporter's.
const LONGEST_STRIDE: f64 = 2.0;

pub fn draw(report: &Report, world: &World, frame: &mut Frame) {
    let (width, height) = (world.settings().width(), world.settings().height);
    let trail = report.proof.iter().flat_map(|proof| &proof.0.trail).step_by(TICKS_A_CORNER);
    let corners = Vec::from_iter(trail.map(|&feet| feet + DVec3::Y * HOVER * width));
    let yellow = paint(palette::PUSH, 0.85);
    for (number, stride) in corners.windows(2).enumerate() {
        let (from, to) = (stride[0], stride[1]);
        let side = (to - from).cross(DVec3::Y).normalize_or_zero() * RIBBON_WIDTH * width / 2.0;
        if from.distance(to) > LONGEST_STRIDE * height
            || from.distance(world.feet()) > SIGHT * width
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
