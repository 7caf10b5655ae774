//! What a key or the panel can ask for.

use std::path::PathBuf;

use glam::DVec3;

use crate::geometry::{Pose, Up};
use crate::settings::Settings;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Tune(Tuning),
    /// Takes this preset's body, or the level's own for `None`.
    ChooseBody(Option<Settings>),
    Move(Relocation),
    Adjust(Adjustment),
    SwitchRules,
    /// Reads the map again with the entities of this skill.
    ChooseSkill(u8),
    ToggleFlight,
    ToggleDoors,
    ToggleCrowd,
    /// Sets the crowd to this many bodies.
    Crowd(usize),
    TogglePause,
    Step,
    /// Starts the guided tour, and first opens the café if another level is open.
    Tour,
    /// Skips this many steps forward in the tour, or back if negative.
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
    /// Sets the exposure, in stops.
    Expose(f32),
    /// Sets the direction towards the sun. `None` restores the level's own sun.
    MoveSun(Option<DVec3>),
    SwitchView,
    ToggleOverlay,
    /// Makes the overlay's layer and the 3D view change places.
    SwapOverlay,
    /// Zooms the layer or the 3D view, whichever fills the scene, by notches of the wheel. Positive is closer.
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
    /// Opens a level or a route, or the café for `None`.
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
    /// Go to this place, and face this way.
    Posed(Pose),
    /// Go to this place, but only if it has a floor.
    Near(DVec3),
    /// Go to a place from which this point is seen, without setting anything off.
    Facing(DVec3),
}

/// A change of how the level is read, which is remembered for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    Scale(f64),
    UpAxis(Up),
    /// The size and the up axis are right as they are.
    Confirm,
    StartHere,
    /// Whether objects of this name let the body through.
    Pass(String, bool),
    Hide(String, bool),
    Auto(bool),
    Forget,
}
