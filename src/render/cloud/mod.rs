//! Drawing a scan: splats sorted and blended, and points as opaque discs that close into surfaces.
//!
//! A GPU keeps the splats and projects them itself. Points, and splats on software OpenGL, are projected
//! by the processor for each frame. It leaves out what is behind the scan's own walls, which is most of
//! it, and that keeps software OpenGL usable.

mod blobs;
mod picking;
mod points;
mod relief;
mod resident;
mod sprites;

pub use blobs::Blobs;

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::camera::View;
use super::frame::Frame;
use crate::gl::{Blend, Gl, GlError, Pipeline, Program, Target, VertexBuffer};
use relief::Relief;
use resident::ResidentSplats;
use sprites::{Coarseness, MARGIN, SPRITE_LAYOUT, Sprites};

/// A view counts as moving if it shifts or turns by this many metres or radians, and for
/// `SETTLING_FRAMES` frames after.
const MOTION: f64 = 2e-3;
const SETTLING_FRAMES: u32 = 2;
/// The blobs that a frame should keep to, when the view is still and when it moves.
const SOFTWARE_BUDGET: [usize; 2] = [250_000, 50_000];
const HARDWARE_BUDGET: [usize; 2] = [1_500_000, 400_000];
/// These count hidden splats too, but each costs the processor far less.
const RESIDENT_BUDGET: [usize; 2] = [4_000_000, 1_500_000];
/// Of the blobs that cover fewer pixels than this, only some are drawn, and those are drawn larger.
const LEAST_AREA: f32 = 2.0;
/// On software OpenGL a moving view is drawn with this many pixels, of points and of splats. Each pixel of
/// points is shaded in a second pass, and each pixel of splats is blended dozens of times.
const SOFTWARE_PIXELS: [f32; 2] = [410_000.0, 230_000.0];

pub struct CloudPicture {
    gl: Gl,
    blobs: Arc<Blobs>,
    program: Program,
    mesh: VertexBuffer,
    sprites: Sprites,
    /// Splats need none.
    relief: Option<Relief>,
    /// `None` also if the GPU has no room for them.
    resident: Option<ResidentSplats>,
    is_software: bool,
    last_view: Option<View>,
    moving_for: u32,
    /// The least area that kept the last still frame, and the last moving frame, within its budget.
    least_areas: [f32; 2],
}

impl CloudPicture {
    pub fn new(gl: &Gl, blobs: Arc<Blobs>, is_software: bool) -> Result<Self, GlError> {
        let is_resident = blobs.are_splats && !is_software;
        let defines: &[_] = if blobs.are_splats { &["SPLATS"] } else { &[] };
        Ok(Self {
            gl: gl.clone(),
            program: Program::new(gl, include_str!("../../../shaders/cloud.glsl"), defines)?,
            relief: (!blobs.are_splats)
                .then(|| Relief::new(gl, blobs.are_photographed))
                .transpose()?,
            resident: is_resident.then(|| ResidentSplats::new(gl, &blobs).ok()).flatten(),
            blobs,
            mesh: VertexBuffer::new(gl, &SPRITE_LAYOUT)?,
            sprites: Sprites::default(),
            is_software,
            last_view: None,
            moving_for: 0,
            least_areas: [LEAST_AREA; 2],
        })
    }

    #[cfg(feature = "internals")]
    pub fn is_resident(&self) -> bool {
        self.resident.is_some()
    }

    /// Whether what is opaque must be drawn first.
    pub fn is_blended(&self) -> bool {
        self.blobs.are_splats
    }

    /// Notes the next frame's view, and gives the size to draw it at in place of `size`.
    pub fn begin(&mut self, view: &View, size: UVec2) -> UVec2 {
        let has_moved = self.last_view.replace(*view).is_some_and(|it| it.change_to(view) > MOTION);
        self.moving_for =
            if has_moved { SETTLING_FRAMES } else { self.moving_for.saturating_sub(1) };
        if self.moving_for == 0 || !self.is_software {
            return size;
        }
        let pixels = SOFTWARE_PIXELS[usize::from(self.is_blended())];
        let share = (pixels / size.as_vec2().element_product()).sqrt().min(1.0);
        (size.as_vec2() * share).ceil().as_uvec2()
    }

    /// Leaves depth that hides the overlays behind its walls. `canvas` is the target that is bound.
    pub fn draw(
        &mut self,
        frame: &Frame,
        pipeline: Pipeline,
        canvas: Option<&Target>,
    ) -> Result<(), GlError> {
        let (size, pace) = (pipeline.viewport.1, usize::from(self.moving_for > 0));
        let detail = Coarseness {
            least_area: self.least_areas[pace],
            is_hurried: pace == 1,
            cutaway: frame.cutaway,
            figure: frame.figure_ends,
        };
        let (drawn, budget) = match &mut self.resident {
            Some(splats) => {
                (splats.draw(&self.blobs, &frame.view, detail, pipeline), RESIDENT_BUDGET)
            }
            None => {
                let drawn = self.sprites.lay_out(&self.blobs, &frame.view, size, detail);
                self.draw_sprites(pipeline, canvas)?;
                (drawn, if self.is_software { SOFTWARE_BUDGET } else { HARDWARE_BUDGET })
            }
        };
        // The least area is left alone within a fifth of the budget, or a still picture would never stop
        // changing.
        let over = drawn as f32 / budget[pace] as f32;
        if !(0.8..1.2).contains(&over) {
            self.least_areas[pace] = (detail.least_area * over.clamp(0.7, 3.0)).max(LEAST_AREA);
        }
        Ok(())
    }

    fn draw_sprites(&mut self, pipeline: Pipeline, canvas: Option<&Target>) -> Result<(), GlError> {
        // A sprite whose middle is outside the viewport is lost whole.
        let viewport = (IVec2::splat(-MARGIN), pipeline.viewport.1 + 2 * MARGIN);
        self.mesh.upload(&self.sprites.vertices)?;
        let draw = |blend, sprites| {
            Pipeline { viewport, blend, ..pipeline }.apply(&self.gl);
            self.program.bind();
            self.mesh.draw_points(sprites);
        };
        let (first_wall, end) = (self.sprites.first_wall, self.sprites.vertices.len());
        if let Some(relief) = &mut self.relief {
            return relief.draw(pipeline, canvas, || draw(Blend::Opaque, 0..end));
        }
        draw(Blend::Over, 0..first_wall);
        draw(Blend::DepthOnly, first_wall..end);
        Ok(())
    }
}
