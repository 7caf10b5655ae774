//! Which exits, items, secrets and starts were reached, and which starts have no room.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};

use super::report::{Finding, FindingKind, Landmark};
use super::wording::name_and_place;
use crate::explore::check::bot::Act;
use crate::explore::check::search::{Cancelled, Search, Searcher};
use crate::games::machine::{Category, Kind, Machine, Thing};
use crate::level::Level;
use crate::walk::room;

/// In cells: a start has no room if the body must be moved farther to fit. The layers round a wall
/// by up to one cell, so a start against a wall needs some.
const NUDGE_CELLS: f64 = 2.0;

/// In body widths: a body that has been this near a start has reached it.
const AT_START: f64 = 1.2;

/// The entity and the vertex of each start that the search came to.
pub fn starts(searcher: &mut Searcher, search: &Search) -> Result<Vec<(usize, usize)>, Cancelled> {
    let (abilities, roles, mut reached) = (&search.abilities, searcher.roles, Vec::new());
    for start in searcher.stage.level.scenario.things_of(Category::Start) {
        let Some(pose) = start.pose else { continue };
        let landing = searcher.workers.with_worker(|scene, worker| {
            let mut game = searcher.first.clone();
            game.drop_at(scene, &mut worker.work, pose.feet)?;
            worker.bot(scene, roles, abilities, &mut game).perform(Act::Settle.in_place())?;
            Ok(worker.log.trail[worker.log.trail.len() - 1])
        })?;
        let distance = |feet: DVec3| feet.distance(landing);
        let vertex = search.graph.nearest(distance).filter(|&vertex| {
            distance(search.graph.vertices[vertex].feet) < abilities.width * AT_START
        });
        reached.extend(vertex.map(|vertex| (start.entity, vertex)));
    }
    Ok(reached)
}

/// The exits, items, secrets and starts.
pub fn list(level: &Level, is_reached: impl Fn(&Thing) -> bool) -> [Vec<Landmark>; 4] {
    let machine_of = |thing: &Thing| thing.machine.map(|number| &level.machines[number]);
    let landmark = |thing: &Thing| Landmark {
        entity: thing.entity,
        line: thing.line,
        classname: thing.classname.to_string(),
        pos: thing.at.into(),
        reached: is_reached(thing),
        back: machine_of(thing).filter(|it| matches!(it.kind, Kind::Exit { .. })).map(|_| false),
    };
    let those = |test: &dyn Fn(&Thing, Option<&Machine>) -> bool| {
        level
            .scenario
            .things
            .iter()
            .filter(|thing| test(thing, machine_of(thing)))
            .map(landmark)
            .collect()
    };
    [
        those(&|_, machine| {
            machine.is_some_and(|machine| matches!(machine.kind, Kind::Exit { .. }))
        }),
        those(&|thing, _| {
            matches!(thing.category, Category::Key | Category::Weapon | Category::Item)
        }),
        those(&|_, machine| machine.is_some_and(|machine| machine.is_secret)),
        those(&|thing, _| thing.category == Category::Start),
    ]
}

/// The starts and teleporters' destinations that have no room for the body. A teleporter that the
/// search never took is skipped: it may be for monsters, which can be smaller.
pub fn cramped_starts(searcher: &mut Searcher, search: &Search) -> Result<Vec<Finding>, Cancelled> {
    let level = &searcher.stage.level;
    let takes_players = |thing: &&Thing| {
        thing.machine.is_some_and(|number| match &level.machines[number].kind {
            Kind::Teleporter { zone, .. } => zone.volumes.is_empty() || search.reached[number],
            _ => false,
        })
    };
    let things = &level.scenario.things;
    let destinations =
        BTreeSet::from_iter(things.iter().filter(takes_players).flat_map(Thing::targets));
    let mut findings = Vec::new();
    for (index, thing) in things.iter().enumerate() {
        let is_used = thing.category == Category::Start || destinations.contains(&index);
        if let Some(pose) = thing.pose.filter(|_| is_used)
            && !has_room(searcher, pose.feet)?
        {
            let text = format!("{} has no room for the body", name_and_place(level, thing));
            findings.push(Finding::about(FindingKind::Start, thing, text));
        }
    }
    Ok(findings)
}

fn has_room(searcher: &mut Searcher, feet: DVec3) -> Result<bool, Cancelled> {
    let (mut game, settings) = (searcher.first.clone(), *searcher.first.settings());
    let is_buried =
        searcher.stage.solids().contain(feet + DVec3::Y * settings.height.midpoint(settings.step));
    searcher.workers.with_worker(|scene, worker| {
        game.prepare(scene, &mut worker.work, game.walker.space_around(feet, DVec3::ZERO))?;
        let eased = room::eased(&mut game.collider(scene, &mut worker.work), feet);
        let is_near = |eased: DVec3| eased.xz().distance(feet.xz()) <= NUDGE_CELLS * settings.cell;
        Ok(!is_buried && eased.is_some_and(is_near))
    })
}
