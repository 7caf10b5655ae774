//! What the person can ask of a session: another body, another place, the tour, a recording.

use glam::DVec3;

use super::state::Session;
use super::tuner::Tuner;
use crate::app::camera::Glide;
use crate::app::checkup::Checkup;
use crate::app::command::{Relocation, Tuning};
use crate::app::launch::RouteFile;
use crate::app::playback::Playback;
use crate::app::recording::Recording;
use crate::app::{output, tour};
use crate::error::Failure;
use crate::explore::check::viewpoint;
use crate::games::machine::{Action, Thing};
use crate::options::Options;
use crate::play::route::Cue;
use crate::settings::{Edges, Rules, Settings};
use crate::stream::WorldError;

/// In radians: a level view shows what is this far above or below the eyes.
const IN_VIEW: f64 = 0.25;

impl Session {
    pub fn tune(&mut self, tuning: Tuning) -> Result<(), Failure> {
        let before = self.world.wanted();
        self.notices.extend(self.tuner.apply(tuning, &mut self.world)?);
        let (now, size) = (self.world.wanted(), |it: Settings| (it.width(), it.height, it.step));
        if size(now) != size(before) {
            self.follower.show_shape();
        }
        if now.spacing != before.spacing {
            self.follower.show_planes();
        }
        if now != before {
            self.clock.contact = None;
            self.stop_recording("a route cannot change its settings");
        }
        Ok(())
    }

    /// Takes a preset's body, or the level's own, as if the level had been opened with it. The mode and
    /// the edges stay as they are.
    pub fn choose_body(&mut self, preset: Option<Settings>) -> Result<(), Failure> {
        let options = self.options.with_body(preset);
        let (defaults, warning) =
            self.world.stage.level.settings(&options).map_err(|it| self.options.blame(it))?;
        let (Settings { mode, edges, .. }, feet) = (self.own_settings(), self.world.feet());
        self.world.change_body(Settings { mode, edges, ..defaults }.fitted())?;
        self.drop_playback();
        (self.options, self.tuner) = (options, Tuner::new(defaults));
        self.notices.extend(warning.map(|warning| format!("Note: {warning}.")));
        self.clock.contact = None;
        self.stop_recording("a route cannot change its body");
        if self.world.feet() != feet {
            self.notices.push("This body had no room there, and has been moved.".into());
            self.cut(self.follower.camera.yaw);
        }
        Ok(())
    }

    pub fn switch_rules(&mut self) -> Result<(), Failure> {
        let (rules, notice) = match self.world.settings().rules {
            Rules::Walkthrough if self.tuner.defaults.player.is_none() => {
                (Rules::Game, "Game rules. This level is for no game, so the body moves as before.")
            }
            Rules::Walkthrough => {
                (Rules::Game, "Game rules: the game's own body, keys and dangers.")
            }
            Rules::Game => {
                (Rules::Walkthrough, "Walkthrough: every door opens, and nothing hurts.")
            }
        };
        let options = Options { rules: Some(rules), ..self.options.clone() };
        let settings =
            self.world.stage.level.settings(&options).map_err(|it| self.options.blame(it))?.0;
        self.world.begin_again(settings)?;
        self.options = options;
        self.tuner = Tuner::new(settings);
        self.drop_playback();
        self.notices.push(notice.into());
        self.stop_recording("a route cannot change its rules");
        self.cut(self.follower.camera.yaw);
        Ok(())
    }

