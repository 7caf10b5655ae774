//! Quake's entities. Lengths are file units.

use glam::DVec3;

use super::definition::{Classes, GameDef, TargetKey};
use super::machine::{Action, ByRules, DoorFires, Keys, Kind, Mover, Pickup, Refired, Role, Throw};
use super::places::{Hull, Named};
use super::spawn::blueprint::{Blueprint, Joins, Spawned};
use super::spawn::spawner::Spawner;
use crate::error::Fault;
use crate::formats::map::entity::Entity;
use crate::settings::Engine;

const START_OPEN: u32 = 1;
const UNLINKED: u32 = 4;
const LOCKS: [(u32, Keys); 2] = [(8, Keys::GOLD), (16, Keys::SILVER)];
const TOGGLE: u32 = 32;
const SECRET_STAYS_OPEN: u32 = 1;
const SECRET_ALWAYS_SHOT: u32 = 16;
const LOW_TRIGGER: u32 = 1;
const NO_TOUCH: u32 = 1;
const PLAYERS_ONLY: u32 = 1;
/// Only mods have this flag.
const MONSTERS_ONLY: u32 = 16;
/// Only mods use these, mostly for something that starts switched off.
const MOD_FLAGS: u32 = 64 | 128;
/// A track is searched for a loose end for at most this many corners, since it may be a ring.
const LONGEST_TRACK: usize = 256;
const PUSH_ONCE: u32 = 1;
const ROTTEN: u32 = 1;
const MEGA: u32 = 2;
/// Nothing moves faster than this along an axis, in units a second.
const TOP_SPEED: f64 = 2000.0;
const CRUCIFIED: u32 = 1;
/// The game knows Ziggurat Vertigo by its file's name.
const LOW_GRAVITY_MAP: &str = "e1m8";
const LOW_GRAVITY: f64 = 100.0;
const OLD_ONE: Hull = Hull {
    min: DVec3::new(-160.0, -128.0, -24.0),
    max: DVec3::new(160.0, 128.0, 256.0),
    drop: None,
};
const SPIKED_BALL: Hull = Hull::square(16.0, -16.0, 16.0);

pub struct Quake;

impl GameDef for Quake {
    fn machine(&self, spawner: &Spawner) -> Spawned {
        match spawner.class().split_once('_').unwrap_or_default() {
            ("func", _) => mover(spawner),
            ("trigger", _) => trigger(spawner),
            ("item" | "weapon", _) => Ok(Some(spawner.item(pickup(spawner), 16.0))),
            ("monster", "boss") => {
                let bolts = if spawner.builder.scenario.skill == 0 { 1 } else { 3 };
                Ok(Some(Blueprint::of(Kind::Boss { bolts })))
            }
            ("monster", "oldone") => Ok(Some(spawner.victim(OLD_ONE)?)),
            ("misc", "teleporttrain") => Ok(Some(spawner.moving_destination(SPIKED_BALL)?.into())),
            ("monster", "zombie") if spawner.flag(CRUCIFIED) => Ok(None),
            ("monster", _) => Ok(Some(spawner.monster())),
            ("event", "lightning") => {
                Ok(Some(Blueprint::of(Kind::Lightning { electrodes: Vec::new(), boss: None })))
            }
            _ => Ok(None),
        }
    }

    fn classes(&self) -> Classes {
        Classes {
            acting: "event_lightning func_bossgate func_button func_door func_door_secret func_episodegate \
                func_plat func_train item_armor1 item_armor2 item_armorinv item_artifact_envirosuit \
                item_artifact_invisibility item_artifact_invulnerability item_artifact_super_damage \
                item_cells item_health item_key1 item_key2 item_rockets item_shells item_sigil item_spikes \
                item_weapon misc_teleporttrain monster_army monster_boss monster_demon1 monster_dog \
                monster_enforcer monster_fish monster_hell_knight monster_knight monster_ogre \
                monster_ogre_marksman monster_oldone monster_shalrath monster_shambler monster_tarbaby \
                monster_wizard trigger_changelevel trigger_counter trigger_hurt trigger_multiple \
                trigger_once trigger_onlyregistered trigger_push trigger_relay trigger_secret \
                trigger_teleport weapon_grenadelauncher weapon_lightning weapon_nailgun \
                weapon_rocketlauncher weapon_supernailgun weapon_supershotgun",
            harmless: "air_bubbles func_illusionary func_wall info_intermission info_player_coop \
                info_teleport_destination light_flame_large_yellow light_flame_small_white \
                light_flame_small_yellow light_fluoro light_fluorospark light_globe \
                light_torch_small_walltorch misc_explobox misc_explobox2 misc_fireball misc_noisemaker \
                monster_zombie trap_shooter trap_spikeshooter trigger_monsterjump trigger_setskill viewthing",
        }
    }

    fn slides_by_signed_size(&self) -> bool {
        true
    }

