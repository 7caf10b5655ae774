//! Keys and mouse, turned into what the person wants. Keys are bound by physical position.

use std::collections::HashSet;

use glam::DVec2;
use winit::keyboard::KeyCode;
use winit::window::CursorGrabMode;

use super::Command;
pub use crate::walk::steering::Intent;

/// Raw motion longer than this, in counts, is a position: virtual machines send those.
const ABSOLUTE_MOTION: f64 = 600.0;
/// Raw motion is trusted again after this many short reports in a row.
const SHORT_REPORTS: u32 = 100;

pub const KEYS: [(&str, &str); 16] = [
    ("W A S D", "Walk, relative to the camera"),
    ("Arrows", "Walk and turn, as in the original"),
    ("Shift", "Run"),
    ("Space", "Jump, swim or fly up"),
    ("Mouse", "Right-drag, or click the scene, to look; the wheel zooms"),
    ("Esc", "Free the mouse, or end the tour"),
    ("L", "Layer overlay"),
    ("[  ]", "KRUG_W"),
    ("-  =", "Layer spacing"),
    ("M", "Solid or classic mode"),
    ("F", "Fly, and drop"),
    ("R", "Return to the start"),
    ("P  .", "Pause, and step one tick"),
    ("F1  F2", "These keys; the panel"),
    ("F11  F12", "Full screen; save a picture"),
    ("Ctrl+O  Ctrl+Q", "Open a level; quit"),
];

#[derive(Default)]
pub struct Keyboard {
    held: HashSet<KeyCode>,
    /// Keys pressed since the last frame: a tap between two slow frames still counts.
    tapped: HashSet<KeyCode>,
}

impl Keyboard {
    /// `command_key` is Ctrl, or Cmd on a Mac.
    pub fn press(&mut self, key: KeyCode, repeat: bool, command_key: bool) -> Option<Command> {
        if command_key {
            return [(KeyCode::KeyQ, Command::Quit), (KeyCode::KeyO, Command::Browse)]
                .into_iter()
                .find(|bound| bound.0 == key)
                .map(|bound| bound.1);
        }
        if !repeat {
            self.held.insert(key);
            self.tapped.insert(key);
        }
        Some(match key {
            KeyCode::BracketLeft => Command::NudgeKrugW(-1),
            KeyCode::BracketRight => Command::NudgeKrugW(1),
            KeyCode::Minus => Command::NudgeSpacing(-1),
            KeyCode::Equal => Command::NudgeSpacing(1),
            KeyCode::Period => Command::Step,
            _ if repeat => return None,
            KeyCode::KeyL => Command::ToggleOverlay,
            KeyCode::KeyM => Command::SwitchMode,
            KeyCode::KeyF => Command::ToggleFlight,
            KeyCode::KeyR => Command::Restart,
            KeyCode::KeyP => Command::TogglePause,
            KeyCode::Escape => Command::Cancel,
            KeyCode::F1 => Command::ToggleKeys,
            KeyCode::F2 => Command::TogglePanel,
            KeyCode::F11 => Command::FullScreen,
            KeyCode::F12 => Command::SavePicture,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    #[default]
    Free,
    /// While a button is held. It is also what a click falls back on where the cursor cannot be grabbed.
    Dragging,
    Grabbed,
}

#[derive(Default)]
pub struct Mouse {
    pub look: Look,
    cursor: Option<DVec2>,
    /// Reports until raw motion is trusted.
    distrust: u32,
    moved: DVec2,
}

impl Mouse {
    /// Each platform refuses one way of grabbing, and X11 sometimes both; the next click tries again.
    pub fn grab(&mut self, attempt: impl FnMut(CursorGrabMode) -> bool) {
        let grabbed = [CursorGrabMode::Locked, CursorGrabMode::Confined].into_iter().any(attempt);
        self.look = if grabbed { Look::Grabbed } else { Look::Dragging };
    }

    /// In points.
    pub fn cursor(&self) -> Option<DVec2> {
        self.cursor
    }

    pub fn raw_motion(&mut self, motion: DVec2) {
        self.distrust = if motion.length() > ABSOLUTE_MOTION {
            SHORT_REPORTS
        } else {
            self.distrust.saturating_sub(1)
        };
        if self.look == Look::Grabbed && self.distrust == 0 {
            self.moved += motion;
        }
    }

    /// The cursor is at `position`, in points, or has left the window.
    pub fn cursor_at(&mut self, position: Option<DVec2>) {
        let follows_cursor =
            self.look == Look::Dragging || (self.look == Look::Grabbed && self.distrust > 0);
        if let (Some(from), Some(to), true) =
            (std::mem::replace(&mut self.cursor, position), position, follows_cursor)
        {
            self.moved += to - from;
        }
    }

    /// How far the view was dragged since the last frame: right and down.
    pub fn take_motion(&mut self) -> DVec2 {
        std::mem::take(&mut self.moved)
    }
}
