//! The overlay: which cells it shows, what it says of a contact, and where it is.

use std::ops::Range;

use egui_kittest::kittest::Queryable;
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3};
use zwalk::internals::{Command, Cue, Launch, Tuning, World, overlay_picture, palette};
use zwalk::{Mode, Settings, Wish};

use super::Desk;
use crate::support::course::block;
use crate::support::{Rig, cafe, obj_text, parse};

/// The cells within 6 m that the overlay's picture has in the colour of what blocks.
fn orange_cells(world: &World) -> Vec<IVec2> {
    let near = world.neighbourhood(150);
    let picture = overlay_picture(world, &near, &world.blocked_cells(&near), false);
    let cells = near.area.iter().zip(picture.pixels());
    cells.filter(|(_, colour)| **colour == palette::BLOCKING).map(|(cell, _)| cell).collect()
}

fn cell_at(x: f64, z: f64) -> IVec2 {
    (DVec2::new(x, z) / Settings::MESH.cell).floor().as_ivec2()
}

#[test]
fn all_that_blocks_has_one_colour_near_and_far_at_any_spacing() {
    let rig = &mut Rig::new();
    for spacing in [0.1, 0.45, 1.0, 1.4] {
        let mut settings = Settings::MESH;
        settings.spacing = spacing;
        let mut world = rig.world(cafe(), settings, None);
        // The movers that are far off stay uncaptured, and must not show as solid tiles.
        world.tiles.require_level().unwrap();
        let orange = orange_cells(&world);
        let (tables, stool, door) = ([(2.7, 1.4), (5.5, 1.2)], (0.0, -2.75), (0.5, 5.12));
        for (x, z) in tables.into_iter().chain([stool, door]) {
            assert!(orange.contains(&cell_at(x, z)), "{x}, {z} at {spacing} m");
        }
        let (under_the_bridge, doorway) = ((0.0, -0.9), (5.56, -2.0));
        for (x, z) in [(0.0, 1.25), (4.0, 2.3), under_the_bridge, doorway] {
            assert!(!orange.contains(&cell_at(x, z)), "{x}, {z} at {spacing} m");
        }
    }
}

#[test]
fn a_step_is_orange_if_it_has_no_headroom() {
    let rig = &mut Rig::new();
    for (ceiling, blocks) in [(2.05, true), (2.15, false)] {
        let floor = block([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0]);
        let step = block([1.0, 0.0, -2.0], [2.0, 0.3, 2.0]);
        let roof = block([-2.0, ceiling, -2.0], [2.0, 3.0, 2.0]);
        let level = parse("a.obj", obj_text(&[floor, step, roof].concat())).unwrap();
        let mut world = rig.world(level, Settings::MESH, Some(DVec3::ZERO));
        assert_eq!(orange_cells(&world).contains(&cell_at(1.5, 0.0)), blocks);
        rig.walk(&mut world, "1.5 1 0", |_| ());
        assert_eq!(world.feet().x < 1.0, blocks);
    }
}

#[test]
fn a_classic_layer_shows_the_bridge_as_a_wall_and_the_partition_as_nothing() {
    let rig = &mut Rig::new();
    for (spacing, is_bridge_a_wall) in [(2.0, false), (4.5, true)] {
        let mut settings = Settings::MESH;
        (settings.mode, settings.spacing) = (Mode::Classic, spacing);
        let orange = orange_cells(&rig.world(cafe(), settings, None));
        assert_eq!(orange.contains(&cell_at(0.0, -0.9)), is_bridge_a_wall);
        assert_eq!(orange.contains(&cell_at(3.75, -2.0)), is_bridge_a_wall);
    }
}

impl Desk {
    fn walk_into_a_stool(&mut self) {
        let session = self.harness.state_mut().session.as_mut().unwrap();
        session.take(&Cue::Put(DVec3::new(0.0, 0.0, -1.8))).unwrap();
        self.intent.walk = DVec2::Y;
        (0..5).for_each(|_| self.frame());
    }
}

#[test]
fn it_says_why_the_body_stopped_until_that_walks_away_or_the_way_opens() {
    let desk = &mut Desk::new();
    assert!(desk.shows("You are the circle"));
    desk.walk_into_a_stool();
    desk.intent.walk = DVec2::ZERO;
    (0..20).for_each(|_| desk.frame());
    let contact = desk.session().clock.contact.clone().unwrap();
    assert!(desk.shows("Blocked") && contact.wish.y < -0.03 && contact.push.y > 0.03);
    desk.intent.walk = DVec2::NEG_Y;
    (0..3).for_each(|_| desk.frame());
    assert!(desk.shows("You are the circle"));

    let session = desk.harness.state_mut().session.as_mut().unwrap();
    session.take(&Cue::Put(DVec3::new(6.5, 6.0, -1.0))).unwrap();
    (0..20).for_each(|_| session.take(&Cue::Walk(Wish::moving(2.0, 0.0))).unwrap());
    desk.harness.run_steps(2);
    assert!(desk.shows("Blocked"), "by the lift's gate");
    desk.intent.walk = DVec2::ZERO;
    (0..35).for_each(|_| desk.frame());
    assert!(desk.shows("You are the circle"), "the gate has opened");
}

