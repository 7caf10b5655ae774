//! A scan as a `Source`. Once it is placed, its patches are the level's only triangles.

use std::sync::Arc;

use glam::DVec3;

use super::choose::Source;
use super::placed::{Level, Scan};
use crate::background::Cancel;
use crate::error::Fault;
use crate::formats::cloud::Cloud;
use crate::formats::{Format, Model, Origin, Surface, Triangle};
use crate::geometry::solids::Solids;
use crate::geometry::{Bounds, MAX_COORDINATE, Placement};
use crate::guess::scan::Movable;
use crate::guess::{self, Measures, Provenance};
use crate::options::Options;
use crate::scan::{Surfaces, imitate};
use crate::settings::{Edges, Settings};

const PATCH: Surface = Surface { material: None, solid: true, on_brush: false, origin: 0 };

pub struct UnplacedScan {
    /// It has the file's name and warnings, and no triangles yet.
    model: Model,
    cloud: Cloud,
    /// The surfaces that were last made for measuring. They are kept if the final placement is the same.
    trial: Option<(Placement, Scan)>,
    cancel: Cancel,
}

impl UnplacedScan {
    pub fn new(mut model: Model, mut cloud: Cloud, cancel: &Cancel) -> Self {
        model.warnings.append(&mut cloud.warnings);
        model.stated.scale = cloud.unit.unwrap_or(model.stated.scale);
        model.stated.up = cloud.up.unwrap_or(model.stated.up);
        Self { model, cloud, trial: None, cancel: cancel.clone() }
    }
}

impl Scan {
    fn of(cloud: Cloud) -> Self {
        Self { surfaces: Surfaces::of_cloud(&cloud), cloud }
    }

    fn placed(mut cloud: Cloud, placement: Placement) -> Self {
        cloud.transform(placement.origin, placement.turn(), placement.scale);
        Self::of(cloud)
    }
}

impl Movable for UnplacedScan {
    fn cloud(&self) -> &Cloud {
        &self.cloud
    }

    /// Each trial begins from the file's own numbers. So a guessed scale gives the very same patches as
    /// that scale does when a route asks for it.
    fn surfaces_at(&mut self, placement: Placement) -> Result<&Surfaces, Fault> {
        self.cancel.check().map_err(Fault::new)?;
        self.trial = None;
        Ok(&self.trial.insert((placement, Scan::placed(self.cloud.clone(), placement))).1.surfaces)
    }
}

impl Source for UnplacedScan {
    fn model(&self) -> &Model {
        &self.model
    }

    fn measure(&mut self, asked: &Options) -> Result<Option<Measures>, Fault> {
        let provenance = match self.model.format {
            _ if !self.cloud.splats.is_empty() => Provenance::Splats,
            Format::Ply | Format::Gltf => Provenance::Points,
            _ => Provenance::Laser,
        };
        guess::scan::measure(self, provenance, asked).map(Some)
    }

    fn origin(&self, scale: f64) -> DVec3 {
        guess::scan::origin(&self.cloud, scale)
    }

    fn place(self, placement: Placement) -> Result<Level, Fault> {
        let Self { model, cloud, trial, .. } = self;
        let tried = trial.filter(|trial| trial.0 == placement);
        let scan = tried.map_or_else(|| Scan::placed(cloud, placement), |trial| trial.1);
        level_of(Model { placement, ..model }, scan, Options::default())
    }
}

/// `--as-scan`: turns a finished level into splats, and keeps its start and its choices.
pub fn scan_of(level: Level, cancel: &Cancel) -> Result<Level, Fault> {
    let brushes = level.still().index(|surface| surface.solid && surface.on_brush);
    let cloud = imitate(&level, &Solids::of_brushes(brushes));
    cancel.check().map_err(Fault::new)?;
    let title = Some(format!("{}, as a scan", level.heading()));
    let start = level.start.or_else(|| level.likely_starts(&Settings::MESH, 1).pop());
    let Level { placed, own, choices, suggested, .. } = level;
    let Model { name, format, stated, placement, files, .. } = placed;
    let origins = vec![Origin::Unnamed];
    let model =
        Model { name, title, format, stated, placement, files, origins, ..Model::default() };
    Ok(Level { start, choices, suggested, ..level_of(model, Scan::of(cloud), own)? })
}

fn level_of(mut model: Model, scan: Scan, own: Options) -> Result<Level, Fault> {
    add_patches(&mut model, &scan.surfaces)?;
    // A scan ends where its scanner stopped seeing, so the body must not walk off it.
    let own = Options { edges: Some(Edges::Wall), ..own };
    Ok(Level { placed: model, scan: Some(Arc::new(scan)), own, ..Level::default() })
}

fn add_patches(model: &mut Model, surfaces: &Surfaces) -> Result<(), Fault> {
    let patch = |corners| Triangle { corners, attributes: Default::default(), surface: PATCH };
    model.models = vec![surfaces.patches().into_iter().map(patch).collect()];
    model.fit_bounds();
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
