//! What lies between where the body has been and where it should get to.
//!
//! A second search spreads from the target. Straight lines are drawn from the one side to the other,
//! the easiest first. Each yields a suspect, and the one that is likeliest to be a mistake is blamed.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};

use super::aids::Aids;
use super::cause::{Blame, Cause};
use super::crossing::{Crossing, Obstacle};
use super::doors::{Circuit, is_victim};
use super::report::{Blocker, BlockerKind};
use super::solids::{Brush, BrushSort, Solids};
use super::wording::{in_full, length, thing_of};
use crate::explore::check::bot::{Abilities, Detail, Posture};
use crate::explore::check::search::{
    Cancelled, PlaceGraph, PlaceVertex, Query, Search, SearchEnd, Searcher, reached_from,
};
use crate::games::machine::{Fluid, Kind};
use crate::geometry::Bounds;
use crate::level::Level;
use crate::level::units::FileUnits;

/// A crossing that is this many times what the body can manage was never meant, and is not blamed.
const FAR_FETCHED: f64 = 6.0;
/// Suspects are ranked by how many times they exceed what the body can manage. A hazard, or a brush that
/// is no plain wall, counts as this many times; a plain wall as `FAR_FETCHED`; and a door as none.
const ODD: f64 = 1.5;
/// Each place on the far side is paired with only this many on the near side, the easiest ones.
const PARTNERS: usize = 12;
/// At most this many lines are drawn. Of those, this many clear ones are measured, and this many for each
/// brush that blocks some. They bound the number of rays.
const MOST_PAIRS: usize = 40_000;
const MOST_CLEAR: usize = 80;
const MOST_AT_A_BRUSH: usize = 12;

enum Suspect {
    Measured(Obstacle),
    /// This brush stands across the way at this point.
    Solid(Brush, DVec3),
    Hazard(Box<Blame>),
}

/// What keeps the body from `target` even with all doors open. `open` is the graph of such a search.
pub fn obstacle_before(
    searcher: &mut Searcher,
    search: &Search,
    circuit: &Circuit,
    open: &PlaceGraph,
    far: &[DVec3],
    target: usize,
) -> Result<Blame, Cancelled> {
    let (stage, abilities) = (searcher.stage, &searcher.abilities(Detail::Coarse));
    let known = search.graph.vertices.iter().chain(&open.vertices);
    let near = Vec::from_iter(known.clone().filter(is_standing).map(|vertex| vertex.feet));
    let solids = &Solids::new(searcher, circuit);
    let (mut suspects, mut counts) = (Vec::new(), BTreeMap::new());
    for [from, to] in likely_pairs(&near, far, abilities) {
        let crossing = Crossing { stage, solids, abilities, from, to };
        // A line that a plain wall blocks says nothing against whatever else stands on it.
        let hit = solids.along(&crossing.path(1)).into_iter().rev().max_by_key(|it| it.0.sort);
        let count = counts.entry(hit.map(|hit| hit.0)).or_insert(0);
        *count += 1;
        if *count <= if hit.is_some() { MOST_AT_A_BRUSH } else { MOST_CLEAR } {
            suspects.extend(suspect_on(searcher, crossing, hit));
        }
    }
    let likeliest = suspects.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let is_walled_off = likeliest.as_ref().is_none_or(|it| it.0 >= FAR_FETCHED);
    let (blame, obstacle) = match likeliest.map(|it| it.1) {
        Some(Suspect::Measured(it)) => (describe(&stage.level, solids, circuit, &it), Some(it)),
        Some(Suspect::Solid(brush, at)) => (solids.blame(circuit, brush, at), None),
        Some(Suspect::Hazard(blame)) => (*blame, None),
        None => (from_nearest(searcher, solids, circuit, known.map(|it| it.feet), target), None),
    };
    Aids { search, circuit, far, obstacle, is_walled_off }.blame(searcher, blame)
}

fn is_standing(vertex: &&PlaceVertex) -> bool {
    vertex.place.posture == Posture::Standing
}

