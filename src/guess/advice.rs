//! The scale and up axis that a scene's shapes speak for, and the warnings that name them.

use glam::{DMat3, Vec3Swizzles};
use rayon::prelude::*;

use super::measures::{Measures, settled};
use super::priors::{self, ScaleEstimate, StatedScale};
use super::rays::Rays;
use super::subject::Subject;
use crate::formats::{Format, Model};
use crate::geometry::{UP_AXES, Up};
use crate::options::{Options, SCALE};
use crate::settings::name_of;

/// A level narrower or wider than this, in metres, was probably not modelled at the scale in use.
const PLAUSIBLE_SIZE: std::ops::Range<f64> = 2.5..1500.0;
/// A scale that was asked for is questioned only if it is this many times off.
const FAR_OFF: f64 = 4.0;
/// How much more must speak for an up axis other than Y and Z.
const UNUSUAL_AXIS: f64 = 1.0;

#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    /// Metres in a file unit.
    pub scale: f64,
    pub up: Up,
    pub why: String,
    /// The scene has something of a well-known size, and that scale gives it that size.
    pub sure: bool,
}

impl Suggestion {
    /// For a file that is not measured.
    pub fn as_stated(model: &Model) -> Self {
        let (why, sure) = ("the format's own unit and axes".into(), size_warning(model).is_none());
        Self { scale: model.stated.scale, up: model.stated.up, why, sure }
    }
}

/// What the scene is like with one axis up.
pub struct Orientation {
    pub up: Up,
    measures: Measures,
    estimate: ScaleEstimate,
    /// Only its difference from another's means anything.
    score: f64,
}

pub struct Advice {
    /// The likeliest first.
    orientations: Vec<Orientation>,
}

impl Advice {
    /// For a model however it is placed. The `asked` axis is measured in any case.
    pub fn on(model: &Model, asked: Option<Up>) -> Option<Self> {
        let Subject { index, bulk } = Subject::of(model)?;
        // How often the format's scale is right, and how much must speak against its up axis.
        let (probability, threshold) = match model.format {
            Format::Gltf | Format::Fbx => (0.7, 1.0),
            Format::Obj => (0.5, 0.95),
            _ => (0.25, 0.1),
        };
        let size = model.bounds.size().max_element() / model.scale;
        let stated = StatedScale { scale: model.stated.scale, probability, size };
        let turn = |up: Up| -> DMat3 { up.turn() * model.up.turn().transpose() };
        let rays = |up: Up| Rays::new(&index, turn(up), model.scale.recip());
        let is_usual = |up: Up| matches!(up, Up::Y | Up::Z);
        let orientation = |up: Up| {
            let measures = Measures::of(&rays(up), rays(up).place_bounds(bulk));
            let estimate = priors::scale(&measures, stated);
            let score =
                priors::uprightness(&measures, &estimate, (turn(up) * model.bounds.size()).abs())
                    - threshold * f64::from(up != model.stated.up)
                    - UNUSUAL_AXIS * f64::from(!is_usual(up));
            Orientation { up, measures, estimate, score }
        };
        let own = orientation(model.stated.up);
        // No scene has doors for people while it lies on its side.
        let is_settled = own.measures.narrow_doors && own.measures.settled > 0.0;
        let may_be = |up: Up| is_usual(up) || settled(&rays(up), rays(up).place_bounds(bulk)) > 0.0;
        let others = UP_AXES.par_iter().map(|axis| axis.1).filter(|&up| up != model.stated.up);
        let others = others.filter(|&up| Some(up) == asked || (!is_settled && may_be(up)));
        let mut orientations: Vec<_> = others.map(orientation).collect();
        // Detail may hang from a ceiling too, so an unusual axis needs more than that, and doors are the most.
        for other in &mut orientations {
            let shows_more = other.estimate.lifelike > own.estimate.lifelike;
            let has_the_doors = other.measures.narrow_doors && !own.measures.narrow_doors;
            if !is_usual(other.up) {
                other.score += 2.0
                    * UNUSUAL_AXIS
                    * (f64::from(has_the_doors) - f64::from(!shows_more && !has_the_doors));
            }
        }
        orientations.insert(0, own);
        orientations.sort_by(|a, b| b.score.total_cmp(&a.score));
        Some(Self { orientations })
    }

    /// With this axis up, or else the likeliest.
    pub fn with_up(&self, up: Option<Up>) -> &Orientation {
        self.orientations.iter().find(|it| Some(it.up) == up).unwrap_or(&self.orientations[0])
    }

    pub fn suggestion(&self, model: &Model) -> Suggestion {
        let best = self.with_up(None);
        let (scale, up) = (best.scale(), best.up);
        let turned = (up != model.stated.up)
            .then(|| format!("its floors face along {}; ", name_of(&UP_AXES, &up)));
        let unit = match best.estimate.unit {
            _ if scale == model.stated.scale => "as it stands".into(),
            Some(unit) => format!("in {unit}"),
            None => format!("at {scale} m a unit"),
        };
        let why = format!(
            "{}{unit} it is {}",
            turned.unwrap_or_default(),
            priors::reasons(&best.measures, scale)
        );
        Suggestion { scale, up, why, sure: best.estimate.is_sure }
    }

    /// For a level that is opened as the file and the flags have it.
    pub fn warning(&self, level: &Model, request: &Options) -> Option<String> {
        let best = self.with_up(request.up);
        let ratio = (best.scale() / level.scale).max(level.scale / best.scale());
        let wrong_size = ratio > if request.scale.is_some() { FAR_OFF } else { 1.0 };
        let (scale, up) = (best.scale(), name_of(&UP_AXES, &best.up));
        let size = level.bounds.size();
        let across = size.xz().max_element();
        let (looks, flags) = match (wrong_size, best.up != level.up) {
            (false, false) => return None,
            (true, false) => {
                (format!("is {across:.2} m across, which looks wrong"), format!("--scale {scale}"))
            }
            (false, true) => ("seems to lie on its side".into(), format!("--up {up}")),
            (true, true) => (
                format!("seems to lie on its side, and is {across:.2} m across"),
                format!("--scale {scale} --up {up}"),
            ),
        };
        Some(format!("the level {looks}; try {flags}, or --auto"))
    }
}

impl Orientation {
    pub fn scale(&self) -> f64 {
        self.estimate.scale.clamp(*SCALE.start(), *SCALE.end())
    }
}

/// For the formats whose scale is a convention, where only a wild size is worth a word.
pub fn size_warning(level: &Model) -> Option<String> {
    let size = level.bounds.size();
    let across = size.xz().max_element();
    let scale = level.scale * 10_f64.powf((30.0 / size.max_element().max(1e-6)).log10().round());
    (!PLAUSIBLE_SIZE.contains(&across)).then(|| {
        format!("the level is {across:.2} m across; if that is wrong, try --scale {}", scale as f32)
    })
}
