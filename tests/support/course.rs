//! The obstacle course: small pieces, laid out along +X, that can be turned and moved against the grid.

use glam::{DVec2, DVec3, dvec3};
use zwalk::Settings;
use zwalk::internals::{Bounds, Corners, Route, RoutePlayer, World};

use super::judge::Judge;
use super::{Rig, level_of};

pub type Piece = Vec<Corners>;
/// How far pieces reach to each side of the X axis, in metres.
const SIDE: f64 = 12.0;

pub fn quad([a, b, c, d]: [DVec3; 4]) -> Piece {
    vec![[a, b, c], [a, c, d]]
}

/// A level sheet from `x[0]` to `x[1]`.
pub fn floor(x: [f64; 2], y: f64) -> Piece {
    slope((x[0], y), (x[1], y))
}

pub fn ground() -> Piece {
    floor([-SIDE, SIDE], 0.0)
}

/// A sheet across the course between two points of its profile.
pub fn slope(from: (f64, f64), to: (f64, f64)) -> Piece {
    quad([(from, -SIDE), (from, SIDE), (to, SIDE), (to, -SIDE)].map(|((x, y), z)| dvec3(x, y, z)))
}

pub fn profile(points: &[(f64, f64)]) -> Piece {
    points.windows(2).flat_map(|pair| slope(pair[0], pair[1])).collect()
}

/// A closed box, wound outwards.
pub fn block(min: [f64; 3], max: [f64; 3]) -> Piece {
    let corners = Bounds::new(min.into(), max.into()).corners();
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.into_iter().flat_map(|face| quad(face.map(|corner| corners[corner]))).collect()
}

/// A box right across the course.
pub fn barrier(x: [f64; 2], y: [f64; 2]) -> Piece {
    block([x[0], y[0], -SIDE], [x[1], y[1], SIDE])
}

/// A wall of no thickness, 4 m tall, between two points of the floor.
pub fn sheet(from: (f64, f64), to: (f64, f64)) -> Piece {
    quad([(from, 0.0), (to, 0.0), (to, 4.0), (from, 4.0)].map(|((x, z), y)| dvec3(x, y, z)))
}

pub fn wall(x: f64, thickness: f64) -> Piece {
    if thickness == 0.0 {
        sheet((x, -SIDE), (x, SIDE))
    } else {
        barrier([x, x + thickness], [0.0, 4.0])
    }
}

/// A flight from `x`, with a landing at its top.
pub fn stairs(x: f64, count: u32, rise: f64, going: f64) -> Piece {
    let step = |step: u32| {
        [0.0, 1.0].map(|up| (x + f64::from(step) * going, (f64::from(step) + up) * rise))
    };
    profile(&Vec::from_iter((0..count).flat_map(step).chain([(SIDE, f64::from(count) * rise)])))
}

/// A ramp from `x` up to a landing at `height`.
pub fn ramp(x: f64, degrees: f64, height: f64) -> Piece {
    profile(&[(x, 0.0), (x + height / degrees.to_radians().tan(), height), (SIDE, height)])
}

/// Two walls that meet at `x` with this angle between them, open towards -X.
pub fn wedge(x: f64, degrees: f64) -> Piece {
    let far = DVec2::from_angle((degrees / 2.0).to_radians()) * 10.0;
    [sheet((x, 0.0), (x - far.x, far.y)), sheet((x, 0.0), (x - far.x, -far.y))].concat()
}

/// A corridor of this width from `x` on, behind a wall.
pub fn slot(x: f64, width: f64) -> Piece {
    [1.0, -1.0]
        .map(|side| {
            [
                sheet((x, side * SIDE), (x, side * width / 2.0)),
                sheet((x, side * width / 2.0), (x + 3.0, side * width / 2.0)),
            ]
            .concat()
        })
        .concat()
}

/// Three sides at this slope that meet 3 m under the origin.
pub fn pit(degrees: f64) -> Piece {
    let rim = |corner: f64| {
        (DVec3::X * 6.0 / degrees.to_radians().tan()).rotate_y(corner * std::f64::consts::TAU / 3.0)
    };
    [0.0, 1.0, 2.0].map(|corner| [DVec3::NEG_Y * 3.0, rim(corner), rim(corner + 1.0)]).to_vec()
}

