//! What a key or the panel can ask for, and doing it.

use std::path::PathBuf;

use glam::DVec3;

use super::loader::Opening;
use super::panel::Lesson;
use super::reach_overlay::ReachOverlay;
use super::replay::Replay;
use super::tour::Tour;
use super::{Failure, Options, Workbench};
use crate::level::{EXTENSIONS, Source, Up};
use crate::settings::{KRUG_W, Mode, SPACING, Settings};

/// One press of `-` or `=`, in metres.
const SPACING_NUDGE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Retune(Settings),
    NudgeKrugW(i32),
    NudgeSpacing(i32),
    SwitchMode,
    ToggleFlight,
    Restart,
    GoTo(DVec3),
    TogglePause,
    Step,
    Tour,
    Replay,
    ToggleReach,
    /// Ends whatever is being shown, and frees the mouse.
    Cancel,
    ToggleOverlay,
    ToggleKeys,
    TogglePanel,
    Browse,
    /// With no path, the café.
    Open(Option<PathBuf>),
    Rescale(f64, Up),
    FullScreen,
    SavePicture,
    Quit,
}

impl Workbench {
    /// Carries out a command, or shows why it is refused. Those that need the window are left to it.
    pub fn obey(&mut self, command: Command) {
        match command {
            Command::ToggleOverlay => self.panel.overlay ^= true,
            Command::ToggleKeys => self.panel.keys ^= true,
            Command::TogglePanel => self.panel.hidden ^= true,
            Command::Browse => self.browse(),
            Command::Open(path) => self.open(path),
            command => {
                self.panel.keys &= command != Command::Cancel;
                if let Err(refusal) = self.obey_in_level(command) {
                    self.panel.notify(format!("Refused: {refusal}"));
                }
            }
        }
    }

    fn obey_in_level(&mut self, command: Command) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let wanted = session.world.wanted();
        match command {
            Command::Retune(settings) => session.world.retune(settings)?,
            Command::NudgeKrugW(by) => {
                let krug_w =
                    wanted.krug_w.saturating_add_signed(by).clamp(*KRUG_W.start(), *KRUG_W.end());
                session.world.retune(Settings { krug_w, ..wanted })?;
            }
            Command::NudgeSpacing(by) => {
                let spacing = ((wanted.spacing / SPACING_NUDGE).round() + f64::from(by))
                    / SPACING_NUDGE.recip().round();
                if spacing > wanted.max_spacing() && wanted.max_spacing() < *SPACING.end() {
                    self.panel.notify("Solid mode allows a spacing of height - step at most. M switches to classic mode.".into());
                }
                session.world.retune(Settings { spacing, ..wanted }.fitted())?;
            }
            Command::SwitchMode if wanted.mode == Mode::Solid => {
                self.solid_spacing = Some(wanted.spacing);
                session.world.retune(wanted.in_mode(Mode::Classic))?;
            }
            Command::SwitchMode => {
                let spacing = self.solid_spacing.unwrap_or(session.defaults.spacing);
                session.world.retune(Settings { spacing, ..wanted }.in_mode(Mode::Solid))?;
            }
            Command::ToggleFlight if !session.world.game.flying => session.world.game.flying = true,
            Command::ToggleFlight => self.go_to(None)?,
            Command::GoTo(feet) => self.go_to(Some(feet))?,
            Command::Restart => {
                session.end_tour()?;
                session.world.game.flying = false;
                session.world.return_to_start()?;
                session.cut(session.world.game.start.yaw);
            }
            Command::TogglePause => session.paused ^= true,
            Command::Step if session.paused => self.records.push(session.step(self.intent)?),
            Command::Tour => {
                let (start, before) = (
                    session.world.stage.level.start.unwrap_or(session.world.game.start),
                    session.tour.take().map_or(wanted, |tour| tour.before),
                );
                (session.world.game.flying, session.paused, session.replay) = (false, false, None);
                (session.tour, self.panel.overlay) =
                    (Some(Tour::new(start.feet, Settings::MESH, before)), true);
            }
            Command::Replay => {
                session.end_tour()?;
                (session.replay, self.panel.lesson) =
                    (Some(Replay::new(&session.world)), Some(Lesson::Stack));
            }
            Command::ToggleReach if session.reach.is_some() => session.reach = None,
            Command::ToggleReach => session.reach = Some(ReachOverlay::new(&session.world)?),
            Command::Cancel => {
                session.replay = None;
                session.end_tour()?;
            }
            Command::Rescale(scale, up) => {
                let source =
                    Source { scale: Some(scale), up: Some(up), ..session.options.source.clone() };
                self.opening = Some(Opening::begin(
                    Options { source, spawn: None, ..session.options.clone() },
                    true,
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops the body at a place, or where it is.
    fn go_to(&mut self, place: Option<DVec3>) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        if !session.world.drop_at(place.unwrap_or(session.world.feet()))? {
            return Err(Failure::Other("there is no room to stand near there".into()));
        }
        session.world.game.flying = false;
        session.cut(session.follower.camera.yaw);
        Ok(())
    }

    /// The flags about the body and the textures carry over to another level; those about its place do not.
    fn open(&mut self, path: Option<PathBuf>) {
        let source =
            Source { path, textures: self.flags.source.textures.clone(), ..Source::default() };
        self.opening =
            Some(Opening::begin(Options { source, spawn: None, ..self.flags.clone() }, false));
    }

    fn browse(&mut self) {
        let extensions: Vec<_> = EXTENSIONS
            .iter()
            .flat_map(|extension| [extension.to_string(), extension.to_uppercase()])
            .collect();
        let dialog = rfd::AsyncFileDialog::new()
            .set_title("Open a level")
            .add_filter("Levels", &extensions)
            .pick_file();
        self.dialog.get_or_insert_with(|| {
            std::thread::spawn(|| pollster::block_on(dialog).map(|file| file.path().to_owned()))
        });
    }
}
