//! The questions that each game answers in its own way. A default is the answer of most games.

use super::machine::Fluid;
use super::places::{Hull, Named};
use super::spawn::blueprint::Spawned;
use super::spawn::spawner::Spawner;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::Entity;

const NOT_ON_SKILL: [u32; 3] = [256, 512, 1024];
pub const NOT_IN_DEATHMATCH: u32 = 2048;
/// The keys that name something to fire. The numbered ones come from Quake's mods.
const TARGET_KEYS: [&str; 4] = ["target", "target2", "target3", "target4"];
const UNSEEN_CLASSES: [&str; 8] = [
    "func_areaportal",
    "func_episodegate",
    "func_monsterclip",
    "func_killbox",
    "func_friction",
    "func_mortar_field",
    "func_tankcontrols",
    "func_traincontrols",
];

/// What an entity's class makes of its brushes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Solid,
    /// Drawn, and does not block.
    Illusion,
    /// With `None`, the brushes' textures say which fluid it is.
    Liquid(Option<Fluid>),
    Ladder,
    /// Neither drawn nor blocking.
    Zone,
}

/// A name that an entity fires or removes.
#[derive(Clone, Copy)]
pub struct TargetKey<'a> {
    pub key: &'a str,
    pub name: &'a str,
    pub line: usize,
    pub removes: bool,
    /// In seconds.
    pub delay: f64,
}

/// All of a game's classes, with spaces between them.
pub struct Classes {
    /// The classes that can open or shut a way. Each is simulated, or else reported as left out.
    pub acting: &'static str,
    /// The classes that cannot open or shut a way.
    pub harmless: &'static str,
}

/// What a `path_corner` does to a train.
pub struct Corner {
    /// In seconds; `None` waits to be fired.
    pub wait: Option<f64>,
    /// The train's speed from this corner on, in file units a second.
    pub speed: Option<f64>,
    pub is_jumped_to: bool,
}

impl Corner {
    pub fn of(corner: &Entity) -> Self {
        let wait = Some(corner.number("wait").unwrap_or(0.0)).filter(|&wait| wait >= 0.0);
        Self { wait, speed: None, is_jumped_to: false }
    }
}

pub trait GameDef {
    /// What an entity does, if its class is one of this game's own.
    fn machine(&self, spawner: &Spawner) -> Spawned;

    fn classes(&self) -> Classes;

    fn naming(&self) -> Naming {
        Naming::Marks
    }

    /// The box of a standing player.
    fn player(&self) -> Hull {
        Hull::square(16.0, -24.0, 32.0)
    }

    fn exists(&self, entity: &Entity, skill: u8, deathmatch: bool) -> bool {
        if deathmatch {
            !entity.has_flag(NOT_IN_DEATHMATCH) && !is_monster(entity)
        } else {
            !entity.has_flag(NOT_ON_SKILL[usize::from(skill).min(2)])
        }
    }

    /// Whether the game takes this start before others of its class.
    fn prefers_start(&self, _start: &Entity) -> bool {
        true
    }

    fn presence(&self, entity: &Entity) -> Presence {
        usual_presence(entity)
    }

    /// An entity's opacity, unless it is opaque. At 0 it is not drawn.
    fn opacity(&self, entity: &Entity) -> Option<f64> {
        entity.number("alpha").filter(|alpha| (0.0..1.0).contains(alpha))
    }

    /// The box of a monster, an item or a prop.
    fn hull(&self, entity: &Entity) -> Option<Hull>;

    /// The solid box that a point entity stands for.
    fn pad(&self, _entity: &Entity) -> Option<Hull> {
        None
    }

    /// Whether a trigger is the whole box of its brushes.
    fn has_box_triggers(&self) -> bool {
        true
    }

    /// Whether the game removes an item that has found no floor to drop to.
    fn loses_item(&self, _starts_in_wall: bool) -> bool {
        true
    }

    /// Whether a door's travel is the dot product of its size and direction, signs and all.
    fn slides_by_signed_size(&self) -> bool {
        false
    }

    /// How much larger than its brushes the game takes a mover to be along each axis, in file units.
    fn slack(&self) -> f64 {
        0.0
    }

    fn ignores_case_of_names(&self) -> bool {
        false
    }

    /// Why the game would stop with an error on this entity, or drop it, if it would.
    /// In a mod, only what no mod could mend counts.
    fn rejects(&self, _entity: &Entity, _named: &Named, _is_mod: bool) -> Option<&'static str> {
        None
    }

    /// A key that matters in the game, and is not simulated.
    fn ignored_key(&self, _entity: &Entity, _named: &Named) -> Option<&'static str> {
        None
    }

    fn teleports_monsters(&self, _teleporter: &Entity) -> bool {
        true
    }

    /// Why the game itself does not follow one of an entity's targets, if it does not.
    fn ignores_target(&self, _entity: &Entity, _target: &TargetKey) -> Option<&'static str> {
        None
    }

    /// The name of the `info_landmark` that an exit needs, and the line of that key.
    fn landmark<'a>(&self, _entity: &Entity<'a>) -> Option<(&'a str, usize)> {
        None
    }

    fn corner(&self, corner: &Entity) -> Corner {
        Corner::of(corner)
    }

    /// The names that an entity removes, and then those that it fires.
    fn target_keys<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        usual_target_keys(entity, &[])
    }

    /// Whether the game itself looks for this name, or fires it.
    fn knows_name(&self, _name: &str) -> bool {
        false
    }

    /// This level's gravity in file units a second squared, if it has its own.
    fn gravity(&self, world: &Entity, _file_stem: &str) -> Option<f64> {
        world.number("gravity")
    }

    /// How far above an entity's origin the compiler starts its search for a leak, in file units.
    fn leak_test_lift(&self) -> f64 {
        1.0
    }
}

/// Quake 2's prisoners are monsters in all but name.
pub fn is_monster(entity: &Entity) -> bool {
    entity.class.starts_with("monster_") || entity.class == "misc_insane"
}

pub fn usual_presence(entity: &Entity) -> Presence {
    match entity.class.as_str() {
        "func_water" => Presence::Liquid(None),
        "func_ladder" | "trigger_ladder" => Presence::Ladder,
        _ if entity.number("zhlt_noclip").is_some() && !entity.class.starts_with("trigger_") => {
            Presence::Illusion
        }
        class if class.contains("illusionary") => Presence::Illusion,
        class if UNSEEN_CLASSES.contains(&class) => Presence::Zone,
        class if class.starts_with("trigger_") || class.starts_with("info_") => Presence::Zone,
        _ => Presence::Solid,
    }
}

/// The names in `killtarget`, in `target` and its numbered variants, and then in `more_keys`.
pub fn usual_target_keys<'a>(
    entity: &Entity<'a>,
    more_keys: &[&'static str],
) -> Vec<TargetKey<'a>> {
    let delay = entity.number("delay").unwrap_or(0.0).max(0.0);
    let target = |key: &&'static str| {
        let (name, line) = entity.find(key)?;
        Some(TargetKey { key, name, line, removes: *key == "killtarget", delay })
    };
    ["killtarget"].iter().chain(&TARGET_KEYS).chain(more_keys).filter_map(target).collect()
}
