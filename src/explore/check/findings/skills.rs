//! One report for several skills.

use glam::DVec3;

use super::report::{Finding, FindingKind, Report, SkillVerdict, Verdict};
use crate::games::machine::{Category, Kind, Pickup, Thing};
use crate::play::Stage;

/// In metres: ways out at two skills are the same if they are this near each other.
const SAME_PLACE: f64 = 4.0;

/// Whether one file, opened at two skills, must give the same findings. The monsters and items that
/// set nothing off may differ.
pub fn play_alike(stages: [&Stage; 2]) -> bool {
    let [one, other] = stages.map(|stage| {
        let (machines, scenario) = (&stage.level.machines, &stage.level.scenario);
        let counts = |thing: &Thing| match thing.machine.map(|it| (it, &machines[it].kind)) {
            Some((number, _)) if stage.matters()[number] => true,
            Some((_, Kind::Item(item))) => item.pickup != Pickup::Nothing,
            Some((_, kind)) => !matches!(kind, Kind::Monster(_)),
            None => !matches!(thing.category, Category::Monster | Category::Light),
        };
        let mark = |it: &Thing| (it.entity, it.machine.and_then(|it| machines[it].counts_to()));
        let things = Vec::from_iter(scenario.things.iter().filter(|it| counts(it)).map(mark));
        (things, &scenario.faults, &scenario.not_simulated)
    });
    one == other
}

/// The report of the skill with the worst verdict, or else of the first, with the findings of all.
pub fn merged(reports: &[(u8, Report)]) -> Report {
    let badness = |report: &Report| match report.verdict {
        Verdict::NoWayFound => 2,
        Verdict::NoExit => 1,
        Verdict::Finished | Verdict::NotSearched => 0,
    };
    let mut reports = Vec::from_iter(reports);
    reports.sort_by_key(|it| -badness(&it.1));
    let mut all =
        Report { findings: Vec::new(), notes: Vec::new(), ticks: 0, ..reports[0].1.clone() };
    for &(skill, ref report) in reports.iter().copied() {
        add(&mut all.findings, &report.findings, skill);
        add(&mut all.notes, &report.notes, skill);
        all.not_simulated.extend_from_slice(&report.not_simulated);
        all.complete &= report.complete;
        all.ticks += report.ticks;
        all.skills.push(SkillVerdict { skill, verdict: report.verdict });
    }
    all.not_simulated.sort_by_key(|it| it.entity);
    all.not_simulated.dedup_by_key(|it| it.entity);
    all
}

fn add(all: &mut Vec<Finding>, own: &[Finding], skill: u8) {
    for finding in own {
        // A mistake in the wiring knows its skills, whichever one is played.
        if !finding.skills.is_empty() {
            let is_new = !all.iter().any(|it| is_same(it, finding));
            all.extend(is_new.then(|| finding.clone()));
            continue;
        }
        match all.iter_mut().find(|it| !it.skills.contains(&skill) && is_same(it, finding)) {
            Some(known) => {
                known.skills.push(skill);
                known.skills.sort_unstable();
            }
            None => all.push(Finding { skills: vec![skill], ..finding.clone() }),
        }
    }
}

/// Two searches seldom come upon a fault at the very same spot, so texts with places are not compared.
fn is_same(one: &Finding, other: &Finding) -> bool {
    let stops = |it: &Finding| it.blocker.as_ref().map(|it| (it.kind, it.entity));
    let is_near = DVec3::from(one.pos).distance(other.pos.into()) < SAME_PLACE;
    one.kind == other.kind
        && match one.kind {
            FindingKind::WayOut => is_near,
            FindingKind::Trap => is_near || one.line == other.line,
            FindingKind::SoftLock => one.entity == other.entity,
            FindingKind::Unreached => one.entity == other.entity && stops(one) == stops(other),
            _ => one.line == other.line && one.text == other.text,
        }
}
