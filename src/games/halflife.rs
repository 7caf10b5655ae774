//! Half-Life's entities. Lengths are file units.

use glam::DVec3;

use super::definition::{
    Classes, Corner, GameDef, NOT_IN_DEATHMATCH, Presence, TargetKey, usual_presence,
    usual_target_keys,
};
use super::machine::{
    Action, ByRules, DoorFires, Fluid, Keys, Kind, Mover, Pickup, Refired, Role, Switch, Throw,
    WhileBusy,
};
use super::places::{Hull, Named};
use super::spawn::blueprint::{Blueprint, Spawned};
use super::spawn::spawner::Spawner;
use crate::formats::map::contents::Naming;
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
const CORNER_HOLDS: u32 = 1;
const CORNER_TELEPORTS: u32 = 2;
const CORNER_FIRES_ONCE: u32 = 4;
const COUNTER_RESETS: u32 = 2;
/// Values of `triggerstate` and of `TriggerCondition`.
const STATE_TOGGLE: f64 = 2.0;
const ON_DEATH: f64 = 4.0;
const ONCE: u32 = 1;
const MANAGER_THREADS: u32 = 1;
/// The game takes off 8, from a box that is 2 higher than the lift.
const LIFT_LIP: f64 = 6.0;
const START_OFF: u32 = 2;
const NO_PLAYERS: u32 = 2;
const HURTS_NO_PLAYERS: u32 = 8;
const EXIT_ONLY_WHEN_FIRED: u32 = 2;
const NOT_SOLID: u32 = 8;
const SPINNER_NOT_SOLID: u32 = 64;
/// The render modes that blend by `renderamt`, each with its opacity at the highest `renderamt`.
/// Mode 4 only cuts holes. Mode 5 adds light, so it never hides what is behind it.
const BLENDED_MODES: [(f64, f64); 4] = [(1.0, 1.0), (2.0, 1.0), (3.0, 1.0), (5.0, 0.5)];
/// A class that begins like one of these obeys its `master`. The others ignore that key.
const MASTERED: [&str; 9] = [
    "func_door",
    "func_water",
    "func_button",
    "func_rot_button",
    "trigger_once",
    "trigger_multiple",
    "trigger_counter",
    "trigger_teleport",
    "game_",
];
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
        let has_master = MASTERED.iter().any(|start| spawner.class().starts_with(start));
        let master = spawner.entity.get("master").filter(|_| has_master).map(String::from);
        // Here a `message` is a sound, or the name of a text or an entity, so it is not shown.
        Ok(spawned.map(|blueprint| Blueprint { master, is_silent: true, ..blueprint }))
    }

    fn has_box_triggers(&self) -> bool {
        false
    }

    fn naming(&self) -> Naming {
        Naming::HalfLife
    }

    fn loses_item(&self, starts_in_wall: bool) -> bool {
        !starts_in_wall
    }

    fn corner(&self, corner: &Entity) -> Corner {
        Corner {
            wait: Corner::of(corner).wait.filter(|_| !corner.has_flag(CORNER_HOLDS)),
            speed: corner.number("speed"),
            is_jumped_to: corner.has_flag(CORNER_TELEPORTS),
        }
    }

    fn classes(&self) -> Classes {
        Classes {
            acting: "aiscripted_sequence button_target env_global func_breakable func_button func_conveyor \
                func_door func_door_rotating func_friction func_guntarget func_pendulum func_plat \
                func_platrot func_pushable func_rot_button func_rotating func_tank func_trackautochange \
                func_trackchange func_tracktrain func_train func_wall_toggle game_counter game_counter_set \
                game_end game_player_hurt game_zone_player item_battery item_healthkit item_longjump \
                item_suit momentary_door momentary_rot_button monster_alien_grunt monster_alien_slave \
                monster_barnacle monster_barney monster_bullchicken monster_headcrab monster_houndeye \
                monster_human_grunt monster_scientist monster_zombie monstermaker multi_manager \
                multisource player_loadsaved scripted_sentence scripted_sequence trigger_auto \
                trigger_camera trigger_changelevel trigger_changetarget trigger_counter trigger_endsection \
                trigger_gravity trigger_hurt trigger_multiple trigger_once trigger_push trigger_relay \
                trigger_teleport",
            harmless: "ambient_generic cycler cycler_sprite env_beam env_beverage env_blood env_bubbles \
                env_explosion env_fade env_funnel env_glow env_laser env_message env_render env_shake \
                env_shooter env_sound env_spark env_sprite func_healthcharger func_illusionary func_ladder \
                func_monsterclip func_mortar_field func_recharge func_tankcontrols func_traincontrols \
                func_wall func_water game_player_equip game_score game_text gibshooter info_landmark \
                info_node info_target info_teleport_destination infodecal light_environment light_spot \
                path_track player_weaponstrip speaker target_cdaudio trigger_autosave trigger_cdaudio \
                trigger_monsterjump trigger_transition",
        }
    }

    fn ignored_key(&self, entity: &Entity, named: &Named) -> Option<&'static str> {
        // Most classes treat "on" and "off" as "toggle", and so ignore `triggerstate`.
        let heeds_state =
            |target: &Entity| ["func_wall_toggle", "game_counter"].contains(&target.class.as_str());
        let sets_state = || {
            entity.number("triggerstate") != Some(STATE_TOGGLE)
                && named.all(entity.get("target").unwrap_or_default()).any(heeds_state)
        };
        let key = match entity.class.as_str() {
            "trigger_relay" | "trigger_auto" if sets_state() => return Some("triggerstate"),
            "game_counter" if entity.has_flag(COUNTER_RESETS) => "spawnflags",
            "multisource" | "trigger_auto" => "globalstate",
            "func_platrot" => "rotation",
            "trigger_hurt" => "target",
            "env_beam" | "env_laser" => "damage",
            _ if entity.number("TriggerCondition").is_some_and(|it| it != ON_DEATH) => {
                "TriggerCondition"
            }
            _ => return None,
        };
        entity.get(key).is_some_and(|value| value != "0").then_some(key)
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

    fn target_keys<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        match entity.class.as_str() {
            "multi_manager" => managed(entity),
            "path_corner" | "path_track" => usual_target_keys(entity, &["message"]),
            "func_door" | "func_door_rotating" | "func_water" => {
                usual_target_keys(entity, &["netname"])
            }
            _ => usual_target_keys(entity, &["TriggerTarget"]),
        }
    }

    fn knows_name(&self, name: &str) -> bool {
        // Mods have names such as `!activator`, and wildcards.
        name.starts_with("game_player") || name.starts_with('!') || name.ends_with('*')
    }

    fn landmark<'a>(&self, entity: &Entity<'a>) -> Option<(&'a str, usize)> {
        entity.find("landmark").filter(|_| entity.class == "trigger_changelevel")
    }
}

