//! The liquids and the ladders that the body is at.

use glam::DVec3;

use super::game::Game;
use super::nearby::Workspace;
use crate::games::machine::{Fluid, Pool};
use crate::geometry::Volume;
use crate::level::Level;
use crate::walk::body::{Liquid, Medium};

/// The heights at which a visitor is tested for being in a liquid, as shares of its own.
const WET_MARKS: [f64; 2] = [0.5, 0.8];
/// A surface is looked for this many metres over the last, or over the feet.
const FILM: f64 = 0.01;
/// A plane whose normal rises less than this is no surface.
const LEAST_RISE: f64 = 1e-6;

impl Game {
    #[inline]
    pub(super) fn medium(&self, level: &Level, work: &Workspace) -> Medium {
        let mut medium = Medium::default();
        if !work.ladders.is_empty() {
            let body = self.touch_box(self.feet());
            let mut ladders = work.ladders.iter().map(|&number| &level.scenario.ladders[number]);
            // A crouched body at the top is on its way into a vent, with no room to climb on.
            let is_over =
                |ladder: &Volume| self.motion().crouched && self.feet().y >= ladder.bounds.max.y;
            medium.ladder = ladders
                .find(|ladder| ladder.touches(body) && !is_over(ladder))
                .map(|ladder| ladder.bounds);
        }
        if !work.liquids.is_empty() {
            (medium.submerged, medium.liquid) = if self.is_played() {
                self.depth_through_all(level, work)
            } else {
                (self.depth_of_swimmer(level, work), Liquid::Water)
            };
        }
        medium
    }

    /// How far the feet are under the surface, through stacked brushes; and the worst that they are in.
    fn depth_through_all(&self, level: &Level, work: &Workspace) -> (f64, Liquid) {
        let feet = self.feet();
        let mut depth = 0.0;
        let mut worst = Fluid::Water;
        while depth < self.settings().height
            && let Some((liquid, point)) =
                self.liquid_at(level, work, feet + DVec3::Y * (depth + FILM))
        {
            depth += FILM + headroom(&liquid.volume, point);
            worst = worst.max(liquid.fluid);
        }
        let liquid = match worst {
            Fluid::Water => Liquid::Water,
            Fluid::Slime => Liquid::Slime,
            Fluid::Lava => Liquid::Lava,
        };
        (depth, liquid)
    }

    /// The same depth, but 0 unless the body is in to the waist.
    fn depth_of_swimmer(&self, level: &Level, work: &Workspace) -> f64 {
        let depth_at = |share: f64| {
            let rise = share * self.settings().height;
            let (liquid, point) = self.liquid_at(level, work, self.feet() + DVec3::Y * rise)?;
            let lifted = self.feet().y + rise - point.y;
            Some(liquid.volume.bounds.max.y + lifted - self.feet().y)
        };
        WET_MARKS.into_iter().map_while(depth_at).last().unwrap_or(0.0)
    }

    /// The liquid that a point is in, and that point of it as it was built.
    fn liquid_at<'a>(
        &self,
        level: &'a Level,
        work: &Workspace,
        point: DVec3,
    ) -> Option<(&'a Pool, DVec3)> {
        work.liquids.iter().find_map(|&number| {
            let liquid = &level.scenario.liquids[number];
            let built = match liquid.machine {
                Some(mover) => self.part(level, mover)?.to_model(point),
                None => point,
            };
            liquid.volume.holds(built).then_some((liquid, built))
        })
    }
}

/// How far a point inside a volume is from its top.
fn headroom(volume: &Volume, point: DVec3) -> f64 {
    let lids = volume.planes.iter().filter(|plane| plane.normal.y > LEAST_RISE);
    lids.map(|lid| -lid.height_of(point) / lid.normal.y)
        .fold(volume.bounds.max.y - point.y, f64::min)
}
