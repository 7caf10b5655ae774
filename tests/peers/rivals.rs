//! Rapier's character controller, and rerecast's rasteriser.

use std::time::{Duration, Instant};

use glam::DVec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, SharedShape, Vector};
use rerecast::{AreaType, HeightfieldBuilder, TriMesh};
use zwalk::internals::Corners;
use zwalk::{Settings, TICK, Wish};

use crate::levels::{FALL_LIMIT, Pace};
use crate::support::judge::{mesh, vector};

/// The gap that Rapier keeps around the body, and the least tread that it steps onto, in metres.
const OFFSET: f32 = 0.01;
const LEAST_TREAD: f32 = 0.05;

pub struct Rapier {
    world: PhysicsWorld,
    bottom: f32,
    pub build_time: Duration,
    pub bytes: usize,
}

impl Rapier {
    pub fn new(triangles: &[Corners]) -> Self {
        let (mut world, began) = (PhysicsWorld::new(), Instant::now());
        let mesh = mesh(triangles.iter().copied(), DVec3::ZERO).unwrap();
        let (bytes, bottom) = (mesh.total_memory_size(), mesh.local_aabb().mins.y - FALL_LIMIT);
        world.insert_collider(ColliderBuilder::new(SharedShape::new(mesh)), None);
        world.step();
        Self { world, bottom, build_time: began.elapsed(), bytes }
    }

    /// A capsule that walks on each time it is given wishes. Only the controller's move is timed: there
    /// is no step of the physics world.
    pub fn walker(&self, settings: &Settings, start: DVec3) -> impl FnMut(&[Wish]) -> Pace {
        let step = CharacterLength::Absolute(settings.step as f32 + OFFSET);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(OFFSET),
            autostep: Some(CharacterAutostep {
                max_height: step,
                min_width: CharacterLength::Absolute(LEAST_TREAD),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(step),
            max_slope_climb_angle: settings.slope.to_radians() as f32,
            min_slope_slide_angle: settings.slope.to_radians() as f32,
            ..Default::default()
        };
        let (half_height, radius) = (settings.height as f32 / 2.0, settings.width() as f32 / 2.0);
        let body = SharedShape::capsule_y(half_height - radius, radius);
        let start = vector(start) + Vector::Y * (half_height + 2.0 * OFFSET);
        let (queries, tick) = (self.world.query_pipeline(), TICK as f32);
        let (mut centre, mut rise) = (start, 0.0);
        move |wishes| {
            let (mut metres, began) = (0.0, Instant::now());
            for &Wish { velocity: [x, z], .. } in wishes {
                rise -= settings.gravity as f32 * tick;
                let (at, wanted) =
                    (Pose::from_translation(centre), Vector::new(x as f32, rise, z as f32));
                let moved =
                    controller.move_shape(tick, &queries, &*body, &at, wanted * tick, |_| ());
                centre += moved.translation;
                metres += f64::from(moved.translation.x.hypot(moved.translation.z));
                if moved.grounded || centre.y < self.bottom {
                    centre = if moved.grounded { centre } else { start };
                    rise = 0.0;
                }
            }
            Pace { nanoseconds: began.elapsed().as_nanos() as f64, metres, ticks: wishes.len() }
        }
    }
}

/// The time to mark and rasterise the triangles into a heightfield whose voxels are cubes of one cell.
pub fn rasterise(triangles: &[Corners], settings: &Settings) -> Duration {
    let mut mesh = TriMesh {
        vertices: triangles
            .iter()
            .flatten()
            .map(|corner| corner.as_vec3().to_array().into())
            .collect(),
        indices: (0..triangles.len() as u32)
            .map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner).into())
            .collect(),
        area_types: vec![AreaType::NOT_WALKABLE; triangles.len()],
    };
    let (cell, began) = (settings.cell as f32, Instant::now());
    mesh.mark_walkable_triangles(settings.slope.to_radians() as f32);
    let mut field = HeightfieldBuilder {
        aabb: mesh.compute_aabb().unwrap(),
        cell_size: cell,
        cell_height: cell,
    }
    .build()
    .unwrap();
    field.rasterize_triangles(&mesh, (settings.step / settings.cell) as u16).unwrap();
    began.elapsed()
}
