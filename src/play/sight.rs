//! What the player can shoot, use or kill from where it stands. Lines of sight are tested against
//! the triangles, not the layers.

use glam::DVec3;

use super::machinery::Machinery;
use super::stage::Stage;
use crate::formats::STILL;
use crate::games::machine::Action;
use crate::geometry::Bounds;
use crate::walk::Walker;

/// How far a shot and the use key reach, in map units.
const SHOT_RANGE: f64 = 2048.0;
const ARMS_REACH: f64 = 64.0;
/// A wall that is flush with a target, to within this many metres, does not hide the target.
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

pub struct Sight<'a> {
    pub stage: &'a Stage,
    pub machinery: &'a Machinery,
    pub walker: &'a Walker,
}

impl Sight<'_> {
    /// The machine of an entity, numbered as in the file, and what firing at it would do.
    pub fn target(&self, entity: usize) -> Result<(usize, Action), Refusal> {
        let (level, eyes) = (&self.stage.level, self.walker.eye_position());
        let number =
            level.scenario.thing(entity).ok_or(Refusal::Unknown)?.machine.ok_or(Refusal::Inert)?;
        let machine = &level.machines[number];
        let action = machine.action.ok_or(Refusal::Inert)?;
        let bounds = self.machinery.box_of(level, number).filter(|now| !now.is_empty());
        let bounds = bounds.ok_or(Refusal::Gone)?;
        let waist = eyes + DVec3::Y * (self.walker.height() / 2.0 - self.walker.eyes());
        let is_near = match action {
            Action::Use => bounds.distance_to(waist) <= ARMS_REACH * level.placement.scale,
            Action::Shoot | Action::Kill => {
                bounds.distance_to(eyes) <= SHOT_RANGE * level.placement.scale
            }
        };
        if machine.mover().is_none() && self.machinery.is_spent(level, number) {
            Err(Refusal::Gone)
        } else if !is_near {
            Err(Refusal::TooFar)
        } else if action == Action::Use || self.sees(number, bounds, eyes) {
            // The use key works through glass and walls.
            Ok((number, action))
        } else {
            Err(Refusal::Hidden)
        }
    }

    /// The entity that a click would fire at, along a line of sight from the eyes or from a camera.
    pub fn aim(&self, from: DVec3, direction: DVec3) -> Option<usize> {
        let level = &self.stage.level;
        let direction = direction.try_normalize()?;
        let met = |number: usize| {
            level.machines[number].action?;
            Some((number, self.machinery.box_of(level, number)?.entry(from, direction)?))
        };
        let (number, distance) =
            (0..level.machines.len()).filter_map(met).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let entity = level.machines[number].entity;
        let is_clear = level.machines[number].action == Some(Action::Use)
            || self.is_clear(number, from, direction, distance);
        (is_clear && self.target(entity).is_ok()).then_some(entity)
    }

    /// Whether the eyes see a box's centre, its nearest point, or one of the marks on the sides that face them.
    fn sees(&self, number: usize, bounds: Bounds, eyes: DVec3) -> bool {
        let at = |shares: [f64; 3]| bounds.min + bounds.size() * DVec3::from(shares);
        let inner = Bounds::of([1, 2].map(|mark| at([SIGHTING_MARKS[mark]; 3])));
        let nearest = eyes.clamp(inner.min, inner.max);
        let marks =
            (0..27).map(|mark| at([1, 3, 9].map(|stride| SIGHTING_MARKS[mark / stride % 3])));
        let is_on_near_side = |mark: &DVec3| mark.cmpeq(nearest).any() || *mark == at([0.5; 3]);
        let is_seen = |point: DVec3| {
            let direction = (point - eyes).normalize_or(DVec3::Y);
            bounds
                .entry(eyes, direction)
                .is_some_and(|distance| self.is_clear(number, eyes, direction, distance))
        };
        marks.filter(is_on_near_side).chain([nearest]).any(is_seen)
    }

    /// Whether nothing that is drawn and solid lies along a line, except for machine `target`.
    fn is_clear(&self, target: usize, from: DVec3, direction: DVec3, distance: f64) -> bool {
        let (stage, distance) = (self.stage, distance - FLUSH);
        let hides = |&number: &usize| {
            let mover = self.machinery.boxed_part(&stage.level, number);
            let Some((bounds, part)) = mover.filter(|_| number != target) else { return false };
            bounds.entry(from, direction).is_some_and(|near| near < distance) && {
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
            || !(stage.stops_sight(STILL, from, direction, distance)
                || stage.movers.iter().any(hides))
    }
}
