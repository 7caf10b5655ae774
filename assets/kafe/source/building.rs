//! The shell: floors, walls, windows, the front door, the roof and its lift.

use glam::{DVec3, dvec3};

use crate::map::{Brush, Map, Span, UNITS_PER_METRE, around};

/// The hall's inside.
pub const HALL_X: Span = [-7.0, 7.0];
pub const HALL_Z: Span = [-6.0, 5.0];
pub const WALL: f64 = 0.25;
/// Foundations go this deep, which puts the first layer just under the floor.
pub const BASE: f64 = -1.0;
pub const UPSTAIRS: f64 = 3.0;
pub const ROOF: f64 = 6.0;
pub const SLAB: f64 = 0.25;
/// Where the stairs come up through the roof.
pub const STAIRWELL_X: Span = [-1.75, 2.5];
pub const STAIRWELL_Z: Span = [-6.0, -4.625];
pub const START: DVec3 = dvec3(0.0, 0.0, 1.25);
const PARAPET: f64 = 7.0;
const DADO: f64 = 0.875;
const LIFT_X: Span = [7.25, 9.25];
const LIFT_Z: Span = [-2.0, 0.0];
const PLATFORM: f64 = 0.125;
/// The seconds of a ride.
const LIFT_TIME: f64 = 3.2;
const GATE_RISE: f64 = 1.5;
/// It is too high to jump.
const GATE_TOP: f64 = 1.5;
const RAM: f64 = 2.125;
const LOW_WINDOW: Span = [DADO, 2.625];
const HIGH_WINDOW: Span = [3.625, 5.125];
const DOOR_X: Span = [-1.0, 1.0];
const DOOR_Y: Span = [BASE, 2.5];

pub fn build(map: &mut Map) {
    map.point("info_player_start", START + DVec3::Y * 0.75, &[("angle", "90")]);
    map.add([
        Brush::block([-7.0, 2.5], [BASE, 0.0], HALL_Z, "stone").topped("parquet"),
        Brush::block([2.5, 7.0], [BASE, 0.0], [-2.0, 5.0], "stone").topped("parquet"),
        Brush::block([2.5, 7.0], [BASE, 0.0], [-6.0, -2.0], "stone").topped("tiles"),
        Brush::block(DOOR_X, [BASE, 0.0], [5.0, 5.0 + WALL], "stone"),
    ]);
    walls(map);
    front_door(map);
    roof(map);
    lift(map);
}

/// Each wall is built facing south with its inner face on the origin, and then turned into place.
fn walls(map: &mut Map) {
    let both = |span: Span| vec![(span, LOW_WINDOW), (span, HIGH_WINDOW)];
    let front =
        [both([-6.0, -2.0]), vec![(DOOR_X, DOOR_Y), (DOOR_X, [4.125, 5.125])], both([2.0, 6.0])]
            .concat();
    let walls = [
        (dvec3(0.0, 0.0, 5.0), 0.0, [-7.25, 7.25], front),
        (
            dvec3(7.0, 0.0, 0.0),
            90.0,
            [-5.0, 6.0],
            [both([-4.25, -1.25]), both([2.75, 4.75])].concat(),
        ),
        (dvec3(0.0, 0.0, -6.0), 180.0, [-7.25, 7.25], vec![]),
        (dvec3(-7.0, 0.0, 0.0), 270.0, [-6.0, 5.0], vec![]),
    ];
    for (at, degrees, length, openings) in walls {
        map.add(wall(length, &openings).into_iter().map(|brush| brush.placed(at, degrees)));
    }
}

/// `openings` run along the wall, and upwards where they share a place.
fn wall(length: Span, openings: &[(Span, Span)]) -> Vec<Brush> {
    let mut brushes = Vec::new();
    let mut masonry =
        |x: Span, y: Span| {
            for (part, lining) in
                [([y[0], y[1].min(DADO)], "panelling"), ([y[0].max(DADO), y[1]], "plaster")]
            {
                brushes.extend((part[0] < part[1]).then(|| {
                    Brush::block(x, part, [0.0, WALL], "brick").facing(DVec3::NEG_Z, lining)
                }));
            }
        };
    let mut reached = length[0];
    for stack in openings.chunk_by(|a, b| a.0 == b.0) {
        let (x, mut height) = (stack[0].0, BASE);
        masonry([reached, x[0]], [BASE, ROOF]);
        for (_, y) in stack {
            masonry(x, [height, y[0]]);
            height = y[1];
        }
        masonry(x, [height, ROOF]);
        reached = x[1];
    }
    masonry([reached, length[1]], [BASE, ROOF]);
    brushes.extend(
        openings
            .iter()
            .filter(|&&opening| opening != (DOOR_X, DOOR_Y))
            .flat_map(|&(x, y)| glazing(x, y, [0.09, 0.16])),
    );
    brushes
}

