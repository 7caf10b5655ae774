//! Doors, lifts, trains and triggers, from their entities. Lengths in the constants are file units.

use glam::DVec3;

use super::entity::Entity;
use super::games::lore::Lore;
use super::shapes::Shape;
use super::things::{Named, pose_of};
use crate::geometry::Bounds;
use crate::level::builder::Builder;
use crate::level::error::Fault;
use crate::level::machine::{Kind, Mover, Role, Stop, Throw, Zone};
use crate::settings::Engine as Game;

pub const MOVERS: [&str; 5] =
    ["func_door", "func_door_secret", "func_button", "func_plat", "func_train"];

const START_OPEN: u32 = 1;
const TOGGLE: u32 = 32;
const NO_TOUCH: u32 = 1;
const SECRET_STAYS_OPEN: u32 = 1;
const SECRET_LEFT_FIRST: u32 = 2;
const SECRET_DOWN_FIRST: u32 = 4;
const MONSTERS_ONLY: u32 = 16;
/// A lift starts when the body is this far in from its edges, or this far over its top.
const LIFT_INSET: f64 = 25.0;
const LIFT_REACH: f64 = 8.0;
const LIFT_WAIT: f64 = 3.0;
/// Quake puts a teleported player's origin this far above the destination.
const TELEPORT_LIFT: f64 = 27.0;
/// In m/s; it keeps a mover's tick short.
const MAX_SPEED: f64 = 100.0;

pub struct Maker<'a> {
    pub game: Game,
    pub lore: &'a dyn Lore,
    pub named: &'a Named<'a>,
    pub builder: &'a Builder,
}

