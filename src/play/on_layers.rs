//! A walk on saved layers, which have no level: no machines, liquids or ladders.

use glam::DVec3;

use super::record::{Event, Record};
use super::route::{Cue, RoutePlayer};
use super::stage::FALL_LIMIT;
use super::vitals::Vitals;
use crate::error::Failure;
use crate::layers::Layers;
use crate::layers::grid::to_metres;
use crate::settings::{Engine, Mode, Rules};
use crate::walk::surroundings::Surroundings;
use crate::walk::{Scratch, Walker, Wish, room};

pub struct LayerWalk {
    walker: Walker,
    layers: Layers,
    start: DVec3,
    vitals: Vitals,
    scratch: Scratch,
    ticks: u64,
    event: Option<Event>,
}

impl LayerWalk {
    /// The walker's position becomes the start.
    pub fn new(layers: Layers, walker: Walker) -> Self {
        let (start, vitals) = (walker.motion.feet, Vitals::default());
        Self { walker, layers, start, vitals, scratch: Scratch::default(), ticks: 0, event: None }
    }

    /// Puts the body at the start, or on free floor near it. Returns whether there is any.
    pub fn return_to_start(&mut self) -> bool {
        let (layers, start, step) = (&self.layers, self.start, self.walker.settings().step);
        let place = if layers.mode == Mode::Classic {
            layers
                .surface_height(layers.find_good_layer(start.y + step), start.x, start.z)
                .map(|_| start)
        } else {
            let collider = &mut self
                .walker
                .controller(Surroundings::still(layers), &mut self.scratch)
                .0
                .collider;
            room::eased(collider, start)
                .or_else(|| room::nearest_floor(collider, start, |_, _| true))
        };
        self.walker.set_position(place.unwrap_or(start).into());
        place.is_some()
    }

    pub fn record(&self) -> Record {
        let is_played = self.walker.settings().rules == Rules::Game;
        let health = is_played.then(|| self.vitals.shown_health());
        Record::new(self.ticks, &self.walker, &self.layers, health, self.event)
    }

    fn tick(&mut self, wish: Wish) {
        let before = self.walker.motion;
        self.walker.tick_with(&self.layers, &mut self.scratch, wish);
        // The engine only decides what liquids do, and there are none here.
        self.vitals.suffer(&self.walker, Engine::Generic, before.feet.y, before.rise);
        let has_fallen =
            self.walker.motion.feet.y < to_metres(self.layers.grid.lowest) - FALL_LIMIT;
        self.ticks += 1;
        self.event = has_fallen.then_some(Event::Respawn);
        if self.vitals.health <= 0.0 {
            (self.vitals, self.event) = (Vitals::default(), Some(Event::Death));
        }
        if self.event.is_some() {
            self.return_to_start();
        }
    }
}

impl RoutePlayer for LayerWalk {
    type Error = Failure;

    fn follow(&mut self, cue: &Cue) -> Result<(), Failure> {
        match *cue {
            Cue::Walk(wish) => self.tick(wish),
            Cue::Put(feet) => self.walker.set_position(feet.into()),
            Cue::Fire { line, .. } => {
                let cause = "saved layers have no entities to fire";
                return Err(Failure::InRoute(format!("line {line}: {cause}")));
            }
            Cue::Say(_) => {}
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        false
    }
}
