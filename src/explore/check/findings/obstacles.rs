//! The gap, ledge or narrow place between where the body has been and where it should get to.
//! A second search spreads from the target, and the triangles between the two are measured.

use glam::{DVec3, Vec3Swizzles};

use super::doors::waiting;
use super::report::{Blocker, BlockerKind};
use super::wording::{in_full, length, thing_of};
use crate::explore::check::bot::{Abilities, Detail, Posture};
use crate::explore::check::search::{
    Cancelled, PlaceGraph, PlaceVertex, Query, Search, SearchEnd, Searcher, reached_from,
};
use crate::explore::measure::{Obstacles, Profile, narrowest};
use crate::games::machine::{Fluid, Kind, Role};
use crate::geometry::{Bounds, TriangleIndex};
use crate::level::units::FileUnits;

/// A crossing that is this many times what the body can manage was never meant, and is not blamed.
const FAR_FETCHED: f64 = 6.0;
/// Each place on the far side is paired with only this many on the near side, the easiest ones.
const PARTNERS: usize = 12;
/// At most this many pairs are tested for a clear line, and this many clear lines are measured.
/// Both bound the number of rays.
const MOST_PAIRS: usize = 40_000;
const MOST_LINES: usize = 80;
/// In body widths: the spacing of the rays that measure a gap, and of those that measure a low
/// place. A gap's are close, since its width is reported to one map unit.
const GAP_SAMPLE: f64 = 0.004;
const NARROW_SAMPLE: f64 = 0.1;

struct Obstacle {
    kind: BlockerKind,
    from: DVec3,
    to: DVec3,
    at: DVec3,
    size: f64,
    limit: f64,
    /// True if a narrow place is too low, and false if it is too thin.
    is_low: bool,
}

impl Obstacle {
    /// The factor by which the obstacle's size misses the body's limit.
    fn excess(&self) -> f64 {
        (self.size / self.limit).max(self.limit / self.size)
    }
}

/// The least obstacle or else a hazard before `target`, and a sentence on it. `open` is the graph
/// of a search with all doors open.
pub fn obstacle_before(
    searcher: &mut Searcher,
    search: &Search,
    open: &PlaceGraph,
    target: usize,
    limit: u64,
) -> Result<Option<(Blocker, String)>, Cancelled> {
    let (abilities, reach) = (searcher.abilities(Detail::Coarse), searcher.stage.reaches[target]);
    let mut game = searcher.first.clone();
    game.machinery.hold_doors_open = true;
    game.ignores_exits = true;
    let feet = reach.centre().with_y(reach.min.y);
    if !searcher.workers.with_worker(|scene, worker| game.drop_at(scene, &mut worker.work, feet))? {
        return Ok(None);
    }
    let (beyond, end) =
        searcher.search(Detail::Coarse, game, Query { limit, ..Query::default() })?;
    searcher.is_complete &= end != SearchEnd::Limit;
    let leads_to_target = reached_from([0], &beyond.graph.backward(|_, _| true));
    let is_standing = |vertex: &&PlaceVertex| vertex.place.posture == Posture::Standing;
    let is_known = |vertex: &&PlaceVertex| {
        open.find(vertex.place).or(search.vertex_at(vertex.feet, Posture::Standing)).is_some()
    };
    let far = beyond.graph.vertices.iter().zip(leads_to_target).filter(|it| it.1).map(|it| it.0);
    let far = far.filter(is_standing).filter(|vertex| !is_known(vertex));
    let near = Vec::from_iter(
        search
            .graph
            .vertices
            .iter()
            .chain(&open.vertices)
            .filter(is_standing)
            .map(|vertex| vertex.feet),
    );
    let index = searcher.stage.index();
    let lines = likely_pairs(&near, far.map(|vertex| vertex.feet), &abilities)
        .into_iter()
        .filter(|&[from, to]| is_clear(index, from, to, &abilities));
    let lines = Vec::from_iter(lines.take(MOST_LINES));
    let obstacles = lines.iter().filter_map(|&[from, to]| measure(index, from, to, &abilities));
    let least = obstacles.min_by(|a, b| a.excess().total_cmp(&b.excess()));
    let hazard = lines.first().and_then(|&[from, to]| hazard_between(searcher, from, to));
    Ok(least.map(|obstacle| describe(searcher, search, &obstacle)).or(hazard))
}

