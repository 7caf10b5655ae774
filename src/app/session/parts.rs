//! The parts of a session that keep their own state.

use glam::DVec3;

use crate::app::command::Tuning;
use crate::app::pointing::Pointing;
use crate::app::reach_overlay::ReachOverlay;
use crate::app::replay::CaptureReplay;
use crate::app::view::entities::Switches;
use crate::settings::{KRUG_W, Mode, SPACING, Settings};
use crate::stream::{World, WorldError};
use crate::walk::TICK;

/// Presses of `-` or `=` in a metre of spacing.
const NUDGES_A_METRE: f64 = 10.0;

/// Turns the panel's and the keys' changes into settings.
pub struct Tuner {
    /// The settings that the options lead to.
    pub defaults: Settings,
    /// The spacing that was last asked for in solid mode, which a low body may not allow.
    pub(super) solid_spacing: f64,
}

impl Tuner {
    pub(super) fn new(defaults: Settings) -> Self {
        Self { defaults, solid_spacing: defaults.spacing }
    }

    /// May come with a notice.
    pub(super) fn apply(
        &mut self,
        tuning: Tuning,
        world: &mut World,
    ) -> Result<Option<String>, WorldError> {
        let wanted = world.wanted();
        let asked = match tuning {
            Tuning::Set(settings) => settings,
            Tuning::Reset => {
                self.solid_spacing = self.defaults.spacing;
                self.defaults
            }
            Tuning::NudgeKrugW(by) => {
                let krug_w = wanted.krug_w.saturating_add_signed(by);
                Settings { krug_w: krug_w.clamp(*KRUG_W.start(), *KRUG_W.end()), ..wanted }
            }
            Tuning::NudgeSpacing(by) => {
                let nudges = (wanted.spacing * NUDGES_A_METRE).round() + f64::from(by);
                Settings { spacing: nudges / NUDGES_A_METRE, ..wanted }
            }
            Tuning::SwitchMode if wanted.mode == Mode::Solid => wanted.in_mode(Mode::Classic),
            Tuning::SwitchMode => Settings { mode: Mode::Solid, ..wanted },
        };
        // A spacing that had to give way to a low body comes back with the body's height.
        let is_new = asked.spacing != wanted.spacing;
        let keeps_own = is_new || asked.mode == Mode::Classic;
        let spacing = if keeps_own { asked.spacing } else { self.solid_spacing };
        let settings = Settings { spacing, ..asked }.fitted();
        world.retune(settings)?;
        if is_new && asked.mode == Mode::Solid {
            self.solid_spacing = settings.spacing;
        }
        let most = asked.max_spacing();
        Ok((is_new && asked.spacing > most && most < *SPACING.end()).then(|| {
            format!("Layers can be {most:.2} m apart at most, so that one cuts through the body.")
        }))
    }
}

/// Where real time stands between two ticks.
pub struct Clock {
    pub paused: bool,
    /// The seconds that no tick has accounted for yet, and where the feet were a tick ago.
    pub(super) lag: f64,
    pub(super) last_feet: DVec3,
}

impl Clock {
    pub(super) fn new(feet: DVec3) -> Self {
        Self { paused: false, lag: 0.0, last_feet: feet }
    }

    /// Over the ground, in m/s.
    pub fn speed(&self, world: &World) -> f64 {
        let moved = (world.feet() - self.last_feet).with_y(0.0).length();
        if world.game.has_ended() { 0.0 } else { moved / TICK }
    }
}

/// What an author or a learner has switched on.
#[derive(Default)]
pub struct Tools {
    pub pointing: Pointing,
    pub switches: Switches,
    pub reach: Option<ReachOverlay>,
    pub replay: Option<CaptureReplay>,
    pub holds_doors_open: bool,
}

impl Tools {
    /// The same tools, begun afresh in a level that was read again.
    pub(super) fn carried_to(&self, world: &World) -> Result<Self, WorldError> {
        let reach = self.reach.as_ref().map(|_| ReachOverlay::new(world)).transpose()?;
        let mut tools = Self { reach, holds_doors_open: self.holds_doors_open, ..Self::default() };
        tools.pointing.is_on = self.pointing.is_on;
        Ok(tools)
    }
}