    fn rejects(&self, entity: &Entity, named: &Named, is_mod: bool) -> Option<&'static str> {
        let lacks = |key| entity.get(key).is_none();
        let is_shot_only = entity.has_flag(NO_TOUCH) && entity.number("health").is_some();
        Some(match entity.class.as_str() {
            "trigger_changelevel" if lacks("map") => "has no `map`: Quake stops with an error",
            "trigger_teleport" | "func_train" | "misc_teleporttrain" if lacks("target") => {
                "has no `target`: Quake stops with an error"
            }
            "info_teleport_destination" | "path_corner" if lacks("targetname") => {
                "has no `targetname`: Quake stops with an error"
            }
            _ if is_mod => return None,
            "item_sigil" if entity.number("spawnflags").is_none() => {
                "has no flag to say which rune it is: Quake stops with an error"
            }
            "trigger_once" | "trigger_multiple" | "trigger_secret" if is_shot_only => {
                "has both `health` and the flag for no touch: Quake stops with an error"
            }
            "func_train" if has_open_track(entity, named) => {
                "heads for a corner with no `target`: Quake stops with an error"
            }
            _ => return None,
        })
    }

    fn ignored_key(&self, entity: &Entity, _named: &Named) -> Option<&'static str> {
        let is_switched =
            ["func_door", "func_button", "trigger_once", "trigger_multiple", "trigger_teleport"]
                .contains(&entity.class.as_str());
        (is_switched && entity.has_flag(MOD_FLAGS)).then_some("spawnflags")
    }

    fn ignores_target(&self, entity: &Entity, target: &TargetKey) -> Option<&'static str> {
        (!target.removes && entity.get("killtarget").is_some())
            .then_some("in Quake a `killtarget` stops the `target`")
    }

    fn hull(&self, entity: &Entity) -> Option<Hull> {
        let from_corner =
            |top| Hull { min: DVec3::ZERO, max: DVec3::new(32.0, 32.0, top), drop: None };
        let item = match entity.class.as_str() {
            "item_health" | "item_shells" | "item_spikes" | "item_rockets" | "item_cells"
            | "item_weapon" => from_corner(56.0),
            "misc_explobox" | "misc_explobox2" => {
                return Some(from_corner(64.0).dropped(2.0, 256.0));
            }
            class if class.starts_with("weapon_") || class.starts_with("item_armor") => {
                Hull::square(16.0, 0.0, 56.0)
            }
            class if class.starts_with("item_") => self.player(),
            class => return Some(monster_hull(class.strip_prefix("monster_")?, entity)),
        };
        Some(item.dropped(6.0, 256.0))
    }

    fn teleports_monsters(&self, teleporter: &Entity) -> bool {
        !teleporter.has_flag(PLAYERS_ONLY)
    }

    fn knows_name(&self, name: &str) -> bool {
        name == "lightning"
    }

    fn gravity(&self, _world: &Entity, file_stem: &str) -> Option<f64> {
        file_stem.eq_ignore_ascii_case(LOW_GRAVITY_MAP).then_some(LOW_GRAVITY)
    }

    fn leak_test_lift(&self) -> f64 {
        0.0
    }
}

/// Whether a train sets out for a corner that leads nowhere.
fn has_open_track(train: &Entity, named: &Named) -> bool {
    let next = |corner: &Entity| named.target_of(corner).map(|found| found.1);
    let goes_on = |corner: &&Entity| corner.number("wait").is_none_or(|wait| wait >= 0.0);
    let second = next(train).and_then(next);
    let track = std::iter::successors(second, |corner| next(Some(*corner).filter(goes_on)?));
    track.take(LONGEST_TRACK).any(|corner| corner.get("target").is_none())
}

fn monster_hull(kind: &str, entity: &Entity) -> Hull {
    let small = Hull::square(16.0, -24.0, 40.0);
    let walker = match kind {
        "wizard" => return small,
        "zombie" if entity.has_flag(CRUCIFIED) => return small,
        "fish" => return Hull::square(16.0, -24.0, 24.0),
        "boss" => return Hull::square(128.0, -24.0, 256.0),
        "oldone" => return OLD_ONE,
        "dog" => Hull::square(32.0, -24.0, 40.0),
        "ogre" | "ogre_marksman" | "demon1" | "shambler" | "shalrath" => {
            Hull::square(32.0, -24.0, 64.0)
        }
        _ => small,
    };
    walker.dropped(1.0, 256.0)
}

fn mover(spawner: &Spawner) -> Spawned {
    Ok(Some(match spawner.class() {
        "func_door" => door(spawner),
        "func_door_secret" => {
            let wait = spawner.wait(5.0).filter(|_| !spawner.flag(SECRET_STAYS_OPEN));
            let door = Mover { crush: spawner.crush(2.0, 0.5, false), ..spawner.secret_door(wait) };
            let is_shot = !spawner.is_named() || spawner.flag(SECRET_ALWAYS_SHOT);
            Blueprint::from(door).with_action(Action::Shoot, is_shot)
        }
        "func_button" => spawner.button(spawner.wait(1.0), true),
        "func_plat" => {
            let lift = spawner.lift(150.0, 8.0, spawner.flag(LOW_TRIGGER));
            Mover { crush: spawner.crush(1.0, 0.0, true), ..lift }.into()
        }
        "func_train" => {
            let train =
                spawner.train(spawner.least_corner(), !spawner.is_named(), Refired::Nothing)?;
            Mover { crush: spawner.crush(2.0, 0.5, false), ..train }.into()
        }
        _ => return Ok(None),
    }))
}

