//! The list of a map's entities, with their starts and true boxes.

use super::definition::{GameDef, is_monster};
use super::machine::{Category, Thing};
use super::places::{Hull, Named, Shape, box_of, origin_of, pose_of};
use crate::formats::builder::Builder;
use crate::formats::map::entity::{Entity, plain};
use crate::geometry::Pose;

/// The box that editors give a point of no known size.
const MARKER: Hull = Hull::square(8.0, -8.0, 8.0);
/// Starts in order of preference, by the beginning of their class.
const STARTS: [&str; 9] = [
    "info_player_start",
    "info_player_coop",
    DEATHMATCH_START,
    "info_player_",
    "team_ctf_redplayer",
    "team_ctf_blueplayer",
    "testplayerstart",
    "team_ctf_redspawn",
    "team_ctf_bluespawn",
];
const DEATHMATCH_START: &str = "info_player_deathmatch";
/// What other games call a start, with `info_` and any underscores removed.
const OTHER_STARTS: [&str; 7] =
    ["player", "start", "spawn", "startpoint", "spawnpoint", "startposition", "character"];

/// An entity as it stands in the file. If its origin cannot be read, it is at the level's origin.
pub fn thing_of(
    entity: &Entity,
    shape: &Shape,
    named: &Named,
    game: &dyn GameDef,
    builder: &Builder,
) -> Thing {
    let is_start = start_rank(entity).is_some();
    let pose = pose_of(entity, 0.0, game.player(), builder).ok().filter(|_| is_start);
    let origin = origin_of(entity, builder).unwrap_or_default();
    let built = shape.zone.iter().fold(shape.bounds, |all, volume| all.union(volume.bounds));
    let hull = if is_start { game.player() } else { game.hull(entity).unwrap_or(MARKER) };
    let keys = game.target_keys(entity);
    Thing {
        entity: entity.index,
        line: entity.line,
        classname: plain(entity.get("classname").unwrap_or_default()).into(),
        category: if pose.is_some() { Category::Start } else { category_of(entity) },
        at: if built.is_empty() { origin } else { built.centre() },
        bounds: if built.is_empty() { box_of(hull, origin, builder) } else { built },
        is_point: entity.is_point() && entity.class != "worldspawn" && entity.class != "func_group",
        pose,
        name: entity.get("targetname").map(plain),
        target_lists: keys
            .iter()
            .filter_map(|target| named.indices(target.name).cloned())
            .collect(),
        machine: None,
    }
}

/// The starts, beginning with the one that the game would take.
pub fn starts(
    entities: &[Entity],
    things: &[Thing],
    game: &dyn GameDef,
    deathmatch: bool,
) -> Vec<Pose> {
    let ranked = |(entity, thing): (&Entity, &Thing)| {
        let is_for_mode = deathmatch && entity.class == DEATHMATCH_START;
        let rank = (!is_for_mode, start_rank(entity)?, !game.prefers_start(entity));
        Some((rank, thing.pose?))
    };
    let mut starts = Vec::from_iter(entities.iter().zip(things).filter_map(ranked));
    starts.sort_by_key(|start| start.0);
    starts.into_iter().map(|start| start.1).collect()
}

fn start_rank(entity: &Entity) -> Option<usize> {
    let class = entity.class.as_str();
    if !entity.is_point() || class.ends_with("intermission") {
        return None;
    }
    let listed = STARTS.iter().position(|start| class == *start);
    let listed = listed.or(STARTS.iter().rposition(|start| class.starts_with(start)));
    let looks_like_start =
        class.contains("player") && (class.contains("spawn") || class.contains("start"));
    let bare = class.strip_prefix("info_").unwrap_or(class).replace('_', "");
    listed
        .or(looks_like_start.then_some(STARTS.len()))
        .or(OTHER_STARTS.contains(&bare.as_str()).then_some(STARTS.len() + 1))
}

fn category_of(entity: &Entity) -> Category {
    match entity.class.split_once('_').unwrap_or((&entity.class, "")) {
        ("trigger" | "target", "changelevel" | "endsection") | ("monster", "oldone") => {
            Category::Exit
        }
        ("trigger" | "target", "secret") => Category::Secret,
        ("target", "position" | "speaker" | "location") => Category::Other,
        ("trigger" | "target" | "multisource" | "event", _) | ("multi", "manager") => {
            Category::Trigger
        }
        _ if !entity.is_point() => Category::Brushes,
        ("worldspawn", _) | ("func", "group") => Category::Brushes,
        ("key", _) | ("item", "key1" | "key2") => Category::Key,
        ("item", "botroam") => Category::Other,
        ("item" | "ammo" | "holdable", _) => Category::Item,
        ("weapon", _) => Category::Weapon,
        _ if is_monster(entity) => Category::Monster,
        _ if entity.is_corner() => Category::Path,
        (first, _) if first.starts_with("light") => Category::Light,
        _ => Category::Other,
    }
}
