//! Laying a texture on a face, as the editors do.

use glam::{DVec2, DVec3};

/// Components of a normal count as equal if they are this close, and as zero if they are this small.
const NORMAL_TOLERANCE: f64 = 1e-6;
/// Under QuArK's projection, the face's points lie this many texels apart.
const QUARK_TEXELS: f64 = 128.0;

#[derive(Clone, Copy)]
pub enum Projection {
    Standard {
        shift: DVec2,
        degrees: f64,
        scale: DVec2,
    },
    Valve {
        axes: [DVec3; 2],
        shift: DVec2,
        scale: DVec2,
    },
    /// Quake 3's brushDef, whose matrix gives repeats of the texture and not texels.
    Matrix([DVec3; 2]),
    /// QuArK's `//TX1` and `//TX2`: the face's own points span the texture.
    Points {
        swapped: bool,
    },
}

/// Takes a point in file units to repeats of the texture.
pub struct Mapping {
    axes: [DVec3; 2],
    shift: DVec2,
}

impl Mapping {
    pub fn uv(&self, point: DVec3) -> DVec2 {
        DVec2::from(self.axes.map(|axis| axis.dot(point))) + self.shift
    }

    fn from_texels([u, v]: [DVec3; 2], shift: DVec2, scale: DVec2, size: DVec2) -> Self {
        let repeat = scale.map(|scale| if scale == 0.0 { 1.0 } else { scale }) * size;
        Self { axes: [u / repeat.x, v / repeat.y], shift: shift / size }
    }
}

impl Projection {
    pub const PLAIN: Self = Self::Standard { shift: DVec2::ZERO, degrees: 0.0, scale: DVec2::ONE };

    /// `size` is the size of the texture, in texels.
    pub fn mapping(self, points: [DVec3; 3], normal: DVec3, size: DVec2) -> Mapping {
        match self {
            Self::Standard { shift, degrees, scale } => {
                Mapping::from_texels(standard_axes(normal, degrees), shift, scale, size)
            }
            Self::Valve { axes, shift, scale } => Mapping::from_texels(axes, shift, scale, size),
            Self::Matrix(rows) => {
                let normal =
                    normal.map(|part| if part.abs() < NORMAL_TOLERANCE { 0.0 } else { part });
                let yaw = DVec2::from_angle(normal.y.atan2(normal.x));
                let pitch = DVec2::from_angle(-normal.z.atan2(normal.x.hypot(normal.y)));
                let s = yaw.perp().extend(0.0);
                let t = (-pitch.y * yaw).extend(-pitch.x);
                Mapping {
                    axes: rows.map(|row| s * row.x + t * row.y),
                    shift: DVec2::new(rows[0].z, rows[1].z),
                }
            }
            Self::Points { swapped } => {
                let [origin, second, third] = points;
                let (s, t) = if swapped {
                    (second - origin, third - origin)
                } else {
                    (third - origin, second - origin)
                };
                let across_t = t.cross(normal);
                let across_s = s.cross(normal);
                let axes = [across_t / across_t.dot(s), -across_s / across_s.dot(t)]
                    .map(|axis| axis * QUARK_TEXELS);
                Mapping::from_texels(
                    axes,
                    -DVec2::from(axes.map(|axis| axis.dot(origin))),
                    DVec2::ONE,
                    size,
                )
            }
        }
    }
}

fn standard_axes(normal: DVec3, degrees: f64) -> [DVec3; 2] {
    let size = normal.abs();
    // The texture lies along the two axes that are farthest from the normal. In a tie, Z counts as
    // the nearest, and then X.
    let (first, second) = if size.z + NORMAL_TOLERANCE >= size.x.max(size.y) {
        (DVec3::X, DVec3::Y)
    } else if size.x + NORMAL_TOLERANCE >= size.y {
        (DVec3::Y, DVec3::Z)
    } else {
        (DVec3::X, DVec3::Z)
    };
    let turn = DVec2::from_angle(degrees.to_radians());
    [DVec2::X, DVec2::NEG_Y]
        .map(|axis| turn.rotate(axis))
        .map(|axis| first * axis.x + second * axis.y)
}
