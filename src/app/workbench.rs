//! Everything that the window shows and does, without the window itself.

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::input::Intent;
use super::loader::{Opening, Prepared, Watch};
use super::panel::Panel;
use super::session::Session;
use super::{Command, Failure, Options, output};
use crate::gl::{self, Gl, Target};
use crate::play::Record;
use crate::render::{Quality, Renderer};
use crate::stream::{SharedCapture, Streamer};

/// The share of a frame that goes to capturing ahead, and to work that someone is waiting for.
pub const STREAMING_SHARE: f64 = 0.12;
const WAITED_FOR_SHARE: f64 = 0.4;
/// The least and the most time for the latter, in seconds.
const WAITED_FOR_TIME: (f64, f64) = (0.008, 0.06);
/// Whoever has saved a level is waiting to see it, so its capture comes before the frame rate.
const RELOAD_SLICE: Duration = Duration::from_millis(250);
/// How much of each frame's time goes into the mean.
const FRAME_SMOOTHING: f64 = 0.1;
/// Automatic quality drops a grade after this many seconds of frames slower than this.
const SLOW: (f64, f64) = (3.0, 1.0 / 16.0);

pub struct Workbench {
    pub session: Option<Session>,
    pub panel: Panel,
    /// The ticks since the trace was last written.
    pub records: Vec<Record>,
    pub(super) flags: Options,
    pub(super) opening: Option<Opening>,
    pub(super) capture: SharedCapture,
    pub(super) dialog: Option<JoinHandle<Option<PathBuf>>>,
    pub(super) intent: Intent,
    /// The spacing to go back to on leaving classic mode.
    pub(super) solid_spacing: Option<f64>,
    gl: Gl,
    renderer: Renderer,
    watch: Watch,
    /// The seconds that the last frame took, and for how long frames have been slow.
    seconds: f64,
    slow_for: f64,
}

impl Workbench {
    pub fn new(gl: &Gl, options: Options) -> Result<Self, Failure> {
        Ok(Self {
            session: None,
            panel: Panel::new(if gl::is_software(gl) { Quality::Medium } else { Quality::High }),
            records: Vec::new(),
            opening: Some(Opening::begin(options.clone(), false)),
            flags: options,
            capture: SharedCapture::new(gl)?,
            dialog: None,
            intent: Intent::default(),
            solid_spacing: None,
            gl: gl.clone(),
            renderer: Renderer::new(gl)?,
            watch: Watch::new(None),
            seconds: 0.0,
            slow_for: 0.0,
        })
    }