/// Pairs of a near and a far point, with the easiest crossing first.
fn likely_pairs(
    near: &[DVec3],
    far: impl Iterator<Item = DVec3>,
    abilities: &Abilities,
) -> Vec<[DVec3; 2]> {
    let (ledge, gap) = (abilities.highest_ledge(), abilities.widest_gap(0.0));
    let by_effort = |a: &(f64, [DVec3; 2]), b: &(f64, [DVec3; 2])| a.0.total_cmp(&b.0);
    let mut pairs = Vec::new();
    for to in far {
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

/// The ends of a level line between two points, one step above the higher.
fn knee_line(from: DVec3, to: DVec3, abilities: &Abilities) -> [DVec3; 2] {
    [from, to].map(|end| end.with_y(from.y.max(to.y) + abilities.step))
}

fn is_clear(index: &TriangleIndex, from: DVec3, to: DVec3, abilities: &Abilities) -> bool {
    let ([start, end], knees) = (knee_line(from, to, abilities), DVec3::Y * abilities.step);
    [from + knees, start, end, to + knees].windows(2).all(|ends| index.is_clear(ends[0], ends[1]))
}

fn measure(
    index: &TriangleIndex,
    from: DVec3,
    to: DVec3,
    abilities: &Abilities,
) -> Option<Obstacle> {
    let ([start, end], rise) = (knee_line(from, to, abilities), to.y - from.y);
    let (direction, distance) = (end - start).normalize_and_length();
    let obstacle =
        |kind, at, size, limit| Obstacle { kind, from, to, at, size, limit, is_low: false };
    // Levels are built along the axes, and a slanted line would make a gap too wide.
    let axis = DVec3::AXES[direction.abs().max_position()];
    let axis = axis * axis.dot(direction).signum();
    // A body can stand with its middle past an edge.
    let (width, depth) = (abilities.width, start.y - from.y.min(to.y) + abilities.step);
    let gaps = [direction, axis].map(|way| {
        let line = [start - way * width / 2.0, start + way * (distance + width / 2.0)];
        Profile::under(index, &line, GAP_SAMPLE * width, depth).gap(width)
    });
    let gap = gaps.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
    if rise > abilities.highest_ledge() {
        return Some(obstacle(BlockerKind::Ledge, to, rise, abilities.highest_ledge()));
    }
    let widest = abilities.widest_gap(rise);
    if let Some((size, middle)) = gap.filter(|gap| gap.0 > widest) {
        return Some(obstacle(BlockerKind::Gap, middle.with_y(from.y), size, widest));
    }
    // The layers round each wall by up to a cell.
    let (lowest, cell) = (abilities.lowest, abilities.cell);
    let low =
        Profile::under(index, &[start, end], NARROW_SAMPLE * width, lowest).headroom(lowest + cell);
    let low = low.map(|(size, at)| Obstacle {
        is_low: true,
        ..obstacle(BlockerKind::Narrow, at, size, lowest)
    });
    let knees = Obstacles { band: abilities.step..abilities.step + cell, drop: f64::INFINITY };
    let feet = [start, end].map(|end| end - DVec3::Y * abilities.step);
    let thin = narrowest(index, &feet, &knees, width + cell);
    let thin = thin.map(|it| obstacle(BlockerKind::Narrow, it.middle, it.width, width));
    low.into_iter().chain(thin).min_by(|a, b| (a.size / a.limit).total_cmp(&(b.size / b.limit)))
}

fn hazard_between(searcher: &Searcher, from: DVec3, to: DVec3) -> Option<(Blocker, String)> {
    let (level, space) =
        (&searcher.stage.level, searcher.inner_box(from).union(searcher.inner_box(to)));
    let hurts = |&number: &usize| {
        matches!(level.machines[number].kind, Kind::Hurt { .. })
            && searcher.stage.reaches[number].touches(space)
    };
    if let Some(thing) =
        (0..level.machines.len()).find(hurts).and_then(|number| thing_of(level, number))
    {
        return Some((
            Blocker::by(BlockerKind::Hazard, thing),
            format!("{} kills you on the way", in_full(level, thing)),
        ));
    }
    let pool = level
        .scenario
        .liquids
        .iter()
        .find(|pool| pool.fluid != Fluid::Water && pool.volume.bounds.touches(space))?;
    let name = if pool.fluid == Fluid::Lava { "lava" } else { "slime" };
    Some((
        Blocker::at(BlockerKind::Hazard, from),
        format!("the {name} at ({}) kills you on the way", FileUnits::of(level).place(from)),
    ))
}

fn describe(searcher: &Searcher, search: &Search, obstacle: &Obstacle) -> (Blocker, String) {
    let (level, &Obstacle { kind, from, to, at, size, limit, is_low }) =
        (&searcher.stage.level, obstacle);
    let measured = |blocker| Blocker { size: Some(size), limit: Some(limit), ..blocker };
    let place = FileUnits::of(level).place(at);
    let (too_much, most) = (length(level, size, f64::round), length(level, limit, f64::floor));
    let text = match kind {
        BlockerKind::Gap => format!("a gap of {too_much} at ({place}); you can jump {most}"),
        BlockerKind::Ledge => format!("a ledge of {too_much} at ({place}); you can climb {most}"),
        _ => {
            let (side, least) =
                (if is_low { "high" } else { "wide" }, length(level, limit, f64::round));
            format!("an opening {too_much} {side} at ({place}); you need more than {least}")
        }
    };
    let width = searcher.abilities(Detail::Coarse).width;
    let space = Bounds::of([from, to]).grown(DVec3::splat(width / 2.0));
    let movers =
        level.machines.iter().enumerate().filter_map(|(number, machine)| {
            Some((number, machine.mover()?, thing_of(level, number)?))
        });
    for (number, mover, thing) in
        movers.filter(|it| kind != BlockerKind::Narrow && it.1.range().touches(space))
    {
        let is_lift = matches!(mover.role, Role::Lift { .. } | Role::TwoWayLift { .. });
        let is_door = level.machines[number].is_door();
        let by = measured(Blocker::by(
            if is_door { BlockerKind::Door } else { BlockerKind::Lift },
            thing,
        ));
        let (name, top) = (in_full(level, thing), mover.range().max.y);
        if thing.name.is_some()
            && !search.graph.has_moved(number)
            && !matches!(mover.role, Role::Button { .. } | Role::Wall { .. })
        {
            let waits = waiting(level, search, number);
            return (by, format!("{text}; {name} would take you there, but {waits}"));
        }
        if is_lift && kind == BlockerKind::Ledge {
            let short = length(level, to.y - top, f64::round);
            let text = format!("{name} stops {short} short; you can climb {most}");
            return (Blocker { size: Some(to.y - top), ..by }, text);
        }
    }
    (measured(Blocker::at(kind, at)), text)
}
