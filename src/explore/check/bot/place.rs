//! Places: the boxes that space is cut into. The search treats bodies in one place as alike.

use glam::{DVec3, IVec3};

use super::abilities::Abilities;
use crate::play::Game;

/// In body widths: the side of a place on foot, in a liquid, and in the air. Bodies on the two
/// sides of a wall are more than a width apart, so a larger place on foot would confuse them.
const ON_FOOT: f64 = 1.0;
const SWIMMING: f64 = 1.5;
const THROWN: f64 = 2.0;
/// A fine search multiplies those sides by this.
const FINER: f64 = 0.7;
/// In places: see `Place::widened`.
const RIDER_SPACING: i32 = 3;
/// In places: how far the boxes are shifted. Levels are built on a grid, and without the shift a
/// body that slides along a wall would flicker between two places.
const OFF_GRID: f64 = 0.137;
/// A share of running speed. A body that rises or falls faster is in flight, even in a liquid or by
/// a ladder.
const IN_CONTROL: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Posture {
    Standing,
    /// In a liquid, with the head out.
    Afloat,
    /// In a liquid, with the eyes under.
    Under,
    OnLadder,
    Rising,
    Falling,
}

/// A box of space, and the posture of a body whose feet are in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub cell: IVec3,
    pub posture: Posture,
}

impl Posture {
    pub fn of(game: &Game, abilities: &Abilities) -> Self {
        let motion = game.motion();
        let (depth, is_slow) =
            (motion.medium.submerged, motion.rise.abs() < IN_CONTROL * abilities.run);
        if depth > abilities.height / 2.0 && is_slow && motion.leap.is_none() {
            return if depth > game.walker.eyes() { Self::Under } else { Self::Afloat };
        }
        if motion.grounded {
            Self::Standing
        } else if motion.medium.ladder.is_some() && is_slow {
            Self::OnLadder
        } else if motion.rise > 0.0 {
            Self::Rising
        } else {
            Self::Falling
        }
    }

    pub fn is_airborne(self) -> bool {
        matches!(self, Self::Rising | Self::Falling)
    }

    pub fn is_swimming(self) -> bool {
        matches!(self, Self::Afloat | Self::Under)
    }
}

impl Place {
    pub fn of(game: &Game, abilities: &Abilities) -> Self {
        Self::at(game.feet(), Posture::of(game, abilities), abilities)
    }

    pub fn at(feet: DVec3, posture: Posture, abilities: &Abilities) -> Self {
        Self {
            cell: (feet / Self::size(posture, abilities) + OFF_GRID).floor().as_ivec3(),
            posture,
        }
    }

    /// The size of a place, in metres. On foot it is one step tall.
    pub fn size(posture: Posture, abilities: &Abilities) -> DVec3 {
        let side = abilities.width * if abilities.is_fine() { FINER } else { 1.0 };
        match posture {
            Posture::Standing | Posture::OnLadder => {
                DVec3::splat(side * ON_FOOT).with_y(abilities.step)
            }
            Posture::Afloat | Posture::Under => DVec3::splat(side * SWIMMING),
            Posture::Rising | Posture::Falling => DVec3::splat(side * THROWN),
        }
    }

    pub fn middle(self, abilities: &Abilities) -> DVec3 {
        (self.cell.as_dvec3() + 0.5 - OFF_GRID) * Self::size(self.posture, abilities)
    }

    /// A coarser place, `RIDER_SPACING` places to a side and as tall as before. Of the bodies that
    /// ride a mover there, only one needs to wait and see where it goes.
    pub fn widened(self) -> Self {
        Self { cell: self.cell.div_euclid(IVec3::new(RIDER_SPACING, 1, RIDER_SPACING)), ..self }
    }

    /// True of one place in every `count`. The chosen places lie on a slanted lattice, so that a
    /// straight corridor has some whichever way it runs.
    pub fn is_one_in(self, count: i32) -> bool {
        (self.cell.x + (count / 2 + 1) * self.cell.z).rem_euclid(count) == 0
    }
}
