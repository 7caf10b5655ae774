//! The findings that take no search: leaks, wiring and entities.

use std::collections::BTreeMap;

use glam::DVec3;

use super::landmarks;
use super::report::{Finding, FindingKind, Report, Verdict};
use crate::games::leak;
use crate::games::leak::Sealing;
use crate::games::machine::{Mistake, MistakeKind};
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::settings::Engine;

/// The report on a level, with the mistakes of the same file opened at `other_skills`.
pub fn quick_check(level: &Level, other_skills: &[Level]) -> Report {
    let LeakTest { finding, is_decided } = test_for_leak(level);
    let (finding, path) = finding.unzip();
    let [exits, items, secrets, starts] = landmarks::list(level, |_| false);
    let mut report = Report {
        verdict: Verdict::NotSearched,
        complete: is_decided,
        exits,
        items,
        secrets,
        starts,
        findings: Vec::from_iter(finding),
        notes: Vec::new(),
        not_simulated: Vec::new(),
        ticks: 0,
        proof: None,
        leak: path.unwrap_or_default(),
        ..Report::default()
    };
    let mut mistakes: BTreeMap<_, (&Mistake, Vec<u8>)> = BTreeMap::new();
    for scenario in [level].into_iter().chain(other_skills).map(|level| &level.scenario) {
        for mistake in &scenario.faults {
            let known = mistakes
                .entry((mistake.line, mistake.is_note, &mistake.text))
                .or_insert((mistake, Vec::new()));
            known.1.push(scenario.skill);
        }
        report.not_simulated.extend_from_slice(&scenario.not_simulated);
    }
    report.not_simulated.sort_by_key(|it| it.entity);
    report.not_simulated.dedup_by_key(|it| it.entity);
    for (mistake, mut skills) in mistakes.into_values() {
        let mut text = mistake.text.clone();
        if skills.len() <= other_skills.len() {
            skills.sort_unstable();
            text += &format!(
                " (skill {})",
                Vec::from_iter(skills.iter().map(u8::to_string)).join(" and ")
            );
        }
        let kind = match mistake.kind {
            MistakeKind::Wiring => FindingKind::Wiring,
            MistakeKind::Entity => FindingKind::Entity,
        };
        report.add(
            Finding {
                entity: Some(mistake.entity),
                line: Some(mistake.line),
                ..Finding::at(kind, mistake.at, text)
            },
            mistake.is_note,
        );
    }
    report
}

struct LeakTest {
    /// The finding, and the path to the void in the file's units and axes.
    finding: Option<(Finding, Vec<DVec3>)>,
    is_decided: bool,
}

fn test_for_leak(level: &Level) -> LeakTest {
    let shell = &level.scenario.shell;
    let sealing = match level.scenario.engine {
        Engine::Generic => Sealing::Uninhabited,
        _ => leak::test(shell),
    };
    let is_decided = !matches!(sealing, Sealing::Undecided);
    let Sealing::Leaks(leak::Leak { occupant, path }) = sealing else {
        return LeakTest { finding: None, is_decided };
    };
    let units = FileUnits::of(level);
    // The path's last corner is out in the void, and the corner before it is at the hole.
    let gap = shell.from_file * path[if path.len() > 2 { path.len() - 2 } else { 0 }];
    let (name, from) = (&occupant.classname, units.place(occupant.at));
    let way = match path[..] {
        [_, void] => format!("in a straight line to ({})", units.place(shell.from_file * void)),
        _ => format!("by way of ({})", units.place(gap)),
    };
    let text = format!("the map is not sealed: the void is reached from {name} at ({from}), {way}");
    let finding = Finding {
        entity: Some(occupant.entity),
        line: Some(occupant.line),
        ..Finding::at(FindingKind::Leak, gap, text)
    };
    LeakTest { finding: Some((finding, path)), is_decided }
}
