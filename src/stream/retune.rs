//! Changing the settings while walking. The old layers serve until the new ones are ready.

use std::time::Instant;

use glam::DVec3;

use super::error::WorldError;
use super::streamer::Streamer;
use super::world::World;
use crate::layers::Layers;
use crate::play::{Game, TileSupply};
use crate::settings::{Mode, Settings};
use crate::walk::collider::Collider;
use crate::walk::drops::stands_squarely;
use crate::walk::room;

/// The same settings, with layers close enough for a crouched body. Classic mode has no crouch.
fn for_crouch(settings: Settings) -> Option<Settings> {
    settings.crouching().filter(|closer| closer.mode == Mode::Solid)
}

impl World {
    /// The settings last asked for, which may still be waiting for their layers or for a crouch to end.
    pub fn wanted(&self) -> Settings {
        let asked =
            self.pending.as_ref().map_or(*self.settings(), |pending| pending.0.scene().settings);
        Settings { spacing: self.upright_spacing.unwrap_or(asked.spacing), ..asked }
    }

    /// The layers that are being captured for new settings, or else those in use.
    pub fn newest_layers(&self) -> &Layers {
        self.pending.as_ref().map_or(self.layers(), |pending| pending.0.scene().level())
    }

    /// How much of the layers for new settings is captured, from 0 to 1, while that goes on.
    pub fn recapture(&self) -> Option<f32> {
        self.pending.as_ref().map(|pending| pending.1)
    }

    /// Asks for new settings. Changes that the present layers suit apply at once, and `work` captures
    /// layers for the rest.
    pub fn retune(&mut self, wanted: Settings) -> Result<(), WorldError> {
        wanted.check()?;
        let is_low = self.upright_spacing.is_some() || self.game.motion().crouched;
        let closer = for_crouch(wanted).filter(|_| is_low);
        self.ask_for(closer.unwrap_or(wanted))?;
        self.upright_spacing = closer.map(|_| wanted.spacing);
        Ok(())
    }

    fn ask_for(&mut self, wanted: Settings) -> Result<(), WorldError> {
        let for_now = wanted.on_layers_of(self.settings());
        // A KRUG_W that comes with another cell would give the wrong width on the present cells.
        let is_sized = for_now.cell == wanted.cell || for_now.krug_w == self.settings().krug_w;
        if is_sized && for_now.check().is_ok() && for_now != *self.settings() {
            self.adopt(for_now, None)?;
        }
        match &mut self.pending {
            _ if wanted.shares_layers_with(&for_now) => self.pending = None,
            Some((tiles, _)) if wanted.shares_layers_with(&tiles.scene().settings) => {
                tiles.set_settings(wanted)
            }
            _ => self.pending = Some((self.tiles.fork(wanted)?, 0.0)),
        }
        Ok(())
    }

    /// Takes new settings before the next tick, however long their layers take.
    pub fn retune_now(&mut self, wanted: Settings) -> Result<(), WorldError> {
        self.retune(wanted)?;
        if let Some((tiles, _)) = self.pending.take() {
            self.adopt(tiles.scene().settings, Some(tiles))?;
        }
        Ok(())
    }

    /// Takes another body at once. If it has no room within a short walk, the level begins again.
    pub fn change_body(&mut self, settings: Settings) -> Result<(), WorldError> {
        match self.retune_now(settings) {
            Err(WorldError::NoRoom { .. }) => self.begin_again(settings),
            outcome => outcome,
        }
    }

    /// Begins the level again with other settings, which may be under other rules. The body stays
    /// where it is if it has room there.
    pub fn begin_again(&mut self, settings: Settings) -> Result<(), WorldError> {
        let mut tiles = self.tiles.fork(settings)?;
        let mut game = Game::new(tiles.scene(), &settings, self.game.start)?;
        let feet = self.feet();
        if !tiles.retry(|scene| game.drop_at(scene, &mut self.work, feet))? {
            game.return_to_start(&mut tiles, &mut self.work)?;
        }
        game.flying = self.game.flying;
        self.game = game;
        self.tiles = tiles;
        (self.pending, self.upright_spacing, self.spare) = (None, None, None);
        Ok(())
    }

    /// A crouched body needs closer layers.
    #[cold]
    pub(super) fn make_ready_to_crouch(&mut self) -> Result<(), WorldError> {
        let wanted = self.wanted();
        let is_too_wide = for_crouch(*self.settings()).is_some_and(|low| low != *self.settings());
        if let Some(closer) = for_crouch(wanted).filter(|_| is_too_wide) {
            self.swap_layers(closer)?;
            self.upright_spacing = Some(wanted.spacing);
        }
        Ok(())
    }

