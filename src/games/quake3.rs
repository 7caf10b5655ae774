//! Quake 3's entities. Lengths are file units.

use glam::DVec3;

use super::lore::{Aim, Lore, usual_aims};
use super::machine::{Gift, Mover, Refired, Role, Switch};
use super::places::Hull;
use super::wiring::blueprint::{Blueprint, Drafted};
use super::wiring::maker::Maker;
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

impl Lore for Quake3 {
    fn machine(&self, maker: &Maker) -> Drafted {
        match maker.class().split_once('_').unwrap_or_default() {
            ("func", "timer") => Ok(Some(maker.timer(maker.flag(START_ON)))),
            ("func", _) => mover(maker),
            ("item" | "weapon" | "ammo" | "holdable", _) => {
                Ok(Some(maker.item(gift(maker.class()), 6.0)))
            }
            _ => trigger(maker),
        }
    }

    fn has_box_triggers(&self) -> bool {
        false
    }

    fn loses_misplaced_items(&self) -> bool {
        false
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<Aim<'a>> {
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

fn mover(maker: &Maker) -> Drafted {
    let blunt = |mover, turns_back| Mover { crush: maker.crush(2.0, FRAME, turns_back), ..mover };
    Ok(Some(match maker.class() {
        "func_door" => {
            let leaf = maker.slider(Role::door(false), 400.0, 8.0, maker.wait(2.0));
            let thinnest = DVec3::AXES[maker.shape.bounds.size().min_position()];
            let leaf = blunt(leaf.starting_open(maker.flag(START_OPEN)), !maker.flag(CRUSHER));
            maker.team_door(leaf, thinnest * maker.metres(120.0))
        }
        "func_plat" => blunt(maker.lift(200.0, maker.number("lip", 8.0), false), true).into(),
        "func_train" => blunt(maker.train(maker.pivot()?, true, Refired::Nothing)?, false).into(),
        "func_rotating" => {
            let spinner = maker.spinner(maker.axis(4, 8, 0), true)?;
            return Ok(spinner.map(|spinner| blunt(spinner, false).into()));
        }
        _ => return Ok(None),
    }))
}

fn trigger(maker: &Maker) -> Drafted {
    Ok(Some(match maker.class() {
        "trigger_multiple" => maker.trigger(maker.zone(true), maker.wait(0.5), false),
        "trigger_always" => maker.starter(),
        "trigger_teleport" | "target_teleporter" => {
            maker.teleporter(maker.zone(!maker.flag(SPECTATORS_ONLY)), 1.0, 400.0, false)?
        }
        "trigger_push" => maker.jump_pad(maker.arc()?, false),
        "trigger_hurt" => {
            let interval = if maker.flag(SLOW) { 1.0 } else { 0.1 };
            let hurt =
                maker.hurt(maker.number("dmg", 5.0), interval, maker.flag(NO_PROTECTION), true);
            hurt.switched(Switch::Toggle, maker.flag(START_OFF))
        }
        "target_relay" | "target_delay" => Blueprint { is_silent: true, ..maker.relay(false) },
        "target_print" => maker.relay(false),
        _ => return Ok(None),
    }))
}

fn gift(class: &str) -> Gift {
    match class {
        "item_health_small" => Gift::Health { amount: 5.0, limit: 200.0 },
        "item_health" => Gift::Health { amount: 25.0, limit: 100.0 },
        "item_health_large" => Gift::Health { amount: 50.0, limit: 100.0 },
        "item_health_mega" => Gift::Health { amount: 100.0, limit: 200.0 },
        "item_enviro" => Gift::Suit,
        _ => Gift::Nothing,
    }
}
