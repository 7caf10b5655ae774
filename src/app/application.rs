//! Everything that the window shows and does, without the window itself.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::camera::Person;
use super::command::{Adjustment, Command, WindowRequest};
use super::diagrams::Lesson;
use super::drawing::{Drawing, Window};
use super::launch::{Launch, RouteFile};
use super::levels::{self, Levels};
use super::loader::{Occasion, Opening};
use super::messages::Topic;
use super::output;
use super::pace::Pace;
use super::panel::{LevelKind, Panel, export_advice};
use super::playback::Playback;
use super::preferences::OptionsFile;
use super::reach_overlay::ReachOverlay;
use super::recording::Recording;
use super::replay::CaptureReplay;
use super::session::Session;
use super::trace::WindowTick;
use crate::error::Failure;
use crate::gl::{self, Gl, Target};
use crate::render::Quality;
use crate::walk::steering::Intent;

/// The preferences are written no more often than this, however long a slider is dragged.
const SAVE_INTERVAL: Duration = Duration::from_millis(300);

/// The state that is kept from one level to the next.
pub struct App {
    pub session: Option<Session>,
    pub panel: Panel,
    /// The ticks since the trace was last written.
    pub ticks: Vec<WindowTick>,
    /// Requests that only the window can carry out. The window empties this list.
    pub requests: Vec<WindowRequest>,
    levels: Levels,
    pub pace: Pace,
    /// The camera that `--view` asks for.
    asked_view: Option<Person>,
    /// See [`Launch::keeps_open`].
    keeps_open: bool,
    /// The keys of the last frame, and the seconds that it took.
    intent: Intent,
    seconds: f64,
    /// Where to record the first level's walk, and where the trace goes.
    record: Option<PathBuf>,
    trace: Option<PathBuf>,
    gl: Gl,
    drawing: Drawing,
    store: Option<OptionsFile>,
    saved_at: Instant,
}

impl App {
    pub fn new(gl: &Gl, launch: Launch) -> Result<Self, Failure> {
        let mut panel = Panel::default();
        panel.renderer = gl::renderer_name(gl);
        let mut store = launch.preferences.map(|path| {
            let (store, warning) = OptionsFile::open(path);
            warning.inspect(|warning| _ = panel.messages.warning(Topic::Preferences, warning));
            panel.preferences = store.saved.clone();
            store
        });
        // Flags apply to this run only. They go into the saved copy too, so that they do not look like a
        // change to save.
        for preferences in
            store.iter_mut().map(|store| &mut store.saved).chain([&mut panel.preferences])
        {
            preferences.view = launch.person.unwrap_or(preferences.view);
            preferences.fov = launch.field_of_view.or(preferences.fov);
        }
        let mut app = Self {
            session: None,
            panel,
            ticks: Vec::new(),
            requests: Vec::new(),
            levels: Levels::new(gl, launch.options.clone())?,
            asked_view: launch.person,
            keeps_open: launch.keeps_open,
            intent: Intent::default(),
            record: launch.record,
            trace: launch.trace,
            gl: gl.clone(),
            pace: Pace::new(if gl::is_software(gl) { Quality::Medium } else { Quality::High }),
            seconds: 0.0,
            drawing: Drawing::new(gl)?,
            store,
            saved_at: Instant::now(),
        };
        if launch.present {
            app.handle(Command::TogglePresenting);
        }
        match launch.route {
            Some(route) => app.play(route)?,
            None => app.levels.visit(launch.options, &app.panel.preferences),
        }
        Ok(app)
    }

