//! What the window does with keys, buttons and the other events.

use glam::{DVec2, Vec2};
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::main_window::MainWindow;
use crate::app::command::Command;
use crate::app::input;
use crate::app::input::MouseLook;
use crate::error::Failure;

/// What a touchpad scrolls for one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 50.0;

impl MainWindow {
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
