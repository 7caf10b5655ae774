//! The guided tour of the café: the capture, the anti-vectors, a walk to the roof, the modes, KRUG_W,
//! the spacing and the crowd.

use std::f64::consts::PI;

use glam::DVec3;

use super::crowd::USUAL_CROWD;
use super::diagrams::Lesson;
use super::playback::{Direction, Emphasis, Playback, Tour};
use super::replay::FIRST_LAYER_TIME;
use crate::formats::cafe::{CAFE_PARTITION, CAFE_TOUR};
use crate::play::route::{Cue, Route};
use crate::settings::{Mode, Settings};
use crate::walk::{TICK, Wish};

/// Into a chair, and then along the furniture.
pub const CAFE_CHAIR: &str = include_str!("../../assets/kafe/chair.route");
/// Out through the kitchen's door, and back at it.
pub const CAFE_DOORWAY: &str = include_str!("../../assets/kafe/doorway.route");
/// From the front door towards the counter, under the bridge.
pub const CAFE_UNDERPASS: &str = include_str!("../../assets/kafe/underpass.route");

/// The title that the café gives itself, by which its tour is offered.
pub const CAFE_TITLE: &str = "Kafe Krug";
/// Where each step of the walk to the roof is watched from. With none, from behind the figure.
const ROOF_WALK: [Option<DVec3>; 6] = [
    None,
    Some(DVec3::new(1.5, 1.9, 3.9)),
    Some(DVec3::new(-0.3, 2.7, 2.7)),
    Some(DVec3::new(0.4, 4.9, 3.4)),
    Some(DVec3::new(0.2, 4.3, -1.2)),
    Some(DVec3::new(1.6, 8.0, 1.2)),
];
/// The figure comes up through the roof this many ticks into the tour's step on the stairs.
const TICKS_TO_ROOF: usize = 165;
/// Viewpoints on the two sides of the kitchen's partition, and the tick by which the classic body has
/// passed through it.
const IN_THE_HALL: DVec3 = DVec3::new(6.3, 1.8, 1.6);
const IN_THE_KITCHEN: DVec3 = DVec3::new(6.6, 1.8, -5.0);
const TICKS_TO_KITCHEN: usize = 170;
const BEFORE_THE_DOOR: DVec3 = DVec3::new(4.5, 1.9, 2.0);
const BESIDE_THE_BRIDGE: DVec3 = DVec3::new(-0.8, 1.15, 4.8);
const OVER_THE_HALL: DVec3 = DVec3::new(0.6, 4.6, 4.7);
const BESIDE_THE_CHAIR: DVec3 = DVec3::new(-0.5, 2.6, 3.6);
const BESIDE_THE_LAYERS: DVec3 = DVec3::new(1.6, 2.55, 4.7);
/// A body of this KRUG_W is wider than the kitchen's doorway.
const TOO_WIDE: u32 = 33;
/// The tour spreads classic layers through these spacings. At the last spacing no layer lies under the bridge.
const SPREAD: [f64; 4] = [2.0, 2.8, 3.6, 4.5];

/// The tour from a step, counted from 1, or `None` if there is no such step. With `waits`, the tour
/// pauses at the end of that step. When it ends, the settings go back to `before`.
pub fn guided(start: DVec3, before: Settings, step: usize, waits: bool) -> Option<Playback> {
    let mut script = Script::default();
    script.capture(start);
    script.walk_to_the_roof(start);
    script.anti_vectors();
    script.modes();
    script.krug_w();
    script.spacing();
    script.crowd(start);
    script.hand_over(start);
    let mut directions = script.0;
    let is_step = |direction: &Direction| matches!(direction, Direction::Cue(Cue::Say(_)));
    let steps = Vec::from_iter((0..directions.len()).filter(|&at| is_step(&directions[at])));
    // Each `Put` is followed by all the settings and views that its part needs, so the tour can start at
    // any `Put`.
    let sought = &directions[..*steps.get(step - 1)?];
    let first =
        sought.iter().rposition(|direction| matches!(direction, Direction::Cue(Cue::Put(_))))?;
    if let Some(&next) = steps.get(step).filter(|_| waits) {
        let is_tick = |direction: &Direction| matches!(direction, Direction::Cue(Cue::Walk(_)));
        directions.insert(directions[..next].iter().rposition(is_tick)? + 1, Direction::Pause);
    }
    let mut playback = Playback::new("the tour".into(), directions.split_off(first).into_iter());
    playback.step = steps.partition_point(|&at| at < first);
    playback.tour = Some(Tour { steps: steps.len(), settings_before: before, crowd_before: None });
    Some(playback)
}

fn classic(spacing: f64) -> Settings {
    Settings { mode: Mode::Classic, spacing, ..Settings::MESH }
}

fn cues(route: &str) -> impl Iterator<Item = Cue> + use<> {
    Route::parse(route).unwrap_or_default().cues()
}

#[derive(Default)]
struct Script(Vec<Direction>);

