//! What a session holds, how it begins, and what it looks like.

use glam::{DVec3, UVec2};

use super::clock::Clock;
use super::routes::Routes;
use super::tools::Tools;
use super::tuner::Tuner;
use crate::app::crowd::LiveCrowd;
use crate::app::loader::Prepared;
use crate::app::playback::Emphasis;
use crate::app::view::Follower;
use crate::app::view::marks;
use crate::error::Failure;
use crate::geometry::Pose;
use crate::gl::Gl;
use crate::level::Level;
use crate::options::Options;
use crate::render::Frame;
use crate::render::scene::LevelPicture;
use crate::settings::{Mode, Settings};
use crate::stream::{Streamer, World, WorldError};
use crate::walk::steering::Steering;

/// The place is shown at most this many times larger or smaller than it is placed.
const MOST_GROWTH: f64 = 100.0;

/// All that lasts as long as one level is open.
pub struct Session {
    pub options: Options,
    pub world: World,
    pub picture: LevelPicture,
    pub follower: Follower,
    pub tuner: Tuner,
    pub clock: Clock,
    pub crowd: LiveCrowd,
    pub tools: Tools,
    pub routes: Routes,
    /// The direction towards the sun, if the person has moved it. A change needs a new bake.
    pub towards_sun: Option<DVec3>,
    /// Only the place is shown, and `N` glides.
    pub is_presented: bool,
    /// The window is asking whether the size and the up axis look right.
    pub asks: bool,
    /// The scale at which the place is shown, while it is not yet placed at that scale.
    pub trial_scale: Option<f64>,
    /// Messages for the person. The application empties this list.
    pub notices: Vec<String>,
    /// Which of the level's starts was last gone to.
    pub(super) start_number: usize,
    pub(super) steering: Steering,
}

impl Session {
    /// `prepared` may wait for another thread, and so is called once the body has its layers.
    pub fn new(
        gl: &Gl,
        options: Options,
        tiles: Streamer,
        prepared: impl FnOnce() -> Prepared,
    ) -> Result<Self, Failure> {
        let mut world = World::new(tiles, &options).map_err(|error| options.blame(error))?;
        world.game.flying = world.stage.level.has_no_floor() && options.spawn.is_none();
        let prepared = prepared();
        let mut session = Self {
            options,
            picture: LevelPicture::new(gl, prepared.scenery, prepared.batches, prepared.images)?,
            follower: Follower::new(&world),
            tuner: Tuner::new(*world.settings()),
            clock: Clock::new(world.feet()),
            crowd: LiveCrowd::default(),
            tools: Tools::default(),
            routes: Routes::default(),
            is_presented: false,
            towards_sun: None,
            notices: Vec::new(),
            start_number: 0,
            steering: Steering::default(),
            asks: false,
            trial_scale: None,
            world,
        };
        session.asks = session.is_in_doubt();
        session.tools.pointing.scan = session.picture.scenery.blobs.clone();
        Ok(session)
    }

    /// Whether light is being baked, layers recaptured, reach flooded or the level checked.
    pub fn is_busy(&self) -> bool {
        self.picture.light.is_baking() || self.shows_progress()
    }

    fn shows_progress(&self) -> bool {
        self.world.recapture().is_some() || self.tools.is_working()
    }

    /// Whether the picture changes even while the body and the movers stand still.
    pub fn is_lively(&self) -> bool {
        let game = &self.world.game;
        self.shows_progress()
            || self.routes.playback.is_some()
            || self.clock.paused
                && self.clock.contact.is_some()
                && game.settings().mode == Mode::Classic
            || self.routes.recording.is_some() && !self.is_presented
            || self.tools.replay.is_some()
            || self.tools.pointing.is_on
            || self.crowd.size() > 0
            || game.motion().medium.submerged > 0.0
            || game.vitals().is_some_and(|it| it.suit + it.breather + it.shield > 0)
    }

    /// The picture for now, `seconds` after the last one.
    pub fn frame(&mut self, size: UVec2, seconds: f64, overlay: bool) -> Frame {
        let Self { world, picture, follower, clock, tools, routes, .. } = self;
        follower.camera.lens.aspect = f64::from(size.x) / f64::from(size.y);
        if let Some(replay) = &tools.replay {
            follower.view = None;
            return replay.frame(world, follower.camera.lens);
        }
        match routes.emphasis() {
            Some(Emphasis::Circle) => follower.show_shape(),
            Some(Emphasis::Layers) => follower.show_planes(),
            None => {}
        }
        let feet = clock.feet(world);
        let scale = world.stage.level.placement.scale;
        let growth = self.trial_scale.map_or(1.0, |trial| trial / scale);
        follower.camera.growth = growth.clamp(MOST_GROWTH.recip(), MOST_GROWTH);
        let view = follower.view_of(world, feet, clock.share(), routes.vantage());
        let mut frame = follower.frame(world, picture, feet, view, clock.take_undrawn());
        if growth != 1.0 {
            return frame;
        }
        let timing = (if clock.paused { 0.0 } else { seconds }, clock.share());
        let LiveCrowd { bodies, animation, .. } = &mut self.crowd;
        frame.crowd = (bodies.as_ref())
            .map(|crowd| animation.picture(crowd.members(), (world, picture), &view, timing));
        if self.is_presented {
            return frame;
        }
        if overlay && tools.reach.is_none() {
            follower.tint.draw(world, feet, &mut frame.marks);
            marks::footprint(world, feet, &mut frame.marks);
        }
        tools.draw(world, &view, &mut frame);
        let (machinery, level) = (&self.world.game.machinery, &self.world.stage.level);
        let aimed = self.aimed_at().and_then(|(thing, _)| machinery.box_of_thing(level, thing));
        aimed.inspect(|&bounds| marks::pointed(bounds, &mut frame));
        frame
    }

