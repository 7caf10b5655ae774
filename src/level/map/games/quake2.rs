//! Quake 2's entities. Lengths are file units.

use super::lore::{Aim, Hull, Lore, usual_aims};
use crate::level::map::contents::Naming;
use crate::level::map::entity::Entity;

pub struct Quake2;

impl Lore for Quake2 {
    fn naming(&self) -> Naming {
        Naming::Flags
    }

    /// A named start is for a player who comes from another level.
    fn prefers_start(&self, start: &Entity) -> bool {
        !start.is_named()
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let walker = match entity.class.split_once('_')? {
            ("item" | "weapon" | "ammo" | "key", _) => {
                return Some(Hull::square(15.0, -15.0, 15.0).dropped(0.0, 128.0));
            }
            ("misc", "teleporter" | "teleporter_dest") => {
                return Some(Hull::square(32.0, -24.0, -16.0));
            }
            ("misc", "explobox") => Hull::square(16.0, 0.0, 40.0),
            ("monster", "flyer" | "floater" | "hover" | "flipper") => return Some(self.player()),
            ("monster", "boss2") => return Some(Hull::square(56.0, 0.0, 80.0)),
            ("monster", "gladiator") => Hull::square(32.0, -24.0, 64.0),
            ("monster", "tank" | "tank_commander") => Hull::square(32.0, -16.0, 72.0),
            ("monster", "supertank") => Hull::square(64.0, 0.0, 112.0),
            ("monster", "jorg") => Hull::square(80.0, 0.0, 140.0),
            ("monster", "chick") => Hull::square(16.0, 0.0, 56.0),
            ("monster", _) => self.player(),
            _ => return None,
        };
        Some(walker.dropped(1.0, 256.0))
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<Aim<'a>> {
        usual_aims(entity, &["deathtarget", "pathtarget"])
    }
}
