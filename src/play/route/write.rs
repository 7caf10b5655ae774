//! Writing a route's text. Reading it again gives the very same ticks.

use std::fmt;

use super::cues::{Cue, Route, Setting, TICKS_A_SECOND};
use crate::error::harmless;
use crate::walk::Wish;

/// Seconds are rounded to so many parts, which still tell every tick apart.
const SECOND_PARTS: f64 = 1000.0;

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (rules, others): (Vec<_>, Vec<_>) =
            self.settings.iter().partition(|set| set.name == "rules");
        rules.iter().try_for_each(|rules| writeln!(out, "rules {}", rules.value))?;
        others.iter().try_for_each(|setting| writeln!(out, "{setting}"))?;
        let mut pitch = None;
        for (cue, times) in &self.legs {
            match cue {
                Cue::Walk(wish) => {
                    match wish.pitch {
                        now if now == std::mem::replace(&mut pitch, now) => {}
                        Some(degrees) => writeln!(out, "look {degrees}")?,
                        None => writeln!(out, "look off")?,
                    }
                    write_wish(out, wish, *times)?;
                }
                Cue::Put(feet) => writeln!(out, "at {} {} {}", feet.x, feet.y, feet.z)?,
                Cue::Fire { entity, .. } => writeln!(out, "fire {entity}")?,
                Cue::Say(remark) => {
                    writeln!(out, "# {}", harmless(remark.replace(char::is_control, " ")))?
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, value, .. } = self;
        if value.chars().all(|c| c.is_alphanumeric() || "+-.,/*_".contains(c)) {
            write!(out, "{}", format!("set {name} {value}").trim_end())
        } else {
            write!(out, "set {name} {}", harmless(serde_json::Value::from(value.as_str())))
        }
    }
}

fn write_wish(out: &mut fmt::Formatter, wish: &Wish, ticks: u32) -> fmt::Result {
    let seconds = (f64::from(ticks) / TICKS_A_SECOND * SECOND_PARTS).round() / SECOND_PARTS;
    write!(out, "{seconds} {} {}", wish.velocity[0], wish.velocity[1])?;
    let words =
        [("jump", wish.jump), ("crouch", wish.crouch), ("up", wish.up), ("down", wish.down)];
    words.iter().filter(|word| word.1).try_for_each(|word| write!(out, " {}", word.0))?;
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use crate::settings::Rules;

    #[test]
    fn what_is_written_reads_back_as_the_same_ticks_and_settings() {
        let awkward = "Material #25 \"a\"\n1 9 9";
        let (rules, pass) = (Some(Rules::Game), vec![awkward.into()]);
        let mut route = Route::with_settings(&Options { rules, pass, ..Options::default() });
        let mut random = fastrand::Rng::with_seed(1);
        let mut cues = Vec::new();
        for _ in 0..200 {
            let pitch = random.bool().then(|| random.f64() * 90.0);
            let wish =
                Wish { pitch, crouch: random.bool(), ..Wish::moving(random.f64(), -random.f64()) };
            cues.extend(
                (0..random.u32(1..99)).map(|_| Cue::Walk(wish.jumping(random.u8(..20) == 0))),
            );
        }
        cues.iter().for_each(|cue| route.push(cue.clone()));
        let read = Route::parse(&route.to_string()).unwrap();
        assert!(read.cues().eq(cues));
        assert_eq!(Vec::from_iter(read.settings.iter().map(|set| &set.value)), ["game", awkward]);
    }
}
