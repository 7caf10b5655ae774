//! One open level in the window: its world, its picture, and the clock that ticks it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::input::Intent;
use super::loader::Prepared;
use super::reach_overlay::ReachOverlay;
use super::replay::Replay;
use super::tour::{Item, Tour};
use super::{Failure, Options};
use crate::geometry::{turn_between, yaw_of};
use crate::gl::Gl;
use crate::play::Record;
use crate::play::route::Cue;
use crate::render::camera::Camera;
use crate::render::light::{self, Lightmap};
use crate::render::scene::Scene;
use crate::render::{Follower, Frame, marks};
use crate::settings::Settings;
use crate::stream::{Streamer, World, WorldError};
use crate::walk::steering::Steering;
use crate::walk::{TICK, Wish};

/// A longer frame than this, in seconds, slows the clock rather than pile up ticks.
const LONGEST_FRAME: f64 = 0.5;
/// The original's rate of turn, in degrees a second.
const TURN_RATE: f64 = 220.0;
/// How fast the tour's camera turns to where the body goes, in 1/s.
const TOUR_TURN: f64 = 2.5;

pub struct Session {
    pub options: Options,
    pub world: World,
    pub scene: Scene,
    pub follower: Follower,
    /// The settings that the level opened with.
    pub defaults: Settings,
    pub paused: bool,
    pub tour: Option<Tour>,
    pub replay: Option<Replay>,
    pub reach: Option<ReachOverlay>,
    /// The time that no tick has accounted for yet, and where the feet were a tick ago.
    lag: f64,
    last_feet: DVec3,
    steering: Steering,
    /// The heading that a route last walked in.
    route_yaw: Option<f64>,
    /// The bake goes on for as long as this is held.
    lighting: Option<(Receiver<Lightmap>, Arc<()>)>,
}

impl Session {
    pub fn new(
        gl: &Gl,
        options: Options,
        tiles: Streamer,
        prepared: Prepared,
    ) -> Result<Self, Failure> {
        let world = options.world(tiles)?;
        Ok(Self {
            options,
            scene: Scene::new(gl, prepared.scenery, prepared.batches)?,
            follower: Follower::new(&world),
            defaults: *world.settings(),
            paused: false,
            tour: None,
            replay: None,
            reach: None,
            lag: 0.0,
            last_feet: world.feet(),
            steering: Steering::default(),
            route_yaw: None,
            lighting: None,
            world,
        })
    }

    /// Bakes the light on other threads, leaving a core for the window.
    pub fn light_in_background(&mut self) {
        let (scenery, (sender, receiver), interest) =
            (self.scene.scenery.clone(), channel(), Arc::new(()));
        let wanted = Arc::downgrade(&interest);
        let threads = (light::cores() - 1).max(1);
        std::thread::spawn(move || {
            light::bake(
                &scenery,
                threads,
                || wanted.strong_count() > 0,
                |lightmap| _ = sender.send(lightmap),
            )
        });
        self.lighting = Some((receiver, interest));
    }

    pub fn light_now(&mut self) -> Result<(), Failure> {
        let mut finished = None;
        light::bake(
            &self.scene.scenery,
            light::cores(),
            || true,
            |lightmap| finished = Some(lightmap),
        );
        Ok(finished.map_or(Ok(()), |lightmap| self.scene.set_lightmap(lightmap))?)
    }

    /// Whether light is being baked, layers recaptured or reach flooded.
    pub fn is_busy(&self) -> bool {
        let baking =
            self.lighting.as_ref().is_some_and(|(_, interest)| Arc::weak_count(interest) > 0);
        baking
            || self.world.recapture().is_some()
            || self.reach.as_ref().is_some_and(|reach| !reach.finished)
    }

    pub fn take_light(&mut self) -> Result<(), Failure> {
        let arrived = self.lighting.as_ref().and_then(|(receiver, _)| receiver.try_iter().last());
        Ok(arrived.map_or(Ok(()), |lightmap| self.scene.set_lightmap(lightmap))?)
    }

    /// Takes up the body, the camera and the changed settings of the same level before it was saved again.
    pub fn continue_from(&mut self, old: &Self) -> Result<(), WorldError> {
        let (level, before) = (&self.world.stage.level, &old.world.stage.level);
        if (level.scale, level.up) == (before.scale, before.up) {
            self.world.game.flying = old.world.game.flying;
            self.world.drop_at(old.world.feet())?;
            self.follower.camera = old.follower.camera.clone();
            self.cut(old.follower.camera.yaw);
        }
        self.reach = old.reach.as_ref().map(|_| ReachOverlay::new(&self.world)).transpose()?;
        match old.world.wanted() == old.defaults {
            true => Ok(()),
            false => self.world.retune(old.world.wanted()),
        }
    }

    /// After the body was put somewhere else: nothing is drawn between there and here.
    pub fn cut(&mut self, yaw: f64) {
        (self.last_feet, self.route_yaw) = (self.world.feet(), None);
        self.follower.cut(&self.world, yaw);
    }

