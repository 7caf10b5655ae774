//! What the camera, the figure and the overlays ask of the world.

use glam::{DVec3, Vec2, Vec3Swizzles};

use super::world::World;
use crate::geometry::Bounds;
use crate::play::TileSupply;
use crate::walk::TICK;
use crate::walk::part::Part;

impl World {
    /// The velocity that the body owes to its own legs, in m/s.
    pub fn own_velocity(&self) -> DVec3 {
        (self.game.wished() + self.game.push()).extend(0.0).xzy() / TICK
    }

    /// From the feet to the top of the head, crouched or not, in metres.
    pub fn height(&self) -> f64 {
        self.game.walker.height()
    }

    /// Where the eyes are.
    pub fn eyes(&self) -> DVec3 {
        self.game.eyes()
    }

    /// Whether the body is a game's box, and not a cylinder.
    pub fn is_box(&self) -> bool {
        self.settings().game().is_some()
    }

    /// What to say if the body has touched an exit.
    pub fn exit_notice(&self) -> Option<String> {
        self.game.exit_notice(self.scene())
    }

    /// The cells within `range` metres that would stop the body, as offsets from it in cells.
    pub fn blocking_cells(&mut self, range: f64) -> Vec<Vec2> {
        self.game.blocking_cells(self.tiles.scene(), &mut self.work, range)
    }

    /// The movers that now reach into `space`, with their boxes.
    pub fn parts_in(&self, space: Bounds) -> impl Iterator<Item = (Bounds, Part)> {
        self.game.parts(&self.stage.level).filter(move |(now, _)| now.touches(space))
    }

    /// Where each model is now, by its number; `None` for a mover that has been removed.
    pub fn models(&self) -> Vec<Option<Part>> {
        let mut models = vec![None; self.stage.level.models.len()];
        models[0] = Some(Part::default());
        self.game.parts(&self.stage.level).for_each(|(_, part)| models[part.model] = Some(part));
        models
    }

    /// How far each of those is from where it was built.
    #[cfg(feature = "internals")]
    pub fn offsets(&self) -> Vec<Option<DVec3>> {
        self.models().into_iter().map(|part| Some(part?.offset)).collect()
    }

    /// The highest surface under a point that is no more than a step above it.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        let limit = point + DVec3::Y * self.settings().step;
        self.layers().top_under(limit).into_iter().chain(self.mover_under(limit)).reduce(f64::max)
    }

    /// The highest surface of a nearby mover at or under a point.
    pub fn mover_under(&self, point: DVec3) -> Option<f64> {
        let column = Bounds::new(point.with_y(f64::MIN), point);
        let parts = self.game.nearby_parts(&self.stage.level, &self.work);
        let under = parts.filter(|(now, _)| now.touches(column));
        under.filter_map(|(_, part)| self.scene().top_under(part, point)).reduce(f64::max)
    }
}
