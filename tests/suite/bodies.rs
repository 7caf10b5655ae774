//! A width that is asked for, a limit on drops, the wheelchair and the robot.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};
use zwalk::internals::{Options, Route};
use zwalk::{Baked, Settings};

use crate::assert_near;
use crate::saved::zwalk;
use crate::support::course::{
    Piece, SQUARE, Trial, barrier, block, everywhere, floor, ground, highest, profile, slot, stairs,
};
use crate::support::{Rig, level_of, obj_text, wander};

const CHAIR: Settings = Settings::WHEELCHAIR;
/// The chair's radius, and how far its rim may pass a brink, which is three cells. Both are metres.
const RADIUS: f64 = 0.4;
const OVERHANG: f64 = 0.06;
/// A crawl, a walk and a dash, in m/s.
const SPEEDS: [f64; 3] = [0.3, 1.2, 12.0];

/// The settings that these `set` lines of a route give a mesh.
fn settings_of(lines: &str) -> Settings {
    let text = String::from_iter(lines.split(", ").map(|line| format!("set {line}\n")));
    let options = Route::parse(&text).unwrap().options(&Options::default()).unwrap();
    level_of(&ground()).settings(&options).unwrap().0
}

/// A floor that changes to `height` at x = 1.
fn ledge(height: f64) -> Piece {
    profile(&[(-3.0, 0.0), (1.0, 0.0), (1.0, height), (5.0, height)])
}

/// The same, with a ramp of this `run` in place of the ledge.
fn incline(run: f64, height: f64) -> Piece {
    profile(&[(-3.0, 0.0), (1.0, 0.0), (1.0 + run, height), (5.0 + run, height)])
}

/// Where the body is after it has been driven `metres` along X from the origin.
fn drive(trial: &mut Trial, metres: f64, speed: f64) -> DVec3 {
    trial.put(0.0, 0.0, 0.0).walk(metres / speed, speed, 0.0);
    trial.walk(0.5, 0.0, 0.0);
    trial.at()
}

#[track_caller]
fn assert_stops_at_the_brink(trial: &mut Trial, radius: f64) {
    for speed in SPEEDS {
        let end = drive(trial, 2.0, speed);
        assert_near!(end.y, 0.0, 0.001, "at {speed} m/s");
        assert_near!(end.x + radius, 1.0 + OVERHANG / 2.0, OVERHANG, "at {speed} m/s");
    }
}

#[test]
fn a_width_is_exact_whatever_else_is_asked_for() {
    for (lines, width, krug_w) in [
        ("width 0.8", 0.8, 41),
        ("width 0.77", 0.77, 40),
        ("width 0.05", 0.05, 11),
        ("width 3", 3.0, 64),
        ("width 0.9, cell 0.04", 0.9, 24),
        ("width 0.9, cell 1", 0.9, 4),
        ("width 0.9, krug-w 10", 0.9, 10),
        ("width 0.9, krug-w 10, cell 0.02", 0.9, 10),
        ("preset wheelchair, width 0.7", 0.7, 36),
        ("preset wheelchair, cell 0.05", 0.8, 17),
        ("preset wheelchair, krug-w 31", 0.6, 31),
        ("preset robot", 0.44, 23),
    ] {
        let settings = settings_of(lines);
        assert_near!(settings.width(), width, 1e-9, "{lines}");
        assert_eq!(settings.krug_w, krug_w, "{lines}");
    }
    assert_eq!(settings_of("preset wheelchair, width 0.8"), CHAIR);
    assert_eq!(settings_of("preset wheelchair, drop any").drop, f64::INFINITY);
    let rig = &mut Rig::new();
    for (gap, passes) in [(0.74, false), (0.82, true)] {
        everywhere(rig, &[ground(), slot(1.0, gap)], settings_of("width 0.77"), |trial| {
            assert_eq!(drive(trial, 3.0, 1.2).x > 2.0, passes, "{gap}");
        });
    }
}

#[test]
fn a_wheelchair_takes_steps_and_drops_of_under_two_centimetres() {
    let rig = &mut Rig::new();
    for height in [0.019, -0.019] {
        everywhere(rig, &[ledge(height)], CHAIR, |trial| {
            for speed in SPEEDS {
                let end = drive(trial, 2.0, speed);
                assert!(end.distance(DVec3::new(2.0, height, 0.0)) < 0.002, "{speed}: {end}");
            }
        });
    }
}

