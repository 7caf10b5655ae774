//! What the workbench holds, and one frame of it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::pace::Pace;
use crate::app::command::Command;
use crate::app::launch::Launch;
use crate::app::loader::{Opening, Watch};
use crate::app::messages::Topic;
use crate::app::panel::Panel;
use crate::app::preferences::OptionsFile;
use crate::app::session::Session;
use crate::app::trace::WindowTick;
use crate::error::Failure;
use crate::gl;
use crate::gl::{Gl, Target};
use crate::options::Options;
use crate::render::{Quality, Renderer};
use crate::stream::SharedCapture;
use crate::walk::steering::Intent;

/// The preferences are written no more often than this, however long a slider is dragged.
const SAVE_INTERVAL: Duration = Duration::from_millis(300);

pub struct Workbench {
    pub session: Option<Session>,
    pub panel: Panel,
    /// The ticks since the trace was last written.
    pub ticks: Vec<WindowTick>,
    /// The command line's, as far as they concern the open level.
    pub(super) flags: Options,
    pub(super) opening: Option<Opening>,
    pub(super) capture: SharedCapture,
    pub(super) intent: Intent,
    /// Where to record the first level's walk, and the other files that are being written.
    pub(super) record: Option<PathBuf>,
    pub(super) trace: Option<PathBuf>,
    pub(super) gl: Gl,
    pub(super) watch: Watch,
    pub(super) pace: Pace,
    /// The seconds that the last frame took.
    pub(super) seconds: f64,
    renderer: Renderer,
    store: Option<OptionsFile>,
    saved_at: Instant,
}

impl Workbench {
    pub fn new(gl: &Gl, launch: Launch) -> Result<Self, Failure> {
        let mut panel = Panel::default();
        panel.renderer = gl::renderer_name(gl);
        let mut store = launch.preferences.map(|path| {
            let (store, warning) = OptionsFile::open(path);
            warning.inspect(|warning| _ = panel.messages.warning(Topic::Preferences, warning));
            panel.preferences = store.saved.clone();
            store
        });
        // Flags are for this run: they are no change to be saved.
        for preferences in
            store.iter_mut().map(|store| &mut store.saved).chain([&mut panel.preferences])
        {
            preferences.view = launch.person.unwrap_or(preferences.view);
            preferences.fov = launch.field_of_view.or(preferences.fov);
        }
        let mut bench = Self {
            session: None,
            panel,
            ticks: Vec::new(),
            flags: launch.options.clone(),
            opening: None,
            capture: SharedCapture::new(gl)?,
            intent: Intent::default(),
            record: launch.record,
            trace: launch.trace,
            gl: gl.clone(),
            watch: Watch::new(None),
            pace: Pace::new(if gl::is_software(gl) { Quality::Medium } else { Quality::High }),
            seconds: 0.0,
            renderer: Renderer::new(gl)?,
            store,
            saved_at: Instant::now(),
        };
        match launch.route {
            Some(route) => bench.play(route)?,
            None => bench.visit(launch.options),
        }
        Ok(bench)
    }

    /// Moves on by one frame of `seconds`. It fails only if the very first level does.
    pub fn advance(&mut self, intent: Intent, seconds: f64) -> Result<(), Failure> {
        self.intent = intent;
        self.seconds = seconds;
        let is_busy = self.opening.is_some() || self.session.as_ref().is_none_or(Session::is_busy);
        self.pace.note(seconds, is_busy);
        if let Err(failure) = self.keep_opening() {
            self.opening = None;
            if self.session.is_none() {
                return Err(failure);
            }
            self.report_unopened(&failure);
        }
        if let Err(failure) = self.run_session() {
            self.panel.messages.alert(Topic::Refusal, format_args!("Refused: {failure}"));
        }
        self.keep_recording();
        let notices = self.session.iter_mut().flat_map(|session| session.notices.drain(..));
        match Vec::from_iter(notices).join("\n") {
            notice if notice.is_empty() => {}
            notice => self.panel.messages.notify(notice),
        }
        if self.saved_at.elapsed() > SAVE_INTERVAL {
            self.save_preferences();
        }
        Ok(())
    }

    /// Draws the scene over the whole of `onto`, or of the window.
    pub fn draw(
        &mut self,
        onto: Option<&Target>,
        size: UVec2,
        pixels_per_point: f32,
    ) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let preferences = &self.panel.preferences;
        session.picture.grid = preferences.grid;
        session.switches = preferences.show;
        let mut frame = session.frame(size, self.seconds, self.panel.overlay);
        frame.lit = preferences.lit;
        frame.covered = (self.panel.width() * pixels_per_point / size.x as f32).min(1.0);
        let quality = preferences.quality.unwrap_or(self.pace.quality);
        Ok(self.renderer.draw(&mut session.picture, &frame, quality, onto, size)?)
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) -> Vec<Command> {
        self.panel.frame_time = self.pace.frame_time;
        self.panel.show(ui, self.session.as_mut(), self.opening.as_ref())
    }

    pub fn title(&self) -> String {
        let heading = self.session.as_ref().map(|session| session.world.stage.level.heading());
        heading.map_or("zwalk".into(), |heading| format!("{heading} - zwalk"))
    }

    pub fn save_preferences(&mut self) {
        self.saved_at = Instant::now();
        if let Some(Err(failure)) =
            self.store.as_mut().map(|store| store.save(&self.panel.preferences))
        {
            let warning = format_args!("the options could not be saved: {failure}");
            self.panel.messages.warning(Topic::Preferences, warning);
        }
    }

    fn run_session(&mut self) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.follower.camera.person = self.panel.preferences.view;
        session.follower.camera.lens.field_of_view = self.panel.preferences.fov;
        session.take_light()?;
        let deadline = self.pace.deadline(session.world.recapture().is_some());
        // Tiles ahead of the body are of no use to a level that is about to be replaced.
        let worked = if self.opening.is_some() { Ok(false) } else { session.world.work(deadline) };
        session.advance(self.intent, self.seconds, &mut self.ticks)?;
        worked?;
        self.pace.note_view(session.view, self.seconds);
        // Frames that the processor draws leave a check almost no time.
        let lull = self.pace.lull().filter(|_| gl::is_software(&self.gl));
        session.keep_checking(
            lull.unwrap_or(self.pace.deadline(false)),
            lull.unwrap_or(Instant::now()),
        )?;
        let Session { reach, world, .. } = session;
        let flooded = reach.as_mut().map(|reach| reach.work(world, self.pace.deadline(true)));
        Ok(flooded.unwrap_or(Ok(())).inspect_err(|_| *reach = None)?)
    }

    fn keep_recording(&mut self) {
        let Some(session) = &mut self.session else { return };
        if let Some(Err(failure)) = session.recording.as_mut().map(|recording| recording.flush()) {
            session.recording = None;
            self.panel
                .messages
                .error(Topic::Output, format_args!("{failure}; the recording has ended"));
        }
    }
}
