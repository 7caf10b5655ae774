//! Scans: the time to the first step, memory, a tick and a frame.

use std::path::PathBuf;

use zwalk::internals::{Level, Options};

use crate::inputs::cafe_scan;
use crate::support::{Rig, cafe};
use crate::{frames, further, opening};

pub fn report(rig: &mut Rig, words: &[String]) {
    let mesh = cafe();
    println!("scan                   samples   patches  first step s  peak MB");
    let points = cafe_scan(rig, "cafe.ply", 8e5);
    let splats = cafe_scan(rig, "cafe.splat", 8e5);
    let (points, splats) = (print_row(rig, points), print_row(rig, splats));
    if let Some(levels) = std::env::var_os("ZWALK_LEVELS").filter(|folder| !folder.is_empty()) {
        for name in ["room.pcd", "geyser.laz", "two-storeys.laz"] {
            print_row(rig, PathBuf::from(&levels).join("scans").join(name));
        }
    } else {
        println!("left out: the real scans, because ZWALK_LEVELS is not set");
    }
    let own = Options { edges: points.own.edges, ..Options::default() };
    let [on_scan, on_mesh] = further::ticks(
        rig,
        [
            Level { start: mesh.start, own: mesh.own.clone().or(&own), choices: None, ..points },
            mesh.frozen(),
        ],
    );
    println!("a tick on the café's scan, over one on its mesh: {:.2}", on_scan / on_mesh);
    let frame = frames::while_walking(rig, Level { start: mesh.start, ..splats });
    println!("a frame of its splats while walking: {:.0} ms", frame.as_secs_f64() * 1e3);
    // Further scans may be named by their paths.
    for path in words {
        let level = print_row(rig, path.into());
        println!(
            "a frame while walking: {:.0} ms",
            frames::while_walking(rig, level).as_secs_f64() * 1e3
        );
    }
    let dense = cafe_scan(rig, "dense.ply", 1e7);
    print_row(rig, dense.clone());
    std::fs::remove_file(dense).unwrap();
}

fn print_row(rig: &mut Rig, path: PathBuf) -> Level {
    let name = path.file_name().unwrap().to_string_lossy().into_owned();
    let options = Options { path: Some(path), ..Options::default() };
    // Linux forgets the peak when it is told this.
    _ = std::fs::write("/proc/self/clear_refs", "5");
    let opened = opening::open(rig, &options);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    let level = &opened.session.world.stage.level;
    println!(
        "{name:<20}{:>10}{:>10}{:>14.2}{:>9.0}",
        level.scan.as_ref().unwrap().cloud.count,
        level.triangle_count() / 2,
        opened.first_step.as_secs_f64(),
        peak.map_or(f64::NAN, |kilobytes| kilobytes.parse::<f64>().unwrap() / 1e3),
    );
    level.clone()
}
