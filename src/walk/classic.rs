//! The published algorithm, flaws included: no gravity, no jump, and only what one layer shows.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::body::SLACK;
use super::circle::Circle;
use super::surroundings::Surroundings;
use crate::layers::grid::{Height, to_metres, to_units};

/// The share of its anti-vector that a blocking cell adds in one round.
const RESPONSE: f64 = 1.0 / 40.0;
const MAX_ROUNDS: usize = 100;

pub struct Classic<'a> {
    pub around: &'a Surroundings<'a>,
    pub circle: &'a Circle,
    /// A cell this far above or below the centre is an obstacle.
    pub step: Height,
}

impl Classic<'_> {
    /// Where the feet end up after moving by `movement`.
    pub fn walk(&self, feet: DVec3, movement: DVec2) -> DVec3 {
        let layer = self.good_layer(feet);
        let mut centre = feet.xz() + movement;
        for _ in 0..MAX_ROUNDS {
            let Some(push) =
                self.obstacles(layer, centre).map(|obstacle| obstacle.1).reduce(|a, b| a + b)
            else {
                break;
            };
            centre += push.as_dvec2() * RESPONSE * self.around.level().grid.cell;
        }
        // Over the void there is no floor to put the feet on.
        let floor = self.surface(layer, self.around.level().grid.cell_of(centre));
        floor.map_or(feet, |floor| DVec3::new(centre.x, to_metres(floor), centre.y))
    }

    pub fn good_layer(&self, feet: DVec3) -> i32 {
        self.around.level().find_good_layer(feet.y + to_metres(self.step)) as i32
    }

    /// The circle's cells whose height is too unlike the centre's, with their anti-vectors.
    pub fn obstacles(&self, layer: i32, centre: DVec2) -> impl Iterator<Item = (IVec2, Vec2)> {
        let grid = self.around.level().grid;
        let floor = self.surface(layer, grid.cell_of(centre));
        self.circle.laid_at(centre / grid.cell).filter(move |&(cell, _)| {
            match (floor, self.surface(layer, cell)) {
                (Some(floor), Some(height)) => (height - floor).abs() > self.step + SLACK,
                (floor, height) => floor != height,
            }
        })
    }

    /// What the layer's picture would show with the moving parts where they are now.
    fn surface(&self, layer: i32, cell: IVec2) -> Option<Height> {
        let level = self.around.level();
        let parts = self.around.near.iter().filter_map(|part| {
            let at = part.to_model(level.grid.centre_of(cell).extend(0.0).xzy());
            let spans = self.around.layers[part.model].spans(level.grid.cell_of(at.xz()));
            let tops = spans.map(|span| span.top.height + to_units(part.offset.y));
            tops.filter(|&top| top <= level.grid.layer_height(layer)).last()
        });
        parts.chain(level.surface(layer, cell).map(|surface| surface.height)).max()
    }
}
