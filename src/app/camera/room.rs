//! Where the layers leave room for the camera.

use glam::{DVec3, IVec2, Vec3Swizzles};

use crate::geometry::Bounds;
use crate::layers::grid::Area;
use crate::settings::Mode;
use crate::stream::World;
use crate::walk::part::Part;

/// From the eye to a corner of the near plane, in metres, where the body is large enough to hold that.
const EYE_RADIUS: f64 = 0.09;
/// A thing at most this many metres wide may pass between the camera and the figure.
const THIN: f64 = 0.33;
const BISECTIONS: u32 = 5;

pub struct EyeRoom<'a> {
    world: &'a World,
    /// Of the ball around the eye that holds the near plane, in metres.
    pub radius: f64,
}

impl<'a> EyeRoom<'a> {
    pub fn new(world: &'a World) -> Self {
        let (settings, walker) = (world.settings(), &world.game.walker);
        // The near plane must fit inside the head, which is where the camera ends up in the worst case.
        let room = (settings.width() / 2.0 - settings.cell)
            .min((walker.height() - settings.step) / 2.0)
            .min(walker.height() - walker.eyes());
        Self { world, radius: EYE_RADIUS.min(room * 0.9) }
    }

    /// Whether anything would cut the near plane of an eye at `point`.
    pub fn is_solid(&self, point: DVec3) -> bool {
        self.solid_cells(point, 0.0).is_some()
    }

    /// Whether the eye can go straight from one place to another without touching anything.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let samples = (from.distance(to) / self.radius).ceil();
        (1..=samples as u32).all(|at| !self.is_solid(from.lerp(to, f64::from(at) / samples)))
    }

    /// Whether no more than thin things lie between two places.
    pub fn sees(&self, from: DVec3, to: DVec3) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.free_length(from, direction, distance) >= distance
    }

    /// How far it is from `from` to a wall, up to `wanted` metres.
    pub fn free_length(&self, from: DVec3, direction: DVec3, wanted: f64) -> f64 {
        let wanted = self.short_of_classic_walls(from, direction, wanted);
        let mut free = 0.0;
        while free < wanted {
            let mut blocked = (free + self.radius).min(wanted);
            if self.is_wall(from + direction * blocked) {
                for _ in 0..BISECTIONS {
                    let middle = f64::midpoint(free, blocked);
                    if self.is_wall(from + direction * middle) {
                        blocked = middle
                    } else {
                        free = middle
                    }
                }
                break;
            }
            free = blocked;
        }
        free
    }

    /// Classic layers have no ceilings and miss thin walls, so there the triangles are asked too.
    fn short_of_classic_walls(&self, from: DVec3, direction: DVec3, wanted: f64) -> f64 {
        if self.world.settings().mode != Mode::Classic || self.world.game.flying {
            return wanted;
        }
        let margin = 2.0 * self.radius;
        let swept = Bounds::of([from, from + direction * (wanted + margin)]);
        let movers = self.world.parts_in(swept).map(|(_, part)| part);
        let hits = movers.chain([Part::default()]).filter_map(|part| {
            let start = part.to_model(from);
            let along = part.to_model(from + direction) - start;
            self.world.stage.indexes[part.model].cast(start, along, wanted + margin)
        });
        hits.fold(wanted, |free, hit| free.min(hit.distance - margin)).max(0.0)
    }

    fn is_wall(&self, point: DVec3) -> bool {
        let is_wide =
            |cells: Area| f64::from(cells.size().max_element()) * self.world.settings().cell > THIN;
        self.is_solid(point) && self.solid_cells(point, THIN).is_some_and(is_wide)
    }

    /// The extent of what is solid around an eye at `point`, looking `wider` metres farther sideways.
    fn solid_cells(&self, point: DVec3, wider: f64) -> Option<Area> {
        if self.world.game.flying {
            return None;
        }
        let layers = self.world.scene().layers();
        let across = self.radius + self.world.settings().cell + wider;
        let around = Bounds::around(point, DVec3::new(across, self.radius, across));
        let mut extent: Option<Area> = None;
        let mut include = |cell: IVec2| {
            let so_far = extent.unwrap_or(Area::around(cell, 0));
            extent = Some(Area { min: so_far.min.min(cell), max: so_far.max.max(cell) });
        };
        layers[0].for_each_solid(around, &mut include);
        for (_, part) in self.world.parts_in(around) {
            let own = &layers[part.model];
            own.for_each_solid(part.bounds_to_model(around), |cell| {
                let now = part.to_world(own.grid.centre_of(cell).extend(0.0).xzy());
                include(layers[0].grid.cell_of(now.xz()));
            });
        }
        extent
    }
}
