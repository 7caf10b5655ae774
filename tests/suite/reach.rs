//! Where the body can get to.

mod barriers;
mod plans;
mod ways;

use glam::{DVec3, dvec3};
use zwalk::internals::{Level, Options, Reach, Streamer, World};
use zwalk::{Settings, Wish};

use crate::assert_near;
use crate::support::course::*;
use crate::support::maps::{across, entity, hall};
use crate::support::{Rig, cafe, level_of, parse, wander};

type Flood = Reach<Streamer>;

fn flood(world: &World) -> Flood {
    let mut reach = world.reach().unwrap();
    assert!(reach.work(None).unwrap());
    reach
}

fn flood_level(rig: &mut Rig, level: Level) -> Flood {
    flood(&rig.enter(level))
}

/// Some pieces inside the walls of a hall that is 3 m wide, and goes from x = -2 to x = 9.
fn hall_of(pieces: &[Piece]) -> Vec<Piece> {
    let corners = [(-2.0, -1.5), (9.0, -1.5), (9.0, 1.5), (-2.0, 1.5), (-2.0, -1.5)];
    let lowered = |wall: Piece| wall.into_iter().map(|it| it.map(|at| at.with_y(1.5 * at.y - 1.0)));
    let walls = corners.windows(2).flat_map(|ends| lowered(sheet(ends[0], ends[1])));
    [pieces, &[walls.collect()]].concat()
}

fn assert_area(reach: &Flood, expected: f64) {
    assert_near!(reach.area(), expected, 0.03 * expected);
}

#[test]
fn a_room_has_its_known_area_and_a_wider_body_finds_its_doorway_shut() {
    let rig = &mut Rig::new();
    let walls = [
        sheet((-4.0, -3.0), (-4.0, 3.0)),
        sheet((9.0, -3.0), (9.0, 3.0)),
        sheet((-4.0, -3.0), (9.0, -3.0)),
        sheet((-4.0, 3.0), (9.0, 3.0)),
    ];
    let pieces = [
        floor([-4.0, 9.0], 0.0),
        walls.concat(),
        slot(2.0, 0.8),
        block([-3.0, 0.0, -2.0], [-1.0, 3.0, 0.0]),
    ];
    for (placement, krug_w) in PLACEMENTS.into_iter().zip([16, 26, 16, 26, 16]) {
        let mut settings = Settings::MESH;
        settings.krug_w = krug_w;
        let (world, width) =
            (Trial::new(rig, &pieces, placement, settings).world, settings.width());
        let first_room = (6.0 - width).powi(2)
            - (4.0 + 4.0 * width + std::f64::consts::PI * width * width / 4.0);
        let beyond =
            if width < 0.8 { (7.0 - width) * (6.0 - width) - 3.3 * 2.0 * width } else { 0.0 };
        let reach = flood(&world);
        assert_area(&reach, first_room + beyond);
        assert!(
            reach.falls().is_empty()
                && !reach.came_near(placement.place(dvec3(-2.0, 0.0, -1.0)), 2)
        );
    }
}

#[test]
fn each_gap_in_a_wall_is_a_way_out() {
    let walls = [sheet((-3.0, -12.0), (-3.0, 12.0)), sheet((3.0, -12.0), (3.0, 12.0))];
    let reach =
        flood_level(&mut Rig::new(), level_of(&[floor([-3.0, 3.0], 0.0), walls.concat()].concat()));
    assert_area(&reach, 5.4 * 24.0);
    assert_eq!(Vec::from_iter(reach.falls().iter().map(|fall| fall.z.round())), [-12.0, 12.0]);
}

