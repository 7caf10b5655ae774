//! What a session holds, and how it begins.

use glam::DVec3;

use super::lighting::Bake;
use crate::app::checkup::Checkup;
use crate::app::gathering::Gathering;
use crate::app::loader::Prepared;
use crate::app::playback::Playback;
use crate::app::pointing::Pointing;
use crate::app::reach_overlay::ReachOverlay;
use crate::app::recording::Recording;
use crate::app::replay::Replay;
use crate::error::Failure;
use crate::gl::Gl;
use crate::options::Options;
use crate::render::Follower;
use crate::render::camera::View;
use crate::render::entities::Switches;
use crate::render::scene::LevelPicture;
use crate::settings::Settings;
use crate::stream::{Streamer, World, WorldError};
use crate::walk::TICK;
use crate::walk::steering::Steering;

pub struct Session {
    pub options: Options,
    pub world: World,
    pub picture: LevelPicture,
    pub follower: Follower,
    /// The settings that the options lead to.
    pub defaults: Settings,
    pub paused: bool,
    pub holds_doors_open: bool,
    pub switches: Switches,
    pub playback: Option<Playback>,
    pub recording: Option<Recording>,
    pub replay: Option<Replay>,
    pub reach: Option<ReachOverlay>,
    pub checkup: Option<Checkup>,
    pub gathering: Gathering,
    pub pointing: Pointing,
    /// That of the last frame.
    pub view: Option<View>,
    /// What there is to tell the person, until someone takes it.
    pub notices: Vec<String>,
    /// The spacing that was last asked for in solid mode, which a low body may not allow.
    pub(super) solid_spacing: f64,
    /// The seconds for which the colliding shape is still drawn, after a change of its size.
    pub(super) body_shown_for: f64,
    /// Which of the level's starts was last gone to.
    pub(super) start_number: usize,
    /// The time that no tick has accounted for yet, and where the feet were a tick ago.
    pub(super) lag: f64,
    pub(super) last_feet: DVec3,
    pub(super) steering: Steering,
    /// The heading that a route last walked in.
    pub(super) route_yaw: Option<f64>,
    bake: Option<Bake>,
}

impl Session {
    pub fn new(
        gl: &Gl,
        options: Options,
        tiles: Streamer,
        prepared: Prepared,
    ) -> Result<Self, Failure> {
        let world = World::new(tiles, options.spawn).map_err(|error| options.blame(error))?;
        Ok(Self {
            options,
            picture: LevelPicture::new(gl, prepared.scenery, prepared.batches)?,
            follower: Follower::new(&world),
            defaults: *world.settings(),
            paused: false,
            holds_doors_open: false,
            switches: Switches::default(),
            playback: None,
            recording: None,
            replay: None,
            reach: None,
            checkup: None,
            gathering: Gathering::default(),
            pointing: Pointing::default(),
            view: None,
            notices: Vec::new(),
            solid_spacing: world.settings().spacing,
            body_shown_for: 0.0,
            start_number: 0,
            lag: 0.0,
            last_feet: world.feet(),
            steering: Steering::default(),
            route_yaw: None,
            bake: None,
            world,
        })
    }

    pub fn light_in_background(&mut self) {
        self.bake = Some(Bake::begin(self.picture.scenery.clone()));
    }

    pub fn light_now(&mut self) -> Result<(), Failure> {
        let lightmap = Bake::at_once(&self.picture.scenery);
        Ok(lightmap.map_or(Ok(()), |lightmap| self.picture.set_lightmap(lightmap))?)
    }

    pub fn take_light(&mut self) -> Result<(), Failure> {
        let lightmap = self.bake.as_ref().and_then(Bake::latest);
        Ok(lightmap.map_or(Ok(()), |lightmap| self.picture.set_lightmap(lightmap))?)
    }

    /// Whether light is being baked, layers recaptured, reach flooded or the level checked.
    pub fn is_busy(&self) -> bool {
        self.bake.as_ref().is_some_and(Bake::is_running)
            || self.world.recapture().is_some()
            || self.checkup.as_ref().is_some_and(|checkup| checkup.report().is_none())
            || self.reach.as_ref().is_some_and(|reach| !reach.finished)
    }

    /// Over the ground, in m/s.
    pub fn speed(&self) -> f64 {
        let moved = (self.world.feet() - self.last_feet).with_y(0.0).length();
        if self.world.game.has_ended() { 0.0 } else { moved / TICK }
    }

    /// The options that lead to the settings as they have been tuned since.
    pub fn tuned_options(&self) -> Options {
        self.options.tuned(&self.defaults, &self.own_settings())
    }

    /// Those that the person wants, whatever the tour is showing.
    pub fn own_settings(&self) -> Settings {
        self.playback.as_ref().and_then(|playback| playback.before).unwrap_or(self.world.wanted())
    }

    /// Takes up the body, the camera and the changed settings of the same level before it was read again.
    pub fn continue_from(&mut self, old: &Self) -> Result<(), WorldError> {
        let (level, before) = (&self.world.stage.level, &old.world.stage.level);
        let growth = level.scale / before.scale;
        let has_moved = old.world.feet().distance(old.world.game.start.feet) > old.defaults.height;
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
        self.holds_doors_open = old.holds_doors_open;
        self.gathering.resize(old.gathering.size());
        self.pointing.is_on = old.pointing.is_on;
        self.reach = old.reach.as_ref().map(|_| ReachOverlay::new(&self.world)).transpose()?;
        if old.own_settings() == old.defaults {
            return Ok(());
        }
        self.solid_spacing = old.solid_spacing;
        let tuned = self.options.tuned(&old.defaults, &old.own_settings());
        self.world.retune(self.world.stage.level.settings(&tuned)?.0)
    }

    /// Begins the level afresh, just as `zwalk walk` would under these options. They must read the
    /// level as the present ones do.
    pub fn begin_as(&mut self, options: &Options) -> Result<(), WorldError> {
        let settings = self.world.stage.level.settings(options)?.0;
        self.world = World::new(self.world.tiles.fork(settings)?, options.spawn)?;
        self.stop_recording("the level began again");
        self.playback = None;
        self.replay = None;
        self.paused = false;
        self.holds_doors_open = false;
        self.steering = Steering::default();
        self.cut(self.world.game.facing);
        Ok(())
    }

    /// After the body was put somewhere else: nothing is drawn between there and here.
    pub fn cut(&mut self, yaw: f64) {
        self.last_feet = self.world.feet();
        self.route_yaw = None;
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
        let ended = self.playback.take();
        ended
            .iter()
            .filter_map(|ended| ended.crowd_before)
            .for_each(|size| self.gathering.resize(size));
        let before = ended.and_then(|playback| playback.before);
        before.map_or(Ok(()), |before| self.world.retune(before))
    }
}
