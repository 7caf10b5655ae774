//! Each command on a small and a large input. If `ZWALK_OTHER` names another build of the program, such
//! as an earlier release, the two take turns.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::checking::episode_maps;
use crate::inputs;
use crate::reaching::save_sites;
use crate::support::{Rig, shared_path};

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

fn cost(program: &OsStr, words: &str, level: Option<&Path>) -> Cost {
    let (began, mut command, mut kilobytes) = (Instant::now(), Command::new(program), 0.0);
    let spent = children_seconds();
    command.args(words.split(' ')).args(level).current_dir(inputs::folder());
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

/// A command's name in the table, its words, its level unless that is the café, and how often it is run.
type Job = (&'static str, &'static str, Option<PathBuf>, usize);

fn jobs(rig: &mut Rig) -> Vec<Job> {
    // A tiny picture needs all that the window needs before its first frame.
    const OPEN: &str = "shot --auto --unlit --size 16x16 --out a.png";
    const FLOOD: &str = "reach --scale 1 --up y --preset mesh --spawn 2,3,2";
    let (flats, mut jobs) = (Some(inputs::flats()), Vec::new());
    _ = [10, 600].map(inputs::route);
    for (name, words) in [
        ("info", "info --auto"),
        ("open", OPEN),
        ("walk", "walk --auto --route 600.route"),
        ("shot", "shot --auto --out a.png"),
        ("gif", "shot --auto --route 10.route --size 640x360 --out a.gif"),
        ("pictures", "layers --auto --out layers"),
        ("save", "layers --auto --save a.zlayers"),
        ("reach", "reach --auto"),
    ] {
        jobs.extend([None, flats.clone()].map(|level| (name, words, level, RUNS)));
    }
    let (gallery, decoded) = inputs::gallery();
    println!("the gallery's textures decode to {} MB", decoded >> 20);
    let large =
        inputs::villages().into_iter().chain([gallery, inputs::cafe_scan(rig, "cafe.splat", 8e5)]);
    jobs.extend(large.map(|path| ("open", OPEN, Some(path), RUNS)));
    jobs.extend(save_sites(inputs::folder(), 100.0).map(|path| ("reach", FLOOD, Some(path), RUNS)));
    if std::env::var_os("ZWALK_LEVELS").is_some_and(|levels| !levels.is_empty()) {
        let map = Some(shared_path("map/lq_e2m4.map"));
        jobs.push(("shot", "shot --out a.png", map.clone(), RUNS));
        jobs.push(("save", "layers --save a.zlayers", map.clone(), RUNS));
        jobs.push(("quick", "check --quick", map, RUNS));
        jobs.extend(episode_maps().map(|name| ("check", "check", Some(shared_path(&name)), 2)));
    } else {
        println!("left out: the maps, because ZWALK_LEVELS is not set");
    }
    jobs
}

/// `wanted` chooses rows by a part of their name.
pub fn run(rig: &mut Rig, wanted: &[String]) {
    let (other, jobs, mut checks) = (std::env::var_os("ZWALK_OTHER"), jobs(rig), Vec::new());
    println!(
        "job                     this s  this MB  other s  other MB  times sooner  in processor time"
    );
    for (name, words, level, runs) in jobs {
        let name = format!("{name} {}", inputs::name_of(level.as_deref()));
        if !wanted.is_empty() && !wanted.iter().any(|part| name.contains(part)) {
            continue;
        }
        let programs = [Some(OsStr::new(env!("CARGO_BIN_EXE_zwalk"))), other.as_deref()];
        let costs = Vec::from_iter(
            (0..runs).map(|_| programs.map(|it| Some(cost(it?, words, level.as_deref())))),
        );
        let [this, other] = [0, 1].map(|side| {
            costs
                .iter()
                .filter_map(|pair| pair[side])
                .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        });
        let this = this.unwrap();
        print!("{name:<22}{:>8.2}{:>9.0}", this.seconds, this.megabytes);
        let Some(other) = other else {
            println!();
            continue;
        };
        let (ratio, less_work) =
            (other.seconds / this.seconds, other.processor_seconds / this.processor_seconds);
        println!("{:>9.2}{:>10.0}{ratio:>14.2}{less_work:>19.2}", other.seconds, other.megabytes);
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
