//! The capture, replayed slowly and seen from outside.

use glam::{DVec3, Vec3Swizzles};

use super::diagrams::stack;
use super::diagrams::stack::ReplayedShot;
use super::view::marks;
use crate::geometry::heading;
use crate::render::Frame;
use crate::render::camera::{Lens, View};
use crate::stream::World;

/// Shots a second at first, and how many more with each second: slow enough to follow, and not endless.
const FIRST_PACE: f64 = 1.5;
const PACE_GAIN: f64 = 0.3;
/// The overview begins at this heading, in radians, and turns so far in a second.
const FIRST_YAW: f64 = 0.5;
const ORBIT_RATE: f64 = 0.04;
/// How far it looks down, as a slope, and how far back it stands, in widths of what it shows.
const TILT: f64 = 1.1;
const STAND_BACK: f64 = 1.15;
const NEAR: f64 = 0.5;

pub struct CaptureReplay {
    takes: Vec<ReplayedShot>,
    seconds: f64,
}

impl CaptureReplay {
    pub fn new(world: &World) -> Self {
        Self { takes: stack::takes(world), seconds: 0.0 }
    }

    /// Moves on, and says whether any shot is left.
    pub fn advance(&mut self, seconds: f64) -> bool {
        self.seconds += seconds;
        self.shots_done() < self.takes.len()
    }

    fn shots_done(&self) -> usize {
        (self.seconds * (FIRST_PACE + PACE_GAIN * self.seconds / 2.0)) as usize
    }

    /// The shots so far, ending with the one on show.
    pub fn taken(&self) -> &[ReplayedShot] {
        &self.takes[..self.takes.len().min(self.shots_done() + 1)]
    }

    pub fn caption(&self) -> String {
        let Some(take) = self.taken().last() else { return String::new() };
        let side = if take.from_above { "above" } else { "below" };
        format!(
            "Shot {} of {}: layer {}, from {side}. An orthographic camera draws what is in the box, and only its depth buffer is kept.",
            self.taken().len(),
            self.takes.len(),
            take.layer
        )
    }

    /// The level cut away above the layer that is being shot.
    pub fn frame(&self, world: &World, lens: Lens) -> Option<Frame> {
        let (take, layers) = (self.taken().last()?, world.layers());
        let (cells, bounds) = (stack::extent(world).0, take.bounds(layers));
        let width = f64::from(cells.size().max_element()) * layers.grid.cell;
        let middle =
            layers.grid.centre_of((cells.min + cells.max) / 2).extend(world.feet().y).xzy();
        let forward =
            (heading(FIRST_YAW + ORBIT_RATE * self.seconds) - DVec3::Y * TILT).normalize();
        let view = View::new(middle - forward * width * STAND_BACK, forward, lens, NEAR);
        let mut frame = Frame::new(view, world.models());
        frame.cutaway = Some(bounds.max.y);
        marks::shot(bounds, take.from_above, &mut frame.marks);
        Some(frame)
    }
}
