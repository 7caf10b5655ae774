//! The way up: the spiral, the mezzanine, the bridge, the gallery and the stairs to the roof.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles, dvec2, dvec3};

use crate::building::{HALL_Z, ROOF, SLAB, STAIRWELL_X, STAIRWELL_Z, UPSTAIRS};
use crate::map::{Brush, Map, around};

pub const SPIRAL: DVec2 = dvec2(-5.125, 2.875);
const SPIRAL_RADIUS: f64 = 1.75;
const MEZZANINE_EDGE: f64 = SPIRAL.x + SPIRAL_RADIUS;
const BRIDGE_Z: [f64; 2] = [-1.625, -0.125];
const RISERS: u32 = 16;
const RISE: f64 = UPSTAIRS / RISERS as f64;
const TREAD_DEGREES: f64 = 270.0 / (RISERS - 1) as f64;
const RAIL: f64 = 0.95;

/// A point `degrees` up the spiral, which starts north of its pole and turns anticlockwise.
pub fn on_spiral(degrees: f64, radius: f64) -> DVec2 {
    SPIRAL - DVec2::from_angle(degrees.to_radians()).yx() * radius
}

pub fn build(map: &mut Map) {
    spiral(map);
    upper_floor(map);
    roof_stairs(map);
}

fn spiral(map: &mut Map) {
    map.add([Brush::round(SPIRAL, [0.12, 0.12], [0.0, UPSTAIRS + 1.1], 10, "iron")]);
    let mut rail = Vec::new();
    for tread in 0..RISERS - 1 {
        let (from, top) = (f64::from(tread) * TREAD_DEGREES, f64::from(tread + 1) * RISE);
        let plan = [
            (from - 12.0, 0.1),
            (from - 1.5, SPIRAL_RADIUS),
            (from + TREAD_DEGREES, SPIRAL_RADIUS),
            (from + TREAD_DEGREES + 12.0, 0.1),
        ];
        map.add([Brush::prism(
            &plan.map(|(degrees, radius)| on_spiral(degrees, radius)),
            [top - 0.07, top],
            "walnut",
        )
        .topped("oak")]);
        rail.push(on_spiral(from + TREAD_DEGREES / 2.0, SPIRAL_RADIUS - 0.07).extend(top).xzy());
    }
    rail.push(dvec3(MEZZANINE_EDGE - 0.05, UPSTAIRS, SPIRAL.y - 0.2));
    railing(map, &rail, 1.0);
    // Without this pier, whoever jumps the rail lands in a corner that cannot be left.
    map.block([-7.0, -6.2], [0.0, ROOF - SLAB], [4.45, HALL_Z[1]], "plaster");
}

fn upper_floor(map: &mut Map) {
    let north_of_spiral = SPIRAL.y - SPIRAL_RADIUS - 0.125;
    let decks = [
        ([-7.0, MEZZANINE_EDGE], [HALL_Z[0], north_of_spiral]),
        ([SPIRAL.x, MEZZANINE_EDGE], [north_of_spiral, SPIRAL.y]),
        ([MEZZANINE_EDGE, 2.5], BRIDGE_Z),
        ([2.5, 7.0], [HALL_Z[0], BRIDGE_Z[1]]),
    ];
    map.add(decks.map(|(x, z)| {
        Brush::block(x, [UPSTAIRS - SLAB, UPSTAIRS], z, "walnut")
            .topped("parquet")
            .facing(DVec3::NEG_Y, "ceiling")
    }));
    for (x, z) in [(MEZZANINE_EDGE - 0.125, -0.25), (2.625, -0.25)] {
        map.block(around(x, 0.2), [0.0, UPSTAIRS - SLAB], around(z, 0.2), "walnut");
    }
    let (west, north, south) = (MEZZANINE_EDGE - 0.05, BRIDGE_Z[0] + 0.05, BRIDGE_Z[1] - 0.05);
    let runs: [&[(f64, f64)]; 3] = [
        &[(west, SPIRAL.y - 0.2), (west, south), (6.95, south)],
        &[(west, -5.95), (west, north), (2.55, north), (2.55, STAIRWELL_Z[1])],
        &[
            (-6.95, north_of_spiral - 0.05),
            (SPIRAL.x + 0.05, north_of_spiral - 0.05),
            (SPIRAL.x + 0.05, SPIRAL.y - 0.3),
        ],
    ];
    for run in runs {
        railing(map, &Vec::from_iter(run.iter().map(|&(x, z)| dvec3(x, UPSTAIRS, z))), 0.6);
    }
}

fn roof_stairs(map: &mut Map) {
    let going = (STAIRWELL_X[1] - STAIRWELL_X[0]) / f64::from(RISERS - 1);
    for tread in 0..RISERS - 1 {
        let (east, top) =
            (STAIRWELL_X[1] - f64::from(tread) * going, UPSTAIRS + f64::from(tread + 1) * RISE);
        map.add([Brush::block(
            [east - going, east],
            [top - RISE - 0.12, top],
            STAIRWELL_Z,
            "walnut",
        )
        .topped("oak")]);
    }
    let (edge, rim) = (STAIRWELL_Z[1] - 0.04, STAIRWELL_Z[1] + 0.05);
    railing(
        map,
        &[
            dvec3(STAIRWELL_X[1] - 0.1, UPSTAIRS + 0.1, edge),
            dvec3(STAIRWELL_X[0] + 0.1, ROOF - 0.2, edge),
        ],
        0.6,
    );
    railing(
        map,
        &[(STAIRWELL_X[0], rim), (STAIRWELL_X[1] + 0.05, rim), (STAIRWELL_X[1] + 0.05, -5.95)]
            .map(|(x, z)| dvec3(x, ROOF, z)),
        0.6,
    );
}

/// A handrail over the floor points of `run`, with a lower rail and posts at most `gap` apart.
pub fn railing(map: &mut Map, run: &[DVec3], gap: f64) {
    let mut posts = vec![run[0]];
    for pair in run.windows(2) {
        let rail = |height: f64, width, depth, texture| {
            Brush::bar(
                pair[0] + DVec3::Y * height,
                pair[1] + DVec3::Y * height,
                width,
                depth,
                texture,
            )
        };
        map.add([rail(RAIL, 0.07, 0.05, "oak"), rail(RAIL / 2.0, 0.02, 0.025, "iron")]);
        let count = (pair[0].distance(pair[1]) / gap).ceil();
        posts.extend((1..=count as u32).map(|post| pair[0].lerp(pair[1], f64::from(post) / count)));
    }
    map.add(posts.iter().map(|post| {
        Brush::block(
            around(post.x, 0.03),
            [post.y, post.y + RAIL - 0.03],
            around(post.z, 0.03),
            "iron",
        )
    }));
}
