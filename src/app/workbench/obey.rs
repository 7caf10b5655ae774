//! Carrying out commands.

use super::state::Workbench;
use crate::app::command::Command;
use crate::app::launch::RouteFile;
use crate::app::messages::Topic;
use crate::app::reach_overlay::ReachOverlay;
use crate::app::recording::Recording;
use crate::app::replay::Replay;
use crate::app::session::Session;
use crate::app::{output, tour};
use crate::error::Failure;
use crate::play::route::Cue;
use crate::render::camera::Person;
use crate::render::diagrams::Lesson;

impl Workbench {
    /// Carries out a command, or shows why it is refused. Those that need the window are left to it.
    pub fn obey(&mut self, command: Command) {
        let panel = &mut self.panel;
        match command {
            Command::ToggleOverlay => panel.overlay ^= true,
            Command::ToggleKeys => panel.keys ^= true,
            Command::TogglePanel => panel.hidden ^= true,
            Command::SwitchView if panel.preferences.view == Person::First => {
                panel.preferences.view = Person::Third
            }
            Command::SwitchView => panel.preferences.view = Person::First,
            Command::Browse => panel.browse(self.flags.path.as_deref()),
            Command::Open(path) => self.open(path),
            Command::Adjust(adjustment) => self.adjust(&adjustment),
            Command::PassPointed => self.pass_pointed(),
            Command::Cancel if panel.keys => panel.keys = false,
            command => match self.obey_in_level(command) {
                Ok(()) => self.panel.messages.dismiss(Topic::Refusal),
                Err(refusal) => {
                    self.panel.messages.alert(Topic::Refusal, format_args!("Refused: {refusal}"));
                }
            },
        }
    }

    fn obey_in_level(&mut self, command: Command) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        match command {
            Command::Tune(tuning) => session.tune(tuning)?,
            Command::Move(relocation) => session.relocate(relocation)?,
            Command::ToggleFlight => session.toggle_flight()?,
            Command::ToggleDoors => {
                session.stop_recording("a route cannot hold doors open");
                session.holds_doors_open ^= true;
            }
            Command::ToggleCrowd => session.gathering.toggle(),
            Command::Crowd(size) => session.gathering.resize(size),
            Command::TogglePause => session.paused ^= true,
            Command::Step if session.paused => self.ticks.extend(session.step(self.intent)?),
            Command::Tour => {
                begin_tour(session);
                self.panel.overlay = true;
            }
            Command::Replay => {
                session.end_playback()?;
                session.replay = Some(Replay::new(&session.world));
                self.panel.lesson = Some(Lesson::Stack);
            }
            Command::ToggleReach if session.reach.is_some() => session.reach = None,
            Command::ToggleReach => session.reach = Some(ReachOverlay::new(&session.world)?),
            Command::ToggleCheck if session.checkup.is_some() => session.checkup = None,
            Command::ToggleCheck => session.begin_check()?,
            Command::Watch(finding) => session.watch(finding)?,
            Command::ToggleRecording => toggle_recording(session)?,
            Command::TogglePointing => {
                session.pointing.is_on ^= true;
                session.pointing.marks.clear();
            }
            Command::Fire => session.fire()?,
            Command::Mark => session.mark(),
            Command::Cancel if session.replay.is_some() => session.replay = None,
            Command::Cancel if session.playback.is_some() => session.end_playback()?,
            Command::Cancel if session.pointing.is_on => self.obey(Command::TogglePointing),
            Command::Cancel => self.panel.messages.alerts.clear(),
            _ => {}
        }
        Ok(())
    }
}

fn begin_tour(session: &mut Session) {
    let start = session.world.stage.level.start.unwrap_or(session.world.game.start);
    session.stop_recording("the tour changes the settings");
    session.playback = Some(tour::guided(start.feet, session.own_settings()));
    session.world.game.flying = false;
    session.paused = false;
    session.replay = None;
}

/// A route begins with the level, so doors and lifts go back; the body stays where it stands.
fn toggle_recording(session: &mut Session) -> Result<(), Failure> {
    if let Some(mut recording) = session.recording.take() {
        recording.flush()?;
        session.notices.push(format!("Saved {}", recording.path.display()));
        return Ok(());
    }
    let (feet, yaw) = (session.world.feet(), session.follower.camera.yaw);
    let options = session.tuned_options();
    session.begin_as(&options)?;
    session.recording =
        Some(Recording::create(&output::unused_name(RouteFile::EXTENSION), &options)?);
    if feet != session.world.feet() && session.world.drop_at(feet)? {
        session.take(&Cue::Put(session.world.feet()))?;
    }
    session.cut(yaw);
    Ok(())
}
