//! Seeded properties of floors, steps and ceilings that lie on a layer's height, or a quarter of a
//! millimetre beside it, at the widest spacing; and of corners, in and out of water.

use std::path::Path;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use zwalk::internals::{Corners, Engine, Level, Options, Rules, Triangle, World};
use zwalk::{Settings, Wish};

use crate::player::GAMES;
use crate::properties::random_world;
use crate::settling::lasting_shake;
use crate::support::Opens;
use crate::support::Rig;
use crate::support::course::{block, quad};
use crate::support::judge::Judge;
use crate::support::maps::{brush, brush_with, entity, hall};

/// The layers' unit of height, in metres.
const UNIT: f64 = 0.00025;
/// The room reaches this far from the origin, in metres. The hall around it is larger.
const ROOM: f64 = 1.9;

#[derive(Clone, Copy, Debug)]
struct Subject {
    game: Engine,
    rules: Rules,
    crouches: bool,
}

impl Subject {
    /// The cylinder and each game's box in turn.
    fn of(seed: u64) -> Self {
        let (game, rules) =
            (GAMES[seed as usize % 4], [Rules::Game, Rules::Walkthrough][seed as usize / 4 % 2]);
        Self { game, rules, crouches: game != Engine::Quake && (seed / 8).is_multiple_of(2) }
    }

    /// A hall with a ladder in its corner, and water up to `water` map units.
    fn level(self, water: Option<i32>, pieces: &[Corners]) -> Level {
        let (ladder, far) = ([-60, -60, 0], [-44, -20, 300]);
        let (world, entities) = match self.game {
            Engine::Quake2 => (brush_with(ladder, far, "a", "0 0 0 1 1 536870913 0 0"), Vec::new()),
            _ => (String::new(), vec![entity("func_ladder", "", &brush(ladder, far, "a"))]),
        };
        let pool = water.map_or(String::new(), |depth| {
            let (texture, contents) = match self.game {
                Engine::Quake2 | Engine::Quake3 => ("water", " 32 0 0"),
                Engine::HalfLife => ("!water", ""),
                _ => ("*water", ""),
            };
            brush_with([-64, -128, 0], [300, 128, depth], texture, &format!("0 0 0 1 1{contents}"))
        });
        let casting = Options { game: Some(Some(self.game)), ..Options::default() };
        let (source, text) = (casting, hall(&(world + &pool), &entities));
        let mut level = source.parse(Path::new("/none/a.map"), text.as_bytes()).unwrap();
        let like = level.still().iter().find(|triangle| triangle.surface.solid).unwrap();
        level.still_mut().extend(pieces.iter().map(|&corners| Triangle {
            corners,
            surface: zwalk::internals::Surface { on_brush: false, ..like.surface },
            ..like
        }));
        level
    }

    fn world(self, rig: &mut Rig, level: Level, feet: DVec3) -> World {
        let asked = Options { rules: Some(self.rules), spacing: Some(6.0), ..Options::default() };
        let settings = level.settings(&asked).unwrap().0;
        let mut world = rig.world(level, settings, Some(feet));
        // The first crouch brings the layers as close as a crouched body needs them.
        rig.walk(&mut world, if self.crouches { "0.1 0 0 crouch" } else { "0.1 0 0" }, |_| {});
        world
    }
}

fn sheet(x: [f64; 2], z: [f64; 2], y: f64) -> Vec<Corners> {
    quad([(0, 0), (0, 1), (1, 1), (1, 0)].map(|(across, along)| dvec3(x[across], y, z[along])))
}

fn hold(
    rig: &mut Rig,
    world: &mut World,
    seconds: f64,
    velocity: DVec2,
    words: &str,
) -> Vec<DVec3> {
    let mut path = vec![world.feet()];
    let route = format!("{seconds} {} {} {words}", velocity.x, velocity.y);
    rig.walk(world, &route, |world| path.push(world.feet()));
    path
}

