//! Letting the body through doors that were modelled shut, and through foliage.

use std::ops::RangeInclusive;

use glam::{DVec3, IVec2, Vec3Swizzles};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::doorways::Doorway;
use super::leaves::Leaf;
use super::pieces::pieces_of;
use crate::formats::Model;
use crate::formats::names::{self, words};
use crate::formats::{Finish, STILL};
use crate::geometry::{Bounds, Corners, area_normal, heading};
use crate::guess::floors::Floors;
use crate::guess::rays::Rays;

const DOOR_WORDS: [&str; 8] = ["tür", "tuer", "porte", "puerta", "porta", "deur", "drzwi", "дверь"];
/// A name with one of these words is of something near a door, or merely has "door" in it.
const NOT_DOORS: [&str; 7] =
    ["wall", "outdoor", "indoor", "trapdoor", "doorway", "doorstep", "doormat"];
const FOLIAGE_WORDS: [&str; 16] = [
    "bush", "bushes", "branch", "branches", "fern", "flower", "flowers", "foliage", "grass", "ivy",
    "leaf", "leaves", "plant", "plants", "shrub", "tree",
];
/// A door's leaf is this high, and at most this wide and this thick, in metres.
const LEAF_HEIGHT: RangeInclusive<f64> = 1.5..=6.0;
const LEAF_WIDTH: f64 = 6.0;
const LEAF_THICKNESS: f64 = 0.5;
/// Handles and hinges stand out from a leaf by this many metres at most, and are no longer than this.
const FITTING_DEPTH: f64 = 0.12;
const FITTING_LENGTH: f64 = 0.5;
/// Anything within this many metres of the floor stays solid, so that there is a sill to stand on.
const SILL: f64 = 0.15;
/// Anything that fills a doorway, within this many metres of the wall's face, is taken as its door.
const DOORWAY_DEPTH: f64 = 0.35;
/// A leaf may overlap its frame by this many metres. A triangle that reaches less than half as far into
/// the opening is part of the frame, and stays solid.
const FRAME: f64 = 0.08;
/// A shut doorway is opened only if the regions on both sides are worth this much. A cupboard is not.
const LEAST_ROOM: f64 = 0.25;
/// The side of a bucket, in metres.
const BUCKET: f64 = 1.0;

fn is_door(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| word.contains("door") || DOOR_WORDS.contains(&&**word))
        && !words.iter().any(|word| NOT_DOORS.iter().any(|other| word.starts_with(other)))
}

/// Passes see-through cards with a plant's name. Returns whether there were any.
pub fn foliage(level: &mut Model) -> bool {
    let picked =
        names::pick(level, |name| words(name).iter().any(|word| FOLIAGE_WORDS.contains(&&**word)));
    let mut any = false;
    for (corners, triangle) in
        level.models[STILL].faces_mut().filter(|face| face.1.solid && picked.has(face.1))
    {
        let material = &level.materials[triangle.material.unwrap_or_default() as usize];
        let is_card = material.image.is_some()
            && matches!(material.finish, Finish::Cutout | Finish::Translucent);
        // A lawn may also be named as grass and have a see-through edge, but it must stay solid.
        let is_ground = area_normal(&corners).normalize_or_zero().y.abs() > 0.8;
        if is_card && !(is_ground && area_normal(&corners).length() > 1.0) {
            triangle.solid = false;
            any = true;
        }
    }
    any
}

/// Passes the parts of things named as doors that are shaped as doors. Returns whether there were any.
pub fn named_doors(level: &mut Model, rays: &Rays) -> bool {
    let picked = names::pick(level, is_door);
    let mesh = level.still();
    let named = (0..mesh.len())
        .filter(|&own| mesh.surfaces()[own].solid && picked.has(&mesh.surfaces()[own]));
    let shapes = pieces_of(mesh, named)
        .into_iter()
        .map(|piece| Vec::from_iter(piece.into_iter().flat_map(|own| mesh.corners(own))));
    let leaves = shapes.filter_map(|points| leaf_of(&points, rays));
    let zones = Vec::from_iter(
        leaves.map(|leaf| leaf.grown(DVec3::new(FITTING_DEPTH, 0.01, FITTING_DEPTH))),
    );
    if zones.is_empty() {
        return false;
    }
    let buckets = Buckets::of(&zones);
    for (corners, triangle) in level.models[STILL].faces_mut() {
        let own = Bounds::of(corners);
        let belongs = picked.has(triangle) || own.size().max_element() < FITTING_LENGTH;
        let within =
            |zone: usize| zones[zone].encloses(own) && own.max.y > zones[zone].min.y + SILL;
        triangle.solid &= !(belongs && buckets.near(own.min).any(within));
    }
    true
}

