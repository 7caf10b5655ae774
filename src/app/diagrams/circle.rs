//! The collision circle on the overlay: its array, the cells that touch it, their anti-vectors, the
//! wish and the push. Under a game's rules the array holds a square.

use egui::{Align2, Color32, FontId, Shape};
use glam::{DVec2, IVec2, Vec2};

use super::arrow;
use super::plan::Plan;
use crate::app::session::Contact;
use crate::layers::grid::Area;
use crate::render::palette;
use crate::settings::Mode;
use crate::stream::{BlockedCells, World};
use crate::walk::classic::{Circle, anti_vector};

/// A solid body never overlaps anything, so its touching cells are those that it would overlap if it
/// went on for this many cells.
const PROBE: f32 = 1.5;
/// Arrows are magnified, so that the wish and the longest anti-vector are this many radii long. The wish
/// is at least `LEAST_WISH` points, and at most `MOST_WISH` of the picture's side.
const WISH_LENGTH: f32 = 1.9;
const ANTI_VECTOR_LENGTH: f32 = 0.8;
const LEAST_WISH: f32 = 40.0;
const MOST_WISH: f32 = 0.36;
/// At most this many anti-vectors are drawn, since more would merge. Those shorter than `LEAST_SHARE` of
/// the longest are left out.
const MOST_ARROWS: usize = 7;
const LEAST_SHARE: f32 = 0.25;
/// While paused, each round is shown for this many seconds, or less if all would take longer than
/// `ALL_ROUNDS_TIME`. The result then stays for `LAST_ROUND_TIME`.
const ROUND_TIME: f64 = 0.45;
const ALL_ROUNDS_TIME: f64 = 7.0;
const LAST_ROUND_TIME: f64 = 1.5;

/// The array at one moment.
struct Moment {
    /// In cells.
    centre: DVec2,
    /// The cells that touch the circle, with their anti-vectors in cells.
    touching: Vec<(IVec2, Vec2)>,
    story: String,
}

/// Returns a sentence on what is happening.
pub fn paint(
    plan: &Plan,
    world: &World,
    blocked: &BlockedCells,
    contact: Option<&Contact>,
    is_paused: bool,
) -> String {
    let shape = if world.is_box() { "square" } else { "circle" };
    let moment = match (contact, world.settings().mode) {
        (None, _) => Moment {
            centre: plan.centre,
            touching: Vec::new(),
            story: format!(
                "You are the {shape}. Orange cells block you, and push when you touch them."
            ),
        },
        (Some(contact), Mode::Solid) => solid(plan.centre, world, blocked, contact),
        (Some(contact), Mode::Classic) => classic(world, contact, is_paused),
    };
    let radius = world.settings().cells_across() as f32 / 2.0;
    // Lines grow with the picture.
    let side = plan.painter.clip_rect().size().min_elem();
    let line = (radius * plan.cell / 34.0).clamp(1.0, side / 150.0 + 1.0);
    paint_array(plan, world, moment.centre, line);
    let body = if is_paused { moment.centre } else { plan.centre };
    if !world.is_box() {
        plan.painter.circle_stroke(
            plan.place(body),
            radius * plan.cell,
            (1.2 * line, palette::BODY),
        );
    }
    let (wish, push) = contact.map_or((world.game.wished(), DVec2::ZERO), |it| (it.wish, it.push));
    let length =
        (WISH_LENGTH * radius * plan.cell).max(LEAST_WISH).min(MOST_WISH * side) / plan.cell;
    for (name, metres, colour) in [("wish", wish, palette::WISH), ("push", push, palette::PUSH)] {
        if metres != DVec2::ZERO && wish != DVec2::ZERO {
            let cells = (metres / wish.length()).clamp_length_max(1.0).as_vec2() * length;
            paint_named_arrow(plan, body, cells, (2.4 * line, colour), name);
        }
    }
    paint_anti_vectors(plan, &moment.touching, radius, line);
    moment.story
}

fn solid(centre: DVec2, world: &World, blocked: &BlockedCells, contact: &Contact) -> Moment {
    let radius = world.settings().cells_across() as f32 / 2.0;
    let pressed = centre - contact.push.normalize_or_zero() * f64::from(PROBE);
    let near = Area::around(pressed.floor().as_ivec2(), radius as i32 + 1).iter();
    let touching = near.filter(|&cell| blocked.holds(cell)).filter_map(|cell| {
        let offset = (cell.as_dvec2() + 0.5 - pressed).as_vec2();
        let way = way_off(offset, radius, world.is_box());
        (way != Vec2::ZERO).then_some((cell, way))
    });
    let story = if contact.is_slide() {
        "Sliding: orange cells touch you, and their push turns your wish aside."
    } else {
        "Blocked: orange cells touch you, and push back against your wish."
    };
    Moment { centre, touching: touching.collect(), story: story.into() }
}

