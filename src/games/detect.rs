//! Telling the games apart. What each means by its entities is in its own file.

use super::definition::GameDef;
use super::places::{MapBuilder, Named, Shape};
use super::spawn::blueprint::Spawned;
use super::spawn::spawner::Spawner;
use super::{halflife, quake, quake2, quake3};
use crate::formats::files::bare_name;
use crate::formats::map::entity::{Entity, Face};
use crate::formats::map::projection::Projection;
use crate::settings::Engine;

/// The names that TrenchBroom writes after `// Game:`.
const HEADERS: [(&str, Engine); 5] = [
    ("Quake", Engine::Quake),
    ("Quake 2", Engine::Quake2),
    ("Quake 3", Engine::Quake3),
    ("Half-Life", Engine::HalfLife),
    ("Generic", Engine::Generic),
];

/// The beginnings of classes that only one game has.
const OWN_CLASSES: [(Engine, &str); 4] = [
    (
        Engine::Quake,
        "item_key item_sigil item_artifact_ item_spikes item_shells monster_ogre monster_army \
         monster_knight light_torch light_flame light_fluoro info_intermission",
    ),
    (
        Engine::Quake2,
        "target_changelevel target_secret target_goal target_help func_areaportal func_explosive \
         key_ trigger_key monster_soldier monster_infantry weapon_chaingun ammo_slugs",
    ),
    (
        Engine::Quake3,
        "target_position target_location func_static func_bobbing team_ctf_ holdable_ \
         weapon_plasmagun ammo_lightning item_haste item_regen",
    ),
    (
        Engine::HalfLife,
        "multi_manager multisource func_ladder func_breakable func_wall_toggle func_tracktrain \
         light_environment ambient_generic trigger_auto info_landmark env_sprite",
    ),
];

/// The WADs that come with Half-Life and with its compilers.
const HALF_LIFE_WADS: [&str; 3] = ["halflife.wad", "zhlt.wad", "sdhlt.wad"];

/// Classes that Quake's mods and generic maps take from the later games.
const BORROWED: [(&dyn GameDef, &[&str]); 3] = [
    (
        &quake2::Quake2,
        &[
            "func_door_rotating",
            "func_rotating",
            "func_plat2",
            "func_water",
            "func_explosive",
            "func_timer",
            "trigger_always",
            "target_changelevel",
        ],
    ),
    (&quake3::Quake3, &["target_relay", "target_delay"]),
    (&halflife::HalfLife, &["func_breakable", "func_wall_toggle"]),
];

pub const GAMES: [&dyn GameDef; 4] =
    [&quake::Quake, &quake2::Quake2, &quake3::Quake3, &halflife::HalfLife];

/// An entity's machine in `game`. If `game` makes none, the game that the class is borrowed from is
/// asked, or else Quake.
pub fn machine_of(
    game: &dyn GameDef,
    entity: &Entity,
    shape: &Shape,
    named: &Named,
    builder: &MapBuilder,
) -> Spawned {
    let spawner = &Spawner {
        entity,
        shape,
        named,
        builder,
        player: game.player(),
        has_box_triggers: game.has_box_triggers(),
        slides_by_signed_size: game.slides_by_signed_size(),
        slack: game.slack(),
    };
    let lender = BORROWED.iter().find(|lender| lender.1.contains(&spawner.class()));
    match game.machine(spawner)? {
        None => lender.map_or(&quake::Quake as &dyn GameDef, |lender| lender.0).machine(spawner),
        own => Ok(own),
    }
}

/// A generic map's entities are those of the game whose file format it has.
pub fn definition_of(engine: Engine, entities: &[Entity]) -> &'static dyn GameDef {
    let by_format = || by_faces(entities).unwrap_or(Engine::Quake);
    match if engine == Engine::Generic { by_format() } else { engine } {
        Engine::Quake | Engine::Generic => &quake::Quake,
        Engine::Quake2 => &quake2::Quake2,
        Engine::Quake3 => &quake3::Quake3,
        Engine::HalfLife => &halflife::HalfLife,
    }
}