/// Each key of a `multi_manager` is a name, with its delay. Editors number repeats, as `door#1`.
fn managed<'a>(manager: &Entity<'a>) -> Vec<TargetKey<'a>> {
    let is_name = |key: &str| !key.starts_with('_') && !MANAGER_KEYS.contains(&key);
    let target = |&(key, delay, line): &(&'a str, &str, usize)| TargetKey {
        key,
        name: key.split_once('#').map_or(key, |parts| parts.0),
        line,
        removes: false,
        delay: text::number(delay.trim()).unwrap_or(0.0).max(0.0),
    };
    manager.keys.iter().filter(|entry| is_name(entry.0)).map(target).collect()
}

fn mover(spawner: &Spawner) -> Spawned {
    let crushing = |mover, damage, turns_back| Mover {
        crush: spawner.crush(damage, 0.0, turns_back),
        ..mover
    };
    let toggle = spawner.flag(TOGGLE);
    let wait = spawner.wait(0.0);
    let role = Role::Door { toggle, lock: Keys::NONE, fires: DoorFires::AtEitherEnd };
    let door = |leaf: Mover| {
        let is_used = spawner.flag(USE_ONLY);
        let leaf = crushing(leaf.starting_open(spawner.flag(START_OPEN)), 0.0, wait.is_some());
        let opens_within = (!is_used && !spawner.is_named()).then_some(DVec3::ZERO);
        Blueprint { opens_within, ..leaf.into() }.with_action(Action::Use, is_used)
    };
    // A wait of 0 never comes due, so such a door stays open.
    let wait = wait.filter(|&wait| wait > 0.0 && !toggle);
    Ok(Some(match spawner.class() {
        "func_door" => door(spawner.sliding_mover(role, 100.0, 0.0, wait)),
        "func_door_rotating" => door(spawner.rotating_door(
            role,
            spawner.axis(64, 128, REVERSE),
            wait,
            !spawner.flag(ONE_WAY),
        )?),
        "func_water" if spawner.is_named() => Blueprint {
            opens_in_walkthrough: false,
            ..door(spawner.sliding_mover(role, 100.0, 0.0, wait))
        },
        "func_button" | "func_rot_button" => button(spawner),
        "func_plat" | "func_platrot" if spawner.flag(LIFT_TOGGLES) => {
            crushing(spawner.toggled_lift(Role::door(true), 150.0, LIFT_LIP), 1.0, true).into()
        }
        "func_plat" | "func_platrot" => {
            crushing(spawner.lift(150.0, LIFT_LIP, false), 1.0, true).into()
        }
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
            return Ok(spinner.map(|spinner| crushing(spinner, 0.0, false).into()));
        }
        "func_wall_toggle" => Blueprint::from(spawner.wall(false))
            .switched(Switch::Toggle, spawner.flag(WALL_STARTS_ABSENT)),
        "func_breakable" if spawner.number("material", 0.0) != UNBREAKABLE_GLASS => {
            Blueprint::from(spawner.wall(true))
                .with_action(Action::Shoot, !spawner.flag(BREAKS_ONLY_WHEN_FIRED))
        }
        _ => return Ok(None),
    }))
}

