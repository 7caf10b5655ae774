//! Quake 2's entities. Lengths are file units.

use super::lore::{Aim, Lore, usual_aims};
use super::machine::{Action, Gift, Keys, Kind, Mover, Refired, Role, Switch};
use super::places::Hull;
use super::quake;
use super::wiring::blueprint::{Blueprint, Drafted};
use super::wiring::maker::Maker;
use crate::formats::map::contents::Naming;
use crate::formats::map::entity::Entity;

const START_OPEN: u32 = 1;
const REVERSE: u32 = 2;
const CRUSHER: u32 = 4;
const DOOR_TOGGLE: u32 = 32;
const SECRET_ALWAYS_SHOT: u32 = 1;
const LOW_TRIGGER: u32 = 1;
const SHUTTLE_STAYS: u32 = 2;
const SHUTTLE_RAISED: u32 = 4;
const START_ON: u32 = 1;
const START_OFF: u32 = 1;
const TOGGLE: u32 = 2;
const TRIGGER_SPAWN: u32 = 1;
const WALL_STARTS_PRESENT: u32 = 4;
const MONSTER_TRIGGER_SPAWN: u32 = 2;
const NOT_PLAYER: u32 = 2;
const OFF_UNTIL_FIRED: u32 = 4;
const PUSH_ONCE: u32 = 1;
const NO_PROTECTION: u32 = 8;
const SLOW: u32 = 16;
/// The game thinks ten times a second.
const FRAME: f64 = 0.1;
const TELEPORTER_PAD: Hull = Hull::square(32.0, -24.0, -16.0);

pub struct Quake2;

impl Lore for Quake2 {
    fn machine(&self, maker: &Maker) -> Drafted {
        let spawned = |blueprint: Blueprint, flag| Ok(Some(blueprint.dormant(maker.flag(flag))));
        match maker.class().split_once('_').unwrap_or_default() {
            ("func", "timer") => Ok(Some(maker.timer(maker.flag(START_ON)))),
            ("func", _) => mover(maker),
            ("item" | "weapon" | "ammo" | "key", _) => {
                spawned(maker.item(gift(maker.class()), 0.0), TRIGGER_SPAWN)
            }
            ("monster", _) => spawned(maker.monster(), MONSTER_TRIGGER_SPAWN),
            _ => trigger(maker),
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
            ("item" | "weapon" | "ammo" | "key", _) => {
                return Some(Hull::square(15.0, -15.0, 15.0).dropped(0.0, 128.0));
            }
            ("misc", "explobox") => Hull::square(16.0, 0.0, 40.0),
            ("monster", "flyer" | "floater" | "hover" | "flipper") => return Some(self.player()),
            ("monster", "boss2") => return Some(Hull::square(56.0, 0.0, 80.0)),
            ("monster", "gladiator") => Hull::square(32.0, -24.0, 64.0),
            ("monster", "tank" | "tank_commander") => Hull::square(32.0, -16.0, 72.0),
            ("monster", "supertank") => Hull::square(64.0, 0.0, 112.0),
            ("monster", "jorg") => Hull::square(80.0, 0.0, 140.0),
            ("monster", "chick") => Hull::square(16.0, 0.0, 56.0),
            ("monster", _) => self.player(),
            _ => return None,
        };
        Some(walker.dropped(1.0, 256.0))
    }

    fn aims<'a>(&self, entity: &Entity<'a>) -> Vec<Aim<'a>> {
        usual_aims(entity, &["deathtarget", "pathtarget"])
    }
}

