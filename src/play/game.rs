//! A game in progress, and the order of a tick: the movers, the body, what the body touches, and harm.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::machinery::{LastingState, Machinery, News};
use super::medium::medium_of;
use super::movers::{Rider, move_movers};
use super::nearby::Workspace;
use super::record::{Event, Record};
use super::scene::{MissingTile, Scene};
use super::sight::{Refusal, Sight};
use super::touch::{Touch, Toucher, arc_to};
use super::vitals::Vitals;
use crate::games::machine::{Action, Kind, Pickup, Throw};
use crate::geometry::{Bounds, Pose, heading};
use crate::level::Level;
use crate::settings::{Engine, Rules, Settings, SettingsError};
use crate::walk::body::{LEAST_PUSH, Motion};
use crate::walk::collider::Collider;
use crate::walk::controller::Controller;
use crate::walk::part::Part;
use crate::walk::{TICK, Walker, Wish};

/// Where a tick sends the body.
#[derive(Clone, Copy)]
struct Arrival {
    pose: Pose,
    event: Event,
    velocity: DVec3,
}

/// A body, and the state of the level's machines. It is cheap to clone, and steps without OpenGL.
pub struct Game {
    pub walker: Walker,
    pub start: Pose,
    /// The body passes through everything, and only `put` moves it.
    pub flying: bool,
    /// The heading that the last respawn or teleporter gave the body.
    pub facing: f64,
    /// The exit that the body has touched. The caller clears this field once it has told the player.
    pub exit: Option<usize>,
    /// Exits do nothing. A search that starts at an exit sets this.
    pub ignores_exits: bool,
    pub machinery: Machinery,
    vitals: Vitals,
    /// The level velocity of the wind that the body is in, in m/s.
    wind: DVec2,
    /// The tick on which an exit ended the level, counted from the level's beginning.
    ended_on: Option<u32>,
    /// A teleport or a respawn that is waiting for the tiles at its destination.
    arrival: Option<Arrival>,
    ticks: u64,
    wish: Wish,
    /// The jump key has not been let go since the body last jumped.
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
    /// A game at the level's beginning, with the body at `start`.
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