    /// Where the body stands and looks, in whole millimetres, which read well as a flag.
    pub fn pose(&self) -> Pose {
        Pose { feet: (self.world.feet() * 1000.0).round() / 1000.0, yaw: self.follower.camera.yaw }
    }

    /// The options that lead to the settings as they have been tuned since.
    pub fn tuned_options(&self) -> Options {
        self.options.clone().tuned(&self.tuner.defaults, &self.own_settings())
    }

    /// The same, with all that was chosen written out.
    pub fn pinned_options(&self) -> Options {
        self.world.stage.level.with_choices(&self.tuned_options(), self.world.game.start)
    }

    /// Whether the scale or the up axis was guessed, and from little.
    pub fn is_in_doubt(&self) -> bool {
        let level = &self.world.stage.level;
        level.choices.is_some()
            && self.options.is_auto()
            && (self.options.scale.is_none() || self.options.up.is_none())
            && !level.suggested.sure
    }

    /// The settings that the person chose, even while the tour uses others.
    pub fn own_settings(&self) -> Settings {
        self.routes.tour().map_or(self.world.wanted(), |tour| tour.settings_before)
    }

    /// The size of the crowd that the person chose, even while the tour uses another.
    fn own_crowd(&self) -> usize {
        self.routes.tour().and_then(|tour| tour.crowd_before).unwrap_or(self.crowd.size())
    }

    /// The spot of the place where the body stands, in the same level when it is placed anew. There is
    /// none if the level has been turned over.
    pub fn spot_in(&self, level: &Level) -> Option<DVec3> {
        let (old, new) = (self.world.stage.level.placement, level.placement);
        let in_file = old.turn().transpose() * self.world.feet() / old.scale + old.origin;
        let spot = new.turn() * (in_file - new.origin) * new.scale;
        (old.up == new.up).then_some(if old == new { self.world.feet() } else { spot })
    }

    /// Takes up the body, the camera, the progress and the changed settings of the same level
    /// before it was read again.
    pub fn continue_from(&mut self, old: &Self) -> Result<(), WorldError> {
        let (level, before) = (&self.world.stage.level, &old.world.stage.level);
        let has_moved =
            old.world.feet().distance(old.world.game.start.feet) > old.tuner.defaults.height;
        let is_asked_for = self.options.spawn.is_some() || self.options.scale.is_some();
        let has_found_floor = before.has_no_floor() && !level.has_no_floor();
        let stays = has_moved
            || !has_found_floor
                && (is_asked_for || level.placement.scale == before.placement.scale);
        let games = [&self.world.game, &old.world.game];
        if games.iter().all(|game| game.is_played() && !game.has_ended())
            && level.placement == before.placement
            && level.scenario.skill == before.scenario.skill
        {
            self.world.game.machinery.take_up(level, &old.world.game.machinery, before);
        }
        if let Some(spot) = old.spot_in(level).filter(|_| stays) {
            self.world.game.flying |= old.world.game.flying;
            if self.world.game.flying {
                self.world.game.put(spot);
            } else {
                self.world.drop_at(spot)?;
            }
            let veils = self.follower.camera.veils.clone();
            self.follower.camera = old.follower.camera.clone();
            self.follower.camera.veils = veils;
            self.cut(old.follower.camera.yaw);
        }
        self.towards_sun = old.towards_sun;
        self.picture.exposure = old.picture.exposure;
        self.crowd.resize(old.own_crowd());
        self.tools.take_up(&old.tools, &self.world)?;
        self.asks = old.asks || self.asks && !old.is_in_doubt();
        if old.own_settings() == old.tuner.defaults {
            return Ok(());
        }
        self.tuner.spacing = old.tuner.spacing;
        let tuned = self.options.clone().tuned(&old.tuner.defaults, &old.own_settings());
        self.world.retune(self.world.stage.level.settings(&tuned)?.0)
    }

    /// Begins the level afresh, just as `zwalk walk` would under these options. The options must read the
    /// level in the same way as the present ones.
    pub fn begin_as(&mut self, options: &Options) -> Result<(), WorldError> {
        let settings = self.world.stage.level.settings(options)?.0;
        self.world = World::new(self.world.tiles.fork(settings)?, options)?;
        self.stop_recording("the level began again");
        self.drop_playback();
        self.tools.replay = None;
        self.clock.paused = false;
        self.tools.holds_doors_open = false;
        self.steering = Steering::default();
        self.cut(self.world.game.facing);
        Ok(())
    }

    /// Call this after the body is put somewhere else, so that no movement is drawn between the two places.
    pub fn cut(&mut self, yaw: f64) {
        self.clock.cut(&self.world);
        self.follower.cut(&self.world, yaw);
    }

    /// Ends the recording, if there is one, since something happens that a route cannot hold.
    pub fn stop_recording(&mut self, reason: &str) {
        let Some(mut recording) = self.routes.recording.take() else { return };
        self.notices.push(match recording.flush() {
            Ok(()) => format!("The recording in {} has ended: {reason}.", recording.path.display()),
            Err(failure) => failure.to_string(),
        });
    }

    pub fn end_playback(&mut self) -> Result<(), WorldError> {
        let tour = self.routes.tour();
        self.drop_playback();
        tour.map_or(Ok(()), |tour| self.world.retune(tour.settings_before))
    }

    /// Ends the playback, and undoes the tour's crowd, replay and pause. The settings stay as they are.
    pub(super) fn drop_playback(&mut self) {
        self.crowd.resize(self.own_crowd());
        if self.routes.tour().is_some() {
            self.tools.replay = None;
            self.clock.paused = false;
        }
        self.routes.playback = None;
    }
}
