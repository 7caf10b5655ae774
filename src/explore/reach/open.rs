//! Open ground, which a flood crosses with bit masks and no collider.
//!
//! A cell is smooth if it can be stood on, has headroom, and differs from its neighbours by no more
//! than the body takes both up and down. A place is open if every cell under the body is smooth there.
//! A step between two open places always succeeds, in both directions.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use wide::i16x16;

use crate::games::machine::{Kind, Machine};
use crate::geometry::Bounds;
use crate::layers::Layers;
use crate::layers::cover::{Cover, ROWS};
use crate::layers::grid::{Area, BLOCK, Height, to_metres, to_units};
use crate::layers::ground::{BlockGround, range_of};
use crate::play::Stage;
use crate::settings::Settings;
use crate::walk::body::{Body, SLACK};

/// Heights are cut into tiers, of which this many make the body's height. From one tier, floor is
/// looked for in that tier and in `TIERS_AROUND` on each side, which is under half the body's height.
const TIERS_A_BODY: Height = 11;
const TIERS_AROUND: Height = 2;
/// What is known of blocks is forgotten when there are this many, since the flood moves on.
const MOST_KEPT: usize = 8192;
/// In cells: the body is taken to be this much wider, so that rounding cannot add a cell to it.
const ROUNDING: f32 = 0.002;

/// In metres: a higher ledge is not smooth even if the body takes it, so that its height is kept.
const ROUGHNESS: f64 = 0.03;

/// The smooth cells of one block.
#[derive(Clone, Copy)]
struct Smooth {
    cells: Cover,
    /// The lowest and the highest floor among them, and the lowest ceiling.
    floor: (Height, Height),
    ceiling: Height,
}

/// The open places of one block whose eight neighbours are open too.
#[derive(Clone, Copy)]
pub struct Inner {
    pub cells: Cover,
    /// The feet are within this range at those places and their neighbours.
    pub feet: (Height, Height),
}

pub struct OpenGround {
    body: Body,
    /// The greatest difference between neighbouring cells that is smooth.
    evenness: i16,
    /// For each row from the body's centre outwards, the number of cells that it covers on each side.
    half_widths: Vec<u32>,
    /// The spaces in which something moves or throws the body.
    machines: Vec<Bounds>,
    /// By block and tier.
    smooth: FxHashMap<(IVec2, i32), Smooth>,
    inner: FxHashMap<(IVec2, i32), Inner>,
}

impl OpenGround {
    pub fn new(body: Body, settings: &Settings, stage: &Stage) -> Self {
        let radius = body.radius + ROUNDING;
        let half_width = |row: u32| match body.square {
            true => radius as u32,
            false => (radius * radius - (row * row) as f32).sqrt() as u32,
        };
        let of_slope = settings.cell * settings.slope.to_radians().tan() + to_metres(SLACK);
        let acts = |machine: &&Machine| {
            matches!(machine.kind, Kind::Mover(_) | Kind::Teleporter { .. } | Kind::JumpPad { .. })
        };
        Self {
            body,
            evenness: to_units(settings.step.min(settings.drop).min(of_slope.max(ROUGHNESS)))
                as i16,
            half_widths: (0..=radius as u32).map(half_width).collect(),
            machines: stage.level.machines.iter().filter(acts).map(Machine::reach).collect(),
            smooth: FxHashMap::default(),
            inner: FxHashMap::default(),
        }
    }

    fn tier_height(&self) -> Height {
        self.body.height / TIERS_A_BODY
    }

    /// The lowest and the highest floor that is looked for from a tier.
    fn window(&self, tier: i32) -> (Height, Height) {
        let bottom = |tier| tier * self.tier_height();
        (bottom(tier - TIERS_AROUND), bottom(tier + TIERS_AROUND + 1))
    }

    /// A block as it is seen from a tier, and the height that its rows are counted from.
    fn look(&self, layers: &Layers, block: IVec2, tier: i32) -> (BlockGround, Height) {
        let ((low, high), grid) = (self.window(tier), layers.grid);
        let layer = grid.slab_of(high);
        (layers.ground(block, layer, (low, high + self.body.height)), grid.layer_height(layer))
    }

