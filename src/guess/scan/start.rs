//! Where to begin in a scan: in the open, on its best floor, facing the longest view.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use glam::{DVec3, Vec2};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::geometry::{Pose, yaw_of};
use crate::scan::{Density, FloorCell, FloorOrigin, SIDES, Surfaces};
use crate::settings::Settings;

const STEP: f32 = Settings::PERSON.step as f32;
const HEIGHT: f32 = Settings::PERSON.height as f32;
/// In metres: the room that the body needs to each side, and all that the camera can use.
const RADIUS: f32 = 0.2;
const AMPLE: f32 = 1.3;
/// In square metres. Less is no floor to walk on.
const LEAST_FLOOR: f32 = 0.5;
/// What floor under the sky counts for beside floor under a ceiling, and what the top of a ceiling does.
const OUTDOORS: f32 = 0.2;
const ROOF: f32 = 0.01;
/// The metres of room that are given up to be a metre nearer the floor's middle, and to be on floor that was seen.
const CENTRAL: f32 = 0.04;
const SEEN: f32 = 0.3;
const HEADINGS: u32 = 24;
/// In metres: a longer view is no better, and the camera wants this much behind the body.
const LONGEST_VIEW: f32 = 12.0;
const CAMERA_ARM: f32 = 2.5;

/// `None` if there is no floor to stand on.
pub fn find_start(surfaces: &Surfaces, points: &[DVec3]) -> Option<Pose> {
    let (floors, side) = (&surfaces.floors, surfaces.floors.cells.side);
    let cells = &floors.cells.items;
    let is_free: Vec<_> = cells.par_iter().map(|cell| has_headroom(surfaces, cell)).collect();
    let beside = |number: usize, by| {
        let FloorCell { column, height, .. } = cells[number];
        // A riser's own column has no floor.
        let near = |step: i32| floors.nearest(column + by * step, height, STEP.max(floors.same));
        near(1).or_else(|| near(2)).filter(|&next| is_free[next])
    };
    let next: Vec<_> = (0..cells.len())
        .into_par_iter()
        .map(|number| [0, 1, 4, 5].map(|at| beside(number, SIDES[at]).map(|next| next as u32)))
        .collect();
    let room = distances_from_edges(&is_free, &next);
    let fits = |number: usize| f32::from(room[number]) * side >= RADIUS;
    let mut groups = UnionFind::new(cells.len());
    for number in (0..cells.len()).filter(|&number| fits(number)) {
        let open = next[number].iter().flatten().map(|&next| next as usize);
        open.filter(|&next| fits(next)).for_each(|next| _ = groups.union(number, next));
    }
    let regions = groups.into_labeling();
    let density = Density::of(points);
    let place = |number: usize| surfaces.place(cells[number].column, cells[number].height);
    let worth =
        |number: usize| worth(surfaces, &cells[number]) * density.at(place(number)).min(1.0);
    let worth: Vec<_> =
        (0..cells.len()).into_par_iter().map(|at| if fits(at) { worth(at) } else { 0.0 }).collect();
    // Each region's worth, its columns, and the sum of its places by worth.
    let mut totals = vec![(0.0, 0.0, DVec3::ZERO); cells.len()];
    for number in (0..cells.len()).filter(|&number| fits(number)) {
        let (total, worth) = (&mut totals[regions[number]], f64::from(worth[number]));
        *total = (total.0 + worth, total.1 + side * side, total.2 + place(number) * worth);
    }
    let large = totals.iter().zip(0..).filter(|(total, _)| total.1 >= LEAST_FLOOR);
    let (total, best) = large.max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let score = |number: usize| {
        (f32::from(room[number]) * side).min(AMPLE)
            + worth[number]
            + SEEN * f32::from(cells[number].origin != FloorOrigin::Hole)
            - CENTRAL * place(number).distance(total.2 / total.0) as f32
    };
    let members = (0..cells.len()).filter(|&number| regions[number] == best);
    let (start, _) = members.map(|at| (at, score(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(Pose { feet: place(start), yaw: best_heading(surfaces, &cells[start]) })
}

fn has_headroom(surfaces: &Surfaces, cell: &FloorCell) -> bool {
    let (knee, head) = (cell.height + STEP, cell.height + HEIGHT);
    let mut floors = surfaces.floors.cells.at(cell.column);
    !floors.any(|(_, over)| over.height > cell.height && over.height < head)
        && !surfaces.uprights.at(cell.column).any(|(_, it)| it.top > knee && it.bottom < head)
}

fn worth(surfaces: &Surfaces, cell: &FloorCell) -> f32 {
    let others =
        || surfaces.floors.cells.at(cell.column).map(|(_, other)| other.height - cell.height);
    if others().any(|rise| rise > HEIGHT) {
        1.0
    } else if others().any(|rise| rise < -HEIGHT) {
        ROOF
    } else {
        OUTDOORS
    }
}

/// For each free cell, the steps to one that is not free, by breadth-first search. Zero for the others.
fn distances_from_edges(is_free: &[bool], next: &[[Option<u32>; 4]]) -> Vec<u16> {
    let is_edge = |&number: &usize| is_free[number] && next[number].contains(&None);
    let mut queue = VecDeque::from_iter((0..next.len()).filter(is_edge));
    let mut room = vec![0_u16; next.len()];
    queue.iter().for_each(|&number| room[number] = 1);
    while let Some(number) = queue.pop_front() {
        for next in next[number].iter().flatten().map(|&next| next as usize) {
            if room[next] == 0 {
                room[next] = room[number].saturating_add(1);
                queue.push_back(next);
            }
        }
    }
    room
}

fn best_heading(surfaces: &Surfaces, from: &FloorCell) -> f64 {
    let floors = &surfaces.floors;
    let view = |towards: Vec2| {
        let mut height = from.height;
        let steps = (1..(LONGEST_VIEW / floors.cells.side) as i32).take_while(|&step| {
            let column = from.column + (towards * step as f32).round().as_ivec2();
            let cell = floors.nearest(column, height, STEP).map(|cell| &floors.cells.items[cell]);
            cell.inspect(|cell| height = cell.height)
                .is_some_and(|cell| has_headroom(surfaces, cell))
        });
        steps.count() as f32 * floors.cells.side
    };
    let score = |towards: Vec2| {
        let fan = [-0.25, 0.0, 0.25].map(|turn| view(Vec2::from_angle(turn).rotate(towards)));
        fan.iter().sum::<f32>() / 3.0 + 2.0 * view(-towards).min(CAMERA_ARM)
    };
    let headings = (0..HEADINGS).map(|turn| Vec2::from_angle(TAU * turn as f32 / HEADINGS as f32));
    let best = headings.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(Vec2::X);
    yaw_of(DVec3::new(best.x.into(), 0.0, best.y.into()))
}
