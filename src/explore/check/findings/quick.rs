//! The findings that take no search: leaks, wiring and entities.

use std::collections::{BTreeMap, BTreeSet};

use super::landmarks;
use super::report::{Finding, FindingKind, Report, Verdict};
use crate::error::quoted;
use crate::games::leak;
use crate::games::leak::Sealing;
use crate::games::machine::{Mistake, MistakeKind, SKILLS};
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::settings::Engine;

/// The report on a level, with the mistakes of the same file opened at `other_skills`. The mistakes in
/// the wiring of other skills are known even with none.
pub fn quick_check(level: &Level, other_skills: &[Level]) -> Report {
    let [exits, items, secrets, starts] = landmarks::list(level, |_| false);
    let mut report = Report {
        verdict: Verdict::NotSearched,
        exits,
        items,
        secrets,
        starts,
        ..Report::default()
    };
    add_leak(level, &mut report);
    let scenarios = || [level].into_iter().chain(other_skills).map(|level| &level.scenario);
    report.not_simulated.extend(scenarios().flat_map(|it| &it.not_simulated).cloned());
    report.not_simulated.sort_by_key(|it| it.entity);
    report.not_simulated.dedup_by_key(|it| it.entity);

    // Each mistake has the skills at which it holds, and the number of skills that were looked at.
    let opened = scenarios().flat_map(|it| {
        it.faults.iter().map(|fault| (it.skill.min(2), fault, 1 + other_skills.len()))
    });
    let sketched = level.scenario.faults_by_skill.iter().map(|it| (it.0, &it.1, SKILLS.len()));
    let mut mistakes: BTreeMap<_, (&Mistake, BTreeSet<u8>, usize)> = BTreeMap::new();
    for (skill, mistake, looked_at) in opened.chain(sketched).filter(|it| !it.1.is_repeat) {
        let key = (mistake.line, mistake.is_note, &mistake.text);
        let known = mistakes.entry(key).or_insert((mistake, BTreeSet::new(), 0));
        known.1.insert(skill);
        known.2 = looked_at;
    }
    for (mistake, skills, looked_at) in mistakes.into_values() {
        let kind = match mistake.kind {
            MistakeKind::Wiring => FindingKind::Wiring,
            MistakeKind::Entity => FindingKind::Entity,
        };
        let mut finding = Finding::at(kind, mistake.at, mistake.text.clone());
        (finding.entity, finding.line) = (Some(mistake.entity), Some(mistake.line));
        finding.may_be_harmless = mistake.may_be_harmless;
        if skills.len() < looked_at {
            let numbers = Vec::from_iter(skills.iter().map(u8::to_string));
            finding.text += &format!(" (skill {})", numbers.join(" and "));
            finding.skills.extend(skills);
        }
        report.add(finding, mistake.is_note);
    }
    // These are left out of the first preview, and a report only ever grows at its end.
    report.findings.sort_by_key(|finding| finding.may_be_harmless);
    report
}

fn add_leak(level: &Level, report: &mut Report) {
    let shell = &level.scenario.shell;
    let sealing = match level.scenario.engine {
        Engine::Generic => Sealing::Uninhabited,
        _ => leak::test(shell),
    };
    report.complete = !matches!(sealing, Sealing::Undecided);
    let Sealing::Leaks(leak::Leak { occupant, path, is_outside, guess }) = sealing else { return };
    let units = FileUnits::of(level);
    // The path's last corner is out in the void, and the corner before it is at the hole.
    let gap = shell.from_file * path[if path.len() > 2 { path.len() - 2 } else { 0 }];
    let from = format!("{} at ({})", occupant.classname, units.place(occupant.at));
    let way = match path[..] {
        [_, void] => format!("in a straight line to ({})", units.place(shell.from_file * void)),
        _ => format!("by way of ({})", units.place(gap)),
    };
    let (entity, line, at, text) = match &guess {
        Some(brush) => {
            let (line, texture) = (brush.line, quoted(&brush.texture));
            let text = format!(
                "the brush on line {line} was guessed to be a liquid, from the name of its texture \
                 {texture}; if it is one, the map is not sealed, and the void is reached from {from}"
            );
            (brush.entity, line, brush.volume.bounds.centre(), text)
        }
        None if is_outside => {
            let text = format!(
                "the map is not sealed: {from} is outside the walls that seal the player in, and the \
                 void is reached from it {way}"
            );
            (occupant.entity, occupant.line, gap, text)
        }
        None => {
            let text = format!("the map is not sealed: the void is reached from {from}, {way}");
            (occupant.entity, occupant.line, gap, text)
        }
    };
    let finding = Finding::at(FindingKind::Leak, at, text);
    report.add(Finding { entity: Some(entity), line: Some(line), ..finding }, guess.is_some());
    report.leak = path;
}
