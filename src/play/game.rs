//! One tick of the whole: movers, the walker and triggers.

use glam::{DVec2, DVec3};

use super::machinery::{Machinery, News};
use super::nearby::Workspace;
use super::scene::{MissingTile, Scene};
use super::vitals::Vitals;
use crate::games::machine::Kind;
use crate::geometry::{Bounds, Pose};
use crate::level::Level;
use crate::settings::{Rules, Settings, SettingsError};
use crate::walk::body::{LEAST_PUSH, Motion};
use crate::walk::collider::Collider;
use crate::walk::controller::Controller;
use crate::walk::wish::MAX_SPEED;
use crate::walk::{TICK, Walker, Wish};

/// The cells around the body that a tick may look at, beyond its own width.
const MARGIN_CELLS: f64 = 10.0;

/// Where a tick sends the body.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub pose: Pose,
    pub event: Event,
    pub velocity: DVec3,
}

/// A body, and the state of the level's machines. It is cheap to clone, and steps without OpenGL.
pub struct Game {
    pub walker: Walker,
    pub start: Pose,
    /// The body passes through everything, and only `put` moves it.
    pub flying: bool,
    /// The heading that the last respawn or teleporter gave the body.
    pub facing: f64,
    /// The exit that the body has touched, until someone takes it.
    pub exit: Option<usize>,
    /// For searching outwards from an exit.
    pub ignores_exits: bool,
    pub(super) machinery: Machinery,
    pub(super) vitals: Vitals,
    /// The level velocity of the wind that the body is in, in m/s.
    pub(super) wind: DVec2,
    /// The tick of the level on which an exit ended it.
    pub(super) ended_on: Option<u32>,
    /// It waits here while tiles are missing there.
    pub(super) arrival: Option<Arrival>,
    ticks: u64,
    wish: Wish,
    /// Jump has been held since the body last jumped.
    is_jump_held: bool,
    event: Option<Event>,
}

impl Clone for Game {
    fn clone(&self) -> Self {
        Self { machinery: self.machinery.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut machinery = std::mem::take(&mut self.machinery);
        machinery.clone_from(&source.machinery);
        *self = Self { machinery, ..*source };
    }
}

impl Game {
    /// Every machine as the level begins, and the body at `start`.
    pub fn new(scene: &Scene, settings: &Settings, start: Pose) -> Result<Self, SettingsError> {
        Ok(Self {
            walker: Walker::new(settings, start.feet.into())?,
            start,
            flying: false,
            facing: start.yaw,
            exit: None,
            ignores_exits: false,
            machinery: Machinery::new(&scene.stage.level, settings.rules),
            vitals: Vitals::default(),
            wind: DVec2::ZERO,
            ended_on: None,
            arrival: None,
            ticks: 0,
            wish: Wish::default(),
            is_jump_held: false,
            event: None,
        })
    }

    /// Advances by one tick. If a tile is missing, supply it and call this again with the same wish.
    #[inline]
    pub fn tick(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        wish: Wish,
    ) -> Result<(), MissingTile> {
        if self.arrival.is_none() {
            let needed = self.needed_for(scene, wish);
            self.prepare(scene, work, needed)?;
            self.advance(scene, work, wish, needed);
        }
        if let Some(Arrival { pose, event, velocity }) = self.arrival {
            let feet = self.room_near(scene, work, pose.feet)?;
            self.put(feet.unwrap_or(pose.feet));
            self.walker.motion.launch(velocity);
            self.facing = pose.yaw;
            self.event = self.event.or(Some(event));
            self.arrival = None;
        }
        Ok(())
    }

    /// Puts every machine, and the player's health and keys, as the level begins. The body stays.
    pub fn begin_again(&mut self, level: &Level) {
        self.machinery.begin(level);
        self.vitals = Vitals::default();
        self.wind = DVec2::ZERO;
        self.exit = None;
        self.ended_on = None;
    }

    /// Whether the game's rules are in force, and not the walkthrough's.
    #[inline]
    pub fn is_played(&self) -> bool {
        self.machinery.rules == Rules::Game
    }

    pub fn record(&self, scene: &Scene) -> Record {
        let Settings { krug_w, spacing, .. } = *self.settings();
        Record {
            tick: self.ticks,
            pos: self.feet().into(),
            grounded: self.motion().grounded,
            layer: self.layer(scene),
            krug_w,
            spacing,
            health: self.health(),
            event: self.event,
        }
    }

    #[inline]
    pub fn feet(&self) -> DVec3 {
        self.walker.motion.feet
    }

    #[inline]
    pub fn motion(&self) -> &Motion {
        &self.walker.motion
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        self.walker.settings()
    }

    /// What moved the body in the last tick, if it was not walked.
    pub fn event(&self) -> Option<Event> {
        self.event
    }

    /// The current layer.
    pub fn layer(&self, scene: &Scene) -> usize {
        scene.level().find_good_layer(self.feet().y + self.settings().step)
    }

    /// The movement that was wished for in the last tick, in metres.
    pub fn wished(&self) -> DVec2 {
        DVec2::from(self.wish.velocity) * TICK
    }

    /// What walls added to it.
    pub fn push(&self) -> DVec2 {
        Some(self.motion().push).filter(|push| push.length() > LEAST_PUSH).unwrap_or_default()
    }

    pub fn hold_doors_open(&mut self, hold: bool) {
        self.machinery.hold_doors_open = hold;
    }

