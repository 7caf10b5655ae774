//! Finds the walls whose samples are so far apart that a body could pass between them, and widens
//! each of their samples into a panel.
//!
//! The nearest neighbours of such a sample often lie on the floor or on another wall. So the search
//! leaves floors out, and thins the rest until a dense surface cannot outvote a sparse one.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::columns::{Quad, upright_quad};
use super::cubes::thin;
use super::neighbours::{Located, Neighbours, ScanSample, Spread};
use super::roles::{Judged, SampleRole};
use super::traces::Ground;

/// Samples are merged in cubes of this many metres.
const CUBE: f32 = 0.2;
/// A cube is sparse if its samples' spacing is over `SPARSE_SPACING` metres, and it has at most
/// `SPARSE_SAMPLES` of them. Gaps in anything denser, such as a row of poles, are real.
const SPARSE_SPACING: f32 = 0.16;
const SPARSE_SAMPLES: f32 = 2.0;
/// A wall is found where `FEWEST` of the `NEAR` nearest cubes are sparse and lie in one upright
/// plane. Scattered strays do that by chance about once in 10,000 times.
const NEAR: usize = 32;
const FEWEST: usize = 13;
/// Those cubes are off the plane by at most this share of the distance to the farthest.
const OFF_PLANE: f32 = 0.05;
/// The planes through this many of the farthest cubes are tried.
const TRIES: usize = 16;
/// A wall's samples have a standard deviation of at least this many metres along it and up it.
const LEAST_SPREAD: f32 = 0.27;
/// `FEWEST_TALL` of a wall's samples are `TALL` metres over the floor. A lower one stands within `FOOT_SPACINGS` of the
/// floor, and is no thicker than `STRAIGHT` metres. The trace of someone who walked beside the
/// scanner is more ragged.
const TALL: f32 = 1.9;
const FEWEST_TALL: usize = 2;
const FOOT_SPACINGS: f32 = 0.7;
const STRAIGHT: f32 = 0.025;
/// Samples that are more than this many metres apart make no wall.
const WIDEST_SPACING: f32 = 0.8;
/// A panel reaches to each side by this many times what the spacing has over `CUBE`. That closes the
/// widest gaps that random samples leave.
const WIDENING: f32 = 1.15;
/// It reaches at most `WIDEST` metres to each side, and `TALLEST` up and down, or it would shut a doorway.
const WIDEST: f32 = 0.4;
const TALLEST: f32 = 0.3;

struct Cube {
    at: Vec3,
    is_sparse: bool,
}

impl Located for Cube {
    fn at(&self) -> Vec3 {
        self.at
    }
}

/// A piece of a sparse wall.
struct Wall {
    /// The indices of its sparse cubes.
    members: Vec<u32>,
    along: Vec2,
    spacing: f32,
    bottom: f32,
    top: f32,
}

/// Returns the panels, and makes obstacles of the strays that lie in them.
pub fn widen_sparse(judged: &mut [Judged], ground: &Ground) -> Vec<Quad> {
    let cubes = [false, true].into_iter().flat_map(|is_sparse| {
        let samples = judged.iter().filter(|one| {
            matches!(one.role, SampleRole::Obstacle | SampleRole::Stray)
                && is_sparse == (one.spacing == 0.0 || one.spacing > SPARSE_SPACING)
        });
        let places = Vec::from_iter(samples.map(|one| one.at));
        let cubes = thin(&places, |&at| [ScanSample { at, weight: 1.0 }], CUBE).into_iter();
        cubes.map(move |ScanSample { at, weight }| Cube {
            at,
            is_sparse: is_sparse && weight <= SPARSE_SAMPLES,
        })
    });
    let cubes = Neighbours::new(cubes.collect());
    let sparse = cubes.all().par_iter().filter(|cube| cube.is_sparse);
    let walls: Vec<_> = sparse.filter_map(|cube| wall_through(cube.at, &cubes, ground)).collect();
    let mut best: Vec<Option<&Wall>> = vec![None; cubes.all().len()];
    for wall in &walls {
        for &number in &wall.members {
            let best = &mut best[number as usize];
            *best = best.filter(|best| best.members.len() >= wall.members.len()).or(Some(wall));
        }
    }
    let is_in_wall = |at: Vec3| {
        let nearest = cubes.nearest(at).filter(|[(apart, _)]| *apart < (CUBE / 2.0).powi(2));
        nearest.is_some_and(|[(_, number)]| best[number as usize].is_some())
    };
    let strays = judged.par_iter_mut().filter(|one| one.role == SampleRole::Stray);
    strays.filter(|one| is_in_wall(one.at)).for_each(|one| one.role = SampleRole::Obstacle);
    cubes.all().iter().zip(best).filter_map(|(cube, wall)| wall?.panel(cube.at)).collect()
}