/// What a body can get to from a target, and cannot get to from the start.
#[derive(Default)]
pub struct FarSide {
    /// The floor there from which the target can be reached.
    pub floor: Vec<DVec3>,
    pub machines: Vec<usize>,
}

impl FarSide {
    pub fn of(
        searcher: &mut Searcher,
        search: &Search,
        open: &PlaceGraph,
        target: usize,
        limit: u64,
    ) -> Result<Self, Cancelled> {
        let (reaches, mut game) = (&searcher.stage.reaches, searcher.first.clone());
        game.machinery.hold_doors_open = true;
        game.ignores_exits = true;
        let reach = reaches[target];
        let feet = floor_at(searcher, reach).unwrap_or(reach.centre().with_y(reach.min.y));
        if !searcher.workers.with_worker(|scene, it| game.drop_at(scene, &mut it.work, feet))? {
            return Ok(Self::default());
        }
        let (Search { graph: beyond, .. }, end) =
            searcher.search(Detail::Coarse, game, Query { limit, ..Query::default() })?;
        searcher.is_complete &= end != SearchEnd::Limit;
        let is_known = |vertex: &&PlaceVertex| {
            open.find(vertex.place).or(search.vertex_at(vertex.feet, Posture::Standing)).is_some()
        };
        // A body that is put at a target out of reach lands on floor that is known.
        if beyond.vertices.first().as_ref().is_none_or(is_known) {
            return Ok(Self::default());
        }
        let leads_to_target = reached_from([0], &beyond.backward(|_, _| true));
        let floor = beyond.vertices.iter().zip(leads_to_target).filter(|it| it.1).map(|it| it.0);
        let floor = floor.filter(is_standing).filter(|it| !is_known(it)).map(|it| it.feet);
        let comes_to = |graph: &PlaceGraph, machine: usize| {
            let space = reaches[machine].grown(DVec3::splat(search.abilities.width / 2.0));
            graph.vertices.iter().any(|it| space.touches(searcher.first.touch_box(it.feet)))
        };
        let is_beyond = |&it: &usize| {
            comes_to(&beyond, it) && !comes_to(open, it) && !comes_to(&search.graph, it)
        };
        Ok(Self {
            floor: floor.collect(),
            machines: (0..reaches.len()).filter(is_beyond).collect(),
        })
    }
}

/// The floor nearest to the middle of a space, on which a body touches the space. A trigger is often wider
/// than the floor under it.
fn floor_at(searcher: &Searcher, space: Bounds) -> Option<DVec3> {
    const SHARES: [f64; 9] = [0.0, -0.1, 0.1, -0.2, 0.2, -0.33, 0.33, -0.46, 0.46];
    let (stage, middle) = (searcher.stage, space.centre());
    let depth = space.size().y / 2.0 + searcher.first.settings().height;
    let points =
        SHARES.iter().flat_map(|&x| SHARES.map(|z| middle + space.size() * DVec3::new(x, 0.0, z)));
    let floors = points.filter(|&point| !stage.solids().contain(point)).filter_map(|point| {
        Some(point - DVec3::Y * stage.index().cast(point, DVec3::NEG_Y, depth)?.distance)
    });
    floors.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
}

/// Pairs of a near and a far point, with the easiest crossing first.
fn likely_pairs(near: &[DVec3], far: &[DVec3], abilities: &Abilities) -> Vec<[DVec3; 2]> {
    let (ledge, gap) = (abilities.highest_ledge(), abilities.widest_gap(0.0));
    let by_effort = |a: &(f64, [DVec3; 2]), b: &(f64, [DVec3; 2])| a.0.total_cmp(&b.0);
    let mut pairs = Vec::new();
    for &to in far {
        let effort = |from: DVec3| {
            from.xz().distance(to.xz()) / gap
                + (to.y - from.y).max(0.0) / ledge
                + (from.y - to.y).max(0.0) / gap
        };
        let mut own = Vec::from_iter(
            near.iter().map(|&from| (effort(from), [from, to])).filter(|pair| pair.0 < FAR_FETCHED),
        );
        if own.len() > PARTNERS {
            own.select_nth_unstable_by(PARTNERS, by_effort);
        }
        pairs.extend(own.into_iter().take(PARTNERS));
    }
    pairs.sort_by(by_effort);
    pairs.into_iter().take(MOST_PAIRS).map(|pair| pair.1).collect()
}

