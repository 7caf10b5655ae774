//! The parts of a session that keep their own state.

use glam::DVec3;

use crate::app::command::Tuning;
use crate::app::pointing::Pointing;
use crate::app::reach_overlay::ReachOverlay;
use crate::app::replay::CaptureReplay;
use crate::app::view::entities::Switches;
use crate::settings::{KRUG_W, Mode, Settings};
use crate::stream::{World, WorldError};
use crate::walk::TICK;

/// Presses of `-` or `=` in a metre of spacing.
const NUDGES_A_METRE: f64 = 10.0;

/// Turns the panel's and the keys' changes into settings.
pub struct Tuner {
    /// The settings that the options lead to.
    pub defaults: Settings,
    /// The spacing that was last chosen, which the mode or a low body may not allow.
    pub(super) spacing: f64,
}

impl Tuner {
    pub(super) fn new(defaults: Settings) -> Self {
        Self { defaults, spacing: defaults.spacing }
    }

    /// Returns what there is to tell the person.
    pub(super) fn apply(
        &mut self,
        tuning: Tuning,
        world: &mut World,
    ) -> Result<Vec<String>, WorldError> {
        let wanted = world.wanted();
        let asked = match tuning {
            Tuning::Set(settings) => settings,
            Tuning::Reset => {
                self.spacing = self.defaults.spacing;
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
            Tuning::SwitchMode => {
                let mode = if wanted.mode == Mode::Solid { Mode::Classic } else { Mode::Solid };
                Settings { mode, ..wanted }
            }
        };
        // A spacing that had to give way comes back as soon as the mode and the body allow it.
        let is_new = asked.spacing != wanted.spacing;
        let chosen = if is_new { asked.spacing } else { self.spacing };
        let settings = Settings { spacing: chosen, ..asked }.fitted();
        world.retune(settings)?;
        if is_new {
            self.spacing = settings.spacing;
        }
        let mut notices = Vec::new();
        if settings.mode != wanted.mode {
            notices.push(mode_notice(settings.mode).into());
        }
        let is_clamped = settings.mode == Mode::Solid && settings.spacing < chosen;
        if is_clamped && (is_new || settings.spacing != wanted.spacing) {
            notices.push(format!(
                "The spacing is held at {:.2} m, so that a layer still cuts through the body.",
                settings.spacing
            ));
        }
        Ok(notices)
    }
}

pub(super) fn mode_notice(mode: Mode) -> &'static str {
    match mode {
        Mode::Solid => "Solid mode: it jumps and falls, and never goes through a wall.",
        Mode::Classic => "Classic mode: the original method. It cannot jump, fall or crouch.",
    }
}

/// Where real time stands between two ticks.
pub struct Clock {
    pub paused: bool,
    /// The seconds that no tick has accounted for yet, and where the feet were a tick ago.
    pub(super) lag: f64,
    pub(super) last_feet: DVec3,
    /// The seconds from the last frame to the start of the last tick.
    pub(super) undrawn: f64,
}

impl Clock {
    pub(super) fn new(feet: DVec3) -> Self {
        Self { paused: false, lag: 0.0, last_feet: feet, undrawn: 0.0 }
    }

    /// Where the body is drawn, which is part of the way through its last tick.
    pub fn feet(&self, world: &World) -> DVec3 {
        self.last_feet.lerp(world.feet(), self.lag / TICK)
    }

    /// The seconds of the game that have passed since this was last called.
    pub(super) fn take_undrawn(&mut self) -> f64 {
        (std::mem::replace(&mut self.undrawn, -self.lag) + self.lag).max(0.0)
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