fn wall_through(at: Vec3, cubes: &Neighbours<Cube>, ground: &Ground) -> Option<Wall> {
    let near = cubes.nearest::<NEAR>(at)?;
    let offsets = near.map(|(_, number)| cubes.all()[number as usize].at - at);
    let is_sparse = near.map(|(_, number)| cubes.all()[number as usize].is_sparse);
    let tolerance = OFF_PLANE * near[NEAR - 1].0.sqrt();
    let in_plane = |along: Vec2| {
        (0..NEAR).filter(move |&at| along.perp_dot(offsets[at].xz()).abs() < tolerance)
    };
    let members = |along: Vec2| in_plane(along).filter(|&at| is_sparse[at]);
    let tries = offsets[NEAR - TRIES..].iter().filter_map(|offset| offset.xz().try_normalize());
    let along = tries.max_by_key(|&along| members(along).count())?;
    if members(along).count() < FEWEST {
        return None;
    }
    let mut inliers = Vec::from_iter(in_plane(along).map(|at| offsets[at]));
    inliers.sort_by(|a, b| a.y.total_cmp(&b.y));
    // A beam or a lamp in the same plane, high over the other samples, is no part of the wall.
    let mut runs = inliers.chunk_by(|low, high| high.y - low.y < WIDEST_SPACING);
    let run = runs.find(|run| run[run.len() - 1].y >= 0.0).filter(|run| run.len() >= FEWEST)?;
    let (count, bottom, top) = (run.len(), at.y + run[0].y, at.y + run[run.len() - 1].y);
    let places = || run.iter().map(|offset| Vec2::new(along.dot(offset.xz()), offset.y));
    let mean = places().sum::<Vec2>() / count as f32;
    let moments = places().map(|place| place - mean).map(|it| (it * it).extend(it.x * it.y));
    let [wide, tall, both] = (moments.sum::<Vec3>() / count as f32).to_array();
    // The area of a rectangle is 12 times the product of its two standard deviations.
    let spacing = (12.0 * (wide * tall - both * both).sqrt() / count as f32).sqrt();
    let stands = || ground.depth_under(at.with_y(bottom)) < FOOT_SPACINGS * spacing;
    let is_wall = wide.min(tall) > LEAST_SPREAD.powi(2)
        && spacing < WIDEST_SPACING
        && (ground.depth_under(at + Vec3::Y * run[count - FEWEST_TALL].y) > TALL
            || stands() && Spread::of(run).thickness < STRAIGHT);
    let members = members(along)
        .filter(|&it| (bottom..=top).contains(&(at.y + offsets[it].y)))
        .map(|it| near[it].1);
    is_wall.then(|| Wall { members: members.collect(), along, spacing, bottom, top })
}

impl Wall {
    fn panel(&self, at: Vec3) -> Option<Quad> {
        let reach = (WIDENING * (self.spacing - CUBE)).min(WIDEST);
        let (aside, up) = (self.along * reach, reach.min(TALLEST));
        let (bottom, top) = (self.bottom.max(at.y - up), self.top.min(at.y + up));
        (reach > CUBE / 4.0).then(|| upright_quad(at.xz() - aside, at.xz() + aside, bottom, top))
    }
}
