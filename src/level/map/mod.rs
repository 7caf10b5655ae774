//! Quake `.map` files: Standard, Valve 220, Quake 2 and Quake 3.

mod brush;
mod contents;
mod entity;
mod lexer;
mod lights;
mod machines;
mod omitted;
mod own_settings;
mod parse;
mod patch;
mod projection;
mod shapes;
mod textures;
mod wad;
mod wiring;

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;

use super::builder::Builder;
use super::error::{Fault, listed};
use super::files::Finder;
use super::machine::Casting;
use super::{Pose, limits};
use crate::geometry::yaw_of;
use contents::Game;
use entity::Entity;
use machines::{MOVERS, Maker};
use omitted::drop_omitted;
use own_settings::own_settings;
use shapes::{Presence, Shaper};
use textures::Textures;

/// The strength at which a light makes a surface fully bright.
pub const FULL_BRIGHTNESS: f64 = 255.0;
/// A player's origin is this many file units above the feet.
const ORIGIN_HEIGHT: f64 = 24.0;
/// Starts in order of preference, by the beginning of their class.
const STARTS: [&str; 7] = [
    "info_player_start",
    "info_player_coop",
    "info_player_deathmatch",
    "info_player_",
    "team_ctf_redplayer",
    "team_ctf_blueplayer",
    "testplayerstart",
];
/// Classes that are meant to stand still, by their beginnings.
const STILL: [&str; 6] =
    ["worldspawn", "func_group", "func_detail", "func_wall", "func_static", "func_bossgate"];

/// What the file has, before anything is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub entities: usize,
    pub brushes: usize,
    pub patches: usize,
}

pub(super) fn read(
    text: &str,
    casting: Casting,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<(), Fault> {
    builder.level.scenario.engine = casting.engine.unwrap_or_default();
    let finder = (!finder.stem.is_empty()).then(|| finder.clone());
    let mut entities = parse::entities(text)?;
    builder.level.counts = Some(Counts {
        entities: entities.len(),
        brushes: entities.iter().map(|entity| entity.brushes.len()).sum(),
        patches: entities.iter().map(|entity| entity.patches.len()).sum(),
    });
    let game = Game::of(&entities);
    drop_omitted(&mut entities, game);
    let none = Entity::default();
    let world = entities.iter().find(|entity| entity.class() == "worldspawn").unwrap_or(&none);
    builder.level.title = world.get("message").map(|message| {
        message.replace("\\n", " ").split_whitespace().collect::<Vec<_>>().join(" ")
    });
    builder.level.overrides = own_settings(world, builder)?;
    builder.level.daylight = lights::daylight(world, builder);
    builder.level.start = builder.level.start.or(start(&entities, builder)?);
    builder.level.scenario.starts.extend(builder.level.start);
    let mut textures =
        Textures::new(finder, world.get("wad").or(world.get("_wad")).unwrap_or_default(), builder);
    add_entities(&entities, game, &mut textures, builder)?;
    textures.report(builder);
    Ok(())
}

fn add_entities(
    entities: &[Entity],
    game: Game,
    textures: &mut Textures,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let named = Named::of(entities);
    let (mut made, mut unknown) = (Vec::new(), BTreeSet::new());
    for entity in entities {
        let class = entity.class();
        if class.starts_with("light") {
            let light = lights::light(entity, &named, builder);
            builder.level.lights.extend(light);
        }
        let moves = MOVERS.contains(&class.as_str());
        let model = if moves { builder.level.models.len() } else { 0 };
        builder.level.models.extend(moves.then(Vec::new));
        let shape = Shaper { game, textures, builder }.add(entity, model)?;
        let kind = Maker { game, named: &named, builder }.kind(entity, shape);
        let idle =
            !entity.brushes.is_empty() && !STILL.iter().any(|start| class.starts_with(start));
        match kind {
            Ok(Some(_)) if made.len() == limits::MACHINES => {
                return Err(Fault::at(
                    entity.line,
                    format!(
                        "the level is past the limit of {} movers and triggers",
                        limits::MACHINES
                    ),
                ));
            }
            Ok(Some(kind)) => {
                made.push((entity, kind));
                continue;
            }
            Ok(None)
                if idle
                    && !moves
                    && (Presence::of(&class) == Presence::Solid
                        || class.starts_with("trigger_")) =>
            {
                unknown.insert(class);
            }
            Ok(None) => {}
            Err(fault) => builder.warn(fault),
        }
        // A mover that cannot move is part of the world.
        let stuck = builder.level.models.pop_if(|_| moves).unwrap_or_default();
        builder.level.models[0].extend(stuck);
    }
    if !unknown.is_empty() {
        builder.warn(format!(
            "these classes stand still or do nothing: {}",
            listed(&Vec::from_iter(unknown))
        ));
    }
    builder.level.machines = wiring::connect(made, builder.level.scale);
    Ok(())
}

/// Entities by their `targetname`.
struct Named<'a>(HashMap<&'a str, Vec<&'a Entity<'a>>>);

impl<'a> Named<'a> {
    fn of(entities: &'a [Entity<'a>]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for entity in entities {
            entity
                .get("targetname")
                .into_iter()
                .for_each(|name| by_name.entry(name).or_default().push(entity));
        }
        Self(by_name)
    }

    fn targets_of(&self, entity: &Entity) -> impl Iterator<Item = &'a Entity<'a>> + use<'_, 'a> {
        entity.get("target").and_then(|name| self.0.get(name)).into_iter().flatten().copied()
    }
}

fn start(entities: &[Entity], builder: &Builder) -> Result<Option<Pose>, Fault> {
    let rank = |entity: &Entity| {
        let class = entity.class();
        let listed = STARTS
            .iter()
            .position(|start| class == *start)
            .or(STARTS.iter().rposition(|start| class.starts_with(start)));
        let peculiar =
            class.contains("player") && (class.contains("spawn") || class.contains("start"));
        listed.or(peculiar.then_some(STARTS.len())).filter(|_| entity.brushes.is_empty())
    };
    let best = entities
        .iter()
        .filter_map(|entity| Some((rank(entity)?, entity)))
        .min_by_key(|ranked| ranked.0);
    best.map(|(_, entity)| pose_of(entity, 0.0, builder)).transpose()
}

/// Where a player stands whose origin is `lift` file units above the entity's.
fn pose_of(entity: &Entity, lift: f64, builder: &Builder) -> Result<Pose, Fault> {
    let origin =
        builder.checked_place(entity.origin()?).map_err(|cause| Fault::at(entity.line, cause))?;
    Ok(Pose {
        feet: origin + DVec3::Y * (lift - ORIGIN_HEIGHT) * builder.level.scale,
        yaw: yaw_of(builder.axes * entity.direction()),
    })
}
