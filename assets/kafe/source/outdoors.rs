//! The street, the garden, the roof terrace, and the fence that keeps everyone in the world.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

use crate::building::{BASE, ROOF};
use crate::furniture::{foliage, parasol, plant, sofa, table};
use crate::map::{Brush, Map, Span, around};
use crate::stairs::railing;

const WORLD_X: Span = [-11.0, 17.0];
const WORLD_Z: Span = [-6.25, 15.0];
const FRONT: f64 = 5.25;
const KERB: f64 = 0.15;
const LAWN_X: Span = [9.75, WORLD_X[1]];
const RAMP_WEST: f64 = 15.0;
/// Higher than a jump from anything on the roof.
const FENCE_TOP: f64 = 11.5;

pub fn build(map: &mut Map) {
    street(map);
    neighbours(map);
    garden(map);
    deck(map);
    terrace(map);
}

fn street(map: &mut Map) {
    for (z, top, texture) in [
        ([FRONT, 8.75], 0.0, "paving"),
        ([8.75, 9.0], 0.0, "stone"),
        ([9.0, 13.25], -KERB, "asphalt"),
        ([13.25, 13.5], 0.0, "stone"),
        ([13.5, WORLD_Z[1]], 0.0, "paving"),
    ] {
        map.add([Brush::block(WORLD_X, [BASE, top], z, "stone").topped(texture)]);
    }
    map.decorate((0..5).map(|stripe| {
        Brush::block(
            [-1.3, 1.3],
            [-KERB, 0.006 - KERB],
            around(9.55 + f64::from(stripe) * 0.79, 0.42),
            "china",
        )
    }));
    [-5.0, 3.0, 5.6].into_iter().for_each(|x| table(map, dvec3(x, 0.0, 6.6), &[90.0, 270.0]));
    [-1.5, 1.5].into_iter().for_each(|x| plant(map, dvec3(x, 0.0, 5.6)));
    for at in [dvec2(-8.0, 8.4), dvec2(9.0, 8.4), dvec2(3.0, 13.9)] {
        map.add([
            Brush::round(at, [0.11, 0.06], [0.0, 0.8], 8, "iron"),
            Brush::round(at, [0.05, 0.04], [0.8, 3.2], 6, "iron"),
        ]);
        map.decorate([
            Brush::round(at, [0.11, 0.2], [3.2, 3.6], 4, "lamp_glow"),
            Brush::round(at, [0.27, 0.03], [3.6, 3.8], 4, "iron"),
        ]);
    }
}

fn neighbours(map: &mut Map) {
    let houses = [
        ([-12.0, -7.25], [WORLD_Z[0], FRONT], 9.0, "facade_rose"),
        ([-12.0, WORLD_X[0]], [FRONT, WORLD_Z[1]], 6.0, "facade_sand"),
        ([WORLD_X[1], 18.0], [FRONT, WORLD_Z[1]], 6.0, "facade_blue"),
        ([-12.0, -4.0], [WORLD_Z[1], 16.0], 6.0, "facade_blue"),
        ([-4.0, 4.0], [WORLD_Z[1], 16.0], 3.0, "facade_sand"),
        ([4.0, 12.0], [WORLD_Z[1], 16.0], 6.0, "facade_rose"),
        ([12.0, 18.0], [WORLD_Z[1], 16.0], 3.0, "facade_sand"),
    ];
    for (x, z, top, texture) in houses {
        map.block(x, [BASE, top], z, texture);
        map.block(x, [top, FENCE_TOP], z, "clip");
        let (x, z) = ([x[0] - 0.15, x[1] + 0.15], [z[0] - 0.15, z[1] + 0.15]);
        let ring = |inset: f64, y| {
            [
                (x[0] + inset, z[0] + inset),
                (x[1] - inset, z[0] + inset),
                (x[1] - inset, z[1] - inset),
                (x[0] + inset, z[1] - inset),
            ]
            .map(|(x, z)| dvec3(x, y, z))
        };
        map.decorate([Brush::between(&ring(0.0, top), &ring(0.6, top + 0.7), "terracotta")]);
    }
    let north = [WORLD_Z[0] - 0.25, WORLD_Z[0]];
    for (x, z) in [([7.25, 17.25], north), ([WORLD_X[1], 17.25], [WORLD_Z[0], FRONT])] {
        map.add([
            Brush::block(x, [BASE, 2.25], z, "brick").topped("stone"),
            Brush::block(x, [2.25, FENCE_TOP], z, "clip"),
        ]);
    }
    map.block([-7.25, 7.25], [ROOF, FENCE_TOP], north, "clip");
}

