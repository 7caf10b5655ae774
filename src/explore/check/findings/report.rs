//! What a check has found. As JSON, this is the contract of `zwalk check --json`.

use glam::DVec3;
use serde::Serialize;

use super::exits::BACK_SECONDS;
use super::wording::joined;
use crate::explore::check::search::Replay;
use crate::games::machine::{Keys, NotSimulated, Thing};

/// A story of more steps than this is told without the doors that open by themselves.
const SHORT_STORY: usize = 8;
/// A remark on a class that is not simulated gives at most this many of its lines.
const LINES_LISTED: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A route to an exit was replayed.
    Finished,
    NoWayFound,
    NoExit,
    #[default]
    NotSearched,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Leak,
    Start,
    Wiring,
    Entity,
    Unreached,
    WayOut,
    Trap,
    SoftLock,
    /// A door or a key that the way to the exit does without. It is always a note.
    Skipped,
}

/// What stops the body. Lengths are metres.
#[derive(Clone, Debug, Serialize)]
pub struct Blocker {
    pub kind: BlockerKind,
    pub pos: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    /// The size that the body could just manage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockerKind {
    Door,
    Lift,
    Ledge,
    Gap,
    Narrow,
    Hazard,
    Other,
}

impl Blocker {
    pub fn at(kind: BlockerKind, pos: DVec3) -> Self {
        Self { kind, pos: pos.into(), entity: None, line: None, size: None, limit: None }
    }

    pub fn by(kind: BlockerKind, thing: &Thing) -> Self {
        Self { entity: Some(thing.entity), line: Some(thing.line), ..Self::at(kind, thing.at) }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub pos: [f64; 3],
    /// The positions and lengths in the text are in the file's own units.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocker: Option<Blocker>,
    /// The area of a trap's floor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area_m2: Option<f64>,
    /// The skills at which it holds, in a report on several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<u8>,
    /// It becomes a note if the level is finished in spite of it, as a door with no key may be scenery.
    #[serde(skip)]
    pub may_be_harmless: bool,
    /// The way into a trap or a soft lock, or out of the level.
    #[serde(skip)]
    pub replay: Option<Replay>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Landmark {
    pub entity: usize,
    pub line: usize,
    pub classname: String,
    pub pos: [f64; 3],
    pub reached: bool,
    /// For an exit, whether it leads back to where the player came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back: Option<bool>,
}

/// Something that the way to the exit needs.
#[derive(Clone, Debug, Serialize)]
pub struct StoryStep {
    pub text: String,
    pub entity: usize,
    pub line: usize,
    /// It is a door that opens for whoever walks up.
    #[serde(skip)]
    pub is_routine: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SkillVerdict {
    pub skill: u8,
    pub verdict: Verdict,
}

/// Where the body has been, for pictures.
#[derive(Clone, Debug, Default)]
pub struct Floorplan {
    /// The feet, once for each place in which the body stood, swam or climbed.
    pub places: Vec<DVec3>,
    /// The side of a place, in metres.
    pub side: f64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    /// False if the search stopped at a limit.
    pub complete: bool,
    /// In a report on several skills, the verdict of each. The rest of the report describes the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<SkillVerdict>,
    pub story: Vec<StoryStep>,
    /// The keys that the level has and the story does without.
    #[serde(skip)]
    pub needless_keys: Keys,
    /// The entity of the exit that was asked for.
    #[serde(skip)]
    pub goal: Option<usize>,
    pub exits: Vec<Landmark>,
    pub items: Vec<Landmark>,
    pub secrets: Vec<Landmark>,
    pub starts: Vec<Landmark>,
    pub findings: Vec<Finding>,
    /// Findings that the author may have meant. They do not change the exit status.
    pub notes: Vec<Finding>,
    pub not_simulated: Vec<NotSimulated>,
    /// The ticks that were played.
    pub ticks: u64,
    /// The way to the nearest exit, and that exit's entity.
    #[serde(skip)]
    pub proof: Option<(Replay, usize)>,
    /// The proof is the first way that was found, with all its detours. Only a preview has such a proof.
    #[serde(skip)]
    pub is_rough: bool,
    /// The check has broken off, and must be made again with this KRUG_W. `Checking` does so.
    #[serde(skip)]
    pub wanted_krug_w: Option<u32>,
    /// The path of a leak, from an entity to the void, in the file's units and axes.
    #[serde(skip)]
    pub leak: Vec<DVec3>,
    #[serde(skip)]
    pub floorplan: Floorplan,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Leak => "leak",
            Self::Start => "start",
            Self::Wiring => "wiring",
            Self::Unreached => "unreached",
            Self::WayOut => "way out",
            Self::Trap => "trap",
            Self::Entity => "entity",
            Self::SoftLock => "soft lock",
            Self::Skipped => "skipped",
        }
    }
}

impl Finding {
    /// Where to look to see what is wrong.
    pub fn focus(&self) -> DVec3 {
        self.blocker.as_ref().map_or(self.pos, |blocker| blocker.pos).into()
    }

    pub fn at(kind: FindingKind, pos: DVec3, text: String) -> Self {
        Self {
            kind,
            pos: pos.into(),
            text,
            entity: None,
            line: None,
            blocker: None,
            area_m2: None,
            skills: Vec::new(),
            may_be_harmless: false,
            replay: None,
        }
    }

