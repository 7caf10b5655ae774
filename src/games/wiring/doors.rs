//! Joining leaves into doors.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use crate::games::machine::{Keys, Role};
use crate::games::spawn::blueprint::{Blueprint, Joins};
use crate::geometry::Bounds;

/// In metres: leaves this close count as touching, whatever the rounding.
const TOUCHING: f64 = 1e-4;

/// Gives every mover its leaves, and every door its lock and the zone in which its game opens it.
pub fn join(blueprints: &mut [Blueprint]) {
    let mut touching = Vec::new();
    let mut teams: HashMap<String, Vec<usize>> = HashMap::new();
    let mut groups = Vec::new();
    for (number, blueprint) in blueprints.iter().enumerate() {
        match (&blueprint.joins, blueprint.machine.mover()) {
            (_, None) => {}
            (Joins::Touching, Some(leaf)) => touching.push((number, leaf.bounds)),
            (Joins::Team(name), _) => teams.entry(name.clone()).or_default().push(number),
            (Joins::None, _) => groups.push(vec![number]),
        }
    }
    for leaves in groups.into_iter().chain(teams.into_values()).chain(touching_groups(touching)) {
        make_one(blueprints, leaves.into());
    }
}

/// Groups the boxes that touch, directly or through others.
fn touching_groups(mut loose: Vec<(usize, Bounds)>) -> Vec<Vec<usize>> {
    let mut groups = Vec::new();
    while !loose.is_empty() {
        let mut group = vec![loose.remove(0)];
        let mut next = 0;
        while let Some(&(_, leaf)) = group.get(next) {
            let around = leaf.grown(DVec3::splat(2.0 * TOUCHING));
            group.extend(loose.extract_if(.., |other| around.touches(other.1)));
            next += 1;
        }
        groups.push(group.into_iter().map(|leaf| leaf.0).collect());
    }
    groups
}

fn make_one(blueprints: &mut [Blueprint], leaves: Arc<[usize]>) {
    let members = || leaves.iter().map(|&leaf| &blueprints[leaf]);
    let doors = members().filter_map(Blueprint::door);
    let all_locks = members().fold(Keys::NONE, |all, leaf| all.with(leaf.machine.lock()));
    let bounds = doors.fold(Bounds::EMPTY, |all, door| all.union(door.bounds));
    // If one leaf does not open to an approach, because of a name, health or a lock, none does.
    let margin =
        members().map(|leaf| leaf.opens_within).reduce(|first, other| other.and(first)).flatten();
    let message = members().find_map(|leaf| leaf.machine.message.clone());
    for &leaf in leaves.iter() {
        let blueprint = &mut blueprints[leaf];
        blueprint.opens_within = margin;
        blueprint.machine.message = blueprint.machine.message.take().or_else(|| message.clone());
        let Some(mover) = blueprint.mover_mut() else { continue };
        mover.leaves = leaves.clone();
        if let Role::Door { lock, .. } = &mut mover.role {
            *lock = all_locks;
            mover.approach.game =
                margin.filter(|_| leaf == leaves[0]).map(|margin| bounds.grown(margin));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_join_through_one_another_in_any_order() {
        let leaf = |(number, x)| (number, Bounds::around(DVec3::X * x, DVec3::splat(0.5)));
        let leaves = [0.0, 9.0, 2.0, 1.0, 10.0, 3.1].into_iter().enumerate().map(leaf).collect();
        assert_eq!(touching_groups(leaves), [vec![0, 3, 2], vec![1, 4], vec![5]]);
    }
}
