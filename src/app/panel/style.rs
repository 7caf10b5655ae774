//! The look that all of the panel's parts share.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Context, Rect, Response, Slider, Ui};

use crate::app::command::Command;
use crate::app::diagrams::fixed;
use crate::app::input::KeyLayout;
use crate::level::units::rounded;

/// In points.
pub const MARGIN: f32 = 8.0;
pub const BACKGROUND: Color32 = Color32::from_rgb(27, 29, 34);
pub const ERROR: Color32 = Color32::from_rgb(255, 150, 130);

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // Ctrl with `-` or `=` would otherwise zoom egui, whose points would then differ from the window's.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = BACKGROUND;
        style.visuals.window_fill = BACKGROUND;
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        // The scroll bar is always visible, or nobody with a low window would find the last sections.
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

/// A heading inside a section.
pub fn subheading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(egui::RichText::new(text).color(Color32::WHITE));
}

/// Text whose keys, written as `{W}`, have the labels of the person's keyboard.
pub fn keyed(context: &Context, text: &str) -> String {
    context.data(|data| data.get_temp::<KeyLayout>(egui::Id::NULL)).unwrap_or_default().spell(text)
}

/// Gives a widget a tip that names keys.
pub fn tip(widget: Response, text: &str) -> Response {
    widget.on_hover_ui(|ui| _ = ui.label(keyed(ui.ctx(), text)))
}

/// Writes lengths in metres, or in a map's own units.
#[derive(Clone, Copy)]
pub struct Lengths {
    /// The length of a map unit in metres, if lengths are written in map units.
    pub map_unit: Option<f64>,
}

impl Lengths {
    pub fn text(self, metres: f64) -> String {
        self.map_unit.map_or(format!("{} m", fixed(metres, 2)), |unit| {
            format!("{} u", rounded(metres / unit, 1))
        })
    }

    pub fn slider(
        self,
        metres: &mut f64,
        range: RangeInclusive<f64>,
        decimals: usize,
    ) -> Slider<'_> {
        let slider = Slider::new(metres, range);
        let Some(unit) = self.map_unit else {
            return slider.suffix(" m").min_decimals(2).max_decimals(decimals);
        };
        let slider =
            slider.suffix(" u").custom_formatter(move |metres, _| rounded(metres / unit, 1));
        slider.custom_parser(move |text| Some(text.trim().parse::<f64>().ok()? * unit))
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
