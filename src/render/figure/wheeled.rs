//! The wheelchair and the robot, made of turned shapes.
//!
//! Each is modelled in metres at its preset's size. It stands at the origin and faces +Z.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, dvec3, vec2, vec3};

use super::animation::Animator;
use super::pose::{FigurePose, SIDES};
use super::skeleton::HEIGHT;
use super::skin::{Mesh, Skin};
use crate::settings::{Build, Settings};

type Colour = [u8; 3];
const RUBBER: Colour = [44, 46, 52];
const STEEL: Colour = [200, 206, 214];
const FRAME: Colour = [208, 72, 58];
const CLOTH: Colour = [62, 66, 78];
const SHELL: Colour = [240, 240, 234];
const STRIPE: Colour = [246, 178, 48];
const EYES: Colour = [110, 235, 255];

/// A turned shape has this many sides for each metre of its radius, and at least `FEWEST_SIDES`.
const SIDES_A_METRE: f32 = 120.0;
const FEWEST_SIDES: usize = 8;
/// The radius of the chair's large wheels, and how far each is from its middle, in metres.
const WHEEL: f32 = 0.28;
const TRACK: f32 = 0.255;
const SPOKES: u8 = 6;
/// The radius of the chair's tubes, in metres.
const TUBE: f32 = 0.014;
/// The occupant is the walking figure, this many times its modelled size.
const OCCUPANT: f32 = 0.9;

/// The wheelchair or the robot at the body's size, after it has `rolled` so many metres forwards.
pub fn skin(settings: &Settings, animator: &Animator, rolled: f64) -> Skin {
    let (mesh, usual) = match settings.build {
        Build::Robot => (robot(), Settings::ROBOT),
        _ => (wheelchair(rolled as f32), Settings::WHEELCHAIR),
    };
    let (wider, taller) = (settings.width() / usual.width(), settings.height / usual.height);
    // The shadow's picture is made for something no larger than the skeleton.
    let scale = settings.height.max(settings.width()) / HEIGHT;
    let stretch = (dvec3(wider, taller, wider) / scale).as_vec3();
    let turn = animator.turn().as_quat();
    let placed = mesh.placed(Affine3A::from_scale_rotation_translation(stretch, turn, Vec3::ZERO));
    Skin::new(placed, animator.ground(), scale)
}

fn wheelchair(rolled: f32) -> Mesh {
    let seated = FigurePose {
        pelvis: dvec3(0.0, 0.683, -0.155),
        ankles: SIDES.map(|sign| dvec3(sign * 0.09, 0.21, 0.215)),
        wrists: SIDES.map(|sign| dvec3(sign * 0.13, -0.47, 0.17)),
        ..FigurePose::default()
    };
    let mut mesh = Mesh::of_figure(&seated).placed(Affine3A::from_scale(Vec3::splat(OCCUPANT)));
    mesh.slab(vec3(0.0, 0.485, -0.04), vec3(0.2, 0.035, 0.21), CLOTH);
    mesh.slab(vec3(0.0, 0.7, -0.255), vec3(0.19, 0.15, 0.015), CLOTH);
    mesh.slab(vec3(0.0, 0.1, 0.26), vec3(0.15, 0.008, 0.09), RUBBER);
    mesh.rod(&[-TRACK, TRACK].map(|x| vec3(x, WHEEL, 0.0)), TUBE, STEEL);
    for sign in SIDES.map(|sign| sign as f32) {
        let at = |x: f32, y, z| vec3(sign * x, y, z);
        let back = [at(0.2, WHEEL, 0.0), at(0.2, 0.45, -0.25), at(0.2, 0.92, -0.26)];
        let front = [back[1], at(0.2, 0.45, 0.18), at(0.18, 0.1, 0.27), at(0.1, 0.1, 0.27)];
        mesh.rod(&back, TUBE, FRAME);
        mesh.rod(&front, TUBE, FRAME);
        mesh.rod(&[back[2], at(0.2, 0.92, -0.32)], 1.3 * TUBE, RUBBER);
        mesh.rod(&[at(0.18, 0.06, 0.26), at(0.21, 0.06, 0.26)], 0.06, RUBBER);
        let hub = at(TRACK, WHEEL, 0.0);
        mesh.hoop(hub, WHEEL - 0.018, 0.018, RUBBER);
        mesh.hoop(at(TRACK + 0.03, WHEEL, 0.0), WHEEL - 0.045, 0.009, STEEL);
        mesh.rod(&[at(TRACK - 0.02, WHEEL, 0.0), at(TRACK + 0.02, WHEEL, 0.0)], 0.035, FRAME);
        for spoke in 0..SPOKES {
            let angle = rolled / WHEEL + TAU * f32::from(spoke) / f32::from(SPOKES);
            mesh.rod(&[hub, hub + (Vec3::Y * (WHEEL - 0.02)).rotate_x(angle)], TUBE / 2.0, STEEL);
        }
    }
    mesh
}

