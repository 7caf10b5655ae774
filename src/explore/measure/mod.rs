//! Measuring what lies along a path, on the level's triangles. The layers know a wall only to a
//! cell, so `reach` and `check` find an obstacle on the layers, and then take its size from here.

mod openings;
mod profile;

use glam::{DVec3, Vec3Swizzles};

pub use openings::{Obstacles, Opening, narrowest};
pub use profile::{Change, Profile};

/// Points along a path, `spacing` metres apart as seen from above, from its first point to its last.
fn sampled(path: &[DVec3], spacing: f64) -> Vec<DVec3> {
    let (mut points, mut to_next) = (Vec::new(), 0.0);
    for leg in path.windows(2) {
        let length = leg[0].xz().distance(leg[1].xz());
        while to_next < length {
            points.push(leg[0].lerp(leg[1], to_next / length));
            to_next += spacing;
        }
        to_next -= length;
    }
    points.extend(path.last());
    points
}
