//! `--auto`: choosing a mesh's scale, up axis, body, start and passable doors from its shapes alone.

mod advice;
mod columns;
mod doorways;
mod floors;
mod heart;
mod measures;
mod passable;
pub mod prelit;
mod request;
mod sight;
mod spot;
mod stairs;
pub mod start;
mod tally;
mod visit;
mod weigh;

pub use request::{AutoRequest, Suggestion};

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::error::Fault;
use crate::formats::Format;
use crate::formats::Model;
use crate::formats::names::MeshNames;
use crate::geometry::{Bounds, Corners, MAX_COORDINATE, UP_AXES, Up, area_normal};
use crate::settings::name_of;
use advice::Advice;
use sight::Sight;
use visit::Visit;

#[derive(Default)]
pub struct Choices {
    pub suggested: Suggestion,
    pub chosen: Option<String>,
    pub start: Option<crate::geometry::Pose>,
    pub as_person: bool,
}

/// Says what suits a level that has just been read, and either applies that or warns of it.
pub fn attend(
    level: &mut Model,
    names: &MeshNames,
    request: AutoRequest,
) -> Result<Choices, Fault> {
    let mut out = Choices::default();
    let (scale, up) = request.stated;
    out.suggested = Suggestion { scale, up, why: "the format's own unit and axes".into() };
    if matches!(level.format, Format::Map | Format::ModelTxt) {
        level.warnings.extend(advice::size_warning(level));
        return Ok(out);
    }
    let dome = heart::Dome::of(level.solid(0), level.bounds);
    let counts = |corners: &Corners| {
        area_normal(corners) != DVec3::ZERO && !dome.as_ref().is_some_and(|dome| dome.has(corners))
    };
    let index = heart::index_without_piles(level.solid(0).filter(counts).collect());
    if index.triangles().is_empty() {
        level.warnings.extend(advice::size_warning(level));
        return keep_in_range(level).map(|()| out);
    }
    let heart = heart::bounds(index.triangles());
    let advice = Advice::on(level, &index, heart, request);
    out.suggested = advice.suggestion(request.stated);
    if !request.choose {
        level.warnings.extend(advice.warning(level, request));
        return Ok(out);
    }
    let stance = advice.stance(request.up);
    let scale = request.scale.unwrap_or(stance.scale());
    let (turn, ratio) = (stance.up.turn() * level.up.turn().transpose(), scale / level.scale);
    let mut choices = Vec::from_iter(scale_and_axis(level, scale, stance.up));
    if !choices.is_empty() {
        reshape(level, turn, ratio);
    }
    level.scale = scale;
    level.up = stance.up;
    keep_in_range(level)?;
    let sight = Sight::new(&index, turn, ratio);
    let visit = visit::plan(level, names, &sight, sight.place_bounds(heart));
    out.start = visit.start;
    out.as_person = visit.as_person;
    choices.extend(body_and_doors(&visit));
    out.chosen = (!choices.is_empty()).then(|| choices.join(", "));
    Ok(out)
}

fn scale_and_axis(level: &Model, scale: f64, up: Up) -> impl Iterator<Item = String> {
    let scale = (scale != level.scale).then(|| format!("scale {scale}"));
    scale
        .into_iter()
        .chain((up != level.up).then(|| format!("{} up", name_of(&UP_AXES, &up).to_uppercase())))
}

fn body_and_doors(visit: &Visit) -> impl Iterator<Item = String> {
    let all = [
        (visit.as_person, "a person's body"),
        (visit.doors, "passable doors"),
        (visit.foliage, "passable foliage"),
    ];
    all.into_iter().filter(|choice| choice.0).map(|choice| choice.1.into())
}

fn reshape(level: &mut Model, turn: DMat3, ratio: f64) {
    // Adding zero turns -0 into 0.
    let place = |point| turn * point * ratio + 0.0;
    level.models[0]
        .par_iter_mut()
        .for_each(|triangle| triangle.corners = triangle.corners.map(place));
    level.bounds = Bounds::of(level.bounds.corners().map(place));
    for light in &mut level.lights {
        light.at = place(light.at);
        light.spot = light.spot.map(|(aim, cone)| (turn * aim, cone));
    }
    level
        .daylight
        .iter_mut()
        .for_each(|daylight| daylight.towards_sun = turn * daylight.towards_sun);
}

/// The limit on distance could not be kept while reading, when the scale was not known.
fn keep_in_range(level: &mut Model) -> Result<(), Fault> {
    let range = Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE));
    if range.encloses(level.bounds) {
        return Ok(());
    }
    let before = level.models[0].len();
    level.models[0].retain(|triangle| triangle.corners.iter().all(|&corner| range.holds(corner)));
    level.bounds = Bounds::of(level.models[0].iter().flat_map(|triangle| triangle.corners));
    let (lost, limit) = (before - level.models[0].len(), MAX_COORDINATE / 1000.0);
    let past = format!("{lost} triangles lie past the limit of {limit} km from the origin");
    if 2 * lost > before {
        return Err(Fault::new(format!(
            "{past}; move the scene to its origin, or try a smaller --scale"
        )));
    }
    level.warnings.push(format!("{past}, and are left out"));
    Ok(())
}
