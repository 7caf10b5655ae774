//! From a mesh in its file's own units to one in metres, with Y up.

use glam::{DAffine3, DVec3};

use crate::error::Fault;
use crate::formats::Model;
use crate::geometry::{Bounds, MAX_COORDINATE, Placement, Pose, yaw_of};

/// The file's own origin, unless most of the mesh would then be out of range.
pub fn origin_for(model: &Model, scale: f64) -> DVec3 {
    let middle = model.models[0].triangles().median();
    let range = Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE / scale));
    let is_within = range.encloses(model.bounds) || range.holds(2.0 * middle);
    if is_within { DVec3::ZERO } else { middle.round() }
}

/// What then lies out of range is left out with a warning, unless it is most of the mesh.
pub fn place(model: &mut Model, Placement { scale, up, origin }: Placement) -> Result<(), Fault> {
    let turn = up.turn();
    // Adding zero turns -0 into 0.
    let place = |point: DVec3| turn * (point - origin) * scale + 0.0;
    let affine = DAffine3::from_mat3_translation(turn * scale, place(DVec3::ZERO));
    if affine != DAffine3::IDENTITY {
        model.models[0].transform(affine, place);
    }
    (model.scale, model.up, model.origin) = (scale, up, origin);
    model.bounds = Bounds::of(model.bounds.corners().map(place));
    for light in &mut model.lights {
        light.at = place(light.at);
        light.spot = light.spot.map(|(aim, cone)| (turn * aim, cone));
    }
    for camera in &mut model.cameras {
        (camera.at, camera.towards) = (place(camera.at), turn * camera.towards);
    }
    model
        .daylight
        .iter_mut()
        .for_each(|daylight| daylight.towards_sun = turn * daylight.towards_sun);
    keep_in_range(model)
}

fn keep_in_range(model: &mut Model) -> Result<(), Fault> {
    let range = Bounds::around(DVec3::ZERO, DVec3::splat(MAX_COORDINATE));
    if model.bounds.is_empty() || range.encloses(model.bounds) {
        return Ok(());
    }
    let faces = model.models[0].faces_mut().filter(|face| face.1.is_there());
    let lost =
        faces.filter(|face| !range.encloses(Bounds::of(face.0))).map(|face| face.1.hide()).count();
    model.measure();
    let limit = MAX_COORDINATE / 1000.0;
    let past = format!("{lost} triangles lie past the limit of {limit} km from the origin");
    if 2 * lost > model.models[0].len() {
        return Err(Fault::new(format!("{past}; try a smaller --scale, or another --origin")));
    }
    model.warnings.push(format!("{past}, and are left out"));
    Ok(())
}

/// The floor under each of the file's cameras that has one, facing as the camera does.
pub fn under_cameras(model: &Model) -> Vec<Pose> {
    let Some(index) =
        (!model.cameras.is_empty()).then(|| model.models[0].index(|surface| surface.solid))
    else {
        return Vec::new();
    };
    let poses =
        model.cameras.iter().filter(|camera| camera.towards.is_finite()).filter_map(|camera| {
            let floor = index.cast(camera.at, DVec3::NEG_Y, f64::MAX)?;
            Some(Pose { feet: camera.at - DVec3::Y * floor.distance, yaw: yaw_of(camera.towards) })
        });
    poses.collect()
}
