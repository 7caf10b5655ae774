//! Exact geometry, by parry3d, as the judge of every tick.

use glam::{DVec2, DVec3};
use parry3d::math::{Pose, Vector};
use parry3d::query::{Ray, RayCast, intersection_test};
use parry3d::shape::{Cuboid, Cylinder, Shape, TriMesh};
use zwalk::internals::{Corners, Part, World, to_model};

/// How far the body may sink into a surface.
const SINK_CELLS: f64 = 2.0;

pub fn vector(point: DVec3) -> Vector {
    Vector::from_array(point.as_vec3().to_array())
}

/// `None` if there are no triangles.
pub fn mesh(triangles: impl Iterator<Item = Corners>, origin: DVec3) -> Option<TriMesh> {
    let vertices: Vec<_> = triangles.flatten().map(|corner| vector(corner - origin)).collect();
    let indices = (0..vertices.len() as u32 / 3)
        .map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner))
        .collect();
    TriMesh::new(vertices, indices).ok()
}

pub struct Judge {
    /// Everything is measured from here, since parry3d has 32 bits.
    origin: DVec3,
    meshes: Vec<Option<TriMesh>>,
    /// The body's middle and where the models were, one tick ago.
    last: Option<(DVec3, Vec<Option<Part>>)>,
}

impl Judge {
    pub fn new(world: &World) -> Self {
        let (level, origin) = (&world.stage.level, world.feet());
        Self {
            origin,
            meshes: (0..level.models.len()).map(|model| mesh(level.solid(model), origin)).collect(),
            last: None,
        }
    }

    /// A camera's judge, which leaves out clip brushes.
    pub fn of_what_is_drawn(world: &World) -> Self {
        let mut judge = Self::new(world);
        let all = world.stage.level.still().iter();
        let drawn = all.filter(|it| it.surface.solid && it.surface.material.is_some());
        judge.meshes[0] = mesh(drawn.map(|triangle| triangle.corners), judge.origin);
        judge
    }

    /// The body was put somewhere, not walked there.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// Whether anything that stands still lies between two points.
    pub fn separates(&self, from: DVec3, to: DVec3) -> bool {
        self.meshes[0]
            .as_ref()
            .is_some_and(|mesh| crosses(mesh, from - self.origin, to - self.origin))
    }

    /// Whether nothing over the feet is in the body's way for half a metre along `direction`, with
    /// room to spare once it is clear of what it touches now.
    pub fn is_open(&self, world: &World, direction: DVec2) -> bool {
        let (cell, half_height) = (world.settings().cell, world.height() / 2.0);
        let Some(mesh) = &self.meshes[0] else { return true };
        (0..=(0.5 / cell) as u32).map(f64::from).all(|cells| {
            let spare = (cells / 2.0 - 0.25).min(SINK_CELLS) * cell;
            let radius = (world.settings().width() / 2.0 + spare).max(0.001) as f32;
            let ahead = DVec3::new(direction.x, 0.0, direction.y) * cells * cell;
            let middle = world.feet() + ahead + DVec3::Y * (half_height + 0.002) - self.origin;
            let body = shape(world, radius, half_height as f32);
            let pose = Pose::new(vector(middle), Vector::ZERO);
            !intersection_test(&pose, &*body, &Pose::IDENTITY, mesh).unwrap().intersecting
        })
    }

    /// Panics if the body has crossed a surface since the last call, or has sunk into one.
    #[track_caller]
    pub fn check(&mut self, world: &World) {
        let (settings, models) = (world.settings(), world.models());
        let (sink, record) = (SINK_CELLS * settings.cell, world.record());
        let middle = world.feet() + DVec3::Y * settings.step.midpoint(world.height());
        let half_height = ((world.height() - settings.step) / 2.0 - sink).max(0.001) as f32;
        let radius = (settings.width() / 2.0 - sink).max(0.001) as f32;
        let core = &*shape(world, radius, half_height);
        for (model, mesh) in self.meshes.iter().enumerate() {
            let (Some(mesh), Some(part)) = (mesh, models[model]) else { continue };
            let here = to_model(part, middle) - self.origin;
            let pose = Pose::new(vector(here), Vector::Y * -part.angle() as f32);
            let sunk = intersection_test(&pose, core, &Pose::IDENTITY, mesh).unwrap();
            assert!(!sunk.intersecting, "sunk into model {model}: {record:?}");
            if let Some((last, models)) = self.last.as_ref().filter(|_| record.event.is_none()) {
                let there = to_model(models[model].unwrap_or(part), *last) - self.origin;
                assert!(!crosses(mesh, there, here), "crossed model {model}: {record:?}");
            }
        }
        self.last = Some((middle, models));
    }
}

fn shape(world: &World, radius: f32, half_height: f32) -> Box<dyn Shape> {
    if world.is_box() {
        Box::new(Cuboid::new(Vector::new(radius, half_height, radius)))
    } else {
        Box::new(Cylinder::new(half_height, radius))
    }
}

fn crosses(mesh: &TriMesh, from: DVec3, to: DVec3) -> bool {
    from != to && mesh.intersects_local_ray(&Ray::new(vector(from), vector(to - from)), 1.0)
}
