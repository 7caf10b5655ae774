//! The event loop.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::main_window::MainWindow;
use crate::app::launch::Launch;
use crate::app::recording::Recording;
use crate::app::trace::Trace;
use crate::app::{context, output};
use crate::error::Failure;

/// The least time between frames: where there is no vertical sync, and while nothing needs drawing.
const FASTEST_FRAME: Duration = Duration::from_millis(4);
const IDLE_FRAME: Duration = Duration::from_millis(50);

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<(), Failure> {
    guard_outputs(&launch)?;
    // A mistyped name should not have to wait for a display, or flash a window.
    let source = &launch.options;
    if !launch.keeps_open && source.path.as_ref().is_some_and(|path| !path.is_file()) {
        crate::level::open(source, &Default::default())?;
    }
    launch.route.iter().try_for_each(|route| route.options(&launch.options).map(drop))?;
    let event_loop = context::event_loop()?;
    let mut handler = Handler { launch: Some(launch), app: None, outcome: Ok(()) };
    event_loop.run_app(&mut handler).map_err(|error| Failure::about("the window", error))?;
    handler.outcome
}

/// The level's other files are known only once it is read, and are guarded then.
fn guard_outputs(Launch { options, route, trace, record, .. }: &Launch) -> Result<(), Failure> {
    let inputs = || options.path.iter().chain(route.iter().map(|route| &route.path));
    trace.iter().chain(record).try_for_each(|path| output::guard(path, inputs()))?;
    trace.as_deref().map_or(Ok(()), Trace::guard)?;
    record.as_deref().map_or(Ok(()), Recording::guard)?;
    let full = |path: &Option<_>| path.as_ref().and_then(|path| std::path::absolute(path).ok());
    if trace.is_some() && full(trace) == full(record) {
        Err(Failure::Usage("--trace and --record need a file each".into()))
    } else {
        Ok(())
    }
}

struct Handler {
    launch: Option<Launch>,
    app: Option<MainWindow>,
    outcome: Result<(), Failure>,
}

impl Handler {
    fn stop_on(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Failure>) {
        if outcome.is_err() || self.app.as_ref().is_some_and(|app| app.is_done) {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        let outcome = MainWindow::open(event_loop, launch).map(|app| self.app = Some(app));
        self.stop_on(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let outcome = app.on_event(event);
        self.stop_on(event_loop, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(app), DeviceEvent::MouseMotion { delta }) = (&mut self.app, event) {
            app.mouse.raw_motion(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        let is_idle = app.is_hidden() || app.is_still();
        let due = app.last_frame + if is_idle { IDLE_FRAME } else { FASTEST_FRAME };
        if Instant::now() >= due && is_idle {
            let outcome = app.frame(false);
            self.stop_on(event_loop, outcome);
        } else if Instant::now() >= due {
            app.screen.window.request_redraw();
        }
        let wake = due.max(Instant::now() + FASTEST_FRAME);
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GL objects must go while the display is still there.
        self.app.take().into_iter().for_each(MainWindow::close);
    }
}
