//! Soft locks: something that the player can do, after which no exit can be reached.
//!
//! The bot does each suspect thing by its shortest way. Then `escape` looks for an exit from there.

use std::collections::BTreeSet;

use glam::DVec3;

use super::doors::root_cause;
use super::escape::{EscapeTest, wait_for_doors};
use super::report::{Finding, FindingKind, Report};
use super::wording::{machine_in_full, thing_of};
use crate::explore::check::bot::{End, MachineRole, Posture};
use crate::explore::check::search::{
    Cancelled, Edge, Needs, NodeId, Outcome, PlaceVertex, Query, Replay, Search, Searcher,
    reached_from, swept, ways_to, ways_to_place,
};
use crate::games::machine::{Kind, Mover};
use crate::geometry::Bounds;
use crate::level::units::FileUnits;
use crate::play::Game;

/// In a level of fewer places than this, every risky change is tried. That would take too long in a
/// larger level, so there a change must waste a key, seem to cut the way to the exit, or never have
/// been followed by an exit.
const SMALL_LEVEL: usize = 2500;
/// In body widths: the body waits at least this far from a timed door, so as not to hold it open.
const CLEAR_OF_DOOR: f64 = 1.5;

/// Something that cannot be undone.
#[derive(Clone, Copy)]
enum Suspect {
    /// This machine changes for good.
    Change(usize),
    /// This timed door shuts behind the body.
    TimedDoor(usize),
    /// The body goes somewhere from which it cannot get back to this machine.
    LeftBehind(usize),
}

pub fn report_soft_locks(
    searcher: &mut Searcher,
    escape: &EscapeTest,
    report: &mut Report,
) -> Result<(), Cancelled> {
    searcher.workers.doing = "looking for soft locks";
    let EscapeTest { search, needs, is_needed: Some(is_needed), .. } = escape else {
        return Ok(());
    };
    let level = &searcher.stage.level;
    let mut suspects = changes(searcher, search, needs, is_needed);
    suspects.extend(timed_doors(searcher, escape)?);
    suspects.extend(left_behind(searcher, search, needs, is_needed));
    suspects.retain(|suspect| !escape.is_in_trap[search.vertex_of(suspect.0)]);
    suspects.sort_by_key(|suspect| suspect.0);
    let (mut blamed, mut reported) = (BTreeSet::new(), BTreeSet::new());
    for (node, suspect) in suspects {
        if !escape.may_go_on(searcher, report, FindingKind::SoftLock) {
            break;
        }
        let way = shortest_way_to(searcher, search, node, suspect)?;
        if blamed.iter().any(|&machine| way.1.machinery.stays_changed(level, machine)) {
            continue;
        }
        let is_known =
            |vertex| !matches!(suspect, Suspect::Change(_)) && reported.contains(&vertex);
        let Some(lock) = escape.dead_end(searcher, way, &Outcome::is_exit, is_known)? else {
            continue;
        };
        match suspect {
            Suspect::Change(machine) => _ = blamed.insert(machine),
            _ => reported.extend(lock.vertices_in(search)),
        }
        let (finding, is_note) =
            (describe(searcher, &lock.game, suspect), lock.may_have_help(searcher));
        report.add(Finding { replay: Some(lock.way_in), ..finding }, is_note);
    }
    Ok(())
}

fn is_small(search: &Search) -> bool {
    search.graph.vertices.len() < SMALL_LEVEL
}

/// The risky changes that are worth testing, each with the node that first made it.
fn changes(
    searcher: &Searcher,
    search: &Search,
    needs: &Needs,
    is_needed: &[bool],
) -> Vec<(NodeId, Suspect)> {
    let machines = &searcher.stage.level.machines;
    let is_suspect = |&(&number, &node): &(&usize, &NodeId)| {
        let change = Change { searcher, search, needs, is_needed, number, node };
        searcher.roles.is_risky[number]
            && machines[number].mover().is_none_or(|door| door.leaves[0] == number)
            && (is_small(search) || change.looks_harmful())
    };
    let changes = search.changed_at.iter().filter(is_suspect);
    changes.map(|(&machine, &node)| (node, Suspect::Change(machine))).collect()
}

/// A lasting change of machine `number`, first made at `node`, judged by the graph alone.
struct Change<'a> {
    searcher: &'a Searcher<'a>,
    search: &'a Search<'a>,
    needs: &'a Needs<'a>,
    is_needed: &'a [bool],
    number: usize,
    node: NodeId,
}

