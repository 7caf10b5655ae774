//! What a mesh and a scan both tell of themselves before their scale is known.

use glam::DVec2;

use crate::geometry::Up;

/// Lengths are in the file's own units.
#[derive(Clone, Debug)]
pub struct Measures {
    pub provenance: Provenance,
    /// The axis that was taken as up for measuring, and whether another was nearly as likely.
    pub up: Up,
    pub is_up_doubtful: bool,
    /// The turn that levels the floors, as in `Placement`.
    pub lean: DVec2,
    pub heights: Heights,
    /// The longer level side of the scene, without its backdrop and its strays.
    pub across: f64,
    /// The longest side of the scene, with its backdrop.
    pub whole: f64,
}

/// The kind of tool that wrote a file. It tells how far the file's unit can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// A mesh whose format states a unit: glTF or FBX.
    Exported,
    /// An OBJ, which has no unit but is mostly written in metres.
    Conventional,
    /// A PLY or STL mesh, which may be in any unit.
    Unitless,
    /// Points in a format that only laser scanners write.
    Laser,
    /// Points in a PLY, which lasers, phones and photogrammetry all write.
    Points,
    /// Gaussian splats, which a trainer makes from photographs at no particular scale.
    Splats,
}

impl Provenance {
    /// A scan shows a real place. A mesh may be stylised, or built for a fast game.
    pub fn is_scan(self) -> bool {
        matches!(self, Self::Laser | Self::Points | Self::Splats)
    }
}

/// The heights of things that have a usual size. Each is `None` if no such thing was found.
#[derive(Clone, Debug, Default)]
pub struct Heights {
    pub doors: Option<Reading>,
    pub risers: Option<Reading>,
    pub ceilings: Option<Reading>,
    pub walls: Option<Reading>,
    pub furniture: Option<Reading>,
    /// Whether most doorways have the shape of doors for people, and half of them share one height.
    pub has_narrow_doors: bool,
}

impl Heights {
    /// The height of the ceilings if they are trusted, or else of the walls. It is zero if there are neither.
    pub fn storey(&self) -> f64 {
        trusted(&self.ceilings).or(self.walls.as_ref()).map_or(0.0, |storey| storey.lengths[0])
    }
}

/// What was measured of one kind of thing.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Each of these lengths stands for an equal share of what was measured.
    pub lengths: Vec<f64>,
    /// The chance that what was measured really is that kind of thing, from 0 to 1.
    pub trust: f64,
}

impl Reading {
    pub fn single(length: f64, trust: f64) -> Self {
        Self { lengths: vec![length], trust: trust.min(1.0) }
    }
}

/// The reading, if it is more likely right than wrong.
pub fn trusted(reading: &Option<Reading>) -> Option<&Reading> {
    reading.as_ref().filter(|reading| reading.trust > 0.5)
}
