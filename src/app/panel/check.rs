//! The button that checks the level, and what that has found.

use egui::{RichText, Ui};

use super::style::{Orders, from_right};
use crate::app::command::{Command, Relocation};
use crate::app::session::Session;
use crate::explore::check::{Finding, Report, Verdict, exits_of};
use crate::render::{palette, plans};
use crate::text::capitalised;

const FINDINGS_LISTED: usize = 60;
/// A map's report may take this share of the height under the panel's header.
const REPORT_SHARE: f32 = 0.72;
const SKILLS: [&str; 3] = ["Easy", "Normal", "Hard"];

/// The button, what it is for, and any report, among the tools for a level.
pub fn show_in_section(ui: &mut Ui, session: &Session, is_map: bool, orders: &mut Orders) {
    ui.horizontal(|ui| {
        button(ui, session, orders);
        ui.small(match exits_of(&session.world.stage.level).next() {
            Some(_) => "Finds the way to the exit, traps and leaks.",
            None if is_map => "Finds traps and leaks. This map has no exit.",
            None => "Finds traps, and ways to fall out.",
        });
    });
    if is_map {
        ui.horizontal(|ui| show_skills(ui, session, orders));
    }
    if session.tools.checkup.is_some() {
        show(ui, session, orders);
        ui.separator();
    }
}

/// A map's report, which scrolls by itself at the top of the panel.
pub fn show_on_top(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    ui.horizontal(|ui| {
        show_skills(ui, session, orders);
        from_right(ui, |ui| button(ui, session, orders));
    });
    let area = egui::ScrollArea::vertical().id_salt("report").auto_shrink([false, true]);
    area.max_height(REPORT_SHARE * ui.available_height()).show(ui, |ui| show(ui, session, orders));
}

fn show_skills(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let chosen = session.world.stage.level.scenario.skill;
    ui.label("Skill").on_hover_text("Which entities exist, for you and for the check.");
    for (name, skill) in SKILLS.into_iter().zip(0..) {
        if ui.selectable_label(skill == chosen, name).clicked() && skill != chosen {
            orders.0.push(Command::ChooseSkill(skill));
        }
    }
}

fn button(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let (label, tip) = match &session.tools.checkup {
        None => (
            "Check",
            "Plays the level by itself, and looks for the way to the exit, soft locks, traps, ways out, leaks and wiring faults. It does so again after each save.",
        ),
        Some(checkup) if checkup.running.is_some() => ("Stop", "Calls the check off."),
        Some(_) => ("Clear", "Puts the report away, and checks no more after a save."),
    };
    orders.on_click(ui.button(label).on_hover_text(tip), Command::ToggleCheck);
}

fn show(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let Some(checkup) = &session.tools.checkup else { return };
    if let Some(checking) = &checkup.running {
        ui.horizontal(|ui| (ui.spinner(), ui.strong("Checking")));
        ui.small(checking.progress.to_string());
    }
    checkup.report.iter().for_each(|it| show_report(ui, it, checkup.running.is_none(), orders));
}

fn show_report(ui: &mut Ui, report: &Report, is_final: bool, orders: &mut Orders) {
    let colour = if report.findings.is_empty() { palette::START } else { palette::UNREACHED };
    if report.verdict != Verdict::NotSearched {
        ui.label(
            RichText::new(capitalised(&crate::app::checkup::headline(report)))
                .strong()
                .color(colour),
        );
    }
    ui.horizontal(|ui| {
        ui.label(capitalised(&report.count_of_findings()) + if is_final { "" } else { " so far" });
        if report.proof.is_some() {
            from_right(ui, |ui| {
                let watch = ui.button("Watch").on_hover_text(
                    "Plays the way to the exit, which is the yellow line on the floor.",
                );
                orders.on_click(watch, Command::Watch(None));
            });
        }
    });
    report.story_in_words().into_iter().for_each(|story| _ = ui.small(capitalised(&story) + "."));
    report.ways_back().for_each(|(line, text)| _ = ui.small(format!("Line {line}: {text}.")));
    if !report.tally().is_empty() {
        ui.small(format!("Reached {}.", report.tally()));
    }
    for (number, finding) in report.findings.iter().enumerate().take(FINDINGS_LISTED) {
        show_finding(ui, number, finding, orders);
    }
    if report.findings.len() > FINDINGS_LISTED {
        ui.small("zwalk check lists the rest.");
    }
    let left_out = report.left_out_by_class();
    let count = report.notes.len() + left_out.len();
    if count > 0 {
        egui::CollapsingHeader::new(format!("Notes ({count})")).id_salt("check notes").show(
            ui,
            |ui| {
                for (note, number) in
                    report.notes.iter().zip(report.findings.len()..).take(FINDINGS_LISTED)
                {
                    show_finding(ui, number, note, orders);
                }
                for (line, text) in left_out.iter().take(FINDINGS_LISTED) {
                    ui.small(format!("Line {line}: {text}"));
                }
            },
        );
    }
}

fn show_finding(ui: &mut Ui, number: usize, finding: &Finding, orders: &mut Orders) {
    let line = finding.line.map(|line| format!(", line {line}")).unwrap_or_default();
    let title = RichText::new(capitalised(finding.kind.name()) + &line)
        .color(plans::colour_of(finding.kind));
    ui.horizontal(|ui| {
        let link = ui.link(title).on_hover_text("Go and look at it");
        orders.on_click(link, Command::Move(Relocation::Facing(finding.focus())));
        if finding.replay.is_some() {
            from_right(ui, |ui| orders.on_click(ui.button("Watch"), Command::Watch(Some(number))));
        }
    });
    ui.label(&finding.text);
}
