//! The figure's surface in a posture: its lit triangles, and the shadow that they cast.

use std::sync::LazyLock;

use glam::{Affine3A, DVec2, DVec3, IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::animation::Animator;
use super::pose::FigurePose;
use super::skeleton::{HEIGHT, PARTS_A_METRE, SkinVertex};
use crate::render::sketch::Sketch;

/// The side of a texel of the shadow, in the skeleton's lengths, and texels along the side of its picture.
const SHADOW_TEXEL: f32 = 0.025;
const SHADOW_SIDE: usize = 160;
/// The shadow lies on the floor in squares of this side.
const SHADOW_CELL: f64 = 0.04;
/// The shadow floats this many metres over the floor, to clear a rug and the depth buffer's rounding.
const HOVER: f64 = 0.016;
/// The shadow falls on floors that are at most this far down.
const DEEPEST_SHADOW: f64 = 2.0;

struct SkinMesh {
    vertices: &'static [SkinVertex],
    triangles: Vec<[usize; 3]>,
}

static MODEL: LazyLock<SkinMesh> = LazyLock::new(|| {
    let (count, rest) = include_bytes!("../../../assets/figure/figure.bin").split_at(2);
    let number = |bytes: &[u8]| usize::from(u16::from_le_bytes([bytes[0], bytes[1]]));
    let (vertices, triangles) = rest.split_at(number(count) * size_of::<SkinVertex>());
    let triangles = triangles.chunks(6).map(|corners| [0, 2, 4].map(|at| number(&corners[at..])));
    SkinMesh { vertices: bytemuck::cast_slice(vertices), triangles: triangles.collect() }
});

/// The light where the figure stands.
#[derive(Clone, Copy)]
pub struct Lighting {
    /// On the floor, gamma-encoded.
    pub colour: Vec3,
    /// Towards the lamps and the sun. Its length, up to 1, is their share of the light.
    pub key: Vec3,
}

impl Lighting {
    pub const PLAIN: Self = Self { colour: Vec3::ONE, key: Vec3::new(0.17, 0.3, 0.22) };

    /// The way to the light, raised so that a shadow is never much longer than the figure.
    fn direction(self) -> Vec3A {
        let level = self.key.xz() / (self.key.y.max(0.0) + 0.1);
        level.clamp_length_max(1.0).extend(1.0).xzy().normalize().into()
    }
}

/// Coloured triangles, wound outwards.
#[derive(Default)]
pub(super) struct Mesh {
    pub points: Vec<Vec3A>,
    pub normals: Vec<Vec3A>,
    pub colours: Vec<[u8; 3]>,
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    pub fn of_figure(posture: &FigurePose) -> Self {
        let bones = posture.bones();
        let skinned = MODEL.vertices.iter().map(|vertex| {
            let point =
                Vec3A::from(vertex.position.map(|bytes| f32::from(i16::from_le_bytes(bytes))))
                    / PARTS_A_METRE;
            let (normal, mut sum) = (Vec3A::from(vertex.normal.map(f32::from)), [Vec3A::ZERO; 2]);
            for (bone, weight) in vertex.bones.into_iter().zip(vertex.weights) {
                let (bone, weight) = (&bones[usize::from(bone)], f32::from(weight) / 255.0);
                sum[0] += bone.transform_point3a(point) * weight;
                sum[1] += bone.transform_vector3a(normal) * weight;
            }
            (sum[0], sum[1].normalize_or_zero())
        });
        let (points, normals) = skinned.unzip();
        let colours = MODEL.vertices.iter().map(|vertex| vertex.colour).collect();
        Self { points, normals, colours, triangles: MODEL.triangles.clone() }
    }

    pub fn placed(mut self, place: Affine3A) -> Self {
        let for_normals = place.matrix3.inverse().transpose();
        self.points.iter_mut().for_each(|point| *point = place.transform_point3a(*point));
        self.normals.iter_mut().for_each(|it| *it = (for_normals * *it).normalize_or_zero());
        self
    }
}

/// A mesh in its place. Its points are along the world's axes, and in the skeleton's lengths.
pub struct Skin {
    mesh: Mesh,
    ground: DVec3,
    /// Metres in one of those lengths.
    scale: f64,
}

impl Skin {
    pub(super) fn new(mesh: Mesh, ground: DVec3, scale: f64) -> Self {
        Self { mesh, ground, scale }
    }

    pub fn of(animator: &Animator) -> Self {
        let turn = Affine3A::from_quat(animator.turn().as_quat());
        let mesh = Mesh::of_figure(&animator.posture()).placed(turn);
        Self::new(mesh, animator.ground(), animator.scale)
    }

    /// Adds the triangles that face the eye.
    pub fn draw(&self, lighting: Lighting, opacity: f32, sketch: &mut Sketch) {
        let from_eye = (self.ground - sketch.eye).as_vec3a();
        let (key, share) = (lighting.direction(), lighting.key.length().min(1.0));
        let Mesh { points, normals, colours, triangles } = &self.mesh;
        let vertices = points.iter().zip(normals).zip(colours);
        let vertices = Vec::from_iter(vertices.map(|((&point, &normal), colour)| {
            let at = from_eye + point * self.scale as f32;
            let facing = -normal.dot(at.normalize_or_zero());
            // Light from all round, the key wrapped a little past its edge, and a sheen on the outline.
            let ambient = 0.7 - 0.14 * share + 0.08 * normal.y + 0.14 * facing.max(0.0);
            let direct = (0.2 + 0.3 * share) * ((normal.dot(key) + 0.35) / 1.35).max(0.0);
            let sheen = 0.1 * (1.0 - facing.abs()).powi(3) * (0.6 + 0.4 * normal.y);
            let own = Vec3::from(colour.map(f32::from)) / 255.0;
            let colour = (own * (ambient + direct) + sheen) * lighting.colour;
            [at.x, at.y, at.z, colour.x, colour.y, colour.z, opacity]
        }));
        for corners in triangles.iter().map(|corners| corners.map(|at| vertices[at])) {
            let [a, b, c] = corners.map(|corner| Vec3A::from_slice(&corner));
            if (b - a).cross(c - a).dot(a) < 0.0 {
                sketch.vertices.extend(corners);
            }
        }
    }

    /// Lays the shadow over whatever `floor` finds under each point, stairs too.
    pub fn draw_shadow(
        &self,
        lighting: Lighting,
        floor: &dyn Fn(DVec3) -> Option<f64>,
        sketch: &mut Sketch,
    ) {
        let slant = (lighting.direction().xz() / lighting.direction().y).as_dvec2();
        let silhouette = Silhouette::of(&self.mesh, slant.as_vec2());
        let depth = |point| floor(point).map(|floor| (self.ground.y - floor) / self.scale);
        let Some(middle) = depth(self.ground).filter(|&depth| depth < DEEPEST_SHADOW) else {
            return;
        };
        let darkness =
            (0.3 + 0.25 * lighting.key.length().min(1.0)) * (1.0 - middle / DEEPEST_SHADOW) as f32;
        // The squares keep to the world, so that the shadow does not shimmer on a stair's edge.
        let cell = SHADOW_CELL * self.scale;
        let in_cells =
            |own: Vec2| (self.ground.xz() + (own.as_dvec2() - slant * middle) * self.scale) / cell;
        let [first, last] =
            [in_cells(silhouette.least).floor() - 4.0, in_cells(silhouette.most).ceil() + 4.0];
        let size = (last - first).as_usizevec2() + 1;
        let corners = Vec::from_iter((0..size.x * size.y).map(|number| {
            let at =
                (first + DVec2::new((number % size.x) as f64, (number / size.x) as f64)) * cell;
            let at = at.extend(self.ground.y).xzy();
            let depth = depth(at).filter(|&depth| depth < DEEPEST_SHADOW)?;
            let shade =
                silhouette.at(((at - self.ground).xz() / self.scale + slant * depth).as_vec2());
            Some((at + DVec3::Y * (HOVER - depth * self.scale), Vec4::W * shade * darkness))
        }));
        for number in (0..size.x * (size.y - 1)).filter(|number| number % size.x + 1 < size.x) {
            let square = [0, size.x, size.x + 1, 1].map(|offset| corners[number + offset]);
            if let [Some(a), Some(b), Some(c), Some(d)] = square
                && (a.1 + b.1 + c.1 + d.1).w > 0.0
            {
                sketch.quad([a, b, c, d]);
            }
        }
    }
}

/// The figure as the light sees it, on the level of its feet. Lower parts are darker, as nearer the floor.
struct Silhouette {
    texels: Vec<f32>,
    least: Vec2,
    most: Vec2,
}

impl Silhouette {
    fn texel_of(place: Vec2) -> Vec2 {
        (place / SHADOW_TEXEL + SHADOW_SIDE as f32 / 2.0)
            .clamp(Vec2::ZERO, Vec2::splat(SHADOW_SIDE as f32 - 1.01))
    }

    fn of(Mesh { points, triangles, .. }: &Mesh, slant: Vec2) -> Self {
        let cast = Vec::from_iter(points.iter().map(|point| point.xz() - slant * point.y));
        let mut texels = vec![0.0_f32; SHADOW_SIDE * SHADOW_SIDE];
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| Self::texel_of(cast[corner]));
            if (b - a).perp_dot(c - a) <= 0.0 {
                continue;
            }
            let shade = 1.0 - 0.4 * points[corners[0]].y / HEIGHT as f32;
            let (least, most) = (a.min(b).min(c).ceil().as_ivec2(), a.max(b).max(c).as_ivec2());
            for (x, y) in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (x, y))) {
                let at = IVec2::new(x, y).as_vec2();
                if [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|&(from, to)| (to - from).perp_dot(at - from) >= 0.0)
                {
                    let texel = &mut texels[y as usize * SHADOW_SIDE + x as usize];
                    *texel = texel.max(shade);
                }
            }
        }
        let [least, most] =
            [Vec2::min, Vec2::max].map(|pick| cast.iter().copied().fold(cast[0], pick));
        Self { texels, least, most }
    }

    /// Blurred over about two texels.
    fn at(&self, place: Vec2) -> f32 {
        let taps = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|offset| {
            let texel = Self::texel_of(place + offset * 0.7 * SHADOW_TEXEL);
            let (first, share) = (texel.y as usize * SHADOW_SIDE + texel.x as usize, texel.fract());
            let row =
                |at: usize| self.texels[at] + (self.texels[at + 1] - self.texels[at]) * share.x;
            row(first) + (row(first + SHADOW_SIDE) - row(first)) * share.y
        });
        taps.iter().sum::<f32>() / taps.len() as f32
    }
}
