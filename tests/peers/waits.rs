//! What a person waits for in the window. Its frames are drawn off screen, at the window's own pace.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::{DVec3, UVec2};
use zwalk::glow::HasContext;
use zwalk::internals::{
    Adjustment, App, Command, Gl, Intent, Launch, Options, Session, Target, Tuning,
};

use crate::inputs;
use crate::support::{Rig, shared_path};

const SIZE: UVec2 = UVec2::new(1280, 720);
/// A screen shows no more frames than this.
const FRAME: Duration = Duration::from_micros(16_667);

struct Window<'a> {
    gl: &'a Gl,
    app: App,
    target: Target,
}

impl Window<'_> {
    /// Runs frames until `is_over`, and prints the seconds since `began`.
    fn wait(&mut self, began: Instant, is_over: impl Fn(&Session) -> bool) {
        self.run_until(is_over);
        print!("{:>12.2}", began.elapsed().as_secs_f64());
    }

    fn run_until(&mut self, is_over: impl Fn(&Session) -> bool) {
        let mut seconds = FRAME.as_secs_f64();
        loop {
            let frame = Instant::now();
            self.app.advance(Intent::default(), seconds).unwrap();
            if !self.app.pace.is_idle() {
                self.app.draw(Some(&self.target), SIZE, 1.0).unwrap();
                // SAFETY: takes no arguments.
                unsafe { self.gl.finish() };
            }
            if self.app.session.as_ref().is_some_and(&is_over) {
                return;
            }
            std::thread::sleep(FRAME.saturating_sub(frame.elapsed()));
            seconds = frame.elapsed().as_secs_f64();
        }
    }

    fn wait_after(&mut self, command: Command, is_over: impl Fn(&Session) -> bool) {
        let began = Instant::now();
        // The window is woken by the click that gives the command.
        self.app.pace.stir();
        self.app.handle(command);
        self.wait(began, is_over);
    }
}

/// Further levels may be named by their paths, and then only those are timed.
pub fn report(rig: &mut Rig, paths: &[String]) {
    let mut levels = Vec::from_iter(paths.iter().map(|path| Some(PathBuf::from(path))));
    if levels.is_empty() {
        let [.., village] = inputs::villages();
        let splats = inputs::cafe_scan(rig, "cafe.splat", 8e5);
        levels = vec![None, Some(inputs::flats()), Some(village), Some(splats)];
        match std::env::var_os("ZWALK_LEVELS").filter(|folder| !folder.is_empty()) {
            Some(_) => levels.push(Some(shared_path("map/lq_e2m4.map"))),
            None => println!("left out: the map, because ZWALK_LEVELS is not set"),
        }
    }
    println!(
        "seconds until   first step    view lit     all lit   moved sun      KRUG_W     spacing reach shown   all reach       crowd     resized"
    );
    levels.into_iter().for_each(|path| print_row(&rig.context.gl, path));
}

fn print_row(gl: &Gl, path: Option<PathBuf>) {
    print!("{:<14}", inputs::name_of(path.as_deref()));
    let (target, began) = (Target::colour(gl, SIZE, 0).unwrap(), Instant::now());
    let launch = Launch { options: Options { path, ..Options::default() }, ..Launch::default() };
    let mut window = Window { gl, app: App::new(gl, launch).unwrap(), target };
    let is_quiet = |session: &Session| !session.is_busy();
    window.wait(began, |_| true);
    window.wait(began, |session| session.picture.light.lightmap.is_some() || is_quiet(session));
    window.wait(began, is_quiet);
    let (sun, sun_of) = (DVec3::new(0.6, 0.8, 0.0), |it: &Session| {
        Some(it.picture.light.lightmap.as_ref()?.0.daylight().towards_sun)
    });
    window.wait_after(Command::MoveSun(Some(sun)), |it| sun_of(it) == Some(sun) || is_quiet(it));
    window.run_until(is_quiet);
    window.wait_after(Command::Tune(Tuning::NudgeKrugW(-1)), is_quiet);
    window.wait_after(Command::Tune(Tuning::NudgeSpacing(-1)), is_quiet);
    let flooding = Instant::now();
    window.wait_after(Command::ToggleReach, |it| {
        it.tools.reach.as_ref().is_some_and(|reach| !reach.findings().floors.is_empty())
    });
    window.wait(flooding, is_quiet);
    window.app.handle(Command::ToggleReach);
    window.wait_after(Command::Crowd(1000), |session| session.crowd.bodies.is_some());
    window.app.handle(Command::Crowd(0));
    let scale_of = |session: &Session| session.world.stage.level.placement.scale;
    let scale = window.app.session.as_ref().map_or(1.0, scale_of);
    window.wait_after(Command::Adjust(Adjustment::Scale(1.1 * scale)), |it| scale_of(it) != scale);
    println!();
}
