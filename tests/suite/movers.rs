//! A small map for each kind of machine. Exact geometry judges every tick.

mod crowds;
mod games;
mod perils;
mod progress;
mod water;

use glam::{DVec3, dvec3};
use zwalk::internals::{Event, Options, Record, Refusal, Rules, TileSupply, World};

use crate::assert_near;
use crate::support::judge::Judge;
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, cafe, parse, wander};

/// Half the width of Quake's body, and how far a stop may be from exact, in metres.
const RADIUS: f64 = 0.46875;
const TWO_CELLS: f64 = 0.125;

struct Visit {
    world: World,
    judge: Judge,
    rig: Rig,
}

/// One tick: the body, and the offset of the first mover.
type Tick = (Record, DVec3);

impl Visit {
    fn to(world: &str, entities: &[String]) -> Self {
        Self::under(Rules::Walkthrough, "Quake", world, entities)
    }

    /// The entities are numbered from 2.
    fn under(rules: Rules, game: &str, world: &str, entities: &[String]) -> Self {
        let level =
            parse("machines.map", format!("// Game: {game}\n{}", hall(world, entities))).unwrap();
        let settings =
            level.settings(&Options { rules: Some(rules), ..Options::default() }).unwrap().0;
        let mut rig = Rig::new();
        let world = rig.world(level, settings, None);
        Self { judge: Judge::new(&world), world, rig }
    }

    fn playing(game: &str, entities: &[String]) -> Self {
        Self::under(Rules::Game, game, "", entities)
    }

    /// Whether a run along the hall gets past the place of its gate.
    fn passes(&mut self) -> bool {
        self.x_after("3 5 0") > 9.0
    }

    fn fire(&mut self, entity: usize) -> Result<(), Refusal> {
        self.world.game.fire(self.world.tiles.scene(), entity).map(drop)
    }

    fn walk(&mut self, route: &str) -> Vec<Tick> {
        let mut ticks = Vec::new();
        self.judge.forget();
        self.rig.walk(&mut self.world, route, |world| {
            self.judge.check(world);
            ticks.push((
                world.record(),
                world.offsets().get(1).copied().flatten().unwrap_or_default(),
            ));
        });
        ticks
    }

    fn x_after(&mut self, route: &str) -> f64 {
        self.walk(route);
        self.world.feet().x
    }

    fn offset(&self, model: usize) -> DVec3 {
        self.world.offsets()[model].unwrap()
    }
}

/// A door across the hall at x = 8 m, which rises 3.75 m.
fn gate(keys: &str) -> String {
    entity(
        "func_door",
        &format!("angle=-1;speed=200;{keys}"),
        &across([256, 272], [0, 128], "door"),
    )
}

fn zone(class: &str, keys: &str, x: i32) -> String {
    entity(class, keys, &across([x, x + 16], [0, 64], "trigger"))
}

const AT_THE_GATE: f64 = 8.0 - RADIUS;

#[test]
fn a_door_opens_on_approach_waits_and_closes() {
    let visit = &mut Visit::to("", &[gate("wait=1")]);
    assert!(visit.walk("1 5 0").iter().all(|tick| tick.1 == DVec3::ZERO));
    assert!(visit.walk("0.5 3 0\n3 0 0")[60..].iter().all(|tick| tick.1.y == 3.75));
    assert_near!(visit.x_after("1 5 0"), 11.5, 1e-6);
    assert!(visit.walk("0.8 0 0").iter().all(|tick| tick.1.y == 3.75));
    visit.walk("1 0 0");
    assert_eq!(visit.offset(1), DVec3::ZERO);
}

