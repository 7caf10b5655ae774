//! Which level comes next, and under which options: flags, what is remembered, saves and adjustments.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::command::{Adjustment, Command, Relocation};
use super::loader::{Occasion, Opening, Prepared, Watch};
use super::messages::{Messages, Topic};
use super::preferences::{LevelChoices, Preferences};
use super::session::Session;
use super::spawn::spawn_hint;
use crate::error::Failure;
use crate::geometry::UP_AXES;
use crate::gl::{self, Gl};
use crate::options::Options;
use crate::settings::{Rules, name_of};
use crate::stream::{SharedCapture, Streamer};

/// Whoever has opened or saved a level is waiting to see it, so its capture comes before the frame rate.
const OPENING_SLICE: Duration = Duration::from_millis(80);
const RELOAD_SLICE: Duration = Duration::from_millis(400);

/// The window chooses for a mesh unless it is told not to. A map needs no choices.
fn with_auto(mut options: Options) -> Options {
    let extension = options.path.as_ref().and_then(|path| path.extension());
    let is_mesh =
        extension.is_some_and(|own| !["map", "txt"].iter().any(|it| own.eq_ignore_ascii_case(it)));
    options.auto = options.auto.or(is_mesh.then_some(true));
    options
}

pub struct Levels {
    /// The command line's, as far as they concern the open level.
    pub flags: Options,
    pub opening: Option<Opening>,
    capture: SharedCapture,
    watch: Watch,
    /// Frames that the processor draws would take the reader's cores.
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
        let flags = Options { path, game: None, origin: None, as_scan: None, ..self.flags.clone() };
        LevelChoices::default().in_place_of(&flags)
    }

    pub fn open_cafe(&mut self, as_scan: bool, occasion: Occasion) {
        let options = Options { as_scan: as_scan.then_some(true), ..self.flags_for(None) };
        self.opening = Some(Opening::begin(options, occasion));
    }

    /// A flag beats what is remembered of the level, which beats what would be chosen for it.
    pub fn visit(&mut self, flags: Options, preferences: &Preferences) {
        let mut remembered = preferences.placement(&flags);
        if flags.auto == Some(false) {
            remembered = LevelChoices::default();
        }
        // A start in metres means nothing at another scale.
        if flags.scale.is_some() || flags.up.is_some() {
            remembered.spawn = None;
        }
        let is_map = flags
            .path
            .as_ref()
            .and_then(|path| path.extension())
            .is_some_and(|it| it.eq_ignore_ascii_case("map"));
        let rules = (is_map && preferences.game_rules).then_some(Rules::Game);
        let options =
            with_auto(flags.or(&remembered.in_place_of(&Options { rules, ..Options::default() })));
        self.opening = Some(Opening::begin(options, Occasion::Visit));
    }

    /// Reads the level again in another way. A new start needs no reading, and is taken at once.
    pub fn adjust(
        &mut self,
        adjustment: &Adjustment,
        session: &mut Session,
        preferences: &mut Preferences,
    ) {
        // One change may come while the last is still being read.
        let (options, mut remembered) = match &self.opening {
            Some(Opening { options, occasion: Occasion::Adjustment(pending), .. }) => {
                (options, pending.clone())
            }
            _ => (&session.options, preferences.placement(&session.options)),
        };
        let mut placement = LevelChoices::of(options);
        apply(adjustment, session, &mut placement);
        apply(adjustment, session, &mut remembered);
        let options = with_auto(placement.in_place_of(options));
        if *adjustment != Adjustment::StartHere || self.opening.is_some() {
            self.opening = Some(Opening::begin(options, Occasion::Adjustment(remembered)));
            return;
        }
        session.stop_recording("the start has changed");
        session.world.game.start = session.pose();
        session.options = options;
        session.notices.push("This is now the start.".into());
        preferences.remember(&session.options, remembered);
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
        let remembered = Some(preferences.placement(&session.options))
            .filter(|it| *it != LevelChoices::default() && self.flags.auto != Some(false));
        let choice = choice_to_tell(session, old, occasion, remembered);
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

/// A line, and the button that undoes what it says.
fn choice_to_tell(
    session: &Session,
    old: Option<&Session>,
    occasion: &Occasion,
    remembered: Option<LevelChoices>,
) -> Option<(String, &'static str, Adjustment)> {
    let source = &session.options;
    let chosen = &session.world.stage.level.chosen;
    let is_as_before = old.is_some_and(|old| {
        old.options.auto == source.auto && old.world.stage.level.chosen == *chosen
    });
    let passed_before = old.map_or(0, |old| old.options.pass.len());
    match occasion {
        Occasion::Adjustment(_) if source.pass.len() > passed_before => {
            let name = source.pass.last()?;
            let undo = Adjustment::Pass(name.clone(), false);
            Some((format!("You can now walk through {name}."), "Undo", undo))
        }
        Occasion::Adjustment(_)
            if old.is_some_and(|old| source.hide.len() > old.options.hide.len()) =>
        {
            let name = source.hide.last()?;
            Some((format!("{name} is hidden."), "Undo", Adjustment::Hide(name.clone(), false)))
        }
        Occasion::Visit if let Some(remembered) = remembered => {
            Some((format!("As you left it: {remembered}."), "Forget", Adjustment::Forget))
        }
        Occasion::Adjustment(_) if is_as_before => None,
        Occasion::Adjustment(_) if source.auto == Some(false) => {
            Some(("The file is taken as it is.".into(), "Choose for me", Adjustment::Auto(true)))
        }
        _ => {
            let chosen = chosen.as_ref()?;
            Some((format!("Chosen for this scene: {chosen}."), "Undo", Adjustment::Auto(false)))
        }
    }
}

fn apply(adjustment: &Adjustment, session: &Session, placement: &mut LevelChoices) {
    match adjustment {
        Adjustment::Scale(scale) => {
            let growth = scale / placement.scale.unwrap_or(session.world.stage.level.scale);
            placement.spawn = placement.spawn.map(|feet| feet.map(|metres| metres * growth));
            placement.scale = Some(*scale);
        }
        Adjustment::UpAxis(up) => {
            placement.up = Some(name_of(&UP_AXES, up).into());
            placement.spawn = None;
        }
        Adjustment::StartHere => {
            placement.spawn = Some(session.pose().feet.into());
            placement.yaw = Some(session.pose().yaw);
        }
        Adjustment::Pass(name, is_on) => list(&mut placement.pass, name, *is_on),
        Adjustment::Hide(name, is_on) => list(&mut placement.hide, name, *is_on),
        Adjustment::Auto(auto) => {
            placement.auto = (!auto).then_some(false);
            placement.spawn = None;
        }
        Adjustment::Forget => *placement = LevelChoices::default(),
    }
}

fn list(names: &mut Vec<String>, name: &str, is_listed: bool) {
    names.retain(|known| known != name);
    names.extend(is_listed.then(|| name.into()));
}
