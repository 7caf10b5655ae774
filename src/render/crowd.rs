//! The small figure, in three levels of detail. It stands 1 tall at the origin and faces +Z.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};

use super::camera::View;
use crate::gl::{Gl, GlError, InstancedMesh, Pipeline, Program};

const VERTEX_LAYOUT: [i32; 4] = [3, 3, 2, 4];
const INSTANCE_LAYOUT: [i32; 4] = [4, 2, 3, 3];

/// A colour, and the share of it that is the figure's own.
const CLOTHES: Vec4 = Vec4::W;
const TROUSERS: Vec4 = Vec4::new(0.13, 0.15, 0.22, 0.2);
const SKIN: Vec4 = Vec4::new(0.92, 0.73, 0.59, 0.0);
const HAIR: Vec4 = Vec4::new(0.22, 0.14, 0.1, 0.15);

/// A solid of revolution about the vertical.
#[derive(Clone, Copy)]
struct Spindle {
    /// The axis's place across and ahead. A spindle that is off the middle has a twin on the other side.
    axis: [f32; 2],
    /// Radius and height, bottom up.
    profile: &'static [(f32, f32)],
    /// How far it swings from its top, in radians.
    swing: f32,
    colour: Vec4,
}

const fn spindle(
    axis: [f32; 2],
    swing: f32,
    colour: Vec4,
    profile: &'static [(f32, f32)],
) -> Spindle {
    Spindle { axis, profile, swing, colour }
}

/// The levels of detail, nearest first. Each has the number of sides of its spindles.
const DETAILS: [(u32, &[Spindle]); 3] = [
    (
        7,
        &[
            spindle([0.058, 0.0], 0.55, TROUSERS, &[(0.045, 0.0), (0.06, 0.42)]),
            spindle(
                [0.15, 0.0],
                -0.6,
                CLOTHES,
                &[(0.0, 0.38), (0.036, 0.41), (0.044, 0.67), (0.0, 0.71)],
            ),
            spindle([0.0, 0.0], 0.0, CLOTHES, &[(0.125, 0.37), (0.128, 0.66), (0.04, 0.75)]),
            spindle(
                [0.0, 0.012],
                0.0,
                SKIN,
                &[(0.03, 0.73), (0.098, 0.8), (0.104, 0.89), (0.06, 0.95)],
            ),
            spindle(
                [0.0, -0.014],
                0.0,
                HAIR,
                &[(0.07, 0.79), (0.116, 0.89), (0.088, 0.97), (0.0, 1.0)],
            ),
        ],
    ),
    (
        4,
        &[
            spindle([0.058, 0.0], 0.55, TROUSERS, &[(0.05, 0.0), (0.07, 0.42)]),
            spindle([0.0, 0.0], 0.0, CLOTHES, &[(0.17, 0.37), (0.19, 0.68), (0.0, 0.76)]),
            spindle([0.0, 0.0], 0.0, SKIN, &[(0.0, 0.7), (0.135, 0.87)]),
            spindle([0.0, 0.0], 0.0, HAIR, &[(0.135, 0.87), (0.0, 1.02)]),
        ],
    ),
    (
        3,
        &[
            spindle([0.0, 0.0], 0.0, CLOTHES, &[(0.0, -0.1), (0.24, 0.72)]),
            spindle([0.0, 0.0], 0.0, SKIN, &[(0.24, 0.72), (0.0, 1.02)]),
        ],
    ),
];

/// One figure, as `crowd.glsl` takes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct DollPose {
    pub feet: Vec3,
    pub swing: f32,
    pub ahead: Vec2,
    pub clothes: [f32; 3],
    pub light: Vec3,
}

/// The figures that are in one picture.
#[derive(Default)]
pub struct CrowdPicture {
    /// A figure's width, height and depth over the doll's, in metres.
    pub size: Vec3,
    /// Nearest first.
    pub by_detail: [Vec<DollPose>; 3],
}

/// The crowd's OpenGL objects.
pub struct Dolls {
    gl: Gl,
    program: Program,
    meshes: Vec<InstancedMesh>,
}

impl Dolls {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        let mesh = |(sides, spindles): (u32, &[Spindle])| {
            let twinned =
                spindles.iter().flat_map(|spindle| [Some(*spindle), spindle.twin()]).flatten();
            let vertices = Vec::from_iter(twinned.flat_map(|spindle| spindle.vertices(sides)));
            InstancedMesh::new(gl, &vertices, [&VERTEX_LAYOUT, &INSTANCE_LAYOUT])
        };
        Ok(Self {
            gl: gl.clone(),
            program: Program::new(gl, include_str!("../../shaders/crowd.glsl"), &[])?,
            meshes: DETAILS.into_iter().map(mesh).collect::<Result<_, _>>()?,
        })
    }

    pub fn draw(&mut self, crowd: &CrowdPicture, view: &View, pipeline: Pipeline) {
        Pipeline { front: Some(glow::CCW), ..pipeline }.apply(&self.gl);
        self.program
            .bind()
            .matrix("view_projection", view.matrix)
            .vector("size", crowd.size.extend(0.0));
        for (mesh, figures) in self.meshes.iter_mut().zip(&crowd.by_detail) {
            mesh.set_instances(figures);
            mesh.draw();
        }
    }
}

impl Spindle {
    fn twin(self) -> Option<Self> {
        let [across, ahead] = self.axis;
        (across != 0.0).then_some(Self { axis: [-across, ahead], swing: -self.swing, ..self })
    }

    fn vertices(self, sides: u32) -> Vec<[f32; 12]> {
        let (profile, top) = (self.profile, self.profile.len() - 1);
        let vertex = |(ring, side): (usize, u32)| {
            let out = Vec2::from_angle(TAU * (side as f32 + 0.5) / sides as f32);
            let (radius, height) = profile[ring];
            let (below, above) = (profile[ring.saturating_sub(1)], profile[top.min(ring + 1)]);
            let rise = above.1 - below.1;
            let normal = Vec3::new(out.y * rise, below.0 - above.0, out.x * rise).normalize();
            let [x, z] = [self.axis[0] + out.y * radius, self.axis[1] + out.x * radius];
            let [r, g, b, own] = self.colour.to_array();
            [x, height, z, normal.x, normal.y, normal.z, profile[top].1, self.swing, r, g, b, own]
        };
        let mut corners = Vec::new();
        for (ring, side) in (0..top).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            // A ring of no radius is a point, and needs one triangle a side.
            if profile[ring].0 > 0.0 {
                corners.extend([(ring, side), (ring, side + 1), (ring + 1, side)]);
            }
            if profile[ring + 1].0 > 0.0 {
                corners.extend([(ring, side + 1), (ring + 1, side + 1), (ring + 1, side)]);
            }
        }
        corners.into_iter().map(vertex).collect()
    }
}
