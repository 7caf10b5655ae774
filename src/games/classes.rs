//! Which of a map's entities are misspelt, and which are left out of the simulation.

use std::collections::{HashMap, HashSet};

use super::definition::GameDef;
use super::detect::GAMES;
use super::machine::{NotSimulated, Thing};
use super::places::Named;
use super::wiring::faults::may_name_entity;
use crate::formats::map::entity::{Entity, plain};

/// The harmless classes that every game or its compilers have.
const COMMON: &str = "func_detail func_detail_fence func_detail_illusionary func_detail_wall func_group \
    func_ladder info_notnull info_null info_player_deathmatch info_player_start light misc_external_map \
    misc_model path_corner trigger_ladder worldspawn";
/// A class that begins like this is harmless, even if it is a mod's.
const HARMLESS_STARTS: [&str; 6] =
    ["light", "ambient_", "info_player", "func_detail", "func_illusionary", "_"];
/// A class of at least this many letters may have two wrong, and not one, and still be a near miss.
const LONG_CLASS: usize = 18;
/// Only this many unknown classes are compared with the known ones, which bounds the time.
const MOST_COMPARED: usize = 1000;

pub struct KnownClasses {
    own: Vec<&'static str>,
    /// The classes of all the games, since mods borrow from other games.
    any: HashSet<&'static str>,
    harmless: HashSet<&'static str>,
    near_misses: HashMap<String, Option<&'static str>>,
}

impl KnownClasses {
    pub fn of(game: &dyn GameDef) -> Self {
        let all_of = |game: &dyn GameDef| {
            [game.classes().acting, game.classes().harmless, COMMON]
                .into_iter()
                .flat_map(str::split_whitespace)
        };
        let harmless = GAMES.map(|game| game.classes().harmless).into_iter().chain([COMMON]);
        Self {
            own: all_of(game).collect(),
            any: GAMES.into_iter().flat_map(all_of).collect(),
            harmless: harmless.flat_map(str::split_whitespace).collect(),
            near_misses: HashMap::new(),
        }
    }

    /// The class of this game that an unknown class is a likely misspelling of.
    pub fn meant_by(&mut self, class: &str) -> Option<&'static str> {
        if !self.any.contains(class) && self.near_misses.len() < MOST_COMPARED {
            let nearest = || self.own.iter().copied().find(|known| is_near_miss(class, known));
            self.near_misses.entry(class.into()).or_insert_with(nearest);
        }
        *self.near_misses.get(class)?
    }

    pub fn has(&self, class: &str) -> bool {
        self.any.contains(class)
    }

    pub fn is_harmless(&self, class: &str) -> bool {
        self.harmless.contains(class)
            || HARMLESS_STARTS.iter().any(|start| class.starts_with(start))
    }

    /// The entities and keys that could open or shut a way, and do nothing here.
    pub fn not_simulated(
        &self,
        entities: &[Entity],
        things: &[Thing],
        named: &Named,
        game: &dyn GameDef,
    ) -> Vec<NotSimulated> {
        let machines_named = |name: &str| {
            let indices = named.indices(name).cloned().unwrap_or_default();
            Vec::from_iter(
                indices
                    .iter()
                    .map(|&index| &things[index])
                    .filter(|it| it.machine.is_some())
                    .map(|it| it.entity),
            )
        };
        let left_out = |(entity, thing): (&Entity, &Thing)| {
            let keys = game.target_keys(entity);
            let is_followed = |key: &str| {
                let is_target = keys.iter().any(|target| target.key.eq_ignore_ascii_case(key));
                // A harmless entity does not fire its target: it only shines on it or walks to it.
                if thing.machine.is_some() {
                    is_target
                } else {
                    self.is_harmless(&entity.class) && key != "pathtarget"
                }
            };
            let strays = entity.keys.iter().filter(|(key, value, _)| {
                may_name_entity(key, value)
                    && !is_followed(key.trim())
                    && !machines_named(value.trim()).is_empty()
            });
            let strays = Vec::from_iter(strays);
            let key = if thing.machine.is_some() || self.is_harmless(&entity.class) {
                Some(plain(
                    game.ignored_key(entity, named).or(strays.first().map(|stray| stray.0))?,
                ))
            } else if !entity.is_point() || entity.is_named() || !strays.is_empty() {
                None
            } else {
                return None;
            };
            let names = strays.iter().flat_map(|stray| machines_named(stray.1.trim())).collect();
            Some(NotSimulated::of(thing, key, names))
        };
        entities.iter().zip(things).filter_map(left_out).collect()
    }
}

fn is_near_miss(class: &str, known: &str) -> bool {
    let unnumbered = |class: &str| class.replace(|letter: char| letter.is_ascii_digit(), "");
    let all_but_initial = |class: &str| {
        class
            .rsplit_once('_')
            .map(|(start, word)| (start.len(), String::from_iter(word.chars().skip(1))))
    };
    let most = if known.len() < LONG_CLASS { 1 } else { 2 };
    // Two differences are no misspelling: a mod's numbered variant, and another first letter of the
    // last word, as in `func_fall` and `func_wall`.
    class.len().abs_diff(known.len()) <= most
        && strsim::osa_distance(class, known) <= most
        && unnumbered(class) != unnumbered(known)
        && !(all_but_initial(class).is_some()
            && all_but_initial(class) == all_but_initial(known)
            && class.split('_').next() == known.split('_').next())
}
