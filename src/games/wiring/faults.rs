//! Mistakes in a map's entities: names that lead nowhere, and numbers that cannot be read.

use std::collections::{BTreeSet, HashMap};

use crate::error::{Fault, quoted};
use crate::formats::map::entity::Entity;
use crate::games::definition::GameDef;
use crate::games::machine::{Machine, Mistake, MistakeKind, Thing};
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

/// A door with one of these keys tells the player that it is locked.
const LOCKED_SIGNS: [&str; 2] = ["locked_sound", "locked_sentence"];
/// A door whose name holds one of these words is named only to keep it shut.
const SCENERY_WORDS: [&str; 7] = ["locked", "never", "dummy", "fake", "nothing", "null", "static"];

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
    landmarks: BTreeSet<&'a str>,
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
            landmarks: entities
                .iter()
                .filter(|entity| entity.class == "info_landmark")
                .filter_map(|entity| entity.get("targetname"))
                .collect(),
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
        let mut loose = Vec::new();
        for (index, (entity, thing)) in entities.iter().zip(things).enumerate() {
            let mut add =
                |end, name, line, is_note| loose.push(Loose { end, name, line, thing, is_note });
            let machine = thing.machine.map(|number| &machines[number]);
            for target in game.target_keys(entity) {
                if !self.given.contains(target.name) && !game.knows_name(target.name) {
                    // An unknown class may mean something else by `target`, so this is a note.
                    let is_unknown = machine.is_none() && !is_known(&entity.class);
                    let end = if target.removes { End::Removal } else { End::Target };
                    add(end, target.name, target.line, is_unknown);
                }
            }
            if let Some((name, line)) =
                game.landmark(entity).filter(|it| !self.landmarks.contains(it.0))
            {
                add(End::Landmark, name, line, false);
            }
            if let Some((name, line)) = entity.find("targetname")
                && !self.is_fired(name)
                && !game.knows_name(name)
                && waits(index)
            {
                add(End::Name, name, line, machine.is_some_and(|it| is_scenery(entity, it, name)));
            }
        }
        self.worded(&loose)
    }

    /// One wrong name is one mistake, however many entities have it. The others are marked as repeats.
    fn worded(&self, all: &[Loose]) -> Vec<Mistake> {
        let mut counts = HashMap::new();
        all.iter().for_each(|it| *counts.entry((it.end, it.name, it.is_note)).or_insert(0) += 1);
        let (mut faults, mut advised) = (Vec::new(), 0);
        for &Loose { end, name, line, thing, mut is_note } in all {
            let (verb, why, among, which) = match end {
                End::Target => ("targets", "names nothing", &self.given, "name"),
                End::Removal => ("removes", "names nothing", &self.given, "name"),
                End::Name => ("waits for", "nothing fires", &self.fired, "target"),
                End::Landmark if self.given.contains(name) => {
                    ("has the landmark", "is no info_landmark", &self.landmarks, "name")
                }
                End::Landmark => ("has the landmark", "names nothing", &self.landmarks, "name"),
            };
            let count = counts.remove(&(end, name, is_note));
            let mut wrong = format!("{verb} {}, which {why}", quoted(name));
            advised += usize::from(count.is_some());
            if count.is_some()
                && advised <= FAULTS_WITH_ADVICE
                && let Some(near) = nearest(name, among)
            {
                wrong += &format!("; the nearest {which} is {}", quoted(near));
                // A name that a misspelt `target` misses is one mistake, and that target has the finding.
                is_note |= !self.given.contains(near);
            }
            if count > Some(1) {
                wrong += "; the same mistake is made further on";
            }
            let mistake = Mistake::of(MistakeKind::Wiring, thing, is_note, &wrong);
            faults.push(Mistake { line, is_repeat: count.is_none(), ..mistake });
        }
        faults
    }
}

/// A name in an entity that leads nowhere.
struct Loose<'a> {
    end: End,
    name: &'a str,
    line: usize,
    thing: &'a Thing,
    is_note: bool,
}

/// The key that holds such a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum End {
    Target,
    Removal,
    Landmark,
    Name,
}

/// Whether a mover that nothing fires may be meant to stay as it is.
fn is_scenery(entity: &Entity, machine: &Machine, name: &str) -> bool {
    !machine.is_door()
        || machine.message.is_some()
        || machine.mover().is_some_and(|door| door.blocks.is_empty())
        || LOCKED_SIGNS.iter().any(|key| entity.get(key).is_some_and(|value| value != "0"))
        || SCENERY_WORDS.iter().any(|word| name.to_lowercase().contains(word))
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