    /// Resets the machines, and the player's health and keys, to the level's beginning. The body stays.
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
        Record::new(self.ticks, &self.walker, scene.level(), self.health(), self.event)
    }

    /// `None` in a walkthrough, where nothing hurts.
    pub fn vitals(&self) -> Option<&Vitals> {
        self.is_played().then_some(&self.vitals)
    }

    pub fn health(&self) -> Option<i32> {
        self.vitals().map(Vitals::shown_health)
    }

    /// Gives the player the health and the air that the level begins with.
    pub fn heal(&mut self) {
        self.vitals.heal();
    }

    pub fn progress(&self, scene: &Scene) -> LastingState {
        self.machinery.progress(&scene.stage.level.machines, scene.stage.matters())
    }

    /// Whether an exit has been reached under game rules.
    pub fn has_ended(&self) -> bool {
        self.ended_on.is_some()
    }

    /// What to say if the body has touched an exit.
    pub fn exit_notice(&self, level: &Level) -> Option<String> {
        let to = match &level.machines[self.exit?].kind {
            Kind::Exit { next_level, .. } if !next_level.is_empty() => format!(" to {next_level}"),
            _ => String::new(),
        };
        let Some(ticks) = self.ended_on else {
            return Some(format!("You have reached the exit{to}."));
        };
        let (seconds, found) = ((f64::from(ticks) * TICK) as u32, self.machinery.secrets);
        let secrets = level.machines.iter().filter(|machine| machine.is_secret).count();
        let time = format!("{}:{:02}", seconds / 60, seconds % 60);
        Some(format!("You have reached the exit{to} in {time}, with {found} of {secrets} secrets."))
    }

    /// Shoots, uses or kills an entity, numbered as in the file. This takes no tick.
    pub fn fire(&mut self, scene: &Scene, entity: usize) -> Result<Action, Refusal> {
        let (number, action) = self.sight(scene).target(entity)?;
        let machines = &scene.stage.level.machines;
        match action {
            Action::Kill => self.machinery.consume(machines, number),
            Action::Shoot | Action::Use => self.machinery.fire(machines, number),
        }
        Ok(action)
    }

    pub fn sight<'a>(&'a self, scene: &'a Scene) -> Sight<'a> {
        Sight { stage: &scene.stage, machinery: &self.machinery, walker: &self.walker }
    }

    pub fn eyes(&self) -> DVec3 {
        self.walker.eye_position()
    }

    #[inline]
    pub fn touch_box(&self, feet: DVec3) -> Bounds {
        self.walker.touch_box(feet)
    }

    /// The machines that the box `body` touches, by number. The box must lie in the prepared space.
    pub fn touches<'a>(
        &'a self,
        scene: &'a Scene,
        work: &'a Workspace,
        body: Bounds,
    ) -> impl Iterator<Item = (usize, Touch)> + 'a {
        let toucher = self.toucher(&scene.stage.level);
        let near =
            work.machines.iter().filter(move |&&number| scene.stage.reaches[number].touches(body));
        near.filter_map(move |&number| Some((number, toucher.touch(number, body)?)))
    }

    /// The movers near the body that were last listed in `work`.
    pub fn nearby_parts<'a>(
        &'a self,
        level: &'a Level,
        work: &'a Workspace,
    ) -> impl Iterator<Item = (Bounds, Part)> + 'a {
        work.machines.iter().filter_map(|&number| self.machinery.boxed_part(level, number))
    }

    pub fn rider<'a>(&'a mut self, scene: &'a Scene, work: &'a mut Workspace) -> Rider<'a> {
        let Self { walker, vitals, flying, .. } = self;
        Rider { walker, vitals, is_flying: *flying, scene, work }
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

    /// What happened in the last tick, other than walking.
    pub fn event(&self) -> Option<Event> {
        self.event
    }

    /// The movement that was wished for in the last tick, in metres.
    pub fn wished(&self) -> DVec2 {
        DVec2::from(self.wish.velocity) * TICK
    }

    /// What walls added to the wished movement, in metres.
    pub fn push(&self) -> DVec2 {
        Some(self.motion().push).filter(|push| push.length() > LEAST_PUSH).unwrap_or_default()
    }

    /// Makes sure that everything in `needed` can be collided with.
    #[inline]
    pub fn prepare(
        &self,
        scene: &Scene,
        work: &mut Workspace,
        needed: Bounds,
    ) -> Result<(), MissingTile> {
        work.make_ready(scene, needed)?;
        work.find_parts(scene, &self.machinery, needed);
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

    /// The body's collider, among the same parts.
    pub fn collider<'a>(&'a mut self, scene: &'a Scene, work: &'a mut Workspace) -> Collider<'a> {
        self.controller(scene, work).collider
    }

    #[inline]
    fn needed_for(&self, scene: &Scene, wish: Wish) -> Bounds {
        let wind = DVec3::splat(self.wind.abs().max_element()).with_y(0.0);
        let speeds = self.walker.top_speeds(wish) + wind + scene.stage.top_speed;
        self.walker.space_around(self.feet(), speeds * TICK)
    }

    #[inline]
    fn advance(&mut self, scene: &Scene, work: &mut Workspace, wish: Wish, needed: Bounds) {
        self.ticks += 1;
        self.wish = wish;
        self.event = None;
        let (level, from) = (&scene.stage.level, self.feet());
        let Self { walker, vitals, machinery, flying, .. } = self;
        if move_movers(machinery, &mut Rider { walker, vitals, is_flying: *flying, scene, work }) {
            work.find_parts(scene, machinery, needed);
        }
        let fired_from_afar = self.machinery.fired_from_afar.take();
        if self.flying {
            return;
        }
        self.walker.motion.medium = medium_of(&self.walker, &self.machinery, level, work);
        let wish = self.without_held_jump(wish);
        let rise = self.walker.motion.rise;
        self.walker.tick_among(scene.layer_set(), &work.parts, &mut work.scratch, wish);
        self.apply_touches(scene, work, from);
        match fired_from_afar.map(|number| (number, &level.machines[number].kind)) {
            Some((exit, _)) if level.machines[exit].lets_leave(self.touch_box(self.feet())) => {
                self.leave_by(exit)
            }
            Some((_, &Kind::Hurt { damage, pierces, .. })) if self.is_played() => {
                self.vitals.harm(damage, pierces, "by a trigger")
            }
            Some((_, &Kind::JumpPad { throw, .. })) => self.throw(throw),
            Some((teleporter, Kind::Teleporter { .. })) => self.teleport(level, teleporter),
            _ => {}
        }
        if self.arrival.is_none() && self.feet().y < scene.stage.bottom {
            self.send_to_start(Event::Respawn);
        }
        if self.is_played() && !self.has_ended() {
            self.vitals.suffer(&self.walker, level.scenario.engine, from.y, rise);
            if self.vitals.health <= 0.0 {
                self.machinery.news = Some(News::Died(self.vitals.last_harm));
                self.begin_again(level);
                self.send_to_start(Event::Death);
            }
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

    #[inline]
    fn toucher<'a>(&'a self, level: &'a Level) -> Toucher<'a> {
        Toucher { level, machinery: &self.machinery, walker: &self.walker }
    }

    /// Applies everything that the body touched on its way from `from`.
    #[inline]
    fn apply_touches(&mut self, scene: &Scene, work: &mut Workspace, from: DVec3) {
        if work.machines.is_empty() && self.wind == DVec2::ZERO {
            return;
        }
        let body = self.touch_box(from).union(self.touch_box(self.feet()));
        let mut wind = DVec3::ZERO;
        for &number in &work.machines {
            if !scene.stage.reaches[number].touches(body) {
                continue;
            }
            match self.toucher(&scene.stage.level).touch_on_way(number, from, body) {
                Some(Touch::Wind(velocity)) => wind += velocity,
                Some(Touch::Exit) if self.is_still_arriving(scene, number, from) => {}
                Some(touch) => self.apply_touch(scene, number, touch),
                None => {}
            }
        }
        self.apply_wind(scene, work, wind);
    }

    /// Half-Life's player comes in by a transition, so a start may lie inside the exit that leads back.
    /// Such an exit acts only on a body that has stepped out of it and comes in again.
    #[cold]
    fn is_still_arriving(&self, scene: &Scene, exit: usize, from: DVec3) -> bool {
        let level = &scene.stage.level;
        let is_inside = |feet| self.toucher(level).touch(exit, self.touch_box(feet)).is_some();
        level.scenario.engine == Engine::HalfLife && is_inside(self.start.feet) && is_inside(from)
    }

    /// Throws the body as a jump pad does when another machine fires the pad.
    fn throw(&mut self, throw: Throw) {
        let velocity = match throw {
            Throw::Arc(peak) => arc_to(peak, self.settings().gravity),
            Throw::Velocity(velocity) | Throw::Kick(velocity) | Throw::Wind(velocity) => {
                Some(velocity)
            }
        };
        velocity.into_iter().for_each(|velocity| self.walker.motion.launch(velocity));
    }

    /// Sends the body to where a teleporter leads.
    fn teleport(&mut self, level: &Level, number: usize) {
        let machines = &level.machines;
        let Kind::Teleporter { to, speed, moving_destination: moving, .. } = machines[number].kind
        else {
            return;
        };
        let to = self.toucher(level).destination(to, moving);
        let speed = if self.settings().game().is_some() { speed } else { 0.0 };
        self.machinery.fire_targets(machines, number);
        self.arrival =
            Some(Arrival { pose: to, event: Event::Teleport, velocity: heading(to.yaw) * speed });
        if let Some(victim) = moving.and_then(|moving| moving.victim)
            && machines[victim].reach().touches(self.touch_box(to.feet))
        {
            self.leave_by(victim);
        }
    }

    fn apply_touch(&mut self, scene: &Scene, number: usize, touch: Touch) {
        let machines = &scene.stage.level.machines;
        let motion = &mut self.walker.motion;
        match (touch, &machines[number].kind) {
            (Touch::Approach, Kind::Mover(mover)) => {
                self.machinery.approach(machines, number, mover)
            }
            (Touch::Knock, Kind::Mover(door)) => self.machinery.knock(machines, number, door),
            (Touch::Fire, _) => self.machinery.fire(machines, number),
            (Touch::Teleport { gated, .. }, _) if !gated || self.machinery.is_gate_open(number) => {
                self.teleport(&scene.stage.level, number)
            }
            (Touch::Launch(velocity), _) => motion.launch(velocity),
            (Touch::Kick(kick), _) => {
                motion.launch(motion.carried.extend(motion.rise).xzy() + kick)
            }
            (Touch::Hurt, &Kind::Hurt { damage, interval, pierces, .. })
                if self.machinery.take_turn(number, interval) =>
            {
                self.vitals.harm(damage, pierces, "in a trigger_hurt")
            }
            (Touch::Take(pickup), _) if self.accept(pickup) => {
                self.machinery.consume(machines, number)
            }
            (Touch::Exit, _) => self.leave_by(number),
            _ => {}
        }
        if let Kind::JumpPad { once: true, .. } = machines[number].kind {
            self.machinery.remove(number);
        }
    }

    /// Takes a pickup, and returns whether the player wanted it. A key that cannot be held stays where it is.
    fn accept(&mut self, pickup: Pickup) -> bool {
        let Pickup::Key(key) = pickup else { return self.vitals.accept(pickup) };
        let Some(keys) = self.machinery.keys.plus(key) else { return false };
        self.machinery.keys = keys;
        self.machinery.news = Some(News::Found(key));
        true
    }

    /// A wind carries the body while the body is inside. When the body leaves, it keeps the wind's speed.
    #[inline]
    fn apply_wind(&mut self, scene: &Scene, work: &mut Workspace, wind: DVec3) {
        let last = std::mem::replace(&mut self.wind, wind.xz());
        if wind == DVec3::ZERO {
            self.walker.motion.carried += last;
            return;
        }
        let lifts_off = wind.y > self.settings().gravity;
        let (around, scratch) = work.surroundings(scene);
        let (mut controller, motion) = self.walker.controller(around, scratch);
        controller.travel(motion, wind.xz() * TICK);
        if lifts_off || !motion.grounded {
            motion.take_off(motion.rise + wind.y * TICK);
        }
    }

    fn leave_by(&mut self, exit: usize) {
        if self.has_ended() || self.ignores_exits {
            return;
        }
        self.exit = Some(exit);
        if self.is_played() {
            self.ended_on = Some(self.machinery.now());
            self.event = Some(Event::Exit);
        }
    }

    fn send_to_start(&mut self, event: Event) {
        self.arrival = Some(Arrival { pose: self.start, event, velocity: DVec3::ZERO });
    }
}
