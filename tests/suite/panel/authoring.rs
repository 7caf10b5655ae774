//! A level author's tools, and what the window chooses and remembers for a mesh.

use std::fs;

use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use glam::{DVec2, DVec3, Vec2};
use serde_json::{Value, json};
use zwalk::internals::{Adjustment, Command, Launch, Relocation};

use super::{Desk, launch_of};
use crate::assert_near;
use crate::support::course::{ground, wall};
use crate::support::house::{House, as_obj};
use crate::support::maps::{across, entity, hall};
use crate::support::{cafe, obj_text};

#[test]
fn pointing_names_a_brush_and_two_clicks_measure_in_the_files_units() {
    let folder = tempfile::tempdir().unwrap();
    let level = hall("", &[entity("func_wall", "", &across([256, 272], [0, 384], "marble"))]);
    let line = level.lines().position(|line| line.contains("marble")).unwrap();
    let desk = &mut Desk::launch(launch_of(&folder, "a.map", level));
    desk.obey(Command::SwitchView);
    desk.obey(Command::TogglePointing);
    desk.point_at(Vec2::splat(0.5));
    assert!(desk.shows("2, func_wall") && desk.shows("marble"));
    let facts = &desk.session().tools.pointing.under_pointer.as_ref().unwrap().facts;
    assert_near!(facts.last().unwrap().1.parse::<f64>().unwrap(), line as f64, 1.0);
    for across in [0.0, 1.0] {
        desk.point_at(Vec2::new(across, 0.5));
        desk.obey(Command::Mark);
    }
    assert!(desk.shows("8.00 m, 256 units") && desk.shows("In the file: 0 0 0"));
}

#[test]
fn a_spawn_in_map_units_is_explained_and_n_goes_to_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let level = hall("", &[entity("info_player_deathmatch", "origin=320 64 24", "")]);
    let mut launch = launch_of(&folder, "a.map", level);
    launch.options.spawn = Some(DVec3::new(480.0, 32.0, 24.0));
    let desk = &mut Desk::launch(launch);
    assert!(desk.shows("use --spawn 15,0.75,-1"));
    desk.click("Go there");
    desk.until(|session| session.world.feet() == DVec3::new(15.0, 0.0, -1.0));
    desk.obey(Command::Move(Relocation::ToNextStart));
    desk.until(|session| session.world.feet() == DVec3::new(10.0, 0.0, -2.0));
}

#[test]
fn a_failed_save_shows_with_the_panel_hidden_until_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let desk = &mut Desk::launch(launch_of(&folder, "a.map", hall("", &[])));
    desk.obey(Command::TogglePanel);
    for (text, is_broken) in [("{\n{\n( 0 0".into(), true), (hall("", &[]), false)] {
        fs::write(folder.path().join("a.map"), text).unwrap();
        desk.until_desk(|desk| desk.shows("a.map: line") == is_broken);
    }
}

#[test]
fn a_mesh_in_centimetres_is_chosen_for_and_undoing_that_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let triangles = Vec::from_iter(cafe().solid(0).map(|corners| corners.map(|at| at * 100.0)));
    let launch = Launch {
        preferences: Some(folder.path().join("options.json")),
        ..launch_of(&folder, "a.obj", obj_text(&triangles))
    };
    let scale = |desk: &Desk| desk.session().world.stage.level.placement.scale;
    let mut desk = Desk::launch(launch.clone());
    assert!(desk.shows("Chosen for this scene: scale 0.01") && scale(&desk) == 0.01);
    desk.obey(Command::Adjust(Adjustment::Scale(0.02)));
    desk.until_desk(|desk| scale(desk) == 0.02);
    desk.harness.state_mut().save_preferences();
    let left = desk.session().pinned_options();
    drop(desk);
    let desk = &mut Desk::launch(launch);
    assert!(desk.shows("as you left it") && scale(desk) == 0.02);
    assert!(left.passed.is_some() && desk.session().pinned_options() == left);
    desk.obey(Command::Adjust(Adjustment::Auto(false)));
    desk.until_desk(|desk| desk.shows("taken as it is"));
    assert_eq!(scale(desk), 0.02, "the person's own scale outlasts the guesses");
    desk.obey(Command::Adjust(Adjustment::Forget));
    desk.until_desk(|desk| scale(desk) == 0.01);
    desk.click("Undo");
    desk.until_desk(|desk| scale(desk) == 1.0 && desk.shows("taken as it is"));
}

