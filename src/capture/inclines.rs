//! The sloping planes that a slab's shots are likely to show. With this list, packing need not search for
//! planes.

use glam::{IVec2, Vec3, Vec3Swizzles};

use crate::layers::grid::{Area, BLOCK, block_of, floor};
use crate::layers::picture::Incline;

/// A triangle that covers fewer cells than this is not worth a facet.
const LEAST_AREA: f64 = 3.0;

/// Each plane, with its height taken at the tile's first cell, and the blocks that it may show in.
#[derive(Clone)]
pub struct Inclines(Vec<(Area, Incline)>);

/// Finds the planes over each block. It is quickest when the blocks come row by row.
pub struct InclinesByBlock<'a> {
    all: &'a [(Area, Incline)],
    row: Option<i32>,
    in_row: Vec<&'a (Area, Incline)>,
    in_block: Vec<Incline>,
}

impl Inclines {
    /// Takes the planes from lists of triangles, exactly as those are drawn.
    pub fn of(lists: [&[Vec3]; 4]) -> Self {
        let triangles = lists.into_iter().flat_map(|vertices| vertices.as_chunks().0);
        Self(triangles.filter_map(incline_of).collect())
    }

    pub fn by_block(&self) -> InclinesByBlock<'_> {
        InclinesByBlock { all: &self.0, row: None, in_row: Vec::new(), in_block: Vec::new() }
    }
}

impl InclinesByBlock<'_> {
    /// The planes over a block, with their heights taken at the block's first cell.
    pub fn over(&mut self, block: IVec2) -> &[Incline] {
        if self.row.replace(block.y) != Some(block.y) {
            let crosses =
                |(blocks, _): &&(Area, _)| (blocks.min.y..=blocks.max.y).contains(&block.y);
            self.in_row.clear();
            self.in_row.extend(self.all.iter().filter(crosses));
        }
        let over = self.in_row.iter().filter(|(blocks, _)| blocks.holds(block));
        self.in_block.clear();
        self.in_block.extend(
            over.map(|&&(_, plane)| Incline { height: plane.height_at(block * BLOCK), ..plane }),
        );
        &self.in_block
    }
}

#[inline]
fn incline_of(&[a, b, c]: &[Vec3; 3]) -> Option<(Area, Incline)> {
    if a.y == b.y && b.y == c.y {
        return None;
    }
    let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
    let slope = -normal.xz() / normal.y;
    (normal.y.abs() >= 2.0 * LEAST_AREA && slope.abs().max_element() < Incline::STEEPEST).then(
        || {
            let block = |at: Vec3| block_of(IVec2::new(floor(at.x.into()), floor(at.z.into())));
            let blocks = Area { min: block(a.min(b).min(c)), max: block(a.max(b).max(c)) };
            (blocks, Incline { height: f64::from(a.y) + slope.dot(0.5 - a.xz().as_dvec2()), slope })
        },
    )
}
