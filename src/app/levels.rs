//! Which level comes next, and under which options: flags, what is remembered, saves and adjustments.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::command::{Adjustment, Command, Relocation};
use super::loader::{Occasion, Opening, Prepared, Watch};
use super::messages::{Messages, Topic};
use super::preferences::Preferences;
use super::session::Session;
use super::spawn::spawn_hint;
use crate::error::Failure;
use crate::gl::{self, Gl};
use crate::options::{Affects, Options};
use crate::settings::Rules;
use crate::stream::{SharedCapture, Streamer};

/// Whoever has opened or saved a level is waiting to see it, so its capture comes before the frame rate.
const OPENING_SLICE: Duration = Duration::from_millis(80);
const RELOAD_SLICE: Duration = Duration::from_millis(400);

pub struct Levels {
    /// The command line's flags, as far as they concern the open level.
    pub flags: Options,
    pub opening: Option<Opening>,
    capture: SharedCapture,
    watch: Watch,
    /// With software OpenGL the window waits for the reader, since drawing would take its cores.
    waits_for_reader: bool,
}

impl Levels {
    pub fn new(gl: &Gl, flags: Options) -> Result<Self, Failure> {
        let (capture, watch) = (SharedCapture::new(gl)?, Watch::new(None));
        Ok(Self { flags, opening: None, capture, watch, waits_for_reader: gl::is_software(gl) })
    }

    /// The flags about the body, the skill and the textures carry over to another level. Those that
    /// say how one file is read do not.
    pub fn flags_for(&self, path: Option<PathBuf>) -> Options {
        Options { path, ..self.flags.only(|affects| !is_of_one_file(affects)) }
    }

    pub fn open_cafe(&mut self, as_scan: bool, occasion: Occasion) {
        let options = Options { as_scan: as_scan.then_some(true), ..self.flags_for(None) };
        self.opening = Some(Opening::begin(options, occasion));
    }

    /// A flag beats what is remembered of the level, which beats what would be chosen for it.
    pub fn visit(&mut self, flags: Options, preferences: &Preferences) {
        let stored = preferences.remembered(flags.path.as_deref()).filter(|_| flags.is_auto());
        let mut remembered = stored.cloned().unwrap_or_default();
        // The start, the body and the doors were chosen for one placement, and mean nothing in another.
        let placed = flags.clone().or(&remembered);
        let placement = |it: &Options| (it.scale, it.up, it.lean, it.origin);
        if placement(&placed) != placement(&remembered) {
            let Options { auto, scale, up, origin, pass, hide, .. } = remembered;
            remembered = Options { auto, scale, up, origin, pass, hide, ..Options::default() };
        }
        // A heading belongs to its start.
        remembered.facing = remembered.facing.filter(|_| flags.spawn.is_none());
        let extension = flags.path.as_ref().and_then(|path| path.extension());
        let is_map = extension.is_some_and(|it| it.eq_ignore_ascii_case("map"));
        remembered.rules = (is_map && preferences.game_rules).then_some(Rules::Game);
        self.opening = Some(Opening::begin(flags.or(&remembered), Occasion::Visit));
    }

    /// Reads the level again in another way. A new start needs no reading, and is taken at once.
    pub fn adjust(
        &mut self,
        adjustment: Adjustment,
        session: &mut Session,
        preferences: &mut Preferences,
    ) {
        // One change may come while the last is still being read.
        let before = match &self.opening {
            Some(Opening { options, occasion: Occasion::Adjustment(_), .. }) => options,
            _ => &session.options,
        };
        let options = self.adjusted(before.clone(), &adjustment, session);
        if adjustment != Adjustment::StartHere || self.opening.is_some() {
            self.opening = Some(Opening::begin(options, Occasion::Adjustment(adjustment)));
            return;
        }
        session.stop_recording("the start has changed");
        session.world.game.start = session.pose();
        session.options = options;
        session.notices.push("This is now the start.".into());
        remember(session, preferences);
    }

    /// `options` with one change, and without the remembered choices that depended on what it changes.
    fn adjusted(&self, options: Options, adjustment: &Adjustment, session: &Session) -> Options {
        let fresh = Options { passed: None, preset: self.flags.preset, ..options.clone() };
        let as_first_opened = Options {
            game: options.game,
            as_scan: options.as_scan,
            ..fresh.only(|affects| !is_of_one_file(affects))
        };
        let listed = |names: &[String], name: &String, is_listed: bool| {
            let others = names.iter().filter(|known| *known != name);
            others.chain(is_listed.then_some(name)).cloned().collect()
        };
        match adjustment {
            Adjustment::StartHere => Options::starting_at(session.pose()).or(&options),
            &Adjustment::Scale(scale) => {
                let before = options.scale.unwrap_or(session.world.stage.level.placement.scale);
                let spawn = options.spawn.map(|feet| feet * scale / before);
                Options { scale: Some(scale), spawn, ..fresh }
            }
            &Adjustment::UpAxis(up) => {
                Options { up: Some(up), lean: None, spawn: None, facing: None, ..fresh }
            }
            Adjustment::Pass(name, is_on) => {
                Options { pass: listed(&options.pass, name, *is_on), ..fresh }
            }
            Adjustment::Hide(name, is_on) => {
                Options { hide: listed(&options.hide, name, *is_on), ..fresh }
            }
            &Adjustment::Auto(is_auto) => {
                let Options { pass, hide, .. } = options;
                Options { auto: (!is_auto).then_some(false), pass, hide, ..as_first_opened }
            }
            Adjustment::Forget => as_first_opened,
        }
    }

