//! What a session holds, and how it begins.

use std::time::Instant;

use super::contact::Contact;
use super::parts::{Clock, Tools, Tuner};
use crate::app::checkup::Checkup;
use crate::app::crowd::LiveCrowd;
use crate::app::loader::Prepared;
use crate::app::playback::{Emphasis, Playback};
use crate::app::recording::Recording;
use crate::app::view::Follower;
use crate::error::Failure;
use crate::geometry::Pose;
use crate::gl::Gl;
use crate::options::Options;
use crate::render::scene::LevelPicture;
use crate::settings::{Mode, Settings};
use crate::stream::{Streamer, World, WorldError};
use crate::walk::steering::Steering;

/// All that lasts as long as one level is open.
pub struct Session {
    pub options: Options,
    pub world: World,
    pub picture: LevelPicture,
    pub follower: Follower,
    pub tuner: Tuner,
    pub clock: Clock,
    pub contact: Option<Contact>,
    pub crowd: LiveCrowd,
    pub tools: Tools,
    pub playback: Option<Playback>,
    pub recording: Option<Recording>,
    pub checkup: Option<Checkup>,
    /// Where the person has put the sun. It takes a new bake.
    pub towards_sun: Option<glam::DVec3>,
    /// Only the place is shown, and `N` glides.
    pub is_presented: bool,
    /// What there is to tell the person, until someone takes it.
    pub notices: Vec<String>,
    /// Which of the level's starts was last gone to.
    pub(super) start_number: usize,
    pub(super) steering: Steering,
}

impl Session {
    pub fn new(
        gl: &Gl,
        options: Options,
        tiles: Streamer,
        prepared: Prepared,
    ) -> Result<Self, Failure> {
        let mut world = World::new(tiles, options.spawn).map_err(|error| options.blame(error))?;
        let level = &world.stage.level;
        world.game.flying =
            level.scan.is_some() && level.start.is_none() && options.spawn.is_none();
        Ok(Self {
            options,
            picture: LevelPicture::new(gl, prepared.scenery, prepared.batches)?,
            follower: Follower::new(&world),
            tuner: Tuner::new(*world.settings()),
            clock: Clock::new(world.feet()),
            contact: None,
            crowd: LiveCrowd::default(),
            tools: Tools::default(),
            playback: None,
            recording: None,
            checkup: None,
            is_presented: false,
            towards_sun: None,
            notices: Vec::new(),
            start_number: 0,
            steering: Steering::default(),
            world,
        })
    }

    /// Whether light is being baked, layers recaptured, reach flooded or the level checked.
    pub fn is_busy(&self) -> bool {
        self.picture.is_baking() || self.shows_progress()
    }

    fn shows_progress(&self) -> bool {
        self.world.recapture().is_some()
            || self.checkup.as_ref().is_some_and(|checkup| checkup.report().is_none())
            || self.tools.reach.as_ref().is_some_and(|reach| !reach.finished)
    }

    /// Whether the picture changes even while the body and the movers stand still.
    pub fn is_lively(&self) -> bool {
        let game = &self.world.game;
        self.shows_progress()
            || self.playback.is_some()
            || self.clock.paused && self.contact.is_some() && game.settings().mode == Mode::Classic
            || self.recording.is_some() && !self.is_presented
            || self.tools.replay.is_some()
            || self.tools.pointing.is_on
            || self.crowd.size() > 0
            || game.motion().medium.submerged > 0.0
            || game.vitals().is_some_and(|it| it.suit + it.breather + it.shield > 0)
    }

    /// The playback, if it is the guided tour.
    pub fn tour(&self) -> Option<&Playback> {
        self.playback.as_ref().filter(|playback| playback.steps.is_some())
    }

    /// What the tour is pointing out, if anything.
    pub fn emphasis(&self) -> Option<Emphasis> {
        self.playback.as_ref()?.emphasis
    }

    /// Where the body stands and looks, in whole millimetres, which read well as a flag.
    pub fn pose(&self) -> Pose {
        Pose { feet: (self.world.feet() * 1000.0).round() / 1000.0, yaw: self.follower.camera.yaw }
    }

    /// The options that lead to the settings as they have been tuned since.
    pub fn tuned_options(&self) -> Options {
        self.options.tuned(&self.tuner.defaults, &self.own_settings())
    }

    /// The same, with all that was guessed written out.
    pub fn pinned_options(&self) -> Options {
        self.world.stage.level.pinned(&self.tuned_options())
    }

    /// Whether the scale was guessed, and from little.
    pub fn doubts_scale(&self) -> bool {
        let level = &self.world.stage.level;
        crate::level::is_auto(&self.options, level.format)
            && self.options.scale.is_none()
            && !level.suggested.sure
    }