impl Script {
    fn capture(&mut self, start: DVec3) {
        self.begin_at(start, 0.0, Settings::MESH).then(Direction::Replay(true));
        self.say("Georgy Moshkin's idea needs no collision mesh. Photograph the level from above, and keep only the z-buffer: each pixel's depth. This is layer 1.");
        self.wait(FIRST_LAYER_TIME - 1.0).then(Direction::Replay(false));
        self.watch_from(Some(BESIDE_THE_LAYERS))
            .show(Some(Lesson::Stack))
            .emphasise(Some(Emphasis::Layers));
        self.say("The same is done a metre higher, and so on to the roof. The body uses the lowest layer above its knees.").wait(8.0);
    }

    fn anti_vectors(&mut self) {
        let mut walk = self.take_up(CAFE_CHAIR, 0.0, Settings::MESH);
        self.watch_from(Some(BESIDE_THE_CHAIR)).emphasise(Some(Emphasis::Circle));
        self.say("The body is a circle of cells. Each orange cell that touches it has an anti-vector, a white arrow: the shortest way off that cell.");
        self.walk(walk.by_ref().take_while(|cue| !matches!(cue, Cue::Say(_))));
        self.say("Together they make the push. Head on, it cancels the wish. At an angle, what is left of the wish slides the body along.").walk(walk);
    }

    fn walk_to_the_roof(&mut self, start: DVec3) {
        self.begin_at(start, 0.0, Settings::MESH);
        let (mut step, mut ticks) = (0, 0);
        for cue in cues(CAFE_TOUR) {
            ticks += 1;
            if matches!(cue, Cue::Say(_)) {
                self.watch_from(ROOF_WALK[step]);
                (step, ticks) = (step + 1, 0);
            } else if step + 1 == ROOF_WALK.len() && ticks == TICKS_TO_ROOF {
                self.watch_from(ROOF_WALK[step]);
            }
            self.then(Direction::Cue(cue));
        }
    }

    fn modes(&mut self) {
        let mut walk = self.take_up(CAFE_PARTITION, 0.0, classic(SPREAD[0]));
        self.watch_from(Some(IN_THE_HALL));
        self.say("The original method only looks down. From above, this thin wall has no area, so the body walks through it.");
        self.wait(2.0).walk(walk.by_ref().take(TICKS_TO_KITCHEN));
        self.watch_from(Some(IN_THE_KITCHEN)).walk(walk);
        let walk = self.take_up(CAFE_PARTITION, 0.0, Settings::MESH);
        self.watch_from(Some(IN_THE_HALL));
        self.say("zwalk's solid mode also looks up, and outlines every steep face. The same walk stops at the wall.").walk(walk);
    }

    fn krug_w(&mut self) {
        let mut walk = self.take_up(CAFE_DOORWAY, PI, Settings::MESH);
        self.watch_from(Some(BEFORE_THE_DOOR)).emphasise(Some(Emphasis::Circle));
        self.say("KRUG_W says how many cells wide the circle is. At 16 the body is 0.6 m wide, and passes the kitchen door.");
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
        let walk = self.take_up(CAFE_UNDERPASS, 0.0, classic(SPREAD[0]));
        self.watch_from(Some(BESIDE_THE_BRIDGE)).show(Some(Lesson::Section));
        self.say("Spacing is the distance between layers. In classic mode, two metres apart, one lies under the bridge and sees the floor there.").walk(walk);
        let walk = self.take_up(CAFE_UNDERPASS, 0.0, classic(SPREAD[0]));
        self.watch_from(Some(BESIDE_THE_BRIDGE)).show(Some(Lesson::Section));
        self.emphasise(Some(Emphasis::Layers));
        self.say("Spread the layers, and the one in use climbs past the bridge.");
        for spacing in SPREAD {
            self.then(Direction::Use(classic(spacing))).wait(1.2);
        }
        self.emphasise(None);
        self.say("The storey under the bridge has vanished. The layer sees only the bridge's top, so all under it is a wall.").walk(walk);
    }

    fn crowd(&mut self, start: DVec3) {
        self.begin_at(start, 0.0, Settings::MESH).watch_from(Some(OVER_THE_HALL));
        self.then(Direction::Crowd(USUAL_CROWD));
        self.say(&format!("A tick is so cheap that the same layers carry a crowd. Each of these {USUAL_CROWD} is a real body, on the stairs and in the doors.")).wait(7.0);
    }

    fn hand_over(&mut self, start: DVec3) {
        self.then(Direction::Crowd(0)).begin_at(start, 0.0, Settings::MESH);
        self.say("That is the whole method. Now it is yours: {W} {A} {S} {D} walks, {[} and {]} change KRUG_W, {-} and {=} the spacing, and {L} the overlay.").wait(12.0);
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
        self.then(Direction::Use(settings)).watch_from(None).show(None).emphasise(None)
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

    fn watch_from(&mut self, eye: Option<DVec3>) -> &mut Self {
        self.then(Direction::WatchFrom(eye))
    }

    fn show(&mut self, lesson: Option<Lesson>) -> &mut Self {
        self.then(Direction::Show(lesson))
    }

    fn emphasise(&mut self, emphasis: Option<Emphasis>) -> &mut Self {
        self.then(Direction::Emphasise(emphasis))
    }

    fn then(&mut self, direction: Direction) -> &mut Self {
        self.0.push(direction);
        self
    }
}
