//! Looking around with a mouse, which reports motion, or with a tablet or a virtual machine's
//! pointer, which report positions and call them motion.

use glam::DVec2;
use winit::window::CursorGrabMode;

/// A report longer than this, in counts, is a position.
const LONGEST_MOTION: f64 = 600.0;
/// A report longer than this is also a position, if it is within `SAME_PLACE` pixels of the cursor's
/// place on the screen.
const SURE_POSITION: f64 = 50.0;
const SAME_PLACE: f64 = 2.0;
/// Reports are motion again after this many short ones in a row.
const SHORT_REPORTS: u32 = 100;
/// A device whose positions exceed this spans the screen in 65,536 counts, which is about
/// `COUNTS_A_POINT` to a point.
const LARGEST_SCREEN: f64 = 8192.0;
const COUNTS_A_POINT: f64 = 34.0;
/// A pen that comes down more than this many points from where it was lifted has not dragged.
const LONGEST_DRAG: f64 = 400.0;
/// After this many seconds without a report, only the cursor is used.
const SILENCE: f64 = 0.25;
/// A pointer within `EDGE` points of the window's side cannot move farther, so the view turns at
/// `EDGE_SPEED` points a second.
const EDGE: f64 = 8.0;
const EDGE_SPEED: f64 = 600.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MouseLook {
    #[default]
    Free,
    /// The view turns while a button is held. A click also falls back on this where the cursor cannot be
    /// grabbed.
    Dragging,
    Grabbed,
}

#[derive(Default)]
pub struct Mouse {
    pub look: MouseLook,
    /// The middle of the window, in points.
    pub middle: DVec2,
    cursor: Option<DVec2>,
    last_report: Option<DVec2>,
    /// How many more short reports must come before reports count as motion again. `is_fine` means that
    /// positions have exceeded `LARGEST_SCREEN`.
    reports_until_motion: u32,
    is_fine: bool,
    /// Counts down from `SILENCE` after each report, in seconds.
    heard_for: f64,
    /// The cursor, and not the reports, last turned the view.
    follows_cursor: bool,
    frame: Travel,
}

/// One frame's movement, measured in three ways.
#[derive(Default)]
struct Travel {
    reported: DVec2,
    between_reports: DVec2,
    of_cursor: DVec2,
}

impl Mouse {
    /// Each platform refuses one way of grabbing, and X11 sometimes both; the next click tries again.
    /// Confining comes first, since Wayland tells nothing of a tablet while the cursor is locked.
    pub fn grab(&mut self, attempt: impl FnMut(CursorGrabMode) -> bool) {
        let grabbed = [CursorGrabMode::Confined, CursorGrabMode::Locked].into_iter().any(attempt);
        self.look = if grabbed { MouseLook::Grabbed } else { MouseLook::Dragging };
        self.follows_cursor = false;
    }

    /// In points.
    pub fn cursor(&self) -> Option<DVec2> {
        self.cursor
    }

    pub fn raw_motion(&mut self, report: DVec2) {
        let is_long = report.length() > LONGEST_MOTION && report.min_element() >= 0.0;
        self.reports_until_motion =
            if is_long { SHORT_REPORTS } else { self.reports_until_motion.saturating_sub(1) };
        // No position is negative.
        if report.min_element() < 0.0 {
            self.reports_until_motion = 0;
        }
        self.is_fine = self.reports_until_motion > 0
            && (self.is_fine || report.max_element() > LARGEST_SCREEN);
        self.heard_for = SILENCE;
        let before = self.last_report.replace(report).unwrap_or(report);
        let drag = (report - before) / if self.is_fine { COUNTS_A_POINT } else { 1.0 };
        if self.look == MouseLook::Grabbed {
            self.frame.reported += report;
            self.frame.between_reports +=
                if drag.length() < LONGEST_DRAG { drag } else { DVec2::ZERO };
        }
    }

    /// The cursor is at `position`, in points, or has left the window.
    pub fn cursor_at(&mut self, position: Option<DVec2>) {
        let before = std::mem::replace(&mut self.cursor, position);
        let Some((from, to)) = before.zip(position) else { return };
        let is_drag = match self.look {
            MouseLook::Free => false,
            MouseLook::Dragging => true,
            // On Windows, winit pins a grabbed cursor to the middle.
            MouseLook::Grabbed => to.distance(self.middle) >= SAME_PLACE,
        };
        if is_drag {
            self.frame.of_cursor += to - from;
        }
    }

    /// The cursor has come to these pixels of the whole screen.
    pub fn cursor_on_screen(&mut self, pixels: DVec2) {
        let echoes = |report: DVec2| report.distance(pixels) < SAME_PLACE;
        if pixels.length() > SURE_POSITION && self.last_report.is_some_and(echoes) {
            self.reports_until_motion = SHORT_REPORTS;
        }
    }

    /// How far the view was dragged, right and down, in a frame of `seconds` in a window `width` points wide.
    pub fn take_motion(&mut self, seconds: f64, width: f64) -> DVec2 {
        let Travel { reported, between_reports, of_cursor } = std::mem::take(&mut self.frame);
        let has_motion = self.heard_for > 0.0 && self.reports_until_motion == 0;
        // One slow frame may separate a report from the cursor's move that goes with it, so one frame
        // never counts as a silence.
        self.heard_for -= seconds.min(SILENCE / 2.0);
        if self.look != MouseLook::Grabbed {
            return of_cursor;
        }
        self.follows_cursor = !has_motion && (self.follows_cursor || of_cursor != DVec2::ZERO);
        match self.cursor.filter(|_| self.follows_cursor) {
            Some(cursor) => {
                let side = f64::from(cursor.x > width - EDGE) - f64::from(cursor.x < EDGE);
                of_cursor + DVec2::X * side * EDGE_SPEED * seconds.min(SILENCE)
            }
            None if has_motion => reported,
            // A locked cursor stays where it is.
            None => between_reports,
        }
    }
}