    /// Moves on by one frame of `seconds`. It fails only if the very first level does.
    pub fn advance(&mut self, intent: Intent, seconds: f64) -> Result<(), Failure> {
        (self.intent, self.seconds) = (intent, seconds);
        self.time_frame(seconds);
        if let Some(Ok(Some(path))) =
            self.dialog.take_if(|dialog| dialog.is_finished()).map(JoinHandle::join)
        {
            self.obey(Command::Open(Some(path)));
        }
        if let Err(failure) = self.keep_opening() {
            self.opening = None;
            if self.session.is_none() {
                return Err(failure);
            }
            output::note(format_args!("error: {failure}"));
            self.panel.error = Some(failure.to_string());
        }
        if let Err(failure) = self.run_session() {
            self.panel.notify(format!("Refused: {failure}"));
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
        let covered = (self.panel.width() * pixels_per_point / size.x as f32).min(1.0);
        let Some(session) = &mut self.session else { return Ok(()) };
        let mut frame = session.frame(size, self.seconds, self.panel.overlay);
        (frame.lit, frame.covered) = (self.panel.lit, covered);
        Ok(self.renderer.draw(&mut session.scene, &frame, self.panel.quality(), onto, size)?)
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) -> Vec<Command> {
        self.panel.show(ui, self.session.as_mut(), self.opening.as_ref())
    }

    pub fn title(&self) -> String {
        self.session.as_ref().map_or("zwalk".into(), |session| {
            format!("{} - zwalk", session.world.stage.level.heading())
        })
    }

    fn time_frame(&mut self, seconds: f64) {
        self.panel.frame_time += (seconds.min(1.0) - self.panel.frame_time) * FRAME_SMOOTHING;
        // Frames that share the processor with passing work say nothing of the picture's cost.
        let undisturbed = self.opening.is_none()
            && self.session.as_ref().is_some_and(|session| !session.is_busy());
        self.slow_for = if undisturbed && self.panel.frame_time > SLOW.1 {
            self.slow_for + seconds.min(1.0)
        } else {
            0.0
        };
        if self.slow_for > SLOW.0 {
            self.panel.automatic_quality = if self.panel.automatic_quality == Quality::High {
                Quality::Medium
            } else {
                Quality::Low
            };
            self.slow_for = 0.0;
        }
    }

    fn deadline(&self, waited_for: bool) -> Instant {
        let seconds = match waited_for {
            true => (self.panel.frame_time * WAITED_FOR_SHARE)
                .clamp(WAITED_FOR_TIME.0, WAITED_FOR_TIME.1),
            false => self.panel.frame_time * STREAMING_SHARE,
        };
        Instant::now() + Duration::from_secs_f64(seconds)
    }

    fn keep_opening(&mut self) -> Result<(), Failure> {
        let another_on_its_way = self.opening.as_ref().is_some_and(|opening| !opening.is_reload);
        if let Some(session) =
            self.session.as_ref().filter(|_| !another_on_its_way && self.watch.was_saved())
        {
            self.opening = Some(Opening::begin(session.options.clone(), true));
        }
        let (deadline, feet) =
            (self.deadline(true), self.session.as_ref().map(|session| session.world.feet()));
        let Some(opening) = &mut self.opening else { return Ok(()) };
        let deadline = if opening.is_reload { Instant::now() + RELOAD_SLICE } else { deadline };
        let Some((tiles, prepared)) = opening.work(&self.capture, feet, deadline)? else {
            return Ok(());
        };
        self.opening.take().map_or(Ok(()), |opening| self.enter(tiles, prepared, opening))
    }

    fn enter(
        &mut self,
        tiles: Streamer,
        prepared: Prepared,
        opening: Opening,
    ) -> Result<(), Failure> {
        let mut session = Session::new(&self.gl, opening.options, tiles, prepared)?;
        for warning in session.world.warnings() {
            output::note(format_args!("warning: {}: {warning}", session.world.stage.level.name));
        }
        if let Some(old) = self.session.as_ref().filter(|_| opening.is_reload) {
            let outcome = session.continue_from(old);
            self.panel.notify(
                outcome.map_or_else(
                    |refusal| format!("Reloaded, but {refusal}"),
                    |()| "Reloaded".into(),
                ),
            );
        }
        session.light_in_background();
        self.panel.enter_level(&session);
        (self.session, self.watch) = (Some(session), opening.watch);
        // The time that opening took is not time to be walked.
        self.seconds = 0.0;
        Ok(())
    }

    fn run_session(&mut self) -> Result<(), Failure> {
        let deadline = self.deadline(
            self.session.as_ref().is_some_and(|session| session.world.recapture().is_some()),
        );
        let Some(session) = &mut self.session else { return Ok(()) };
        session.take_light()?;
        session.world.game.hold_doors_open(self.panel.hold_doors_open);
        // Tiles ahead of the body are of no use to a level that is about to be replaced.
        let worked = if self.opening.is_some() { Ok(false) } else { session.world.work(deadline) };
        session.advance(self.intent, self.seconds, |record| self.records.push(record))?;
        session.world.exit_notice().into_iter().for_each(|notice| self.panel.notify(notice));
        session.world.game.exit = None;
        worked?;
        self.flood()
    }

    fn flood(&mut self) -> Result<(), Failure> {
        let deadline = self.deadline(true);
        let Some(Session { reach, world, .. }) = &mut self.session else { return Ok(()) };
        let outcome = reach.as_mut().map_or(Ok(()), |reach| reach.work(world, deadline));
        Ok(outcome.inspect_err(|_| *reach = None)?)
    }
}
