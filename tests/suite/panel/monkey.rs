//! Seeded clicks, drags and typing all over the panel, at any frame rate and in every mode.

use std::collections::HashSet;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use fastrand::Rng;
use zwalk::internals::{App, Command, Headless, Intent, Launch, Tuning, panel};

use super::launch_of;
use crate::support::course::{ground, wall};
use crate::support::maps::{across, entity, hall};
use crate::support::obj_text;

/// Only a frozen frame takes this long.
const PATIENCE: Duration = Duration::from_secs(100);
const TYPED: [&str; 9] = ["0", "-1", "3", "0.5", "17", "1e99", "nan", "é ", "9999999999999999999"];
const KEYS: [Key; 7] =
    [Key::Enter, Key::Enter, Key::Tab, Key::Escape, Key::Backspace, Key::ArrowUp, Key::Space];

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}

/// The events of a few frames.
fn gesture(random: &mut Rng, at: Pos2) -> Vec<Vec<Event>> {
    let (press, release) =
        (vec![Event::PointerMoved(at), button(at, true)], vec![button(at, false)]);
    let to = at + vec2(random.f32() - 0.5, random.f32() - 0.5) * 120.0;
    let (key, modifiers) = (KEYS[random.usize(..KEYS.len())], Modifiers::NONE);
    let key = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    let typed = vec![Event::Text(TYPED[random.usize(..TYPED.len())].into()), key(true), key(false)];
    match random.u8(..8) {
        0 => vec![press, vec![Event::PointerMoved(to)], vec![button(to, false)]],
        1 | 2 => vec![press, release, typed],
        3 => vec![[press, release].concat()],
        _ => vec![press, release],
    }
}

/// Returns how many different widgets were pressed.
fn play(seed: u64, launch: Launch, mode: &[Command], mut frame_done: impl FnMut()) -> usize {
    let (context, egui) = (Headless::new().unwrap(), egui::Context::default());
    let (mut app, random) = (App::new(&context.gl, launch).unwrap(), &mut Rng::with_seed(seed));
    panel::set_style(&egui);
    super::unfold(&mut app);
    while app.session.is_none() {
        app.advance(Intent::default(), 0.01).unwrap();
    }
    mode.iter().for_each(|command| app.handle(command.clone()));
    let size = [vec2(1280.0, 1400.0), vec2(800.0, 500.0)][usize::from(seed % 4 == 3)];
    let (screen, mut time) = (Rect::from_min_size(Pos2::ZERO, size), 0.0);
    let mut pressed = HashSet::new();
    for _ in 0..120 {
        let widgets: Vec<_> = egui.viewport(|viewport| {
            let all = viewport.prev_pass.widgets.layers().flat_map(|layer| layer.1);
            let live = all.filter(|it| it.sense.interactive() && it.interact_rect.is_positive());
            live.map(|widget| (widget.id, widget.interact_rect)).collect()
        });
        let (id, rect) = random.choice(widgets).unwrap_or((egui::Id::NULL, screen));
        pressed.insert(id);
        let at = rect.lerp_inside([random.f32(), random.f32()]);
        for events in gesture(random, at) {
            let seconds = [0.001, 0.016, 0.1, 0.3][random.usize(..4)];
            time += seconds;
            let input = egui::RawInput {
                screen_rect: Some(screen),
                time: Some(time),
                predicted_dt: seconds as f32,
                events,
                ..Default::default()
            };
            let mut commands = Vec::new();
            egui.run_ui(input, |ui| commands.extend(app.ui(ui))).drop_without_applying_deltas();
            // A recording would be written into the current folder, and a presentation has nothing to press.
            commands
                .retain(|it| ![Command::ToggleRecording, Command::TogglePresenting].contains(it));
            commands.into_iter().for_each(|command| app.handle(command));
            app.advance(Intent::default(), seconds.min(0.02)).unwrap();
            frame_done();
        }
    }
    pressed.len()
}

#[test]
fn no_click_drag_or_key_freezes_the_panel() {
    let folder = tempfile::tempdir().unwrap();
    let door = entity("func_door", "angle=90", &across([64, 72], [0, 64], "a"));
    let map = launch_of(&folder, "hall.map", format!("// Game: Quake\n{}", hall("", &[door])));
    let mesh = launch_of(&folder, "yard.obj", obj_text(&[ground(), wall(2.0, 0.0)].concat()));
    let modes = [
        (Launch::default(), vec![]),
        (Launch::default(), vec![Command::Tour]),
        (map.clone(), vec![Command::SwitchRules, Command::ToggleCheck]),
        (map.clone(), vec![Command::TogglePause, Command::ToggleKeys, Command::Replay]),
        (map, vec![Command::Tune(Tuning::SwitchMode), Command::SwitchView, Command::ToggleFlight]),
        (mesh.clone(), vec![Command::TogglePointing, Command::ToggleCrowd]),
        (mesh, vec![Command::Browse]),
    ];
    for (seed, (launch, mode)) in (0..).zip(modes) {
        let (frames, heard) = channel();
        let monkey = std::thread::spawn(move || play(seed, launch, &mode, || _ = frames.send(())));
        loop {
            match heard.recv_timeout(PATIENCE) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => panic!("the panel froze, with seed {seed}"),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let widgets = monkey.join().unwrap();
        assert!(widgets > 15, "seed {seed} pressed only {widgets} widgets");
    }
}
