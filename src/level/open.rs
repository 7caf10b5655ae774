//! Opening a level: its file is read, and whatever the file leaves open is chosen.

use std::path::Path;

use glam::DVec3;

use super::choose::choose;
use super::placed::Level;
use super::scan::{UnplacedScan, scan_of};
use crate::background::Cancel;
use crate::error::{Failure, Fault, FileError};
use crate::formats::builder::Builder;
use crate::formats::files::{self, Finder};
use crate::formats::{self, Format, Model, Surface, cafe, names};
use crate::geometry::Pose;
use crate::options::Options;
use crate::settings::Settings;
use crate::{games, guess, text};

/// What a file holds.
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Contents {
    /// A map or a `model.txt`. These state their own scale, and were placed as they were read.
    Placed(Level),
    Mesh(Model),
    Scan(UnplacedScan),
}

pub fn open(options: &Options, cancel: &Cancel) -> Result<Level, FileError> {
    let contents = match &options.path {
        Some(path) => files::read(path).and_then(|bytes| read_file(options, path, &bytes, cancel)),
        None => read(options, Format::Map, cafe::MAP.as_bytes(), cafe::finder(), cancel),
    };
    contents
        .and_then(|contents| finish(contents, options, cancel))
        .map_err(|fault| fault.in_file(options.name()))
}

/// The level, and its settings under these options.
pub fn open_with_settings(
    options: &Options,
    cancel: &Cancel,
) -> Result<(Level, Settings), Failure> {
    let mut level = open(options, cancel)?;
    let (settings, warning) =
        level.settings(options).map_err(|error| match level.settings(&Options::default()) {
            Ok(_) => Failure::Usage(error.to_string()),
            Err(_) => options.blame(error),
        })?;
    level.warnings.extend(warning);
    Ok((level, settings))
}

/// Opens `bytes` as the contents of `path`, whose folder is searched for textures.
#[cfg(any(test, feature = "internals"))]
pub fn parse(options: &Options, path: &Path, bytes: &[u8]) -> Result<Level, Fault> {
    let cancel = &Cancel::default();
    finish(read_file(options, path, bytes, cancel)?, options, cancel)
}

fn read_file(
    options: &Options,
    path: &Path,
    bytes: &[u8],
    cancel: &Cancel,
) -> Result<Contents, Fault> {
    let (format, finder) = (formats::format_of(path, bytes)?, Finder::new(path, &options.textures));
    read(options, format, bytes, finder, cancel)
}

fn read(
    options: &Options,
    format: Format,
    bytes: &[u8],
    mut finder: Finder,
    cancel: &Cancel,
) -> Result<Contents, Fault> {
    let (mut builder, mut level) = (Builder::new(format, options.name(), cancel), Level::default());
    if options.columns.is_some() && format != Format::Xyz {
        builder.warn("--columns is only for a cloud that is a table of text");
    }
    if format == Format::Map {
        let map = games::read(&text::decode(bytes)?, options, &mut finder, builder)?;
        (builder, level.machines, level.wiring, level.scenario, level.own) =
            (map.builder, map.machines, map.wiring, map.scenario, map.own);
        level.start = level.scenario.starts.first().copied();
    } else {
        // An FBX's own unit is not known until it has been read.
        let keeps_unit = !options.is_auto() && format != Format::Fbx;
        if format == Format::ModelTxt {
            builder.place_at_once(options.scale, options.up);
        } else if let Some(scale) =
            options.scale.or(keeps_unit.then_some(builder.model.stated.scale))
        {
            builder.expect_scale(scale);
        }
        let columns = options.columns.as_ref();
        if let Some(cloud) = formats::read(bytes, columns, &mut finder, &mut builder)? {
            let model = Model { files: finder.into_found(), ..builder.model };
            return Ok(Contents::Scan(UnplacedScan::new(model, cloud, cancel)));
        }
    }
    let mut model = Model { files: finder.into_found(), ..builder.finish()? };
    let asked = options.clone().or(&level.own);
    names::change_named(&mut model, "pass", &asked.pass, |surface| surface.solid = false);
    names::change_named(&mut model, "hide", &asked.hide, Surface::hide);
    if !asked.hide.is_empty() {
        model.fit_bounds();
    }
    Ok(match format {
        Format::Map | Format::ModelTxt => Contents::Placed(Level { placed: model, ..level }),
        _ => Contents::Mesh(model),
    })
}

fn finish(contents: Contents, options: &Options, cancel: &Cancel) -> Result<Level, Fault> {
    let level = match contents {
        Contents::Scan(scan) => return choose(scan, options, cancel),
        Contents::Mesh(model) => choose(model, options, cancel)?,
        Contents::Placed(level) => as_stated(level, options),
    };
    if options.as_scan == Some(true) { scan_of(level, cancel) } else { Ok(level) }
}

fn as_stated(mut level: Level, options: &Options) -> Level {
    if level.format == Format::ModelTxt {
        guess::mesh::prelit::recognise(&mut level);
        level.start = start_at_origin(&level);
    }
    level.take_as_stated();
    let Options { origin, lean, passed, .. } = options.clone().or(&level.own);
    let idle = [origin.map(|_| "origin"), lean.map(|_| "lean"), passed.map(|_| "passed")];
    let warning = |flag| format!("--{flag} is only for meshes and scans");
    level.warnings.extend(idle.into_iter().flatten().map(warning));
    level
}

/// CDNR-1 began at the origin, so a `model.txt` does too if there is a floor.
fn start_at_origin(model: &Model) -> Option<Pose> {
    let (index, body) = (model.still().index(|surface| surface.solid), Settings::MESH);
    let floor = index.cast(DVec3::Y * body.step, DVec3::NEG_Y, body.step + body.height)?;
    let feet = DVec3::Y * (body.step - floor.distance);
    Some(Pose { feet, yaw: guess::best_heading(&index, feet) })
}
