//! What stands in the hall, the kitchen and upstairs.

use glam::{DVec3, dvec2, dvec3};

use crate::building::{ROOF, SLAB, UPSTAIRS};
use crate::furniture::{bush, cup, pendant, picture, plant, sconce, sofa, stool, table};
use crate::map::{Brush, Map, Span, around};

/// The line of the kitchen's partition. The floor runs on under it, so the classic walker misses it.
pub const PARTITION_Z: f64 = -2.0;
const PARTITION: f64 = 0.06;
const UNDER_DECK: f64 = UPSTAIRS - SLAB;
const CEILING: f64 = ROOF - SLAB;
/// The low way from behind the bar into the kitchen, which only a crouched body passes.
const HATCH_Z: Span = [-4.0, -2.875];
const HATCH_TOP: f64 = 1.25;
const WORKTOP: f64 = 0.95;

pub fn build(map: &mut Map) {
    counter(map);
    back_bar(map);
    kitchen(map);
    seating(map);
    lamps_and_pictures(map);
}

fn counter(map: &mut Map) {
    map.block([-2.5, 1.5], [0.0, WORKTOP - 0.05], [-3.9, -3.3], "panelling");
    map.block([-2.6, 1.6], [WORKTOP - 0.05, WORKTOP], [-3.95, -3.15], "marble");
    for x in [-2.0, -1.0, 0.0, 1.0] {
        stool(map, dvec3(x, 0.0, -2.75));
    }
    [-1.9, 0.1].into_iter().for_each(|x| cup(map, dvec3(x, WORKTOP, -3.35)));
    map.decorate([
        Brush::block([0.6, 1.45], [WORKTOP + 0.002, WORKTOP + 0.34], [-3.8, -3.35], "glass"),
        Brush::round(dvec2(0.83, -3.57), [0.15, 0.15], [WORKTOP, WORKTOP + 0.13], 10, "cake")
            .topped("crimson"),
        Brush::round(dvec2(1.22, -3.57), [0.14, 0.14], [WORKTOP, WORKTOP + 0.19], 10, "cake")
            .topped("china"),
    ]);
}

fn back_bar(map: &mut Map) {
    map.add([
        Brush::block([-3.2, 2.45], [0.0, WORKTOP], [-6.0, -5.35], "panelling").topped("marble")
    ]);
    map.decorate([Brush::block([-3.2, 2.45], [WORKTOP, 1.55], [-6.0, -5.98], "tiles")]);
    picture(map, dvec3(-0.4, 2.25, -6.0), 0.0, dvec2(1.8, 1.2), "menu");
    coffee_machine(map, dvec3(-2.1, WORKTOP, -5.7));
    for (y, x) in [(1.7, [0.8, 2.3]), (2.15, [0.8, 2.3]), (1.95, [-3.1, -1.6])] {
        map.decorate([Brush::block(x, [y - 0.04, y], [-6.0, -5.75], "oak")]);
        for (place, texture) in
            (0..).zip(["china", "teal", "china", "terracotta", "crimson", "china"])
        {
            let height = 0.1 + 0.05 * f64::from((place * 5 + (y * 10.0) as i32) % 4);
            map.decorate([Brush::round(
                dvec2(x[0] + 0.15 + f64::from(place) * 0.24, -5.87),
                [0.055, 0.06],
                [y, y + height],
                6,
                texture,
            )]);
        }
    }
}

