//! No output replaces a user's work, and no failed write passes in silence.

use std::fs;
use std::path::Path;

use super::{assert_fails, command, zwalk};

/// A floor whose material has a picture.
fn write_textured_level(folder: &Path) {
    let floor = "mtllib a.mtl\nusemtl a\nv -4 0 -4\nv -4 0 4\nv 4 0 4\nv 4 0 -4\nf 1 2 3 4\n";
    fs::write(folder.join("a.obj"), floor).unwrap();
    fs::write(folder.join("a.mtl"), "newmtl a\nmap_Kd layer-000.png\n").unwrap();
    image::RgbImage::new(2, 2).save(folder.join("layer-000.png")).unwrap();
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name();
    let names = fs::read_dir(folder).unwrap().map(name);
    let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_trace_replaces_only_a_trace_or_an_empty_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my.map");
    let trace = zwalk(folder.path(), "walk yard.obj --route east.route").stdout;
    let cases: [(&[u8], _, _); 5] = [
        (b"{\n\"classname\" \"worldspawn\"\n}\n", 2, "is not a trace"),
        (b"{\"name\":\"other data\"}\n", 2, "is not a trace"),
        (b"\xff\xd8\xff", 2, "is not a trace"),
        (b"", 1, "no display"),
        (&trace, 1, "no display"),
    ];
    for (contents, status, cause) in cases {
        fs::write(&file, contents).unwrap();
        assert_fails(&zwalk(folder.path(), "--trace my.map"), status, cause);
        assert_eq!(fs::read(&file).unwrap(), contents);
    }
}

#[test]
fn no_picture_replaces_the_level_or_its_texture_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    write_textured_level(folder.path());
    let path = |name: &str| folder.path().join(name);
    fs::hard_link(path("a.obj"), path("linked.png")).unwrap();
    let contents = || ["a.obj", "layer-000.png"].map(|name| fs::read(path(name)).unwrap());
    let before = contents();
    for arguments in
        ["shot a.obj --out layer-000.png", "shot a.obj --out linked.png", "layers a.obj --out ."]
    {
        assert_fails(&zwalk(folder.path(), arguments), 2, "the level itself");
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_recording_replaces_only_what_is_named_or_begins_as_a_route() {
    let folder = tempfile::tempdir().unwrap();
    let points = "0.5 1 2\n1 0 3\n";
    for (name, contents, status, cause) in [
        ("room.xyz", points, 2, "is not a route"),
        ("room.txt", points, 2, "is not a route"),
        ("room", "set the table\n", 2, "is not a route"),
        ("walk.ROUTE", points, 1, "no display"),
        ("walk.txt", "# zwalk route\n1 0 3\n", 1, "no display"),
        ("empty.xyz", "", 1, "no display"),
    ] {
        fs::write(folder.path().join(name), contents).unwrap();
        assert_fails(&zwalk(folder.path(), &format!("--record {name}")), status, cause);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), contents);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("room.xyz", folder.path().join("link.route")).unwrap();
        assert_fails(&zwalk(folder.path(), "--record link.route"), 2, "is not a route");
    }
}

#[test]
fn only_an_earlier_runs_unchanged_files_are_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let run = |command: &str| {
        let output = zwalk(folder.path(), &format!("{command} yard.obj --out out"));
        assert!(matches!(output.status.code(), Some(0 | 3)), "{command}");
    };
    let own = ["exit.route", "layer-1.png", "layer-20240131.png", "leak.pts", "storey-07.png"];
    fs::create_dir(&out).unwrap();
    own.iter().for_each(|name| fs::write(out.join(name), name).unwrap());
    run("layers --cell 0.2 --spacing 0.5");
    let mut touched_up = fs::read(out.join("layer-004.png")).unwrap();
    touched_up[60] ^= 1;
    fs::write(out.join("layer-004.png"), touched_up).unwrap();
    fs::copy(out.join("layer-005.png"), out.join("layer-099.png")).unwrap();
    run("reach --cell 0.2");
    run("check --quick");
    run("layers --cell 0.2 --mode classic --spacing 6");
    let kept = ["layer-004.png", "layer-099.png"];
    let written =
        [".zwalk-written", "layer-000.png", "layer-001.png", "storey-00.png", "storey-00.svg"];
    let mut expected = [&own[..], &kept, &written].concat();
    expected.sort();
    assert_eq!(names_in(&out), expected);
    run("check --cell 0.2");
    assert!(own.iter().all(|name| fs::read(out.join(name)).unwrap() == name.as_bytes()));
}

