//! Keys and mouse, fed the events that faulty platforms send.

use glam::{DVec2, dvec2};
use winit::keyboard::KeyCode;
use winit::window::CursorGrabMode;
use zwalk::internals::input::{Intent, Keyboard, Look, Mouse};

#[test]
fn a_tap_between_frames_counts_once_and_losing_focus_lets_go() {
    let mut keyboard = Keyboard::default();
    keyboard.press(KeyCode::Space, false, false);
    keyboard.release(KeyCode::Space);
    keyboard.press(KeyCode::KeyW, false, false);
    assert_eq!(keyboard.take_intent(), Intent { walk: DVec2::Y, jump: true, ..Intent::default() });
    assert_eq!(keyboard.take_intent(), Intent { walk: DVec2::Y, ..Intent::default() });
    keyboard.release_all();
    assert_eq!(keyboard.take_intent(), Intent::default());
}

#[test]
fn a_refused_grab_falls_back_on_the_other_mode_and_then_on_dragging() {
    let mut mouse = Mouse::default();
    mouse.grab(|_| false);
    assert_eq!(mouse.look, Look::Dragging);
    mouse.grab(|mode| mode == CursorGrabMode::Confined);
    assert_eq!(mouse.look, Look::Grabbed);
}

#[test]
fn positions_sent_as_motion_do_not_spin_the_camera() {
    let mut mouse = Mouse::default();
    mouse.grab(|_| true);
    mouse.raw_motion(dvec2(3.0, -2.0));
    assert_eq!(mouse.take_motion(), dvec2(3.0, -2.0));
    for (raw, cursor) in [(25_000.0, 400.0), (25_040.0, 401.0)] {
        mouse.raw_motion(dvec2(39_000.0, raw));
        mouse.cursor_at(Some(dvec2(600.0, cursor)));
    }
    assert_eq!(mouse.take_motion(), DVec2::Y);
}
