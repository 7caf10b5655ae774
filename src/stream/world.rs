//! A game with the tiles that it needs kept ready. The window and the commands share it.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::error::WorldError;
use super::streamer::Streamer;
use crate::explore::{BarrierSearch, Reach};
use crate::formats::STILL;
use crate::geometry::{Bounds, Pose};
use crate::layers::Layers;
use crate::options::Options;
use crate::play::route::{Cue, RoutePlayer};
use crate::play::{Game, Record, Scene, Stage, TileSupply, Workspace};
use crate::settings::{Edges, Mode, Settings};
use crate::walk::part::Part;
use crate::walk::{TICK, Wish};

pub struct World {
    pub stage: Arc<Stage>,
    pub game: Game,
    pub tiles: Streamer,
    pub(super) work: Workspace,
    /// Layers for new settings, and the share of them that is captured.
    pub(super) pending: Option<(Streamer, f32)>,
    /// The spacing to go back to, while a crouch has brought the layers closer.
    pub(super) upright_spacing: Option<f64>,
    /// The layers for crouching while the body stands, or the reverse. Keeping them saves a capture at
    /// the next crouch.
    pub(super) spare: Option<Streamer>,
    start_warning: Option<String>,
}

impl World {
    /// A world with the body at the start that `options` ask for, or else the level's. Tiles are captured as they are needed.
    pub fn new(mut tiles: Streamer, options: &Options) -> Result<Self, WorldError> {
        let scene = tiles.scene();
        let stage = scene.stage.clone();
        let mut work = Workspace::new(scene);
        let mut game = Game::new(scene, &scene.settings, Pose { feet: DVec3::ZERO, yaw: 0.0 })?;
        let start_warning = game.choose_start(&mut tiles, &mut work, options)?;
        let (pending, upright_spacing, spare) = (None, None, None);
        Ok(Self { stage, game, tiles, work, pending, upright_spacing, spare, start_warning })
    }

    #[inline]
    pub fn tick(&mut self, wish: Wish) -> Result<(), WorldError> {
        if wish.crouch && !self.game.motion().swims(self.settings()) {
            self.make_ready_to_crouch()?;
        } else if self.upright_spacing.is_some() && !self.game.motion().crouched {
            self.give_spacing_back()?;
        }
        self.tiles.retry(|scene| self.game.tick(scene, &mut self.work, wish))
    }

    /// Takes the latest news as a sentence for the player.
    pub fn take_notice(&mut self) -> Option<String> {
        self.game.machinery.take_notice(&self.stage.level)
    }

    /// See [`Game::drop_at`].
    pub fn drop_at(&mut self, feet: DVec3) -> Result<bool, WorldError> {
        self.tiles.retry(|scene| self.game.drop_at(scene, &mut self.work, feet))
    }

    pub fn return_to_start(&mut self) -> Result<(), WorldError> {
        self.game.return_to_start(&mut self.tiles, &mut self.work)
    }

    /// Begins a flood from the start, for this body and always in solid mode.
    pub fn reach(&self) -> Result<Reach<Streamer>, WorldError> {
        self.flood(Settings { mode: Mode::Solid, ..*self.settings() }.fitted())
    }

    /// Begins the search for what stops this body and not a person.
    pub fn barrier_search(&self) -> Result<BarrierSearch<Streamer>, WorldError> {
        // This person does not get round a wall by hanging over the void.
        let (edges, player) = (Edges::Wall, self.settings().player);
        self.flood(Settings { edges, player, ..Settings::PERSON }).map(BarrierSearch::new)
    }

    fn flood(&self, settings: Settings) -> Result<Reach<Streamer>, WorldError> {
        let (for_layers, for_marks) = Reach::<Streamer>::split_budget(self.tiles.budget);
        let mut tiles = self.tiles.fork(settings)?;
        tiles.budget = for_layers;
        let game = Game::new(tiles.scene(), &settings, self.game.start)?;
        Reach::new(tiles, game, for_marks)
    }

    #[inline]
    pub fn scene(&self) -> &Scene {
        self.tiles.scene()
    }

    /// The layers of what stands still.
    pub fn layers(&self) -> &Layers {
        self.scene().level()
    }

    pub fn record(&self) -> Record {
        self.game.record(self.scene())
    }

    #[inline]
    pub fn feet(&self) -> DVec3 {
        self.game.feet()
    }

    /// The settings in use.
    pub fn settings(&self) -> &Settings {
        self.game.settings()
    }

    /// The current layer.
    pub fn layer(&self) -> usize {
        self.game.walker.layer(self.layers())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.stage.level.warnings.iter().chain(&self.start_warning)
    }
}

impl RoutePlayer for World {
    type Error = WorldError;

    fn follow(&mut self, cue: &Cue) -> Result<(), WorldError> {
        match *cue {
            Cue::Walk(wish) => self.tick(wish)?,
            Cue::Put(feet) => self.game.put(feet),
            Cue::Fire { entity, line } => {
                let refused = |refusal| WorldError::CannotFire { entity, line, refusal };
                self.game.fire(self.tiles.scene(), entity).map_err(refused)?;
            }
            Cue::Say(_) => {}
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.game.has_ended()
    }
}

/// What the camera, the figure and the overlays ask.
impl World {
    /// The body's velocity from walking, without what a mover adds, in m/s.
    pub fn own_velocity(&self) -> DVec3 {
        (self.game.wished() + self.game.push()).extend(0.0).xzy() / TICK
    }

    /// From the feet to the top of the head, crouched or not, in metres.
    pub fn height(&self) -> f64 {
        self.game.walker.height()
    }

    /// Where the eyes are.
    pub fn eyes(&self) -> DVec3 {
        self.game.eyes()
    }

    /// Whether the body is a game's box, and not a cylinder.
    pub fn is_box(&self) -> bool {
        self.settings().game().is_some()
    }

    /// What to say if the body has touched an exit.
    pub fn exit_notice(&self) -> Option<String> {
        self.game.exit_notice(&self.stage.level)
    }

    /// The movers that now reach into `space`, with their boxes.
    pub fn parts_in(&self, space: Bounds) -> impl Iterator<Item = (Bounds, Part)> {
        self.game.machinery.parts(&self.stage.level).filter(move |(now, _)| now.touches(space))
    }

    /// Where each model is now, by its number; `None` for a mover that has been removed.
    pub fn models(&self) -> Vec<Option<Part>> {
        let mut models = vec![None; self.stage.level.models.len()];
        models[STILL] = Some(Part::LEVEL);
        self.game
            .machinery
            .parts(&self.stage.level)
            .for_each(|(_, part)| models[part.model] = Some(part));
        models
    }

    /// How far each model is from where it was built.
    #[cfg(feature = "internals")]
    pub fn offsets(&self) -> Vec<Option<DVec3>> {
        self.models().into_iter().map(|part| Some(part?.offset)).collect()
    }

    /// The highest surface under a point that is no more than a step above it.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        let limit = point + DVec3::Y * self.settings().step;
        self.layers().top_under(limit).into_iter().chain(self.mover_under(limit)).reduce(f64::max)
    }

    /// The highest surface of a nearby mover at or under a point.
    pub fn mover_under(&self, point: DVec3) -> Option<f64> {
        let column = Bounds::new(point.with_y(f64::MIN), point);
        let parts = self.game.nearby_parts(&self.stage.level, &self.work);
        let under = parts.filter(|(now, _)| now.touches(column));
        under.filter_map(|(_, part)| self.scene().top_under(part, point)).reduce(f64::max)
    }
}
