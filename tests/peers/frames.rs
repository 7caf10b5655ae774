//! The cost of frames at 1280 x 720, drawn off screen.

use std::time::{Duration, Instant};

use glam::UVec2;
use zwalk::glow::HasContext;
use zwalk::internals::{
    App, Intent, Launch, Level, Options, Prepared, Quality, Renderer, STREAMING_SHARE, Session,
    Target, TileSupply, panel,
};

use crate::levels::settings_of;
use crate::support::{Rig, cafe, wander};

const SIZE: UVec2 = UVec2::new(1280, 720);
const HEADINGS: u32 = 48;
const TURNS: usize = 40;
const FRAMES_A_TURN: usize = 8;

struct Screen {
    session: Session,
    renderer: Renderer,
    target: Target,
}

impl Screen {
    fn new(rig: &mut Rig, level: Level) -> Self {
        let (gl, settings) = (&rig.context.gl, settings_of(&level));
        let tiles = rig.tiles(level, settings);
        let prepared = Prepared::new(tiles.scene());
        let session = Session::new(gl, Options::default(), tiles, || prepared).unwrap();
        let mut screen = Self {
            session,
            renderer: Renderer::new(gl).unwrap(),
            target: Target::colour(gl, SIZE, 0).unwrap(),
        };
        // Software GL compiles each shader when it is first used.
        (0..3).for_each(|_| _ = screen.draw(rig, true));
        screen
    }

    fn draw(&mut self, rig: &Rig, lit: bool) -> Duration {
        let began = Instant::now();
        let mut frame = self.session.frame(SIZE, zwalk::TICK, true);
        frame.lit = lit;
        self.renderer
            .draw(&mut self.session.picture, &frame, Quality::Medium, Some(&self.target), SIZE)
            .unwrap();
        // SAFETY: takes no arguments.
        unsafe { rig.context.gl.finish() };
        began.elapsed()
    }
}

/// Looking all the way round from the start.
pub fn report(rig: &mut Rig) {
    let mut screen = Screen::new(rig, cafe());
    screen.session.picture.light.bake_all().unwrap();
    let mut totals = [Duration::ZERO; 2];
    for _ in 0..HEADINGS {
        screen.session.follower.camera.turn(std::f64::consts::TAU / f64::from(HEADINGS), 0.0);
        for (total, lit) in totals.iter_mut().zip([true, false]) {
            *total += screen.draw(rig, lit).min(screen.draw(rig, lit));
        }
    }
    println!(
        "a frame of the café: {:.1} ms lit, {:.2} times an unlit one",
        totals[0].as_secs_f64() * 1e3 / f64::from(HEADINGS),
        totals[0].div_duration_f64(totals[1])
    );
    let [off, on, swapped] = whole_frames(rig);
    println!(
        "with the panel, while walking: {:.2} times as long with the overlay on, and {:.2} with it swapped",
        on.div_duration_f64(off),
        swapped.div_duration_f64(off)
    );
}

/// The café's frames as the window draws them, with the overlay off, on, and in place of the scene.
/// The three take turns on the same walk.
fn whole_frames(rig: &Rig) -> [Duration; 3] {
    let (gl, context) = (&rig.context.gl, egui::Context::default());
    let (mut app, target) =
        (App::new(gl, Launch::default()).unwrap(), Target::colour(gl, SIZE, 0).unwrap());
    let mut painter = egui_glow::Painter::new(gl.clone(), "", None, false).unwrap();
    let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, SIZE.as_vec2().to_array().into());
    panel::set_style(&context);
    app.panel.preferences.quality = Some(Quality::Medium);
    while app.session.as_ref().is_none_or(Session::is_busy) {
        app.advance(Intent::default(), zwalk::TICK).unwrap();
    }
    let walk = Intent { walk: glam::DVec2::Y, turn: 0.3, ..Intent::default() };
    let mut totals = [Duration::ZERO; 3];
    for frame in 0..TURNS * 3 * FRAMES_A_TURN {
        let turn = frame / FRAMES_A_TURN % 3;
        (app.panel.overlay.is_on, app.panel.overlay.is_swapped) = (turn > 0, turn > 1);
        let began = Instant::now();
        app.advance(walk, zwalk::TICK).unwrap();
        app.draw(Some(&target), SIZE, 1.0).unwrap();
        let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        let mut output = context.run_ui(input, |ui| _ = app.ui(ui));
        let shapes = context.tessellate(output.shapes, 1.0);
        painter.paint_and_update_textures(SIZE.into(), 1.0, &shapes, &mut output.textures_delta);
        // SAFETY: takes no arguments.
        unsafe { gl.finish() };
        // The first frames after a switch still lay the card out.
        if frame % FRAMES_A_TURN > 1 {
            totals[turn] += began.elapsed();
        }
    }
    painter.destroy();
    totals
}

/// The mean, walking on from the start and looking all the way round.
pub fn while_walking(rig: &mut Rig, level: Level) -> Duration {
    let mut screen = Screen::new(rig, level);
    let frames = wander(1, 2.2, false).take(HEADINGS as usize).map(|wish| {
        (0..6).for_each(|_| screen.session.world.tick(wish).unwrap());
        screen.session.follower.camera.turn(std::f64::consts::TAU / f64::from(HEADINGS), 0.0);
        screen.draw(rig, true)
    });
    frames.sum::<Duration>() / HEADINGS
}

/// Quiet frames alternate with frames that capture as the window's do, until the level is whole.
pub fn streaming_over_quiet(rig: &mut Rig, level: Level) -> f64 {
    let mut screen = Screen::new(rig, level);
    let (mut quiet, mut streaming) = (Vec::new(), Vec::new());
    loop {
        quiet.push(screen.draw(rig, true));
        let began = Instant::now();
        let worked = screen
            .session
            .world
            .work(began + quiet[quiet.len() - 1].mul_f64(STREAMING_SHARE))
            .unwrap();
        screen.draw(rig, true);
        streaming.push(began.elapsed());
        if !worked {
            return percentile_99(streaming).div_duration_f64(percentile_99(quiet));
        }
    }
}

fn percentile_99(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[(times.len() - 1) * 99 / 100]
}
