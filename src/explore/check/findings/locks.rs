//! Soft locks: something that the player can do, after which no exit can be reached.
//!
//! Each suspect is done as early as it can be, the body stands until all timed doors have shut, and
//! a search looks for an exit from there.

use std::collections::BTreeSet;

use glam::DVec3;

use super::doors::root_cause;
use super::report::{Finding, FindingKind, Report};
use super::traps::{MOST_FINDINGS, may_have_help};
use super::wording::{machine_in_full, thing_of};
use crate::explore::check::bot::{Detail, End, MachineRole, Place, Posture};
use crate::explore::check::search::{
    Answer, Cancelled, Edge, Needs, NodeId, Outcome, Query, Replay, Search, SearchEnd, Searcher,
    Site, reached_from, swept, ways_to, ways_to_site,
};
use crate::games::machine::{Kind, Mover};
use crate::games::most_firings;
use crate::geometry::Bounds;
use crate::level::units::FileUnits;
use crate::play::route::Cue;
use crate::play::{Event, Game};
use crate::walk::Wish;

/// The most work for one search for an exit, and for all the soft locks, in ticks.
const EXIT_LIMIT: u64 = 6_000_000;
const LOCKS_LIMIT: u64 = 20_000_000;
/// In a level of fewer places than this, every risky change is tried. In a larger one, only those
/// that no game survived, that waste a key, or that seem to cut the way to the exit.
const SMALL_LEVEL: usize = 2500;
/// In ticks: the body stands for at least the first, and at most the second.
const SHORTEST_WAIT: u32 = 60;
const LONGEST_WAIT: u32 = 150 * 60;
/// In body widths: a body this far from a door does not keep it open.
const CLEAR_OF_DOOR: f64 = 1.5;

/// Something that cannot be undone.
#[derive(Clone, Copy)]
enum Suspect {
    /// A machine changes for good.
    Change(usize),
    /// A timed door shuts behind the body.
    TimedDoor(usize),
    /// The body goes where it cannot get back to this machine from.
    LeftBehind(usize),
}

pub fn report_soft_locks(
    searcher: &mut Searcher,
    search: &Search,
    is_in_trap: &[bool],
    report: &mut Report,
) -> Result<(), Cancelled> {
    searcher.workers.doing = "looking for soft locks";
    let (level, needs) = (&searcher.stage.level, Needs::new(searcher, search));
    let Some((exit, node)) = needs.nearest_exit() else { return Ok(()) };
    let is_needed = needs.of(searcher, search.site_of(node), Some(exit));
    let mut suspects = changes(searcher, search, &needs, &is_needed);
    suspects.extend(timed_doors(searcher, search)?);
    suspects.extend(left_behind(searcher, search, &needs, &is_needed));
    suspects.retain(|suspect| !is_in_trap[search.site_of(suspect.0)]);
    suspects.sort_by_key(|suspect| suspect.0);
    let (most_work, mut blamed) = (searcher.workers.work + LOCKS_LIMIT, BTreeSet::new());
    let (mut last_places, mut focus_helps) = (BTreeSet::new(), true);
    for (node, suspect) in suspects {
        if searcher.workers.work > most_work || blamed.len() == MOST_FINDINGS {
            searcher.is_complete = false;
            break;
        }
        let Some((mut way_in, mut game)) = commit(searcher, search, node, suspect)? else {
            continue;
        };
        let is_explained =
            blamed.iter().any(|&machine| game.machinery.stays_changed(level, machine));
        if is_explained || !stand(searcher, &mut game, &mut way_in)? {
            continue;
        }
        let site = search.graph.find(Place::at(
            game.feet(),
            Posture::of(&game, &search.abilities),
            &search.abilities,
        ));
        let is_change = matches!(suspect, Suspect::Change(_));
        if site.is_some_and(|site| is_in_trap[site] || (!is_change && last_places.contains(&site)))
        {
            continue;
        }
        game.heal();
        let query = Query { limit: EXIT_LIMIT, ..Query::until(&is_exit) };
        let (detail, focused) =
            (search.abilities.detail, Query { focus: Some(&is_needed), ..query });
        if focus_helps
            && matches!(searcher.search(detail, game.clone(), focused)?.1, SearchEnd::Found(_))
        {
            continue;
        }
        let Answer::Impossible(inside) = searcher.decide(&[detail, Detail::Fine], &game, query)?
        else {
            focus_helps = false;
            continue;
        };
        if let Suspect::Change(machine) = suspect {
            blamed.insert(machine);
        } else {
            last_places.extend(inside.sites.iter().filter_map(|inner| {
                search.graph.find(Place::at(inner.feet, inner.place.posture, &search.abilities))
            }));
        }
        let finding = Finding { showing: Some(way_in), ..describe(searcher, &game, suspect) };
        report.add(finding, may_have_help(searcher, &inside));
    }
    Ok(())
}

