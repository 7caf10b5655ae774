//! Where the movers, items and monsters are now.

use glam::{DVec3, Vec3Swizzles};

use super::state::Machinery;
use crate::formats::Triangle;
use crate::games::machine::{Footing, Kind, Mover, Role, Thing};
use crate::geometry::Bounds;
use crate::level::Level;
use crate::walk::part::Part;

impl Machinery {
    /// Where machine `number` is now, if it is a mover that is present.
    #[inline(always)]
    pub fn part(&self, level: &Level, number: usize) -> Option<Part> {
        let mover = level.machines[number].mover()?;
        let is_doubled = |door: &Mover| door.is_doubled_at(self.offset(door));
        let is_present = match mover.role {
            Role::Double { door } => {
                self.is_here(door) && level.machines[door].mover().is_some_and(is_doubled)
            }
            _ => self.is_here(number) && (mover.hinge.is_none() || !is_doubled(mover)),
        };
        is_present.then(|| part_at(mover, self.offset(mover)))
    }

    /// The same part, with its bounding box.
    #[inline]
    pub fn boxed_part(&self, level: &Level, number: usize) -> Option<(Bounds, Part)> {
        let part = self.part(level, number)?;
        Some((part.bounds_to_world(level.machines[number].mover()?.bounds), part))
    }

    /// Every mover that is present, with its bounding box.
    pub fn parts<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (Bounds, Part)> + 'a {
        (0..level.machines.len()).filter_map(|number| self.boxed_part(level, number))
    }

    /// Where an entity's box is now, unless the entity is gone or has not appeared.
    pub fn box_of_thing(&self, level: &Level, thing: &Thing) -> Option<Bounds> {
        let Some(number) = thing.machine else { return Some(thing.bounds) };
        let now = self.box_of(level, number).filter(|now| !now.is_empty());
        self.is_here(number).then(|| now.unwrap_or(thing.bounds))
    }

    /// Where the box of a mover, a trigger, an item or a monster is now, if that machine is present.
    pub fn box_of(&self, level: &Level, number: usize) -> Option<Bounds> {
        match &level.machines[number].kind {
            _ if !self.is_here(number) => None,
            Kind::Mover(mover) => {
                Some(part_at(mover, self.offset(mover)).bounds_to_world(mover.bounds))
            }
            Kind::Item(item) => Some(self.box_on_carrier(level, &item.footing)),
            Kind::Monster(monster) => Some(match monster.ambush {
                Some((cue, arrived)) if self.has_acted(cue) => arrived,
                _ => self.box_on_carrier(level, &monster.footing),
            }),
            _ => level.machines[number].zone().map(|zone| zone.bounds),
        }
    }

    /// The box of an item or a monster, which moves with the mover that it stands on, if any.
    #[inline]
    pub fn box_on_carrier(&self, level: &Level, footing: &Footing) -> Bounds {
        let Some((number, rest)) = footing.carrier else { return footing.bounds };
        let Some(carrier) = level.machines[number].mover() else { return footing.bounds };
        let has_fallen =
            !self.is_here(number) || (footing.is_scraped_off && self.has_acted(number));
        let moved = self.offset(carrier) - rest;
        footing.bounds.shifted(match carrier.role {
            _ if has_fallen => DVec3::NEG_Y * footing.fall,
            Role::Train { .. } => moved,
            _ => moved.with_y(moved.y.max(-footing.fall)),
        })
    }

    /// Opens every door, and puts the other movers at their first stops.
    pub fn park_movers(&mut self, level: &Level) {
        level.movers().for_each(|mover| self.set_offset(mover, mover.parked_offset()));
    }

    /// A copy of the level that has no machines, with each mover fixed where it is now.
    pub fn freeze(&self, level: &Level) -> Level {
        let mut moved = level.clone();
        moved.models.truncate(1);
        moved.models.extend(self.parts(level).map(|(_, part)| {
            let place = |triangle: Triangle| Triangle {
                corners: triangle.corners.map(|corner| part.to_world(corner)),
                ..triangle
            };
            level.models[part.model].iter().map(place).collect()
        }));
        moved.frozen()
    }
}

/// Where a mover is when it has this offset.
#[inline]
pub fn part_at(mover: &Mover, offset: DVec3) -> Part {
    match mover.hinge {
        None => Part::shifted(mover.model, offset),
        Some(hinge) => {
            let angle = if hinge.double.is_none() { offset.y } else { 0.0 };
            Part { model: mover.model, pivot: hinge.pivot.xz(), angle, ..Part::LEVEL }
        }
    }
}
