//! The real window under Xvfb, driven by xdotool and read through its trace.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::course::{ground, wall};
use crate::support::obj_text;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Window {
    program: Child,
    server: Child,
    display: String,
    id: String,
    folder: tempfile::TempDir,
}

impl Window {
    fn open(level: Option<&str>) -> Self {
        Self::open_with(level, None)
    }

    fn open_with(level: Option<&str>, variable: Option<(&str, &str)>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        level.iter().for_each(|text| fs::write(folder.path().join("level.obj"), text).unwrap());
        let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
        command
            .args(level.map(|_| ["level.obj", "--spawn", "0,0,0"]).into_iter().flatten())
            .args(["--trace", "trace", "--record", "route"])
            .current_dir(folder.path());
        let mut window = Self::start(command.envs(variable), folder);
        window.until("it walks", |_| true);
        window.focus("zwalk");
        window
    }

    /// Starts a program on a display of its own.
    fn start(command: &mut Command, folder: tempfile::TempDir) -> Self {
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = server.expect("Xvfb is needed; tests/run installs it");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        command
            .env("DISPLAY", &display)
            .env("XDG_CONFIG_HOME", folder.path())
            .env_remove("WAYLAND_DISPLAY")
            .stderr(fs::File::create(folder.path().join("errors")).unwrap());
        Self { program: command.spawn().unwrap(), server, display, id: String::new(), folder }
    }

    fn focus(&mut self, title: &str) {
        self.id = self.xdotool(&format!("search --name {title}")).trim().into();
        self.xdotool("windowfocus --sync WINDOW mousemove 150 690");
    }

