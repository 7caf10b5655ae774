//! What a mesh and a scan both tell of themselves before their scale is known.

use glam::DVec2;

use super::kinds::Kind;
use super::samples::Histogram;
use crate::geometry::Up;

/// Lengths that differ by less than this ratio are copies of one thing.
const ALIKE: f64 = 1.06;
/// A reading keeps this many different lengths.
const MOST_LENGTHS: usize = 8;
/// Copies of a thing make it at most this many times as convincing.
const MOST_OF_COPIES: f64 = 2.0;

/// Lengths are in the file's own units.
#[derive(Clone, Debug)]
pub struct Measures {
    pub provenance: Provenance,
    /// The axis that was taken as up for measuring, and whether another was nearly as likely.
    pub up: Up,
    pub is_up_doubtful: bool,
    /// The turn that levels the floors, as in `Placement`.
    pub lean: DVec2,
    /// At most one for each kind of thing.
    pub readings: Vec<Reading>,
    /// The height of its rooms or walls, or zero if it has none.
    pub storey: f64,
    /// The longer level side of the scene, without its backdrop and its strays.
    pub across: f64,
}

/// The kind of tool that wrote a file. It tells how far the file's unit can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// A glTF or an FBX, which states a unit, or an OBJ, which is mostly written in metres.
    Exported,
    /// A PLY or STL mesh, which may be in any unit.
    Unitless,
    /// A mesh that was exported from a game's brushes, whatever its format.
    Brushes,
    /// Points whose unit is stated by their file, or was asked for.
    Stated,
    /// Points that are plausible in metres, and so are left in metres.
    Kept { is_sure: bool },
    /// Points in a format that only laser scanners write.
    Laser,
    /// Points in a format that lasers, phones and photogrammetry all write.
    Points,
    /// Gaussian splats, which a trainer makes from photographs at no particular scale.
    Splats,
}

impl Provenance {
    /// A scan shows a real place. A mesh may be stylised, or built for a fast game.
    pub fn is_scan(self) -> bool {
        !matches!(self, Self::Exported | Self::Unitless | Self::Brushes)
    }
}

impl Measures {
    /// The reading of this kind, if it is trusted more than this.
    pub fn trusted(&self, kind: Kind, trust: f64) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.kind == kind && reading.trust > trust)
    }
}

/// One thing that was measured.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub kind: Kind,
    pub length: f64,
    /// How much it looks like its kind. At 1 it is of that kind about two times in three.
    pub likeness: f64,
}

/// What was measured of one kind of thing.
#[derive(Clone, Debug)]
pub struct Reading {
    pub kind: Kind,
    /// Each length with its share of the evidence, the largest share first.
    pub lengths: Vec<(f64, f64)>,
    /// The chance that what was measured really is that kind of thing, from 0 to 1.
    pub trust: f64,
}

impl Reading {
    pub fn single(kind: Kind, length: f64, trust: f64) -> Self {
        Self { kind, lengths: vec![(length, 1.0)], trust: trust.min(1.0) }
    }

    /// One reading for each kind that was sighted.
    pub fn of_all(sightings: &[Sighting]) -> Vec<Self> {
        let mut sightings = Vec::from_iter(sightings.iter().filter(|it| it.likeness > 0.0));
        sightings
            .sort_by(|a, b| a.kind.name.cmp(b.kind.name).then(b.likeness.total_cmp(&a.likeness)));
        sightings.chunk_by(|a, b| a.kind == b.kind).map(Self::of).collect()
    }

    /// The sightings are of one kind, and the likeliest is first. A row of cupboards is not a row of
    /// doors, so copies of one thing add little to the best of them.
    fn of(sightings: &[&Sighting]) -> Self {
        let (mut left, mut lengths) = (sightings.to_vec(), Vec::new());
        while let Some(&best) = left.first().filter(|_| lengths.len() < MOST_LENGTHS) {
            let is_copy = |it: &mut &Sighting| (it.length / best.length).ln().abs() < ALIKE.ln();
            let copies = left.extract_if(.., is_copy).map(|it| (it.length, it.likeness));
            let copies = Histogram::from_iter(copies);
            let weight =
                best.likeness * (copies.total() / best.likeness).cbrt().min(MOST_OF_COPIES);
            lengths.push((copies.quantile(0.5).unwrap_or(best.length), weight));
        }
        lengths.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (heaviest, total) = (lengths[0].1, lengths.iter().map(|it| it.1 * it.1).sum::<f64>());
        lengths.iter_mut().for_each(|it| it.1 *= it.1 / total);
        Self { kind: sightings[0].kind, lengths, trust: 1.0 - (-heaviest).exp() }
    }
}
