//! What the search must not miss although it plays few moves, and how little a gain costs it.

use fastrand::Rng;
use glam::DVec2;
use zwalk::internals::{FindingKind, Options, Verdict};

use super::{assert_finished, assert_stopped, exit_at, kinds, level, replay};
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, check};

/// A square room with its corner at the origin. The start is at (64 64), on a floor of this height.
fn room(side: i32, start: i32, world: &str, entities: &[String]) -> String {
    let (low, high) = ([-16; 3], [side + 16, side + 16, 400]);
    let slab = |axis: usize, from: i32| {
        let (mut min, mut max) = (low, high);
        (min[axis], max[axis]) = (from, from + 16);
        brush(min, max, "wall")
    };
    let shell = (0..3).flat_map(|axis| [slab(axis, -16), slab(axis, high[axis] - 16)]);
    entity("worldspawn", "", &(String::from_iter(shell) + world))
        + &entity("info_player_start", &format!("origin=64 64 {}", start + 24), "")
        + &entities.concat()
}

fn exit_in(min: [i32; 3]) -> String {
    entity("trigger_changelevel", "map=next", &brush(min, min.map(|it| it + 32), "trigger"))
}

#[test]
fn it_jumps_from_corner_to_corner_at_any_angle_as_far_as_the_game_does() {
    // The centre of Quake's box flies 211 units, and the box adds its width along each axis.
    let (rig, random) = (&mut Rig::new(), &mut Rng::with_seed(32));
    for (flight, verdict) in
        [(203.0, Verdict::Finished); 5].into_iter().chain([(218.0, Verdict::NoWayFound)])
    {
        let [x, y] =
            (DVec2::from_angle(0.15 + 1.25 * random.f64()) * flight + 160.0).as_ivec2().into();
        let pillars = brush([0, 0, 0], [128, 128, 200], "wall")
            + &brush([x, y, 0], [x + 96, y + 96, 200], "wall")
            + &brush([0, 0, 0], [512, 512, 16], "*lava1");
        let report = check(rig, level(room(512, 200, &pillars, &[exit_in([x + 64, y + 64, 250])])));
        assert_eq!(report.verdict, verdict, "to ({x} {y})");
    }
}

#[test]
fn an_opening_one_unit_wider_than_the_box_is_passed_with_smaller_cells() {
    let rig = &mut Rig::new();
    let slot = |from, width| {
        let wall = brush([300, -128, 0], [316, from, 384], "wall")
            + &brush([300, from + width, 0], [316, 128, 384], "wall");
        hall(&wall, &[exit_at(540, 0)])
    };
    for from in [-17, -16, 41] {
        let report = check(rig, level(slot(from, 33)));
        assert_eq!((report.verdict, kinds(&report)), (Verdict::Finished, vec![]), "from {from}");
        let (way, level) = (report.proof.unwrap().0, level(slot(from, 33)));
        let options = Options { krug_w: way.krug_w, ..Options::default() }.for_check();
        let settings = level.settings(&options).unwrap().0;
        let mut world = rig.world(level, settings, None);
        rig.walk(&mut world, &way.route.to_string(), |_| {});
        assert!(world.game.has_ended(), "from {from}");
    }
    assert_stopped(rig, slot(-17, 31), "an opening 31 wide");
}

/// Each trigger opens the closet that has the next, at the other end of a large room.
#[test]
fn known_ground_is_crossed_and_not_flooded_after_each_gain() {
    const SIDE: i32 = 1600;
    let map = |closets: i32| {
        let (mut world, mut entities) = (String::new(), Vec::new());
        for closet in 0..=closets {
            let ([x, y], is_last) =
                ([100 + closet % 2 * (SIDE - 300), 200 + closet * 150], closet == closets);
            let name = if closet == 0 { String::new() } else { format!(";targetname=n{closet}") };
            let block = brush([x, y, 0], [x + 96, y + 96, 384], "wall");
            entities.push(entity(
                "func_door",
                &format!("angle=-1;speed=2000;wait=-1{name}"),
                &block,
            ));
            let inside = [x + 32, y + 32, 0];
            entities.push(if is_last {
                exit_in(inside)
            } else {
                let pad = brush(inside, inside.map(|it| it + 32), "trigger");
                entity("trigger_once", &format!("target=n{}", closet + 1), &pad)
            });
            world += &brush([x, y, 376], [x + 96, y + 96, 384], "wall");
        }
        level(room(SIDE, 0, &world, &entities))
    };
    let rig = &mut Rig::new();
    let [bare, chained] = [0, 8].map(|closets| assert_finished(rig, map(closets)).ticks);
    assert!(chained < 4 * bare, "{chained} ticks with eight gains, and {bare} with none");
}

