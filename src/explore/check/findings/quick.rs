//! The findings that take no search: leaks, wiring, and starts with no room.

use super::unreached::name_and_place;
use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};

use super::report::{Finding, FindingKind};
use crate::explore::check::search::Cancelled;
use crate::explore::check::search::{Search, Searcher};
use crate::games::leak;
use crate::games::leak::Sealing;
use crate::games::machine::{Category, Kind, Thing};
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::settings::Engine;
use crate::walk::room;

/// A body that must be moved by more than this many cells has no room: the layers round a wall by one.
const NUDGE_CELLS: f64 = 2.0;

pub struct LeakTest {
    /// With the way to the void, in the file's units and axes.
    pub finding: Option<(Finding, Vec<DVec3>)>,
    pub is_decided: bool,
}

pub fn leak(level: &Level) -> LeakTest {
    let shell = &level.scenario.shell;
    let sealing = match level.scenario.engine {
        Engine::Generic => Sealing::Uninhabited,
        _ => leak::test(shell),
    };
    let is_decided = !matches!(sealing, Sealing::Undecided);
    let Sealing::Leaks(leak::Leak { occupant, path }) = sealing else {
        return LeakTest { finding: None, is_decided };
    };
    let units = FileUnits::of(level);
    // The path's last corner is out in the void, and the one before it is where it gets out.
    let gap = shell.from_file * path[if path.len() > 2 { path.len() - 2 } else { 0 }];
    let (name, from) = (&occupant.classname, units.place(occupant.at));
    let way = match path[..] {
        [_, void] => format!("in a straight line to ({})", units.place(shell.from_file * void)),
        _ => format!("by way of ({})", units.place(gap)),
    };
    let text = format!("the map is not sealed: the void is reached from {name} at ({from}), {way}");
    let finding = Finding {
        entity: Some(occupant.entity),
        line: Some(occupant.line),
        ..Finding::at(FindingKind::Leak, gap, text)
    };
    LeakTest { finding: Some((finding, path)), is_decided }
}

pub fn wiring(level: &Level) -> impl Iterator<Item = Finding> {
    level.scenario.faults.iter().map(|fault| Finding {
        entity: Some(fault.entity),
        line: Some(fault.line),
        ..Finding::at(FindingKind::Wiring, fault.at, fault.text.clone())
    })
}

/// A teleporter that no body came to may be for monsters, which can be smaller.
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
    for (place, thing) in things.iter().enumerate() {
        let is_used = thing.category == Category::Start || destinations.contains(&place);
        if let Some(pose) = thing.pose.filter(|_| is_used)
            && !has_room(searcher, pose.feet)?
        {
            let text = format!("{} has no room for the body", name_and_place(searcher, thing));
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
        game.prepare(scene, &mut worker.work, game.space_around(feet, DVec3::ZERO))?;
        let eased = room::eased(&mut game.collider(scene, &mut worker.work), feet);
        let is_near = |eased: DVec3| eased.xz().distance(feet.xz()) <= NUDGE_CELLS * settings.cell;
        Ok(!is_buried && eased.is_some_and(is_near))
    })
}