#[test]
fn paused_in_classic_mode_it_shows_the_very_rounds_that_moved_the_body() {
    let desk = &mut Desk::new();
    desk.obey(Command::Tune(Tuning::SwitchMode));
    desk.walk_into_a_stool();
    desk.obey(Command::TogglePause);
    desk.intent.walk = DVec2::ZERO;
    while desk.session().world.game.push() == DVec2::ZERO {
        desk.obey(Command::Step);
    }
    let (world, contact) = (&desk.session().world, desk.session().clock.contact.clone().unwrap());
    let rounds = world.rounds(contact.from, contact.wish, usize::MAX);
    let (last, count) = (rounds[rounds.len() - 1].0, rounds.len() - 1);
    assert!(count > 1 && last == DVec2::new(world.feet().x, world.feet().z));
    desk.until_desk(|desk| desk.shows(&format!("After round {count}")));
    desk.until_desk(|desk| desk.shows(&format!("Round 1 of {count}")));
}

#[test]
fn it_is_two_fifths_of_any_window_clear_of_the_figure_and_swaps_on_a_click() {
    let desk = &mut Desk::launch_folded(Launch::default());
    for [width, height] in [[1024.0, 600.0], [1280.0, 720.0], [2560.0, 1440.0]] {
        desk.harness.set_size(egui::vec2(width, height));
        desk.harness.run_steps(3);
        let picture = desk.harness.get_by_label("The layer from above").rect();
        assert!((picture.height() / height - 0.4).abs() < 0.01, "{picture}");
        assert!(picture.left() > width / 2.0 + height / 5.0 && picture.right() < width);
    }
    desk.click("The layer from above");
    assert!(desk.harness.state().panel.is_swapped() && desk.shows("The 3D view"));
    desk.picture();
    desk.obey(Command::ToggleOverlay);
    assert!(!desk.harness.state().panel.is_swapped() && !desk.shows("Layer 1 from above"));
}

#[test]
fn the_sliders_do_not_scroll_away_and_the_hint_fades() {
    let desk = &mut Desk::new();
    desk.harness.set_size(egui::vec2(1024.0, 600.0));
    desk.harness.run_steps(3);
    let places =
        |desk: &Desk| ["Classic", "Present"].map(|name| desk.harness.get_by_label(name).rect());
    let before = places(desk);
    desk.harness.get_by_label("Present").scroll_to_me();
    desk.harness.run_steps(10);
    assert!(places(desk)[0] == before[0] && places(desk)[1] != before[1]);
    assert!(desk.shows("L hides the layer"));
    (0..160).for_each(|_| desk.frame());
    assert!(!desk.shows("L hides the layer"));
}

#[test]
fn a_new_spacing_is_shown_as_planes_for_a_moment() {
    let desk = &mut Desk::new();
    desk.harness.state_mut().panel.preferences.lit = false;
    let yellowness = |desk: &mut Desk| {
        desk.picture().pixels().map(|pixel| i64::from(pixel[1]) - i64::from(pixel[2])).sum::<i64>()
    };
    let plain = yellowness(desk);
    desk.obey(Command::Tune(Tuning::NudgeSpacing(4)));
    let lit = yellowness(desk);
    (0..40).for_each(|_| desk.frame());
    assert!(10 * (yellowness(desk) - plain).abs() < (lit - plain).abs(), "{plain} {lit}");
}

#[test]
fn the_figure_faces_the_push_and_single_ticks_move_its_legs() {
    let desk = &mut Desk::new();
    // How far the figure reaches north and south of the body, between two heights.
    let extent = |desk: &mut Desk, heights: Range<f32>| {
        let session = desk.harness.state_mut().session.as_mut().unwrap();
        let frame = session.frame(UVec2::new(160, 90), 0.1, false);
        let from_feet = (frame.view.eye - session.world.feet()).as_vec3();
        let places = frame.figure.vertices.iter().map(|it| Vec3::from_slice(it) + from_feet);
        let ways = places.filter(|at| heights.contains(&at.y)).map(|at| Vec2::new(-at.z, at.z));
        ways.fold(Vec2::MIN, Vec2::max)
    };
    let (chest, shoes) =
        (|desk: &mut Desk| extent(desk, 1.1..1.3), |desk: &mut Desk| extent(desk, 0.0..0.2));
    desk.walk_into_a_stool();
    chest(desk);
    // Turned about on the spot, it is pushed at the stool again and cannot move.
    desk.harness.state_mut().session.as_mut().unwrap().cut(std::f64::consts::PI);
    let rucksack_to_the_north = chest(desk);
    desk.intent.walk = DVec2::NEG_Y;
    (0..10).for_each(|_| (desk.frame(), chest(desk)).0);
    assert!(
        chest(desk).x < rucksack_to_the_north.x - 0.05,
        "{rucksack_to_the_north} {}",
        chest(desk)
    );

    desk.intent.walk = DVec2::Y;
    (0..10).for_each(|_| (desk.frame(), chest(desk)).0);
    desk.obey(Command::TogglePause);
    let paused = shoes(desk);
    (0..10).for_each(|_| (desk.frame(), chest(desk)).0);
    assert!(shoes(desk).distance(paused) < 0.01);
    let stepped = (0..24).map(|_| (desk.obey(Command::Step), shoes(desk).element_sum()).1);
    let (least, most) =
        stepped.fold((f32::MAX, 0.0_f32), |(least, most), it| (least.min(it), most.max(it)));
    assert!(most > 0.8 && least < 0.5, "the shoes span {least} to {most} m");
}
