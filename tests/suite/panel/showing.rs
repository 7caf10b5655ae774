//! The first screen, the tour's steps, and presenting a place.

use egui::accesskit::Role;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::{DVec2, DVec3};
use zwalk::internals::{Adjustment, Command, Edges, Launch, Person, Relocation, Session};

use super::{Desk, launch_of};
use crate::support::course::block;
use crate::support::maps::{entity, hall};
use crate::support::obj_text;

impl Desk {
    /// The labels of the buttons and the boxes, top down.
    fn controls(&self) -> Vec<String> {
        let nodes =
            self.harness.query_all_by(|node| [Role::Button, Role::CheckBox].contains(&node.role()));
        nodes.filter_map(|node| node.accesskit_node().label()).collect()
    }
}

#[test]
fn the_first_screen_has_few_controls_and_what_is_opened_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let launch =
        Launch { preferences: Some(folder.path().join("options.json")), ..Launch::default() };
    let mut desk = Desk::launch_folded(launch.clone());
    let sections = ["Learn the method", "Tune the body", "Work on a level", "View and light"];
    assert_eq!(desk.controls(), ["Open…", "Overlay", "Solid", "Classic", "Guided tour"]);
    assert!(sections.iter().all(|section| desk.shows(section)));
    assert_eq!(desk.harness.query_all_by_role(Role::Slider).count(), 2);
    let header = desk.harness.get_by_label("Tune the body").rect();
    desk.click("Tune the body");
    assert_eq!(desk.harness.get_by_label("Tune the body").rect(), header);
    desk.harness.state_mut().save_preferences();
    drop(desk);
    let desk = Desk::launch_folded(launch);
    assert!(
        desk.shows("Slope") && !desk.shows("Crowd") && desk.harness.state().panel.overlay.is_on
    );
}

#[test]
fn a_map_opens_with_its_tools_and_its_mappers_choices() {
    let folder = tempfile::tempdir().unwrap();
    let launch = Launch {
        preferences: Some(folder.path().join("options.json")),
        ..launch_of(&folder, "a.map", format!("// Game: Quake\n{}", hall("", &[])))
    };
    let mut desk = Desk::launch_folded(launch.clone());
    assert!(!desk.harness.state().panel.overlay.is_on);
    ["Game rules", "Always run", "Map units"].into_iter().for_each(|choice| desk.click(choice));
    desk.harness.state_mut().save_preferences();
    drop(desk);
    let desk = &mut Desk::launch_folded(launch);
    assert!(desk.shows("Health 100") && desk.shows("body 32 u wide"));
    desk.intent.walk = DVec2::Y;
    desk.until_desk(|desk| desk.shows("Speed 320"));
}

#[test]
fn next_and_back_take_the_tour_up_where_it_would_have_been() {
    let desk = &mut Desk::new();
    desk.click("Guided tour");
    let step = |desk: &Desk| desk.session().routes.playback.as_ref().map(|tour| tour.step);
    desk.until_desk(|desk| step(desk) == Some(6));
    let walked = desk.session().world.feet();
    desk.click("Back");
    assert!(desk.shows("Step 5 of 20") && desk.session().world.feet().y < 1.0);
    desk.until(|session| session.clock.paused);
    (0..30).for_each(|_| desk.frame());
    assert!(desk.shows("Step 5 of 20"), "it waits after Back");
    desk.click("Play");
    desk.click("Pause");
    assert!(desk.shows("Step 6 of 20") && desk.session().clock.paused);
    desk.click("Back");
    desk.click("Next");
    assert!(desk.shows("Step 6 of 20") && desk.session().world.feet().distance(walked) < 0.4);
    for next in 7..=20 {
        desk.obey(Command::SkipInTour(1));
        assert_eq!(step(desk), Some(next));
    }
    desk.obey(Command::SkipInTour(1));
    assert_eq!((step(desk), desk.session().crowd.size()), (None, 0));
    assert_eq!(*desk.session().world.settings(), zwalk::Settings::MESH);
    desk.click("The café as a scan");
    desk.until(|session| session.world.stage.level.scan.is_some());
    desk.click("Guided tour");
    desk.until(|session| {
        session.world.stage.level.scan.is_none() && session.routes.playback.is_some()
    });
}

#[test]
fn whatever_ends_the_tour_sends_its_crowd_away() {
    let desk = &mut Desk::new();
    let endings: [fn(&mut Session); 2] = [
        |session| session.switch_rules().unwrap(),
        // This is how F9 begins, without the file that it would write into the current folder.
        |session| session.begin_as(&session.tuned_options()).unwrap(),
    ];
    for end in endings {
        desk.obey(Command::Tour);
        desk.obey(Command::SkipInTour(18));
        desk.until(|session| session.crowd.size() > 0);
        end(desk.harness.state_mut().session.as_mut().unwrap());
        assert!(desk.session().routes.playback.is_none() && desk.session().crowd.size() == 0);
    }
}

