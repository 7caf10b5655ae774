//! What `--auto` chooses, and `--pass`.

mod buildings;
mod furnished;
mod stored;

use std::f64::consts::TAU;
use std::path::Path;

use fastrand::Rng;
use glam::{DAffine3, DVec3, dvec3};
use zwalk::Settings;
use zwalk::internals::{Bounds, Level, Options, Up};

use crate::assert_near;
use crate::support::Opens;
use crate::support::course::{block, quad};
use crate::support::house::{House, Objects, as_glb, as_obj, as_stl, ball, lawn, moved};
use crate::support::{Rig, shared_path, unguessed};

/// The scale may be this share off.
const SLACK: f64 = 0.15;

fn open(source: Options, name: &str, bytes: Vec<u8>) -> Level {
    source.parse(&Path::new("/no/such/folder").join(name), &bytes).unwrap()
}

/// From metres with Y up to a file's units and axes.
fn saving(scale: f64, up: Up) -> DAffine3 {
    DAffine3::from_mat3(up.turn().transpose() / scale)
}

fn assert_warns_unless_sure(level: &Level) {
    let names_flag = |warning: &String| warning.contains("--scale") || warning.contains("--up");
    assert_eq!(
        level.warnings.iter().any(names_flag),
        !level.suggested.sure,
        "{:?}",
        level.warnings
    );
}

fn assert_starts_downstairs(level: &Level, house: &House, to_house: DAffine3) {
    let feet = to_house.transform_point3(level.start.unwrap().feet);
    let indoors = Bounds::new(dvec3(0.4, -0.01, 0.4), dvec3(house.length, 0.01, house.depth));
    assert!(indoors.holds(feet), "the start is at {feet}");
}

/// Whether the body gets to the small room of each storey.
fn reaches_small_rooms(rig: &mut Rig, level: Level, house: &House) -> [bool; 2] {
    let mut reach = rig.enter(level).reach().unwrap();
    assert!(reach.work(None).unwrap());
    house.floors().map(|y| reach.came_near(dvec3(House::PARTITION + 1.5, y, 2.0), 2))
}

#[test]
fn a_house_is_set_upright_at_its_size_however_it_was_saved() {
    let random = &mut Rng::with_seed(12);
    for round in 0..24 {
        let mut between = |low: f64, high: f64| low + random.f64() * (high - low);
        let house = House {
            length: between(10.0, 18.0),
            depth: between(7.0, 11.0),
            ceiling: between(2.4, 3.1),
            door: [between(0.75, 1.0), between(1.95, 2.2)],
            leaves: (round % 5 == 0).then_some("Cube"),
        };
        let scale = [1.0, 0.01, 0.001, 0.0254, between(-7.0, 3.0).exp()][round / 2 % 5];
        let up = [Up::Y, Up::Z][round % 2];
        let placing =
            DAffine3::from_translation(dvec3(between(-50.0, 50.0), between(-9.0, 9.0), 7.0))
                * DAffine3::from_rotation_y(between(0.0, TAU) * f64::from(round % 4 > 1));
        let mut objects = house.objects();
        objects.extend((round % 4 != 0).then(|| ("Plane", lawn(between(20.0, 400.0)))));
        objects.extend((round % 8 > 4).then(|| ("Sphere", ball(DVec3::ZERO, 900.0, 16))));
        let objects = moved(&objects, saving(scale, up) * placing);
        let level = match round % 3 {
            0 => open(Options::default(), "a.glb", as_glb(&objects)),
            1 => open(Options::default(), "a.obj", as_obj(&objects)),
            _ => open(Options::default(), "a.stl", as_stl(&objects)),
        };
        println!("round {round}: {}", level.suggested.why);
        assert_eq!(level.placement.up, up);
        assert_near!(level.placement.scale / scale, 1.0, SLACK);
        let to_house =
            placing.inverse() * DAffine3::from_scale(DVec3::splat(scale / level.placement.scale));
        assert_starts_downstairs(&level, &house, to_house);
    }
}

