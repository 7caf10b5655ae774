//! What blocks in a scan, and what does not.

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

use super::{COARSE, as_it_is, reached, reached_in};
use crate::support::Rig;
use crate::support::course::{PLACEMENTS, Piece, block, quad};
use crate::support::house::ball;
use crate::support::scanner::{Scanner, gaussian, splat_record};

/// The hall is 8 m long in X and 2.6 m tall. These places are near its two ends.
const TALL: f64 = 2.6;
const NEAR_END: DVec3 = dvec3(-2.5, 0.0, 0.0);
const FAR_END: DVec3 = dvec3(2.5, 0.0, 0.0);

fn hall(half_width: f64) -> Piece {
    block([-4.0, 0.0, -half_width], [4.0, TALL, half_width])
}

fn across([left, right]: [f64; 2], [low, high]: [f64; 2]) -> Piece {
    quad([(left, low), (right, low), (right, high), (left, high)].map(|(z, y)| dvec3(0.0, y, z)))
}

/// A wall across the middle of a hall that is 5 m wide, with a doorway if `door` is not zero.
fn partition(door: f64) -> Piece {
    if door == 0.0 {
        return across([-2.5, 2.5], [0.0, TALL]);
    }
    let sides = [[-2.5, -door / 2.0], [door / 2.0, 2.5]].map(|side| across(side, [0.0, TALL]));
    [sides.concat(), across([-door / 2.0, door / 2.0], [2.05, TALL])].concat()
}

/// Whether a body gets past the partition, in each placement. It always gets up to it.
fn passes(rig: &mut Rig, sample: impl Fn(u64) -> Vec<DVec3>) -> Vec<bool> {
    let try_one = |(placement, seed)| {
        let places = [dvec3(-1.0, 0.0, 0.0), FAR_END];
        let [near, far] = reached(rig, &sample(seed), placement, NEAR_END, places);
        assert!(near, "seed {seed}");
        far
    };
    PLACEMENTS.into_iter().zip(0..).map(try_one).collect()
}

#[test]
fn a_sparse_wall_blocks_in_a_dense_room_and_in_a_sparse_one() {
    let rig = &mut Rig::new();
    for (room, wall) in [(0.5, 0.5), (0.08, 0.5), (0.35, 0.35)] {
        for sample in [Scanner::in_rows, Scanner::all_over] {
            let passes = passes(rig, |seed| {
                let [room, wall] = [room, wall].map(|spacing| Scanner { spacing, seed, ..COARSE });
                [sample(&room, &hall(2.5)), sample(&wall, &partition(0.0))].concat()
            });
            assert_eq!(passes, [false; 5], "{room} and {wall} m apart");
        }
    }
}

#[test]
fn a_doorway_that_the_samples_show_stays_open() {
    let rig = &mut Rig::new();
    for (spacing, door) in [(0.08, 0.6), (0.15, 0.7), (0.25, 0.9), (0.5, 1.4)] {
        for sample in [Scanner::in_rows, Scanner::all_over] {
            let truth = [hall(2.5), partition(door)].concat();
            let passes = passes(rig, |seed| sample(&Scanner { spacing, seed, ..COARSE }, &truth));
            assert_eq!(passes, [true; 5], "{spacing} m apart");
        }
    }
}

