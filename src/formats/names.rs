//! Picking triangles by the name of their object, of a group that holds it, or of their material.

use wildmatch::WildMatchPattern;

use super::mesh::{Mesh, Surface};
use super::model::{Model, Origin};
use crate::error::quoted;

/// Only `*` is special: a name may hold a question mark.
type Pattern = WildMatchPattern<'*', '\0'>;

/// Which origins and materials have a name of some kind.
pub struct Picked {
    origins: Vec<bool>,
    materials: Vec<bool>,
}

impl Picked {
    pub fn has(&self, surface: &Surface) -> bool {
        self.origins[surface.origin as usize]
            || surface.material.is_some_and(|material| self.materials[material as usize])
    }

    pub fn is_empty(&self) -> bool {
        !self.origins.contains(&true) && !self.materials.contains(&true)
    }
}

/// What each origin is, by its own name, or else by a second name or the nearest group that holds it.
pub fn classify<T: Copy>(model: &Model, class_of: impl Fn(&str) -> Option<T>) -> Vec<Option<T>> {
    let own = |origin: &Origin| match origin {
        Origin::Unnamed => None,
        Origin::Brush { classname, .. } => class_of(classname),
        Origin::Object(name) => class_of(name),
    };
    let mut classes = Vec::from_iter(model.origins.iter().map(own));
    for (origin, name) in &model.groups.aliases {
        classes[*origin as usize] = classes[*origin as usize].or_else(|| class_of(name));
    }
    for &(origin, parent) in &model.groups.parents {
        classes[origin as usize] = classes[origin as usize].or(classes[parent as usize]);
    }
    classes
}

pub fn pick(model: &Model, wanted: impl Fn(&str) -> bool) -> Picked {
    let classes = classify(model, |name| wanted(name).then_some(()));
    let origins = classes.iter().map(Option::is_some).collect();
    let names = model.materials.iter().map(|material| &material.name);
    Picked { origins, materials: names.map(|name| !name.is_empty() && wanted(name)).collect() }
}

/// Does `change` to all that the patterns of a flag name.
pub fn change_named(model: &mut Model, flag: &str, patterns: &[String], change: fn(&mut Surface)) {
    for text in patterns {
        let pattern = Pattern::new_case_insensitive(text.trim());
        let picked = pick(model, |name| pattern.matches(name));
        if picked.is_empty() {
            model.warnings.push(format!("--{flag} {} names no object or material", quoted(text)));
        }
        let surfaces = model.models.iter_mut().flat_map(Mesh::surfaces_mut);
        surfaces.filter(|surface| picked.has(surface)).for_each(change);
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