    fn smooth(&mut self, layers: &Layers, block: IVec2, tier: i32) -> Smooth {
        if let Some(&known) = self.smooth.get(&(block, tier)) {
            return known;
        }
        let [(own, level), (right, _), (next, _)] =
            [IVec2::ZERO, IVec2::X, IVec2::Y].map(|side| self.look(layers, block + side, tier));
        let [low, high] = <[Height; 2]>::from(self.window(tier))
            .map(|end| i16x16::splat((end - level).clamp(-32_767, 32_766) as i16));
        let is_floor = |row: i16x16| !low.simd_gt(row) & high.simd_gt(row);
        let headroom = i16x16::splat(self.body.height as i16 - 1);
        let smooth_row = |z: usize| {
            let row = own.under[z];
            let mut beside = row.to_array();
            beside.rotate_left(1);
            beside[ROWS - 1] = right.under[z].to_array()[0];
            let behind = *own.under.get(z + 1).unwrap_or(&next.under[0]);
            // A ledge is noted in only one of its two cells. A body over both covers that one.
            let [across, along] = [i16x16::from_array(beside), behind].map(|other| {
                is_floor(other) & (other - row).abs().simd_gt(i16x16::splat(self.evenness))
            });
            is_floor(row) & own.over[z].saturating_sub(row).simd_gt(headroom) & !(across | along)
        };
        let cells = own.standable & Cover::where_true(smooth_row);
        let (lowest, highest) = range_of(&own.under, cells);
        let smooth = Smooth {
            cells,
            floor: (level + Height::from(lowest), level + Height::from(highest)),
            ceiling: level + Height::from(range_of(&own.over, cells).0),
        };
        *self.smooth.entry((block, tier)).or_insert(smooth)
    }

    /// The inner places of a block, on the floor near this height. Its surroundings must be captured.
    pub fn inner(&mut self, layers: &Layers, block: IVec2, height: Height) -> Inner {
        let key = (block, height.div_euclid(self.tier_height()));
        if let Some(&known) = self.inner.get(&key) {
            return known;
        }
        if self.smooth.len().max(self.inner.len()) > MOST_KEPT {
            self.smooth.clear();
            self.inner.clear();
        }
        let inner = self.find_inner(layers, block, key.1);
        *self.inner.entry(key).or_insert(inner)
    }

    fn find_inner(&mut self, layers: &Layers, block: IVec2, tier: i32) -> Inner {
        let none = Inner { cells: Cover::NONE, feet: (Height::MIN, Height::MAX) };
        let reach = self.half_widths.len().div_ceil(ROWS) as i32;
        let blocks = Area::around(block, reach);
        if self.smooth(layers, block, tier).cells.is_empty()
            || self.is_near_machine(layers, blocks, tier)
        {
            return none;
        }
        // The cells around that are not smooth, a row to a number.
        let mut rough = [0_u128; 7 * ROWS];
        let (mut feet, mut ceiling) = ((Height::MAX, Height::MIN), Height::MAX);
        for at in blocks.iter() {
            let (smooth, corner) = (self.smooth(layers, at, tier), (at - blocks.min) * BLOCK);
            for (row, bits) in rough[corner.y as usize..].iter_mut().zip((!smooth.cells).rows()) {
                *row |= u128::from(bits) << corner.x;
            }
            feet = (feet.0.min(smooth.floor.0), feet.1.max(smooth.floor.1));
            ceiling = ceiling.min(smooth.ceiling);
        }
        if ceiling < feet.1 + self.body.height {
            return none;
        } else if rough.iter().all(|&row| row == 0) {
            return Inner { cells: Cover::ALL, feet };
        }
        let first = reach as usize * ROWS;
        let shut: [_; ROWS + 2] = std::array::from_fn(|z| self.under_body(&rough, first + z - 1));
        let inner = |z: usize| !widened(shut[z] | shut[z + 1] | shut[z + 2], 1) >> first;
        Inner { cells: Cover::from_rows(std::array::from_fn(|z| inner(z) as u16)), feet }
    }

    /// The places in row `z` at which the body covers any of `cells`.
    fn under_body(&self, cells: &[u128], z: usize) -> u128 {
        let (mut places, mut to_widen) = (0, self.half_widths[0]);
        for (out, &half_width) in self.half_widths.iter().enumerate() {
            places = widened(places, to_widen - half_width) | cells[z - out] | cells[z + out];
            to_widen = half_width;
        }
        widened(places, to_widen)
    }

    fn is_near_machine(&self, layers: &Layers, blocks: Area, tier: i32) -> bool {
        let (cells, (low, high)) = (blocks.refined(BLOCK), self.window(tier));
        let corner = |cell, y| layers.grid.centre_of(cell).extend(to_metres(y)).xzy();
        let space = Bounds::new(corner(cells.min, low), corner(cells.max, high + self.body.height));
        // A body touches what is a few cells from it, and rests on what is a step under it.
        let space = space.grown(DVec3::splat(3.0 * layers.grid.cell + to_metres(self.body.step)));
        self.machines.iter().any(|machine| machine.touches(space))
    }

    /// The lowest and the highest floor in some inner cells of a block.
    pub fn floor_of(
        &self,
        layers: &Layers,
        block: IVec2,
        height: Height,
        cells: Cover,
    ) -> (Height, Height) {
        let (ground, level) = self.look(layers, block, height.div_euclid(self.tier_height()));
        let (low, high) = range_of(&ground.under, cells);
        (level + Height::from(low), level + Height::from(high))
    }
}

/// A row of cells, with `by` more on each side of every run.
fn widened(row: u128, by: u32) -> u128 {
    (0..by).fold(row, |row, _| row | row << 1 | row >> 1)
}
