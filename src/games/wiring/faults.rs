//! Mistakes in a map's entities: names that lead nowhere, and numbers that cannot be read.

use std::collections::BTreeSet;

use crate::error::{Fault, quoted};
use crate::formats::map::entity::Entity;
use crate::games::definition::GameDef;
use crate::games::machine::{Thing, WiringFault};
use crate::text;

/// The keys that hold one number.
const NUMBER_KEYS: [&str; 15] = [
    "speed",
    "wait",
    "lip",
    "height",
    "delay",
    "count",
    "health",
    "dmg",
    "distance",
    "angle",
    "spawnflags",
    "t_width",
    "t_length",
    "alpha",
    "renderamt",
];
/// Later faults come without the nearest name, which costs a look at every name.
const FAULTS_WITH_ADVICE: usize = 100;
/// Longer names, in bytes, are not compared.
const LONGEST_NAME: usize = 64;

/// The keys that should be numbers and are not.
pub fn unread_numbers(entity: &Entity) -> impl Iterator<Item = Fault> {
    NUMBER_KEYS.iter().filter_map(|key| {
        let (value, line) = entity.find(key)?;
        let cause = text::number(value.split_whitespace().next()?).err()?;
        Some(Fault::at(line, format!("{key} is left at its default: {cause}")))
    })
}

/// The names in a file, whatever the skill: one that is missing only on this skill is no mistake.
pub struct TargetNames<'a> {
    given: BTreeSet<&'a str>,
    fired: BTreeSet<&'a str>,
    removed: BTreeSet<&'a str>,
}

impl<'a> TargetNames<'a> {
    pub fn of(entities: &[Entity<'a>], game: &dyn GameDef) -> Self {
        let aims = Vec::from_iter(entities.iter().flat_map(|entity| game.aims(entity)));
        Self {
            given: entities.iter().filter_map(|entity| entity.get("targetname")).collect(),
            fired: aims.iter().map(|aim| aim.name).collect(),
            removed: aims.iter().filter(|aim| aim.removes).map(|aim| aim.name).collect(),
        }
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    pub fn is_fired(&self, name: &str) -> bool {
        self.fired.contains(name)
    }

    /// `waits` says whether the entity at a place is a door that nothing but its name can open.
    pub fn faults(
        &self,
        entities: &[Entity],
        things: &[Thing],
        game: &dyn GameDef,
        waits: impl Fn(usize) -> bool,
    ) -> Vec<WiringFault> {
        let mut faults = Vec::new();
        for (place, (entity, thing)) in entities.iter().zip(things).enumerate() {
            let mut report = |line, name, wrong: String, among: &BTreeSet<&str>, which| {
                let nearest =
                    (faults.len() < FAULTS_WITH_ADVICE).then(|| nearest(name, among)).flatten();
                let advice =
                    nearest.map(|near| format!("; the nearest {which} is {}", quoted(near)));
                let text = format!("{} {wrong}{}", thing.classname, advice.unwrap_or_default());
                faults.push(WiringFault { entity: entity.index, line, at: thing.at, text });
            };
            for aim in game.aims(entity) {
                if !self.given.contains(aim.name) && !game.knows_name(aim.name) {
                    let verb = if aim.removes { "removes" } else { "targets" };
                    let wrong = format!("{verb} {}, which names nothing", quoted(aim.name));
                    report(aim.line, aim.name, wrong, &self.given, "name");
                }
            }
            if let Some((name, line)) = entity.find("targetname")
                && !self.is_fired(name)
                && !game.knows_name(name)
                && waits(place)
            {
                let wrong = format!("waits for {}, which nothing fires", quoted(name));
                report(line, name, wrong, &self.fired, "target");
            }
        }
        faults
    }
}

fn nearest<'a>(name: &str, among: &BTreeSet<&'a str>) -> Option<&'a str> {
    let comparable = among.iter().filter(|other| other.len().max(name.len()) <= LONGEST_NAME);
    let name = name.to_lowercase();
    comparable.min_by_key(|other| strsim::osa_distance(&name, &other.to_lowercase())).copied()
}
