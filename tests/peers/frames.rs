//! The cost of frames at 1280 x 720, drawn off screen.

use std::time::{Duration, Instant};

use glam::UVec2;
use zwalk::glow::HasContext;
use zwalk::internals::{
    Level, Options, Prepared, Quality, Renderer, STREAMING_SHARE, Session, Target, TileSupply,
};

use crate::levels::settings_of;
use crate::support::{Rig, cafe, wander};

const SIZE: UVec2 = UVec2::new(1280, 720);
const HEADINGS: u32 = 48;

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
        let session = Session::new(gl, Options::default(), tiles, prepared).unwrap();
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
    screen.session.light_now().unwrap();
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
