//! The look that all of the panel's parts share.

use egui::style::ScrollAnimation;
use egui::{Align2, CollapsingHeader, Color32, Context, Rect, Response, Ui, WidgetText};

use crate::app::command::Command;

/// In points.
pub const MARGIN: f32 = 8.0;
pub const BACKGROUND: Color32 = Color32::from_rgb(27, 29, 34);
pub const ERROR: Color32 = Color32::from_rgb(255, 150, 130);
const SETTLING_FRAMES: u64 = 4;

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // Ctrl with `-` or `=` would otherwise zoom, and part points from the window's own.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = BACKGROUND;
        style.visuals.window_fill = BACKGROUND;
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        // A bar that shows only under the pointer would leave a low window's last sections unknown.
        style.spacing.scroll.dormant_handle_opacity = 0.4;
        style.spacing.scroll.floating_width = 3.0;
        style.spacing.scroll.floating_allocated_width = 5.0;
        style.interaction.selectable_labels = false;
    });
}

pub fn card_frame() -> egui::Frame {
    egui::Frame::new().fill(BACKGROUND.gamma_multiply(0.96)).inner_margin(MARGIN).corner_radius(6)
}

/// A place in a corner of `scene`, or at the middle of a side.
pub fn area(name: &str, scene: Rect, corner: Align2) -> egui::Area {
    let place = corner.pos_in_rect(&scene.shrink(MARGIN));
    egui::Area::new(egui::Id::unique(name)).pivot(corner).fixed_pos(place).fade_in(false)
}

/// Shows a card there, and returns what it covers.
pub fn card(context: &Context, area: egui::Area, contents: impl FnOnce(&mut Ui)) -> Rect {
    area.show(context, |ui| card_frame().show(ui, contents)).response.rect
}

/// A section that folds. As it opens it scrolls into view, since it is often under the window's edge.
pub fn fold(ui: &mut Ui, id: &str, title: impl Into<WidgetText>, contents: impl FnOnce(&mut Ui)) {
    let section = CollapsingHeader::new(title).id_salt(id).show_unindented(ui, contents);
    let (Some(body), header) = (section.body_response, section.header_response) else { return };
    // Where frames are slow the section is open before egui has learnt its height.
    let frame = ui.ctx().cumulative_frame_nr();
    // `clicked` takes egui's lock, which `data_mut` holds.
    let is_opening = section.openness < 1.0 || header.clicked();
    let opened_on = ui.data_mut(|data| {
        let opened_on = data.get_temp_mut_or(header.id.with("opened on"), frame);
        *opened_on = if is_opening { frame } else { *opened_on };
        *opened_on
    });
    if frame < opened_on + SETTLING_FRAMES {
        let whole = body.rect.union(header.rect).expand(MARGIN);
        let bottom = whole.bottom().min(whole.top() + ui.clip_rect().height());
        ui.scroll_to_rect_animation(whole.with_max_y(bottom), None, ScrollAnimation::none());
    }
}

/// A row whose first things stand at its right end.
pub fn from_right(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), contents);
}

/// What the person has asked for in one frame.
#[derive(Default)]
pub struct Orders(pub Vec<Command>);

impl Orders {
    pub fn on_click(&mut self, widget: Response, command: Command) {
        self.0.extend(widget.clicked().then_some(command));
    }
}

/// A small button that puts text on the clipboard.
pub fn copy_button(ui: &mut Ui, name: &str, text: &str) {
    let button = egui::Button::new(egui::RichText::new(name).small()).small();
    if ui.add(button).on_hover_text(format!("Copies {text}")).clicked() {
        ui.ctx().copy_text(text.into());
    }
}