#[test]
fn doors_lifts_teleporters_and_drops_lead_on() {
    let rig = &mut Rig::new();
    let (wall, ledge) =
        (across([256, 272], [0, 384], "wall"), across([256, 576], [0, 128], "wall"));
    let door =
        entity("func_door", "angle=-1;targetname=never", &across([256, 272], [0, 384], "door"));
    let lift = entity("func_plat", "height=128", &across([192, 256], [120, 128], "lift"));
    let teleporter =
        entity("trigger_teleport", "target=t", &across([-64, -60], [0, 64], "trigger"))
            + &entity("info_teleport_destination", "targetname=t;origin=400 0 140", "");
    let cases = [
        (&wall, String::new(), false),
        (&String::new(), door, true),
        (&ledge, String::new(), false),
        (&ledge, lift, true),
        (&wall, teleporter, true),
    ];
    for (world, machine, leads_on) in cases {
        let reach = flood_level(
            rig,
            parse("reach.map", hall(world, std::slice::from_ref(&machine))).unwrap(),
        );
        assert_eq!(
            [0.0, 4.0].iter().any(|&y| reach.came_near(dvec3(15.0, y, 0.0), 0)),
            leads_on,
            "{machine}"
        );
        if !leads_on {
            assert_area(&reach, (10.0 - 0.9375) * (8.0 - 0.9375));
        }
    }
}

#[test]
fn the_cafe_has_no_way_out_and_a_walk_never_leaves_what_was_reached() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let reach = flood(&world);
    assert!(reach.falls().is_empty() && !reach.stopped_short);
    assert_eq!(
        Vec::from_iter(reach.storeys().iter().map(|height| height.round())),
        [0.0, 3.0, 6.0]
    );
    for (seed, start) in (0..).zip([
        world.feet(),
        dvec3(-5.0, 3.0, -1.0),
        dvec3(0.0, 6.0, 0.0),
        dvec3(12.0, 0.0, 7.0),
    ]) {
        world.game.put(start);
        for wish in wander(seed, 2.2, false).take(50_000) {
            world.tick(if world.record().grounded { wish } else { Wish::default() }).unwrap();
            let on_still_floor = world.record().grounded && world.game.motion().support.is_none();
            assert!(!on_still_floor || reach.came_near(world.feet(), 2), "{:?}", world.record());
        }
    }
}

#[test]
fn it_says_so_when_it_runs_out_of_memory() {
    let rig = Rig::new();
    let mut tiles = rig.tiles(level_of(&floor([-500.0, 500.0], 0.0)), Settings::MESH);
    tiles.budget = 1 << 20;
    let reach = flood(
        &World::new(tiles, &Options { spawn: Some(DVec3::ZERO), ..Options::default() }).unwrap(),
    );
    assert!(reach.stopped_short && reach.area() > 100.0);
}

#[test]
fn a_stray_triangle_ten_kilometres_down_changes_neither_the_area_nor_the_ways_out() {
    let rig = &mut Rig::new();
    let stray = [dvec3(30.0, -1e4, 0.0), dvec3(30.0, -1e4, 1.0), dvec3(31.0, -1e4, 0.0)];
    let [plain, strayed] = [vec![], vec![stray]].map(|more| {
        let level = level_of(&[floor([-12.0, 12.0], 0.0), more].concat());
        flood(&rig.world(level, Settings::MESH, Some(DVec3::ZERO)))
    });
    assert_eq!((strayed.area(), strayed.falls().len()), (plain.area(), 1));
}

/// Rolling ground with boxes, ledges and low beams on it, 11 m square.
fn rough_ground(seed: u64, steepness: f64) -> Vec<Piece> {
    let mut random = fastrand::Rng::with_seed(seed);
    let height = |x: f64, z: f64| steepness * (x / 1.7).sin() * (z / 2.1).sin();
    let squares = (0..121).map(|number| {
        let (x, z) = (f64::from(number % 11) - 5.5, f64::from(number / 11) - 5.5);
        quad(
            [(x, z), (x, z + 1.0), (x + 1.0, z + 1.0), (x + 1.0, z)]
                .map(|(x, z)| dvec3(x, height(x, z), z)),
        )
    });
    let mut pieces = Vec::from_iter(squares);
    for [bottom, top] in [
        [-1.0, 0.019],
        [-1.0, 0.05],
        [-1.0, 0.3],
        [-1.0, 0.45],
        [-1.0, 3.0],
        [0.51, 0.6],
        [1.41, 1.5],
        [1.79, 2.0],
    ] {
        let at = (DVec3::X * (2.5 + 2.0 * random.f64())).rotate_y(6.3 * random.f64());
        let (half, ground) = ([random.f64(), random.f64()].map(|it| 0.05 + it), height(at.x, at.z));
        pieces.push(block(
            [at.x - half[0], ground + bottom, at.z - half[1]],
            [at.x + half[0], ground + top, at.z + half[1]],
        ));
    }
    pieces
}