    pub fn relocate(&mut self, relocation: Relocation) -> Result<(), Failure> {
        self.end_playback()?;
        self.begin_again_if_ended();
        self.tools.replay = None;
        let yaw = match relocation {
            Relocation::Facing(focus) => {
                let places = self.tools.report().map_or(&[][..], |report| &report.floorplan.places);
                let pose = viewpoint(&self.world.stage, &self.world.game, places, focus);
                self.follower.camera.level_out();
                self.land_at(pose.feet, pose.yaw)?;
                let slope = (focus - self.world.game.eyes()).normalize_or_zero().y.asin();
                self.follower.camera.turn(0.0, slope - slope.clamp(-IN_VIEW, IN_VIEW));
                self.follower.faint_at = Some(self.world.feet());
                return Ok(());
            }
            Relocation::Posed(pose) => {
                self.follower.camera.level_out();
                return self.land_at(pose.feet, pose.yaw);
            }
            Relocation::To(feet) => return self.land_at(feet, self.follower.camera.yaw),
            Relocation::Near(feet) if self.world.floor_under(feet).is_none() => {
                self.notices.push("This layer has no floor there.".into());
                return Ok(());
            }
            Relocation::Near(feet) => return self.land_at(feet, self.follower.camera.yaw),
            Relocation::ToNextStart if self.world.stage.level.scenario.starts.len() > 1 => {
                return self.go_to_next_start();
            }
            Relocation::ToNextStart | Relocation::ToStart => {
                self.world.return_to_start()?;
                self.world.game.start.yaw
            }
        };
        if relocation == Relocation::ToNextStart {
            self.notices.push("This level has no other start or camera.".into());
        }
        self.start_number = 0;
        self.follower.camera.level_out();
        self.arrive(yaw)
    }