/// The shortest move that takes the body off an obstacle at `offset` from its centre, in cells.
fn way_off(offset: Vec2, radius: f32, is_box: bool) -> Vec2 {
    if !is_box {
        return anti_vector(offset, radius);
    }
    let axis = Vec2::AXES[offset.abs().max_position()];
    -axis * offset.signum() * (radius - offset.abs().max_element()).max(0.0)
}

/// The tick's first round, or while paused each of them in turn.
fn classic(world: &World, contact: &Contact, is_paused: bool) -> Moment {
    let mut rounds =
        world.rounds(contact.from, contact.wish, if is_paused { usize::MAX } else { 1 });
    let count = rounds.len() - 1;
    let each = ROUND_TIME.min(ALL_ROUNDS_TIME / count as f64);
    let seconds = contact.paused_for % (each * count as f64 + LAST_ROUND_TIME);
    let round = if is_paused { ((seconds / each) as usize).min(count) } else { 0 };
    let (centre, touching) = rounds.swap_remove(round);
    let story = if !is_paused {
        "You overlap orange cells, which push you out in rounds. Press {P} to see each.".into()
    } else if round < count {
        format!(
            "Round {} of {count}. Cells that still overlap and push: {}.",
            round + 1,
            touching.len()
        )
    } else {
        format!("After round {count} the tick is over. {{.}} takes the next.")
    };
    Moment { centre: centre / world.settings().cell, touching, story }
}

fn paint_array(plan: &Plan, world: &World, centre: DVec2, line: f32) {
    let (krug_w, circle) = (world.settings().krug_w, Circle::new(world.settings().krug_w));
    let min = circle.corner_at(centre);
    let array = Area { min, max: min + (krug_w as i32 - 1) };
    let shaded = |cell: IVec2| {
        (cell, palette::BODY.gamma_multiply(if (cell.x ^ cell.y) & 1 == 0 { 0.3 } else { 0.16 }))
    };
    if world.is_box() {
        plan.fill(array.iter().map(shaded));
    } else {
        plan.fill(circle.laid_at(centre).map(|(cell, _)| shaded(cell)));
    }
    let opacity = if world.is_box() { 1.0 } else { 0.45 };
    plan.painter.add(Shape::closed_line(
        plan.outline(array),
        (line, palette::BODY.gamma_multiply(opacity)),
    ));
}

fn paint_anti_vectors(plan: &Plan, touching: &[(IVec2, Vec2)], radius: f32, line: f32) {
    let longest = touching.iter().map(|(_, way)| way.length()).fold(f32::MIN_POSITIVE, f32::max);
    for &(cell, _) in touching {
        let outline = plan.outline(Area::around(cell, 0));
        plan.painter.add(Shape::convex_polygon(
            outline,
            palette::BLOCKING,
            (line / 2.0, palette::BODY),
        ));
    }
    let long =
        Vec::from_iter(touching.iter().filter(|(_, way)| way.length() > LEAST_SHARE * longest));
    for &&(cell, way) in long.iter().step_by(long.len().div_ceil(MOST_ARROWS).max(1)) {
        let along = plan.along(way / longest * ANTI_VECTOR_LENGTH * radius);
        arrow(&plan.painter, plan.place(cell.as_dvec2() + 0.5), along, 1.2 * line, palette::BODY);
    }
}

/// Draws an arrow with its name beyond its tip.
fn paint_named_arrow(
    plan: &Plan,
    from: DVec2,
    cells: Vec2,
    (width, colour): (f32, Color32),
    name: &str,
) {
    let (from, along) = (plan.place(from), plan.along(cells));
    arrow(&plan.painter, from, along, width, colour);
    let text =
        plan.painter.layout_no_wrap(name.into(), FontId::proportional(9.0 + 1.3 * width), colour);
    let middle = from + along + along.normalized() * (text.size() / 2.0 + egui::Vec2::splat(5.0));
    let rect = Align2::CENTER_CENTER.anchor_size(middle, text.size());
    plan.painter.rect_filled(
        rect.expand2(egui::vec2(3.0, 0.0)),
        3.0,
        palette::VOID.gamma_multiply(0.8),
    );
    plan.painter.galley(rect.min, text, colour);
}
