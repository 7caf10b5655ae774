//! Measures the ledge, the gap or the narrow place on a straight line between two points.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::report::BlockerKind;
use super::solids::{Brush, Solids};
use crate::explore::check::bot::Abilities;
use crate::explore::measure::{Obstacles, Profile, narrowest};
use crate::geometry::{Bounds, TriangleIndex, nearest_on_edge};
use crate::play::Stage;

/// In body widths: the spacing of the rays that measure a gap, and of those that measure a wall's top
/// or a low place. A gap's are close, since its width is reported to one map unit.
const GAP_SAMPLE: f64 = 0.004;
const SAMPLE: f64 = 0.05;
/// In steps: a line over a wall is looked for up to this height.
const HIGHEST_LINE: u32 = 14;
/// The two ends of a gap are each moved to the point that is nearest to the other, this many times.
const ROUNDS: usize = 60;

#[derive(Clone, Copy)]
pub struct Obstacle {
    pub kind: BlockerKind,
    pub from: DVec3,
    pub to: DVec3,
    pub at: DVec3,
    pub size: f64,
    pub limit: f64,
    /// True if a narrow place is too low, and false if it is too thin.
    pub is_low: bool,
    /// For a ledge that is a slope, its tilt in degrees.
    pub tilt: Option<f64>,
    /// The brush that makes the obstacle. For a gap, it is the floor beyond.
    pub brush: Option<Brush>,
}

impl Obstacle {
    /// The factor by which the obstacle's size differs from the body's limit.
    pub fn excess(&self) -> f64 {
        (self.size / self.limit).max(self.limit / self.size)
    }
}

/// The way from a place where the body has been to one where it should get to.
#[derive(Clone, Copy)]
pub struct Crossing<'a> {
    pub stage: &'a Stage,
    pub solids: &'a Solids<'a>,
    pub abilities: &'a Abilities,
    pub from: DVec3,
    pub to: DVec3,
}

