//! Shapes as signed distances, in metres. Each is given for the left side, and mirrored.

use glam::{DVec3, FloatExt};

use crate::skeleton::{BONES, Bone};

/// A bone's weight falls to a third where its shape is this many metres farther than the nearest.
const WEIGHT_RANGE: f64 = 0.016;

/// A ball swept from one place and radius to another.
#[derive(Clone, Copy)]
pub struct Shape {
    bone: Bone,
    ends: [DVec3; 2],
    radii: [f64; 2],
    stretch: DVec3,
    /// Half the sides of a box that the ball is also swept through.
    core: DVec3,
}

pub fn limb(bone: Bone, from: impl Into<DVec3>, to: impl Into<DVec3>, radii: [f64; 2]) -> Shape {
    Shape { bone, ends: [from.into(), to.into()], radii, stretch: DVec3::ONE, core: DVec3::ZERO }
}

pub fn egg(bone: Bone, centre: [f64; 3], radii: [f64; 3]) -> Shape {
    limb(bone, centre, centre, [radii[0]; 2]).stretched(radii.map(|radius| radius / radii[0]))
}

pub fn cushion(bone: Bone, centre: [f64; 3], half: [f64; 3], rounding: f64) -> Shape {
    Shape { core: DVec3::from(half) - rounding, ..limb(bone, centre, centre, [rounding; 2]) }
}

impl Shape {
    pub fn stretched(self, stretch: [f64; 3]) -> Self {
        Self { stretch: stretch.into(), ..self }
    }

    fn distance(&self, point: DVec3) -> f64 {
        let [offset, axis] = [point, self.ends[1]].map(|to| (to - self.ends[0]) / self.stretch);
        let share = (offset.dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0);
        let outside = ((offset - axis * share).abs() - self.core).max(DVec3::ZERO);
        (outside.length() - self.radii[0].lerp(self.radii[1], share)) * self.stretch.min_element()
    }
}

/// One closed surface, of one colour.
pub struct Garment {
    pub colour: [u8; 3],
    pub triangles: usize,
    /// The side of the cubes that it is meshed in, and the width over which its shapes melt together.
    pub grain: f64,
    pub blend: f64,
    pub shapes: Vec<Shape>,
    /// The signed distance to the space that it is trimmed to.
    pub trim: fn(DVec3) -> f64,
}

pub fn smooth_min(a: f64, b: f64, width: f64) -> f64 {
    a.min(b) - (width - (a - b).abs()).max(0.0).powi(2) / (4.0 * width)
}

impl Garment {
    pub fn distance(&self, point: DVec3) -> f64 {
        let left = point.with_x(point.x.abs());
        let whole = (self.shapes.iter())
            .fold(1.0, |all, shape| smooth_min(all, shape.distance(left), self.blend));
        -smooth_min(-whole, -(self.trim)(point), 2.0 * self.grain)
    }

    /// Measured over `range` metres, which rounds creases off.
    pub fn normal(&self, point: DVec3, range: f64) -> DVec3 {
        let slope =
            |axis: DVec3| self.distance(point + axis * range) - self.distance(point - axis * range);
        DVec3::from(DVec3::AXES.map(slope)).normalize_or(DVec3::Y)
    }

    pub fn onto_surface(&self, point: DVec3) -> DVec3 {
        (0..3).fold(point, |point, _| {
            point - self.normal(point, self.grain / 2.0) * self.distance(point)
        })
    }

    /// The least and the greatest corner of a box around it.
    pub fn extent(&self) -> [DVec3; 2] {
        let corners = self.shapes.iter().flat_map(|shape| {
            let reach = shape.stretch * shape.radii[0].max(shape.radii[1])
                + shape.core
                + self.blend
                + 3.0 * self.grain;
            shape.ends.into_iter().flat_map(move |end| [end - reach, end + reach])
        });
        let [least, most] =
            corners.fold([DVec3::MAX, DVec3::MIN], |all, at| [all[0].min(at), all[1].max(at)]);
        [least.with_x(-most.x), most]
    }

    /// By bone, in no unit.
    pub fn weights(&self, point: DVec3) -> [f64; BONES] {
        let mut weights = [0.0_f64; BONES];
        for (shape, right) in self.shapes.iter().flat_map(|shape| [(shape, false), (shape, true)]) {
            let distance = shape.distance(if right { point.with_x(-point.x) } else { point });
            let twin = right && shape.bone as usize >= Bone::UpperArm as usize;
            let weight = &mut weights[shape.bone as usize + usize::from(twin)];
            *weight = weight.max((-distance / WEIGHT_RANGE).exp());
        }
        weights
    }
}
