//! Models that move, or that come and go.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::item::Keys;
use crate::geometry::{Bounds, Volume};
use crate::settings::Rules;

/// A model that travels from stop to stop. Its offset is how far it is from where it was built.
/// That is in metres; or, for a mover with a hinge, the axis of its turn times the angle in
/// radians.
#[derive(Clone, Debug)]
pub struct Mover {
    pub model: usize,
    /// Its box where it was built.
    pub bounds: Bounds,
    /// Its brushes where they were built.
    pub blocks: Vec<Volume>,
    /// All the trains of a level share one list, so read a stop's offset through `offset_at`.
    pub stops: Arc<[Waypoint]>,
    /// The point of a train, where it was built, that is put on each stop. Other movers have zero.
    pub anchor: DVec3,
    /// The box of all its offsets.
    pub travel: Bounds,
    pub hinge: Option<Hinge>,
    /// How much its offset changes in a second.
    pub speed: f64,
    /// With none, it starts and stops at once. Only a mover with two stops has one.
    pub ramp: Option<Ramp>,
    pub role: Role,
    /// A body in this space sets the mover off. Of a door's leaves, only the first has such a
    /// space.
    pub approach: ByRules<Option<Bounds>>,
    /// The machines that are leaves of the same door, this one included.
    pub leaves: Arc<[usize]>,
    pub crush: Crush,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Waypoint {
    pub offset: DVec3,
    /// Seconds spent here before going on or back; `None` waits to be fired.
    pub wait: Option<f64>,
    /// The stop that a train goes on to.
    pub next: Option<usize>,
    /// The machine that fires when a train gets here.
    pub fires: Option<usize>,
    /// A train that leaves here takes on this speed, in m/s.
    pub speed: Option<f64>,
    /// A train gets here at once, and leaves its riders behind.
    pub is_jumped_to: bool,
}

/// How fast a mover gathers speed, and how fast it loses it before a stop, in m/s².
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub up: f64,
    pub down: f64,
}

impl Ramp {
    /// The most metres covered in `seconds` by a mover that has `gone` so far and has so far `left`.
    pub fn stride(self, gone: f64, left: f64, seconds: f64) -> f64 {
        let since = (2.0 * gone / self.up).sqrt() + seconds;
        let until = (2.0 * left / self.down).sqrt() - seconds;
        let braking = if until > 0.0 { left - self.down * until * until / 2.0 } else { f64::MAX };
        (self.up * since * since / 2.0 - gone).min(braking)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hinge {
    pub pivot: DVec3,
    /// The door turns whichever way leads away from the body that opens it.
    pub swings_away: bool,
    /// Layers can be turned only about the vertical, so a door with another axis collides unturned.
    /// Half way, it changes places with this machine, which is a copy of it in its other position.
    pub double: Option<usize>,
}

/// What a mover does under game rules to a body that it cannot push aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crush {
    pub damage: f32,
    /// Seconds between blows.
    pub interval: f64,
    pub turns_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Under game rules, a touch spends `lock` and opens the door for good.
    Door {
        toggle: bool,
        lock: Keys,
        fires: DoorFires,
    },
    Button {
        toggle: bool,
        by_touch: ByRules<bool>,
    },
    /// With `held`, the lift waits at its last stop until it is fired. With `is_remote`, under game
    /// rules it rises only when it is fired, and not for a player who steps on.
    Lift {
        held: ByRules<bool>,
        is_remote: bool,
    },
    /// A lift that is called from either end. With `stays`, it does not go back by itself.
    TwoWayLift {
        held: ByRules<bool>,
        stays: bool,
    },
    /// It begins at stop `first`.
    Train {
        first: usize,
        running: bool,
        refired: Refired,
    },
    /// It turns for ever. Firing it starts or stops it.
    Spinner {
        running: bool,
    },
    /// A wall never moves. With `breaks`, being fired removes the wall, which then fires.
    Wall {
        breaks: bool,
    },
    /// The copy that stands in for `door`: see `Hinge::double`.
    Double {
        door: usize,
    },
}

impl Role {
    /// A door with no lock, which fires as it starts to open.
    pub const fn door(toggle: bool) -> Self {
        Self::Door { toggle, lock: Keys::NONE, fires: DoorFires::OnStarting }
    }
}

/// When a door fires its targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoorFires {
    OnStarting,
    WhenOpen,
    /// Under game rules such a door ignores firings until it is back, or rests open as a toggle.
    AtEitherEnd,
}

/// What firing a train does, once it has started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refired {
    Nothing,
    /// A moving train halts, and a waiting one sets out.
    Toggles,
}

