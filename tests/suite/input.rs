//! Keys and mouse, fed the events that faulty platforms send.

use glam::{DVec2, dvec2};
use winit::keyboard::{Key, KeyCode};
use winit::window::CursorGrabMode;
use zwalk::internals::input::{KeyLayout, Keyboard, Mouse, MouseLook, shortcut};
use zwalk::internals::{Command, Intent, WindowRequest};

const WIDTH: f64 = 1280.0;

fn grabbed() -> Mouse {
    let mut mouse = Mouse::default();
    mouse.cursor_at(Some(dvec2(600.0, 400.0)));
    mouse.grab(|_| true);
    mouse
}

fn frame(mouse: &mut Mouse) -> DVec2 {
    mouse.take_motion(0.1, WIDTH)
}

#[test]
fn a_tap_between_frames_counts_once_and_losing_focus_lets_go() {
    let mut keyboard = Keyboard::default();
    keyboard.press(KeyCode::Space, false);
    keyboard.release(KeyCode::Space);
    keyboard.press(KeyCode::KeyW, false);
    assert_eq!(keyboard.take_intent(), Intent { walk: DVec2::Y, jump: true, ..Intent::default() });
    assert_eq!(keyboard.take_intent(), Intent { walk: DVec2::Y, ..Intent::default() });
    keyboard.release_all();
    assert_eq!(keyboard.take_intent(), Intent::default());
}

#[test]
fn shortcuts_go_by_letter_and_by_position_only_in_another_alphabet() {
    for (layout, letter, position, command) in [
        ("AZERTY", "a", KeyCode::KeyQ, None),
        ("AZERTY", "q", KeyCode::KeyA, Some(Command::Window(WindowRequest::Quit))),
        ("Dvorak", "'", KeyCode::KeyQ, None),
        ("Dvorak", "O", KeyCode::KeyS, Some(Command::Browse)),
        ("Russian", "й", KeyCode::KeyQ, Some(Command::Window(WindowRequest::Quit))),
    ] {
        assert_eq!(shortcut(&Key::Character(letter.into()), Some(position)), command, "{layout}");
    }
}

#[test]
fn keys_are_shown_by_their_labels_and_a_letter_does_what_it_says() {
    use KeyCode::*;
    let layout = |labels: &[(KeyCode, char)]| {
        let mut layout = KeyLayout::default();
        labels.iter().for_each(|&(key, label)| layout.learn(key, label));
        layout
    };
    let azerty = layout(&[(KeyW, 'z'), (KeyA, 'q'), (Semicolon, 'm'), (KeyM, ','), (Minus, ')')]);
    assert_eq!(azerty.spell("{W}{A}{S}{D} {M} {-}"), "ZQSD M )");
    assert_eq!([KeyW, Semicolon, KeyM].map(|key| azerty.meaning(key)), [KeyW, KeyM, KeyM]);
    // Colemak has R where S walks back, so every key keeps its place.
    let colemak = layout(&[(KeyS, 'r'), (KeyD, 's'), (KeyR, 'p'), (KeyP, ';')]);
    assert_eq!(colemak.spell("{S} {R} {P}"), "R P ;");
    assert_eq!([KeyS, KeyR].map(|key| colemak.meaning(key)), [KeyS, KeyR]);
    assert_eq!(layout(&[(KeyW, 'ц')]).spell("{W}"), "W");
}

#[test]
fn a_refused_grab_falls_back_on_the_other_mode_and_then_on_dragging() {
    let mut mouse = Mouse::default();
    mouse.grab(|_| false);
    assert_eq!(mouse.look, MouseLook::Dragging);
    mouse.grab(|mode| mode == CursorGrabMode::Locked);
    assert_eq!(mouse.look, MouseLook::Grabbed);
}

#[test]
fn a_mouse_turns_once_for_each_move_and_not_at_rest_on_the_edge() {
    let mouse = &mut grabbed();
    mouse.raw_motion(dvec2(3.0, -2.0));
    assert_eq!(frame(mouse), dvec2(3.0, -2.0));
    mouse.cursor_at(Some(dvec2(WIDTH - 1.0, 398.0)));
    assert!((0..10).all(|_| frame(mouse) == DVec2::ZERO));
}

#[test]
fn a_cursor_that_the_grab_moves_to_the_middle_does_not_turn_the_view() {
    let mouse = &mut grabbed();
    mouse.middle = dvec2(WIDTH / 2.0, 200.0);
    mouse.cursor_at(Some(mouse.middle));
    assert_eq!(frame(mouse), DVec2::ZERO);
    mouse.raw_motion(DVec2::X);
    assert_eq!(frame(mouse), DVec2::X);
}

#[test]
fn positions_sent_as_motion_turn_by_the_cursor_and_go_on_at_the_edge() {
    let mouse = &mut grabbed();
    for (raw, cursor) in [(25_000.0, 400.0), (25_040.0, 401.0)] {
        mouse.raw_motion(dvec2(39_000.0, raw));
        mouse.cursor_at(Some(dvec2(600.0, cursor)));
    }
    assert_eq!(frame(mouse), DVec2::Y);
    mouse.cursor_at(Some(dvec2(0.0, 401.0)));
    frame(mouse);
    assert!(frame(mouse).x < -10.0);
}

#[test]
fn with_the_cursor_locked_they_turn_by_their_differences() {
    let mouse = &mut grabbed();
    [39_000.0, 39_340.0, 39_680.0].into_iter().for_each(|x| mouse.raw_motion(dvec2(x, 25_000.0)));
    assert_eq!(frame(mouse), dvec2(20.0, 0.0));
}

#[test]
fn small_positions_and_a_pointer_that_reports_nothing_turn_by_the_cursor() {
    for reports in [true, false] {
        let mouse = &mut grabbed();
        let to = dvec2(300.0, 200.0);
        if reports {
            mouse.raw_motion(to);
        }
        mouse.cursor_at(Some(to));
        mouse.cursor_on_screen(to);
        assert_eq!(frame(mouse), dvec2(-300.0, -200.0));
    }
}
