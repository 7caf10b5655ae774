//! The crowd as a whole.

use super::homes::{Homes, Obstructions};
use super::wanderer::{Commons, Wanderer};
use crate::games::machine::Kind;
use crate::play::game::Game;
use crate::play::scene::Scene;
use crate::settings::Settings;
use crate::walk::{Scratch, Walker};

pub const MOST_BODIES: usize = 10_000;
/// Places that the search for homes walks on from in one tick.
const SEARCH_PACE: usize = 250;

#[derive(Default)]
pub struct Crowd {
    /// How many bodies there should be. They appear once their homes are found.
    pub wanted: usize,
    members: Vec<Wanderer>,
    /// The settings that the homes are for.
    homes: Option<(Settings, Homes)>,
    scratch: Scratch,
}

impl Crowd {
    pub fn members(&self) -> &[Wanderer] {
        &self.members
    }

    /// Whether places for its bodies are still being looked for.
    pub fn is_gathering(&self) -> bool {
        self.homes.as_ref().is_none_or(|(_, homes)| !homes.is_complete())
    }

    /// Takes every body through a tick. Each is built as the player is, and meets the game's movers.
    pub fn tick(&mut self, scene: &Scene, game: &Game) {
        let (level, layers) = (&scene.stage.level, scene.layers());
        let Ok(body) = Walker::new(game.settings(), [0.0; 3]) else { return };
        if self.homes.take_if(|(settings, _)| settings != game.settings()).is_some() {
            self.members.iter_mut().for_each(|member| member.become_like(body));
        }
        let (_, homes) = self.homes.get_or_insert_with(|| {
            let beyond_teleporters =
                level.machines.iter().filter_map(|machine| match machine.kind {
                    Kind::Teleporter { to, .. } => Some(to.feet),
                    _ => None,
                });
            let origins = [game.feet(), game.start.feet].into_iter().chain(beyond_teleporters);
            (*game.settings(), Homes::around(origins, body, scene.level(), &mut self.scratch))
        });
        // A mover that is not captured yet would be solid far around.
        let captured = |number| {
            game.boxed_part(level, number).filter(|(_, part)| layers[part.model].is_complete())
        };
        let movers = &scene.stage.movers;
        if !homes.is_complete() {
            let no_doors = movers.iter().filter(|&&number| !level.machines[number].is_door());
            let movers = &Vec::from_iter(no_doors.filter_map(|&number| captured(number)));
            homes.search(SEARCH_PACE, body, Obstructions { layers, movers }, &mut self.scratch);
        } else {
            let seeds = self.members.len() as u64..self.wanted.min(MOST_BODIES) as u64;
            self.members.extend(seeds.map_while(|seed| Wanderer::new(seed, body, homes)));
        }
        self.members.truncate(self.wanted);
        let mut commons = Commons {
            obstructions: Obstructions {
                layers,
                movers: &Vec::from_iter(movers.iter().copied().filter_map(captured)),
            },
            mover_ranges: &Vec::from_iter(movers.iter().map(|&number| scene.stage.reaches[number])),
            homes,
            scratch: &mut self.scratch,
            near: Vec::new(),
        };
        self.members.iter_mut().for_each(|member| member.tick(&mut commons));
    }
}