/// What stops the body on one line, and its rank: the lower, the likelier. `hit` blocks the line.
fn suspect_on(
    searcher: &Searcher,
    crossing: Crossing,
    hit: Option<(Brush, DVec3)>,
) -> Option<(f64, Suspect)> {
    let rank_of = |brush: Option<Brush>| match brush.map(|brush| brush.sort) {
        Some(BrushSort::Door) => 0.0,
        Some(BrushSort::WorldTrigger) => 1.0,
        Some(BrushSort::World) | None => FAR_FETCHED,
        Some(_) => ODD,
    };
    // Of two lines that blame one brush, the one with a measure says more.
    let standing = |it: Obstacle| {
        (it.excess().min(rank_of(it.brush) - 0.01 / it.excess()), Suspect::Measured(it))
    };
    let is_plain_wall = hit.is_some_and(|hit| hit.0.sort == BrushSort::World);
    let floor = if is_plain_wall { None } else { crossing.in_floor() };
    let lying = floor.map(|it| (it.excess(), Suspect::Measured(it)));
    match hit {
        None if floor.is_some_and(|it| it.size > it.limit) => lying,
        Some(_) if floor.is_some_and(|it| it.size > it.limit) => None,
        Some((brush, at)) => {
            let solid = (rank_of(Some(brush)), Suspect::Solid(brush, at));
            Some(crossing.over_wall().map(standing).filter(|it| it.0 < solid.0).unwrap_or(solid))
        }
        None => {
            let hazard = || hazard_between(searcher, crossing.from, crossing.to);
            let hazard = || hazard().map(|blame| (ODD, Suspect::Hazard(Box::new(blame))));
            crossing.narrow(1).map(standing).or_else(hazard).or(lying)
        }
    }
}

fn hazard_between(searcher: &Searcher, from: DVec3, to: DVec3) -> Option<Blame> {
    let (level, space) =
        (&searcher.stage.level, searcher.inner_box(from).union(searcher.inner_box(to)));
    let place = FileUnits::of(level).place(from);
    let machines =
        (0..level.machines.len()).filter(|&it| searcher.stage.reaches[it].touches(space));
    let machine = machines.into_iter().find_map(|number| {
        let (kind, harm) = match level.machines[number].kind {
            Kind::Hurt { .. } => (BlockerKind::Hazard, "kills you on the way"),
            Kind::Exit { .. } if searcher.roles.shunned_exits.contains(&number) => {
                (BlockerKind::Other, "ends the level on the way, and is not the goal")
            }
            Kind::Teleporter { .. } => (BlockerKind::Other, "takes you elsewhere on the way"),
            Kind::JumpPad { .. } => (BlockerKind::Other, "throws you off the way"),
            _ => return None,
        };
        let thing = thing_of(level, number)?;
        let cause = Cause::new(harm).after(in_full(level, thing));
        Some(Blame { blocker: Blocker::by(kind, thing), cause })
    });
    machine.or_else(|| {
        let mut pools = level.scenario.liquids.iter();
        let pool = pools.find(|it| it.fluid != Fluid::Water && it.volume.bounds.touches(space))?;
        let name = if pool.fluid == Fluid::Lava { "lava" } else { "slime" };
        let cause = Cause::new(format!("the {name} at ({place}) kills you on the way"));
        Some(Blame { blocker: Blocker::at(BlockerKind::Hazard, from), cause })
    })
}

