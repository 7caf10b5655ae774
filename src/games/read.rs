//! From a map's text to its shapes and its scenario.

use std::collections::HashMap;

use glam::DVec3;

use super::definition::GameDef;
use super::machine::{Counts, Occupant};
use super::places::MapBuilder;
use super::wiring::faults::TargetNames;
use super::{detect, lights, mods, populate};
use crate::error::{Fault, quoted};
use crate::formats::builder::Builder;
use crate::formats::files::Finder;
use crate::formats::map::entity::{Entity, plain};
use crate::formats::map::texture_files::TextureFiles;
use crate::formats::map::textures::Textures;
use crate::formats::map::{external, omitted, parse};
use crate::options::{Affects, OptionDef, Options};
use crate::settings;
use crate::settings::{Engine, Player};

const USUAL_SKILL: u8 = 1;
/// In file units a second squared.
const USUAL_GRAVITY: f64 = 800.0;
/// The compiler does not test for a leak from an entity with one of these keys.
const UNFILLED_KEYS: [&str; 2] = ["_nofill", "_lightgrid_hint"];

pub fn read(
    text: &str,
    flags: &Options,
    finder: &mut Finder,
    builder: Builder,
) -> Result<MapBuilder, Fault> {
    let mut map = MapBuilder {
        builder,
        machines: Vec::new(),
        wiring: Default::default(),
        scenario: Default::default(),
        own: Options::default(),
    };
    let builder = &mut map;
    let mut entities = parse::entities(text, &mut |slip| builder.warn(slip))?;
    builder.scenario.counts = Some(Counts {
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
    let own = own_settings(&world, builder)?;
    let asked = flags.clone().or(&own);
    let stated = &mut builder.model.stated;
    (stated.scale, stated.up) = (own.scale.unwrap_or(stated.scale), own.up.unwrap_or(stated.up));
    builder.place_at_once(flags.scale, flags.up);
    builder.own = own;
    let stem = finder.stem.clone();
    let shelf = TextureFiles::new(
        finder,
        world.get("wad").or(world.get("_wad")).unwrap_or_default(),
        builder,
    );
    let scenario = &mut builder.scenario;
    let told = || detect::detect(text, &entities, shelf.wad_version());
    scenario.engine = asked.game.flatten().unwrap_or_else(told);
    scenario.skill = asked.skill.unwrap_or(USUAL_SKILL);
    scenario.deathmatch = asked.deathmatch.unwrap_or(false);
    let game = detect::definition_of(scenario.engine, &entities);
    describe_world(&world, &stem, game, builder);
    list_occupants(&entities, game, builder);
    mods::recognise(text, &entities, game, &mut builder.scenario);

    if game.ignores_case_of_names() {
        unify_names(&mut entities);
    }
    let names = TargetNames::of(&entities, game);
    let scenario = &builder.scenario;
    let (entities, absent): (Vec<_>, Vec<_>) = entities.into_iter().partition(|entity| {
        entity.is_compiled_in() || game.exists(entity, scenario.skill, scenario.deathmatch)
    });
    let mut textures = Textures::new(shelf, game.naming(), builder);
    populate::populate(&entities, &absent, &names, game, &mut textures, builder)?;
    textures.report(builder);
    Ok(map)
}

/// Gives each name one spelling: the first that the file has.
fn unify_names(entities: &mut [Entity]) {
    let mut spellings = HashMap::new();
    for (key, name, _) in entities.iter_mut().flat_map(|entity| &mut entity.keys) {
        if key.to_lowercase().contains("target") {
            *name = *spellings.entry(name.to_lowercase()).or_insert(*name);
        }
    }
}

fn describe_world(world: &Entity, file_stem: &str, game: &dyn GameDef, builder: &mut MapBuilder) {
    builder.model.daylight = lights::daylight(world, builder);
    let level = &mut builder.builder.model;
    level.title = world.get("message").map(plain);
    level.least_light = lights::least_light(world, game.naming());
    let engine = builder.scenario.engine;
    let unit = level.placement.scale;
    let gravity =
        game.gravity(world, file_stem).filter(|own| settings::GRAVITY.contains(&(own * unit)));
    let player = Player { engine, unit, gravity: gravity.unwrap_or(USUAL_GRAVITY) };
    builder.scenario.player = (engine != Engine::Generic).then_some(player);
}

fn list_occupants(entities: &[Entity], game: &dyn GameDef, builder: &mut MapBuilder) {
    let occupant = |entity: &Entity| {
        let origin = entity.origin().ok().filter(|&origin| origin != DVec3::ZERO)?;
        let counts = entity.is_point()
            && entity.class != "worldspawn"
            && UNFILLED_KEYS.iter().all(|key| entity.number(key).is_none());
        let at = builder.checked_place(origin + DVec3::Z * game.leak_test_lift()).ok()?;
        let classname = plain(entity.get("classname").unwrap_or_default()).into();
        counts.then_some(Occupant { entity: entity.index, line: entity.line, classname, at })
    };
    let occupants = entities.iter().filter_map(occupant).collect();
    builder.scenario.shell.occupants = occupants;
    builder.scenario.shell.from_file = builder.axes * builder.model.placement.scale;
}

const PREFIX: &str = "_zwalk_";

/// The worldspawn's `_zwalk_` keys.
pub fn own_settings(world: &Entity, builder: &mut Builder) -> Result<Options, Fault> {
    let mut own = Options::default();
    for &(key, value, line) in &world.keys {
        let key = key.trim().to_lowercase().replace('-', "_");
        let Some(name) = key.strip_prefix(PREFIX).filter(|_| key != populate::IGNORE_KEY) else {
            continue;
        };
        match OptionDef::named(&name.replace('_', "-")).filter(|it| it.affects != Affects::Computer)
        {
            Some(option) => (option.set)(&mut own, value)
                .map_err(|cause| Fault::at(line, format!("{key} {cause}")))?,
            None => builder.warn(Fault::at(
                line,
                format!("{} is not a setting, and is ignored", quoted(&key)),
            )),
        }
    }
    Ok(own)
}
