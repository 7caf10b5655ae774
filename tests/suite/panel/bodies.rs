//! Choosing a body in the panel, and how the wheelchair and the robot are shown.

use std::time::{Duration, Instant};

use egui_kittest::kittest::Queryable;
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};
use zwalk::internals::{Access, Command, Launch, ReachOverlay, Relocation, Session, Tuning};
use zwalk::{Mode, Settings};

use super::{Desk, launch_of};
use crate::support::course::{floor, ground, slot, stairs};
use crate::support::obj_text;

impl Desk {
    fn choose(&mut self, body: &str) {
        self.harness.get_all_by_label(body).next().unwrap().click_accesskit();
        self.harness.run_steps(2);
        self.until(|_| true);
    }

    fn settings(&self) -> Settings {
        *self.session().world.settings()
    }

    /// Asserts that the options which are copied and recorded lead to the settings in use.
    #[track_caller]
    fn assert_flags_hold(&self) {
        let session = self.session();
        let copied = session.world.stage.level.settings(&session.pinned_options()).unwrap().0;
        assert_eq!(copied, self.settings());
    }
}

#[test]
fn a_chosen_body_keeps_its_place_can_be_tuned_and_is_in_the_flags() {
    let mut launch = Launch::default();
    launch.options.width = Some(0.5);
    let desk = &mut Desk::launch(launch);
    desk.slide("KRUG_W", 30.0);
    desk.assert_flags_hold();
    let feet = desk.session().world.feet();
    for (name, body) in [
        ("Wheelchair", Settings::WHEELCHAIR),
        ("Robot", Settings::ROBOT),
        ("Person", Settings::PERSON),
        ("Usual", Settings::MESH),
    ] {
        desk.choose(name);
        assert_eq!((desk.settings(), desk.session().world.feet()), (body, feet));
        for (slider, value) in [("Cell", 0.025), ("KRUG_W", 20.0), ("Spacing", 0.3)] {
            desk.slide(slider, value);
            desk.assert_flags_hold();
        }
        desk.click("Reset");
        assert_eq!((desk.settings(), desk.session().world.feet()), (body, feet));
    }
    desk.obey(Command::Tune(Tuning::SwitchMode));
    desk.choose("Wheelchair");
    assert_eq!((desk.slide("Drop", 0.05).drop, desk.settings().mode), (0.05, Mode::Classic));
    desk.assert_flags_hold();
}

#[test]
fn a_wheelchair_that_is_chosen_on_stairs_or_in_a_narrow_place_is_put_on_open_floor() {
    let folder = tempfile::tempdir().unwrap();
    let flight = [floor([-12.0, 1.0], 0.0), stairs(1.0, 8, 0.17, 0.28)];
    for (pieces, feet) in
        [(flight, DVec3::new(1.7, 0.6, 0.0)), ([ground(), slot(1.0, 0.7)], DVec3::X * 1.5)]
    {
        let mut launch = launch_of(&folder, "yard.obj", obj_text(&pieces.concat()));
        (launch.options.auto, launch.options.spawn) = (Some(false), Some(DVec3::X * -5.0));
        let desk = &mut Desk::launch(launch);
        desk.obey(Command::Move(Relocation::To(feet)));
        desk.choose("Wheelchair");
        let now = desk.session().world.feet();
        assert!(now.y == 0.0 && (0.5..1.0).contains(&now.x), "{now}");
    }
}

#[test]
fn the_wheelchair_and_the_robot_fill_their_cylinders() {
    let desk = &mut Desk::new();
    for (name, krug_w) in
        [("Wheelchair", 41.0), ("Wheelchair", 30.0), ("Robot", 23.0), ("Robot", 40.0)]
    {
        desk.choose(name);
        let settings = desk.slide("KRUG_W", krug_w);
        let session = desk.harness.state_mut().session.as_mut().unwrap();
        let frame = session.frame(UVec2::new(160, 90), 0.1, false);
        let eye = frame.view.eye - session.world.feet();
        let points = frame.figure.vertices.iter().map(|it| eye + Vec3::from_slice(it).as_dvec3());
        let (radius, top) = points
            .fold((0.0, 0.0), |(radius, top), at| (at.xz().length().max(radius), at.y.max(top)));
        for share in [2.0 * radius / settings.width(), top / settings.height] {
            assert!((0.96..1.005).contains(&share), "{name}: {radius} m out and {top} m high");
        }
    }
}

#[test]
fn the_reach_overlay_lists_the_chosen_bodys_barriers_and_a_click_stands_it_before_one() {
    let desk = &mut Desk::new();
    desk.click("Show where you can reach");
    desk.choose("Wheelchair");
    let barriers =
        |session: &Session| Vec::from(session.tools.reach.as_ref().unwrap().findings().barriers);
    desk.until(|session| !barriers(session).is_empty());
    let kerb = barriers(desk.session())[0];
    assert!(
        desk.shows("that a person reaches") && desk.session().world.feet().distance(kerb.pos) > 3.0
    );
    desk.click(&format!("1. {}", kerb.describe(None)));
    desk.until(|session| session.world.feet().distance(kerb.pos) < 1.6);
    let ahead = zwalk::internals::heading(desk.session().follower.camera.yaw);
    assert!((kerb.pos - desk.session().world.feet()).normalize().dot(ahead) > 0.95);
    desk.picture();
    desk.harness.run_steps(3);
    assert!(desk.shows("1. drop 15 cm"));
}

#[test]
fn the_reach_overlay_shows_floor_while_it_floods_and_calls_none_unreached_before_the_end() {
    let mut rig = crate::support::Rig::new();
    let world = rig.enter(crate::support::cafe());
    let (mut overlay, mut most_shown) = (ReachOverlay::new(&world).unwrap(), 0);
    let unreached = |overlay: &ReachOverlay| {
        overlay.findings().floors.iter().any(|floor| floor.access == Access::NotReached)
    };
    let whole = {
        let mut reach = world.reach().unwrap();
        reach.work(None).map(|_| reach.area()).unwrap()
    };
    while !overlay.finished {
        overlay.work(&world, Instant::now() + Duration::from_millis(2)).unwrap();
        if overlay.reach.area() < whole {
            most_shown = most_shown.max(overlay.findings().floors.len());
            assert!(!unreached(&overlay));
        }
    }
    assert!(most_shown > 0 && unreached(&overlay));
}
