//! The window: events in, frames out.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui_glow::EguiGlow;
use glam::{DVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use super::context::{self, Screen};
use super::input::{Keyboard, Look, Mouse};
use super::trace::Trace;
use super::{Command, DEFAULT_SIZE, Failure, Options, Workbench, output, panel};
use crate::gl::Target;

/// Radians that the view turns for a point of mouse motion.
const LOOK_RATE: f64 = 0.003;
/// Body heights that the camera moves for a notch of the wheel, and pixels in a notch of a touchpad.
const ZOOM_RATE: f64 = 0.15;
const PIXELS_A_NOTCH: f64 = 50.0;
/// The least time between frames: where there is no vertical sync, and while nothing can be seen.
const FASTEST_FRAME: Duration = Duration::from_millis(4);
const HIDDEN_FRAME: Duration = Duration::from_millis(50);

/// Opens the window, and returns when it is closed.
pub fn run(options: Options, trace: Option<&Path>) -> Result<(), Failure> {
    if let Some(path) = trace {
        output::guard(path, &options.source.path)?;
        Trace::guard(path)?;
    }
    // A mistyped name should not have to wait for a display, or flash a window.
    if options.source.path.as_ref().is_some_and(|path| !path.is_file()) {
        options.source.load()?;
    }
    let event_loop = context::event_loop()?;
    let mut handler = Handler {
        start: Some((options, trace.map(Trace::create).transpose()?)),
        app: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut handler).map_err(|error| Failure::about("the window", error))?;
    handler.outcome
}

struct Handler {
    start: Option<(Options, Option<Trace>)>,
    app: Option<App>,
    outcome: Result<(), Failure>,
}

impl Handler {
    fn stop_on(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Failure>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((options, trace)) = self.start.take() else { return };
        let outcome = App::open(event_loop, options, trace).map(|app| self.app = Some(app));
        self.stop_on(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let outcome = app.on_event(event_loop, event);
        self.stop_on(event_loop, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(app), DeviceEvent::MouseMotion { delta }) = (&mut self.app, event) {
            app.mouse.raw_motion(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &self.app else { return };
        let due = app.last_frame
            + if app.size().min_element() == 0 { HIDDEN_FRAME } else { FASTEST_FRAME };
        if Instant::now() >= due {
            app.screen.window.request_redraw();
        }
        event_loop
            .set_control_flow(ControlFlow::WaitUntil(due.max(Instant::now() + FASTEST_FRAME)));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GL objects must go while the display is still there.
        self.app.take().into_iter().for_each(|mut app| app.egui.destroy());
    }
}

/// The screen comes last, so that its context outlives everything that was made in it.
struct App {
    bench: Workbench,
    egui: EguiGlow,
    keyboard: Keyboard,
    mouse: Mouse,
    modifiers: ModifiersState,
    trace: Option<Trace>,
    last_frame: Instant,
    title: String,
    wants_picture: bool,
    screen: Screen,
}

impl App {
    fn open(
        event_loop: &ActiveEventLoop,
        options: Options,
        trace: Option<Trace>,
    ) -> Result<Self, Failure> {
        let attributes = Window::default_attributes()
            .with_title("zwalk")
            .with_inner_size(LogicalSize::new(DEFAULT_SIZE.x, DEFAULT_SIZE.y));
        let screen = Screen::open(attributes, |builder, template, pick| {
            builder.build(event_loop, template, pick)
        })?;
        let bench = Workbench::new(&screen.gl, options)?;
        let egui = EguiGlow::new(
            event_loop,
            screen.gl.clone(),
            None,
            Some(screen.window.scale_factor() as f32),
            false,
        );
        panel::set_style(&egui.egui_ctx);
        Ok(Self {
            bench,
            egui,
            keyboard: Keyboard::default(),
            mouse: Mouse::default(),
            modifiers: ModifiersState::empty(),
            trace,
            last_frame: Instant::now(),
            title: String::new(),
            wants_picture: false,
            screen,
        })
    }

    fn size(&self) -> UVec2 {
        <[u32; 2]>::from(self.screen.window.inner_size()).into()
    }

    fn on_event(
        &mut self,
        event_loop: &ActiveEventLoop,
        event: WindowEvent,
    ) -> Result<(), Failure> {
        let pointer = matches!(
            event,
            WindowEvent::CursorMoved { .. }
                | WindowEvent::MouseInput { .. }
                | WindowEvent::MouseWheel { .. }
        );
        let switching_windows = matches!(event, WindowEvent::KeyboardInput { .. })
            && self.modifiers.alt_key()
            && !self.is_typing();
        if !(pointer && self.mouse.look == Look::Grabbed || switching_windows) {
            _ = self.egui.on_window_event(&self.screen.window, &event);
        }
        match event {
            WindowEvent::RedrawRequested => return self.frame(event_loop),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) => self.screen.fit_surface(),
            WindowEvent::DroppedFile(path) => self.bench.obey(Command::Open(Some(path))),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => {
                self.keyboard.release_all();
                self.free_mouse();
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.on_key(event_loop, &event, is_synthetic)
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.mouse.cursor_at(Some(
                    DVec2::new(position.x, position.y) / self.screen.window.scale_factor(),
                ));
            }
            WindowEvent::CursorLeft { .. } => self.mouse.cursor_at(None),
            WindowEvent::MouseInput { state, button, .. } => self.on_button(state, button),
            WindowEvent::MouseWheel { delta, .. } if self.pointer_is_on_scene() => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
                };
                self.bench
                    .session
                    .iter_mut()
                    .for_each(|session| session.follower.camera.zoom(-notches * ZOOM_RATE));
            }
            _ => {}
        }
        Ok(())
    }

    fn is_typing(&self) -> bool {
        self.egui.egui_ctx.text_edit_focused()
    }

    /// egui knows only where the pointer was in the last frame, and a click may come before the next.
    fn pointer_is_on_scene(&self) -> bool {
        let over_panel = |at: DVec2| {
            self.bench.panel.covers(&self.egui.egui_ctx, egui::pos2(at.x as f32, at.y as f32))
        };
        self.mouse.look == Look::Grabbed || self.mouse.cursor().is_some_and(|at| !over_panel(at))
    }

    fn on_key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent, is_synthetic: bool) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        let command_key = self.modifiers.control_key() || self.modifiers.super_key();
        match event.state {
            ElementState::Released => self.keyboard.release(key),
            ElementState::Pressed if is_synthetic || (self.is_typing() && !command_key) => {}
            ElementState::Pressed => {
                let command = self.keyboard.press(key, event.repeat, command_key);
                command.into_iter().for_each(|command| self.obey(event_loop, command));
            }
        }
    }

    fn on_button(&mut self, state: ElementState, button: MouseButton) {
        match (state, button, self.mouse.look) {
            (ElementState::Released, _, Look::Dragging) => self.mouse.look = Look::Free,
            (ElementState::Pressed, MouseButton::Right, Look::Free)
                if self.pointer_is_on_scene() =>
            {
                self.mouse.look = Look::Dragging
            }
            (ElementState::Pressed, MouseButton::Left, Look::Free)
                if self.pointer_is_on_scene() && !self.is_typing() =>
            {
                let window = &self.screen.window;
                self.mouse.grab(|mode| window.set_cursor_grab(mode).is_ok());
                if self.mouse.look == Look::Grabbed {
                    window.set_cursor_visible(false);
                    // egui will not hear of the release, so it must not keep the press.
                    self.egui
                        .egui_winit
                        .egui_input_mut()
                        .events
                        .retain(|event| !matches!(event, egui::Event::PointerButton { .. }));
                }
            }
            _ => {}
        }
    }

    fn free_mouse(&mut self) {
        self.mouse.look = Look::Free;
        // If this is refused, there was no grab.
        _ = self.screen.window.set_cursor_grab(CursorGrabMode::None);
        self.screen.window.set_cursor_visible(true);
    }

    fn obey(&mut self, event_loop: &ActiveEventLoop, command: Command) {
        let window = &self.screen.window;
        match command {
            Command::Quit => event_loop.exit(),
            Command::SavePicture => self.wants_picture = true,
            Command::FullScreen => window.set_fullscreen(
                window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
            ),
            Command::Cancel if self.mouse.look == Look::Grabbed => self.free_mouse(),
            command => self.bench.obey(command),
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Failure> {
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        if self.is_typing() {
            self.keyboard.release_all();
        }
        let look = self.mouse.take_motion() * LOOK_RATE;
        self.bench
            .session
            .iter_mut()
            .for_each(|session| session.follower.camera.turn(-look.x, -look.y));
        self.bench.advance(self.keyboard.take_intent(), seconds)?;
        let records = std::mem::take(&mut self.bench.records);
        self.trace
            .as_mut()
            .map_or(Ok(()), |trace| trace.write(&records, self.bench.panel.overlay))?;
        if self.title != self.bench.title() {
            self.title = self.bench.title();
            self.screen.window.set_title(&self.title);
        }
        if self.size().min_element() == 0 { Ok(()) } else { self.draw(event_loop) }
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Failure> {
        let (size, mut commands) = (self.size(), Vec::new());
        self.bench.panel.mouse_grabbed = self.mouse.look == Look::Grabbed;
        self.bench.draw(None, size, self.screen.window.scale_factor() as f32)?;
        self.egui.run(&self.screen.window, |ui| commands.extend(self.bench.ui(ui)));
        self.egui.paint(&self.screen.window);
        if std::mem::take(&mut self.wants_picture) {
            self.save_picture(size);
        }
        self.screen.present()?;
        commands.into_iter().for_each(|command| self.obey(event_loop, command));
        Ok(())
    }

    fn save_picture(&mut self, size: UVec2) {
        let mut names = (1..).map(|number| PathBuf::from(format!("zwalk-{number}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        self.bench.panel.notify(match Target::read_bound(&self.screen.gl, size).save(&path) {
            Ok(()) => format!("Saved {}", path.display()),
            Err(error) => format!("{}: {error}", path.display()),
        });
    }
}