    /// Moves on by one frame of `seconds`. It fails only if the very first level does.
    pub fn advance(&mut self, intent: Intent, seconds: f64) -> Result<(), Failure> {
        let always_runs = self.panel.preferences.always_run && self.panel.kind == LevelKind::Map;
        // The body stands still while the place is shown at a size that its layers do not have.
        let keys = Intent { run: intent.run != always_runs, ..intent };
        self.intent = if self.trial_scale().is_some() { Intent::default() } else { keys };
        self.seconds = seconds;
        self.panel.hint_age += seconds;
        let is_busy =
            self.levels.opening.is_some() || self.session.as_ref().is_none_or(Session::is_busy);
        self.pace.note(seconds, is_busy);
        let before = self.visible_state();
        if let Err(failure) = self.keep_opening() {
            self.report_opening(failure)?;
        }
        if let Err(failure) = self.run_session() {
            self.panel.messages.alert(Topic::Refusal, format_args!("Refused: {failure}"));
        }
        if let Some(Err(failure)) = self.session.as_mut().map(|it| it.routes.flush_recording()) {
            self.panel
                .messages
                .error(Topic::Output, format_args!("{failure}; the recording has ended"));
        }
        let notices = self.session.iter_mut().flat_map(|session| session.notices.drain(..));
        match Vec::from_iter(notices).join("\n") {
            notice if notice.is_empty() => {}
            notice => self.panel.messages.notify(notice),
        }
        let is_lively =
            self.session.as_ref().is_some_and(Session::is_lively) || self.panel.is_lively();
        if self.levels.opening.is_some()
            || is_lively
            || intent != Intent::default()
            || before != self.visible_state()
        {
            self.pace.stir();
        }
        if self.saved_at.elapsed() > SAVE_INTERVAL {
            self.save_preferences();
        }
        Ok(())
    }

    /// Draws the scene over the whole of `onto`, or of the window, unless it is on the overlay's card.
    pub fn draw(
        &mut self,
        onto: Option<&Target>,
        size: UVec2,
        pixels_per_point: f32,
    ) -> Result<(), Failure> {
        let trial_scale = self.trial_scale();
        let Some(session) = &mut self.session else { return Ok(()) };
        session.trial_scale = trial_scale;
        let quality = self.panel.preferences.quality.unwrap_or(self.pace.quality);
        let window = Window { onto, size, pixels_per_point };
        Ok(self.drawing.draw(session, &self.panel, self.seconds, quality, window)?)
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) -> Vec<Command> {
        self.panel.frame_time = self.pace.frame_time;
        let commands = self.panel.show(ui, self.session.as_mut(), self.levels.opening.as_ref());
        self.drawing.paint_inset(ui.ctx(), &self.panel);
        commands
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

    /// The scale that is being dragged to, or that the level is being placed at after a drag.
    fn trial_scale(&self) -> Option<f64> {
        self.panel.fit.dragged.or_else(|| self.levels.opening.as_ref()?.new_scale())
    }

    /// A value that changes whenever the body, a mover, the layers or the alerts do, so that a new frame
    /// is needed.
    fn visible_state(&self) -> impl PartialEq + use<> {
        let world = self.session.as_ref().map(|session| &session.world);
        let of_world = world.map(|world| {
            (world.feet(), world.models(), world.game.health(), world.layers().revision())
        });
        (of_world, self.panel.messages.alerts.len())
    }

    fn run_session(&mut self) -> Result<(), Failure> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.present(self.panel.presenting.is_some())?;
        session.follower.camera.person = self.panel.person();
        session.follower.camera.lens.field_of_view = self.panel.preferences.fov;
        if session.picture.light.take_baked()? {
            self.pace.stir();
        }
        let deadline = self.pace.deadline(session.world.recapture().is_some());
        // Tiles ahead of the body are of no use to a level that is about to be replaced.
        let worked =
            if self.levels.opening.is_some() { Ok(false) } else { session.world.work(deadline) };
        session.advance(self.intent, self.seconds, &mut self.ticks)?;
        worked?;
        self.pace.note_view(session.follower.view, self.seconds);
        // With software OpenGL, frames leave a check or a flood almost no time, so those may delay a
        // frame of a still view.
        let lull = self.pace.lull().filter(|_| gl::is_software(&self.gl));
        let deadline = lull.unwrap_or(self.pace.deadline(false));
        session
            .notices
            .extend(session.tools.keep_checking(deadline, lull.unwrap_or(Instant::now()))?);
        Ok(session.tools.keep_flooding(&session.world, self.pace.deadline(true).max(deadline))?)
    }

