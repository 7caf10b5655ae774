//! A level a million cells each way: a kilometre's walk at its far corner.

use std::time::Instant;

use glam::{DVec2, DVec3, Vec3Swizzles};
use zwalk::internals::Corners;
use zwalk::{Settings, Wish};

use crate::levels::SPEED;
use crate::support::{Rig, level_of};

/// In metres, as are the rest.
const SIDE: f64 = 40_000.0;
const WALK: f64 = 1000.0;
/// The ground along the walk has a corner every so often, and the rest every so often.
const FINE: f64 = 2.0;
const COARSE: f64 = 400.0;
/// The walk goes along the middle of a strip this wide, with a slanted wall across it every so often.
const STRIP: f64 = 80.0;
const WALLS_APART: f64 = 20.0;

fn hills(at: DVec2) -> f64 {
    6.0 * (at.x / 31.0).sin() * (at.y / 23.0).cos() + 0.7 * (at.x / 4.3 + at.y / 5.9).sin()
}

/// Lines that are close together over the last `fine` metres.
fn lines(fine: f64) -> Vec<f64> {
    let next = |&at: &f64| {
        (at > 0.0).then_some((at - if at > SIDE - fine { FINE } else { COARSE }).max(0.0))
    };
    std::iter::successors(Some(SIDE), next).collect()
}

fn quad([a, b, c, d]: [DVec3; 4]) -> [Corners; 2] {
    [[a, b, c], [a, c, d]]
}

fn rolling_ground_with_walls() -> Vec<Corners> {
    let on_ground = |at: DVec2, lift: f64| at.extend(hills(at) + lift).xzy();
    let (along, across, mut triangles) = (lines(WALK + STRIP), lines(STRIP), Vec::new());
    for (x, z) in along.windows(2).flat_map(|x| across.windows(2).map(move |z| (x, z))) {
        let corners = [(0, 0), (0, 1), (1, 1), (1, 0)];
        triangles.extend(quad(corners.map(|(i, k)| on_ground(DVec2::new(x[i], z[k]), 0.0))));
    }
    // Each wall sends the body to where the next one begins.
    for wall in 0..(WALK / WALLS_APART) as i32 {
        let middle = DVec2::new(SIDE - WALK + f64::from(wall) * WALLS_APART, SIDE - STRIP / 2.0);
        let half = DVec2::new(4.0, if wall % 2 == 0 { 2.0 } else { -2.0 });
        let (from, to) = (middle - half * 1.5, middle + half);
        triangles.extend(quad(
            [(from, -2.0), (to, -2.0), (to, 3.0), (from, 3.0)]
                .map(|(at, lift)| on_ground(at, lift)),
        ));
    }
    triangles
}

pub fn run(rig: &mut Rig) {
    let plain =
        [(0.0, 0.0), (0.0, SIDE), (SIDE, SIDE), (SIDE, 0.0)].map(|(x, z)| DVec3::new(x, 0.0, z));
    let start = DVec2::new(SIDE - WALK - WALLS_APART, SIDE - STRIP / 2.0);
    for (name, triangles, floor) in [
        ("a flat plain", quad(plain).to_vec(), 0.0),
        ("rolling ground with walls", rolling_ground_with_walls(), hills(start)),
    ] {
        let spawn = start.extend(floor + 0.5).xzy();
        let mut world = rig.world(level_of(&triangles), Settings::MESH, Some(spawn));
        let (began, mut ticks, mut at_walls) = (Instant::now(), 0, 0);
        while world.feet().x < start.x + WALK {
            world.tick(Wish::moving(SPEED, 0.0)).unwrap();
            ticks += 1;
            at_walls += u32::from(world.game.push() != DVec2::ZERO);
            assert!(ticks < 100_000, "the body is stuck at {}", world.feet());
        }
        println!(
            "1 km at the far corner of {name}, 40 km square: {ticks} ticks, {at_walls} of them at a wall, \
             in {:.2} s with the capture; {:.1} MB of layers",
            began.elapsed().as_secs_f64(),
            world.tiles.bytes() as f64 / 1e6,
        );
    }
}