    /// Goes on with the level that is on its way, and hands it over once it can be walked.
    pub fn work(
        &mut self,
        session: Option<&Session>,
    ) -> Result<Option<(Streamer, Prepared, Opening)>, Failure> {
        let is_free = self.opening.as_ref().is_none_or(|it| matches!(it.occasion, Occasion::Save));
        if let Some(session) = session.filter(|_| is_free && self.watch.was_saved()) {
            self.opening = Some(Opening::begin(session.options.clone(), Occasion::Save));
        }
        let Some(mut opening) = self.opening.take() else { return Ok(None) };
        let slice = if opening.occasion.keeps_body() { RELOAD_SLICE } else { OPENING_SLICE };
        let patience = if self.waits_for_reader { slice } else { Duration::ZERO };
        let feet = session.map(|session| session.world.feet());
        match opening.work(&self.capture, feet, Instant::now() + slice, patience)? {
            Some((tiles, prepared)) => return Ok(Some((tiles, prepared, opening))),
            None => self.opening = Some(opening),
        }
        Ok(None)
    }

    /// The level at `path` has taken the place of the last.
    pub fn note_entered(&mut self, path: Option<&Path>, watch: Watch) {
        self.watch = watch;
        if self.flags.path.as_deref() != path {
            self.flags = self.flags_for(path.map(PathBuf::from));
        }
    }

    /// Says what was chosen or remembered for a `session` that follows `old`, and warns of a mistaken start.
    pub fn announce(
        &self,
        session: &Session,
        old: Option<&Session>,
        occasion: &Occasion,
        preferences: &Preferences,
        messages: &mut Messages,
    ) {
        if matches!(occasion, Occasion::Save) {
            return;
        }
        let is_remembered = preferences.remembered(session.options.path.as_deref()).is_some();
        let choice = choice_to_tell(session, old, occasion, is_remembered && self.flags.is_auto());
        messages.dismiss(Topic::Start);
        messages.dismiss(Topic::Chosen);
        messages.dismiss(Topic::Doubt);
        if session.doubts_scale()
            && !old.is_some_and(|old| occasion.keeps_body() && old.doubts_scale())
        {
            let doubt = "The scale is only a guess. If things look too big or too small, measure one that you know.";
            messages.alert(Topic::Doubt, doubt).remedy = Some(("Measure", Command::Measure));
        }
        if let Some((hint, meant)) = spawn_hint(&session.options, &session.world) {
            let go_there = |feet| ("Go there", Command::Move(Relocation::To(feet)));
            messages.warning(Topic::Start, hint).remedy = meant.map(go_there);
        }
        if let Some((text, button, undo)) = choice {
            messages.alert(Topic::Chosen, text).remedy = Some((button, Command::Adjust(undo)));
        }
    }
}

fn is_of_one_file(affects: Affects) -> bool {
    matches!(affects, Affects::File | Affects::Start)
}

/// Stores all of the level's choices with the person's changes, since a start in metres holds only at
/// the scale and along the axes at which it was picked.
pub fn remember(session: &Session, preferences: &mut Preferences) {
    let whole = session.pinned_options();
    let preset = whole.preset.filter(|_| session.world.stage.level.choices.is_some());
    let options = Options { preset, game: None, as_scan: None, ..whole.only(is_of_one_file) };
    preferences.remember(session.options.path.as_deref(), Some(options));
}

/// A line that says what was chosen, and the button that undoes it.
fn choice_to_tell(
    session: &Session,
    old: Option<&Session>,
    occasion: &Occasion,
    is_remembered: bool,
) -> Option<(String, &'static str, Adjustment)> {
    let chosen = &session.world.stage.level.chosen;
    let is_as_before = old.is_some_and(|old| old.world.stage.level.chosen == *chosen);
    match occasion {
        Occasion::Adjustment(Adjustment::Pass(name, true)) => {
            let undo = Adjustment::Pass(name.clone(), false);
            Some((format!("You can now walk through {name}."), "Undo", undo))
        }
        Occasion::Adjustment(Adjustment::Hide(name, true)) => {
            Some((format!("{name} is hidden."), "Undo", Adjustment::Hide(name.clone(), false)))
        }
        Occasion::Adjustment(Adjustment::Auto(false)) => {
            Some(("The file is taken as it is.".into(), "Choose for me", Adjustment::Auto(true)))
        }
        Occasion::Adjustment(_) if is_as_before => None,
        Occasion::Visit if is_remembered => {
            Some(("This level is as you left it.".into(), "Forget", Adjustment::Forget))
        }
        _ => {
            let chosen = chosen.as_ref()?;
            Some((format!("Chosen for this scene: {chosen}."), "Undo", Adjustment::Auto(false)))
        }
    }
}