    /// Carries out a command, or shows why it is refused.
    pub fn handle(&mut self, command: Command) {
        self.panel.messages.dismiss(Topic::Refusal);
        if let Err(refusal) = self.try_to_handle(command) {
            self.panel.messages.alert(Topic::Refusal, format_args!("Refused: {refusal}"));
        }
    }

    /// The match has no catch-all for commands, so a new command does not compile until it is handled.
    fn try_to_handle(&mut self, command: Command) -> Result<(), Failure> {
        let Self { panel, levels, .. } = self;
        match (command, &mut self.session) {
            (Command::Window(request), _) => self.requests.push(request),
            (Command::ToggleOverlay, _) => panel.overlay.switch(!panel.overlay.is_on),
            (Command::SwapOverlay, _) => panel.overlay.is_swapped ^= true,
            (Command::Zoom(notches), _) if panel.is_swapped() => panel.overlay.zoom(notches as f32),
            (Command::ToggleKeys, _) => panel.keys ^= true,
            (Command::TogglePanel, _) => panel.hidden ^= true,
            (Command::SwitchView, _) => {
                let view = panel.presenting.as_mut().unwrap_or(&mut panel.preferences.view);
                *view = if *view == Person::First { Person::Third } else { Person::First };
            }
            (Command::TogglePresenting, session) => {
                let person = self.asked_view.unwrap_or(Person::First);
                panel.presenting = panel.presenting.is_none().then_some(person);
                panel.hint_age = 0.0;
                if let Some(session) = session {
                    session.tools.pointing.is_on = false;
                    session.follower.camera.person = panel.person();
                    session.follower.camera.level_out();
                }
            }
            (Command::Browse, _) => {
                panel.browse(levels.flags.path.as_deref());
                self.requests.push(WindowRequest::FreeMouse);
            }
            (Command::Open(Some(path)), _) if RouteFile::is_one(&path) => {
                if let Err(failure) = RouteFile::load(&path).and_then(|route| self.play(route)) {
                    self.panel.messages.error(Topic::Opening, failure);
                }
            }
            (Command::Open(Some(path)), _) if let Some(advice) = export_advice(&path) => {
                panel.messages.error(Topic::Opening, advice);
            }
            (Command::Open(path), _) => levels.visit(levels.flags_for(path), &panel.preferences),
            (Command::Cancel, _) if panel.mouse_grabbed => {
                self.requests.push(WindowRequest::FreeMouse)
            }
            (Command::Cancel, _) if panel.keys => panel.keys = false,
            (_, None) => {}
            (Command::Cancel, Some(session)) => {
                if session.cancel()? {
                    return Ok(());
                } else if panel.presenting.is_some() {
                    self.handle(Command::TogglePresenting);
                } else {
                    panel.messages.alerts.clear();
                    session.asks = false;
                }
            }
            (Command::Adjust(adjustment), Some(session)) => {
                levels.adjust(adjustment, session, &mut panel.preferences);
                panel.messages.dismiss(Topic::Start);
            }
            (command @ (Command::PassPointed | Command::HidePointed), Some(session)) => {
                let change = if command == Command::PassPointed {
                    Adjustment::Pass
                } else {
                    Adjustment::Hide
                };
                if let Some(name) = session.pointed_name() {
                    levels.adjust(change(name, true), session, &mut panel.preferences);
                }
            }
            (Command::Measure, Some(session)) => {
                session.tools.pointing.is_on = true;
                session.tools.pointing.marks.clear();
                panel.messages.dismiss(Topic::Chosen);
            }
            (Command::Zoom(notches), Some(session)) => session.follower.camera.zoom(notches),
            (Command::Tune(tuning), Some(session)) => session.tune(tuning)?,
            (Command::ChooseBody(preset), Some(session)) => session.choose_body(preset)?,
            (Command::SwitchRules, Some(session)) => {
                session.switch_rules()?;
                if panel.kind == LevelKind::Map {
                    panel.preferences.game_rules = session.world.game.is_played();
                }
            }
            (Command::Move(relocation), Some(session)) => session.relocate(relocation)?,
            (Command::Expose(stops), Some(session)) => session.picture.exposure = stops,
            (Command::MoveSun(towards), Some(session)) => {
                session.towards_sun = towards;
                session.picture.light.bake_in_background(session.towards_sun);
            }
            (Command::ToggleFlight, Some(session)) => session.toggle_flight()?,
            (Command::ToggleDoors, Some(session)) => {
                session.stop_recording("a route cannot hold doors open");
                session.tools.holds_doors_open ^= true;
            }
            (Command::ToggleCrowd, Some(session)) => session.crowd.toggle(),
            (Command::Crowd(size), Some(session)) => session.crowd.resize(size),
            (Command::TogglePause, Some(session)) => session.clock.paused ^= true,
            (Command::Step, Some(session)) => self.ticks.extend(session.step(self.intent)?),
            (Command::Tour, Some(session)) => {
                panel.overlay.switch(true);
                // The tour's route fits only the café as it was built.
                let level = &session.world.stage.level;
                if panel.kind == LevelKind::Cafe
                    && level.scan.is_none()
                    && level.placement == level.stated
                {
                    session.tour_from(1, false)?;
                } else {
                    levels.open_cafe(false, Occasion::Tour);
                }
            }
            (Command::CafeAsScan(as_scan), Some(_)) => levels.open_cafe(as_scan, Occasion::Visit),
            (Command::SkipInTour(by), Some(session)) => {
                if let Some(step) = session.routes.tour_step() {
                    session.tour_from(step.saturating_add_signed(by), by < 0)?;
                }
            }
            (Command::Replay, Some(session)) => {
                session.end_playback()?;
                session.tools.replay = Some(CaptureReplay::new(&session.world));
                session.clock.paused = false;
                panel.lesson = Some(Lesson::Stack);
            }
            (Command::ToggleReach, Some(Session { tools, world, .. })) => {
                let is_wanted = tools.reach.take().is_none();
                tools.reach = is_wanted.then(|| ReachOverlay::new(world)).transpose()?;
            }
            (Command::ChooseSkill(skill), Some(session)) => levels.choose_skill(skill, session),
            (Command::ToggleCheck, Some(session)) if session.tools.checkup.is_some() => {
                session.tools.checkup = None
            }
            (Command::ToggleCheck, Some(session)) => session.begin_check(None)?,
            (Command::Watch(finding), Some(session)) => session.watch(finding)?,
            (Command::ToggleRecording, Some(session)) => session.toggle_recording()?,
            (Command::TogglePointing, Some(session)) => session.tools.pointing.toggle(),
            (Command::Fire, Some(session)) => session.fire()?,
            (Command::Mark, Some(session)) => {
                session.tools.mark(&session.world, session.follower.view)
            }
        }
        Ok(())
    }

