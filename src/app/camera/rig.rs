//! Moves the eye towards its place, through free space only, and slowly enough for a person to follow.

use glam::{DQuat, DVec3};

use super::arm::{Arm, ArmRequest, eased};
use super::framing::{PIVOT, stature};
use super::room::EyeRoom;
use crate::stream::World;

/// How fast the pivot follows a step, and the eye its place, in 1/s.
const STEP_EASING: f64 = 12.0;
const EYE_EASING: f64 = 12.0;
/// The eye's top speed, in body heights a second, beyond what walking and turning move it.
const TOP_SPEED: f64 = 4.5;
/// The eye hurries if the figure would not fit in the picture at this share of the eye's distance.
const HURRYING_ROOM: f64 = 0.85;
/// An eye this many metres from its place has arrived.
const ARRIVED: f64 = 0.001;
/// A way round a thin obstacle is looked for this many eye radii aside, in `DETOUR_DIRECTIONS` directions.
const DETOURS: [f64; 6] = [0.5, 1.0, 2.0, 3.0, 4.5, 6.0];
const DETOUR_DIRECTIONS: u32 = 8;
/// A way round must then be clear for this many radii ahead.
const DETOUR_DEPTH: f64 = 4.0;
/// The trail keeps at most this many places.
const TRAIL: usize = 60;

#[derive(Clone)]
pub struct CameraRig {
    pub eye: DVec3,
    pub arm: Arm,
    pub pivot: DVec3,
    /// The pivot's height if it were not eased.
    level: f64,
    /// How the person had turned the arm when the eye was last placed.
    turn: DQuat,
    /// Where the pivot has been since the eye last saw it.
    trail: Vec<DVec3>,
}

impl CameraRig {
    /// A rig whose eye is already in its place.
    pub fn settled(world: &World, feet: DVec3, asked: ArmRequest) -> Self {
        let pivot = feet + DVec3::Y * pivot_height(world, true);
        let mut rig = Self {
            eye: pivot,
            arm: Arm::default(),
            pivot,
            level: pivot.y,
            turn: DQuat::IDENTITY,
            trail: Vec::new(),
        };
        // The pivot's height depends on the arm's length, and that on the pivot.
        for _ in 0..2 {
            rig.level = feet.y + pivot_height(world, rig.arm.length == 0.0);
            rig.pivot.y = rig.level;
            rig.eye = rig.arm.reach(
                &EyeRoom::grown(world, asked.growth),
                rig.pivot,
                asked,
                f64::INFINITY,
            );
        }
        rig.turn = asked.turn(0.0);
        rig
    }

    /// Follows a body that is at `feet` after `seconds` more.
    pub fn follow(&mut self, world: &World, feet: DVec3, asked: ArmRequest, seconds: f64) {
        let room = EyeRoom::grown(world, asked.growth);
        let offset = self.turn.inverse() * (self.eye - self.pivot);
        self.trail.push(self.pivot);
        self.move_pivot(world, &room, feet, seconds);
        let place = self.arm.reach(&room, self.pivot, asked, seconds);
        self.turn = asked.turn(0.0);
        let carried = self.pivot + self.turn * offset;
        let mut owed = self.eye.distance(carried);
        let is_in_head = offset.length() < room.radius;
        if is_in_head || room.is_clear(self.eye, carried) && room.sees(self.pivot, carried) {
            self.eye = carried;
            self.trail.clear();
            owed = 0.0;
        }
        let distance = self.eye.distance(place);
        let top_speed = TOP_SPEED * stature(world.settings());
        // An eye that is losing the figure hurries to a place that shows it.
        let shows = |eye: DVec3| asked.shows_figure((eye - self.pivot) * HURRYING_ROOM);
        let is_late = asked.shows_figure(place - self.pivot) && !shows(self.eye);
        let share = if is_late { 1.0 } else { eased(EYE_EASING, seconds) };
        let stride = (distance * share).min(top_speed * seconds);
        let stride = owed + if distance < ARRIVED { distance } else { stride };
        let target = self.next_stop(&room, place);
        self.eye = step_round(&room, self.eye, target, stride);
    }

    fn move_pivot(&mut self, world: &World, room: &EyeRoom, feet: DVec3, seconds: f64) {
        let (settings, motion) = (world.settings(), world.game.motion());
        let level = feet.y + pivot_height(world, self.arm.length == 0.0);
        // The pivot's height is eased so that stairs do not jolt the view. In first person, a jump is
        // followed with no lag.
        let is_smooth = !motion.grounded && self.arm.length == 0.0;
        let lag = self.pivot.y - if is_smooth { self.level } else { level };
        let most = settings.height / 2.0;
        let mut lag = (lag * (1.0 - eased(STEP_EASING, seconds))).clamp(-most, most);
        while lag != 0.0 && room.is_solid(feet.with_y(level + lag)) {
            lag -= lag.clamp(-room.radius / 4.0, room.radius / 4.0);
        }
        self.level = level;
        self.pivot = feet.with_y(level + if lag.abs() < ARRIVED { 0.0 } else { lag });
    }

    /// Where the eye heads for: `place` if the eye can see it, or else the latest point of the trail that
    /// the eye can see.
    fn next_stop(&mut self, room: &EyeRoom, place: DVec3) -> DVec3 {
        if room.sees(self.eye, place) {
            self.trail.drain(..self.trail.len().saturating_sub(1));
            return place;
        }
        let stops = self.trail.iter().chain([&self.pivot]);
        let seen = stops.take_while(|&&stop| room.sees(self.eye, stop)).count();
        self.trail.drain(..seen.saturating_sub(1).max(self.trail.len().saturating_sub(TRAIL)));
        // If a door has shut behind the body, the eye sees none of the trail, and goes straight through
        // the door.
        self.trail.first().copied().filter(|_| seen > 0).unwrap_or(self.pivot)
    }
}

fn pivot_height(world: &World, at_eyes: bool) -> f64 {
    let walker = &world.game.walker;
    let highest = walker.height() - EyeRoom::new(world).radius * 1.1;
    if at_eyes { walker.eyes() } else { (walker.height() * PIVOT).min(highest) }
}

/// A step of `stride` metres towards `target`, which goes round a post or a rail if it can.
fn step_round(room: &EyeRoom, from: DVec3, target: DVec3, stride: f64) -> DVec3 {
    let straight = from.move_towards(target, stride);
    if room.is_clear(from, straight) || room.is_solid(from) {
        return straight;
    }
    let ahead = (target - from).normalize_or(DVec3::Y);
    let across = ahead.cross(DVec3::Y).normalize_or(DVec3::X);
    let mut asides = DETOURS.into_iter().flat_map(|radii| {
        (0..DETOUR_DIRECTIONS).map(move |side| {
            let angle = std::f64::consts::TAU * f64::from(side) / f64::from(DETOUR_DIRECTIONS);
            from + across.rotate_axis(ahead, angle) * radii * room.radius
        })
    });
    let way_round = asides.find(|&aside| {
        !room.is_solid(from.move_towards(aside, stride))
            && room.is_clear(from, aside)
            && room.is_clear(aside, aside.move_towards(target, DETOUR_DEPTH * room.radius))
    });
    way_round.map_or(straight, |aside| from.move_towards(aside, stride))
}
