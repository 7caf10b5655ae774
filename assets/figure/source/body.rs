//! The figure, garment by garment.

use glam::DVec3;

use crate::shapes::{Garment, Shape, cushion, egg, limb, smooth_min};
use crate::skeleton::Bone::{Chest, Foot, Forearm, Head, Pelvis, Shin, Thigh, UpperArm};
use crate::skeleton::{ANKLE, ELBOW, HIP, KNEE, SHOULDER, WRIST};

const JACKET: [u8; 3] = [246, 178, 48];
const RIBBING: [u8; 3] = [214, 136, 34];
const TROUSERS: [u8; 3] = [56, 78, 122];
const SKIN: [u8; 3] = [236, 184, 148];
const HAIR: [u8; 3] = [92, 56, 36];
const EYES: [u8; 3] = [40, 30, 30];
const LIPS: [u8; 3] = [186, 108, 92];
const SHOES: [u8; 3] = [208, 72, 58];
const SOLES: [u8; 3] = [246, 244, 236];
const BAG: [u8; 3] = [44, 132, 134];
const STRAPS: [u8; 3] = [32, 92, 98];

fn garment(colour: [u8; 3], triangles: usize, grain: f64, blend: f64, shapes: &[Shape]) -> Garment {
    Garment { colour, triangles, grain, blend, shapes: shapes.into(), trim: |_| -1.0 }
}

pub fn garments() -> Vec<Garment> {
    let clothes = clothes();
    [bag(&clothes[0]), clothes, head(), extremities()].into_iter().flatten().collect()
}

/// The point that is so many metres past the wrist.
fn past_wrist(metres: f64) -> DVec3 {
    WRIST + (WRIST - ELBOW).normalize() * metres
}

fn clothes() -> Vec<Garment> {
    let jacket = [
        limb(Pelvis, [0.055, 0.98, 0.0], [0.045, 1.06, 0.0], [0.124, 0.112]),
        limb(Chest, [0.04, 1.15, 0.004], [0.048, 1.325, 0.004], [0.104, 0.112]),
        limb(Chest, [0.0, 1.445, -0.012], [0.12, 1.405, -0.004], [0.056, 0.046]),
        limb(UpperArm, SHOULDER - DVec3::Y * 0.012, ELBOW, [0.054, 0.05]),
        limb(Forearm, ELBOW, past_wrist(-0.06), [0.047, 0.042]),
    ];
    let hood = [
        limb(Chest, [0.02, 1.455, 0.078], [0.074, 1.495, 0.005], [0.015, 0.027]),
        limb(Chest, [0.074, 1.495, 0.005], [0.03, 1.505, -0.078], [0.027, 0.036]),
        egg(Chest, [0.0, 1.465, -0.1], [0.092, 0.056, 0.05]),
    ];
    let ribbing = [
        limb(Forearm, past_wrist(-0.04), past_wrist(-0.02), [0.036, 0.034]),
        cushion(Pelvis, [0.0, 0.94, 0.0], [0.162, 0.3, 0.106], 0.104),
    ];
    let trousers = [
        limb(Pelvis, [0.0, 0.92, -0.006], [0.05, 0.93, -0.006], [0.088, 0.088]),
        limb(Thigh, HIP + DVec3::new(-0.008, -0.085, 0.0), KNEE, [0.087, 0.066]),
        limb(Shin, KNEE, [0.105, 0.38, -0.008], [0.062, 0.063]),
        limb(Shin, [0.105, 0.36, -0.008], ANKLE + DVec3::Y * 0.045, [0.058, 0.049]),
    ];
    vec![
        Garment {
            trim: |at| if at.x.abs() < 0.25 { 0.955 - at.y } else { -1.0 },
            ..garment(JACKET, 1100, 0.008, 0.035, &jacket)
        },
        garment(RIBBING, 240, 0.006, 0.025, &hood),
        garment(RIBBING, 100, 0.005, 0.01, &ribbing[..1]),
        Garment {
            trim: |at| (at.y - 0.945).abs() - 0.035,
            ..garment(RIBBING, 130, 0.006, 0.01, &ribbing[1..])
        },
        Garment { trim: |at| 0.105 - at.y, ..garment(TROUSERS, 850, 0.008, 0.018, &trousers) },
    ]
}