#[test]
#[cfg(unix)]
fn a_link_in_the_folder_is_replaced_and_its_target_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("out")).unwrap();
    fs::write(path("mine"), "mine").unwrap();
    let links = [("layer-000.png", "mine"), (".zwalk-written", "mine"), ("layer-001.png", "none")];
    for (name, target) in links {
        std::os::unix::fs::symlink(path(target), path("out").join(name)).unwrap();
    }
    assert!(zwalk(folder.path(), "layers yard.obj --cell 0.2 --out out").status.success());
    assert!(fs::read(path("mine")).unwrap() == b"mine" && !path("none").exists());
    assert!(links.iter().all(|link| !path("out").join(link.0).is_symlink()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_film_that_is_stopped_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().canonicalize().unwrap().join("out");
    fs::create_dir(&out).unwrap();
    fs::write(out.join("a.gif"), "old").unwrap();
    fs::write(folder.path().join("day.route"), "86400 0 0").unwrap();
    let arguments = "shot yard.obj --unlit --size 160x90 --out out/a.gif --route day.route";
    let mut program = command(folder.path(), arguments).spawn().unwrap();
    let open_files = format!("/proc/{}/fd", program.id());
    let is_draft = |file: fs::DirEntry| {
        file.path().read_link().is_ok_and(|target| target.starts_with(&out))
            && file.path().metadata().is_ok_and(|about| about.len() > 1000)
    };
    let has_begun = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::read_dir(&open_files).unwrap().flatten().any(is_draft)
    });
    program.kill().unwrap();
    program.wait().unwrap();
    assert!(has_begun, "no frame was written");
    assert!(names_in(&out) == ["a.gif"] && fs::read(out.join("a.gif")).unwrap() == b"old");
}

#[test]
fn a_closed_standard_error_or_output_is_no_failure() {
    let folder = tempfile::tempdir().unwrap();
    let closed = || std::io::pipe().unwrap().1;
    for (arguments, status) in [
        ("walk yard.obj --route east.route --spacing 3", 0),
        ("info yard.obj --spacing 3", 0),
        ("info gone.map", 1),
        ("info --krug-w 3", 2),
    ] {
        let ended = command(folder.path(), arguments).stdout(closed()).stderr(closed()).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure_and_a_film_meets_it_before_its_end() {
    const FULL: &str = "/dev/full";
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.png", "a.jpg", "a.gif"] {
        std::os::unix::fs::symlink(FULL, folder.path().join(name)).unwrap();
    }
    // Frames that were kept until this route's end would fill any memory.
    fs::write(folder.path().join("day.route"), "86400 0 0").unwrap();
    for arguments in [
        "shot yard.obj --unlit --size 8x8 --out a.png",
        "shot yard.obj --unlit --size 8x8 --out a.jpg",
        "shot yard.obj --unlit --size 8x8 --out a.gif",
        "shot yard.obj --unlit --size 160x90 --out a.gif --route day.route",
        "info yard.obj --json",
        "walk yard.obj --route east.route",
    ] {
        let output =
            command(folder.path(), arguments).stdout(fs::File::create(FULL).unwrap()).output();
        assert_fails(&output.unwrap(), 1, "No space left");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_half_way_leaves_the_last_good_file() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, name) in [
        ("layers --cell 0.1 --save a.zlayers", "a.zlayers"),
        ("shot yard.obj --unlit --size 320x180 --out a.png", "a.png"),
        ("shot yard.obj --unlit --size 320x180 --out a.gif", "a.gif"),
        ("layers --cell 0.1 --out .", "layer-001.png"),
        ("reach --cell 0.1 --out .", "storey-00.png"),
    ] {
        assert!(zwalk(folder.path(), arguments).status.success());
        let before = (fs::read(folder.path().join(name)).unwrap(), names_in(folder.path()));
        let mut limited = std::process::Command::new("sh");
        limited.args([
            "-c",
            "trap '' XFSZ; ulimit -f 1; exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_zwalk"),
        ]);
        limited
            .args(arguments.split(' '))
            .current_dir(&folder)
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        assert_fails(&limited.output().unwrap(), 1, "too large");
        assert!(before == (fs::read(folder.path().join(name)).unwrap(), names_in(folder.path())));
    }
}

#[test]
fn an_oversized_route_is_refused_and_a_title_cannot_turn_the_terminals_text_round() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("vast.route")).unwrap().set_len(3 << 30).unwrap();
    assert_fails(&zwalk(folder.path(), "walk --route vast.route"), 1, "is 3072 MB; the limit");
    let map =
        crate::support::maps::hall("", &[]).replacen("\n", "\n\"message\" \"a\u{202e}b\"\n", 1);
    fs::write(folder.path().join("a.map"), map).unwrap();
    for arguments in ["info a.map", "info a.map --json"] {
        let said = String::from_utf8(zwalk(folder.path(), arguments).stdout).unwrap();
        assert!(said.contains("a\\u202eb"), "{said}");
    }
}
