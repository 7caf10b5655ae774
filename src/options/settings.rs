//! From options to the body's settings.

use super::table::Options;
use crate::settings::{KRUG_W, MODES, Player, SPACING, Settings, SettingsError, name_of};

impl Options {
    /// These, and whatever of `now` differs from the settings that they led to.
    pub fn tuned(&self, opened: &Settings, now: &Settings) -> Self {
        fn changed<T: PartialEq>(opened: T, now: T) -> Option<T> {
            (now != opened).then_some(now)
        }
        let changes = Self {
            mode: changed(opened.mode, now.mode),
            krug_w: changed(opened.krug_w, now.krug_w),
            cell: changed(opened.cell, now.cell),
            spacing: changed(opened.spacing, now.spacing),
            height: changed(opened.height, now.height),
            step: changed(opened.step, now.step),
            slope: changed(opened.slope, now.slope),
            edges: changed(opened.edges, now.edges),
            rules: changed(opened.rules, now.rules),
            ..Self::default()
        };
        changes.or(self)
    }

    /// The settings that result, from `preset` unless they name another, and a warning if a spacing that was asked for had to change.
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
            mode: self.mode.unwrap_or(preset.mode),
            krug_w: self.krug_w.or(for_cell).unwrap_or(preset.krug_w),
            cell: self.cell.unwrap_or(preset.cell),
            spacing: self.spacing.unwrap_or(preset.spacing),
            height: self.height.unwrap_or(preset.height),
            step: self.step.unwrap_or(preset.step),
            slope: self.slope.unwrap_or(preset.slope),
            edges: self.edges.unwrap_or(preset.edges),
            walk: preset.walk.min(self.run_speed.unwrap_or(f64::MAX)),
            run: self.run_speed.unwrap_or(preset.run),
            jump: self.jump_speed.unwrap_or(preset.jump),
            gravity: self.gravity.unwrap_or(preset.gravity),
            ..preset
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
