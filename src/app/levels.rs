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
use crate::level::Level;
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
        let as_scan = as_scan.then_some(true);
        let options = Options { as_scan, scale: None, up: None, ..self.flags_for(None) };
        self.opening = Some(Opening::begin(options, occasion));
    }

    /// A flag beats what is remembered of the level, which beats what would be chosen for it.
    pub fn visit(&mut self, flags: Options, preferences: &Preferences) {
        let path = flags.path.as_deref();
        let changes = preferences.changes(path).filter(|_| flags.is_auto());
        let occasion = match changes {
            // The stored choices may not suit a flag that reads the file in another way.
            Some(_) if of_one_file(&flags) != Options::default() => {
                Occasion::Return(Options::default())
            }
            Some(_) => Occasion::Return(preferences.choices(path).unwrap_or_default()),
            None => Occasion::Visit,
        };
        let mut remembered = changes.cloned().unwrap_or_default();
        // A start in metres means nothing at another scale, and a heading belongs to its start.
        if flags.scale.is_some() || flags.up.is_some() || flags.spawn.is_some() {
            (remembered.spawn, remembered.facing) = (None, None);
        }
        let is_map =
            path.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("map"));
        // Game rules would replace a body that is asked for.
        let has_body = flags.width.is_some() || flags.preset.is_some_and(|it| it.is_wheeled());
        remembered.rules = (is_map && preferences.game_rules && !has_body).then_some(Rules::Game);
        self.opening = Some(Opening::begin(flags.or(&remembered), occasion));
    }

    /// Reads the level again as after a save, so the body stays and a check begins again. Like the flag,
    /// the skill also holds for the next level.
    pub fn choose_skill(&mut self, skill: u8, session: &Session) {
        self.flags.skill = Some(skill);
        let options = Options { skill: Some(skill), ..session.options.clone() };
        self.opening = Some(Opening::begin(options, Occasion::Save));
    }

    /// Reads the level again in another way. A new start or a confirmation needs no reading, and is
    /// taken at once.
    pub fn adjust(
        &mut self,
        adjustment: Adjustment,
        session: &mut Session,
        preferences: &mut Preferences,
    ) {
        // One change may come while the last is still being read.
        let (mut options, mut changes) = match &self.opening {
            Some(Opening { options, occasion: Occasion::Adjustment(_, changes), .. }) => {
                (options.clone(), changes.clone())
            }
            _ => {
                let changes = preferences.changes(session.options.path.as_deref());
                (session.options.clone(), changes.cloned().unwrap_or_default())
            }
        };
        // The changes are kept apart from the options, since this run's flags are not to be remembered.
        apply(&adjustment, session, &mut options);
        apply(&adjustment, session, &mut changes);
        session.asks &= adjustment != Adjustment::Confirm;
        let needs_reading = !matches!(adjustment, Adjustment::StartHere | Adjustment::Confirm);
        if needs_reading || self.opening.is_some() {
            self.opening = Some(Opening::begin(options, Occasion::Adjustment(adjustment, changes)));
            return;
        }
        if adjustment == Adjustment::StartHere {
            session.stop_recording("the start has changed");
            session.world.game.start = session.pose();
            session.notices.push("This is now the start.".into());
        }
        session.options = options;
        remember(session, changes, preferences);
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
        let spot = |level: &Level| session?.spot_in(level);
        match opening.work(&self.capture, spot, Instant::now() + slice, patience)? {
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
        messages: &mut Messages,
    ) {
        if matches!(occasion, Occasion::Save) {
            return;
        }
        let choice = choice_to_tell(session, old, occasion);
        messages.dismiss(Topic::Start);
        messages.dismiss(Topic::Chosen);
        if let Some((hint, meant)) = spawn_hint(&session.options, &session.world) {
            let go_there = |feet| ("Go there", Command::Move(Relocation::To(feet)));
            messages.warning(Topic::Start, hint).remedy = meant.map(go_there);
        }
        if let Some((text, button, undo)) = choice {
            messages.alert(Topic::Chosen, text).remedy = Some((button, Command::Adjust(undo)));
        }
        // A place that was too small to enter leaves the figure on its roof as it grows.
        let over_start = session.world.feet().y - session.world.game.start.feet.y;
        let is_resized = matches!(occasion, Occasion::Adjustment(Adjustment::Scale(_), _));
        if is_resized && over_start > session.world.height() && !session.world.game.flying {
            messages.alert(Topic::Chosen, "At this size, the place starts lower down.").remedy =
                Some(("Go to the start", Command::Move(Relocation::ToStart)));
        }
    }
}

