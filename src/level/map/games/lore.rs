//! The questions that each game answers in its own way. The answers given here are Quake's.

use glam::DVec3;

use crate::level::machine::Fluid;
use crate::level::map::contents::Naming;
use crate::level::map::entity::Entity;

const NOT_ON_SKILL: [u32; 3] = [256, 512, 1024];
pub const NOT_IN_DEATHMATCH: u32 = 2048;
/// Quake's mods add the numbered ones.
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
    /// With no fluid, its textures tell which.
    Liquid(Option<Fluid>),
    Ladder,
    /// Neither drawn nor blocking.
    Zone,
}

/// A point entity's box about its origin, in file units.
#[derive(Clone, Copy)]
pub struct Hull {
    pub min: DVec3,
    pub max: DVec3,
    /// It is raised by the first length, and then drops to a floor within the second.
    pub drop: Option<[f64; 2]>,
}

impl Hull {
    pub const fn square(half_width: f64, bottom: f64, top: f64) -> Self {
        Self {
            min: DVec3::new(-half_width, -half_width, bottom),
            max: DVec3::new(half_width, half_width, top),
            drop: None,
        }
    }

    pub const fn dropped(self, raise: f64, reach: f64) -> Self {
        Self { drop: Some([raise, reach]), ..self }
    }
}

/// A name that an entity fires or removes.
#[derive(Clone, Copy)]
pub struct Aim<'a> {
    pub name: &'a str,
    pub line: usize,
    pub removes: bool,
    /// In seconds.
    pub delay: f64,
}

pub trait Lore {
    fn naming(&self) -> Naming {
        Naming::Marks
    }

    /// The box of a standing player.
    fn player(&self) -> Hull {
        Hull::square(16.0, -24.0, 32.0)
    }

    fn exists(&self, entity: &Entity, skill: u8, deathmatch: bool) -> bool {
        match deathmatch {
            true => !entity.has_flag(NOT_IN_DEATHMATCH) && !entity.class.starts_with("monster_"),
            false => !entity.has_flag(NOT_ON_SKILL[usize::from(skill).min(2)]),
        }
    }

    /// Whether the game takes this start before others of its class.
    fn prefers_start(&self, _start: &Entity) -> bool {
        true
    }

    fn presence(&self, entity: &Entity) -> Presence {
        usual_presence(entity)
    }

    /// From 0, which is not drawn, to below 1.
    fn opacity(&self, entity: &Entity) -> Option<f64> {
        entity.number("alpha").filter(|alpha| (0.0..1.0).contains(alpha))
    }

    /// The box of a monster, an item or a prop.
    fn hull(&self, entity: &Entity) -> Option<Hull>;

    /// What it removes, and then what it fires.
    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<Aim<'a>> {
        usual_aims(entity, &[])
    }

    /// Whether the game itself looks for this name, or fires it.
    fn knows_name(&self, _name: &str) -> bool {
        false
    }

    /// In file units a second squared, if this level has its own.
    fn gravity(&self, world: &Entity, _file_stem: &str) -> Option<f64> {
        world.number("gravity")
    }

    /// How far above an entity's origin the compiler starts its search for a leak, in file units.
    fn leak_test_lift(&self) -> f64 {
        1.0
    }
}

pub fn usual_presence(entity: &Entity) -> Presence {
    match entity.class.as_str() {
        "func_water" => Presence::Liquid(None),
        "func_ladder" | "trigger_ladder" => Presence::Ladder,
        class if class.contains("illusionary") => Presence::Illusion,
        class if UNSEEN_CLASSES.contains(&class) => Presence::Zone,
        class if class.starts_with("trigger_") || class.starts_with("info_") => Presence::Zone,
        _ => Presence::Solid,
    }
}

/// `killtarget`, `target` and its numbered kin, and then `more_keys`.
pub fn usual_aims<'a>(entity: &Entity<'a>, more_keys: &[&str]) -> Vec<Aim<'a>> {
    let delay = entity.number("delay").unwrap_or(0.0).max(0.0);
    let aim = |key: &&str| {
        let (name, line) = entity.find(key)?;
        Some(Aim { name, line, removes: *key == "killtarget", delay })
    };
    ["killtarget"].iter().chain(&TARGET_KEYS).chain(more_keys).filter_map(aim).collect()
}
