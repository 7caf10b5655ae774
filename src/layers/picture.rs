//! A block as it was photographed, and how it is taken apart into facets.

use glam::{DVec2, IVec2};
use wide::i16x16;

use super::cover::{Cover, ROWS};
use super::facet::{DepthFacet, FRACTION_BITS, Relief, only, plane_rows, predicted_rows, run_of};

/// One sloping surface may differ by this many height units between its two shots, through rounding.
const MIRROR_TOLERANCE: i16 = 1;
/// A plane passes through a cell if it is within this many height units, which allows for the cell's rounding.
const ON_PLANE: f64 = 0.55;
/// Rounding a plane's slope can move the plane by this much, in fixed point. A cell that is off by no
/// more still joins the plane, and is stored with an error of one height unit.
const PLAY: i32 = 8;
/// Fewer cells than this take less room packed than as a facet of their own.
const LEAST_CELLS: u32 = 8;
/// The remaining cells are packed after this many facets, or after `MAX_MISSES` cells that began no facet.
const MAX_FACETS: usize = 8;
const MAX_MISSES: usize = 8;
/// At most this many planes are tried through one cell.
const MAX_TRIES: usize = 3;

/// One side of one block.
#[derive(Clone, Copy)]
pub struct Picture {
    /// Heights over the slab's bottom, which are negative where there is no surface. There is a row along
    /// X for each Z.
    pub heights: [i16x16; ROWS],
    pub steep: Cover,
}

/// A plane that a picture may show. It is only a hint: every cell is checked against it.
#[derive(Clone, Copy, Debug)]
pub struct Incline {
    /// The height at the centre of cell (0, 0).
    pub height: f64,
    /// In height units a cell.
    pub slope: DVec2,
}

/// A facet whose cover has no number yet.
#[derive(Clone, Copy)]
pub struct Draft {
    pub facet: DepthFacet,
    pub cover: Cover,
}

impl Incline {
    /// A facet cannot hold a steeper slope.
    pub const STEEPEST: f64 = (i16::MAX >> FRACTION_BITS) as f64;

    #[inline]
    pub fn height_at(&self, cell: IVec2) -> f64 {
        self.height + self.slope.dot(cell.as_dvec2())
    }

    /// The base and slope for a facet. They match the plane in the block's middle, and make heights round
    /// to nearest.
    fn in_fixed_point(&self) -> (i32, [i16; 2]) {
        let (scale, middle) = (f64::from(1 << FRACTION_BITS), DVec2::splat(7.5));
        let nearest = |value: f64| (value + 0.5_f64.copysign(value)) as i32;
        let slope = IVec2::new(nearest(self.slope.x * scale), nearest(self.slope.y * scale));
        let at_middle = (self.height + self.slope.dot(middle) + 0.5) * scale;
        (nearest(at_middle - slope.as_dvec2().dot(middle)), [slope.x as i16, slope.y as i16])
    }
}

impl Picture {
    /// Whether the other side shows the very same surfaces.
    pub fn mirrors(&self, other: &Self) -> bool {
        let gap = |(&a, &b): (&i16x16, &i16x16)| a.max(b).saturating_sub(a.min(b));
        let gaps = self.heights.iter().zip(&other.heights).map(gap);
        gaps.fold(i16x16::splat(0), i16x16::max).reduce_max() <= MIRROR_TOLERANCE
    }

    /// Adds the facets to `drafts`. Cells that lie on no level surface and on none of `inclines` go to
    /// `packed`.
    pub fn take_apart(&self, inclines: &[Incline], drafts: &mut Vec<Draft>, packed: &mut Vec<u8>) {
        let mut left = !Cover::where_true(|z| self.heights[z]);
        let (mut untried, mut facets, mut misses) = (left, 0, 0);
        while facets < MAX_FACETS && misses < MAX_MISSES {
            let Some(seed) = (if misses % 2 == 0 { untried.first() } else { untried.last() })
            else {
                break;
            };
            let alike = left & if self.steep.holds(seed) { self.steep } else { !self.steep };
            let draft = self.widest_through(seed, alike, inclines);
            untried = untried & !draft.cover;
            if draft.cover == alike || draft.cover.count() >= LEAST_CELLS {
                left = left & !draft.cover;
                drafts.push(draft);
                facets += 1;
            } else {
                misses += 1;
            }
        }
        for (cells, standable) in [(left & self.steep, false), (left & !self.steep, true)] {
            if !cells.is_empty() {
                drafts.push(self.pack(cells, standable, packed));
            }
        }
    }