/// A pane in a frame, with a bar about every metre.
fn glazing(x: Span, y: Span, z: Span) -> Vec<Brush> {
    const FRAME: f64 = 0.06;
    let panes = (x[1] - x[0]).round();
    let bars = (0..=panes as u32).map(|bar| x[0] + (x[1] - x[0] - FRAME) * f64::from(bar) / panes);
    let inner = [y[0] + FRAME, y[1] - FRAME];
    let mut brushes: Vec<_> =
        bars.map(|left| Brush::block([left, left + FRAME], inner, z, "teal")).collect();
    brushes.extend([[y[0], inner[0]], [inner[1], y[1]]].map(|y| Brush::block(x, y, z, "teal")));
    brushes.push(Brush::block(
        [x[0] + FRAME, x[1] - FRAME],
        inner,
        around(z[0].midpoint(z[1]), 0.02),
        "glass",
    ));
    brushes
}

fn front_door(map: &mut Map) {
    let z = [5.09, 5.16];
    for (x, angle) in [([-1.0, 0.0], "180"), ([0.0, 1.0], "0")] {
        let mut leaf = glazing(x, [0.5, DOOR_Y[1]], z);
        leaf.push(Brush::block(x, [0.0, 0.5], z, "teal"));
        map.entity(
            &[
                ("classname", "func_door"),
                ("angle", angle),
                ("lip", "2"),
                ("speed", "80"),
                ("wait", "2"),
            ],
            leaf,
        );
    }
    map.decorate([
        Brush::block([-1.75, 1.75], [3.125, 4.0], [5.25, 5.33], "teal").showing(
            DVec3::Z,
            "sign",
            [512, 128],
        ),
        Brush::block([-0.9, 0.9], [0.0, 0.012], [3.9, 4.9], "crimson"),
    ]);
    for x in [[-6.25, -1.75], [1.75, 6.25]] {
        let middle = f64::midpoint(x[0], x[1]);
        map.add([Brush::bar(
            dvec3(middle, 3.3, 5.25),
            dvec3(middle, 2.85, 6.15),
            x[1] - x[0],
            0.04,
            "awning",
        )]);
        map.block(x, [2.65, 2.85], [6.15, 6.18], "awning");
    }
}

fn roof(map: &mut Map) {
    let slabs = [
        (HALL_X, [STAIRWELL_Z[1], HALL_Z[1]]),
        ([HALL_X[0], STAIRWELL_X[0]], STAIRWELL_Z),
        ([STAIRWELL_X[1], HALL_X[1]], STAIRWELL_Z),
    ];
    map.add(slabs.map(|(x, z)| Brush::block(x, [ROOF - SLAB, ROOF], z, "ceiling").topped("deck")));
    map.decorate([-3.5, -0.85, 1.5, 3.75].map(|z| {
        Brush::block(HALL_X, [ROOF - SLAB - 0.22, ROOF - SLAB], around(z, 0.2), "walnut")
    }));
    let parapets = [
        ([-7.25, 7.25], [5.0, 5.25]),
        ([-7.25, 7.25], [-6.25, -6.0]),
        ([-7.25, -7.0], HALL_Z),
        ([7.0, 7.25], [HALL_Z[0], LIFT_Z[0]]),
        ([7.0, 7.25], [LIFT_Z[1], HALL_Z[1]]),
    ];
    map.add(parapets.map(|(x, z)| Brush::block(x, [ROOF, PARAPET], z, "brick").topped("stone")));
}

