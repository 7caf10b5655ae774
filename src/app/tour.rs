//! The guided tour of the café: a walk to the roof, then the modes, KRUG_W and the spacing.

use std::f64::consts::PI;

use glam::DVec3;

use super::crowd::USUAL_CROWD;
use super::diagrams::Lesson;
use super::playback::{Direction, Playback};
use crate::formats::cafe::{CAFE_PARTITION, CAFE_TOUR};
use crate::play::route::{Cue, Route};
use crate::settings::{Mode, Settings};
use crate::walk::{TICK, Wish};

/// Out through the kitchen's door, and back at it.
pub const CAFE_DOORWAY: &str = include_str!("../../assets/kafe/doorway.route");
/// From the front door towards the counter, under the bridge.
pub const CAFE_UNDERPASS: &str = include_str!("../../assets/kafe/underpass.route");

/// The title that the café gives itself, by which its tour is offered.
pub const CAFE_TITLE: &str = "Kafe Krug";
/// In the kitchen's doorway, from where both sides of the partition are seen.
const IN_THE_DOORWAY: DVec3 = DVec3::new(6.05, 1.5, -2.0);
/// A body of this KRUG_W is wider than that doorway.
const TOO_WIDE: u32 = 33;
/// Classic layers spread through these spacings, the last of which has none under the bridge.
const SPREAD: [f64; 4] = [2.0, 2.8, 3.6, 4.5];

/// The tour, from the café's own `start`. Afterwards the settings are as `before`.
pub fn guided(start: DVec3, before: Settings) -> Playback {
    let mut script = Script::default();
    script.begin_at(start, 0.0, Settings::MESH).walk(cues(CAFE_TOUR));
    script.modes();
    script.krug_w();
    script.spacing();
    script.begin_at(start, 0.0, Settings::MESH).show(None);
    script.crowd();
    script.say("That is the whole method. Now it is yours: W A S D walks, [ and ] change KRUG_W, - and = the spacing, and M the mode.").wait(6.0);
    let mut playback = Playback::new("the tour".into(), script.0.into_iter());
    playback.before = Some(before);
    playback
}

fn cues(route: &str) -> impl Iterator<Item = Cue> + use<> {
    Route::parse(route).unwrap_or_default().cues()
}

#[derive(Default)]
struct Script(Vec<Direction>);

impl Script {
    fn modes(&mut self) {
        let captions = [
            (
                Mode::Classic,
                "Classic mode, as published. From above, this thin partition has no area and its top is over the layer: the body walks through.",
            ),
            (
                Mode::Solid,
                "Solid mode shoots each slab from both sides and outlines steep faces. The same walk stops at the wall.",
            ),
        ];
        self.then(Direction::WatchFrom(Some(IN_THE_DOORWAY)));
        for (mode, caption) in captions {
            let walk = self.take_up(CAFE_PARTITION, 0.0, Settings::MESH.in_mode(mode));
            self.say(caption).walk(walk);
        }
        self.then(Direction::WatchFrom(None));
    }

    fn krug_w(&mut self) {
        let mut walk = self.take_up(CAFE_DOORWAY, PI, Settings::MESH);
        self.show(Some(Lesson::Circle));
        self.say("KRUG_W is the side of the collision circle's array. At 16 cells the body is 0.6 m wide, and passes the kitchen door.");
        self.walk(walk.by_ref().take_while(|cue| !matches!(cue, Cue::Say(_))));
        self.say(
            "Raise KRUG_W and the body grows. Nothing is captured again: the same layers serve.",
        );
        for krug_w in Settings::MESH.krug_w..=TOO_WIDE {
            self.then(Direction::Use(Settings { krug_w, ..Settings::MESH })).wait(0.2);
        }
        self.wait(1.0).say("At 33 cells it is 1.28 m wide, and the same door stops it.").walk(walk);
    }

    fn spacing(&mut self) {
        let classic = |spacing| Settings { spacing, ..Settings::MESH.in_mode(Mode::Classic) };
        let walk = self.take_up(CAFE_UNDERPASS, 0.0, classic(SPREAD[0]));
        self.show(Some(Lesson::Section));
        self.say("Spacing is the distance between layers. In classic mode, at 2 m, one lies under the bridge and sees the floor there.").walk(walk);
        let walk = self.take_up(CAFE_UNDERPASS, 0.0, classic(SPREAD[0]));
        self.say("Spread the layers, and the one in use climbs past the bridge.");
        for spacing in SPREAD {
            self.then(Direction::Use(classic(spacing))).wait(1.2);
        }
        self.say("The storey under the bridge has vanished. The layer sees only the bridge's top, which is now a wall.").walk(walk);
    }

    fn crowd(&mut self) {
        self.then(Direction::Crowd(USUAL_CROWD));
        self.say(&format!("A tick is so cheap that the same layers carry a crowd. Each of these {USUAL_CROWD} is a real body, on the stairs and in the doors.")).wait(7.0);
        self.say("K calls them at any time. The panel's slider goes to 10,000, and shows what their tick costs.").wait(5.0);
    }

    /// Goes to where a route begins, and returns the rest of it.
    fn take_up(
        &mut self,
        route: &str,
        yaw: f64,
        settings: Settings,
    ) -> impl Iterator<Item = Cue> + use<> {
        let mut walk = cues(route);
        if let Some(Cue::Put(feet)) = walk.next() {
            self.begin_at(feet, yaw, settings);
        }
        walk
    }

    /// The body is put in place first, where both the old settings and the new have room for it.
    fn begin_at(&mut self, feet: DVec3, yaw: f64, settings: Settings) -> &mut Self {
        self.then(Direction::Cue(Cue::Put(feet))).then(Direction::Face(yaw));
        self.then(Direction::Use(settings))
    }

    fn walk(&mut self, cues: impl Iterator<Item = Cue>) -> &mut Self {
        self.0.extend(cues.map(Direction::Cue));
        self
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.walk(std::iter::repeat_n(Cue::Walk(Wish::default()), (seconds / TICK) as usize))
    }

    fn say(&mut self, caption: &str) -> &mut Self {
        self.then(Direction::Cue(Cue::Say(caption.into())))
    }

    fn show(&mut self, lesson: Option<Lesson>) -> &mut Self {
        self.then(Direction::Show(lesson))
    }

    fn then(&mut self, direction: Direction) -> &mut Self {
        self.0.push(direction);
        self
    }
}
