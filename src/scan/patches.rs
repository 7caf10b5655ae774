//! Joins the cells of the floors into as few rectangular patches as keep the floors' shape.

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::columns::{LONGEST_PATCH, Quad};
use super::floors::ScanFloors;

/// A patch may miss its cells' heights by `FIT_NOISES` times the noise or by `FIT_METRES`,
/// whichever is more.
const FIT_NOISES: f32 = 0.8;
const FIT_METRES: f32 = 0.008;
/// The heights of level patches are multiples of this many metres, so that neighbouring patches
/// share a facet in the layers.
const LEVEL_STEP: f32 = 0.004;
/// A floor's slope is taken over this many columns on each side. It is a ramp, and not noise, if it
/// rises by more than `LEAST_RAMP` metres in a metre.
const SLOPE_REACH: i32 = 2;
const LEAST_RAMP: f32 = 0.07;
/// A patch stops this many columns short of its floor's rim, since a floor only partly covers its
/// last column.
const RIM_INSET: f32 = 0.3;

/// A rectangle of one floor's cells, and the sums that give their plane.
#[derive(Clone, Copy)]
struct Rectangle {
    size: IVec2,
    /// Three sums over the cells: of the height above the first cell, of that height times the
    /// cell's offset in X, and of that height times its offset in Z.
    sums: Vec3,
}

impl Rectangle {
    fn middle(self) -> Vec2 {
        (self.size - 1).as_vec2() / 2.0
    }

    /// The best plane, as the height at the rectangle's middle and the rise per column.
    fn plane(self) -> (f32, Vec2) {
        let (size, count) = (self.size.as_vec2(), self.size.element_product() as f32);
        let variance = ((size * size - 1.0) / 12.0).max(Vec2::splat(0.25));
        let moments = Vec2::new(self.sums.y, self.sums.z) - self.middle() * self.sums.x;
        (self.sums.x / count, moments / (count * variance))
    }
}

fn fit_for(noise: f32) -> f32 {
    (FIT_NOISES * noise).max(FIT_METRES)
}

/// How far the patches of one level floor may differ in height where they meet. Each may miss its
/// cells, which are noisy themselves.
#[cfg(feature = "app")]
pub fn unevenness(noise: f32) -> f32 {
    3.0 * fit_for(noise) + LEVEL_STEP
}

pub fn of_floors(floors: &ScanFloors, noise: f32) -> Vec<Quad> {
    let cells = &floors.cells.items;
    let mut order = Vec::from_iter(0..cells.len());
    order.par_sort_by_key(|&number| (cells[number].column.y, cells[number].column.x));
    let fit = fit_for(noise);
    let mut tiler =
        FloorTiler { floors, fit, is_taken: vec![false; cells.len()], members: Vec::new() };
    order.into_iter().filter_map(|first| tiler.patch_from(first)).collect()
}

struct FloorTiler<'a> {
    floors: &'a ScanFloors,
    fit: f32,
    is_taken: Vec<bool>,
    /// The cells of the patch that is being grown, each with its offset from the first cell.
    members: Vec<(IVec2, usize)>,
}

