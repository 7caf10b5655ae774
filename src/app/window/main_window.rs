//! The open window: what it does with events, and one frame of it.

use std::time::Instant;

use egui_glow::EguiGlow;
use glam::{DVec2, UVec2, Vec2};
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{CursorGrabMode, Fullscreen};

use super::desktop;
use crate::app::command::{Command, WindowRequest};
use crate::app::context::Screen;
use crate::app::input::{self, Keyboard, Mouse, MouseLook};
use crate::app::launch::Launch;
use crate::app::messages::Topic;
use crate::app::preferences::OptionsFile;
use crate::app::trace::Trace;
use crate::app::{App, output, panel};
use crate::error::Failure;
use crate::gl::Target;

/// Radians that the view turns for a point of mouse motion, at a sensitivity of 1.
const LOOK_RATE: f64 = 0.003;
/// What a touchpad scrolls for one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 50.0;

/// The screen comes last, so that its context outlives everything that was made in it.
pub struct MainWindow {
    app: App,
    egui: EguiGlow,
    keyboard: Keyboard,
    pub mouse: Mouse,
    modifiers: ModifiersState,
    pub last_frame: Instant,
    pub is_done: bool,
    /// Other windows hide all of this one.
    is_covered: bool,
    /// The size that the window opened with, in points. This size is not saved, because a small screen
    /// may have forced it.
    opened_with: UVec2,
    trace: Option<Trace>,
    title: String,
    wants_picture: bool,
    pub screen: Screen,
}

impl MainWindow {
    pub fn open(event_loop: &ActiveEventLoop, launch: Launch) -> Result<Self, Failure> {
        let monitor =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
        let room = room.map(|room| UVec2::new(room.width, room.height)).filter(|room| room.y > 0);
        let remembered =
            launch.preferences.clone().and_then(|path| OptionsFile::open(path).0.saved.window);
        let size = desktop::opening_size(remembered, room);
        let attributes = desktop::identity().with_inner_size(LogicalSize::new(size.x, size.y));
        let screen = Screen::open(attributes, |builder, template, pick| {
            builder.build(event_loop, template, pick)
        })?;
        let trace = launch.trace.clone().map(Trace::new);
        let mut app = App::new(&screen.gl, launch)?;
        app.panel.layout = input::KeyLayout::of_desktop();
        let scale = screen.window.scale_factor() as f32;
        let egui = EguiGlow::new(event_loop, screen.gl.clone(), None, Some(scale), false);
        panel::set_style(&egui.egui_ctx);
        Ok(Self {
            app,
            egui,
            keyboard: Keyboard::default(),
            mouse: Mouse::default(),
            modifiers: ModifiersState::empty(),
            last_frame: Instant::now(),
            is_done: false,
            is_covered: false,
            opened_with: size,
            trace,
            title: String::new(),
            wants_picture: false,
            screen,
        })
    }

    pub fn close(mut self) {
        self.app.save_preferences();
        self.egui.destroy();
    }

    /// In pixels.
    fn size(&self) -> UVec2 {
        <[u32; 2]>::from(self.screen.window.inner_size()).into()
    }

    pub fn is_hidden(&self) -> bool {
        self.is_covered || self.size().min_element() == 0
    }

    /// Whether another frame would look just like the last.
    pub fn is_still(&self) -> bool {
        self.app.pace.is_idle() && !self.is_typing()
    }

    fn pixels_per_point(&self) -> f32 {
        desktop::pixels_per_point(self.size(), self.screen.window.scale_factor() as f32)
    }

    fn on_resized(&mut self) {
        self.screen.fit_surface();
        let window = &self.screen.window;
        let size: [u32; 2] = window.inner_size().to_logical::<u32>(window.scale_factor()).into();
        let is_own = window.fullscreen().is_none() && !window.is_maximized() && size[1] > 0;
        if is_own && size != self.opened_with.to_array() {
            self.app.panel.preferences.window = Some(size);
            self.opened_with = UVec2::ZERO;
        }
    }

    /// Whether the keys belong to a text field or to the file chooser.
    fn is_typing(&self) -> bool {
        self.egui.egui_ctx.text_edit_focused() || self.app.panel.is_browsing()
    }

    /// Where in the picture the pointer is, unless something covers it there. egui knows only where
    /// it was in the last frame, and a click may come before the next.
    fn pointer_on_scene(&self) -> Option<Vec2> {
        if self.mouse.look == MouseLook::Grabbed {
            return Some(Vec2::splat(0.5));
        }
        let at = self.mouse.cursor()?.as_vec2();
        let is_covered = self.app.panel.covers(&self.egui.egui_ctx, egui::pos2(at.x, at.y));
        (!is_covered).then(|| at * self.pixels_per_point() / self.size().as_vec2())
    }

