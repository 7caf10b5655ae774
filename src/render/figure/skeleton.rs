//! The figure's bones, and its vertices as `figure.bin` has them. The figure's source shares this file.
//!
//! Lengths are metres. The figure stands at the origin and faces +Z, with its left hand towards +X.

use glam::DVec3;

pub const HEIGHT: f64 = 1.8;

/// The joints of the trunk, and those of the left side, in the pose that the body is modelled in.
pub const PELVIS: DVec3 = DVec3::new(0.0, 0.93, 0.0);
pub const WAIST: DVec3 = DVec3::new(0.0, 1.08, 0.0);
pub const NECK: DVec3 = DVec3::new(0.0, 1.51, 0.0);
pub const SHOULDER: DVec3 = DVec3::new(0.18, 1.405, 0.0);
pub const ELBOW: DVec3 = DVec3::new(0.32, 1.165, 0.0);
pub const WRIST: DVec3 = DVec3::new(0.446, 0.949, 0.0);
pub const HIP: DVec3 = DVec3::new(0.092, 0.93, 0.0);
pub const KNEE: DVec3 = DVec3::new(0.101, 0.51, 0.0);
pub const ANKLE: DVec3 = DVec3::new(0.11, 0.09, 0.0);

/// Each bone of the left side is followed by its twin on the right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bone {
    Pelvis = 0,
    Chest = 1,
    Head = 2,
    UpperArm = 3,
    Forearm = 5,
    Thigh = 7,
    Shin = 9,
    Foot = 11,
}

pub const BONES: usize = 13;
/// Positions are stored as whole numbers, of which a metre has this many.
pub const PARTS_A_METRE: f32 = 10_000.0;

/// The file is a count of these as a `u16`, the vertices, and three `u16` for each triangle, all little-endian.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SkinVertex {
    pub position: [[u8; 2]; 3],
    pub normal: [i8; 3],
    /// Darkened where the body shades itself.
    pub colour: [u8; 3],
    pub bones: [u8; 3],
    pub weights: [u8; 3],
}
