//! A route, and its ticks.

use glam::DVec3;

use crate::error::Fault;
use crate::options::{OptionDef, Options};
use crate::walk::{TICK, Wish};

/// The longest line of a route, in seconds.
pub(super) const MAX_SECONDS: f64 = 86_400.0;
pub(super) const TICKS_A_SECOND: f64 = (1.0 / TICK).round();

/// One tick of a route, or an action that takes no time.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    Walk(Wish),
    Put(DVec3),
    /// Shoot, use or kill this entity. `line` is the line of the route's file, for messages.
    Fire {
        entity: usize,
        line: usize,
    },
    /// A line that is only a comment. The guided tour shows these.
    Say(String),
}

/// Something that a route can be played on: a world, a session or saved layers.
pub trait RoutePlayer {
    type Error;

    fn follow(&mut self, cue: &Cue) -> Result<(), Self::Error>;

    /// Whether the level has ended, so that the rest of the route is not played.
    fn has_ended(&self) -> bool;
}

/// A `set` line: a flag's name without its dashes, and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub settings: Vec<Setting>,
    /// Each cue and how often it is taken. A wish jumps on its first tick only.
    pub(super) legs: Vec<(Cue, u32)>,
}

impl Route {
    /// The first line of a recording, which identifies the file whatever its name. The line is not shown
    /// as a caption.
    pub const SIGNATURE: &str = "# zwalk route";

    /// An empty route that carries the settings needed to play it again.
    pub fn with_settings(options: &Options) -> Self {
        let setting = |(name, value): (&str, String)| Setting { name: name.into(), value, line: 0 };
        Self { settings: options.flags().map(setting).collect(), legs: Vec::new() }
    }

    /// The same cues, with the settings needed to play them again.
    pub fn headed(&self, options: &Options) -> Self {
        Self { legs: self.legs.clone(), ..Self::with_settings(options) }
    }

    /// `flags`, with the route's `rules` and `set` lines for what they leave open.
    pub fn options(&self, flags: &Options) -> Result<Options, Fault> {
        let mut own = Options::default();
        for Setting { name, value, line } in &self.settings {
            let unknown = || Fault::at(*line, format!("`{name}` is not a setting"));
            let option = OptionDef::named(name).ok_or_else(unknown)?;
            let set = if value.is_empty() && !option.value_name.is_empty() {
                Err("needs a value".into())
            } else {
                (option.set)(&mut own, value)
            };
            set.map_err(|cause| Fault::at(*line, format!("{name} {cause}")))?;
        }
        Ok(flags.clone().or(&own))
    }

    /// Adds a cue at the end.
    pub fn push(&mut self, cue: Cue) {
        match (self.legs.last_mut(), &cue) {
            (Some((Cue::Walk(last), ticks)), Cue::Walk(wish))
                if last.jumping(false) == *wish
                    && f64::from(*ticks) < MAX_SECONDS * TICKS_A_SECOND =>
            {
                *ticks += 1
            }
            _ => self.legs.push((cue, 1)),
        }
    }

    /// The route tick by tick.
    pub fn cues(&self) -> impl Iterator<Item = Cue> + use<> {
        self.legs.clone().into_iter().flat_map(|(cue, times)| {
            (0..times).map(move |time| match cue {
                Cue::Walk(wish) if time > 0 => Cue::Walk(wish.jumping(false)),
                _ => cue.clone(),
            })
        })
    }

    /// Plays the route until it or the level ends, and calls `after_tick` after every tick.
    pub fn play<P: RoutePlayer, E: From<P::Error>>(
        &self,
        player: &mut P,
        mut after_tick: impl FnMut(&mut P) -> Result<(), E>,
    ) -> Result<(), E> {
        for cue in self.cues() {
            player.follow(&cue)?;
            if matches!(cue, Cue::Walk(_)) {
                after_tick(player)?;
            }
            if player.has_ended() {
                break;
            }
        }
        Ok(())
    }

    /// How long the route takes, in seconds.
    pub fn seconds(&self) -> f64 {
        let walks = self.legs.iter().filter(|(cue, _)| matches!(cue, Cue::Walk(_)));
        walks.map(|&(_, ticks)| f64::from(ticks)).sum::<f64>() / TICKS_A_SECOND
    }
}
