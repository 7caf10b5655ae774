//! Drops what a passer-by has left hanging in the air, and keeps the real things that seem to hang.

use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::clumps::{Clump, FEWEST_SAMPLES, drop_marked, in_chosen_clump, is_cloudy};
use super::columns::ColumnGrid;
use super::neighbours::Spread;
use super::roles::{Judged, SampleRole, Shape};
use super::samples::Thinned;

/// A passer-by leaves nothing higher over the floor than `PERSON_HEIGHT`, and no flat face that is
/// wider than `PERSON_WIDTH`. Both are in metres.
const PERSON_HEIGHT: f32 = 2.1;
const PERSON_WIDTH: f32 = 1.0;
/// What is less than this many metres over a floor stands on it.
const FOOT: f32 = 0.25;
/// A scanner sees a passer-by only briefly, so the spacing there is over this many times the usual.
const THIN_SPACINGS: f32 = 1.35;
/// A thinly sampled clump hangs in the air if less than this share of it is held. So a trace may
/// brush a wall, or have a few samples of its feet.
const THIN_HELD: f32 = 0.35;
/// A cloudy clump hangs in the air if it is longer than the first number, in metres, and less of it
/// than the second is held. A plant is shorter, and has a foot.
const SMEAR: (f32, f32) = (1.5, 0.1);
const FOOTLESS_SMEAR: (f32, f32) = (PERSON_WIDTH, 0.25);
/// A cloudy clump that is not this many metres tall is a beam.
const SMEAR_HEIGHT: f32 = 0.5;
/// A panel's samples have a standard deviation of less than this many metres from its plane.
const PANEL_THICKNESS: f32 = 0.04;
/// At least this share of a face's samples are flat. Fewer are flat on the outside of a cloud.
const FACE_SHARE: f32 = 0.4;
/// A clump with this share of flat floor has a seat or a top, and is furniture.
const TOP_SHARE: f32 = 0.05;
/// A sample is on a rail or a pole if its `ROD_NEIGHBOURS` nearest are narrower than `ROD_WIDTH` of
/// their radius.
const ROD_NEIGHBOURS: usize = 48;
const ROD_WIDTH: f32 = 0.25;
/// The floor under a sample is looked for in columns that are this many metres wide, or two spacings.
const GROUND_COLUMN: f32 = 0.4;
/// Fewer samples at one height of such a column may be flat by chance.
const FEWEST_AT_HEIGHT: u32 = 3;

/// Makes strays of what hangs over a floor at a person's height, and is no furniture, panel, rail or
/// pole. Returns the floors that were found on the way.
///
/// The samples that are not firm form clumps. A sample of one is held if it touches a firm one, or is
/// not in the air over a firm floor.
pub fn drop_traces(judged: &mut [Judged], thinned: &Thinned) -> Ground {
    let (is_firm, ground) = firm_samples(judged, thinned.spacing);
    let is_in_air = |one: &Judged| (FOOT..PERSON_HEIGHT).contains(&ground.depth_under(one.at));
    let is_held =
        |one: &Judged| one.links.iter().any(|&it| is_firm[it as usize]) || !is_in_air(one);
    let hangs = |clump: Clump| {
        let (held, size) = (clump.share(is_held), clump.size());
        let is_smear = || {
            let (length, least_held) =
                if clump.samples().all(is_in_air) { FOOTLESS_SMEAR } else { SMEAR };
            held < least_held
                && size.xz().length() > length
                && size.y > SMEAR_HEIGHT
                && clump.is_mostly(is_cloudy)
        };
        let is_glimpse =
            || held < THIN_HELD && clump.is_mostly(|one| is_thin(one, thinned.spacing));
        (held == 0.0 || is_glimpse() || is_smear()) && !is_made(&clump, thinned)
    };
    let is_loose = |number: usize| judged[number].role != SampleRole::Stray && !is_firm[number];
    let marks = in_chosen_clump(judged, is_loose, hangs);
    drop_marked(judged, marks);
    ground
}

