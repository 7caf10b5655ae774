//! The café's textures. A painter takes a place from 0 to 1 each way and gives a colour from 0 to 255.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, vec2, vec3};
use image::{DynamicImage, Rgb, RgbImage, Rgba, RgbaImage};

use crate::lettering;

const CREAM: Vec3 = vec3(244.0, 234.0, 212.0);
const HAZE: Vec3 = vec3(217.0, 230.0, 240.0);
const TEAL: Vec3 = vec3(52.0, 116.0, 118.0);
const CRIMSON: Vec3 = vec3(172.0, 58.0, 52.0);
const GOLD: Vec3 = vec3(240.0, 198.0, 110.0);
const SLATE: Vec3 = vec3(44.0, 52.0, 54.0);

pub fn all() -> Vec<(&'static str, DynamicImage)> {
    let plain = |colour: Vec3, grain: f32| paint(64, 64, |at| colour * mottle(at, 4, grain));
    let tiled = |painter: &dyn Fn(Vec2) -> Vec3| paint(256, 256, painter);
    let opaque = [
        ("asphalt", tiled(&|at| vec3(96.0, 96.0, 102.0) * mottle(at, 32, 0.12))),
        ("awning", paint(64, 64, |at| if at.x < 0.5 { CRIMSON } else { CREAM })),
        (
            "bark",
            paint(64, 64, |at| vec3(98.0, 76.0, 58.0) * (0.8 + 0.4 * noise(at, IVec2::new(16, 2)))),
        ),
        (
            "brick",
            tiled(&|at| {
                courses(
                    at,
                    IVec2::new(8, 24),
                    0.5,
                    vec3(178.0, 102.0, 78.0),
                    0.22,
                    vec3(206.0, 192.0, 174.0),
                )
            }),
        ),
        (
            "cake",
            paint(
                16,
                16,
                |at| if (at.y * 2.0).fract() < 0.3 { CREAM } else { vec3(150.0, 96.0, 56.0) },
            ),
        ),
        ("ceiling", plain(vec3(240.0, 234.0, 222.0), 0.01)),
        ("china", plain(vec3(242.0, 240.0, 234.0), 0.0)),
        ("clock", paint(384, 256, clock)),
        ("crimson", plain(CRIMSON, 0.03)),
        ("deck", tiled(&|at| boards(at, IVec2::new(1, 14), vec3(176.0, 146.0, 112.0)))),
        ("facade_blue", paint(256, 384, |at| facade(at, vec3(158.0, 184.0, 200.0)))),
        ("facade_rose", paint(256, 384, |at| facade(at, vec3(218.0, 164.0, 146.0)))),
        ("facade_sand", paint(256, 384, |at| facade(at, vec3(228.0, 204.0, 154.0)))),
        ("far_eaves_glow", plain(vec3(160.0, 112.0, 98.0), 0.02)),
        ("far_field_glow", plain(vec3(136.0, 168.0, 112.0), 0.02)),
        ("far_hill_glow", plain(vec3(150.0, 180.0, 166.0), 0.0)),
        ("far_ridge_glow", plain(vec3(168.0, 192.0, 188.0), 0.0)),
        ("far_roof_glow", plain(vec3(208.0, 138.0, 108.0), 0.02)),
        (
            "far_rose_glow",
            paint(256, 384, |at| facade(at, vec3(226.0, 170.0, 150.0)).lerp(HAZE, 0.2)),
        ),
        (
            "far_sand_glow",
            paint(256, 384, |at| facade(at, vec3(238.0, 214.0, 164.0)).lerp(HAZE, 0.2)),
        ),
        (
            "far_shade_glow",
            paint(256, 384, |at| facade(at, vec3(214.0, 200.0, 180.0)).lerp(HAZE, 0.25) * 0.78),
        ),
        ("far_wood_glow", plain(vec3(98.0, 136.0, 100.0), 0.04)),
        ("hatch", hatch()),
        (
            "grass",
            tiled(&|at| vec3(108.0, 150.0, 72.0) * mottle(at, 4, 0.12) * mottle(at, 32, 0.2)),
        ),
        ("iron", plain(vec3(54.0, 54.0, 58.0), 0.0)),
        ("lamp_glow", plain(vec3(255.0, 234.0, 184.0), 0.0)),
        (
            "leaves",
            paint(128, 128, |at| {
                vec3(50.0, 100.0, 52.0).lerp(vec3(120.0, 168.0, 80.0), noise(at, IVec2::splat(20)))
            }),
        ),
        (
            "marble",
            paint(128, 128, |at| {
                vec3(236.0, 232.0, 224.0)
                    * (0.9 + (mottle(at, 3, 1.0) - 1.0).abs().sqrt().min(0.3) / 3.0)
            }),
        ),
        ("menu", menu()),
        ("oak", paint(128, 128, |at| vec3(190.0, 140.0, 88.0) * grain(at))),
        ("panelling", tiled(&|at| TEAL * if (at.x * 16.0).fract() < 0.08 { 0.7 } else { 0.92 })),
        ("parquet", tiled(&|at| boards(at, IVec2::new(2, 12), vec3(186.0, 138.0, 92.0)))),
        (
            "paving",
            tiled(&|at| {
                courses(
                    at,
                    IVec2::new(4, 6),
                    0.5,
                    vec3(186.0, 178.0, 166.0),
                    0.1,
                    vec3(132.0, 126.0, 118.0),
                )
            }),
        ),
        (
            "picture_hills",
            paint(384, 256, |at| {
                landscape(at, vec3(250.0, 196.0, 130.0), vec3(70.0, 110.0, 70.0), 0.09)
            }),
        ),
        (
            "picture_sea",
            paint(384, 256, |at| {
                landscape(at, vec3(190.0, 220.0, 236.0), vec3(30.0, 80.0, 130.0), 0.015)
            }),
        ),
        ("plaster", plain(vec3(238.0, 224.0, 200.0), 0.012)),
        ("rug", paint(256, 384, rug)),
        ("sign", sign()),
        ("steel", plain(vec3(184.0, 190.0, 196.0), 0.02)),
        ("stone", paint(128, 128, |at| vec3(196.0, 192.0, 184.0) * mottle(at, 8, 0.08))),
        ("teal", plain(TEAL, 0.02)),
        ("terracotta", plain(vec3(188.0, 106.0, 72.0), 0.06)),
        (
            "tiles",
            tiled(&|at| {
                courses(
                    at,
                    IVec2::splat(10),
                    0.0,
                    vec3(232.0, 234.0, 228.0),
                    0.04,
                    vec3(172.0, 178.0, 176.0),
                )
            }),
        ),
        ("walnut", paint(128, 128, |at| vec3(104.0, 68.0, 46.0) * grain(at))),
    ];
    let glass = RgbaImage::from_pixel(16, 16, Rgba([200, 228, 238, 44]));
    opaque
        .into_iter()
        .map(|(name, image)| (name, image.into()))
        .chain([("glass", glass.into())])
        .collect()
}

