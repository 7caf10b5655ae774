//! The grammar of every `.map` dialect, told apart per face.

use glam::{DVec2, DVec3};

use super::entity::Entity;
use super::lexer::Lexer;
use super::projection::Projection;
use crate::level::error::{Fault, quoted};
use crate::level::limits;

pub struct Brush<'a> {
    pub line: usize,
    pub faces: Vec<Face<'a>>,
}

pub struct Face<'a> {
    pub line: usize,
    pub points: [DVec3; 3],
    pub texture: &'a str,
    pub projection: Projection,
    /// Quake 2's contents and surface flags.
    pub flags: Option<(u32, u32)>,
}

pub struct Patch<'a> {
    pub line: usize,
    pub texture: &'a str,
    /// Control points with their texture coordinates, row by row.
    pub rows: Vec<Vec<(DVec3, DVec2)>>,
}

pub fn entities(text: &str) -> Result<Vec<Entity<'_>>, Fault> {
    let mut lexer = Lexer::new(text);
    let mut entities = Vec::new();
    while lexer.peek().is_some() || entities.is_empty() {
        if !lexer.eat('{') {
            return Err(lexer.unexpected("`{` to open an entity"));
        }
        entities.push(entity(&mut lexer)?);
    }
    Ok(entities)
}

fn entity<'a>(lexer: &mut Lexer<'a>) -> Result<Entity<'a>, Fault> {
    let mut entity = Entity { line: lexer.line, ..Entity::default() };
    while !lexer.eat('}') {
        if lexer.at_string() {
            entity.keys.push((lexer.string()?, lexer.string()?, lexer.line));
        } else if lexer.eat('{') {
            primitive(lexer, &mut entity)?;
        } else {
            return Err(lexer.unexpected(&format!(
                "a quoted key, a brush or the `}}` of the entity from line {}",
                entity.line
            )));
        }
    }
    Ok(entity)
}

fn primitive<'a>(lexer: &mut Lexer<'a>, entity: &mut Entity<'a>) -> Result<(), Fault> {
    let line = lexer.line;
    if !lexer.peek().is_some_and(char::is_alphabetic) {
        entity.brushes.push(Brush { line, faces: faces(lexer)? });
        return Ok(());
    }
    match lexer.word("a face")? {
        word if word.eq_ignore_ascii_case("brushDef") => {
            lexer.expect('{')?;
            entity.brushes.push(Brush { line, faces: faces(lexer)? });
        }
        word if word.eq_ignore_ascii_case("patchDef2") => entity.patches.push(patch(lexer, line)?),
        word => {
            return Err(Fault::at(
                lexer.line,
                format!("expected a face, `brushDef` or `patchDef2`, found {}", quoted(word)),
            ));
        }
    }
    lexer.expect('}')
}

/// Reads up to and including the closing brace.
fn faces<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Face<'a>>, Fault> {
    let mut faces = Vec::new();
    while !lexer.eat('}') {
        if lexer.peek() != Some('(') {
            return Err(lexer.unexpected("a face or the `}` of the brush"));
        }
        if faces.len() == limits::BRUSH_FACES {
            return Err(Fault::at(
                lexer.line,
                format!("a brush is past the limit of {} faces", limits::BRUSH_FACES),
            ));
        }
        faces.push(face(lexer)?);
    }
    Ok(faces)
}

fn face<'a>(lexer: &mut Lexer<'a>) -> Result<Face<'a>, Fault> {
    let line = lexer.line;
    let mut point = || lexer.bracketed('(', ')').map(DVec3::from);
    let points = [point()?, point()?, point()?];
    // A name may start with one bracket, but only a brushDef's matrix starts with two.
    let has_matrix = lexer
        .rest_of_line()
        .strip_prefix('(')
        .is_some_and(|rest| rest.trim_start().starts_with('('));
    let (texture, mut projection) = if has_matrix {
        lexer.expect('(')?;
        let rows = [lexer.bracketed('(', ')')?, lexer.bracketed('(', ')')?];
        lexer.expect(')')?;
        (lexer.name()?, Projection::Matrix(rows.map(DVec3::from)))
    } else {
        (lexer.name()?, projection(lexer)?)
    };
    let mut flags = None;
    if lexer.rest_of_line().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        let [contents, surface, _] = lexer.numbers()?;
        flags = Some((contents as i64 as u32, surface as i64 as u32));
    }
    if let Some(version @ (b'1' | b'2')) =
        lexer.rest_of_line().strip_prefix("//TX").and_then(|rest| rest.bytes().next())
    {
        projection = Projection::Points { swapped: version == b'2' };
    }
    Ok(Face { line, points, texture, projection, flags })
}

fn projection(lexer: &mut Lexer) -> Result<Projection, Fault> {
    if lexer.peek() != Some('[') {
        let [shift_u, shift_v, degrees, scale_u, scale_v] = lexer.numbers()?;
        return Ok(Projection::Standard {
            shift: DVec2::new(shift_u, shift_v),
            degrees,
            scale: DVec2::new(scale_u, scale_v),
        });
    }
    let [u, v] = [lexer.bracketed::<4>('[', ']')?, lexer.bracketed('[', ']')?];
    let [_, scale_u, scale_v] = lexer.numbers()?;
    let axes = [u, v].map(|axis| DVec3::from_slice(&axis));
    Ok(Projection::Valve {
        axes,
        shift: DVec2::new(u[3], v[3]),
        scale: DVec2::new(scale_u, scale_v),
    })
}

fn patch<'a>(lexer: &mut Lexer<'a>, line: usize) -> Result<Patch<'a>, Fault> {
    lexer.expect('{')?;
    let texture = lexer.name()?;
    let [rows, columns, ..] = lexer.bracketed::<5>('(', ')')?;
    if [rows, columns]
        .iter()
        .any(|side| side % 2.0 != 1.0 || !(3.0..=limits::PATCH_SIDE as f64).contains(side))
    {
        let cause = format!(
            "a patch's sides must be odd and from 3 to {}, not {rows} x {columns}",
            limits::PATCH_SIDE
        );
        return Err(Fault::at(lexer.line, cause));
    }
    let row = |lexer: &mut Lexer| {
        lexer.expect('(')?;
        let point = |_| {
            lexer.bracketed('(', ')').map(|[x, y, z, s, t]| (DVec3::new(x, y, z), DVec2::new(s, t)))
        };
        let points = (0..columns as usize).map(point).collect::<Result<Vec<_>, _>>()?;
        lexer.expect(')').map(|()| points)
    };
    lexer.expect('(')?;
    let rows = (0..rows as usize).map(|_| row(lexer)).collect::<Result<_, _>>()?;
    lexer.expect(')')?;
    lexer.expect('}').map(|()| Patch { line, texture, rows })
}