#[test]
fn a_plausible_scene_is_left_alone_and_so_is_any_under_no_auto() {
    let house = House::USUAL.objects();
    let level = open(Options::default(), "a.glb", as_glb(&house));
    assert_eq!((level.placement, &level.chosen), (level.stated, &None));
    assert_eq!(level.warnings, [""; 0]);

    let file = as_obj(&moved(&house, saving(0.01, Up::Z)));
    let level = open(Options::default(), "a.obj", file.clone());
    assert_eq!(level.chosen.unwrap(), "scale 0.01, Z up");
    assert_eq!((level.suggested.scale, level.suggested.up), (0.01, Up::Z));
    let level = open(unguessed(), "a.obj", file.clone());
    assert_eq!((level.placement, level.start), (level.stated, None));
    assert_eq!((level.suggested.scale, level.suggested.up), (1.0, Up::Y));
    let told = Options { scale: Some(0.01), up: Some(Up::Z), ..Options::default() };
    assert_eq!(open(told, "a.obj", file).warnings, [""; 0]);
}

#[test]
fn a_wide_town_in_metres_is_no_model_in_centimetres() {
    let mut town: Objects = vec![("Terrain", lawn(1500.0))];
    for number in 0..12 {
        let place = dvec3(f64::from(number % 4) * 90.0, 0.0, f64::from(number / 4) * 70.0);
        let sides = 8.0 + f64::from(number);
        let building = block([0.0; 3], [sides, 5.0 + f64::from(number % 3) * 3.0, 10.0]);
        town.extend(moved(&vec![("Building", building)], DAffine3::from_translation(place)));
    }
    let level = open(Options::default(), "a.glb", as_glb(&town));
    assert_eq!((level.suggested.scale, level.suggested.up), (1.0, Up::Y));
    assert_warns_unless_sure(&level);
    let feet = open(Options::default(), "a.glb", as_glb(&town)).start.unwrap().feet;
    let streets = Bounds::new(dvec3(-40.0, -0.2, -40.0), dvec3(330.0, 0.0, 190.0));
    assert!(streets.holds(feet), "the start is at {feet}");
}

#[test]
fn blocks_on_a_floor_keep_their_size_and_a_pile_of_copies_has_a_start() {
    let yard = vec![("Plane", lawn(10.0)), ("Cube", block([2.0, 0.0, 2.0], [3.0, 1.0, 4.0]))];
    for up in [Up::Y, Up::Z] {
        let level = open(Options::default(), "a.stl", as_stl(&moved(&yard, saving(1.0, up))));
        assert_eq!((level.placement.scale, level.placement.up), (1.0, up));
    }
    let pile = open(Options::default(), "a.glb", as_glb(&vec![("Plane", lawn(2.0).repeat(6000))]));
    assert_near!(pile.start.unwrap().feet.y, -0.1, 1e-6);
}

#[test]
fn any_of_the_six_axes_may_be_up() {
    for up in [Up::X, Up::Y, Up::Z, Up::MinusX, Up::MinusY, Up::MinusZ] {
        let objects = moved(&House::USUAL.objects(), saving(0.01, up));
        for level in [
            open(Options::default(), "a.stl", as_stl(&objects)),
            open(Options::default(), "a.glb", as_glb(&objects)),
        ] {
            assert_eq!(
                (level.placement.up, level.placement.scale, level.suggested.sure),
                (up, 0.01, true)
            );
            assert_starts_downstairs(&level, &House::USUAL, DAffine3::IDENTITY);
        }
    }
}

#[test]
fn survey_coordinates_open_to_the_millimetre_with_or_without_guessing() {
    let (house, far) = (House::USUAL.objects(), dvec3(512_345.678, 140.0, -5_412_345.678));
    let (near, file) = (
        open(Options::default(), "a.obj", as_obj(&house)),
        as_obj(&moved(&house, DAffine3::from_translation(far))),
    );
    for options in
        [Options::default(), unguessed(), Options { origin: Some(far), ..Options::default() }]
    {
        let level = open(options.clone(), "a.obj", file.clone());
        assert!(
            level.placement.origin.distance(far)
                < if options.origin.is_some() { 1e-9 } else { 15.0 }
        );
        let same = |(own, other): ([DVec3; 3], [DVec3; 3])| {
            (own[0] + level.placement.origin - far).distance(other[0]) < 1e-6
        };
        assert!(level.solid(0).zip(near.solid(0)).all(same) && level.warnings.is_empty());
    }
}

#[test]
fn what_is_hidden_is_neither_drawn_nor_solid_nor_counted() {
    let yard = vec![("Plane", lawn(10.0)), ("Tower", block([2.0, 0.0, 2.0], [3.0, 9.0, 4.0]))];
    let level =
        open(Options { hide: vec!["tow*".into()], ..Options::default() }, "a.glb", as_glb(&yard));
    assert_eq!((level.triangle_count(), level.solid(0).count()), (2, 2));
    assert_near!(level.bounds.max.y, -0.1, 1e-6);
}

