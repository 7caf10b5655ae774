//! Shooting, using and killing. Sight is geometry and not walking, so it reads the triangles.

use glam::DVec3;

use super::game::Game;
use super::scene::Scene;
use super::stage::Stage;
use crate::games::machine::{Action, Footing, Kind, Role, Thing};
use crate::geometry::Bounds;
use crate::level::Level;

/// In map units.
const SHOT_RANGE: f64 = 2048.0;
const ARMS_REACH: f64 = 64.0;
/// A wall that is flush with a target, to within this many metres, does not hide it.
const FLUSH: f64 = 0.002;
/// A target is looked for at these shares of its box along each axis.
const SIGHTING_MARKS: [f64; 3] = [0.5, 0.05, 0.95];

/// Why an entity cannot be shot, used or killed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is not in the level")]
    Unknown,
    #[error("cannot be shot, used or killed")]
    Inert,
    #[error("is gone, or has not appeared")]
    Gone,
    #[error("is out of reach")]
    TooFar,
    #[error("is not in sight")]
    Hidden,
}

impl Game {
    /// Shoots, uses or kills an entity, numbered as the file has them. It takes no tick.
    pub fn fire(&mut self, scene: &Scene, entity: usize) -> Result<Action, Refusal> {
        let level = &scene.stage.level;
        let (number, action) = self.target(scene, entity, self.eyes())?;
        match action {
            Action::Kill => self.machinery.consume(&level.machines, number),
            Action::Shoot | Action::Use => self.machinery.fire(&level.machines, number),
        }
        Ok(action)
    }

    /// What [`fire`](Self::fire) would answer.
    pub fn can_fire(&self, scene: &Scene, entity: usize) -> Result<Action, Refusal> {
        self.can_fire_from(scene, entity, self.eyes())
    }

    /// The same, for eyes at another place.
    pub fn can_fire_from(
        &self,
        scene: &Scene,
        entity: usize,
        eyes: DVec3,
    ) -> Result<Action, Refusal> {
        self.target(scene, entity, eyes).map(|target| target.1)
    }

    /// The entity that a click would fire, along a line of sight from the eyes or from a camera.
    pub fn aim(&self, scene: &Scene, from: DVec3, direction: DVec3) -> Option<usize> {
        let level = &scene.stage.level;
        let direction = direction.try_normalize()?;
        let met = |number: usize| {
            level.machines[number].action?;
            Some((number, entry(self.box_of(level, number)?, from, direction)?))
        };
        let (number, distance) =
            (0..level.machines.len()).filter_map(met).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let entity = level.machines[number].entity;
        let is_clear = level.machines[number].action == Some(Action::Use)
            || self.is_clear(&scene.stage, number, from, direction, distance);
        (is_clear && self.can_fire(scene, entity).is_ok()).then_some(entity)
    }

    pub fn eyes(&self) -> DVec3 {
        self.feet() + DVec3::Y * self.walker.eyes()
    }

    /// Where an entity's box is now, unless it is gone or has not appeared.
    pub fn box_of_thing(&self, level: &Level, thing: &Thing) -> Option<Bounds> {
        match thing.machine {
            Some(number) if !self.machinery.is_here(number) => None,
            Some(number) => {
                self.box_of(level, number).filter(|now| !now.is_empty()).or(Some(thing.bounds))
            }
            None => Some(thing.bounds),
        }
    }

    /// Where the box of a mover, a trigger, an item or a monster is now, if it is there.
    pub fn box_of(&self, level: &Level, number: usize) -> Option<Bounds> {
        match &level.machines[number].kind {
            _ if !self.machinery.is_here(number) => None,
            Kind::Mover(mover) => Some(self.part_of(mover).bounds_to_world(mover.bounds)),
            Kind::Item(item) => Some(self.box_on_carrier(level, &item.footing)),
            Kind::Monster(monster) => Some(match monster.ambush {
                Some((cue, arrived)) if self.machinery.has_acted(cue) => arrived,
                _ => self.box_on_carrier(level, &monster.footing),
            }),
            _ => level.machines[number].zone().map(|zone| zone.bounds),
        }
    }

