//! Scans of known triangles, walked and judged on those triangles.

mod files;
mod ground;
mod opening;
mod solids;
mod standing;

use glam::{DVec3, Vec3Swizzles, dvec3};
use parry3d::math::{Pose, Vector};
use parry3d::query::{Ray, RayCast, intersection_test};
use parry3d::shape::{Cylinder, TriMesh};
use zwalk::internals::{Corners, Level, Options, World, area_normal};
use zwalk::{Capture, Settings, Survey, Walker, Wish};

use crate::assert_near;
use crate::support::course::{PLACEMENTS, Piece, Placement, block, quad, ramp, sheet, stairs};
use crate::support::house::House;
use crate::support::judge::{mesh, vector};
use crate::support::scanner::{BLIND, Scanner, as_ply, scannable, stations};
use crate::support::{Opens, Rig, cafe, level_of, wander};

/// The sparsest and noisiest that the guarantees hold for.
pub const COARSE: Scanner = Scanner { spacing: 0.06, noise: 0.01, seed: 1 };
/// The guarantees, in metres.
const STOP: f64 = 0.08;
const FEET: f64 = 0.03;
const BUMP: f64 = 0.01;
/// The share of ticks that may break those three. None may cross a wall or fall out.
const LAPSES: f64 = 0.001;
const BODY: Settings = Settings::SCAN;

#[derive(Clone, Copy, Debug)]
enum Made {
    ByLaser,
    ByTrainer,
}

fn as_it_is(name: &str, bytes: &[u8]) -> Level {
    Options { auto: Some(false), ..Options::default() }.parse(name.as_ref(), bytes).unwrap()
}

fn enter(rig: &mut Rig, level: Level, feet: DVec3) -> World {
    let settings = level.settings(&Options { preset: Some(BODY), ..Options::default() }).unwrap().0;
    rig.world(level, settings, Some(feet))
}

fn scanned(scanner: Scanner, made: Made, truth: &[Corners], floors: &[DVec3]) -> Level {
    match made {
        Made::ByLaser => as_it_is("a.ply", &as_ply(&scanner.points(truth, floors))),
        Made::ByTrainer => as_it_is("a.splat", &scanner.splats(truth, floors)),
    }
}

fn area(world: &World) -> f64 {
    let mut reach = world.reach().unwrap();
    assert!(reach.work(None).unwrap());
    reach.area()
}

/// Which of `places` a body reaches from `start`, once the points are turned and moved.
fn reached<const N: usize>(
    rig: &mut Rig,
    points: &[DVec3],
    placement: Placement,
    start: DVec3,
    places: [DVec3; N],
) -> [bool; N] {
    let points = Vec::from_iter(points.iter().map(|&at| placement.place(at)));
    reached_in(rig, as_it_is("a.ply", &as_ply(&points)), placement, start, places)
}

fn reached_in<const N: usize>(
    rig: &mut Rig,
    level: Level,
    placement: Placement,
    start: DVec3,
    places: [DVec3; N],
) -> [bool; N] {
    let mut reach = enter(rig, level, placement.place(start + DVec3::Y * FEET)).reach().unwrap();
    assert!(reach.work(None).unwrap());
    places.map(|at| reach.came_near(placement.place(at), 0))
}

/// The true triangles, and each tick's faults against them.
struct Truth {
    all: TriMesh,
    standable: TriMesh,
    faults: Vec<(&'static str, DVec3)>,
}

impl Truth {
    fn new(triangles: &[Corners]) -> Self {
        let is_standable = |corners: &Corners| area_normal(corners).normalize().y.abs() > 0.75;
        let standable = mesh(triangles.iter().copied().filter(is_standable), DVec3::ZERO).unwrap();
        Self {
            all: mesh(triangles.iter().copied(), DVec3::ZERO).unwrap(),
            standable,
            faults: Vec::new(),
        }
    }

