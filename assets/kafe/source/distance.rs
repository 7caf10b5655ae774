//! What is seen from the roof: the rest of the town, fields and hills.
//!
//! None of it can be reached. Its shading is painted, so it takes none of the lightmap from the café.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

use crate::map::{Brush, Map};

const MIDDLE: DVec2 = dvec2(3.0, 4.5);
const GROUND: f64 = -0.5;
const HORIZON: f64 = 96.0;
const GOLDEN_TURN: f64 = 2.399_963;

pub fn build(map: &mut Map) {
    let [west, east, north, south] = [-12.0, 17.25, -6.5, 16.0];
    let far = [-HORIZON, HORIZON];
    let fields = [
        (far, [-HORIZON, north]),
        (far, [south, HORIZON]),
        ([-HORIZON, west], [north, south]),
        ([east, HORIZON], [north, south]),
    ];
    map.decorate(
        fields.map(|(x, z)| {
            Brush::block(x, [GROUND - 0.5, GROUND], z, "skip").topped("far_field_glow")
        }),
    );
    // A sunflower's spiral spreads things evenly, with no rows.
    for number in 0..70_u32 {
        let radius = (28.0_f64.powi(2) + f64::from(number) * 46.0).sqrt();
        let place = (MIDDLE + DVec2::from_angle(f64::from(number) * GOLDEN_TURN) * radius).round();
        if number % 5 < 3 { house(map, place, number) } else { tree(map, place, number) }
    }
    for number in 0..14_u32 {
        let place =
            MIDDLE + DVec2::from_angle(f64::from(number) * std::f64::consts::TAU / 14.0) * HORIZON;
        let (top, texture) = (
            9.0 + f64::from(number * 5 % 7),
            ["far_hill_glow", "far_ridge_glow"][number as usize % 2],
        );
        let slopes = [([30.0, 15.0], [GROUND, 0.7 * top]), ([15.0, 4.0], [0.7 * top, top])];
        map.decorate(slopes.map(|(radii, y)| Brush::round(place.round(), radii, y, 7, texture)));
    }
}

fn house(map: &mut Map, place: DVec2, number: u32) {
    let (half, top) = (dvec2(4.0, 3.0), [3.0, 6.0, 3.0, 6.0, 9.0, 3.0, 6.0][number as usize % 7]);
    let ring = |half: DVec2, y| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, z)| dvec3(x * half.x, y, z * half.y))
    };
    let (at, degrees) =
        ((place / 2.0).round().extend(0.0).xzy() * 2.0, f64::from(number % 2) * 90.0);
    let walls =
        Brush::between(&ring(half, GROUND), &ring(half, top), "far_shade_glow").placed(at, degrees);
    let roof = Brush::between(
        &ring(half + 0.4, top),
        &ring(dvec2(2.0, 0.05), top + 2.2),
        "far_eaves_glow",
    )
    .placed(at, degrees);
    let sunny = ["far_sand_glow", "far_rose_glow"][number as usize / 2 % 2];
    map.decorate([
        walls.facing(DVec3::Z, sunny),
        roof.facing(dvec3(0.3, 0.6, 0.74), "far_roof_glow"),
    ]);
}

fn tree(map: &mut Map, place: DVec2, number: u32) {
    let size = 2.2 + 0.4 * f64::from(number % 3);
    let bands = [([0.5, 1.0], [-0.2, 0.8]), ([1.0, 0.85], [0.8, 1.9]), ([0.85, 0.2], [1.9, 2.7])];
    map.decorate(bands.map(|(radii, y): ([f64; 2], [f64; 2])| {
        let band = Brush::round(
            place,
            radii.map(|it| it * size),
            y.map(|it| it * size),
            6,
            "far_wood_glow",
        );
        band.facing(dvec3(0.45, 0.5, 0.74), "far_field_glow")
    }));
}
