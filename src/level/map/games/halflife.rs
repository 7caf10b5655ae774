//! Half-Life's entities. Lengths are file units.

use super::lore::{Aim, Hull, Lore, NOT_IN_DEATHMATCH, Presence, usual_aims, usual_presence};
use crate::level::machine::Fluid;
use crate::level::map::entity::Entity;
use crate::level::text;

const DOOR_NOT_SOLID: u32 = 8;
const SPINNER_NOT_SOLID: u32 = 64;
/// The render modes that blend by `renderamt`. Mode 4 only cuts holes.
const BLENDED_MODES: [f64; 4] = [1.0, 2.0, 3.0, 5.0];
/// The keys of a `multi_manager` that are not names to fire.
const MANAGER_KEYS: [&str; 7] =
    ["classname", "targetname", "origin", "angle", "angles", "spawnflags", "wait"];

pub struct HalfLife;

impl Lore for HalfLife {
    fn player(&self) -> Hull {
        Hull::square(16.0, -36.0, 36.0)
    }

    fn exists(&self, entity: &Entity, _skill: u8, deathmatch: bool) -> bool {
        !(deathmatch && entity.has_flag(NOT_IN_DEATHMATCH))
    }

    fn presence(&self, entity: &Entity) -> Presence {
        match (entity.class.as_str(), entity.number("skin").map(|skin| skin as i32)) {
            (_, Some(-3)) => Presence::Liquid(Some(Fluid::Water)),
            (_, Some(-4)) => Presence::Liquid(Some(Fluid::Slime)),
            (_, Some(-5)) => Presence::Liquid(Some(Fluid::Lava)),
            ("func_door" | "func_door_rotating", _) if entity.has_flag(DOOR_NOT_SOLID) => {
                Presence::Illusion
            }
            ("func_rotating", _) if entity.has_flag(SPINNER_NOT_SOLID) => Presence::Illusion,
            _ => usual_presence(entity),
        }
    }

    fn opacity(&self, entity: &Entity) -> Option<f64> {
        let blends = BLENDED_MODES.contains(&entity.number("rendermode")?);
        let opacity = entity.number("renderamt").unwrap_or(0.0).max(0.0) / 255.0;
        (blends && opacity < 1.0).then_some(opacity)
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let walker = match entity.class.split_once('_')? {
            ("item" | "weapon" | "ammo", _) => Hull::square(16.0, 0.0, 16.0),
            ("monster", "barnacle") => return Some(Hull::square(16.0, -32.0, 0.0)),
            ("monster", "ichthyosaur") => return Some(Hull::square(32.0, -32.0, 32.0)),
            ("monster", "alien_controller") => return Some(Hull::square(32.0, 0.0, 64.0)),
            ("monster", "headcrab") => Hull::square(12.0, 0.0, 24.0),
            ("monster", "houndeye") => Hull::square(16.0, 0.0, 36.0),
            ("monster", "bullchicken" | "alien_grunt" | "gargantua" | "bigmomma") => {
                Hull::square(32.0, 0.0, 64.0)
            }
            ("monster", _) => Hull::square(16.0, 0.0, 72.0),
            _ => return None,
        };
        Some(walker.dropped(1.0, 256.0))
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<Aim<'a>> {
        match entity.class.as_str() {
            "multi_manager" => managed(entity),
            "path_corner" | "path_track" => usual_aims(entity, &["message"]),
            _ => usual_aims(entity, &["triggertarget"]),
        }
    }

    fn knows_name(&self, name: &str) -> bool {
        name.starts_with("game_player")
    }
}

/// Each key of a `multi_manager` is a name, with its delay. Editors number repeats, as `door#1`.
fn managed<'a>(manager: &Entity<'a>) -> Vec<Aim<'a>> {
    let is_name = |key: &str| !key.starts_with('_') && !MANAGER_KEYS.contains(&key);
    let aim = |&(key, delay, line): &(&'a str, &str, usize)| Aim {
        name: key.split_once('#').map_or(key, |parts| parts.0),
        line,
        removes: false,
        delay: text::number(delay.trim()).unwrap_or(0.0).max(0.0),
    };
    manager.keys.iter().filter(|entry| is_name(entry.0)).map(aim).collect()
}
