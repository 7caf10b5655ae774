//! What stops a body, and how large it is.

use glam::{DVec3, dvec3};
use zwalk::Settings;
use zwalk::internals::{Barrier, Options, World};

use super::{Flood, flood, hall_of};
use crate::assert_near;
use crate::support::course::*;
use crate::support::scanner::{Scanner, as_ply};
use crate::support::{Opens, Rig, obj_text, parse, unguessed};

fn compared(world: &World) -> (Flood, Vec<Barrier>) {
    let (mut reach, mut search) = (flood(world), world.barrier_search().unwrap());
    assert!(search.work(&mut reach, None).unwrap());
    let barriers = search.finish(&reach)().barriers;
    (reach, barriers)
}

fn kind(barrier: &Barrier) -> String {
    serde_json::json!(barrier.kind).as_str().unwrap().into()
}

/// A wall across the hall at `x`, with a door of this width.
pub fn door(x: f64, width: f64) -> Piece {
    let half = |side: f64| {
        let [near, far] = [side * width / 2.0, side * 1.5];
        block([x, 0.0, near.min(far)], [x + 0.1, 2.6, near.max(far)])
    };
    [half(1.0), half(-1.0)].concat()
}

/// A floor at height 0 up to x = 2, which then goes through these points and on to the hall's end.
pub fn floor_through(points: &[(f64, f64)]) -> Piece {
    let end = (9.0, points.last().unwrap().1);
    profile(&[&[(-2.0, 0.0), (2.0, 0.0)], points, &[end]].concat())
}

#[test]
fn each_kind_is_named_and_measured_at_any_angle() {
    let rig = &mut Rig::new();
    let level = || floor([-2.0, 9.0], 0.0);
    let cases = [
        (vec![level(), door(2.0, 0.763)], "narrow", 0.763, 0.002),
        (vec![level(), slot(2.0, 0.7)], "narrow", 0.7, 0.002),
        (vec![floor_through(&[(2.0, 0.025)])], "step", 0.025, 0.001),
        (vec![level(), barrier([2.0, 2.08], [0.0, 0.035])], "step", 0.035, 0.001),
        (vec![floor_through(&[(2.0, -0.05)])], "drop", 0.05, 0.001),
        (vec![floor_through(&[(2.0, -0.45)])], "drop", 0.45, 0.001),
        (vec![floor_through(&[(4.0, 0.2)])], "slope", 5.71, 0.05),
        (vec![floor_through(&[(4.0, -0.25)])], "slope", 7.13, 0.05),
        (vec![floor([-2.0, 2.0], 0.0), stairs(2.0, 9, 0.17, 0.28)], "step", 0.17, 0.001),
    ];
    for (number, (pieces, name, size, tolerance)) in cases.into_iter().enumerate() {
        for &placement in PLACEMENTS.iter().cycle().skip(number).step_by(2).take(2) {
            let world = Trial::new(rig, &hall_of(&pieces), placement, Settings::WHEELCHAIR).world;
            let (reach, barriers) = compared(&world);
            let note = format!("case {number}, {placement:?}: {barriers:?}");
            let [barrier] = &barriers[..] else { panic!("{note}") };
            assert!(kind(barrier) == name && barrier.is_first && barrier.is_past_limit(), "{note}");
            assert_near!(barrier.size, size, tolerance, "{note}");
            let (pos, before) =
                (placement.local(barrier.pos), placement.local(barrier.before.feet));
            assert!((1.98..5.02).contains(&pos.x) && before.x < 2.0, "{note}");
            assert!((9.5..19.5).contains(&barrier.behind), "{note}");
            assert!(
                reach.area() < 9.0 && reach.one_way_area() < 0.05,
                "{} m² one way in {note}",
                reach.one_way_area()
            );
        }
    }
}