/// If exact geometry leaves the body a way along `direction`, in the posture that it takes, it must go.
#[track_caller]
fn assert_gets_away(rig: &mut Rig, world: &mut World, direction: DVec2, words: &str) -> bool {
    hold(rig, world, 0.05, direction * 2.0, words);
    let (from, motion) = (world.feet(), *world.game.motion());
    let is_open = motion.medium.ladder.is_none() && Judge::new(world).is_open(world, direction);
    if !(is_open && motion.grounded) {
        return false;
    }
    let path = hold(rig, world, 0.6, direction * 2.0, words);
    let farthest = path.iter().map(|at| at.distance(from)).fold(0.0, f64::max);
    assert!(farthest > 0.15, "stuck at {from}, wishing {direction} {words}: {motion:?}");
    true
}

#[test]
fn surfaces_on_and_beside_a_layer_are_neither_crossed_nor_stood_on_from_below() {
    let rig = &mut Rig::new();
    let (mut swims, mut climbs, mut bumps, mut getaways) = (0, 0, 0, 0);
    for seed in 0..240 {
        let (subject, random) = (Subject::of(seed), &mut Rng::with_seed(seed));
        let empty = subject.world(rig, subject.level(None, &[]), DVec3::ZERO);
        let (Settings { step, height: tall, .. }, low) = (*empty.settings(), empty.height());
        let layer_over = |y: f64| empty.layers().height(empty.layers().find_good_layer(y));
        let mut near = |heights: &[f64]| {
            heights[random.usize(..heights.len())] + f64::from(random.i32(-3..=3)) * UNIT
        };
        let layer = layer_over(3.0);
        let floor = near(&[layer, layer - step, layer - low]);
        let ledge = near(&[floor + step, layer_over(floor + 0.1)]);
        let lintel = near(&[floor + low, layer_over(floor + low - 0.1), ledge + low]);
        let ceiling = near(&[layer_over(floor + tall + 0.01), layer_over(floor + tall + 0.6)]);
        let (all, walls) = ([-ROOM, ROOM], block([-ROOM, 0.0, -ROOM], [ROOM, 9.0, ROOM]));
        let pieces = [
            Vec::from_iter(walls.into_iter().map(|[a, b, c]| [a, c, b])),
            sheet(all, all, floor),
            block([0.8, floor - 0.5, -ROOM], [ROOM, ledge, ROOM]),
            sheet(all, [-ROOM, -0.8], lintel),
            sheet(all, all, ceiling),
        ];
        let water = (seed % 3 == 0).then(|| (floor * 32.0) as i32 + random.i32(20..120));
        println!("seed {seed}: {subject:?} {floor} {ledge} {lintel} {ceiling} {water:?}");
        let world =
            &mut subject.world(rig, subject.level(water, &pieces.concat()), DVec3::Y * floor);
        let mut judge = Judge::new(world);
        for _ in 0..14 {
            let direction = DVec2::from_angle(random.f64() * std::f64::consts::TAU);
            let [x, z] = (direction * [0.0, 2.0, 10.0][random.usize(..3)]).to_array();
            let crouch = if subject.crouches && random.bool() { "crouch" } else { "" };
            let words = ["", "jump", "jump", "up"][random.usize(..4)];
            rig.walk(world, &format!("0.7 {x} {z} {words} {crouch}"), |world| {
                judge.check(world);
                let (motion, head) = (world.game.motion(), world.feet().y + world.height());
                let is_under = motion.feet.z < -0.8 && motion.feet.y + step < lintel;
                let over = if is_under { lintel.min(ceiling) } else { ceiling };
                assert!(head <= over + 3.0 * UNIT, "the head is through: {motion:?}");
                let is_on = |height: f64| (motion.feet.y - height).abs() <= UNIT;
                let stands = is_on(floor) || is_on(ledge) || is_on(lintel);
                assert!(stands || !motion.grounded, "it stands on nothing: {motion:?}");
                swims += u32::from(motion.medium.submerged > 1.0);
                climbs += u32::from(motion.medium.ladder.is_some() && !motion.grounded);
                bumps += u32::from(motion.bumped);
            });
            getaways += u32::from(assert_gets_away(rig, world, -direction, crouch));
            judge.forget();
        }
    }
    let counts = [swims, climbs, bumps, getaways];
    assert!(counts.iter().all(|&count| count > 200), "too little was tried: {counts:?}");
}