impl Change<'_> {
    fn looks_harmful(&self) -> bool {
        let &Self { searcher, search, is_needed, number, .. } = self;
        let (machines, machine) =
            (&searcher.stage.level.machines, &searcher.stage.level.machines[number]);
        // After a search that stopped at its limit, the lack of an exit shows nothing.
        let had_no_exit = searcher.is_complete && !search.has_exit_after(number);
        let wastes_key = !machine.lock().is_empty() && !is_needed[number];
        // A timed door that nothing else fires will shut again, and then for good.
        let shuts_for_good = |door: usize| {
            let timed = &machines[door];
            is_needed[door]
                && timed.is_door()
                && !timed.fires_once()
                && searcher.stage.level.wiring.most_firings(door) == 1
        };
        let is_needed_door = is_needed[number] && machine.is_door() && machine.fires_once();
        had_no_exit
            || wastes_key
            || machine.targets().any(shuts_for_good)
            || (is_needed_door && machine.mover().is_some_and(|door| self.moves_into_way(door)))
    }

    /// Whether the door, by moving, blocks a way or takes away a floor that is still needed.
    fn moves_into_way(&self, door: &Mover) -> bool {
        let Search { graph, abilities, .. } = self.search;
        let since = graph.first_motions.get(&self.number).map_or(u32::MAX, |motion| motion.order);
        let [start, end] =
            [0, door.stops.len() - 1].map(|stop| door.bounds.shifted(door.offset_at(stop)));
        // A body can step onto the door, so the top step of its box blocks nothing.
        let end = end.grown(DVec3::NEG_Y * abilities.step);
        self.cuts_off(|from, edge| {
            let feet = graph.vertices[edge.to as usize].feet;
            let is_on_top = (feet.y - start.max.y).abs() < abilities.cell
                && start.holds(feet.with_y(start.max.y));
            edge.order < since && (is_on_top || self.crosses(from, edge, end))
        })
    }

    /// Whether, without the edges that are `is_cut`, no way leads on to an exit, or to a machine
    /// that is still needed.
    fn cuts_off(&self, is_cut: impl Fn(&PlaceVertex, &Edge) -> bool) -> bool {
        let &Self { searcher, search, needs, is_needed, number, node } = self;
        let (graph, here) = (&search.graph, search.vertex_of(node));
        let before = reached_from([here], &graph.forward(|_, _| true));
        let after = reached_from([here], &graph.forward(|from, edge| !is_cut(from, edge)));
        let is_done = needs.of(searcher, here, Some(number));
        let to_do = search.changed_at.iter().filter(|it| is_needed[*it.0] && !is_done[*it.0]);
        !graph.exits().into_iter().any(|exit| after[exit])
            || to_do.map(|it| search.vertex_of(*it.1)).any(|at| before[at] && !after[at])
    }

    fn crosses(&self, from: &PlaceVertex, edge: &Edge, space: Bounds) -> bool {
        let to = &self.search.graph.vertices[edge.to as usize];
        swept(self.searcher, from.feet, to.feet)[0].touches(space)
    }
}

/// For each timed door, the nearest node behind it, if a short search finds no way out. A vertex is
/// behind the door if only the door leads from there to the start or an exit. In a small level, it
/// is enough that only the door leads to the start.
fn timed_doors(
    searcher: &mut Searcher,
    escape: &EscapeTest,
) -> Result<Vec<(NodeId, Suspect)>, Cancelled> {
    let search = escape.search;
    let (graph, machines) = (&search.graph, &searcher.stage.level.machines);
    let goals = [[vec![0], graph.exits()].concat(), vec![0]];
    let goals = &goals[..1 + usize::from(is_small(search))];
    let (all, mut suspects) = (graph.backward(|_, _| true), Vec::new());
    for &number in graph.first_motions.keys() {
        let machine = &machines[number];
        let Some(door) =
            machine.mover().filter(|door| door.leaves[0] == number && door.open_stop() > 0)
        else {
            continue;
        };
        if searcher.roles.of[number] != MachineRole::RemoteDoor
            || machine.action.is_some()
            || search.changed_at.contains_key(&number)
        {
            continue;
        }
        let doorway = door
            .leaves
            .iter()
            .filter_map(|&leaf| machines[leaf].mover())
            .fold(door.bounds, |all, leaf| all.union(leaf.bounds));
        let shut =
            graph.backward(|from, to| !swept(searcher, from.feet, to.feet)[0].touches(doorway));
        let distance = |vertex: &PlaceVertex| doorway.distance_to(vertex.feet);
        for goals in goals {
            let (with, without) =
                (reached_from(goals.clone(), &all), reached_from(goals.clone(), &shut));
            let behind = (0..with.len())
                .filter(|&it| with[it] && !without[it])
                .map(|it| &graph.vertices[it]);
            let behind = behind.filter(|vertex| {
                vertex.place.posture == Posture::Standing
                    && distance(vertex) > CLEAR_OF_DOOR * search.abilities.width
            });
            let Some(node) = behind
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .and_then(|vertex| vertex.first)
            else {
                continue;
            };
            // Most such doors can be opened from both sides, which a short search shows.
            let gets_out = |outcome: &Outcome| match outcome.end {
                End::At(place) => graph.find(place).is_some_and(|vertex| without[vertex]),
                _ => outcome.is_exit(),
            };
            let mut game = search.game_of(&mut searcher.workers, node)?;
            if wait_for_doors(searcher, &mut game, &mut Replay::default())?
                && escape
                    .quick_way_out(searcher, game, search.abilities.detail, &gets_out)?
                    .is_none()
            {
                suspects.push((node, Suspect::TimedDoor(number)));
                break;
            }
        }
    }
    Ok(suspects)
}

