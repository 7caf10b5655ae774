//! Monsters that wait out of sight for a teleporter to bring them in.

use glam::DVec3;

use super::machine::{Kind, Machine, Perch};
use super::wiring::perches::Ground;
use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::geometry::Bounds;

/// A monster that is woken takes this many paces straight ahead, each so many file units long.
const CHARGE: (u8, f64) = (16, 8.0);

/// A monster as the level begins.
pub struct Lurker {
    machine: usize,
    perch: Perch,
    /// Where a player's feet would be who had its origin.
    feet: DVec3,
    /// All the space that it passes through when it is woken.
    charge: Bounds,
}

impl Lurker {
    pub fn new(
        machine: usize,
        entity: &Entity,
        perch: Perch,
        feet: DVec3,
        ground: &Ground,
        builder: &Builder,
    ) -> Self {
        let pace = builder.axes * entity.direction() * CHARGE.1 * builder.model.scale;
        let paces = if entity.is_named() { CHARGE.0 } else { 0 };
        let way = (1..=paces).map(|count| perch.bounds.shifted(pace * f64::from(count)));
        let charge = way
            .take_while(|there| !ground.buries(there.centre()))
            .fold(perch.bounds, Bounds::union);
        Self { machine, perch, feet, charge }
    }

    /// If machine `number` is its teleporter: what must act to bring it in, and where it lands.
    pub fn ambush(
        &self,
        number: usize,
        machines: &[Machine],
        ground: &Ground,
    ) -> Option<(usize, Bounds)> {
        let Kind::Teleporter { zone, to, gated, .. } = &machines[number].kind else { return None };
        let cue = match (gated.game, self.perch.carrier) {
            (true, _) => zone.bounds.touches(self.perch.bounds).then_some(number),
            _ if zone.bounds.touches(self.charge) => Some(self.machine),
            // It stands on a trapdoor over the teleporter.
            (_, Some((carrier, _))) => zone.bounds.touches(self.perch.range).then_some(carrier),
            _ => None,
        }?;
        let arrived = self.perch.bounds.shifted(to.feet - self.feet);
        Some((cue, arrived.shifted(DVec3::NEG_Y * ground.fall_to_floor(arrived))))
    }
}
