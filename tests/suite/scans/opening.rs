//! What is chosen for a scan with no flags, and how it is drawn.

use glam::{DMat3, DQuat, DVec3, UVec2, dvec3};
use zwalk::internals::{
    CAFE_TOUR, CloudPicture, Level, Options, Person, Prepared, Quality, Renderer, Session, Target,
    TileSupply, Up,
};

use super::{COARSE, FEET, area, as_it_is, house, house_floors, patch_of_floor};
use crate::assert_near;
use crate::support::course::sheet;
use crate::support::house::ball;
use crate::support::scanner::{Scanner, as_las, as_ply, scannable, splat_record};
use crate::support::{Opens, Rig, cafe, parse, shared_level};

const SIZE: UVec2 = UVec2::new(320, 180);

fn placed(level: &Level, point: DVec3) -> DVec3 {
    level.axes() * (point - level.placement.origin) * level.placement.scale
}

#[test]
fn a_house_is_stood_up_levelled_and_sized_however_its_file_has_it() {
    let returns = COARSE.returns(&house(), &house_floors());
    let cases = [
        (Up::Z, 0.0, 1.0, false),
        (Up::Y, 4.0, 0.001, false),
        (Up::MinusY, 9.5, 0.31, true),
        (Up::Z, 2.0, 1.3, true),
        (Up::Y, 6.0, 7.0, true),
    ];
    for (up, degrees, scale, as_splats) in cases {
        let lean = DQuat::from_axis_angle(dvec3(0.6, 0.0, 0.8), f64::to_radians(degrees));
        let turn = up.turn().transpose() * DMat3::from_quat(lean * DQuat::from_rotation_y(degrees));
        let level = if as_splats {
            let sigma = dvec3(0.035, 0.035, 0.003) / scale;
            let records = returns.iter().flat_map(|&(at, normal)| {
                let facing = DQuat::from_rotation_arc(DVec3::Z, turn * normal);
                splat_record(turn * at / scale, sigma, facing, [200; 4])
            });
            parse("a.splat", Vec::from_iter(records))
        } else {
            parse("a.ply", as_ply(&Vec::from_iter(returns.iter().map(|it| turn * it.0 / scale))))
        };
        let level = level.unwrap();
        println!("{:?}; {:?}; {:?}", level.chosen, level.suggested, level.warnings);
        assert!(level.placement.up == up && level.suggested.sure);
        assert_near!(level.placement.scale / scale, 1.0, 0.05);
        assert!((level.axes() * turn * DVec3::Y).angle_between(DVec3::Y).to_degrees() < 0.2);
        let start = turn.transpose() * level.axes().transpose() * level.start.unwrap().feet * scale
            / level.placement.scale;
        assert!([0.0, 2.8].iter().any(|floor| (start.y - floor).abs() < FEET), "{start}");
    }
}

#[test]
fn a_long_tunnel_at_an_angle_starts_on_its_floor() {
    let ring = (0..8).flat_map(|step| {
        let share = f64::from(step) / 8.0;
        let (z, y) = (2.0 * share, 2.3 * share);
        [(0.0, z), (y, 2.0), (2.3, 2.0 - z), (2.3 - y, 0.0)]
    });
    let points = (0..3200).flat_map(|x| {
        ring.clone().map(move |(y, z)| dvec3(f64::from(x) * 0.25, y, z).rotate_y(0.78))
    });
    let options = Options { scale: Some(1.0), up: Some(Up::Y), ..Options::default() };
    let level = options.parse("a.ply".as_ref(), &as_ply(&Vec::from_iter(points))).unwrap();
    assert_near!(level.start.unwrap().feet.y, 0.0, 0.1);
}

#[test]
fn survey_coordinates_stay_exact() {
    let corner = dvec3(512_345.678, 4_918_000.321, 2_322.5);
    let points = COARSE.points(&house(), &house_floors());
    let points =
        Vec::from_iter(points.into_iter().map(|at| corner + Up::Z.turn().transpose() * at));
    let level = parse("a.las", as_las(&points, [9; 3])).unwrap();
    assert!(
        level.placement.origin.distance(corner) < 20.0
            && (level.placement.up, level.placement.scale) == (Up::Z, 1.0)
    );
    assert!(level.suggested.sure, "its ceilings confirm metres");
    let read = &level.scan.as_ref().unwrap().cloud.points;
    assert!(
        points.iter().zip(read).all(|(&point, &read)| placed(&level, point).distance(read) < 0.001)
    );
}