fn describe(level: &Level, solids: &Solids, circuit: &Circuit, obstacle: &Obstacle) -> Blame {
    let &Obstacle { kind, at, size, limit, is_low, tilt, brush, .. } = obstacle;
    let (place, found) = (FileUnits::of(level).place(at), length(level, size, f64::round));
    let (most, least) = (length(level, limit, f64::floor), length(level, limit, f64::round));
    let side = if is_low { "high" } else { "wide" };
    let text = match kind {
        BlockerKind::Ledge if let Some(tilt) = tilt => {
            format!(
                "a slope of {tilt:.0}° that rises {found} to ({place}), and is too steep to stand on"
            )
        }
        BlockerKind::Ledge => format!("a ledge of {found} at ({place}); you can climb {most}"),
        BlockerKind::Gap if size > limit => {
            format!("a gap of {found} at ({place}); you can jump {most}")
        }
        BlockerKind::Gap => format!(
            "a gap of {found} at ({place}), which the bot did not clear; with a free run and headroom you can jump {most}"
        ),
        _ if size > limit && found != least => format!(
            "an opening {found} {side} at ({place}), which the bot did not get through; a body of {least} only just fits"
        ),
        _ => format!("an opening {found} {side} at ({place}); you need more than {least}"),
    };
    let blocker = Blocker { size: Some(size), limit: Some(limit), ..Blocker::at(kind, at) };
    let Some(brush) = brush else { return Blame { blocker, cause: Cause::new(text) } };
    let part = match kind {
        BlockerKind::Gap => "beyond it is",
        BlockerKind::Ledge => "its top is",
        _ if is_low => "over it is",
        _ => "beside it is",
    };
    let text = format!("{text}; {part} {}", solids.name(brush));
    if kind == BlockerKind::Gap {
        return Blame {
            blocker: Blocker { line: Some(brush.line), ..blocker },
            cause: Cause::new(text),
        };
    }
    Blame { blocker: solids.blocker(brush, blocker), cause: solids.explain(circuit, brush, text) }
}

pub fn blocker_by(level: &Level, kind: BlockerKind, machine: usize) -> Blocker {
    thing_of(level, machine).map_or(Blocker::at(kind, DVec3::ZERO), |it| Blocker::by(kind, it))
}

/// Looks at the target from the nearest of the `known` places. That serves where the target has no
/// floor of its own: it is in a wall, in the air or under water.
fn from_nearest(
    searcher: &Searcher,
    solids: &Solids,
    circuit: &Circuit,
    known: impl Iterator<Item = DVec3>,
    target: usize,
) -> Blame {
    let (level, abilities) = (&searcher.stage.level, searcher.abilities(Detail::Coarse));
    let (units, reach) = (FileUnits::of(level), searcher.stage.reaches[target]);
    let distance = |feet: &DVec3| reach.distance_to(feet + DVec3::Y * abilities.height / 2.0);
    let feet = known.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let feet = feet.unwrap_or(searcher.first.feet());
    let waist = feet + DVec3::Y * abilities.height / 2.0;
    let nearest = waist.clamp(reach.min, reach.max).move_towards(reach.centre(), abilities.cell);
    let own = level.machines[target].entity;
    if let Some((brush, at)) =
        solids.along(&[waist, nearest]).into_iter().find(|it| it.0.entity != own)
    {
        return solids.blame(circuit, brush, at);
    }
    let (size, limit) = (reach.min.y - feet.y, abilities.height + abilities.jump_height);
    let (place, blocker) = (units.place(feet), Blocker::at(BlockerKind::Other, feet));
    if size > limit {
        let [height, most] = [size, limit].map(|it| length(level, it, f64::floor));
        let text = format!("it is {height} above the floor at ({place}); a jump reaches {most}");
        let blocker = Blocker { size: Some(size), limit: Some(limit), ..blocker };
        return Blame { blocker, cause: Cause::new(text) };
    }
    if is_victim(&level.machines[target]) {
        let cause = Cause::doubtful("it dies only if the player is teleported into it");
        return Blame { blocker: blocker_by(level, BlockerKind::Other, target), cause };
    }
    hazard_between(searcher, feet, feet).unwrap_or_else(|| {
        let text =
            format!("the nearest approach is ({place}), {} away", units.length(distance(&feet)));
        Blame { blocker, cause: Cause::doubtful(text) }
    })
}
