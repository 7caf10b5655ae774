//! Puts each entity that exists into the level.

use std::collections::BTreeSet;

use super::entity::Entity;
use super::faults::{Names, unread_numbers};
use super::games::lore::{Lore, Presence};
use super::machines::Maker;
use super::shapes::Shaper;
use super::textures::Textures;
use super::things::{Named, place_of, starts, thing_of};
use super::{lights, wiring};
use crate::level::builder::Builder;
use crate::level::error::{Fault, listed};
use crate::level::limits;
use crate::level::machine::{Category, Kind};
use crate::settings::Engine;

/// Classes that are meant to stand still, by their beginnings.
const STILL: [&str; 6] =
    ["worldspawn", "func_group", "func_detail", "func_wall", "func_static", "func_bossgate"];

pub fn populate<'a>(
    entities: &[Entity<'a>],
    names: &Names,
    lore: &dyn Lore,
    textures: &mut Textures<'a>,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let named = Named::of(entities);
    let game = Some(builder.level.scenario.engine).filter(|&game| game != Engine::Generic);
    let game = game.unwrap_or(Engine::Quake);
    let (mut made, mut things, mut unknown) = (Vec::new(), Vec::new(), BTreeSet::new());
    for entity in entities {
        let class = &entity.class;
        if class.starts_with("light") {
            let light = lights::light(entity, &named, builder);
            builder.level.lights.extend(light);
        }
        place_of(entity, builder).err().into_iter().for_each(|fault| builder.warn(fault));
        let shape = Shaper::shape_of(entity, lore, textures, builder)?;
        let mut thing = thing_of(entity, &shape, &named, lore, builder);
        let kind = Maker { game, lore, named: &named, builder }.kind(entity, &shape);
        let kind = kind.unwrap_or_else(|fault| {
            builder.warn(fault);
            None
        });
        builder.level.liquids.extend(shape.liquids.iter().map(|liquid| liquid.volume.clone()));
        builder.level.scenario.liquids.extend(shape.liquids);
        if let Some(Kind::Mover(_)) = kind {
            thing.category = Category::Mover;
            builder.level.models.push(shape.triangles);
        } else {
            builder.level.models[0].extend(shape.triangles);
        }
        let idle = !entity.is_point() && !STILL.iter().any(|start| class.starts_with(start));
        match kind {
            Some(_) if made.len() == limits::MACHINES => {
                let cause = format!(
                    "the level is past the limit of {} movers and triggers",
                    limits::MACHINES
                );
                return Err(Fault::at(entity.line, cause));
            }
            Some(kind) => {
                unread_numbers(entity).for_each(|fault| builder.warn(fault));
                thing.machine = Some(made.len());
                made.push((entity, kind));
            }
            None if idle
                && (lore.presence(entity) == Presence::Solid || class.starts_with("trigger_")) =>
            {
                unknown.insert(thing.classname.to_string());
            }
            None => {}
        }
        things.push(thing);
    }
    if !unknown.is_empty() {
        let classes = listed(&Vec::from_iter(unknown));
        builder.warn(format!("these classes stand still or do nothing: {classes}"));
    }
    let level = &mut builder.level;
    level.machines = wiring::connect(made, level.scale);
    let starts = starts(entities, &things, lore, level.scenario.deathmatch);
    level.scenario.starts = level.start.into_iter().chain(starts).collect();
    level.start = level.scenario.starts.first().copied();
    let waits = |place: usize| entities[place].class == "func_door";
    level.scenario.faults = names.faults(entities, &things, lore, waits);
    level.scenario.things = things;
    Ok(())
}
