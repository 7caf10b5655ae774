//! Joins samples that touch into clumps, and drops those that float.

use glam::Vec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::roles::{Judged, SampleRole, Shape};

/// A clump is a floater if it is less than `FLOATER_SIZE` metres across, or has too few samples.
const FLOATER_SIZE: f32 = 0.4;
pub const FEWEST_SAMPLES: usize = 10;
/// If most of a clump's samples lie on no surface, the clump is a floater up to this many metres
/// across.
const CLOUDY_FLOATER_SIZE: f32 = 2.0;

/// The indices of samples that touch each other.
pub struct Clump<'a> {
    numbers: &'a [u32],
    judged: &'a [Judged],
}

impl Clump<'_> {
    pub fn samples(&self) -> impl ExactSizeIterator<Item = &Judged> {
        self.numbers.iter().map(|&number| &self.judged[number as usize])
    }

    pub fn size(&self) -> Vec3 {
        let grown = |(min, max): (Vec3, Vec3), one: &Judged| (min.min(one.at), max.max(one.at));
        let (min, max) = self.samples().fold((Vec3::MAX, Vec3::MIN), grown);
        max - min
    }

    pub fn share(&self, counts: impl Fn(&Judged) -> bool) -> f32 {
        self.samples().filter(|one| counts(one)).count() as f32 / self.numbers.len() as f32
    }

    pub fn is_mostly(&self, counts: impl Fn(&Judged) -> bool) -> bool {
        self.share(counts) > 0.5
    }
}

/// Joins the members into clumps, and says for each sample whether it is in one that is chosen.
pub fn in_chosen_clump(
    judged: &[Judged],
    is_member: impl Fn(usize) -> bool + Sync + Send,
    is_chosen: impl Fn(Clump) -> bool + Sync,
) -> Vec<bool> {
    let is_member: Vec<_> = (0..judged.len()).into_par_iter().map(is_member).collect();
    let mut members = Vec::from_iter((0..judged.len() as u32).filter(|&at| is_member[at as usize]));
    let mut groups = UnionFind::new(judged.len());
    for &number in &members {
        let links = judged[number as usize].links.into_iter();
        links
            .filter(|&other| is_member[other as usize])
            .for_each(|it| _ = groups.union(number, it));
    }
    let labels = groups.into_labeling();
    members.par_sort_by_key(|&number| labels[number as usize]);
    let clumps = members.par_chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]);
    let chosen: Vec<_> = clumps.filter(|numbers| is_chosen(Clump { numbers, judged })).collect();
    let mut marks = vec![false; judged.len()];
    chosen.into_iter().flatten().for_each(|&number| marks[number as usize] = true);
    marks
}

pub fn drop_marked(judged: &mut [Judged], marks: Vec<bool>) {
    let marked = judged.iter_mut().zip(marks).filter(|(_, is_marked)| *is_marked);
    marked.for_each(|(one, _)| one.role = SampleRole::Stray);
}

pub fn is_cloudy(one: &Judged) -> bool {
    one.shape == Shape::Cloudy
}

/// Makes strays of the small clumps that touch nothing else.
pub fn drop_floaters(judged: &mut [Judged]) {
    let floats = |clump: Clump| {
        let least = if clump.is_mostly(is_cloudy) { CLOUDY_FLOATER_SIZE } else { FLOATER_SIZE };
        clump.numbers.len() < FEWEST_SAMPLES || clump.size().max_element() < least
    };
    drop_marked(judged, in_chosen_clump(judged, |_| true, floats));
}
