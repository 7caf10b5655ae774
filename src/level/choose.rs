//! Everything that is chosen for a mesh or a scan. What is asked for beats what is guessed, and what
//! is guessed beats what the file states.

use glam::{DVec2, DVec3};

use super::mesh;
use super::placed::{Choices, Level, Suggestion};
use crate::background::Cancel;
use crate::error::Fault;
use crate::formats::Model;
use crate::geometry::{Placement, Pose, UP_AXES, yaw_of};
use crate::guess::{self, Estimate, Measures, Visit};
use crate::options::Options;
use crate::settings::{Settings, name_of};

/// A mesh or a scan, still in its file's own units and axes.
pub trait Source {
    fn model(&self) -> &Model;
    /// It gives `None` if there is nothing to measure.
    fn measure(&mut self, asked: &Options) -> Result<Option<Measures>, Fault>;
    /// The point of the file that should become 0, 0, 0 at this scale.
    fn origin(&self, scale: f64) -> DVec3;
    fn place(self, placement: Placement) -> Result<Level, Fault>;
}

/// Measures, places and plans a source, and returns the finished level.
pub fn choose(mut source: impl Source, asked: &Options, cancel: &Cancel) -> Result<Level, Fault> {
    let stated = source.model().stated;
    let needs_measuring = asked.scale.is_none() || asked.up.is_none() || asked.lean.is_none();
    let measures = if asked.is_auto() && needs_measuring { source.measure(asked)? } else { None };
    let guess = measures.map(|measures| (Estimate::of(&measures, stated.scale), measures));
    let likely = guess.as_ref().map_or(stated, |(estimate, measures)| Placement {
        scale: estimate.scale,
        up: measures.up,
        lean: measures.lean,
        ..stated
    });
    let scale = asked.scale.unwrap_or(likely.scale);
    let placement = Placement {
        scale,
        up: asked.up.unwrap_or(likely.up),
        lean: asked.lean.unwrap_or(likely.lean),
        origin: asked.origin.unwrap_or_else(|| source.origin(scale)),
    };
    let checksum = mesh::checksum(source.model());
    cancel.check().map_err(Fault::new)?;
    let mut level = source.place(placement)?;
    if asked.is_auto() {
        report_guess(&mut level, guess, asked);
    } else {
        level.take_as_stated();
    }
    cancel.check().map_err(Fault::new)?;

    let is_scan = level.scan.is_some();
    let stored = asked.passed.as_ref().filter(|it| mesh::pass(&mut level, it, checksum));
    let finds_passable = asked.is_auto() && !is_scan && stored.is_none();
    if asked.passed.is_some() && stored.is_none() && !finds_passable {
        level.warnings.push("--passed was written for another file, and is ignored".into());
    }
    let before = finds_passable.then(|| level.still().surfaces().to_vec());
    let (body, start, cleared) = match (asked.preset, asked.spawn, asked.facing) {
        (Some(body), Some(feet), Some(degrees)) if !finds_passable => {
            // A wheelchair or a robot is never the level's own body.
            let body = if body.is_wheeled() { Settings::PERSON } else { body };
            (body, Some(Pose { feet, yaw: degrees.to_radians() }), Vec::new())
        }
        // A scan is of a real building, so it gets a person's body. Its start is looked for even under
        // `--no-auto`, since a scan with no floor opens in flight.
        _ if is_scan => {
            let body = if asked.is_auto() { Settings::PERSON } else { Settings::MESH };
            (body, level.likely_starts(&Settings::PERSON, 1).pop(), Vec::new())
        }
        _ if asked.is_auto() => {
            let Visit { as_person, start, cleared } = guess::plan_visit(&mut level, finds_passable);
            (if as_person { Settings::PERSON } else { Settings::MESH }, start, cleared)
        }
        _ => (Settings::MESH, None, Vec::new()),
    };
    let found = before.map(|before| mesh::passed_since(&before, &level, checksum));
    let choices = Choices { placement, body, start, passed: found.or(stored.cloned()) };

    level.chosen = in_words(&choices, &cleared, stated, asked);
    level.start = choices.start;
    level.choices = Some(choices);
    if level.has_no_floor() {
        level.warnings.push("it has no floor to stand on; fly, or set --scale or --up".into());
    }
    let cameras = under_cameras(&level);
    if !cameras.is_empty() {
        level.scenario.starts = level.start.into_iter().chain(cameras).collect();
    }
    Ok(level)
}

/// Notes why the level has its scale and axis, and warns of whichever is in doubt.
fn report_guess(level: &mut Level, guess: Option<(Estimate, Measures)>, asked: &Options) {
    let Placement { scale, up, .. } = level.placement;
    let axis = name_of(&UP_AXES, &up);
    let is_up_doubtful = guess.as_ref().is_some_and(|guess| guess.1.is_up_doubtful);
    let (mut why, is_sure) = match guess.filter(|_| asked.scale.is_none()) {
        Some((estimate, _)) => (estimate.why, estimate.is_sure),
        None => ("its scale was asked for".into(), true),
    };
    if !is_sure {
        level.warnings.push(format!("its size is a guess: {why}; if that is wrong, set --scale"));
    }
    if is_up_doubtful {
        level.warnings.push(format!("its up axis, {axis}, is a guess; if that is wrong, set --up"));
    }
    if asked.up.is_none() && up != level.stated.up {
        why = format!("its floors face along {axis}; {why}");
    }
    level.suggested = Suggestion { scale, up, why, sure: is_sure && !is_up_doubtful };
}

/// Lists the choices that differ from the file as it is, unless they were asked for.
fn in_words(
    Choices { placement, body, .. }: &Choices,
    cleared: &[&str],
    stated: Placement,
    asked: &Options,
) -> Option<String> {
    let Placement { scale, up, lean, .. } = *placement;
    let changes = [
        (asked.scale.is_none() && scale != stated.scale).then(|| format!("scale {scale}")),
        (asked.up.is_none() && up != stated.up)
            .then(|| format!("{} up", name_of(&UP_AXES, &up).to_uppercase())),
        (asked.lean.is_none() && lean != DVec2::ZERO)
            .then(|| format!("levelled by {:.1}°", lean.length())),
        (asked.preset.is_none() && *body == Settings::PERSON).then(|| "a person's body".into()),
    ];
    let all = changes.into_iter().flatten().chain(cleared.iter().map(|&words| words.into()));
    Some(Vec::from_iter(all).join(", ")).filter(|words| !words.is_empty())
}

/// A pose on the floor under each of the file's cameras that has one, facing as the camera does.
fn under_cameras(model: &Model) -> Vec<Pose> {
    if model.cameras.is_empty() {
        return Vec::new();
    }
    let index = model.still().index(|surface| surface.solid);
    let cameras = model.cameras.iter().filter(|camera| camera.towards.is_finite());
    let poses = cameras.filter_map(|camera| {
        let floor = index.cast(camera.at, DVec3::NEG_Y, f64::MAX)?;
        Some(Pose { feet: camera.at - DVec3::Y * floor.distance, yaw: yaw_of(camera.towards) })
    });
    poses.collect()
}