#[test]
fn linked_leaves_open_together_and_stay_open_with_a_wait_of_minus_one() {
    let leaf = |y: [i32; 2], keys| {
        entity("func_door", keys, &brush([256, y[0], 0], [272, y[1], 128], "door"))
    };
    let button = entity(
        "func_button",
        "angle=180;target=d",
        &brush([-64, -16, 24], [-56, 16, 56], "button"),
    );
    let visit = &mut Visit::to(
        "",
        &[
            leaf([0, 128], "angle=90;wait=-1;targetname=d"),
            leaf([-128, 0], "angle=270;wait=-1"),
            button,
        ],
    );
    assert_near!(visit.x_after("3 5 0"), AT_THE_GATE, TWO_CELLS);
    visit.walk("3 -5 0\n10 0 0");
    assert_eq!([visit.offset(1), visit.offset(2)], [dvec3(0.0, 0.0, -3.75), dvec3(0.0, 0.0, 3.75)]);
}

#[test]
fn a_door_can_start_open_and_toggle() {
    let visit = &mut Visit::to(
        "",
        &[gate("spawnflags=33;targetname=d"), zone("trigger_multiple", "target=d;wait=2", 64)],
    );
    assert_eq!(visit.offset(1).y, 3.75);
    assert_near!(visit.x_after("5 3 0"), AT_THE_GATE, TWO_CELLS);
    visit.walk("2.5 -3 0\n6 0 0");
    assert_eq!(visit.offset(1).y, 3.75);
}

#[test]
fn a_counter_waits_for_all_its_triggers_and_a_relay_for_its_delay() {
    let wiring = [
        gate("targetname=d;wait=-1"),
        zone("trigger_once", "target=c", 48),
        zone("trigger_once", "target=c", 128),
        entity("trigger_counter", "targetname=c;count=2;target=r", ""),
        entity("trigger_relay", "targetname=r;target=d;delay=1", ""),
    ];
    let visit = &mut Visit::to("", &wiring);
    assert!(
        visit
            .walk("1 3 0\n1 -3 0\n1 3 0\n2 0 0\n0.2 3 0\n0.8 0 0")
            .iter()
            .all(|tick| tick.1 == DVec3::ZERO)
    );
    assert_near!(visit.x_after("1 0 0\n2 3 0"), 9.6, 1e-6);
}

#[test]
fn doors_that_need_a_key_a_shot_or_a_kill_open_on_approach() {
    let guard = entity("monster_army", "origin=400 0 24;target=c", "")
        + &entity("trigger_counter", "targetname=c;count=1;target=d", "");
    let secret =
        entity("func_door_secret", "angle=90", &brush([256, -32, 0], [272, 32, 128], "door"));
    for entities in [
        vec![gate("spawnflags=8")],
        vec![gate("health=10")],
        vec![gate("targetname=d"), guard],
        vec![secret],
    ] {
        assert!(Visit::to("", &entities).x_after("7 3 0") > 10.0, "{entities:?}");
    }
}

#[test]
fn every_door_can_be_held_open() {
    let visit =
        &mut Visit::to("", &[gate("targetname=d;wait=1"), zone("trigger_once", "target=d", 512)]);
    visit.world.game.machinery.hold_doors_open = true;
    assert!(visit.walk("6 0 0")[60..].iter().all(|tick| tick.1.y == 3.75));
    visit.world.game.machinery.hold_doors_open = false;
    assert_near!(visit.x_after("2 0 0\n3 5 0"), AT_THE_GATE, TWO_CELLS);
}

#[test]
fn a_door_that_starts_open_is_held_open_too_whatever_fires_it() {
    let door = gate("spawnflags=1;targetname=d;wait=-1");
    let visit = &mut Visit::to("", &[door, zone("trigger_once", "target=d", 64)]);
    visit.walk("1 3 0\n1 0 0");
    assert_eq!(visit.offset(1).y, 0.0);
    visit.world.game.machinery.hold_doors_open = true;
    assert!(visit.walk("3 0 0")[60..].iter().all(|tick| tick.1.y == 3.75));
}

