//! Opening levels and routes, and reading a level again when it is saved.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::state::Workbench;
use crate::app::launch::RouteFile;
use crate::app::loader::{Occasion, Opening, Prepared};
use crate::app::messages::Topic;
use crate::app::output;
use crate::app::playback::Playback;
use crate::app::preferences::Placement;
use crate::app::recording::Recording;
use crate::app::session::Session;
use crate::error::Failure;
use crate::gl;
use crate::options::Options;
use crate::stream::Streamer;

/// Whoever has opened or saved a level is waiting to see it, so its capture comes before the frame rate.
const OPENING_SLICE: Duration = Duration::from_millis(80);
const RELOAD_SLICE: Duration = Duration::from_millis(400);

/// The window chooses for a mesh unless it is told not to. A map needs no choices.
pub(super) fn with_auto(mut options: Options) -> Options {
    let extension = options.path.as_ref().and_then(|path| path.extension());
    let is_mesh =
        extension.is_some_and(|own| !["map", "txt"].iter().any(|it| own.eq_ignore_ascii_case(it)));
    options.auto = options.auto.or(is_mesh.then_some(true));
    options
}

impl Workbench {
    /// Opens a level or plays a route. The flags about the body and the textures carry over to
    /// another level; those about its place do not.
    pub(super) fn open(&mut self, path: Option<PathBuf>) {
        if let Some(path) = path.as_ref().filter(|path| RouteFile::is_one(path)) {
            let played = RouteFile::load(path).and_then(|route| self.play(route));
            return played
                .unwrap_or_else(|failure| _ = self.panel.messages.error(Topic::Opening, failure));
        }
        self.visit(Placement::default().in_place_of(&Options { path, ..self.flags.clone() }));
    }

    /// A flag beats what is remembered of the level, which beats what would be chosen for it.
    pub(super) fn visit(&mut self, flags: Options) {
        let mut remembered = self.panel.preferences.placement(&flags);
        if flags.auto == Some(false) {
            remembered = Placement::default();
        }
        // A start in metres means nothing at another scale.
        if flags.scale.is_some() || flags.up.is_some() {
            remembered.spawn = None;
        }
        let options = with_auto(flags.or(&remembered.in_place_of(&Options::default())));
        self.opening = Some(Opening::begin(options, Occasion::Visit));
    }

    /// Plays a route from the level's beginning, under the options that `zwalk walk` would have.
    pub(super) fn play(&mut self, file: RouteFile) -> Result<(), Failure> {
        let options = file.options(&self.flags)?;
        match self.session.as_mut().filter(|session| session.options.read_alike(&options)) {
            Some(session) => {
                session.begin_as(&options)?;
                session.defaults = *session.world.settings();
                session.options = options;
                session.playback = Some(playback_of(&file));
                self.panel.messages.dismiss(Topic::Opening);
            }
            None => self.opening = Some(Opening::begin(options, Occasion::Route(file))),
        }
        Ok(())
    }

    pub(super) fn keep_opening(&mut self) -> Result<(), Failure> {
        let is_free = self.opening.as_ref().is_none_or(|it| matches!(it.occasion, Occasion::Save));
        if let Some(session) = self.session.as_ref().filter(|_| is_free && self.watch.was_saved()) {
            self.opening = Some(Opening::begin(session.options.clone(), Occasion::Save));
        }
        let Some(opening) = &mut self.opening else { return Ok(()) };
        let slice = if opening.occasion.keeps_body() { RELOAD_SLICE } else { OPENING_SLICE };
        let deadline = Instant::now() + slice;
        // Frames that the processor draws would take the reader's cores.
        let patience = if gl::is_software(&self.gl) { slice } else { Duration::ZERO };
        let feet = self.session.as_ref().map(|session| session.world.feet());
        let Some((tiles, prepared)) = opening.work(&self.capture, feet, deadline, patience)? else {
            return Ok(());
        };
        self.opening.take().map_or(Ok(()), |opening| self.enter(tiles, prepared, opening))
    }

    pub(super) fn report_unopened(&mut self, failure: &Failure) {
        let alert = self.panel.messages.error(Topic::Opening, failure);
        alert.text += "\nThe level that was open is kept.";
        self.session.iter().for_each(|session| self.panel.enter_level(session));
    }

    fn enter(
        &mut self,
        tiles: Streamer,
        prepared: Prepared,
        opening: Opening,
    ) -> Result<(), Failure> {
        let mut session = Session::new(&self.gl, opening.options, tiles, prepared)?;
        session.follower.camera.person = self.panel.preferences.view;
        session.follower.camera.level_out();
        let level = &session.world.stage.level;
        self.trace
            .iter()
            .chain(&self.record)
            .try_for_each(|path| output::guard(path, &level.files))?;
        for warning in session.world.warnings() {
            output::note(format_args!("warning: {}: {warning}", level.name));
        }
        if let Some(path) = self.record.take() {
            session.recording = Some(Recording::create(&path, &session.options)?);
        }
        for topic in [Topic::Opening, Topic::Refusal, Topic::Drawing] {
            self.panel.messages.dismiss(topic);
        }
        self.take_over(&mut session, opening.occasion);
        session.light_in_background();
        self.panel.enter_level(&session);
        self.session = Some(session);
        self.watch = opening.watch;
        // The time that opening took is not time to be walked.
        self.seconds = 0.0;
        Ok(())
    }

    /// Hands over from the level that was open, as the occasion wants.
    fn take_over(&mut self, session: &mut Session, occasion: Occasion) {
        if let Some(old) = &mut self.session {
            match occasion.keeps_body().then(|| session.continue_from(old)) {
                Some(Ok(())) if matches!(occasion, Occasion::Save) => {
                    session.notices.push("Reloaded".into())
                }
                Some(Err(refusal)) => session.notices.push(format!("Reloaded, but {refusal}")),
                _ => {}
            }
            if occasion.keeps_body() && old.checkup.is_some() {
                let refusal = session.begin_check().err();
                session.notices.extend(refusal.map(|refusal| format!("Not checked: {refusal}")));
            }
            old.stop_recording("the level has changed");
            session.notices.append(&mut old.notices);
        }
        let source = session.options.clone();
        if self.flags.path != source.path {
            self.flags = Placement::default().in_place_of(&self.flags);
            self.flags.path = source.path.clone();
        }
        self.tell_of_choices(session, &occasion);
        match occasion {
            Occasion::Save => {}
            Occasion::Adjustment(placement) => self.panel.preferences.remember(&source, placement),
            Occasion::Route(file) => session.playback = Some(playback_of(&file)),
            Occasion::Visit => {
                source.path.iter().for_each(|path| self.panel.preferences.note_opened(path));
                self.face_as_remembered(session);
            }
        }
    }
}

fn playback_of(file: &RouteFile) -> Playback {
    let name = file.path.file_name().unwrap_or_default().display().to_string();
    Playback::of_route(name, &file.route)
}
