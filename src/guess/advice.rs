//! The scale and up axis that a scene's shapes speak for, and the warnings that name them.

use glam::Vec3Swizzles;

use super::measures::Measures;
use super::request::{AutoRequest, Suggestion};
use super::sight::Sight;
use super::weigh;
use super::weigh::{Claim, Verdict};
use crate::formats::Format;
use crate::formats::Model;
use crate::geometry::{Bounds, TriangleIndex, UP_AXES, Up};
use crate::settings::name_of;

/// A level narrower or wider than this, in metres, was probably not modelled at the scale in use.
const PLAUSIBLE_SIZE: std::ops::Range<f64> = 2.5..1500.0;
/// A scale that was asked for is questioned only if it is this many times off.
const FAR_OFF: f64 = 4.0;

/// What the scene is like with one axis up.
pub struct Stance {
    pub up: Up,
    measures: Measures,
    verdict: Verdict,
}

pub struct Advice {
    /// The likelier first.
    stances: [Stance; 2],
}

impl Advice {
    /// `index` and `heart` are of the level as it has been placed.
    pub fn on(level: &Model, index: &TriangleIndex, heart: Bounds, request: AutoRequest) -> Self {
        // How often the format's scale is right, and how much must speak against its up axis.
        let (faith, doubt) = match level.format {
            Format::Gltf | Format::Fbx => (0.7, 1.0),
            Format::Obj => (0.5, 0.95),
            _ => (0.25, 0.1),
        };

        let size = level.bounds.size().max_element() / level.scale;
        let claim = Claim { scale: request.stated.0, faith, size };
        let stance = |up: Up| {
            let sight =
                Sight::new(index, up.turn() * level.up.turn().transpose(), level.scale.recip());
            let measures = Measures::of(&sight, sight.place_bounds(heart));
            Stance { up, verdict: weigh::scale(&measures, claim), measures }
        };
        let other = if request.stated.1 == Up::Y { Up::Z } else { Up::Y };
        let (own, other) = rayon::join(|| stance(request.stated.1), || stance(other));
        let uprightness = |stance: &Stance| {
            let whole =
                (stance.up.turn() * level.up.turn().transpose() * level.bounds.size()).abs();
            weigh::uprightness(&stance.measures, &stance.verdict, whole)
        };
        let lies_on_its_side = uprightness(&other) > uprightness(&own) + doubt;
        Self { stances: if lies_on_its_side { [other, own] } else { [own, other] } }
    }

    /// With this axis up, or else the likelier.
    pub fn stance(&self, up: Option<Up>) -> &Stance {
        &self.stances[usize::from(up.is_some_and(|up| up != self.stances[0].up))]
    }

    pub fn suggestion(&self, (stated_scale, stated_up): (f64, Up)) -> Suggestion {
        let stance = self.stance(None);
        let (scale, up) = (stance.scale(), stance.up);
        let turned = (up != stated_up)
            .then(|| format!("its floors face along {}; ", name_of(&UP_AXES, &up)));
        let unit = match stance.verdict.unit {
            _ if scale == stated_scale => "as it stands".into(),
            Some(unit) => format!("in {unit}"),
            None => format!("at {scale} m a unit"),
        };
        let reasons = weigh::reasons(&stance.measures, scale);
        Suggestion {
            scale,
            up,
            why: format!("{}{unit} it is {reasons}", turned.unwrap_or_default()),
        }
    }

    /// For a level that is opened as the file and the flags have it.
    pub fn warning(&self, level: &Model, request: AutoRequest) -> Option<String> {
        let stance = self.stance(request.up);
        let ratio = (stance.scale() / level.scale).max(level.scale / stance.scale());
        let wrong_size = ratio > if request.scale.is_some() { FAR_OFF } else { 1.0 };
        let (scale, up) = (stance.scale(), name_of(&UP_AXES, &stance.up));
        let size = level.bounds.size();
        let across = size.xz().max_element();
        let (looks, flags) = match (wrong_size, stance.up != level.up) {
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

impl Stance {
    pub fn scale(&self) -> f64 {
        self.verdict.scale.clamp(*crate::options::SCALE.start(), *crate::options::SCALE.end())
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
