//! What a map holds besides its walls: point entities, unseen brushes, and what targets what.

use egui::Color32;
use glam::DVec3;

use crate::games::machine::{Category, Purpose, Thing, UnseenBrush};
use crate::geometry::{Bounds, area_normal};
use crate::render::camera::View;
use crate::render::palette::paint;
use crate::render::sketch::Sketch;
use crate::render::{Frame, palette};
use crate::settings::Engine;
use crate::stream::World;

/// In body heights: how far away entities are drawn, and how far away they are named.
const DRAWN_RANGE: f64 = 40.0;
const NAMED_RANGE: f64 = 4.5;
/// A box is gone this many metres behind the figure.
const FADE_DEPTH: f64 = 0.7;
const MOST_NAMES: usize = 12;
/// Many entities of one name that target each other would have no end of arrows.
const MOST_ARROWS: usize = 2000;
/// An unseen brush is drawn this many metres outside itself, clear of a wall that it lies on.
const STAND_OFF: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Switches {
    /// Point entities other than lights.
    pub entities: bool,
    pub lights: bool,
    /// Triggers and ladders.
    pub triggers: bool,
    pub clip: bool,
    pub arrows: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { entities: true, lights: false, triggers: false, clip: false, arrows: false }
    }
}

impl Switches {
    pub fn shows(self, purpose: Purpose) -> bool {
        if purpose == Purpose::Clip { self.clip } else { self.triggers }
    }
}

/// The kinds of point entity that have a colour of their own.
const LEGEND: [(Color32, &str); 7] = [
    (palette::START, "start"),
    (palette::MONSTER, "monster"),
    (palette::WEAPON, "weapon"),
    (palette::KEY, "key"),
    (palette::ITEM, "item"),
    (palette::LOGIC, "logic"),
    (palette::OTHER, "other"),
];

/// The entries of those kinds that are being drawn in this level.
pub fn legend(world: &World, shown: Switches) -> Vec<(Color32, &'static str)> {
    let is_used =
        |colour| boxed(world, shown).any(|(thing, _)| colour_of(thing.category) == colour);
    LEGEND.into_iter().filter(|entry| is_used(entry.0)).collect()
}

pub fn colour_of(category: Category) -> Color32 {
    match category {
        Category::Start | Category::Destination => palette::START,
        Category::Monster => palette::MONSTER,
        Category::Weapon => palette::WEAPON,
        Category::Key => palette::KEY,
        Category::Item => palette::ITEM,
        Category::Light => palette::LAMP,
        Category::Trigger | Category::Secret | Category::Exit | Category::Path => palette::LOGIC,
        Category::Mover | Category::Brushes | Category::Other => palette::OTHER,
    }
}

/// The point entities that are drawn, each with its box as it is now. A box that the body stands in is
/// left out, because it would hide the figure.
pub fn boxed(world: &World, shown: Switches) -> impl Iterator<Item = (&Thing, Bounds)> {
    let level = &world.stage.level;
    let middle = world.feet() + DVec3::Y * world.height() / 2.0;
    let is_shown = move |thing: &&Thing| match thing.category {
        Category::Light => shown.lights,
        // In a map for no game, such as the café, the start is of no interest.
        Category::Start if level.scenario.engine == Engine::Generic => false,
        _ => shown.entities,
    };
    let points = level.scenario.things.iter().filter(|thing| thing.is_point).filter(is_shown);
    let present =
        points.filter_map(|thing| Some((thing, world.game.machinery.box_of_thing(level, thing)?)));
    present.filter(move |(_, bounds)| !bounds.holds(middle))
}

/// The drawn entities that are near and in sight, nearest first.
pub fn named<'a>(world: &'a World, view: &View, shown: Switches) -> Vec<(&'a Thing, Bounds)> {
    let distance = |bounds: Bounds| bounds.distance_to(world.eyes());
    let is_near = |bounds| distance(bounds) < NAMED_RANGE * world.settings().height;
    let in_sight = |bounds: Bounds| {
        view.sees(bounds) && world.stage.index().is_clear(view.eye, bounds.centre())
    };
    let seen = boxed(world, shown).filter(|&(_, bounds)| {
        is_near(bounds) && opacity_of(bounds, world, view) > 0.0 && in_sight(bounds)
    });
    let mut things = Vec::from_iter(seen);
    things.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
    things.truncate(MOST_NAMES);
    things
}

pub fn draw(world: &World, shown: Switches, frame: &mut Frame) {
    let (scenario, view) = (&world.stage.level.scenario, frame.view);
    let range = DRAWN_RANGE * world.settings().height;
    let is_seen = |bounds: Bounds| bounds.distance_to(view.eye) < range && view.sees(bounds);
    for (thing, bounds) in boxed(world, shown)
        .filter(|&(_, bounds)| is_seen(bounds) && opacity_of(bounds, world, &view) > 0.0)
    {
        let (colour, opacity) = (colour_of(thing.category), opacity_of(bounds, world, &view));
        frame.marks.glass_box(bounds, paint(colour, 0.3 * opacity));
        frame.marks.wire_box(bounds.grown(DVec3::splat(STAND_OFF)), paint(colour, opacity));
    }
    let brushes = scenario.unseen.iter().filter(|brush| shown.shows(brush.purpose));
    for brush in brushes.filter(|brush| is_seen(Bounds::of(brush.faces.iter().flatten().copied())))
    {
        draw_unseen(brush, &mut frame.marks);
    }
    let sources = scenario.things.iter().filter(|_| shown.arrows);
    let links =
        sources.flat_map(|thing| thing.targets().map(move |to| (thing, &scenario.things[to])));
    for (from, to) in links.take(MOST_ARROWS) {
        let [from, to] = [from, to].map(|thing| thing.bounds.centre());
        if is_seen(Bounds::of([from, to])) {
            frame.marks.arrow(from, to, paint(palette::ARROW, 0.9));
            frame.unhidden.arrow(from, to, paint(palette::ARROW, 0.25));
        }
    }
}

/// A box that the figure has passed would stand in the camera's face, so it fades out.
fn opacity_of(bounds: Bounds, world: &World, view: &View) -> f32 {
    let ahead = (bounds.centre() - world.feet()).dot(view.forward.with_y(0.0));
    (1.0 + ahead / FADE_DEPTH).clamp(0.0, 1.0) as f32
}

fn draw_unseen(brush: &UnseenBrush, sketch: &mut Sketch) {
    let colour = match brush.purpose {
        Purpose::Trigger => palette::TRIGGER,
        Purpose::Clip => palette::CLIP,
        Purpose::Ladder => palette::START,
    };
    for face in brush.faces.iter().filter(|face| face.len() > 2) {
        let out = area_normal(&[face[0], face[1], face[2]]).normalize_or_zero() * STAND_OFF;
        let corners = Vec::from_iter(face.iter().map(|&corner| corner + out));
        sketch.polygon(&corners, paint(colour, 0.14));
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            sketch.line(from, to, paint(colour, 0.8));
        }
    }
}