impl FloorTiler<'_> {
    fn patch_from(&mut self, first: usize) -> Option<Quad> {
        if std::mem::replace(&mut self.is_taken[first], true) {
            return None;
        }
        self.members.clear();
        self.members.push((IVec2::ZERO, first));
        let mut patch = Rectangle { size: IVec2::ONE, sums: Vec3::ZERO };
        let mut grows = [true; 2];
        while grows != [false; 2] {
            for (axis, grows) in grows.iter_mut().enumerate().filter(|(_, grows)| **grows) {
                let kept = self.members.len();
                if let Some(grown) = self.grow(patch, axis) {
                    self.members[kept..].iter().for_each(|&(_, cell)| self.is_taken[cell] = true);
                    patch = grown;
                } else {
                    self.members.truncate(kept);
                    *grows = false;
                }
            }
        }
        Some(self.quad(patch))
    }

    /// The patch with one more line of cells along `axis`, if all those cells exist and a plane
    /// still fits.
    fn grow(&mut self, patch: Rectangle, axis: usize) -> Option<Rectangle> {
        let (side, first) = (IVec2::AXES[axis], self.floors.cells.items[self.members[0].1]);
        let mut grown = Rectangle { size: patch.size + side, ..patch };
        let ((height, slope), kept) = (patch.plane(), self.members.len());
        for along in 0..patch.size[1 - axis] {
            let steps = side * patch.size[axis] + IVec2::AXES[1 - axis] * along;
            let expected = first.height + height + slope.dot(steps.as_vec2() - patch.middle());
            let cell = self.floors.nearest(first.column + steps, expected, self.floors.same);
            let cell = cell.filter(|&cell| !self.is_taken[cell])?;
            let rise = self.floors.height(cell) - first.height;
            grown.sums += Vec3::new(1.0, steps.x as f32, steps.y as f32) * rise;
            self.members.push((steps, cell));
        }
        let (height, slope) = grown.plane();
        let fits = |&(steps, cell): &(IVec2, usize)| {
            let on_plane = first.height + height + slope.dot(steps.as_vec2() - grown.middle());
            (self.floors.height(cell) - on_plane).abs() <= self.fit
        };
        let mut tried = self.members[kept..].iter().chain(&self.members[..1]);
        (grown.size[axis] <= LONGEST_PATCH && tried.all(fits)).then_some(grown)
    }

    /// The floor's rise per column along X and Z, over `SLOPE_REACH` columns on each side of a cell.
    fn slope_around(&self, cell: usize) -> Vec2 {
        let floors = self.floors;
        let farthest = |side: IVec2| {
            let line = std::iter::successors(Some(cell), |&it| {
                floors.beside(&floors.cells.items[it], side)
            });
            (0..=SLOPE_REACH)
                .zip(line)
                .last()
                .map_or((0, 0.0), |(steps, it)| (steps, floors.height(it)))
        };
        Vec2::from(IVec2::AXES.map(|axis| {
            let [ahead, behind] = [axis, -axis].map(farthest);
            (ahead.1 - behind.1) / (ahead.0 + behind.0).max(1) as f32
        }))
    }

    fn quad(&self, patch: Rectangle) -> Quad {
        let cells = &self.floors.cells;
        let (first, (height, mut slope)) = (cells.items[self.members[0].1], patch.plane());
        let mut height = first.height + height;
        // A small patch on a ramp must not be a level terrace, which a wheel would climb as a step.
        let ground = self.slope_around(self.members[self.members.len() / 2].1);
        if ground.length() > LEAST_RAMP * cells.side {
            slope = Vec2::select(patch.size.cmple(IVec2::splat(2 * SLOPE_REACH)), ground, slope);
        } else if slope.abs().dot(patch.size.as_vec2()) < self.fit {
            (height, slope) = ((height / LEVEL_STEP).round() * LEVEL_STEP, Vec2::ZERO);
        }
        let inset = |side: IVec2| {
            let last = side.max(IVec2::ZERO).dot(patch.size - 1);
            let mut rim = self.members.iter().filter(|(steps, _)| steps.dot(side.abs()) == last);
            let goes_on =
                rim.any(|&(_, cell)| self.floors.beside(&cells.items[cell], side).is_some());
            if goes_on { 0.0 } else { RIM_INSET }
        };
        let min = Vec2::new(inset(IVec2::NEG_X), inset(IVec2::NEG_Y));
        let max = patch.size.as_vec2() - Vec2::new(inset(IVec2::X), inset(IVec2::Y));
        [min, min.with_y(max.y), max, max.with_y(min.y)].map(|corner| {
            let at = (first.column.as_vec2() + corner) * cells.side;
            Vec3::new(at.x, height + slope.dot(corner - 0.5 - patch.middle()), at.y)
        })
    }
}
