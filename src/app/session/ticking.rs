//! A session's clock: keys and routes become ticks.

use glam::{DVec2, Vec3Swizzles};

use super::contact::Contact;
use super::parts::mode_notice;
use super::state::Session;
use crate::app::camera::Camera;
use crate::app::playback::Direction;
use crate::app::replay::CaptureReplay;
use crate::app::trace::WindowTick;
use crate::error::Failure;
use crate::games::machine::{Action, Thing};
use crate::geometry::{turn_between, yaw_of};
use crate::play::Event;
use crate::play::route::Cue;
use crate::settings::Mode;
use crate::stream::WorldError;
use crate::walk::TICK;
use crate::walk::steering::{Intent, Steering};

/// A longer frame than this, in seconds, slows the clock rather than pile up ticks.
pub(super) const LONGEST_FRAME: f64 = 0.5;
/// The original's rate of turn, in degrees a second.
const TURN_RATE: f64 = 220.0;
/// How fast the camera turns to where a route goes, in 1/s.
const ROUTE_TURN: f64 = 2.5;
/// It swings no faster than this, in radians a second, even where the route turns right round.
const FASTEST_SWING: f64 = 2.2;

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
        self.follower.glide.take_if(|glide| {
            glide.seconds += seconds;
            glide.is_over()
        });
        self.steering.note(intent);
        self.world.game.machinery.hold_doors_open =
            self.tools.holds_doors_open || self.opens_doors_to_crowd();
        self.crowd.begin_frame();
        if self.clock.paused || self.world.game.has_ended() {
            self.clock.lag = TICK;
            self.contact.iter_mut().for_each(|contact| contact.paused_for += seconds);
            self.follower.camera.turn(intent.turn * TURN_RATE.to_radians() * seconds, 0.0);
            self.follower.camera.step(&self.world, seconds);
            return Ok(());
        }
        self.clock.lag += seconds;
        while self.clock.lag >= TICK && !self.clock.paused && !self.world.game.has_ended() {
            self.clock.lag -= TICK;
            self.tick(intent)?;
            ticks.push(self.finish_tick()?);
        }
        self.clock.lag = self.clock.lag.min(TICK);
        Ok(())
    }

    /// One tick while paused. With no key held it repeats the last wish.
    pub fn step(&mut self, intent: Intent) -> Result<Option<WindowTick>, Failure> {
        if !self.clock.paused || self.world.game.has_ended() {
            return Ok(None);
        } else if intent.walk == DVec2::ZERO && self.playback.is_none() {
            self.take(&Cue::Walk(self.steering.last_wish()))?;
        } else {
            self.tick(intent)?;
        }
        Ok(Some(self.finish_tick()?))
    }

    /// Takes one cue of a route, with the camera swinging round behind the body.
    pub fn follow_route(&mut self, cue: &Cue) -> Result<(), WorldError> {
        self.head_for(cue);
        self.take(cue)?;
        if matches!(cue, Cue::Walk(_)) {
            self.finish_tick()?;
        }
        Ok(())
    }

    /// Takes a whole route with no camera, and then faces the way that it last went.
    pub fn skip_through(&mut self, cues: impl Iterator<Item = Cue>) -> Result<(), WorldError> {
        for cue in cues {
            self.head_for(&cue);
            self.take(&cue)?;
            if self.world.game.has_ended() {
                break;
            }
        }
        let contact = self.contact.take();
        self.cut(self.follower.route_yaw.unwrap_or(self.follower.camera.yaw));
        self.contact = contact;
        Ok(())
    }

    /// Every cue comes through here, so that a recording misses none.
    pub fn take(&mut self, cue: &Cue) -> Result<(), WorldError> {
        let from = self.world.feet();
        self.world.follow(cue)?;
        if matches!(cue, Cue::Walk(_)) {
            self.clock.last_feet = from;
            self.clock.undrawn += TICK;
            self.contact = Contact::after(self.contact.take(), from, &self.world);
            self.tools.replay.take_if(|replay| !replay.advance(TICK));
        }
        self.recording.iter_mut().for_each(|recording| recording.push(cue));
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

    /// A game, a route and a recording must go just as they would with no crowd.
    fn opens_doors_to_crowd(&self) -> bool {
        let plays_route = self.playback.as_ref().is_some_and(|playback| playback.before.is_none());
        self.crowd.size() > 0
            && !self.world.game.is_played()
            && !plays_route
            && self.recording.is_none()
    }

    fn finish_tick(&mut self) -> Result<WindowTick, WorldError> {
        self.crowd.tick(&mut self.world)?;
        self.hear_of_game()?;
        let camera = &mut self.follower.camera;
        let eye = camera.step(&self.world, TICK);
        let eye = self.follower.glide.as_ref().map_or(eye, |glide| glide.eye(eye));
        let vantage = self.playback.as_ref().and_then(|playback| playback.vantage);
        Ok(WindowTick {
            record: self.world.record(),
            view: camera.person,
            camera: vantage.unwrap_or(eye).into(),
        })
    }

    /// Plays up to the next tick, and says whether there was one.
    pub(super) fn tick_playback(&mut self) -> Result<bool, WorldError> {
        while let Some(playback) = &mut self.playback {
            match playback.next_direction() {
                Some(Direction::Cue(cue)) => {
                    self.head_for(&cue);
                    self.take(&cue)?;
                    if matches!(cue, Cue::Walk(_)) {
                        return Ok(true);
                    }
                }
                // The café is captured so soon that the tour need not wait with a stale caption.
                Some(Direction::Use(settings)) => {
                    self.world.retune_now(settings)?;
                    self.world.tiles.require_level()?;
                }
                Some(Direction::Crowd(size)) => {
                    playback.crowd_before.get_or_insert(self.crowd.size());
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
                    let is_route = playback.before.is_none();
                    self.notices.extend(is_route.then(|| format!("End of {}.", playback.name)));
                    self.end_playback()?;
                }
            }
        }
        Ok(false)
    }

    fn abandon_playback(&mut self, error: WorldError) -> Failure {
        let name = self.playback.as_ref().map(|playback| playback.name.clone());
        let error = self.end_playback().err().unwrap_or(error);
        Failure::about(name.unwrap_or_default(), error)
    }

    fn head_for(&mut self, cue: &Cue) {
        let Cue::Walk(wish) = cue else { return };
        let velocity = Some(DVec2::from(wish.velocity)).filter(|&wished| wished != DVec2::ZERO);
        self.follower.route_yaw =
            velocity.map(|wished| yaw_of(wished.extend(0.0).xzy())).or(self.follower.route_yaw);
        let camera = &mut self.follower.camera;
        let turn = self.follower.route_yaw.map_or(0.0, |yaw| turn_between(camera.yaw, yaw));
        camera.turn((turn * ROUTE_TURN).clamp(-FASTEST_SWING, FASTEST_SWING) * TICK, 0.0);
    }
}

impl Session {
    /// What a click would shoot, use or kill now.
    pub fn aimed_at(&self) -> Option<(&Thing, Action)> {
        let (game, scene) = (&self.world.game, self.world.scene());
        let is_in_hand = self.playback.is_none() && !self.tools.pointing.is_on && !game.has_ended();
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

    /// Passes on what the last tick has to tell. An exit ends a game, and is only a sign in a walkthrough.
    pub(super) fn hear_of_game(&mut self) -> Result<(), WorldError> {
        self.notices.extend(self.world.take_notice());
        if self.world.game.has_ended() {
            self.stop_recording("the level is finished");
            return self.end_playback();
        }
        self.notices.extend(self.world.exit_notice());
        self.world.game.exit = None;
        Ok(())
    }

    /// A body that is moved after the level has ended is in a new game.
    pub(super) fn begin_again_if_ended(&mut self) {
        if self.world.game.has_ended() {
            self.world.game.begin_again(&self.world.stage.level);
        }
    }
}
