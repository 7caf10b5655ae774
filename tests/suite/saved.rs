//! Layers that are saved, loaded and walked with no OpenGL.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Output};

use zwalk::{Baked, BakedError, Walker, Wish};

use crate::assert_near;
use crate::support::{Rig, cafe, wander};

/// A yard as version 1 saved it. It must open for ever: never write it anew.
/// It has a wall at x = 2, a ramp of 1 in 2 from x = -1 up to a landing at 1 m, and rubble at z > 2.
const VERSION_1: &[u8] = include_bytes!("../saved/yard-1.zlayers");
/// A slab as version 2 saved it, with edges as walls. Never write it anew either.
/// It ends at x = 2, and has a wall at x = -1 and a step of 0.25 m at z = 1.
const VERSION_2: &[u8] = include_bytes!("../saved/slab-2.zlayers");
const HEADER_BYTES: usize = 20;

fn bytes_of(baked: &Baked) -> Vec<u8> {
    let mut bytes = Vec::new();
    baked.save(&mut bytes).unwrap();
    bytes
}

fn walk(baked: &Baked, wishes: impl IntoIterator<Item = Wish>) -> Vec<[f64; 3]> {
    let mut body = Walker::new(&baked.settings, baked.start).unwrap();
    let tick = |wish| {
        body.tick(&baked.layers, wish);
        body.position()
    };
    wishes.into_iter().map(tick).collect()
}

fn refusal(bytes: &[u8]) -> BakedError {
    Baked::load(bytes).err().expect("the file should be refused")
}

#[test]
fn loaded_layers_are_walked_exactly_as_the_saved_ones() {
    let mut rig = Rig::new();
    let mut world = rig.enter(cafe().frozen());
    world.tiles.require_all().unwrap();
    let baked = Baked {
        layers: world.layers().clone(),
        settings: *world.settings(),
        start: world.feet().into(),
    };
    let bytes = bytes_of(&baked);
    let loaded = Baked::load(&bytes[..]).unwrap();
    assert!(loaded.settings == baked.settings && loaded.layers.bytes() == baked.layers.bytes());
    assert!(bytes_of(&loaded) == bytes && bytes.len() < baked.layers.bytes() / 2);
    let wishes = || wander(3, 5.0, true).take(5000);
    assert!(walk(&loaded, wishes()) == walk(&baked, wishes()));
}

#[test]
fn a_file_of_version_1_opens() {
    let yard = Baked::load(VERSION_1).unwrap();
    let end = |x, z| walk(&yard, [Wish::moving(x, z); 60])[59];
    assert_near!(end(4.0, 0.0)[0], 1.7, 0.04);
    assert_near!(end(-2.0, 0.0)[1], 0.65, 0.03);
    assert_near!(end(-3.5, 0.0)[1], 1.0, 0.001);
    assert_near!(end(0.0, 3.0)[1], 0.15, 0.1);
    let again = bytes_of(&yard);
    assert_eq!(again[8], 3, "only the newest version is written");
    assert!(Baked::load(&again[..]).unwrap().settings == yard.settings);
}

#[test]
fn a_file_of_version_2_opens_with_its_edges_as_walls() {
    assert_eq!(VERSION_2[8], 2);
    let slab = Baked::load(VERSION_2).unwrap();
    let end = |x, z| walk(&slab, [Wish::moving(x, z); 60])[59];
    assert_near!(end(-4.0, 0.0)[0], -0.7, 0.04);
    assert_near!(end(0.0, 1.5)[1], 0.25, 0.001);
    assert_near!(end(4.0, 0.0)[0], 2.0, 0.08);
    assert_eq!(end(4.0, 0.0)[1], 0.0);
}

#[test]
fn a_cut_corrupt_oversized_or_newer_file_is_named_as_such() {
    for length in (0..40).chain((40..VERSION_1.len()).step_by(97)).chain([VERSION_1.len() - 1]) {
        assert!(matches!(refusal(&VERSION_1[..length]), BakedError::Cut), "cut at {length}");
    }
    let changed = |at: usize, byte: u8| {
        let mut bytes = VERSION_1.to_vec();
        bytes[at] ^= byte;
        refusal(&bytes)
    };
    for at in (40..VERSION_1.len()).step_by(53) {
        assert!(matches!(changed(at, 0x10), BakedError::Corrupt(_) | BakedError::Cut), "at {at}");
    }
    assert!(matches!(changed(0, 1), BakedError::NotLayers));
    assert!(matches!(changed(8, 5), BakedError::Newer(4)));
    assert!(matches!(changed(12, 1), BakedError::Corrupt(_)));
    assert!(matches!(changed(16, 1), BakedError::TooLarge));
    assert!(matches!(refusal(&[VERSION_1, b"more"].concat()), BakedError::Corrupt(_)));
}