    pub fn about(kind: FindingKind, thing: &Thing, text: String) -> Self {
        Self {
            entity: Some(thing.entity),
            line: Some(thing.line),
            ..Self::at(kind, thing.at, text)
        }
    }
}

impl Report {
    pub fn add(&mut self, finding: Finding, is_note: bool) {
        if is_note { &mut self.notes } else { &mut self.findings }.push(finding);
    }

    /// The verdict, as a sentence.
    pub fn headline(&self) -> String {
        let exit = |entity: usize| {
            let exit = self.exits.iter().find(|exit| exit.entity == entity);
            exit.map_or("an exit".into(), |exit| format!("the exit on line {}", exit.line))
        };
        let verdict = match (&self.proof, self.verdict) {
            (Some((_, entity)), _) if self.is_rough => {
                format!("finished: {} can be reached; a short way follows", exit(*entity))
            }
            (Some((replay, entity)), _) => {
                let seconds = replay.route.seconds().ceil() as u32;
                let time = format!("{}:{:02}", seconds / 60, seconds % 60);
                format!("finished: {} is reached in {time}", exit(*entity))
            }
            (None, Verdict::NoExit) if self.exits.is_empty() => {
                "no exit: the level has none".into()
            }
            (None, Verdict::NoExit) => "no exit: the level lacks the one that was asked for".into(),
            (None, Verdict::NotSearched) => "not searched".into(),
            (None, _) => {
                let doubt = match self.not_simulated.len() {
                    0 => String::new(),
                    1 => "; 1 entity was not simulated".into(),
                    count => format!("; {count} entities were not simulated"),
                };
                format!("no way found to {}{doubt}", self.goal.map_or("an exit".into(), exit))
            }
        };
        if self.complete { verdict } else { verdict + "; the search stopped at its limit" }
    }

    /// The story as a sentence, unless there is nothing to tell.
    pub fn story_in_words(&self) -> Option<String> {
        let is_told = |step: &&StoryStep| self.story.len() <= SHORT_STORY || !step.is_routine;
        let steps = Vec::from_iter(self.story.iter().filter(is_told).map(|step| &*step.text));
        let way = (!steps.is_empty()).then(|| format!("the way: {}", steps.join(", ")));
        let keys = self.needless_keys;
        let verb = if keys.names().count() > 1 { "are" } else { "is" };
        let needless = (!keys.is_empty()).then(|| format!("the {keys} {verb} not needed"));
        way.into_iter().chain(needless).reduce(|way, needless| format!("{way}; {needless}"))
    }

    /// A line of the file and a sentence, for each exit that is passed over because it leads back.
    pub fn ways_back(&self) -> impl Iterator<Item = (usize, String)> {
        let back = self.exits.iter().filter(|exit| exit.back == Some(true) && self.goal.is_none());
        back.map(|Landmark { entity, line, classname, .. }| {
            let text = format!(
                "{classname} is within {BACK_SECONDS} s of the start, so it is taken to lead back and is not the goal; --exit {entity} makes it the goal"
            );
            (*line, text)
        })
    }

    /// A line of the file and a sentence, for each class or key that is not simulated.
    pub fn left_out_by_class(&self) -> Vec<(usize, String)> {
        let mut all = Vec::from_iter(&self.not_simulated);
        all.sort_by_key(|it| (&it.classname, &it.key, it.line));
        let classes = all.chunk_by(|a, b| (&a.classname, &a.key) == (&b.classname, &b.key));
        let mut remarks = Vec::from_iter(classes.map(|class| {
            let lines = class.iter().take(LINES_LISTED).map(|it| it.line.to_string());
            let more = class.get(LINES_LISTED).map(|_| "others".into());
            let text = match class.len() {
                1 => class[0].to_string(),
                count => {
                    format!(
                        "{}: {count} entities, on lines {}",
                        class[0],
                        joined(lines.chain(more))
                    )
                }
            };
            (class[0].line, text)
        }));
        remarks.sort();
        remarks
    }

    /// Such as " (skill 0 and 2)", for a finding that does not hold at every skill of the report.
    pub fn skills_of(&self, finding: &Finding) -> String {
        let is_partial = (1..self.skills.len()).contains(&finding.skills.len());
        let skills = format!(" (skill {})", joined(&finding.skills));
        if is_partial && !finding.text.ends_with(&skills) { skills } else { String::new() }
    }

    /// Whether a limit stopped the search before it had proved a verdict.
    pub fn is_undecided(&self) -> bool {
        self.verdict == Verdict::NoWayFound && !self.complete
    }

    pub fn count_of_findings(&self) -> String {
        match self.findings.len() {
            0 => "no findings".into(),
            1 => "1 finding".into(),
            count => format!("{count} findings"),
        }
    }

    /// Such as "1 of 2 exits, 40 of 41 items"; empty for a level that has none of these.
    pub fn tally(&self) -> String {
        let lists = [
            ("exits", &self.exits),
            ("items", &self.items),
            ("secrets", &self.secrets),
            ("starts", &self.starts),
        ];
        let counts = lists
            .into_iter()
            .filter(|list| !list.1.is_empty() && !self.floorplan.places.is_empty())
            .map(|(name, list)| {
                format!(
                    "{} of {} {name}",
                    list.iter().filter(|one| one.reached).count(),
                    list.len()
                )
            });
        Vec::from_iter(counts).join(", ")
    }
}
