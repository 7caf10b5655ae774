//! The panel's controls, on a real app with real OpenGL.

mod authoring;
mod bodies;
mod clouds;
mod fitting;
mod monkey;
mod overlay;
mod playing;
mod showing;

use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::{UVec2, Vec2};
use zwalk::glow::HasContext;
use zwalk::internals::{App, Command, Headless, Intent, Launch, Session, Target};
use zwalk::{Mode, Settings};

/// The context comes last, so that it outlives the app.
struct Desk {
    harness: Harness<'static, App>,
    /// The keys that are held.
    intent: Intent,
    context: Headless,
}

/// For a level that is written to a file of this name.
fn launch_of(folder: &tempfile::TempDir, name: &str, level: String) -> Launch {
    let (path, mut launch) = (folder.path().join(name), Launch::default());
    std::fs::write(&path, level).unwrap();
    launch.options.path = Some(path);
    launch
}

fn unfold(app: &mut App) {
    for kind in ["cafe", "map", "mesh"] {
        let keys = ["learn", "body", "level", "view"].map(|name| (format!("{kind}.{name}"), true));
        app.panel.preferences.sections.extend(keys);
    }
}

impl Desk {
    fn new() -> Self {
        Self::launch(Launch::default())
    }

    /// With every section open.
    fn launch(launch: Launch) -> Self {
        let mut desk = Self::launch_folded(launch);
        unfold(desk.harness.state_mut());
        desk.harness.run_steps(3);
        desk
    }

    fn launch_folded(launch: Launch) -> Self {
        let context = Headless::new().unwrap();
        let show = |ui: &mut egui::Ui, app: &mut App| {
            app.ui(ui).into_iter().for_each(|command| app.handle(command))
        };
        let harness = Harness::builder()
            .with_size([1280.0, 1000.0])
            .build_ui_state(show, App::new(&context.gl, launch).unwrap());
        let mut desk = Self { harness, intent: Intent::default(), context };
        desk.until(|_| true);
        desk
    }

    fn session(&self) -> &Session {
        self.harness.state().session.as_ref().unwrap()
    }

    /// Of a tenth of a second.
    fn frame(&mut self) {
        self.harness.step();
        self.harness.state_mut().advance(self.intent, 0.1).unwrap();
    }

    #[track_caller]
    fn until_desk(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            self.frame();
            if done(self) {
                return self.harness.run_steps(2);
            }
            assert!(Instant::now() < deadline, "it never happened");
        }
    }

    /// Runs frames until the level is open, its layers are current and `done` says so.
    #[track_caller]
    fn until(&mut self, mut done: impl FnMut(&Session) -> bool) {
        self.until_desk(|desk| {
            let session = desk.harness.state().session.as_ref();
            session.is_some_and(|session| done(session) && session.world.recapture().is_none())
        });
    }

    fn obey(&mut self, command: Command) {
        self.harness.state_mut().handle(command);
        self.until(|_| true);
    }

    /// From 0 to 1 across the picture, and down it.
    fn point_at(&mut self, place: Vec2) {
        self.harness.state_mut().session.as_mut().unwrap().tools.pointing.place = Some(place);
        (0..10).for_each(|_| self.frame());
        for _ in 0..1000 {
            self.picture();
            let pointing = &self.session().tools.pointing;
            if !pointing.is_on || pointing.under_pointer.is_some() {
                return self.harness.run_steps(2);
            }
        }
        panic!("nothing is seen at {place}");
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click_accesskit();
        self.harness.run_steps(12);
        self.until(|_| true);
    }

    #[track_caller]
    fn slide(&mut self, label: &str, value: f64) -> Settings {
        self.harness.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.until(|_| true);
        *self.session().world.settings()
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn picture(&mut self) -> image::RgbaImage {
        let (gl, size) = (&self.context.gl, UVec2::new(160, 90));
        let target = Target::colour(gl, size, 0).unwrap();
        self.harness.state_mut().draw(Some(&target), size, 0.1).unwrap();
        // SAFETY: takes no arguments.
        assert_eq!(unsafe { gl.get_error() }, zwalk::glow::NO_ERROR);
        Target::read_bound(gl, size).unwrap()
    }
}