    /// Whether a body this much wider touches the mesh between two heights over its feet.
    fn touches(mesh: &TriMesh, feet: DVec3, wider: f64, [low, high]: [f64; 2]) -> bool {
        let body = Cylinder::new((high - low) as f32 / 2.0, (BODY.width() / 2.0 + wider) as f32);
        let pose = Pose::new(vector(feet + DVec3::Y * low.midpoint(high)), Vector::ZERO);
        intersection_test(&pose, &body, &Pose::IDENTITY, mesh).unwrap().intersecting
    }

    fn depth_under(&self, feet: DVec3) -> Option<f32> {
        self.all.cast_local_ray(&Ray::new(vector(feet + DVec3::Y * 0.2), -Vector::Y), 0.4, true)
    }

    fn judge(&mut self, from: DVec3, world: &World, wish: Wish) {
        let (feet, grounded, all) = (world.feet(), world.record().grounded, &self.all);
        let waist = Ray::new(vector(from + DVec3::Y), vector(feet - from));
        let is_clear = !Self::touches(all, feet, STOP + 0.05, [FEET, BODY.height + STOP]);
        let level =
            self.depth_under(feet).zip(self.depth_under(feet.with_x(from.x).with_z(from.z)));
        let is_level = level.is_some_and(|(here, there)| (here - there).abs() < 1e-4)
            && [from, feet].iter().all(|&at| {
                let floor = at.with_y(feet.y + 0.2 - f64::from(level.unwrap().0));
                !Self::touches(all, floor, 2.0 * STOP, [0.002, BODY.step + FEET])
            });
        let is_inland = || {
            DVec3::AXES.iter().all(|&axis| {
                [0.4, -0.4]
                    .iter()
                    .all(|&by| self.depth_under(feet + axis.with_y(0.0) * by).is_some())
            })
        };
        let is_stopped = (feet - from).xz().length() < 1e-3 && wish != Wish::moving(0.0, 0.0);
        let faults = [
            ("crossed a wall", from != feet && all.intersects_local_ray(&waist, 1.0)),
            (
                "stopped late",
                Self::touches(all, feet, -STOP, [BODY.step + FEET, BODY.height - STOP]),
            ),
            ("stopped early", is_stopped && is_clear && is_inland()),
            ("sank", Self::touches(&self.standable, feet, -STOP, [FEET, BODY.step])),
            ("floated", grounded && !Self::touches(all, feet, STOP, [-FEET, BODY.step])),
            (
                "bumped",
                is_level
                    && grounded
                    && (feet.y - from.y).abs() >= BUMP
                    && self.depth_under(from).is_some_and(|depth| f64::from(depth - 0.2) < FEET),
            ),
            ("fell out", world.record().event.is_some()),
        ];
        self.faults.extend(faults.iter().filter(|fault| fault.1).map(|fault| (fault.0, feet)));
    }
}

/// Scans the triangles from all over what can be reached, and wanders from each tripod's place.
fn hold_to_truth(truth: &[Corners], start: DVec3, scanner: Scanner, made: Made, ticks: usize) {
    let rig = &mut Rig::new();
    let on_mesh = enter(rig, level_of(truth), start);
    let floors = stations(&on_mesh, 2.0);
    let mut world = enter(rig, scanned(scanner, made, truth, &floors), start);
    let share = area(&world) / area(&on_mesh);
    let mut truth = Truth::new(truth);
    for (seed, &floor) in (0..).zip(&floors) {
        world.drop_at(floor + DVec3::Y * FEET).unwrap();
        (0..10).for_each(|_| world.tick(Wish::moving(0.0, 0.0)).unwrap());
        for wish in wander(seed, BODY.walk, false).take(ticks / floors.len()) {
            let from = world.feet();
            world.tick(wish).unwrap();
            truth.judge(from, &world, wish);
        }
    }
    let is_grave = |fault: &str| ["crossed a wall", "fell out"].contains(&fault);
    // What height a floor had where no tripod saw it, nobody can know.
    let is_blind = |at: DVec3| {
        floors.iter().step_by(5).any(|floor| floor.distance(at) < BLIND + BODY.width() / 2.0)
    };
    truth
        .faults
        .retain(|&(fault, at)| !(["sank", "floated", "bumped"].contains(&fault) && is_blind(at)));
    let (faults, grave) = (truth.faults.len(), truth.faults.iter().any(|fault| is_grave(fault.0)));
    println!("{made:?}, {scanner:?}: {share:.3} of the reach; {faults} faults in {ticks} ticks");
    truth.faults.dedup_by(|a, b| a.0 == b.0 && a.1.distance(b.1) < 0.3);
    truth.faults.iter().take(20).for_each(|(fault, at)| println!("{fault} at {at:.3}"));
    assert!(!grave && faults as f64 <= LAPSES * ticks as f64 && (0.9..1.05).contains(&share));
}

fn patch_of_floor(half_side: f64, y: f64) -> Piece {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    quad(corners.map(|(x, z)| dvec3(x * half_side, y, z * half_side)))
}

/// A yard with a stair and a ramp to a terrace, a rail, a post, a table, a beam and a wall of no thickness.
fn course() -> Piece {
    let narrowed = |piece: Piece, z: [f64; 2]| {
        let narrow = |at: DVec3| dvec3(at.x.min(6.0), at.y, if at.z < 0.0 { z[0] } else { z[1] });
        Vec::from_iter(piece.into_iter().map(|corners| corners.map(narrow)))
    };
    let walls = [(-6.0, -6.0), (6.0, -6.0), (6.0, -2.0), (6.0, 6.0), (-6.0, 6.0)];
    let pieces = [
        patch_of_floor(6.0, 0.0),
        walls.windows(2).flat_map(|two| sheet(two[0], two[1])).collect(),
        narrowed(stairs(2.0, 6, 0.17, 0.28), [-6.0, -4.0]),
        narrowed(ramp(0.5, 18.0, 1.02), [-4.0, -2.0]),
        sheet((0.5, -2.0), (6.0, -2.0)),
        sheet((0.5, -4.0), (3.7, -4.0)),
        sheet((-3.0, 1.0), (0.0, 4.0)),
        block([1.0, 0.9, 1.0], [4.0, 0.95, 1.05]),
        block([-3.5, 0.0, -3.0], [-3.42, 2.0, -2.92]),
        block([2.0, 0.7, 3.0], [3.5, 0.74, 3.9]),
        block([2.7, 0.0, 3.4], [2.8, 0.7, 3.5]),
        block([-6.0, 1.9, -1.0], [-2.0, 2.1, -0.8]),
    ];
    pieces.concat()
}

#[test]
fn the_course_keeps_the_guarantees_however_it_lies_and_is_scanned() {
    let ways = [
        (0.06, Made::ByLaser),
        (0.025, Made::ByLaser),
        (0.06, Made::ByLaser),
        (0.06, Made::ByTrainer),
        (0.04, Made::ByTrainer),
    ];
    for ((placement, (spacing, made)), seed) in PLACEMENTS.into_iter().zip(ways).zip(0..) {
        let truth = Vec::from_iter(course().into_iter().map(|it| it.map(|at| placement.place(at))));
        hold_to_truth(&truth, placement.offset, Scanner { spacing, seed, ..COARSE }, made, 10_000);
    }
}

fn hold_cafe_to_truth(made: Made) {
    let cafe = cafe();
    let truth = scannable(&cafe);
    hold_to_truth(&truth, cafe.start.unwrap().feet, COARSE, made, 30_000);
}

#[test]
fn a_lasers_cafe_keeps_the_guarantees() {
    hold_cafe_to_truth(Made::ByLaser);
}

#[test]
fn a_trainers_cafe_keeps_the_guarantees() {
    hold_cafe_to_truth(Made::ByTrainer);
}

fn house() -> Piece {
    House::USUAL.objects().into_iter().flat_map(|object| object.1).collect()
}

/// Where the tripods stand in the house: the first, with its blind patch, upstairs.
fn house_floors() -> Vec<DVec3> {
    let places =
        [(5.8, 2.0), (1.0, 5.5), (9.0, 2.0), (6.8, 7.4), (0.8, 7.4), (2.0, 1.5), (11.0, 7.0)];
    let storeys = House::USUAL.floors().into_iter().rev();
    storeys.flat_map(|y| places.map(|(x, z)| dvec3(x, y, z))).collect()
}

fn walk(world: &mut World, seconds: f64, wish: Wish) -> DVec3 {
    (0..(seconds / zwalk::TICK) as u32).for_each(|_| world.tick(wish).unwrap());
    world.feet()
}

#[test]
fn a_blind_patch_upstairs_is_closed_but_the_stairwell_and_the_doorway_are_not() {
    let (rig, upstairs) = (&mut Rig::new(), House::USUAL.floors()[1]);
    let level = scanned(COARSE, Made::ByLaser, &house(), &house_floors());
    let mut world = enter(rig, level, dvec3(4.0, upstairs, 2.0));
    assert_near!(walk(&mut world, 1.0, Wish::moving(1.8, 0.0)).y, upstairs, FEET);
    assert!(walk(&mut world, 2.0, Wish::moving(1.8, 0.0)).x > House::PARTITION + 1.0);
    world.drop_at(dvec3(6.6, upstairs + FEET, 7.5)).unwrap();
    assert_near!(walk(&mut world, 4.0, Wish::moving(-1.5, 0.0)).y, 0.0, FEET);
    assert_near!(walk(&mut world, 4.5, Wish::moving(1.5, 0.0)).y, upstairs, FEET);
}

#[test]
fn a_sparse_wall_is_no_ladder_and_the_scans_edge_is_a_wall() {
    let (rig, floors) = (&mut Rig::new(), [dvec3(-2.0, 0.0, 0.0), dvec3(0.0, 0.0, 2.0)]);
    let mut points = COARSE.points(&patch_of_floor(4.0, 0.0), &floors);
    for (spacing, x) in [(0.12, 2.0), (0.25, -3.5)] {
        let wall = Scanner { spacing, ..COARSE }.returns(&sheet((x, -4.0), (x, 4.0)), &floors);
        points.extend(wall.into_iter().map(|it| it.0));
    }
    let mut world = enter(rig, as_it_is("a.ply", &as_ply(&points)), DVec3::ZERO);
    for wish in wander(3, BODY.run, true).take(20_000) {
        world.tick(wish).unwrap();
        let (feet, record) = (world.feet(), world.record());
        assert!(
            feet.z.abs() < 4.1 && (-3.5..2.0).contains(&feet.x) && feet.y > -FEET,
            "{record:?}"
        );
        assert!(!record.grounded || feet.y < FEET, "{record:?}");
    }
}

#[test]
fn the_library_takes_points_as_it_takes_triangles() {
    let rig = Rig::new();
    let points = COARSE
        .points(&course(), &[dvec3(-1.0, 0.0, -1.0), dvec3(-4.0, 0.0, 3.0), dvec3(3.0, 0.0, 0.0)]);
    let survey = Survey::from_points(points.iter().map(|point| point.to_array())).unwrap();
    let (mut layers, mut capture) =
        (survey.layers(&BODY).unwrap(), Capture::new(rig.context.gl.clone()).unwrap());
    let mut run = capture.begin(&survey, &mut layers);
    while run.before_render().unwrap().is_some() {
        run.draw_faces();
        run.after_render();
    }
    drop(run);
    let mut walker = Walker::new(&BODY, [-3.0, 0.1, -1.0]).unwrap();
    for _ in 0..400 {
        walker.tick(&layers, Wish::moving(2.0, 0.0));
    }
    assert_near!(walker.position()[0], 6.0 - BODY.width() / 2.0, STOP);
    assert_near!(walker.position()[1], 0.0, FEET);
    assert!(Survey::from_points([[0.0; 3], [f64::NAN; 3], [1e300; 3]]).is_err());
}