fn is_exit(outcome: &Outcome) -> bool {
    matches!(outcome.end, End::Exit(_))
}

fn is_small(search: &Search) -> bool {
    search.graph.sites.len() < SMALL_LEVEL
}

fn changes(
    searcher: &Searcher,
    search: &Search,
    needs: &Needs,
    is_needed: &[bool],
) -> Vec<(NodeId, Suspect)> {
    let (graph, machines) = (&search.graph, &searcher.stage.level.machines);
    let firings = most_firings(machines);
    let exits = graph.sites_where(|site| site.leads_to_exit);
    // Whether the graph, without some of its edges, lacks a way to an exit or to something still needed.
    let parts = |number: usize, node: NodeId, is_cut: &dyn Fn(&Site, &Edge) -> bool| {
        let onward = |site: &Site| {
            site.onward
                .iter()
                .filter(|edge| !is_cut(site, edge))
                .map(|edge| edge.to as usize)
                .collect()
        };
        let reach = |edges: Vec<Vec<usize>>| reached_from([search.site_of(node)], &edges);
        let after = reach(graph.sites.iter().map(onward).collect());
        let before = reach(
            graph
                .sites
                .iter()
                .map(|site| site.onward.iter().map(|edge| edge.to as usize).collect())
                .collect(),
        );
        let is_done = needs.of(searcher, search.site_of(node), Some(number));
        let mut to_do = search
            .changed_at
            .iter()
            .filter(|it| is_needed[*it.0] && !is_done[*it.0])
            .map(|it| search.site_of(*it.1));
        !exits.iter().any(|&exit| after[exit]) || to_do.any(|site| before[site] && !after[site])
    };
    let crosses = |from: &Site, edge: &Edge, space: Bounds| {
        swept(searcher, from.feet, graph.sites[edge.to as usize].feet)[0].touches(space)
    };
    let bears_on_way = |number: usize, node: NodeId| {
        let machine = &machines[number];
        let targets = machine.links.iter().flat_map(|link| link.machines.iter().copied());
        let is_timed = |&door: &usize| {
            is_needed[door]
                && machines[door].is_door()
                && !machines[door].fires_once()
                && firings[door] == 1
        };
        let mut timed = targets.filter(is_timed).filter_map(|door| machines[door].mover());
        let moves_into_way = |door: &Mover| {
            let since = graph.first_motions.get(&number).map_or(u32::MAX, |motion| motion.order);
            // A body can step onto its top.
            let end = door
                .bounds
                .shifted(door.offset_at(door.stops.len() - 1))
                .grown(DVec3::NEG_Y * search.abilities.step);
            let start = door.bounds.shifted(door.offset_at(0));
            let is_floor = |edge: &Edge| {
                let feet = graph.sites[edge.to as usize].feet;
                (feet.y - start.max.y).abs() < search.abilities.cell
                    && start.holds(feet.with_y(start.max.y))
            };
            parts(number, node, &|from, edge| {
                edge.order < since && (crosses(from, edge, end) || is_floor(edge))
            })
        };
        (!machine.lock().is_empty() && !is_needed[number])
            || timed.any(|door| parts(number, node, &|from, edge| crosses(from, edge, door.bounds)))
            || (is_needed[number]
                && machine.is_door()
                && machine.fires_once()
                && machine.mover().is_some_and(moves_into_way))
    };
    // A search that stopped at its limit has had no time to try.
    let is_never_survived = |number| searcher.is_complete && !search.has_exit_after(number);
    let is_suspect = |&(&number, &node): &(&usize, &NodeId)| {
        searcher.roles.is_risky[number]
            && machines[number].mover().is_none_or(|door| door.leaves[0] == number)
            && (is_small(search) || is_never_survived(number) || bears_on_way(number, node))
    };
    search
        .changed_at
        .iter()
        .filter(is_suspect)
        .map(|(&machine, &node)| (node, Suspect::Change(machine)))
        .collect()
}

/// For each timed door, the nearest site from which only that door leads back, or on to an exit.
fn timed_doors(
    searcher: &mut Searcher,
    search: &Search,
) -> Result<Vec<(NodeId, Suspect)>, Cancelled> {
    let (graph, machines) = (&search.graph, &searcher.stage.level.machines);
    let goals = [[vec![0], graph.sites_where(|site| site.leads_to_exit)].concat(), vec![0]];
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
        let distance = |site: &Site| doorway.distance_to(site.feet);
        for goals in goals {
            let (with, without) =
                (reached_from(goals.clone(), &all), reached_from(goals.clone(), &shut));
            let behind = graph
                .sites
                .iter()
                .enumerate()
                .filter(|&(site, _)| with[site] && !without[site])
                .map(|it| it.1);
            let behind = behind.filter(|site| {
                site.place.posture == Posture::Standing
                    && distance(site) > CLEAR_OF_DOOR * search.abilities.width
            });
            let Some(node) = behind
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .and_then(|site| site.first)
            else {
                continue;
            };
            // Most such doors can be opened from both sides, which a short search shows.
            let gets_out = |outcome: &Outcome| {
                is_exit(outcome)
                    || matches!(outcome.end, End::At(place) if graph.find(place).is_some_and(|site| without[site]))
            };
            let (mut game, query) = (
                search.game_of(&mut searcher.workers, node)?,
                Query { limit: EXIT_LIMIT, ..Query::until(&gets_out) },
            );
            if stand(searcher, &mut game, &mut Replay::default())?
                && !matches!(
                    searcher.search(search.abilities.detail, game, query)?.1,
                    SearchEnd::Found(_)
                )
            {
                suspects.push((node, Suspect::TimedDoor(number)));
                break;
            }
        }
    }
    Ok(suspects)
}

