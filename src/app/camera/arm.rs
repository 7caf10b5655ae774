//! Where the eye ought to be: behind the figure, and high enough to see all of it. With too little room
//! the eye moves over the shoulder, and with still less into the head.

use glam::{DQuat, DVec3};

use super::framing::Framing;
use super::room::EyeRoom;
use super::veils::Veils;

/// How fast the arm grows back, and how fast it sinks or changes shoulder, in 1/s.
const GROWTH: f64 = 2.0;
const SHIFT: f64 = 3.0;
/// After being pushed in, the arm waits this many seconds before it grows, so that it does not pump.
const HOLD: f64 = 0.5;
/// The camera leaves the head once it has room for this many times the arm's least length.
const WAY_BACK: f64 = 1.25;
/// An arm shorter than this many least lengths moves over the shoulder, unless it has risen by
/// `SHOULDER_RISE` radians.
const CRAMPED: f64 = 2.0;
const SHOULDER_RISE: f64 = 0.3;
/// Rises are tried in steps of this many radians. While the player aims, the arm rises by at most
/// `AIMING_RISE`.
const RISE_STEP: f64 = 0.1;
const AIMING_RISE: f64 = 0.5;
/// The arm keeps its rise while `KEPT_ROOM` of the room there would show the figure. It takes a new rise
/// only if `TAKEN_ROOM` would. So the arm moves before the room runs out, and does not waver.
const KEPT_ROOM: f64 = 0.8;
const TAKEN_ROOM: f64 = 0.7;
/// Where no rise has that much room to spare, this share is accepted.
const TIGHT_ROOM: f64 = 0.95;
/// The arm gets shorter by this share for each radian that it has risen.
const SHORTENING: f64 = 0.3;
/// The eye stays this many metres short of a veil.
const VEIL_MARGIN: f64 = 0.2;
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
pub struct ArmRequest<'a> {
    pub yaw: f64,
    pub pitch: f64,
    pub length: f64,
    pub veils: &'a Veils,
    pub framing: Framing,
    /// With less room than this, the figure would fill the picture.
    pub least: f64,
    /// The middle of the picture is aimed with, so the head must not be there.
    pub aims: bool,
    /// See [`super::Camera::growth`].
    pub growth: f64,
}

impl ArmRequest<'_> {
    /// Takes X to the right and Z back along the arm.
    pub fn turn(&self, rise: f64) -> DQuat {
        DQuat::from_rotation_y(self.yaw)
            * DQuat::from_rotation_x((self.pitch - rise).max(-STEEPEST))
    }

    /// How long the arm can be at this rise, and whether that is the full length at no rise.
    fn room_at(&self, room: &EyeRoom, pivot: DVec3, rise: f64) -> (f64, bool) {
        let (back, wanted) = (self.turn(rise) * DVec3::Z, self.length * (1.0 - SHORTENING * rise));
        let free = room.free_length(pivot, back, wanted + STAND_OFF) - STAND_OFF;
        let veil = self.veils.distance(pivot, back, free + VEIL_MARGIN);
        let free = veil.map_or(free, |veil| veil - VEIL_MARGIN);
        (free, rise == 0.0 && free > wanted - STAND_OFF)
    }

    /// Whether nothing is in the way at this rise, or this `share` of the room shows the whole figure.
    fn will_do(&self, (free, is_all): (f64, bool), rise: f64, share: f64) -> bool {
        is_all || self.shows_figure(self.turn(rise) * DVec3::Z * free.max(0.0) * share)
    }

    /// Whether an eye at `offset` from the pivot can have the whole figure in the picture.
    pub fn shows_figure(&self, offset: DVec3) -> bool {
        offset.length() > self.least && self.framing.fits(offset)
    }

    /// The lowest rise at which this `share` of the room is enough.
    fn lowest_rise(&self, room: &EyeRoom, pivot: DVec3, share: f64) -> Option<f64> {
        let most = if self.aims { AIMING_RISE } else { STEEPEST + self.pitch + RISE_STEP };
        let mut rises =
            (0..).map(|steps| f64::from(steps) * RISE_STEP).take_while(|&rise| rise <= most);
        rises.find(|&rise| self.will_do(self.room_at(room, pivot, rise), rise, share))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Arm {
    /// In metres; 0 at the eyes.
    pub length: f64,
    /// The present rise, in radians, which eases towards `chosen_rise`.
    rise: f64,
    chosen_rise: f64,
    /// From 0 for the right shoulder to 1 for the left.
    leftness: f64,
    /// The length that was last asked for.
    asked: f64,
    /// The seconds until the arm may grow, and until it chooses a rise again.
    hold: f64,
    choice_due: f64,
}

/// The share of a gap that closes in `seconds`, at `rate` a second.
pub fn eased(rate: f64, seconds: f64) -> f64 {
    1.0 - (-rate * seconds).exp()
}

impl Arm {
    /// The place for the eye, `seconds` after the last call. It may be far from the last place.
    pub fn reach(
        &mut self,
        room: &EyeRoom,
        pivot: DVec3,
        asked: ArmRequest,
        seconds: f64,
    ) -> DVec3 {
        let free = self.choose_rise(room, pivot, asked, seconds);
        let turn = asked.turn(self.rise);
        self.stretch(free, asked, seconds);
        let behind = pivot + turn * DVec3::Z * self.length;
        let mut place = behind + self.over_shoulder(room, behind, turn, asked, seconds);
        // A thin thing may be passed, but the eye may not rest in it.
        while place != pivot && room.is_solid(place) {
            place = place.move_towards(pivot, room.radius / 2.0);
        }
        place
    }

    /// The arm sinks gently, but jumps at once from a rise that no longer shows the figure. Returns the
    /// free length at the new rise.
    fn choose_rise(
        &mut self,
        room: &EyeRoom,
        pivot: DVec3,
        asked: ArmRequest,
        seconds: f64,
    ) -> f64 {
        self.rise += (self.chosen_rise - self.rise) * eased(SHIFT, seconds);
        if self.rise < RISE_STEP / 100.0 {
            self.rise = 0.0;
        }
        self.choice_due -= seconds;
        let here = asked.room_at(room, pivot, self.rise);
        let (is_roomy, fits) =
            [KEPT_ROOM, 1.0].map(|share| asked.will_do(here, self.rise, share)).into();
        if fits && (self.choice_due > 0.0 || is_roomy && self.rise == 0.0) {
            return here.0;
        }
        self.choice_due = RISE_INTERVAL;
        let roomy = asked.lowest_rise(room, pivot, TAKEN_ROOM);
        if is_roomy {
            self.chosen_rise = roomy.unwrap_or(self.rise).min(self.rise);
            return here.0;
        }
        let tight =
            || if fits { Some(self.rise) } else { asked.lowest_rise(room, pivot, TIGHT_ROOM) };
        let best = roomy.or_else(tight);
        self.chosen_rise = best.unwrap_or(0.0);
        self.rise = best.unwrap_or(self.rise);
        asked.room_at(room, pivot, self.rise).0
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
        let share = (CRAMPED - self.length / least).min(1.0 - self.rise / SHOULDER_RISE);
        let share = share.clamp(f64::from(aims), 1.0);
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