impl Crossing<'_> {
    /// Up from the near point, level at `steps` steps over the higher point, and down to the far one.
    pub fn path(&self, steps: u32) -> [DVec3; 4] {
        let Self { from, to, abilities: &Abilities { step, .. }, .. } = *self;
        let height = from.y.max(to.y) + f64::from(steps) * step;
        [from + DVec3::Y * step, from.with_y(height), to.with_y(height), to + DVec3::Y * step]
    }

    fn obstacle(&self, kind: BlockerKind, at: DVec3, size: f64, limit: f64) -> Obstacle {
        let (from, to) = (self.from, self.to);
        Obstacle { kind, from, to, at, size, limit, is_low: false, tilt: None, brush: None }
    }

    /// `obstacle`, with the brush that the body would stand on at `feet`.
    fn with_floor(&self, obstacle: Obstacle, feet: DVec3) -> Obstacle {
        let Abilities { width, cell, .. } = *self.abilities;
        let line = [feet + DVec3::Y * cell, feet - DVec3::Y * cell];
        let sole = Bounds::around(feet, DVec3::splat(width / 2.0).with_y(cell));
        let under = self.solids.along(&line).first().map(|hit| hit.0);
        Obstacle { brush: under.or_else(|| self.solids.likeliest_in(sole)), ..obstacle }
    }

    /// The ledge or the gap that the floors leave, whatever stands on them.
    pub fn in_floor(&self) -> Option<Obstacle> {
        let (abilities, rise) = (self.abilities, self.to.y - self.from.y);
        let obstacle = if rise > abilities.highest_ledge() {
            let ledge = self.obstacle(BlockerKind::Ledge, self.to, rise, abilities.highest_ledge());
            Obstacle { tilt: self.tilt(rise), ..ledge }
        } else {
            let (size, middle) = self.gap().filter(|gap| gap.0 > abilities.width)?;
            self.obstacle(BlockerKind::Gap, middle, size, abilities.widest_gap(rise))
        };
        Some(self.with_floor(obstacle, self.to))
    }

    /// The tilt of the floor under the line, if most of it slopes.
    fn tilt(&self, rise: f64) -> Option<f64> {
        let ([_, start, end, _], &Abilities { width, step, .. }) = (self.path(1), self.abilities);
        let profile =
            Profile::under(self.stage.index(), &[start, end], SAMPLE * width, rise + 2.0 * step);
        let slopes = profile.changes(0.0).into_iter().filter(|it| it.length > width / 2.0);
        slopes.filter(|it| it.rise > rise / 2.0).map(|it| it.tilt).next()
    }

    /// The width and the middle of the gap that the line crosses, at its least in any direction.
    fn gap(&self) -> Option<(f64, DVec3)> {
        let (index, &Abilities { width, step, .. }) = (self.stage.index(), self.abilities);
        let [_, start, end, _] = self.path(1);
        let (way, depth) =
            ((end - start).try_normalize()?, start.y - self.from.y.min(self.to.y) + step);
        // A body can stand with its middle past an edge.
        let (line, spacing) = ([start - way * width, end + way * width], GAP_SAMPLE * width);
        let (size, middle) = Profile::under(index, &line, spacing, depth).gap(2.0 * width)?;
        let ends = [-1.0, 1.0].map(|side| middle + way * side * (size / 2.0 + 2.0 * spacing));
        let floors = ends.map(|end| self.edges_of_floor(end, depth));
        let nearest = |edges: &[[DVec2; 2]], to: DVec2| {
            let points = edges.iter().map(|&edge| nearest_on_edge(edge, to));
            points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
        };
        let closer = |[_, far]: [DVec2; 2]| {
            let near = nearest(&floors[0], far)?;
            let ends = [near, nearest(&floors[1], near)?];
            // A floor may run on under a wall, where its edge is no use.
            let [near, far] = ends.map(|end| end.extend(start.y).xzy());
            let inside = |at: DVec3| at.move_towards(near.midpoint(far), spacing);
            let is_open = !self.stage.solids().contain(near.midpoint(far))
                && index.is_clear(inside(near), inside(far));
            is_open.then_some(ends)
        };
        let tries = std::iter::successors(closer(ends.map(|end| end.xz())), |&ends| closer(ends));
        let least =
            tries.take(ROUNDS).last().map(|[near, far]| (near.distance(far), near.midpoint(far)));
        let (size, middle) = least.filter(|least| least.0 < size).unwrap_or((size, middle.xz()));
        Some((size, middle.extend(self.from.y).xzy()))
    }

    /// The edges of the face that lies under a point, seen from above.
    fn edges_of_floor(&self, over: DVec3, depth: f64) -> Vec<[DVec2; 2]> {
        let (index, surfaces) = (self.stage.index(), self.stage.level.still().surfaces());
        let Some(hit) = index.cast(over, DVec3::NEG_Y, depth) else { return Vec::new() };
        let (floor, mut edges) = (Bounds::of(index.corners(hit.triangle)), Vec::new());
        index.for_each_near(floor, |triangle, corners| {
            if surfaces[triangle].origin == surfaces[hit.triangle].origin {
                edges.extend((0..3).map(|at| [corners[at].xz(), corners[(at + 1) % 3].xz()]));
            }
        });
        edges
    }

    /// The place that is too low or too thin, on a line that is clear at `steps` steps.
    pub fn narrow(&self, steps: u32) -> Option<Obstacle> {
        let Abilities { width, lowest, step, cell, inertia, .. } = *self.abilities;
        let (index, [_, start, end, _]): (&TriangleIndex, _) =
            (&self.solids.index, self.path(steps));
        let narrow = |at, size, limit, around| Obstacle {
            brush: self.solids.likeliest_in(around),
            ..self.obstacle(BlockerKind::Narrow, at, size, limit)
        };
        // The layers round each wall by up to a cell.
        let low =
            Profile::under(index, &[start, end], SAMPLE * width, lowest).headroom(lowest + cell);
        let low = low.map(|(size, at)| Obstacle {
            is_low: true,
            ..narrow(at, size, lowest, Bounds::around(at + DVec3::Y * size, DVec3::splat(cell)))
        });
        // A game's body is a box that never turns, so it needs more room in a slanted opening.
        let need = |across: DVec2| {
            width * if inertia.is_some() { across.abs().element_sum() } else { 1.0 }
        };
        let knees = Obstacles { band: step..step + cell, drop: f64::INFINITY };
        let feet = [start, end].map(|end| end - DVec3::Y * step);
        let thin = narrowest(index, &feet, &knees, need(DVec2::ONE.normalize()) + cell);
        let thin = thin.filter(|it| it.width < need(it.across) + cell).map(|it| {
            let half = (it.across.abs() * it.width / 2.0 + cell).extend(cell).xzy();
            narrow(
                it.middle,
                it.width,
                need(it.across),
                Bounds::around(it.middle + DVec3::Y * step, half),
            )
        });
        low.into_iter().chain(thin).min_by(|a, b| (a.size / a.limit).total_cmp(&(b.size / b.limit)))
    }

    /// For a line that is blocked at the knees: the wall that is too high to climb, or else the opening
    /// over it that is too small.
    pub fn over_wall(&self) -> Option<Obstacle> {
        let index = &self.solids.index;
        let is_clear =
            |&steps: &u32| self.path(steps).windows(2).all(|it| index.is_clear(it[0], it[1]));
        let steps = (2..=HIGHEST_LINE).find(is_clear)?;
        let ([_, start, end, _], limit) = (self.path(steps), self.abilities.highest_ledge());
        let profile = Profile::under(
            index,
            &[start, end],
            SAMPLE * self.abilities.width,
            start.y - self.from.y,
        );
        let top = profile.highest()?;
        if top.y - self.from.y <= limit {
            return self.narrow(steps);
        }
        Some(
            self.with_floor(
                self.obstacle(BlockerKind::Ledge, top, top.y - self.from.y, limit),
                top,
            ),
        )
    }
}