fn coffee_machine(map: &mut Map, place: DVec3) {
    let mut parts = vec![
        Brush::block([-0.45, 0.45], [0.0, 0.06], [-0.25, 0.28], "steel"),
        Brush::block([-0.45, 0.45], [0.06, 0.32], [-0.25, 0.02], "steel"),
        Brush::block([-0.47, 0.47], [0.32, 0.55], [-0.26, 0.22], "crimson").topped("steel"),
        Brush::round(dvec2(0.75, 0.0), [0.11, 0.09], [0.0, 0.36], 6, "iron"),
        Brush::round(dvec2(0.75, 0.0), [0.05, 0.13], [0.36, 0.58], 6, "walnut"),
    ];
    for x in [-0.22, 0.22] {
        parts.push(Brush::round(dvec2(x, 0.13), [0.045, 0.055], [0.22, 0.32], 6, "iron"));
        parts.push(Brush::block(around(x, 0.03), [0.23, 0.26], [0.15, 0.34], "iron"));
        parts.push(Brush::block(around(x, 0.08), [0.4, 0.48], [0.22, 0.23], "china"));
        cup(map, place + dvec3(x, 0.06, 0.13));
        cup(map, place + dvec3(x, 0.55, 0.0));
    }
    map.decorate(parts.into_iter().map(|part| part.placed(place, 0.0)));
}

fn kitchen(map: &mut Map) {
    let (doorway, z) = ([5.0, 6.125], around(PARTITION_Z, PARTITION));
    let west = [2.5, 2.5 + PARTITION];
    let screens = [
        ([2.5, doorway[0]], [0.0, UNDER_DECK], z),
        (doorway, [2.125, UNDER_DECK], z),
        ([doorway[1], 7.0], [0.0, UNDER_DECK], z),
        (west, [0.0, UNDER_DECK], [-6.0, HATCH_Z[0]]),
        (west, [HATCH_TOP, UNDER_DECK], HATCH_Z),
        (west, [0.0, UNDER_DECK], [HATCH_Z[1], z[0]]),
    ];
    map.add(screens.map(|(x, y, z)| {
        Brush::block(x, y, z, "teal").facing(DVec3::NEG_Z, "tiles").facing(DVec3::X, "tiles")
    }));
    let trim = |x, y| Brush::block(x, y, around(PARTITION_Z, 0.1), "oak");
    map.decorate([
        trim([4.92, 5.01], [0.0, 2.115]),
        trim([6.115, 6.205], [0.0, 2.115]),
        trim([4.92, 6.205], [2.115, 2.205]),
    ]);
    let frame = |y, z| Brush::block([2.47, 2.59], y, z, "oak");
    map.decorate(HATCH_Z.map(|z| frame([0.0, HATCH_TOP - 0.01], around(z, 0.09))));
    map.decorate([frame(
        [HATCH_TOP - 0.01, HATCH_TOP + 0.08],
        [HATCH_Z[0] - 0.045, HATCH_Z[1] + 0.045],
    )]);
    for (x, degrees) in [(west[0], 270.0), (west[1], 90.0)] {
        let place = dvec3(x, HATCH_TOP + 0.48, HATCH_Z[0].midpoint(HATCH_Z[1]));
        picture(map, place, degrees, dvec2(0.75, 0.5), "hatch");
    }
    map.block([3.5, 7.0], [0.0, 0.9], [-6.0, -5.3], "steel");
    map.block([6.35, 7.0], [0.0, 0.85], [-5.3, -3.2], "steel");
    map.block([2.6, 3.45], [0.0, 1.9], [-6.0, -5.25], "china");
    map.decorate([
        Brush::block([4.2, 5.4], [0.9, 0.92], [-5.9, -5.35], "iron"),
        Brush::block([4.1, 5.5], [1.9, UNDER_DECK], [-6.0, -5.4], "steel"),
    ]);
    map.decorate([(4.5, 0.2, "terracotta"), (5.1, 0.12, "steel")].map(|(x, height, texture)| {
        Brush::round(dvec2(x, -5.6), [0.16, 0.17], [0.92, 0.92 + height], 8, texture)
    }));
}