    /// Goes back to the wider spacing once the body has stood up, unless the body has no room on those layers.
    #[cold]
    pub(super) fn give_spacing_back(&mut self) -> Result<(), WorldError> {
        let wanted = self.wanted();
        self.upright_spacing = None;
        if wanted == self.wanted() {
            return Ok(());
        }
        match self.swap_layers(wanted) {
            Err(WorldError::NoRoom { .. }) => Ok(()),
            outcome => outcome,
        }
    }

    /// Switches at once to the settings for crouching or for standing, and reuses their layers if those
    /// were kept.
    fn swap_layers(&mut self, settings: Settings) -> Result<(), WorldError> {
        let spare =
            self.spare.take().filter(|it| it.scene().settings.shares_layers_with(&settings));
        let mut tiles = spare.map_or_else(|| self.tiles.fork(settings), Ok)?;
        tiles.set_settings(settings);
        self.pending = None;
        self.spare = self.adopt(settings, Some(tiles))?;
        self.keep_to_budget();
        Ok(())
    }

    fn keep_to_budget(&mut self) {
        self.spare.take_if(|spare| spare.bytes() + self.tiles.bytes() > self.tiles.budget);
    }

    /// Captures until `deadline`: the layers for new settings if any are pending, or else tiles ahead of
    /// the body. Settings whose capture fails are dropped. Returns whether there was anything to do.
    pub fn work(&mut self, deadline: Instant) -> Result<bool, WorldError> {
        let feet = self.feet();
        self.keep_to_budget();
        let Some((mut tiles, _)) = self.pending.take() else {
            return Ok(self.tiles.stream(feet, deadline, false)? < 1.0);
        };
        match tiles.stream(feet, deadline, true)? {
            done if done < 1.0 => self.pending = Some((tiles, done)),
            _ => _ = self.adopt(tiles.scene().settings, Some(tiles))?,
        }
        Ok(true)
    }

    /// Changes the body, and the layers if new ones are given; or changes nothing if there is no room.
    /// Returns the layers that were replaced.
    fn adopt(
        &mut self,
        settings: Settings,
        mut tiles: Option<Streamer>,
    ) -> Result<Option<Streamer>, WorldError> {
        let mut game = self.game.clone();
        game.walker.change_settings(&settings)?;
        let place = self.place_for(&mut game, &mut tiles)?;
        let no_room = WorldError::NoRoom { width: settings.width(), height: settings.height };
        if let feet = place.ok_or(no_room)?
            && feet != game.feet()
        {
            game.put(feet);
        }
        self.game = game;
        let replaced = tiles.map(|tiles| std::mem::replace(&mut self.tiles, tiles));
        self.tiles.set_settings(settings);
        Ok(replaced)
    }

    /// The nearest place that the present body could walk to and that has room for the body of `new`.
    fn place_for(
        &mut self,
        new: &mut Game,
        new_tiles: &mut Option<Streamer>,
    ) -> Result<Option<DVec3>, WorldError> {
        let feet = self.game.feet();
        let work = &mut self.work;
        if new.flying || new.settings().mode == Mode::Classic {
            return Ok(Some(feet));
        }
        let tiles = new_tiles.as_mut().unwrap_or(&mut self.tiles);
        if self.game.settings().mode == Mode::Classic {
            return tiles.retry(|scene| new.room_near(scene, work, feet));
        }
        // A body that takes fewer drops could be stranded on a stair, so all of it must be on a floor.
        let grounded = self.game.motion().grounded;
        let needs_floor = grounded && new.settings().drop < self.game.settings().drop;
        let is_steady =
            |collider: &mut Collider, feet| !needs_floor || stands_squarely(collider, feet);
        let fits = tiles.retry(|scene| {
            new.prepare(scene, work, new.touch_box(feet))?;
            let collider = &mut new.collider(scene, work);
            Ok(collider.fits(feet) && is_steady(collider, feet))
        })?;
        if fits {
            return Ok(Some(feet));
        }
        let zone = new.search_zone(feet);
        let places = self.tiles.retry(|scene| {
            self.game.prepare(scene, work, zone)?;
            Ok(room::places_on_foot(&mut self.game.collider(scene, work), feet, grounded))
        })?;
        new_tiles.as_mut().unwrap_or(&mut self.tiles).retry(|scene| {
            new.prepare(scene, work, zone)?;
            let collider = &mut new.collider(scene, work);
            Ok(places.iter().find_map(|&place| {
                room::stand_at(collider, place).filter(|&feet| is_steady(collider, feet))
            }))
        })
    }
}
