//! Choosing the doors to pass, the body and the start, for a scene at its final scale.

use glam::{DVec3, Vec3Swizzles};

use super::columns::Columns;
use super::doorways::Doorway;
use super::floors::Floors;
use super::sight::{Sight, UPRIGHT};
use super::tally::Tally;
use super::{doorways, passable, spot};
use crate::formats::Model;
use crate::formats::Triangle;
use crate::formats::names::{MeshNames, words};
use crate::geometry::{Bounds, Pose, area_normal};
use crate::settings::Settings;

/// The ground counts as part of a scene up to this many metres from what is built on it.
const SURROUNDINGS: f64 = 5.0;
/// The share of the walls that may be left outside that, on each side.
const OUTLYING: f64 = 0.01;
/// The narrower body is taken if it adds this share to the floor that is reached, and this much worth.
const CLEARLY_MORE: f64 = 0.015;
const LEAST_GAIN: f64 = 0.15;
/// The usual body is taken to pass only where it has this many metres to spare on each side.
const EASE: f64 = 0.08;

const BACKDROP_WORDS: [&str; 7] =
    ["sky", "skybox", "skydome", "skysphere", "water", "sea", "ocean"];

#[derive(Default)]
pub struct Visit {
    pub doors: bool,
    pub foliage: bool,
    pub as_person: bool,
    pub start: Option<Pose>,
}

/// Makes doors and foliage passable, and says what else suits the scene.
pub fn plan(level: &mut Model, names: &MeshNames, sight: &Sight, heart: Bounds) -> Visit {
    let foliage = passable::foliage(level, names);
    let named = passable::named_doors(level, names, sight);
    let zone = built_up(level, heart);
    let backdrop = names.pick(level, is_backdrop);
    let heights = heart.min.y - SURROUNDINGS..heart.max.y + SURROUNDINGS;
    let counts = |triangle: &&Triangle| {
        let own = Bounds::of(triangle.corners);
        triangle.solid
            && own.max.y > heights.start
            && own.min.y < heights.end
            && !backdrop.has(triangle)
    };
    let picture = |level: &Model| {
        Columns::of(level.models[0].iter().filter(counts).map(|triangle| triangle.corners), zone)
    };
    let doorways = doorways::find(sight);
    let first = picture(level);
    let (mut person, mut usual) = floors_for_both(&first);
    let unnamed = passable::shut_doorways(level, &doorways, &person);
    let second = unnamed.then(|| picture(level));
    if let Some(second) = &second {
        (person, usual) = floors_for_both(second);
    }
    let [narrow, wide] =
        [&person, &usual].map(|floors| Some((floors, spot::main_region(floors, sight)?)));
    let as_person = match (narrow, wide) {
        (Some(narrow), Some(wide)) => {
            // The plan is coarse, and may shut a doorway for both bodies that only one passes.
            let divides = |doorway: &Doorway| usual.sides_of(doorway).is_some_and(|[a, b]| a != b);
            reaches_clearly_more(narrow, wide)
                || doorways.iter().any(|it| is_tight(it) && divides(it))
        }
        _ => narrow.is_some(),
    };
    let start = if as_person { narrow } else { wide }
        .and_then(|(floors, region)| spot::start(floors, region, sight));
    Visit { doors: named || unnamed, foliage, as_person, start }
}

fn floors_for_both(columns: &Columns) -> (Floors<'_>, Floors<'_>) {
    let person = || Floors::of(columns, &Settings::PERSON, 0.0);
    rayon::join(person, || Floors::of(columns, &Settings::MESH, EASE))
}

/// Nobody is to start on these.
fn is_backdrop(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| BACKDROP_WORDS.contains(&&**word)) && words.len() <= 2
}

fn is_tight(doorway: &Doorway) -> bool {
    let spare =
        (doorway.width - Settings::MESH.width()).min(doorway.height - Settings::MESH.height);
    doorway.is_door_sized() && spare < 3.0 * EASE
}

/// Only room that would hold either body counts: not the strip along each wall.
fn reaches_clearly_more(narrow: (&Floors, usize), wide: (&Floors, usize)) -> bool {
    let roomy = narrow.0.members(narrow.1).filter(|foothold| foothold.clearance > wide.0.radius);
    let usual = wide.0.worth(wide.1);
    roomy.map(|foothold| foothold.worth).sum::<f64>() - usual
        > (CLEARLY_MORE * usual).max(LEAST_GAIN)
}

/// The part of the scene where its walls are, and the ground around them.
fn built_up(level: &Model, heart: Bounds) -> Bounds {
    let triangles = &level.models[0];
    let walls = triangles.iter().step_by(triangles.len() / 50_000 + 1).filter_map(|triangle| {
        let (normal, area) = area_normal(&triangle.corners).normalize_and_length();
        let within = triangle.corners.iter().all(|&corner| heart.grown(DVec3::ONE).holds(corner));
        (triangle.solid && within && normal.y.abs() < UPRIGHT).then_some((triangle.corners, area))
    });
    let walls = Vec::from_iter(walls);
    let ends = |axis: usize| {
        let places =
            walls.iter().flat_map(|(corners, area)| corners.map(|corner| (corner[axis], *area)));
        let places = Tally::from_iter(places);
        places.quantile(OUTLYING).zip(places.quantile(1.0 - OUTLYING))
    };
    let built = ends(0).zip(ends(2)).map_or(heart, |(x, z)| {
        Bounds::new(DVec3::new(x.0, heart.min.y, z.0), DVec3::new(x.1, heart.max.y, z.1))
    });
    let zone = built.grown(DVec3::splat(SURROUNDINGS.max(built.size().xz().max_element() / 10.0)));
    Bounds::new(zone.min.max(level.bounds.min), zone.max.min(level.bounds.max))
}
