//! Entities that are in the file but not in the level.

use std::collections::{HashMap, HashSet};

use super::contents::Game;
use super::entity::Entity;

const NOT_ON_NORMAL_SKILL: u32 = 512;

/// Drops what is not there on normal skill, and TrenchBroom's omitted layers with all that is in them.
pub fn drop_omitted(entities: &mut Vec<Entity>, game: Game) {
    fn parents<'a>(entity: &Entity<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        [entity.get("_tb_layer"), entity.get("_tb_group")].into_iter().flatten()
    }
    let omits = |entity: &Entity| entity.get("_tb_layer_omit_from_export") == Some("1");
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for entity in entities.iter() {
        parents(entity)
            .for_each(|parent| children.entry(parent).or_default().extend(entity.get("_tb_id")));
    }
    let mut pending: Vec<_> = entities
        .iter()
        .filter(|entity| omits(entity))
        .filter_map(|entity| entity.get("_tb_id"))
        .collect();
    let mut omitted = HashSet::new();
    while let Some(id) = pending.pop() {
        omitted.insert(id);
        pending.extend(children.remove(id).unwrap_or_default());
    }
    // The default layer is the worldspawn's own brushes, and every entity that is in no other.
    let omits_default =
        entities.iter().any(|entity| entity.class() == "worldspawn" && omits(entity));
    entities.retain_mut(|entity| {
        let class = entity.class();
        if class == "worldspawn" {
            if omits_default {
                (entity.brushes, entity.patches) = Default::default();
            }
            return true;
        }
        let compiled_in =
            class == "func_group" || class.starts_with("func_detail") || class.starts_with("light");
        let other_skill =
            game != Game::Quake3 && !compiled_in && entity.has_flag(NOT_ON_NORMAL_SKILL);
        let in_default =
            parents(entity).next().is_none() && entity.get("_tb_type") != Some("_tb_layer");
        !(other_skill
            || omits(entity)
            || parents(entity).any(|parent| omitted.contains(parent))
            || (omits_default && in_default))
    });
}
