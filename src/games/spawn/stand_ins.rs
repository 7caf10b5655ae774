//! A second machine for an entity that needs two: a door's double, the wall inside a solid trigger,
//! or the item that a monster drops.

use glam::{DAffine3, DQuat};

use super::blueprint::Blueprint;
use crate::formats::{Mesh, Surface, Triangle};
use crate::games::machine::{ByRules, Kind, Link, Mover, Role};
use crate::games::places::{BOX_FACES, MapBuilder};
use crate::geometry::{Bounds, Plane, Volume, fan};

/// The second machine for machine `number`, if it needs one. The caller must give it the number
/// `number + 1`. Any model that it has is added to the level.
pub fn stand_in_for(
    own: &mut Blueprint,
    number: usize,
    level: &mut MapBuilder,
) -> Option<Blueprint> {
    let mut stand_in = double_of(own, number, level)
        .or_else(|| casing_of(own, number, level))
        .or_else(|| drop_of(own, number))?;
    stand_in.thing = own.thing;
    stand_in.machine.entity = own.machine.entity;
    Some(stand_in)
}

/// The item that monster `number` leaves, if it leaves one.
pub fn drop_of(monster: &mut Blueprint, number: usize) -> Option<Blueprint> {
    let item = monster.drop.take()?;
    monster.machine.links.push(Link::to(number + 1));
    Some(*item)
}

/// A copy of a door that turns about a level axis, in its other position.
fn double_of(own: &mut Blueprint, number: usize, level: &mut MapBuilder) -> Option<Blueprint> {
    let door = own.mover_mut()?;
    let hinge = door.hinge.as_mut().filter(|hinge| hinge.double.is_some())?;
    hinge.double = Some(number + 1);
    let turn = DQuat::from_scaled_axis(door.stops[0].offset + door.stops[1].offset);
    let swing = DAffine3::from_rotation_translation(turn, hinge.pivot - turn * hinge.pivot);
    let swung = |point| swing.transform_point3(point);
    let swung_box = |bounds: Bounds| Bounds::of(bounds.corners().map(swung));
    let plane =
        |plane: &Plane| Plane::through(swung(plane.normal * plane.distance), turn * plane.normal);
    let block = |block: &Volume| Volume {
        bounds: swung_box(block.bounds),
        planes: block.planes.iter().map(plane).collect(),
    };
    let face = |face: Triangle| Triangle { corners: face.corners.map(swung), ..face };
    let faces = level.model.models[door.model].iter().map(face).collect();
    let double = standing(Role::Double { door: number }, swung_box(door.bounds), faces, level);
    Some(Mover { blocks: door.blocks.iter().map(block).collect(), ..double }.into())
}

/// An unseen wall that fills a solid trigger's box. A trigger that works once removes it on firing.
fn casing_of(own: &mut Blueprint, number: usize, level: &mut MapBuilder) -> Option<Blueprint> {
    let Kind::Trigger { zone, wait, .. } = &own.machine.kind else { return None };
    let bounds = Some(zone.bounds).filter(|bounds| own.is_solid && !bounds.is_empty())?;
    let surface = Surface { material: None, on_brush: true, ..Surface::wall(0) };
    let triangle = |corners| Triangle { corners, attributes: Default::default(), surface };
    let sides = BOX_FACES.map(|face| face.map(|corner| bounds.corners()[corner]));
    let faces = sides.iter().flat_map(|side| fan(side)).map(triangle).collect();
    let mut casing = Blueprint::from(standing(Role::Wall { breaks: false }, bounds, faces, level));
    casing.machine.is_for_game_only = true;
    if wait.is_none() {
        let works = ByRules { walkthrough: false, game: true };
        own.machine.links.push(Link { removes: true, works, ..Link::to(number + 1) });
    }
    Some(casing)
}

fn standing(role: Role, bounds: Bounds, faces: Mesh, level: &mut MapBuilder) -> Mover {
    level.scenario.stand_in_triangles += faces.len();
    level.model.models.push(faces);
    Mover::standing(level.model.models.len() - 1, bounds, role)
}
