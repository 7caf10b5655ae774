//! Choosing the doors to pass, the body and the start, for a level that is in metres with Y up.

use glam::{DVec3, Vec3Swizzles};

use super::columns::Columns;
use super::floors::Floors;
use super::mesh::doorways::{self, Doorway};
use super::mesh::room_volumes::hide_room_volumes;
use super::mesh::{leaves, passable};
use super::rays::{Rays, UPRIGHT};
use super::samples::Histogram;
use super::scan::Sampling;
use super::starts::{best_regions, best_view, starts};
use super::subject::Subject;
use crate::formats::names::{self, words};
use crate::formats::{Model, Surface};
use crate::geometry::{Bounds, Corners, Pose, TriangleIndex, area_normal};
use crate::settings::Settings;

/// The ground counts as part of a scene up to this many metres from what is built on it.
const SURROUNDINGS: f64 = 5.0;
/// The built-up part of a scene may leave out this share of the walls on each side.
const OUTLYING: f64 = 0.01;
/// The narrower body is chosen if it adds at least this share to the worth of the floor that is
/// reached, and at least this much worth.
const CLEARLY_MORE: f64 = 0.015;
const LEAST_GAIN: f64 = 0.15;
/// The usual body is taken to pass only where it has this many metres to spare on each side.
const EASE: f64 = 0.08;
/// `likely_starts` gives this many places in each of the best regions.
const STARTS_A_REGION: usize = 10;
/// The middle of a vast level reaches this many metres each way.
const MIDDLE: DVec3 = DVec3::new(40.0, f64::INFINITY, 40.0);

/// Nobody is to start on something with one of these names.
const BACKDROP_WORDS: [&str; 7] =
    ["sky", "skybox", "skydome", "skysphere", "water", "sea", "ocean"];

#[derive(Default)]
pub struct Visit {
    /// What no longer blocks, in words such as "passable doors".
    pub cleared: Vec<&'static str>,
    /// Whether the place needs the narrower body of `--preset person`.
    pub as_person: bool,
    pub start: Option<Pose>,
}

/// Chooses a mesh's body and start. With `finds_passable`, it also makes its doors and foliage passable,
/// and hides its room volumes.
pub fn plan_visit(model: &mut Model, finds_passable: bool) -> Visit {
    let volumes = finds_passable && hide_room_volumes(model);
    let Some(Subject { index, bulk }) = Subject::of(model) else { return Visit::default() };
    let (rays, zone) = (&Rays::new(&index), built_up(model, bulk));
    let foliage = finds_passable && passable::foliage(model);
    let named_doors = finds_passable && passable::named_doors(model, rays);
    let find_doors = || (doorways::find(rays), leaves::find(model.still(), rays));
    let (shut, (mut doorways, leaves)) = rayon::join(|| columns_of(model, bulk, zone), find_doors);
    doorways.retain(|doorway| !doorway.leads_out);
    let mut plans = plans_for_both(&shut);
    let other_doors =
        finds_passable && passable::shut_doorways(model, &doorways, &leaves, &plans.0);
    let opened = other_doors.then(|| columns_of(model, bulk, zone));
    if let Some(opened) = &opened {
        plans = plans_for_both(opened);
    }
    let (person, usual) = &plans;
    let [narrow, wide] =
        [person, usual].map(|floors| Some((floors, *best_regions(floors, rays, None).first()?)));
    // The plan is coarse, and may shut a doorway to both bodies when the narrower one really passes.
    let is_shut_to_usual = |doorway: &Doorway| {
        is_tight(doorway) && usual.sides_of(doorway).is_some_and(|[a, b]| a != b)
    };
    let mut openings = doorways.iter().chain(leaves.iter().map(|leaf| &leaf.doorway));
    let as_person = narrow.is_some_and(|narrow| {
        wide.is_none_or(|wide| reaches_clearly_more(narrow, wide) || openings.any(is_shut_to_usual))
    });
    let start = if as_person { narrow } else { wide };
    let cleared = [
        (volumes, "no room volumes"),
        (named_doors || other_doors, "passable doors"),
        (foliage, "passable foliage"),
    ];
    Visit {
        cleared: cleared.into_iter().filter(|it| it.0).map(|it| it.1).collect(),
        as_person,
        start: start
            .and_then(|(floors, region)| starts(floors, region, rays, None).first().copied()),
    }
}