#[test]
fn stored_choices_hold_until_the_file_is_saved_and_flags_are_not_stored() {
    let folder = tempfile::tempdir().unwrap();
    let stored = folder.path().join("options.json");
    let text = String::from_utf8(as_obj(&House::USUAL.objects())).unwrap();
    let launch =
        Launch { preferences: Some(stored.clone()), ..launch_of(&folder, "a.obj", text.clone()) };
    let start_here = |launch: Launch| {
        let mut desk = Desk::launch(launch);
        desk.obey(Command::Adjust(Adjustment::StartHere));
        desk.harness.state_mut().save_preferences();
        let file: Value = serde_json::from_str(&fs::read_to_string(&stored).unwrap()).unwrap();
        (file["levels"].as_object().unwrap().values().next().unwrap().clone(), file)
    };
    let mut flagged = launch.clone();
    flagged.options.scale = Some(1.1);
    let (level, _) = start_here(flagged);
    assert!(level["spawn"].is_array() && level["scale"].is_null() && level["choices"].is_null());

    // This stands for a release that guessed another scale.
    let (level, mut file) = start_here(launch.clone());
    assert_eq!([&level["choices"]["scale"], &level["choices"]["up"]], [&json!(1), &json!("y")]);
    let levels = file["levels"].as_object_mut().unwrap();
    levels.values_mut().for_each(|level| level["choices"]["scale"] = json!(1.05));
    fs::write(&stored, file.to_string()).unwrap();
    let scale = || Desk::launch(launch.clone()).session().world.stage.level.placement.scale;
    assert_eq!(scale(), 1.05);
    fs::write(folder.path().join("a.obj"), text + "# saved again\n").unwrap();
    assert_eq!(scale(), 1.0);
}

#[test]
fn an_object_that_is_pointed_at_can_be_walked_through() {
    let folder = tempfile::tempdir().unwrap();
    let scene = format!("o Floor\n{}o Screen\n{}", obj_text(&ground()), obj_text(&wall(2.0, 0.1)));
    let mut launch = launch_of(&folder, "a.obj", scene);
    launch.options.spawn = Some(DVec3::ZERO);
    launch.options.auto = Some(false);
    let desk = &mut Desk::launch(launch);
    desk.harness.state_mut().session.as_mut().unwrap().cut(-std::f64::consts::FRAC_PI_2);
    desk.intent.walk = DVec2::Y;
    desk.until(|session| session.world.game.push() != DVec2::ZERO);
    desk.obey(Command::TogglePointing);
    desk.point_at(Vec2::splat(0.5));
    desk.click("Walk through it");
    desk.until(|session| session.world.feet().x > 3.0);
    assert_eq!(desk.session().tuned_options().pass, ["Screen"]);
}

