//! All that is solid once every door is open, and the brush or entity that each triangle belongs to.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};

use super::cause::{Blame, Cause};
use super::doors::Circuit;
use super::report::{Blocker, BlockerKind};
use super::wording::{in_full, length};
use crate::explore::check::search::Searcher;
use crate::formats::{Origin, STILL, Surface};
use crate::games::machine::{Mover, NotSimulated, Role, Thing};
use crate::geometry::{Bounds, TriangleIndex};
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::walk::part::Part;

/// What a brush is. An earlier sort is likelier to be in the way by mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BrushSort {
    /// A door, where it is when it is open.
    Door,
    /// A brush of the world with a trigger's texture.
    WorldTrigger,
    Entity,
    Unseen,
    World,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Brush {
    pub sort: BrushSort,
    pub entity: usize,
    pub line: usize,
}

pub struct Solids<'a> {
    pub index: TriangleIndex,
    level: &'a Level,
    /// For each triangle of the index.
    brushes: Vec<Option<Brush>>,
}

impl<'a> Solids<'a> {
    /// A mover other than a door is where the level begins with it. One that has ever moved or gone is
    /// left out, and a wall that has ever appeared is put in.
    pub fn new(searcher: &Searcher<'a>, circuit: &Circuit) -> Self {
        let (level, mut machinery) = (&searcher.stage.level, searcher.first.machinery.clone());
        let doors = level.machines.iter().filter(|it| it.is_door()).filter_map(|it| it.mover());
        doors.for_each(|door| machinery.set_offset(door, door.parked_offset()));
        let parts = level.machines.iter().enumerate().filter_map(|(number, machine)| {
            match (machine.mover()?.role, circuit.was_set_off[number]) {
                (Role::Door { .. } | Role::Double { .. }, _) | (_, false) => {
                    machinery.part(level, number)
                }
                (Role::Wall { .. }, true) if machine.starts_absent => {
                    Some(Part::shifted(machine.mover()?.model, DVec3::ZERO))
                }
                _ => None,
            }
        });
        let drawn = level.still().surfaces().iter().filter(|it| it.material.is_some());
        let drawn = BTreeSet::from_iter(drawn.filter_map(|it| Some(origin_of(level, it)?.1)));
        let (mut triangles, mut brushes) = (Vec::new(), Vec::new());
        for part in [Part::shifted(STILL, DVec3::ZERO)].into_iter().chain(parts) {
            for (corners, surface) in level.models[part.model].faces().filter(|it| it.1.solid) {
                triangles.push(corners.map(|corner| part.to_world(corner)));
                brushes.push(brush_of(level, surface, &drawn));
            }
        }
        Self { index: TriangleIndex::new(triangles), level, brushes }
    }

    /// The brushes that a path goes into, in order, each with the point at which it does.
    pub fn along(&self, path: &[DVec3]) -> Vec<(Brush, DVec3)> {
        let mut met = Vec::new();
        for leg in path.windows(2).filter(|leg| leg[0] != leg[1]) {
            let ((way, length), mut hits) = ((leg[1] - leg[0]).normalize_and_length(), Vec::new());
            self.index.trace(leg[0], way, length, |hit| {
                hits.push(hit);
                length
            });
            hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            let point = |distance: f64| leg[0] + way * distance;
            met.extend(
                hits.iter().filter_map(|it| Some((self.brushes[it.triangle]?, point(it.distance)))),
            );
        }
        met
    }

    /// Of the brushes that reach into a space, the likeliest to be there by mistake.
    pub fn likeliest_in(&self, space: Bounds) -> Option<Brush> {
        let mut found = Vec::new();
        self.index.for_each_near(space, |triangle, corners| {
            found.extend(self.brushes[triangle].filter(|_| Bounds::of(*corners).touches(space)));
        });
        found.into_iter().min()
    }

