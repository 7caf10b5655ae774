//! The `Spawner`, and its methods for triggers and items. Lengths in arguments are file units.

use glam::DVec3;

use super::blueprint::Blueprint;
use crate::error::Fault;
use crate::formats::map::entity::{Entity, plain};
use crate::games::machine::{
    Action, ByRules, Footing, Item, Kind, Monster, Pickup, Throw, WhileBusy, Zone,
};
use crate::games::places::{Hull, MapBuilder, Named, Shape, box_of, origin_of, pose_of};
use crate::geometry::{Bounds, Volume};

/// In metres or m/s: lengths and speeds are clamped to this, so that a wild key does no harm.
const LONGEST: f64 = 1e4;

/// One entity, and all that is needed to draw up its machine.
pub struct Spawner<'a> {
    pub entity: &'a Entity<'a>,
    pub shape: &'a Shape,
    pub named: &'a Named<'a>,
    pub builder: &'a MapBuilder,
    /// The box of the game's player.
    pub player: Hull,
    /// See `GameDef::has_box_triggers`.
    pub has_box_triggers: bool,
    /// See `GameDef::slides_by_signed_size`.
    pub slides_by_signed_size: bool,
    /// See `GameDef::slack`.
    pub slack: f64,
}

impl Spawner<'_> {
    pub fn class(&self) -> &str {
        &self.entity.class
    }

    pub fn flag(&self, flag: u32) -> bool {
        self.entity.has_flag(flag)
    }

    pub fn is_named(&self) -> bool {
        self.entity.is_named()
    }

    /// An entity with `health` is set off by a shot, and not by a touch.
    pub fn has_health(&self) -> bool {
        self.entity.number("health").is_some()
    }

    pub fn number(&self, key: &str, default: f64) -> f64 {
        self.entity.number(key).unwrap_or(default)
    }

    /// The entity's `wait` in seconds. A negative wait means for ever, and gives `None`.
    pub fn wait(&self, default: f64) -> Option<f64> {
        Some(self.number("wait", default)).filter(|&wait| wait >= 0.0)
    }

    pub fn metres(&self, units: f64) -> f64 {
        (units * self.builder.model.placement.scale).clamp(-LONGEST, LONGEST)
    }

    /// The value of a key that is in file units or units a second, converted to metres.
    pub fn length(&self, key: &str, default: f64) -> f64 {
        self.metres(self.number(key, default))
    }

    /// A margin around a box, converted to metres.
    pub fn margin(&self, sideways: f64, vertically: f64) -> DVec3 {
        DVec3::splat(self.metres(sideways)).with_y(self.metres(vertically))
    }

    pub fn useless(&self, why: &str) -> Fault {
        Fault::at(self.entity.line, format!("{} does nothing: {why}", plain(self.class())))
    }

    /// The point entity that this one targets, and its index among the entities.
    pub fn target(&self) -> Result<(usize, &Entity<'_>), Fault> {
        self.named.target_of(self.entity).ok_or_else(|| self.useless("its target is missing"))
    }

    /// The zone of the entity's brushes. A player's touch sets it off if `is_felt`.
    pub fn zone(&self, is_felt: bool) -> Zone {
        self.zone_of(self.shape.zone.clone(), is_felt)
    }

    /// A zone of `hull` about the entity's origin, which a player's touch sets off.
    pub fn zone_around(&self, hull: Hull) -> Result<Zone, Fault> {
        let bounds = self.box_around(hull)?;
        Ok(self.zone_of(vec![Volume { bounds, planes: Vec::new() }], true))
    }

    pub fn box_around(&self, hull: Hull) -> Result<Bounds, Fault> {
        Ok(box_of(hull, origin_of(self.entity, self.builder)?, self.builder))
    }

    fn zone_of(&self, volumes: Vec<Volume>, is_felt: bool) -> Zone {
        Zone {
            bounds: volumes.iter().fold(Bounds::EMPTY, |all, volume| all.union(volume.bounds)),
            is_felt: ByRules::both(is_felt && !volumes.is_empty()),
            is_box: self.has_box_triggers,
            volumes,
        }
    }

    /// With `is_one_way`, a player must face along the entity's `angle` to set the trigger off.
    pub fn trigger(&self, zone: Zone, wait: Option<f64>, is_one_way: bool) -> Blueprint {
        let facing =
            (is_one_way && self.has_angle()).then(|| self.builder.axes * self.entity.direction());
        Blueprint::of(Kind::Trigger { zone, wait, facing })
    }

    /// To Quake an angle of 0 is none, so authors write 360.
    pub fn has_angle(&self) -> bool {
        self.entity.number("angle").is_some()
            || self.entity.vector("angles").is_some_and(|angles| angles != DVec3::ZERO)
    }

    pub fn relay(&self, once: bool) -> Blueprint {
        Blueprint::of(Kind::Relay { once, at_start: false, while_busy: WhileBusy::Repeats })
    }

    /// A relay that keeps the time of its own delays.
    pub fn timed_relay(&self, while_busy: WhileBusy) -> Blueprint {
        Blueprint::of(Kind::Relay { once: false, at_start: false, while_busy })
    }

    pub fn start_relay(&self) -> Blueprint {
        Blueprint::of(Kind::Relay { once: false, at_start: true, while_busy: WhileBusy::Repeats })
    }

    pub fn timer(&self, running: bool) -> Blueprint {
        Blueprint::of(Kind::Timer { period: self.number("wait", 1.0).abs(), running })
    }

    /// A teleporter that puts the player's origin `lift` above its target, moving at `speed`.
    pub fn teleporter(
        &self,
        zone: Zone,
        lift: f64,
        speed: f64,
        is_gated: bool,
    ) -> Result<Blueprint, Fault> {
        let to = pose_of(self.target()?.1, lift, self.player, self.builder)?;
        let gated = ByRules::both(is_gated);
        let speed = self.metres(speed);
        Ok(Blueprint::of(Kind::Teleporter { zone, to, gated, speed, moving_destination: None }))
    }

    /// The entity's direction times `speed`, in m/s. Each part along a file axis is at most `cap`.
    pub fn velocity(&self, speed: f64, cap: f64) -> DVec3 {
        let velocity =
            (self.entity.direction() * speed).map(|part| self.metres(part.clamp(-cap, cap)));
        self.builder.axes * velocity
    }

    /// The throw that peaks at the entity's target.
    pub fn arc(&self) -> Result<Throw, Fault> {
        let peak = origin_of(self.target()?.1, self.builder)?;
        let from = if self.shape.zone.is_empty() {
            origin_of(self.entity, self.builder)?
        } else {
            self.zone(true).bounds.centre()
        };
        Ok(Throw::Arc(peak - from))
    }

    pub fn jump_pad(&self, throw: Throw, once: bool) -> Blueprint {
        Blueprint::of(Kind::JumpPad { zone: self.zone(true), throw, once })
    }

    pub fn hurt(&self, damage: f64, interval: f64, pierces: bool, is_felt: bool) -> Blueprint {
        let mut zone = self.zone(is_felt);
        zone.is_felt.walkthrough = false;
        Blueprint::of(Kind::Hurt { zone, damage: damage as f32, interval, pierces })
    }

    pub fn exit(&self, is_felt: bool, when_fired: bool) -> Blueprint {
        let next_level = plain(self.entity.get("map").unwrap_or_default());
        Blueprint::of(Kind::Exit {
            zone: self.zone(is_felt),
            next_level,
            when_fired,
            transitions: [].into(),
        })
    }

    /// A monster that ends the level if a player is teleported into its box.
    pub fn victim(&self, hull: Hull) -> Result<Blueprint, Fault> {
        let zone = Zone { is_felt: ByRules::both(false), ..self.zone_around(hull)? };
        Ok(Blueprint::of(Kind::Exit {
            zone,
            next_level: String::new(),
            when_fired: false,
            transitions: [].into(),
        }))
    }

    /// An item that is picked up from `reach` outside its box, sideways.
    pub fn item(&self, pickup: Pickup, reach: f64) -> Blueprint {
        let footing = Footing::default();
        let reach = self.margin(reach, 0.0);
        Blueprint::of(Kind::Item(Item { pickup, footing, reach }))
    }

    /// A monster's `item`, which appears where it dies.
    pub fn dropped_item(&self, pickup: Pickup) -> Blueprint {
        Blueprint { is_dropped: true, is_silent: true, ..self.item(pickup, 0.0).dormant(true) }
    }

    pub fn monster(&self) -> Blueprint {
        let monster = Monster { footing: Footing::default(), ambush: None };
        Blueprint::of(Kind::Monster(monster)).with_action(Action::Kill, true)
    }
}
