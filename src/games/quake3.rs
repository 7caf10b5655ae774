//! Quake 3's entities. Lengths are file units.

use glam::DVec3;

use super::definition::{Classes, GameDef, TargetKey, usual_target_keys};
use super::machine::{
    ByRules, DoorFires, Keys, Mover, Pickup, Refired, Role, Throw, Waypoint, WhileBusy,
};
use super::places::{Hull, Named};
use super::quake2;
use super::spawn::blueprint::{Blueprint, Spawned};
use super::spawn::spawner::Spawner;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::Entity;

const START_OPEN: u32 = 1;
const CRUSHER: u32 = 4;
const START_ON: u32 = 1;
const SPECTATORS_ONLY: u32 = 1;
const TEAM_ONLY: u32 = 1 | 2;
/// In seconds: the server updates its entities twenty times a second.
const FRAME: f64 = 0.05;
/// The flags of a relay that is for one team, or that picks one target at random.
const RELAY_CHOOSES: u32 = 1 | 2 | 4;
/// In seconds.
const LIFT_WAIT: f64 = 1.0;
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

    fn slack(&self) -> f64 {
        2.0
    }

    fn ignores_target(&self, _entity: &Entity, target: &TargetKey) -> Option<&'static str> {
        (target.key != "target").then_some("Quake 3 has no `killtarget`, and only one `target`")
    }

    fn loses_item(&self, _starts_in_wall: bool) -> bool {
        false
    }

    fn ignores_case_of_names(&self) -> bool {
        true
    }

    fn classes(&self) -> Classes {
        Classes {
            acting: "ammo_bfg ammo_bullets ammo_cells ammo_grenades ammo_lightning ammo_rockets ammo_shells \
                ammo_slugs func_bobbing func_button func_door func_pendulum func_plat func_rotating \
                func_timer func_train item_armor_body item_armor_combat item_armor_shard item_enviro \
                item_flight item_haste item_health item_health_large item_health_mega item_health_small \
                item_invis item_quad item_regen target_delay target_give target_kill target_laser \
                target_print target_push target_relay target_teleporter trigger_always trigger_hurt \
                trigger_multiple trigger_push trigger_teleport weapon_bfg weapon_gauntlet \
                weapon_grenadelauncher weapon_lightning weapon_machinegun weapon_plasmagun weapon_railgun \
                weapon_rocketlauncher weapon_shotgun",
            harmless: "func_static info_camp info_player_intermission item_botroam misc_portal_camera \
                misc_portal_surface misc_teleporter_dest shooter_grenade shooter_plasma shooter_rocket \
                target_location target_position target_remove_powerups target_score target_speaker",
        }
    }

    fn ignored_key(&self, entity: &Entity, _named: &Named) -> Option<&'static str> {
        match entity.class.as_str() {
            "target_relay" if entity.has_flag(RELAY_CHOOSES) => Some("spawnflags"),
            "func_plat" => entity.get("target").and(Some("target")),
            "path_corner" => entity.number("speed").and(Some("speed")),
            _ => None,
        }
    }

    fn target_keys<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        let mut keys = usual_target_keys(entity, &[]);
        let own = || entity.number("delay").or(entity.number("wait")).unwrap_or(1.0).max(0.0);
        let delay = if entity.class == "target_delay" { own() } else { 0.0 };
        keys.iter_mut().for_each(|target| target.delay = delay);
        keys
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
        entity.number("notfree").or(entity.number("notq3a")).is_none()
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
    let crushing =
        |mover, turns_back| Mover { crush: spawner.crush(2.0, FRAME, turns_back), ..mover };
    Ok(Some(match spawner.class() {
        // Nothing stays open in this game: a negative `wait` is over at once.
        "func_door" => {
            let leaf = spawner.sliding_mover(
                Role::Door { toggle: false, lock: Keys::NONE, fires: DoorFires::WhenOpen },
                400.0,
                8.0,
                spawner.wait(2.0).or(Some(0.0)),
            );
            let thinnest = DVec3::AXES[spawner.shape.bounds.size().min_position()];
            let leaf =
                crushing(leaf.starting_open(spawner.flag(START_OPEN)), !spawner.flag(CRUSHER));
            spawner.team_door(leaf, thinnest * spawner.metres(120.0))
        }
        "func_button" => spawner.button(spawner.wait(1.0).or(Some(0.0)), true),
        "func_plat" => crushing(lift(spawner), true).into(),
        "func_train" => {
            crushing(spawner.train(spawner.pivot()?, true, Refired::Nothing)?, false).into()
        }
        "func_rotating" => {
            let spinner = spawner.spinner(spawner.axis(4, 8, 0), true)?;
            return Ok(spinner.map(|spinner| crushing(spinner, false).into()));
        }
        _ => return Ok(None),
    }))
}

/// A lift rests low. A named lift waits there to be fired, and does not rise for a player.
fn lift(spawner: &Spawner) -> Mover {
    let lift = spawner.lift(200.0, spawner.number("lip", 8.0), false);
    Mover {
        role: Role::Lift { held: ByRules::both(false), is_remote: spawner.is_named() },
        stops: [lift.stops[0], Waypoint { wait: Some(LIFT_WAIT), ..lift.stops[1] }].into(),
        ..lift
    }
}

fn trigger(spawner: &Spawner) -> Spawned {
    Ok(Some(match spawner.class() {
        "trigger_multiple" => {
            spawner.trigger(spawner.zone(!spawner.flag(TEAM_ONLY)), spawner.wait(0.5), false)
        }
        "trigger_always" => spawner.start_relay(),
        "trigger_teleport" | "target_teleporter" => {
            spawner.teleporter(spawner.zone(!spawner.flag(SPECTATORS_ONLY)), 1.0, 400.0, false)?
        }
        "trigger_push" => spawner.jump_pad(spawner.arc()?, false),
        "trigger_hurt" => quake2::hurt(spawner),
        "target_relay" => Blueprint { is_silent: true, ..spawner.relay(false) },
        "target_delay" => Blueprint { is_silent: true, ..spawner.timed_relay(WhileBusy::Restarts) },
        "target_kill" => spawner.hurt(f32::MAX.into(), 0.0, true, false),
        "target_push" => {
            let along =
                || Throw::Velocity(spawner.velocity(spawner.number("speed", 1000.0), f64::MAX));
            spawner.jump_pad(spawner.arc().unwrap_or_else(|_| along()), false)
        }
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
