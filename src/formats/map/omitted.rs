//! Entities that are in the file but not in the level.

use std::collections::{HashMap, HashSet};

use super::entity::Entity;

/// Drops TrenchBroom's omitted layers, with all that is in them, and the brushes that compilers omit.
pub fn drop_omitted(entities: &mut Vec<Entity>) {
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
    let omits_default = entities.iter().any(|entity| entity.class == "worldspawn" && omits(entity));
    entities.retain_mut(|entity| {
        if entity.number("_omitbrushes").is_some() {
            entity.brushes.clear();
            entity.patches.clear();
        }
        if entity.class == "worldspawn" {
            if omits_default {
                entity.brushes.clear();
                entity.patches.clear();
            }
            return true;
        }
        let in_default =
            parents(entity).next().is_none() && entity.get("_tb_type") != Some("_tb_layer");
        !(omits(entity)
            || parents(entity).any(|parent| omitted.contains(parent))
            || (omits_default && in_default))
    });
}
