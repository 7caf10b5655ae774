//! The gait, on floors that are given as functions.

use super::*;
use crate::render::figure::skeleton::{Bone, KNEE};

fn joint(animator: &Animator, bone: usize, modelled: DVec3) -> DVec3 {
    let posed = animator.posture().bones()[bone].transform_point3(modelled.as_vec3());
    animator.ground() + animator.turn() * posed.as_dvec3()
}

#[test]
fn a_planted_foot_stays_on_its_tread_and_the_legs_are_straight_at_rest() {
    for (speed, rise, is_crouched) in [
        (2.2, 0.0, false),
        (5.0, 0.0, false),
        (1.2, 0.0, true),
        (1.8, 0.18, false),
        (1.8, -0.18, false),
    ] {
        let floor = |at: DVec3| Some((at.z / 0.28).floor() * rise);
        let (feet, activity) = (DVec3::ZERO, Activity::OnFoot);
        let mut body = BodyState {
            feet,
            carried: feet,
            wish: DVec3::Z,
            activity,
            height: HEIGHT,
            is_crouched,
            floor: &floor,
        };
        let (mut animator, mut planted) = (Animator::new(&body, DVec3::Z), 0);
        for tick in 0..400 {
            body.feet.z += if tick < 300 { speed * STEP } else { 0.0 };
            body.feet.y = [-0.3, 0.3]
                .map(|rim| floor(body.feet + DVec3::Z * rim).unwrap())
                .into_iter()
                .fold(f64::MIN, f64::max);
            animator.follow(&body, STEP);
            let foot = animator.feet[0];
            if foot.swing.is_none() && (30..300).contains(&tick) {
                // It rolls over its heel or its toe, and that end keeps its place.
                let slips = [HEEL, TOE].map(|end| {
                    let drawn = joint(&animator, Bone::Foot as usize, end.with_x(ANKLE.x));
                    drawn.distance(
                        foot.place + end.rotate_y(foot.yaw + 0.08 + 0.2 * animator.crouch),
                    )
                });
                assert!(
                    slips[0].min(slips[1]) < 0.02,
                    "{speed} m/s, {rise}, tick {tick}: {slips:?}"
                );
                assert!(
                    [HEEL, TOE]
                        .iter()
                        .any(|&end| (floor(foot.place + end).unwrap() - foot.place.y).abs() < 1e-9),
                    "{speed} m/s, {rise}, tick {tick}: at {}",
                    foot.place
                );
                planted += 1;
            }
        }
        assert!(planted > 50, "{speed} m/s: down for {planted} ticks");
        if rise == 0.0 && !is_crouched {
            let [hip, knee, ankle] = [(Bone::Thigh, HIP), (Bone::Shin, KNEE), (Bone::Foot, ANKLE)]
                .map(|(bone, at)| joint(&animator, bone as usize, at));
            assert!((knee - hip).angle_between(ankle - knee) < 0.2);
        }
    }
}

/// The widest that the feet are apart, and the farthest that the hips sink, in each tick of a walk
/// on a level floor. The wish is eased as the keys' is.
fn strides(wish_in: impl Fn(u32) -> DVec3, ticks: u32) -> Vec<(f64, f64)> {
    let (feet, floor) = (DVec3::ZERO, |_| Some(0.0));
    let mut body = BodyState {
        feet,
        carried: feet,
        wish: feet,
        activity: Activity::OnFoot,
        height: HEIGHT,
        is_crouched: false,
        floor: &floor,
    };
    let mut animator = Animator::new(&body, DVec3::Z);
    let stride = |tick| {
        body.wish = body.wish.lerp(wish_in(tick), 0.23);
        body.feet += body.wish * STEP;
        animator.follow(&body, STEP);
        let FigurePose { ankles: [left, right], pelvis, .. } = animator.posture();
        ((left - right).xz().length(), PELVIS.y - pelvis.y)
    };
    (0..ticks).map(stride).collect()
}

#[test]
fn no_turn_does_the_splits_and_the_first_step_is_a_short_one() {
    let widest = |strides: &[(f64, f64)]| strides.iter().map(|it| it.0).fold(0.0, f64::max);
    for speed in [2.2, 5.0] {
        let straight = strides(|_| DVec3::Z * speed, 200);
        assert!(widest(&straight[..18]) < 0.8 * widest(&straight[140..]), "{speed} m/s");
        for (turn, at) in
            [1.0, 2.0, PI].into_iter().flat_map(|turn| (0..150).map(move |at| (turn, at)))
        {
            let wish = |tick| DVec3::Z.rotate_y(if tick < at { 0.0 } else { turn }) * speed;
            let is_natural = |&(apart, sunk): &(f64, f64)| apart < 0.85 && sunk < 0.12;
            assert!(strides(wish, at + 60).iter().all(is_natural), "{speed} m/s, {turn} at {at}");
        }
    }
}