#[test]
fn what_the_body_can_pass_is_no_barrier() {
    let rig = &mut Rig::new();
    let way = floor_through(&[(2.0, 0.019), (3.0, 0.019), (3.0, 0.0), (5.0, 0.0), (7.4, 0.2)]);
    for placement in PLACEMENTS {
        let pieces = hall_of(&[way.clone(), door(4.0, 0.84)]);
        let (reach, barriers) =
            compared(&Trial::new(rig, &pieces, placement, Settings::WHEELCHAIR).world);
        assert!(barriers.is_empty() && reach.came_near(placement.place(dvec3(8.3, 0.2, 0.0)), 0));
    }
}

#[test]
fn a_barrier_behind_another_is_listed_with_less_floor_and_a_tall_body_lacks_headroom() {
    let rig = &mut Rig::new();
    let pieces = [floor_through(&[(2.0, 0.04)]), door(5.0, 0.7), barrier([7.0, 7.2], [1.9, 2.6])];
    let found = |rig: &mut Rig, body| {
        let (_, barriers) =
            compared(&Trial::new(rig, &hall_of(&pieces), PLACEMENTS[2], body).world);
        Vec::from_iter(
            barriers.iter().map(|it| (kind(it), it.is_first, (it.size * 100.0).round(), it.behind)),
        )
    };
    let chair = found(rig, Settings::WHEELCHAIR);
    assert_eq!(
        Vec::from_iter(chair.iter().map(|it| (&*it.0, it.1, it.2))),
        [("step", true, 4.0), ("narrow", false, 70.0)]
    );
    assert_near!(chair[0].3, 6.8 * 2.6 - 1.0, 1.0);
    assert_near!(chair[1].3, 3.5 * 2.6, 1.0);
    let mut tall = Settings::PERSON;
    tall.height = 2.0;
    let tall = found(rig, tall);
    assert_eq!(Vec::from_iter(tall.iter().map(|it| (&*it.0, it.2))), [("headroom", 186.0)]);
}

#[test]
fn a_dead_end_that_holds_no_body_is_listed_if_it_has_a_square_metre() {
    let rig = &mut Rig::new();
    for (width, count) in [(0.75, 1), (0.45, 0)] {
        let sides = [1.0, -1.0].map(|side: f64| {
            let [near, far] = [side * width / 2.0, side * 1.5];
            block([2.0, 0.0, near.min(far)], [9.0, 2.6, near.max(far)])
        });
        let pieces = hall_of(&[floor([-2.0, 9.0], 0.0), sides.concat()]);
        let (_, barriers) = compared(&Trial::new(rig, &pieces, SQUARE, Settings::WHEELCHAIR).world);
        assert_eq!(barriers.len(), count, "{barriers:?}");
        barriers.iter().for_each(|barrier| assert_near!(barrier.size, width, 0.002));
    }
}

#[test]
fn a_noisy_scan_keeps_its_floor_whole_and_says_what_step_it_can_tell() {
    let rig = Rig::new();
    let room = |x: [f64; 2], y: f64| {
        quad([(x[0], -2.0), (x[0], 2.0), (x[1], 2.0), (x[1], -2.0)].map(|(x, z)| dvec3(x, y, z)))
    };
    let walls = [sheet((-3.0, -2.0), (9.0, -2.0)), sheet((-3.0, 2.0), (9.0, 2.0))];
    let truth = [room([-3.0, 5.0], 0.0), room([5.0, 9.0], 0.16), walls.concat()].concat();
    for (seed, noise) in [(1, 0.004), (2, 0.012), (3, 0.02)] {
        let points = Scanner { spacing: 0.03, noise, seed }.all_over(&truth);
        let asked =
            Options { preset: Some(Settings::WHEELCHAIR), spawn: Some(DVec3::ZERO), ..unguessed() };
        let level = asked.parse("/no/such/folder/room.ply".as_ref(), &as_ply(&points)).unwrap();
        let (settings, warning) = level.settings(&asked).unwrap();
        assert!(
            warning.unwrap().contains("cannot tell a step")
                && (0.025..0.08).contains(&settings.step)
        );
        let (reach, barriers) = compared(&World::new(rig.tiles(level, settings), &asked).unwrap());
        assert_near!(reach.area(), 7.2 * 3.2, 2.3, "with {noise} m of noise");
        let [step] = &barriers[..] else { panic!("{noise}: {barriers:?}") };
        assert!(kind(step) == "step" && step.limit == settings.step, "{step:?}");
        assert_near!(step.size, 0.16, 0.03);
    }
    assert!(parse("room.obj", obj_text(&truth)).unwrap().least_step() == 0.0);
}

