//! The published algorithm: the collision circle (krug) and its anti-vectors, on one layer.
//! It keeps the flaws: no gravity, no jump, and only what that layer shows.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::body::SLACK;
use super::surroundings::Surroundings;
use crate::layers::grid::{Height, floor, to_metres, to_units};

/// The share of its anti-vector that a blocking cell adds in one round.
const RESPONSE: f64 = 1.0 / 40.0;
const MAX_ROUNDS: usize = 100;

/// The shortest move that takes a disc off an obstacle at `offset` from its centre.
/// It points from the obstacle towards the centre, and its length is the obstacle's distance from the rim.
pub fn anti_vector(offset: Vec2, radius: f32) -> Vec2 {
    -offset.normalize_or_zero() * (radius - offset.length()).max(0.0)
}

/// A `KRUG_W` x `KRUG_W` array holding a disc `KRUG_W - 1` cells across.
pub struct Circle {
    width: u32,
    /// The disc's cells, by their place in the array, each with its anti-vector in cells.
    cells: Vec<(IVec2, Vec2)>,
}

impl Circle {
    /// The original's `MakeCollisionCircle`.
    pub fn new(krug_w: u32) -> Self {
        let mut circle = Self { width: 0, cells: Vec::new() };
        circle.resize(krug_w);
        circle
    }

    /// Fills the array anew. A circle that has been as wide before does not allocate.
    pub fn resize(&mut self, krug_w: u32) {
        if std::mem::replace(&mut self.width, krug_w) == krug_w {
            return;
        }
        let radius = (krug_w - 1) as f32 / 2.0;
        let places = (0..krug_w * krug_w)
            .map(|number| IVec2::new((number % krug_w) as i32, (number / krug_w) as i32));
        self.cells.clear();
        self.cells.extend(
            places
                .filter(|place| (place.as_vec2() - radius).length() <= radius)
                .map(|place| (place, anti_vector(place.as_vec2() - radius, radius))),
        );
    }

    /// Lays the array on a layer around `centre`, in cells: each cell that it covers, with its anti-vector.
    pub fn laid_at(&self, centre: DVec2) -> impl Iterator<Item = (IVec2, Vec2)> {
        let corner = self.corner_at(centre);
        self.cells.iter().map(move |&(place, anti_vector)| (corner + place, anti_vector))
    }

    /// The layer's cell under the array's first cell, when the array is laid around `centre`.
    pub fn corner_at(&self, centre: DVec2) -> IVec2 {
        let corner = centre - f64::from(self.width) / 2.0 + 0.5;
        IVec2::new(floor(corner.x), floor(corner.y))
    }
}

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
        let centre = self.rounds(layer, feet.xz() + movement).last().unwrap_or(feet.xz());
        // Over the void there is no floor to put the feet on.
        let floor = self.surface(layer, self.around.level().grid.cell_of(centre));
        floor.map_or(feet, |floor| DVec3::new(centre.x, to_metres(floor), centre.y))
    }

    /// The circle's centre as it is pushed out: at `start`, and after each round.
    pub fn rounds(&self, layer: i32, start: DVec2) -> impl Iterator<Item = DVec2> {
        let pushed = move |&centre: &DVec2| {
            let push = self.touching(layer, centre).map(|cell| cell.1).reduce(|a, b| a + b)?;
            Some(centre + push.as_dvec2() * RESPONSE * self.around.level().grid.cell)
        };
        std::iter::successors(Some(start), pushed).take(MAX_ROUNDS + 1)
    }

    pub fn good_layer(&self, feet: DVec3) -> i32 {
        self.around.level().find_good_layer(feet.y + to_metres(self.step)) as i32
    }

    /// The circle's cells that are obstacles, with their anti-vectors.
    pub fn touching(&self, layer: i32, centre: DVec2) -> impl Iterator<Item = (IVec2, Vec2)> {
        let is_obstacle = self.obstacle_test(layer, centre);
        let cells = self.circle.laid_at(centre / self.around.level().grid.cell);
        cells.filter(move |&(cell, _)| is_obstacle(cell))
    }

    /// A test of whether a cell's height differs by more than a step from the height at `centre`.
    pub fn obstacle_test(&self, layer: i32, centre: DVec2) -> impl Fn(IVec2) -> bool {
        let floor = self.surface(layer, self.around.level().grid.cell_of(centre));
        move |cell| match (floor, self.surface(layer, cell)) {
            (Some(floor), Some(height)) => (height - floor).abs() > self.step + SLACK,
            (floor, height) => floor != height,
        }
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
