//! Rooms with no doorway to walk through, which are sized by what stands in them.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, dvec3};
use zwalk::internals::{Options, Up};

use super::{SLACK, assert_warns_unless_sure, open, saving};
use crate::assert_near;
use crate::support::course::{Piece, block};
use crate::support::house::{Objects, as_glb, as_obj, lawn, moved};

/// A floor and two walls, as rooms are modelled to be looked into. The walls' height says little.
fn corner(height: f64) -> Objects {
    vec![
        ("Cube", block([0.0, -0.1, 0.0], [5.0, 0.0, 5.0])),
        ("Cube", block([-0.1, 0.0, 0.0], [0.0, height, 5.0])),
        ("Cube", block([0.0, 0.0, -0.1], [5.0, height, 0.0])),
    ]
}

/// A board on four legs.
fn on_legs([x, z]: [f64; 2], [length, top, depth]: [f64; 3]) -> Piece {
    let corners =
        [(0.0, 0.0), (length - 0.04, 0.0), (0.0, depth - 0.04), (length - 0.04, depth - 0.04)];
    let leg = |(dx, dz)| block([x + dx, 0.0, z + dz], [x + dx + 0.04, top - 0.04, z + dz + 0.04]);
    corners
        .into_iter()
        .flat_map(leg)
        .chain(block([x, top - 0.04, z], [x + length, top, z + depth]))
        .collect()
}

fn chair([x, z]: [f64; 2]) -> Piece {
    [on_legs([x, z], [0.46, 0.45, 0.46]), block([x, 0.45, z + 0.42], [x + 0.46, 0.92, z + 0.46])]
        .concat()
}

/// A desk whose pedestals leave a gap of a door's shape, and whose drawers have floors of their own.
fn desk([x, z]: [f64; 2]) -> Piece {
    let pedestal = |x: f64| {
        let sides = [x, x + 0.5].map(|x| block([x, 0.0, z], [x + 0.02, 0.72, z + 0.7]));
        let drawers = [0.1, 0.3, 0.5].map(|y| block([x, y, z], [x + 0.5, y + 0.01, z + 0.7]));
        [sides.concat(), drawers.concat(), block([x, 0.0, z + 0.68], [x + 0.5, 0.72, z + 0.7])]
            .concat()
    };
    [pedestal(x), pedestal(x + 0.9), block([x, 0.66, z], [x + 1.42, 0.76, z + 0.7])].concat()
}

/// Opens the objects from files of many scales and headings, and checks that each comes out at life size.
fn assert_life_size(objects: &Objects) {
    let random = &mut Rng::with_seed(30);
    for scale in [1.0, 0.45, 2.3, 0.13, 0.01, 0.0043] {
        let turned = saving(scale, Up::Y) * DAffine3::from_rotation_y(random.f64() * TAU);
        let level = open(Options::default(), "a.glb", as_glb(&moved(objects, turned)));
        println!("{scale}: {:?}", level.suggested);
        assert_eq!(level.placement.up, Up::Y);
        assert_near!(level.placement.scale / scale, 1.0, SLACK);
        assert_warns_unless_sure(&level);
    }
}

#[test]
fn tables_and_chairs_give_the_size_and_the_gap_under_a_desk_is_no_door() {
    let mut room = corner(3.6);
    room.push(("Cube", on_legs([2.5, 2.5], [1.6, 0.75, 0.9])));
    room.extend([[2.7, 3.6], [3.4, 3.6], [1.0, 1.2]].map(|at| ("Cube", chair(at))));
    room.push(("Cube", desk([0.5, 0.1])));
    assert_life_size(&room);
}

#[test]
fn names_give_the_size_of_things_whose_shapes_say_nothing() {
    let mut room = corner(3.6);
    room.extend([
        ("SM_Fridge_01", block([0.0, 0.0, 0.0], [0.7, 1.8, 0.7])),
        ("cama.001", block([2.0, 0.0, 0.0], [3.4, 0.55, 2.05])),
        ("Sofa", block([0.0, 0.0, 2.5], [0.9, 0.85, 4.5])),
        // These are parts, or only stand near what they are named after.
        ("Bed_Lamp", block([3.6, 0.0, 0.2], [3.8, 1.4, 0.4])),
        ("FridgeHandle", block([0.7, 0.9, 0.1], [0.73, 1.3, 0.13])),
    ]);
    assert_life_size(&room);
}

#[test]
fn a_door_that_is_only_stuck_on_a_wall_gives_the_size() {
    let mut room = corner(3.2);
    room.push(("Cube", block([2.0, 0.0, 0.0], [2.9, 2.05, 0.05])));
    assert_life_size(&room);
}

#[test]
fn a_size_that_nothing_confirms_is_warned_of_until_it_is_given() {
    let yard = vec![("Plane", lawn(10.0)), ("Cube", block([2.0, 0.0, 2.0], [3.0, 1.0, 4.0]))];
    for (scale, is_sure) in [(None, false), (Some(1.0), true)] {
        let level = open(Options { scale, ..Options::default() }, "a.glb", as_glb(&yard));
        assert_eq!((level.placement.scale, level.suggested.sure), (1.0, is_sure));
        assert_warns_unless_sure(&level);
    }
}

#[test]
fn an_export_of_a_games_brushes_is_in_its_units_and_an_architects_millimetres_are_not() {
    let blocks = |grid: f64| {
        let random = &mut Rng::with_seed(3);
        let mut steps = |most: u32| grid * f64::from(random.u32(1..most));
        let mut objects =
            vec![("Cube", block([0.0, -grid, 0.0], [160.0 * grid, 0.0, 160.0 * grid]))];
        for _ in 0..40 {
            let corner = dvec3(steps(130), 0.0, steps(130));
            let far = corner + dvec3(steps(30), steps(30), steps(30));
            objects.push(("Cube", block(corner.to_array(), far.to_array())));
        }
        open(Options::default(), "a.obj", as_obj(&objects)).placement.scale
    };
    assert_eq!([16.0, 100.0].map(blocks), [0.0254, 0.001]);
}