    /// Plays a route from the level's beginning, under the options that `zwalk walk` would have.
    fn play(&mut self, file: RouteFile) -> Result<(), Failure> {
        let options = file.options(&self.levels.flags)?;
        match self.session.as_mut().filter(|session| session.options.read_alike(&options)) {
            Some(session) => {
                session.play(options, Some(playback_of(&file)))?;
                self.panel.messages.dismiss(Topic::Opening);
            }
            None => self.levels.opening = Some(Opening::begin(options, Occasion::Route(file))),
        }
        Ok(())
    }

    /// Shows why a level failed to open, or returns the failure if there is nothing to show it over.
    fn report_opening(&mut self, failure: Failure) -> Result<(), Failure> {
        let (topic, outcome) = if self.session.is_some() {
            (Topic::Opening, "The level that was open is kept.")
        } else if std::mem::take(&mut self.keeps_open) {
            self.levels.visit(self.levels.flags_for(None), &self.panel.preferences);
            (Topic::Launch, "The café is shown in its place.")
        } else {
            return Err(failure);
        };
        self.panel.messages.error(topic, failure).text.extend(["\n", outcome]);
        Ok(())
    }

    /// Enters the level that is on its way, if it is ready.
    fn keep_opening(&mut self) -> Result<(), Failure> {
        // Its capture would make a drag stutter.
        if self.panel.fit.dragged.is_some() {
            return Ok(());
        }
        let Some((tiles, prepared, opening)) = self.levels.work(self.session.as_ref())? else {
            return Ok(());
        };
        let mut session = Session::new(&self.gl, opening.options, tiles, || prepared)?;
        session.follower.camera.person = self.panel.person();
        session.follower.camera.level_out();
        let level = &session.world.stage.level;
        self.trace
            .iter()
            .chain(&self.record)
            .try_for_each(|path| output::guard(path, &level.files))?;
        for warning in session.world.warnings() {
            output::note(format_args!("warning: {}: {warning}", level.name));
        }
        session.present(self.panel.presenting.is_some())?;
        if let Some(path) = self.record.take() {
            session.routes.recording = Some(Recording::create(&path, &session.pinned_options())?);
        }
        for topic in [Topic::Opening, Topic::Refusal, Topic::Drawing] {
            self.panel.messages.dismiss(topic);
        }
        self.levels.note_entered(session.options.path.as_deref(), opening.watch);
        self.take_over(&mut session, opening.occasion);
        session.picture.light.bake_in_background(session.towards_sun);
        self.panel.enter_level(&session);
        self.session = Some(session);

        // The time that opening took is not time to be walked.
        self.seconds = 0.0;
        Ok(())
    }