    /// Where something is that may stand on a mover.
    #[inline]
    pub(super) fn box_on_carrier(&self, level: &Level, footing: &Footing) -> Bounds {
        let Some((number, rest)) = footing.carrier else { return footing.bounds };
        let Some(carrier) = level.machines[number].mover() else { return footing.bounds };
        let has_fallen = !self.machinery.is_here(number)
            || (footing.is_scraped_off && self.machinery.has_acted(number));
        let moved = self.machinery.offset(carrier) - rest;
        footing.bounds.shifted(match carrier.role {
            _ if has_fallen => DVec3::NEG_Y * footing.fall,
            Role::Train { .. } => moved,
            _ => moved.with_y(moved.y.max(-footing.fall)),
        })
    }

    fn target(
        &self,
        scene: &Scene,
        entity: usize,
        eyes: DVec3,
    ) -> Result<(usize, Action), Refusal> {
        let level = &scene.stage.level;
        let number =
            level.scenario.thing(entity).ok_or(Refusal::Unknown)?.machine.ok_or(Refusal::Inert)?;
        let action = level.machines[number].action.ok_or(Refusal::Inert)?;
        let bounds =
            self.box_of(level, number).filter(|now| !now.is_empty()).ok_or(Refusal::Gone)?;
        let machine = &level.machines[number];
        if machine.mover().is_none() && self.machinery.is_spent(machine, number) {
            return Err(Refusal::Gone);
        }
        let waist = eyes + DVec3::Y * (self.walker.height() / 2.0 - self.walker.eyes());
        let is_near = match action {
            Action::Use => bounds.distance_to(waist) <= ARMS_REACH * level.placement.scale,
            Action::Shoot | Action::Kill => bounds.distance_to(eyes) <= SHOT_RANGE * level.placement.scale,
        };
        if !is_near {
            return Err(Refusal::TooFar);
        }
        // The use key works through glass and walls.
        (action == Action::Use || self.sees(&scene.stage, number, bounds, eyes))
            .then_some((number, action))
            .ok_or(Refusal::Hidden)
    }

    /// Looks at the box's centre and nearest point, and at the marks on the sides that face the eyes.
    fn sees(&self, stage: &Stage, number: usize, bounds: Bounds, eyes: DVec3) -> bool {
        let at = |shares: [f64; 3]| bounds.min + bounds.size() * DVec3::from(shares);
        let inner = Bounds::of([1, 2].map(|mark| at([SIGHTING_MARKS[mark]; 3])));
        let nearest = eyes.clamp(inner.min, inner.max);
        let marks =
            (0..27).map(|mark| at([1, 3, 9].map(|stride| SIGHTING_MARKS[mark / stride % 3])));
        let is_on_near_side = |mark: &DVec3| mark.cmpeq(nearest).any() || *mark == at([0.5; 3]);
        let is_seen = |point: DVec3| {
            let direction = (point - eyes).normalize_or(DVec3::Y);
            entry(bounds, eyes, direction)
                .is_some_and(|distance| self.is_clear(stage, number, eyes, direction, distance))
        };
        marks.filter(is_on_near_side).chain([nearest]).any(is_seen)
    }

    /// Whether nothing that is drawn and solid lies along a line, except for machine `target`.
    fn is_clear(
        &self,
        stage: &Stage,
        target: usize,
        from: DVec3,
        direction: DVec3,
        distance: f64,
    ) -> bool {
        let level = &stage.level;
        let distance = distance - FLUSH;
        let hides = |&number: &usize| {
            let Some((bounds, part)) = self.boxed_part(level, number).filter(|_| number != target)
            else {
                return false;
            };
            entry(bounds, from, direction).is_some_and(|near| near < distance) && {
                let start = part.to_model(from);
                stage.stops_sight(
                    part.model,
                    start,
                    part.to_model(from + direction) - start,
                    distance,
                )
            }
        };
        distance <= 0.0
            || !(stage.stops_sight(0, from, direction, distance) || stage.movers.iter().any(hides))
    }
}

/// How far along a ray it enters a box; 0 from inside.
fn entry(bounds: Bounds, from: DVec3, direction: DVec3) -> Option<f64> {
    let steps = direction.map(|part| if part == 0.0 { f64::MAX } else { part.recip() });
    let a = (bounds.min - from) * steps;
    let b = (bounds.max - from) * steps;
    let enters = a.min(b).max_element().max(0.0);
    (!bounds.is_empty() && enters <= a.max(b).min_element()).then_some(enters)
}
