//! Half-Life's entities. Lengths are file units.

use glam::DVec3;

use super::definition::{
    GameDef, NOT_IN_DEATHMATCH, Presence, TargetKey, usual_aims, usual_presence,
};
use super::machine::{
    Action, ByRules, Fluid, Keys, Kind, Mover, Pickup, Refired, Role, Switch, Throw,
};
use super::places::Hull;
use super::spawn::blueprint::{Blueprint, Spawned};
use super::spawn::spawner::Spawner;
use crate::formats::map::entity::Entity;
use crate::text;

const START_OPEN: u32 = 1;
const REVERSE: u32 = 2;
const ONE_WAY: u32 = 16;
const TOGGLE: u32 = 32;
const USE_ONLY: u32 = 256;
const BUTTON_STAYS_PUT: u32 = 1;
const BUTTON_TOUCHED: u32 = 256;
const LIFT_TOGGLES: u32 = 1;
const START_ON: u32 = 1;
const WALL_STARTS_ABSENT: u32 = 1;
const BREAKS_ONLY_WHEN_FIRED: u32 = 1;
const UNBREAKABLE_GLASS: f64 = 7.0;
const ONCE: u32 = 1;
const START_OFF: u32 = 2;
const NO_PLAYERS: u32 = 2;
const HURTS_NO_PLAYERS: u32 = 8;
const EXIT_ONLY_WHEN_FIRED: u32 = 2;
const NOT_SOLID: u32 = 8;
const SPINNER_NOT_SOLID: u32 = 64;
/// The render modes that blend by `renderamt`, and the opacity at its highest. Mode 4 only cuts
/// holes. Mode 5 adds light, so it never hides what is behind it.
const BLENDED_MODES: [(f64, f64); 4] = [(1.0, 1.0), (2.0, 1.0), (3.0, 1.0), (5.0, 0.5)];
/// The keys of a `multi_manager` that are not names to fire.
const MANAGER_KEYS: [&str; 7] =
    ["classname", "targetname", "origin", "angle", "angles", "spawnflags", "wait"];

pub struct HalfLife;

impl GameDef for HalfLife {
    fn machine(&self, spawner: &Spawner) -> Spawned {
        let spawned = match spawner.class().split_once('_').unwrap_or_default() {
            ("func", _) => mover(spawner)?,
            ("item", "healthkit") => {
                Some(spawner.item(Pickup::Health { amount: 15.0, limit: 100.0 }, 0.0))
            }
            ("item" | "weapon" | "ammo", _) => Some(spawner.item(Pickup::Nothing, 0.0)),
            ("monster", _) => Some(spawner.monster()),
            _ => trigger(spawner)?,
        };
        // A `message` here is a sound, or the name of a text or of an entity.
        let master = spawner.entity.get("master").map(String::from);
        Ok(spawned.map(|blueprint| Blueprint { master, is_silent: true, ..blueprint }))
    }

    fn has_box_triggers(&self) -> bool {
        false
    }

    fn corners_hold_trains(&self) -> bool {
        true
    }

    fn player(&self) -> Hull {
        Hull::square(16.0, -36.0, 36.0)
    }

    fn exists(&self, entity: &Entity, _skill: u8, deathmatch: bool) -> bool {
        !(deathmatch && entity.has_flag(NOT_IN_DEATHMATCH))
    }

    fn presence(&self, entity: &Entity) -> Presence {
        match (entity.class.as_str(), entity.number("skin").map(|skin| skin as i32)) {
            (_, Some(-3)) => Presence::Liquid(Some(Fluid::Water)),
            (_, Some(-4)) => Presence::Liquid(Some(Fluid::Slime)),
            (_, Some(-5)) => Presence::Liquid(Some(Fluid::Lava)),
            ("func_door" | "func_door_rotating" | "func_train", _)
                if entity.has_flag(NOT_SOLID) =>
            {
                Presence::Illusion
            }
            ("func_rotating", _) if entity.has_flag(SPINNER_NOT_SOLID) => Presence::Illusion,
            _ => usual_presence(entity),
        }
    }

