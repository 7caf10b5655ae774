//! Quake 2's entities. Lengths are file units.

use super::definition::{Classes, Corner, GameDef, TargetKey, is_monster, usual_target_keys};
use super::machine::{Action, Keys, Kind, Mover, Pickup, Ramp, Refired, Role, Switch};
use super::places::{Hull, Named};
use super::quake;
use super::spawn::blueprint::{Blueprint, Spawned};
use super::spawn::movers::MAX_SPEED;
use super::spawn::spawner::Spawner;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::Entity;
use crate::settings::Engine;

const START_OPEN: u32 = 1;
const REVERSE: u32 = 2;
const CRUSHER: u32 = 4;
const DOOR_TOGGLE: u32 = 32;
const SECRET_ALWAYS_SHOT: u32 = 1;
const LOW_TRIGGER: u32 = 1;
const TWO_WAY_LIFT_STAYS: u32 = 2;
const TWO_WAY_LIFT_RAISED: u32 = 4;
const START_ON: u32 = 1;
const START_OFF: u32 = 1;
const TOGGLE: u32 = 2;
const TRAIN_DOES_NO_HARM: u32 = 4;
const SPINNER_HURTS_ON_TOUCH: u32 = 16;
const TRIGGER_SPAWN: u32 = 1;
const WALL_STARTS_PRESENT: u32 = 4;
const MONSTER_TRIGGER_SPAWN: u32 = 2;
const NOT_PLAYER: u32 = 2;
const OFF_UNTIL_FIRED: u32 = 4;
const CORNER_TELEPORTS: u32 = 1;
const ITEM_NO_TOUCH: u32 = 2;
const PUSH_ONCE: u32 = 1;
const NO_PROTECTION: u32 = 8;
const SLOW: u32 = 16;
/// In seconds: the game updates its entities ten times a second.
const FRAME: f64 = 0.1;
const CRUCIFIED: u32 = 8;
/// In file units a frame squared: no mover gathers speed more slowly.
const LEAST_RATE: f64 = 0.01;
const ITEM: Hull = Hull::square(15.0, -15.0, 15.0).dropped(0.0, 128.0);
const TELEPORTER_PAD: Hull = Hull::square(32.0, -24.0, -16.0);

pub struct Quake2;

impl GameDef for Quake2 {
    fn machine(&self, spawner: &Spawner) -> Spawned {
        let spawned = |blueprint: Blueprint, flag| Ok(Some(blueprint.dormant(spawner.flag(flag))));
        match spawner.class().split_once('_').unwrap_or_default() {
            ("func", "timer") => Ok(Some(spawner.timer(spawner.flag(START_ON)))),
            ("func", _) => mover(spawner),
            ("item" | "weapon" | "ammo" | "key", _) => {
                spawned(spawner.item(pickup(spawner.class()), 0.0), TRIGGER_SPAWN)
            }
            _ if let Some(key) = spawned_key(spawner.entity) => {
                Ok(Some(spawner.item(Pickup::Key(key), 0.0).dormant(true)))
            }
            _ if is_monster(spawner.entity) => {
                let item = pickup(&spawner.entity.get("item").unwrap_or_default().to_lowercase());
                let matters =
                    matches!(item, Pickup::Key(_)) || spawner.entity.get("itemtarget").is_some();
                let drop = matters.then(|| Box::new(spawner.dropped_item(item)));
                spawned(Blueprint { drop, ..spawner.monster() }, MONSTER_TRIGGER_SPAWN)
            }
            _ => trigger(spawner),
        }
    }

