//! A session under a game's rules: aiming, firing, and the end of the level.

use super::state::Session;
use crate::games::machine::{Action, Thing};
use crate::play::route::Cue;
use crate::stream::WorldError;

impl Session {
    /// What a click would shoot, use or kill now.
    pub fn aimed_at(&self) -> Option<(&Thing, Action)> {
        let (game, scene) = (&self.world.game, self.world.scene());
        let is_in_hand = self.playback.is_none() && !self.pointing.is_on && !game.has_ended();
        let view = self.view.filter(|_| game.is_played() && is_in_hand)?;
        let ray = view.ray(self.pointing.place?);
        // What stands between the camera and the figure is behind the player.
        let from = view.eye + ray * (game.eyes() - view.eye).dot(ray).max(0.0);
        let entity = game.aim(scene, from, ray)?;
        Some((scene.stage.level.scenario.thing(entity)?, game.can_fire(scene, entity).ok()?))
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
