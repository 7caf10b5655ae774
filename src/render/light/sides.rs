//! Which side of a mesh's face is the one that is seen. Many exporters wind faces at random.

use glam::DVec3;

use crate::geometry::TriangleIndex;

/// Rays start this many metres off the face, and look this far.
const CLEARANCE: f64 = 0.002;
const SIGHT: f64 = 1.5;
/// The back is taken only if it has this many times the room that the front has.
const CLEARLY_MORE: f64 = 2.0;

/// Whether the face at `point` has its front to the inside of a wall, or to the void under the level.
pub fn shows_its_back(index: &TriangleIndex, point: DVec3, normal: DVec3) -> bool {
    let room = |side: DVec3| {
        let hit = index.cast(point + side * CLEARANCE, side, SIGHT);
        hit.map_or(SIGHT, |hit| hit.distance)
    };
    let front = room(normal);
    let over_nothing = || !index.is_blocked(point + normal * CLEARANCE, DVec3::NEG_Y, f64::MAX);
    match front < SIGHT {
        true => room(-normal) > CLEARLY_MORE * front,
        false => normal.y < -0.7 && over_nothing() && room(-normal) == SIGHT,
    }
}