    /// Runs the ticks that `seconds` of real time hold.
    pub fn advance(
        &mut self,
        intent: Intent,
        seconds: f64,
        mut record: impl FnMut(Record),
    ) -> Result<(), WorldError> {
        let seconds = seconds.min(LONGEST_FRAME);
        if intent.walk != DVec2::ZERO {
            self.replay = None;
            self.end_tour()?;
        }
        self.replay.take_if(|replay| !replay.advance(seconds));
        self.steering.note(intent);
        if self.paused {
            self.follower.camera.turn(intent.turn * TURN_RATE.to_radians() * seconds, 0.0);
            return Ok(());
        }
        self.lag += seconds;
        while self.lag >= TICK {
            self.lag -= TICK;
            self.tick(intent)?;
            record(self.world.record());
        }
        Ok(())
    }

    /// One tick while paused. With no key held it repeats the last wish.
    pub fn step(&mut self, intent: Intent) -> Result<Record, WorldError> {
        match intent.walk == DVec2::ZERO && self.tour.is_none() {
            true => self.tick_with(self.steering.last_wish())?,
            false => self.tick(intent)?,
        }
        self.lag = TICK;
        Ok(self.world.record())
    }

    /// Takes one cue of a route, with the camera swinging round behind the body.
    pub fn follow_route(&mut self, cue: Cue) -> Result<(), WorldError> {
        match cue {
            Cue::Walk(wish) => {
                self.route_yaw = Some(DVec2::from(wish.velocity))
                    .filter(|&velocity| velocity != DVec2::ZERO)
                    .map(|velocity| yaw_of(velocity.extend(0.0).xzy()))
                    .or(self.route_yaw);
                let camera = &mut self.follower.camera;
                camera.turn(
                    self.route_yaw.map_or(0.0, |yaw| turn_between(camera.yaw, yaw))
                        * TOUR_TURN
                        * TICK,
                    0.0,
                );
                self.tick_with(wish)?;
            }
            Cue::Put(feet) => {
                self.world.game.put(feet);
                self.cut(self.follower.camera.yaw);
            }
            cue => self.world.follow(&cue)?,
        }
        Ok(())
    }

    /// Turns the camera and the figure at once to where the route last went.
    pub fn face_last_wish(&mut self) {
        self.cut(self.route_yaw.unwrap_or(self.follower.camera.yaw));
    }

    pub fn end_tour(&mut self) -> Result<(), WorldError> {
        self.tour.take().map_or(Ok(()), |tour| self.world.retune(tour.before))
    }

    /// The picture for now, `seconds` after the last.
    pub fn frame(&mut self, size: UVec2, seconds: f64, overlay: bool) -> Frame {
        if let Some(frame) = self.replay.as_ref().and_then(|replay| replay.frame(&self.world, size))
        {
            return frame;
        }
        let share = self.lag / TICK;
        let feet = self.last_feet.lerp(self.world.feet(), share);
        let mut frame =
            self.follower.frame(&self.world, &self.scene, feet, size, seconds.min(LONGEST_FRAME));
        match &self.reach {
            Some(reach) => marks::reach(&reach.findings(), &mut frame.marks),
            None if overlay => marks::layer(&self.world, feet, &mut frame.marks),
            None => {}
        }
        frame
    }

    fn tick(&mut self, intent: Intent) -> Result<(), WorldError> {
        self.follower.camera.turn(intent.turn * TURN_RATE.to_radians() * TICK, 0.0);
        if self.tick_tour()? {
            return Ok(());
        }
        let Camera { yaw, pitch, .. } = self.follower.camera;
        let wish = self.steering.wish(intent, yaw, pitch, self.world.settings());
        self.tick_with(wish)?;
        if self.world.game.flying {
            let flown = self.steering.flight(intent, pitch, self.world.settings());
            self.world.game.put(self.world.feet() + flown);
        }
        Ok(())
    }

    fn tick_with(&mut self, wish: Wish) -> Result<(), WorldError> {
        self.last_feet = self.world.feet();
        self.world.tick(wish)?;
        if self.world.record().event.is_some() {
            self.steering = Steering::default();
            self.cut(self.world.game.facing);
        }
        Ok(())
    }

    /// Plays the tour up to its next tick, and says whether there was one.
    fn tick_tour(&mut self) -> Result<bool, WorldError> {
        while let Some(tour) = &mut self.tour {
            let waiting = self.world.recapture().map(|_| Item::Cue(Cue::Walk(Wish::default())));
            match waiting.or_else(|| tour.next_item()) {
                Some(Item::Cue(Cue::Say(caption))) => tour.caption = caption,
                Some(Item::Cue(cue @ Cue::Put(_))) => {
                    self.follower.camera.yaw = 0.0;
                    self.follow_route(cue)?;
                }
                Some(Item::Cue(cue)) => return self.follow_route(cue).map(|()| true),
                Some(Item::Use(settings)) => self.world.retune(settings)?,
                None => self.end_tour()?,
            }
        }
        Ok(false)
    }
}