/// For each sample, whether it is on a face that is wide, tall or level, and the floors among those.
fn firm_samples(judged: &[Judged], spacing: f32) -> (Vec<bool>, Ground) {
    let is_on_face = |number: usize| {
        let one = &judged[number];
        one.role != SampleRole::Stray && (is_flat(one) || !is_cloudy(one) && !is_thin(one, spacing))
    };
    let mut is_firm = in_chosen_clump(judged, is_on_face, |face| {
        let is_level = || face.is_mostly(|one| one.role == SampleRole::Floor);
        let size = face.size();
        let is_thin = face.is_mostly(|one| is_thin(one, spacing));
        let is_wide = size.xz().length() > if is_thin { 2.0 * PERSON_WIDTH } else { PERSON_WIDTH };
        face.samples().len() >= FEWEST_SAMPLES
            && face.share(is_flat) >= FACE_SHARE
            && (size.y > PERSON_HEIGHT || is_wide || is_level())
    });
    let firm = |role: SampleRole| {
        let samples = judged.iter().zip(&is_firm);
        samples
            .filter(move |&(one, &is_firm)| is_firm && is_flat(one) && one.role == role)
            .map(|(one, _)| one.at)
    };
    let (ground, walls) = rayon::join(
        || Ground::of(firm(SampleRole::Floor), GROUND_COLUMN.max(2.0 * spacing)),
        || Ground::of(firm(SampleRole::Obstacle), 2.0 * spacing),
    );
    // A trace roughens the floor and the wall that it touches, and they must not go with it.
    is_firm.par_iter_mut().zip(judged).for_each(|(is_firm, one)| {
        *is_firm = *is_firm
            || one.role == SampleRole::Floor && ground.depth_under(one.at) < FOOT
            || walls.depth_in_column(one.at).is_some_and(|depth| depth < PERSON_HEIGHT);
    });
    (is_firm, ground)
}

/// Whether a clump has a shape that no person has: a seat or a top, a wide panel, a rail or a pole.
fn is_made(clump: &Clump, thinned: &Thinned) -> bool {
    let is_panel = || {
        let first = clump.samples().next().map_or(Vec3::ZERO, |one| one.at);
        let plane = Spread::of(&Vec::from_iter(clump.samples().map(|one| one.at - first)));
        plane.thickness < PANEL_THICKNESS && clump.size().xz().length() > PERSON_WIDTH
    };
    clump.share(|one| is_flat(one) && one.role == SampleRole::Floor) >= TOP_SHARE
        || is_panel()
        || clump.is_mostly(|one| is_on_rod(one.at, thinned))
}

fn is_flat(one: &Judged) -> bool {
    one.shape == Shape::Flat
}

fn is_thin(one: &Judged, usual_spacing: f32) -> bool {
    one.spacing > THIN_SPACINGS * usual_spacing
}

fn is_on_rod(at: Vec3, thinned: &Thinned) -> bool {
    let near = thinned.samples.spread_near::<ROD_NEIGHBOURS>(at);
    near.is_some_and(|(spread, radius)| spread.width < ROD_WIDTH * radius)
}

/// Heights in wide columns, each with the number of samples that lie there.
pub struct Ground(ColumnGrid<(f32, u32)>);

impl Ground {
    fn of(samples: impl Iterator<Item = Vec3>, side: f32) -> Self {
        let mut heights = ColumnGrid::<(f32, u32)>::new(side);
        for at in samples {
            let column = heights.column_of(at);
            let level = heights.at(column).find(|(_, it)| (it.0 - at.y).abs() < FOOT / 2.0);
            match level.map(|(number, _)| number) {
                Some(number) => heights.items[number].1 += 1,
                None => heights.push(column, (at.y, 1)),
            }
        }
        Self(heights)
    }

    fn depth_in_column(&self, at: Vec3) -> Option<f32> {
        depth_among(self.0.at(self.0.column_of(at)), at)
    }

    /// How far the nearest sample lies under a point, in its column or, failing that, in the next
    /// ones. The depth is infinite if there is none.
    pub fn depth_under(&self, at: Vec3) -> f32 {
        let around = || depth_among(self.0.around(self.0.column_of(at)), at);
        self.depth_in_column(at).or_else(around).unwrap_or(f32::INFINITY)
    }
}

fn depth_among<'a>(
    heights: impl Iterator<Item = (usize, &'a (f32, u32))>,
    at: Vec3,
) -> Option<f32> {
    let sure = heights.filter(|(_, (_, count))| *count >= FEWEST_AT_HEIGHT);
    sure.map(|(_, (height, _))| at.y - height).filter(|&depth| depth > -FOOT).reduce(f32::min)
}
