//! One tick of the whole: movers, the walker, triggers, and the tiles kept ready for them.
//! The window and the commands share it.

mod machinery;
mod movers;
mod placing;
mod queries;
pub mod reach;
mod retune;
pub mod route;
mod stack;
mod touch;

pub use crate::play::Stage;
pub use stack::Stack;

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::capture::{Capture, CaptureError};
use crate::geometry::Bounds;
use crate::level::Pose;
use crate::level::machine::Role;
use crate::settings::{Settings, SettingsError};
use crate::walk::body::Motion;
use crate::walk::solid::Solid;
use crate::walk::{MAX_SPEED, TICK, Walker, Wish};
use machinery::Machinery;

pub const DEFAULT_BUDGET: usize = 256 << 20;
/// The zone that is made ready reaches this many metres past what the tick needs.
const LOOK_AHEAD: f64 = 3.0;
/// The cells around the body that a tick may look at, beyond its own width.
const MARGIN_CELLS: f64 = 10.0;
/// A body this many metres under the level has fallen out of it.
const FALL_LIMIT: f64 = 15.0;

#[derive(Clone, Debug, thiserror::Error)]
pub enum WorldError {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(
        "the layers needed do not fit in {0} MB; raise --layer-memory, or use larger cells or a wider spacing"
    )]
    OverBudget(f64),
    #[error("a body {width:.2} m wide and {height:.2} m tall has no room near here")]
    NoRoom { width: f64, height: f64 },
}

/// Why the body was moved rather than walked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Respawn,
    Teleport,
}

/// One line of the trace.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Record {
    pub tick: u64,
    pub pos: [f64; 3],
    pub grounded: bool,
    pub layer: usize,
    pub krug_w: u32,
    pub spacing: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlay: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
}

impl Record {
    pub fn write_line(&self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }
}

/// The zone whose tiles are ready, and the machines and liquids that reach into it.
#[derive(Default)]
struct Nearby {
    zone: Bounds,
    machines: Vec<(usize, Bounds)>,
    liquids: Vec<usize>,
}

pub struct World {
    pub stage: Arc<Stage>,
    pub stack: Stack,
    pub start: Pose,
    /// The body passes through everything, and only `put` moves it.
    pub flying: bool,
    /// The heading that the last respawn or teleporter gave the body.
    pub facing: f64,
    /// The exit that the body has touched, until someone takes it.
    pub exit: Option<usize>,
    start_warning: Option<String>,
    walker: Walker,
    machinery: Machinery,
    pending: Option<(Stack, f32)>,
    nearby: Nearby,
    /// Each machine's space, in the level's order.
    reaches: Vec<Bounds>,
    /// The parts that the body could touch in this tick.
    near: Vec<usize>,
    bottom: f64,
    ticks: u64,
    wish: Wish,
    event: Option<Event>,
}

impl World {
    /// A world with the body at `spawn`, or at the level's start. Tiles are captured as they are needed.
    pub fn new(
        stack: Stack,
        spawn: Option<DVec3>,
        capture: &mut Capture,
    ) -> Result<Self, WorldError> {
        let mut world = Self::unplaced(stack)?;
        world.start_warning = world.choose_start(capture, spawn)?;
        world.facing = world.start.yaw;
        Ok(world)
    }

    fn unplaced(mut stack: Stack) -> Result<Self, WorldError> {
        let (stage, settings) = (stack.stage.clone(), stack.settings);
        let (level, machinery) = (&stage.level, Machinery::new(&stage.level.machines));
        for (number, machine) in level.machines.iter().enumerate() {
            if let Some(mover) = machine.mover() {
                let sets_out = matches!(mover.role, Role::Train { .. });
                stack.parts[mover.model - 1].offset =
                    if sets_out { mover.stops[0].offset } else { machinery.goal(number, mover) };
            }
        }
        let reaches: Vec<_> = level.machines.iter().map(touch::reach_of).collect();
        let (machines, liquids) =
            (Vec::with_capacity(reaches.len()), Vec::with_capacity(level.liquids.len()));
        Ok(Self {
            start: Pose { feet: DVec3::ZERO, yaw: 0.0 },
            flying: false,
            facing: 0.0,
            exit: None,
            start_warning: None,
            walker: Walker::new(&settings, [0.0; 3])?,
            pending: None,
            nearby: Nearby { zone: Bounds::EMPTY, machines, liquids },
            near: Vec::with_capacity(stack.parts.len()),
            bottom: reaches.iter().fold(level.bounds, |all, &reach| all.union(reach)).min.y
                - FALL_LIMIT,
            ticks: 0,
            wish: Wish::default(),
            event: None,
            reaches,
            machinery,
            stack,
            stage,
        })
    }

