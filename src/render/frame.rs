//! A plain description of one picture.

use glam::Vec2;

use super::camera::View;
use super::crowd::CrowdPicture;
use super::sketch::Sketch;
use crate::walk::part::Part;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// Two thirds of the pixels each way.
    Low,
    Medium,
    /// Smoothed edges.
    High,
}

pub const QUALITIES: [(&str, Quality); 3] =
    [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];

/// All that one picture needs.
pub struct Frame {
    pub view: View,
    /// Overlays, blended over the level.
    pub marks: Sketch,
    /// Overlays that show through walls.
    pub unhidden: Sketch,
    pub figure: Sketch,
    pub figure_opacity: f32,
    /// The figure is also drawn faintly wherever something hides it.
    pub figure_shows_through: bool,
    pub crowd: Option<CrowdPicture>,
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
    /// The middle of the body, while the body presses on a wall. Culled back faces show faintly around it.
    pub pressed: Option<glam::DVec3>,
    /// The share of the width, from the left, that something else will cover.
    pub covered: f32,
    /// The corners of a rectangle that something else will cover, from 0 to 1 across the picture and down it.
    pub masked: Option<[Vec2; 2]>,
    /// Where each model is; `None` if it is not there.
    pub parts: Vec<Option<Part>>,
}

impl Frame {
    /// The level alone.
    pub fn new(view: View, parts: Vec<Option<Part>>) -> Self {
        Self {
            view,
            marks: Sketch::new(view.eye),
            unhidden: Sketch::new(view.eye),
            figure: Sketch::new(view.eye),
            crowd: None,
            lit: true,
            cutaway: None,
            pressed: None,
            covered: 0.0,
            masked: None,
            parts,
            figure_opacity: 0.0,
            figure_shows_through: false,
        }
    }
}