    /// Makes sure that everything in `needed` can be collided with.
    #[inline]
    pub fn prepare(
        &self,
        scene: &Scene,
        work: &mut Workspace,
        needed: Bounds,
    ) -> Result<(), MissingTile> {
        work.cover(scene, needed)?;
        self.find_near_parts(scene, work, needed);
        Ok(())
    }

    /// The body's controller, among the parts that `prepare` last found.
    #[inline]
    pub fn controller<'a>(
        &'a mut self,
        scene: &'a Scene,
        work: &'a mut Workspace,
    ) -> Controller<'a> {
        let (around, scratch) = work.surroundings(scene);
        self.walker.controller(around, scratch).0
    }

    /// Its collider alone.
    pub fn collider<'a>(&'a mut self, scene: &'a Scene, work: &'a mut Workspace) -> Collider<'a> {
        self.controller(scene, work).collider
    }

    /// All that a body at `feet` may look at or slip into, while it moves by `travel` metres.
    #[inline]
    pub fn space_around(&self, feet: DVec3, travel: DVec3) -> Bounds {
        let margin = self.settings().width() + MARGIN_CELLS * self.settings().cell;
        self.touch_box(feet).grown(travel + margin)
    }

    #[inline]
    fn needed_for(&self, scene: &Scene, wish: Wish) -> Bounds {
        let Motion { feet, rise, carried, .. } = *self.motion();
        let wished = DVec2::from(wish.velocity).abs().min(DVec2::splat(MAX_SPEED));
        let speed = (wished + carried.abs() + self.wind.abs()).max_element();
        let velocity = DVec3::new(speed, rise.abs(), speed) + scene.stage.top_speed;
        self.space_around(feet, velocity * TICK)
    }

    #[inline]
    fn advance(&mut self, scene: &Scene, work: &mut Workspace, wish: Wish, needed: Bounds) {
        self.ticks += 1;
        self.wish = wish;
        self.event = None;
        let (level, from) = (&scene.stage.level, self.feet());
        self.move_movers(scene, work, needed);
        let fired_from_afar = self.machinery.fired_from_afar.take();
        if self.flying {
            return;
        }
        self.walker.motion.medium = self.medium(level, work);
        let wish = self.without_held_jump(wish);
        let (around, scratch) = work.surroundings(scene);
        let rise = self.walker.motion.rise;
        self.walker.tick_in(around, scratch, wish);
        self.set_off(scene, work, from);
        match fired_from_afar.map(|number| (number, &level.machines[number].kind)) {
            Some((exit, Kind::Exit { .. })) => self.leave_by(exit),
            Some((_, &Kind::Hurt { damage, pierces, .. })) if self.is_played() => {
                self.vitals.harm(damage, pierces, "by a trigger")
            }
            Some((_, &Kind::JumpPad { throw, .. })) => self.throw(throw),
            Some((teleporter, _)) => self.teleport(&level.machines, teleporter),
            None => {}
        }
        if self.arrival.is_none() && self.feet().y < scene.stage.bottom {
            self.send_to_start(Event::Respawn);
        }
        if self.is_played() && !self.has_ended() {
            self.suffer(level, from.y, rise);
        }
    }

    /// In the games, jump must be let go before it works again.
    #[inline]
    fn without_held_jump(&mut self, wish: Wish) -> Wish {
        let can_jump = wish.jump
            && self.motion().grounded
            && self.settings().game().is_some()
            && self.walker.water_level() < 2;
        let is_ignored = can_jump && self.is_jump_held;
        self.is_jump_held = can_jump || (wish.jump && self.is_jump_held);
        wish.jumping(wish.jump && !is_ignored)
    }

    pub(super) fn leave_by(&mut self, exit: usize) {
        if self.has_ended() || self.ignores_exits {
            return;
        }
        self.exit = Some(exit);
        if self.is_played() {
            self.ended_on = Some(self.machinery.now());
            self.event = Some(Event::Exit);
        }
    }

    /// What liquids and falls do in this tick, and what comes of all its damage. The body began it
    /// at `height`, going up at `rise`.
    #[inline]
    fn suffer(&mut self, level: &Level, height: f64, rise: f64) {
        let medium = self.motion().medium;
        let depth = match self.settings().game() {
            Some(_) => self.walker.water_level(),
            None => {
                let marks = [0.0, self.walker.height() / 2.0, self.walker.eyes()];
                marks.iter().filter(|&&mark| medium.submerged > mark).count() as u8
            }
        };
        self.vitals.endure(level.scenario.engine, medium.liquid, depth);
        self.vitals.feel_landing(&self.walker, height, rise, depth);
        if self.vitals.health <= 0.0 {
            self.machinery.news = Some(News::Died(self.vitals.last_harm));
            self.begin_again(level);
            self.send_to_start(Event::Death);
        }
    }

    fn send_to_start(&mut self, event: Event) {
        self.arrival = Some(Arrival { pose: self.start, event, velocity: DVec3::ZERO });
    }
}

/// Why the body was moved rather than walked, or why the level has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Respawn,
    Teleport,
    Exit,
    /// The level has begun again.
    Death,
}

/// One line of the trace.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Record {
    pub tick: u64,
    pub pos: [f64; 3],
    pub grounded: bool,
    pub layer: usize,
    pub krug_w: u32,
    pub spacing: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
}
