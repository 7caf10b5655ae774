//! Quake's entities. Lengths are file units.

use glam::DVec3;

use super::lore::{Hull, Lore};
use crate::level::map::entity::Entity;

const CRUCIFIED: u32 = 1;
/// The game knows Ziggurat Vertigo by its file's name.
const LOW_GRAVITY_MAP: (&str, f64) = ("e1m8", 100.0);

pub struct Quake;

impl Lore for Quake {
    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let from_corner =
            |top| Hull { min: DVec3::ZERO, max: DVec3::new(32.0, 32.0, top), drop: None };
        let item = match entity.class.as_str() {
            "item_health" | "item_shells" | "item_spikes" | "item_rockets" | "item_cells"
            | "item_weapon" => from_corner(56.0),
            "misc_explobox" | "misc_explobox2" => {
                return Some(from_corner(64.0).dropped(2.0, 256.0));
            }
            class if class.starts_with("weapon_") || class.starts_with("item_armor") => {
                Hull::square(16.0, 0.0, 56.0)
            }
            class if class.starts_with("item_") => self.player(),
            class => return Some(monster_hull(class.strip_prefix("monster_")?, entity)),
        };
        Some(item.dropped(6.0, 256.0))
    }

    fn knows_name(&self, name: &str) -> bool {
        name == "lightning"
    }

    fn gravity(&self, _world: &Entity, file_stem: &str) -> Option<f64> {
        file_stem.eq_ignore_ascii_case(LOW_GRAVITY_MAP.0).then_some(LOW_GRAVITY_MAP.1)
    }

    fn leak_test_lift(&self) -> f64 {
        0.0
    }
}

fn monster_hull(kind: &str, entity: &Entity) -> Hull {
    let small = Hull::square(16.0, -24.0, 40.0);
    let walker = match kind {
        "wizard" => return small,
        "zombie" if entity.has_flag(CRUCIFIED) => return small,
        "fish" => return Hull::square(16.0, -24.0, 24.0),
        "boss" | "oldone" => return Hull::square(128.0, -24.0, 256.0),
        "dog" => Hull::square(32.0, -24.0, 40.0),
        "ogre" | "ogre_marksman" | "demon1" | "shambler" | "shalrath" => {
            Hull::square(32.0, -24.0, 64.0)
        }
        _ => small,
    };
    walker.dropped(1.0, 256.0)
}