#[test]
fn sliders_change_the_walk_and_reset_undoes_them() {
    let desk = &mut Desk::new();
    assert!(desk.shows("Layer 1 of 13") && desk.shows("0.60 m wide"));
    assert_eq!(desk.slide("KRUG_W", 21.0).krug_w, 21);
    assert_eq!(desk.slide("Cell", 0.05).cell, 0.05);
    assert!(desk.shows("1.00 m wide"));
    assert_eq!(desk.slide("Spacing", 5.0).spacing, 1.4);
    assert!(desk.shows("1.40 m at most"));
    assert_eq!(desk.slide("Step", 0.6).spacing, 1.2);
    assert_eq!(desk.slide("Height", 1.1).spacing, 0.5);
    assert_eq!(desk.slide("Height", 2.0).spacing, 1.4);
    desk.click("Reset");
    assert_eq!(*desk.session().world.settings(), Settings::MESH);
    desk.slide("Cell", 1.0);
    assert!(desk.shows("Refused") && desk.session().world.wanted() == Settings::MESH);
}

#[test]
fn a_change_of_mode_is_said_and_keeps_the_spacing_as_far_as_it_can() {
    let desk = &mut Desk::new();
    let method = |desk: &Desk| {
        let Settings { mode, spacing, .. } = *desk.session().world.settings();
        (mode, spacing)
    };
    desk.slide("Spacing", 0.8);
    desk.click("Classic");
    assert!(method(desk) == (Mode::Classic, 0.8) && desk.shows("cannot jump"));
    desk.slide("Spacing", 3.0);
    desk.click("Solid");
    assert!(method(desk) == (Mode::Solid, 1.4) && desk.shows("held at 1.40 m"));
    desk.click("Classic");
    assert_eq!(method(desk), (Mode::Classic, 3.0));
}

#[test]
fn every_overlay_and_lesson_shows_without_a_gl_error() {
    let desk = &mut Desk::new();
    desk.harness.state_mut().panel.preferences.lit = false;
    let marked = desk.picture();
    desk.click("Overlay");
    assert!(desk.picture() != marked);
    for (button, text) in [("Layer stack", "Each sheet"), ("Side section", "cuts through the body")]
    {
        desk.click(button);
        assert!(desk.shows(text), "{button}");
    }
    desk.click("Replay capture");
    assert!(desk.shows("Layer 1: a camera") && desk.picture() != marked);
    desk.harness.state_mut().handle(Command::Cancel);
    desk.click("Show where you can reach");
    desk.until(|session| {
        let Some(reach) = &session.tools.reach else { return false };
        reach.finished && !reach.findings().floors.is_empty()
    });
    assert!(desk.shows("no way out") && desk.picture() != marked);
    let area = |session: &Session| {
        session
            .tools
            .reach
            .as_ref()
            .filter(|overlay| overlay.finished)
            .map(|overlay| overlay.reach.area())
    };
    let before = area(desk.session()).unwrap();
    desk.slide("KRUG_W", 34.0);
    desk.until(|session| area(session).is_some_and(|area| area < before * 0.9));
}

#[test]
fn the_guided_tour_shows_the_roof_both_modes_krug_w_and_a_vanishing_storey() {
    let desk = &mut Desk::new();
    desk.click("Guided tour");
    assert!(desk.shows("Moshkin") && desk.shows("z-buffer"));
    assert_eq!(desk.session().tools.replay.as_ref().map(|replay| replay.layer()), Some(1));
    desk.until(|session| session.world.feet().y == 6.0);
    desk.until_desk(|desk| desk.shows("has an anti-vector") && desk.shows("Blocked"));
    desk.until_desk(|desk| desk.shows("At an angle") && desk.shows("Sliding"));
    let mut farthest_north_during = |caption: &str| {
        let says =
            |session: &Session| session.routes.playback.as_ref().unwrap().caption.contains(caption);
        let mut north = f64::MAX;
        desk.until(says);
        desk.until(|session| {
            north = if says(session) { north.min(session.world.feet().z) } else { north };
            !says(session)
        });
        north
    };
    assert!(farthest_north_during("the body walks through") < -3.0);
    assert!(farthest_north_during("stops at the wall") > -1.75);
    assert!(farthest_north_during("the same door stops it") > -2.0);
    assert!(farthest_north_during("sees the floor there") < -1.8);
    assert!(farthest_north_during("has vanished") > -0.125);
    assert!(desk.shows("carry a crowd"));
    desk.until(|session| session.crowd.bodies.as_ref().is_some_and(|it| it.members().len() > 100));
    desk.until_desk(|desk| desk.shows("Now it is yours"));
    desk.until(|session| session.routes.playback.is_none());
    let Session { world, crowd, .. } = desk.session();
    assert!(world.stage.level.scan.is_none() && crowd.size() == 0);
    assert_eq!((*world.settings(), world.feet()), (Settings::MESH, world.game.start.feet));
}
