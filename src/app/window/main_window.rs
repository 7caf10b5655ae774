//! The open window, and one frame of it.

use std::time::Instant;

use egui_glow::EguiGlow;
use glam::{UVec2, Vec2};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::desktop;
use crate::app::command::Command;
use crate::app::command::WindowRequest;
use crate::app::context::Screen;
use crate::app::input::{Keyboard, Mouse, MouseLook};
use crate::app::launch::Launch;
use crate::app::messages::Topic;
use crate::app::preferences::OptionsFile;
use crate::app::trace::Trace;
use crate::app::{App, output, panel};
use crate::error::Failure;
use crate::gl::Target;

/// Radians that the view turns for a point of mouse motion, at a sensitivity of 1.
const LOOK_RATE: f64 = 0.003;

/// The screen comes last, so that its context outlives everything that was made in it.
pub struct MainWindow {
    pub app: App,
    pub egui: EguiGlow,
    pub keyboard: Keyboard,
    pub mouse: Mouse,
    pub modifiers: ModifiersState,
    pub last_frame: Instant,
    pub is_done: bool,
    /// Other windows hide all of this one.
    pub is_covered: bool,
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
        let attributes = Window::default_attributes()
            .with_title("zwalk")
            .with_window_icon(desktop::icon())
            .with_inner_size(LogicalSize::new(size.x, size.y));
        let screen = Screen::open(attributes, |builder, template, pick| {
            builder.build(event_loop, template, pick)
        })?;
        let trace = launch.trace.clone().map(Trace::new);
        let mut app = App::new(&screen.gl, launch)?;
        app.panel.layout = crate::app::input::KeyLayout::of_desktop();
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
    pub fn size(&self) -> UVec2 {
        <[u32; 2]>::from(self.screen.window.inner_size()).into()
    }

    pub fn is_hidden(&self) -> bool {
        self.is_covered || self.size().min_element() == 0
    }

    /// Whether another frame would look just like the last.
    pub fn is_still(&self) -> bool {
        self.app.pace.is_idle() && !self.is_typing()
    }

    pub fn pixels_per_point(&self) -> f32 {
        desktop::pixels_per_point(self.size(), self.screen.window.scale_factor() as f32)
    }

    pub fn on_resized(&mut self) {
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
    pub fn is_typing(&self) -> bool {
        self.egui.egui_ctx.text_edit_focused() || self.app.panel.is_browsing()
    }

    /// Where in the picture the pointer is, unless something covers it there. egui knows only where
    /// it was in the last frame, and a click may come before the next.
    pub fn pointer_on_scene(&self) -> Option<Vec2> {
        if self.mouse.look == MouseLook::Grabbed {
            return Some(Vec2::splat(0.5));
        }
        let at = self.mouse.cursor()?.as_vec2();
        let is_covered = self.app.panel.covers(&self.egui.egui_ctx, egui::pos2(at.x, at.y));
        (!is_covered).then(|| at * self.pixels_per_point() / self.size().as_vec2())
    }

    pub fn free_mouse(&mut self) {
        self.mouse.look = MouseLook::Free;
        // If this is refused, there was no grab.
        _ = self.screen.window.set_cursor_grab(CursorGrabMode::None);
        self.screen.window.set_cursor_visible(true);
    }

    pub fn handle(&mut self, command: Command) {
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
        if turn != glam::DVec2::ZERO {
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
}