/// Four samples a texel, which smooths drawn edges.
fn paint(width: u32, height: u32, painter: impl Fn(Vec2) -> Vec3) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let sample = |(dx, dy): (f32, f32)| {
            painter(vec2((x as f32 + dx) / width as f32, (y as f32 + dy) / height as f32))
        };
        let sum: Vec3 =
            [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].into_iter().map(sample).sum();
        Rgb((sum / 4.0).to_array().map(|channel| channel as u8))
    })
}

fn random(at: IVec2) -> f32 {
    let seed = (at.x as u32).wrapping_mul(0x9e37_79b1) ^ (at.y as u32).wrapping_mul(0x85eb_ca77);
    ((seed ^ seed >> 15).wrapping_add(1).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65_536.0
}

/// Smooth noise from 0 to 1 that repeats with the texture.
fn noise(at: Vec2, cells: IVec2) -> f32 {
    let at = at * cells.as_vec2();
    let (cell, t) = (at.floor().as_ivec2(), at.fract().map(|t| t * t * (3.0 - 2.0 * t)));
    let corner = |x, y| random((cell + IVec2::new(x, y)).rem_euclid(cells));
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * t.x;
    row(0) + (row(1) - row(0)) * t.y
}

/// A factor around 1.
fn mottle(at: Vec2, cells: i32, amount: f32) -> f32 {
    1.0 + amount
        * ([1, 2, 4]
            .into_iter()
            .map(|octave| (noise(at, IVec2::splat(cells * octave)) - 0.5) / octave as f32)
            .sum::<f32>())
}

fn grain(at: Vec2) -> f32 {
    0.9 + 0.12 * noise(at, IVec2::new(3, 48)) + 0.08 * noise(at, IVec2::new(6, 96))
}

/// Rows of units, each row slid along by `bond`, in a joint of another colour.
fn courses(at: Vec2, count: IVec2, bond: f32, colour: Vec3, variety: f32, joint: Vec3) -> Vec3 {
    let mut place = at * count.as_vec2();
    place.x += place.y.floor() * bond;
    let in_joint = (place.fract() / count.as_vec2()).min_element() < 0.005;
    let shade = 1.0 + variety * (random(place.as_ivec2().rem_euclid(count)) - 0.5);
    if in_joint { joint } else { colour * shade * mottle(at, 16, variety / 2.0) }
}

fn boards(at: Vec2, count: IVec2, colour: Vec3) -> Vec3 {
    courses(at, count, 0.37, colour, 0.16, colour * 0.66) * grain(at)
}

/// One window's worth of a house front.
fn facade(at: Vec2, colour: Vec3) -> Vec3 {
    let from_middle = (at - vec2(0.5, 0.42)).abs();
    let within = |x: f32, y: f32| from_middle.x < x && from_middle.y < y;
    if within(0.2, 0.21) && from_middle.min_element() > 0.008 {
        vec3(70.0, 92.0, 116.0).lerp(vec3(150.0, 178.0, 200.0), 1.0 - at.y * 1.5)
    } else if within(0.235, 0.235) || at.y > 0.97 {
        CREAM
    } else if within(0.37, 0.225) {
        colour * if (at.y * 48.0).fract() < 0.3 { 0.5 } else { 0.62 }
    } else {
        colour * mottle(at, 4, 0.04)
    }
}

fn landscape(at: Vec2, sky: Vec3, land: Vec3, relief: f32) -> Vec3 {
    let ridge =
        |rank: f32| 0.42 + rank * 0.13 + relief * (at.x * (5.0 + rank * 2.5) + rank * 2.1).sin();
    match (0..4).rev().map(|rank| rank as f32).find(|&rank| at.y > ridge(rank)) {
        Some(rank) => sky.lerp(land, 0.4 + rank * 0.2),
        None if ((at - vec2(0.7, 0.27)) * vec2(1.5, 1.0)).length() < 0.11 => CREAM,
        None => sky * (0.85 + at.y * 0.3),
    }
}

fn rug(at: Vec2) -> Vec3 {
    let from_edge = (at.min(1.0 - at) * vec2(1.0, 1.5)).min_element();
    let diamond = ((at * vec2(4.0, 10.0)).fract() - 0.5).abs().element_sum();
    let colour = match from_edge {
        0.03..0.045 | 0.1..0.11 => CREAM * 0.85,
        0.045..0.1 => TEAL * 0.8,
        0.11.. if (0.3..0.35).contains(&diamond) || diamond < 0.08 => GOLD * 0.8,
        _ => CRIMSON * 0.8,
    };
    colour * mottle(at, 32, 0.08)
}

fn clock(at: Vec2) -> Vec3 {
    let at = (at - 0.5) * vec2(3.0, 2.0);
    let hand = |turn: f32, length: f32| {
        at.distance(
            Vec2::from_angle(turn * TAU) * at.dot(Vec2::from_angle(turn * TAU)).clamp(0.0, length),
        ) < 0.03
    };
    let mark = at.length() > 0.68 && (at.to_angle() / TAU * 12.0 + 12.06).fract() < 0.12;
    match at.length() {
        ..0.8 if mark || hand(0.59, 0.42) || hand(0.92, 0.62) => SLATE,
        ..0.86 => CREAM,
        _ => TEAL,
    }
}

fn menu() -> RgbImage {
    let mut image = paint(384, 256, |at| SLATE * mottle(at, 4, 0.15));
    lettering::write(&mut image, "MENU", vec2(192.0, 8.0), 0.5, 46.0, GOLD);
    let items = [
        ("Espresso", "2.20"),
        ("Flat white", "3.40"),
        ("Tea with lemon", "2.50"),
        ("Layer cake", "4.10"),
    ];
    for (row, (item, price)) in items.into_iter().enumerate() {
        let y = 72.0 + row as f32 * 43.0;
        lettering::write(&mut image, item, vec2(26.0, y), 0.0, 31.0, CREAM);
        lettering::write(&mut image, price, vec2(358.0, y), 1.0, 31.0, CREAM);
    }
    image
}

fn hatch() -> RgbImage {
    let mut image = paint(384, 256, |_| CREAM);
    lettering::write(&mut image, "LOW DOOR", vec2(192.0, 36.0), 0.5, 66.0, CRIMSON);
    lettering::write(&mut image, "hold C to crouch", vec2(192.0, 140.0), 0.5, 46.0, SLATE);
    image
}

fn sign() -> RgbImage {
    let border =
        |at: Vec2| (0.05..0.08).contains(&(at.min(1.0 - at) * vec2(4.0, 1.0)).min_element());
    let mut image = paint(512, 128, |at| if border(at) { GOLD } else { TEAL * 0.6 });
    lettering::write(&mut image, "KAFE KRUG", vec2(256.0, 18.0), 0.5, 80.0, GOLD);
    image
}
