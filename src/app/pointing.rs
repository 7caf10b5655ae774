//! What lies under the pointer, and the line between two clicked points. This is not walking, so it
//! uses what is drawn: the triangles, or a scan's samples.

use std::sync::Arc;

use glam::{DVec3, Vec2};

use super::view::entities;
use super::view::entities::Switches;
use crate::background::Background;
use crate::formats::Origin;
use crate::games::machine::{Purpose, Thing};
use crate::geometry::{Bounds, Corners, TriangleIndex, fan};
use crate::level::Level;
use crate::render::camera::{FAR, View};
use crate::render::cloud::Blobs;
use crate::stream::World;

/// The box round a point of a scan reaches this share of its distance each way.
const POINT_BOX: f64 = 0.006;

/// One thing that a ray has met.
#[derive(Clone)]
pub struct PointerHit {
    pub point: DVec3,
    /// A box round the brush, the object or the entity.
    pub bounds: Bounds,
    /// What is known of the thing, as names and values.
    pub facts: Vec<(&'static str, String)>,
    /// The names by which `--pass` and `--hide` know its object and its material, in a mesh.
    pub object: Option<String>,
    pub material: Option<String>,
    pub is_solid: bool,
}

impl PointerHit {
    const UNNAMED: Self = Self {
        point: DVec3::ZERO,
        bounds: Bounds::EMPTY,
        facts: Vec::new(),
        object: None,
        material: None,
        is_solid: false,
    };

    /// The name of the object, or else of the material.
    pub fn name(&self) -> Option<String> {
        self.object.clone().or(self.material.clone())
    }
}

#[derive(Default)]
pub struct Pointing {
    pub is_on: bool,
    /// Where the pointer is in the picture, as `View::project` counts; `None` while it is elsewhere.
    pub place: Option<Vec2>,
    pub under_pointer: Option<PointerHit>,
    /// The clicked points, oldest first. There are at most two.
    pub marks: Vec<PointerHit>,
    /// What is drawn in place of triangles, in a scan.
    pub scan: Option<Arc<Blobs>>,
    /// The targets are built on another thread, when they are first needed.
    building: Option<Background<Targets>>,
    targets: Option<Targets>,
}

impl Pointing {
    /// Updates what is under the pointer. Nothing is found until the targets have been built.
    pub fn look(&mut self, world: &World, view: &View, switches: Switches) {
        let ray = self.place.map(|place| view.ray(place));
        if let Some(scan) = &self.scan {
            self.under_pointer = ray.and_then(|ray| scan.first_along(view.eye, ray)).map(|point| {
                let bounds =
                    Bounds::around(point, DVec3::splat(POINT_BOX * point.distance(view.eye)));
                PointerHit { point, bounds, ..PointerHit::UNNAMED }
            });
            return;
        }
        let building = self.building.get_or_insert_with(|| {
            let stage = world.stage.clone();
            Background::on_thread(move |sender, _| _ = sender.send(Targets::of(&stage.level)))
        });
        self.targets = self.targets.take().or(building.results.try_recv().ok());
        let Some(targets) = &self.targets else { return };
        self.under_pointer =
            ray.and_then(|ray| targets.first_along(world, view.eye, ray, switches));
    }

    pub fn toggle(&mut self) {
        self.is_on ^= true;
        self.marks.clear();
    }

    /// A third click begins another line.
    pub fn mark(&mut self) {
        if self.marks.len() == 2 {
            self.marks.clear();
        }
        self.marks.extend(self.under_pointer.clone());
    }

    /// From the first mark to the second, or else to the pointer.
    pub fn line(&self) -> Option<[DVec3; 2]> {
        let to = self.marks.get(1).or(self.under_pointer.as_ref())?;
        Some([self.marks.first()?.point, to.point])
    }
}

/// Triangles, each with the number of what it belongs to.
struct NumberedTriangles(TriangleIndex, Vec<usize>);

impl NumberedTriangles {
    fn of(triangles: impl Iterator<Item = (Corners, usize)>) -> Self {
        let (corners, numbers) = triangles.unzip();
        Self(TriangleIndex::new(corners), numbers)
    }

