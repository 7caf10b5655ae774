//! One barrier, and the words for it.

use glam::DVec3;

use crate::geometry::Pose;
use crate::level::units::rounded;

/// In metres: a size that is this much past its limit is rounding.
pub(super) const ROUNDING: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BarrierKind {
    Narrow,
    Step,
    Drop,
    Headroom,
    Slope,
}

impl BarrierKind {
    /// Its name on a label, and in a sentence.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Narrow => ("opening", "an opening"),
            Self::Step => ("step", "a step"),
            Self::Drop => ("drop", "a drop"),
            Self::Headroom => ("headroom", "headroom"),
            Self::Slope => ("slope", "a slope"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub kind: BarrierKind,
    /// On the floor.
    pub pos: DVec3,
    /// In metres, or in degrees for a slope. A drop with no floor under it is infinite.
    pub size: f64,
    pub limit: f64,
    /// The size is past the limit by more than the level's noise could explain.
    pub is_sure: bool,
    /// A person's floor that lies behind it, in square metres.
    pub behind: f64,
    /// The body gets to it from the start. The others lie behind such a one.
    pub is_first: bool,
    /// Where the body stands before it, facing it.
    pub before: Pose,
}

impl Barrier {
    /// The factor by which it misses the body's limit.
    pub(super) fn excess(&self) -> f64 {
        match self.kind {
            BarrierKind::Narrow | BarrierKind::Headroom => self.limit / self.size,
            _ => (self.size + ROUNDING) / (self.limit + 2.0 * ROUNDING),
        }
    }

    pub(super) fn is_ledge(&self) -> bool {
        matches!(self.kind, BarrierKind::Step | BarrierKind::Drop)
    }

    /// Whether its size is beyond the limit. If not, the fit is too close for the layers' cells.
    pub fn is_past_limit(&self) -> bool {
        self.excess() > 1.001
    }

    /// Its size and its limit, as they are written, and their unit.
    fn figures(&self) -> (String, String, &'static str) {
        let (factor, decimals, unit) = match self.kind {
            BarrierKind::Slope => (1.0, 1, "°"),
            _ => (100.0, 1, " cm"),
        };
        let write =
            |value: f64| rounded(value * factor, if value * factor < 100.0 { decimals } else { 0 });
        (write(self.size), write(self.limit), unit)
    }

    /// What it is in a word, and its size, as in "step 3.5 cm".
    pub fn label(&self) -> String {
        let ((size, _, unit), (word, _)) = (self.figures(), self.kind.words());
        if self.size.is_finite() { format!("{word} {size}{unit}") } else { "gap".into() }
    }

    /// A sentence on it, which says where it is if `place` is given.
    pub fn describe(&self, place: Option<String>) -> String {
        let (size, limit, unit) = self.figures();
        let what = match self.size.is_finite() {
            true => format!("{} of {size}{unit}", self.kind.words().1),
            false => "a gap in the floor".into(),
        };
        let why = match self.kind {
            _ if self.size.is_infinite() => "with nothing under it".into(),
            _ if !self.is_sure => format!("too close to {limit} to be sure"),
            BarrierKind::Narrow | BarrierKind::Headroom => format!("where {limit} is needed"),
            _ => format!("where {limit} is the limit"),
        };
        let place = place.map_or(String::new(), |place| format!(" at ({place})"));
        let further = if self.is_first { "" } else { " (behind another barrier)" };
        format!("{what}{place}, {why}: {} m² lie behind it{further}", square_metres(self.behind))
    }
}

/// An area as it is written for people.
pub fn square_metres(area: f64) -> String {
    rounded(area, i32::from(area < 10.0))
}
