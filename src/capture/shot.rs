//! The orthographic camera of one shot.

use glam::{DMat4, DVec2, DVec3, DVec4, IVec2, Vec4};

use super::sheet::{DEPTH_STEPS, Exposure};
use crate::geometry::Bounds;
use crate::gl::{Blend, ClipSpace, Pipeline, Program};
use crate::layers::facet::ShotSide;
use crate::layers::grid::{BLOCK, Grid, UNITS_PER_METRE, to_metres};
use crate::settings::Mode;

const DEPTH_BUFFER_MAX: f64 = ((1 << 24) - 1) as f64;

/// One photograph that the capture wants drawn: one side of one slab over one tile.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    grid: Grid,
    tile: IVec2,
    layer: i32,
    side: ShotSide,
    clip: ClipSpace,
}

impl Shot {
    /// The column-major matrix from metres to clip space, under whatever clip control is set.
    pub fn view_projection(&self) -> [f32; 16] {
        let [scale, offset, depth_scale, depth_offset] = self.projection().to_array();
        let (corner, per_metre) = (self.space().min, scale / self.grid.cell);
        let from_corner = DMat4::from_cols(
            DVec4::X * per_metre,
            DVec4::Z * depth_scale * UNITS_PER_METRE,
            DVec4::Y * per_metre * self.up(),
            DVec4::new(offset, offset * self.up(), depth_offset, 1.0),
        );
        (from_corner * DMat4::from_translation(-corner)).as_mat4().to_cols_array()
    }

    /// The least and the greatest corner of the box that is photographed, for culling.
    pub fn bounds(&self) -> [[f64; 3]; 2] {
        [self.space().min.into(), self.space().max.into()]
    }

    /// The layer that the shot belongs to.
    pub fn layer(&self) -> usize {
        self.layer as usize
    }

    pub(super) fn new(
        grid: Grid,
        tile: IVec2,
        layer: i32,
        side: ShotSide,
        clip: ClipSpace,
    ) -> Self {
        Self { grid, tile, layer, side, clip }
    }

    pub(super) fn side(&self) -> ShotSide {
        self.side
    }

    fn space(&self) -> Bounds {
        let column = self.grid.tile_bounds(self.tile);
        let at = |corner: DVec3, layer| corner.with_y(to_metres(self.grid.layer_height(layer)));
        Bounds::new(at(column.min, self.layer - 1), at(column.max, self.layer))
    }

    /// The scale and offset for X and Z in cells, then for Y in height units from the slab's bottom. The
    /// view is twice the tile's width, so that OpenGL does not clip our triangles and round them again.
    /// It reaches half a unit past each end of the slab, so that a floor exactly on a layer is inside.
    fn projection(&self) -> DVec4 {
        let thickness = f64::from(self.grid.spacing);
        let towards = if self.side == ShotSide::Above { -1.0 } else { 1.0 };
        let depth_scale = 2.0 * towards / (thickness + 1.0);
        let depth = DVec2::new(depth_scale, -depth_scale * thickness / 2.0);
        let depth = if self.clip.from_zero { (depth + DVec2::Y) / 2.0 } else { depth };
        DVec4::new(f64::from(self.grid.tile_cells).recip(), -0.5, depth.x, depth.y)
    }

    /// The sign of clip space's Y in the direction that the rows are counted.
    fn up(&self) -> f64 {
        if self.clip.flipped { -1.0 } else { 1.0 }
    }

    /// Binds the capture's own program for this shot.
    pub(super) fn aim(&self, program: &Program) {
        let mirror = Vec4::ONE.with_y(self.up() as f32);
        program.bind().vector("projection", self.projection().as_vec4()).vector("mirror", mirror);
    }

    pub(super) fn pipeline(&self, exposure: &Exposure, mode: Mode, stencil: i32) -> Pipeline {
        let (corner, tile) = (exposure.corner(self.side), IVec2::splat(self.grid.tile_cells));
        Pipeline {
            viewport: (corner - exposure.slab.blocks.min * BLOCK - tile / 2, tile * 2),
            scissor: Some((corner, exposure.size())),
            far_depth: f64::from(self.grid.spacing + 1) * DEPTH_STEPS / DEPTH_BUFFER_MAX,
            // Rows run along +Z, which mirrors the view from above.
            front: (mode == Mode::Classic).then_some(if self.clip.flipped {
                glow::CCW
            } else {
                glow::CW
            }),
            blend: Blend::Opaque,
            stencil: Some(stencil),
        }
    }
}
