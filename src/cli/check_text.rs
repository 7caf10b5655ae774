//! The report of `zwalk check` as text. Each part is printed once, as soon as it is known.

use crate::app::output::print;
use crate::error::Failure;
use crate::explore::check::{Finding, Landmark, Report, Verdict};
use crate::level::Level;
use crate::level::units::FileUnits;

/// The text lists at most this many things that were not reached, and classes that are not simulated.
const MOST_LISTED: usize = 40;

#[derive(Default)]
pub struct Printer {
    /// The skill that is being played, if there are several. Findings then wait for the end, when it is
    /// known at which skills they hold.
    pub skill: Option<u8>,
    is_on: bool,
    /// How many findings have been printed.
    printed: usize,
    /// The `skill` and the `complete` of each verdict that has been printed.
    verdicts: Vec<(Option<u8>, bool)>,
    last_story: Option<String>,
    /// The `skill` of each rough proof that has been announced.
    rough_proofs: Vec<Option<u8>>,
}

impl Printer {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }

    /// Prints what is new in a report that is still growing.
    pub fn preview(&mut self, report: &Report, level: &Level) -> Result<(), Failure> {
        let mut lines = Vec::new();
        if report.verdict != Verdict::NotSearched {
            lines.extend(self.new_verdict(report, level));
        }
        if self.skill.is_none() {
            lines.extend(self.new_findings(report, level));
        }
        self.print(lines)
    }

    /// Prints the rest of the finished report.
    pub fn conclude(&mut self, report: &Report, level: &Level) -> Result<(), Failure> {
        let (file, units) = (&level.name, FileUnits::of(level));
        let mut lines = self.new_verdict(report, level);
        lines.extend(self.new_findings(report, level));
        lines.extend(report.notes.iter().map(|note| line_of(note, "note: ", report, level)));
        let left_out = report.left_out_by_class().into_iter().take(MOST_LISTED);
        let remarks = report.ways_back().chain(left_out);
        lines.extend(remarks.map(|(line, text)| format!("{file}:{line}: note: {text}")));
        // Behind a door that stays shut, the list would be most of the level.
        if report.ticks > 0 && (report.proof.is_some() || report.exits.is_empty()) {
            let missed = [&report.starts, &report.secrets, &report.items].into_iter().flatten();
            let missed = missed.filter(|one| !one.reached).take(MOST_LISTED);
            lines.extend(missed.map(|Landmark { line, classname, pos, .. }| {
                let place = units.place((*pos).into());
                format!("{file}:{line}: note: {classname} at ({place}) was not reached")
            }));
        }
        lines.push(self.summary(report));
        self.print(lines)
    }

    fn new_findings(&mut self, report: &Report, level: &Level) -> Vec<String> {
        let from = std::mem::replace(&mut self.printed, report.findings.len());
        report.findings.iter().skip(from).map(|it| line_of(it, "", report, level)).collect()
    }

    fn new_verdict(&mut self, report: &Report, level: &Level) -> Vec<String> {
        let is_told = self.verdicts.iter().any(|verdict| verdict.0 == self.skill);
        if is_told || (report.is_rough && self.rough_proofs.contains(&self.skill)) {
            return Vec::new();
        } else if report.is_rough {
            self.rough_proofs.push(self.skill);
        } else {
            self.verdicts.push((self.skill, report.complete));
        }
        let skill = self.skill.map(|skill| format!(" (skill {skill})")).unwrap_or_default();
        let story = report.story_in_words();
        let is_new =
            !report.is_rough && std::mem::replace(&mut self.last_story, story.clone()) != story;
        let sentences = [report.headline() + &skill].into_iter().chain(story.filter(|_| is_new));
        sentences.map(|sentence| format!("{}: {sentence}", level.name)).collect()
    }

    /// The last line. It tells of a limit that was met after the verdict had been printed.
    fn summary(&self, report: &Report) -> String {
        let mut parts = vec![report.count_of_findings()];
        if !report.skills.is_empty() {
            let finished = report.skills.iter().filter(|it| it.verdict == Verdict::Finished);
            parts.push(format!(
                "finished at {} of {} skills",
                finished.count(),
                report.skills.len()
            ));
        }
        let tally = report.tally();
        parts.extend((!tally.is_empty()).then(|| format!("reached {tally}")));
        if !report.complete && self.verdicts.iter().all(|verdict| verdict.1) {
            parts.push("the search stopped at its limit".into());
        }
        parts.join("; ")
    }

    fn print(&self, lines: Vec<String>) -> Result<(), Failure> {
        if self.is_on { print_all(lines) } else { Ok(()) }
    }
}

/// A closed output is no failure, so that a script that reads only the first lines gets the status.
pub fn print_all(lines: impl IntoIterator<Item = String>) -> Result<(), Failure> {
    match lines.into_iter().try_for_each(print) {
        Err(Failure::OutputClosed) => Ok(()),
        outcome => outcome,
    }
}

fn line_of(finding: &Finding, label: &str, report: &Report, level: &Level) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let (kind, skills) = (finding.kind.name(), report.skills_of(finding));
    format!("{}{line}: {label}{kind}: {}{skills}", level.name, finding.text)
}
