//! Finding a shut door by its own shape, whatever it is called: a slab of a door's size that stands on
//! the floor in a wall, with room on both sides. Lengths are metres.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::DVec3;
use rayon::prelude::*;

use super::doorways::Doorway;
use super::pieces::pieces_of;
use crate::formats::Mesh;
use crate::geometry::{Bounds, area_normal};
use crate::guess::rays::{Rays, UPRIGHT};

/// Triangles that are shorter than this belong to handles and hinges, which would blur a door's shape.
const FITTING: f64 = 0.3;
/// The size of a whole door, which may include its frame, a second leaf or a window above it.
const HEIGHT: RangeInclusive<f64> = 1.7..=3.1;
const WIDTH: RangeInclusive<f64> = 0.55..=2.3;
const THICKEST: f64 = 0.45;
/// The thickness of the leaf itself. A sheet with no thickness is as likely to be a wall.
const LEAF_THICKNESS: RangeInclusive<f64> = 0.003..=0.1;
/// A door with no lintel must be at most this wide, and have a frame this much thicker than its leaf.
const WIDEST_SINGLE: f64 = 1.3;
const FRAME_RELIEF: f64 = 0.015;
/// At `APPROACH` before and behind a door, there must be a floor within `SILL` of its foot, with `HEADROOM`.
const APPROACH: f64 = 0.4;
const SILL: f64 = 0.3;
const HEADROOM: f64 = 1.6;
/// The wall is looked for this far beyond the door's edges.
const BESIDE: f64 = 0.08;
/// A frame covers about this much of the wall round its opening.
const OVERLAP: f64 = 0.04;

#[derive(Clone, Copy)]
pub struct Leaf {
    pub doorway: Doorway,
    /// A door with no lintel reaches to the ceiling, and may really be a framed panel.
    pub has_lintel: bool,
}

/// Each object is tried as a door, and so is each of its pieces.
pub fn find(mesh: &Mesh, rays: &Rays) -> Vec<Leaf> {
    let long = mesh
        .faces()
        .enumerate()
        .filter(|(_, face)| face.1.solid && Bounds::of(face.0).size().max_element() > FITTING);
    let pieces = pieces_of(mesh, long.map(|entry| entry.0));
    let mut objects = BTreeMap::<u32, Vec<&Vec<usize>>>::new();
    pieces
        .iter()
        .for_each(|piece| objects.entry(mesh.surfaces()[piece[0]].origin).or_default().push(piece));
    let doors = objects.into_par_iter().flat_map_iter(|(_, pieces)| {
        let door =
            |triangles: &[usize]| DoorShape::of(mesh, triangles.iter().copied())?.as_leaf(rays);
        let whole = door(&Vec::from_iter(pieces.iter().copied().flatten().copied()));
        let parts = pieces
            .iter()
            .filter(|_| pieces.len() > 1 && !whole.is_some_and(|whole| whole.has_lintel));
        Vec::from_iter(parts.filter_map(|piece| door(piece)).chain(whole))
    });
    doors.collect()
}

#[derive(Clone, Copy)]
struct DoorShape {
    doorway: Doorway,
    thickness: f64,
}

impl DoorShape {
    /// The shape of these triangles, if together they have a door's size.
    fn of(mesh: &Mesh, triangles: impl Iterator<Item = usize> + Clone) -> Option<Self> {
        let corners = triangles.clone().flat_map(|number| mesh.corners(number));
        let whole =
            Some(Bounds::of(corners.clone())).filter(|whole| HEIGHT.contains(&whole.size().y))?;
        let normals = triangles.map(|number| area_normal(&mesh.corners(number)));
        let upright = normals.filter(|normal| normal.y.abs() < UPRIGHT * normal.length());
        let largest = upright
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?
            .with_y(0.0)
            .normalize();
        // The largest face of a deep frame may be the side of the opening, so both directions are tried.
        [largest, largest.cross(DVec3::Y)].into_iter().find_map(|normal| {
            let along = normal.cross(DVec3::Y);
            let own = Bounds::of(
                corners.clone().map(|at| DVec3::new(at.dot(along), at.y, at.dot(normal))),
            );
            let (size, middle) = (own.size(), own.centre());
            let foot = (along * middle.x + normal * middle.z).with_y(whole.min.y);
            let doorway = Doorway {
                foot,
                normal,
                height: size.y,
                width: size.x,
                shut: true,
                leads_out: false,
            };
            (WIDTH.contains(&size.x) && size.z < THICKEST)
                .then_some(Self { doorway, thickness: size.z })
        })
    }

    /// `None` if it is a short piece of wall, a window, a cupboard's front or a free screen.
    fn as_leaf(&self, rays: &Rays) -> Option<Leaf> {
        let Doorway { foot, normal, height, width, .. } = self.doorway;
        let (along, face) = (normal.cross(DVec3::Y), self.thickness / 2.0);
        let at = |side: f64, rise: f64, depth: f64| {
            foot + along * side + DVec3::Y * rise + normal * depth
        };
        let before = |way: f64, rise: f64| at(0.0, rise, way * (face + APPROACH));
        let has_room = |way: f64| {
            let floor = rays.cast(before(way, 2.0 * SILL), DVec3::NEG_Y, 3.0 * SILL);
            floor.is_some_and(|floor| floor.distance > SILL)
                && !rays.is_blocked(before(way, 2.0 * SILL), DVec3::Y, HEADROOM - 2.0 * SILL)
                && !rays.is_blocked(at(0.0, HEADROOM, way * (face + 0.005)), normal * way, APPROACH)
        };
        let depth = face + APPROACH / 2.0;
        let is_walled =
            |side: f64, rise: f64| rays.is_blocked(at(side, rise, -depth), normal, 2.0 * depth);
        let meets_wall = |way: f64| {
            let edge = way * width / 2.0;
            is_walled(edge + way * BESIDE, height / 2.0)
                || rays.is_blocked(
                    at(edge * 0.8, height / 2.0, depth),
                    along * way,
                    width * 0.1 + 3.0 * BESIDE,
                )
        };
        let is_under =
            |rise: f64, way: f64| rays.is_blocked(before(way, HEADROOM), DVec3::Y, rise - HEADROOM);
        let has_lintel = || {
            is_walled(0.0, height + BESIDE / 2.0)
                && !(is_under(height + BESIDE, 1.0) && is_under(height + BESIDE, -1.0))
        };
        let is_topped =
            || is_walled(0.0, height + BESIDE / 2.0) || is_under(height + 2.0 * BESIDE, 1.0);
        let faces = rays.pierce(
            at(width / 8.0, HEADROOM / 2.0, -face - 0.001),
            normal,
            self.thickness + 0.002,
            16,
        );
        let middle = faces.last()?.distance - faces.first()?.distance;
        let is_framed = width < WIDEST_SINGLE && self.thickness > middle + FRAME_RELIEF;
        let is_set = has_room(1.0) && has_room(-1.0) && meets_wall(1.0) && meets_wall(-1.0);
        let has_lintel = has_lintel();
        (LEAF_THICKNESS.contains(&middle) && is_set && (has_lintel || (is_framed && is_topped())))
            .then_some(Leaf {
                doorway: Doorway {
                    width: width - 2.0 * OVERLAP,
                    height: height - OVERLAP,
                    ..self.doorway
                },
                has_lintel,
            })
    }
}
