//! Scans: the time to the first step, memory, a tick and a frame.

use std::path::PathBuf;

use glam::DVec3;
use zwalk::internals::{Level, Options};

use crate::support::scanner::{Scanner, as_ply, scannable, stations};
use crate::support::{Rig, cafe};
use crate::{frames, further, opening};

/// The spacing at which the café's samples are first counted, in metres.
const TRIAL_SPACING: f64 = 0.2;

pub fn report(rig: &mut Rig, words: &[String]) {
    let (mesh, folder) = (cafe(), tempfile::tempdir().unwrap());
    let truth = scannable(&mesh);
    let floors: Vec<DVec3> = stations(&rig.enter(mesh.clone()), 3.0);
    let trial = Scanner { spacing: TRIAL_SPACING, noise: 0.01, seed: 1 };
    let counted = trial.returns(&truth, &floors).len() as f64;
    let giving =
        |count: f64| Scanner { spacing: TRIAL_SPACING * (counted / count).sqrt(), ..trial };
    let save = |name: &str, bytes: Vec<u8>| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    println!("scan                   samples   patches  first step s  peak MB");
    let points = save("cafe.ply", as_ply(&giving(8e5).points(&truth, &floors)));
    let splats = save("cafe.splat", giving(8e5).splats(&truth, &floors));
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
    print_row(rig, save("dense.ply", as_ply(&giving(1e7).points(&truth, &floors))));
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
