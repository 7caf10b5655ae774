//! A walk on saved layers, which have no level: no machines, liquids or ladders.

use glam::DVec3;

use super::record::{Event, Record};
use super::stage::FALL_LIMIT;
use super::vitals::Vitals;
use crate::layers::Layers;
use crate::layers::grid::to_metres;
use crate::settings::{Engine, Mode, Rules};
use crate::walk::surroundings::Surroundings;
use crate::walk::{Scratch, Walker, Wish, room};

pub struct LayerWalk {
    pub walker: Walker,
    layers: Layers,
    start: DVec3,
    vitals: Vitals,
    scratch: Scratch,
    ticks: u64,
}

impl LayerWalk {
    /// From where the walker is.
    pub fn new(layers: Layers, walker: Walker) -> Self {
        let (start, vitals) = (walker.motion.feet, Vitals::default());
        Self { walker, layers, start, vitals, scratch: Scratch::default(), ticks: 0 }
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
            room::eased(collider, start).or_else(|| room::nearest_floor(collider, start, |_| true))
        };
        self.walker.set_position(place.unwrap_or(start).into());
        place.is_some()
    }

    pub fn tick(&mut self, wish: Wish) -> Record {
        let before = self.walker.motion;
        self.walker.tick_in(Surroundings::still(&self.layers), &mut self.scratch, wish);
        // The engine only decides what liquids do, and there are none here.
        self.vitals.suffer(&self.walker, Engine::Generic, before.feet.y, before.rise);
        let has_fallen =
            self.walker.motion.feet.y < to_metres(self.layers.grid.lowest) - FALL_LIMIT;
        let event = (self.vitals.health <= 0.0)
            .then_some(Event::Death)
            .or(has_fallen.then_some(Event::Respawn));
        if event == Some(Event::Death) {
            self.vitals = Vitals::default();
        }
        event.inspect(|_| _ = self.return_to_start());
        self.ticks += 1;
        let health =
            (self.walker.settings().rules == Rules::Game).then(|| self.vitals.shown_health());
        Record::new(self.ticks, &self.walker, &self.layers, health, event)
    }
}