#[test]
fn a_wheelchair_stops_wholly_on_its_floor_at_a_step_a_drop_and_the_void() {
    let rig = &mut Rig::new();
    let ledges = [0.025, 0.05, 0.45, -0.025, -0.05, -0.45].map(ledge);
    let others = [incline(0.03, -0.035), floor([-3.0, 1.0], 0.0)];
    for (number, piece) in ledges.into_iter().chain(others).enumerate() {
        println!("piece {number}");
        everywhere(rig, &[piece], CHAIR, |trial| assert_stops_at_the_brink(trial, RADIUS));
    }
    everywhere(rig, &[ledge(-0.025)], Settings::ROBOT, |it| assert_stops_at_the_brink(it, 0.22));
}

#[test]
fn a_wheelchair_slides_along_a_brink_and_can_always_leave_it() {
    let rig = &mut Rig::new();
    for depth in [0.05, 3.0] {
        let pieces = [block([-2.0, -depth, -2.0], [2.0, 0.0, 2.0]), floor([-3.0, 3.0], -depth)];
        everywhere(rig, &pieces, CHAIR, |trial| {
            let brink = drive(trial, 3.0, 1.2);
            trial.walk(1.0, 1.0, 1.0);
            assert_near!(trial.at().z - brink.z, 0.9, 0.15, "along the brink");
            trial.walk(2.0, 1.0, 1.0);
            let corner = trial.at();
            assert!(corner.xz().distance(DVec2::splat(2.0 - RADIUS)) < 2.0 * OVERHANG, "{corner}");
            assert!(trial.walk(0.2, 1.0, 1.0).iter().all(|tick| tick.at.distance(corner) < 0.001));
            for wish in wander(5, 3.0, true).step_by(70).take(40) {
                let [x, z] = wish.velocity;
                trial.walk(1.5, x, z);
                let far = trial.at();
                let reach = far.xz().abs().max_element() + RADIUS;
                assert!(far.y.abs() < 0.001 && reach < 2.0 + 1.5 * OVERHANG, "{far}");
                let home = -far.xz().normalize();
                trial.walk(0.2, home.x, home.y);
                assert_near!(trial.at().distance(far), 0.2, 0.01, "from {far}");
            }
        });
    }
}

#[test]
fn a_wheelchair_takes_a_ramp_of_one_in_twelve_and_no_steeper_one() {
    let rig = &mut Rig::new();
    for height in [0.25, -0.25] {
        everywhere(rig, &[incline(3.0, height)], CHAIR, |trial| {
            for speed in SPEEDS {
                let end = drive(trial, 5.0, speed);
                assert!(end.distance(DVec3::new(5.0, height, 0.0)) < 0.01, "{speed}: {end}");
            }
        });
    }
    everywhere(rig, &[incline(2.5, 0.25)], CHAIR, |trial| {
        for speed in SPEEDS {
            let end = drive(trial, 5.0, speed);
            assert!(end.x < 1.0 && end.y < 0.021, "{speed}: {end}");
        }
    });
    for run in [2.5, 2.0] {
        everywhere(rig, &[incline(run, -0.25)], CHAIR, |it| assert_stops_at_the_brink(it, RADIUS));
    }
}

#[test]
fn a_wheelchair_turns_freely_on_a_ramp() {
    everywhere(&mut Rig::new(), &[incline(6.0, 0.5)], CHAIR, |trial| {
        drive(trial, 4.0, 2.0);
        for turn in 0..24 {
            let (from, way) = (trial.at(), DVec2::from_angle(TAU * f64::from(turn) / 24.0));
            trial.walk(0.2, way.x, way.y);
            assert!((trial.at() - from).xz().distance(way * 0.2) < 0.002, "{way} from {from}");
        }
    });
}

#[test]
fn a_wheelchair_crosses_a_crack_and_a_bevelled_threshold() {
    let rig = &mut Rig::new();
    let crack = [barrier([-3.0, 1.0], [-0.2, 0.0]), barrier([1.02, 5.0], [-0.2, 0.0])].concat();
    let groove = [crack.clone(), floor([0.0, 2.0], -0.05)].concat();
    let threshold = |bevel: f64| {
        let top = [(1.0 + bevel, 0.015), (1.1 + bevel, 0.015)];
        profile(&[(-3.0, 0.0), (1.0, 0.0), top[0], top[1], (1.1 + 2.0 * bevel, 0.0), (5.0, 0.0)])
    };
    for (number, piece) in [crack, groove, threshold(0.03), threshold(0.1)].into_iter().enumerate()
    {
        everywhere(rig, &[piece], CHAIR, |trial| {
            for speed in SPEEDS {
                let end = drive(trial, 2.0, speed);
                assert!(end.distance(DVec3::X * 2.0) < 0.01, "piece {number} at {speed}: {end}");
            }
        });
    }
}