#[test]
fn a_door_with_no_key_is_only_a_note_if_the_way_goes_past_it() {
    let door =
        entity("func_door", "angle=-1;spawnflags=16", &brush([300, 0, 0], [316, 128, 384], "wall"));
    let report = assert_finished(&mut Rig::new(), level(hall("", &[door, exit_at(540, 0)])));
    assert_eq!(kinds(&report), []);
    assert!(report.notes.iter().any(|note| note.text.contains("the level has none")));
}

#[test]
fn a_way_back_that_is_walled_off_is_a_finding_except_in_half_life() {
    let cell = brush([200, 0, 0], [400, 128, 384], "wall");
    let back =
        entity("trigger_changelevel", "map=last", &brush([280, 48, 0], [312, 80, 64], "trigger"));
    let door =
        entity("func_door", "angle=-1;wait=-1;targetname=a", &across([450, 466], [0, 384], "wall"));
    let opener =
        entity("trigger_once", "target=a", &brush([100, -128, 0], [132, -96, 64], "trigger"));
    let map =
        hall(&cell, &[back, door, opener, exit_at(540, 0)]).replace("\"0 0 24\"", "\"0 0 40\"");
    for (game, findings) in [("Quake", 1), ("Half-Life", 0)] {
        let report = check(&mut Rig::new(), level(format!("// Game: {game}\n{map}")));
        let unreached = kinds(&report).into_iter().filter(|&kind| kind == FindingKind::Unreached);
        assert_eq!((report.verdict, unreached.count()), (Verdict::Finished, findings), "{game}");
    }
}

#[test]
fn it_hops_up_narrow_stones_along_a_wall() {
    let rig = &mut Rig::new();
    for first in [100, 107, 118, 125] {
        let stone = |number: i32| {
            let (x, top) = (first + 48 * number, 24 + 28 * number);
            brush([x, 112, top - 8], [x + 32, 128, top], "wall")
        };
        let shelf = across([first + 48 * 4, 576], [0, 24 + 28 * 4], "wall");
        let world = String::from_iter((0..4).map(stone)) + &shelf;
        assert_finished(rig, level(hall(&world, &[exit_at(540, 140)])));
    }
}

#[test]
fn stairs_are_climbed_again_once_the_hatch_over_them_has_opened() {
    let stairs = String::from_iter(
        (1..=9).map(|step| across([200 + 32 * step, 576], [0, 16 * step], "wall")),
    );
    let entities = [
        entity(
            "func_door",
            "angle=-1;lip=-200;speed=2000;wait=-1;targetname=a",
            &across([330, 576], [150, 158], "wall"),
        ),
        entity(
            "func_button",
            "angle=180;wait=-1;target=a",
            &brush([-64, -128, 16], [-56, -96, 48], "wall"),
        ),
        exit_at(540, 160),
    ];
    let wall = across([314, 330], [150, 384], "wall");
    assert_finished(&mut Rig::new(), level(hall(&(stairs + &wall), &entities)));
}

#[test]
fn a_timed_door_that_opens_only_once_is_a_soft_lock_in_a_large_level_too() {
    let entities = [
        entity("trigger_once", "target=a", &brush([1300, 1300, 0], [1332, 1332, 64], "trigger")),
        entity(
            "func_door",
            "angle=-1;speed=2000;wait=4;targetname=a",
            &brush([1500, 1500, 0], [1628, 1628, 128], "wall"),
        ),
        exit_in([1548, 1548, 0]),
    ];
    let (rig, map) = (&mut Rig::new(), room(1760, 0, "", &entities));
    let report = assert_finished(rig, level(map.clone()));
    assert!(report.floorplan.places.len() > 2500);
    assert_eq!(kinds(&report), [FindingKind::SoftLock]);
    assert_eq!(replay(rig, level(map), &report.findings[0].replay.as_ref().unwrap().route), None);
}
