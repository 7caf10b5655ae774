//! An entity's brushes and patches, added to the level.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use super::definition::{GameDef, Presence};
use super::machine::{Fluid, GuessedLiquid, Pool, Purpose, UnseenBrush};
use super::places::{BOX_FACES, Hull, MapBuilder, Shape};
use crate::error::Fault;
use crate::formats::Surface;
use crate::formats::map::brush;
use crate::formats::map::brush::BrushSide;
use crate::formats::map::contents::{Nature, Stuff, contents_of, is_hidden_liquid};
use crate::formats::map::entity::{BezierPatch, Brush, Entity, plain};
use crate::formats::map::textures::Textures;
use crate::formats::{Material, Origin};
use crate::geometry::{Bounds, Plane, Volume};

/// A class that begins like one of these blocks even with a trigger's texture.
const SOLID_CLASSES: [&str; 13] = [
    "worldspawn",
    "func_group",
    "func_detail",
    "func_wall",
    "func_static",
    "func_bossgate",
    "func_door",
    "func_button",
    "func_plat",
    "func_train",
    "func_rot",
    "func_breakable",
    "func_explosive",
];
/// In file units: a liquid's sides and bottom are drawn this far inside the walls of its pool, or
/// they would flicker against those walls.
const LIQUID_OVERLAP: f64 = 0.25;
const SEALING_CLASSES: [&str; 2] = ["worldspawn", "func_group"];

/// Makes one entity's shape.
pub struct Shaper<'a, 'b> {
    entity: &'b Entity<'a>,
    classname: Arc<str>,
    presence: Presence,
    opacity: Option<f32>,
    textures: &'b mut Textures<'a>,
    builder: &'b mut MapBuilder,
    shape: Shape,
}

