//! Finding doors by their two upright edges, at any scale. This finds the doors that `doorways` cannot:
//! those that are only stuck on a wall, or have panels in relief. Unless they say otherwise,
//! lengths are shares of the door's height.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::doorways::{Doorway, once_each};
use crate::guess::rays::Rays;
use crate::guess::samples::sample;

/// The most upright edges that are looked at, and the most others that each is paired with.
const EDGES: usize = 2500;
const PARTNERS: usize = 8;
const WIDTH: Range<f64> = 0.33..0.6;
/// The wall is looked for this far before and behind the door.
const THROUGH: f64 = 0.1;

/// The top of an upright edge that stands on a floor.
struct Jamb {
    top: DVec3,
    height: f64,
}

/// No door is lower than `least`, in the file's units.
pub fn find(rays: &Rays, least: f64) -> Vec<Doorway> {
    let mut seen = FxHashSet::default();
    let edges = rays.triangles().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    let upright = edges.filter_map(|[a, b]| {
        let (foot, top) = if a.y < b.y { (a, b) } else { (b, a) };
        let height = top.y - foot.y;
        let is_upright = height > least && top.xz().distance(foot.xz()) < 0.01 * height;
        let is_new = || seen.insert([foot, top].map(|at| (at / least * 50.0).round().as_i64vec3()));
        is_upright.then(is_new)?.then_some((Jamb { top, height }, height))
    });
    let upright = sample(upright.collect(), EDGES);
    let jambs: Vec<_> = upright.par_iter().filter_map(|edge| on_floor(rays, &edge.0)).collect();
    let doors = jambs.par_iter().enumerate().filter_map(|(number, jamb)| {
        let partners = jambs[..number].iter().filter(|other| {
            let apart = (other.top - jamb.top) / jamb.height;
            apart.y.abs() < 0.003 && WIDTH.contains(&apart.length())
        });
        partners.take(PARTNERS).find_map(|other| between(rays, jamb, other))
    });
    once_each(doors.collect())
}

/// The same edge with its height taken from the floor, if there is a floor near its foot.
fn on_floor(rays: &Rays, &Jamb { top, height }: &Jamb) -> Option<Jamb> {
    let floors = [0.4, 2.0, 3.5, 5.1].into_iter().filter_map(|turn| {
        let from = top + (DVec3::X.rotate_y(turn) * 0.15 - DVec3::Y * 0.9) * height;
        let floor = rays.cast(from, DVec3::NEG_Y, 0.22 * height).filter(|hit| hit.is_level())?;
        Some(floor.distance + 0.9 * height)
    });
    Some(Jamb { top, height: floors.reduce(f64::min)? })
}

/// A door has a wall over it and beside it, and room before it.
fn between(rays: &Rays, left: &Jamb, right: &Jamb) -> Option<Doorway> {
    let (along, width) = (right.top - left.top).with_y(0.0).normalize_and_length();
    let (normal, height) = (along.cross(DVec3::Y), left.height);
    let (foot, half) = (left.top.midpoint(right.top) - DVec3::Y * height, width / height / 2.0);
    let at = |side: f64, rise: f64, depth: f64| {
        foot + (along * side + DVec3::Y * rise + normal * depth) * height
    };
    let walled =
        |side, rise| rays.is_blocked(at(side, rise, -THROUGH), normal, 2.0 * THROUGH * height);
    let has_room = |depth: f64| {
        let drop = rays.range(at(0.0, 1.05, depth), DVec3::NEG_Y, 2.0 * height) / height;
        (0.95..1.15).contains(&drop)
    };
    let rooms = || {
        [-1.0, 1.0].into_iter().filter(|way| has_room(way * 0.15) && has_room(way * 0.3)).count()
    };
    let is_door = walled(-half / 2.0, 1.07)
        && walled(half / 2.0, 1.07)
        && rooms() > 0
        && [-1.0, 1.0]
            .iter()
            .any(|way| [0.2, 0.5, 0.8].iter().all(|&rise| walled(way * (half + 0.1), rise)));
    is_door.then(|| Doorway {
        foot,
        normal,
        height,
        width,
        shut: walled(0.0, 0.3),
        leads_out: rooms() < 2,
    })
}
