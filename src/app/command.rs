//! What a key or the panel can ask for.

use std::path::PathBuf;

use glam::DVec3;

use crate::geometry::Up;
use crate::settings::Settings;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Tune(Tuning),
    Move(Relocation),
    Adjust(Adjustment),
    SwitchRules,
    ToggleFlight,
    ToggleDoors,
    ToggleCrowd,
    /// So many bodies.
    Crowd(usize),
    TogglePause,
    Step,
    /// In the café, which is opened if another level is.
    Tour,
    /// So many steps on in the tour, or back.
    SkipInTour(isize),
    /// Opens the café as a scan, or as it was built.
    CafeAsScan(bool),
    TogglePresenting,
    Replay,
    ToggleReach,
    ToggleCheck,
    /// Plays the route of this finding of the check, or else the one to the exit.
    Watch(Option<usize>),
    ToggleRecording,
    /// Ends whatever is being shown, or else dismisses the alerts.
    Cancel,
    /// In stops.
    Expose(f32),
    /// Towards the sun. With none, it is where the level has it.
    MoveSun(Option<DVec3>),
    SwitchView,
    ToggleOverlay,
    /// Makes the overlay's layer and the 3D view change places.
    SwapOverlay,
    /// Whichever of those fills the scene, by so many notches of the wheel. Positive is closer.
    Zoom(f64),
    ToggleKeys,
    TogglePanel,
    TogglePointing,
    /// Shoots or uses what is under the pointer, under game rules.
    Fire,
    /// Takes the point under the pointer as an end of the measured line.
    Mark,
    /// Lets the body through the object under the pointer.
    PassPointed,
    HidePointed,
    /// Begins a line whose true length will give the scale.
    Measure,
    Browse,
    /// A level or a route. With no path, the café.
    Open(Option<PathBuf>),
    Window(WindowRequest),
}

/// What only the window itself can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowRequest {
    FullScreen,
    SavePicture,
    FreeMouse,
    Quit,
}

/// A change of the body or of its layers.
#[derive(Clone, Debug, PartialEq)]
pub enum Tuning {
    Set(Settings),
    Reset,
    NudgeKrugW(i32),
    NudgeSpacing(i32),
    SwitchMode,
}

/// Putting the body somewhere else.
#[derive(Clone, Debug, PartialEq)]
pub enum Relocation {
    ToStart,
    ToNextStart,
    To(DVec3),
    /// To a place that has a floor, or not at all.
    Near(DVec3),
    /// To where this is seen from, with nothing set off.
    Facing(DVec3),
}

/// A change of how the level is read, which is remembered for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    Scale(f64),
    UpAxis(Up),
    StartHere,
    /// Whether objects of this name let the body through.
    Pass(String, bool),
    Hide(String, bool),
    Auto(bool),
    Forget,
}
