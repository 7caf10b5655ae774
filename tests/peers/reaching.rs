//! `reach` on wide sites: by blocks, and beside the flood that steps to every cell.

use std::path::{Path, PathBuf};
use std::time::Instant;

use glam::{DVec2, DVec3, Vec3Swizzles};
use zwalk::Settings;
use zwalk::internals::Corners;

use crate::support::course::{block, quad};
use crate::support::{Rig, level_of, obj_text};

/// In metres: the ground has a corner every so often.
const PITCH: f64 = 4.0;
/// In square metres: a site has one building for each such area.
const PLOT: f64 = 400.0;
/// Each site's name, and the height of its hills in metres.
const SITES: [(&str, f64); 2] = [("level", 0.0), ("rolling", 6.0)];

/// A square of ground with buildings on it, at every angle.
fn site(side: f64, hills: f64) -> Vec<Corners> {
    let height = |at: DVec2| {
        hills * ((at.x / 31.0).sin() * (at.y / 23.0).cos() + 0.12 * (at.x / 4.3 + at.y / 5.9).sin())
    };
    let on_ground = |at: DVec2| at.extend(height(at)).xzy();
    let (count, mut random) = ((side / PITCH) as i32, fastrand::Rng::with_seed(1));
    let mut triangles = Vec::from_iter((0..count * count).flat_map(|number| {
        let corner = |(x, z): (i32, i32)| {
            glam::ivec2(number % count + x, number / count + z).as_dvec2() * PITCH
        };
        quad([(0, 0), (0, 1), (1, 1), (1, 0)].map(corner).map(on_ground))
    }));
    for _ in 0..(side * side / PLOT) as u32 {
        let [x, z, width, depth, turn] = [(); 5].map(|()| random.f64());
        let place = |corner: DVec3| {
            corner.rotate_y(3.0 * turn) + on_ground(10.0 + DVec2::new(x, z) * (side - 20.0))
        };
        let building = block([0.0, -3.0, 0.0], [2.0 + 5.0 * width, 4.0, 2.0 + 5.0 * depth]);
        triangles.extend(building.into_iter().map(|corners| corners.map(place)));
    }
    triangles
}

pub fn save_sites(folder: &Path, side: f64) -> [PathBuf; 2] {
    SITES.map(|(name, hills)| {
        let path = folder.join(format!("{name}.obj"));
        std::fs::write(&path, obj_text(&site(side, hills))).unwrap();
        path
    })
}

pub fn report(rig: &mut Rig) {
    println!("site      side m  reached m²  complete  storeys  with the capture s  cell by cell s");
    for (side, (name, hills)) in
        [100.0, 500.0].into_iter().flat_map(|side| SITES.map(|it| (side, it)))
    {
        let world = rig.world(
            level_of(&site(side, hills)),
            Settings::MESH,
            Some(DVec3::new(2.0, 3.0, 2.0)),
        );
        let timed = |by_cells: bool| {
            let (began, reach) = (Instant::now(), world.reach().unwrap());
            let mut reach = if by_cells { reach.cell_by_cell() } else { reach };
            reach.work(None).unwrap();
            (began.elapsed().as_secs_f64(), reach)
        };
        let (seconds, reach) = timed(false);
        let by_cells = if side <= 100.0 { format!("{:.2}", timed(true).0) } else { "-".into() };
        let (area, complete, storeys) = (reach.area(), !reach.stopped_short, reach.storeys().len());
        println!(
            "{name:<10}{side:>6}{area:>12.0}{complete:>10}{storeys:>9}{seconds:>20.2}{by_cells:>16}"
        );
    }
}
