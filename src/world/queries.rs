//! What the camera, the figure and the overlays ask of the world.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::World;
use crate::geometry::Bounds;
use crate::level::machine::Kind;
use crate::walk::scene::Part;

/// A push shorter than this, in metres, is rounding.
const LEAST_PUSH: f64 = 1e-6;

impl World {
    /// The movement that was wished for in the last tick, in metres.
    pub fn wished(&self) -> DVec2 {
        DVec2::from(self.wish.velocity) * crate::walk::TICK
    }

    /// What walls added to it.
    pub fn push(&self) -> DVec2 {
        Some(self.motion().push).filter(|push| push.length() > LEAST_PUSH).unwrap_or_default()
    }

    /// The velocity that the body owes to its own legs, in m/s.
    pub fn own_velocity(&self) -> DVec3 {
        (self.wished() + self.push()).extend(0.0).xzy() / crate::walk::TICK
    }

    /// What to say if the body has touched an exit.
    pub fn exit_notice(&self) -> Option<String> {
        match &self.stage.level.machines[self.exit?].kind {
            Kind::Exit { next_level, .. } if !next_level.is_empty() => {
                Some(format!("You have reached the exit to {next_level}."))
            }
            _ => Some("You have reached the exit.".into()),
        }
    }

    /// The cells within `range` metres that would stop the body, as offsets from it in cells.
    pub fn blocking_cells(&mut self, range: f64) -> Vec<Vec2> {
        self.find_near_parts(self.touch_box(self.feet()).grown(DVec3::splat(range)));
        self.walker.blocking_cells(self.stack.scene(&self.near), range)
    }

    /// The movers that now reach into `space`: their boxes and their layers.
    pub fn parts_in(&self, space: Bounds) -> impl Iterator<Item = (Bounds, &Part)> {
        let machines = self
            .stage
            .level
            .machines
            .iter()
            .enumerate()
            .filter(|&(number, _)| !self.machinery.is_removed(number));
        let parts = machines
            .filter_map(|(_, machine)| machine.mover())
            .map(|mover| (mover.bounds, &self.stack.parts[mover.model - 1]));
        parts
            .map(|(built, part)| (built.shifted(part.offset), part))
            .filter(move |(now, _)| now.touches(space))
    }

    /// Where each model is now, by its number; `None` for a mover that has been removed.
    pub fn offsets(&self) -> Vec<Option<DVec3>> {
        let mut offsets: Vec<_> = [DVec3::ZERO]
            .into_iter()
            .chain(self.stack.parts.iter().map(|part| part.offset))
            .map(Some)
            .collect();
        let removed = self
            .stage
            .level
            .machines
            .iter()
            .enumerate()
            .filter(|&(number, _)| self.machinery.is_removed(number));
        removed
            .filter_map(|(_, machine)| machine.mover())
            .for_each(|mover| offsets[mover.model] = None);
        offsets
    }

    /// The highest surface under a point that is no more than a step above it.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        let limit = point + DVec3::Y * self.settings().step;
        self.stack
            .level
            .top_under(limit)
            .into_iter()
            .chain(self.mover_under(limit))
            .reduce(f64::max)
    }

    /// The highest surface of a nearby mover at or under a point.
    pub fn mover_under(&self, point: DVec3) -> Option<f64> {
        let column = Bounds::new(point.with_y(f64::MIN), point);
        let nearby = self.nearby.machines.iter().filter(|&&(number, reach)| {
            reach.touches(column) && !self.machinery.is_removed(number)
        });
        let movers = nearby.filter_map(|&(number, _)| self.stage.level.machines[number].mover());
        movers
            .filter_map(|mover| self.stack.parts[mover.model - 1].top_under(point))
            .reduce(f64::max)
    }
}
