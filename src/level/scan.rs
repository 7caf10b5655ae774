//! From a scan as its file has it to a level: stood upright, at life size, with patches to collide with.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::placed::{Level, Scan};
use crate::error::{Cancel, Fault};
use crate::formats::cloud::Cloud;
use crate::formats::{Format, Model, Origin, Surface, Triangle};
use crate::geometry::solids::Solids;
use crate::geometry::{Bounds, MAX_COORDINATE, UP_AXES};
use crate::guess::Suggestion;
use crate::guess::scan::{CoarseScan, Provenance, ScanScale, Sizes, find_start};
use crate::options::{Options, SCALE};
use crate::scan::{Surfaces, imitate, middle};
use crate::settings::{Edges, Settings, name_of};

/// A scan more than this many metres from its file's origin is in survey coordinates.
const SURVEYED: f64 = 10_000.0;
/// How many times as tall as a room a hall is.
const HALL: f64 = 2.0;
/// A scan with more samples than this, some 500 m² of surface, is no hall that was shrunk to a room.
const MOST_SAMPLES_OF_SHRUNK_HALL: usize = 250_000;
const PATCH: Surface = Surface { material: None, solid: true, on_brush: false, origin: 0 };

/// `model` is still empty.
pub fn settle(
    mut cloud: Cloud,
    mut model: Model,
    options: &Options,
    cancel: &Cancel,
) -> Result<Level, Fault> {
    model.warnings.append(&mut cloud.warnings);
    let is_auto = options.auto != Some(false);
    let provenance = match model.format {
        _ if !cloud.splats.is_empty() => Provenance::Trainer,
        Format::Ply => Provenance::Unknown,
        _ => Provenance::Laser,
    };
    let (outline, centre) = (CoarseScan::of(&cloud), middle(&cloud.points));
    let (likely_up, is_up_sure) = outline.up();
    model.up = options.up.unwrap_or(if is_auto { likely_up } else { model.stated.up });
    let in_range = |scale: f64| scale.clamp(*SCALE.start(), *SCALE.end());
    let mut rough =
        in_range(ScanScale::rough(outline.across, outline.storey(model.up), provenance));
    let is_surveyed = |scale: f64| centre.abs().max_element() * scale > SURVEYED;
    let mut first = options.scale.unwrap_or(if is_auto { rough } else { 1.0 });
    // A survey is level as it is, and a turn would spoil its heights.
    model.lean =
        if is_auto && !is_surveyed(first) { outline.lean(model.up) } else { DQuat::IDENTITY };
    let far_origin = if is_surveyed(first) { centre.round() } else { DVec3::ZERO };
    model.origin = options.origin.unwrap_or(far_origin);
    cloud.transform(model.origin, model.axes(), first);
    cancel.check().map_err(Fault::new)?;
    let mut surfaces = Surfaces::of_cloud(&cloud);
    let mut sizes = if model.up == likely_up || is_auto {
        Sizes::of(&surfaces, first)
    } else {
        Sizes::default()
    };
    let is_open = is_auto && options.scale.is_none() && provenance != Provenance::Laser;
    let may_be_hall = (first != 1.0 || provenance == Provenance::Trainer)
        && surfaces.sample_count() < MOST_SAMPLES_OF_SHRUNK_HALL;
    if is_open && may_be_hall && !sizes.has_doors() {
        // The storey that was taken for a room may be a hall, whose doors and steps were then too low to be found.
        cloud.transform(DVec3::ZERO, DMat3::IDENTITY, HALL);
        (first, surfaces) = (first * HALL, Surfaces::of_cloud(&cloud));
        (sizes, rough) = (Sizes::of(&surfaces, first).or(sizes), rough * HALL.sqrt());
    }
    let ScanScale { scale, why, is_sure } = sizes.scale(rough, outline.across, provenance);
    model.scale = options.scale.unwrap_or(if is_auto { in_range(scale) } else { first });
    if model.scale != first {
        cancel.check().map_err(Fault::new)?;
        cloud.transform(DVec3::ZERO, DMat3::IDENTITY, model.scale / first);
        surfaces = Surfaces::of_cloud(&cloud);
    }
    cancel.check().map_err(Fault::new)?;
    add_patches(&mut model, &surfaces)?;
    let suggested = Suggestion { scale, up: likely_up, why, sure: is_sure };
    let start = find_start(&surfaces, &cloud.points);
    if is_auto && options.scale.is_none() && !is_sure {
        let why = &suggested.why;
        model.warnings.push(format!("its size is a guess: {why}; if that is wrong, set --scale"));
    }
    let up_name = name_of(&UP_AXES, &likely_up);
    if options.up.is_none() && model.up != likely_up {
        model
            .warnings
            .push(format!("the scan seems to lie on its side; try --up={up_name}, or --auto"));
    } else if options.up.is_none() && is_auto && !is_up_sure {
        model
            .warnings
            .push(format!("its up axis, {up_name}, is a guess; if that is wrong, set --up"));
    }
    if start.is_none() {
        model.warnings.push(no_floor(&surfaces));
    }
    let own = Options {
        preset: is_auto.then_some(Settings::PERSON),
        edges: Some(Edges::Wall),
        ..Options::default()
    };
    let chosen = is_auto.then(|| choices(&model, options));
    let scan = Some(Arc::new(Scan { cloud, surfaces }));
    Ok(Level { placed: model, scan, start, own, chosen, suggested, ..Level::default() })
}