#[test]
fn a_wheelchair_keeps_off_a_catwalk_that_is_narrower_than_itself() {
    let rig = &mut Rig::new();
    for (half, passes) in [(0.3, false), (0.45, true)] {
        let catwalk = block([1.0, -0.1, -half], [5.0, 0.0, half]);
        everywhere(rig, &[floor([-3.0, 1.0], 0.0), catwalk], CHAIR, |trial| {
            for speed in SPEEDS {
                let end = drive(trial, 3.0, speed);
                assert!(
                    if passes { end.x > 2.99 } else { end.x < 1.0 + OVERHANG },
                    "{speed}: {end}"
                );
            }
        });
    }
}

#[test]
fn a_person_who_takes_small_drops_climbs_stairs_and_does_not_come_down() {
    let pieces = [floor([-3.0, 1.0], 0.0), stairs(1.0, 6, 0.17, 0.28)];
    everywhere(&mut Rig::new(), &pieces, settings_of("preset person, drop 0.1"), |trial| {
        for speed in [1.0, 5.0] {
            assert_near!(drive(trial, 4.0, speed).y, 1.02, 0.001);
            trial.walk(3.0, -speed, 0.0);
            assert_near!(trial.at().y, 1.02, 0.001);
            trial.jump(2.0, -speed, 0.0);
            trial.walk(1.0, 0.0, 0.0);
            assert_near!(trial.at().y, 1.02, 0.001, "after jumping");
        }
    });
}

#[test]
fn a_person_takes_a_drop_or_a_bank_only_if_it_is_shallow_enough() {
    let (rig, person) = (&mut Rig::new(), settings_of("preset person, drop 1"));
    for (piece, bottom) in [
        (ledge(-0.9), -0.9),
        (incline(0.5, -0.9), -0.9),
        (ledge(-1.1), 0.0),
        (incline(0.6, -1.1), 0.0),
        (incline(2.0, -3.0), 0.0),
    ] {
        everywhere(rig, &[piece], person, |trial| {
            for speed in SPEEDS {
                assert_near!(drive(trial, 3.0, speed).y, bottom, 0.001, "at {speed} m/s");
            }
        });
    }
}

#[test]
fn neither_preset_jumps_or_crouches() {
    let rig = &mut Rig::new();
    for settings in [CHAIR, Settings::ROBOT] {
        let trial = &mut Trial::new(rig, &[incline(3.0, -0.25)], SQUARE, settings);
        let ticks = trial.jump(3.0, 1.0, 0.0);
        assert!(highest(&ticks) == 0.0 && ticks.iter().all(|tick| tick.grounded));
        trial.hold(0.5, 1.0, 0.0, "crouch");
        assert_eq!((trial.world.height(), *trial.world.settings()), (settings.height, settings));
    }
}

#[test]
fn routes_and_saved_layers_keep_these_bodies() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("kerb.obj"), obj_text(&ledge(-0.15))).unwrap();
    let end = |arguments: &str, lines: &str| {
        std::fs::write(folder.join("r"), format!("{lines}\n2 1 0\n")).unwrap();
        let output = zwalk(folder, &format!("walk {arguments} --route r --spawn 0,0,0"), false);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
        let trace = String::from_utf8(output.stdout).unwrap();
        let last: serde_json::Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
        last["pos"][0].as_f64().unwrap()
    };
    for (lines, x) in [
        ("set preset wheelchair", 0.63),
        ("set width 1\nset drop 0.1", 0.53),
        ("set width 1\nset drop 0.2", 2.0),
    ] {
        assert_near!(end("kerb.obj --no-auto", lines), x, OVERHANG, "{lines}");
    }
    let save = "layers kerb.obj --no-auto --spawn 0,0,0 --preset wheelchair --save k.zlayers";
    assert!(zwalk(folder, save, false).status.success());
    let saved = Baked::load(std::fs::File::open(folder.join("k.zlayers")).unwrap()).unwrap();
    assert_eq!(saved.settings, CHAIR);
    for (flags, lines, x) in [
        ("", "", 0.63),
        (" --preset wheelchair", "", 0.63),
        (" --width 0.6", "", 0.73),
        ("", "set width 0.6", 0.73),
        (" --drop 0.2", "", 2.0),
        (" --drop any", "", 2.0),
        (" --preset person --slope 4.764", "", 2.0),
    ] {
        assert_near!(end(&format!("k.zlayers{flags}"), lines), x, OVERHANG, "{flags}{lines}");
    }
    let refused = zwalk(folder, "walk k.zlayers --route r --preset person", true);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the layers are for a slope of"));
    for old in
        [&include_bytes!("../saved/yard-1.zlayers")[..], include_bytes!("../saved/slab-2.zlayers")]
    {
        assert_eq!(Baked::load(old).unwrap().settings.drop, f64::INFINITY);
    }
}