impl Mover {
    /// A mover with one stop, where it was built.
    pub fn standing(model: usize, bounds: Bounds, role: Role) -> Self {
        Self {
            model,
            bounds,
            blocks: Vec::new(),
            stops: [Waypoint::default()].into(),
            anchor: DVec3::ZERO,
            travel: Bounds::of([DVec3::ZERO]),
            hinge: None,
            speed: 0.0,
            ramp: None,
            role,
            approach: ByRules::both(None),
            leaves: Arc::default(),
            crush: Crush::default(),
        }
    }

    #[inline]
    pub fn offset_at(&self, stop: usize) -> DVec3 {
        self.stops[stop].offset - self.anchor
    }

    /// The stop at which it is as the level begins.
    pub fn first_stop(&self, rules: Rules) -> usize {
        match self.role {
            Role::Train { first, .. } => first,
            Role::Lift { held, .. } => usize::from(held.under(rules)),
            _ => 0,
        }
    }

    /// If `applies`, the mover begins at its far end, and goes to where it was built when fired.
    pub fn starting_open(self, applies: bool) -> Self {
        let [near, far] = [self.stops[0], self.stops[1]];
        let swapped =
            [Waypoint { offset: far.offset, ..near }, Waypoint { offset: near.offset, ..far }];
        if applies { Self { stops: swapped.into(), ..self } } else { self }
    }

    /// The stop at which a door is out of the way. That is 0 for a door that starts open.
    pub fn open_stop(&self) -> usize {
        if self.offset_at(0) == DVec3::ZERO { self.stops.len() - 1 } else { 0 }
    }

    /// Its offset in a level whose doors are open: buttons are pressed too, and lifts and trains
    /// are at their first stop.
    pub fn parked_offset(&self) -> DVec3 {
        self.offset_at(match self.role {
            Role::Door { .. } | Role::Button { .. } => self.open_stop(),
            Role::Train { first, .. } => first,
            _ => 0,
        })
    }

    /// The offsets of the mover's stops, in order. If a train's track loops, the stop that it loops
    /// back to is listed again at the end.
    pub fn itinerary(&self) -> Vec<DVec3> {
        let Role::Train { first, .. } = self.role else {
            return (0..self.stops.len()).map(|stop| self.offset_at(stop)).collect();
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let next = |&stop: &usize| self.stops[stop].next.filter(|_| seen.insert(stop));
        std::iter::successors(Some(first), next).map(|stop| self.offset_at(stop)).collect()
    }

    /// Whether, at this offset, its double stands in for it.
    #[inline]
    pub fn is_doubled_at(&self, offset: DVec3) -> bool {
        self.hinge.is_some_and(|hinge| hinge.double.is_some())
            && 2.0 * offset.length() > self.travel.size().length()
    }

    /// The greatest speed of any of its points, in m/s.
    pub fn top_speed(&self) -> f64 {
        match self.hinge {
            Some(hinge) if hinge.double.is_none() => self.speed * self.radius_about(hinge.pivot),
            Some(_) => 0.0,
            None => self.stops.iter().filter_map(|stop| stop.speed).fold(self.speed, f64::max),
        }
    }

    /// All the space that it can be in.
    pub fn range(&self) -> Bounds {
        let Bounds { min, max } = self.bounds;
        match self.hinge {
            Some(hinge) if hinge.double.is_none() => {
                let radius = self.radius_about(hinge.pivot);
                Bounds::new(
                    (hinge.pivot - radius).with_y(min.y),
                    (hinge.pivot + radius).with_y(max.y),
                )
            }
            Some(_) => self.bounds,
            None => Bounds::new(min + self.travel.min, max + self.travel.max),
        }
    }

    /// The part of the model, where it was built, that can ever be in `zone`.
    pub fn passing_through(&self, zone: Bounds) -> Bounds {
        match self.hinge {
            Some(_) => self.bounds,
            None => Bounds::new(zone.min - self.travel.max, zone.max - self.travel.min),
        }
    }

    fn radius_about(&self, pivot: DVec3) -> f64 {
        let near = self.bounds.min - pivot;
        let far = self.bounds.max - pivot;
        near.abs().max(far.abs()).xz().length()
    }
}

/// A value for each set of rules, so that the rules can change without opening the level again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByRules<T> {
    pub walkthrough: T,
    pub game: T,
}

impl<T: Copy> ByRules<T> {
    pub const fn both(value: T) -> Self {
        Self { walkthrough: value, game: value }
    }

    #[inline]
    pub fn under(&self, rules: Rules) -> T {
        match rules {
            Rules::Walkthrough => self.walkthrough,
            Rules::Game => self.game,
        }
    }
}