    fn classes(&self) -> Classes {
        Classes {
            acting: "ammo_bullets ammo_cells ammo_grenades ammo_rockets ammo_shells ammo_slugs \
                func_button func_clock func_conveyor func_door func_door_rotating func_door_secret \
                func_explosive func_killbox func_object func_plat func_plat2 func_rotating func_timer \
                func_train item_adrenaline item_ancient_head item_armor_body item_armor_combat \
                item_armor_jacket item_armor_shard item_bandolier item_breather item_enviro item_health \
                item_health_large item_health_mega item_health_small item_invulnerability item_pack \
                item_power_screen item_power_shield item_quad item_silencer key_airstrike_target \
                key_blue_key key_commander_head key_data_cd key_data_spinner key_pass key_power_cube \
                key_pyramid key_red_key misc_actor misc_insane misc_strogg_ship misc_teleporter \
                misc_viper misc_viper_bomb monster_berserk monster_boss2 monster_brain monster_chick \
                monster_flipper monster_floater monster_flyer monster_gladiator monster_gunner \
                monster_hover monster_infantry monster_jorg monster_medic monster_mutant \
                monster_parasite monster_soldier monster_soldier_light monster_soldier_ss \
                monster_supertank monster_tank monster_tank_commander target_actor target_changelevel \
                target_crosslevel_target target_explosion target_goal target_laser target_secret \
                trigger_always trigger_counter trigger_elevator trigger_gravity trigger_hurt trigger_key \
                trigger_multiple trigger_once trigger_push trigger_relay turret_base turret_breach \
                turret_driver weapon_bfg weapon_chaingun weapon_grenadelauncher weapon_hyperblaster \
                weapon_machinegun weapon_railgun weapon_rocketlauncher weapon_shotgun \
                weapon_supershotgun",
            harmless: "func_areaportal func_wall func_water info_player_coop info_player_intermission \
                misc_banner misc_bigviper misc_blackhole misc_deadsoldier misc_explobox misc_gib_arm \
                misc_gib_head misc_gib_leg misc_satellite_dish misc_teleporter_dest \
                point_combat target_blaster target_character target_crosslevel_trigger target_earthquake \
                target_help target_lightramp target_spawner target_speaker target_splash target_string \
                target_temp_entity trigger_monsterjump viewthing",
        }
    }

    fn ignores_case_of_names(&self) -> bool {
        true
    }

    fn slack(&self) -> f64 {
        2.0
    }

    fn ignores_target(&self, entity: &Entity, target: &TargetKey) -> Option<&'static str> {
        (target.key == "target" && is_monster(entity) && entity.get("deathtarget").is_some())
            .then_some("its `deathtarget` takes the place of its `target`")
    }

    fn loses_item(&self, starts_in_wall: bool) -> bool {
        starts_in_wall
    }

    fn corner(&self, corner: &Entity) -> Corner {
        if corner.has_flag(CORNER_TELEPORTS) {
            Corner { wait: Some(0.0), speed: None, is_jumped_to: true }
        } else {
            Corner::of(corner)
        }
    }

    fn rejects(&self, entity: &Entity, _named: &Named, _is_mod: bool) -> Option<&'static str> {
        let lacks = |key| entity.get(key).is_none();
        Some(match entity.class.as_str() {
            "target_changelevel" if lacks("map") => "has no `map`: the game drops it",
            "misc_teleporter" if lacks("target") => "has no `target`: the game drops it",
            "path_corner" if lacks("targetname") => "has no `targetname`: the game drops it",
            _ => return None,
        })
    }

    fn ignored_key(&self, entity: &Entity, _named: &Named) -> Option<&'static str> {
        match entity.class.split_once('_')? {
            ("func", "rotating") if entity.has_flag(SPINNER_HURTS_ON_TOUCH) => Some("spawnflags"),
            ("key", _) if entity.has_flag(ITEM_NO_TOUCH) => Some("spawnflags"),
            _ => None,
        }
    }

    fn pad(&self, entity: &Entity) -> Option<Hull> {
        entity.class.starts_with("misc_teleporter").then_some(TELEPORTER_PAD)
    }

    fn naming(&self) -> Naming {
        Naming::Flags
    }

    /// A named start is for a player who comes from another level.
    fn prefers_start(&self, start: &Entity) -> bool {
        !start.is_named()
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let walker = match entity.class.split_once('_')? {
            ("item" | "weapon" | "ammo" | "key", _) => return Some(ITEM),
            _ if spawned_key(entity).is_some() => return Some(ITEM),
            ("misc", "insane") if entity.has_flag(CRUCIFIED) => return Some(self.player()),
            ("misc", "explobox") => Hull::square(16.0, 0.0, 40.0),
            ("monster", "flyer" | "floater" | "hover" | "flipper") => return Some(self.player()),
            ("monster", "boss2") => return Some(Hull::square(56.0, 0.0, 80.0)),
            ("monster", "gladiator") => Hull::square(32.0, -24.0, 64.0),
            ("monster", "tank" | "tank_commander") => Hull::square(32.0, -16.0, 72.0),
            ("monster", "supertank") => Hull::square(64.0, 0.0, 112.0),
            ("monster", "jorg") => Hull::square(80.0, 0.0, 140.0),
            ("monster", "chick") => Hull::square(16.0, 0.0, 56.0),
            _ if is_monster(entity) => self.player(),
            _ => return None,
        };
        Some(walker.dropped(1.0, 256.0))
    }

    fn target_keys<'a>(&self, entity: &Entity<'a>) -> Vec<TargetKey<'a>> {
        // A spawner's `target` is the class that it makes, and a secret door's is only an area portal.
        if ["target_spawner", "func_door_secret"].contains(&entity.class.as_str()) {
            return Vec::new();
        }
        usual_target_keys(entity, &["deathtarget", "pathtarget", "itemtarget"])
    }
}