fn seating(map: &mut Map) {
    let tables: [(DVec3, &[f64]); 7] = [
        (dvec3(-1.95, 0.0, 3.3), &[30.0, 210.0]),
        (dvec3(2.5, 0.0, 1.3), &[10.0, 130.0, 250.0]),
        (dvec3(5.3, 0.0, 1.1), &[80.0, 260.0]),
        (dvec3(3.9, 0.0, 3.6), &[100.0, 280.0]),
        (dvec3(-2.1, 0.0, -0.9), &[60.0, 240.0]),
        (dvec3(-5.4, UPSTAIRS, -4.2), &[0.0, 120.0, 240.0]),
        (dvec3(5.6, UPSTAIRS, -2.6), &[0.0, 180.0]),
    ];
    tables.into_iter().for_each(|(place, bearings)| table(map, place, bearings));
    sofa(map, dvec3(-6.55, 0.0, -3.2), 90.0, "crimson");
    sofa(map, dvec3(-5.0, 0.0, -5.55), 0.0, "teal");
    sofa(map, dvec3(-6.55, UPSTAIRS, -1.2), 90.0, "teal");
    map.block([-5.5, -4.6], [0.0, 0.44], [-4.1, -3.0], "oak");
    cup(map, dvec3(-5.2, 0.44, -3.4));
    map.decorate([([-6.0, -3.9], [-4.9, -2.0]), ([-1.1, 1.1], [-1.9, 3.2])].map(|(x, z)| {
        Brush::block(x, [0.0, 0.012], z, "crimson").showing(DVec3::Y, "rug", [256, 384])
    }));
    for (x, y, z) in [
        (6.5, 0.0, 4.5),
        (1.6, 0.0, 4.55),
        (-6.5, 0.0, -5.5),
        (6.55, 0.0, -1.4),
        (6.5, UPSTAIRS, -5.5),
        (-3.9, UPSTAIRS, -5.5),
    ] {
        plant(map, dvec3(x, y, z));
    }
    // A tree here would hide the low door.
    bush(map, dvec3(2.05, 0.0, -2.2));
}

fn lamps_and_pictures(map: &mut Map) {
    [-2.0, -0.5, 1.0].into_iter().for_each(|x| pendant(map, dvec3(x, 2.75, -3.5), CEILING, 120.0));
    [(-1.8, 1.5), (2.2, 1.5), (5.0, 1.5), (-1.8, 3.75), (3.6, 3.75)]
        .into_iter()
        .for_each(|(x, z)| pendant(map, dvec3(x, 3.5, z), CEILING, 110.0));
    [(-5.1, -3.5), (-5.1, -0.6), (4.7, -3.9), (4.7, -1.0)]
        .into_iter()
        .for_each(|(x, z)| pendant(map, dvec3(x, 2.4, z), UNDER_DECK, 135.0));
    [(-5.2, -3.5), (4.8, -3.5)]
        .into_iter()
        .for_each(|(x, z)| pendant(map, dvec3(x, 5.15, z), CEILING, 140.0));
    for (x, y, z, degrees) in [
        (-7.0, 2.0, -1.4, 90.0),
        (-7.0, 4.6, 0.3, 90.0),
        (-7.0, 3.6, 3.0, 90.0),
        (-2.6, 4.3, -6.0, 0.0),
        (3.4, 4.8, -6.0, 0.0),
        (7.0, 2.0, 0.4, 270.0),
    ] {
        sconce(map, dvec3(x, y, z), degrees);
    }
    let pictures = [
        (dvec3(-7.0, 1.75, -3.2), 90.0, "picture_hills"),
        (dvec3(-5.0, 1.75, -6.0), 0.0, "picture_sea"),
        (dvec3(3.75, 1.7, PARTITION_Z + PARTITION / 2.0), 0.0, "picture_hills"),
        (dvec3(-7.0, 4.7, -1.6), 90.0, "picture_sea"),
        (dvec3(5.2, 4.6, -6.0), 0.0, "picture_sea"),
    ];
    pictures.into_iter().for_each(|(place, degrees, texture)| {
        picture(map, place, degrees, dvec2(1.2, 0.8), texture)
    });
    picture(map, dvec3(-5.2, 4.7, -6.0), 0.0, dvec2(0.9, 0.6), "clock");
}
