//! Quake 3's entities. Lengths are file units.

use super::lore::{Hull, Lore};
use crate::level::map::contents::Naming;
use crate::level::map::entity::Entity;

const INITIAL: u32 = 1;
const SUSPENDED: u32 = 1;

pub struct Quake3;

impl Lore for Quake3 {
    fn naming(&self) -> Naming {
        Naming::Shaders
    }

    fn player(&self) -> Hull {
        Hull::square(15.0, -24.0, 32.0)
    }

    /// Alone or in deathmatch, the game is a free for all.
    fn exists(&self, entity: &Entity, _skill: u8, deathmatch: bool) -> bool {
        let mode = if deathmatch { "ffa" } else { "single" };
        entity.number("notfree").is_none()
            && (deathmatch || entity.number("notsingle").is_none())
            && entity.get("gametype").is_none_or(|modes| modes.contains(mode))
    }

    fn prefers_start(&self, start: &Entity) -> bool {
        start.has_flag(INITIAL)
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let ("item" | "weapon" | "ammo" | "holdable", _) = entity.class.split_once('_')? else {
            return None;
        };
        let item = Hull::square(15.0, -15.0, 15.0);
        Some(if entity.has_flag(SUSPENDED) { item } else { item.dropped(0.0, 4096.0) })
    }
}
