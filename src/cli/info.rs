//! `zwalk info`.

use glam::DVec3;
use serde_json::json;

use crate::error::{Failure, quoted};
use crate::formats::FORMATS;
use crate::formats::cloud::TableColumns;
use crate::geometry::UP_AXES;
use crate::level::{Level, Scan};
use crate::options::{Column, Options};
use crate::settings::{ENGINES, MODES, Settings, name_of};

pub fn run(options: &Options, as_json: bool) -> Result<(), Failure> {
    let (level, settings) = crate::level::open_with_settings(options, &Default::default())?;
    super::warn(options, &level.warnings);
    super::print(if as_json {
        format!("{:#}", report(&level, &settings))
    } else {
        summary(&level, &settings)
    })
}

fn report(level: &Level, settings: &Settings) -> serde_json::Value {
    let Settings {
        mode, krug_w, cell, spacing, height, step, slope, walk, run, jump, gravity, ..
    } = *settings;
    let suggested = &level.suggested;
    let mut report = json!({
        "format": name_of(&FORMATS, &level.format),
        "title": level.title,
        "game": name_of(&ENGINES, &level.scenario.engine),
        "triangles": level.triangle_count(),
        "points": level.scan.as_ref().map_or(0, |scan| scan.cloud.count),
        "columns": table(level).map(|table| table.columns.to_string()),
        "heading": table(level).map(|table| &table.heading),
        "bounds": [level.bounds.min.to_array(), level.bounds.max.to_array()],
        "origin": level.placement.origin.to_array(),
        "lean": level.placement.lean.to_array(),
        "spawn": level.start.map(|start| start.feet.to_array()),
        "settings": {
            "mode": name_of(&MODES, &mode), "krug_w": krug_w, "cell": cell, "spacing": spacing, "height": height,
            "width": settings.width(), "drop": settings.drop, "step": step, "slope": slope, "walk": walk, "run": run, "jump": jump, "gravity": gravity,
            "scale": level.placement.scale, "up": name_of(&UP_AXES, &level.placement.up),
        },
        "suggested": { "scale": suggested.scale, "up": name_of(&UP_AXES, &suggested.up), "why": suggested.why, "sure": suggested.sure },
        "chosen": level.chosen,
        "warnings": level.warnings,
    });
    if let Some(counts) = level.scenario.counts {
        for (name, count) in [
            ("entities", counts.entities),
            ("brushes", counts.brushes),
            ("patches", counts.patches),
        ] {
            report[name] = count.into();
        }
    }
    report
}

fn summary(level: &Level, settings: &Settings) -> String {
    let point = |at: DVec3| format!("{:.2}, {:.2}, {:.2}", at.x, at.y, at.z);
    let Settings { krug_w, cell, spacing, height, step, slope, .. } = *settings;
    let rows = [
        ("title", level.title.clone()),
        (
            "format",
            Some(format!(
                "{}, {} m a unit, {} up",
                name_of(&FORMATS, &level.format),
                level.placement.scale,
                name_of(&UP_AXES, &level.placement.up)
            )),
        ),
        (
            "contents",
            level.scenario.counts.map(|counts| {
                format!(
                    "{} entities, {} brushes, {} patches",
                    counts.entities, counts.brushes, counts.patches
                )
            }),
        ),
        (
            "in use",
            level.scenario.counts.map(|_| {
                format!("{} lights, {} movers", level.lights.len(), level.movers().count())
            }),
        ),
        ("chosen", level.chosen.clone()),
        ("points", level.scan.as_deref().map(points)),
        ("columns", table(level).map(columns)),
        ("triangles", Some(level.triangle_count().to_string())),
        ("bounds", Some(format!("{} to {} m", point(level.bounds.min), point(level.bounds.max)))),
        (
            "start",
            Some(level.start.map_or("none; one is chosen".into(), |start| point(start.feet))),
        ),
        (
            "body",
            Some(format!(
                "{:.2} m wide (KRUG_W {krug_w}), {height} m tall, step {step} m, slope {slope} degrees",
                settings.width()
            )),
        ),
        (
            "layers",
            Some(format!(
                "{}, cells of {cell} m, {spacing} m apart",
                name_of(&MODES, &settings.mode)
            )),
        ),
    ];
    let rows =
        rows.into_iter().filter_map(|(name, value)| Some(format!("\n  {name:<10} {}", value?)));
    level.name.clone() + &rows.collect::<String>()
}

fn table(level: &Level) -> Option<&TableColumns> {
    level.scan.as_ref()?.cloud.table.as_ref()
}

/// The list that `--columns` would take, and the heading's name for each column that is used.
fn columns(TableColumns { columns, heading }: &TableColumns) -> String {
    let used = columns.0.iter().zip(heading).filter(|named| *named.0 != Column::Skipped);
    let names = used.map(|(column, name)| format!("; {column} is {}", quoted(name)));
    format!("{columns}{}", String::from_iter(names))
}

fn points(Scan { cloud, surfaces }: &Scan) -> String {
    let kind = if cloud.splats.is_empty() { "" } else { " splats" };
    let [spacing, noise] = [surfaces.spacing, surfaces.noise].map(|metres| metres * 100.0);
    format!("{}{kind}, thinned to {spacing:.1} cm apart, with {noise:.1} cm of noise", cloud.count)
}
