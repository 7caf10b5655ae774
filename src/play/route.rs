//! Routes: wishes written down, to be walked again.

use std::path::Path;

use glam::DVec3;

use crate::level::{Fault, FileError, text};
use crate::walk::{MAX_SPEED, TICK, Wish};

/// The longest line of a route, in seconds.
const MAX_SECONDS: f64 = 86_400.0;

#[derive(Clone, Debug, PartialEq)]
enum Leg {
    Walk {
        ticks: u32,
        wish: Wish,
    },
    At(DVec3),
    /// A line that is only a comment. The guided tour shows these.
    Remark(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(Vec<Leg>);

/// One tick of a route, or something that takes none.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    Walk(Wish),
    Put(DVec3),
    Say(String),
}

impl Route {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        text::read_text(path)
            .and_then(|text| Self::parse(&text))
            .map_err(|fault| fault.in_file(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        let legs = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        legs.map(|(line, number)| Leg::parse(line).map_err(|cause| Fault::at(number, cause)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The route tick by tick.
    pub fn cues(&self) -> impl Iterator<Item = Cue> + use<> {
        self.0.clone().into_iter().flat_map(|leg| {
            let (first, rest) = match leg {
                Leg::Walk { ticks, wish } => (
                    (ticks > 0).then_some(Cue::Walk(wish)),
                    (ticks.saturating_sub(1), wish.jumping(false)),
                ),
                Leg::At(feet) => (Some(Cue::Put(feet)), Default::default()),
                Leg::Remark(remark) => (Some(Cue::Say(remark)), Default::default()),
            };
            first.into_iter().chain((0..rest.0).map(move |_| Cue::Walk(rest.1)))
        })
    }
}

impl Leg {
    fn parse(line: &str) -> Result<Self, String> {
        let (line, comment) = line.split_once('#').unwrap_or((line, ""));
        let mut words = line.split_whitespace().peekable();
        if words.peek().is_none() {
            return Ok(Self::Remark(comment.trim().into()));
        }
        if words.next_if(|word| word.eq_ignore_ascii_case("at")).is_some() {
            let rest: Vec<_> = words.collect();
            rest.iter().try_for_each(|word| text::number(word).map(drop))?;
            return text::point(&rest.join(" "))
                .map(Self::At)
                .map_err(|cause| format!("the place after `at` {cause}"));
        }
        let [seconds, x, z] = text::numbers(&mut words)
            .map_err(|cause| format!("{cause}; a line is `SECONDS VX VZ [jump]` or `at X Y Z`"))?;
        let jump = words.next_if(|word| word.eq_ignore_ascii_case("jump")).is_some();
        match words.next() {
            Some(word) => Err(format!("expected `jump` or the end of the line, found `{word}`")),
            None if !(0.0..=MAX_SECONDS).contains(&seconds) => {
                Err(format!("seconds must be from 0 to {MAX_SECONDS}, not {seconds}"))
            }
            None if x.hypot(z) > MAX_SPEED => {
                Err(format!("the speed is past the limit of {MAX_SPEED} m/s"))
            }
            None => Ok(Self::Walk {
                ticks: (seconds * TICK.recip().round()).round() as u32,
                wish: Wish::moving(x, z).jumping(jump),
            }),
        }
    }
}
