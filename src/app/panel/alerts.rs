//! The alerts, each on a card of its own.

use egui::{Color32, RichText, Ui};

use super::style::{ERROR, Orders, card_frame};
use crate::app::messages::{Messages, Topic};

pub fn show(ui: &mut Ui, messages: &mut Messages, orders: &mut Orders) {
    messages.alerts.retain(|alert| {
        let is_fault = alert.topic != Topic::Chosen;
        let frame = if is_fault { card_frame().stroke((1.0, ERROR)) } else { card_frame() };
        let card = frame.show(ui, |ui| {
            let text =
                RichText::new(&alert.text).color(if is_fault { ERROR } else { Color32::WHITE });
            let buttons = ui.horizontal_wrapped(|ui| {
                ui.label(text);
                let remedy = alert.remedy.as_ref().filter(|remedy| ui.button(remedy.0).clicked());
                orders.0.extend(remedy.map(|remedy| remedy.1.clone()));
                !ui.button("Dismiss").on_hover_text("Esc").clicked() && remedy.is_none()
            });
            buttons.inner
        });
        card.inner
    });
}