fn is_of_one_file(affects: Affects) -> bool {
    matches!(affects, Affects::File | Affects::Start)
}

/// Those of the options that say how one file is read, without its path.
fn of_one_file(options: &Options) -> Options {
    Options { path: None, ..options.only(is_of_one_file) }
}

/// Stores the person's changes with all of the level's choices. Choices that came of this run's flags,
/// or of a doubtful guess, are left to be made again.
pub fn remember(session: &Session, changes: Options, preferences: &mut Preferences) {
    let choices = session.world.stage.level.choices.as_ref().map(|choices| choices.options());
    let has_no_flags = of_one_file(&session.options) == changes && session.options.preset.is_none();
    let are_lasting = has_no_flags && !session.is_in_doubt();
    preferences.remember(session.options.path.as_deref(), changes, choices.filter(|_| are_lasting));
}

fn apply(adjustment: &Adjustment, session: &Session, options: &mut Options) {
    let list = |names: &mut Vec<String>, name: &String, is_listed: bool| {
        names.retain(|known| known != name);
        names.extend(is_listed.then(|| name.clone()));
    };
    let level = &session.world.stage.level;
    // What the person has seen and accepted must not be guessed again at another scale.
    let keep_upright = |options: &mut Options| {
        if level.choices.is_some()
            && *options.up.get_or_insert(level.placement.up) == level.placement.up
        {
            options.lean = Some(level.placement.lean);
        }
    };
    match *adjustment {
        Adjustment::Confirm => {
            (options.scale, options.up) = (Some(level.placement.scale), None);
            keep_upright(options);
        }
        Adjustment::StartHere => *options = Options::starting_at(session.pose()).or(options),
        Adjustment::Scale(scale) => {
            let before = options.scale.unwrap_or(level.placement.scale);
            options.spawn = options.spawn.map(|feet| feet * scale / before);
            (options.scale, options.passed) = (Some(scale), None);
            keep_upright(options);
        }
        Adjustment::UpAxis(up) => {
            (options.up, options.lean, options.passed) = (Some(up), None, None);
            (options.spawn, options.facing) = (None, None);
        }
        Adjustment::Auto(is_auto) => {
            (options.auto, options.passed) = ((!is_auto).then_some(false), None);
            (options.spawn, options.facing) = (None, None);
        }
        Adjustment::Pass(ref name, is_on) => list(&mut options.pass, name, is_on),
        Adjustment::Hide(ref name, is_on) => list(&mut options.hide, name, is_on),
        Adjustment::Forget => {
            let (game, as_scan) = (options.game, options.as_scan);
            *options = Options { game, as_scan, ..options.only(|it| !is_of_one_file(it)) };
        }
    }
}

/// A line that says what was chosen, and the button that undoes it.
fn choice_to_tell(
    session: &Session,
    old: Option<&Session>,
    occasion: &Occasion,
) -> Option<(String, &'static str, Adjustment)> {
    let chosen = &session.world.stage.level.chosen;
    let is_as_before = old.is_some_and(|old| old.world.stage.level.chosen == *chosen);
    match occasion {
        Occasion::Adjustment(Adjustment::Pass(name, true), _) => {
            let undo = Adjustment::Pass(name.clone(), false);
            Some((format!("You can now walk through {name}."), "Undo", undo))
        }
        Occasion::Adjustment(Adjustment::Hide(name, true), _) => {
            Some((format!("{name} is hidden."), "Undo", Adjustment::Hide(name.clone(), false)))
        }
        Occasion::Adjustment(Adjustment::Auto(false), _) => {
            Some(("The file is taken as it is.".into(), "Choose for me", Adjustment::Auto(true)))
        }
        Occasion::Adjustment(Adjustment::Scale(_), _) => None,
        _ if session.asks => None,
        Occasion::Adjustment(..) if is_as_before => None,
        Occasion::Return(_) => {
            Some(("This level is as you left it.".into(), "Forget", Adjustment::Forget))
        }
        _ => {
            let chosen = chosen.as_ref()?;
            Some((format!("Chosen for this scene: {chosen}."), "Undo", Adjustment::Auto(false)))
        }
    }
}