#[test]
fn wrong_values_under_a_right_checksum_are_refused_or_harmless() {
    let (random, mut body) = (&mut fastrand::Rng::with_seed(1), Vec::new());
    flate2::read::GzDecoder::new(&VERSION_1[HEADER_BYTES..]).read_to_end(&mut body).unwrap();
    let mut outcomes = [0; 2];
    for at in (0..240).chain([(); 400].map(|()| random.usize(..body.len()))) {
        let mut wrong = body.clone();
        wrong[at] = [0, 0x7f, 0x80, 0xff, random.u8(..)][random.usize(..5)];
        let mut file = flate2::write::GzEncoder::new(
            VERSION_1[..HEADER_BYTES].to_vec(),
            flate2::Compression::none(),
        );
        file.write_all(&wrong).unwrap();
        let loaded = Baked::load(&file.finish().unwrap()[..]);
        outcomes[usize::from(loaded.is_ok())] += 1;
        if let Ok(baked) = loaded {
            let places = walk(&baked, wander(at as u64, 4.0, true).take(200));
            assert!(places.iter().flatten().all(|coordinate| coordinate.is_finite()));
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

/// Runs `zwalk` in `folder`, where `no_gl` leaves it no driver to find.
pub fn zwalk(folder: &Path, arguments: &str, no_gl: bool) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command.envs(no_gl.then_some(("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json"))).output().unwrap()
}

#[test]
fn the_program_saves_layers_and_walks_them_as_it_walks_the_level() {
    use crate::support::course::{ground, stairs, wall};
    let folder = tempfile::tempdir().unwrap();
    let (folder, yard) =
        (folder.path(), [ground(), wall(-2.0, 0.0), stairs(1.0, 4, 0.2, 0.3)].concat());
    std::fs::write(folder.join("yard.obj"), crate::support::obj_text(&yard)).unwrap();
    std::fs::write(folder.join("r"), "1 -3 1\n1.5 3 0 jump\nat 30 0 0\n2 0 0\n1 1 1\n").unwrap();
    let body = "--spawn 0,0,0 --krug-w 12";
    assert!(
        zwalk(folder, &format!("layers yard.obj --save y.zlayers {body}"), false).status.success()
    );
    for (saved, level) in
        [("", body), (" --krug-w 20 --step 0.1", "--spawn 0,0,0 --krug-w 20 --step 0.1")]
    {
        let on_layers = zwalk(folder, &format!("walk y.zlayers --route r{saved}"), true);
        let on_level = zwalk(folder, &format!("walk yard.obj --route r {level}"), false);
        assert_eq!(String::from_utf8_lossy(&on_layers.stderr), "");
        assert!(on_layers.stdout == on_level.stdout && on_layers.stdout.len() > 20_000);
    }
    std::fs::write(folder.join("cut.zlayers"), &VERSION_1[..99]).unwrap();
    for (arguments, status, cause) in [
        ("walk cut.zlayers --route r", 1, "cut.zlayers: it is cut short"),
        ("walk y.zlayers --route r --cell 0.1", 2, "the cell size cannot change"),
        ("walk y.zlayers --route r --height 1", 2, "the layers are 1 m apart"),
        ("info y.zlayers", 1, "only `zwalk walk`"),
        ("layers yard.obj --save yard.obj", 2, "is the level itself"),
        ("layers yard.obj --save r", 2, "is not a file of saved layers"),
    ] {
        let output = zwalk(folder, arguments, true);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && said.contains(cause),
            "{arguments}: {said}"
        );
    }
}

#[test]
fn doors_are_saved_open_however_they_move() {
    use crate::support::maps::{across, brush, entity, hall};
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let hinged = |x: i32, keys| {
        let leaf = brush([x, -128, 0], [x + 8, 128, 128], "door");
        let hinge = brush([x, 120, 0], [x + 8, 128, 8], "origin");
        entity("func_door_rotating", keys, &(leaf + &hinge))
    };
    let entities = [
        entity("func_door", "angle=-1", &across([64, 72], [0, 128], "door")),
        hinged(128, "distance=90"),
        // This one turns about a level axis, and so collides as one of two copies.
        hinged(400, "distance=180;spawnflags=64"),
        entity("func_wall", "", &across([512, 520], [0, 128], "wall")),
    ];
    let map = format!("// Game: Quake 2\n{}", hall("", &entities));
    std::fs::write(folder.join("a.map"), map).unwrap();
    std::fs::write(folder.join("r"), "4 6 0\n").unwrap();
    assert!(zwalk(folder, "layers a.map --save a.zlayers", false).status.success());
    let trace = String::from_utf8(zwalk(folder, "walk a.zlayers --route r", true).stdout).unwrap();
    let last: serde_json::Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
    assert_near!(last["pos"][0].as_f64().unwrap(), 16.0 - 0.47, 0.1);
}
