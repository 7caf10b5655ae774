//! Which exits, items, secrets and starts were reached.

use glam::DVec3;

use super::report::Landmark;
use crate::explore::check::bot::{Act, Bot};
use crate::explore::check::search::Cancelled;
use crate::explore::check::search::{Search, Searcher};
use crate::games::machine::{Category, Kind, Machine, Thing};

/// In body widths: a body that has been this near a start has reached it.
const AT_START: f64 = 1.2;

/// The entity of each start that the search came to, and its site.
pub fn starts(searcher: &mut Searcher, search: &Search) -> Result<Vec<(usize, usize)>, Cancelled> {
    let (abilities, roles, mut reached) = (&search.abilities, searcher.roles, Vec::new());
    for start in searcher.stage.level.scenario.things_of(Category::Start) {
        let Some(pose) = start.pose else { continue };
        let landing = searcher.workers.with_worker(|scene, worker| {
            let (mut game, work, log) = (searcher.first.clone(), &mut worker.work, &mut worker.log);
            game.drop_at(scene, work, pose.feet)?;
            Bot { scene, abilities, roles, game: &mut game, work, log, route: None }
                .perform(Act::Settle.in_place())?;
            Ok(log.trail[log.trail.len() - 1])
        })?;
        let distance = |feet: DVec3| feet.distance(landing);
        let site = search
            .graph
            .nearest(distance)
            .filter(|&site| distance(search.graph.sites[site].feet) < abilities.width * AT_START);
        reached.extend(site.map(|site| (start.entity, site)));
    }
    Ok(reached)
}

/// The exits, items, secrets and starts.
pub fn list(searcher: &Searcher, search: &Search, starts: &[(usize, usize)]) -> [Vec<Landmark>; 4] {
    let level = &searcher.stage.level;
    let machine_of = |thing: &Thing| thing.machine.map(|number| &level.machines[number]);
    let landmark = |thing: &Thing| Landmark {
        entity: thing.entity,
        line: thing.line,
        classname: thing.classname.to_string(),
        pos: thing.at.into(),
        reached: match thing.category {
            Category::Start => starts.iter().any(|start| start.0 == thing.entity),
            _ => thing.machine.is_some_and(|number| search.reached[number]),
        },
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
