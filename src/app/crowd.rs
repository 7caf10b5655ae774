//! The crowd in the window: its size, its share of a frame, and what it costs.

use std::time::{Duration, Instant};

use glam::DVec3;

use super::view::crowd::CrowdAnimation;
use crate::play::TileSupply;
use crate::play::crowd::{Crowd, MOST_BODIES};
use crate::stream::{World, WorldError};

/// The size of the crowd when its key is first pressed. The café stays smooth with it on software OpenGL.
pub const USUAL_CROWD: usize = 300;
/// Once the crowd has taken this much of a frame, it skips ticks, so that the player is not slowed down.
const TIME_A_FRAME: Duration = Duration::from_millis(30);
/// The share of the shown cost that the latest tick makes up.
const SMOOTHING: f64 = 0.05;
/// A mover is captured with a margin of this many metres.
const MOVER_MARGIN: f64 = 1.0;

pub struct LiveCrowd {
    pub bodies: Option<Crowd>,
    pub animation: CrowdAnimation,
    /// The seconds of one body's tick, smoothed.
    pub cost: Option<f64>,
    /// The size that the key brings back.
    last_size: usize,
    spent: Duration,
}

impl Default for LiveCrowd {
    fn default() -> Self {
        Self {
            bodies: None,
            animation: CrowdAnimation::default(),
            cost: None,
            last_size: USUAL_CROWD,
            spent: Duration::ZERO,
        }
    }
}

impl LiveCrowd {
    pub fn size(&self) -> usize {
        self.bodies.as_ref().map_or(0, |crowd| crowd.wanted)
    }

    pub fn resize(&mut self, size: usize) {
        match size {
            0 => *self = Self { last_size: self.last_size, ..Self::default() },
            _ => self.bodies.get_or_insert_default().wanted = size.min(MOST_BODIES),
        }
    }

    pub fn toggle(&mut self) {
        match self.size() {
            0 => self.resize(self.last_size),
            size => *self = Self { last_size: size, ..Self::default() },
        }
    }

    pub fn begin_frame(&mut self) {
        self.spent = Duration::ZERO;
    }

    pub fn tick(&mut self, world: &mut World) -> Result<(), WorldError> {
        let Some(crowd) = self.bodies.as_mut().filter(|_| self.spent < TIME_A_FRAME) else {
            return Ok(());
        };
        let began = Instant::now();
        let has_captured = capture_a_mover(world)?;
        let (was_gathering, bodies) = (crowd.is_gathering(), crowd.members().len());
        crowd.tick(world.scene(), &world.game);
        let time = began.elapsed();
        self.spent += time;
        if !has_captured && !was_gathering && bodies > 0 && bodies == crowd.members().len() {
            let latest = time.as_secs_f64() / bodies as f64;
            // A sample counts as at most twice the mean, because the system may have paused the thread
            // during the tick.
            self.cost = Some(
                self.cost.map_or(latest, |cost| cost + (latest.min(2.0 * cost) - cost) * SMOOTHING),
            );
        }
        Ok(())
    }
}

/// Captures one mover that the crowd may reach before the player does. Returns whether it captured one.
fn capture_a_mover(world: &mut World) -> Result<bool, WorldError> {
    let (scene, stage) = (world.scene(), &world.stage);
    let lacking = stage.level.machines.iter().zip(&stage.reaches).find(|(machine, reach)| {
        machine.mover().is_some_and(|mover| {
            scene.layers()[mover.model]
                .missing_under(mover.bounds.grown(DVec3::splat(MOVER_MARGIN)))
                .next()
                .is_some()
        }) && scene.level().missing_under(**reach).next().is_none()
    });
    let has_room = world.tiles.bytes() < world.tiles.budget / 2;
    let Some((_, reach)) = lacking.filter(|_| has_room) else { return Ok(false) };
    world.tiles.supply(&[reach.grown(DVec3::splat(MOVER_MARGIN))]).map(|()| true)
}
