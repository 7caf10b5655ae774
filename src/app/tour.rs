//! The guided tour of the café: its routes with their captions, and both modes at the partition.

use std::collections::VecDeque;

use glam::DVec3;

use crate::level::{CAFE_PARTITION, CAFE_TOUR};
use crate::play::route::{Cue, Route};
use crate::settings::{Mode, Settings};

const AT_THE_PARTITION: [(Mode, &str); 2] = [
    (
        Mode::Classic,
        "Classic mode, as published. From above, this thin partition has no area and its top is over the layer: the body walks through.",
    ),
    (
        Mode::Solid,
        "Solid mode shoots each slab from both sides and outlines steep faces. The same walk stops at the wall.",
    ),
];

pub enum Item {
    Cue(Cue),
    Use(Settings),
}

pub struct Tour {
    pub caption: String,
    /// The settings to go back to afterwards.
    pub before: Settings,
    items: VecDeque<Item>,
}

impl Tour {
    pub fn new(start: DVec3, defaults: Settings, before: Settings) -> Self {
        let cues = |text| Route::parse(text).unwrap_or_default().cues().map(Item::Cue);
        let mut items = VecDeque::from([Item::Cue(Cue::Put(start)), Item::Use(defaults)]);
        items.extend(cues(CAFE_TOUR));
        for (mode, caption) in AT_THE_PARTITION {
            // The body is put in place first, where both modes have room for it.
            let mut walk = cues(CAFE_PARTITION);
            items.extend(
                walk.next()
                    .into_iter()
                    .chain([Item::Use(defaults.in_mode(mode)), Item::Cue(Cue::Say(caption.into()))])
                    .chain(walk),
            );
        }
        Self { caption: String::new(), before, items }
    }

    /// `None` when the tour is over.
    pub fn next_item(&mut self) -> Option<Item> {
        self.items.pop_front()
    }
}
