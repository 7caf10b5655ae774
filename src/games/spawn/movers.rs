//! The `Spawner`'s methods for doors, lifts and trains. Lengths in arguments are file units. A
//! `speed` or a `lip` is the game's default, which the entity's key of that name overrides.

use glam::DVec3;

use super::blueprint::{Blueprint, Joins};
use super::spawner::Spawner;
use crate::error::Fault;
use crate::formats::map::entity::direction_of;
use crate::games::machine::{Action, ByRules, Crush, Hinge, Mover, Refired, Role, Waypoint};
use crate::games::places::{Hull, origin_of};
use crate::geometry::Bounds;

/// In m/s: no mover is faster, so that the way that it pushes bodies in one tick stays short.
pub const MAX_SPEED: f64 = 100.0;
/// In file units: a lift starts for a body that is this far in from its edges.
const LIFT_INSET: f64 = 25.0;
/// In file units: a lift's zone reaches this far over its top.
const LIFT_REACH: f64 = 8.0;
/// In file units: a two-way lift is called by a body this far outside its edges.
const TWO_WAY_LIFT_REACH: f64 = 10.0;
/// In seconds: how long each kind of lift waits at its far end, and a secret door half way.
const LIFT_WAIT: f64 = 3.0;
const TWO_WAY_LIFT_WAIT: f64 = 5.0;
const SECRET_DOOR_PAUSE: f64 = 1.0;
const SECRET_LEFT_FIRST: u32 = 2;
const SECRET_DOWN_FIRST: u32 = 4;
/// A spinner heads for this angle in radians, and never gets there.
const ENDLESS_TURN: f64 = 1e9;
/// A unit axis whose Y is larger than this counts as vertical.
const UPRIGHT: f64 = 0.999;

fn stop(offset: DVec3, wait: Option<f64>) -> Waypoint {
    Waypoint { offset, wait, ..Waypoint::default() }
}