impl Maker<'_> {
    /// What the entity does, if it is a machine. A fault here is only worth a warning.
    pub fn kind(&self, entity: &Entity, shape: &Shape) -> Result<Option<Kind>, Fault> {
        let class = &entity.class;
        if MOVERS.contains(&class.as_str()) {
            return (!shape.bounds.is_empty())
                .then(|| self.mover(entity, class, shape).map(Kind::Mover))
                .transpose();
        }
        let zone = Zone(shape.zone.clone());
        let touched = |zone| {
            if entity.has_flag(NO_TOUCH) && self.game == Game::Quake {
                Zone::default()
            } else {
                zone
            }
        };
        Ok(Some(match class.as_str() {
            "trigger_once" | "trigger_secret" => Kind::Trigger { zone: touched(zone), wait: None },
            "trigger_multiple" => Kind::Trigger { zone: touched(zone), wait: wait(entity, 0.2) },
            "trigger_relay" | "target_relay" | "target_delay" => {
                Kind::Trigger { zone: Zone::default(), wait: Some(0.0) }
            }
            "trigger_counter" => {
                Kind::Counter(entity.number("count").unwrap_or(2.0).max(1.0) as u32)
            }
            "trigger_teleport" if entity.has_flag(MONSTERS_ONLY) => return Ok(None),
            "trigger_teleport" => {
                let lift = if self.game == Game::Quake { TELEPORT_LIFT } else { 1.0 };
                let to = pose_of(self.target(entity)?, lift, self.lore, self.builder)?;
                Kind::Teleporter { zone, to, gated: entity.get("targetname").is_some() }
            }
            "trigger_push" => Kind::JumpPad { throw: self.throw(entity, zone.bounds())?, zone },
            "trigger_changelevel" => {
                Kind::Exit { zone, next_level: entity.get("map").unwrap_or_default().into() }
            }
            _ => return Ok(None),
        }))
    }

    fn target(&self, entity: &Entity) -> Result<&Entity<'_>, Fault> {
        self.named.target_of(entity).map(|found| found.1).ok_or_else(|| {
            Fault::at(entity.line, format!("{} does nothing: its target is missing", entity.class))
        })
    }

    fn place(&self, entity: &Entity) -> Result<DVec3, Fault> {
        self.builder.checked_place(entity.origin()?).map_err(|cause| Fault::at(entity.line, cause))
    }

    /// A key in file units or units a second, in metres.
    fn length(&self, entity: &Entity, key: &str, default: f64) -> f64 {
        (entity.number(key).unwrap_or(default) * self.builder.level.scale).clamp(-1e4, 1e4)
    }

    fn throw(&self, entity: &Entity, pad: Bounds) -> Result<Throw, Fault> {
        match self.target(entity) {
            Ok(peak) => Ok(Throw::Arc(self.place(peak)? - pad.centre())),
            Err(_) => Ok(Throw::Velocity(
                self.builder.axes
                    * entity.direction()
                    * self.length(entity, "speed", 1000.0)
                    * 10.0,
            )),
        }
    }

    fn mover(&self, entity: &Entity, class: &str, shape: &Shape) -> Result<Mover, Fault> {
        let quake_3 = self.game == Game::Quake3;
        let (speed, role, stops) = match class {
            "func_door" => {
                let toggle = entity.has_flag(TOGGLE) && !quake_3;
                let mut stops = self.slide(
                    entity,
                    shape,
                    8.0,
                    wait(entity, if quake_3 { 2.0 } else { 3.0 }).filter(|_| !toggle),
                );
                if entity.has_flag(START_OPEN) {
                    (stops[0].offset, stops[1].offset) = (stops[1].offset, DVec3::ZERO);
                }
                (if quake_3 { 400.0 } else { 100.0 }, Role::Door { toggle }, stops)
            }
            "func_door_secret" => {
                (50.0, Role::Door { toggle: false }, self.secret_stops(entity, shape))
            }
            "func_button" => {
                (40.0, Role::Button, self.slide(entity, shape, 4.0, wait(entity, 1.0)))
            }
            "func_plat" => {
                let travel = self.length(
                    entity,
                    "height",
                    shape.bounds.size().y / self.builder.level.scale - 8.0,
                );
                let stops = vec![
                    Stop { offset: DVec3::NEG_Y * travel, wait: None },
                    Stop { offset: DVec3::ZERO, wait: Some(LIFT_WAIT) },
                ];
                (
                    if quake_3 { 200.0 } else { 150.0 },
                    Role::Lift { held: entity.get("targetname").is_some() },
                    stops,
                )
            }
            _ => {
                let (stops, loops_to) = self.track(entity, shape)?;
                (
                    100.0,
                    Role::Train { loops_to, running: entity.get("targetname").is_none() },
                    stops,
                )
            }
        };
        let speed = self.length(entity, "speed", speed).abs().min(MAX_SPEED);
        let approach = matches!(role, Role::Lift { .. })
            .then(|| self.lift_zone(shape.bounds, stops[0].offset));
        Ok(Mover {
            model: self.builder.level.models.len(),
            bounds: shape.bounds,
            stops,
            speed,
            role,
            approach,
            leaves: Vec::new(),
        })
    }

    fn slide(&self, entity: &Entity, shape: &Shape, lip: f64, wait: Option<f64>) -> Vec<Stop> {
        let direction = self.builder.axes * entity.direction();
        // The games take the length in their own axes, where the signs differ from ours.
        let size = (self.builder.axes.transpose() * shape.bounds.size()).abs();
        let travel = entity.direction().dot(size).abs() - self.length(entity, "lip", lip);
        vec![Stop { offset: DVec3::ZERO, wait: None }, Stop { offset: direction * travel, wait }]
    }

    /// Back or down by its thickness, then aside by its length.
    fn secret_stops(&self, entity: &Entity, shape: &Shape) -> Vec<Stop> {
        let forward = self.builder.axes * entity.direction();
        let first = match () {
            () if entity.has_flag(SECRET_DOWN_FIRST) => DVec3::NEG_Y,
            () if entity.has_flag(SECRET_LEFT_FIRST) => DVec3::Y.cross(forward),
            () => forward.cross(DVec3::Y),
        };
        let leg = |direction: DVec3, key| {
            direction
                * self.length(
                    entity,
                    key,
                    direction.abs().dot(shape.bounds.size()) / self.builder.level.scale,
                )
        };
        let back = leg(first, "t_width");
        let wait = wait(entity, 5.0).filter(|_| !entity.has_flag(SECRET_STAYS_OPEN));
        vec![
            Stop { offset: DVec3::ZERO, wait: None },
            Stop { offset: back, wait: Some(0.0) },
            Stop { offset: back + leg(forward, "t_length"), wait },
        ]
    }

    fn lift_zone(&self, built: Bounds, lowered: DVec3) -> Bounds {
        let scale = self.builder.level.scale;
        let half = (built.size() / 2.0 - LIFT_INSET * scale).max(DVec3::ZERO);
        let (centre, top) = (built.centre(), built.max.y);
        Bounds::new(
            (centre - half).with_y(top + lowered.y),
            (centre + half).with_y(top + LIFT_REACH * scale),
        )
    }

    /// A train follows its corners with the file's minimum corner of its box.
    fn track(&self, train: &Entity, shape: &Shape) -> Result<(Vec<Stop>, Option<usize>), Fault> {
        let to_file = self.builder.axes.transpose();
        let anchor = self.builder.axes
            * Bounds::of([shape.bounds.min, shape.bounds.max].map(|corner| to_file * corner)).min;
        let (mut corners, mut stops) = (Vec::new(), Vec::new());
        let mut next = Some(self.target(train)?);
        while let Some(corner) = next.filter(|_| stops.len() < crate::level::limits::MACHINES) {
            if let Some(seen) = corners.iter().position(|&seen| std::ptr::eq(seen, corner)) {
                return Ok((stops, Some(seen)));
            }
            corners.push(corner);
            stops.push(Stop { offset: self.place(corner)? - anchor, wait: wait(corner, 0.0) });
            next = self.target(corner).ok();
        }
        Ok((stops, None))
    }
}

/// Seconds, or `None` for a negative wait, which is for ever.
fn wait(entity: &Entity, default: f64) -> Option<f64> {
    Some(entity.number("wait").unwrap_or(default)).filter(|&wait| wait >= 0.0)
}
