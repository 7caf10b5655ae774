//! Jolt's `CharacterVirtual`, in a process of its own. `ZWALK_JOLT` names the folder that holds
//! `include` and `lib` of conda-forge's `jolt-physics`.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use glam::DVec3;
use zwalk::internals::Corners;
use zwalk::{Settings, TICK, Wish};

use crate::levels::Pace;

/// The library checks that its user was built as it was.
const FLAGS: &str = "-std=c++17 -O3 -pthread -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_OBJECT_STREAM \
    -DJPH_CROSS_PLATFORM_DETERMINISTIC -ffp-contract=off";
const X86_FLAGS: &str = "-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c";

/// Builds the driver, if Jolt is installed.
pub fn driver() -> Option<PathBuf> {
    let Some(jolt) = std::env::var_os("ZWALK_JOLT").filter(|folder| !folder.is_empty()) else {
        println!("left out: Jolt, because ZWALK_JOLT is not set");
        return None;
    };
    let (jolt, program) =
        (PathBuf::from(jolt), Path::new(env!("CARGO_TARGET_TMPDIR")).join("jolt"));
    let built = Command::new("c++")
        .args(FLAGS.split_whitespace())
        .args(X86_FLAGS.split_whitespace().filter(|_| cfg!(target_arch = "x86_64")))
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/peers/jolt.cpp"))
        .args(["-I".into(), jolt.join("include"), "-L".into(), jolt.join("lib")])
        .arg(format!("-Wl,-rpath,{}", jolt.join("lib").display()))
        .args(["-lJolt".as_ref(), "-o".as_ref(), program.as_os_str()])
        .status();
    assert!(built.is_ok_and(|status| status.success()), "c++ could not build the driver for Jolt");
    Some(program)
}

pub struct Jolt {
    process: Child,
    answers: BufReader<ChildStdout>,
    pub build_time: Duration,
    pub bytes: usize,
}

impl Jolt {
    pub fn new(driver: &Path, triangles: &[Corners], settings: &Settings, start: DVec3) -> Self {
        let mut process =
            Command::new(driver).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut jolt = Self { process, answers, build_time: Duration::ZERO, bytes: 0 };
        let Settings { height, step, slope, gravity, .. } = *settings;
        let body = [settings.width() / 2.0, height, step, slope, gravity, TICK];
        let head = body.into_iter().chain(start.to_array()).chain([triangles.len() as f64]);
        let (nanoseconds, bytes) =
            jolt.ask(head.chain(triangles.iter().flatten().flat_map(DVec3::to_array)));
        jolt.build_time = Duration::from_nanos(nanoseconds as u64);
        jolt.bytes = bytes as usize;
        jolt
    }

    /// Walks on. The driver times itself, so the pipe costs it nothing.
    pub fn walk(&mut self, wishes: &[Wish]) -> Pace {
        let velocities = wishes.iter().flat_map(|wish| wish.velocity);
        let (nanoseconds, metres) = self.ask([wishes.len() as f64].into_iter().chain(velocities));
        Pace { nanoseconds, metres, ticks: wishes.len() }
    }

    fn ask(&mut self, numbers: impl Iterator<Item = f64>) -> (f64, f64) {
        let (mut question, mut answer) = (String::new(), String::new());
        numbers.for_each(|number| writeln!(question, "{number}").unwrap());
        self.process.stdin.as_mut().unwrap().write_all(question.as_bytes()).unwrap();
        self.answers.read_line(&mut answer).unwrap();
        let (first, second) = answer.trim().split_once(' ').expect("Jolt's driver has stopped");
        (first.parse().unwrap(), second.parse().unwrap())
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}