#[test]
fn a_scan_says_when_it_has_nothing_to_measure_or_no_floor() {
    let (fine, floors) = (
        Scanner { spacing: 0.03, noise: 0.002, ..COARSE },
        [dvec3(9.0, 0.0, 0.0), dvec3(-2.0, 0.0, 2.0)],
    );
    let yard = [patch_of_floor(4.0, 0.0), ball(DVec3::Y, 1.0, 12)].concat();
    let level = parse("a.splat", fine.splats(&yard, &floors)).unwrap();
    assert!(level.start.is_some() && !level.suggested.sure);
    assert!(level.warnings.iter().any(|warning| warning.contains("--scale")));
    let wall = fine.points(&sheet((0.0, -3.0), (0.0, 3.0)), &floors);
    let level = as_it_is("a.ply", &as_ply(&wall));
    assert!(level.start.is_none() && level.warnings.concat().contains("no floor to stand on"));
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn real_scans_open_with_no_flags_and_can_be_walked() {
    let rig = &mut Rig::new();
    for (name, up, count, least_area) in [
        ("two-storeys.laz", Up::Y, 808_042, 80.0),
        ("room.pcd", Up::Z, 112_586, 15.0),
        ("geyser.laz", Up::Z, 518_862, 300.0),
    ] {
        let level = shared_level(&format!("scans/{name}"));
        assert_eq!(
            (level.placement.up, level.placement.scale, level.scan.as_ref().unwrap().cloud.count),
            (up, 1.0, count)
        );
        let mut reach = rig.enter(level).reach().unwrap();
        reach.work(None).unwrap();
        println!("{name}: {} m², storeys {:?}", reach.area(), reach.storeys());
        assert!(reach.area() > least_area && reach.falls().is_empty());
        assert!(name != "two-storeys.laz" || reach.storeys().len() == 2);
    }
}

#[test]
fn the_cafe_is_made_a_scan_on_the_spot() {
    let rig = &mut Rig::new();
    let level = Options { as_scan: Some(true), ..Options::default() }.load().unwrap();
    assert!(level.still().surfaces().iter().all(|surface| surface.material.is_none()));
    let mut world = rig.enter(level);
    assert!(area(&world) > 300.0);
    let mut highest = 0.0_f64;
    rig.walk(&mut world, CAFE_TOUR, |world| highest = highest.max(world.feet().y));
    assert!(highest > 2.5, "{highest}");
}

/// The middle pixel of the view along -Z from over the origin, and one this far to its right.
fn seen(rig: &Rig, level: Level, aside: [u32; 2]) -> [[u8; 4]; 2] {
    let picture = picture_of(rig, level, DVec3::ZERO, true);
    [[0, 0], aside].map(|[x, y]| picture.get_pixel(SIZE.x / 2 + x, SIZE.y / 2 + y).0)
}

/// The view along -Z, drawn as on software OpenGL or as on a GPU.
fn picture_of(rig: &Rig, level: Level, feet: DVec3, is_software: bool) -> image::RgbaImage {
    let (gl, settings) = (&rig.context.gl, level.settings(&Default::default()).unwrap().0);
    let tiles = rig.tiles(level, settings);
    let prepared = Prepared::new(tiles.scene());
    let options = Options { spawn: Some(feet), ..Options::default() };
    let mut session = Session::new(gl, options, tiles, || prepared).unwrap();
    let blobs = session.picture.scenery.blobs.clone().unwrap();
    let cloud = session.picture.cloud.insert(CloudPicture::new(gl, blobs, is_software).unwrap());
    assert_eq!(cloud.is_resident(), cloud.is_blended() && !is_software);
    let camera = &mut session.follower.camera;
    camera.person = Person::First;
    camera.level_out();
    camera.turn(-camera.yaw, 0.0);
    let (mut renderer, target) = (Renderer::new(gl).unwrap(), Target::colour(gl, SIZE, 0).unwrap());
    let frame = session.frame(SIZE, 10.0, false);
    renderer.draw(&mut session.picture, &frame, Quality::Medium, Some(&target), SIZE).unwrap();
    Target::read_bound(gl, SIZE).unwrap()
}

#[test]
fn splats_that_stay_on_the_gpu_look_as_those_that_the_processor_projects() {
    let rig = &Rig::new();
    let level = Options { as_scan: Some(true), ..Options::default() }.load().unwrap();
    let feet = level.start.unwrap().feet;
    let [ours, theirs] = [true, false].map(|it| picture_of(rig, level.clone(), feet, it));
    let differences = ours.iter().zip(theirs.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    let mean = differences.sum::<f64>() / ours.len() as f64;
    assert!(mean < 1.5, "{mean}");
}

#[test]
fn splats_are_blended_in_order_and_stretched_and_points_close_into_a_wall() {
    let (rig, floors) = (&Rig::new(), [dvec3(9.0, 0.0, 0.0), dvec3(0.0, 0.0, 5.0)]);
    let floor = COARSE.splats(&patch_of_floor(1.0, 0.0), &floors);
    let splat = |z: f64, sigma: DVec3, colour| {
        splat_record(dvec3(0.0, 1.68, z), sigma, DQuat::IDENTITY, colour)
    };
    let near = splat(-3.0, dvec3(2.0, 0.2, 0.01), [255, 0, 0, 128]);
    let far = splat(-4.0, dvec3(9.0, 9.0, 0.01), [0, 0, 255, 255]);
    for file in [[&floor[..], &near, &far].concat(), [&floor[..], &far, &near].concat()] {
        let [middle, right] = seen(rig, as_it_is("a.splat", &file), [40, 0]);
        let [_, below] = seen(rig, as_it_is("a.splat", &file), [0, 40]);
        assert!(middle[0].abs_diff(128) < 20 && middle[2].abs_diff(128) < 20, "{middle:?}");
        assert!(right[0] > 90 && below[0] < 20 && below[2] > 230, "{right:?} {below:?}");
    }
    let room = [patch_of_floor(2.0, 0.0), sheet((-2.0, -2.0), (2.0, -2.0))].concat();
    let points = Vec::from_iter(COARSE.returns(&room, &floors).into_iter().map(|it| it.0));
    let text = String::from_iter(
        points
            .iter()
            .map(|at| format!("{} {} {} 0 {} 0\n", at.x, at.y, at.z, 200 + u8::from(at.x > 0.0))),
    );
    let green = (1..7).filter(|&step| {
        seen(rig, as_it_is("a.xyz", text.as_bytes()), [20 * step, step])[1][0] < 40
    });
    assert!(green.count() >= 5);
}

#[test]
fn the_cafe_upside_down_and_leaning_is_brought_to_life_size() {
    let (cafe, scale) = (cafe(), 2.7);
    let floors = [
        dvec3(0.0, 0.0, 1.0),
        dvec3(5.0, 0.0, 1.0),
        dvec3(5.0, 0.0, -3.5),
        dvec3(-3.5, 0.0, 3.0),
        dvec3(0.0, 3.0, -3.0),
        dvec3(2.0, 0.0, 8.0),
        dvec3(9.0, 0.0, 8.0),
    ];
    let turn = DQuat::from_rotation_x(3.05);
    let returns = COARSE.returns(&scannable(&cafe), &floors);
    let records = returns.into_iter().flat_map(|(at, normal)| {
        let facing = DQuat::from_rotation_arc(DVec3::Z, turn * normal);
        splat_record(turn * at / scale, dvec3(0.035, 0.035, 0.003) / scale, facing, [200; 4])
    });
    let level = parse("a.splat", Vec::from_iter(records)).unwrap();
    println!("{:?}; {:?}; {:?}", level.chosen, level.suggested, level.start);
    assert_eq!(level.placement.up, Up::MinusY);
    assert_near!(level.placement.scale / scale, 1.0, 0.15);
    assert_near!(level.start.unwrap().feet.y, 0.0, 0.15);
}