fn button(spawner: &Spawner) -> Blueprint {
    let toggle = spawner.flag(TOGGLE) && spawner.wait(1.0).is_some();
    let is_touched = spawner.flag(BUTTON_TOUCHED);
    let role = Role::Button { toggle, by_touch: ByRules { walkthrough: true, game: is_touched } };
    let wait = spawner.wait(1.0).filter(|_| !toggle);
    let button = if spawner.flag(BUTTON_STAYS_PUT) || spawner.class() == "func_rot_button" {
        spawner.between(role, 40.0, DVec3::ZERO, wait)
    } else {
        spawner.sliding_mover(role, 40.0, 4.0, wait)
    };
    Blueprint { is_deaf: is_touched, ..button.into() }
        .with_action(Action::Shoot, spawner.has_health())
        .with_action(Action::Use, !is_touched)
}

fn trigger(spawner: &Spawner) -> Spawned {
    let zone = || spawner.zone(!spawner.flag(NO_PLAYERS));
    let touched = |wait| Blueprint { is_deaf: true, ..spawner.trigger(zone(), wait, false) };
    Ok(Some(match spawner.class() {
        "trigger_once" => touched(None),
        "trigger_multiple" => touched(spawner.wait(0.2)),
        "trigger_relay" => spawner.relay(spawner.flag(ONCE)),
        "trigger_auto" => spawner.start_relay(),
        "multi_manager" if spawner.flag(MANAGER_THREADS) => spawner.relay(false),
        "multi_manager" => spawner.timed_relay(WhileBusy::Ignores),
        "game_counter" => {
            let count = spawner.number("health", 0.0) - spawner.number("frags", 0.0);
            return Ok((count >= 1.0).then(|| Blueprint::of(Kind::Counter(count as u32))));
        }
        "game_player_hurt" => spawner.hurt(spawner.number("dmg", 0.0), 0.0, false, false),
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
                spawner.number("dmg", spawner.number("damage", 0.0)) / 2.0,
                0.5,
                false,
                !spawner.flag(HURTS_NO_PLAYERS),
            );
            hurt.switched(Switch::Toggle, spawner.flag(START_OFF))
        }
        "trigger_changelevel" => spawner.exit(!spawner.flag(EXIT_ONLY_WHEN_FIRED), true),
        "trigger_endsection" => spawner.exit(!spawner.flag(ONCE), true),
        "path_corner" if spawner.entity.get("message").is_some() => {
            spawner.relay(spawner.flag(CORNER_FIRES_ONCE))
        }
        _ => return Ok(None),
    }))
}