    /// Waits until some window's title fits a pattern that has no spaces.
    #[track_caller]
    fn until_titled(&mut self, pattern: &str) {
        let deadline = Instant::now() + PATIENCE;
        while self.xdotool(&format!("search --name {pattern}")).is_empty() {
            let is_running = self.program.try_wait().unwrap().is_none();
            let (title, errors) = (self.xdotool("getwindowname WINDOW"), self.read("errors"));
            assert!(is_running && Instant::now() < deadline, "{title} is not {pattern}\n{errors}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.replace("WINDOW", &self.id).split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8(output.expect("xdotool is needed; tests/run installs it").stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    /// The first new last line of the trace that `wanted` accepts.
    #[track_caller]
    fn until(&mut self, what: &str, mut wanted: impl FnMut(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            std::thread::sleep(Duration::from_millis(30));
            let last = self
                .read("trace")
                .lines()
                .rev()
                .find_map(|line| serde_json::from_str::<Value>(line).ok());
            if let Some(last) = last.clone().filter(&mut wanted) {
                return last;
            }
            let running = self.program.try_wait().unwrap().is_none();
            assert!(
                running && Instant::now() < deadline,
                "waited in vain until {what}: {last:?}\n{}",
                self.read("errors")
            );
        }
    }

    #[track_caller]
    fn quit(&mut self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
        let deadline = Instant::now() + PATIENCE;
        while self.program.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "{keys} did not quit");
            std::thread::sleep(Duration::from_millis(30));
        }
        assert!(self.program.wait().unwrap().success(), "{}", self.read("errors"));
    }

    /// Waits until the feet have stayed put for a second of ticks, and returns where.
    #[track_caller]
    fn until_still(&mut self) -> [f64; 3] {
        let mut since = (Value::Null, 0);
        let last = self.until("it stands still", |line| {
            let tick = line["tick"].as_u64().unwrap();
            if since.0 != line["pos"] {
                since = (line["pos"].clone(), tick);
            }
            tick > since.1 + 60
        });
        position(&last)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.program.kill().and_then(|()| self.program.wait());
        // Asked rather than killed, Xvfb removes its socket.
        _ = Command::new("sh")
            .args(["-c", "kill $0"])
            .arg(self.server.id().to_string())
            .status()
            .map_or_else(|_| self.server.kill(), |_| Ok(()));
        _ = self.server.wait();
    }
}

fn position(line: &Value) -> [f64; 3] {
    serde_json::from_value(line["pos"].clone()).unwrap()
}

#[test]
fn keys_walk_the_cafe_and_change_the_method() {
    let window = &mut Window::open(None);
    window.xdotool("keydown w");
    window.until("W walks north", |line| position(line)[2] < 0.25);
    window.xdotool("keyup w key l bracketright bracketright minus minus");
    window.until("the keys have acted", |line| {
        line["overlay"] == false && line["krug_w"] == 18 && line["spacing"] == 0.8
    });
    window.xdotool(&format!("key m{}", " equal".repeat(12)));
    window.until("classic mode allows a wide spacing", |line| line["spacing"] == 2.0);
    window.xdotool("key m r");
    window.until("it is back at the start", |line| {
        line["spacing"] == 1.4 && position(line) == [0.0, 0.0, 1.25]
    });
    window.xdotool("key f keydown space");
    window.until("it flies", |line| position(line)[1] > 1.5);
    window.xdotool("keyup space key f");
    window.until("it has dropped", |line| line["grounded"] == true);
    window.xdotool("key F12");
    let picture = window.folder.path().join("zwalk-1.png");
    window.until("a picture is saved", |_| {
        image::open(&picture).is_ok_and(|image| image.width() == 1280)
    });
    window.quit("ctrl+q");
}

#[test]
fn it_survives_lost_focus_a_grab_and_a_tiny_window() {
    let window = &mut Window::open(Some(&obj_text(&[ground(), wall(9.0, 0.0)].concat())));
    let start = window.until_still();
    window.xdotool("keydown Up");
    window.until("Up walks", |line| position(line) != start);
    let root = window.xdotool("search --maxdepth 0 --name .*");
    window.xdotool(&format!("windowfocus {}", root.trim()));
    window.until_still();
    window.xdotool("keyup Up windowfocus --sync WINDOW key r mousemove 700 400 click 1 sleep 0.5 mousemove_relative 40 0 sleep 0.5 key Escape");
    for size in ["1 1", "800 1", "800 600"] {
        window.xdotool(&format!("windowsize --sync WINDOW {size}"));
        window.until_still();
    }
    window.xdotool("keydown w");
    let [x, _, z] =
        position(&window.until("W walks", |line| position(line)[0].hypot(position(line)[2]) > 0.5));
    // A chosen start faces a multiple of 30 degrees.
    assert!(
        (3.0..27.0).contains(&x.atan2(z).to_degrees().rem_euclid(30.0)),
        "the mouse did not turn the camera: {x}, {z}"
    );
}

#[test]
fn a_saved_level_reloads_and_a_broken_one_leaves_the_old_running() {
    // On a GPU the window does not wait for the reader, and draws with smoothed edges.
    let window = &mut Window::open_with(Some(&obj_text(&ground())), Some(crate::drivers::AS_A_GPU));
    window.xdotool("keydown d");
    window.until("D walks", |line| position(line) != [0.0; 3]);
    window.xdotool("keyup d");
    let ([x, _, z], path, errors) = (
        window.until_still(),
        window.folder.path().join("level.obj"),
        window.folder.path().join("errors"),
    );
    fs::write(&path, "v 0 0 0\nv 1 0").unwrap();
    window.until("the error is shown", |_| {
        fs::read_to_string(&errors).unwrap().contains("level.obj: line 2")
    });
    assert_eq!(window.until_still(), [x, 0.0, z]);
    fs::write(&path, obj_text(&crate::support::course::floor([-12.0, 12.0], 0.25))).unwrap();
    window.until("it stands on the new floor", |line| position(line) == [x, 0.25, z]);
}

#[test]
fn a_recorded_walk_is_walked_again_and_the_view_is_remembered() {
    let window = &mut Window::open(Some(&obj_text(&[ground(), wall(2.0, 0.0)].concat())));
    window.xdotool("key v keydown w keydown Left key space");
    window.until("it walks in first person", |line| {
        let [x, y, z] = position(line);
        line["view"] == "first" && line["camera"][0] == x && y == 0.0 && x.hypot(z) > 0.5
    });
    window.xdotool("keyup w keyup Left");
    window.quit("ctrl+q");
    let mut walk = Command::new(env!("CARGO_BIN_EXE_zwalk"));
    let walk = walk.args(["walk", "level.obj", "--route", "route"]).current_dir(&window.folder);
    let walked = String::from_utf8(walk.output().unwrap().stdout).unwrap();
    let places = |trace: &str| {
        Vec::from_iter(trace.lines().map(|line| position(&serde_json::from_str(line).unwrap())))
    };
    assert_eq!(places(&walked), places(&window.read("trace")));
    assert!(window.read("zwalk/options.json").contains(r#""view": "first""#));
}

#[test]
fn a_level_that_fails_to_open_leaves_the_old_trace_and_recording() {
    let window = &mut Window::open(Some(&obj_text(&ground())));
    window.quit("ctrl+q");
    let before = ["trace", "route"].map(|name| window.read(name));
    fs::write(window.folder.path().join("level.obj"), "v 1 2\n").unwrap();
    let mut command =
        crate::commands::command(window.folder.path(), "level.obj --trace trace --record route");
    command.env("DISPLAY", &window.display).env("XDG_CONFIG_HOME", window.folder.path());
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(said.contains("level.obj: line 1"), "{said}");
    assert_eq!(["trace", "route"].map(|name| window.read(name)), before);
}

#[test]
fn ctrl_o_chooses_a_level_with_no_help_from_the_desktop() {
    let window = &mut Window::open(Some(&obj_text(&ground())));
    let raised = obj_text(&crate::support::course::floor([-12.0, 12.0], 3.0));
    fs::write(window.folder.path().join("raised floor.obj"), raised).unwrap();
    window.xdotool("key ctrl+o");
    let before = window.until_still();
    window.xdotool("type raised");
    assert_eq!(window.until_still(), before, "typing must not walk");
    window.xdotool("key Return");
    window.until("it stands in the other level", |line| position(line)[1] == 3.0);
}

#[test]
fn without_egl_a_command_takes_one_hidden_window_for_all_that_it_does() {
    let window = Window::open(Some(&obj_text(&ground())));
    let arguments = "layers yard.obj --cell 0.2 --save a.zlayers --out pictures";
    let mut command = crate::commands::command(window.folder.path(), arguments);
    command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none");
    let unseen = command.output().unwrap();
    assert!(String::from_utf8_lossy(&unseen.stderr).contains("OpenGL 3.3 is not available"));
    let output = command.env("DISPLAY", &window.display).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(window.folder.path().join("pictures/layer-000.png").exists());
}

#[test]
fn opened_from_the_desktop_a_broken_level_gives_way_to_the_cafe() {
    let entry = include_str!("../../assets/zwalk.desktop");
    let words = entry.lines().find_map(|line| line.strip_prefix("Exec=zwalk ")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.obj"), "v 1 2\n").unwrap();
    let mut command = crate::commands::command(folder.path(), &words.replace("%f", "level.obj"));
    let window = &mut Window::start(&mut command, folder);
    window.until_titled("^Kafe.Krug.-.zwalk$");
    assert!(window.read("errors").contains("level.obj: line 1"));
    assert_eq!(window.xdotool("search --class zwalk"), window.xdotool("search --name zwalk"));
}

#[test]
fn the_cdnr1_example_walks_under_its_bridge_and_stops_at_its_partitions() {
    let cargo = |verb| {
        let mut command = Command::new(env!("CARGO"));
        command.args([verb, "--quiet", "--locked", "--example", "cdnr1"]);
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        command
    };
    assert!(cargo("build").status().unwrap().success());
    let window = &mut Window::start(&mut cargo("run"), tempfile::tempdir().unwrap());
    window.until_titled("layer.0.at.7.7.0.0.11.0");
    window.focus("CDNR-1");
    // The partitions' faces are at z = 1.4 and 12.6, and the body's radius is 0.3.
    for (key, z) in [("Up", "1.7"), ("Down", "12.3")] {
        window.xdotool(&format!("keydown {key}"));
        window.until_titled(&format!("layer.0.at.7.7.0.0.{z}"));
        window.xdotool("sleep 0.5");
        window.until_titled(&format!("layer.0.at.7.7.0.0.{z}"));
        window.xdotool(&format!("keyup {key}"));
    }
    window.quit("Escape");
}