fn mover(maker: &Maker) -> Drafted {
    let blunt = |mover, damage, turns_back| Mover {
        crush: maker.crush(damage, FRAME, turns_back),
        ..mover
    };
    let toggle = maker.flag(DOOR_TOGGLE);
    let wait = maker.wait(3.0);
    let door = |leaf: Mover| {
        let leaf = blunt(leaf, 2.0, wait.is_some() && !maker.flag(CRUSHER));
        maker.team_door(leaf.starting_open(maker.flag(START_OPEN)), maker.margin(60.0, 0.0))
    };
    Ok(Some(match maker.class() {
        "func_door" => door(maker.slider(Role::door(toggle), 100.0, 8.0, wait.filter(|_| !toggle))),
        "func_door_rotating" => {
            let axis = maker.axis(64, 128, REVERSE);
            door(maker.swinger(Role::door(toggle), axis, wait.filter(|_| !toggle), false)?)
        }
        "func_door_secret" => {
            let is_shot = !maker.is_named() || maker.flag(SECRET_ALWAYS_SHOT);
            Blueprint::from(blunt(maker.secret_door(maker.wait(5.0)), 2.0, false))
                .taking(Action::Shoot, is_shot)
        }
        "func_water" if maker.is_named() => {
            let wait = maker.wait(-1.0);
            let water = maker.slider(Role::door(wait.is_none()), 25.0, 0.0, wait);
            Blueprint {
                yields_to_visitors: false,
                ..water.starting_open(maker.flag(START_OPEN)).into()
            }
        }
        "func_button" => maker.button(3.0, !maker.is_named()),
        "func_plat" => {
            blunt(maker.lift(200.0, maker.number("lip", 8.0), maker.flag(LOW_TRIGGER)), 2.0, true)
                .into()
        }
        "func_plat2" => blunt(
            maker.shuttle(200.0, maker.flag(SHUTTLE_RAISED), maker.flag(SHUTTLE_STAYS)),
            2.0,
            true,
        )
        .into(),
        "func_train" => {
            let refired = if maker.flag(TOGGLE) { Refired::Toggles } else { Refired::Resumes };
            let train = maker.train(
                maker.least_corner(),
                !maker.is_named() || maker.flag(START_ON),
                refired,
            )?;
            Mover { crush: maker.crush(100.0, 0.5, false), ..train }.into()
        }
        "func_rotating" => {
            let spinner = maker.spinner(maker.axis(4, 8, REVERSE), maker.flag(START_ON))?;
            return Ok(spinner.map(|spinner| blunt(spinner, 2.0, false).into()));
        }
        _ => return Ok(wall(maker)),
    }))
}

fn wall(maker: &Maker) -> Option<Blueprint> {
    match maker.class() {
        "func_wall" if maker.flag(TOGGLE | WALL_STARTS_PRESENT) => Some(
            Blueprint::from(maker.wall(false))
                .switched(Switch::Toggle, !maker.flag(WALL_STARTS_PRESENT)),
        ),
        "func_wall" | "func_object" if maker.flag(TRIGGER_SPAWN) => {
            Some(Blueprint::from(maker.wall(false)).dormant(true))
        }
        "func_explosive" => {
            let is_spawned = maker.flag(TRIGGER_SPAWN);
            let wall = Blueprint::from(maker.wall(true)).dormant(is_spawned);
            Some(wall.taking(Action::Shoot, is_spawned || !maker.is_named()))
        }
        _ => None,
    }
}

fn trigger(maker: &Maker) -> Drafted {
    let touched = |wait, off_flags| {
        maker
            .trigger(maker.zone(!maker.flag(NOT_PLAYER)), wait, true)
            .dormant(maker.flag(off_flags))
    };
    Ok(Some(match maker.class() {
        // Early maps have the first flag for this.
        "trigger_once" => touched(None, OFF_UNTIL_FIRED | START_OFF),
        "trigger_multiple" => touched(maker.wait(0.2), OFF_UNTIL_FIRED),
        "trigger_always" => maker.starter(),
        "trigger_key" => {
            let key = maker.entity.get("item").and_then(Keys::of_class);
            Blueprint::of(Kind::Keyhole(key.ok_or_else(|| maker.useless("its item is not a key"))?))
        }
        "trigger_push" => {
            let throw = maker.arc().or_else(|_| quake::push(maker, f64::MAX))?;
            maker.jump_pad(throw, maker.flag(PUSH_ONCE))
        }
        "trigger_hurt" => {
            let interval = if maker.flag(SLOW) { 1.0 } else { FRAME };
            let switch = if maker.flag(TOGGLE) { Switch::Toggle } else { Switch::Never };
            let hurt =
                maker.hurt(maker.number("dmg", 5.0), interval, maker.flag(NO_PROTECTION), true);
            hurt.switched(switch, maker.flag(START_OFF))
        }
        "trigger_teleport" => maker.teleporter(maker.zone(true), 10.0, 0.0, false)?,
        "misc_teleporter" => {
            maker.teleporter(maker.zone_around(Hull::square(8.0, 8.0, 24.0))?, 10.0, 0.0, false)?
        }
        "target_changelevel" => maker.exit(false, true),
        "target_secret" => maker.relay(true).secret(true),
        "target_goal" => maker.relay(true),
        "target_explosion" => maker.relay(false),
        "path_corner" if maker.entity.get("pathtarget").is_some() => maker.relay(false),
        _ => return Ok(None),
    }))
}

fn gift(class: &str) -> Gift {
    match class {
        "item_health_small" => Gift::Health { amount: 2.0, limit: f32::MAX },
        "item_health" => Gift::Health { amount: 10.0, limit: 100.0 },
        "item_health_large" => Gift::Health { amount: 25.0, limit: 100.0 },
        "item_health_mega" => Gift::Health { amount: 100.0, limit: f32::MAX },
        "item_breather" => Gift::Breather,
        "item_enviro" => Gift::Suit,
        "item_invulnerability" => Gift::Shield,
        _ => Keys::of_class(class).map_or(Gift::Nothing, Gift::Key),
    }
}
