//! The see-through volumes that building models put in each room. They are no walls, and are not meant to be seen.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::pieces_of;
use crate::formats::{Finish, Model, Surface};
use crate::geometry::{Bounds, TriangleIndex, area_normal, centroid};

/// A room's volume is no more opaque than this.
const MOST_OPACITY: f32 = 0.65;
/// It is at least this many metres high and this many thick. Its thickness is taken as twice its volume
/// over its area, which is exact for a pane of glass.
const LOWEST: f64 = 1.7;
const THINNEST: f64 = 0.15;
/// It holds at least this many cubic metres, which is more than a shower's cabin does.
const SMALLEST_ROOM: f64 = 6.0;
/// A piece is closed if the sum of its faces' normals is less than this share of its area.
const OPEN_SHARE: f64 = 0.02;
/// At least this share of its sides and top has a wall, a ceiling or another volume within this many metres.
const LINED_SHARE: f64 = 0.6;
const LINING_GAP: f64 = 0.3;

/// Returns whether there were any.
pub fn hide_room_volumes(model: &mut Model) -> bool {
    let mesh = model.still();
    let is_clear = |surface: &Surface| {
        let own = surface.material.map(|number| &model.materials[number as usize]);
        surface.solid
            && own.is_some_and(|own| {
                own.finish == Finish::Translucent
                    && own.image.is_none()
                    && own.tint.w <= MOST_OPACITY
            })
    };
    let clear = (0..mesh.len()).filter(|&number| is_clear(&mesh.surfaces()[number]));
    let mut by_material = FxHashMap::<_, Vec<_>>::default();
    for piece in pieces_of(mesh, clear) {
        let (origin, normals) =
            (mesh.corners(piece[0])[0], piece.iter().map(|&own| area_normal(&mesh.corners(own))));
        let cones = piece
            .iter()
            .zip(normals.clone())
            .map(|(&own, normal)| normal.dot(mesh.corners(own)[0] - origin));
        let (volume, area) =
            (cones.sum::<f64>().abs() / 6.0, normals.clone().map(DVec3::length).sum::<f64>() / 2.0);
        if normals.sum::<DVec3>().length() < OPEN_SHARE * area && 2.0 * volume > THINNEST * area {
            by_material
                .entry(mesh.surfaces()[piece[0]].material)
                .or_default()
                .push((piece, volume));
        }
    }
    if by_material.is_empty() {
        return false;
    }
    let index = mesh.index(|surface| surface.solid);
    let is_room = |(piece, volume): &(Vec<usize>, f64)| {
        let height = Bounds::of(piece.iter().flat_map(|&own| mesh.corners(own))).size().y;
        height > LOWEST && *volume > SMALLEST_ROOM && is_lined(piece, &index)
    };
    // Once one piece is surely a room's volume, the other closed pieces of its material are taken as
    // volumes too. That finds closets and the roof space.
    let rooms = by_material.into_values().filter(|pieces| pieces.iter().any(is_room));
    let hidden = Vec::from_iter(rooms.flatten().flat_map(|piece| piece.0));
    drop(index);
    hidden.iter().for_each(|&number| model.still_mut().surfaces_mut()[number].hide());
    !hidden.is_empty()
}

/// A glass case stands free, and a pool has nothing over it. A room's volume fills its walls.
fn is_lined(piece: &[usize], index: &TriangleIndex) -> bool {
    let own = FxHashSet::from_iter(piece.iter().copied());
    let bottom = Bounds::of(piece.iter().flat_map(|&number| index.corners(number))).min.y;
    let (mut lined, mut whole) = (0.0, 0.0);
    for corners in piece.iter().map(|&number| index.corners(number)) {
        let (middle, (normal, area)) =
            (centroid(&corners), area_normal(&corners).normalize_and_length());
        if area == 0.0 || middle.y < bottom + LINING_GAP {
            continue;
        }
        let mut is_backed = false;
        index.trace(middle - normal * LINING_GAP, normal, 2.0 * LINING_GAP, |hit| {
            is_backed |= !own.contains(&hit.triangle);
            2.0 * LINING_GAP
        });
        (lined, whole) = (lined + area * f64::from(is_backed), whole + area);
    }
    lined > LINED_SHARE * whole
}
