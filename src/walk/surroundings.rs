//! The layers that a body meets, the level's and those of moving parts, and disc queries on them.

use std::hash::BuildHasher;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use rustc_hash::FxBuildHasher;

use super::body::Body;
use super::part::Part;
use crate::layers::Layers;
use crate::layers::cover::Cover;
use crate::layers::disc::{Disc, TurnedSquare};
use crate::layers::grid::{Height, to_units};
use crate::layers::level::{LevelCache, Stance};
use crate::layers::probe::{Band, Clearance, NO_FLOOR};
use crate::layers::tile::CellSurface;
use crate::layers::vicinity::Vicinity;

/// The caches are likely to help a body that is within this many metres of the last body.
const NEAR_LAST: f64 = 0.5;

pub struct Surroundings<'a> {
    /// The layers of each model. The first model is the level.
    pub layers: &'a [Layers],
    /// The parts that the body could touch.
    pub near: &'a mut [Part],
}

impl<'a> Surroundings<'a> {
    pub fn still(level: &'a Layers) -> Self {
        Self { layers: std::slice::from_ref(level), near: &mut [] }
    }

    #[inline]
    pub fn level(&self) -> &'a Layers {
        &self.layers[0]
    }

    /// A number that changes when a near part moves, comes or goes.
    pub fn fingerprint(&self) -> u64 {
        self.near.iter().fold(0, |others, part| {
            let place = part.offset.extend(part.angle).to_array().map(f64::to_bits);
            FxBuildHasher.hash_one((others, part.model, place))
        })
    }
}

/// The cells of one block that stop the body.
#[derive(Clone, Copy)]
pub struct Blockage {
    pub cells: Cover,
    /// The offset from the block's first cell to the body's centre.
    pub centre: Vec2,
    /// Takes an offset along the block's own axes to the world, if they are turned.
    pub turn: Option<Vec2>,
}

impl Blockage {
    /// Visits the cells as offsets from the body.
    pub fn for_each(self, mut visit: impl FnMut(Vec2)) {
        let turn = self.turn.unwrap_or(Vec2::X);
        self.cells.for_each(|cell| visit(turn.rotate(cell.as_vec2() - self.centre)));
    }
}

/// A [`Clearance`] among moving parts, with the model that each surface below belongs to.
#[derive(Clone, Copy)]
pub struct Sensed {
    pub highest: Height,
    pub floor: Height,
    pub ceiling: Height,
    pub highest_model: Option<usize>,
    pub floor_model: Option<usize>,
}

/// What one body's queries leave for its next tick.
#[derive(Default)]
pub struct Caches {
    vicinity: Vicinity,
    level: LevelCache,
    /// The body's stance, if the feet are at the same height as last time. On a slope `level` would be
    /// filled for nothing.
    stance: Option<Stance>,
    last_feet: DVec3,
}

impl Caches {
    /// `None` if the last body was far off, as in a crowd that takes turns.
    #[inline]
    pub fn for_body(&mut self, body: Body, feet: DVec3) -> Option<&mut Self> {
        let moved = feet - std::mem::replace(&mut self.last_feet, feet);
        self.stance = (moved.y == 0.0).then(|| body.stance(to_units(feet.y)));
        (moved.length_squared() < NEAR_LAST * NEAR_LAST).then_some(self)
    }
}

/// Disc queries on all the surroundings at once. Centres are in metres, radii and offsets in cells.
pub struct DiscQueries<'a> {
    pub level: &'a Layers,
    pub around: Surroundings<'a>,
    /// The caches, or `None` if the last body was too far away for them to help.
    caches: Option<&'a mut Caches>,
    square: bool,
    cells_per_metre: f64,
    /// A model that the queries leave out, while that model is moving the body.
    pub ignored: Option<usize>,
}

impl<'a> DiscQueries<'a> {
    #[inline]
    pub fn new(around: Surroundings<'a>, caches: Option<&'a mut Caches>, body: Body) -> Self {
        let level = around.level();
        Self {
            level,
            around,
            caches,
            square: body.square,
            cells_per_metre: level.grid.cell.recip(),
            ignored: None,
        }
    }

    #[inline]
    pub fn disc(&self, centre: DVec2, radius: f32) -> Disc {
        Disc { centre: centre * self.cells_per_metre, radius, square: self.square }
    }