#[test]
fn a_thin_press_at_any_speed_does_not_pass_through_a_small_body() {
    for speed in [100, 1100, 2300, 3200] {
        let keys = format!("angle=-2;lip=-200;speed={speed};targetname=d;wait=1");
        let press = entity("func_door", &keys, &across([-32, 32], [200, 201], "door"));
        let level =
            parse("a.map", hall("", &[press, zone("trigger_once", "target=d", 0)])).unwrap();
        let small = Options { height: Some(0.2), step: Some(0.1), ..Options::default() };
        let (rig, settings) = (&mut Rig::new(), level.settings(&small).unwrap().0);
        let mut world = rig.world(level, settings, None);
        let mut lowest = f64::MAX;
        rig.walk(&mut world, "4 0 0", |world| {
            assert_eq!(world.feet(), DVec3::ZERO, "at {speed}");
            lowest = lowest.min(6.25 + world.offsets()[1].unwrap().y);
        });
        assert!((0.19..2.0).contains(&lowest), "at {speed} it came down to {lowest}");
    }
}

#[test]
fn a_door_pushes_the_body_and_turns_back_rather_than_crush_it() {
    let ram = entity(
        "func_door",
        "angle=180;lip=-240;wait=5;targetname=d",
        &across([128, 144], [0, 128], "door"),
    );
    let visit = &mut Visit::to("", &[ram, zone("trigger_once", "target=d", 0)]);
    let ticks = visit.walk("5 0 0");
    assert_near!(visit.world.feet().x, -2.0 + RADIUS, TWO_CELLS);
    assert_near!(
        ticks.iter().map(|tick| tick.1.x).fold(0.0, f64::min),
        -6.0 + 2.0 * RADIUS,
        2.0 * TWO_CELLS
    );
    assert_eq!(visit.offset(1), DVec3::ZERO);
}

#[test]
fn a_lift_carries_its_rider_to_the_top_and_comes_back() {
    let lift = entity("func_plat", "height=120", &across([128, 256], [120, 128], "lift"));
    let visit = &mut Visit::to(&across([256, 576], [0, 128], "wall"), &[lift]);
    for (record, offset) in visit.walk("1.2 5 0\n6 0 0").into_iter().skip(60) {
        assert!(record.grounded);
        assert_near!(record.pos[1], 4.0 + offset.y, 0.001);
    }
    visit.walk("1 5 0\n3 0 0");
    assert!(visit.world.feet().distance(dvec3(11.0, 4.0, 0.0)) < 0.001);
    assert_eq!(visit.offset(1).y, -3.75);
}

#[test]
fn the_cafes_lift_takes_a_body_that_stands_off_centre() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    rig.walk(&mut world, "at 7.56 0.2 -0.81\n6 0 0", |_| {});
    assert!(world.feet().y > 5.0, "{}", world.feet());
}

/// A 2 m slab that goes between two corners at 2 m/s.
fn shuttle(from: &str, to: &str) -> [String; 3] {
    let corner = |name, next, origin| {
        entity("path_corner", &format!("targetname={name};target={next};origin={origin}"), "")
    };
    [
        entity("func_train", "target=a;speed=64", &brush([300, 0, 300], [364, 64, 308], "lift")),
        corner("a", "b", from),
        corner("b", "a", to),
    ]
}

#[test]
fn a_train_carries_a_still_rider_every_way() {
    for to in ["96 -32 200", "400 40 0", "300 -100 150"] {
        let visit = &mut Visit::to("", &shuttle("96 -32 0", to));
        let start = visit.offset(1);
        for (record, offset) in visit.walk("at 4 0.25 0\n15 0 0").into_iter().skip(2) {
            assert!(record.grounded, "{record:?}");
            assert!(
                DVec3::from(record.pos).distance(dvec3(4.0, 0.25, 0.0) + offset - start) < 0.04,
                "{record:?}"
            );
        }
    }
}

#[test]
fn a_jumper_falls_away_from_a_descending_slab_which_then_waits() {
    let visit = &mut Visit::to("", &shuttle("-32 -32 100", "-32 -32 0"));
    let ticks = visit.walk("3 0 0 jump");
    assert!(
        ticks[..5].iter().all(|tick| !tick.0.grounded)
            && ticks[36..].iter().all(|tick| tick.0.grounded && tick.0.pos == [0.0; 3])
    );
    assert_near!(visit.offset(1).y + 300.0 / 32.0, 1.75, 0.04);
}