#[test]
fn a_flag_beats_the_choice() {
    let file = as_stl(&moved(&House::USUAL.objects(), saving(0.001, Up::Y)));
    let read = |source| {
        Some(open(source, "a.stl", file.clone())).map(|it| (it.placement.scale, it.placement.up))
    };
    assert_eq!(read(Options::default()), Some((0.001, Up::Y)));
    assert_eq!(read(Options { scale: Some(0.002), ..Options::default() }), Some((0.002, Up::Y)));
    assert_eq!(read(Options { up: Some(Up::Z), ..Options::default() }).unwrap().1, Up::Z);
    assert_eq!(read(unguessed()), Some((1.0, Up::Z)));
}

#[test]
fn a_person_is_chosen_only_for_doors_that_the_usual_body_cannot_pass() {
    let rig = &mut Rig::new();
    for (width, preset) in [(0.9, Settings::MESH), (0.56, Settings::PERSON)] {
        let house = House { door: [width, 2.05], ..House::USUAL };
        let level = open(Options::default(), "a.glb", as_glb(&house.objects()));
        assert_eq!(level.choices.as_ref().unwrap().body, preset);
        assert_eq!(reaches_small_rooms(rig, level, &house), [true; 2]);
    }
}

#[test]
fn shut_doors_are_passed_by_name_by_shape_and_by_flag_and_walls_are_not() {
    let rig = &mut Rig::new();
    let passing = |pattern: &str| Options { pass: vec![pattern.into()], ..unguessed() };
    let cases = [
        (Options::default(), "SM_FrontDoor02", true),
        (Options::default(), "Cube.017", true),
        (passing("cube*"), "Cube.017", true),
        (unguessed(), "SM_FrontDoor02", false),
    ];
    for (source, name, passes) in cases {
        let house = House { leaves: Some(name), ..House::USUAL };
        let mut objects = house.objects();
        objects.push(("Plane", lawn(15.0)));
        let mut level = open(source, "a.glb", as_glb(&objects));
        let solid = |triangles: &[zwalk::internals::Surface]| triangles.iter().all(|it| it.solid);
        let mut rest = level.still().surfaces();
        for (own, piece) in &objects {
            let triangles = rest.split_off(..piece.len()).unwrap();
            assert!(*own == name || solid(triangles), "{own} does not block");
        }
        level.start = Some(zwalk::internals::Pose { feet: dvec3(2.0, 0.0, 2.0), yaw: 0.0 });
        assert_eq!(reaches_small_rooms(rig, level, &house), [passes; 2], "{name}");
    }
    let level = open(passing("gate"), "a.glb", as_glb(&House::USUAL.objects()));
    assert!(level.warnings.concat().contains("`gate` names no object"));
}

#[test]
fn the_start_is_not_in_a_closed_box_that_is_larger_than_the_house() {
    let mut objects = House::USUAL.objects();
    objects.push(("Plane", lawn(60.0)));
    objects.push(("Cube", block([18.0, 0.0, -5.0], [40.0, 6.0, 15.0])));
    let level = open(Options::default(), "a.glb", as_glb(&objects));
    assert_starts_downstairs(&level, &House::USUAL, DAffine3::IDENTITY);
}

#[test]
fn the_start_is_neither_on_the_roof_of_a_small_room_nor_in_an_attic() {
    let mut cell = vec![("Floor", block([-0.5, -0.2, -0.5], [2.5, 0.0, 2.9]))];
    let mut storey = |y: f64| {
        cell.push(("Wall", block([-0.5, y, -0.5], [2.5, y + 2.4, 0.0])));
        cell.push(("Wall", block([-0.5, y, 2.4], [2.5, y + 2.4, 2.9])));
        cell.push(("Wall", block([-0.5, y, 0.0], [0.0, y + 2.4, 2.4])));
        cell.push(("Wall", block([2.0, y, 0.0], [2.5, y + 2.4, 2.4])));
        cell.push(("Slab", block([-0.5, y + 2.4, -0.5], [2.5, y + 2.6, 2.9])));
    };
    [0.0, 2.6].into_iter().for_each(&mut storey);
    cell.push(("Wardrobe", block([0.0, 0.0, 0.0], [2.0, 2.0, 0.8])));
    let told = Options { up: Some(Up::Y), scale: Some(1.0), ..Options::default() };
    assert_near!(open(told, "a.glb", as_glb(&cell)).start.unwrap().feet.y, 0.0, 1e-6);
}

