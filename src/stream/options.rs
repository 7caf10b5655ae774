//! What the flags ask for, and opening a level accordingly.

use std::sync::Arc;

use glam::DVec3;

use super::error::Failure;
use super::streamer::{DEFAULT_BUDGET, SharedCapture, Streamer};
use super::world::World;
use crate::capture::CaptureError;
use crate::level::machine::Casting;
use crate::level::{Level, Source, UP_AXES};
use crate::play::route::Route;
use crate::play::{Scene, Stage};
use crate::settings::{ENGINES, MODES, Mode, Overrides, PRESETS, RULES, Rules, Settings, name_of};

#[derive(Clone, Debug)]
pub struct Options {
    pub source: Source,
    pub overrides: Overrides,
    pub spawn: Option<DVec3>,
    /// The most memory that layers may take.
    pub budget: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            source: Source::default(),
            overrides: Overrides::default(),
            spawn: None,
            budget: DEFAULT_BUDGET,
        }
    }
}

impl Options {
    /// The level, and its settings under these flags.
    pub fn read(&self) -> Result<(Level, Settings), Failure> {
        let mut level = self.source.load()?;
        let (settings, warning) = level.settings(self.overrides).map_err(|error| {
            match level.settings(Overrides::default()) {
                Ok(_) => Failure::Usage(error.to_string()),
                Err(_) => Failure::about(&level.name, error),
            }
        })?;
        level.warnings.extend(warning);
        Ok((level, settings))
    }

    /// A scene with no tiles yet, for a level that `read` gave. It needs no OpenGL.
    pub fn scene(&self, level: Level, settings: Settings) -> Result<Scene, Failure> {
        let stage = Stage::new(level).ok_or_else(|| self.blame(CaptureError::NothingSolid))?;
        Scene::new(Arc::new(stage), settings).map_err(|error| self.blame(error))
    }

    pub fn streamer(&self, scene: Scene, capture: &SharedCapture) -> Streamer {
        Streamer::new(scene, capture, self.budget)
    }

    pub fn world(&self, tiles: Streamer) -> Result<World, Failure> {
        World::new(tiles, self.spawn).map_err(|error| self.blame(error))
    }

    /// `self` where it speaks, else `weaker`.
    pub fn or(self, weaker: Self) -> Self {
        let (own, other) = (self.source, weaker.source);
        let casting = Casting {
            engine: own.casting.engine.or(other.casting.engine),
            skill: own.casting.skill.or(other.casting.skill),
            deathmatch: own.casting.deathmatch.or(other.casting.deathmatch),
        };
        let source = Source {
            path: own.path.or(other.path),
            scale: own.scale.or(other.scale),
            up: own.up.or(other.up),
            textures: [own.textures, other.textures].concat(),
            auto: own.auto.or(other.auto),
            pass: [own.pass, other.pass].concat(),
            casting,
        };
        Self {
            source,
            overrides: self.overrides.or(weaker.overrides),
            spawn: self.spawn.or(weaker.spawn),
            budget: if self.budget == DEFAULT_BUDGET { weaker.budget } else { self.budget },
        }
    }

    /// A check is played in solid mode, and by the game's rules unless others are asked for.
    pub fn for_check(&self) -> Self {
        let rules = self.overrides.rules.or(Some(Rules::Game));
        let overrides = Overrides { mode: Some(Mode::Solid), rules, ..self.overrides };
        Self { overrides, ..self.clone() }
    }

    /// The route, with the settings that it needs to be played as it was.
    pub fn heading(&self, route: &Route) -> Route {
        let mut headed = Route::with_settings(self.flags());
        route.cues().for_each(|cue| headed.push(cue));
        headed
    }

    /// The flags that ask for this body in this place again, each a name without its dashes and a
    /// value, which is empty for a switch. Textures and memory are left out: they are the computer's.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let (source, asked) = (&self.source, &self.overrides);
        let text = |number: Option<f64>| number.map(|number| number.to_string());
        let switch = |on: bool| on.then(String::new);
        let flags = [
            ("rules", asked.rules.map(|rules| name_of(&RULES, &rules).into())),
            ("game", source.casting.engine.map(|engine| name_of(&ENGINES, &engine).into())),
            ("skill", text(source.casting.skill.map(f64::from))),
            ("deathmatch", switch(source.casting.deathmatch == Some(true))),
            ("auto", switch(source.auto == Some(true))),
            ("no-auto", switch(source.auto == Some(false))),
            ("scale", text(source.scale)),
            ("up", source.up.map(|up| name_of(&UP_AXES, &up).into())),
            ("spawn", self.spawn.map(|at| format!("{},{},{}", at.x, at.y, at.z))),
            ("preset", asked.preset.map(|preset| name_of(&PRESETS, &preset).into())),
            ("mode", asked.mode.map(|mode| name_of(&MODES, &mode).into())),
            ("krug-w", text(asked.krug_w.map(f64::from))),
            ("cell", text(asked.cell)),
            ("spacing", text(asked.spacing)),
            ("height", text(asked.height)),
            ("step", text(asked.step)),
            ("slope", text(asked.slope)),
            ("run-speed", text(asked.run)),
            ("jump-speed", text(asked.jump)),
            ("gravity", text(asked.gravity)),
        ];
        let given = flags.into_iter().filter_map(|(name, value)| Some((name, value?)));
        given.chain(source.pass.iter().map(|pattern| ("pass", pattern.clone()))).collect()
    }

    pub fn blame(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::about(self.source.name(), cause)
    }
}