    fn opacity(&self, entity: &Entity) -> Option<f64> {
        let mode = entity.number("rendermode")?;
        let most = BLENDED_MODES.iter().find(|blended| blended.0 == mode)?.1;
        let opacity = most * (entity.number("renderamt").unwrap_or(0.0) / 255.0).clamp(0.0, 1.0);
        (opacity < 1.0).then_some(opacity)
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let walker = match entity.class.split_once('_')? {
            ("item" | "weapon" | "ammo", _) => Hull::square(16.0, 0.0, 16.0),
            ("monster", "barnacle") => return Some(Hull::square(16.0, -32.0, 0.0)),
            ("monster", "ichthyosaur") => return Some(Hull::square(32.0, -32.0, 32.0)),
            ("monster", "alien_controller") => return Some(Hull::square(32.0, 0.0, 64.0)),
            ("monster", "headcrab") => Hull::square(12.0, 0.0, 24.0),
            ("monster", "houndeye") => Hull::square(16.0, 0.0, 36.0),
            ("monster", "bullchicken" | "alien_grunt" | "gargantua" | "bigmomma") => {
                Hull::square(32.0, 0.0, 64.0)
            }
            ("monster", _) => Hull::square(16.0, 0.0, 72.0),
            _ => return None,
        };
        Some(walker.dropped(1.0, 256.0))
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        match entity.class.as_str() {
            "multi_manager" => managed(entity),
            "path_corner" | "path_track" => usual_aims(entity, &["message"]),
            _ => usual_aims(entity, &["TriggerTarget"]),
        }
    }

    fn knows_name(&self, name: &str) -> bool {
        name.starts_with("game_player")
    }
}

/// Each key of a `multi_manager` is a name, with its delay. Editors number repeats, as `door#1`.
fn managed<'a>(manager: &Entity<'a>) -> Vec<TargetKey<'a>> {
    let is_name = |key: &str| !key.starts_with('_') && !MANAGER_KEYS.contains(&key);
    let aim = |&(key, delay, line): &(&'a str, &str, usize)| TargetKey {
        key,
        name: key.split_once('#').map_or(key, |parts| parts.0),
        line,
        removes: false,
        delay: text::number(delay.trim()).unwrap_or(0.0).max(0.0),
    };
    manager.keys.iter().filter(|entry| is_name(entry.0)).map(aim).collect()
}