    /// Those that the person wants, whatever the tour is showing.
    pub fn own_settings(&self) -> Settings {
        self.playback.as_ref().and_then(|playback| playback.before).unwrap_or(self.world.wanted())
    }

    /// The size of the crowd that the person has called, whatever the tour is showing.
    fn own_crowd(&self) -> usize {
        let before = self.playback.as_ref().and_then(|playback| playback.crowd_before);
        before.unwrap_or(self.crowd.size())
    }

    /// Takes up the body, the camera and the changed settings of the same level before it was read again.
    pub fn continue_from(&mut self, old: &Self) -> Result<(), WorldError> {
        let (level, before) = (&self.world.stage.level, &old.world.stage.level);
        let growth = level.scale / before.scale;
        let has_moved =
            old.world.feet().distance(old.world.game.start.feet) > old.tuner.defaults.height;
        let keeps_start = self.options.spawn.is_some();
        if level.up == before.up && (growth == 1.0 || has_moved || keeps_start) {
            if keeps_start {
                self.world.game.start.yaw = old.world.game.start.yaw;
            }
            self.world.game.flying = old.world.game.flying;
            self.world.drop_at(old.world.feet() * growth)?;
            let veils = self.follower.camera.veils.clone();
            self.follower.camera = old.follower.camera.clone();
            self.follower.camera.veils = veils;
            self.cut(old.follower.camera.yaw);
        }
        self.towards_sun = old.towards_sun;
        self.picture.exposure = old.picture.exposure;
        self.crowd.resize(old.own_crowd());
        self.tools = old.tools.carried_to(&self.world)?;
        if old.own_settings() == old.tuner.defaults {
            return Ok(());
        }
        self.tuner.spacing = old.tuner.spacing;
        let tuned = self.options.tuned(&old.tuner.defaults, &old.own_settings());
        self.world.retune(self.world.stage.level.settings(&tuned)?.0)
    }

    /// Begins the level afresh, just as `zwalk walk` would under these options. They must read the
    /// level as the present ones do.
    pub fn begin_as(&mut self, options: &Options) -> Result<(), WorldError> {
        let settings = self.world.stage.level.settings(options)?.0;
        self.world = World::new(self.world.tiles.fork(settings)?, options.spawn)?;
        self.stop_recording("the level began again");
        self.drop_playback();
        self.tools.replay = None;
        self.clock.paused = false;
        self.tools.holds_doors_open = false;
        self.steering = Steering::default();
        self.cut(self.world.game.facing);
        Ok(())
    }

    /// The same, to play a route. Its options become the session's.
    pub fn play(&mut self, options: Options, playback: Option<Playback>) -> Result<(), WorldError> {
        self.begin_as(&options)?;
        self.tuner = Tuner::new(*self.world.settings());
        self.options = options;
        self.playback = playback;
        Ok(())
    }

    /// After the body was put somewhere else: nothing is drawn between there and here.
    pub fn cut(&mut self, yaw: f64) {
        self.clock.last_feet = self.world.feet();
        self.contact = None;
        self.follower.cut(&self.world, yaw);
    }

    /// Ends the recording, if there is one, since something happens that a route cannot hold.
    pub fn stop_recording(&mut self, reason: &str) {
        let Some(mut recording) = self.recording.take() else { return };
        self.notices.push(match recording.flush() {
            Ok(()) => format!("The recording in {} has ended: {reason}.", recording.path.display()),
            Err(failure) => failure.to_string(),
        });
    }

    pub fn end_playback(&mut self) -> Result<(), WorldError> {
        let before = self.drop_playback().and_then(|playback| playback.before);
        before.map_or(Ok(()), |before| self.world.retune(before))
    }

    /// Ends the playback with the tour's crowd, replay and pause, but leaves the settings as they are.
    pub(super) fn drop_playback(&mut self) -> Option<Playback> {
        self.crowd.resize(self.own_crowd());
        if self.tour().is_some() {
            self.tools.replay = None;
            self.clock.paused = false;
        }
        self.playback.take()
    }

    pub fn begin_check(&mut self, before: Option<&Checkup>) -> Result<(), Failure> {
        self.checkup = Some(Checkup::begin(&self.world, self.tuned_options(), before)?);
        Ok(())
    }

    pub fn keep_checking(&mut self, deadline: Instant, patience: Instant) -> Result<(), Failure> {
        let Some(checkup) = &mut self.checkup else { return Ok(()) };
        self.notices.extend(checkup.work(deadline, patience).inspect_err(|_| self.checkup = None)?);
        Ok(())
    }

    /// Begins the level again as the check played it, and plays one of its routes.
    pub fn watch(&mut self, finding: Option<usize>) -> Result<(), Failure> {
        let Some(checkup) = &self.checkup else { return Ok(()) };
        Ok(self.play(checkup.options.clone(), checkup.playback(finding))?)
    }
}
