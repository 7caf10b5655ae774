//! `misc_external_map`: the brushes of another file, put where the entity stands.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::entity::Entity;
use super::omitted::drop_omitted;
use super::parse;
use crate::error::{Fault, quoted};
use crate::formats::builder::Builder;
use crate::formats::files::Finder;
use crate::text;

const CLASS: &str = "misc_external_map";
const FILE_KEY: &str = "_external_map";

/// The files that a map brings in. Each is read once, however many names the map has for it.
#[derive(Default)]
pub struct Texts<'a> {
    paths: BTreeMap<&'a str, Option<PathBuf>>,
    texts: BTreeMap<Option<PathBuf>, Result<String, Fault>>,
}

pub fn read_texts<'a>(entities: &[Entity<'a>], finder: &mut Finder) -> Texts<'a> {
    let mut files = Texts::default();
    for name in entities.iter().filter(|entity| entity.class == CLASS).map(file_name) {
        let find = || finder.companion(name).or_else(|| finder.search(name, &["maps"]));
        let path = files.paths.entry(name).or_insert_with(find);
        files.texts.entry(path.clone()).or_insert_with(|| {
            let path = path.as_ref().ok_or_else(|| Fault::new("it was not found"))?;
            Ok(text::decode(&finder.read(path)?)?.into_owned())
        });
    }
    files
}

/// Gives each `misc_external_map` its brushes and its class. As in the compilers, a file that is
/// brought in cannot bring in another.
pub fn bring_in<'a>(
    entities: &mut [Entity<'a>],
    files: &'a Texts,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let (mut parts, mut triangles) = (BTreeMap::new(), 0);
    // The triangles of all the copies are counted before any copy is made.
    for entity in entities.iter().filter(|entity| entity.class == CLASS) {
        let (name, path) = (file_name(entity), &files.paths[file_name(entity)]);
        let part = parts.entry(path).or_insert_with(|| {
            let text = files.texts[path].as_ref().map_err(Fault::clone)?;
            let mut part =
                parse::entities(text, &mut |fault| builder.warn(fault.in_file(quoted(name))))?;
            drop_omitted(&mut part);
            Ok::<_, Fault>(part)
        });
        triangles += part.iter().flatten().map(triangles_of).sum::<usize>();
        builder.expect_triangles(triangles).map_err(|cause| Fault::at(entity.line, cause))?;
    }
    for entity in entities.iter_mut().filter(|entity| entity.class == CLASS) {
        let name = file_name(entity);
        let part = parts[&files.paths[name]].as_ref().map_err(Fault::clone);
        match part.and_then(|part| Ok((part, placement(entity)?))) {
            Ok((part, placement)) => adopt(entity, part, placement),
            Err(fault) => builder
                .warn(Fault::at(entity.line, format!("{} is left out: {fault}", quoted(name)))),
        }
    }
    Ok(())
}

/// About how many triangles an entity's brushes and patches make.
fn triangles_of(entity: &Entity) -> usize {
    let faces: usize = entity.brushes.iter().map(|brush| brush.faces.len().max(1)).sum();
    let points: usize = entity.patches.iter().flat_map(|patch| &patch.rows).map(Vec::len).sum();
    2 * faces + points
}

fn file_name<'a>(entity: &Entity<'a>) -> &'a str {
    entity.get(FILE_KEY).unwrap_or_default()
}

fn adopt<'a>(entity: &mut Entity<'a>, part: &[Entity<'a>], placement: DAffine3) {
    entity.class = entity.get("_external_map_classname").unwrap_or("func_detail").to_lowercase();
    entity.placement = placement;
    entity.brushes = part.iter().flat_map(|owner| &owner.brushes).cloned().collect();
    entity.patches = part.iter().flat_map(|owner| &owner.patches).cloned().collect();
    // Messages name lines of the level's own file.
    for brush in &mut entity.brushes {
        brush.line = entity.line;
        brush.faces.iter_mut().for_each(|face| face.line = entity.line);
    }
    entity.patches.iter_mut().for_each(|patch| patch.line = entity.line);
}

fn placement(entity: &Entity) -> Result<DAffine3, Fault> {
    let scale = entity
        .vector("_external_map_scale")
        .unwrap_or_else(|| DVec3::splat(entity.number("_external_map_scale").unwrap_or(1.0)));
    if !scale.element_product().is_normal() {
        return Err(Fault::new("its scale leaves nothing of it"));
    }
    let yaw = DVec3::Y * entity.number("_external_map_angle").unwrap_or(0.0);
    let angles = entity.vector("_external_map_angles").filter(|&angles| angles != DVec3::ZERO);
    let [pitch, yaw, roll] = angles.unwrap_or(yaw).to_array().map(f64::to_radians);
    let turn = DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll);
    Ok(DAffine3::from_scale_rotation_translation(scale, turn, entity.origin()?))
}