#[test]
fn the_tour_brings_a_resized_cafe_back_to_its_own_size() {
    let desk = &mut Desk::new();
    let scale = |session: &Session| session.world.stage.level.placement.scale;
    let own = scale(desk.session());
    desk.obey(Command::Adjust(Adjustment::Scale(2.0 * own)));
    desk.until(|session| scale(session) != own);
    desk.obey(Command::Tour);
    desk.until(|session| session.routes.tour_step().is_some());
    assert_eq!(scale(desk.session()), own);
}

#[test]
fn flags_about_one_file_do_not_reach_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let slab = || obj_text(&block([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0]));
    let mut launch = launch_of(&folder, "a.obj", slab());
    launch.options.origin = Some(DVec3::X);
    launch.options.as_scan = Some(true);
    launch.options.krug_w = Some(9);
    let desk = &mut Desk::launch(launch);
    assert!(desk.session().world.stage.level.scan.is_some());
    desk.obey(Command::Open(launch_of(&folder, "b.obj", slab()).options.path));
    desk.until(|session| session.world.stage.level.name.ends_with("b.obj"));
    let world = &desk.session().world;
    assert!(world.stage.level.scan.is_none() && world.stage.level.placement.origin == DVec3::ZERO);
    assert_eq!(world.settings().krug_w, 9);
}

#[test]
fn a_presented_place_has_no_controls_and_no_way_off_until_esc() {
    let folder = tempfile::tempdir().unwrap();
    let mut launch =
        launch_of(&folder, "a.obj", obj_text(&block([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0])));
    launch.options.auto = Some(false);
    let desk = &mut Desk::launch(Launch { present: true, ..launch.clone() });
    assert!(desk.controls().is_empty() && desk.shows("Esc leaves"));
    desk.intent.walk = DVec2::Y;
    (0..40).for_each(|_| desk.frame());
    desk.obey(Command::SwitchRules);
    (0..10).for_each(|_| desk.frame());
    let ticks = &desk.harness.state().ticks;
    assert!(ticks.iter().all(|tick| tick.view == Person::First && tick.record.pos[1] == 0.0));
    desk.obey(Command::Cancel);
    desk.until(|session| session.world.feet().y < -2.0);
    assert!(desk.shows("Overlay") && desk.session().follower.camera.person == Person::Third);

    launch.options.edges = Some(Edges::Drop);
    let desk = &mut Desk::launch(Launch { present: true, person: Some(Person::Third), ..launch });
    desk.intent.walk = DVec2::Y;
    desk.until(|session| session.world.feet().y < -2.0);
    assert_eq!(desk.session().follower.camera.person, Person::Third);
}

#[test]
fn while_presenting_the_camera_glides_to_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let level = hall("", &[entity("info_player_deathmatch", "origin=320 64 24", "")]);
    let desk = &mut Desk::launch(Launch { present: true, ..launch_of(&folder, "a.map", level) });
    desk.frame();
    desk.picture();
    desk.obey(Command::Move(Relocation::ToNextStart));
    desk.until(|session| session.follower.glide.is_none());
    let eyes =
        Vec::from_iter(desk.harness.state().ticks.iter().map(|tick| DVec3::from(tick.camera)));
    assert!(eyes.windows(2).all(|pair| pair[0].distance(pair[1]) < 1.0));
    assert!(eyes[eyes.len() - 1].with_y(0.0).distance(DVec3::new(10.0, 0.0, -2.0)) < 0.01);
}

#[test]
fn the_exposure_and_the_sun_change_the_light() {
    let folder = tempfile::tempdir().unwrap();
    let mut launch =
        launch_of(&folder, "a.obj", obj_text(&block([-1.0, -0.1, -1.0], [1.0, 0.0, 1.0])));
    launch.options.auto = Some(false);
    let desk = &mut Desk::launch(launch);
    let brightness =
        |desk: &mut Desk| desk.picture().iter().map(|&channel| u64::from(channel)).sum::<u64>();
    let before = brightness(desk);
    desk.slide("Exposure", -2.0);
    assert!(brightness(desk) < before);
    desk.slide("Sun from", 90.0);
    desk.slide("Sun height", 0.0);
    desk.until(|session| {
        let baked =
            session.picture.light.lightmap.as_ref().map(|light| light.0.daylight().towards_sun);
        baked.is_some_and(|sun| sun.abs_diff_eq(DVec3::X, 1e-6))
    });
}

#[test]
fn with_nothing_changing_the_window_goes_idle_and_ticks_on() {
    let desk = &mut Desk::new();
    desk.until_desk(|desk| desk.harness.state().pace.is_idle());
    let tick = desk.session().world.record().tick;
    desk.frame();
    assert!(desk.session().world.record().tick > tick);
    desk.intent.jump = true;
    desk.frame();
    assert!(!desk.harness.state().pace.is_idle());
}