    /// See [`LevelCache::fits`]. It is also `None` if the cache is not for this stance, or a part is near.
    #[inline]
    pub fn fits_level(&mut self, centre: DVec2, radius: f32, stance: Stance) -> Option<bool> {
        let (disc, is_alone) = (self.disc(centre, radius), self.around.near.is_empty());
        let caches =
            self.caches.as_mut().filter(|caches| is_alone && caches.stance == Some(stance))?;
        caches.level.fits(self.level, stance, disc)
    }

    /// See [`Layers::clearance`].
    #[inline(always)]
    pub fn sense(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        limits: (Height, Height),
    ) -> Sensed {
        let disc = self.disc(centre, radius);
        let Clearance { highest, floor, ceiling } = match &mut self.caches {
            Some(caches) => caches.vicinity.clearance(self.level, disc, underside, limits),
            None => self.level.clearance(disc, underside, limits),
        };
        let mut all = Sensed { highest, floor, ceiling, highest_model: None, floor_model: None };
        self.for_each_part(disc, |part, layers, disc| {
            let lift = to_units(part.offset.y);
            let (underside, limits) = (underside - lift, (limits.0 - lift, limits.1 - lift));
            let own = match turned_square(part, disc) {
                Some(square) => layers.clearance(square, underside, limits),
                None => layers.clearance(disc, underside, limits),
            };
            let lifted = |height: Height| {
                if height.abs() == NO_FLOOR.abs() { height } else { height + lift }
            };
            if lifted(own.floor) > all.floor {
                all.floor = lifted(own.floor);
                all.floor_model = Some(part.model);
            }
            if lifted(own.highest) > all.highest {
                all.highest = lifted(own.highest);
                all.highest_model = Some(part.model);
            }
            all.ceiling = all.ceiling.min(lifted(own.ceiling));
        });
        all
    }

    /// Like `sense`, for a small disc away from the body's centre. It leaves the caches to the body.
    pub fn sense_aside(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        limits: (Height, Height),
    ) -> Sensed {
        let caches = self.caches.take();
        let sensed = self.sense(centre, radius, underside, limits);
        self.caches = caches;
        sensed
    }

    /// See [`Layers::for_each_blocked`].
    #[inline]
    pub fn for_each_blockage(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Blockage),
    ) {
        let disc = self.disc(centre, radius);
        let in_level = |cells, centre| visit(Blockage { cells, centre, turn: None });
        match &mut self.caches {
            Some(Caches { stance: Some(stance), level, .. })
                if stance.band() == band && band.underside == underside =>
            {
                level.for_each_blocked(self.level, *stance, disc, in_level)
            }
            _ => self.level.for_each_blocked(disc, underside, band, in_level),
        }
        self.for_each_part(disc, |part, layers, disc| {
            let lift = to_units(part.offset.y);
            let band = band.lowered(lift);
            let turn = part.turn().map(|turn| turn.as_vec2());
            let visit = |cells, centre| visit(Blockage { cells, centre, turn });
            match turned_square(part, disc) {
                Some(square) => layers.for_each_blocked(square, underside - lift, band, visit),
                None => layers.for_each_blocked(disc, underside - lift, band, visit),
            }
        });
    }

    /// The level's highest surface in the cell at `centre`, looking down from the layer over `underside`.
    pub fn surface_under(&self, centre: DVec2, underside: Height) -> Option<CellSurface> {
        self.level.surface_under(self.level.grid.cell_of(centre), underside)
    }

    /// Visits each near part with its layers, and the disc in its own frame.
    #[inline(always)]
    fn for_each_part(&self, disc: Disc, visit: impl FnMut(&Part, &Layers, Disc)) {
        if !self.around.near.is_empty() {
            self.visit_parts(disc, visit);
        }
    }

    #[inline(never)]
    fn visit_parts(&self, disc: Disc, mut visit: impl FnMut(&Part, &Layers, Disc)) {
        for part in self.around.near.iter() {
            if Some(part.model) == self.ignored {
                continue;
            }
            let layers = &self.around.layers[part.model];
            let mut centre = disc.centre - part.offset.xz() * self.cells_per_metre;
            if let Some(turn) = part.turn() {
                let pivot = part.pivot * self.cells_per_metre;
                centre = pivot + turn.with_y(-turn.y).rotate(centre - pivot);
            }
            visit(part, layers, Disc { centre, ..disc });
        }
    }
}

/// The footprint of a box in the frame of a part that is turned.
#[inline]
fn turned_square(part: &Part, disc: Disc) -> Option<TurnedSquare> {
    let turn = part.turn().filter(|_| disc.square)?.as_vec2();
    Some(TurnedSquare { centre: disc.centre, half_side: disc.radius, side: turn.with_y(-turn.y) })
}
