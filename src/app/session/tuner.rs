//! Turns the changes asked for by the panel and the keys into settings.

use crate::app::command::Tuning;
use crate::settings::{KRUG_W, Mode, Settings};
use crate::stream::{World, WorldError};

/// This many presses of `-` or `=` change the spacing by a metre.
const NUDGES_A_METRE: f64 = 10.0;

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
        // A spacing that had to be reduced comes back as soon as the mode and the body allow it.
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
