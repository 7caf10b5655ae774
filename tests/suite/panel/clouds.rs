//! How a cloud is drawn, and pointing at a scan.

use glam::{DQuat, DVec3, Vec2, dvec3};
use image::RgbaImage;
use zwalk::internals::{Command, Launch, Options, Quality};

use super::Desk;
use crate::assert_near;
use crate::support::scanner::{as_ply, splat_record};
use crate::support::unguessed;

/// Points `apart` metres from each other on a rectangle.
pub fn lattice(corner: DVec3, sides: [DVec3; 2], apart: f64) -> Vec<DVec3> {
    let [across, along] = sides.map(|side| {
        let count = (side.length() / apart).round();
        Vec::from_iter((0..=count as u32).map(|step| side * f64::from(step) / count))
    });
    across.iter().flat_map(|a| along.iter().map(move |b| corner + a + b)).collect()
}

/// The file is taken as it is, and the body stands at its origin and faces -Z.
fn launch_of_bytes(folder: &tempfile::TempDir, name: &str, bytes: Vec<u8>) -> Launch {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let (spawn, facing) = (Some(DVec3::ZERO), Some(0.0));
    let options = Options { path: Some(path), spawn, facing, ..unguessed() };
    Launch { options, ..Launch::default() }
}

pub fn launch_of_points(folder: &tempfile::TempDir, points: &[DVec3]) -> Launch {
    launch_of_bytes(folder, "a.ply", as_ply(points))
}

fn floor(apart: f64) -> Vec<DVec3> {
    lattice(dvec3(-4.0, 0.0, -4.0), [DVec3::X * 8.0, DVec3::Z * 8.0], apart)
}

fn wall(z: f64, width: f64, apart: f64) -> Vec<DVec3> {
    lattice(dvec3(-width / 2.0, 0.0, z), [DVec3::X * width, DVec3::Y * 4.0], apart)
}

fn picture_of(points: &[DVec3], commands: &[Command]) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::launch(launch_of_points(&folder, points));
    desk.harness.state_mut().panel.preferences.quality = Some(Quality::Medium);
    commands.iter().for_each(|command| desk.obey(command.clone()));
    desk.obey(Command::TogglePanel);
    desk.picture()
}

#[test]
fn two_clicks_measure_a_scan_of_points_or_of_splats() {
    let folder = tempfile::tempdir().unwrap();
    let points = [floor(0.06), wall(-4.0, 8.0, 0.06)].concat();
    let splats = points.iter().flat_map(|&at| {
        let sigma = if at.y == 0.0 { dvec3(0.04, 0.003, 0.04) } else { dvec3(0.04, 0.04, 0.003) };
        splat_record(at, sigma, DQuat::IDENTITY, [200; 4])
    });
    for (name, bytes) in [("a.ply", as_ply(&points)), ("a.splat", splats.collect())] {
        let desk = &mut Desk::launch(launch_of_bytes(&folder, name, bytes));
        desk.obey(Command::SwitchView);
        desk.obey(Command::TogglePointing);
        for down in [0.3, 0.9] {
            desk.point_at(Vec2::new(0.5, down));
            desk.obey(Command::Mark);
        }
        let [on_wall, on_floor] = desk.session().tools.pointing.line().unwrap();
        assert_near!(on_wall.z, -4.0, 0.03);
        assert_near!(on_floor.y, 0.0, 0.03);
        assert!(desk.shows("True length") && !desk.shows("Hide it"), "{name}");
    }
}

#[test]
fn a_grey_cloud_shows_its_floor_and_the_outline_of_what_is_nearer_but_no_strays() {
    let room = [floor(0.05), wall(-4.0, 8.0, 0.05), wall(-2.0, 1.0, 0.05)].concat();
    let picture = picture_of(&room, &[Command::SwitchView]);
    let warmth = |x, y| i32::from(picture[(x, y)][0]) - i32::from(picture[(x, y)][2]);
    assert!(warmth(30, 80) > warmth(40, 15) + 25);
    let row = Vec::from_iter((45..80).map(|x| picture[(x, 15)][1]));
    let darkest = *row.iter().min().unwrap();
    assert!(darkest + 30 < row[0].min(row[row.len() - 1]), "{row:?}");

    let stray = lattice(dvec3(-1.0, 1.5, -1.5), [DVec3::X * 0.2, DVec3::Y * 0.2], 0.05);
    let with_stray = picture_of(&[room, stray].concat(), &[Command::SwitchView]);
    let pairs = picture.pixels().zip(with_stray.pixels());
    assert!(pairs.filter(|(a, b)| a[1].abs_diff(b[1]) > 20).count() < 10);
}

#[test]
fn a_sparse_bush_does_not_hide_the_figure() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut within = |least: f64, most: f64| least + (most - least) * random.f64();
    let bush = (0..60).map(|_| dvec3(within(-1.5, 1.5), within(1.0, 3.0), within(1.0, 2.5)));
    let jacket = |points: &[DVec3]| {
        let picture = picture_of(points, &[]);
        picture.pixels().filter(|it| it[0] > 150 && it[2] < 70).count()
    };
    let [open, behind] = [floor(0.4), [floor(0.4), bush.collect()].concat()].map(|it| jacket(&it));
    assert!(open > 30 && behind * 10 > open * 9, "{open}, then {behind}");
}
