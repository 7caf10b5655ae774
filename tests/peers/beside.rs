//! This build of the program beside another, such as an earlier release, which `ZWALK_OTHER` names.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::checking::episode_maps;
use crate::opening::save_villages;
use crate::reaching::save_sites;
use crate::support::shared_path;

/// Times are those of the fastest of so many runs, taken in turn.
const RUNS: usize = 3;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// When `check` printed that the level is finished, or else the same as `seconds`.
    verdict_seconds: f64,
    /// These two are zero where the system has no `/proc`.
    processor_seconds: f64,
    megabytes: f64,
}

/// The processor time of all the programs that this one has waited for.
fn children_seconds() -> f64 {
    const TICKS_A_SECOND: f64 = 100.0;
    let about = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let after_name = about.rsplit(')').next().unwrap_or_default().split_whitespace();
    after_name.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / TICKS_A_SECOND).sum()
}

fn cost(program: &OsStr, words: &str, level: &Path, folder: &Path) -> Cost {
    let (began, mut command, mut kilobytes) = (Instant::now(), Command::new(program), 0.0);
    let spent = children_seconds();
    command.args(words.split(' ')).arg(level).current_dir(folder);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let verdict = std::thread::spawn(move || {
        let verdicts = lines.filter(|line| line.as_ref().unwrap().contains(": finished: "));
        Vec::from_iter(verdicts.map(|_| began.elapsed())).first().copied()
    });
    let status = loop {
        let about =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak =
            about.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        kilobytes = peak.map_or(kilobytes, |peak| peak.parse().unwrap());
        match child.try_wait().unwrap() {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(4)),
        }
    };
    assert!(matches!(status.code(), Some(0 | 3)), "{command:?} ended with {status}");
    Cost {
        seconds: began.elapsed().as_secs_f64(),
        verdict_seconds: verdict.join().unwrap().unwrap_or(began.elapsed()).as_secs_f64(),
        processor_seconds: children_seconds() - spent,
        megabytes: kilobytes / 1024.0,
    }
}

/// `wanted` chooses rows by a part of their name.
pub fn run(wanted: &[String]) {
    let Some(other) = std::env::var_os("ZWALK_OTHER") else {
        return println!("left out, because ZWALK_OTHER is not set");
    };
    let folder = tempfile::tempdir().unwrap();
    // A tiny picture needs all that the window needs before its first step.
    let first_picture = "shot --auto --unlit --size 16x16 --out a.png";
    let mut jobs: Vec<(&str, PathBuf, usize)> =
        save_villages(folder.path()).into_iter().map(|path| (first_picture, path, RUNS)).collect();
    let flood = "reach --scale 1 --up y --preset mesh --spawn 2,3,2";
    jobs.extend(save_sites(folder.path(), 100.0).map(|path| (flood, path, RUNS)));
    if std::env::var_os("ZWALK_LEVELS").is_some_and(|levels| !levels.is_empty()) {
        jobs.push(("layers --save a.zlayers", shared_path("map/lq_e2m4.map"), RUNS));
        jobs.extend(episode_maps().map(|name| ("check", shared_path(&name), 2)));
    } else {
        println!("left out: the maps, because ZWALK_LEVELS is not set");
    }
    println!(
        "job                     this s  other s  times sooner  in processor time  this MB  other MB"
    );
    let mut checks = Vec::new();
    for (words, level, runs) in jobs {
        let name = format!(
            "{} {}",
            words.split(' ').next().unwrap(),
            level.file_name().unwrap().display()
        );
        if !wanted.is_empty() && !wanted.iter().any(|part| name.contains(part)) {
            continue;
        }
        let programs = [OsStr::new(env!("CARGO_BIN_EXE_zwalk")), &other];
        let costs = Vec::from_iter(
            (0..runs).map(|_| programs.map(|it| cost(it, words, &level, folder.path()))),
        );
        let [this, other] = [0, 1].map(|side| {
            costs
                .iter()
                .map(|pair| pair[side])
                .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
                .unwrap()
        });
        let (ratio, less_work) =
            (other.seconds / this.seconds, other.processor_seconds / this.processor_seconds);
        println!(
            "{name:<22}{:>8.2}{:>9.2}{ratio:>14.2}{less_work:>19.2}{:>9.0}{:>10.0}",
            this.seconds, other.seconds, this.megabytes, other.megabytes
        );
        checks.extend((words == "check").then_some([ratio, this.verdict_seconds / other.seconds]));
    }
    if !checks.is_empty() {
        let [ratio, verdict] = [0, 1].map(|column| {
            (checks.iter().map(|it| it[column].ln()).sum::<f64>() / checks.len() as f64).exp()
        });
        println!(
            "check, geometric mean: {ratio:.2} times sooner, and the verdict after {verdict:.2} of the other's whole check"
        );
    }
}