#[test]
fn each_fault_of_a_place_is_listed_once_with_its_own_size() {
    let rig = &mut Rig::new();
    let level = || floor([-2.0, 9.0], 0.0);
    let strip = |half: f64, [from, to]: [(f64, f64); 2]| {
        quad(
            [(from, -half), (from, half), (to, half), (to, -half)]
                .map(|((x, y), z)| dvec3(x, y, z)),
        )
    };
    let treads = (0..5)
        .map(f64::from)
        .map(|it| block([2.0 + 0.28 * it, 0.0, -0.5], [3.4, 0.17 * (it + 1.0), 0.5]));
    let landing = |height| barrier([3.4, 9.0], [0.0, height]);
    let cases = [
        (vec![level(), door(2.0, 0.74), barrier([2.0, 2.1], [0.0, 0.04])], "step 4, narrow 74"),
        (vec![floor_through(&[(2.0, 0.03), (2.5, 0.03), (2.5, 0.15)])], "step 12"),
        (vec![floor_through(&[(2.0, -0.08), (2.1, -0.08), (2.1, 0.0)])], "drop 8"),
        (vec![level(), treads.flatten().collect(), landing(0.85)], "step 17"),
        (vec![level(), strip(0.6, [(2.5, 0.0), (3.4, 0.15)]), landing(0.15)], "slope 946"),
        (
            vec![
                floor([-2.0, 2.0], 0.0),
                strip(0.3, [(2.0, 0.0), (5.0, 0.0)]),
                floor([5.0, 9.0], 0.0),
            ],
            "narrow 60",
        ),
    ];
    for (pieces, expected) in cases {
        for placement in [PLACEMENTS[0], PLACEMENTS[2]] {
            let (reach, barriers) = compared(
                &Trial::new(rig, &hall_of(&pieces), placement, Settings::WHEELCHAIR).world,
            );
            let found = Vec::from_iter(
                barriers.iter().map(|it| format!("{} {:.0}", kind(it), 100.0 * it.size)),
            );
            assert_eq!(
                (&*found.join(", "), reach.one_way_area()),
                (expected, 0.0),
                "{placement:?}: {barriers:?}"
            );
        }
    }
}

#[test]
fn a_turned_scans_steep_ramp_is_no_flight_of_small_steps() {
    let rig = Rig::new();
    let strip = |[from, to]: [(f64, f64); 2]| {
        quad([(from, -1.5), (from, 1.5), (to, 1.5), (to, -1.5)].map(|((x, y), z)| dvec3(x, y, z)))
    };
    let floors = [(-2.0, 0.0), (2.0, 0.0), (5.0, 0.75), (8.0, 0.75)];
    let mut truth = Vec::from_iter(floors.windows(2).flat_map(|it| strip([it[0], it[1]])));
    truth.extend([-1.5, 1.5].map(|z| sheet((-2.0, z), (8.0, z))).concat());
    let turn = |at: DVec3| at.rotate_y(0.54);
    let points = Scanner { spacing: 0.03, noise: 0.01, seed: 4 }.all_over(&truth);
    let file = as_ply(&Vec::from_iter(points.into_iter().map(turn)));
    let asked = Options { preset: Some(Settings::ROBOT), spawn: Some(DVec3::ZERO), ..unguessed() };
    let level = asked.parse("/no/such/folder/ramp.ply".as_ref(), &file).unwrap();
    let settings = level.settings(&asked).unwrap().0;
    let (reach, barriers) = compared(&World::new(rig.tiles(level, settings), &asked).unwrap());
    assert!(
        !reach.came_near(turn(dvec3(6.5, 0.75, 0.0)), 5) && kind(&barriers[0]) == "slope",
        "{barriers:?}"
    );
    assert_near!(barriers[0].size, 14.0, 2.0);
}
