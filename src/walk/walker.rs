//! A body, as a small value.

use std::cell::RefCell;

use glam::{DVec2, DVec3, Vec3Swizzles};
#[cfg(feature = "app")]
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::body::{Body, LEAST_PUSH, Medium, Motion};
use super::classic::{Circle, Classic};
use super::collider::Collider;
use super::controller::Controller;
use super::part::Part;
use super::slide::Obstacles;
use super::stride::try_stride;
use super::surroundings::{Caches, DiscQueries, Surroundings};
use super::tick;
use super::wish::{TICK, Wish};
use crate::geometry::{Bounds, MAX_COORDINATE};
use crate::layers::Layers;
#[cfg(feature = "app")]
use crate::layers::grid::Area;
use crate::layers::grid::{to_metres, to_units};
use crate::layers::level::OpenFloor;
use crate::settings::{KRUG_W, Mode, Settings, SettingsError};

/// The share of a person's height at which the eyes are.
#[cfg(feature = "app")]
const EYE_LEVEL: f64 = 0.93;
/// Things this many cells from the body touch it.
const TOUCH_CELLS: f64 = 2.0;

/// Fewer bodies than this are not worth handing to another thread.
const BODIES_A_TASK: usize = 256;
/// A tick allocates only if more parts than this are near the body for the first time.
const USUAL_PARTS: usize = 64;

thread_local! {
    /// Working memory for callers of `tick`, who bring none of their own.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Working memory for stepping bodies: make one for each thread, and use it for any number of them.
///
/// It only saves work. No result depends on what it was used for before.
pub struct Scratch {
    obstacles: Obstacles,
    caches: Caches,
    circle: Circle,
    pub(super) near: Vec<Part>,
}

impl Scratch {
    #[inline(always)]
    fn controller<'a>(
        &'a mut self,
        around: Surroundings<'a>,
        body: Body,
        feet: DVec3,
        settings: &'a Settings,
    ) -> Controller<'a> {
        let queries = DiscQueries::new(around, self.caches.for_body(body, feet), body);
        Controller::new(Collider::new(queries, body, &mut self.obstacles), settings)
    }
}

impl Default for Scratch {
    fn default() -> Self {
        let circle = Circle::new(*KRUG_W.end());
        let near = Vec::with_capacity(USUAL_PARTS);
        Self { obstacles: Obstacles::new(), caches: Caches::default(), circle, near }
    }
}

/// A body that walks on [`Layers`] and reads nothing else. Positions are the feet, in metres.
///
/// It is a small value: copy it to try a move, or to keep a history.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    pub(crate) motion: Motion,
    settings: Settings,
    body: Body,
    /// How far the last tick took the body along X and Z, in metres.
    stride: DVec2,
    standstill: Option<Standstill>,
    /// No result depends on what is in it.
    open: OpenFloor,
}

/// A tick that changed nothing, and so need not be taken again.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Standstill {
    feet: DVec3,
    wish: Wish,
    revision: u64,
}

/// What a body met in its last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contacts {
    /// The body stands on something.
    pub floor: bool,
    /// The downward speed that it landed with, in m/s, if it landed in this tick.
    pub landing: Option<f64>,
    /// The direction in which walls pushed it, along X and Z: for one wall, its normal.
    pub wall: Option<[f64; 2]>,
    /// The body's head hit something.
    pub ceiling: bool,
}

impl Walker {
    /// A body at rest, with its feet exactly at `position`.
    ///
    /// # Errors
    /// If the settings are out of range.
    pub fn new(settings: &Settings, position: [f64; 3]) -> Result<Self, SettingsError> {
        settings.check()?;
        // The thread's working memory is made now, so that no tick allocates.
        SCRATCH.with(|_| ());
        let mut walker = Self {
            motion: Motion::default(),
            settings: *settings,
            body: Body::new(settings),
            stride: DVec2::ZERO,
            standstill: None,
            open: OpenFloor::default(),
        };
        walker.set_position(position);
        Ok(walker)
    }

    /// Advances by [`TICK`] seconds, by the method that `layers` were captured for. It does not allocate.
    ///
    /// The body keeps its size in metres on layers of other settings, as far as
    /// [`check`](Self::check) says that it can. A tile that is not captured yet is solid.
    pub fn tick(&mut self, layers: &Layers, wish: Wish) {
        SCRATCH.with_borrow_mut(|scratch| self.tick_with(layers, scratch, wish));
    }

    /// The same as [`tick`](Self::tick), with your own working memory in place of the thread's.
    #[inline]
    pub fn tick_with(&mut self, layers: &Layers, scratch: &mut Scratch, wish: Wish) {
        self.tick_in(Surroundings::still(layers), scratch, wish);
    }

