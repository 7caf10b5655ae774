//! Plays one move on a game, and logs what happens.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::abilities::Abilities;
use super::moves::{Act, Move};
use super::place::{Place, Posture};
use super::roles::MachineRoles;
use crate::geometry::Bounds;
use crate::play::route::{Cue, Route};
use crate::play::{Event, Game, MissingTile, Scene, Workspace};
use crate::walk::{TICK, Wish};

/// Wishes are rounded to this many parts of a m/s, to keep routes readable.
const WISH_PARTS: f64 = 100.0;
/// In ticks: a wait in which nothing changes is given up after this long.
const LONGEST_WAIT: u32 = 40 * 60;
const LONGEST_WAIT_FOR_TRAIN: u32 = 150 * 60;
/// In ticks: how often a waiting body tests whether to stop, since the test is costly.
const BETWEEN_LOOKS: u32 = 3;
/// A share of eye height. A waiting swimmer who sinks deeper swims up, and so does not drown.
const TREAD_DEPTH: f64 = 0.8;

/// How a move ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    At(Place),
    /// At the exit with this machine number.
    Exit(usize),
    Death,
    /// The body fell out of the level.
    Fell,
    /// The move could not be made, or never ended.
    Nowhere,
}

/// What a move ran into, which tells the search what else to try in that direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encounter {
    #[default]
    Free,
    /// A wall stopped the body, with its feet here.
    Blocked(DVec3),
    /// The body was in the air for longer than a bump in the floor explains.
    Dropped,
}

#[derive(Default)]
pub struct MoveLog {
    /// The feet before the first tick and after each.
    pub trail: Vec<DVec3>,
    /// The box of all that the body touched, up to the first teleporter. It reaches a step higher,
    /// since a ceiling there may have kept the body from stepping up.
    pub path: Bounds,
    /// Where the body last stood, or where a teleporter last put it.
    pub foothold: DVec3,
    pub encounter: Encounter,
    /// The body has touched a wall, been in the air, or been teleported.
    pub has_met_something: bool,
    /// The other floors that the body could land on: the tick of flight at which to brake, and the
    /// floor's height.
    pub landings: Vec<(u16, f64)>,
    /// If a teleporter took the body, the box of all that the body can have touched in that tick.
    pub departure: Option<Bounds>,
}

/// Why a move stops early. As an error, it lets `?` end the move from any tick.
pub(super) enum Halt {
    Missing(MissingTile),
    Over(End),
}

pub(super) type Flow<T = ()> = Result<T, Halt>;

impl From<MissingTile> for Halt {
    fn from(missing: MissingTile) -> Self {
        Self::Missing(missing)
    }
}

pub struct Bot<'a> {
    pub scene: &'a Scene,
    pub abilities: &'a Abilities,
    pub roles: &'a MachineRoles,
    pub game: &'a mut Game,
    pub work: &'a mut Workspace,
    pub log: &'a mut MoveLog,
    /// If there is a route, every wish and shot is added to it.
    pub route: Option<&'a mut Route>,
}

impl MoveLog {
    pub fn ticks(&self) -> u32 {
        self.trail.len() as u32 - 1
    }

    pub fn has_teleported(&self) -> bool {
        self.departure.is_some()
    }
}