fn mover(spawner: &Spawner) -> Spawned {
    let blunt = |mover, damage, turns_back| Mover {
        crush: spawner.crush(damage, 0.0, turns_back),
        ..mover
    };
    let toggle = spawner.flag(TOGGLE);
    let wait = spawner.wait(0.0);
    let role = Role::Door { toggle, lock: Keys::NONE, fires_at_rest: true };
    let door = |leaf: Mover| {
        let is_used = spawner.flag(USE_ONLY);
        let leaf = blunt(leaf.starting_open(spawner.flag(START_OPEN)), 0.0, wait.is_some());
        let opens_within = (!is_used && !spawner.is_named()).then_some(DVec3::ZERO);
        Blueprint { opens_within, ..leaf.into() }.taking(Action::Use, is_used)
    };
    let wait = wait.filter(|_| !toggle);
    Ok(Some(match spawner.class() {
        "func_door" => door(spawner.slider(role, 100.0, 0.0, wait)),
        "func_door_rotating" => door(spawner.swinger(
            role,
            spawner.axis(64, 128, REVERSE),
            wait,
            !spawner.flag(ONE_WAY),
        )?),
        "func_water" if spawner.is_named() => Blueprint {
            opens_in_walkthrough: false,
            ..door(spawner.slider(role, 100.0, 0.0, wait))
        },
        "func_button" | "func_rot_button" => button(spawner),
        "func_plat" | "func_platrot" if spawner.flag(LIFT_TOGGLES) => {
            blunt(spawner.hoist(Role::door(true), 150.0, 8.0), 1.0, true).into()
        }
        "func_plat" | "func_platrot" => blunt(spawner.lift(150.0, 8.0, false), 1.0, true).into(),
        "func_train" => {
            let train = spawner.train(
                spawner.shape.bounds.centre(),
                !spawner.is_named(),
                Refired::Toggles,
            )?;
            Mover { crush: spawner.crush(2.0, 0.5, false), ..train }.into()
        }
        "func_rotating" => {
            let spinner = spawner.spinner(spawner.axis(4, 8, REVERSE), spawner.flag(START_ON))?;
            return Ok(spinner.map(|spinner| blunt(spinner, 0.0, false).into()));
        }
        "func_wall_toggle" => Blueprint::from(spawner.wall(false))
            .switched(Switch::Toggle, spawner.flag(WALL_STARTS_ABSENT)),
        "func_breakable" if spawner.number("material", 0.0) != UNBREAKABLE_GLASS => {
            Blueprint::from(spawner.wall(true))
                .taking(Action::Shoot, !spawner.flag(BREAKS_ONLY_WHEN_FIRED))
        }
        _ => return Ok(None),
    }))
}

fn button(spawner: &Spawner) -> Blueprint {
    let toggle = spawner.flag(TOGGLE);
    let is_touched = spawner.flag(BUTTON_TOUCHED);
    let role = Role::Button { toggle, by_touch: ByRules { walkthrough: true, game: is_touched } };
    let wait = spawner.wait(1.0).filter(|_| !toggle);
    let button = if spawner.flag(BUTTON_STAYS_PUT) || spawner.class() == "func_rot_button" {
        spawner.between(role, 40.0, DVec3::ZERO, wait)
    } else {
        spawner.slider(role, 40.0, 4.0, wait)
    };
    Blueprint::from(button)
        .taking(Action::Shoot, spawner.has_health())
        .taking(Action::Use, !is_touched)
}

fn trigger(spawner: &Spawner) -> Spawned {
    let zone = || spawner.zone(!spawner.flag(NO_PLAYERS));
    Ok(Some(match spawner.class() {
        "trigger_once" => spawner.trigger(zone(), None, false),
        "trigger_multiple" => spawner.trigger(zone(), spawner.wait(0.2), false),
        "trigger_relay" => spawner.relay(spawner.flag(ONCE)),
        "trigger_auto" => spawner.starter(),
        "multi_manager" => spawner.relay(false),
        "multisource" => Blueprint::of(Kind::Gate { inputs: Vec::new() }),
        "trigger_teleport" => spawner.teleporter(zone(), 37.0, 0.0, false)?,
        "trigger_push" => {
            let velocity = spawner.velocity(spawner.number("speed", 100.0), f64::MAX);
            let throw =
                if spawner.flag(ONCE) { Throw::Kick(velocity) } else { Throw::Wind(velocity) };
            spawner
                .jump_pad(throw, spawner.flag(ONCE))
                .switched(Switch::Toggle, spawner.flag(START_OFF))
        }
        "trigger_hurt" => {
            let hurt = spawner.hurt(
                spawner.number("dmg", 0.0) / 2.0,
                0.5,
                false,
                !spawner.flag(HURTS_NO_PLAYERS),
            );
            hurt.switched(Switch::Toggle, spawner.flag(START_OFF))
        }
        "trigger_changelevel" => spawner.exit(!spawner.flag(EXIT_ONLY_WHEN_FIRED), true),
        "trigger_endsection" => spawner.exit(!spawner.flag(ONCE), true),
        "path_corner" if spawner.entity.get("message").is_some() => spawner.relay(false),
        _ => return Ok(None),
    }))
}
