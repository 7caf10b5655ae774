//! The café's routes. Their comment lines are the captions of the guided tour.

use glam::{DVec2, Vec3Swizzles, dvec2};

use crate::building::START;
use crate::interior::PARTITION_Z;
use crate::stairs::on_spiral;

/// In m/s.
const PACE: f64 = 1.8;
const TICKS_PER_SECOND: f64 = 60.0;

struct Route {
    at: DVec2,
    text: String,
}

impl Route {
    fn placed(at: DVec2) -> Self {
        Self { at, text: format!("at {} 0 {}\n", at.x, at.y) }
    }

    fn say(&mut self, caption: &str) -> &mut Self {
        self.text += &format!("# {caption}\n");
        self
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.text += &format!("{seconds} 0 0\n");
        self
    }

    /// A wish, in m/s, that something will stand in the way of. The route no longer knows its place.
    fn push(&mut self, seconds: f64, velocity: DVec2) -> &mut Self {
        self.text += &format!("{seconds} {} {}\n", velocity.x, velocity.y);
        self
    }

    /// Times are in steps of three ticks, which two decimals give exactly.
    fn to(&mut self, goal: DVec2) -> &mut Self {
        let seconds = (self.at.distance(goal) / PACE * TICKS_PER_SECOND / 3.0).ceil() * 3.0
            / TICKS_PER_SECOND;
        let velocity = ((goal - self.at) / seconds * 1000.0).round() / 1000.0 + 0.0;
        self.text += &format!("{seconds:.2} {} {}\n", velocity.x, velocity.y);
        self.at += velocity * seconds;
        self
    }
}

pub fn tour() -> String {
    let mut route = Route { at: START.xz(), text: String::new() };
    route.say("The walk reads those pictures and nothing else. At the top right is the one in use: orange cells block the body.");
    route.wait(5.0).to(dvec2(0.0, -1.9));
    route.say("Under the bridge, the current layer is a low one: it sees the floor and the stools, and nothing overhead.");
    route.wait(2.0).to(dvec2(-0.4, 0.7)).to(dvec2(-3.2, 1.3)).to(on_spiral(-30.0, 1.05));
    route.say("On the spiral, the lowest layer above the knees is picked on every tick. Watch its number climb.");
    (0..=19).for_each(|turn| _ = route.to(on_spiral(f64::from(turn) * 15.0, 1.0)));
    route.to(dvec2(-4.2, -0.875));
    route.say("Over the bridge: the same cells as before, read from a higher layer.");
    route.to(dvec2(3.6, -0.875)).to(dvec2(3.6, -5.3));
    route.say(
        "A step is a cell a little higher than the feet. A wall is a cell too high to step on.",
    );
    route.to(dvec2(-3.0, -5.3)).to(dvec2(-3.0, -3.0));
    route.say("The roof, six metres up. A tick costs the same here as anywhere, however many triangles there are.");
    route.to(dvec2(-1.0, -0.5)).wait(2.5);
    route.text
}

/// In between a chair and its table, and after the comment slowly along them.
pub fn chair() -> String {
    let mut route = Route::placed(dvec2(0.6, 1.3));
    route.wait(1.0).push(9.0, dvec2(PACE, 0.0));
    route.say("Along the furniture.").push(3.0, dvec2(PACE, 0.0)).push(5.5, dvec2(0.05, 0.28));
    route.text
}

/// The comment parts the way out from the way back, and the tour widens the body there.
pub fn doorway() -> String {
    const MIDDLE: f64 = 5.5625;
    let mut route = Route::placed(dvec2(MIDDLE, PARTITION_Z - 1.2));
    route.wait(3.0).to(dvec2(MIDDLE, PARTITION_Z + 1.3)).wait(1.0);
    route.say("Back at the door.").to(dvec2(MIDDLE, PARTITION_Z - 1.2)).wait(3.5);
    route.text
}

pub fn underpass() -> String {
    let mut route = Route::placed(dvec2(0.0, 2.0));
    route.wait(2.0).to(dvec2(0.0, -1.9)).wait(3.0);
    route.text
}

pub fn partition() -> String {
    let mut route = Route::placed(dvec2(3.75, PARTITION_Z + 2.0));
    route.wait(1.5).to(dvec2(3.75, PARTITION_Z - 1.8)).wait(2.0);
    route.text
}
