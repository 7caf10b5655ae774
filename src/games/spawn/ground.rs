//! Dropping items and monsters to the floor, as the games do when a level begins.

use std::time::Duration;

use glam::DVec3;
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;

use crate::games::machine::{Footing, Machine, Role};
use crate::games::places::Hull;
use crate::geometry::{Bounds, Plane, Volume};
use crate::settings::Rules;

/// In file units: a box must reach this far into a brush to be stopped, so that an item that only
/// touches a wall is not inside it.
const OVERLAP: f64 = 0.05;
/// A monster that has lost its floor falls no further than this, in file units.
const LONGEST_FALL: f64 = 4096.0;

/// A brush where it is as the level begins, and the mover that it belongs to.
struct PlacedBrush<'a> {
    volume: &'a Volume,
    carrier: Option<(usize, DVec3)>,
}

/// Everything that blocks as the level begins.
pub struct Ground<'a> {
    blocks: Vec<PlacedBrush<'a>>,
    tree: Bvh2,
    machines: &'a [Machine],
    scale: f64,
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min.as_vec3a(), bounds.max.as_vec3a())
}

impl PlacedBrush<'_> {
    fn offset(&self) -> DVec3 {
        self.carrier.map_or(DVec3::ZERO, |carrier| carrier.1)
    }

    /// How far a box falls before it enters the brush, and before it leaves it again.
    fn crossing(&self, falling: Bounds) -> Option<[f64; 2]> {
        let falling = falling.shifted(-self.offset());
        let own = self.volume.bounds;
        let column = Bounds::new(falling.min.with_y(f64::MIN), falling.max.with_y(f64::MAX));
        let [mut enters, mut leaves] = [falling.min.y - own.max.y, falling.max.y - own.min.y];
        for plane @ Plane { normal, .. } in &self.volume.planes {
            let gap = plane.height_of(falling.centre()) - normal.abs().dot(falling.size() / 2.0);
            match gap / normal.y {
                depth if normal.y > 1e-9 => enters = enters.max(depth),
                depth if normal.y < -1e-9 => leaves = leaves.min(depth),
                _ if gap > 0.0 => return None,
                _ => {}
            }
        }
        (enters < leaves && column.touches(own)).then_some([enters, leaves])
    }
}

impl<'a> Ground<'a> {
    pub fn new(still: &'a [Volume], machines: &'a [Machine], scale: f64) -> Self {
        let mut blocks =
            Vec::from_iter(still.iter().map(|volume| PlacedBrush { volume, carrier: None }));
        for (number, machine) in machines.iter().enumerate().filter(|entry| !entry.1.starts_absent)
        {
            let Some(mover) = machine.mover() else { continue };
            let rest = mover.offset_at(mover.first_stop(Rules::Game));
            let carrier = Some((number, rest)).filter(|_| mover.hinge.is_none());
            blocks.extend(mover.blocks.iter().map(|volume| PlacedBrush { volume, carrier }));
        }
        let boxes = Vec::from_iter(
            blocks.iter().map(|block| aabb(block.volume.bounds.shifted(block.offset()))),
        );
        let tree = build_bvh2(&boxes, BvhBuildParams::fastest_build(), &mut Duration::default());
        Self { blocks, tree, machines, scale }
    }

    /// Whether a point is in a brush that stands still.
    pub fn buries(&self, point: DVec3) -> bool {
        self.is_stuck(Bounds::of([point]))
    }

    pub fn is_in_wall(&self, bounds: Bounds) -> bool {
        self.is_stuck(self.shrunk(bounds))
    }

    /// Where a box of this hull comes to rest. `None` if it finds no floor, or is in a wall all the way down.
    pub fn footing(&self, placed: Bounds, hull: Hull) -> Option<Footing> {
        let Some([raise, reach]) = hull.drop.map(|lengths| lengths.map(|units| units * self.scale))
        else {
            return Some(Footing::fixed(placed));
        };
        let raised = placed.shifted(DVec3::Y * raise);
        // The game traces against the level and each mover separately, and lets a trace begin in a
        // wall and leave it.
        let mut drops =
            (0..=(reach / self.scale) as u32).map(|units| f64::from(units) * self.scale);
        let free = drops.find(|&drop| !self.is_in_wall(raised.shifted(DVec3::NEG_Y * drop)))?;
        let on_level =
            self.first_below(raised.shifted(DVec3::NEG_Y * free), reach - free, |block| {
                block.carrier.is_none()
            });
        let on_mover = self.first_below(raised, reach, |block| block.carrier.is_some());
        let landings = on_level.map(|(fall, _)| (fall + free, None)).into_iter().chain(on_mover);
        let (fall, carrier) = landings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let bounds = raised.shifted(DVec3::NEG_Y * fall);
        let Some((number, rest)) = carrier else { return Some(Footing::fixed(bounds)) };
        let fall = self.fall_to_floor(bounds);
        let mover = self.machines[number].mover()?;
        let travel = mover.travel.shifted(-rest);
        let hits_a_wall = |end: DVec3| self.is_stuck(self.shrunk(bounds).shifted(end.with_y(0.0)));
        let is_scraped_off = !matches!(mover.role, Role::Train { .. })
            && mover.stops.iter().any(|stop| hits_a_wall(stop.offset - rest));
        let carried = Bounds::new(bounds.min + travel.min, bounds.max + travel.max);
        let range = carried.union(bounds.shifted(DVec3::NEG_Y * fall));
        Some(Footing { bounds, carrier, is_scraped_off, fall, range })
    }

    /// How far a box falls before it lands on something that stands still; 0 if it never would.
    pub fn fall_to_floor(&self, bounds: Bounds) -> f64 {
        let floor =
            self.first_below(bounds, LONGEST_FALL * self.scale, |block| block.carrier.is_none());
        floor.map_or(0.0, |floor| floor.0)
    }

    /// How far a box falls onto the first brush that `counts`, within `reach`, and that brush's
    /// carrier. A brush that the box starts in does not stop it.
    fn first_below(
        &self,
        bounds: Bounds,
        reach: f64,
        counts: impl Fn(&PlacedBrush) -> bool,
    ) -> Option<(f64, Option<(usize, DVec3)>)> {
        let falling = self.shrunk(bounds);
        let mut first: Option<(f64, _)> = None;
        self.for_each_near(falling.union(falling.shifted(DVec3::NEG_Y * reach)), |block| {
            if let Some([enters, _]) = block.crossing(falling).filter(|_| counts(block))
                && (0.0..first.map_or(reach, |first| first.0)).contains(&enters)
            {
                first = Some((enters, block.carrier));
            }
        });
        first.map(|(fall, carrier)| (fall - OVERLAP * self.scale, carrier))
    }

    fn is_stuck(&self, bounds: Bounds) -> bool {
        let mut is_stuck = false;
        self.for_each_near(bounds, |block| {
            is_stuck |= block.carrier.is_none() && block.volume.touches(bounds)
        });
        is_stuck
    }

    fn shrunk(&self, bounds: Bounds) -> Bounds {
        bounds.grown(DVec3::splat(-OVERLAP * self.scale))
    }

    fn for_each_near(&self, bounds: Bounds, mut visit: impl FnMut(&PlacedBrush)) {
        self.tree.aabb_traverse(aabb(bounds), |tree, node| {
            let node = &tree.nodes[node as usize];
            let first = node.first_index as usize;
            let numbers = &tree.primitive_indices[first..first + node.prim_count as usize];
            numbers.iter().for_each(|&number| visit(&self.blocks[number as usize]));
            true
        });
    }
}