#[test]
fn thick_splats_block_if_they_are_opaque_together() {
    let rig = &mut Rig::new();
    // The splats' shape, spacing and opacity, the doorway's width, and whether the body gets by.
    let cases = [
        (dvec3(0.2, 0.2, 0.07), 0.15, 250, 0.0, false),
        (DVec3::splat(0.12), 0.12, 200, 0.0, false),
        (DVec3::splat(0.15), 0.07, 70, 0.0, false),
        (dvec3(0.5, 0.4, 0.2), 0.4, 250, 0.0, false),
        (dvec3(0.2, 0.2, 0.07), 0.12, 250, 0.9, true),
        (DVec3::splat(0.3), 0.2, 30, 0.0, true),
        (DVec3::splat(0.08), 0.6, 250, 0.0, true),
    ];
    for ((sigma, spacing, opacity, door, passes), placement) in
        cases.into_iter().zip(PLACEMENTS.into_iter().cycle())
    {
        let turned = |piece: Piece| {
            Vec::from_iter(piece.into_iter().map(|corners| corners.map(|at| placement.place(at))))
        };
        let floors = [NEAR_END, FAR_END].map(|at| placement.place(at));
        let mut file = COARSE.splats(&turned(hall(2.5)), &floors);
        let facing = DQuat::from_rotation_y((placement.degrees + 90.0).to_radians());
        for at in (Scanner { spacing, noise: 0.03, ..COARSE }).all_over(&turned(partition(door))) {
            file.extend(splat_record(at, sigma, facing, [150, 150, 150, opacity]));
        }
        let reached = reached_in(rig, as_it_is("a.splat", &file), placement, NEAR_END, [FAR_END]);
        assert_eq!(reached, [passes], "{sigma}, {spacing} m apart, opacity {opacity}");
    }
}

#[test]
fn the_trace_of_a_passer_by_does_not_block() {
    let rig = &mut Rig::new();
    for (spacing, noise) in [(0.05, 0.01), (0.1, 0.025)] {
        // Someone goes along the corridor, or crosses it from wall to wall, or is seen a few times.
        for (path, moments) in
            [(dvec3(3.0, 0.0, 0.3), 60), (dvec3(0.5, 0.0, 1.0), 30), (dvec3(0.6, 0.0, 0.5), 2)]
        {
            let passes = passes(rig, |seed| {
                let mut points = Scanner { spacing, noise, seed }.all_over(&hall(0.6));
                let mut random = Rng::with_seed(seed);
                for moment in 0..moments {
                    let feet = path * (f64::from(moment) / f64::from(moments - 1) - 0.5) + DVec3::X;
                    for _ in 0..(2.0 / spacing) as u32 {
                        let spread = gaussian(&mut random) * dvec3(0.05, 0.0, 0.08);
                        points.push(feet + spread + DVec3::Y * (0.45 + 1.2 * random.f64()));
                    }
                }
                points
            });
            assert_eq!(passes, [true; 5], "{spacing} m apart, along {path}");
        }
    }
}

#[test]
fn things_with_little_under_them_still_block() {
    let rig = &mut Rig::new();
    let things = [
        ("a table whose legs were missed", block([-0.4, 0.72, -0.4], [0.4, 0.75, 0.4]), 0.0),
        ("a rail", block([-0.025, 0.9, -1.2], [0.025, 0.95, 1.2]), 0.0),
        ("a beam from wall to wall", block([-0.05, 1.0, -2.0], [0.05, 1.1, 2.0]), 0.0),
        ("a pole", block([-0.02, 0.0, -0.02], [0.02, 1.9, 0.02]), 0.0),
        ("a hanging board", across([-0.7, 0.7], [0.9, 1.7]), 0.0),
        (
            "a lamp on a wall",
            [ball(dvec3(0.0, 1.5, 1.6), 0.15, 8), block([-0.03, 1.47, 1.7], [0.03, 1.53, 2.0])]
                .concat(),
            1.5,
        ),
    ];
    for (name, thing, z) in things {
        for (placement, spacing) in PLACEMENTS.into_iter().skip(2).zip([0.03, 0.045, 0.06]) {
            let points =
                Scanner { spacing, ..COARSE }.all_over(&[hall(2.0), thing.clone()].concat());
            let places = [dvec3(0.0, 0.0, z), dvec3(-1.0, 0.0, z)];
            let reached = reached(rig, &points, placement, NEAR_END, places);
            assert_eq!(reached, [false, true], "{name}, {spacing} m apart");
        }
    }
}
