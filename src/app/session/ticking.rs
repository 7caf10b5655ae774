//! How the keys and the routes become ticks.

use glam::DVec2;

use super::clock::LONGEST_FRAME;
use super::state::Session;
use super::tuner::mode_notice;
use crate::app::camera::Camera;
use crate::app::playback::Direction;
use crate::app::replay::CaptureReplay;
use crate::app::trace::WindowTick;
use crate::error::Failure;
use crate::play::Event;
use crate::play::route::{Cue, Route, RoutePlayer};
use crate::settings::Mode;
use crate::stream::WorldError;
use crate::walk::TICK;
use crate::walk::steering::{Intent, Steering};

/// The original's rate of turn, in degrees a second.
const TURN_RATE: f64 = 220.0;

impl RoutePlayer for Session {
    type Error = WorldError;

    fn follow(&mut self, cue: &Cue) -> Result<(), WorldError> {
        if let Cue::Walk(wish) = cue {
            self.follower.swing_behind(wish);
        }
        self.take(cue)
    }

    fn has_ended(&self) -> bool {
        self.world.game.has_ended()
    }
}

impl Session {
    /// Runs the ticks that `seconds` of real time hold.
    pub fn advance(
        &mut self,
        intent: Intent,
        seconds: f64,
        ticks: &mut Vec<WindowTick>,
    ) -> Result<(), Failure> {
        let seconds = seconds.min(LONGEST_FRAME);
        if intent.walk != DVec2::ZERO {
            self.tools.replay = None;
            self.end_playback()?;
        }
        let is_classic = self.world.settings().mode == Mode::Classic;
        if is_classic && (intent.jump || intent.crouch) && !self.world.game.flying {
            self.notices.push(mode_notice(Mode::Classic).into());
        }
        self.follower.pass_time(seconds);
        self.steering.note(intent);
        // A game, a route and a recording must go just as they would with no crowd.
        let opens_to_crowd = self.crowd.size() > 0
            && !self.world.game.is_played()
            && !self.routes.must_be_repeatable();
        self.world.game.machinery.hold_doors_open = self.tools.holds_doors_open || opens_to_crowd;
        self.crowd.begin_frame();
        if !self.clock.pass(seconds, &self.world) {
            self.follower.camera.turn(intent.turn * TURN_RATE.to_radians() * seconds, 0.0);
            self.follower.camera.step(&self.world, seconds);
        }
        while self.clock.take_tick(&self.world) {
            self.tick(intent)?;
            ticks.push(self.finish_tick()?);
        }
        Ok(())
    }

    /// One tick while paused. With no key held it repeats the last wish.
    pub fn step(&mut self, intent: Intent) -> Result<Option<WindowTick>, Failure> {
        if !self.clock.paused || self.world.game.has_ended() {
            return Ok(None);
        } else if intent.walk == DVec2::ZERO && self.routes.playback.is_none() {
            self.take(&Cue::Walk(self.steering.last_wish()))?;
        } else {
            self.tick(intent)?;
        }
        Ok(Some(self.finish_tick()?))
    }

    /// Plays a whole route without stepping the camera, and then faces the way that the route last went.
    pub fn skip_through(&mut self, route: &Route) -> Result<(), WorldError> {
        route.play(self, |_| Ok::<_, WorldError>(()))?;
        let contact = self.clock.contact.take();
        self.cut(self.follower.route_yaw());
        self.clock.contact = contact;
        Ok(())
    }

    /// Every cue comes through here, so that a recording misses none.
    pub fn take(&mut self, cue: &Cue) -> Result<(), WorldError> {
        let from = self.world.feet();
        self.world.follow(cue)?;
        if matches!(cue, Cue::Walk(_)) {
            self.clock.note_tick(from, &self.world);
            self.tools.replay.take_if(|replay| !replay.advance(TICK));
        }
        self.routes.recording.iter_mut().for_each(|recording| recording.push(cue));
        match cue {
            Cue::Put(_) => self.cut(self.follower.camera.yaw),
            Cue::Walk(_) if self.world.game.event().is_some_and(|event| event != Event::Exit) => {
                self.steering = Steering::default();
                self.cut(self.world.game.facing);
            }
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self, intent: Intent) -> Result<(), Failure> {
        self.follower.camera.turn(intent.turn * TURN_RATE.to_radians() * TICK, 0.0);
        if self.tick_playback().map_err(|error| self.abandon_playback(error))? {
            return Ok(());
        }
        let Camera { yaw, pitch, .. } = self.follower.camera;
        // C takes a flier down, and should not make it crouch.
        let keys = Intent { crouch: intent.crouch && !self.world.game.flying, ..intent };
        let wish = self.steering.wish(keys, yaw, pitch, self.world.settings());
        self.take(&Cue::Walk(wish))?;
        if !self.world.game.flying {
            return Ok(());
        }
        let flown = self.steering.flight(intent, pitch, self.world.settings());
        self.world.game.put(self.world.feet() + flown);
        Ok(())
    }

    /// Takes the crowd and the camera through the tick that the body has just taken, and passes on
    /// its news. An exit ends a game, but is only announced in a walkthrough.
    pub fn finish_tick(&mut self) -> Result<WindowTick, WorldError> {
        self.crowd.tick(&mut self.world)?;
        self.notices.extend(self.world.take_notice());
        if self.world.game.has_ended() {
            self.stop_recording("the level is finished");
            self.end_playback()?;
        } else {
            self.notices.extend(self.world.exit_notice());
            self.world.game.exit = None;
        }
        let eye = self.follower.step(&self.world);
        Ok(WindowTick {
            record: self.world.record(),
            view: self.follower.camera.person,
            camera: self.routes.vantage().unwrap_or(eye).into(),
        })
    }

    /// Plays up to the next tick, and says whether there was one.
    pub(super) fn tick_playback(&mut self) -> Result<bool, WorldError> {
        while let Some(playback) = &mut self.routes.playback {
            match playback.next_direction() {
                Some(Direction::Cue(cue)) => {
                    self.follow(&cue)?;
                    if matches!(cue, Cue::Walk(_)) {
                        return Ok(true);
                    }
                }
                // The café is quick to capture, so the layers are captured at once and the caption
                // matches the scene.
                Some(Direction::Use(settings)) => {
                    self.world.retune_now(settings)?;
                    self.world.tiles.require_level()?;
                }
                Some(Direction::Crowd(size)) => {
                    if let Some(tour) = &mut playback.tour {
                        tour.crowd_before.get_or_insert(self.crowd.size());
                    }
                    self.crowd.resize(size);
                }
                Some(Direction::Face(yaw)) => {
                    self.follower.camera.level_out();
                    self.cut(yaw);
                }
                Some(Direction::Replay(is_on)) => {
                    self.tools.replay = is_on.then(|| CaptureReplay::new(&self.world));
                }
                Some(Direction::Pause) => {
                    self.clock.paused = true;
                    return Ok(true);
                }
                Some(Direction::WatchFrom(_) | Direction::Show(_) | Direction::Emphasise(_)) => {}
                None => {
                    let is_route = playback.tour.is_none();
                    self.notices.extend(is_route.then(|| format!("End of {}.", playback.name)));
                    self.end_playback()?;
                }
            }
        }
        Ok(false)
    }

    fn abandon_playback(&mut self, error: WorldError) -> Failure {
        let name = self.routes.playback.as_ref().map(|playback| playback.name.clone());
        let error = self.end_playback().err().unwrap_or(error);
        Failure::about(name.unwrap_or_default(), error)
    }
}
