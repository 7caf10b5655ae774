//! The walking figure. Its measures are shares of the body's height.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use crate::geometry::{heading, turn_between, yaw_of};
use crate::render::sketch::Sketch;
use crate::stream::World;

const HIP: f64 = 0.5;
const SHOULDER: f64 = 0.785;
/// A thigh, or a shin.
const BONE: f64 = 0.243;
const ANKLE: f64 = 0.03;
/// Ground covered by two steps at a walk, and the speed of a walk in heights a second.
const STRIDE: f64 = 0.95;
const WALK: f64 = 1.2;
/// How fast the drawn height, the heading and the light follow the true ones, in 1/s.
const EASING: f64 = 14.0;
const LIGHT_EASING: f64 = 4.0;
/// The share of a crouch that comes from lowering the hips. The rest comes from leaning.
const HIP_DROP: f64 = 0.66;

const JACKET: Vec3 = Vec3::new(0.96, 0.7, 0.2);
const TROUSERS: Vec3 = Vec3::new(0.2, 0.28, 0.45);
const SKIN: Vec3 = Vec3::new(0.9, 0.7, 0.56);
const HAIR: Vec3 = Vec3::new(0.3, 0.19, 0.13);
const SHOES: Vec3 = Vec3::new(0.95, 0.94, 0.9);
const BAG: Vec3 = Vec3::new(0.2, 0.47, 0.48);

pub struct Figure {
    /// The body's feet in the last frame, and the height at which the figure stood.
    feet: DVec3,
    base: f64,
    yaw: f64,
    /// In turns of the walk cycle.
    phase: f64,
    /// From 0 at rest to 1 at a walk, and more at a run.
    gait: f64,
    /// From 0 on the ground to 1 in the air.
    tuck: f64,
    /// How much of its height it has given up.
    crouch: f64,
    light: Option<Vec3>,
}

impl Figure {
    pub fn new(world: &World, yaw: f64) -> Self {
        let (feet, crouch) = (world.feet(), crouch_of(world));
        Self { feet, base: feet.y, yaw, phase: 0.0, gait: 0.0, tuck: 0.0, crouch, light: None }
    }

    /// Follows a body that is now at `feet`, `seconds` after the last frame.
    pub fn follow(&mut self, world: &World, feet: DVec3, light: Option<Vec3>, seconds: f64) {
        let (settings, motion) = (world.settings(), world.game.motion());
        let ease = |rate: f64| 1.0 - (-rate * seconds).exp();
        // A rider stands still, however far the lift takes it.
        let moved = if motion.support.is_some() {
            world.own_velocity() * seconds
        } else {
            (feet - self.feet).with_y(0.0)
        };
        let pace = moved.length() / settings.height;
        self.gait += ((pace / seconds.max(1e-4) / WALK).sqrt().min(1.4) - self.gait) * ease(EASING);
        self.phase += pace / (STRIDE * self.gait.max(0.5));
        self.tuck += (f64::from(!motion.grounded) - self.tuck) * ease(EASING);
        self.crouch += (crouch_of(world) - self.crouch) * ease(EASING);
        if pace > seconds * WALK / 20.0 {
            self.yaw += turn_between(self.yaw, yaw_of(moved)) * ease(EASING);
        }
        // The body stands on the highest cell under it; the figure on the one under its middle.
        let floor = world
            .floor_under(feet)
            .filter(|floor| motion.grounded && feet.y - floor <= 1.5 * settings.step)
            .unwrap_or(feet.y);
        let carried =
            if motion.grounded && motion.support.is_none() { 0.0 } else { feet.y - self.feet.y };
        self.base = (self.base + carried + (floor - self.base - carried) * ease(EASING))
            .clamp(floor - settings.step, floor + settings.step);
        self.feet = feet;
        self.light = light.map(|light| {
            self.light.map_or(light, |before| before.lerp(light, ease(LIGHT_EASING) as f32))
        });
    }

    /// Where it stands, which on stairs is not quite where the body does.
    pub fn ground(&self) -> DVec3 {
        self.feet.with_y(self.base)
    }

    /// A soft patch on the floor, which stays there during a jump.
    pub fn draw_shadow(&self, world: &World, sketch: &mut Sketch) {
        let height = world.settings().height;
        if let Some(floor) = world.floor_under(self.feet) {
            let dark = Vec4::W * (0.4 / (1.0 + (self.feet.y - floor).abs() / height * 2.0)) as f32;
            sketch.ring(self.feet.with_y(floor + 0.02), (0.0, dark), (0.08 * height, dark));
            sketch.ring(
                self.feet.with_y(floor + 0.02),
                (0.08 * height, dark),
                (0.24 * height, Vec4::ZERO),
            );
        }
    }

    pub fn draw(&self, world: &World, opacity: f32, sketch: &mut Sketch) {
        let light = self.light.map_or(Vec3::ONE, |light| light.lerp(Vec3::ONE, 0.35));
        let swing = self.gait.min(1.2) * (1.0 - self.tuck);
        let mut puppet = Puppet {
            sketch,
            tint: light.extend(opacity),
            ground: self.ground(),
            ahead: heading(self.yaw),
            height: world.settings().height,
            hip: HIP - self.crouch * HIP_DROP,
            lean: (1.0 - self.crouch * (1.0 - HIP_DROP) / (1.0 - HIP)).max(0.0).acos()
                + 0.1 * swing,
            dip: 0.022 * swing * (0.5 + 0.5 * (2.0 * TAU * self.phase).cos()),
        };
        for side in [-1.0, 1.0] {
            let cycle = TAU * self.phase + (side + 1.0) * PI / 2.0;
            let reach = cycle.cos() * swing * (1.0 - self.crouch);
            let under = puppet.on_ground(side * 0.052, reach * 0.19 - side * 0.06 * self.tuck);
            puppet.leg(side, self.ankle(world, under, (-cycle.sin()).max(0.0) * swing));
            puppet.arm(side, reach, swing, self.tuck);
        }
        puppet.trunk();
    }

