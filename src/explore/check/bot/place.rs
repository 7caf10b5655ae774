//! The boxes that space is cut into. The search goes on from one body in each.

use glam::{DVec3, IVec3};

use super::abilities::Abilities;
use crate::play::Game;

/// The side of a place in body widths: on foot, in a liquid, and when thrown. Bodies on the two
/// sides of a wall are more than a width apart.
const ON_FOOT: f64 = 1.0;
const SWIMMING: f64 = 1.5;
const THROWN: f64 = 2.0;
/// A fine search's places are this much smaller.
const FINER: f64 = 0.7;
const RIDER_SPACING: i32 = 3;
/// Levels are built on a grid, and a body that slides along a wall should not ride a place's edge.
const OFF_GRID: f64 = 0.137;
/// A body in a liquid or on a ladder has hold of itself below this share of its running speed.
const IN_CONTROL: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Posture {
    Standing,
    /// In a liquid, with the head out.
    Afloat,
    Under,
    OnLadder,
    Rising,
    Falling,
}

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

    /// In metres.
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

    /// The same height, and a few places to a side. Of the bodies that ride there, one waits.
    pub fn widened(self) -> Self {
        Self { cell: self.cell.div_euclid(IVec3::new(RIDER_SPACING, 1, RIDER_SPACING)), ..self }
    }

    /// Picks one place in every `count`, evenly, and some in any straight corridor.
    pub fn is_one_in(self, count: i32) -> bool {
        (self.cell.x + (count / 2 + 1) * self.cell.z).rem_euclid(count) == 0
    }
}
