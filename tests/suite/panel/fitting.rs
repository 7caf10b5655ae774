//! Resizing and turning a place whose size and up axis are guesses.

use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};
use image::RgbaImage;
use zwalk::internals::{Adjustment, Command, Launch, Relocation, Up};

use super::clouds::{lattice, launch_of_points};
use super::{Desk, launch_of};
use crate::assert_near;
use crate::support::course::{block, ground, wall};
use crate::support::house::{House, as_obj};
use crate::support::obj_text;

const QUESTION: &str = "Does this look right?";

/// A yard has nothing that tells its size. The panel is hidden, so each control is there only once.
fn in_yard(folder: &tempfile::TempDir) -> Desk {
    let yard = [ground(), wall(2.0, 0.1), block([-2.0, 0.0, -3.0], [-1.0, 1.3, -2.0])].concat();
    let launch = launch_of(folder, "a.obj", obj_text(&yard));
    let preferences = Some(folder.path().join("options.json"));
    let mut desk = Desk::launch(Launch { preferences, ..launch });
    desk.harness.state_mut().panel.preferences.lit = false;
    desk.obey(Command::TogglePanel);
    desk
}

impl Desk {
    fn scale(&self) -> f64 {
        self.session().world.stage.level.placement.scale
    }

    /// Drags the slider from its middle by this share of its width, and returns where it is held.
    fn drag_size(&mut self, share: f32) -> egui::Pos2 {
        let rail = self.harness.get_by_role_and_label(Role::Slider, "Smaller").rect();
        let to = rail.center() + egui::Vec2::X * share * rail.width();
        self.harness.hover_at(rail.center());
        self.harness.drag_at(rail.center());
        self.harness.hover_at(to);
        (0..3).for_each(|_| self.frame());
        to
    }

    fn turn_over(&mut self) -> Up {
        let before = self.session().world.stage.level.placement.up;
        self.click("Turn it over");
        self.until(|session| session.world.stage.level.placement.up != before);
        self.session().world.stage.level.placement.up
    }
}

fn changed_pixels(a: &RgbaImage, b: &RgbaImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a[2].abs_diff(b[2]) > 12).count()
}

#[test]
fn a_drag_shows_the_place_as_it_will_be_and_the_figure_keeps_its_spot() {
    let folder = tempfile::tempdir().unwrap();
    let desk = &mut in_yard(&folder);
    let (scale, spot) = (desk.scale(), dvec3(0.5, 0.0, 1.0));
    desk.obey(Command::Move(Relocation::To(spot * scale)));
    desk.harness.state_mut().session.as_mut().unwrap().cut(0.0);
    let before = desk.picture();
    let held = desk.drag_size(0.15);
    let during = desk.picture();
    assert!(desk.scale() == scale && !desk.shows("Reading"));
    desk.harness.drop_at(held);
    desk.until_desk(|desk| desk.scale() != scale);
    assert_near!(desk.scale() / scale, 2.4, 0.2);
    assert!(desk.session().world.feet().distance(spot * desk.scale()) < 0.01);
    let after = desk.picture();
    let [grown, settled] = [before, after].map(|other| changed_pixels(&during, &other));
    assert!(grown > 1000 && settled < grown / 5, "{grown} pixels changed, and then {settled}");
    assert!(desk.shows(QUESTION));
}

#[test]
fn the_question_is_asked_until_the_place_is_said_to_look_right() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = in_yard(&folder);
    desk.obey(Command::Cancel);
    assert!(!desk.shows(QUESTION));
    desk.harness.state_mut().save_preferences();
    drop(desk);
    let mut desk = in_yard(&folder);
    let first = desk.session().world.stage.level.placement.up;
    let other = desk.turn_over();
    assert!([[first, other], [other, first]].contains(&[Up::Y, Up::Z]));
    desk.click("Looks right");
    assert!(!desk.shows(QUESTION));
    let placement = desk.session().world.stage.level.placement;
    desk.harness.state_mut().save_preferences();
    drop(desk);
    let mut desk = in_yard(&folder);
    assert!(!desk.shows(QUESTION) && desk.session().world.stage.level.placement == placement);
    desk.obey(Command::Adjust(Adjustment::Forget));
    desk.until_desk(|desk| desk.shows(QUESTION));
}

#[test]
fn a_scan_with_no_floor_is_resized_in_flight_and_is_first_turned_upside_down() {
    let folder = tempfile::tempdir().unwrap();
    let wall = lattice(dvec3(-2.0, 0.0, -3.0), [DVec3::X * 4.0, DVec3::Y * 3.0], 0.05);
    let mut launch = launch_of_points(&folder, &wall);
    (launch.options.spawn, launch.options.facing) = (None, None);
    let desk = &mut Desk::launch(launch);
    let spot = dvec3(1.0, 1.0, 2.0);
    desk.harness.state_mut().session.as_mut().unwrap().world.game.put(spot);
    let held = desk.drag_size(0.1);
    desk.harness.drop_at(held);
    desk.until_desk(|desk| desk.scale() > 1.5);
    let world = &desk.session().world;
    assert!(world.game.flying && world.feet().distance(spot * desk.scale()) < 0.01);
    assert_eq!(desk.turn_over(), Up::MinusY);
}

#[test]
fn a_figure_that_is_left_on_a_roof_is_offered_the_way_in() {
    let folder = tempfile::tempdir().unwrap();
    let house = House::USUAL;
    let text = String::from_utf8(as_obj(&house.objects())).unwrap();
    let desk = &mut Desk::launch(launch_of(&folder, "a.obj", text));
    assert!(!desk.shows(QUESTION));
    let roof = 2.0 * house.floors()[1];
    desk.obey(Command::Move(Relocation::To(dvec3(4.0, roof, 4.0))));
    desk.obey(Command::Adjust(Adjustment::Scale(1.1)));
    desk.until_desk(|desk| desk.scale() == 1.1);
    assert_near!(desk.session().world.feet().y, 1.1 * roof, 0.01);
    desk.click("Go to the start");
    assert!(desk.session().world.feet().y < roof - 1.0);
}

#[test]
fn the_camera_stays_in_a_room_that_shrinks_round_it() {
    let folder = tempfile::tempdir().unwrap();
    let hall = obj_text(&block([-8.0, 0.0, -8.0], [8.0, 12.0, 8.0]));
    let mut launch = launch_of(&folder, "a.obj", hall);
    (launch.options.auto, launch.options.spawn) = (Some(false), Some(DVec3::ZERO));
    let desk = &mut Desk::launch(launch);
    let held = desk.drag_size(-0.24);
    for _ in 0..20 {
        desk.picture();
        desk.frame();
    }
    let eye = desk.session().follower.view.unwrap().eye;
    assert!(desk.scale() == 1.0 && eye.length() > 6.0, "{eye}");
    assert!(eye.x.abs().max(eye.z.abs()) < 8.0 && eye.y < 12.0, "{eye}");

    // At a sixteenth of its size the room is too small for the camera, and the figure still shows.
    desk.harness.hover_at(held - egui::Vec2::X * 100.0);
    for _ in 0..20 {
        desk.frame();
        desk.picture();
    }
    assert!(desk.picture().pixels().filter(|it| it[0] > 150 && it[2] < 70).count() > 30);
}
