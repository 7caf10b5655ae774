//! Words that stand at places of the scene, such as the names of the entities nearby.

use egui::{Align2, Color32, Context, FontId, Painter, Pos2, Rect};
use glam::DVec3;

use super::style::BACKGROUND;
use crate::app::session::Session;
use crate::app::view::{entities, planes};
use crate::render::camera::View;
use crate::render::palette;

/// In points.
const NAME_TEXT: f32 = 12.0;
const NAME_PADDING: f32 = 2.0;

/// Paints over the scene and under every card.
pub fn scene_painter(context: &Context, scene: Rect) -> Painter {
    context.layer_painter(egui::LayerId::background()).with_clip_rect(scene)
}

pub fn on_screen(context: &Context, view: &View, point: DVec3) -> Option<Pos2> {
    view.project(point).map(|place| context.viewport_rect().lerp_inside([place.x, place.y]))
}

/// Text on a dark ground, standing on `place`, unless it would cover one of the `taken` ones.
pub fn paint_tag(
    painter: &Painter,
    place: Pos2,
    text: String,
    colour: Color32,
    taken: &mut Vec<Rect>,
) {
    let text = painter.layout_no_wrap(text, FontId::proportional(NAME_TEXT), colour);
    let rect =
        Align2::CENTER_BOTTOM.anchor_size(place - egui::Vec2::Y * 3.0 * NAME_PADDING, text.size());
    if !taken.iter().any(|other| other.intersects(rect)) {
        painter.rect_filled(rect.expand(NAME_PADDING), 3.0, BACKGROUND.gamma_multiply(0.8));
        painter.galley(rect.min, text, colour);
        taken.push(rect.expand(2.0 * NAME_PADDING));
    }
}

pub fn paint_names(context: &Context, scene: Rect, session: &Session) {
    let Some(view) = &session.follower.view else { return };
    let (painter, mut taken) = (scene_painter(context, scene), Vec::new());
    for (thing, bounds) in entities::named(&session.world, view, session.tools.switches) {
        let top = bounds.centre().with_y(bounds.max.y);
        let name = thing.name.as_ref().map_or(String::new(), |name| format!(" \"{name}\""));
        if let Some(place) = on_screen(context, view, top) {
            let colour = entities::colour_of(thing.category).lerp_to_gamma(Color32::WHITE, 0.4);
            paint_tag(&painter, place, format!("{}{name}", thing.classname), colour, &mut taken);
        }
    }
}

/// Names the layers while they are drawn as planes, the current one first.
pub fn paint_layer_numbers(context: &Context, scene: Rect, session: &Session) {
    let (follower, world) = (&session.follower, &session.world);
    let Some(view) = follower.view.filter(|_| follower.planes_opacity() > 0.5) else { return };
    let (painter, mut taken) = (scene_painter(context, scene), Vec::new());
    let mut planes = Vec::from_iter(planes::around(world, session.clock.feet(world), &view));
    planes.retain(|plane| plane.is_filled);
    planes.sort_by_key(|plane| !plane.is_current);
    for plane in planes {
        let Some(place) = on_screen(context, &view, plane.label) else { continue };
        let (note, colour) =
            if plane.is_current { (", in use", palette::PUSH) } else { ("", palette::BODY) };
        paint_tag(&painter, place, format!("layer {}{note}", plane.layer), colour, &mut taken);
    }
}