/// Its face looks ahead, and so does the arrow on its top.
fn robot() -> Mesh {
    let mut mesh = Mesh::default();
    let bumper = [(0.0, 0.015), (0.19, 0.015), (0.22, 0.04), (0.22, 0.1), (0.2, 0.11)];
    let belt = [(0.205, 0.1), (0.205, 0.16), (0.19, 0.16)];
    let shell =
        [(0.2, 0.16), (0.2, 0.42), (0.192, 0.465), (0.17, 0.49), (0.14, 0.496), (0.0, 0.496)];
    for (outline, colour) in [(&bumper[..], RUBBER), (&belt, STRIPE), (&shell, SHELL)] {
        mesh.turned(Vec3::ZERO, Vec3::Y, outline.iter().map(|&point| point.into()), colour);
    }
    let visor = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0]
        .map(|place| vec3(0.0, 0.36, 0.162).rotate_y(0.2 * place));
    mesh.rod(&visor, 0.05, RUBBER);
    for sign in SIDES.map(|sign| sign as f32) {
        let eye = [0.19, 0.211].map(|out| vec3(0.0, 0.36, out).rotate_y(sign * 0.3));
        mesh.rod(&eye, 0.022, EYES);
        mesh.rod(&[vec3(sign * 0.08, 0.484, -0.02), vec3(0.0, 0.484, 0.1)], 0.016, FRAME);
    }
    mesh
}

impl Mesh {
    /// Turns an outline about an axis. Its points are distances out from the axis and along it, and the
    /// solid is on their left.
    fn turned(
        &mut self,
        foot: Vec3,
        axis: Vec3,
        outline: impl Iterator<Item = Vec2>,
        colour: Colour,
    ) {
        let (outline, across) = (Vec::from_iter(outline), axis.any_orthonormal_vector());
        let widest = outline.iter().map(|point| point.x).fold(0.0, f32::max);
        let (first, sides) = (self.points.len(), FEWEST_SIDES + (widest * SIDES_A_METRE) as usize);
        for (ring, &point) in outline.iter().enumerate() {
            let [before, after] = [ring.saturating_sub(1), (ring + 1).min(outline.len() - 1)];
            let along = (point - outline[before]).normalize_or_zero()
                + (outline[after] - point).normalize_or_zero();
            for side in 0..sides {
                let out = across.rotate_axis(axis, TAU * side as f32 / sides as f32);
                let normal = (out * along.y - axis * along.x).normalize_or_zero();
                self.add(foot + out * point.x + axis * point.y, normal, colour);
                let corner = |ring, side| first + ring * sides + side % sides;
                if ring > 0 {
                    let [low, high] =
                        [before, ring].map(|ring| [side, side + 1].map(|side| corner(ring, side)));
                    self.triangles.extend([[low[0], low[1], high[1]], [low[0], high[1], high[0]]]);
                }
            }
        }
    }

    /// Closed cylinders from each of the `joints` to the next.
    fn rod(&mut self, joints: &[Vec3], radius: f32, colour: Colour) {
        for ends in joints.windows(2) {
            let (axis, length) = (ends[1] - ends[0]).normalize_and_length();
            // Each reaches a little past its joints, to close the gap at a bend.
            let [from, to] = [-TUBE / 2.0, length + TUBE / 2.0];
            let outline = [vec2(0.0, from), vec2(radius, from), vec2(radius, to), vec2(0.0, to)];
            self.turned(ends[0], axis, outline.into_iter(), colour);
        }
    }

    /// A ring about the X axis, of a tube whose radius is `thickness`.
    fn hoop(&mut self, centre: Vec3, radius: f32, thickness: f32, colour: Colour) {
        let point = |side| Vec2::from_angle(TAU * side as f32 / FEWEST_SIDES as f32) * thickness;
        let outline = (0..=FEWEST_SIDES).map(|side| point(side) + Vec2::X * radius);
        self.turned(centre, Vec3::X, outline, colour);
    }

    /// A box that reaches `half` each way from its centre.
    fn slab(&mut self, centre: Vec3, half: Vec3, colour: Colour) {
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [normal, one, other] = [0, 1, 2].map(|next| Vec3::AXES[(axis + next) % 3]);
            let (first, normal, one) = (self.points.len(), normal * sign, one * sign);
            for corner in [-one - other, one - other, one + other, other - one] {
                self.add(centre + (normal + corner) * half, normal, colour);
            }
            self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| first + corner)));
        }
    }

    fn add(&mut self, point: Vec3, normal: Vec3, colour: Colour) {
        self.points.push(point.into());
        self.normals.push(normal.into());
        self.colours.push(colour);
    }
}