impl Spawner<'_> {
    /// A mover that slides along the entity's `angle` by its own length, less its `lip`.
    pub fn sliding_mover(&self, role: Role, speed: f64, lip: f64, wait: Option<f64>) -> Mover {
        let direction = self.entity.direction();
        let along = if self.slides_by_signed_size { direction } else { direction.abs() };
        let travel = along.dot(self.size()).abs() - self.length("lip", lip);
        self.between(role, speed, self.builder.axes * direction * travel, wait)
    }

    /// The size that the game gives the entity, in metres along the file's axes, whose signs differ
    /// from ours.
    fn size(&self) -> DVec3 {
        (self.builder.axes.transpose() * self.shape.bounds.size()).abs() + self.metres(self.slack)
    }

    /// A button. Under game rules one with `health` must be shot; in a walkthrough a touch will do.
    pub fn button(&self, wait: Option<f64>, is_touched: bool) -> Blueprint {
        let by_touch = ByRules { walkthrough: true, game: is_touched && !self.has_health() };
        let button = self.sliding_mover(Role::Button { toggle: false, by_touch }, 40.0, 4.0, wait);
        Blueprint::from(button).with_action(Action::Shoot, self.has_health())
    }

    /// A door's leaf that joins the others of its `team`. Unless it is named or must be shot, it
    /// opens for a body within `margin` metres.
    pub fn team_door(&self, leaf: Mover, margin: DVec3) -> Blueprint {
        let joins = self.entity.get("team").map_or(Joins::None, |team| Joins::Team(team.into()));
        let opens_within = (!self.is_named() && !self.has_health()).then_some(margin);
        Blueprint { joins, opens_within, ..leaf.into() }
            .with_action(Action::Shoot, self.has_health())
    }

    /// The file's Z axis, or its X or Y if the entity has that flag. `reverse_flag` turns it round.
    pub fn axis(&self, x_flag: u32, y_flag: u32, reverse_flag: u32) -> DVec3 {
        let axis = if self.flag(x_flag) {
            DVec3::X
        } else if self.flag(y_flag) {
            DVec3::Y
        } else {
            DVec3::Z
        };
        if self.flag(reverse_flag) { -axis } else { axis }
    }

    /// A door that turns by the entity's `distance`, in degrees, about `axis` in the file's axes.
    pub fn rotating_door(
        &self,
        role: Role,
        axis: DVec3,
        wait: Option<f64>,
        swings_away: bool,
    ) -> Result<Mover, Fault> {
        let axis = self.builder.axes * axis;
        let turn = axis * self.number("distance", 90.0).clamp(-3600.0, 3600.0).to_radians();
        let is_upright = axis.y.abs() > UPRIGHT;
        let hinge = Hinge {
            pivot: self.pivot()?,
            swings_away: swings_away && is_upright,
            double: (!is_upright).then_some(0),
        };
        Ok(self.hinged(self.between(role, 0.0, turn, wait), hinge))
    }

    /// A mover that spins for ever; `None` if it would never start, or its axis is not vertical.
    pub fn spinner(&self, axis: DVec3, running: bool) -> Result<Option<Mover>, Fault> {
        let axis = self.builder.axes * axis * self.number("speed", 1.0).signum();
        if axis.y.abs() < UPRIGHT || !(running || self.is_named()) {
            return Ok(None);
        }
        let hinge = Hinge { pivot: self.pivot()?, swings_away: false, double: None };
        let spinner = self.between(Role::Spinner { running }, 0.0, axis * ENDLESS_TURN, None);
        Ok(Some(self.hinged(spinner, hinge)))
    }

    /// A secret door. It moves sideways or down by its own size, and then along its `angle`. That is
    /// always a yaw, even if it is -1 or -2.
    pub fn secret_door(&self, wait: Option<f64>) -> Mover {
        let angles = self.entity.vector("angles").unwrap_or_default();
        let yaw = self.number("angle", angles.y);
        let (forward, right) = (direction_of(yaw, -angles.x), direction_of(yaw - 90.0, 0.0));
        let first = if self.flag(SECRET_DOWN_FIRST) {
            forward.cross(right)
        } else if self.flag(SECRET_LEFT_FIRST) {
            -right
        } else {
            right
        };
        let leg = |direction: DVec3, key| {
            let own = direction.dot(self.size()).abs() / self.builder.model.placement.scale;
            self.builder.axes * direction * self.length(key, own)
        };
        let back = leg(first, "t_width");
        let stops = [
            stop(DVec3::ZERO, None),
            stop(back, Some(SECRET_DOOR_PAUSE)),
            stop(back + leg(forward, "t_length"), wait),
        ];
        self.mover(Role::door(false), 50.0, &stops)
    }

    /// A lift, which is built raised and rests lowered. With `is_low`, only a body at the bottom
    /// starts it.
    pub fn lift(&self, speed: f64, lip: f64, is_low: bool) -> Mover {
        let lowered = self.lowered(lip);
        let role = Role::Lift { held: ByRules::both(self.is_named()), is_remote: false };
        let stops = [stop(lowered, None), stop(DVec3::ZERO, Some(LIFT_WAIT))];
        let zone = self.shaft(lowered, -LIFT_INSET);
        let low = Bounds::new(zone.min, zone.max.with_y(zone.min.y + self.metres(LIFT_REACH)));
        let approach = ByRules::both(Some(if is_low { low } else { zone }));
        Mover { approach, ..self.mover(role, speed, &stops) }
    }

    pub fn two_way_lift(&self, speed: f64, rests_raised: bool, stays: bool) -> Mover {
        let lowered = self.lowered(self.number("lip", 0.0));
        let ends = if rests_raised { [DVec3::ZERO, lowered] } else { [lowered, DVec3::ZERO] };
        let role = Role::TwoWayLift { held: ByRules::both(self.is_named()), stays };
        let stops = [stop(ends[0], None), stop(ends[1], (!stays).then_some(TWO_WAY_LIFT_WAIT))];
        let approach = ByRules::both(Some(self.shaft(lowered, TWO_WAY_LIFT_REACH)));
        Mover { approach, ..self.mover(role, speed, &stops) }
    }

    /// A lift that only goes to its other end when it is fired. It starts raised.
    pub fn toggled_lift(&self, role: Role, speed: f64, lip: f64) -> Mover {
        self.between(role, speed, self.lowered(lip), None)
    }

    /// A train with no stops yet. `wiring::tracks` adds them once all the corners are known.
    pub fn train(&self, anchor: DVec3, running: bool, refired: Refired) -> Result<Mover, Fault> {
        let role = Role::Train { first: self.target()?.0, running, refired };
        Ok(Mover { anchor, ..self.mover(role, 100.0, &[]) })
    }

    /// A train that a teleporter can lead to. It has the box of `hull`, but blocks nothing.
    pub fn moving_destination(&self, hull: Hull) -> Result<Mover, Fault> {
        let bounds = self.box_around(hull)?;
        let train = self.train(self.least_corner_of(bounds), !self.is_named(), Refired::Nothing)?;
        Ok(Mover { bounds, ..train })
    }

    pub fn wall(&self, breaks: bool) -> Mover {
        self.mover(Role::Wall { breaks }, 0.0, &[stop(DVec3::ZERO, None)])
    }

    /// The corner of the entity's box that is least in the file's axes.
    pub fn least_corner(&self) -> DVec3 {
        self.least_corner_of(self.shape.bounds.grown(DVec3::splat(self.metres(self.slack) / 2.0)))
    }

    fn least_corner_of(&self, Bounds { min, max }: Bounds) -> DVec3 {
        let axes = self.builder.axes;
        axes * Bounds::of([min, max].map(|corner| axes.transpose() * corner)).min
    }

    /// The middle of the entity's origin brush, or else its `origin`, or else the level's origin.
    pub fn pivot(&self) -> Result<DVec3, Fault> {
        self.shape.pivot.map_or_else(|| origin_of(self.entity, self.builder), Ok)
    }

    /// A crush that costs the entity's `dmg`, or else `damage`, every `interval` seconds.
    pub fn crush(&self, damage: f64, interval: f64, turns_back: bool) -> Crush {
        Crush { damage: self.number("dmg", damage) as f32, interval, turns_back }
    }

    pub fn between(&self, role: Role, speed: f64, far: DVec3, wait: Option<f64>) -> Mover {
        self.mover(role, speed, &[stop(DVec3::ZERO, None), stop(far, wait)])
    }

    fn mover(&self, role: Role, speed: f64, stops: &[Waypoint]) -> Mover {
        let speed = self.length("speed", speed).abs().min(MAX_SPEED);
        Mover {
            blocks: self.shape.blocks.clone(),
            stops: stops.into(),
            travel: Bounds::of(stops.iter().map(|stop| stop.offset)),
            speed: if stops.len() == 1 { 0.0 } else { speed },
            crush: Crush { turns_back: true, ..Crush::default() },
            ..Mover::standing(self.builder.model.models.len(), self.shape.bounds, role)
        }
    }

    fn hinged(&self, mover: Mover, hinge: Hinge) -> Mover {
        let speed = self.number("speed", 100.0).abs().to_radians();
        let mover = Mover { hinge: Some(hinge), speed, ..mover };
        Mover { speed: speed * (MAX_SPEED / mover.top_speed()).min(1.0), ..mover }
    }

    fn lowered(&self, lip: f64) -> DVec3 {
        let own =
            self.shape.bounds.size().y / self.builder.model.placement.scale + self.slack - lip;
        DVec3::NEG_Y * self.length("height", own)
    }

    /// The space over a lift's floor along all its travel, reaching `outset` beyond its edges.
    fn shaft(&self, lowered: DVec3, outset: f64) -> Bounds {
        let built = self.shape.bounds;
        let half = (built.size() / 2.0 + self.metres(outset)).max(DVec3::ZERO);
        Bounds::new(
            (built.centre() - half).with_y(built.max.y + lowered.y),
            (built.centre() + half).with_y(built.max.y + self.metres(LIFT_REACH)),
        )
    }
}