fn door(spawner: &Spawner) -> Blueprint {
    let locks = LOCKS.iter().filter(|lock| spawner.flag(lock.0));
    let lock = locks.fold(Keys::NONE, |all, lock| all.with(lock.1));
    let toggle = spawner.flag(TOGGLE);
    let wait = spawner.wait(3.0);
    let role = Role::Door { toggle, lock, fires: DoorFires::OnStarting };
    // The common mods let a door say how far it goes.
    let leaf = match spawner.entity.number("distance") {
        Some(distance) => spawner.between(
            role,
            100.0,
            spawner.velocity(distance, f64::MAX),
            wait.filter(|_| !toggle),
        ),
        None => spawner.sliding_mover(role, 100.0, 8.0, wait.filter(|_| !toggle)),
    };
    let crush = spawner.crush(2.0, 0.0, wait.is_some() && lock.is_empty());
    let is_linked = !spawner.flag(UNLINKED);
    let opens = is_linked && lock.is_empty() && !spawner.is_named() && !spawner.has_health();
    Blueprint {
        joins: if is_linked { Joins::Touching } else { Joins::None },
        opens_within: opens.then(|| spawner.margin(60.0, 8.0)),
        ..Mover { crush, ..leaf.starting_open(spawner.flag(START_OPEN)) }.into()
    }
    .with_action(Action::Shoot, spawner.has_health())
}

fn trigger(spawner: &Spawner) -> Spawned {
    let touched = |wait| {
        let mut zone = spawner.zone(!spawner.flag(NO_TOUCH));
        zone.is_felt.game &= !spawner.has_health();
        Blueprint { is_solid: spawner.has_health(), ..spawner.trigger(zone, wait, true) }
            .with_action(Action::Shoot, spawner.has_health())
    };
    Ok(Some(match spawner.class() {
        "trigger_once" => touched(None),
        "trigger_secret" => touched(None).secret(true),
        "trigger_multiple" => touched(spawner.wait(0.2)),
        "trigger_onlyregistered" => {
            let mut zone = spawner.zone(true);
            zone.is_felt = ByRules { walkthrough: false, ..zone.is_felt };
            // This trigger's message is for players who have not bought the game.
            Blueprint { is_silent: true, ..spawner.trigger(zone, None, false) }
        }
        "trigger_relay" => spawner.relay(false),
        "trigger_counter" => {
            Blueprint::of(Kind::Counter(spawner.number("count", 2.0).max(1.0) as u32))
        }
        "trigger_teleport" => {
            let lift = if spawner.target()?.1.class == "misc_teleporttrain" { 0.0 } else { 27.0 };
            spawner.teleporter(
                spawner.zone(!spawner.flag(MONSTERS_ONLY)),
                lift,
                300.0,
                spawner.is_named(),
            )?
        }
        "trigger_push" => spawner.jump_pad(
            spawner.arc().or_else(|_| push(spawner, TOP_SPEED))?,
            spawner.flag(PUSH_ONCE),
        ),
        "trigger_hurt" => spawner.hurt(spawner.number("dmg", 5.0), 1.0, false, true),
        "trigger_changelevel" => spawner.exit(true, false),
        _ => return Ok(None),
    }))
}

/// A `trigger_push`'s throw: ten times its `speed`, along its `angle`.
pub fn push(spawner: &Spawner, top_speed: f64) -> Result<Throw, Fault> {
    if !spawner.has_angle() && spawner.builder.scenario.engine != Engine::Generic {
        return Err(spawner.useless("an angle of 0 is no direction; write 360"));
    }
    Ok(Throw::Velocity(spawner.velocity(10.0 * spawner.number("speed", 1000.0), top_speed)))
}

fn pickup(spawner: &Spawner) -> Pickup {
    match spawner.class() {
        "item_health" if spawner.flag(ROTTEN) => Pickup::Health { amount: 15.0, limit: 100.0 },
        "item_health" if spawner.flag(MEGA) => Pickup::Health { amount: 100.0, limit: 250.0 },
        "item_health" => Pickup::Health { amount: 25.0, limit: 100.0 },
        "item_armor1" => Pickup::Armour { points: 100.0, share: 0.3 },
        "item_armor2" => Pickup::Armour { points: 150.0, share: 0.6 },
        "item_armorinv" => Pickup::Armour { points: 200.0, share: 0.8 },
        "item_artifact_envirosuit" => Pickup::Suit,
        "item_artifact_invulnerability" => Pickup::Shield,
        class => Keys::of_class(class).map_or(Pickup::Nothing, Pickup::Key),
    }
}
