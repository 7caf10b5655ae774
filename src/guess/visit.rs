//! Choosing the doors to pass, the body and the start, for a scene at its final scale.

use glam::{DVec3, Vec3Swizzles};

use super::columns::Columns;
use super::doorways::Doorway;
use super::floors::Floors;
use super::leaves;
use super::rays::{Rays, UPRIGHT};
use super::room_volumes::hide_room_volumes;
use super::samples::Histogram;
use super::subject::Subject;
use super::{doorways, passable, spot};
use crate::formats::Model;
use crate::formats::Surface;
use crate::formats::names::{self, words};
use crate::geometry::{Bounds, Corners, Pose, area_normal};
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
    pub volumes: bool,
    pub doors: bool,
    pub foliage: bool,
    pub as_person: bool,
    pub start: Option<Pose>,
}

impl Visit {
    /// What was chosen, in words.
    pub fn choices(&self) -> impl Iterator<Item = String> + use<> {
        let all = [
            (self.as_person, "a person's body"),
            (self.volumes, "no room volumes"),
            (self.doors, "passable doors"),
            (self.foliage, "passable foliage"),
        ];
        all.into_iter().filter(|choice| choice.0).map(|choice| choice.1.into())
    }
}

/// Makes doors and foliage passable, and says what else suits the scene.
pub fn plan_visit(level: &mut Model) -> Visit {
    let volumes = hide_room_volumes(level);
    let Some(Subject { index, bulk }) = Subject::of(level) else { return Visit::default() };
    let rays = &Rays::new(&index, glam::DMat3::IDENTITY, 1.0);
    let foliage = passable::foliage(level);
    let named = passable::named_doors(level, rays);
    let zone = built_up(level, bulk);
    let backdrop = names::pick(level, is_backdrop);
    let heights = bulk.min.y - SURROUNDINGS..bulk.max.y + SURROUNDINGS;
    let counts = |&(corners, surface): &(Corners, &Surface)| {
        let own = Bounds::of(corners);
        surface.solid
            && own.max.y > heights.start
            && own.min.y < heights.end
            && !backdrop.has(surface)
    };
    let picture = |level: &Model| {
        Columns::of(level.models[0].faces().filter(counts).map(|face| face.0), zone)
    };
    let doorways = doorways::find(rays);
    let first = picture(level);
    let (mut person, mut usual) = floors_for_both(&first);
    let leaves = leaves::find(&level.models[0], rays);
    let unnamed = passable::shut_doorways(level, &doorways, &leaves, &person);
    let second = unnamed.then(|| picture(level));
    if let Some(second) = &second {
        (person, usual) = floors_for_both(second);
    }
    let [narrow, wide] =
        [&person, &usual].map(|floors| Some((floors, spot::main_region(floors, rays)?)));
    let as_person = match (narrow, wide) {
        (Some(narrow), Some(wide)) => {
            // The plan is coarse, and may shut a doorway for both bodies that only one passes.
            let divides = |doorway: &Doorway| usual.sides_of(doorway).is_some_and(|[a, b]| a != b);
            reaches_clearly_more(narrow, wide)
                || doorways
                    .iter()
                    .chain(leaves.iter().map(|leaf| &leaf.doorway))
                    .any(|it| is_tight(it) && divides(it))
        }
        _ => narrow.is_some(),
    };
    let start = if as_person { narrow } else { wide }
        .and_then(|(floors, region)| spot::start(floors, region, rays));
    Visit { volumes, doors: named || unnamed, foliage, as_person, start }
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
    let roomy = narrow.0.members(narrow.1).filter(|floor| floor.clearance > wide.0.radius);
    let usual = wide.0.worth(wide.1);
    roomy.map(|floor| floor.worth).sum::<f64>() - usual > (CLEARLY_MORE * usual).max(LEAST_GAIN)
}

/// The part of the scene where its walls are, and the ground around them.
fn built_up(level: &Model, bulk: Bounds) -> Bounds {
    let triangles = &level.models[0];
    let walls = (0..triangles.len()).step_by(triangles.len() / 50_000 + 1).filter_map(|number| {
        let triangle = triangles.get(number);
        let (normal, area) = area_normal(&triangle.corners).normalize_and_length();
        let within = triangle.corners.iter().all(|&corner| bulk.grown(DVec3::ONE).holds(corner));
        (triangle.surface.solid && within && normal.y.abs() < UPRIGHT)
            .then_some((triangle.corners, area))
    });
    let walls = Vec::from_iter(walls);
    let ends = |axis: usize| {
        let places =
            walls.iter().flat_map(|(corners, area)| corners.map(|corner| (corner[axis], *area)));
        let places = Histogram::from_iter(places);
        places.quantile(OUTLYING).zip(places.quantile(1.0 - OUTLYING))
    };
    let built = ends(0).zip(ends(2)).map_or(bulk, |(x, z)| {
        Bounds::new(DVec3::new(x.0, bulk.min.y, z.0), DVec3::new(x.1, bulk.max.y, z.1))
    });
    let zone = built.grown(DVec3::splat(SURROUNDINGS.max(built.size().xz().max_element() / 10.0)));
    Bounds::new(zone.min.max(level.bounds.min), zone.max.min(level.bounds.max))
}
