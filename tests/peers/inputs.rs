//! The large files that the benchmark makes. They stay in `target/tmp`, where a profiler can be run on them.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3, dvec3};

use crate::support::course::block;
use crate::support::house::{House, Objects, as_glb, as_obj, as_stl, ball, lawn, moved};
use crate::support::scanner::{Scanner, as_ply, scannable, stations};
use crate::support::{Rig, cafe};

/// The spacing at which the café's samples are first counted, in metres.
const TRIAL_SPACING: f64 = 0.2;
const PAINTINGS: u32 = 16;
const PAINTING_SIDE: u32 = 2048;

pub fn folder() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// A level's name in a table. With no file, the level is the café.
pub fn name_of(level: Option<&Path>) -> String {
    level.and_then(Path::file_name).map_or("kafe".into(), |name| name.display().to_string())
}

pub fn save(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// A million triangles, in three formats.
pub fn villages() -> [PathBuf; 3] {
    let village = village();
    [("million.glb", as_glb as fn(_) -> _), ("million.stl", as_stl), ("million.obj", as_obj)]
        .map(|(name, bytes_of)| save(name, bytes_of(&village)))
}

/// Four houses, in centimetres, with 25 finely modelled ornaments in each.
fn village() -> Objects {
    let house = House { leaves: Some("Door"), ..House::USUAL };
    let mut furnished = house.objects();
    furnished.extend((0..25).map(|number| {
        let y = house.floors()[number % 2] + 0.2;
        ("Ornament", ball(dvec3(0.5 + number as f64 * 0.45, y, 0.4), 0.2, 50))
    }));
    let plots = [(2.0, 2.0), (-16.0, 2.0), (2.0, -12.0), (-16.0, -12.0)];
    let plots = plots.map(|(x, z)| DAffine3::from_translation(dvec3(x, 0.0, z)));
    let houses = plots.into_iter().flat_map(|plot| moved(&furnished, plot));
    let village = houses.chain([("Lawn", lawn(20.0))]).collect();
    moved(&village, DAffine3::from_scale(DVec3::splat(100.0)))
}

/// Four storeys of flats, whose 250,000 triangles are mostly those of shelves and books.
pub fn flats() -> PathBuf {
    let (house, mut random) = (House::USUAL, fastrand::Rng::with_seed(1));
    let mut furnished = house.objects();
    for (floor, shelf) in house.floors().into_iter().flat_map(|y| (0..5).map(move |it| (y, it))) {
        let y = floor + 0.1 + 0.4 * f64::from(shelf);
        furnished.push(("Shelf", block([0.5, y - 0.03, 0.0], [7.0, y, 0.3])));
        furnished.extend((0..100).map(|book| {
            let (x, height) = (0.5 + 0.065 * f64::from(book), 0.2 + 0.1 * random.f64());
            ("Book", block([x, y, 0.02], [x + 0.05, y + height, 0.25]))
        }));
    }
    let plots = (0..20).map(|plot| glam::ivec3(plot % 2, plot / 10, plot / 2 % 5).as_dvec3());
    let plots = plots.map(|plot| DAffine3::from_translation(plot * dvec3(15.0, 5.8, 8.4)));
    let houses = plots.flat_map(|plot| moved(&furnished, plot));
    save("flats.glb", as_glb(&houses.chain([("Lawn", lawn(50.0))]).collect()))
}

/// A row of floors, each with a large texture of its own. Also gives their decoded size, in bytes.
pub fn gallery() -> (PathBuf, usize) {
    let (mut mesh, mut materials) =
        ("mtllib gallery.mtl\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\n".to_owned(), String::new());
    for number in 0..PAINTINGS {
        let pixel = |x: u32, y: u32| image::Rgb([x ^ y, x + number, y].map(|it| it as u8));
        let painting = image::RgbImage::from_fn(PAINTING_SIDE, PAINTING_SIDE, pixel);
        painting.save(folder().join(format!("{number}.jpg"))).unwrap();
        materials += &format!("newmtl {number}\nmap_Kd {number}.jpg\n");
        let [left, right] = [number, number + 1].map(|x| 3 * x);
        mesh += &format!("v {left} 0 0\nv {left} 0 3\nv {right} 0 3\nv {right} 0 0\n");
        mesh += &format!("usemtl {number}\nf -4/1 -3/2 -2/3 -1/4\n");
    }
    save("gallery.mtl", materials);
    (save("gallery.obj", mesh), (4 * PAINTINGS * PAINTING_SIDE * PAINTING_SIDE) as usize)
}

/// The café as about `count` samples, with 1 cm of noise: splats if the name ends so, and else points.
pub fn cafe_scan(rig: &mut Rig, name: &str, count: f64) -> PathBuf {
    let (truth, floors) = (scannable(&cafe()), stations(&rig.enter(cafe()), 3.0));
    let trial = Scanner { spacing: TRIAL_SPACING, noise: 0.01, seed: 1 };
    let counted = trial.returns(&truth, &floors).len() as f64;
    let scanner = Scanner { spacing: TRIAL_SPACING * (counted / count).sqrt(), ..trial };
    if name.ends_with(".splat") {
        save(name, scanner.splats(&truth, &floors))
    } else {
        save(name, as_ply(&scanner.points(&truth, &floors)))
    }
}

/// Wandering for this many seconds, as a route.
pub fn route(seconds: u32) -> PathBuf {
    let mut random = fastrand::Rng::with_seed(1);
    let lines = (0..seconds).map(|_| {
        let way = glam::DVec2::from_angle(random.f64() * std::f64::consts::TAU) * 2.0;
        format!("1 {:.2} {:.2}\n", way.x, way.y)
    });
    save(&format!("{seconds}.route"), String::from_iter(lines))
}