impl Bot<'_> {
    pub fn perform(&mut self, chosen: Move) -> Result<End, MissingTile> {
        let feet = self.game.feet();
        self.log.trail.clear();
        self.log.trail.push(feet);
        self.log.landings.clear();
        self.log.path = self.game.touch_box(feet);
        self.log.foothold = feet;
        self.log.encounter = Encounter::Free;
        self.log.departure = None;
        self.log.has_met_something = false;
        let end = self.act(chosen).and_then(|()| self.come_to_rest(chosen));
        self.log.path.max.y += self.abilities.step;
        match end {
            Ok(()) => Ok(End::At(self.place())),
            Err(Halt::Over(end)) => Ok(end),
            Err(Halt::Missing(missing)) => Err(missing),
        }
    }

    fn act(&mut self, chosen: Move) -> Flow {
        match chosen.act {
            Act::Settle => self.tick(Wish::default()),
            Act::Coast | Act::Steer => Ok(()),
            Act::Go => self.go(chosen),
            Act::Sidestep(side) => self.sidestep(chosen, side),
            Act::WallJump => self.wall_jump(chosen),
            Act::EdgeJump(pace) => self.edge_jump(chosen, pace.into()),
            Act::Leap(from) => self.go_to(from.into()).and_then(|()| self.edge_jump(chosen, 1.0)),
            Act::Jump => self.jump_here(chosen),
            Act::Wait { door_range } => {
                let look = |bot: &Self| {
                    let (game, abilities) = (&*bot.game, bot.abilities);
                    let phase =
                        bot.roles.phase(bot.scene, game, game.feet(), abilities, door_range);
                    (
                        bot.place().widened(),
                        phase.key,
                        if phase.key == 0 { phase.settling } else { 0 },
                    )
                };
                let before = look(self);
                self.wait(LONGEST_WAIT, |bot| look(bot) != before)
            }
            Act::AwaitTrain(train) => self.wait(LONGEST_WAIT_FOR_TRAIN, |bot| {
                let feet = Bounds::of([bot.game.feet()]);
                bot.roles.is_near(bot.scene, bot.game, train as usize, feet, bot.abilities)
            }),
            Act::Fire(number) => {
                let entity = self.scene.stage.level.machines[number as usize].entity;
                self.game.fire(self.scene, entity).map_err(|_| Halt::Over(End::Nowhere))?;
                self.route.iter_mut().for_each(|route| route.push(Cue::Fire { entity, line: 0 }));
                self.tick(self.braking())
            }
        }
    }

    fn wait(&mut self, limit: u32, is_over: impl Fn(&Self) -> bool) -> Flow {
        let is_afloat = self.posture() == Posture::Afloat;
        for tick in 0..limit {
            let sinks = self.game.motion().medium.submerged > TREAD_DEPTH * self.game.walker.eyes();
            self.tick(Wish { up: is_afloat && sinks, ..self.braking() })?;
            if is_afloat && self.is_bobbing() {
                continue;
            }
            if self.is_out_of_control() || (tick.is_multiple_of(BETWEEN_LOOKS) && is_over(self)) {
                return Ok(());
            }
        }
        Err(Halt::Over(End::Nowhere))
    }

    pub(super) fn tick(&mut self, wish: Wish) -> Flow {
        // Adding zero turns -0 into 0.
        let velocity = wish.velocity.map(|part| (part * WISH_PARTS).round() / WISH_PARTS + 0.0);
        let (wish, before) = (Wish { velocity, ..wish }, self.game.feet());
        self.game.tick(self.scene, self.work, wish)?;
        self.route.iter_mut().for_each(|route| route.push(Cue::Walk(wish)));
        let (feet, event) = (self.game.feet(), self.game.event());
        let begins_again = matches!(event, Some(Event::Death | Event::Respawn));
        self.log.trail.push(if begins_again { before } else { feet });
        if !self.log.has_teleported() && !begins_again {
            self.log.departure = (event == Some(Event::Teleport)).then(|| {
                self.game.touch_box(before).grown(DVec3::splat(self.abilities.width / 2.0))
            });
            let touched = self.log.departure.unwrap_or_else(|| self.game.touch_box(feet));
            self.log.path = self.log.path.union(touched);
        }
        self.log.has_met_something |= self.game.push() != DVec2::ZERO || self.is_out_of_control();
        match (self.game.exit, event) {
            (Some(exit), _) if self.roles.shunned_exits.contains(&exit) => {
                return Err(Halt::Over(End::Death));
            }
            (Some(exit), _) => return Err(Halt::Over(End::Exit(exit))),
            (_, Some(Event::Death)) => return Err(Halt::Over(End::Death)),
            (_, Some(Event::Respawn)) => return Err(Halt::Over(End::Fell)),
            _ => {}
        }
        if self.game.motion().grounded || event.is_some() {
            self.log.foothold = feet;
        }
        Ok(())
    }

    pub(super) fn place(&self) -> Place {
        Place::of(self.game, self.abilities)
    }

    pub(super) fn posture(&self) -> Posture {
        Posture::of(self.game, self.abilities)
    }

    /// Whether the body is in the air or has been teleported, which ends a move's own steering.
    pub(super) fn is_out_of_control(&self) -> bool {
        self.log.has_teleported() || self.posture().is_airborne()
    }

    /// The level velocity that the body would keep with no wish, in m/s.
    pub(super) fn momentum(&self) -> DVec2 {
        self.abilities.inertia.map_or(DVec2::ZERO, |_| self.game.motion().carried)
    }

    /// The most that a wish can change the velocity, in m/s².
    pub(super) fn acceleration(&self) -> f64 {
        let (grounded, run) = (self.game.motion().grounded, self.abilities.run);
        self.abilities
            .inertia
            .map_or(run / TICK, |inertia| run * if grounded { inertia.ground } else { inertia.air })
    }

    /// The wish that stops the body soonest.
    pub(super) fn braking(&self) -> Wish {
        let share = (-self.momentum() / (self.acceleration() * TICK)).clamp_length_max(1.0);
        // On the ground, friction stops a slow body. A wish might overshoot again and again.
        let is_worth_it = share.length() > 0.5 || self.posture().is_airborne();
        let velocity = if is_worth_it { share * self.abilities.run } else { DVec2::ZERO };
        Wish::moving(velocity.x, velocity.y)
    }

    /// Where the feet would be once `braking` had stopped the body.
    pub(super) fn stopping_point(&self) -> DVec3 {
        let velocity = self.momentum();
        let seconds = velocity.length() / (2.0 * self.acceleration()) + TICK;
        self.game.feet() + (velocity * seconds).extend(0.0).xzy()
    }

    pub fn fits(&mut self, feet: DVec3) -> Result<bool, MissingTile> {
        self.game.prepare(
            self.scene,
            self.work,
            self.game.walker.space_around(feet, DVec3::ZERO),
        )?;
        Ok(self.game.collider(self.scene, self.work).fits(feet))
    }

    pub fn stand_at(&mut self, feet: DVec3) -> Result<Option<DVec3>, MissingTile> {
        self.game.stand_at(self.scene, self.work, feet)
    }

    /// Whether the body has room at `feet`, and nothing to stand on.
    pub(super) fn is_past_edge(&mut self, feet: DVec3) -> Result<bool, MissingTile> {
        Ok(self.stand_at(feet)?.is_none() && self.fits(feet)?)
    }
}
