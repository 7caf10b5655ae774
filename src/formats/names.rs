//! Picking triangles by the name of their object, of a group that holds it, or of their material.

use wildmatch::WildMatchPattern;

use super::{Origin, Triangle};
use crate::error::quoted;
use crate::formats::Model;

/// Only `*` is special: a name may hold a question mark.
type Pattern = WildMatchPattern<'*', '\0'>;

/// What is known of a level's origins beyond their own names.
#[derive(Default)]
pub struct MeshNames {
    /// Origins with the group that holds each, outer ones first.
    parents: Vec<(u32, u32)>,
    aliases: Vec<(u32, String)>,
}

/// Which origins and materials have a name of some kind.
pub struct Picked {
    origins: Vec<bool>,
    materials: Vec<bool>,
}

impl Picked {
    pub fn has(&self, triangle: &Triangle) -> bool {
        self.origins[triangle.origin as usize]
            || triangle.material.is_some_and(|material| self.materials[material as usize])
    }

    pub fn is_empty(&self) -> bool {
        !self.origins.contains(&true) && !self.materials.contains(&true)
    }
}

impl MeshNames {
    pub fn nest(&mut self, origin: u32, parent: u32) {
        self.parents.push((origin, parent));
    }

    pub fn alias(&mut self, origin: u32, name: &str) {
        self.aliases.push((origin, name.into()));
    }

    pub fn pick(&self, level: &Model, wanted: impl Fn(&str) -> bool) -> Picked {
        let is_wanted = |origin: &Origin| match origin {
            Origin::Unnamed => false,
            Origin::Brush { classname, .. } => wanted(classname),
            Origin::Object(name) => wanted(name),
        };
        let mut origins: Vec<_> = level.origins.iter().map(is_wanted).collect();
        for (origin, name) in &self.aliases {
            origins[*origin as usize] |= wanted(name);
        }
        for &(origin, parent) in &self.parents {
            origins[origin as usize] |= origins[parent as usize];
        }
        let names = level.materials.iter().map(|material| &material.name);
        Picked { origins, materials: names.map(|name| !name.is_empty() && wanted(name)).collect() }
    }

    /// Lets the body through all that the patterns name.
    pub fn pass(&self, level: &mut Model, patterns: &[String]) {
        for text in patterns {
            let pattern = Pattern::new_case_insensitive(text.trim());
            let picked = self.pick(level, |name| pattern.matches(name));
            if picked.is_empty() {
                level.warnings.push(format!("--pass {} names no object or material", quoted(text)));
            }
            let triangles = level.models.iter_mut().flatten();
            triangles.for_each(|triangle| triangle.solid &= !picked.has(triangle));
        }
    }
}

/// The words of a name in lower case: `SM_FrontDoor02` has `sm`, `front` and `door`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (after_small && letter.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
        after_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}