    fn free_mouse(&mut self) {
        self.mouse.look = MouseLook::Free;
        // If this is refused, there was no grab.
        _ = self.screen.window.set_cursor_grab(CursorGrabMode::None);
        self.screen.window.set_cursor_visible(true);
    }

    fn handle(&mut self, command: Command) {
        self.app.panel.mouse_grabbed = self.mouse.look == MouseLook::Grabbed;
        self.app.handle(command);
        for request in std::mem::take(&mut self.app.requests) {
            let window = &self.screen.window;
            match request {
                WindowRequest::Quit => self.is_done = true,
                WindowRequest::SavePicture => self.wants_picture = true,
                WindowRequest::FreeMouse => self.free_mouse(),
                WindowRequest::FullScreen => {
                    let full =
                        window.fullscreen().is_none().then_some(Fullscreen::Borderless(None));
                    window.set_fullscreen(full);
                }
            }
        }
    }

    /// Ticks, and with `draws` shows the result.
    pub fn frame(&mut self, draws: bool) -> Result<(), Failure> {
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        if self.is_typing() {
            self.keyboard.release_all();
        }
        self.look_around(seconds);
        self.app.advance(self.keyboard.take_intent(), seconds)?;
        let ticks = std::mem::take(&mut self.app.ticks);
        if let Some(trace) = self.trace.as_mut().filter(|_| self.app.session.is_some()) {
            trace.write(&ticks, self.app.panel.shows_overlay())?;
        }
        if self.title != self.app.title() {
            self.title = self.app.title();
            self.screen.window.set_title(&output::harmless(&self.title));
        }
        if self.is_hidden() || !draws { Ok(()) } else { self.draw() }
    }

    fn look_around(&mut self, seconds: f64) {
        let width = self.size().x as f32 / self.pixels_per_point();
        let preferences = &self.app.panel.preferences;
        let turn =
            self.mouse.take_motion(seconds, width.into()) * LOOK_RATE * preferences.sensitivity;
        if turn != DVec2::ZERO {
            self.app.pace.stir();
        }
        let up = if preferences.invert_y { turn.y } else { -turn.y };
        let place = self.pointer_on_scene().filter(|_| !self.app.panel.is_swapped());
        if let Some(session) = &mut self.app.session {
            session.follower.camera.turn(-turn.x, up);
            session.tools.pointing.place = place;
        }
    }

    fn draw(&mut self) -> Result<(), Failure> {
        let (size, mut commands) = (self.size(), Vec::new());
        let zoom = self.pixels_per_point() / self.screen.window.scale_factor() as f32;
        self.egui.egui_ctx.set_zoom_factor(zoom);
        self.app.panel.mouse_grabbed = self.mouse.look == MouseLook::Grabbed;
        // The window is cleared to the panel's colour, because on software OpenGL that is far quicker
        // than blending a background.
        let clear = |gl| Target::clear_window(gl, panel::BACKGROUND.to_normalized_gamma_f32());
        clear(&self.screen.gl);
        if let Err(failure) = self.app.draw(None, size, self.pixels_per_point()) {
            clear(&self.screen.gl);
            self.app.panel.messages.error_once(Topic::Drawing, failure);
        }
        self.egui.run(&self.screen.window, |ui| commands.extend(self.app.ui(ui)));
        self.egui.paint(&self.screen.window);
        if std::mem::take(&mut self.wants_picture) {
            self.save_picture(size);
        }
        self.screen.present()?;
        commands.into_iter().for_each(|command| self.handle(command));
        Ok(())
    }

    fn save_picture(&mut self, size: UVec2) {
        let (path, messages) = (output::unused_name("png"), &mut self.app.panel.messages);
        let picture = Target::read_bound(&self.screen.gl, size).map_err(Failure::from);
        let picture = picture.map(|picture| image::DynamicImage::from(picture).into_rgb8());
        messages.dismiss(Topic::Output);
        match picture.and_then(|picture| output::write_picture(&path, &picture)) {
            Ok(()) => messages.notify(format!("Saved {}", path.display())),
            Err(failure) => _ = messages.error(Topic::Output, failure),
        }
    }