/// The lawn's height, which comes down to the path, the pavement and the ramp.
fn lawn(at: DVec2) -> f64 {
    let from_edge =
        (at.x - LAWN_X[0]).min(FRONT - at.y).min(RAMP_WEST - 0.5 - at.x).clamp(0.0, 1.5) / 1.5;
    let height = from_edge
        * (0.2
            + 0.15 * (at.x * 1.5).sin() * (at.y * 1.2).cos()
            + 0.07 * (at.x * 2.9 + at.y * 2.3).sin());
    (height * 64.0).round() / 64.0
}

fn garden(map: &mut Map) {
    const COLUMNS: u32 = 6;
    const ROWS: u32 = 10;
    map.add([
        Brush::block([7.25, LAWN_X[0]], [BASE, 0.0], [WORLD_Z[0], FRONT], "stone").topped("paving")
    ]);
    let (corner, size) =
        (dvec2(LAWN_X[0], WORLD_Z[0]), dvec2(LAWN_X[1] - LAWN_X[0], FRONT - WORLD_Z[0]));
    for (i, k) in (0..COLUMNS).flat_map(|i| (0..ROWS).map(move |k| (i, k))) {
        for half in [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]] {
            let share = |(di, dk)| {
                dvec2(f64::from(i + di) / f64::from(COLUMNS), f64::from(k + dk) / f64::from(ROWS))
            };
            let plan = half.map(|step| ((corner + size * share(step)) * 32.0).round() / 32.0);
            let ring = |height: fn(DVec2) -> f64| plan.map(|at| at.extend(height(at)).xzy());
            map.add([Brush::between(&ring(|_| BASE), &ring(lawn), "skip").topped("grass")]);
        }
    }
    for (at, height) in [(dvec2(12.0, 2.6), 3.4), (dvec2(11.0, -4.6), 4.0)] {
        map.add([Brush::round(at, [0.22, 0.13], [-0.2, height], 7, "bark")]);
        let crown = [
            (dvec3(0.0, 0.7, 0.0), 1.3),
            (dvec3(0.9, 0.1, 0.4), 0.9),
            (dvec3(-0.8, 0.0, -0.3), 0.95),
            (dvec3(-0.1, -0.1, 0.9), 0.75),
        ];
        map.decorate(
            crown
                .into_iter()
                .flat_map(|(offset, radius)| foliage(at.extend(height).xzy() + offset, radius)),
        );
    }
    map.block([10.5, 14.25], [0.0, 0.9], [4.5, 5.15], "leaves");
}

/// A raised deck in the garden's corner, with a ramp up to it.
fn deck(map: &mut Map) {
    const TOP: f64 = 1.125;
    let (x, z) = ([13.0, WORLD_X[1]], [WORLD_Z[0], -2.5]);
    map.add([Brush::block(x, [-0.2, TOP], z, "walnut").topped("deck")]);
    let plan = [(RAMP_WEST, z[1], TOP), (x[1], z[1], TOP), (x[1], 4.5, 0.0), (RAMP_WEST, 4.5, 0.0)];
    map.add([Brush::between(
        &plan.map(|(x, z, _)| dvec3(x, -0.2, z)),
        &plan.map(|(x, z, y)| dvec3(x, y, z)),
        "stone",
    )
    .topped("paving")]);
    railing(
        map,
        &[(13.05, TOP, z[0] + 0.05), (13.05, TOP, -2.55), (15.05, TOP, -2.55), (15.05, 0.4, 2.0)]
            .map(DVec3::from),
        0.8,
    );
    table(map, dvec3(14.8, TOP, -4.7), &[70.0, 250.0]);
    parasol(map, dvec3(14.8, TOP, -4.7), "china");
}

fn terrace(map: &mut Map) {
    for (x, z, cover) in [(-4.3, 2.6, "crimson"), (0.6, 2.9, "china"), (4.6, 2.6, "teal")] {
        table(map, dvec3(x, ROOF, z), &[20.0, 140.0, 260.0]);
        parasol(map, dvec3(x, ROOF, z), cover);
    }
    sofa(map, dvec3(-6.5, ROOF, -1.5), 90.0, "teal");
    [(-6.5, 4.5), (6.5, 4.5), (6.5, -5.5), (-6.5, -5.5), (3.2, -4.2)]
        .into_iter()
        .for_each(|(x, z)| plant(map, dvec3(x, ROOF, z)));
}