/// The key that a `target_spawner` makes.
fn spawned_key(entity: &Entity) -> Option<Keys> {
    entity.get("target").filter(|_| entity.class == "target_spawner").and_then(Keys::of_class)
}

/// A mover gathers speed and loses it, unless its `accel` and `decel` both equal its `speed`. The game
/// then takes all three for file units a frame, after multiplying them by `factor`. `usual` is the
/// default of the first two, if that is not the speed.
fn ramped(mover: Mover, spawner: &Spawner, usual: Option<f64>, factor: f64) -> Mover {
    let rate = |key| {
        spawner.entity.number(key).or(usual).map_or(mover.speed, |it| spawner.metres(it.abs()))
    };
    let rates = [rate("accel"), rate("decel")];
    if rates == [mover.speed; 2] || spawner.builder.scenario.engine != Engine::Quake2 {
        return mover;
    }
    let [up, down] =
        rates.map(|rate| (rate * factor).max(spawner.metres(LEAST_RATE)) / (FRAME * FRAME));
    Mover {
        speed: (mover.speed * factor / FRAME).min(MAX_SPEED),
        ramp: Some(Ramp { up, down }),
        ..mover
    }
}

fn mover(spawner: &Spawner) -> Spawned {
    let crushing = |mover, damage, turns_back| Mover {
        crush: spawner.crush(damage, FRAME, turns_back),
        ..mover
    };
    let toggle = spawner.flag(DOOR_TOGGLE);
    let wait = spawner.wait(3.0);
    let door = |leaf: Mover| {
        let leaf = crushing(leaf, 2.0, wait.is_some() && !spawner.flag(CRUSHER));
        spawner.team_door(leaf.starting_open(spawner.flag(START_OPEN)), spawner.margin(60.0, 0.0))
    };
    let haste = if spawner.builder.scenario.deathmatch { 2.0 } else { 1.0 };
    let lift =
        |lift, haste| crushing(ramped(lift, spawner, Some(50.0), haste * FRAME), 2.0, true).into();
    Ok(Some(match spawner.class() {
        "func_door" => {
            let leaf =
                spawner.sliding_mover(Role::door(toggle), 100.0, 8.0, wait.filter(|_| !toggle));
            door(ramped(
                Mover { speed: (leaf.speed * haste).min(MAX_SPEED), ..leaf },
                spawner,
                None,
                1.0,
            ))
        }
        "func_door_rotating" => {
            let axis = spawner.axis(64, 128, REVERSE);
            door(spawner.rotating_door(
                Role::door(toggle),
                axis,
                wait.filter(|_| !toggle),
                false,
            )?)
        }
        "func_door_secret" => {
            let is_shot = !spawner.is_named() || spawner.flag(SECRET_ALWAYS_SHOT);
            Blueprint::from(crushing(spawner.secret_door(spawner.wait(5.0)), 2.0, false))
                .with_action(Action::Shoot, is_shot)
        }
        "func_water" if spawner.is_named() => {
            let wait = spawner.wait(-1.0);
            let water = spawner.sliding_mover(Role::door(wait.is_none()), 25.0, 0.0, wait);
            Blueprint {
                opens_in_walkthrough: false,
                ..water.starting_open(spawner.flag(START_OPEN)).into()
            }
        }
        "func_button" => {
            let mut button = spawner.button(spawner.wait(3.0), !spawner.is_named());
            button
                .mover_mut()
                .into_iter()
                .for_each(|it| *it = ramped(it.clone(), spawner, None, 1.0));
            button
        }
        "func_plat" => {
            lift(spawner.lift(200.0, spawner.number("lip", 8.0), spawner.flag(LOW_TRIGGER)), 1.0)
        }
        "func_plat2" => {
            let [is_raised, stays] =
                [TWO_WAY_LIFT_RAISED, TWO_WAY_LIFT_STAYS].map(|it| spawner.flag(it));
            lift(spawner.two_way_lift(200.0, is_raised, stays), haste)
        }
        "func_train" => {
            let refired = if spawner.flag(TOGGLE) { Refired::Toggles } else { Refired::Nothing };
            let train = spawner.train(
                spawner.least_corner(),
                !spawner.is_named() || spawner.flag(START_ON),
                refired,
            )?;
            let mut crush = spawner.crush(100.0, 0.5, false);
            crush.damage *= f32::from(!spawner.flag(TRAIN_DOES_NO_HARM));
            Mover { crush, ..train }.into()
        }
        "func_rotating" => {
            let spinner = spawner.spinner(spawner.axis(4, 8, REVERSE), spawner.flag(START_ON))?;
            return Ok(spinner.map(|spinner| crushing(spinner, 2.0, false).into()));
        }
        _ => return Ok(wall(spawner)),
    }))
}