/// The box of a piece, if it is shaped as a door's leaf and has floor on both sides.
fn leaf_of(points: &[DVec3], rays: &Rays) -> Option<Bounds> {
    let bounds = Bounds::of(points.iter().copied());
    if !LEAF_HEIGHT.contains(&bounds.size().y) || bounds.size().xz().length() > LEAF_WIDTH {
        return None;
    }
    let thickness =
        |way: DVec3| Bounds::of(points.iter().map(|point| DVec3::splat(way.dot(*point)))).size().x;
    let ways = (0..12).map(|turn| heading(f64::from(turn) * std::f64::consts::PI / 12.0));
    let (thickness, way) =
        ways.map(|way| (thickness(way), way)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let has_floor =
        |side: f64| rays.is_blocked(bounds.centre() + way * side, DVec3::NEG_Y, f64::MAX);
    (thickness < LEAF_THICKNESS && has_floor(LEAF_THICKNESS) && has_floor(-LEAF_THICKNESS))
        .then_some(bounds)
}

/// Passes what fills a doorway between rooms that are not otherwise joined. Returns whether there was any.
pub fn shut_doorways(
    level: &mut Model,
    doorways: &[Doorway],
    leaves: &[Leaf],
    floors: &Floors,
) -> bool {
    // A leaf is a door even where the rooms are joined already, or too small for the plan to show.
    let known =
        leaves.iter().map(|leaf| (leaf.doorway, floors.sides_of(&leaf.doorway), !leaf.has_lintel));
    let doors = Vec::from_iter(
        known.chain(
            dividing_doorways(doorways, floors)
                .into_iter()
                .map(|(door, sides)| (door, Some(sides), false)),
        ),
    );
    if doors.is_empty() {
        return false;
    }
    let around = |door: &Doorway| {
        Bounds::around(door.foot, DVec3::splat(door.width / 2.0 + DOORWAY_DEPTH + FRAME))
    };
    let buckets = Buckets::of(&Vec::from_iter(doors.iter().map(|door| around(&door.0))));
    let mut fillings = vec![Vec::new(); doors.len()];
    let triangles = &mut level.models[STILL];
    for (number, (corners, _)) in triangles.faces().enumerate().filter(|entry| entry.1.1.solid) {
        let filled = buckets.near(corners[0]).filter(|&door| fills(&doors[door].0, &corners));
        filled.for_each(|door| fillings[door].push(number));
    }
    let is_glazed = |door: &Doorway, filling: &[usize]| {
        let glass = filling.iter().map(|&number| triangles.get(number)).filter(|triangle| {
            level.materials[triangle.surface.material.unwrap_or_default() as usize].finish
                == Finish::Translucent
        });
        glass.map(|triangle| area_normal(&triangle.corners).length()).sum::<f64>()
            > door.width * door.height
    };
    let doors = doors.iter().zip(fillings).filter(|door| !door.1.is_empty());
    let mut doors = Vec::from_iter(
        doors.map(|(door, filling)| (door.2 || is_glazed(&door.0, &filling), door.1, filling)),
    );
    // A glazed door may be a window, and a door with no lintel may be a panel. These doubtful ones come
    // last, and open only if they join rooms that are still apart.
    doors.sort_by_key(|door| door.0);
    let mut rooms = UnionFind::new(floors.regions.len());
    let mut any = false;
    for (is_doubtful, sides, filling) in &doors {
        let joins_rooms = sides.is_some_and(|[a, b]| rooms.union(a, b));
        if joins_rooms || !is_doubtful {
            any = true;
            filling.iter().for_each(|&number| triangles.surfaces_mut()[number].solid = false);
        }
    }
    any
}

/// Shut doorways of a door's size, each with the two regions that it divides.
fn dividing_doorways(doorways: &[Doorway], floors: &Floors) -> Vec<(Doorway, [u32; 2])> {
    let worths = Vec::from_iter((0..floors.regions.len()).map(|region| floors.worth(region)));
    let shut = doorways.iter().filter(|doorway| doorway.shut && doorway.is_door_sized());
    let sided = shut.filter_map(|doorway| Some((*doorway, floors.sides_of(doorway)?)));
    let is_room = |region: u32| worths[region as usize] > LEAST_ROOM;
    sided.filter(|&(_, [a, b])| a != b && is_room(a) && is_room(b)).collect()
}

fn fills(door: &Doorway, corners: &Corners) -> bool {
    let along = door.normal.cross(DVec3::Y);
    let own = Bounds::of(corners.map(|corner| {
        let from_foot = corner - door.foot;
        DVec3::new(from_foot.dot(along), from_foot.y, from_foot.dot(door.normal))
    }));
    let half = DVec3::new(door.width / 2.0, door.height / 2.0, DOORWAY_DEPTH) + FRAME;
    let inner = door.width / 2.0 - FRAME / 2.0;
    let is_frame = own.min.x > inner || own.max.x < -inner || own.min.y > door.height - FRAME / 2.0;
    Bounds::around(DVec3::Y * door.height / 2.0, half).encloses(own)
        && own.max.y > SILL
        && !is_frame
}

/// Finds small boxes by place.
struct Buckets(FxHashMap<IVec2, Vec<usize>>);

impl Buckets {
    fn square(point: DVec3) -> IVec2 {
        (point.xz() / BUCKET).floor().as_ivec2()
    }

    fn of(boxes: &[Bounds]) -> Self {
        let mut buckets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (number, bounds) in boxes.iter().enumerate() {
            let (first, last) = (Self::square(bounds.min), Self::square(bounds.max));
            for (x, z) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| (x, z))) {
                buckets.entry(IVec2::new(x, z)).or_default().push(number);
            }
        }
        Self(buckets)
    }

    fn near(&self, point: DVec3) -> impl Iterator<Item = usize> {
        self.0.get(&Self::square(point)).into_iter().flatten().copied()
    }
}
