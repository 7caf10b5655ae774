//! The grammar of every `.map` dialect. The dialect is recognised anew for each face.

use glam::{DVec2, DVec3};

use super::entity::{BezierPatch, Brush, Entity, Face};
use super::lexer::Lexer;
use super::projection::Projection;
use crate::error::{Fault, quoted};
use crate::formats::limits;
use crate::text;

/// Parses a file's entities. A mistake that costs only a face or its texturing is reported to `warn`.
pub fn entities<'a>(text: &'a str, warn: &mut dyn FnMut(Fault)) -> Result<Vec<Entity<'a>>, Fault> {
    let mut parser = Parser { lexer: Lexer::new(text), warn };
    let mut entities = Vec::new();
    parser.skip_version();
    while parser.lexer.peek().is_some() || entities.is_empty() {
        if !parser.lexer.eat('{') {
            return Err(parser.lexer.unexpected("`{` to open an entity"));
        }
        entities.push(parser.entity(entities.len())?);
    }
    Ok(entities)
}

struct Parser<'a, 'w> {
    lexer: Lexer<'a>,
    warn: &'w mut dyn FnMut(Fault),
}

/// Reads a face's plane, as three points on it.
type PlaneReader = fn(&mut Lexer) -> Result<[DVec3; 3], Fault>;

