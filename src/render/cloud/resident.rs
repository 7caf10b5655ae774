//! Splats that stay on the GPU, which projects them. A frame sends only their order, four bytes a splat.

use std::cmp::Reverse;

use glam::{IVec2, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::blobs::{Blob, Blobs, SPLAT_REACH};
use super::sprites::{BLUR, Coarseness, FAINTEST, OVERLAY_DEPTH, Projector};
use crate::gl::{Blend, Gl, GlError, InstancedMesh, Pipeline, Program, Texture};
use crate::render::camera::View;

/// With this many splats in a row, the most that a file may have fit in a texture of 8192 x 8192.
const ROW_SPLATS: usize = 2048;
/// Overlays are hidden behind the part of a splat that is more opaque than this.
const HIDING_OPACITY: f32 = 0.4;

pub struct ResidentSplats {
    gl: Gl,
    program: Program,
    table: Texture,
    squares: InstancedMesh,
    /// What the order on the GPU was worked out for.
    sorted_for: Option<(Vec3, Mat4, IVec2, Coarseness)>,
}

impl ResidentSplats {
    pub fn new(gl: &Gl, blobs: &Blobs) -> Result<Self, GlError> {
        let rows =
            blobs.all.chunks(ROW_SPLATS).map(|row| Vec::from_iter(row.iter().flat_map(texels_of)));
        let square =
            [[-1.0_f32, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        Ok(Self {
            gl: gl.clone(),
            program: Program::new(gl, include_str!("../../../shaders/splats.glsl"), &[])?,
            table: Texture::of_numbers(gl, 3 * ROW_SPLATS, rows)?,
            squares: InstancedMesh::new(gl, &square, [&[2], &[1]])?,
            sorted_for: None,
        })
    }

    /// Blends the splats, and leaves depth that hides the overlays behind them. Gives their number.
    pub fn draw(
        &mut self,
        blobs: &Blobs,
        view: &View,
        detail: Coarseness,
        pipeline: Pipeline,
    ) -> usize {
        let size = pipeline.viewport.1;
        let projector = Projector::new(blobs, view, size, detail);
        let wanted = Some((projector.eye, view.matrix, size, detail));
        if std::mem::replace(&mut self.sorted_for, wanted) != wanted {
            self.squares.set_instances(&farthest_first(blobs, &projector));
        }
        self.table.bind(0);
        self.program
            .bind()
            .sampler("splats", 0)
            .matrix("view_projection", view.matrix)
            .vector("eye", projector.eye.extend(projector.highest_rank(1.0).recip()))
            .vector("picture", (size.as_vec2() / 2.0).extend(BLUR).extend(SPLAT_REACH));
        let colours = (Blend::Over, FAINTEST[usize::from(detail.is_hurried)], 0.0);
        for (blend, faintest, behind) in
            [colours, (Blend::DepthOnly, HIDING_OPACITY, OVERLAY_DEPTH)]
        {
            Pipeline { blend, ..pipeline }.apply(&self.gl);
            self.program.vector("ending", Vec4::new(faintest, behind, 0.0, 0.0));
            self.squares.draw();
        }
        self.squares.instance_count()
    }
}

fn texels_of(blob: &Blob) -> [Vec4; 3] {
    // 32 bits hold a number of three bytes exactly.
    let [r, g, b, opacity] = blob.colour;
    let (colour, opacity) = (u32::from_le_bytes([r, g, b, 0]) as f32, f32::from(opacity) / 255.0);
    [blob.at.extend(colour), blob.squares.extend(opacity), blob.products.extend(blob.area)]
}

/// The numbers of the splats to draw. A file has few enough for a float to hold each exactly.
fn farthest_first(blobs: &Blobs, projector: &Projector) -> Vec<f32> {
    let seen = blobs.clusters.par_iter().filter(|cluster| projector.sees(cluster));
    let chosen = seen.flat_map_iter(|cluster| projector.chosen_in(blobs, cluster));
    let mut keyed: Vec<_> =
        chosen.map(|(number, depth)| (Reverse(depth.to_bits()), number as u32)).collect();
    keyed.par_sort_unstable_by_key(|entry| entry.0);
    keyed.into_iter().map(|entry| entry.1 as f32).collect()
}