    /// Advances every body by one tick, on all the threads of the current `rayon` pool. `wish` is
    /// asked what each should do, by its place in `bodies`.
    ///
    /// Bodies do not meet each other, so each goes just as it would alone.
    pub fn tick_many(
        bodies: &mut [Self],
        layers: &Layers,
        wish: impl Fn(usize, &Self) -> Wish + Sync,
    ) {
        bodies.par_chunks_mut(BODIES_A_TASK).enumerate().for_each(|(task, bodies)| {
            for (body, number) in bodies.iter_mut().zip(task * BODIES_A_TASK..) {
                body.tick(layers, wish(number, body));
            }
        });
    }

    /// Whether this body walks on `layers` just as its settings say.
    ///
    /// # Errors
    /// If the layers have another mode or slope, if they are too far apart for the body's height, or if
    /// the body would be under 3 or over 63 of their cells across.
    pub fn check(&self, layers: &Layers) -> Result<(), SettingsError> {
        let grid = layers.grid;
        self.settings.check_layers(layers.mode, grid.cell, to_metres(grid.spacing), layers.slope)
    }

    /// Where the feet are.
    pub fn position(&self) -> [f64; 3] {
        self.motion.feet.into()
    }

    /// Puts the feet exactly there, at rest. A body that overlaps a wall is eased off it.
    pub fn set_position(&mut self, position: [f64; 3]) {
        let limit = DVec3::splat(MAX_COORDINATE);
        self.motion = Motion::at_rest(DVec3::from(position).min(limit).max(-limit));
        self.stride = DVec2::ZERO;
    }

    /// Whether the body stands on something.
    pub fn is_grounded(&self) -> bool {
        self.motion.grounded
    }

    /// In m/s. X and Z are what the last tick really made, after walls. Y is the speed of a jump or
    /// a fall, and is 0 on the ground, stairs and slopes included.
    pub fn velocity(&self) -> [f64; 3] {
        [self.stride.x / TICK, self.motion.rise, self.stride.y / TICK]
    }

    /// What the body met in its last tick.
    pub fn contacts(&self) -> Contacts {
        let Motion { grounded, impact, push, bumped, .. } = self.motion;
        Contacts {
            floor: grounded,
            landing: (impact > 0.0).then_some(impact),
            wall: (push.length() > LEAST_PUSH).then(|| push.normalize().into()),
            ceiling: bumped,
        }
    }

    #[inline]
    pub(crate) fn tick_in(&mut self, around: Surroundings, scratch: &mut Scratch, wish: Wish) {
        let from = self.motion.feet.xz();
        self.advance(around, scratch, wish.speed_limited());
        self.stride = self.motion.feet.xz() - from;
    }

    #[inline(always)]
    fn advance(&mut self, around: Surroundings, scratch: &mut Scratch, wish: Wish) {
        match around.level().mode {
            Mode::Solid => {
                let Motion { feet, grounded, carried, ref medium, .. } = self.motion;
                let now = Standstill { feet, wish, revision: around.level().revision() };
                let is_calm = grounded
                    && carried == DVec2::ZERO
                    && *medium == Medium::default()
                    && around.near.is_empty();
                if is_calm && self.standstill == Some(now) {
                    return;
                }
                let body = self.posed_on(around.level());
                let (mut controller, motion) =
                    (scratch.controller(around, body, feet, &self.settings), &mut self.motion);
                if is_calm && try_stride(&mut controller, &mut self.open, motion, wish) {
                    self.standstill = (motion.feet == feet).then_some(now);
                    return;
                }
                let before = *motion;
                tick::tick(&mut controller, motion, wish);
                self.standstill = (is_calm && self.motion == before).then_some(now);
            }
            Mode::Classic => {
                let (start, movement) = (self.motion.feet, DVec2::from(wish.velocity) * TICK);
                let radius = self.body_on(around.level()).radius;
                scratch.circle.resize((2.0 * radius).round() as u32 + 1);
                let feet = self.classic(&around, &scratch.circle).walk(start, movement);
                self.motion =
                    Motion { push: (feet - start).xz() - movement, ..Motion::standing(feet) };
            }
        }
    }

    /// The reference that the tests hold the shortcuts of a solid tick to.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn tick_without_shortcuts(&mut self, layers: &Layers, scratch: &mut Scratch, wish: Wish) {
        let (mut controller, motion) = self.controller(Surroundings::still(layers), scratch);
        tick::tick(&mut controller, motion, wish.speed_limited());
    }

    /// From the feet to the top of the head, crouched or not, in metres.
    #[inline]
    pub(crate) fn height(&self) -> f64 {
        self.settings.height_when(self.motion.crouched)
    }

    /// The body's box with its feet at `feet`, grown to include all that the body touches.
    #[inline]
    pub(crate) fn touch_box(&self, feet: DVec3) -> Bounds {
        let half = DVec3::new(self.settings.width(), self.height(), self.settings.width()) / 2.0;
        Bounds::around(feet + DVec3::Y * half.y, half + TOUCH_CELLS * self.settings.cell)
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The body's controller in these surroundings, and the motion to use it on.
    #[inline(always)]
    pub(crate) fn controller<'a>(
        &'a mut self,
        around: Surroundings<'a>,
        scratch: &'a mut Scratch,
    ) -> (Controller<'a>, &'a mut Motion) {
        let (body, feet) = (self.posed_on(around.level()), self.motion.feet);
        (scratch.controller(around, body, feet, &self.settings), &mut self.motion)
    }

    #[inline]
    fn body_on(&self, layers: &Layers) -> Body {
        if layers.grid.cell == self.settings.cell {
            return self.body;
        }
        self.body.in_cells_of(self.settings.cell / layers.grid.cell)
    }

    /// The body in the cells of `layers`, upright or crouched as it is now.
    #[inline(always)]
    fn posed_on(&self, layers: &Layers) -> Body {
        let height = if self.motion.crouched { to_units(self.height()) } else { self.body.height };
        self.body_on(layers).fitted(height, layers.grid.spacing)
    }

    fn classic<'a>(&self, around: &'a Surroundings<'a>, circle: &'a Circle) -> Classic<'a> {
        Classic { around, circle, step: self.body.step }
    }
}

