//! From options to the body's settings.

use super::table::{Affects, Options};
use crate::settings::{KRUG_W, MODES, Player, SPACING, Settings, SettingsError, name_of};

impl Options {
    /// These options with another preset, and with none that would change its size or its speeds.
    #[must_use]
    pub fn with_body(&self, preset: Option<Settings>) -> Self {
        let Self { rules, mode, edges, gravity, .. } = *self;
        Self { preset, rules, mode, edges, gravity, ..self.only(|it| it != Affects::Body) }
    }

    /// The settings that result, beginning from `preset` unless the options name another. They come
    /// with a warning if a spacing that was asked for had to change.
    pub fn settings(
        &self,
        preset: Settings,
        player: Option<Player>,
    ) -> Result<(Settings, Option<String>), SettingsError> {
        let rules = self.rules.unwrap_or_default();
        let preset = Settings { rules, player, ..self.preset.unwrap_or(preset) };
        let preset = preset.game().map_or(preset, |player| preset.played_by(player));
        // The box keeps its width, so a cell size asks for the KRUG_W that comes nearest to it.
        let for_cell = preset.box_cell().zip(self.cell).map(|(own, asked)| {
            ((f64::from(preset.krug_w) * own / asked).round() as u32)
                .clamp(*KRUG_W.start(), *KRUG_W.end())
        });
        let settings = Settings {
            krug_w: self.krug_w.or(for_cell).unwrap_or(preset.krug_w),
            walk: preset.walk.min(self.run_speed.unwrap_or(f64::MAX)),
            ..self.applied_to(preset)
        };
        // A wheelchair or a robot keeps its width when only the cell is asked for.
        let keeps_width = preset.is_wheeled() && self.krug_w.is_none();
        let width = self.width.or(keeps_width.then(|| preset.width()));
        let settings = match width {
            Some(_) if settings.game().is_some() => {
                return Err(SettingsError::new("under game rules the width is the game's own"));
            }
            Some(width) => settings.with_width(width, self.krug_w, self.cell),
            None => settings,
        }
        .fitted();
        settings.check()?;
        let warning = self.spacing.filter(|&asked| asked != settings.spacing).map(|asked| {
            let least = SPACING.start();
            let most = Settings { spacing: f64::MAX, ..settings }.fitted().spacing;
            let mode = name_of(&MODES, &settings.mode);
            format!(
                "spacing {asked} m is clamped to {} m: {mode} mode allows {least} to {most} m",
                settings.spacing
            )
        });
        Ok((settings, warning))
    }
}