#[test]
fn all_of_a_material_is_hidden_and_a_true_length_sets_the_scale_that_a_recording_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let screens =
        [2.0, 4.0].map(|x| format!("o Screen{x}\nusemtl Paper\n{}", obj_text(&wall(x, 0.1))));
    let scene = format!("o Floor\n{}{}", obj_text(&ground()), screens.concat());
    let (mut launch, route) = (launch_of(&folder, "a.obj", scene), folder.path().join("a.route"));
    launch.options.spawn = Some(DVec3::ZERO);
    let desk = &mut Desk::launch(Launch { record: Some(route.clone()), ..launch });
    let written = fs::read_to_string(route).unwrap();
    assert!(
        ["set scale ", "set up y", "set spawn 0,0,0"].iter().all(|line| written.contains(line)),
        "{written}"
    );
    desk.click("Measure");
    desk.harness.state_mut().session.as_mut().unwrap().cut(-std::f64::consts::FRAC_PI_2);
    for across in [0.3, 0.7] {
        desk.point_at(Vec2::new(across, 0.5));
        desk.obey(Command::Mark);
    }
    let [from, to] = desk.session().tools.pointing.line().unwrap();
    let wanted = 1.5 / from.distance(to) * desk.session().world.stage.level.placement.scale;
    desk.harness.get_by_role_and_label(Role::TextInput, "True length").type_text("150,0 CM");
    desk.harness.run_steps(2);
    desk.click("Set scale");
    desk.until(|session| session.options.scale.is_some());
    assert_near!(desk.session().world.stage.level.placement.scale / wanted, 1.0, 0.001);
    assert!(!desk.shows("guess"));
    let before = desk.session().world.stage.level.triangle_count();
    desk.point_at(Vec2::splat(0.5));
    desk.click("Hide all");
    desk.until(|session| session.options.hide == ["Paper"]);
    assert_eq!(
        before - desk.session().world.stage.level.triangle_count(),
        2 * wall(2.0, 0.1).len()
    );
}

#[test]
fn a_house_that_is_checked_is_not_said_to_lack_an_exit() {
    let folder = tempfile::tempdir().unwrap();
    let room = crate::support::course::block([-2.0, -0.2, -2.0], [2.0, 0.0, 2.0]);
    let desk = &mut Desk::launch(launch_of(&folder, "a.obj", obj_text(&room)));
    desk.click("Check");
    desk.until_desk(|desk| desk.shows("Explored all"));
    assert!(!desk.shows("exit"));
}

#[test]
fn the_panel_chooses_the_skill_and_a_report_takes_the_methods_place() {
    let folder = tempfile::tempdir().unwrap();
    let exit = entity("trigger_changelevel", "map=next", &across([500, 516], [0, 64], "trigger"));
    let on_hard = entity("func_wall", "spawnflags=768", &across([400, 416], [0, 384], "wall"));
    let desk = &mut Desk::launch(launch_of(&folder, "a.map", hall("", &[on_hard, exit])));
    assert!(desk.shows("KRUG_W"));
    desk.click("Check");
    desk.until_desk(|desk| desk.shows("Finished"));
    desk.click("Hard");
    desk.until_desk(|desk| desk.shows("func_wall at"));
    assert!(!desk.shows("KRUG_W"));
    desk.harness.get_by_label_contains("Unreached, line").click_accesskit();
    desk.until(|session| session.follower.faint_at.is_some());
    desk.intent.walk = DVec2::X;
    desk.until(|session| session.world.feet().distance(session.follower.faint_at.unwrap()) > 0.5);
    desk.picture();
    assert_eq!(desk.session().follower.faint_at, None);
}

#[test]
fn check_finds_a_fault_runs_again_after_a_save_and_its_route_can_be_watched() {
    let folder = tempfile::tempdir().unwrap();
    let exit = entity("trigger_changelevel", "map=next", &across([200, 216], [0, 64], "trigger"));
    let walled = hall(&across([100, 116], [0, 384], "wall"), std::slice::from_ref(&exit));
    let desk = &mut Desk::launch(launch_of(&folder, "a.map", walled));
    desk.click("Check");
    desk.until_desk(|desk| desk.shows("No way found to an exit") && desk.shows("is in the way"));
    fs::write(folder.path().join("a.map"), hall("", &[exit])).unwrap();
    desk.until_desk(|desk| desk.shows("Finished"));
    desk.picture();
    desk.click("Watch");
    desk.until(|session| session.world.game.has_ended());
}
