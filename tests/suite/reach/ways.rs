//! The way to a point, and the route that walks it.

use glam::{DVec3, dvec3};
use zwalk::Settings;
use zwalk::internals::{Way, World};

use super::barriers::{door, floor_through};
use super::{flood, hall_of};
use crate::assert_near;
use crate::support::course::*;
use crate::support::maps::{across, entity, hall};
use crate::support::{Rig, cafe, parse};

/// The way to `point`, once its route has been played in `world` and has arrived with no `at` line.
#[track_caller]
fn walked(rig: &mut Rig, world: &mut World, point: DVec3) -> Way {
    let way = flood(world).way_to(point).unwrap().unwrap();
    world.return_to_start().unwrap();
    rig.walk(world, &way.route.to_string(), |_| ());
    assert!(way.skips == 0 && world.feet().distance(point) < 0.15, "{} for {point}", world.feet());
    way
}

#[test]
fn it_is_the_shortest_and_its_narrowest_place_is_measured() {
    let rig = &mut Rig::new();
    let screen = block([6.0, 0.0, -1.5], [6.1, 2.6, 0.3]);
    let pieces = hall_of(&[floor([-2.0, 9.0], 0.0), door(2.0, 0.845), screen]);
    for placement in PLACEMENTS {
        let world = &mut Trial::new(rig, &pieces, placement, Settings::WHEELCHAIR).world;
        let way = walked(rig, world, placement.place(dvec3(8.0, 0.0, -1.0)));
        // It goes round the screen's end on a circle of the body's radius.
        assert_near!(way.length, 8.74, 0.06, "{placement:?}");
        let narrowest = way.narrowest.unwrap();
        assert_near!(narrowest.width, 0.845, 0.002);
        assert!(placement.local(narrowest.middle).distance(dvec3(2.05, 0.0, 0.0)) < 0.06);
    }
}

#[test]
fn a_point_beyond_a_barrier_or_over_the_floor_has_none_and_a_drop_is_taken() {
    let rig = &mut Rig::new();
    let pieces =
        hall_of(&[floor_through(&[(2.0, -0.6)]), block([-1.9, 1.5, 0.5], [-1.0, 1.55, 1.4])]);
    let mut chair = flood(&Trial::new(rig, &pieces, SQUARE, Settings::WHEELCHAIR).world);
    for point in
        [dvec3(2.2, -0.6, 0.0), dvec3(5.0, 0.0, 0.0), dvec3(0.0, 0.0, 1.7), dvec3(-1.4, 1.55, 0.9)]
    {
        assert!(chair.way_to(point).unwrap().is_none(), "{point}");
    }
    let world = &mut Trial::new(rig, &pieces, PLACEMENTS[3], Settings::PERSON).world;
    assert_near!(walked(rig, world, PLACEMENTS[3].place(dvec3(7.0, -0.6, 0.0))).length, 7.4, 0.3);
}

#[test]
fn it_climbs_the_cafes_stairs_and_takes_doors_lifts_and_teleporters() {
    let rig = &mut Rig::new();
    let world = &mut rig.enter(cafe());
    for point in [dvec3(-5.0, 3.0, -1.0), dvec3(0.0, 6.0, 0.0), dvec3(12.0, 0.0, 7.0)] {
        let narrowest = walked(rig, world, point).narrowest.unwrap();
        assert!(narrowest.width >= 0.57, "{narrowest:?} on the way to {point}");
    }
    let (wall, ledge) =
        (across([256, 272], [0, 384], "wall"), across([256, 576], [0, 128], "wall"));
    let door = entity("func_door", "angle=-1", &across([256, 272], [0, 384], "door"));
    let lift = entity("func_plat", "height=120", &across([160, 256], [120, 128], "lift"));
    let teleporter =
        entity("trigger_teleport", "target=t", &across([-64, -60], [0, 64], "trigger"))
            + &entity("info_teleport_destination", "targetname=t;origin=400 0 140", "");
    for (brushes, machine, height) in
        [("", door, 0.0), (&*ledge, lift, 4.0), (&*wall, teleporter, 0.0)]
    {
        let world = &mut rig.enter(parse("way.map", hall(brushes, &[machine])).unwrap());
        walked(rig, world, dvec3(15.0, height, 0.0));
    }
}
