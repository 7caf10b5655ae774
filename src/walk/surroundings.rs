//! The layers that a body meets, the level's and those of moving parts, and disc queries on them.

use glam::{DVec2, Vec2, Vec3Swizzles};

use super::part::Part;
use crate::layers::Layers;
use crate::layers::disc::Disc;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::{Band, Clearance, NO_FLOOR, Probe};

/// Parts near one body that are read without taking turns at a probe.
const PART_PROBES: usize = 6;

pub struct Surroundings<'a> {
    /// By model. The first is the level's.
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
}

pub struct Probes {
    level: Probe,
    parts: [Probe; PART_PROBES],
}

impl Probes {
    pub fn new() -> Self {
        Self { level: Probe::new(), parts: std::array::from_fn(|_| Probe::new()) }
    }
}

/// Disc queries on all the surroundings at once. Centres are in metres, radii and offsets in cells.
pub struct DiscQueries<'a> {
    pub level: &'a Layers,
    pub around: Surroundings<'a>,
    probes: &'a mut Probes,
    reach: Height,
    cells_per_metre: f64,
    /// A model to leave out, while it moves the body.
    pub ignored: Option<usize>,
}

impl<'a> DiscQueries<'a> {
    #[inline]
    pub fn new(around: Surroundings<'a>, probes: &'a mut Probes, reach: Height) -> Self {
        let level = around.level();
        probes.level.aim(level, reach);
        let cells_per_metre = level.grid.cell.recip();
        Self { level, around, probes, reach, cells_per_metre, ignored: None }
    }

    /// See [`Probe::clearance`]. Also names the model that gives the floor, if the level does not.
    #[inline]
    pub fn clearance(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        limits: (Height, Height),
    ) -> (Clearance, Option<usize>) {
        let disc = Disc { centre: centre * self.cells_per_metre, radius };
        let mut all = self.probes.level.clearance(self.level, disc, underside, limits);
        let mut support = None;
        self.for_each_part(disc, |part, probe, layers, disc| {
            let lift = to_units(part.offset.y);
            let own =
                probe.clearance(layers, disc, underside - lift, (limits.0 - lift, limits.1 - lift));
            let lifted = |height: Height| {
                if height.abs() == NO_FLOOR.abs() { height } else { height + lift }
            };
            if lifted(own.floor) > all.floor {
                all.floor = lifted(own.floor);
                support = Some(part.model);
            }
            all.highest = all.highest.max(lifted(own.highest));
            all.ceiling = all.ceiling.min(lifted(own.ceiling));
        });
        (all, support)
    }

    /// See [`Probe::for_each_blocking`].
    #[inline]
    pub fn for_each_blocking(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Vec2),
    ) {
        let disc = Disc { centre: centre * self.cells_per_metre, radius };
        self.probes.level.for_each_blocking(self.level, disc, underside, band, &mut visit);
        self.for_each_part(disc, |part, probe, layers, disc| {
            let lift = to_units(part.offset.y);
            let band = Band {
                underside: band.underside - lift,
                footing: band.footing - lift,
                head: band.head - lift,
            };
            let turn = part.turn().map_or(Vec2::X, |turn| turn.as_vec2());
            probe.for_each_blocking(layers, disc, underside - lift, band, |offset| {
                visit(turn.rotate(offset))
            });
        });
    }

    /// The level's highest surface in the cell at `centre`, looking down from the layer over `underside`.
    pub fn surface_under(&mut self, centre: DVec2, underside: Height) -> Height {
        self.probes.level.surface_under(self.level, self.level.grid.cell_of(centre), underside)
    }

    /// Visits each near part with a probe that is aimed at its layers, and the disc in its own frame.
    #[inline]
    fn for_each_part(
        &mut self,
        disc: Disc,
        mut visit: impl FnMut(&Part, &mut Probe, &Layers, Disc),
    ) {
        for (rank, part) in self.around.near.iter().enumerate() {
            if Some(part.model) == self.ignored {
                continue;
            }
            let layers = &self.around.layers[part.model];
            let probe = &mut self.probes.parts[rank % PART_PROBES];
            probe.aim(layers, self.reach);
            let mut centre = disc.centre - part.offset.xz() * self.cells_per_metre;
            if let Some(turn) = part.turn() {
                let pivot = part.pivot * self.cells_per_metre;
                centre = pivot + turn.with_y(-turn.y).rotate(centre - pivot);
            }
            visit(part, probe, layers, Disc { centre, ..disc });
        }
    }
}
