//! Where the eye ought to be: behind the figure, then higher, over its shoulder, and at last in its eyes.

use glam::{DQuat, DVec3};

use super::room::EyeRoom;

/// How fast the arm grows back, and how fast it rises or changes shoulder, in 1/s.
const GROWTH: f64 = 2.0;
const SHIFT: f64 = 3.0;
/// After being pushed in, the arm waits this many seconds before it grows, so that it does not pump.
const HOLD: f64 = 0.5;
/// It leaves the eyes once there is this many times the least length.
const WAY_BACK: f64 = 1.25;
/// An arm shorter than this many least lengths is cramped: it rises, and moves over the shoulder.
const CRAMPED: f64 = 2.5;
/// The rises that are tried, in radians, and what a radian of rise must gain, in least lengths.
const RISES: [f64; 3] = [0.18, 0.36, 0.54];
const RISE_COST: f64 = 1.9;
/// The seconds between two choices of a rise.
const RISE_INTERVAL: f64 = 0.1;
/// The arm is never steeper than this, in radians.
const STEEPEST: f64 = 1.45;
/// From behind the head to over the right shoulder, in least lengths.
const SHOULDER: DVec3 = DVec3::new(0.42, 0.1, 0.0);
/// The eye rests this many metres short of a wall, whose cells make a ragged edge.
const STAND_OFF: f64 = 0.02;

/// What the person asks of the arm. Lengths are metres, and angles radians.
#[derive(Clone, Copy)]
pub struct ArmRequest {
    pub yaw: f64,
    pub pitch: f64,
    pub length: f64,
    /// As much of that as keeps the figure from being hidden by something that is not solid.
    pub unveiled: f64,
    /// With less room than this, the figure would fill the picture.
    pub least: f64,
    /// The middle of the picture is aimed with, so the head must not be there.
    pub aims: bool,
}

impl ArmRequest {
    /// Takes X to the right and Z back along the arm.
    pub fn turn(&self, rise: f64) -> DQuat {
        DQuat::from_rotation_y(self.yaw)
            * DQuat::from_rotation_x((self.pitch - rise).max(-STEEPEST))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Arm {
    /// In metres; 0 at the eyes.
    pub length: f64,
    /// In radians, now and as last chosen.
    pub rise: f64,
    chosen_rise: f64,
    /// From 0 for the right shoulder to 1 for the left.
    leftness: f64,
    /// The length that was last asked for.
    asked: f64,
    /// Seconds until it may grow, and until it chooses a rise again.
    hold: f64,
    choice_due: f64,
}

/// The share of a gap that closes in `seconds`, at `rate` a second.
pub fn eased(rate: f64, seconds: f64) -> f64 {
    1.0 - (-rate * seconds).exp()
}

impl Arm {
    /// The place for the eye, `seconds` after the last. It may be far from the last.
    pub fn reach(
        &mut self,
        room: &EyeRoom,
        pivot: DVec3,
        asked: ArmRequest,
        seconds: f64,
    ) -> DVec3 {
        self.choice_due -= seconds;
        if self.choice_due <= 0.0 {
            self.choice_due = RISE_INTERVAL;
            self.chosen_rise = best_rise(room, pivot, asked);
        }
        self.rise += (self.chosen_rise - self.rise) * eased(SHIFT, seconds);
        let turn = asked.turn(self.rise);
        let free = room.free_length(pivot, turn * DVec3::Z, asked.length + STAND_OFF) - STAND_OFF;
        self.stretch(free.min(asked.unveiled), asked, seconds);
        let behind = pivot + turn * DVec3::Z * self.length;
        let mut place = behind + self.over_shoulder(room, behind, turn, asked, seconds);
        // A thin thing may be passed, but the eye may not rest in it.
        while place != pivot && room.is_solid(place) {
            place = place.move_towards(pivot, room.radius / 2.0);
        }
        place
    }

    fn stretch(&mut self, free: f64, asked: ArmRequest, seconds: f64) {
        let zoomed = std::mem::replace(&mut self.asked, asked.length) != asked.length;
        let needed = asked.least * if self.length == 0.0 && !zoomed { WAY_BACK } else { 1.0 };
        let wanted = if free < needed { 0.0 } else { free };
        self.hold -= seconds;
        if zoomed {
            self.length = wanted;
        } else if wanted < self.length || wanted == 0.0 {
            self.length = wanted;
            self.hold = HOLD;
        } else if self.hold <= 0.0 {
            self.length += (wanted - self.length) * eased(GROWTH, seconds);
            self.length = self.length.max(asked.least);
        }
    }

    /// How far the eye moves from `behind` the head, to look past it.
    fn over_shoulder(
        &mut self,
        room: &EyeRoom,
        behind: DVec3,
        turn: DQuat,
        ArmRequest { least, aims, .. }: ArmRequest,
        seconds: f64,
    ) -> DVec3 {
        let share = (CRAMPED - self.length / least).clamp(f64::from(aims), 1.0);
        if share == 0.0 || self.length == 0.0 {
            return DVec3::ZERO;
        }
        let [right, left] = [1.0, -1.0].map(|side| {
            let shift = turn * SHOULDER.with_x(side * SHOULDER.x) * least * share;
            let (direction, length) = shift.normalize_and_length();
            direction * room.free_length(behind, direction, length)
        });
        let (own, other) = if self.leftness < 0.5 { (right, left) } else { (left, right) };
        let is_left = (self.leftness >= 0.5) != (own.length() < other.length() / 2.0);
        self.leftness += (f64::from(is_left) - self.leftness) * eased(SHIFT, seconds);
        right.lerp(left, self.leftness)
    }
}

/// A rise is worth it where it clears something low, such as a railing or the stairs behind.
fn best_rise(room: &EyeRoom, pivot: DVec3, asked: ArmRequest) -> f64 {
    let enough = asked.length.min(CRAMPED * asked.least);
    let worth = |rise: f64| {
        let free = room.free_length(pivot, asked.turn(rise) * DVec3::Z, enough);
        (free * rise.cos() - rise * RISE_COST * asked.least, rise)
    };
    match worth(0.0) {
        level if level.0 >= enough => 0.0,
        level => RISES.map(worth).into_iter().fold(level, |a, b| if b.0 > a.0 { b } else { a }).1,
    }
}
