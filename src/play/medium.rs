//! The liquids and the ladders that the body is at.

use glam::DVec3;

use super::machinery::Machinery;
use super::nearby::Workspace;
use crate::games::machine::{Fluid, Pool};
use crate::geometry::Volume;
use crate::level::Level;
use crate::settings::Rules;
use crate::walk::Walker;
use crate::walk::body::{Liquid, Medium};

/// In a walkthrough, the body is tested for liquid at these shares of its height.
const WET_MARKS: [f64; 2] = [0.5, 0.8];
/// The next pool is looked for this many metres over the feet, or over the top of the last pool.
const FILM: f64 = 0.01;
/// A plane is the top of a pool only if the Y of its normal is over this.
const LEAST_RISE: f64 = 1e-6;

/// Finds a point among the liquids. Gives the pool, and the same point in the pool as it was built.
type PoolAt<'a> = &'a dyn Fn(DVec3) -> Option<(&'a Pool, DVec3)>;

#[inline]
pub fn medium_of(
    walker: &Walker,
    machinery: &Machinery,
    level: &Level,
    work: &Workspace,
) -> Medium {
    let (mut medium, feet) = (Medium::default(), walker.motion.feet);
    if !work.ladders.is_empty() {
        let body = walker.touch_box(feet);
        let mut ladders = work.ladders.iter().map(|&number| &level.scenario.ladders[number]);
        // A crouched body at the top is on its way into a vent, with no room to climb on.
        let is_over = |ladder: &Volume| walker.motion.crouched && feet.y >= ladder.bounds.max.y;
        medium.ladder = ladders
            .find(|ladder| ladder.touches(body) && !is_over(ladder))
            .map(|ladder| ladder.bounds);
    }
    if !work.liquids.is_empty() {
        let pool_at = |point| {
            work.liquids.iter().find_map(|&number| {
                let pool = &level.scenario.liquids[number];
                let built = match pool.machine {
                    Some(mover) => machinery.part(level, mover)?.to_model(point),
                    None => point,
                };
                pool.volume.holds(built).then_some((pool, built))
            })
        };
        let height = walker.settings().height;
        (medium.submerged, medium.liquid) = match machinery.rules {
            Rules::Game => depth_through_all(feet, height, &pool_at),
            Rules::Walkthrough => (depth_of_swimmer(feet, height, &pool_at), Liquid::Water),
        };
    }
    medium
}

/// How far the feet are under the surface, through stacked brushes, and the most harmful liquid there.
fn depth_through_all(feet: DVec3, height: f64, pool_at: PoolAt) -> (f64, Liquid) {
    let (mut depth, mut worst) = (0.0, Fluid::Water);
    while depth < height
        && let Some((pool, point)) = pool_at(feet + DVec3::Y * (depth + FILM))
    {
        depth += FILM + headroom(&pool.volume, point);
        worst = worst.max(pool.fluid);
    }
    let liquid = match worst {
        Fluid::Water => Liquid::Water,
        Fluid::Slime => Liquid::Slime,
        Fluid::Lava => Liquid::Lava,
    };
    (depth, liquid)
}

/// How far the feet are under the surface, or 0 unless the liquid comes up to the waist.
fn depth_of_swimmer(feet: DVec3, height: f64, pool_at: PoolAt) -> f64 {
    let depth_at = |share: f64| {
        let rise = share * height;
        let (pool, point) = pool_at(feet + DVec3::Y * rise)?;
        let lifted = feet.y + rise - point.y;
        Some(pool.volume.bounds.max.y + lifted - feet.y)
    };
    WET_MARKS.into_iter().map_while(depth_at).last().unwrap_or(0.0)
}

/// How far a point inside a volume is from its top.
fn headroom(volume: &Volume, point: DVec3) -> f64 {
    let lids = volume.planes.iter().filter(|plane| plane.normal.y > LEAST_RISE);
    lids.map(|lid| -lid.height_of(point) / lid.normal.y)
        .fold(volume.bounds.max.y - point.y, f64::min)
}
