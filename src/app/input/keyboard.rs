//! What the keys do, by their American names. Ctrl shortcuts go by their letter.

use std::collections::HashSet;

use glam::DVec2;
use winit::keyboard::{Key, KeyCode};

use crate::app::command::{Command, Relocation, Tuning, WindowRequest};
use crate::walk::steering::Intent;

/// The list of keys under three headings, written as [`KeyLayout::spell`](super::KeyLayout::spell) takes them.
pub const KEYS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Moving",
        &[
            ("{W} {A} {S} {D}", "Walk"),
            ("Arrows", "Walk and turn"),
            ("Shift", "Run"),
            ("Space", "Jump; swim or fly up"),
            ("{C}", "Crouch; swim or fly down"),
            ("Click, right-drag", "Look around"),
            ("Wheel", "Zoom"),
            ("Esc", "Free the mouse, or go back"),
            ("{V}", "First or third person"),
            ("{F}", "Fly, and drop"),
            ("{R}", "Return to the start"),
            ("{N}", "The next start or camera"),
        ],
    ),
    (
        "The method",
        &[
            ("{L}", "Overlay"),
            ("{[}  {]}", "KRUG_W"),
            ("{-}  {=}", "Spacing"),
            ("{M}", "Solid or classic mode"),
            ("{K}", "A crowd"),
            ("{P}  {.}", "Pause; one tick"),
            ("PgUp  PgDn", "Back and on in the tour"),
        ],
    ),
    (
        "Your level",
        &[
            ("Ctrl+O", "Open a level or a route"),
            ("{G}", "The game's own rules"),
            ("{I}", "Point and measure"),
            ("{X}  {H}", "Walk through, or hide, that"),
            ("F2", "Hide the panel"),
            ("F5", "Present the place"),
            ("F9", "Record a route"),
            ("F11  F12", "Full screen; save a picture"),
            ("Ctrl+Q", "Quit"),
        ],
    ),
];

/// What a key asks for with Ctrl, or with Cmd on a Mac.
pub fn shortcut(meaning: &Key, position: Option<KeyCode>) -> Option<Command> {
    let letter = meaning.to_text()?.to_lowercase();
    // A layout with another alphabet has its shortcuts where the American one has them.
    let is_latin = letter.chars().all(|c| c < '\u{250}');
    match (letter.as_str(), position.filter(|_| !is_latin)) {
        ("q", _) | (_, Some(KeyCode::KeyQ)) => Some(Command::Window(WindowRequest::Quit)),
        ("o", _) | (_, Some(KeyCode::KeyO)) => Some(Command::Browse),
        _ => None,
    }
}

#[derive(Default)]
pub struct Keyboard {
    held: HashSet<KeyCode>,
    /// Keys pressed since the last frame: a tap between two slow frames still counts.
    tapped: HashSet<KeyCode>,
}

impl Keyboard {
    pub fn press(&mut self, key: KeyCode, repeat: bool) -> Option<Command> {
        if !repeat {
            self.held.insert(key);
            self.tapped.insert(key);
        }
        Some(match key {
            KeyCode::BracketLeft => Command::Tune(Tuning::NudgeKrugW(-1)),
            KeyCode::BracketRight => Command::Tune(Tuning::NudgeKrugW(1)),
            KeyCode::Minus => Command::Tune(Tuning::NudgeSpacing(-1)),
            KeyCode::Equal => Command::Tune(Tuning::NudgeSpacing(1)),
            KeyCode::Period => Command::Step,
            _ if repeat => return None,
            KeyCode::KeyL => Command::ToggleOverlay,
            KeyCode::KeyM => Command::Tune(Tuning::SwitchMode),
            KeyCode::KeyF => Command::ToggleFlight,
            KeyCode::KeyG => Command::SwitchRules,
            KeyCode::KeyK => Command::ToggleCrowd,
            KeyCode::KeyV => Command::SwitchView,
            KeyCode::KeyI => Command::TogglePointing,
            KeyCode::KeyX => Command::PassPointed,
            KeyCode::KeyH => Command::HidePointed,
            KeyCode::KeyR => Command::Move(Relocation::ToStart),
            KeyCode::KeyN => Command::Move(Relocation::ToNextStart),
            KeyCode::KeyP => Command::TogglePause,
            KeyCode::Escape => Command::Cancel,
            KeyCode::F1 => Command::ToggleKeys,
            KeyCode::F2 => Command::TogglePanel,
            KeyCode::F5 => Command::TogglePresenting,
            KeyCode::PageUp => Command::SkipInTour(-1),
            KeyCode::PageDown => Command::SkipInTour(1),
            KeyCode::F9 => Command::ToggleRecording,
            KeyCode::F11 => Command::Window(WindowRequest::FullScreen),
            KeyCode::F12 => Command::Window(WindowRequest::SavePicture),
            _ => return None,
        })
    }

    pub fn release(&mut self, key: KeyCode) {
        self.held.remove(&key);
    }

    pub fn release_all(&mut self) {
        *self = Self::default();
    }

    /// The intent for one frame.
    pub fn take_intent(&mut self) -> Intent {
        use KeyCode::*;
        let tapped = std::mem::take(&mut self.tapped);
        let any = |keys: &[KeyCode]| {
            keys.iter().any(|key| self.held.contains(key) || tapped.contains(key))
        };
        let axis =
            |plus: &[KeyCode], minus: &[KeyCode]| f64::from(any(plus)) - f64::from(any(minus));
        Intent {
            walk: DVec2::new(axis(&[KeyD], &[KeyA]), axis(&[KeyW, ArrowUp], &[KeyS, ArrowDown])),
            turn: axis(&[ArrowLeft], &[ArrowRight]),
            run: any(&[ShiftLeft, ShiftRight]),
            jump: any(&[Space]),
            crouch: any(&[KeyC]),
        }
    }
}