#[test]
fn filling_open_ground_by_blocks_reaches_what_stepping_to_every_cell_does() {
    let rig = &mut Rig::new();
    let bodies = [
        (Settings::MESH, 0.9),
        (Settings::PERSON, 0.0),
        (Settings::WHEELCHAIR, 0.1),
        (Settings::ROBOT, 0.0),
        (Settings::QUAKE, 0.4),
    ];
    for ((seed, placement), (body, steepness)) in (0..).zip(PLACEMENTS).zip(bodies) {
        let world = Trial::new(rig, &rough_ground(seed, steepness), placement, body).world;
        let (by_blocks, mut by_cells) = (flood(&world), world.reach().unwrap().cell_by_cell());
        assert!(by_cells.work(None).unwrap() && by_cells.area() > 40.0);
        assert_near!(by_blocks.area(), by_cells.area(), 0.001 * by_cells.area(), "seed {seed}");
        assert_near!(by_blocks.one_way_area(), by_cells.one_way_area(), 0.1, "seed {seed}");
        assert_eq!(by_blocks.falls().len(), by_cells.falls().len(), "seed {seed}");
    }
    let world = rig.enter(cafe());
    let mut by_cells = world.reach().unwrap().cell_by_cell();
    assert!(by_cells.work(None).unwrap());
    assert_near!(flood(&world).area(), by_cells.area(), 0.05);
}

#[test]
fn floor_under_a_drop_has_no_way_back_unless_a_stair_or_a_lift_leads_up() {
    let rig = &mut Rig::new();
    let pit = barriers::floor_through(&[(2.0, -0.7)]);
    let stair = block([2.0, -0.7, -1.5], [2.8, -0.35, -0.5]);
    let mut stays_up = Settings::MESH;
    (stays_up.step, stays_up.drop) = (0.4, 0.1);
    let cases = [
        (vec![pit.clone()], Settings::MESH, 6.4 * 2.4),
        (vec![pit, stair], Settings::MESH, 0.0),
        (vec![barriers::floor_through(&[(2.0, 0.3)])], stays_up, 6.95 * 2.4),
    ];
    for ((pieces, body, one_way), placement) in cases.into_iter().zip(PLACEMENTS) {
        let reach = flood(&Trial::new(rig, &hall_of(&pieces), placement, body).world);
        assert_area(&reach, 10.4 * 2.4);
        assert_near!(reach.one_way_area(), one_way, 0.04 * one_way);
    }
    let ledge = across([-64, 128], [0, 128], "wall");
    let lift = entity("func_plat", "height=120", &across([128, 224], [120, 128], "lift"));
    for (machines, leads_back) in [(vec![], false), (vec![lift], true)] {
        let level = parse("reach.map", hall(&ledge, &machines)).unwrap();
        let reach = flood(&rig.world(level, Settings::QUAKE, Some(DVec3::Y * 4.0)));
        assert!(reach.area() > 100.0 && (reach.one_way_area() == 0.0) == leads_back);
    }
}

#[test]
fn sloping_ground_is_one_storey_and_a_wide_site_fits_in_little_memory() {
    let rig = Rig::new();
    let mut tiles = rig.tiles(level_of(&profile(&[(-40.0, -12.0), (40.0, 12.0)])), Settings::MESH);
    // The record may take a quarter of this, which is half a byte for each cell.
    tiles.budget = 5 << 19;
    let start = Options { spawn: Some(DVec3::ZERO), ..Options::default() };
    let reach = flood(&World::new(tiles, &start).unwrap());
    assert!(!reach.stopped_short && reach.storeys().len() == 1, "{:?}", reach.storeys());
    assert_area(&reach, 80.0 * 24.0);
}
