//! The findings that take no search: leaks, wiring, and starts with no room.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};

use super::examiner::Examiner;
use super::report::{Finding, FindingKind};
use super::rig::Abandoned;
use super::search::Search;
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

impl Examiner<'_> {
    /// A teleporter that no body came to may be for monsters, which can be smaller.
    pub fn cramped_starts(&mut self, search: &Search) -> Result<Vec<Finding>, Abandoned> {
        let level = &self.stage.level;
        let takes_players = |thing: &&Thing| {
            thing.machine.is_some_and(|number| match &level.machines[number].kind {
                Kind::Teleporter { zone, .. } => zone.volumes.is_empty() || search.sighted[number],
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
                && !self.has_room(pose.feet)?
            {
                let text = format!("{} has no room for the body", self.name_and_place(thing));
                findings.push(Finding::about(FindingKind::Start, thing, text));
            }
        }
        Ok(findings)
    }

    fn has_room(&mut self, feet: DVec3) -> Result<bool, Abandoned> {
        let (mut game, settings) = (self.first.clone(), *self.first.settings());
        let is_buried =
            self.stage.solids().contain(feet + DVec3::Y * settings.height.midpoint(settings.step));
        self.rig.with_bench(|scene, bench| {
            game.prepare(scene, &mut bench.work, game.space_around(feet, DVec3::ZERO))?;
            let eased = room::eased(&mut game.collider(scene, &mut bench.work), feet);
            let is_near =
                |eased: DVec3| eased.xz().distance(feet.xz()) <= NUDGE_CELLS * settings.cell;
            Ok(!is_buried && eased.is_some_and(is_near))
        })
    }
}
