//! An entity's brushes and patches, added to the level.

use glam::Vec2;

use super::brush::{self, Side};
use super::contents::{Game, Stuff, is_hidden_liquid};
use super::entity::Entity;
use super::machines::Shape;
use super::parse::{Brush, Patch};
use super::textures::Textures;
use crate::geometry::{Bounds, Plane};
use crate::level::Volume;
use crate::level::builder::{Builder, Surface};
use crate::level::error::Fault;

/// What an entity's class makes of its brushes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Solid,
    /// Drawn, and does not block.
    Illusion,
    Liquid,
    /// Neither drawn nor blocking.
    Zone,
}

impl Presence {
    pub fn of(class: &str) -> Self {
        let unseen = ["func_areaportal", "func_episodegate", "func_ladder", "func_monsterclip"];
        match class {
            "func_water" => Self::Liquid,
            _ if class.contains("illusionary") => Self::Illusion,
            _ if class.starts_with("trigger_")
                || class.starts_with("info_")
                || unseen.contains(&class) =>
            {
                Self::Zone
            }
            _ => Self::Solid,
        }
    }
}

pub struct Shaper<'a> {
    pub game: Game,
    pub textures: &'a mut Textures,
    pub builder: &'a mut Builder,
}

impl Shaper<'_> {
    pub fn add(&mut self, entity: &Entity, model: usize) -> Result<Shape, Fault> {
        let presence = Presence::of(&entity.class());
        let (mut shape, first) =
            (Shape { model, ..Shape::default() }, self.builder.level.models[model].len());
        for brush in &entity.brushes {
            self.add_brush(brush, presence, &mut shape)
                .map_err(|cause| Fault::at(brush.line, cause))?;
        }
        for patch in entity.patches.iter().filter(|_| presence != Presence::Zone) {
            self.add_patch(patch, presence, model).map_err(|cause| Fault::at(patch.line, cause))?;
        }
        shape.bounds = Bounds::of(
            self.builder.level.models[model][first..].iter().flat_map(|triangle| triangle.corners),
        );
        Ok(shape)
    }

    fn add_brush(
        &mut self,
        brush: &Brush,
        presence: Presence,
        shape: &mut Shape,
    ) -> Result<(), String> {
        // A face's points need not be corners, but one of them should be near.
        for face in &brush.faces {
            self.builder.checked_place(
                face.points
                    .into_iter()
                    .min_by(|a, b| a.length().total_cmp(&b.length()))
                    .unwrap_or_default(),
            )?;
        }
        let sides = brush::sides(brush, |fault| self.builder.warn(fault));
        if sides.is_empty() {
            return Ok(());
        }
        let contents = if presence == Presence::Liquid {
            Stuff::Liquid
        } else {
            self.game.contents_of(&brush.faces)
        };
        if presence == Presence::Zone {
            shape.volumes.push(self.volume(&sides)?);
            return Ok(());
        }
        if contents == Stuff::Liquid && presence != Presence::Illusion {
            let volume = self.volume(&sides)?;
            self.builder.level.liquids.push(volume);
        }
        for Side { face, plane, corners } in &sides {
            let own = self.game.stuff_of(face.texture, face.flags);
            let (surface, size) = self.surface(face.texture, own, contents, presence, shape.model);
            let mapping = face.projection.mapping(face.points, plane.normal, size);
            // Whole repeats are dropped, so that 32 bits are enough far from the origin.
            let origin = mapping.uv(corners[0]).floor();
            let uv = |corner| {
                Some((mapping.uv(corner) - origin).as_vec2())
                    .filter(|uv| uv.is_finite())
                    .unwrap_or(Vec2::ZERO)
            };
            self.builder.add_polygon(
                &Vec::from_iter(corners.iter().map(|&corner| (corner, uv(corner)))),
                surface,
            )?;
        }
        Ok(())
    }

    fn add_patch(&mut self, patch: &Patch, presence: Presence, model: usize) -> Result<(), String> {
        let stuff = self.game.stuff_of(patch.texture, None);
        let contents = if stuff == Stuff::Hidden { Stuff::Clip } else { stuff };
        let surface = Surface {
            on_brush: false,
            ..self.surface(patch.texture, stuff, contents, presence, model).0
        };
        super::patch::triangles(patch)
            .into_iter()
            .try_for_each(|triangle| self.builder.add_triangle(triangle, surface))
    }

    /// A face that is `own` by itself, on a brush of `contents`; and its texture's size.
    fn surface(
        &mut self,
        texture: &str,
        own: Stuff,
        contents: Stuff,
        presence: Presence,
        model: usize,
    ) -> (Surface, glam::DVec2) {
        let shows = |stuff| ![Stuff::Hidden, Stuff::Clip, Stuff::Marker].contains(&stuff);
        let drawn =
            shows(own) && shows(contents) && !(own == Stuff::Liquid && is_hidden_liquid(texture));
        let look = if own == Stuff::Sky {
            own
        } else if contents == Stuff::Sky {
            Stuff::Wall
        } else {
            contents
        };
        let material = drawn.then(|| self.textures.material(texture, look, self.builder));
        let solid = presence == Presence::Solid
            && [Stuff::Wall, Stuff::Sky, Stuff::Clip].contains(&contents);
        (
            Surface {
                model,
                material: material.map(|found| found.0),
                solid,
                on_brush: true,
                origin: 0,
            },
            material.map_or(glam::DVec2::ONE, |found| found.1),
        )
    }

    fn volume(&self, sides: &[Side]) -> Result<Volume, String> {
        let corners = sides
            .iter()
            .flat_map(|side| &side.corners)
            .map(|&corner| self.builder.checked_place(corner));
        let plane = |side: &Side| {
            Plane::through(
                self.builder.place(side.corners[0]),
                self.builder.axes * side.plane.normal,
            )
        };
        Ok(Volume {
            bounds: Bounds::of(corners.collect::<Result<Vec<_>, _>>()?),
            planes: sides.iter().map(plane).collect(),
        })
    }
}
