//! Quake 3's entities. Lengths are file units.

use glam::DVec3;

use super::definition::{GameDef, TargetKey, usual_aims};
use super::machine::{Mover, Pickup, Refired, Role, Switch};
use super::places::Hull;
use super::spawn::blueprint::{Blueprint, Spawned};
use super::spawn::spawner::Spawner;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::Entity;

const START_OPEN: u32 = 1;
const CRUSHER: u32 = 4;
const START_ON: u32 = 1;
const START_OFF: u32 = 1;
const SPECTATORS_ONLY: u32 = 1;
const NO_PROTECTION: u32 = 8;
const SLOW: u32 = 16;
/// The server thinks twenty times a second.
const FRAME: f64 = 0.05;
const INITIAL: u32 = 1;
const SUSPENDED: u32 = 1;

pub struct Quake3;

impl GameDef for Quake3 {
    fn machine(&self, spawner: &Spawner) -> Spawned {
        match spawner.class().split_once('_').unwrap_or_default() {
            ("func", "timer") => Ok(Some(spawner.timer(spawner.flag(START_ON)))),
            ("func", _) => mover(spawner),
            ("item" | "weapon" | "ammo" | "holdable", _) => {
                Ok(Some(spawner.item(pickup(spawner.class()), 6.0)))
            }
            _ => trigger(spawner),
        }
    }

    fn has_box_triggers(&self) -> bool {
        false
    }

    fn loses_misplaced_items(&self) -> bool {
        false
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        let mut aims = usual_aims(entity, &[]);
        if entity.class == "target_delay" && entity.number("delay").is_none() {
            let delay = entity.number("wait").unwrap_or(1.0).max(0.0);
            aims.iter_mut().for_each(|aim| aim.delay = delay);
        }
        aims
    }

    fn naming(&self) -> Naming {
        Naming::Shaders
    }

    fn player(&self) -> Hull {
        Hull::square(15.0, -24.0, 32.0)
    }

    /// Alone or in deathmatch, the game is a free for all.
    fn exists(&self, entity: &Entity, _skill: u8, deathmatch: bool) -> bool {
        let mode = if deathmatch { "ffa" } else { "single" };
        entity.number("notfree").is_none()
            && (deathmatch || entity.number("notsingle").is_none())
            && entity.get("gametype").is_none_or(|modes| modes.contains(mode))
    }

    fn prefers_start(&self, start: &Entity) -> bool {
        start.has_flag(INITIAL)
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let ("item" | "weapon" | "ammo" | "holdable", _) = entity.class.split_once('_')? else {
            return None;
        };
        let item = Hull::square(15.0, -15.0, 15.0);
        Some(if entity.has_flag(SUSPENDED) { item } else { item.dropped(0.0, 4096.0) })
    }
}

fn mover(spawner: &Spawner) -> Spawned {
    let blunt = |mover, turns_back| Mover { crush: spawner.crush(2.0, FRAME, turns_back), ..mover };
    Ok(Some(match spawner.class() {
        "func_door" => {
            let leaf = spawner.slider(Role::door(false), 400.0, 8.0, spawner.wait(2.0));
            let thinnest = DVec3::AXES[spawner.shape.bounds.size().min_position()];
            let leaf = blunt(leaf.starting_open(spawner.flag(START_OPEN)), !spawner.flag(CRUSHER));
            spawner.team_door(leaf, thinnest * spawner.metres(120.0))
        }
        "func_plat" => blunt(spawner.lift(200.0, spawner.number("lip", 8.0), false), true).into(),
        "func_train" => {
            blunt(spawner.train(spawner.pivot()?, true, Refired::Nothing)?, false).into()
        }
        "func_rotating" => {
            let spinner = spawner.spinner(spawner.axis(4, 8, 0), true)?;
            return Ok(spinner.map(|spinner| blunt(spinner, false).into()));
        }
        _ => return Ok(None),
    }))
}

fn trigger(spawner: &Spawner) -> Spawned {
    Ok(Some(match spawner.class() {
        "trigger_multiple" => spawner.trigger(spawner.zone(true), spawner.wait(0.5), false),
        "trigger_always" => spawner.starter(),
        "trigger_teleport" | "target_teleporter" => {
            spawner.teleporter(spawner.zone(!spawner.flag(SPECTATORS_ONLY)), 1.0, 400.0, false)?
        }
        "trigger_push" => spawner.jump_pad(spawner.arc()?, false),
        "trigger_hurt" => {
            let interval = if spawner.flag(SLOW) { 1.0 } else { 0.1 };
            let hurt = spawner.hurt(
                spawner.number("dmg", 5.0),
                interval,
                spawner.flag(NO_PROTECTION),
                true,
            );
            hurt.switched(Switch::Toggle, spawner.flag(START_OFF))
        }
        "target_relay" | "target_delay" => Blueprint { is_silent: true, ..spawner.relay(false) },
        "target_print" => spawner.relay(false),
        _ => return Ok(None),
    }))
}

fn pickup(class: &str) -> Pickup {
    match class {
        "item_health_small" => Pickup::Health { amount: 5.0, limit: 200.0 },
        "item_health" => Pickup::Health { amount: 25.0, limit: 100.0 },
        "item_health_large" => Pickup::Health { amount: 50.0, limit: 100.0 },
        "item_health_mega" => Pickup::Health { amount: 100.0, limit: 200.0 },
        "item_enviro" => Pickup::Suit,
        _ => Pickup::Nothing,
    }
}