fn wall(spawner: &Spawner) -> Option<Blueprint> {
    match spawner.class() {
        "func_wall" if spawner.flag(TOGGLE | WALL_STARTS_PRESENT) => Some(
            Blueprint::from(spawner.wall(false))
                .switched(Switch::Toggle, !spawner.flag(WALL_STARTS_PRESENT)),
        ),
        "func_wall" | "func_object" if spawner.flag(TRIGGER_SPAWN) => {
            Some(Blueprint::from(spawner.wall(false)).dormant(true))
        }
        "func_explosive" => {
            let is_spawned = spawner.flag(TRIGGER_SPAWN);
            let wall = Blueprint::from(spawner.wall(true)).dormant(is_spawned);
            Some(wall.with_action(Action::Shoot, is_spawned || !spawner.is_named()))
        }
        _ => None,
    }
}

fn trigger(spawner: &Spawner) -> Spawned {
    let touched = |wait, off_flags| {
        spawner
            .trigger(spawner.zone(!spawner.flag(NOT_PLAYER)), wait, true)
            .dormant(spawner.flag(off_flags))
    };
    Ok(Some(match spawner.class() {
        // Early maps use flag 1 for a trigger that starts off, and the game takes both.
        "trigger_once" => touched(None, OFF_UNTIL_FIRED | START_OFF),
        "trigger_multiple" => touched(spawner.wait(0.2), OFF_UNTIL_FIRED),
        "trigger_always" => spawner.start_relay(),
        "trigger_key" => {
            let key = spawner.entity.get("item").and_then(Keys::of_class);
            Blueprint::of(Kind::KeyTrigger(
                key.ok_or_else(|| spawner.useless("its item is not a key"))?,
            ))
        }
        "trigger_push" => {
            let throw = spawner.arc().or_else(|_| quake::push(spawner, f64::MAX))?;
            spawner.jump_pad(throw, spawner.flag(PUSH_ONCE))
        }
        "trigger_hurt" => hurt(spawner),
        "trigger_teleport" => spawner.teleporter(spawner.zone(true), 10.0, 0.0, false)?,
        "misc_teleporter" => spawner.teleporter(
            spawner.zone_around(Hull::square(8.0, 8.0, 24.0))?,
            10.0,
            0.0,
            false,
        )?,
        "target_changelevel" => spawner.exit(false, true),
        "target_secret" => spawner.relay(true).secret(true),
        "target_goal" => spawner.relay(true),
        "target_explosion" => spawner.relay(false),
        "path_corner" if spawner.entity.get("pathtarget").is_some() => spawner.relay(false),
        _ => return Ok(None),
    }))
}

/// A `trigger_hurt`, which Quake 3 has with the same flags.
pub fn hurt(spawner: &Spawner) -> Blueprint {
    let interval = if spawner.flag(SLOW) { 1.0 } else { FRAME };
    let switch = if spawner.flag(TOGGLE) { Switch::Toggle } else { Switch::Never };
    let hurt =
        spawner.hurt(spawner.number("dmg", 5.0), interval, spawner.flag(NO_PROTECTION), true);
    hurt.switched(switch, spawner.flag(START_OFF))
}

fn pickup(class: &str) -> Pickup {
    match class {
        "item_health_small" => Pickup::Health { amount: 2.0, limit: f32::MAX },
        "item_health" => Pickup::Health { amount: 10.0, limit: 100.0 },
        "item_health_large" => Pickup::Health { amount: 25.0, limit: 100.0 },
        "item_health_mega" => Pickup::Health { amount: 100.0, limit: f32::MAX },
        "item_breather" => Pickup::Breather,
        "item_enviro" => Pickup::Suit,
        "item_invulnerability" => Pickup::Shield,
        _ => Keys::of_class(class).map_or(Pickup::Nothing, Pickup::Key),
    }
}
