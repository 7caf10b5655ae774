//! Buildings as they are converted from IFC: objects with no telling names, room volumes, and doors in pieces.

use glam::{DAffine3, DVec3, dvec3};
use zwalk::internals::{Level, Options};

use super::{open, reaches_small_rooms};
use crate::support::Rig;
use crate::support::course::{Piece, block};
use crate::support::house::{House, Objects, as_glb, lawn, moved};

/// Whether each object is drawn and blocks, all over.
fn is_whole(level: &Level, objects: &Objects) -> Vec<(&'static str, bool)> {
    let mut rest = level.still().surfaces();
    let mut next = |piece: &Piece| {
        rest.split_off(..piece.len()).unwrap().iter().all(|own| own.solid && own.material.is_some())
    };
    objects.iter().map(|(name, piece)| (*name, next(piece))).collect()
}

/// A frame that stands proud of the wall, a leaf of stiles and rails round a panel, and a handle.
fn door_in_pieces(x: f64, y: f64) -> Piece {
    let part = |deep: [f64; 2], high: [f64; 2], wide: [f64; 2]| {
        block([x + deep[0], y + high[0], 1.5 + wide[0]], [x + deep[1], y + high[1], 1.5 + wide[1]])
    };
    let (frame, leaf) = ([-0.02, 0.22], [0.17, 0.21]);
    [
        part(frame, [0.0, 2.1], [-0.05, 0.03]),
        part(frame, [0.0, 2.1], [0.87, 0.95]),
        part(frame, [2.02, 2.11], [0.031, 0.869]),
        part(leaf, [0.01, 2.01], [0.035, 0.15]),
        part(leaf, [0.01, 2.01], [0.75, 0.865]),
        part(leaf, [0.012, 0.9], [0.151, 0.749]),
        part(leaf, [1.9, 2.008], [0.151, 0.749]),
        part([0.185, 0.195], [0.901, 1.899], [0.152, 0.748]),
        part([0.11, 0.27], [1.03, 1.06], [0.06, 0.19]),
    ]
    .concat()
}

#[test]
fn room_volumes_and_doors_in_pieces_are_passed_and_walls_and_glass_are_not() {
    let (rig, house) = (&mut Rig::new(), House::USUAL);
    let mut objects = house.objects();
    for y in house.floors() {
        let top = y + house.ceiling;
        objects.push(("Volume 1", block([0.0, y, 0.0], [House::PARTITION, top, house.depth])));
        objects.push((
            "Volume 2",
            block([House::PARTITION + 0.2, y, 0.0], [house.length, top, house.depth]),
        ));
        objects.push(("2O2Fr$t4X7Zf8NOew3FLOH", door_in_pieces(House::PARTITION, y)));
    }
    objects.push(("Glass case", block([1.0, 0.0, 3.5], [2.6, 2.0, 5.6])));
    objects.push(("Glass screen", block([5.5, 0.0, 3.0], [5.52, 2.1, 4.0])));
    for turn in [0.0, 0.4] {
        let objects = moved(&objects, DAffine3::from_rotation_y(turn));
        let level = open(Options::default(), "a.glb", as_glb(&objects));
        for (name, is_whole) in is_whole(&level, &objects) {
            assert_eq!(is_whole, !name.starts_with(['V', '2']), "{name}, turned by {turn}");
        }
        if turn == 0.0 {
            assert_eq!(reaches_small_rooms(rig, level, &house), [true; 2]);
        }
    }
}

#[test]
fn a_house_on_a_wide_fenced_lawn_is_where_one_starts() {
    let mut objects = House::USUAL.objects();
    objects.push(("Plane", lawn(60.0)));
    for side in [-55.0, 55.0] {
        objects.push(("Fence", block([side, -0.1, -55.0], [side + 0.1, 1.8, 55.0])));
        objects.push(("Fence", block([-55.0, -0.1, side], [55.0, 1.8, side + 0.1])));
    }
    super::assert_starts_downstairs(
        &open(Options::default(), "a.glb", as_glb(&objects)),
        &House::USUAL,
        DAffine3::IDENTITY,
    );
}

#[test]
fn the_start_faces_what_there_is_to_see_and_not_the_open_sky() {
    let mut yard = vec![("Plane", lawn(12.0))];
    for (x, z) in (0..12).map(|number| (f64::from(number % 4) * 1.5, f64::from(number / 4) * 1.5)) {
        yard.push(("Crate", block([x, 0.0, z], [x + 0.9, 1.0 + x / 3.0, z + 0.9])));
    }
    let options = Options { scale: Some(1.0), ..Options::default() };
    let start = open(options, "a.glb", as_glb(&yard)).start.unwrap();
    let to_crates = (dvec3(2.7, start.feet.y, 2.0) - start.feet).normalize();
    assert!(DVec3::NEG_Z.rotate_y(start.yaw).dot(to_crates) > 0.7, "{start:?}");
}
