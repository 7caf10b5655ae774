//! The crowd as a whole.

use std::time::{Duration, Instant};

use super::spawns::{Obstructions, SpawnPoints};
use super::wanderer::{CrowdContext, Wanderer};
use crate::games::machine::Kind;
use crate::play::game::Game;
use crate::play::scene::Scene;
use crate::settings::{Mode, Settings};
use crate::walk::{Scratch, Walker};

pub const MOST_BODIES: usize = 10_000;
/// The search for spawn points visits this many places in one tick.
const SEARCH_PACE: usize = 250;
/// A wide body in classic mode can take a thousand times a usual tick, so a crowd of them would stop the window.
const LONGEST_CLASSIC_TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Crowd {
    /// How many bodies there should be. The bodies appear once the search for spawn points has ended.
    pub wanted: usize,
    members: Vec<Wanderer>,
    /// The spawn points, with the settings that they were found for.
    spawn_points: Option<(Settings, SpawnPoints)>,
    scratch: Scratch,
}

impl Crowd {
    pub fn members(&self) -> &[Wanderer] {
        &self.members
    }

    /// Whether the search for spawn points is still running.
    pub fn is_gathering(&self) -> bool {
        self.spawn_points.as_ref().is_none_or(|(_, spawn_points)| !spawn_points.is_complete())
    }

    /// Takes every body through a tick. Each has the player's size, and collides with the game's movers.
    pub fn tick(&mut self, scene: &Scene, game: &Game) {
        let (level, layers) = (&scene.stage.level, scene.layers());
        let Ok(body) = Walker::new(game.settings(), [0.0; 3]) else { return };
        if self.spawn_points.take_if(|(settings, _)| settings != game.settings()).is_some() {
            self.members.iter_mut().for_each(|member| member.become_like(body));
        }
        let (_, spawn_points) = self.spawn_points.get_or_insert_with(|| {
            let beyond_teleporters =
                level.machines.iter().filter_map(|machine| match machine.kind {
                    Kind::Teleporter { to, .. } => Some(to.feet),
                    _ => None,
                });
            let origins = [game.feet(), game.start.feet].into_iter().chain(beyond_teleporters);
            (*game.settings(), SpawnPoints::around(origins, body, scene.level(), &mut self.scratch))
        });
        // A tile that is not captured is solid, so such a mover would block far beyond its own shape.
        let captured = |number| {
            game.machinery
                .boxed_part(level, number)
                .filter(|(_, part)| layers[part.model].is_complete())
        };
        let movers = &scene.stage.movers;
        if !spawn_points.is_complete() {
            let no_doors = movers.iter().filter(|&&number| !level.machines[number].is_door());
            let movers = &Vec::from_iter(no_doors.filter_map(|&number| captured(number)));
            spawn_points.search(
                SEARCH_PACE,
                body,
                Obstructions { layers, movers },
                &mut self.scratch,
            );
        } else {
            let seeds = self.members.len() as u64..self.wanted.min(MOST_BODIES) as u64;
            self.members.extend(seeds.map_while(|seed| Wanderer::new(seed, body, spawn_points)));
        }
        self.members.truncate(self.wanted);
        let mut context = CrowdContext {
            obstructions: Obstructions {
                layers,
                movers: &Vec::from_iter(movers.iter().copied().filter_map(captured)),
            },
            mover_ranges: &Vec::from_iter(movers.iter().map(|&number| scene.stage.reaches[number])),
            spawn_points,
            scratch: &mut self.scratch,
            near: Vec::new(),
        };
        let began = (game.settings().mode == Mode::Classic).then(Instant::now);
        let late = self.members.iter_mut().position(|member| {
            member.tick(&mut context);
            began.is_some_and(|began| began.elapsed() > LONGEST_CLASSIC_TICK)
        });
        // The bodies that got no tick go first next time.
        self.members.rotate_left(late.map_or(0, |last| last + 1));
    }
}
