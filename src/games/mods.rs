//! Telling that a map is for a mod, or for a relative of its game, whose rules are unknown.

use std::collections::BTreeSet;

use glam::DVec3;

use super::classes::KnownClasses;
use super::definition::GameDef;
use super::detect;
use super::machine::{Mistake, MistakeKind, Scenario};
use crate::error::quoted;
use crate::formats::map::entity::{Entity, plain};
use crate::settings::Engine;

/// The games' own folders, which TrenchBroom lists among the mods.
const OWN_FOLDERS: [&str; 4] = ["id1", "baseq2", "baseq3", "valve"];
/// A map for Quake is for a mod if it has this many classes that no game has. The other games have
/// more classes than zwalk lists.
const STRANGE_CLASSES: usize = 3;

/// If the map is for a mod, marks the scenario so, and adds a note that tells of it.
pub fn recognise(text: &str, entities: &[Entity], game: &dyn GameDef, scenario: &mut Scenario) {
    let world = entities.iter().find(|entity| entity.class == "worldspawn");
    let Some(world) = world.filter(|_| scenario.engine != Engine::Generic) else { return };
    let other_game = detect::unknown_game(text)
        .map(|name| (format!("is for the game {}", quoted(&plain(name))), world.line));
    let named_mod = || {
        let (folders, line) = world.find("_tb_mod")?;
        let is_mod =
            |name: &&str| !name.is_empty() && !OWN_FOLDERS.contains(&&*name.to_lowercase());
        let name = plain(folders.split(';').map(str::trim).find(is_mod)?);
        Some((format!("is for the mod {}", quoted(&name)), line))
    };
    let unnamed_mod = || {
        let mut known = KnownClasses::of(game);
        let classes = BTreeSet::from_iter(entities.iter().map(|entity| entity.class.as_str()));
        let mut strange = classes.into_iter().filter(|class| {
            !known.has(class) && !known.is_harmless(class) && known.meant_by(class).is_none()
        });
        let class =
            strange.nth(STRANGE_CLASSES - 1).filter(|_| scenario.engine == Engine::Quake)?;
        Some((format!("has classes of a mod, such as {}", quoted(&plain(class))), world.line))
    };
    let Some((what, line)) = other_game.or_else(named_mod).or_else(unnamed_mod) else { return };
    scenario.faults.push(Mistake {
        kind: MistakeKind::Entity,
        is_note: true,
        is_repeat: false,
        may_be_harmless: false,
        entity: world.index,
        line,
        at: DVec3::ZERO,
        text: format!(
            "the map {what}; its rules are unknown, and may differ from those that were used"
        ),
    });
    scenario.is_for_mod = true;
}