    /// Hands over from the level that was open, as the occasion wants.
    fn take_over(&mut self, session: &mut Session, occasion: Occasion) {
        if let Some(old) = &mut self.session {
            self.panel.messages.dismiss(Topic::Launch);
            match occasion.keeps_body().then(|| session.continue_from(old)) {
                Some(Ok(())) if matches!(occasion, Occasion::Save) => {
                    session.notices.push("Reloaded".into())
                }
                Some(Err(refusal)) => session.notices.push(format!("Reloaded, but {refusal}")),
                _ => {}
            }
            if occasion.keeps_body() && old.tools.checkup.is_some() {
                let refusal = session.begin_check(old.tools.checkup.as_ref()).err();
                session.notices.extend(refusal.map(|refusal| format!("Not checked: {refusal}")));
            }
            old.stop_recording("the level has changed");
            session.notices.append(&mut old.notices);
        }
        let Panel { preferences, messages, .. } = &mut self.panel;
        self.levels.announce(session, self.session.as_ref(), &occasion, messages);
        match occasion {
            Occasion::Save => {}
            Occasion::Tour => {
                let refusal = session.tour_from(1, false).err();
                session.notices.extend(refusal.map(|refusal| refusal.to_string()));
            }
            Occasion::Adjustment(_, changes) => levels::remember(session, changes, preferences),
            Occasion::Route(file) => session.routes.playback = Some(playback_of(&file)),
            Occasion::Visit | Occasion::Return(_) => {
                session.options.path.iter().for_each(|path| preferences.note_opened(path))
            }
        }
    }
}

fn playback_of(file: &RouteFile) -> Playback {
    let name = file.path.file_name().unwrap_or_default().display().to_string();
    Playback::of_route(name, &file.route)
}
