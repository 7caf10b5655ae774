//! Mistakes in a map's entities: names that lead nowhere, and numbers that cannot be read.

use std::collections::BTreeSet;

use super::graph::Wiring;
use crate::error::{Fault, quoted};
use crate::formats::map::entity::Entity;
use crate::games::definition::GameDef;
use crate::games::machine::{Kind, Machine, Mistake, MistakeKind, NotSimulated, Thing};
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
/// Only this many faults suggest the nearest name, since each suggestion looks at every name.
const FAULTS_WITH_ADVICE: usize = 100;
/// In bytes: longer names are not compared, since a comparison is quadratic in their length.
const LONGEST_NAME: usize = 64;

/// A name is suggested only if at most one in this many of its letters differs.
const LETTERS_A_SLIP: usize = 3;
/// A key that begins like one of these never names something to fire.
const NO_TARGETS: [&str; 13] = [
    "_",
    "classname",
    "combattarget",
    "landmark",
    "map",
    "master",
    "message",
    "model",
    "noise",
    "origin",
    "sound",
    "targetname",
    "team",
];

/// The keys that should be numbers and are not.
pub fn unread_numbers(entity: &Entity) -> impl Iterator<Item = Fault> {
    NUMBER_KEYS.iter().filter_map(|key| {
        let (value, line) = entity.find(key)?;
        let cause = text::number(value.split_whitespace().next()?).err()?;
        Some(Fault::at(line, format!("{key} is left at its default: {cause}")))
    })
}

/// Whether a key that zwalk does not follow could name a target in a mod.
pub fn may_name_entity(key: &str, value: &str) -> bool {
    let key = key.trim().to_lowercase();
    !NO_TARGETS.iter().any(|start| key.starts_with(start)) && text::number(value.trim()).is_err()
}

/// The names in a file, at every skill. A name that is missing only at this skill is no mistake.
pub struct TargetNames<'a> {
    given: BTreeSet<&'a str>,
    fired: BTreeSet<&'a str>,
    removed: BTreeSet<&'a str>,
    /// The values of all keys that may be targets.
    mentioned: BTreeSet<&'a str>,
}

impl<'a> TargetNames<'a> {
    pub fn of(entities: &[Entity<'a>], game: &dyn GameDef) -> Self {
        let keys = Vec::from_iter(entities.iter().flat_map(|entity| game.target_keys(entity)));
        let values = |test: fn(&str, &str) -> bool| {
            let keys = entities.iter().flat_map(|entity| &entity.keys);
            keys.filter(|entry| test(entry.0, entry.1)).map(|entry| entry.1.trim()).collect()
        };
        Self {
            // Mods give an entity a second name with `targetname2`.
            given: values(|key, _| key.trim().to_lowercase().starts_with("targetname")),
            fired: keys.iter().map(|target| target.name).collect(),
            removed: keys
                .iter()
                .filter(|target| target.removes)
                .map(|target| target.name)
                .collect(),
            mentioned: values(may_name_entity),
        }
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    pub fn is_fired(&self, name: &str) -> bool {
        self.fired.contains(name) || self.mentioned.contains(name)
    }

    /// The targets that name nothing, and the names that nothing fires. `waits` says whether the
    /// entity at an index of `entities` does nothing until it is fired.
    pub fn faults(
        &self,
        entities: &[Entity],
        things: &[Thing],
        machines: &[Machine],
        game: &dyn GameDef,
        is_known: impl Fn(&str) -> bool,
        waits: impl Fn(usize) -> bool,
    ) -> Vec<Mistake> {
        let mut faults = Vec::new();
        for (index, (entity, thing)) in entities.iter().zip(things).enumerate() {
            let mut report =
                |line, name, is_note: bool, wrong: String, among: &BTreeSet<&str>, which| {
                    let nearest =
                        (faults.len() < FAULTS_WITH_ADVICE).then(|| nearest(name, among)).flatten();
                    let advice =
                        nearest.map(|near| format!("; the nearest {which} is {}", quoted(near)));
                    // A name that a misspelt `target` misses is one mistake, and that target has the finding.
                    let is_note = is_note || nearest.is_some_and(|near| !self.given.contains(near));
                    let wrong = wrong + &advice.unwrap_or_default();
                    faults.push(Mistake {
                        line,
                        ..Mistake::of(MistakeKind::Wiring, thing, is_note, &wrong)
                    });
                };
            let machine = thing.machine.map(|number| &machines[number]);
            for target in game.target_keys(entity) {
                if !self.given.contains(target.name) && !game.knows_name(target.name) {
                    let verb = if target.removes { "removes" } else { "targets" };
                    let wrong = format!("{verb} {}, which names nothing", quoted(target.name));
                    // An unknown class may mean something else by `target`, so this is a note.
                    let is_unknown = machine.is_none() && !is_known(&entity.class);
                    report(target.line, target.name, is_unknown, wrong, &self.given, "name");
                }
            }
            if let Some((name, line)) = entity.find("targetname")
                && !self.is_fired(name)
                && !game.knows_name(name)
                && waits(index)
            {
                // A door with a message is locked on purpose, and a lift may be scenery.
                let is_note = machine.is_some_and(|it| !it.is_door() || it.message.is_some());
                let wrong = format!("waits for {}, which nothing fires", quoted(name));
                report(line, name, is_note, wrong, &self.fired, "target");
            }
        }
        faults
    }
}

fn nearest<'a>(name: &str, among: &BTreeSet<&'a str>) -> Option<&'a str> {
    let comparable = among.iter().filter(|other| other.len().max(name.len()) <= LONGEST_NAME);
    let name = name.to_lowercase();
    // Editors number their names, and `t13` is no misspelling of `t53`.
    let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let distances = comparable
        .filter(|other| other.eq_ignore_ascii_case(&name) || letters(other) != letters(&name))
        .map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), *other));
    distances
        .min()
        .filter(|nearest| nearest.0 * LETTERS_A_SLIP <= name.len().max(nearest.1.len()))
        .map(|nearest| nearest.1)
}

/// The counters that want more firings than there are at this skill.
pub fn short_counters(
    things: &[Thing],
    machines: &[Machine],
    wiring: &Wiring,
    left_out: &[NotSimulated],
) -> Vec<Mistake> {
    let unknown = BTreeSet::from_iter(left_out.iter().flat_map(|it| &it.names));
    let short = |thing: &Thing| {
        let (counter, has) = (&machines[thing.machine?], wiring.most_firings(thing.machine?));
        let Kind::Counter(wants) = counter.kind else { return None };
        let is_only_way = counter
            .targets()
            .any(|target| machines[target].mover().is_some() && wiring.most_firings(target) == 1);
        let wrong = format!("wants {wants} firings, and this skill has {has}");
        ((1..wants).contains(&has) && !unknown.contains(&thing.entity))
            .then(|| Mistake::of(MistakeKind::Wiring, thing, !is_only_way, &wrong))
    };
    things.iter().filter_map(short).collect()
}
