//! Merges the samples in each small cube into one.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::neighbours::ScanSample;

/// Past this many samples the cubes grow, which bounds time and memory.
const MOST_SAMPLES: usize = 3_000_000;
/// Samples more than this many metres from the scan's middle are dropped: there an `f32` steps by 2 mm.
const FARTHEST: f32 = 30_000.0;
/// The cubes are dealt among this many tables, so that threads can fill the tables side by side.
const TABLES: usize = 8;
/// Sources are sampled this many to a job, and merged after this many jobs.
const JOB_SOURCES: usize = 2048;
const JOBS: usize = 32;

/// A sample's cube, and its place in the order in which the samples came.
#[derive(Clone, Copy)]
struct Entry {
    sample: ScanSample,
    cube: u64,
    order: u64,
}

#[derive(Default)]
struct Table {
    numbers: FxHashMap<u64, u32>,
    means: Vec<(u64, ScanSample)>,
}

/// Merges the sources' samples in each cube into one sample at their weighted mean. The cubes come in the
/// order of their first samples.
pub fn thin<T: Sync, I: IntoIterator<Item = ScanSample>>(
    sources: &[T],
    samples_of: impl Fn(&T) -> I + Sync,
    mut pitch: f32,
) -> Vec<ScanSample> {
    let (mut tables, mut jobs) = (<[Table; TABLES]>::default(), 0);
    for round in sources.chunks(JOBS * JOB_SOURCES) {
        add(&mut tables, &mut jobs, round, &samples_of, pitch);
        while tables.iter().map(|table| table.means.len()).sum::<usize>() > MOST_SAMPLES {
            pitch *= 1.5;
            for round in in_order(std::mem::take(&mut tables)).chunks(JOBS * JOB_SOURCES) {
                add(&mut tables, &mut jobs, round, &|&sample| [sample], pitch);
            }
        }
    }
    in_order(tables)
}

/// `jobs` counts the jobs that have been done.
fn add<T: Sync, I: IntoIterator<Item = ScanSample>>(
    tables: &mut [Table; TABLES],
    jobs: &mut usize,
    sources: &[T],
    samples_of: &(impl Fn(&T) -> I + Sync),
    pitch: f32,
) {
    let dealt = sources.par_chunks(JOB_SOURCES).enumerate().map(|(job, sources)| {
        let (mut hands, mut order) =
            (<[Vec<Entry>; TABLES]>::default(), ((*jobs + job) as u64) << 32);
        let samples = sources.iter().flat_map(samples_of);
        samples.filter(|sample| sample.at.abs().max_element() < FARTHEST).for_each(|sample| {
            // Within `FARTHEST`, each of a cube's three coordinates fits in 21 bits.
            let cube = (sample.at.as_dvec3() / f64::from(pitch) + f64::from(1 << 20))
                .as_uvec3()
                .as_u64vec3();
            let table = (cube >> 2_u32).element_sum() as usize % TABLES;
            hands[table].push(Entry { sample, cube: cube.x << 42 | cube.y << 21 | cube.z, order });
            order += 1;
        });
        hands
    });
    let dealt: Vec<_> = dealt.collect();
    *jobs += dealt.len();
    tables.par_iter_mut().enumerate().for_each(|(number, table)| {
        dealt.iter().flat_map(|hands| &hands[number]).for_each(|&entry| table.add(entry));
    });
}

fn in_order(tables: [Table; TABLES]) -> Vec<ScanSample> {
    let mut means = Vec::from_iter(tables.into_iter().flat_map(|table| table.means));
    means.par_sort_by_key(|mean| mean.0);
    means.into_iter().map(|mean| mean.1).collect()
}

impl Table {
    fn add(&mut self, Entry { sample, cube, order }: Entry) {
        let next = self.means.len() as u32;
        match self.means.get_mut(*self.numbers.entry(cube).or_insert(next) as usize) {
            Some((_, mean)) => {
                mean.weight += sample.weight;
                mean.at += (sample.at - mean.at) * (sample.weight / mean.weight);
            }
            None => self.means.push((order, sample)),
        }
    }
}