/// At most `count` places where `body` could begin, the best first. They are judged on the floor plan,
/// and not on the layers.
pub fn likely_starts(
    model: &Model,
    scan: Option<&Sampling>,
    body: &Settings,
    count: usize,
) -> Vec<Pose> {
    let Some(Subject { index, bulk }) = Subject::of(model) else { return Vec::new() };
    let (rays, whole) = (&Rays::new(&index), built_up(model, bulk));
    // The plan of a vast level is too coarse to show a corridor, so its middle is tried first.
    let median = model.still().triangles().median();
    let distance = |at: &DVec3| at.distance_squared(median);
    let corners = index.triangles().map(|corners| corners[0]);
    let nearest = corners.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(median);
    let nearest = nearest.max(whole.min).min(whole.max);
    let middle = Bounds::new(whole.min.max(nearest - MIDDLE), whole.max.min(nearest + MIDDLE));
    // On a mesh, the real body can also stand on a plank that is narrower than itself.
    let plank = scan.is_none().then_some((whole, Settings { cell: 0.0, ..*body }));
    let rest = (whole != middle).then_some((whole, *body));
    let mut found = [(middle, *body)].into_iter().chain(rest).chain(plank).map(|(zone, body)| {
        let columns = columns_of(model, bulk, zone);
        let floors = &Floors::of(&columns, &body, 0.0);
        let best_in = |region| starts(floors, region, rays, scan).into_iter().take(STARTS_A_REGION);
        Vec::from_iter(best_regions(floors, rays, scan).into_iter().flat_map(best_in).take(count))
    });
    found.find(|places| !places.is_empty()).unwrap_or_default()
}

/// The heading with the best view from `feet`.
pub fn best_heading(index: &TriangleIndex, feet: DVec3) -> f64 {
    best_view(&Rays::new(index), feet).1
}

/// The columns of what blocks in a zone of the scene, without its sky and its water.
fn columns_of(model: &Model, bulk: Bounds, zone: Bounds) -> Columns {
    let backdrop = names::pick(model, |name| {
        let words = words(name);
        words.len() <= 2 && words.iter().any(|word| BACKDROP_WORDS.contains(&&**word))
    });
    let near = bulk.grown(DVec3::splat(SURROUNDINGS));
    let counts = |&(corners, surface): &(Corners, &Surface)| {
        let own = Bounds::of(corners);
        surface.solid && own.max.y > near.min.y && own.min.y < near.max.y && !backdrop.has(surface)
    };
    Columns::of(model.still().faces().filter(counts).map(|face| face.0), zone)
}

/// The floor plans for a person's body and for the usual one.
fn plans_for_both(columns: &Columns) -> (Floors<'_>, Floors<'_>) {
    let person = || Floors::of(columns, &Settings::PERSON, 0.0);
    rayon::join(person, || Floors::of(columns, &Settings::MESH, EASE))
}

fn is_tight(doorway: &Doorway) -> bool {
    let spare =
        (doorway.width - Settings::MESH.width()).min(doorway.height - Settings::MESH.height);
    doorway.is_door_sized() && spare < 3.0 * EASE
}

/// The narrower body always gets a strip closer to each wall. That is no gain, so only floor with
/// room for either body is counted.
fn reaches_clearly_more(narrow: (&Floors, usize), wide: (&Floors, usize)) -> bool {
    let roomy = narrow.0.members(narrow.1).filter(|floor| floor.clearance > wide.0.radius);
    let usual = wide.0.worth(wide.1);
    roomy.map(|floor| floor.worth).sum::<f64>() - usual > (CLEARLY_MORE * usual).max(LEAST_GAIN)
}

/// The part of the scene where its walls are, and the ground around them.
fn built_up(model: &Model, bulk: Bounds) -> Bounds {
    let triangles = model.still();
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
    Bounds::new(zone.min.max(model.bounds.min), zone.max.min(model.bounds.max))
}
