//! Opening a level: read, guess, place.

use std::path::Path;

use super::placed::{Level, is_auto};
use super::{place, scan};
use crate::error::{Cancel, Failure, Fault, FileError};
use crate::formats::builder::Builder;
use crate::formats::cloud::{self, Cloud};
use crate::formats::files::{self, Finder};
use crate::formats::{self, Format, Model, Surface, cafe, names};
use crate::geometry::{Placement, UP_AXES};
use crate::guess::{Advice, Suggestion};
use crate::options::Options;
use crate::settings::{Settings, name_of};
use crate::{games, guess, text};

pub fn open(options: &Options, cancel: &Cancel) -> Result<Level, FileError> {
    let contents = match &options.path {
        Some(path) => files::read(path).and_then(|bytes| read_file(options, path, &bytes, cancel)),
        None => read(options, Format::Map, cafe::MAP.as_bytes(), cafe::finder(), cancel),
    };
    contents
        .and_then(|contents| settle(contents, options, cancel))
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
    settle(read_file(options, path, bytes, cancel)?, options, cancel)
}

fn read_file(
    options: &Options,
    path: &Path,
    bytes: &[u8],
    cancel: &Cancel,
) -> Result<(Level, Option<Cloud>), Fault> {
    read(
        options,
        formats::format_of(path, bytes)?,
        bytes,
        Finder::new(path, &options.textures),
        cancel,
    )
}

/// The level as its file has it. A mesh is still in its own units, and a scan only a cloud.
fn read(
    options: &Options,
    format: Format,
    bytes: &[u8],
    mut finder: Finder,
    cancel: &Cancel,
) -> Result<(Level, Option<Cloud>), Fault> {
    let (mut builder, mut level) = (Builder::new(format, options.name(), cancel), Level::default());
    if let Some(cloud) = cloud::read(format, bytes, &mut finder) {
        let placed = Model { files: finder.into_found(), ..builder.model };
        return Ok((Level { placed, ..level }, Some(cloud?)));
    }
    match format {
        Format::Map => {
            let map = games::read(&text::decode(bytes)?, options, &mut finder, builder)?;
            (builder, level.machines, level.scenario, level.own) =
                (map.builder, map.machines, map.scenario, map.own);
            level.start = level.scenario.starts.first().copied();
        }
        Format::ModelTxt => {
            builder.place_at_once(options.scale, options.up);
            formats::read_mesh(bytes, &mut finder, &mut builder)?;
        }
        _ => {
            let has_own_unit = format == Format::Fbx || is_auto(options, format);
            let scale = options.scale.or((!has_own_unit).then_some(builder.model.stated.scale));
            scale.inspect(|&scale| builder.expect_scale(scale));
            formats::read_mesh(bytes, &mut finder, &mut builder)?;
        }
    }
    builder.model.files = finder.into_found();
    Ok((Level { placed: builder.finish()?, ..level }, None))
}

fn settle(
    (level, cloud): (Level, Option<Cloud>),
    options: &Options,
    cancel: &Cancel,
) -> Result<Level, Fault> {
    match (cloud, options.as_scan) {
        (Some(cloud), _) => scan::settle(cloud, level.placed, options, cancel),
        (None, Some(true)) => scan::scan_of(&settle_faces(level, options, cancel)?, cancel),
        (None, _) => settle_faces(level, options, cancel),
    }
}

/// Guesses what is to be guessed of a level that has been read, and places it.
fn settle_faces(mut level: Level, options: &Options, cancel: &Cancel) -> Result<Level, Fault> {
    let (asked, model) = (options.clone().or(&level.own), &mut level.placed);
    names::change_named(model, "pass", &asked.pass, |surface| surface.solid = false);
    names::change_named(model, "hide", &asked.hide, Surface::hide);
    if !asked.hide.is_empty() {
        model.measure();
    }
    if matches!(model.format, Format::Map | Format::ModelTxt) {
        guess::prelit::recognise(model);
        model.warnings.extend(guess::size_warning(model));
        model.warnings.extend(asked.origin.map(|_| "--origin moves only meshes and scans".into()));
        return Ok(Level { suggested: Suggestion::as_stated(model), ..level });
    }
    let is_measured = options.auto != Some(false);
    let advice = is_measured.then(|| Advice::on(model, options.up)).flatten();
    let guessed = advice
        .as_ref()
        .filter(|_| is_auto(options, model.format))
        .map(|advice| advice.with_up(options.up));
    let unguessed = Placement {
        scale: options.scale.unwrap_or(model.stated.scale),
        up: options.up.unwrap_or(model.stated.up),
        ..model.stated
    };
    let placement = guessed.map_or(unguessed, |best| Placement {
        scale: options.scale.unwrap_or(best.scale()),
        up: best.up,
        ..unguessed
    });
    let origin = options.origin.unwrap_or_else(|| place::origin_for(model, placement.scale));
    cancel.check().map_err(Fault::new)?;
    place::place(model, Placement { origin, ..placement })?;
    guess::prelit::recognise(model);
    level.suggested = advice
        .as_ref()
        .map_or_else(|| Suggestion::as_stated(model), |advice| advice.suggestion(model));
    if guessed.is_some() {
        let visit = guess::plan_visit(model);
        let scale =
            (placement.scale != unguessed.scale).then(|| format!("scale {}", placement.scale));
        let up = (placement.up != unguessed.up)
            .then(|| format!("{} up", name_of(&UP_AXES, &placement.up).to_uppercase()));
        let choices = Vec::from_iter(scale.into_iter().chain(up).chain(visit.choices()));
        level.chosen = (!choices.is_empty()).then(|| choices.join(", "));
        level.start = visit.start;
        level.own.preset = visit.as_person.then_some(Settings::PERSON);
    } else {
        let warning = advice
            .map_or_else(|| guess::size_warning(model), |advice| advice.warning(model, options));
        model.warnings.extend(warning);
    }
    let cameras = place::under_cameras(model);
    if !cameras.is_empty() {
        level.scenario.starts = level.start.into_iter().chain(cameras).collect();
    }
    Ok(level)
}