fn head() -> Vec<Garment> {
    let skin = [
        egg(Head, [0.0, 1.672, 0.006], [0.094, 0.104, 0.104]),
        egg(Head, [0.0, 1.608, 0.03], [0.072, 0.072, 0.074]),
        limb(Head, [0.0, 1.6, -0.008], [0.0, 1.55, -0.006], [0.044, 0.043]),
        limb(Chest, [0.0, 1.49, -0.004], [0.0, 1.46, 0.0], [0.044, 0.05]),
    ];
    let features = [
        limb(Head, [0.0, 1.655, 0.104], [0.0, 1.628, 0.114], [0.008, 0.013]),
        egg(Head, [0.095, 1.645, -0.002], [0.012, 0.026, 0.018]),
    ];
    let hair = [
        egg(Head, [0.0, 1.686, -0.004], [0.104, 0.106, 0.117]),
        egg(Head, [0.0, 1.64, -0.04], [0.082, 0.07, 0.07]),
        limb(Head, [0.0, 1.765, 0.07], [0.04, 1.755, 0.058], [0.036, 0.032]),
    ];
    // It is kept over a line from the brow to the ear, and behind the ear down to the nape.
    let hairline = |at: DVec3| {
        let over_brow = 1.682 + 0.38 * at.z.max(0.0) + 0.12 * at.x * (at.z / 0.1).max(0.0) - at.y;
        smooth_min(over_brow, (at.z + 0.022).max(1.585 - at.y), 0.02)
    };
    let brows = [limb(Head, [0.024, 1.694, 0.104], [0.054, 1.692, 0.09], [0.0048, 0.004])];
    let smile = [limb(Head, [0.0, 1.591, 0.1015], [0.02, 1.596, 0.0985], [0.0036, 0.003])];
    vec![
        garment(SKIN, 480, 0.005, 0.022, &skin),
        garment(SKIN, 130, 0.003, 0.004, &features),
        Garment { trim: hairline, ..garment(HAIR, 520, 0.004, 0.025, &hair) },
        garment(HAIR, 40, 0.002, 0.002, &brows),
        garment(EYES, 64, 0.002, 0.002, &[egg(Head, [0.037, 1.662, 0.099], [0.009, 0.013, 0.007])]),
        garment(LIPS, 28, 0.0015, 0.002, &smile),
    ]
}

fn extremities() -> Vec<Garment> {
    let inward = DVec3::new(-0.86, -0.5, 0.0);
    let hand = [
        limb(Forearm, past_wrist(-0.02), past_wrist(0.02), [0.025, 0.023]),
        limb(Forearm, past_wrist(0.05), past_wrist(0.09), [0.021, 0.02]).stretched([1.0, 1.0, 1.9]),
        limb(Forearm, past_wrist(0.1), past_wrist(0.138) + inward * 0.022, [0.016, 0.012])
            .stretched([1.0, 1.0, 2.3]),
        limb(
            Forearm,
            past_wrist(0.04) + DVec3::Z * 0.025,
            past_wrist(0.088) + inward * 0.022 + DVec3::Z * 0.05,
            [0.015, 0.011],
        ),
    ];
    let shoe = |grown: f64| {
        [
            limb(
                Foot,
                [ANKLE.x, 0.035, -0.022],
                [ANKLE.x + 0.004, 0.018, 0.135],
                [0.046 + grown, 0.049 + grown],
            ),
            limb(Foot, [ANKLE.x, 0.085, -0.008], [ANKLE.x, 0.04, 0.075], [0.043, 0.042]),
        ]
    };
    vec![
        garment(SKIN, 280, 0.004, 0.012, &hand),
        Garment { trim: |at| 0.015 - at.y, ..garment(SHOES, 260, 0.005, 0.02, &shoe(0.0)) },
        Garment {
            trim: |at| (at.y - 0.014).abs() - 0.015,
            ..garment(SOLES, 240, 0.004, 0.01, &shoe(0.01)[..1])
        },
    ]
}

fn bag(jacket: &Garment) -> Vec<Garment> {
    let over_shoulder = [
        [0.085, 1.36, -0.115],
        [0.1, 1.42, -0.09],
        [0.108, 1.455, -0.05],
        [0.114, 1.463, 0.005],
        [0.112, 1.425, 0.062],
        [0.108, 1.35, 0.103],
        [0.116, 1.27, 0.096],
        [0.13, 1.21, 0.075],
        [0.146, 1.18, 0.035],
        [0.14, 1.15, -0.04],
        [0.1, 1.13, -0.11],
    ]
    .map(|point| {
        let point = jacket.onto_surface(point.into());
        point + jacket.normal(point, jacket.grain) * 0.004
    });
    let straps = over_shoulder
        .windows(2)
        .map(|ends| limb(Chest, ends[0], ends[1], [0.012; 2]).stretched([1.4, 1.0, 1.0]));
    vec![
        garment(
            BAG,
            240,
            0.006,
            0.03,
            &[cushion(Chest, [0.0, 1.25, -0.152], [0.122, 0.165, 0.068], 0.062)],
        ),
        garment(
            STRAPS,
            110,
            0.005,
            0.01,
            &[cushion(Chest, [0.0, 1.195, -0.212], [0.082, 0.062, 0.03], 0.026)],
        ),
        garment(STRAPS, 360, 0.004, 0.002, &Vec::from_iter(straps)),
    ]
}
