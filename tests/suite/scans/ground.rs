//! What is ground in a scan, and where the scan ends.

use glam::{DVec3, Vec3Swizzles, dvec3};

use super::{BODY, COARSE, as_it_is, patch_of_floor, reached};
use crate::support::Rig;
use crate::support::course::{PLACEMENTS, Piece, Placement, block, profile, quad};
use crate::support::scanner::{Scanner, as_ply};

const START: DVec3 = dvec3(-2.0, 0.0, 0.0);

/// The five placements, each with a scanner of its own.
fn scanners() -> impl Iterator<Item = (Placement, Scanner)> {
    let scanners = [0.06, 0.03, 0.05, 0.08, 0.04].into_iter().zip(0..);
    PLACEMENTS.into_iter().zip(scanners.map(|(spacing, seed)| Scanner { spacing, seed, ..COARSE }))
}

fn moved(piece: Piece, by: DVec3) -> Piece {
    piece.into_iter().map(|corners| corners.map(|at| at + by)).collect()
}

#[test]
fn a_stray_patch_under_the_edge_is_no_ground_but_a_lower_yard_is() {
    let rig = &mut Rig::new();
    for (half, depth, is_ground) in [(0.35, 2.7, false), (0.9, 1.0, false), (2.0, 2.7, true)] {
        for (placement, scanner) in scanners() {
            let middle = dvec3(2.8 + half, -depth, 0.0);
            let truth = [patch_of_floor(3.0, 0.0), moved(patch_of_floor(half, 0.0), middle)];
            let points = scanner.all_over(&truth.concat());
            let reached = reached(rig, &points, placement, START, [middle, DVec3::X * 2.5]);
            assert_eq!(reached, [is_ground, true], "{half}, {scanner:?}");
        }
    }
}

#[test]
fn a_shaft_stays_open_and_a_shadow_is_closed() {
    let rig = &mut Rig::new();
    // Some of the sides of a square hole, between two heights.
    let sides = |half: f64, count: usize, [low, high]: [f64; 2]| -> Piece {
        let side = [(-half, low), (half, low), (half, high), (-half, high)];
        let turned = |turn: usize| {
            side.map(|(z, y)| dvec3(half, y, z).rotate_y((90.0 * turn as f64).to_radians()))
        };
        (0..count).flat_map(|turn| quad(turned(turn))).collect()
    };
    let cases = [
        ("a shaft", 0.6, sides(0.6, 4, [-2.0, 0.0]), false),
        ("a narrow shaft", 0.45, sides(0.45, 4, [-0.5, 0.0]), false),
        ("a shaft whose far side was seen", 0.6, sides(0.6, 1, [-1.0, 0.0]), false),
        ("a hole with a rim", 0.6, sides(0.6, 4, [0.0, 0.27]), false),
        ("a hole in a slab", 0.6, sides(0.6, 4, [-0.25, 0.0]), false),
        ("a blind patch", 0.6, Piece::new(), true),
        ("a shadow behind a screen", 0.6, sides(0.6, 2, [0.0, 1.0]), true),
    ];
    for (name, half, around, is_closed) in cases {
        for (placement, scanner) in scanners() {
            let mut points = scanner.all_over(&patch_of_floor(3.0, 0.0));
            points.retain(|at| at.xz().abs().max_element() > half);
            points.extend(scanner.all_over(&around));
            let reached = reached(rig, &points, placement, START, [DVec3::ZERO, DVec3::X * 2.0]);
            assert_eq!(reached, [is_closed, true], "{name}, {scanner:?}");
        }
    }
}

#[test]
fn the_bodys_slope_decides_whether_a_bank_can_be_climbed() {
    let rig = &mut Rig::new();
    for ((placement, scanner), degrees) in scanners().zip([52.0, 56.0, 60.0, 65.0, 58.0]) {
        let top = 1.5 / f64::to_radians(degrees).tan();
        let section = profile(&[(-3.0, 0.0), (0.0, 0.0), (top, 1.5), (4.0, 1.5)]);
        let narrow = |at: DVec3| placement.place(at.with_z(at.z.clamp(-2.0, 2.0)));
        let truth = Vec::from_iter(section.into_iter().map(|corners| corners.map(narrow)));
        let file = as_ply(&scanner.all_over(&truth));
        for (slope, climbs) in [(degrees - 10.0, false), (degrees + 8.0, true)] {
            let (mut settings, start) = (BODY, placement.place(START));
            settings.slope = slope;
            let mut reach =
                rig.world(as_it_is("a.ply", &file), settings, Some(start)).reach().unwrap();
            assert!(reach.work(None).unwrap());
            let terrace = placement.place(dvec3(3.0, 1.5, 0.0));
            assert_eq!(reach.came_near(terrace, 0), climbs, "{degrees} degrees, --slope {slope}");
        }
    }
}

#[test]
fn far_clumps_do_not_set_the_bounds_but_a_second_building_does() {
    let room = block([-3.0, 0.0, -2.0], [3.0, 2.6, 2.0]);
    for ((placement, scanner), far) in scanners().zip([30.0, 600.0, 100.0, 5000.0, 50.0]) {
        let width_with = |more: Vec<DVec3>| {
            let points = scanner.all_over(&room).into_iter().chain(more);
            let points = Vec::from_iter(points.map(|at| placement.place(at)));
            as_it_is("a.ply", &as_ply(&points)).bounds.size().length()
        };
        let at = dvec3(far, far / 5.0, 0.0);
        let sheet =
            Scanner { spacing: 0.7, ..scanner }.in_rows(&moved(patch_of_floor(7.0, 0.0), at));
        let crate_ = scanner.all_over(&moved(block([0.0; 3], [0.6; 3]), -at));
        assert!(width_with([sheet, crate_].concat()) < 11.0, "{scanner:?}");
        assert!(width_with(scanner.all_over(&moved(room.clone(), at))) > far, "{scanner:?}");
    }
}