    /// Puts an ankle over the floor at `under`, and lifts it by `lift`, from 0 to 1.
    fn ankle(&self, world: &World, under: DVec3, lift: f64) -> DVec3 {
        let settings = world.settings();
        let floor = world
            .floor_under(under.xz().extend(self.feet.y).xzy())
            .filter(|floor| (floor - self.base).abs() <= settings.step);
        let ground = self.base + floor.map_or(0.0, |floor| (floor - self.base) * (1.0 - self.tuck));
        under.with_y(ground + (ANKLE + 0.07 * lift + 0.1 * self.tuck) * settings.height)
    }
}

fn crouch_of(world: &World) -> f64 {
    1.0 - world.height() / world.settings().height
}

/// The figure in one pose. Places on it are given sideways, up and ahead, as if it stood upright.
struct Puppet<'a> {
    sketch: &'a mut Sketch,
    tint: Vec4,
    ground: DVec3,
    ahead: DVec3,
    /// In metres.
    height: f64,
    hip: f64,
    /// Of the trunk, in radians.
    lean: f64,
    /// How far a stride lowers the hips.
    dip: f64,
}

impl Puppet<'_> {
    fn on_ground(&self, x: f64, z: f64) -> DVec3 {
        self.ground + (self.ahead.cross(DVec3::Y) * x + self.ahead * z) * self.height
    }

    /// The hips go back as the trunk leans, which keeps the head over the feet.
    fn at(&self, x: f64, y: f64, z: f64) -> DVec3 {
        let leant = DVec2::from_angle(self.lean).rotate(DVec2::new(y - HIP, z));
        self.on_ground(x, leant.y - 0.22 * self.lean.sin())
            + DVec3::Y * (self.hip + leant.x - self.dip) * self.height
    }

    fn limb(&mut self, from: DVec3, to: DVec3, radii: (f64, f64), colour: Vec3) {
        let (from, to) = ((from, radii.0 * self.height), (to, radii.1 * self.height));
        self.sketch.capsule(from, to, colour.extend(1.0) * self.tint);
    }

    fn leg(&mut self, side: f64, ankle: DVec3) {
        let hip = self.at(side * 0.045, HIP, 0.0);
        let (knee, ankle) = bend(hip, ankle, BONE * self.height, self.ahead);
        self.limb(hip, knee, (0.05, 0.037), TROUSERS);
        self.limb(knee, ankle + DVec3::Y * 0.02 * self.height, (0.037, 0.027), TROUSERS);
        self.limb(ankle, ankle + self.ahead * 0.075 * self.height, (0.03, 0.026), SHOES);
    }

    fn arm(&mut self, side: f64, reach: f64, swing: f64, tuck: f64) {
        let shoulder = self.at(side * 0.1, SHOULDER, 0.0);
        let elbow = self.at(side * (0.125 + 0.04 * tuck), SHOULDER - 0.15, -reach * 0.07 - 0.01);
        let hand = self.at(
            side * (0.125 + 0.1 * tuck),
            SHOULDER - 0.29 + 0.06 * swing + 0.1 * tuck,
            0.02 + 0.05 * swing - reach * 0.12,
        );
        self.limb(shoulder, elbow, (0.035, 0.029), JACKET);
        self.limb(elbow, elbow.lerp(hand, 0.8), (0.029, 0.024), JACKET);
        self.limb(hand, hand, (0.024, 0.024), SKIN);
    }

    fn trunk(&mut self) {
        let paired = [
            ([0.03, HIP + 0.05, 0.0], [0.04, SHOULDER - 0.02, 0.0], (0.062, 0.064), JACKET),
            ([0.022, 0.65, -0.07], [0.02, 0.74, -0.065], (0.046, 0.042), BAG),
            ([0.022, 0.925, 0.058], [0.022, 0.925, 0.058], (0.008, 0.008), HAIR),
        ];
        let single = [
            ([0.0, SHOULDER + 0.02, 0.0], [0.0, 0.88, 0.0], (0.028, 0.026), SKIN),
            ([0.0, 0.905, 0.008], [0.0, 0.925, 0.004], (0.055, 0.06), SKIN),
            ([0.0, 0.922, -0.014], [0.0, 0.938, -0.005], (0.058, 0.061), HAIR),
        ];
        for (side, parts) in [(-1.0, paired), (1.0, paired), (0.0, single)] {
            for (from, to, radii, colour) in parts {
                let [from, to] = [from, to].map(|[x, y, z]| self.at(side * x, y, z));
                self.limb(from, to, radii, colour);
            }
        }
    }
}

/// The knee between a hip and an ankle, and the ankle as far as the leg reaches.
fn bend(hip: DVec3, ankle: DVec3, bone: f64, ahead: DVec3) -> (DVec3, DVec3) {
    let leg = (ankle - hip).clamp_length_max(2.0 * bone);
    let jut = (bone * bone - leg.length_squared() / 4.0).max(0.0).sqrt();
    (hip + leg / 2.0 + ahead.reject_from(leg).normalize_or(ahead) * jut, hip + leg)
}
