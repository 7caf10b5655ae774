//! A route or the guided tour, which walks the body in the person's place.

use glam::DVec3;

use super::diagrams::Lesson;
use crate::play::route::{Cue, Route};
use crate::settings::Settings;

/// What the tour draws attention to.
#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    /// The overlay zooms in on the circle, and the scene shows the body's cylinder.
    Circle,
    /// The scene shows the layers as planes.
    Layers,
}

pub enum Direction {
    Cue(Cue),
    Use(Settings),
    /// Turn the camera at once to this heading.
    Face(f64),
    /// Watch the body from this place, or from behind it again.
    WatchFrom(Option<DVec3>),
    Show(Option<Lesson>),
    Emphasise(Option<Emphasis>),
    /// Begin the capture's replay, or end it.
    Replay(bool),
    Pause,
    /// Set the crowd to this many bodies.
    Crowd(usize),
}

/// What only the guided tour has.
#[derive(Clone, Copy)]
pub struct Tour {
    pub steps: usize,
    /// The person's own settings, which come back when the tour ends.
    pub settings_before: Settings,
    /// The size of the person's own crowd, once the tour has changed it.
    pub crowd_before: Option<usize>,
}

pub struct Playback {
    /// What is played, for messages.
    pub name: String,
    pub caption: String,
    /// How many captions have been shown so far.
    pub step: usize,
    pub tour: Option<Tour>,
    pub vantage: Option<DVec3>,
    pub lesson: Option<Lesson>,
    pub emphasis: Option<Emphasis>,
    directions: Box<dyn Iterator<Item = Direction>>,
}

impl Playback {
    pub fn new(name: String, directions: impl Iterator<Item = Direction> + 'static) -> Self {
        let directions = Box::new(directions);
        Self {
            name,
            caption: String::new(),
            step: 0,
            tour: None,
            vantage: None,
            lesson: None,
            emphasis: None,
            directions,
        }
    }

    pub fn of_route(name: String, route: &Route) -> Self {
        Self::new(name, route.cues().map(Direction::Cue))
    }

    /// The next direction that the session must carry out, or `None` at the end. Directions for captions
    /// and emphasis are applied here.
    pub fn next_direction(&mut self) -> Option<Direction> {
        loop {
            match self.directions.next()? {
                Direction::Cue(Cue::Say(caption)) => {
                    self.caption = caption;
                    self.step += 1;
                }
                Direction::WatchFrom(vantage) => self.vantage = vantage,
                Direction::Show(lesson) => self.lesson = lesson,
                Direction::Emphasise(emphasis) => self.emphasis = emphasis,
                direction => return Some(direction),
            }
        }
    }
}