#[test]
fn at_the_widest_spacing_just_the_step_is_climbed_and_just_the_height_passes() {
    let rig = &mut Rig::new();
    let mut settings = Settings::MESH;
    settings.spacing = settings.height - settings.step;
    for (beside, passes) in (-4..=4).flat_map(|units| [(units, true), (units, false)]) {
        // The first layer is 0.985 m over the lowest point.
        let floor = 0.985 - settings.step + f64::from(beside) * UNIT;
        let (ledge, excess) = (floor + settings.step, if passes { 0.0 } else { 3.0 * UNIT });
        let base = [sheet([8.0, 9.0], [8.0, 9.0], 0.0), sheet([-3.0, 3.0], [-3.0, 3.0], floor)];
        for piece in [
            block([1.0, floor, -3.0], [3.0, ledge + excess, 3.0]),
            sheet([1.0, 3.0], [-3.0, 3.0], floor + settings.height - excess),
        ] {
            let level = crate::support::level_of(&[base.concat(), piece].concat());
            let world = &mut rig.world(level, settings, Some(DVec3::Y * floor));
            hold(rig, world, 1.0, DVec2::X * 2.0, "");
            assert_eq!(world.feet().x > 1.9, passes, "{beside} units beside the layer");
        }
    }
}

#[test]
fn a_body_is_still_in_a_corner_wet_or_dry_and_crawls_on_if_the_corner_is_only_a_lintel() {
    let (rig, mut crawls) = (&mut Rig::new(), 0);
    for seed in 0..160 {
        let (subject, random) = (Subject::of(seed), &mut Rng::with_seed(seed));
        let (tip, turn) = (dvec3(5.0 + random.f64(), 0.0, random.f64()), random.f64() * 6.3);
        let opening = (20.0 + 67.0 * random.f64()).to_radians();
        let water = (seed % 5 < 2).then_some(350);
        let (underside, top) = (if water.is_some() { 0.0 } else { 1.3 }, 11.0);
        let corner = [-opening, opening].map(|side| {
            let end = tip - DVec3::X.rotate_y(turn + side) * 3.0;
            quad([tip.with_y(underside), end.with_y(underside), end.with_y(top), tip.with_y(top)])
        });
        println!("seed {seed}: {subject:?} {water:?}");
        let start =
            (tip - DVec3::X.rotate_y(turn) * 2.2).with_y(if water.is_some() { 6.0 } else { 0.0 });
        let world = &mut subject.world(rig, subject.level(water, &corner.concat()), start);
        let direction = DVec3::X.rotate_y(turn + (random.f64() - 0.5) * 0.3).xz();
        let path = hold(rig, world, 4.0, direction * [2.0, 5.0, 10.0][random.usize(..3)], "");
        let shake = lasting_shake(world, &Vec::from_iter(path.iter().map(|at| at.with_y(0.0))));
        assert!(shake.is_none(), "{direction}: {:.4?}", shake.map(|tick| &path[tick..tick + 60]));
        crawls += u32::from(assert_gets_away(rig, world, direction, "crouch"));
    }
    assert!(crawls > 40, "only {crawls} corners were crawled under");
}

#[test]
fn a_body_that_could_leave_by_exact_geometry_is_never_stuck() {
    let (rig, mut getaways) = (&mut Rig::new(), 0);
    for seed in 0..40 {
        println!("seed {seed}");
        let (world, random) = (&mut random_world(rig, seed, false), &mut Rng::with_seed(seed));
        let mut direction = || DVec2::from_angle(random.f64() * std::f64::consts::TAU);
        for _ in 0..25 {
            let [x, z] = (direction() * 3.0).to_array();
            (0..100).for_each(|tick| world.tick(Wish::moving(x, z).jumping(tick == 9)).unwrap());
            getaways += u32::from(assert_gets_away(rig, world, direction(), ""));
        }
    }
    assert!(getaways > 200, "only {getaways} ways were open");
}
