//! A plain description of one picture.

use glam::{DVec3, Vec2};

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
    /// The feet and the top of the figure, while it is drawn.
    pub figure_ends: Option<[DVec3; 2]>,
    /// The figure is also drawn faintly wherever something hides it.
    pub figure_shows_through: bool,
    pub crowd: Option<CrowdPicture>,
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
    /// The middle of the body, while the body presses on a wall. Culled back faces show faintly around it.
    pub pressed: Option<DVec3>,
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
            figure_ends: None,
            figure_shows_through: false,
        }
    }

    /// Makes the level look `growth` times as large about the figure's feet, while the figure looks the
    /// same. In truth it is the figure and its camera that shrink.
    pub fn grow_level(&mut self, feet: DVec3, growth: f64) {
        self.view = self.view.magnified(feet, growth);
        self.figure_ends =
            self.figure_ends.map(|ends| ends.map(|end| feet + (end - feet) / growth));
        for sketch in [&mut self.figure, &mut self.marks, &mut self.unhidden] {
            sketch.eye = self.view.eye;
            let places = sketch.vertices.iter_mut().flat_map(|vertex| &mut vertex[..3]);
            places.for_each(|coordinate| *coordinate /= growth as f32);
        }
        self.figure_shows_through = self.figure_opacity == 1.0;
    }
}