/// A scan of a level that is in its place, with the same body and start.
pub fn scan_of(level: &Level, cancel: &Cancel) -> Result<Level, Fault> {
    let solids = if level.format == Format::Map {
        Solids::of_brushes(level.models[0].index(|surface| surface.solid && surface.on_brush))
    } else {
        Solids::of_brushes(level.models[0].index(|_| false))
    };
    let cloud = imitate(level, &solids);
    cancel.check().map_err(Fault::new)?;
    let surfaces = Surfaces::of_cloud(&cloud);
    let Model { format, stated, scale, up, origin, .. } = level.placed;
    let mut model = Model {
        name: level.name.clone(),
        title: Some(format!("{}, as a scan", level.heading())),
        files: level.files.clone(),
        origins: vec![Origin::Unnamed],
        ..Model { format, stated, scale, up, origin, ..Model::default() }
    };
    add_patches(&mut model, &surfaces)?;
    Ok(Level {
        placed: model,
        start: level.start.or_else(|| find_start(&surfaces, &cloud.points)),
        own: Options { edges: Some(Edges::Wall), ..level.own.clone() },
        suggested: level.suggested.clone(),
        scan: Some(Arc::new(Scan { cloud, surfaces })),
        ..Level::default()
    })
}

fn add_patches(model: &mut Model, surfaces: &Surfaces) -> Result<(), Fault> {
    let patch = |corners| Triangle { corners, attributes: Default::default(), surface: PATCH };
    model.models = vec![surfaces.patches().into_iter().map(patch).collect()];
    model.measure();
    if model.bounds.is_empty() {
        return Err(Fault::new(
            "its points lie on no surface: they are too few, or scattered; if its size is wrong, set --scale",
        ));
    }
    if !Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE)).encloses(model.bounds) {
        let limit = MAX_COORDINATE / 1000.0;
        return Err(Fault::new(format!(
            "it lies past the limit of {limit} km from the origin; try another --origin"
        )));
    }
    Ok(())
}

fn no_floor(surfaces: &Surfaces) -> String {
    let area = surfaces.floors.areas().into_iter().fold(0.0, f32::max);
    format!(
        "it has no floor to stand on: its largest level surface is {area:.1} m², \
         and a body needs room on it; fly, or set --scale or --up"
    )
}

fn choices(model: &Model, options: &Options) -> String {
    let degrees = model.lean.angle_between(DQuat::IDENTITY).to_degrees();
    let up = name_of(&UP_AXES, &model.up).to_uppercase();
    let choices = [
        (options.scale.is_none() && model.scale != 1.0).then(|| format!("scale {}", model.scale)),
        options.up.is_none().then(|| format!("{up} up")),
        (model.lean != DQuat::IDENTITY).then(|| format!("levelled by {degrees:.1}°")),
        Some("a person's body".into()),
    ];
    Vec::from_iter(choices.into_iter().flatten()).join(", ")
}