/// The game that the editor names, else the one that the clues point to, else Quake.
/// `wad_version` is that of the first WAD that was found.
pub fn detect(text: &str, entities: &[Entity], wad_version: Option<u8>) -> Engine {
    // The name of a remaster begins with that of its game. Too many others begin with "Quake".
    let is_named = |game: &&(&str, Engine)| {
        header(text).is_some_and(|name| {
            name == game.0 || (game.1 != Engine::Quake && name.starts_with(game.0))
        })
    };
    HEADERS.iter().find(is_named).map_or_else(|| by_clues(entities, wad_version), |game| game.1)
}

/// The game that the editor names, if it is none of ours.
pub fn unknown_game(text: &str) -> Option<&str> {
    header(text).filter(|name| !name.is_empty() && HEADERS.iter().all(|game| game.0 != *name))
}

fn header(text: &str) -> Option<&str> {
    let comments = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut comments = comments.map_while(|line| line.strip_prefix("//"));
    comments.find_map(|comment| comment.trim().strip_prefix("Game:")).map(str::trim)
}

fn faces<'a>(entities: &'a [Entity]) -> impl Iterator<Item = &'a Face<'a>> {
    entities.iter().flat_map(|entity| &entity.brushes).flat_map(|brush| &brush.faces)
}

fn by_faces(entities: &[Entity]) -> Option<Engine> {
    let is_quake_3 = |face: &Face| {
        matches!(face.projection, Projection::Matrix(_))
            || (face.flags.is_some() && face.texture.starts_with("common/"))
    };
    if entities.iter().any(|entity| !entity.patches.is_empty()) || faces(entities).any(is_quake_3) {
        return Some(Engine::Quake3);
    }
    faces(entities).any(|face| face.flags.is_some()).then_some(Engine::Quake2)
}

fn by_clues(entities: &[Entity], wad_version: Option<u8>) -> Engine {
    let format = by_faces(entities);
    if format == Some(Engine::Quake3) {
        return Engine::Quake3;
    }
    let wad = match wad_version {
        Some(3) => Some(Engine::HalfLife),
        Some(_) => Some(Engine::Quake),
        None => entities.iter().any(names_half_life_wad).then_some(Engine::HalfLife),
    };
    let weight = |&(engine, classes): &(Engine, &str)| {
        let has = |start: &&str| entities.iter().any(|entity| entity.class.starts_with(start));
        let by_texture = faces(entities).any(|face| texture_clue(face.texture) == Some(engine));
        classes.split(' ').filter(has).count()
            + usize::from(by_texture)
            + 2 * usize::from(wad == Some(engine))
    };
    // Only Quake 2 and 3 write three numbers after a face. The earlier game wins a tie.
    let games = if format.is_some() { &OWN_CLASSES[1..3] } else { &OWN_CLASSES };
    games.iter().rev().max_by_key(|game| weight(game)).map_or(Engine::Quake, |game| game.0)
}

fn names_half_life_wad(entity: &Entity) -> bool {
    let wads = entity.get("wad").unwrap_or_default().to_lowercase();
    wads.split(';').any(|wad| HALF_LIFE_WADS.contains(&bare_name(wad.trim())))
}

fn texture_clue(name: &str) -> Option<Engine> {
    match name.as_bytes() {
        [b'*', ..] => Some(Engine::Quake),
        [b'e', b'1'..=b'3', b'u', b'1'..=b'4', b'/', ..] => Some(Engine::Quake2),
        [b'!', ..] => Some(Engine::HalfLife),
        _ if name.eq_ignore_ascii_case("aaatrigger") => Some(Engine::HalfLife),
        _ if name.starts_with("common/caulk") => Some(Engine::Quake3),
        _ => None,
    }
}