/// Grooves across the course from `x`, whose ridges are at height 0, with no level part at all.
pub fn grooves(x: [f64; 2], pitch: f64, degrees: f64) -> Piece {
    let depth = pitch / 2.0 * degrees.to_radians().tan();
    let halves = 2 * ((x[1] - x[0]) / pitch).ceil() as u32;
    let point = |half: u32| (x[0] + f64::from(half) * pitch / 2.0, -depth * f64::from(half % 2));
    profile(&Vec::from_iter((0..=halves).map(point)))
}

/// How the course lies against the grid.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub degrees: f64,
    pub offset: DVec3,
}

pub const SQUARE: Placement = Placement { degrees: 0.0, offset: DVec3::ZERO };
pub const PLACEMENTS: [Placement; 5] = [
    SQUARE,
    Placement { degrees: 90.0, offset: dvec3(-0.02, 0.37, -10.24) },
    Placement { degrees: 30.0, offset: dvec3(0.013, -5.21, 0.027) },
    Placement { degrees: 45.0, offset: dvec3(-20.48, 1.0, 3.3) },
    Placement { degrees: 197.0, offset: dvec3(7.77, 0.004, -1.01) },
];

impl Placement {
    pub fn place(&self, point: DVec3) -> DVec3 {
        point.rotate_y(self.degrees.to_radians()) + self.offset
    }

    pub fn local(&self, point: DVec3) -> DVec3 {
        (point - self.offset).rotate_y(-self.degrees.to_radians())
    }
}

/// Where the feet were after one tick, in the course's own frame.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub at: DVec3,
    pub grounded: bool,
}

/// A body on a course. Exact geometry judges every tick.
pub struct Trial {
    pub world: World,
    pub placement: Placement,
    judge: Judge,
}

impl Trial {
    pub fn new(rig: &mut Rig, pieces: &[Piece], placement: Placement, settings: Settings) -> Self {
        let triangles: Vec<_> = pieces
            .concat()
            .into_iter()
            .map(|corners| corners.map(|corner| placement.place(corner)))
            .collect();
        let world = rig.world(level_of(&triangles), settings, Some(placement.offset));
        Self { judge: Judge::new(&world), world, placement }
    }

    pub fn put(&mut self, x: f64, y: f64, z: f64) -> &mut Self {
        self.world.game.put(self.placement.place(dvec3(x, y, z)));
        self.judge.forget();
        self
    }

    pub fn at(&self) -> DVec3 {
        self.placement.local(self.world.feet())
    }

    #[track_caller]
    pub fn walk(&mut self, seconds: f64, x: f64, z: f64) -> Vec<Tick> {
        self.hold(seconds, x, z, "")
    }

    #[track_caller]
    pub fn jump(&mut self, seconds: f64, x: f64, z: f64) -> Vec<Tick> {
        self.hold(seconds, x, z, "jump")
    }

    /// Holds a wish with these words of a route after it, such as `crouch`.
    #[track_caller]
    pub fn hold(&mut self, seconds: f64, x: f64, z: f64, words: &str) -> Vec<Tick> {
        let velocity = self.placement.place(dvec3(x, 0.0, z)) - self.placement.offset;
        let route =
            Route::parse(&format!("{seconds} {} {} {words}", velocity.x, velocity.z)).unwrap();
        let mut ticks = Vec::new();
        for cue in route.cues() {
            self.world.follow(&cue).unwrap();
            if self.world.settings().mode == zwalk::Mode::Solid {
                self.judge.check(&self.world);
            }
            ticks.push(Tick { at: self.at(), grounded: self.world.record().grounded });
        }
        ticks
    }
}

/// Runs `test` on the pieces in each of the placements.
pub fn everywhere(
    rig: &mut Rig,
    pieces: &[Piece],
    settings: Settings,
    mut test: impl FnMut(&mut Trial),
) {
    for placement in PLACEMENTS {
        println!("{placement:?}");
        test(&mut Trial::new(rig, pieces, placement, settings));
    }
}

pub fn highest(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| tick.at.y).fold(f64::MIN, f64::max)
}
