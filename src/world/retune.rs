//! Changing the settings while walking. The old layers serve until the new ones are ready.

use std::time::Instant;

use super::{Stack, World, WorldError};
use crate::capture::Capture;
use crate::geometry::Bounds;
use crate::settings::{Mode, Settings};
use crate::walk::Walker;
use crate::walk::body::Motion;

impl World {
    /// The settings last asked for, which may still be waiting for their layers.
    pub fn wanted(&self) -> Settings {
        self.pending.as_ref().map_or(*self.walker.settings(), |pending| pending.0.settings)
    }

    /// The layers that are being captured to replace those in use, and the share that is done.
    pub fn recapture(&self) -> Option<&(Stack, f32)> {
        self.pending.as_ref()
    }

    /// Asks for new settings. What the present layers can serve acts at once; `work` does the rest.
    pub fn retune(&mut self, capture: &mut Capture, wanted: Settings) -> Result<(), WorldError> {
        wanted.check()?;
        let Settings { mode, cell, spacing, slope, .. } = self.stack.settings;
        let for_now = Settings { mode, cell, spacing, slope, ..wanted };
        if for_now.check().is_ok() && for_now != *self.walker.settings() {
            self.adopt(capture, for_now, None)?;
        }
        match &mut self.pending {
            _ if wanted.shares_layers_with(&for_now) => self.pending = None,
            Some((stack, _)) if wanted.shares_layers_with(&stack.settings) => {
                stack.settings = wanted
            }
            _ => {
                self.pending =
                    Some((Stack::new(self.stage.clone(), wanted, self.stack.budget)?, 0.0))
            }
        }
        Ok(())
    }

    /// Captures until `deadline`: layers for new settings first, else tiles ahead of the body.
    /// Settings that fail are given up. Returns whether there was anything to do.
    pub fn work(&mut self, capture: &mut Capture, deadline: Instant) -> Result<bool, WorldError> {
        let feet = self.feet();
        let Some((mut stack, _)) = self.pending.take() else {
            let held = self.stack.level.tiles().len();
            let done = self.stack.stream(capture, feet, deadline, false)?;
            // Tiles may have been dropped from the zone that was ready.
            if done < 1.0 || held != self.stack.level.tiles().len() {
                self.nearby.zone = Bounds::EMPTY;
            }
            return Ok(done < 1.0);
        };
        match stack.stream(capture, feet, deadline, true)? {
            done if done < 1.0 => self.pending = Some((stack, done)),
            _ => self.adopt(capture, stack.settings, Some(stack))?,
        }
        Ok(true)
    }

    /// Changes the body, and the layers if new ones are given; or changes nothing if there is no room.
    fn adopt(
        &mut self,
        capture: &mut Capture,
        settings: Settings,
        mut stack: Option<Stack>,
    ) -> Result<(), WorldError> {
        let mut walker = Walker::new(&settings, self.feet().into())?;
        walker.motion = Motion { last_slide: None, ..self.walker.motion };
        if let Some(stack) = &mut stack {
            stack
                .parts
                .iter_mut()
                .zip(&self.stack.parts)
                .for_each(|(new, old)| new.offset = old.offset);
        }
        self.swap(&mut walker, &mut stack);
        let outcome = self.make_room(capture, &mut walker, &mut stack);
        if outcome.is_err() {
            self.swap(&mut walker, &mut stack);
        }
        self.stack.settings = *self.walker.settings();
        outcome
    }

    fn swap(&mut self, walker: &mut Walker, stack: &mut Option<Stack>) {
        std::mem::swap(&mut self.walker, walker);
        stack.iter_mut().for_each(|stack| std::mem::swap(&mut self.stack, stack));
        self.nearby.zone = Bounds::EMPTY;
    }

    /// Moves the new body to the nearest place with room that the old one could have walked to.
    fn make_room(
        &mut self,
        capture: &mut Capture,
        old: &mut Walker,
        old_stack: &mut Option<Stack>,
    ) -> Result<(), WorldError> {
        let feet = self.feet();
        if self.flying || self.stack.settings.mode == Mode::Classic {
            return Ok(());
        }
        let place = if old.settings().mode == Mode::Classic {
            self.room_near(capture, feet)?
        } else {
            self.prepare(capture, self.touch_box(feet))?;
            if self.solid().fits(feet) {
                return Ok(());
            }
            let zone = self.search_zone(feet);
            self.prepare(capture, zone)?;
            let stack = old_stack.as_mut().unwrap_or(&mut self.stack);
            stack.require(
                capture,
                zone,
                self.stage.level.movers().filter(|mover| mover.range().touches(zone)),
            )?;
            let (mut on_foot, from) = old.solid(stack.scene(&self.near));
            let places = on_foot.places_on_foot(*from);
            let mut solid = self.solid();
            places.into_iter().find_map(|place| solid.stand_at(place))
        };
        let settings = self.walker.settings();
        let place =
            place.ok_or(WorldError::NoRoom { width: settings.width(), height: settings.height })?;
        if place != feet {
            self.put(place);
        }
        Ok(())
    }
}
