//! What a check has found. As JSON, this is the contract of `zwalk check --json`.

use glam::DVec3;
use serde::Serialize;

use crate::explore::check::search::Replay;
use crate::games::machine::{NotSimulated, Thing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A route to an exit was replayed.
    Finished,
    NoWayFound,
    NoExit,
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
}

/// Where the body has been, for pictures.
#[derive(Clone, Debug, Default)]
pub struct Floorplan {
    /// The feet, once for each place in which the body stood, swam or climbed.
    pub places: Vec<DVec3>,
    /// The side of a place, in metres.
    pub side: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    /// False if the search stopped at a limit.
    pub complete: bool,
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
        let verdict = match (&self.proof, self.verdict) {
            (Some((replay, entity)), _) => {
                let line = self
                    .exits
                    .iter()
                    .find(|exit| exit.entity == *entity)
                    .map_or(0, |exit| exit.line);
                let seconds = replay.route.seconds().ceil() as u32;
                format!(
                    "finished: the exit on line {line} is reached in {}:{:02}",
                    seconds / 60,
                    seconds % 60
                )
            }
            (None, Verdict::NoExit) => "no exit: the level has none".into(),
            (None, Verdict::NotSearched) => "not searched".into(),
            (None, _) => match self.not_simulated.len() {
                0 => "no way found to an exit".into(),
                1 => "no way found to an exit; 1 entity was not simulated".into(),
                count => format!("no way found to an exit; {count} entities were not simulated"),
            },
        };
        if self.complete { verdict } else { verdict + "; the search stopped at its limit" }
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