/// A platform in a glass tower on the east wall, entered from the garden path.
fn lift(map: &mut Map) {
    machinery(map);
    // The frame stands behind the glass, or a rider's rim would catch on it.
    let outside = |edge: f64, from: f64, to: f64| {
        [(edge + from).min(edge + to), (edge + from).max(edge + to)]
    };
    let sides = |from, to| {
        (outside(LIFT_X[1], from, to), outside(LIFT_Z[0], -from, -to), outside(LIFT_Z[1], from, to))
    };
    let ((east, north, south), top) = (sides(0.03, 0.13), PARAPET + 0.2);
    map.add([north, south].map(|z| Brush::block(east, [0.0, top], z, "teal")));
    for y in [2.6, 4.9, top].map(|y| [y - 0.1, y]) {
        let (x, z) = ([LIFT_X[0], east[0]], [north[1], south[0]]);
        map.add([(x, north), (x, south), (east, z)].map(|(x, z)| Brush::block(x, y, z, "teal")));
    }
    // Glass alone would be an unseen wall, so it has a plinth, rails and glazing bars just outside.
    let (east, north, south) = sides(0.02, 0.06);
    for y in [
        [0.0, 0.3],
        [0.95, 1.02],
        [1.6, 1.65],
        [3.7, 3.75],
        [ROOF - 0.15, ROOF + 0.15],
        [6.7, 6.75],
    ] {
        let walls = [(LIFT_X, north), (east, LIFT_Z)]
            .into_iter()
            .chain((y[0] > 2.5).then_some((LIFT_X, south)));
        map.decorate(walls.map(|(x, z)| Brush::block(x, y, z, "teal")));
    }
    for share in [1.0 / 3.0, 2.0 / 3.0] {
        let [x, z] =
            [LIFT_X, LIFT_Z].map(|span| around(span[0] + share * (span[1] - span[0]), 0.05));
        let bars = [(x, 0.0, north), (x, 2.6, south), (east, 0.0, z)];
        map.decorate(bars.map(|(x, bottom, z)| Brush::block(x, [bottom, top], z, "teal")));
    }
    let (east, north, south) = sides(0.0, 0.02);
    let panes = [(LIFT_X, 0.0, north), (LIFT_X, 2.5, south), (east, 0.0, LIFT_Z)];
    map.add(panes.map(|(x, bottom, z)| Brush::block(x, [bottom, top], z, "glass")));
}

/// Quake's `func_plat` cannot be called from above, so the platform is a door that opens upwards.
/// The gate on the roof has the same name and takes the same time, so it is only open while the
/// platform is there.
fn machinery(map: &mut Map) {
    let mut rising = |brushes: Vec<Brush>, height: f64, rise: f64| {
        let [lip, speed] =
            [height - rise, rise / LIFT_TIME].map(|metres| (metres * UNITS_PER_METRE).to_string());
        let keys = [("classname", "func_door"), ("targetname", "lift"), ("angle", "-1")];
        map.entity(&[keys, [("lip", &lip), ("speed", &speed), ("wait", "2.5")]].concat(), brushes);
    };
    let platform = Brush::block(LIFT_X, [0.0, PLATFORM], LIFT_Z, "iron").topped("deck");
    rising(vec![platform], PLATFORM, ROOF - PLATFORM);
    let (x, [low, high]) = ([7.0625, 7.125], [ROOF + 0.5, ROOF + GATE_TOP]);
    let rails = [[low, low + 0.0625], [high - 0.0625, high]];
    let mut gate = Vec::from(rails.map(|y| Brush::block(x, y, LIFT_Z, "crimson")));
    gate.extend((1..8).map(|bar| {
        let z = around(LIFT_Z[0] + 0.25 * f64::from(bar), 0.03125);
        Brush::block([7.078125, 7.109375], [rails[0][1], rails[1][0]], z, "china")
    }));
    // It stands on two rams, which sink into the parapet.
    let rams = [[LIFT_Z[0] - 0.0625, LIFT_Z[0]], [LIFT_Z[1], LIFT_Z[1] + 0.0625]];
    gate.extend(rams.map(|z| Brush::block(x, [high - RAM, high], z, "steel")));
    rising(gate, RAM, GATE_RISE);
    let landing = [5.75, 6.9];
    map.decorate([Brush::block(landing, [ROOF, ROOF + 0.012], LIFT_Z, "crimson")]);
    let caller = [("classname", "trigger_multiple"), ("target", "lift")];
    map.entity(&caller, vec![Brush::block(landing, [ROOF, PARAPET], LIFT_Z, "trigger")]);
    // The delay leaves time to step off after the ride down.
    let [x, z] = [LIFT_X, LIFT_Z].map(|span| [span[0] + 0.5, span[1] - 0.5]);
    let aboard = Brush::block(x, [PLATFORM, PLATFORM + 0.0625], z, "trigger");
    map.entity(&[caller[0], caller[1], ("delay", "1.5")], vec![aboard]);
}
