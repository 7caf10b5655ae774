//! How the player stands: health, keys, progress, and what there is to tell.

use super::game::Game;
use super::machinery::{LastingState, News, Transit};
use super::scene::Scene;
use super::vitals::Vitals;
use crate::games::machine::{Keys, Kind};
use crate::level::Level;
use crate::walk::TICK;

impl Game {
    /// Under game rules.
    pub fn vitals(&self) -> Option<&Vitals> {
        self.is_played().then_some(&self.vitals)
    }

    /// Under game rules, as the games show it.
    pub fn health(&self) -> Option<i32> {
        self.vitals().map(|vitals| vitals.health.ceil() as i32)
    }

    /// Gives the player the health and the air that the level begins with.
    pub fn heal(&mut self) {
        self.vitals.heal();
    }

    pub fn keys(&self) -> Keys {
        self.machinery.keys
    }

    /// How many have been found, and how many there are.
    pub fn secrets(&self, level: &Level) -> (u32, usize) {
        (self.machinery.secrets, level.machines.iter().filter(|machine| machine.is_secret).count())
    }

    /// Since the level began, or until it ended.
    pub fn seconds(&self) -> f64 {
        f64::from(self.ended_on.unwrap_or(self.machinery.now())) * TICK
    }

    /// Whether an exit has been reached under game rules.
    pub fn has_ended(&self) -> bool {
        self.ended_on.is_some()
    }

    pub fn progress(&self, scene: &Scene) -> LastingState {
        self.machinery.progress(&scene.stage.level.machines, scene.stage.matters())
    }

    /// True only if the two have the same progress and the same machines under way. It is quick, and may
    /// be false even then.
    pub fn has_progress_of(&self, other: &Self) -> bool {
        self.machinery.has_progress_of(&other.machinery)
    }

    /// The machines that have fired, and whose targets have yet to hear of it.
    pub fn pending_sources(&self) -> impl Iterator<Item = usize> {
        self.machinery.pending_sources()
    }

    /// Whether a machine has ever been fired, or set out.
    pub fn has_acted(&self, number: usize) -> bool {
        self.machinery.has_acted(number)
    }

    /// Whether a machine is not as the level began, and will not be again by itself.
    pub fn stays_changed(&self, level: &Level, number: usize) -> bool {
        self.machinery.mark(&level.machines[number], number) != 0
    }

    pub fn transits<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = Transit> + 'a {
        self.machinery.transits(&level.machines)
    }

    /// Whether a machine is gone, or firing it can no longer do anything.
    pub fn is_spent(&self, level: &Level, number: usize) -> bool {
        self.machinery.is_spent(&level.machines[number], number)
    }

    /// The last thing that there was to tell, once. There is none in a walkthrough.
    pub fn take_notice(&mut self, level: &Level) -> Option<String> {
        Some(match self.machinery.news.take()? {
            News::Message(number) => level.machines[number].message.clone()?,
            News::Needs(keys) => format!("You need the {keys}."),
            News::Found(keys) => format!("You have the {keys}."),
            News::Secret => "You have found a secret.".into(),
            News::MoreToGo(count) => format!("{count} more to go."),
            News::Died(how) => format!("You died {how}. The level begins again."),
        })
    }

    /// What to say if the body has touched an exit.
    pub fn exit_notice(&self, scene: &Scene) -> Option<String> {
        let level = &scene.stage.level;
        let to = match &level.machines[self.exit?].kind {
            Kind::Exit { next_level, .. } if !next_level.is_empty() => format!(" to {next_level}"),
            _ => String::new(),
        };
        if !self.has_ended() {
            return Some(format!("You have reached the exit{to}."));
        }
        let (seconds, (found, secrets)) = (self.seconds() as u32, self.secrets(level));
        let time = format!("{}:{:02}", seconds / 60, seconds % 60);
        Some(format!("You have reached the exit{to} in {time}, with {found} of {secrets} secrets."))
    }
}
