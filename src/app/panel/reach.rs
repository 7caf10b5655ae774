//! **Show where you can reach**: its switch, what it has found, and the barriers' tags in the scene.

use egui::{Align2, Button, Color32, Context, Rect, RichText, Ui};
use glam::DVec3;

use super::controls::choose_body;
use super::style::{ERROR, Orders};
use super::tags::on_screen;
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::{fixed, legend};
use crate::app::reach_overlay::ReachOverlay;
use crate::app::session::Session;
use crate::app::view::marks::BARRIER_POST;
use crate::explore::{Barrier, square_metres};
use crate::formats::STILL;
use crate::geometry::Pose;
use crate::render::palette;

const MOST_LISTED: usize = 30;
/// In metres: a barrier that is in sight and this near gets a tag.
const TAG_RANGE: f64 = 15.0;
/// In radians: the camera looks this far past a barrier, so that the body is not in the way.
const LOOK_ASIDE: f64 = 0.3;

pub fn show(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let toggle = ui.checkbox(&mut session.tools.reach.is_some(), "Show where you can reach");
    let meaning = "Colours the floor that this body reaches from the start, with every door open. For a wheelchair or a robot, it also measures what is in the way.";
    orders.on_click(toggle.on_hover_text(meaning), Command::ToggleReach);
    let Some(overlay) = &session.tools.reach else { return };
    choose_body(ui, session, orders);
    if overlay.finished {
        show_findings(ui, overlay, orders);
    } else {
        let so_far = match overlay.is_seeking_barriers() {
            true => "Looking for barriers".into(),
            false => format!("Exploring: {:.0} m² so far", overlay.reach.area()),
        };
        ui.horizontal(|ui| (ui.spinner(), ui.label(so_far)));
    }
}

fn show_findings(ui: &mut Ui, overlay: &ReachOverlay, orders: &mut Orders) {
    let [area, one_way] = [overlay.reach.area(), overlay.reach.one_way_area()].map(square_metres);
    ui.label(match (&overlay.comparison, overlay.falls.len()) {
        (Some(it), _) => {
            format!("{area} m² of the {} that a person reaches.", square_metres(it.person_area))
        }
        (None, 0) => format!("{area} m² of floor, and no way out of the level."),
        (None, ways) => format!("{area} m² of floor. Ways out of the level: {ways}."),
    });
    if one_way != "0" {
        ui.label(format!("From {one_way} m² there is no way back."));
    }
    let barriers = overlay.findings().barriers;
    let colours = [
        (true, (palette::REACHED, "reached")),
        (one_way != "0", (palette::ONE_WAY, "no way back")),
        (true, (palette::UNREACHED, "not reached")),
        (!overlay.falls.is_empty(), (palette::FALL, "way out")),
        (!barriers.is_empty(), (palette::BARRIER, "barrier")),
    ];
    legend(ui, &Vec::from_iter(colours.into_iter().filter(|it| it.0).map(|it| it.1)));
    if overlay.reach.stopped_short || overlay.comparison.as_ref().is_some_and(|it| it.stopped_short)
    {
        ui.colored_label(ERROR, "It stopped at the limit of memory, so more may be reachable.");
    }
    if !barriers.is_empty() {
        ui.small("Click a barrier to stand before it.");
    }
    for (number, barrier) in (1..).zip(barriers).take(MOST_LISTED) {
        let link = ui.link(format!("{number}. {}", barrier.describe(None)));
        orders.on_click(link, go_to(barrier));
    }
    if barriers.len() > MOST_LISTED {
        ui.small("zwalk reach lists the rest.");
    }
    for &fall in overlay.falls.iter().take(MOST_LISTED) {
        let place = fall.to_array().map(|it| fixed(it, 1)).join(", ");
        orders
            .on_click(ui.link(format!("Way out at {place}")), Command::Move(Relocation::To(fall)));
    }
}

fn go_to(barrier: &Barrier) -> Command {
    Command::Move(Relocation::Posed(Pose {
        yaw: barrier.before.yaw + LOOK_ASIDE,
        ..barrier.before
    }))
}

/// A button with the number and the size of each barrier that is in sight, the nearest first.
pub fn show_tags(context: &Context, scene: Rect, session: &Session, orders: &mut Orders) {
    let (Some(view), Some(overlay)) = (&session.follower.view, &session.tools.reach) else {
        return;
    };
    let mut near = Vec::from_iter((1..).zip(overlay.findings().barriers));
    near.retain(|it| it.1.pos.distance(view.eye) < TAG_RANGE);
    near.sort_by(|a, b| a.1.pos.distance(view.eye).total_cmp(&b.1.pos.distance(view.eye)));
    let mut taken: Vec<Rect> = Vec::new();
    for (number, barrier) in near {
        let top = barrier.pos + DVec3::Y * BARRIER_POST;
        let (way, distance) = (top - view.eye).normalize_and_length();
        let is_clear = |place: &egui::Pos2| {
            scene.shrink(30.0).contains(*place)
                && !taken.iter().any(|other| other.expand2(other.size() / 2.0).contains(*place))
                && !session.world.stage.stops_sight(STILL, view.eye, way, distance)
        };
        let Some(place) = on_screen(context, view, top).filter(is_clear) else { continue };
        let text = RichText::new(format!("{number}. {}", barrier.label())).color(Color32::WHITE);
        let tag =
            egui::Area::new(egui::Id::unique(("barrier", number))).order(egui::Order::Background);
        let button = Button::new(text).fill(palette::BARRIER).wrap_mode(egui::TextWrapMode::Extend);
        let shown =
            tag.pivot(Align2::CENTER_CENTER).fixed_pos(place).show(context, |ui| ui.add(button));
        taken.push(shown.inner.rect);
        orders.on_click(shown.inner.on_hover_text(barrier.describe(None)), go_to(barrier));
    }
}
