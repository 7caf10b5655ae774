//! Changing a session's body, and putting it somewhere else.

use glam::DVec3;

use super::state::Session;
use crate::app::command::{Relocation, Tuning};
use crate::error::Failure;
use crate::options::Options;
use crate::play::route::Cue;
use crate::settings::{KRUG_W, Mode, Rules, SPACING, Settings};

/// Presses of `-` or `=` in a metre of spacing.
const NUDGES_A_METRE: f64 = 10.0;
/// A body of a new size is drawn for this many seconds.
const BODY_TIME: f64 = 3.0;

impl Session {
    pub fn tune(&mut self, tuning: Tuning) -> Result<(), Failure> {
        let wanted = self.world.wanted();
        let asked = match tuning {
            Tuning::SwitchRules => return self.switch_rules(),
            Tuning::Set(settings) => settings,
            Tuning::Reset => {
                self.solid_spacing = self.defaults.spacing;
                self.defaults
            }
            Tuning::NudgeKrugW(by) => {
                let krug_w = wanted.krug_w.saturating_add_signed(by);
                Settings { krug_w: krug_w.clamp(*KRUG_W.start(), *KRUG_W.end()), ..wanted }
            }
            Tuning::NudgeSpacing(by) => self.nudged(by),
            Tuning::SwitchMode if wanted.mode == Mode::Solid => wanted.in_mode(Mode::Classic),
            Tuning::SwitchMode => Settings { mode: Mode::Solid, ..wanted },
        };
        // A spacing that had to give way to a low body comes back with the body's height.
        let is_new = asked.spacing != wanted.spacing;
        let keeps_own = is_new || asked.mode == Mode::Classic;
        let spacing = if keeps_own { asked.spacing } else { self.solid_spacing };
        let settings = Settings { spacing, ..asked }.fitted();
        self.world.retune(settings)?;
        if is_new && asked.mode == Mode::Solid {
            self.solid_spacing = settings.spacing;
        }
        let size = |body: Settings| (body.width(), body.height, body.step);
        if size(settings) != size(wanted) {
            self.body_shown_for = BODY_TIME;
        }
        if settings != wanted {
            self.stop_recording("a route cannot change its settings");
        }
        Ok(())
    }

    fn nudged(&mut self, by: i32) -> Settings {
        let wanted = self.world.wanted();
        let spacing = ((wanted.spacing * NUDGES_A_METRE).round() + f64::from(by)) / NUDGES_A_METRE;
        if spacing > wanted.max_spacing() && wanted.max_spacing() < *SPACING.end() {
            let notice =
                "Solid mode allows a spacing of height - step at most. M switches to classic mode.";
            self.notices.push(notice.into());
        }
        Settings { spacing, ..wanted }
    }

    fn switch_rules(&mut self) -> Result<(), Failure> {
        let (rules, notice) = match self.world.settings().rules {
            Rules::Walkthrough if self.defaults.player.is_none() => {
                (Rules::Game, "Game rules. This level is for no game, so the body moves as before.")
            }
            Rules::Walkthrough => {
                (Rules::Game, "Game rules: the game's own body, keys and dangers.")
            }
            Rules::Game => {
                (Rules::Walkthrough, "Walkthrough: every door opens, and nothing hurts.")
            }
        };
        let options = Options { rules: Some(rules), ..self.options.clone() };
        let settings =
            self.world.stage.level.settings(&options).map_err(|it| self.options.blame(it))?.0;
        self.world.begin_again(settings)?;
        self.options = options;
        self.defaults = settings;
        self.solid_spacing = settings.spacing;
        self.playback = None;
        self.notices.push(notice.into());
        self.stop_recording("a route cannot change its rules");
        self.cut(self.follower.camera.yaw);
        Ok(())
    }

    pub fn relocate(&mut self, relocation: Relocation) -> Result<(), Failure> {
        self.end_playback()?;
        self.begin_again_if_ended();
        self.replay = None;
        let yaw = match relocation {
            Relocation::To(feet) => return self.land_at(feet, self.follower.camera.yaw),
            Relocation::Near(feet) if self.world.floor_under(feet).is_none() => {
                self.notices.push("This layer has no floor there.".into());
                return Ok(());
            }
            Relocation::Near(feet) => return self.land_at(feet, self.follower.camera.yaw),
            Relocation::ToNextStart if self.world.stage.level.scenario.starts.len() > 1 => {
                return self.go_to_next_start();
            }
            Relocation::ToNextStart | Relocation::ToStart => {
                self.world.return_to_start()?;
                self.world.game.start.yaw
            }
        };
        if relocation == Relocation::ToNextStart {
            self.notices.push("This level has only one start.".into());
        }
        self.start_number = 0;
        self.follower.camera.level_out();
        self.arrive(yaw)
    }

    pub fn toggle_flight(&mut self) -> Result<(), Failure> {
        if self.world.game.flying {
            return self.land_at(self.world.feet(), self.follower.camera.yaw);
        }
        self.end_playback()?;
        self.begin_again_if_ended();
        self.stop_recording("a route cannot fly");
        self.world.game.flying = true;
        Ok(())
    }

    fn go_to_next_start(&mut self) -> Result<(), Failure> {
        let starts = &self.world.stage.level.scenario.starts;
        self.start_number = (self.start_number + 1) % starts.len();
        let start = starts[self.start_number];
        self.notices.push(format!("Start {} of {}", self.start_number + 1, starts.len()));
        self.follower.camera.level_out();
        self.land_at(start.feet, start.yaw)
    }

    fn land_at(&mut self, feet: DVec3, yaw: f64) -> Result<(), Failure> {
        match self.world.drop_at(feet)? {
            true => self.arrive(yaw),
            false => Err(Failure::Other("there is no room to stand near there".into())),
        }
    }

    /// The body has been put somewhere, which a recording must do too.
    fn arrive(&mut self, yaw: f64) -> Result<(), Failure> {
        self.world.game.flying = false;
        self.follower.camera.yaw = yaw;
        Ok(self.take(&Cue::Put(self.world.feet()))?)
    }
}
