//! The program, run as a script would run it.

mod memory;
mod outputs;
mod playing;
mod typing;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::course::{ground, wall};
use crate::support::obj_text;

/// `zwalk` with no display, in a folder that has `yard.obj` and `east.route`.
pub fn command(folder: &Path, arguments: &str) -> Command {
    fs::write(folder.join("yard.obj"), obj_text(&[ground(), wall(2.0, 0.0)].concat())).unwrap();
    fs::write(folder.join("east.route"), "# go\nat -1 0 0\n0.5 0 0 jump\n2 3 0\n").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
    command.args(arguments.split_whitespace()).current_dir(folder);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

fn zwalk(folder: &Path, arguments: &str) -> Output {
    command(folder, arguments).output().unwrap()
}

#[track_caller]
fn assert_fails(output: &Output, status: i32, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains(cause), "`{cause}` is not in: {message}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{message}");
}

fn json_of(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn info_reports_the_level_and_clamps_the_spacing_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let yard =
        &json_of(&zwalk(folder.path(), "info yard.obj --json --spacing 3 --scale 2 --no-auto"))[0];
    assert_eq!(
        [&yard["format"], &yard["triangles"], &yard["spawn"]],
        [&json!("obj"), &json!(4), &Value::Null]
    );
    assert_eq!(yard["bounds"], json!([[-24.0, 0.0, -24.0], [24.0, 8.0, 24.0]]));
    assert!(
        yard["settings"]["spacing"] == 1.4
            && yard["warnings"][0].as_str().unwrap().contains("spacing")
    );
    let cafe = &json_of(&zwalk(folder.path(), "info --json"))[0];
    assert!(
        cafe["brushes"].as_u64().unwrap() > 500
            && cafe["settings"]["cell"] == 0.04
            && cafe["warnings"] == json!([])
    );
}

#[test]
fn walk_prints_a_line_a_tick_and_the_same_every_time() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| {
        zwalk(folder.path(), "walk yard.obj --route east.route --krug-w 11 --spawn -3,0,-1")
    });
    assert_eq!(first.stdout, second.stdout);
    let trace = json_of(&first);
    assert_eq!((trace.len(), &trace[0]["grounded"]), (150, &json!(false)));
    let x = trace[149]["pos"][0].as_f64().unwrap();
    assert!((x - 1.8).abs() < 0.08);
    assert_eq!(
        trace[149],
        json!({ "tick": 150, "pos": [x, 0.0, 0.0], "grounded": true, "layer": 0, "krug_w": 11, "spacing": 1.0 })
    );
}

#[test]
fn layers_shot_and_reach_write_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let picture = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    for arguments in [
        "layers --out l",
        "shot yard.obj --out plain.png",
        "shot yard.obj --out marked.png --overlay",
        "shot yard.obj --route east.route --out a.gif --size 96x64",
    ] {
        assert!(zwalk(folder.path(), arguments).status.success(), "{arguments}");
    }
    let files = fs::read_dir(folder.path().join("l")).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.filter(|file| file.extension().is_some_and(|it| it == "png")).count(), 13);
    assert!(
        picture("l/layer-001.png") != picture("l/layer-004.png")
            && picture("plain.png") != picture("marked.png")
    );
    assert_eq!(
        [picture("plain.png").dimensions(), picture("a.gif").dimensions()],
        [(1280, 720), (96, 64)]
    );
    let reach = &json_of(&zwalk(folder.path(), "reach yard.obj --json --out r --spawn 0,0,0"))[0];
    assert!(
        reach["area_m2"].as_f64().unwrap() > 320.0 && reach["falls"].as_array().unwrap().len() == 1
    );
    assert!(reach["note"].as_str().unwrap().contains("jumps and swimming are left out"));
    assert!(picture("r/storey-00.png").width() > 500);
}

#[test]
fn the_picture_far_from_the_origin_is_the_picture_at_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("plain.obj"),
        "v -2e4 0 -2e4\nv -2e4 0 2e4\nv 2e4 0 2e4\nv 2e4 0 -2e4\nf 1 2 3 4\n",
    )
    .unwrap();
    let [near, far] = ["100.3,0,0.3", "19000.3,0,18000.3"].map(|spawn| {
        assert!(
            zwalk(
                folder.path(),
                &format!("shot plain.obj --out a.png --size 320x180 --spawn {spawn}")
            )
            .status
            .success()
        );
        image::open(folder.path().join("a.png")).unwrap().into_rgb8().into_raw()
    });
    assert!(
        near.iter().zip(&far).filter(|(near, far)| near.abs_diff(**far) > 8).count()
            < near.len() / 200
    );
}

#[test]
fn failures_have_their_exit_status_and_name_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.obj"), "v 0 0 0\nf 1 2 3\n").unwrap();
    let cases = [
        ("info bad.obj", 1, "bad.obj: line 2"),
        ("info gone.map", 1, "gone.map"),
        ("walk --route bad.obj", 1, "bad.obj: line 1"),
        ("walk --route east.route --cell 0.005 --layer-memory 0.01", 1, "--layer-memory"),
        ("", 1, "no display"),
        ("walk", 2, "--route"),
        ("info --krug-w 3", 2, "4 to 64"),
        ("info --step 1.2 --height 1", 2, "below height"),
        ("info --spawn 1,2", 2, "X,Y,Z"),
        ("yard.obj --trace yard.obj", 2, "the level itself"),
    ];
    for (arguments, status, cause) in cases {
        assert_fails(&zwalk(folder.path(), arguments), status, cause);
    }
}

#[test]
fn a_flag_beats_a_route_also_where_it_asks_for_the_default() {
    let folder = tempfile::tempdir().unwrap();
    let hall = format!("// Game: Quake\n{}", crate::support::maps::hall("", &[]));
    fs::write(folder.path().join("a.map"), hall).unwrap();
    fs::write(folder.path().join("small"), "set layer-memory 0.01\n0.1 0 0\n").unwrap();
    assert_fails(&zwalk(folder.path(), "walk --route small"), 1, "--layer-memory");
    assert_eq!(json_of(&zwalk(folder.path(), "walk --route small --layer-memory 256")).len(), 6);
    for (flags, is_chosen) in
        [("", true), ("--auto", true), ("--auto --no-auto", false), ("--no-auto --auto", true)]
    {
        let report = &json_of(&zwalk(folder.path(), &format!("info yard.obj --json {flags}")))[0];
        assert_eq!(report["spawn"].is_array(), is_chosen, "{flags}");
    }
    fs::write(folder.path().join("other"), "rules game\nset game halflife\n0.5 0 0 crouch\n")
        .unwrap();
    let spacing = |flags| {
        json_of(&zwalk(folder.path(), &format!("walk a.map --route other {flags}")))[29]["spacing"]
            .clone()
    };
    assert_eq!(spacing("--game auto"), spacing("--game quake"));
    assert_ne!(spacing("--game auto"), spacing(""));
}
