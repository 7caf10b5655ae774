//! Quake `.map` files: Standard, Valve 220, Quake 2 and Quake 3.

mod ambush;
mod brush;
mod contents;
mod entity;
mod external;
mod faults;
mod games;
pub mod leak;
mod lexer;
mod lights;
mod machines;
mod omitted;
mod own_settings;
mod parse;
mod patch;
mod places;
mod populate;
mod projection;
mod settle;
mod shader;
mod shapes;
mod shelf;
mod textures;
mod things;
mod wad;

pub use lights::FULL_BRIGHTNESS;

use glam::DVec3;

use super::builder::Builder;
use super::error::Fault;
use super::files::Finder;
use super::machine::{Casting, Occupant};
use crate::settings::{self, Engine, Player};
use entity::{Entity, plain};
use faults::TargetNames;
use games::lore::Lore;
use shelf::Shelf;
use textures::Textures;

const USUAL_SKILL: u8 = 1;
/// In file units a second squared.
const USUAL_GRAVITY: f64 = 800.0;

/// What the file has, before anything is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub entities: usize,
    pub brushes: usize,
    pub patches: usize,
}

pub(super) fn read(
    text: &str,
    flags: Casting,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let mut entities = parse::entities(text, &mut |slip| builder.warn(slip))?;
    builder.level.counts = Some(Counts {
        entities: entities.len(),
        brushes: entities.iter().map(|entity| entity.brushes.len()).sum(),
        patches: entities.iter().map(|entity| entity.patches.len()).sum(),
    });
    omitted::drop_omitted(&mut entities);
    let external_texts = external::read_texts(&entities, finder);
    external::bring_in(&mut entities, &external_texts, builder)?;

    let world = entities.iter().find(|entity| entity.class == "worldspawn");
    let world = Entity {
        keys: world.map(|world| world.keys.clone()).unwrap_or_default(),
        ..Entity::default()
    };
    let (overrides, own) = own_settings::own_settings(&world, builder)?;
    builder.level.overrides = overrides;
    let stem = finder.stem.clone();
    let shelf =
        Shelf::new(finder, world.get("wad").or(world.get("_wad")).unwrap_or_default(), builder);
    let scenario = &mut builder.level.scenario;
    let told = || games::tell(text, &entities, shelf.wad_version());
    scenario.engine = flags.engine.or(own.engine).unwrap_or_else(told);
    scenario.skill = flags.skill.or(own.skill).unwrap_or(USUAL_SKILL);
    scenario.deathmatch = flags.deathmatch.or(own.deathmatch).unwrap_or(false);
    let lore = games::lore_of(scenario.engine, &entities);
    describe_world(&world, &stem, lore, builder);
    list_occupants(&entities, lore, builder);

    let names = TargetNames::of(&entities, lore);
    let scenario = &builder.level.scenario;
    entities.retain(|entity| {
        entity.is_compiled_in() || lore.exists(entity, scenario.skill, scenario.deathmatch)
    });
    let mut textures = Textures::new(shelf, lore.naming(), builder);
    populate::populate(&entities, &names, lore, &mut textures, builder)?;
    textures.report(builder);
    Ok(())
}

fn describe_world(world: &Entity, file_stem: &str, lore: &dyn Lore, builder: &mut Builder) {
    builder.level.daylight = lights::daylight(world, builder);
    let level = &mut builder.level;
    level.title = world.get("message").map(plain);
    level.least_light = lights::least_light(world, lore.naming());
    let engine = level.scenario.engine;
    let unit = level.scale;
    let gravity =
        lore.gravity(world, file_stem).filter(|own| settings::GRAVITY.contains(&(own * unit)));
    let player = Player { engine, unit, gravity: gravity.unwrap_or(USUAL_GRAVITY) };
    level.overrides.player = (engine != Engine::Generic).then_some(player);
}

fn list_occupants(entities: &[Entity], lore: &dyn Lore, builder: &mut Builder) {
    let occupant = |entity: &Entity| {
        let origin = entity.origin().ok().filter(|&origin| origin != DVec3::ZERO)?;
        let counts =
            entity.is_point() && entity.class != "worldspawn" && entity.number("_nofill").is_none();
        let at = builder.checked_place(origin + DVec3::Z * lore.leak_test_lift()).ok()?;
        let classname = plain(entity.get("classname").unwrap_or_default()).into();
        counts.then_some(Occupant { entity: entity.index, line: entity.line, classname, at })
    };
    let occupants = entities.iter().filter_map(occupant).collect();
    let shell = &mut builder.level.scenario.shell;
    shell.occupants = occupants;
    shell.from_file = builder.axes * builder.level.scale;
}
