//! Reading a route's text.

use std::path::Path;

use super::cues::{Cue, MAX_SECONDS, Route, Setting, TICKS_A_SECOND};
use crate::error::{Fault, FileError};
use crate::settings::RULES;
use crate::text;
use crate::walk::wish::{MAX_SPEED, Wish};

const LINES: &str = "a line is `SECONDS VX VZ [jump] [crouch] [up] [down]`, or begins with `at`, `look`, `fire`, `rules` or `set`";
/// In degrees.
const STEEPEST_LOOK: f64 = 90.0;

#[derive(Default)]
struct Reader {
    route: Route,
    pitch: Option<f64>,
    has_walked: bool,
}

impl Route {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        crate::formats::files::read_text(path)
            .and_then(|text| Self::parse(&text))
            .map_err(|fault| fault.in_file(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut reader = Reader::default();
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if !["", Self::SIGNATURE].contains(&line) {
                reader.read(line, number).map_err(|cause| Fault::at(number, cause))?;
            }
        }
        Ok(reader.route)
    }
}

impl Reader {
    fn read(&mut self, whole: &str, number: usize) -> Result<(), String> {
        let (line, comment) = whole.split_once('#').unwrap_or((whole, ""));
        let (first, rest) = first_word(line);
        let leg = match first.to_ascii_lowercase().as_str() {
            "" => (Cue::Say(comment.trim().into()), 1),
            "at" => (Cue::Put(place(rest)?), 1),
            "fire" => (Cue::Fire { entity: entity(rest)?, line: number }, 1),
            "look" => return pitch(rest).map(|pitch| self.pitch = pitch),
            "rules" => {
                crate::text::name(rest, &RULES).map_err(|cause| format!("`rules` {cause}"))?;
                return self.set("rules", rest, number);
            }
            "set" => {
                let (name, value) = first_word(first_word(whole).1);
                return self.set(name, value, number);
            }
            _ => self.wish(line)?,
        };
        self.route.legs.push(leg);
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str, line: usize) -> Result<(), String> {
        if self.has_walked {
            return Err("`rules` and `set` must come before the first wish".into());
        }
        // A value in quotes is a JSON string, so it can hold anything.
        let value = if value.starts_with('"') {
            serde_json::Deserializer::from_str(value).into_iter().next().and_then(Result::ok)
        } else {
            value.split('#').next().map(|value| value.trim().to_owned())
        };
        let name = name.trim_start_matches('-').to_ascii_lowercase().replace('_', "-");
        let value = value.ok_or("the quoted value is not closed, or has a lone backslash")?;
        self.route.settings.push(Setting { name, value, line });
        Ok(())
    }

    fn wish(&mut self, line: &str) -> Result<(Cue, u32), String> {
        let mut words = line.split_whitespace();
        let [seconds, x, z] =
            text::numbers(&mut words).map_err(|cause| format!("{cause}; {LINES}"))?;
        let mut wish = Wish { pitch: self.pitch, ..Wish::moving(x, z) };
        for word in words {
            *match word.to_ascii_lowercase().as_str() {
                "jump" => &mut wish.jump,
                "crouch" => &mut wish.crouch,
                "up" => &mut wish.up,
                "down" => &mut wish.down,
                _ => {
                    return Err(format!(
                        "expected `jump`, `crouch`, `up`, `down` or the end of the line, found `{word}`"
                    ));
                }
            } = true;
        }
        if !(0.0..=MAX_SECONDS).contains(&seconds) {
            return Err(format!("seconds must be from 0 to {MAX_SECONDS}, not {seconds}"));
        }
        if x.hypot(z) > MAX_SPEED {
            return Err(format!("the speed is past the limit of {MAX_SPEED} m/s"));
        }
        self.has_walked = true;
        Ok((Cue::Walk(wish), (seconds * TICKS_A_SECOND).round() as u32))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (first, rest.trim())
}

fn place(text: &str) -> Result<glam::DVec3, String> {
    let words: Vec<_> = text.split_whitespace().collect();
    words.iter().try_for_each(|word| text::number(word).map(drop))?;
    text::point(&words.join(" ")).map_err(|cause| format!("the place after `at` {cause}"))
}

fn entity(text: &str) -> Result<usize, String> {
    text.parse()
        .map_err(|_| format!("`fire` takes an entity's number, counted from 0, not `{text}`"))
}

fn pitch(text: &str) -> Result<Option<f64>, String> {
    if text.eq_ignore_ascii_case("off") {
        return Ok(None);
    }
    match text::number(text)? {
        pitch if pitch.abs() <= STEEPEST_LOOK => Ok(Some(pitch)),
        pitch => Err(format!(
            "`look` must be from -{STEEPEST_LOOK} to {STEEPEST_LOOK} degrees, not {pitch}"
        )),
    }
}
