//! Which way up a scan stands, and when its unit is believed.

use glam::{DMat3, DQuat, DVec3, dvec3};
use zwalk::internals::{Level, Up};

use super::{COARSE, house, house_floors};
use crate::assert_near;
use crate::support::course::{Piece, block};
use crate::support::parse;
use crate::support::scanner::{Scanner, as_las, as_ply, splat_record};

const STATIONS: [DVec3; 2] = [dvec3(2.0, 0.0, 2.0), dvec3(5.0, 0.0, 3.0)];

/// A closed room with a table and a cupboard, but no doorway.
fn room(height: f64) -> Piece {
    let walls = block([0.0; 3], [8.0, height, 5.0]);
    [walls, block([3.0, 0.7, 1.0], [4.5, 0.75, 1.8]), block([7.3, 0.0, 0.0], [8.0, 0.9, 2.0])]
        .concat()
}

fn with_z_up(points: impl IntoIterator<Item = DVec3>) -> Vec<DVec3> {
    points.into_iter().map(|at| Up::Z.turn().transpose() * at).collect()
}

fn chosen(level: &Level) -> (Up, f64, bool) {
    (level.placement.up, level.placement.scale, level.suggested.sure)
}

/// Points a `pitch` apart on a square of ground, with Z up.
fn ground(side: f64, pitch: f64, height: impl Fn(f64, f64) -> f64) -> Vec<DVec3> {
    let steps = || (0..(side / pitch) as u32).map(|step| f64::from(step) * pitch);
    steps()
        .flat_map(|x| steps().map(move |y| (x, y)))
        .map(|(x, y)| dvec3(x, y, height(x, y)))
        .collect()
}

#[test]
fn splats_are_levelled_from_any_angle_in_spite_of_a_far_backdrop() {
    let returns = COARSE.returns(&house(), &house_floors());
    for (degrees, heading) in [(13.0, 0.3), (24.0, 2.0), (43.0, 4.0), (118.0, 1.0)] {
        let about = DVec3::X.rotate_y(heading);
        let turn = DQuat::from_axis_angle(about, f64::to_radians(180.0 + degrees));
        let splats = returns.iter().flat_map(|&(at, normal)| {
            let facing = DQuat::from_rotation_arc(DVec3::Z, turn * normal);
            splat_record(turn * at, dvec3(0.035, 0.035, 0.003), facing, [200; 4])
        });
        let backdrop = returns.iter().step_by(12).flat_map(|(at, _)| {
            let far = (*at - dvec3(6.0, 2.0, 4.0)).normalize() * 400.0;
            splat_record(far, DVec3::splat(9.0), DQuat::IDENTITY, [200; 4])
        });
        let level = parse("a.splat", Vec::from_iter(splats.chain(backdrop))).unwrap();
        let off = (level.axes() * DMat3::from_quat(turn) * DVec3::Y).angle_between(DVec3::Y);
        assert!(off.to_degrees() < 0.3, "{degrees}°: {:?}", level.placement);
        assert_near!(level.placement.scale, 1.0, 0.05);
    }
}

#[test]
fn a_scan_that_missed_its_floor_does_not_stand_on_its_ceiling() {
    let points = COARSE.points(&room(2.6), &STATIONS).into_iter().filter(|at| at.y > 0.3);
    let level = parse("a.ply", as_ply(&with_z_up(points))).unwrap();
    assert_eq!((level.placement.up, level.placement.scale), (Up::Z, 1.0));
    assert!(level.start.is_none_or(|start| start.feet.y < 2.0), "{:?}", level.start);
}

#[test]
fn one_view_of_a_depth_camera_is_levelled_however_it_was_held() {
    let fine = Scanner { spacing: 0.025, noise: 0.002, ..COARSE };
    // The camera looks along X, 30° down. Its own Z is ahead, and its Y is down.
    let ahead = DVec3::X.rotate_z(-0.52);
    let to_camera = DMat3::from_cols(DVec3::Z, ahead.cross(DVec3::Z), ahead).transpose();
    let points = fine.points(&room(2.6), &STATIONS).into_iter();
    let seen = points.map(|at| to_camera * (at - dvec3(5.0, 1.5, 1.5)));
    let seen = Vec::from_iter(seen.filter(|at| at.x.abs().max(at.y.abs()) < 0.55 * at.z));
    let level = parse("a.ply", as_ply(&seen)).unwrap();
    assert_eq!((level.placement.up, level.placement.scale), (Up::MinusY, 1.0));
    assert!((level.axes() * to_camera * DVec3::Y).angle_between(DVec3::Y).to_degrees() < 1.0);
}

#[test]
fn a_survey_has_z_up_and_a_hillside_is_not_levelled() {
    let hollow = |x: f64, y: f64| 300.0 - 3.0 * (x / 13.0).sin() * (y / 17.0).cos();
    let corner = dvec3(512_000.0, 4_918_000.0, 0.0);
    for (side, pitch) in [(80.0, 0.5), (4000.0, 25.0)] {
        let field = Vec::from_iter(ground(side, pitch, hollow).iter().map(|at| corner + at));
        assert_eq!(chosen(&parse("a.las", as_las(&field, [9; 3])).unwrap()), (Up::Z, 1.0, false));
    }
    for slope in [0.1, 0.4] {
        let file = as_las(&ground(40.0, 0.25, |x, _| slope * x), [9; 3]);
        let placement = parse("a.las", file).unwrap().placement;
        assert_eq!((placement.up, placement.lean.length()), (Up::Z, 0.0));
    }
}

#[test]
fn a_ceiling_alone_never_rescales_points_unless_their_size_is_absurd() {
    let opened = |name: &str, height: f64, unit: f64| {
        let points = with_z_up(COARSE.points(&room(height), &STATIONS).iter().map(|at| at / unit));
        let file = if name == "a.las" { as_las(&points, [9; 3]) } else { as_ply(&points) };
        chosen(&parse(name, file).unwrap())
    };
    for name in ["a.las", "a.ply"] {
        assert_eq!(opened(name, 2.6, 1.0), (Up::Z, 1.0, true), "{name}");
        assert_eq!(opened(name, 2.6, 0.001), (Up::Z, 0.001, true), "{name}");
        let open_topped = COARSE.points(&room(2.6), &STATIONS).into_iter().filter(|at| at.y < 2.4);
        let in_centimetres = as_las(&with_z_up(open_topped.map(|at| at * 100.0)), [9; 3]);
        assert_eq!(parse("a.las", in_centimetres).unwrap().placement.scale, 0.01);
        // It may be a room in feet, or a hall.
        assert_eq!(opened(name, 2.6, 0.3048), (Up::Z, 1.0, false), "{name}");
    }
}

#[test]
fn doorways_show_that_a_laser_wrote_feet() {
    let points = COARSE.points(&house(), &house_floors());
    let file = as_las(&with_z_up(points.iter().map(|at| at / 0.3048)), [9; 3]);
    assert_eq!(chosen(&parse("a.las", file).unwrap()), (Up::Z, 0.3048, true));
}
