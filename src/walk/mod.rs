//! The collision circle, and the two walkers that lay it on the layers.

pub mod body;
pub mod circle;
mod classic;
pub mod scene;
mod slide;
pub mod solid;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use crate::layers::Layers;
use crate::layers::grid::to_units;
use crate::layers::probe::Probe;
use crate::settings::{Mode, Settings, SettingsError};
use body::{Body, Motion};
use circle::Circle;
use classic::Classic;
use scene::{Scene, Senses};
use slide::Obstacles;
use solid::Solid;

/// The length of a tick, in seconds.
pub const TICK: f64 = 1.0 / 60.0;
/// A faster wish is cut down to this, in m/s.
pub const MAX_SPEED: f64 = 1000.0;

/// What the body is asked to do for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wish {
    /// Along X and Z, in m/s. It applies at once, in the air too.
    pub velocity: [f64; 2],
    /// Jump, if on the ground.
    pub jump: bool,
}

impl Wish {
    /// Move at this velocity, in m/s.
    pub fn moving(x: f64, z: f64) -> Self {
        Self { velocity: [x, z], jump: false }
    }

    /// The same, with or without a jump.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    #[inline]
    fn tamed(self) -> Self {
        let velocity = DVec2::from(self.velocity);
        match velocity.length_squared() {
            square if square <= MAX_SPEED * MAX_SPEED => self,
            _ => Self { velocity: (velocity.normalize_or_zero() * MAX_SPEED).into(), ..self },
        }
    }
}

/// A body that walks on [`Layers`] and reads nothing else. Positions are the feet, in metres.
pub struct Walker {
    pub(crate) motion: Motion,
    settings: Settings,
    body: Body,
    circle: Circle,
    probe: Probe,
    obstacles: Obstacles,
}

impl Walker {
    /// A body at rest, with its feet exactly at `position`.
    ///
    /// # Errors
    /// If the settings are out of range.
    pub fn new(settings: &Settings, position: [f64; 3]) -> Result<Self, SettingsError> {
        settings.check()?;
        let body = Body::new(settings);
        let mut walker = Self {
            motion: Motion::default(),
            settings: *settings,
            body,
            circle: Circle::new(settings.krug_w),
            probe: Probe::new(),
            obstacles: Obstacles::new(body.radius),
        };
        walker.set_position(position);
        Ok(walker)
    }

    /// Advances by [`TICK`] seconds, by the method that `layers` were captured for. It does not allocate.
    ///
    /// The layers should come from the walker's own settings. A tile that is not captured yet is solid.
    pub fn tick(&mut self, layers: &Layers, wish: Wish) {
        self.tick_in(Scene::still(layers), wish);
    }

    /// Where the feet are.
    pub fn position(&self) -> [f64; 3] {
        self.motion.feet.into()
    }

    /// Puts the feet exactly there, at rest. A body that overlaps a wall is eased off it.
    pub fn set_position(&mut self, position: [f64; 3]) {
        let limit = DVec3::splat(crate::geometry::MAX_COORDINATE);
        self.motion = Motion::at_rest(DVec3::from(position).min(limit).max(-limit));
    }

    /// Whether the body stands on something.
    pub fn is_grounded(&self) -> bool {
        self.motion.grounded
    }

    #[inline]
    pub(crate) fn tick_in(&mut self, scene: Scene, wish: Wish) {
        let wish = wish.tamed();
        match scene.level.mode {
            Mode::Solid => {
                let (mut solid, motion) = self.solid(scene);
                solid.tick(motion, wish);
            }
            Mode::Classic => {
                let (start, movement) = (self.motion.feet, DVec2::from(wish.velocity) * TICK);
                let feet = self.classic(&scene).walk(start, movement);
                self.motion =
                    Motion { push: (feet - start).xz() - movement, ..Motion::standing(feet) };
            }
        }
    }

    /// Takes `cells` off the body's radius.
    pub(crate) fn slim(&mut self, cells: f32) {
        self.body.radius -= cells;
        self.obstacles = Obstacles::new(self.body.radius);
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The solid walker's rules in `scene`, and the motion to use them on.
    #[inline]
    pub(crate) fn solid<'a>(&'a mut self, scene: Scene<'a>) -> (Solid<'a>, &'a mut Motion) {
        let senses = Senses::new(scene, &mut self.probe, self.body.sight());
        (
            Solid {
                senses,
                body: self.body,
                settings: &self.settings,
                obstacles: &mut self.obstacles,
            },
            &mut self.motion,
        )
    }

    /// The cells within `range` metres that would stop the body, as offsets from it in cells.
    pub(crate) fn blocking_cells(&mut self, scene: Scene, range: f64) -> Vec<Vec2> {
        let (feet, grid) = (self.motion.feet, scene.level.grid);
        let radius = (range / grid.cell) as f32;
        if scene.level.mode == Mode::Classic {
            let wide = Circle::new(2 * radius as u32 + 2);
            let classic = Classic { circle: &wide, ..self.classic(&scene) };
            let cells = classic.obstacles(classic.good_layer(feet), feet.xz());
            return cells
                .map(|(cell, _)| ((grid.centre_of(cell) - feet.xz()) / grid.cell).as_vec2())
                .collect();
        }
        let (band, mut cells) = (self.body.band(to_units(feet.y)), Vec::new());
        self.solid(scene).0.senses.for_each_blocking(
            feet.xz(),
            radius,
            band.underside,
            band,
            |cell| cells.push(cell),
        );
        cells
    }

    fn classic<'a>(&'a self, scene: &'a Scene<'a>) -> Classic<'a> {
        Classic { scene, circle: &self.circle, step: self.body.step }
    }
}