impl<'a> Parser<'a, '_> {
    /// Doom 3's editors start with `Version 2`.
    fn skip_version(&mut self) {
        let mut ahead = self.lexer;
        if ahead.word("") == Ok("Version") && ahead.number().is_ok() {
            self.lexer = ahead;
        }
    }

    fn entity(&mut self, index: usize) -> Result<Entity<'a>, Fault> {
        let mut entity = Entity { index, line: self.lexer.line, ..Entity::default() };
        let mut is_relative = false;
        while !self.lexer.eat('}') {
            if self.lexer.at_string() {
                let line = self.lexer.line;
                entity.keys.push((self.lexer.string()?, self.lexer.value()?, line));
            } else if self.lexer.eat('{') {
                is_relative |= self.primitive(&mut entity)?;
            } else {
                return Err(self.lexer.unexpected(&format!(
                    "a quoted key, a brush or the `}}` of the entity from line {}",
                    entity.line
                )));
            }
        }
        entity.class = entity.get("classname").unwrap_or_default().to_lowercase();
        if is_relative {
            entity.placement.translation = entity.origin().unwrap_or_default();
        }
        Ok(entity)
    }

    /// Reads a brush or a patch, and returns whether its coordinates are relative to its entity's
    /// origin.
    fn primitive(&mut self, entity: &mut Entity<'a>) -> Result<bool, Fault> {
        let line = self.lexer.line;
        if !self.lexer.peek().is_some_and(char::is_alphabetic) {
            entity.brushes.push(Brush { line, faces: self.faces(three_points)? });
            return Ok(false);
        }
        let word = self.lexer.word("a face")?;
        let is_relative = word.eq_ignore_ascii_case("brushDef3");
        match word.to_lowercase().as_str() {
            "brushdef" | "brushdef3" => {
                self.lexer.expect('{')?;
                let faces = self.faces(if is_relative { equation } else { three_points })?;
                entity.brushes.push(Brush { line, faces });
            }
            "patchdef2" | "patchdef3" => entity.patches.extend(self.patch(line)?),
            _ => {
                let cause =
                    format!("expected a face, `brushDef` or `patchDef2`, found {}", quoted(word));
                return Err(Fault::at(self.lexer.line, cause));
            }
        }
        self.lexer.expect('}').map(|()| is_relative)
    }

    /// Reads up to and including the closing brace.
    fn faces(&mut self, plane: PlaneReader) -> Result<Vec<Face<'a>>, Fault> {
        let mut faces = Vec::new();
        while !self.lexer.eat('}') {
            if self.lexer.peek() != Some('(') {
                return Err(self.lexer.unexpected("a face or the `}` of the brush"));
            }
            if faces.len() == limits::BRUSH_FACES {
                let cause = format!("a brush is past the limit of {} faces", limits::BRUSH_FACES);
                return Err(Fault::at(self.lexer.line, cause));
            }
            faces.extend(self.face(plane));
        }
        Ok(faces)
    }

    fn face(&mut self, plane: PlaneReader) -> Option<Face<'a>> {
        let line = self.lexer.line;
        let points = self.or_skip_line("a face is dropped", plane)?;
        let mut face =
            Face { line, points, texture: "", projection: Projection::PLAIN, flags: None };
        let mut bad_number = None;
        self.or_skip_line(TEXTURING_LOST, |lexer| texturing(lexer, &mut face, &mut bad_number));
        if let Some(cause) = bad_number {
            face.projection = Projection::PLAIN;
            (self.warn)(Fault::at(line, format!("{TEXTURING_LOST}: {cause}")));
        }
        Some(face)
    }

    fn or_skip_line<T>(
        &mut self,
        cost: &str,
        read: impl FnOnce(&mut Lexer<'a>) -> Result<T, Fault>,
    ) -> Option<T> {
        let before = self.lexer;
        let outcome = read(&mut self.lexer).map_err(|fault| {
            (self.warn)(Fault::at(before.line, format!("{cost}: {}", fault.cause)));
            self.lexer = before;
            self.lexer.skip_line();
        });
        outcome.ok()
    }

    fn patch(&mut self, line: usize) -> Result<Option<BezierPatch<'a>>, Fault> {
        let lexer = &mut self.lexer;
        lexer.expect('{')?;
        let texture = lexer.name()?;
        let [rows, columns] = patch_size(lexer)?;
        let mut bad_position = None;
        let mut bad_texturing = None;
        let mut row = |lexer: &mut Lexer| {
            lexer.expect('(')?;
            let point = |_| {
                lexer.expect('(')?;
                let position = lenient(lexer, &mut bad_position)?;
                let uv = lenient(lexer, &mut bad_texturing)?;
                lexer.expect(')').map(|()| (DVec3::from(position), DVec2::from(uv)))
            };
            let points = (0..columns).map(point).collect::<Result<Vec<_>, _>>()?;
            lexer.expect(')').map(|()| points)
        };
        lexer.expect('(')?;
        let rows = (0..rows).map(|_| row(lexer)).collect::<Result<_, _>>()?;
        lexer.expect(')')?;
        lexer.expect('}')?;
        if let Some(cause) = bad_position {
            (self.warn)(Fault::at(line, format!("a patch is skipped: {cause}")));
            return Ok(None);
        }
        if let Some(cause) = bad_texturing {
            (self.warn)(Fault::at(line, format!("a patch's texture is not aligned: {cause}")));
        }
        Ok(Some(BezierPatch { line, texture, rows }))
    }
}

const TEXTURING_LOST: &str = "a face's texture is not aligned";

fn three_points(lexer: &mut Lexer) -> Result<[DVec3; 3], Fault> {
    let mut point = || lexer.bracketed('(', ')').map(DVec3::from);
    Ok([point()?, point()?, point()?])
}

/// Reads a plane written `( a b c d )`, where ax + by + cz + d is 0.
fn equation(lexer: &mut Lexer) -> Result<[DVec3; 3], Fault> {
    let [a, b, c, d] = lexer.bracketed('(', ')')?;
    let (normal, length) = DVec3::new(a, b, c).normalize_and_length();
    if length == 0.0 {
        return Err(Fault::new("its plane has no normal"));
    }
    let point = normal * -d / length;
    let along = normal.any_orthonormal_vector();
    Ok([point + along, point, point + normal.cross(along)])
}

