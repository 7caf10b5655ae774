//! How the figure moves. A foot that is down stays where it was put, and the legs reach for it.
//!
//! Lengths are those of the skeleton, so a tall body's world is shrunk to fit.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3, FloatExt, Vec3Swizzles, dvec2, dvec3};

use super::pose::{FigurePose, SIDES};
use super::skeleton::{ANKLE, HEIGHT, HIP, PELVIS};
use crate::geometry::turn_between;

/// The longest step of the animation, in seconds.
const STEP: f64 = 1.0 / 60.0;
/// How fast the posture, the heading and the height follow the body, in 1/s.
const EASING: f64 = 14.0;
/// Slower than this, in m/s, the figure stands.
const LEAST_SPEED: f64 = 0.15;
/// A walk turns into a run between these speeds, in m/s.
const WALK_SPEED: f64 = 2.3;
const RUN_SPEED: f64 = 4.2;
/// The seconds of two steps at a standstill, and the share by which each m/s quickens them.
const SLOWEST_CYCLE: f64 = 1.02;
const QUICKENING: f64 = 0.115;
/// The most ground that passes under a planted foot, upright and crouched.
const STANCE: f64 = 0.88;
const CROUCHED_STANCE: f64 = 0.56;
/// The largest share of a cycle that a foot is down for.
const MOST_DUTY: f64 = 0.6;
/// A walk begins here in the cycle, with half a step.
const FIRST_PHASE: f64 = 0.72;
/// A standing figure moves a foot that is `UNTIDY` from its place, or turned by `TWISTED` radians.
const UNTIDY: f64 = 0.07;
const TWISTED: f64 = 0.5;
/// A foot goes no farther than this from its place under the hips, sideways and lengthways. A planted
/// foot is lifted when it gets that far.
const REACH: DVec2 = dvec2(0.1, 0.62);
/// Steps are shorter and quicker by this share while the figure starts or turns. The effect fades at
/// `SETTLING` a second.
const HURRY: f64 = 0.5;
const SETTLING: f64 = 2.5;
/// A foot finds floors this far above and below the body's.
const FOOT_RANGE: f64 = 0.55;
/// The points that a foot rolls over, from under its ankle.
const TOE: DVec3 = dvec3(0.0, 0.0, 0.165);
const HEEL: DVec3 = dvec3(0.0, 0.0, -0.06);
/// A hand or a foot climbs by this much at a time.
const RUNGS: f64 = 0.9;

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    OnFoot,
    InAir,
    /// Facing this way.
    Climbing(DVec3),
    Swimming,
}

/// The body in one frame, in metres.
#[derive(Clone, Copy)]
pub struct BodyState<'a> {
    pub feet: DVec3,
    /// How far a moving floor has carried the body since the last frame.
    pub carried: DVec3,
    /// The velocity that is wished for, whatever stands in its way.
    pub wish: DVec3,
    pub activity: Activity,
    /// The body's height when it is upright.
    pub height: f64,
    pub is_crouched: bool,
    /// The highest floor that is no more than a step above a point.
    pub floor: &'a dyn Fn(DVec3) -> Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Foot {
    /// The point of the floor under the ankle. In a swing, this point is lifted with the foot.
    place: DVec3,
    yaw: f64,
    /// Where the foot left the floor, and at which phase of its cycle.
    swing: Option<(DVec3, f64)>,
}

#[derive(Default)]
pub struct Animator {
    /// Metres in a length of the skeleton.
    pub scale: f64,
    /// Where the figure stands, which on stairs is not quite where the body does.
    origin: DVec3,
    body: DVec3,
    /// From +Z towards +X.
    yaw: f64,
    velocity: DVec3,
    /// The velocity again, but slow to follow a change.
    settled: DVec3,
    /// The floor's rise over the distance walked.
    slope: f64,
    /// The left foot lands at 0, and the right at a half.
    phase: f64,
    seconds: f64,
    feet: [Foot; 2],
    /// How much of each of these the posture has, from 0 to 1.
    crouch: f64,
    air: f64,
    climb: f64,
    swim: f64,
    /// How far a landing has pressed the hips down, and how fast they are sinking.
    dip: f64,
    dip_speed: f64,
    was_on_foot: bool,
}

fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Animator {
    /// At rest, facing `ahead`.
    pub fn new(body: &BodyState, ahead: DVec3) -> Self {
        let (scale, yaw) = (body.height / HEIGHT, ahead.x.atan2(ahead.z));
        let (origin, crouch) = (body.feet / scale, body.is_crouched.into());
        let mut new = Self {
            scale,
            origin,
            body: origin,
            yaw,
            crouch,
            phase: FIRST_PHASE,
            was_on_foot: true,
            ..Self::default()
        };
        new.origin.y = new.floor_near(body, origin);
        new.feet =
            [0, 1].map(|side| Foot { place: new.foothold(body, new.home(side)), yaw, swing: None });
        new
    }

    /// Where it stands, in metres.
    pub fn ground(&self) -> DVec3 {
        self.origin * self.scale
    }

    /// From the skeleton's axes to the world's.
    pub fn turn(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw)
    }

    /// Follows the body to where it is, `seconds` after the last frame.
    pub fn follow(&mut self, body: &BodyState, seconds: f64) {
        if body.height / HEIGHT != self.scale {
            *self = Self::new(body, self.turn() * DVec3::Z);
        }
        let carried = body.carried / self.scale;
        self.body += carried;
        self.origin += carried;
        for foot in &mut self.feet {
            foot.place += carried;
            foot.swing.iter_mut().for_each(|swing| swing.0 += carried);
        }
        let steps = (seconds / STEP).ceil();
        let moved = (body.feet / self.scale - self.body) / steps;
        (0..steps as u32).for_each(|_| self.step(body, moved, seconds / steps));
    }

    fn step(&mut self, body: &BodyState, moved: DVec3, seconds: f64) {
        let ease = |rate: f64| 1.0 - (-rate * seconds).exp();
        let (is_on_foot, falling) = (body.activity == Activity::OnFoot, -self.velocity.y);
        self.seconds += seconds;
        self.body += moved;
        let own = if is_on_foot { moved.with_y(0.0) } else { moved };
        self.velocity = self.velocity.lerp(own / seconds, ease(2.0 * EASING));
        self.settled = self.settled.lerp(self.velocity, ease(SETTLING));
        let facing = match body.activity {
            Activity::Climbing(facing) => facing,
            _ if body.wish.length() > LEAST_SPEED => body.wish,
            _ => DVec3::ZERO,
        };
        if facing.with_y(0.0).length() > LEAST_SPEED {
            self.yaw += turn_between(self.yaw, facing.x.atan2(facing.z)) * ease(EASING);
        }
        let weights = [
            (&mut self.crouch, body.is_crouched, EASING),
            (
                &mut self.air,
                body.activity == Activity::InAir,
                if is_on_foot { 3.0 * EASING } else { EASING },
            ),
            (&mut self.climb, matches!(body.activity, Activity::Climbing(_)), EASING),
            (&mut self.swim, body.activity == Activity::Swimming, EASING / 3.0),
        ];
        for (weight, is_wanted, rate) in weights {
            *weight = weight.lerp(is_wanted.into(), ease(rate));
        }
        // The body stands on the highest cell under it, and the figure on the one under its middle.
        let (floor, jumped) = if is_on_foot {
            (self.floor_near(body, self.body), 0.0)
        } else {
            (self.body.y, moved.y)
        };
        let height = (self.origin.y + jumped)
            .lerp(floor, ease(EASING))
            .clamp(floor - FOOT_RANGE, floor + FOOT_RANGE);
        let slope = (height - self.origin.y - jumped) / seconds / self.speed().max(1.0);
        self.slope = self.slope.lerp(slope, ease(EASING / 3.0));
        self.origin = self.body.with_y(height);
        if is_on_foot && !self.was_on_foot {
            self.dip_speed = (0.6 * falling).clamp(0.0, 6.0);
            self.origin.y = floor;
            self.phase = FIRST_PHASE;
        }
        // A critically damped spring.
        self.dip_speed -= (EASING * EASING * self.dip + 2.0 * EASING * self.dip_speed) * seconds;
        self.dip += self.dip_speed * seconds;
        if is_on_foot && self.was_on_foot {
            self.move_feet(body, seconds);
        } else {
            let under = [0, 1].map(|side| self.home(side));
            let places =
                under.map(|place| if is_on_foot { self.foothold(body, place) } else { place });
            self.feet = places.map(|place| Foot { place, yaw: self.yaw, swing: None });
        }
        self.was_on_foot = is_on_foot;
    }

    fn speed(&self) -> f64 {
        self.velocity.with_y(0.0).length()
    }

    /// From 0 at a walk to 1 at a run.
    fn running(&self) -> f64 {
        smoothstep(f64::inverse_lerp(WALK_SPEED, RUN_SPEED, self.speed()))
    }

    /// The share of a full stride that the figure takes, which is less while it starts or turns.
    fn stride(&self) -> f64 {
        let change = (self.velocity - self.settled).xz().length() / self.speed().max(1.0);
        1.0 - HURRY * change.min(1.0)
    }

    /// The nearest place to `place` that a foot can reach.
    fn within_reach(&self, side: usize, place: DVec3) -> DVec3 {
        let (home, reach) = (self.home(side), REACH * dvec2(1.0, self.stride()));
        let own = (self.turn().inverse() * (place - home)).xz();
        let excess = own - own.clamp(-reach, reach);
        place - self.turn() * excess.extend(0.0).xzy()
    }

    /// The seconds of two steps, and the share of them that a foot is down for.
    fn rhythm(&self) -> (f64, f64) {
        let shortening = 1.0 + self.slope.abs().min(1.0) + 0.2 * self.crouch;
        let cycle = SLOWEST_CYCLE / (1.0 + QUICKENING * self.speed()) / shortening * self.stride();
        let stance = STANCE.lerp(CROUCHED_STANCE, self.crouch) * self.stride();
        (cycle, (stance / (self.speed() * cycle)).min(MOST_DUTY))
    }

    /// Where a foot belongs under the figure. A walker's feet keep nearer to one line.
    fn home(&self, side: usize) -> DVec3 {
        let across = ANKLE.x * (1.0 - 0.3 * self.speed().min(1.0) + 0.5 * self.crouch);
        self.origin
            + self.turn() * dvec3(SIDES[side] * across, 0.0, 0.07 * SIDES[side] * self.crouch)
    }

    fn floor_near(&self, body: &BodyState, place: DVec3) -> f64 {
        let floor =
            (body.floor)(place.with_y(self.body.y) * self.scale).map(|floor| floor / self.scale);
        // On the way down stairs, the tread that a foot is swinging to can lie more than `FOOT_RANGE`
        // below the body.
        let descent = 1.5 * (-self.slope).max(0.0) * (place - self.body).with_y(0.0).length();
        let range = self.body.y - FOOT_RANGE - descent..self.body.y + FOOT_RANGE;
        floor.filter(|floor| range.contains(floor)).unwrap_or(self.body.y)
    }

    /// A foot near `place`, on the higher tread if it would lie across two.
    fn foothold(&self, body: &BodyState, place: DVec3) -> DVec3 {
        let [heel, toe] = [HEEL, TOE].map(|end| self.floor_near(body, place + self.turn() * end));
        place.with_y(heel.max(toe))
    }

    fn move_feet(&mut self, body: &BodyState, seconds: f64) {
        let ((cycle, duty), speed) = (self.rhythm(), self.speed());
        let must_move = [0, 1].map(|side| {
            let (foot, floor) = (self.feet[side], self.foothold(body, self.home(side)).y);
            speed > LEAST_SPEED
                || (foot.place - self.home(side)).xz().length() > UNTIDY
                || (foot.place.y - floor).abs() > UNTIDY
                || turn_between(foot.yaw, self.yaw).abs() > TWISTED
        });
        if must_move == [false; 2] && self.feet.iter().all(|foot| foot.swing.is_none()) {
            return self.phase = FIRST_PHASE;
        }
        let advance = seconds / cycle * if speed > LEAST_SPEED { 1.0 } else { 1.6 };
        self.phase = (self.phase + advance).fract();
        for (side, must_move) in must_move.into_iter().enumerate() {
            let (phase, mut foot) = ((self.phase + 0.5 * side as f64).fract(), self.feet[side]);
            let has_wrapped = phase < advance;
            let is_overstretched = self.within_reach(side, foot.place) != foot.place;
            let lifts = must_move && (duty..0.9).contains(&phase) || is_overstretched;
            foot.swing = foot.swing.or(lifts.then_some((foot.place, phase - advance)));
            let Some((from, lifted)) = foot.swing else { continue };
            let share = if has_wrapped { 1.0 } else { (phase - lifted) / (1.0 - lifted) };
            // The foot lands a little less far ahead of the hips than it will later lift off behind them.
            let ahead = (if has_wrapped { 0.0 } else { 1.0 - phase } + 0.42 * duty) * cycle;
            let goal = self.foothold(body, self.home(side) + self.velocity.with_y(0.0) * ahead);
            let climb = goal.y - from.y;
            let arc = (from.distance(goal) * 0.25).min(0.07) + 0.3 * self.running() * (1.0 - share);
            // The foot rises to a higher tread early, and comes down to a lower one late.
            let risen = smoothstep(if climb > 0.0 { 1.5 * share } else { 1.5 * share - 0.5 });
            let height = from.y + climb * risen + arc * (PI * share).sin();
            foot.place = from
                .lerp(goal, smoothstep(share).lerp(share, 0.3 + 0.4 * self.running()))
                .with_y(height);
            foot.place = self.within_reach(side, foot.place);
            foot.yaw += turn_between(foot.yaw, self.yaw) * share;
            foot.swing.take_if(|_| has_wrapped);
            self.feet[side] = foot;
        }
    }

    pub fn posture(&self) -> FigurePose {
        let blended = self.on_foot().lerp(self.in_air(), self.air * (1.0 - self.crouch));
        blended.lerp(self.climbing(), self.climb).lerp(self.swimming(), self.swim)
    }

    fn on_foot(&self) -> FigurePose {
        let (moving, running, crouch) =
            ((self.speed() / 1.5).min(1.0), self.running(), self.crouch);
        let (to_own, breath) = (self.turn().inverse(), (self.seconds * 1.9).sin() * (1.0 - moving));
        let mut posture = FigurePose::default();
        let bounce = 0.035 * running * (2.0 * TAU * (self.phase - self.rhythm().1 / 2.0)).cos();
        // Going up, the eased height lags behind the stairs.
        let lag = (self.slope * self.speed() / EASING * 1.5).clamp(0.0, 0.15);
        let upright = PELVIS.y - 0.018 * moving - 0.035 * running - bounce - self.dip + lag;
        posture.pelvis = dvec3(
            0.012 * moving * (TAU * self.phase).sin(),
            upright.lerp(0.44, crouch),
            -0.2 * crouch - 0.3 * self.dip,
        );
        let lowest = posture.pelvis.y - 0.3;
        for (side, foot) in self.feet.iter().enumerate() {
            let place = to_own * (foot.place - self.origin);
            let twist = turn_between(self.yaw, foot.yaw).clamp(-TWISTED, TWISTED);
            let yaw = twist + SIDES[side] * (0.08 + 0.2 * crouch);
            // Behind the hips it is up on its toes, and ahead of them on its heel.
            let pitch = (2.2 * (-place.z - 0.1)).clamp(0.0, 1.0)
                - (1.1 * (place.z - 0.12)).clamp(0.0, 0.3) * (1.0 - crouch);
            let pivot = if pitch > 0.0 { TOE } else { HEEL };
            let rolled = pivot + (DVec3::Y * ANKLE.y - pivot).rotate_x(pitch);
            let ankle = place + rolled.rotate_y(yaw);
            let spread = (ankle - posture.pelvis - DVec3::X * SIDES[side] * HIP.x).with_y(0.0);
            let drop = (HIP.distance_squared(ANKLE) - spread.length_squared()).max(0.0).sqrt();
            // A runner's leg in the air does not hold the hips down.
            let slack = foot.swing.map_or(0.0, |_| 0.1 * running);
            posture.pelvis.y = posture.pelvis.y.min(ankle.y + drop + slack).max(lowest);
            posture.ankles[side] = ankle;
            posture.foot_pitches[side] = pitch;
            posture.foot_yaws[side] = yaw;
        }
        // Each arm swings against its leg.
        let swing = (TAU * (self.phase + 0.04 + 0.08 * running)).cos() * moving;
        posture.twist = swing * (0.1 + 0.12 * running);
        posture.lean = 0.05 * moving
            + 0.2 * running
            + 0.15 * self.slope.clamp(0.0, 1.0)
            + 1.6 * self.dip
            + 0.008 * breath;
        posture.lean = posture.lean.lerp(1.0, crouch);
        posture.pitch = 0.6 * posture.lean;
        posture.nod = 0.35 * posture.lean;
        posture.wrists = SIDES.map(|sign| {
            let ahead = -sign * swing;
            let walking =
                dvec3(sign * 0.085, -0.516 + 0.014 * moving + 0.035 * ahead.max(0.0), 0.035)
                    .rotate_x(-0.42 * ahead);
            let pumping =
                dvec3(sign * (0.05 - 0.04 * ahead), -0.31, 0.19).rotate_x(0.1 - 0.8 * ahead);
            let low = dvec3(sign * 0.07, -0.2, 0.38).rotate_x(-0.25 * ahead);
            walking.lerp(pumping, running.max(3.0 * self.dip).min(1.0)).lerp(low, crouch)
        });
        posture
    }

    /// One knee leads on the way up, and both legs reach for the ground on the way down.
    fn in_air(&self) -> FigurePose {
        let (falling, leap) =
            (smoothstep(0.35 - self.velocity.y / 9.0), (self.speed() / 4.0).min(1.0));
        let rising = FigurePose {
            pelvis: PELVIS,
            lean: 0.1,
            ankles: [
                dvec3(0.1, 0.45, 0.14 + 0.12 * leap),
                dvec3(-0.1, 0.18 + 0.12 * leap, -0.14 - 0.26 * leap),
            ],
            foot_pitches: [0.4, 0.9],
            wrists: [dvec3(0.14, -0.38, -0.18), dvec3(-0.1, -0.1, 0.34)],
            ..FigurePose::default()
        };
        let landing = FigurePose {
            ankles: [dvec3(0.12, 0.16, 0.1 + 0.1 * leap), dvec3(-0.12, 0.2, -0.08)],
            foot_pitches: [0.25, 0.5],
            wrists: SIDES.map(|sign| dvec3(sign * 0.34, -0.26, 0.14)),
            nod: 0.2,
            ..rising
        };
        rising.lerp(landing, falling)
    }

    /// Each hand and foot holds its rung for half of the time.
    fn climbing(&self) -> FigurePose {
        let held = |offset: f64| {
            let cycles = self.body.y / RUNGS + offset;
            (smoothstep(2.0 * cycles.rem_euclid(1.0)) - cycles.rem_euclid(1.0) - 0.25) * RUNGS
        };
        FigurePose {
            pelvis: PELVIS.with_z(-0.08),
            lean: 0.1,
            nod: -0.25,
            ankles: [0, 1]
                .map(|side| dvec3(SIDES[side] * 0.12, 0.36 + held(0.5 * side as f64), 0.14)),
            wrists: [0, 1]
                .map(|side| dvec3(SIDES[side] * 0.04, 0.14 + held(0.5 * side as f64 + 0.5), 0.31)),
            ..FigurePose::default()
        }
    }

    /// The figure treads water, and lies down into a breaststroke as it gathers speed.
    fn swimming(&self) -> FigurePose {
        let (moving, stroke) = ((self.speed() / 2.0).min(1.0), TAU * self.seconds / 1.3);
        let pitch = 0.15 + moving * (1.1 - 0.15 * self.velocity.y.clamp(-3.0, 3.0));
        let pelvis = dvec3(0.0, 1.3 - 0.35 * moving, 0.0) - dvec3(0.0, 0.4, 0.0).rotate_x(pitch);
        let kicks = SIDES.map(|sign| sign * (2.0 * stroke).sin());
        FigurePose {
            pelvis,
            pitch,
            lean: 0.9 * pitch,
            nod: 0.3 * pitch,
            ankles: [0, 1].map(|side| {
                pelvis + dvec3(SIDES[side] * 0.12, -0.79, 0.17 * kicks[side] - 0.06).rotate_x(pitch)
            }),
            foot_pitches: [pitch + 0.9; 2],
            wrists: SIDES.map(|sign| {
                let sculling = dvec3(sign * (0.24 + 0.14 * stroke.sin()), -0.2, 0.27);
                sculling.lerp(
                    dvec3(sign * (0.1 + 0.2 * stroke.sin()), 0.18 + 0.28 * stroke.cos(), 0.2),
                    moving,
                )
            }),
            ..FigurePose::default()
        }
    }
}

#[cfg(test)]
mod tests;