    pub fn tick(&mut self, capture: &mut Capture, wish: Wish) -> Result<(), WorldError> {
        (self.ticks, self.wish, self.event) = (self.ticks + 1, wish, None);
        let Motion { feet: from, rise, carried, .. } = self.walker.motion;
        let speed = (DVec2::from(wish.velocity).abs().min(DVec2::splat(MAX_SPEED)) + carried.abs())
            .max_element();
        let travel = DVec3::new(speed, rise.abs(), speed) * TICK + self.margin();
        self.prepare(capture, self.touch_box(from).grown(travel))?;
        if self.reaches.is_empty() && self.nearby.liquids.is_empty() {
            self.walker.motion.submerged = 0.0;
            self.walk(wish);
        } else {
            self.tick_among_machines(capture, wish)?;
        }
        if self.feet().y < self.bottom && !self.flying {
            self.restart(capture)?;
            (self.facing, self.event) = (self.start.yaw, Some(Event::Respawn));
        }
        Ok(())
    }

    pub fn record(&self) -> Record {
        let Settings { krug_w, spacing, .. } = *self.settings();
        let (pos, grounded) = (self.feet().into(), self.walker.is_grounded());
        Record {
            tick: self.ticks,
            pos,
            grounded,
            layer: self.layer(),
            krug_w,
            spacing,
            overlay: None,
            event: self.event,
        }
    }

    pub fn feet(&self) -> DVec3 {
        self.walker.motion.feet
    }

    pub fn motion(&self) -> &Motion {
        &self.walker.motion
    }

    /// The settings in use.
    pub fn settings(&self) -> &Settings {
        self.walker.settings()
    }

    /// The current layer.
    pub fn layer(&self) -> usize {
        self.stack.level.find_good_layer(self.feet().y + self.settings().step)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.stage.level.warnings.iter().chain(&self.start_warning)
    }

    pub fn hold_doors_open(&mut self, hold: bool) {
        self.machinery.hold_doors_open = hold;
    }

    /// The solid walker's rules, among the parts that were last found near.
    fn solid(&mut self) -> Solid<'_> {
        self.walker.solid(self.stack.scene(&self.near)).0
    }

    #[inline]
    fn walk(&mut self, wish: Wish) {
        if !self.flying {
            self.walker.tick_in(self.stack.scene(&self.near), wish);
        }
    }

    fn tick_among_machines(&mut self, capture: &mut Capture, wish: Wish) -> Result<(), WorldError> {
        let (stage, from) = (self.stage.clone(), self.feet());
        self.move_movers(&stage.level.machines);
        self.walker.motion.submerged = self.depth_in_liquid(&stage.level);
        self.walk(wish);
        if !self.flying
            && let Some(to) = self.touch(&stage.level.machines, from)
        {
            if !self.drop_at(capture, to.feet)? {
                self.put(to.feet);
            }
            (self.facing, self.event) = (to.yaw, Some(Event::Teleport));
        }
        Ok(())
    }

    /// How far beyond its box the body may look or slip in one tick, in metres.
    #[inline]
    fn margin(&self) -> f64 {
        self.settings().width() + MARGIN_CELLS * self.settings().cell
    }

    /// Makes sure that everything in `needed` can be collided with.
    #[inline]
    fn prepare(&mut self, capture: &mut Capture, needed: Bounds) -> Result<(), WorldError> {
        if !self.nearby.zone.encloses(needed) {
            self.survey(
                capture,
                needed.grown(DVec3::splat(LOOK_AHEAD.min(self.stack.level.grid.tile_size()))),
            )?;
        }
        self.find_near_parts(needed);
        Ok(())
    }

    #[inline(never)]
    fn survey(&mut self, capture: &mut Capture, zone: Bounds) -> Result<(), WorldError> {
        self.nearby.zone = Bounds::EMPTY;
        self.nearby.machines.clear();
        self.nearby.machines.extend(
            self.reaches.iter().copied().enumerate().filter(|(_, reach)| reach.touches(zone)),
        );
        let liquids = &self.stage.level.liquids;
        self.nearby.liquids.clear();
        self.nearby
            .liquids
            .extend((0..liquids.len()).filter(|&number| liquids[number].bounds.touches(zone)));
        let machines = &self.stage.level.machines;
        let movers =
            self.nearby.machines.iter().filter_map(|&(number, _)| machines[number].mover());
        self.stack.require(capture, zone, movers)?;
        self.nearby.zone = zone;
        Ok(())
    }

    #[inline]
    fn find_near_parts(&mut self, needed: Bounds) {
        self.near.clear();
        for &(number, _) in self.nearby.machines.iter().filter(|(_, reach)| reach.touches(needed)) {
            let Some(mover) = self.stage.level.machines[number].mover() else { continue };
            let now = mover.bounds.shifted(self.stack.parts[mover.model - 1].offset);
            if now.grown(DVec3::splat(mover.speed * TICK)).touches(needed)
                && !self.machinery.is_removed(number)
            {
                self.near.push(mover.model - 1);
            }
        }
    }
}