    pub fn on_event(&mut self, event: WindowEvent) -> Result<(), Failure> {
        if self.concerns_egui(&event) {
            _ = self.egui.on_window_event(&self.screen.window, &event);
        }
        if event != WindowEvent::RedrawRequested {
            self.app.pace.stir();
        }
        match event {
            WindowEvent::RedrawRequested => return self.frame(true),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_done = true,
            WindowEvent::Resized(_) => self.on_resized(),
            WindowEvent::Occluded(is_covered) => self.is_covered = is_covered,
            WindowEvent::DroppedFile(path) => self.handle(Command::Open(Some(path))),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(true) => self.app.panel.layout = input::KeyLayout::of_desktop(),
            WindowEvent::Focused(false) => {
                self.keyboard.release_all();
                self.free_mouse();
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.on_key(&event, is_synthetic)
            }
            WindowEvent::CursorMoved { position, .. } => self.on_cursor(position),
            WindowEvent::CursorLeft { .. } => self.mouse.cursor_at(None),
            WindowEvent::MouseInput { state, button, .. } => self.on_button(state, button),
            WindowEvent::MouseWheel { delta, .. } => self.on_wheel(delta),
            _ => {}
        }
        Ok(())
    }

    fn concerns_egui(&self, event: &WindowEvent) -> bool {
        match event {
            WindowEvent::CursorMoved { .. }
            | WindowEvent::MouseInput { .. }
            | WindowEvent::MouseWheel { .. } => self.mouse.look != MouseLook::Grabbed,
            // Alt+Tab is for the desktop, and must not move egui's focus.
            WindowEvent::KeyboardInput { .. } => !self.modifiers.alt_key() || self.is_typing(),
            _ => true,
        }
    }

    fn on_key(&mut self, event: &KeyEvent, is_synthetic: bool) {
        let position = match event.physical_key {
            PhysicalKey::Code(key) => Some(key),
            PhysicalKey::Unidentified(_) => None,
        };
        let layout = &mut self.app.panel.layout;
        if let Some((key, label)) =
            position.zip(event.key_without_modifiers().to_text().and_then(|text| text.parse().ok()))
        {
            layout.learn(key, label);
        }
        let meaning = position.map(|key| layout.meaning(key));
        let command = match event.state {
            ElementState::Released => {
                return meaning.into_iter().for_each(|key| self.keyboard.release(key));
            }
            ElementState::Pressed if is_synthetic => None,
            ElementState::Pressed if self.modifiers.control_key() || self.modifiers.super_key() => {
                input::shortcut(&event.logical_key, position)
            }
            ElementState::Pressed if self.is_typing() => None,
            ElementState::Pressed => meaning.and_then(|key| self.keyboard.press(key, event.repeat)),
        };
        command.into_iter().for_each(|command| self.handle(command));
    }

    fn on_cursor(&mut self, position: PhysicalPosition<f64>) {
        let pixels = DVec2::new(position.x, position.y);
        let scale = f64::from(self.pixels_per_point());
        self.mouse.middle = (self.size() / 2).as_dvec2() / scale;
        self.mouse.cursor_at(Some(pixels / scale));
        if self.mouse.look == MouseLook::Grabbed
            && let Ok(corner) = self.screen.window.inner_position()
        {
            self.mouse.cursor_on_screen(pixels + DVec2::new(corner.x.into(), corner.y.into()));
        }
    }

    fn on_button(&mut self, state: ElementState, button: MouseButton) {
        if state == ElementState::Released && self.mouse.look == MouseLook::Dragging {
            self.mouse.look = MouseLook::Free;
        }
        let Some(place) = self.pointer_on_scene().filter(|_| state.is_pressed()) else { return };
        match button {
            MouseButton::Right if self.mouse.look == MouseLook::Free => {
                self.mouse.look = MouseLook::Dragging
            }
            MouseButton::Left if self.is_typing() => {}
            MouseButton::Left if self.app.panel.is_swapped() => self.handle(Command::SwapOverlay),
            MouseButton::Left => self.on_click(place),
            _ => {}
        }
    }

    fn on_click(&mut self, place: Vec2) {
        let Some(session) = &mut self.app.session else { return };
        session.tools.pointing.place = Some(place);
        if session.tools.pointing.is_on {
            self.handle(Command::Mark);
        } else if session.aimed_at().is_some() {
            self.handle(Command::Fire);
        } else if self.mouse.look == MouseLook::Free {
            self.grab_mouse();
        }
    }

    fn grab_mouse(&mut self) {
        let window = &self.screen.window;
        self.mouse.grab(|mode| window.set_cursor_grab(mode).is_ok());
        if self.mouse.look == MouseLook::Grabbed {
            window.set_cursor_visible(false);
            // egui will not hear of the release, so it must not keep the press.
            let events = &mut self.egui.egui_winit.egui_input_mut().events;
            events.retain(|event| !matches!(event, egui::Event::PointerButton { .. }));
        }
    }

    fn on_wheel(&mut self, delta: MouseScrollDelta) {
        let notches = match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
        };
        if self.pointer_on_scene().is_some() {
            self.handle(Command::Zoom(notches));
        }
    }
}
