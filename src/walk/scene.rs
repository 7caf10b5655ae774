//! The layers that a body meets: the level's, and those of moving parts at their offsets.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use crate::layers::Layers;
use crate::layers::disc::Disc;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::{Band, Clearance, NO_FLOOR, Probe};

/// A moving thing's own layers, captured once where it was built.
pub struct Part {
    pub layers: Layers,
    /// How far it is from there, in metres.
    pub offset: DVec3,
    probe: Probe,
}

impl Part {
    pub fn new(layers: Layers, offset: DVec3) -> Self {
        Self { layers, offset, probe: Probe::new() }
    }

    /// Its highest surface at or under a point, where it is now.
    pub fn top_under(&self, point: DVec3) -> Option<f64> {
        self.layers.top_under(point - self.offset).map(|top| top + self.offset.y)
    }
}

pub struct Scene<'a> {
    pub level: &'a Layers,
    pub parts: &'a mut [Part],
    /// The parts that the body could touch.
    pub near: &'a [usize],
}

impl<'a> Scene<'a> {
    pub fn still(level: &'a Layers) -> Self {
        Self { level, parts: &mut [], near: &[] }
    }
}

/// Disc queries on a whole scene. Centres are in metres, radii and offsets in cells.
pub struct Senses<'a> {
    pub scene: Scene<'a>,
    probe: &'a mut Probe,
    reach: Height,
    cells_per_metre: f64,
    /// A part to leave out, while it moves the body.
    pub ignored: Option<usize>,
}

impl<'a> Senses<'a> {
    #[inline]
    pub fn new(scene: Scene<'a>, probe: &'a mut Probe, reach: Height) -> Self {
        probe.aim(scene.level, reach);
        Self { cells_per_metre: scene.level.grid.cell.recip(), scene, probe, reach, ignored: None }
    }

    /// See [`Probe::clearance`]. Also names the part that gives the floor, if the level does not.
    #[inline]
    pub fn clearance(
        &mut self,
        centre: DVec2,
        radius: f32,
        underside: Height,
        limits: (Height, Height),
    ) -> (Clearance, Option<usize>) {
        let disc = Disc { centre: centre * self.cells_per_metre, radius };
        let mut all = self.probe.clearance(self.scene.level, disc, underside, limits);
        let mut support = None;
        self.for_each_part(disc, |number, part, disc, lift| {
            let own = part.probe.clearance(
                &part.layers,
                disc,
                underside - lift,
                (limits.0 - lift, limits.1 - lift),
            );
            let lifted = |height: Height| {
                if height.abs() == NO_FLOOR.abs() { height } else { height + lift }
            };
            if lifted(own.floor) > all.floor {
                (all.floor, support) = (lifted(own.floor), Some(number));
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
        self.probe.for_each_blocking(self.scene.level, disc, underside, band, &mut visit);
        self.for_each_part(disc, |_, part, disc, lift| {
            let band = Band {
                underside: band.underside - lift,
                footing: band.footing - lift,
                head: band.head - lift,
            };
            part.probe.for_each_blocking(&part.layers, disc, underside - lift, band, &mut visit);
        });
    }

    /// The level's highest surface in the cell at `centre`, looking down from the layer over `underside`.
    pub fn surface_under(&mut self, centre: DVec2, underside: Height) -> Height {
        self.probe.surface_under(self.scene.level, self.scene.level.grid.cell_of(centre), underside)
    }

    /// Visits each near part with the disc in its own frame, and how high it is lifted.
    #[inline]
    fn for_each_part(&mut self, disc: Disc, mut visit: impl FnMut(usize, &mut Part, Disc, Height)) {
        for &number in self.scene.near.iter().filter(|&&number| Some(number) != self.ignored) {
            let part = &mut self.scene.parts[number];
            part.probe.aim(&part.layers, self.reach);
            let own =
                Disc { centre: disc.centre - part.offset.xz() * self.cells_per_metre, ..disc };
            let lift = to_units(part.offset.y);
            visit(number, part, own, lift);
        }
    }
}