#[test]
fn the_start_is_on_a_hill_and_not_on_the_ground_plane_under_it() {
    let at = |(x, z): (i32, i32)| {
        let [x, z] = [x, z].map(|step| f64::from(step) * 4.0);
        dvec3(x, 9.0 * (1.0 - (x * x + z * z) / 3600.0).max(0.0), z)
    };
    let squares = (-15..15).flat_map(|x| (-15..15).map(move |z| (x, z)));
    let hill =
        squares.flat_map(|(x, z)| quad([(x, z), (x, z + 1), (x + 1, z + 1), (x + 1, z)].map(at)));
    let hut = block([0.0, 8.0, 0.0], [6.0, 13.0, 8.0]);
    let land = vec![("Plane", lawn(1000.0)), ("Grid", hill.collect()), ("Hut", hut)];
    let level = open(Options::default(), "a.glb", as_glb(&land));
    assert_eq!((level.placement.scale, level.placement.up), (1.0, Up::Y));
    let feet = level.start.unwrap().feet;
    assert!((5.0..9.1).contains(&feet.y), "the start is at {feet}");
}

/// The range of metres a unit, the up axis, and the floor area and storeys that must be reached. The area
/// is in the file's units, so it is the same floor at any scale in the range.
const SCENES: [(&str, [f64; 2], Up, f64, usize); 11] = [
    ("bathroom.fbx", [0.0105, 0.014], Up::Y, 20_000.0, 1),
    ("bunker-room.glb", [0.85, 1.25], Up::Y, 75.0, 1),
    ("dream-apartment.glb", [0.85, 1.2], Up::Y, 20.0, 1),
    ("dungeon-warkarma.glb", [0.006, 0.012], Up::Y, 8.5e6, 2),
    ("fantasy-inn.glb", [0.075, 0.125], Up::Z, 13_150.0, 2),
    ("hotel-room.glb", [0.00095, 0.0013], Up::Y, 33e6, 1),
    ("island-hut.ply", [0.29, 0.42], Up::Z, 1796.0, 1),
    ("japanese-room.glb", [0.105, 0.16], Up::Y, 250.0, 1),
    ("littlest-tokyo.glb", [0.021, 0.034], Up::Y, 80_000.0, 1),
    ("modern-house.glb", [0.85, 1.15], Up::Y, 640.0, 2),
    ("obstacle-world.stl", [0.85, 1.25], Up::Z, 65.0, 1),
];

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn artists_scenes_open_upright_at_their_size_and_can_be_walked() {
    let rig = &mut Rig::new();
    for (name, [least, most], up, area, storeys) in SCENES {
        let path = Some(shared_path(&format!("scenes/{name}")));
        let level = Options { path, ..Options::default() }.load().unwrap();
        let range = least * (1.0 - SLACK)..=most * (1.0 + SLACK);
        assert!(range.contains(&level.placement.scale), "{name}: {}", level.placement.scale);
        assert_eq!(level.placement.up, up, "{name}");
        assert_warns_unless_sure(&level);
        let is_expected =
            |it: &String| it.contains("is a guess") || it.contains("line vertices are left out");
        assert!(level.warnings.iter().all(is_expected), "{name}: {:?}", level.warnings);
        assert!(
            level.start.unwrap().feet.y < level.bounds.max.y - 1.7,
            "{name} starts on its roof"
        );
        let area = area * level.placement.scale.powi(2);
        let of_level = level.warnings.len();
        let world = rig.enter(level);
        assert_eq!(world.warnings().count(), of_level, "{name}");
        let mut reach = world.reach().unwrap();
        assert!(reach.work(None).unwrap());
        assert!(
            reach.area() > area && reach.storeys().len() >= storeys,
            "{name}: {}",
            reach.area()
        );
    }
    for name in ["obj/dungeon.obj", "obj/nav_test.obj", "gltf/zdm2.glb"] {
        let level = Options { path: Some(shared_path(name)), ..Options::default() }.load().unwrap();
        assert_eq!((level.placement.scale, level.placement.up), (1.0, Up::Y), "{name}");
    }
}
