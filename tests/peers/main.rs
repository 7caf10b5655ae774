//! zwalk beside its peers, in one run. Words after `--` choose parts, and levels by name.

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the rest of it is for the tests")]
mod support;

mod beside;
mod box3d;
mod capturing;
mod checking;
mod comparing;
mod frames;
mod further;
mod inputs;
mod jolt;
mod levels;
mod multitude;
mod opening;
mod reaching;
mod rivals;
mod scans;
mod vast;
mod waits;

use support::Rig;
use zwalk::internals::renderer_name;

/// A part's name, and what it does with the words that name no part.
type Section = (&'static str, fn(&mut Rig, &[String]));

/// With no words, all of these run. With only the names of levels, the first does.
const PARTS: &[Section] = &[
    ("peers", comparing::run),
    ("further", |rig, _| further::run(rig)),
    ("frames", |rig, _| frames::report(rig)),
    ("vast", |rig, _| vast::run(rig)),
    ("opening", |rig, _| opening::report(rig)),
    ("waits", waits::report),
    ("beside", beside::run),
    ("reaching", |rig, _| reaching::report(rig)),
    ("scans", scans::report),
    ("checking", |rig, _| checking::report(rig)),
];
/// This one runs only when it is named.
const TUNING: Section = ("ticks", comparing::run_ticks);

fn main() {
    let rig = &mut Rig::new();
    let parts = || PARTS.iter().chain([&TUNING]);
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (named, others): (Vec<_>, Vec<_>) =
        words.partition(|word| parts().any(|part| part.0 == word));
    if std::env::args().any(|word| word == capturing::PINNED) {
        return capturing::print_times(rig, &others);
    }
    let chosen: Vec<_> = match (named.is_empty(), others.is_empty()) {
        (true, true) => PARTS.iter().collect(),
        (true, false) => vec![&PARTS[0]],
        (false, _) => parts().filter(|part| named.iter().any(|word| part.0 == word)).collect(),
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("{}; {cores} cores", renderer_name(&rig.context.gl));
    for (name, run) in chosen {
        println!("\n== {name}");
        run(rig, &others);
    }
}
