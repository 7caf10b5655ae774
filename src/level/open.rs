//! Opening a level: read, guess, place.

use std::path::Path;

use super::placed::Level;
use crate::error::{Failure, Fault, FileError};
use crate::formats::builder::Builder;
use crate::formats::files::{self, Finder};
use crate::formats::{self, Format, cafe};
use crate::options::Options;
use crate::settings::Settings;
use crate::{games, guess, text};

/// Whether choices are made for a level of this format. Maps and `model.txt` need none.
pub fn is_auto(options: &Options, format: Format) -> bool {
    match format {
        Format::Map | Format::ModelTxt => false,
        Format::Obj | Format::Gltf => options.auto.unwrap_or(false),
        Format::Fbx | Format::Ply | Format::Stl => options.auto.unwrap_or(true),
    }
}

pub fn open(options: &Options) -> Result<Level, FileError> {
    let level = match &options.path {
        Some(path) => files::read(path).and_then(|bytes| parse(options, path, &bytes)),
        None => read(options, Format::Map, cafe::MAP.as_bytes(), cafe::finder()),
    };
    level.map_err(|fault| fault.in_file(options.name()))
}

/// The level, and its settings under these options.
pub fn open_with_settings(options: &Options) -> Result<(Level, Settings), Failure> {
    let mut level = open(options)?;
    let (settings, warning) =
        level.settings(options).map_err(|error| match level.settings(&Options::default()) {
            Ok(_) => Failure::Usage(error.to_string()),
            Err(_) => options.blame(error),
        })?;
    level.warnings.extend(warning);
    Ok((level, settings))
}

/// Reads `bytes` as the contents of `path`, whose folder is searched for textures.
pub fn parse(options: &Options, path: &Path, bytes: &[u8]) -> Result<Level, Fault> {
    read(options, formats::format_of(path, bytes)?, bytes, Finder::new(path, &options.textures))
}

fn read(
    options: &Options,
    format: Format,
    bytes: &[u8],
    mut finder: Finder,
) -> Result<Level, Fault> {
    let choose = is_auto(options, format);
    let (mut builder, mut level) = (Builder::new(format, options, choose), Level::default());
    if format == Format::Map {
        let map = games::read(&text::decode(bytes)?, options, &mut finder, builder)?;
        (builder, level.machines, level.scenario, level.own) =
            (map.builder, map.machines, map.scenario, map.own);
        level.start = level.scenario.starts.first().copied();
    } else {
        formats::read_mesh(bytes, &mut finder, &mut builder)?;
    }
    builder.model.files = finder.into_found();
    let request =
        guess::AutoRequest { choose, scale: options.scale, up: options.up, stated: builder.stated };
    let (mut model, names) = builder.finish()?;
    guess::prelit::recognise(&mut model);
    names.pass(&mut model, &options.clone().or(&level.own).pass);
    let choices = guess::attend(&mut model, &names, request)?;
    level.own.preset = choices.as_person.then_some(Settings::PERSON).or(level.own.preset);
    let start = choices.start.or(level.start);
    Ok(Level {
        placed: model,
        start,
        chosen: choices.chosen,
        suggested: choices.suggested,
        ..level
    })
}
