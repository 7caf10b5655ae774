//! The plans and maps that `reach --out` writes.

use std::fs;
use std::path::Path;

use glam::{DVec2, DVec3, dvec2, dvec3};
use serde_json::Value;

use super::barriers::{door, floor_through};
use super::hall_of;
use crate::assert_near;
use crate::commands::command;
use crate::support::course::*;
use crate::support::maps::hall;
use crate::support::obj_text;

type Move<'a> = &'a dyn Fn(DVec3) -> DVec3;

fn reach(folder: &Path, arguments: &str) -> Value {
    let output = command(folder, &format!("reach --json --out o {arguments}")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A roofed hall with a door, a gentle ramp, a table and a drop.
fn building() -> Piece {
    let floor = floor_through(&[(3.0, 0.0), (5.4, 0.2), (7.0, 0.2), (7.0, 0.0)]);
    let (table, roof) =
        (block([-1.8, 0.7, 0.6], [-1.0, 0.75, 1.4]), barrier([-2.0, 9.0], [2.6, 2.8]));
    hall_of(&[floor, door(1.0, 1.0), table, roof]).concat()
}

/// The grey of a Nav2 map at a point of its frame, read as Nav2's map server reads it.
fn grey_at(folder: &Path, point: DVec2) -> u8 {
    let yaml = fs::read_to_string(folder.join("o/storey-00.yaml")).unwrap();
    let field =
        |name: &str| yaml.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(": ")).unwrap();
    assert_eq!(["negate", "occupied_thresh", "free_thresh"].map(field), ["0", "0.65", "0.196"]);
    let [x, y, _]: [f64; 3] = serde_json::from_str(field("origin")).unwrap();
    let pixel = ((point - dvec2(x, y)) / field("resolution").parse::<f64>().unwrap())
        .floor()
        .as_usizevec2();
    let image = fs::read(folder.join("o").join(field("image"))).unwrap();
    let parts = Vec::from_iter(image.splitn(5, u8::is_ascii_whitespace));
    let [width, height] =
        [1, 2].map(|at| str::from_utf8(parts[at]).unwrap().parse::<usize>().unwrap());
    assert_eq!((parts[0], parts[3], parts[4].len()), (&b"P5"[..], &b"255"[..], width * height));
    parts[4][(height - 1 - pixel.y) * width + pixel.x]
}

#[test]
fn the_robots_map_is_in_the_files_own_frame_whatever_its_axes_unit_and_origin() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, far) = (folder.path(), dvec3(400_000.0, 5_000_000.0, 0.0));
    let z_up = |at: DVec3| dvec3(at.x, -at.z, at.y);
    let leaning = |at: DVec3| at.rotate_x(-3_f64.to_radians());
    let files: [(Move, &str, DVec2); 3] = [
        (&|at| at, "", DVec2::ZERO),
        (
            &|at| 100.0 * (z_up(at) + far),
            "--up z --scale 0.01 --origin 40000000,500000000,0",
            far.truncate(),
        ),
        (&leaning, "--lean 3,0", DVec2::ZERO),
    ];
    for (place, flags, offset) in files {
        let triangles = Vec::from_iter(building().into_iter().map(|corners| corners.map(place)));
        fs::write(folder.join("hall.obj"), obj_text(&triangles)).unwrap();
        reach(
            folder,
            &format!("hall.obj --no-auto --preset robot --height 0.9 --spawn 0,0,0 --nav2 {flags}"),
        );
        let expected = [
            ((0.0, -1.44), 254, "bare floor beside a wall"),
            ((1.05, 0.0), 254, "the door"),
            ((4.0, 1.0), 254, "the ramp"),
            ((1.05, 1.0), 0, "the inside of the wall"),
            ((-1.4, -1.0), 0, "the table"),
            ((-1.4, 1.0), 254, "the floor opposite the table"),
            ((7.05, 0.0), 0, "the drop"),
            ((8.0, 0.0), 205, "the floor beyond the drop"),
        ];
        for (at, grey, what) in expected {
            assert_eq!(grey_at(folder, offset + DVec2::from(at)), grey, "{what}, with `{flags}`");
        }
    }
}

#[test]
fn the_drawing_is_to_scale_and_has_walls_barriers_a_way_and_a_route_that_walks_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("hall.obj"), obj_text(&building())).unwrap();
    let report = reach(folder, "hall.obj --no-auto --preset wheelchair --spawn 0,0,0 --to 6,0.2,1");
    assert_near!(report["way"]["narrowest_m"].as_f64().unwrap(), 1.0, 0.002);
    assert!(report["barriers"][0]["kind"] == "drop" && report["one_way_m2"] == 0.0);
    let text = fs::read_to_string(folder.join("o/storey-00.svg")).unwrap();
    let drawing = roxmltree::Document::parse(&text).unwrap();
    let part =
        |id: &str| drawing.descendants().find(|node| node.attribute("id") == Some(id)).unwrap();
    let span = |id: &str| {
        let points = part(id)
            .attribute("d")
            .unwrap()
            .split(['M', 'L', 'Z'])
            .filter_map(|it| it.split_once(' '));
        let xs = Vec::from_iter(points.map(|point| point.0.parse::<f64>().unwrap()));
        xs.iter().copied().fold(f64::MIN, f64::max) - xs.iter().copied().fold(f64::MAX, f64::min)
    };
    // At 1:100 a metre is 10 mm.
    assert!(
        text.contains("scale 1:100") && text.contains("x = 5") && text.contains(">drop 20 cm<")
    );
    assert_near!(span("reached"), 9.0 * 10.0, 0.7);
    assert_near!(span("furniture"), 0.8 * 10.0, 0.7);
    assert!(span("walls") > 10.9 * 10.0 && span("way") > 5.9 * 10.0);
    assert!(["barrier-1", "legend", "scale-bar"].iter().all(|id| part(id).has_children()));
    let trace = command(folder, "walk hall.obj --route o/way.route").output().unwrap().stdout;
    let last: Value =
        serde_json::from_str(str::from_utf8(&trace).unwrap().lines().last().unwrap()).unwrap();
    let end = DVec3::from(serde_json::from_value::<[f64; 3]>(last["pos"].clone()).unwrap());
    assert!(end.distance(dvec3(6.0, 0.2, 1.0)) < 0.03, "{end}");
    let report = reach(folder, "hall.obj --no-auto --preset wheelchair --spawn 0,0,0 --to 8,0,0");
    assert!(report["way"]["reached"] == false && !folder.join("o/way.route").exists());
}

#[test]
fn a_levels_title_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let title = "</text><script>alert(1)</script> & ]]> \u{1}";
    let map = hall("", &[]).replacen(
        "\"classname\"",
        &format!("\"message\" \"{title}\"\n\"classname\""),
        1,
    );
    fs::write(folder.path().join("hall.map"), map).unwrap();
    reach(folder.path(), "hall.map");
    let text = fs::read_to_string(folder.path().join("o/storey-00.svg")).unwrap();
    let drawing = roxmltree::Document::parse(&text).unwrap();
    assert!(!drawing.descendants().any(|node| node.has_tag_name("script")));
    assert!(
        drawing.descendants().any(|it| it.text().is_some_and(|it| it.starts_with(&title[..38])))
    );
}
