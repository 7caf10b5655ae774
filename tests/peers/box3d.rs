//! Box3D's character mover. It moves as `SolveMove` does in Box3D's samples: a capsule that floats on a
//! sprung ray, and up to five rounds of collecting planes, solving them and casting.

use std::time::{Duration, Instant};

use boxddd::prelude::{Capsule, CollisionPlane, Foundation, MeshData, QueryFilter, World};
use glam::{DVec3, Vec3};
use zwalk::internals::Corners;
use zwalk::{Settings, TICK, Wish};

use crate::levels::{FALL_LIMIT, Pace};

/// The sample's rounds, and the move in metres that is short enough to end them.
const ROUNDS: usize = 5;
const TOLERANCE: f32 = 0.01;
/// The sample's spring: its angle in one tick, at 4 Hz, and its damping.
const SPRING_TURN: f32 = 4.0 * std::f32::consts::TAU * TICK as f32;
const DAMPING: f32 = 0.7;

pub struct Box3d {
    world: World,
    /// It reaches from a step over the feet to the top of the head, as our body does.
    capsule: Capsule,
    radius: f32,
    /// The height of the capsule's lower centre over the feet, which is the spring's length at rest.
    rest: f32,
    gravity: f32,
    start: Vec3,
    bottom: f32,
    feet: Vec3,
    /// Vertical speeds, in m/s.
    rise: f32,
    spring: f32,
    planes: Vec<CollisionPlane>,
    pub build_time: Duration,
    pub bytes: usize,
}

impl Box3d {
    pub fn new(triangles: &[Corners], settings: &Settings, start: DVec3) -> Self {
        // Box3D refuses a mesh that holds a triangle with no area.
        let triangles = triangles.iter().map(|corners| corners.map(|corner| corner.as_vec3()));
        let corners = triangles.filter(|&[a, b, c]| (b - a).cross(c - a).length() > 1e-9).flatten();
        let bottom = corners.clone().fold(f32::MAX, |lowest, corner| lowest.min(corner.y));
        let vertices = Vec::from_iter(corners.map(|corner| corner.to_array().into()));
        let foundation = Foundation::initialize_default().unwrap();
        let (indices, began) = (Vec::from_iter(0..vertices.len() as i32), Instant::now());
        let mesh = MeshData::builder(vertices, indices).weld_vertices(true).build().unwrap();
        let bytes = mesh.byte_count();
        let mut world = foundation.create_world(foundation.world_def()).unwrap();
        let body = world.create_body(foundation.body_def_builder().build().unwrap()).unwrap();
        world.create_mesh_shape(body, &foundation.shape_def(), mesh, [1.0; 3]).unwrap();
        let radius = settings.width() as f32 / 2.0;
        let rest = settings.step as f32 + radius;
        let top = (settings.height as f32 - radius).max(rest + TOLERANCE);
        Self {
            world,
            capsule: Capsule::new([0.0, rest, 0.0], [0.0, top, 0.0], radius),
            radius,
            rest,
            gravity: settings.gravity as f32,
            start: start.as_vec3(),
            bottom: bottom - FALL_LIMIT,
            feet: start.as_vec3(),
            rise: 0.0,
            spring: 0.0,
            planes: Vec::new(),
            build_time: began.elapsed(),
            bytes: bytes as usize,
        }
    }

    /// A whole walk from the start.
    pub fn walk(&mut self, wishes: &[Wish]) -> Pace {
        let (mut metres, began) = (0.0, Instant::now());
        self.begin();
        for &Wish { velocity: [x, z], .. } in wishes {
            let before = self.feet;
            self.hover();
            let velocity = Vec3::new(x as f32, self.rise + self.spring, z as f32);
            self.move_to(before + velocity * TICK as f32);
            metres += f64::from((self.feet - before).with_y(0.0).length());
            if self.feet.y < self.bottom {
                self.begin();
            }
        }
        Pace { nanoseconds: began.elapsed().as_nanos() as f64, metres, ticks: wishes.len() }
    }

    fn begin(&mut self) {
        (self.feet, self.rise, self.spring) = (self.start, 0.0, 0.0);
    }

    /// Springs on the ground if the ray finds any, and else falls.
    fn hover(&mut self) {
        let (from, length) = (self.feet + Vec3::Y * self.rest, self.rest + self.radius);
        let hit = self.world.cast_ray_closest(
            from.to_array(),
            [0.0, -length, 0.0],
            QueryFilter::default(),
        );
        let Some(hit) = hit.unwrap() else {
            self.rise -= self.gravity * TICK as f32;
            return self.spring = 0.0;
        };
        let pull = SPRING_TURN * SPRING_TURN * (hit.fraction * length - self.rest) / TICK as f32;
        self.spring = (self.spring - pull) / (1.0 + SPRING_TURN * (2.0 * DAMPING + SPRING_TURN));
        self.rise = 0.0;
    }

    fn move_to(&mut self, target: Vec3) {
        let (Self { world, capsule, planes, feet, .. }, all) = (self, QueryFilter::default());
        for _ in 0..ROUNDS {
            planes.clear();
            let collected = world.visit_collide_mover(feet.to_array(), capsule, all, |met| {
                planes.extend(CollisionPlane::new(met.plane, f32::MAX, true));
                true
            });
            collected.unwrap();
            let mut way = target - *feet;
            if !planes.is_empty() {
                let solved = boxddd::solve_planes(way.to_array(), planes).unwrap().delta;
                way = Vec3::new(solved.x, solved.y, solved.z);
            }
            way *= world.cast_mover(feet.to_array(), capsule, way.to_array(), all).unwrap();
            *feet += way;
            if way.length_squared() < TOLERANCE * TOLERANCE {
                break;
            }
        }
    }
}
