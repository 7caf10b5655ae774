//! What a map is as a game: its entities, and the parts of it that are not seen.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::item::Keys;
pub use crate::formats::map::contents::Fluid;
use crate::geometry::{Bounds, Pose, Volume};
use crate::settings::{Engine, Player};

/// The skills from 0 to 2. Skill 3 has the entities of the last.
pub const SKILLS: [&str; 3] = ["Easy", "Normal", "Hard"];

/// How much the file has, before anything is left out for the skill or the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub entities: usize,
    pub brushes: usize,
    pub patches: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub engine: Engine,
    /// The map is for a mod, or a relative of the game such as a remaster, whose rules are unknown.
    pub is_for_mod: bool,
    /// The game's player, unless the map is for no game in particular.
    pub player: Option<Player>,
    pub counts: Option<Counts>,
    pub skill: u8,
    pub deathmatch: bool,
    /// The keys that a player brings from another level.
    pub keys_brought: Keys,
    /// Every place where a player may start, the usual one first.
    pub starts: Vec<Pose>,
    /// Every entity that exists, in the file's order.
    pub things: Vec<Thing>,
    pub liquids: Vec<Pool>,
    /// A body that touches one of these can climb.
    pub ladders: Vec<Volume>,
    pub unseen: Vec<UnseenBrush>,
    /// The mistakes at this skill.
    pub faults: Vec<Mistake>,
    /// If the skills differ, the mistakes that depend on the skill, at each skill that has them.
    pub faults_by_skill: Vec<(u8, Mistake)>,
    pub not_simulated: Vec<NotSimulated>,
    pub shell: Shell,
    /// How many of the level's triangles are not in the file, but stand in for something that is.
    pub stand_in_triangles: usize,
}

impl Scenario {
    /// Whether the targets that the game does not follow are lost here too. Quake's mods mostly mend that.
    pub fn loses_targets(&self) -> bool {
        self.engine != Engine::Generic && !(self.engine == Engine::Quake && self.is_for_mod)
    }

    /// The thing for the entity with this index in the file, if it exists in this scenario.
    pub fn thing(&self, entity: usize) -> Option<&Thing> {
        let at = self.things.binary_search_by_key(&entity, |thing| thing.entity).ok()?;
        Some(&self.things[at])
    }

    pub fn things_of(&self, category: Category) -> impl Iterator<Item = &Thing> {
        self.things.iter().filter(move |thing| thing.category == category)
    }
}

/// An entity that exists at this skill and mode. Its texts hold no control characters.
#[derive(Clone, Debug)]
pub struct Thing {
    /// The entity's index in the file.
    pub entity: usize,
    pub line: usize,
    pub classname: Arc<str>,
    pub category: Category,
    /// Its origin, or the middle of its brushes.
    pub at: DVec3,
    /// The box that the game gives it, after it has dropped to the floor; or that of its brushes.
    pub bounds: Bounds,
    /// The entity has no brushes of its own.
    pub is_point: bool,
    /// Where a player stands on starting here, or on being teleported here.
    pub pose: Option<Pose>,
    /// Its `targetname`.
    pub name: Option<String>,
    /// For each name that the entity targets, the indices in `things` of all that have the name.
    pub target_lists: Vec<Arc<[usize]>>,
    /// The number of the entity's machine, if it has one.
    pub machine: Option<usize>,
}

impl Thing {
    /// The indices in `things` of all that this entity targets.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.target_lists.iter().flat_map(|named| named.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    Start,
    Monster,
    Weapon,
    Key,
    /// Anything else that is picked up.
    Item,
    Light,
    /// A trigger, a relay or a counter.
    Trigger,
    Secret,
    Exit,
    /// Where a teleporter leads.
    Destination,
    /// A corner of a train's or a monster's path.
    Path,
    Mover,
    /// The worldspawn, and other brushes that stand still.
    Brushes,
    Other,
}

#[derive(Clone, Debug)]
pub struct Pool {
    /// Where it was built.
    pub volume: Volume,
    pub fluid: Fluid,
    /// The number of the mover that carries the pool.
    pub machine: Option<usize>,
}

/// A brush that is not drawn, for showing to an author.
#[derive(Clone, Debug)]
pub struct UnseenBrush {
    pub entity: usize,
    pub purpose: Purpose,
    /// Convex, and counter-clockwise from outside.
    pub faces: Vec<Vec<DVec3>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Trigger,
    Clip,
    Ladder,
}

/// Something wrong with an entity that shows without playing.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub kind: MistakeKind,
    /// The author may have meant it, or it does no harm.
    pub is_note: bool,
    /// It is only a note once the level has been finished in spite of it.
    pub may_be_harmless: bool,
    /// It has the same cause as another mistake, which is the one that is reported.
    pub is_repeat: bool,
    pub entity: usize,
    /// The line of the key, or of the entity.
    pub line: usize,
    pub at: DVec3,
    /// A whole sentence.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MistakeKind {
    /// Between entities, such as a `target` that names nothing.
    Wiring,
    /// In one entity.
    Entity,
}

impl Mistake {
    pub fn of(kind: MistakeKind, thing: &Thing, is_note: bool, wrong: &str) -> Self {
        let text = format!("{} {wrong}", thing.classname);
        Self {
            kind,
            is_note,
            is_repeat: false,
            may_be_harmless: false,
            entity: thing.entity,
            line: thing.line,
            at: thing.at,
            text,
        }
    }
}

/// An entity, or one key of it, that could change whether the level can be finished, and is left out.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct NotSimulated {
    pub entity: usize,
    pub line: usize,
    pub classname: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The entities with machines that it names by keys that zwalk does not follow.
    #[serde(skip)]
    pub names: Vec<usize>,
}

impl NotSimulated {
    pub fn of(thing: &Thing, key: Option<String>, names: Vec<usize>) -> Self {
        let classname = thing.classname.to_string();
        Self { entity: thing.entity, line: thing.line, classname, key, names }
    }
}

impl std::fmt::Display for NotSimulated {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.key {
            Some(key) => write!(out, "`{key}` of {} is not simulated", self.classname),
            None => write!(out, "{} is not simulated", self.classname),
        }
    }
}

/// What a compiler's test for leaks looks at.
#[derive(Clone, Debug, Default)]
pub struct Shell {
    /// The brushes that seal.
    pub brushes: Vec<Volume>,
    /// The brushes that would seal, if they had not been guessed to be liquids.
    pub guessed_liquids: Vec<GuessedLiquid>,
    /// The entities that must be sealed in, whether or not they exist at this skill.
    pub occupants: Vec<Occupant>,
    /// From the file's units and axes to ours.
    pub from_file: DMat3,
}

#[derive(Clone, Debug)]
pub struct Occupant {
    pub entity: usize,
    pub line: usize,
    pub classname: Arc<str>,
    pub at: DVec3,
}

/// A brush that is taken for a liquid only because of its texture's name.
#[derive(Clone, Debug)]
pub struct GuessedLiquid {
    pub volume: Volume,
    pub entity: usize,
    pub line: usize,
    pub texture: String,
}