impl<'a, 'b> Shaper<'a, 'b> {
    pub fn shape_of(
        entity: &'b Entity<'a>,
        game: &dyn GameDef,
        textures: &'b mut Textures<'a>,
        builder: &'b mut MapBuilder,
    ) -> Result<Shape, Fault> {
        builder.model.models.push(Default::default());
        let mut shaper = Self {
            entity,
            classname: plain(&entity.class).into(),
            presence: game.presence(entity),
            opacity: game.opacity(entity).map(|opacity| opacity as f32),
            textures,
            builder,
            shape: Shape::default(),
        };
        for (number, brush) in entity.brushes.iter().enumerate() {
            shaper.add_brush(number, brush).map_err(|cause| Fault::at(brush.line, cause))?;
        }
        for (number, patch) in (entity.brushes.len()..).zip(&entity.patches) {
            shaper.add_patch(number, patch).map_err(|cause| Fault::at(patch.line, cause))?;
        }
        if let Some(pad) = game.pad(entity) {
            shaper.add_pad(pad).map_err(|cause| Fault::at(entity.line, cause))?;
        }
        let triangles =
            Vec::from_iter(shaper.builder.model.models.pop().unwrap_or_default().iter());
        let bounds = Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners));
        let pools = shaper.shape.liquids.iter().map(|pool| pool.volume.bounds);
        let bounds = pools.fold(bounds, Bounds::union);
        Ok(Shape { triangles, bounds, ..shaper.shape })
    }

    fn add_brush(&mut self, number: usize, brush: &Brush<'a>) -> Result<(), String> {
        let sides = brush::sides(brush, |fault| self.builder.warn(fault));
        let volume = match self.volume(&sides) {
            Ok(volume) if !sides.is_empty() => volume,
            Ok(_) => return Ok(()),
            Err(cause) => return self.skip("brush", brush.line, &cause),
        };
        let natures = brush.faces.iter().map(|face| self.textures.nature(face.texture, face.flags));
        let natures = Vec::from_iter(natures);
        let contents = match (self.presence, contents_of(&natures)) {
            (_, Stuff::Marker) if natures.iter().any(|face| face.is_origin) => {
                self.shape.pivot = Some(volume.bounds.centre());
                return Ok(());
            }
            // This is how authors make an unseen button, door or wall.
            (Presence::Solid, Stuff::Marker) if self.is_solid_trigger(&natures) => Stuff::Hidden,
            (Presence::Liquid(Some(fluid)), _) => Stuff::Liquid(fluid),
            (Presence::Liquid(None), liquid @ Stuff::Liquid(_)) => liquid,
            (Presence::Liquid(None), _) => Stuff::Liquid(Fluid::Water),
            (_, contents) => contents,
        };
        if self.presence == Presence::Ladder || natures.iter().any(|face| face.is_ladder) {
            self.builder.scenario.ladders.push(volume.clone());
            self.add_unseen(Purpose::Ladder, &sides);
        }
        if self.presence == Presence::Ladder {
            self.shape.zone.push(volume);
        } else if self.presence == Presence::Zone || self.is_unknown_trigger(&natures) {
            self.add_unseen(Purpose::Trigger, &sides);
            self.shape.zone.push(volume);
        } else {
            self.note_guess(brush, &volume, contents, &natures);
            self.keep_volume(volume, contents, &natures, &sides);
            let opacity = natures.iter().find_map(|face| face.opacity);
            sides.iter().try_for_each(|side| self.add_face(number, side, contents, opacity))?;
        }
        Ok(())
    }

    fn is_unknown_trigger(&self, faces: &[Nature]) -> bool {
        faces.iter().any(|face| face.is_trigger) && !self.is_of_solid_class()
    }

    fn is_solid_trigger(&self, faces: &[Nature]) -> bool {
        faces.iter().any(|face| face.is_trigger)
            && self.is_of_solid_class()
            && !self.entity.is_compiled_in()
    }

    fn is_of_solid_class(&self) -> bool {
        SOLID_CLASSES.iter().any(|start| self.entity.class.starts_with(start))
    }

    /// Lists a brush that would seal the level if its texture's name had not been taken for a liquid's.
    fn note_guess(&mut self, brush: &Brush, volume: &Volume, contents: Stuff, faces: &[Nature]) {
        let guessed = faces.iter().position(|face| face.is_guessed && face.stuff == contents);
        if let (Stuff::Liquid(_), Some(face)) = (contents, guessed)
            && SEALING_CLASSES.contains(&self.entity.class.as_str())
        {
            self.builder.scenario.shell.guessed_liquids.push(GuessedLiquid {
                volume: volume.clone(),
                entity: self.entity.index,
                line: brush.line,
                texture: plain(brush.faces[face].texture),
            });
        }
    }

    fn keep_volume(
        &mut self,
        volume: Volume,
        contents: Stuff,
        faces: &[Nature],
        sides: &[BrushSide],
    ) {
        match contents {
            _ if self.presence == Presence::Illusion => {}
            Stuff::Liquid(fluid) => self.shape.liquids.push(Pool { volume, fluid, machine: None }),
            Stuff::Clip => {
                self.add_unseen(Purpose::Clip, sides);
                self.shape.blocks.push(volume);
            }
            Stuff::Wall | Stuff::Sky | Stuff::Hidden => {
                if SEALING_CLASSES.contains(&self.entity.class.as_str())
                    && !faces.iter().any(|face| face.is_porous)
                {
                    self.builder.scenario.shell.brushes.push(volume.clone());
                }
                self.shape.blocks.push(volume);
            }
            Stuff::Mist | Stuff::Marker => {}
        }
    }

    fn add_face(
        &mut self,
        brush: usize,
        BrushSide { face, plane, corners }: &BrushSide<'a, '_>,
        contents: Stuff,
        opacity: Option<f32>,
    ) -> Result<(), String> {
        let mut nature = self.textures.nature(face.texture, face.flags);
        nature.opacity = nature.opacity.or(opacity);
        let (surface, size) = self.surface(face.texture, nature, contents);
        let surface = Surface { on_brush: true, origin: self.origin(brush, face.line), ..surface };
        let mapping = face.projection.mapping(face.points, plane.normal, size);
        // Whole repeats of the texture are dropped, so that an `f32` is enough far from the origin.
        let repeats = mapping.uv(corners[0]).floor();
        let is_side = matches!(contents, Stuff::Liquid(_))
            && plane.normal.z <= 0.0
            && self.entity.is_compiled_in();
        let sunk = if is_side { plane.normal * LIQUID_OVERLAP } else { DVec3::ZERO };
        let corner = |&corner: &DVec3| {
            let uv = (mapping.uv(corner) - repeats).as_vec2();
            (self.entity.laid(corner + sunk), if uv.is_finite() { uv } else { Vec2::ZERO }.into())
        };
        let corners = self.entity.wound(corners.iter().map(corner).collect());
        self.builder.add_polygon(&corners, surface)
    }

    fn add_patch(&mut self, number: usize, patch: &BezierPatch<'a>) -> Result<(), String> {
        if matches!(self.presence, Presence::Zone | Presence::Ladder) {
            return Ok(());
        }
        let mut points = patch.rows.iter().flatten().map(|point| self.entity.laid(point.0));
        if let Some(cause) = points.find_map(|point| self.builder.checked_place(point).err()) {
            return self.skip("patch", patch.line, &cause);
        }
        let nature = self.textures.nature(patch.texture, None);
        let surface = self.surface(patch.texture, nature, nature.stuff).0;
        let surface = Surface { origin: self.origin(number, patch.line), ..surface };
        crate::formats::map::patch::triangles(patch).into_iter().try_for_each(|triangle| {
            let laid = triangle.map(|(point, uv)| (self.entity.laid(point), uv));
            self.builder.add_triangle(laid, surface)
        })
    }

    /// A solid box about a point entity.
    fn add_pad(&mut self, Hull { min, max, .. }: Hull) -> Result<(), String> {
        let Ok(origin) = self.entity.origin() else { return Ok(()) };
        let corners = Bounds::new(origin + min, origin + max).corners();
        if corners.iter().any(|&corner| self.builder.checked_place(corner).is_err()) {
            return Ok(());
        }
        let material = self.builder.add_material(Material::textured(&self.classname, None));
        let origin = self.origin(0, self.entity.line);
        let surface = Surface { on_brush: true, origin, ..Surface::wall(material) };
        BOX_FACES.iter().try_for_each(|face| {
            let uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
            let face =
                Vec::from_iter(face.iter().map(|&corner| corners[corner]).zip(uvs.map(Into::into)));
            self.builder.add_polygon(&face, surface)
        })
    }

    fn skip(&mut self, what: &str, line: usize, cause: &str) -> Result<(), String> {
        self.builder.warn(Fault::at(line, format!("a {what} is skipped: {cause}")));
        Ok(())
    }

    /// The surface of a face on a brush of `contents`, and the size of its texture.
    fn surface(&mut self, texture: &str, face: Nature, contents: Stuff) -> (Surface, DVec2) {
        let opacity = self.opacity.or(face.opacity);
        let drawn = face.stuff.is_drawn()
            && contents.is_drawn()
            && opacity != Some(0.0)
            && !(matches!(face.stuff, Stuff::Liquid(_)) && is_hidden_liquid(texture));
        let look = match (face.stuff, contents) {
            (Stuff::Sky, _) => Stuff::Sky,
            (_, Stuff::Sky) => Stuff::Wall,
            _ => contents,
        };
        let drawn_as = drawn.then(|| self.textures.material(texture, look, opacity, self.builder));
        let surface = Surface {
            material: drawn_as.map(|drawn_as| drawn_as.material),
            solid: self.presence == Presence::Solid && contents.blocks(),
            ..Surface::wall(0)
        };
        (surface, drawn_as.map_or(DVec2::ONE, |drawn_as| drawn_as.size))
    }

    fn origin(&mut self, brush: usize, line: usize) -> u32 {
        let (entity, classname) = (self.entity.index, self.classname.clone());
        let first_line = self.entity.brushes.get(brush).map_or(line, |brush| brush.line);
        self.builder.add_origin(Origin::Brush { entity, classname, brush, line, first_line })
    }

    fn add_unseen(&mut self, purpose: Purpose, sides: &[BrushSide]) {
        let place = |&corner: &DVec3| self.builder.place(self.entity.laid(corner));
        let face = |side: &BrushSide| self.entity.wound(side.corners.iter().map(place).collect());
        let faces = sides.iter().map(face).collect();
        let brush = UnseenBrush { entity: self.entity.index, purpose, faces };
        self.builder.scenario.unseen.push(brush);
    }

    fn volume(&self, sides: &[BrushSide]) -> Result<Volume, String> {
        let corners = sides.iter().flat_map(|side| &side.corners);
        let corners = corners.map(|&corner| self.builder.checked_place(self.entity.laid(corner)));
        let plane = |side: &BrushSide| {
            let point = self.builder.place(self.entity.laid(side.corners[0]));
            Plane::through(point, self.builder.axes * self.entity.laid_normal(side.plane.normal))
        };
        Ok(Volume {
            bounds: Bounds::of(corners.collect::<Result<Vec<_>, _>>()?),
            planes: sides.iter().map(plane).collect(),
        })
    }
}