    fn cast(&self, from: DVec3, direction: DVec3) -> Option<(f64, usize)> {
        self.0.cast(from, direction, FAR).map(|hit| (hit.distance, self.1[hit.triangle]))
    }
}

struct Targets {
    /// What is drawn, model by model.
    models: Vec<TriangleIndex>,
    unseen: [(Purpose, NumberedTriangles); 3],
    /// The bounding box of each of the level's origins, such as a brush or an object.
    origins: Vec<Bounds>,
}

impl Targets {
    fn of(level: &Level) -> Self {
        let mut origins = vec![Bounds::EMPTY; level.origins.len()];
        for (corners, surface) in level.models.iter().flat_map(|mesh| mesh.faces()) {
            let bounds = &mut origins[surface.origin as usize];
            *bounds = bounds.union(Bounds::of(corners));
        }
        let models =
            level.models.iter().map(|mesh| mesh.index(|surface| surface.material.is_some()));
        let unseen = [Purpose::Trigger, Purpose::Clip, Purpose::Ladder].map(|purpose| {
            let brushes = level.scenario.unseen.iter().zip(0..);
            let triangles = brushes.filter(|entry| entry.0.purpose == purpose).flat_map(|entry| {
                entry.0.faces.iter().flat_map(|face| fan(face)).map(move |own| (own, entry.1))
            });
            (purpose, NumberedTriangles::of(triangles))
        });
        Self { models: models.collect(), unseen, origins }
    }

    fn first_along(
        &self,
        world: &World,
        eye: DVec3,
        ray: DVec3,
        shown: Switches,
    ) -> Option<PointerHit> {
        let level = &world.stage.level;
        let drawn = world.models().into_iter().flatten().filter_map(|part| {
            let from = part.to_model(eye);
            let direction = (part.to_model(eye + ray) - from).normalize();
            let hit = self.models[part.model].cast(from, direction, FAR)?;
            let (distance, triangle) = (hit.distance, level.models[part.model].get(hit.triangle));
            let origin = triangle.surface.origin as usize;
            let bounds = match level.origins[origin] {
                Origin::Unnamed => Bounds::of(triangle.corners),
                _ => self.origins[origin],
            };
            let material = &level.materials[triangle.surface.material? as usize].name;
            let (facts, [object, material]) = describe(level, &level.origins[origin], material);
            Some(PointerHit {
                point: eye + ray * distance,
                bounds: part.bounds_to_world(bounds),
                facts,
                object,
                material,
                is_solid: triangle.surface.solid,
            })
        });
        let unseen = self.unseen.iter().filter(|entry| shown.shows(entry.0)).filter_map(|entry| {
            let (distance, number) = entry.1.cast(eye, ray)?;
            let brush = &level.scenario.unseen[number];
            let mut facts = facts_of(level.scenario.thing(brush.entity)?);
            facts.push(("Brush", format!("{:?}, not drawn", brush.purpose).to_lowercase()));
            let bounds = Bounds::of(brush.faces.iter().flatten().copied());
            Some(PointerHit { point: eye + ray * distance, bounds, facts, ..PointerHit::UNNAMED })
        });
        let points = entities::boxed(world, shown).filter_map(|(thing, bounds)| {
            // A box that holds the eye is not pointed at.
            let point = eye + ray * bounds.entry(eye, ray).filter(|&distance| distance > 0.0)?;
            Some(PointerHit { point, bounds, facts: facts_of(thing), ..PointerHit::UNNAMED })
        });
        let all = drawn.chain(unseen).chain(points);
        all.min_by(|a, b| a.point.distance(eye).total_cmp(&b.point.distance(eye)))
    }
}

/// The facts of a drawn triangle, and the names of a mesh's object and material.
fn describe(
    level: &Level,
    origin: &Origin,
    material: &str,
) -> (Vec<(&'static str, String)>, [Option<String>; 2]) {
    let named = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
    let object = match origin {
        Origin::Brush { entity, classname, brush, line, .. } => {
            let name = level.scenario.thing(*entity).and_then(|thing| thing.name.clone());
            let facts = [("Entity", format!("{entity}, {classname}"))].into_iter();
            let rest = [
                ("Brush", brush.to_string()),
                ("Texture", material.into()),
                ("Line", line.to_string()),
            ];
            return (
                facts.chain(name.map(|name| ("Name", name))).chain(rest).collect(),
                [None, None],
            );
        }
        Origin::Object(name) => named(name),
        Origin::Unnamed => None,
    };
    let facts = [("Object", object.clone()), ("Material", named(material))];
    let facts = facts.map(|(what, name)| (what, name.unwrap_or("unnamed".into())));
    (facts.into(), [object, named(material)])
}

fn facts_of(thing: &Thing) -> Vec<(&'static str, String)> {
    let entity = ("Entity", format!("{}, {}", thing.entity, thing.classname));
    let name = thing.name.clone().map(|name| ("Name", name));
    [Some(entity), name, Some(("Line", thing.line.to_string()))].into_iter().flatten().collect()
}
