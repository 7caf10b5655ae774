//! A mesh as a `Source`, and the record of which of its triangles no longer block.

use glam::{DAffine3, DVec3};

use super::choose::Source;
use super::placed::Level;
use crate::error::Fault;
use crate::formats::{Model, Surface};
use crate::geometry::{Bounds, MAX_COORDINATE, Placement};
use crate::guess::{self, Measures};
use crate::options::{Options, Passed};

impl Source for Model {
    fn model(&self) -> &Model {
        self
    }

    fn measure(&mut self, asked: &Options) -> Result<Option<Measures>, Fault> {
        // A mesh is never levelled, so these two leave nothing to guess.
        let is_settled = asked.scale.is_some() && asked.up.is_some();
        let lean = asked.lean.unwrap_or_default();
        Ok(if is_settled { None } else { guess::mesh::measure(self, asked.up, lean) })
    }

    /// The file's own origin, unless most of the mesh would then be out of range.
    fn origin(&self, scale: f64) -> DVec3 {
        let middle = self.still().triangles().median();
        let range = Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE / scale));
        let is_within = range.encloses(self.bounds) || range.holds(2.0 * middle);
        if is_within { DVec3::ZERO } else { middle.round() }
    }

    fn place(mut self, placement: Placement) -> Result<Level, Fault> {
        let (Placement { scale, origin, .. }, turn) = (placement, placement.turn());
        // Adding zero turns -0 into 0.
        let place = |point: DVec3| turn * (point - origin) * scale + 0.0;
        let affine = DAffine3::from_mat3_translation(turn * scale, place(DVec3::ZERO));
        if affine != DAffine3::IDENTITY {
            self.still_mut().transform(affine, place);
            self.fit_bounds();
        }
        self.placement = placement;
        for light in &mut self.lights {
            light.at = place(light.at);
            light.spot = light.spot.map(|(aim, cone)| (turn * aim, cone));
        }
        for camera in &mut self.cameras {
            (camera.at, camera.towards) = (place(camera.at), turn * camera.towards);
        }
        if let Some(daylight) = &mut self.daylight {
            daylight.towards_sun = turn * daylight.towards_sun;
        }
        keep_in_range(&mut self)?;
        guess::mesh::prelit::recognise(&mut self);
        Ok(Level { placed: self, ..Level::default() })
    }
}

/// Triangles that lie out of range are left out with a warning, unless they are most of the mesh.
fn keep_in_range(model: &mut Model) -> Result<(), Fault> {
    let range = Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE));
    if model.bounds.is_empty() || range.encloses(model.bounds) {
        return Ok(());
    }
    let faces = model.still_mut().faces_mut().filter(|face| face.1.is_there());
    let lost =
        faces.filter(|face| !range.encloses(Bounds::of(face.0))).map(|face| face.1.hide()).count();
    model.fit_bounds();
    let limit = MAX_COORDINATE / 1000.0;
    let past = format!("{lost} triangles lie past the limit of {limit} km from the origin");
    if 2 * lost > model.still().len() {
        return Err(Fault::new(format!("{past}; try a smaller --scale, or another --origin")));
    }
    model.warnings.push(format!("{past}, and are left out"));
    Ok(())
}

/// A triangle's number means the same only in a file with the same checksum. The model must not be
/// placed yet, so that the checksum is the same at any scale.
pub fn checksum(model: &Model) -> u32 {
    let (triangles, mut crc) = (model.still().triangles(), flate2::Crc::new());
    crc.update(bytemuck::cast_slice(triangles.positions()));
    crc.update(bytemuck::cast_slice(triangles.indices()));
    crc.sum()
}

/// The triangles that were passed or hidden since their surfaces were as `before`.
pub fn passed_since(before: &[Surface], model: &Model, checksum: u32) -> Passed {
    let mut passed = Passed { checksum, ..Passed::default() };
    let pairs = before.iter().zip(model.still().surfaces()).enumerate();
    for (number, (_, now)) in pairs.filter(|(_, (before, now))| before != now) {
        let runs = if now.is_there() { &mut passed.drawn } else { &mut passed.hidden };
        match runs.last_mut().filter(|run| run.end == number) {
            Some(run) => run.end += 1,
            None => runs.push(number..number + 1),
        }
    }
    passed
}

/// Passes and hides those triangles again. If they are of another file, it does nothing and returns `false`.
pub fn pass(level: &mut Level, passed: &Passed, checksum: u32) -> bool {
    let mut runs = passed.drawn.iter().chain(&passed.hidden);
    let fits = passed.checksum == checksum && runs.all(|run| run.end <= level.still().len());
    if fits {
        let surfaces = level.still_mut().surfaces_mut();
        passed.drawn.iter().cloned().flatten().for_each(|number| surfaces[number].solid = false);
        passed.hidden.iter().cloned().flatten().for_each(|number| surfaces[number].hide());
    }
    fits
}