    /// The brush's entity, unless the brush is a part of the world.
    fn thing_of(&self, brush: Brush) -> Option<&'a Thing> {
        let is_entity = matches!(brush.sort, BrushSort::Door | BrushSort::Entity);
        self.level.scenario.thing(brush.entity).filter(|_| is_entity)
    }

    pub fn name(&self, brush: Brush) -> String {
        match (self.thing_of(brush), brush.sort) {
            (Some(thing), _) => in_full(self.level, thing),
            (_, BrushSort::Unseen) => format!("the clip brush on line {}", brush.line),
            _ => format!("the brush on line {}", brush.line),
        }
    }

    /// `blocker`, with the entity and the line of a brush.
    pub fn blocker(&self, brush: Brush, blocker: Blocker) -> Blocker {
        let thing = self.thing_of(brush);
        let line = Some(thing.map_or(brush.line, |thing| thing.line));
        let kind = if brush.sort == BrushSort::Door { BlockerKind::Door } else { blocker.kind };
        Blocker { kind, entity: thing.map(|thing| thing.entity), line, ..blocker }
    }

    /// Blames a brush that stands across the way at a point.
    pub fn blame(&self, circuit: &Circuit, brush: Brush, at: DVec3) -> Blame {
        let mut blocker = self.blocker(brush, Blocker::at(BlockerKind::Other, at));
        let door = self.thing_of(brush).and_then(|it| self.level.machines[it.machine?].mover());
        let slides = door.filter(|door| brush.sort == BrushSort::Door && door.hinge.is_none());
        blocker.size = slides.map(|door| door.parked_offset().length());
        let place = FileUnits::of(self.level).place(at);
        let text = format!("{} is in the way at ({place})", self.name(brush));
        Blame { blocker, cause: self.explain(circuit, brush, text) }
    }

    /// `text`, and then why the brush is there, if that is not plain.
    pub fn explain(&self, circuit: &Circuit, brush: Brush, text: String) -> Cause {
        let (level, thing) = (self.level, self.thing_of(brush));
        let machine = thing.and_then(|thing| thing.machine);
        let mover = machine.and_then(|number| level.machines[number].mover());
        let is_named_last = text.ends_with(&self.name(brush));
        let why = match (brush.sort, machine.zip(mover)) {
            (BrushSort::Door, Some((number, door))) => {
                let others = door.leaves.iter().filter(|&&leaf| leaf != number);
                let others =
                    others.filter_map(|&leaf| level.scenario.thing(level.machines[leaf].entity));
                let others =
                    others.take(2).map(|it| format!("; its other leaf is on line {}", it.line));
                Cause::new(how_it_opens(level, door) + &String::from_iter(others))
            }
            (BrushSort::WorldTrigger, _) => {
                Cause::new("has a trigger's texture but belongs to the world, so it is solid")
            }
            (_, Some((number, _))) if circuit.has_shut(number) => {
                return circuit.about_door(number).after(text + ":");
            }
            (_, Some((number, _))) => circuit.why_idle(number),
            _ => match thing.and_then(|thing| why_inert(level, thing)) {
                Some(why) => why,
                None => return Cause::new(text),
            },
        };
        why.after(text + if is_named_last { ", which" } else { "; it" })
    }
}

/// Why an entity that has no machine does nothing, if it was meant to do something.
pub fn why_inert(level: &Level, thing: &Thing) -> Option<Cause> {
    let scenario = Some(&level.scenario).filter(|_| thing.machine.is_none())?;
    let faults = scenario.faults.iter().filter(|fault| fault.entity == thing.entity);
    let fault = faults.min_by_key(|fault| fault.is_note).map(|fault| {
        let wrong = fault.text.strip_prefix(&*thing.classname).unwrap_or(&fault.text);
        Cause::fault_of(thing.entity, wrong.trim_start())
    });
    let is_left_out = |it: &NotSimulated| it.entity == thing.entity && it.key.is_none();
    fault.or_else(|| {
        scenario.not_simulated.iter().any(is_left_out).then(|| Cause::new("is not simulated"))
    })
}

/// The class of a face's entity, and the entity and the line of its brush.
fn origin_of<'a>(level: &'a Level, surface: &Surface) -> Option<(&'a str, (usize, usize))> {
    match level.origins.get(surface.origin as usize)? {
        Origin::Brush { entity, classname, first_line, .. } => {
            Some((classname, (*entity, *first_line)))
        }
        _ => None,
    }
}

/// `drawn` has the entity and the line of each brush that stands still and has a face that is drawn.
fn brush_of(level: &Level, surface: &Surface, drawn: &BTreeSet<(usize, usize)>) -> Option<Brush> {
    let (class, (entity, line)) = origin_of(level, surface)?;
    let machine = level.scenario.thing(entity).and_then(|thing| thing.machine);
    let texture = surface.material.map(|material| &level.materials[material as usize].name);
    let is_trigger = |name: &String| {
        name.get(name.len().saturating_sub("trigger".len())..)
            .is_some_and(|end| end.eq_ignore_ascii_case("trigger"))
    };
    let is_world = matches!(class, "worldspawn" | "func_group") || class.starts_with("func_detail");
    let sort = match machine {
        Some(number) if level.machines[number].is_door() => BrushSort::Door,
        _ if !is_world => BrushSort::Entity,
        _ if texture.is_some_and(is_trigger) => BrushSort::WorldTrigger,
        _ if !drawn.contains(&(entity, line)) => BrushSort::Unseen,
        _ => BrushSort::World,
    };
    Some(Brush { sort, entity, line })
}

/// Such as "opens by only 48, upwards; check its `lip` and its `angle`".
fn how_it_opens(level: &Level, door: &Mover) -> String {
    let travel = door.parked_offset();
    if door.hinge.is_some() {
        let degrees = travel.length().to_degrees();
        return format!(
            "turns by {degrees:.0}° to open; check its `distance` and its origin brush"
        );
    }
    let in_file = level.axes().transpose() * travel;
    let way = if in_file.z.abs() > in_file.xy().length() {
        if in_file.z > 0.0 { "upwards" } else { "downwards" }.into()
    } else {
        format!(
            "towards angle {}",
            in_file.xy().to_angle().to_degrees().round().rem_euclid(360.0) + 0.0
        )
    };
    let distance = length(level, travel.length(), f64::round);
    format!("opens by moving only {distance} {way}; check its `lip` and its `angle`")
}
