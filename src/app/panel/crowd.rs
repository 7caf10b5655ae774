//! The crowd's slider, and what its tick costs.

use egui::{Slider, SliderClamping, Ui};

use super::style::Orders;
use crate::app::command::Command;
use crate::app::crowd::LiveCrowd;
use crate::play::crowd::MOST_BODIES;
use crate::walk::TICK;

const TIP: &str = "Small figures that wander, each a body as wide as yours on the same layers. \
    They block nobody, and in a walkthrough the doors stand open for them. Key K.";

pub fn show(ui: &mut Ui, live: &LiveCrowd, orders: &mut Orders) {
    let mut size = live.size();
    ui.horizontal(|ui| {
        let label = ui.label("Crowd").on_hover_text(TIP);
        ui.spacing_mut().slider_width = 130.0;
        let slider =
            Slider::new(&mut size, 0..=MOST_BODIES).logarithmic(true).smallest_positive(10.0);
        let slider = slider.clamping(SliderClamping::Edits).update_while_editing(false);
        if ui.add(slider).labelled_by(label.id).on_hover_text(TIP).changed() {
            orders.0.push(Command::Crowd(size));
        }
    });
    let Some(crowd) = &live.bodies else { return };
    ui.small(match (crowd.members().len(), live.cost) {
        (0, _) if !crowd.is_gathering() => "There is no floor here with room for them.".into(),
        (0, _) | (_, None) => "Finding places for them…".into(),
        (bodies, Some(cost)) => {
            let all = cost * bodies as f64;
            let (milliseconds, each, share) = (all * 1e3, cost * 1e6, all / TICK * 100.0);
            format!(
                "Their tick: {milliseconds:.2} ms, {each:.2} µs a body, {share:.1}% of one core"
            )
        }
    });
}
