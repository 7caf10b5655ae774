//! Pieces that stand in several places. Each is built at the origin, with its front to the south.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};

use crate::map::{Brush, Map, around};

const TABLE_HEIGHT: f64 = 0.75;

fn round(radii: [f64; 2], y: [f64; 2], sides: u32, texture: &'static str) -> Brush {
    Brush::round(DVec2::ZERO, radii, y, sides, texture)
}

fn at<const N: usize>(place: DVec3, degrees: f64, brushes: [Brush; N]) -> [Brush; N] {
    brushes.map(|brush| brush.placed(place, degrees))
}

/// A round table, with a chair and a cup at each of these bearings.
pub fn table(map: &mut Map, place: DVec3, bearings: &[f64]) {
    let top =
        round([0.46, 0.46], [TABLE_HEIGHT - 0.04, TABLE_HEIGHT], 16, "walnut").topped("marble");
    map.add(at(
        place,
        0.0,
        [
            round([0.26, 0.05], [0.0, 0.06], 8, "iron"),
            round([0.035, 0.035], [0.05, TABLE_HEIGHT - 0.04], 6, "iron"),
            top,
        ],
    ));
    for (number, &degrees) in bearings.iter().enumerate() {
        let outward = DVec3::NEG_Z.rotate_y(degrees.to_radians());
        chair(
            map,
            place + outward * 0.72,
            degrees,
            if number % 2 == 0 { "teal" } else { "crimson" },
        );
        cup(map, place + outward * 0.26 + DVec3::Y * TABLE_HEIGHT);
    }
}

fn chair(map: &mut Map, place: DVec3, degrees: f64, cover: &'static str) {
    let leg = |x, z, top| Brush::block(around(x, 0.04), [0.0, top], around(z, 0.04), "walnut");
    let seat = Brush::block(around(0.0, 0.44), [0.42, 0.47], around(0.0, 0.44), cover);
    let back = Brush::block(around(0.0, 0.32), [0.66, 0.88], around(-0.18, 0.03), cover);
    map.add(at(
        place,
        degrees,
        [
            leg(-0.18, 0.18, 0.42),
            leg(0.18, 0.18, 0.42),
            leg(-0.18, -0.18, 0.9),
            leg(0.18, -0.18, 0.9),
            seat,
            back,
        ],
    ));
}

pub fn stool(map: &mut Map, place: DVec3) {
    let seat = round([0.17, 0.19], [0.62, 0.69], 10, "crimson");
    map.add(at(
        place,
        0.0,
        [
            round([0.18, 0.04], [0.0, 0.05], 8, "steel"),
            round([0.025, 0.025], [0.04, 0.62], 6, "steel"),
            seat,
        ],
    ));
}

pub fn cup(map: &mut Map, place: DVec3) {
    map.decorate(at(
        place,
        0.0,
        [
            round([0.05, 0.075], [0.0, 0.012], 6, "china"),
            round([0.03, 0.048], [0.012, 0.08], 6, "china").topped("walnut"),
        ],
    ));
}

pub fn sofa(map: &mut Map, place: DVec3, degrees: f64, cover: &'static str) {
    let arm = |x| Brush::block(around(x, 0.18), [0.0, 0.62], [-0.42, 0.42], cover);
    let cushion = |x| Brush::block(around(x, 0.88), [0.3, 0.46], [-0.22, 0.44], cover);
    let frame = Brush::block([-0.9, 0.9], [0.0, 0.3], [-0.22, 0.4], "walnut");
    let back = Brush::block([-0.9, 0.9], [0.0, 0.9], [-0.42, -0.22], cover);
    map.add(at(
        place,
        degrees,
        [frame, back, cushion(-0.45), cushion(0.45), arm(-0.99), arm(0.99)],
    ));
}

/// A ball of leaves.
pub fn foliage(centre: DVec3, radius: f64) -> [Brush; 3] {
    let band = |radii: [f64; 2], y: [f64; 2]| {
        round(radii.map(|share| share * radius), y.map(|share| share * radius), 7, "leaves")
    };
    at(
        centre,
        centre.x * 100.0,
        [
            band([0.5, 0.95], [-0.85, -0.35]),
            band([0.95, 0.9], [-0.35, 0.4]),
            band([0.9, 0.35], [0.4, 0.9]),
        ],
    )
}

fn pot(map: &mut Map, place: DVec3) {
    map.add(at(place, 0.0, [round([0.17, 0.25], [0.0, 0.48], 8, "terracotta").topped("bark")]));
}

pub fn bush(map: &mut Map, place: DVec3) {
    pot(map, place);
    map.decorate(foliage(place + DVec3::Y * 0.56, 0.2));
}

pub fn plant(map: &mut Map, place: DVec3) {
    pot(map, place);
    map.decorate(at(place, 0.0, [round([0.03, 0.02], [0.48, 1.1], 5, "bark")]));
    map.decorate(
        [(dvec3(0.0, 1.3, 0.0), 0.34), (dvec3(0.16, 0.98, 0.08), 0.22)]
            .into_iter()
            .flat_map(|(lift, radius)| foliage(place + lift, radius)),
    );
}

/// A shade hanging from `ceiling`, with its bulb at `place`.
pub fn pendant(map: &mut Map, place: DVec3, ceiling: f64, strength: f64) {
    let cord = round([0.008, 0.008], [0.2, ceiling - place.y], 4, "iron");
    map.decorate(at(place, 0.0, [cord, round([0.2, 0.06], [0.0, 0.22], 8, "lamp_glow")]));
    map.light(place - DVec3::Y * 0.1, strength, 4.6);
}

/// A lamp on a wall, whose face looks along `degrees` as furniture does.
pub fn sconce(map: &mut Map, place: DVec3, degrees: f64) {
    let shade = Brush::round(DVec2::new(0.0, 0.13), [0.07, 0.11], [0.0, 0.2], 6, "lamp_glow");
    map.decorate(at(
        place,
        degrees,
        [shade, Brush::block(around(0.0, 0.04), [-0.05, 0.0], [0.0, 0.15], "iron")],
    ));
    map.light(place + dvec3(0.0, 0.1, 0.3).rotate_y(degrees.to_radians()), 110.0, 3.2);
}

/// A framed picture of `size` metres on a wall, centred on `place`.
pub fn picture(map: &mut Map, place: DVec3, degrees: f64, size: DVec2, texture: &'static str) {
    let board = |margin: f64, depth| {
        Brush::block(
            around(0.0, size.x + margin),
            around(0.0, size.y + margin),
            [0.0, depth],
            "walnut",
        )
    };
    map.decorate(at(
        place,
        degrees,
        [board(0.12, 0.03), board(0.0, 0.04).showing(DVec3::Z, texture, [384, 256])],
    ));
}

pub fn parasol(map: &mut Map, place: DVec3, cover: &'static str) {
    map.decorate([Brush::round(
        place.xz(),
        [0.02, 0.02],
        [place.y + TABLE_HEIGHT, place.y + 2.5],
        5,
        "oak",
    )]);
    map.add(at(place, 0.0, [round([1.25, 0.04], [2.5, 2.9], 8, cover)]));
}