#[cfg(feature = "app")]
impl Walker {
    /// Changes the body's settings, and keeps its place and motion.
    pub(crate) fn change_settings(&mut self, settings: &Settings) -> Result<(), SettingsError> {
        let fits_crouched = settings.crouching().is_some_and(|low| low.spacing == settings.spacing);
        let motion = Motion { crouched: self.motion.crouched && fits_crouched, ..self.motion };
        *self = Self { motion, ..Self::new(settings, self.position())? };
        Ok(())
    }

    /// From the feet to the eyes, in metres.
    pub(crate) fn eyes(&self) -> f64 {
        let share = self.settings.player.map(|player| {
            match (&player.physique().crouch, player.physique()) {
                (Some(crouch), _) if self.motion.crouched => crouch.eyes / crouch.height,
                (_, upright) => upright.eyes / upright.height,
            }
        });
        self.height() * share.unwrap_or(EYE_LEVEL)
    }

    /// The current layer, which is the lowest one above a step over the feet.
    pub(crate) fn layer(&self, layers: &Layers) -> usize {
        layers.find_good_layer(self.motion.feet.y + self.settings.step)
    }

    pub(crate) fn eye_position(&self) -> DVec3 {
        self.motion.feet + DVec3::Y * self.eyes()
    }

    /// The box of the body itself, where it is now.
    #[inline]
    pub(crate) fn body_box(&self) -> Bounds {
        self.touch_box(self.motion.feet).grown(DVec3::splat(-TOUCH_CELLS * self.settings.cell))
    }

    /// From 0 for dry to 3 for under water. It is 0 in a level that is for no game.
    pub(crate) fn water_level(&self) -> u8 {
        self.settings.player.map_or(0, |player| self.motion.water_level(player))
    }

    /// Takes `cells` off the body's radius.
    pub(crate) fn slim(&mut self, cells: f32) {
        self.body.radius -= cells;
        self.standstill = None;
    }

    /// Visits the cells of `area` that would stop the body at its present height.
    pub(crate) fn for_each_blocked(
        &self,
        around: Surroundings,
        area: Area,
        mut visit: impl FnMut(IVec2),
    ) {
        let (feet, grid) = (self.motion.feet, around.level().grid);
        if around.level().mode == Mode::Classic {
            let circle = Circle::new(self.settings.krug_w);
            let classic = self.classic(&around, &circle);
            let is_obstacle = classic.obstacle_test(classic.good_layer(feet), feet.xz());
            return area.iter().filter(|&cell| is_obstacle(cell)).for_each(visit);
        }
        let band = self.posed_on(around.level()).band(to_units(feet.y));
        let [min, max] = [area.min, area.max].map(|cell| grid.centre_of(cell).extend(0.0).xzy());
        for part in around.near.iter().chain([&Part::LEVEL]) {
            let layers = &around.layers[part.model];
            let own = grid.cells_under(part.bounds_to_model(Bounds::new(min, max)));
            layers.for_each_in_band(
                own,
                band.lowered(to_units(part.offset.y)),
                self.body.step,
                |cell| {
                    visit(grid.cell_of(part.to_world(grid.centre_of(cell).extend(0.0).xzy()).xz()))
                },
            );
        }
    }

    /// How classic mode pushes the circle out after a move from `feet`. Each entry is the centre before a
    /// round, or after the last round, with the cells that overlap there and their anti-vectors. At most
    /// `most` entries are returned.
    pub(crate) fn rounds(
        &self,
        around: Surroundings,
        feet: DVec3,
        movement: DVec2,
        most: usize,
    ) -> Vec<(DVec2, Vec<(IVec2, Vec2)>)> {
        let circle = Circle::new(self.settings.krug_w);
        let classic = self.classic(&around, &circle);
        let layer = classic.good_layer(feet);
        let centres = classic.rounds(layer, feet.xz() + movement).take(most);
        centres.map(|centre| (centre, classic.touching(layer, centre).collect())).collect()
    }
}