    /// The level or the plane through `seed` that holds the most of `cells`.
    fn widest_through(&self, seed: IVec2, cells: Cover, inclines: &[Incline]) -> Draft {
        let (height, standable) = (self.height_at(seed), !self.steep.holds(seed));
        let level = cells & Cover::where_true(|z| self.heights[z].simd_eq(i16x16::splat(height)));
        let tag = |relief| DepthFacet::tag(0, false, relief, standable);
        let flat = DepthFacet {
            low: height,
            high: height,
            slope: [0; 2],
            base: 0,
            tag: tag(Relief::Level),
        };
        let (mut best, mut last_slope) = (Draft { facet: flat, cover: level }, DVec2::ZERO);
        let through = inclines.iter().filter(|incline| {
            (incline.height_at(seed) - f64::from(height)).abs() <= ON_PLANE
                && std::mem::replace(&mut last_slope, incline.slope) != incline.slope
        });
        for incline in through.take(MAX_TRIES) {
            if best.cover == cells {
                break;
            }
            let (base, slope) = incline.in_fixed_point();
            let (least, most) = (plane_rows(base - PLAY, slope), plane_rows(base + PLAY, slope));
            let is_off =
                |z: usize| least(z).simd_gt(self.heights[z]) | self.heights[z].simd_gt(most(z));
            let cover = cells & !Cover::where_true(is_off);
            if cover.holds(seed) && cover.count() > best.cover.count() {
                best = Draft {
                    facet: DepthFacet { slope, base, tag: tag(Relief::Plane), ..flat },
                    cover,
                };
            }
        }
        if best.facet.relief() == Relief::Plane {
            (best.facet.low, best.facet.high) = extremes(best.cover, |z| self.heights[z]);
        }
        best
    }

    fn pack(&self, cover: Cover, standable: bool, packed: &mut Vec<u8>) -> Draft {
        let (low, high) = extremes(cover, |z| self.heights[z]);
        let fits_a_byte = |(least, most): (i16, i16)| most.abs_diff(least) <= u8::MAX.into();
        let slope = if fits_a_byte((low, high)) { [0; 2] } else { self.mean_slope(cover) };
        let tilt = predicted_rows(0, slope);
        let (origin, most) = extremes(cover, |z| self.heights[z] - tilt(z));
        let relief = if fits_a_byte((origin, most)) { Relief::Bytes } else { Relief::Words };
        let base = packed.len() as i32;
        packed.extend(origin.to_le_bytes());
        for (z, bits) in cover.rows().into_iter().enumerate().filter(|row| row.1 != 0) {
            // Cells of other facets become zero, so that equal facets have equal bytes.
            let rest = self.heights[z] - tilt(z) - i16x16::splat(origin);
            let own = only(i16x16::splat(0), bits).simd_eq(i16x16::splat(0));
            let run = &(rest & own).to_array()[run_of(bits)];
            packed.extend(run.iter().map(|&rest| rest as u8));
            if relief == Relief::Words {
                packed.extend(run.iter().map(|&rest| (rest >> 8) as u8));
            }
        }
        let tag = DepthFacet::tag(0, false, relief, standable);
        Draft { facet: DepthFacet { low, high, slope, base, tag }, cover }
    }

    /// The mean rise between neighbouring cells along X and Z, in whole height units.
    fn mean_slope(&self, cover: Cover) -> [i16; 2] {
        let rows = cover.rows();
        let pairs = [
            std::array::from_fn(|z| rows[z] & rows[z] >> 1),
            std::array::from_fn(|z| rows[z] & rows.get(z + 1).unwrap_or(&0)),
        ];
        [0, 1].map(|axis| {
            let (pairs, mut sum) = (Cover::from_rows(pairs[axis]), 0);
            pairs.for_each(|cell| {
                sum += i32::from(self.height_at(cell + IVec2::AXES[axis]) - self.height_at(cell));
            });
            (sum / pairs.count().max(1) as i32) as i16
        })
    }

    #[inline]
    fn height_at(&self, cell: IVec2) -> i16 {
        self.heights[cell.y as usize].as_array()[cell.x as usize]
    }
}

/// The least and the greatest value in the cells of `cover`.
fn extremes(cover: Cover, row: impl Fn(usize) -> i16x16) -> (i16, i16) {
    let [mut flipped, mut most] = [i16x16::splat(i16::MIN); 2];
    for (z, bits) in cover.rows().into_iter().enumerate() {
        flipped = flipped.max(only(!row(z), bits));
        most = most.max(only(row(z), bits));
    }
    (!flipped.reduce_max(), most.reduce_max())
}
