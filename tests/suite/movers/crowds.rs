//! Thousands of machines at once. Work that grew with their square or cube would take minutes.

use glam::DVec3;

use crate::support::maps::{brush, entity, hall};
use crate::support::{Rig, parse};

#[test]
fn four_thousand_linked_leaves_beside_the_start_open_as_one() {
    let leaf = |number: i32| {
        let [x, y] = [40 + number % 80, number / 80];
        entity("func_door", "angle=-1;wait=-1", &brush([x, y, 0], [x + 1, y + 1, 40], "door"))
    };
    let level = parse("doors.map", hall("", &Vec::from_iter((0..4000).map(leaf)))).unwrap();
    let rig = &mut Rig::new();
    let mut world = rig.enter(level);
    rig.walk(&mut world, "2 0 0", |_| {});
    assert_eq!(world.offsets()[1..], [Some(DVec3::Y); 4000]);
}

#[test]
fn two_thousand_trains_share_a_path_of_as_many_corners() {
    const COUNT: i32 = 2000;
    let pair = |number: i32| {
        let next = (number + 1) % COUNT;
        let keys = format!("targetname=c{number};target=c{next};origin={} 0 1000", 64 * number);
        entity("func_train", &format!("target=c{number}"), &brush([0; 3], [8; 3], "lift"))
            + &entity("path_corner", &keys, "")
    };
    let level = parse("trains.map", hall("", &Vec::from_iter((0..COUNT).map(pair)))).unwrap();
    let rig = &mut Rig::new();
    let mut world = rig.enter(level);
    rig.walk(&mut world, "0.5 0 0", |_| {});
    let expected = DVec3::new(100.0 * 64.0 + 50.0, 1000.0, 0.0) / 32.0;
    assert!(world.offsets()[101].unwrap().distance(expected) < 1e-6);
}