/// For each machine that the exit needs, the node nearest to the start from which there is no way
/// back to the machine, if the body can get to that node without the machine.
fn left_behind(
    searcher: &Searcher,
    search: &Search,
    needs: &Needs,
    is_needed: &[bool],
) -> Vec<(NodeId, Suspect)> {
    let (graph, backward) = (&search.graph, search.graph.backward(|_, _| true));
    let leads_to_exit = reached_from(graph.exits(), &backward);
    let suspect = |(&machine, &node): (&usize, &NodeId)| {
        let is_worked = searcher.roles.is_sensor[machine]
            || searcher.stage.level.machines[machine].action.is_some();
        if !is_needed[machine] || !is_worked {
            return None;
        }
        let leads_back = reached_from([search.vertex_of(node)], &backward);
        let past = graph.vertices_where(|vertex| {
            vertex.place.posture == Posture::Standing && vertex.first.is_some() && !vertex.is_deadly
        });
        let past = past
            .into_iter()
            .filter(|&vertex| leads_to_exit[vertex] && !leads_back[vertex])
            .min_by_key(|&vertex| needs.cost_of(vertex))?;
        (!needs.of(searcher, past, None)[machine])
            .then_some((graph.vertices[past].first?, Suspect::LeftBehind(machine)))
    };
    search.changed_at.iter().filter_map(suspect).collect()
}

/// The shortest known way to do a suspect thing, and the game at its end.
fn shortest_way_to(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
    suspect: Suspect,
) -> Result<(Replay, Game), Cancelled> {
    let mut ways = match suspect {
        Suspect::Change(machine) => {
            let query = Query { change: Some(machine), ..Query::until(&|_| false) };
            ways_to(searcher, search, node, Some(machine), query)?
        }
        Suspect::TimedDoor(_) | Suspect::LeftBehind(_) => ways_to_place(searcher, search, node)?,
    };
    Ok(ways.swap_remove(0))
}

fn describe(searcher: &Searcher, game: &Game, suspect: Suspect) -> Finding {
    let level = &searcher.stage.level;
    let (name, place) =
        (|machine| machine_in_full(level, machine), FileUnits::of(level).place(game.feet()));
    let (machine, what) = match suspect {
        Suspect::TimedDoor(door) => {
            (door, format!("{} shuts behind a player at ({place})", name(door)))
        }
        Suspect::LeftBehind(needed) => {
            (needed, format!("a player goes on to ({place}) and leaves {} behind", name(needed)))
        }
        Suspect::Change(number) => {
            let machine = &level.machines[number];
            let cause = root_cause(level, number, |cause| {
                game.machinery.has_acted(cause) || game.machinery.stays_changed(level, cause)
            });
            let (own, by) = (name(number), name(cause));
            let shuts_again = |&door: &usize| {
                level.machines[door].is_door() && !level.machines[door].fires_once()
            };
            let what = if !machine.lock().is_empty() {
                format!("the {} is spent on {own}", machine.lock())
            } else if cause != number
                && game.machinery.box_of(level, number).is_none()
                && !matches!(machine.kind, Kind::Counter(_) | Kind::Relay { .. } | Kind::Monster(_))
            {
                format!("{by} removes {own}")
            } else if let Some(door) = machine.targets().find(shuts_again).map(name) {
                format!("{own} has been used, which works only once, and {door} has shut again")
            } else if cause == number {
                format!("{own} has been used")
            } else if machine.is_door() && machine.mover().is_some_and(|it| it.open_stop() == 0) {
                format!("{by} shuts {own}")
            } else {
                format!("{by} sets off {own}")
            };
            (number, what)
        }
    };
    let text = format!("no exit can be reached once {what}");
    match thing_of(level, machine) {
        Some(thing) => Finding::about(FindingKind::SoftLock, thing, text),
        None => Finding::at(FindingKind::SoftLock, game.feet(), text),
    }
}