/// For each machine that the exit needs, the nearest site that does not need it and cannot get back to it.
fn left_behind(
    searcher: &Searcher,
    search: &Search,
    needs: &Needs,
    is_needed: &[bool],
) -> Vec<(NodeId, Suspect)> {
    let (graph, backward) = (&search.graph, search.graph.backward(|_, _| true));
    let leads_to_exit = reached_from(graph.sites_where(|site| site.leads_to_exit), &backward);
    let suspect = |(&machine, &node): (&usize, &NodeId)| {
        let is_worked = searcher.roles.is_sensor[machine]
            || searcher.stage.level.machines[machine].action.is_some();
        if !is_needed[machine] || !is_worked {
            return None;
        }
        let leads_back = reached_from([search.site_of(node)], &backward);
        let past = graph.sites_where(|site| {
            site.place.posture == Posture::Standing && site.first.is_some() && !site.is_deadly
        });
        let past = past
            .into_iter()
            .filter(|&site| leads_to_exit[site] && !leads_back[site])
            .min_by_key(|&site| needs.cost_of(site))?;
        (!needs.of(searcher, past, None)[machine])
            .then_some((graph.sites[past].first?, Suspect::LeftBehind(machine)))
    };
    search.changed_at.iter().filter_map(suspect).collect()
}

/// The shortest way to do a thing, and the game after it.
fn commit(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
    suspect: Suspect,
) -> Result<Option<(Replay, Game)>, Cancelled> {
    let ways = match suspect {
        Suspect::Change(machine) => ways_to(
            searcher,
            search,
            node,
            Some(machine),
            Query { change: Some(machine), ..Query::until(&|_| false) },
        )?,
        Suspect::TimedDoor(_) | Suspect::LeftBehind(_) => ways_to_site(searcher, search, node)?,
    };
    Ok(ways.into_iter().next())
}

/// Stands until no timed door is open and no firing is due. Says whether the level goes on.
fn stand(searcher: &mut Searcher, game: &mut Game, way_in: &mut Replay) -> Result<bool, Cancelled> {
    let roles = searcher.roles;
    for tick in 0..LONGEST_WAIT {
        let wish = Wish {
            up: game.motion().medium.submerged > game.walker.eyes() / 2.0,
            ..Wish::default()
        };
        let is_calm = searcher.workers.with_worker(|scene, worker| {
            game.tick(scene, &mut worker.work, wish)?;
            let level = &scene.stage.level;
            let is_busy = game.machinery.transits(level).any(|it| {
                roles.of[it.machine] == MachineRole::RemoteDoor
                    || (it.moving && roles.of[it.machine] == MachineRole::Button)
            });
            Ok(!is_busy && game.machinery.pending_sources().next().is_none())
        })?;
        way_in.route.push(Cue::Walk(wish));
        way_in.trail.push(game.feet());
        if game.exit.is_some() || matches!(game.event(), Some(Event::Death | Event::Respawn)) {
            return Ok(false);
        }
        if is_calm && tick >= SHORTEST_WAIT {
            break;
        }
    }
    Ok(true)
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
            let mut targets = machine.links.iter().flat_map(|link| link.machines.iter());
            let what = if !machine.lock().is_empty() {
                format!("the {} is spent on {}", machine.lock(), name(number))
            } else if cause != number
                && game.machinery.box_of(level, number).is_none()
                && !matches!(machine.kind, Kind::Counter(_) | Kind::Relay { .. } | Kind::Monster(_))
            {
                format!("{} removes {}", name(cause), name(number))
            } else if let Some(&door) = targets.find(|&&target| {
                level.machines[target].is_door() && !level.machines[target].fires_once()
            }) {
                format!(
                    "{} has been used, which works only once, and {} has shut again",
                    name(number),
                    name(door)
                )
            } else if cause != number {
                let shuts =
                    machine.is_door() && machine.mover().is_some_and(|door| door.open_stop() == 0);
                format!(
                    "{} {} {}",
                    name(cause),
                    if shuts { "shuts" } else { "sets off" },
                    name(number)
                )
            } else {
                format!("{} has been used", name(number))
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