/// Reads `N` numbers. A word that is not a number counts as 0, and the first such error goes in
/// `bad_number`.
fn lenient<const N: usize>(
    lexer: &mut Lexer,
    bad_number: &mut Option<String>,
) -> Result<[f64; N], Fault> {
    let mut values = [0.0; N];
    for value in &mut values {
        match text::number(lexer.word("a number")?) {
            Ok(number) => *value = number,
            Err(cause) => _ = bad_number.get_or_insert(cause),
        }
    }
    Ok(values)
}

fn lenient_between<const N: usize>(
    lexer: &mut Lexer,
    [open, close]: [char; 2],
    bad_number: &mut Option<String>,
) -> Result<[f64; N], Fault> {
    lexer.expect(open)?;
    let values = lenient(lexer, bad_number)?;
    lexer.expect(close).map(|()| values)
}

/// Reads everything that follows a face's plane.
fn texturing<'a>(
    lexer: &mut Lexer<'a>,
    face: &mut Face<'a>,
    bad_number: &mut Option<String>,
) -> Result<(), Fault> {
    // A name may start with one bracket, but only a brushDef's matrix starts with two.
    let after_bracket = lexer.rest_of_line().strip_prefix('(');
    if after_bracket.is_some_and(|rest| rest.trim_start().starts_with('(')) {
        lexer.expect('(')?;
        let mut row = || lenient_between(lexer, ['(', ')'], bad_number).map(DVec3::from);
        face.projection = Projection::Matrix([row()?, row()?]);
        lexer.expect(')')?;
        face.texture = lexer.name()?;
    } else {
        face.texture = lexer.name()?;
        face.projection = projection(lexer, bad_number)?;
    }
    // Hexen 2 adds one number, Quake 2 adds three, and later games add more.
    let mut extras = std::iter::from_fn(|| lexer.word_on_line()).map(text::number);
    if let (Some(Ok(contents)), Some(Ok(surface))) = (extras.next(), extras.next()) {
        face.flags = Some((contents as i64 as u32, surface as i64 as u32));
    }
    extras.for_each(drop);
    if let Some(version @ (b'1' | b'2')) =
        lexer.rest_of_line().strip_prefix("//TX").and_then(|rest| rest.bytes().next())
    {
        face.projection = Projection::Points { swapped: version == b'2' };
    }
    Ok(())
}

fn projection(lexer: &mut Lexer, bad_number: &mut Option<String>) -> Result<Projection, Fault> {
    if lexer.peek() != Some('[') {
        let [shift_u, shift_v, degrees, scale_u, scale_v] = lenient(lexer, bad_number)?;
        return Ok(Projection::Standard {
            shift: DVec2::new(shift_u, shift_v),
            degrees,
            scale: DVec2::new(scale_u, scale_v),
        });
    }
    let mut axis = || lenient_between::<4>(lexer, ['[', ']'], bad_number);
    let [u, v] = [axis()?, axis()?];
    let [_, scale_u, scale_v] = lenient(lexer, bad_number)?;
    Ok(Projection::Valve {
        axes: [u, v].map(|axis| DVec3::from_slice(&axis)),
        shift: DVec2::new(u[3], v[3]),
        scale: DVec2::new(scale_u, scale_v),
    })
}

/// The first two numbers of a patch's header. `patchDef2` has three more, and `patchDef3` five.
fn patch_size(lexer: &mut Lexer) -> Result<[usize; 2], Fault> {
    lexer.expect('(')?;
    let sides @ [rows, columns] = lexer.numbers()?;
    while !lexer.eat(')') {
        lexer.number()?;
    }
    let fits = |side: &f64| side % 2.0 == 1.0 && (3.0..=limits::PATCH_SIDE as f64).contains(side);
    if !sides.iter().all(fits) {
        let cause = format!(
            "a patch's sides must be odd and from 3 to {}, not {rows} x {columns}",
            limits::PATCH_SIDE
        );
        return Err(Fault::at(lexer.line, cause));
    }
    Ok(sides.map(|side| side as usize))
}