#[test]
fn a_teleporter_moves_the_body_and_adds_no_speed() {
    let visit = &mut Visit::to(
        "",
        &[
            zone("trigger_teleport", "target=t", 64),
            entity("info_teleport_destination", "targetname=t;origin=400 64 0;angle=90", ""),
        ],
    );
    let ticks = visit.walk("0.3 5 0\n1 0 0");
    assert_eq!(Vec::from_iter(ticks.iter().filter_map(|tick| tick.0.event)), [Event::Teleport]);
    assert!(visit.world.feet().distance(dvec3(12.5, 0.0, -2.0)) < 0.09);
    assert_near!(visit.world.game.facing, 0.0, 1e-9);
}

#[test]
fn jump_pads_throw_the_body() {
    let upward = &mut Visit::to(
        "",
        &[entity("trigger_push", "angle=-1;speed=50", &across([64, 80], [0, 2], "trigger"))],
    );
    assert_near!(
        upward.walk("0.3 5 0\n1 0 0").iter().map(|tick| tick.0.pos[1]).fold(0.0, f64::max),
        15.625 * 15.625 / 50.0,
        0.3
    );
    let pad = entity("trigger_push", "target=t", &brush([-8, -8, 0], [8, 8, 2], "trigger"));
    let arc =
        &mut Visit::to("", &[pad, entity("target_position", "targetname=t;origin=192 0 129", "")]);
    assert_near!(arc.x_after("3 0 0"), 12.0, 0.5);
}

#[test]
fn a_pool_is_no_trap() {
    let visit = &mut Visit::to(
        &(across([-64, 128], [0, 160], "*water") + &across([128, 576], [0, 184], "wall")),
        &[],
    );
    assert!(visit.walk("1 0 0").iter().all(|tick| tick.0.grounded));
    visit.walk(&"0.3 0 0 jump\n".repeat(10));
    assert_near!(visit.world.feet().y, 5.0 - 0.875, 0.5);
    visit.walk("4 3 0");
    assert!(visit.world.record().grounded && visit.world.feet().y == 5.75);
}

#[test]
fn an_exit_is_noticed_and_unknown_classes_stand_still() {
    let spinner = entity("func_rotating", "", &across([256, 272], [0, 128], "wall"));
    let visit = &mut Visit::to(
        "",
        &[zone("trigger_changelevel", "map=next", 64), spinner.clone(), spinner],
    );
    assert_eq!(visit.world.exit_notice(), None);
    assert_near!(visit.x_after("3 5 0"), AT_THE_GATE, TWO_CELLS);
    assert_eq!(visit.world.exit_notice().unwrap(), "You have reached the exit to next.");
    assert_eq!(
        visit
            .world
            .warnings()
            .map(|warning| warning.matches("func_rotating").count())
            .sum::<usize>(),
        1
    );
}

#[test]
fn machines_wired_in_a_ring_do_not_hang() {
    let relay =
        |name, target| entity("trigger_relay", &format!("targetname={name};target={target}"), "");
    let visit = &mut Visit::to(
        "",
        &[
            gate("spawnflags=32;targetname=a;target=a"),
            relay("a", "b"),
            relay("b", "a"),
            zone("trigger_multiple", "target=a", 0),
        ],
    );
    assert_eq!(visit.walk("2 0 0").len(), 120);
}

#[test]
fn random_walks_among_movers_cross_nothing() {
    let sweeper = entity(
        "func_door",
        "angle=90;speed=700;wait=0.2;lip=-100",
        &brush([420, -128, 0], [428, -20, 100], "door"),
    );
    let lift = entity("func_plat", "height=250", &brush([470, 20, 250], [576, 128, 258], "lift"));
    let visit = &mut Visit::to(
        "",
        &[[gate("wait=0.1"), sweeper, lift], shuttle("-60 -120 0", "180 60 70")].concat(),
    );
    for wish in wander(5, 6.25, true).take(150_000) {
        visit.world.tick(wish).unwrap();
        visit.judge.check(&visit.world);
        assert_eq!(visit.world.record().event, None);
    }
}