    /// Ends whatever is being shown, and says whether there was anything.
    pub fn cancel(&mut self) -> Result<bool, Failure> {
        if self.routes.playback.is_some() {
            self.end_playback()?;
        } else if self.tools.replay.is_some() {
            self.tools.replay = None;
        } else if self.tools.pointing.is_on {
            self.tools.pointing.toggle();
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The name by which the object under the pointer can be passed or hidden. If there is none, a notice
    /// says why.
    pub fn pointed_name(&mut self) -> Option<String> {
        let pointing = &mut self.tools.pointing;
        if !std::mem::replace(&mut pointing.is_on, true) {
            self.notices.push("Point at an object, and press that key again.".into());
            return None;
        }
        let name = pointing.under_pointer.as_ref().and_then(|seen| seen.name());
        let refusal = "Only a mesh's objects with names can be walked through or hidden.";
        self.notices.extend(name.is_none().then(|| refusal.into()));
        name
    }

    pub fn toggle_flight(&mut self) -> Result<(), Failure> {
        if self.world.game.flying {
            return self.land_at(self.world.feet(), self.follower.camera.yaw);
        }
        self.end_playback()?;
        self.begin_again_if_ended();
        self.stop_recording("a route cannot fly");
        self.world.game.flying = true;
        Ok(())
    }

    /// Begins the level afresh to play a route, whose options become the session's.
    pub fn play(&mut self, options: Options, playback: Option<Playback>) -> Result<(), WorldError> {
        self.begin_as(&options)?;
        self.tuner = Tuner::new(*self.world.settings());
        self.options = options;
        self.routes.playback = playback;
        Ok(())
    }

    pub fn begin_check(&mut self, before: Option<&Checkup>) -> Result<(), Failure> {
        self.tools.checkup = Some(Checkup::begin(&self.world, self.tuned_options(), before)?);
        Ok(())
    }

    /// Begins the level again as the check played it, and plays one of its routes.
    pub fn watch(&mut self, finding: Option<usize>) -> Result<(), Failure> {
        let Some(checkup) = &self.tools.checkup else { return Ok(()) };
        let Some((options, playback)) = checkup.playback(finding) else { return Ok(()) };
        Ok(self.play(options, Some(playback))?)
    }

    /// What a click would shoot, use or kill now.
    pub fn aimed_at(&self) -> Option<(&Thing, Action)> {
        let (game, scene) = (&self.world.game, self.world.scene());
        let is_in_hand =
            self.routes.playback.is_none() && !self.tools.pointing.is_on && !game.has_ended();
        let view = self.follower.view.filter(|_| game.is_played() && is_in_hand)?;
        let ray = view.ray(self.tools.pointing.place?);
        // What stands between the camera and the figure is behind the player.
        let from = view.eye + ray * (game.eyes() - view.eye).dot(ray).max(0.0);
        let entity = game.sight(scene).aim(from, ray)?;
        Some((scene.stage.level.scenario.thing(entity)?, game.sight(scene).target(entity).ok()?.1))
    }

    pub fn fire(&mut self) -> Result<(), WorldError> {
        let entity = self.aimed_at().map(|(thing, _)| thing.entity);
        entity.map_or(Ok(()), |entity| self.take(&Cue::Fire { entity, line: 0 }))
    }

    /// Starts a new game if the level has ended, so that the body can move again.
    fn begin_again_if_ended(&mut self) {
        if self.world.game.has_ended() {
            self.world.game.begin_again(&self.world.stage.level);
        }
    }

    fn go_to_next_start(&mut self) -> Result<(), Failure> {
        let starts = &self.world.stage.level.scenario.starts;
        self.start_number = (self.start_number + 1) % starts.len();
        let start = starts[self.start_number];
        let notice = format!("Viewpoint {} of {}", self.start_number + 1, starts.len());
        self.notices.extend((!self.is_presented).then_some(notice));
        self.follower.camera.level_out();
        self.land_at(start.feet, start.yaw)?;
        let last = self.follower.view.filter(|_| self.is_presented);
        self.follower.glide = last.map(|from| Glide::new(from, &self.world));
        Ok(())
    }

    fn land_at(&mut self, feet: DVec3, yaw: f64) -> Result<(), Failure> {
        if self.world.drop_at(feet)? {
            self.arrive(yaw)
        } else {
            Err(Failure::Other("there is no room to stand near there".into()))
        }
    }

    /// Finishes a relocation. It goes through `take`, so that a recording gets the new place.
    fn arrive(&mut self, yaw: f64) -> Result<(), Failure> {
        self.world.game.flying = false;
        self.follower.camera.yaw = yaw;
        Ok(self.take(&Cue::Put(self.world.feet()))?)
    }

    /// Starts the tour at this step, counted from 1. A step past the last ends the tour. With `waits`,
    /// the tour pauses at the end of that step.
    pub fn tour_from(&mut self, step: usize, waits: bool) -> Result<(), Failure> {
        let start = self.world.stage.level.start.unwrap_or(self.world.game.start);
        let (before, step) = (self.own_settings(), step.max(1));
        self.stop_recording("the tour changes the settings");
        self.end_playback()?;
        self.routes.playback = tour::guided(start.feet, before, step, waits);
        self.world.game.flying = false;
        self.clock.paused = false;
        self.tools.replay = None;
        // What comes before that step is played at once, unseen.
        while self.routes.tour_step().is_some_and(|reached| reached < step) {
            self.tick_playback()?;
        }
        self.cut(self.follower.route_yaw());
        Ok(())
    }

    /// While a place is presented its edges are walls, unless the options say otherwise. This is
    /// called before each frame's ticks, so the walls outlast whatever else changes the settings.
    pub fn present(&mut self, is_presented: bool) -> Result<(), Failure> {
        let has_switched = std::mem::replace(&mut self.is_presented, is_presented) != is_presented;
        // A route or the tour is played under its own settings.
        let keeps_walls = is_presented && self.routes.playback.is_none();
        let usual = if is_presented { Edges::Wall } else { self.tuner.defaults.edges };
        let (edges, wanted) = (self.options.edges.unwrap_or(usual), self.world.wanted());
        if (has_switched || keeps_walls) && edges != wanted.edges {
            self.tune(Tuning::Set(Settings { edges, ..wanted }))?;
        }
        Ok(())
    }

    /// A route is played from the level's beginning, so starting a recording resets doors and lifts. The
    /// body stays where it stands.
    pub fn toggle_recording(&mut self) -> Result<(), Failure> {
        if let Some(mut recording) = self.routes.recording.take() {
            recording.flush()?;
            self.notices.push(format!("Saved {}", recording.path.display()));
            return Ok(());
        }
        let (feet, yaw) = (self.world.feet(), self.follower.camera.yaw);
        let options = self.tuned_options();
        self.begin_as(&options)?;
        self.routes.recording = Some(Recording::create(
            &output::unused_name(RouteFile::EXTENSION),
            &self.pinned_options(),
        )?);
        if feet != self.world.feet() && self.world.drop_at(feet)? {
            self.take(&Cue::Put(self.world.feet()))?;
        }
        self.cut(yaw);
        Ok(())
    }
}
