//! The time from triangles to finished layers.

use std::process::Command;
use std::time::{Duration, Instant};

use zwalk::internals::Level;

use crate::levels::{self, best_of, settings_of};
use crate::support::Rig;

/// Capture times are the best of so many runs.
pub const CAPTURE_RUNS: usize = 5;
/// The argument with which the benchmark runs itself on one core.
pub const PINNED: &str = "--pinned-capture";

/// Sorting, cutting, drawing, read-back and packing. Also gives the layers' bytes.
pub fn capture_whole(rig: &Rig, level: &Level) -> (Duration, usize) {
    let (settings, level, began) = (settings_of(level), level.clone(), Instant::now());
    let mut tiles = rig.tiles(level, settings);
    tiles.require_all().unwrap();
    (began.elapsed(), tiles.bytes())
}

/// In milliseconds. Software OpenGL counts the cores when it starts, so this takes a new process,
/// and Linux's `taskset` to hold it to one.
pub fn on_one_core(level: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let allowed = status.split_once("Cpus_allowed_list:")?.1.trim_start();
    let core = allowed.split(|letter: char| !letter.is_ascii_digit()).next()?;
    let mut pinned = Command::new("taskset");
    pinned.args(["--cpu-list", core]).arg(std::env::current_exe().ok()?).args([PINNED, level]);
    String::from_utf8(pinned.output().ok()?.stdout).ok()?.trim().parse().ok()
}

/// What that process does.
pub fn print_times(rig: &Rig, words: &[String]) {
    for (_, level) in levels::chosen(words) {
        println!("{}", best_of(CAPTURE_RUNS, || capture_whole(rig, &level).0).as_secs_f64() * 1e3);
    }
}
