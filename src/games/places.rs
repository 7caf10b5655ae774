//! Where a map's entities are, how big, and which of them a name leads to.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::DVec3;

use super::machine::{Machine, Pool, Scenario};
use super::wiring::graph::Wiring;
use crate::error::Fault;
use crate::formats::Triangle;
use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::geometry::{Bounds, Pose, Volume, yaw_of};
use crate::options::Options;

/// A box's faces, as indices into `Bounds::corners`, counter-clockwise from outside.
pub const BOX_FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// An entity's brushes, in metres.
#[derive(Default)]
pub struct Shape {
    pub triangles: Vec<Triangle>,
    /// The box of its triangles and liquids.
    pub bounds: Bounds,
    /// The brushes that are neither drawn nor solid, as a trigger's are.
    pub zone: Vec<Volume>,
    /// The brushes that block.
    pub blocks: Vec<Volume>,
    pub liquids: Vec<Pool>,
    /// The middle of its origin brush.
    pub pivot: Option<DVec3>,
}

/// A point entity's box about its origin, in file units.
#[derive(Clone, Copy)]
pub struct Hull {
    pub min: DVec3,
    pub max: DVec3,
    /// As the level begins, the entity is raised by the first length, and then drops to a floor
    /// that is within the second.
    pub drop: Option<[f64; 2]>,
}

impl Hull {
    pub const fn square(half_width: f64, bottom: f64, top: f64) -> Self {
        Self {
            min: DVec3::new(-half_width, -half_width, bottom),
            max: DVec3::new(half_width, half_width, top),
            drop: None,
        }
    }

    pub const fn dropped(self, raise: f64, reach: f64) -> Self {
        Self { drop: Some([raise, reach]), ..self }
    }
}

/// The entities that exist, by their `targetname`.
pub struct Named<'a> {
    entities: &'a [Entity<'a>],
    indices: HashMap<&'a str, Arc<[usize]>>,
}

impl<'a> Named<'a> {
    pub fn of(entities: &'a [Entity<'a>]) -> Self {
        let mut indices: HashMap<_, Vec<_>> = HashMap::new();
        for (index, entity) in entities.iter().enumerate() {
            if let Some(name) = entity.get("targetname") {
                indices.entry(name).or_default().push(index);
            }
        }
        let indices = indices.into_iter().map(|(name, indices)| (name, indices.into())).collect();
        Self { entities, indices }
    }

    pub fn indices(&self, name: &str) -> Option<&Arc<[usize]>> {
        self.indices.get(name)
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &'a Entity<'a>> {
        self.indices(name)
            .into_iter()
            .flat_map(|indices| indices.iter())
            .map(|&index| &self.entities[index])
    }

    /// The first point entity that `entity` targets, and its index.
    pub fn target_of(&self, entity: &Entity) -> Option<(usize, &'a Entity<'a>)> {
        let indices = self.indices(entity.get("target")?)?.iter();
        indices.map(|&index| (index, &self.entities[index])).find(|found| found.1.is_point())
    }
}

/// Where an entity's origin is, in metres.
pub fn origin_of(entity: &Entity, builder: &Builder) -> Result<DVec3, Fault> {
    builder.checked_place(entity.origin()?).map_err(|cause| Fault::at(entity.line, cause))
}

/// Where a player stands if the player's origin is `lift` file units above the entity's.
pub fn pose_of(entity: &Entity, lift: f64, player: Hull, builder: &Builder) -> Result<Pose, Fault> {
    let rise = (lift + player.min.z) * builder.model.placement.scale;
    let feet = origin_of(entity, builder)? + DVec3::Y * rise;
    Ok(Pose { feet, yaw: yaw_of(builder.axes * entity.direction()) })
}

/// The box of a hull at `origin`, in metres.
pub fn box_of(hull: Hull, origin: DVec3, builder: &Builder) -> Bounds {
    Bounds::of([hull.min, hull.max].map(|corner| builder.place(corner))).shifted(origin)
}

pub struct MapBuilder {
    pub builder: Builder,
    pub machines: Vec<Machine>,
    pub wiring: Wiring,
    pub scenario: Scenario,
    /// The worldspawn's `_zwalk_` keys.
    pub own: Options,
}

impl Deref for MapBuilder {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for MapBuilder {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
