//! A storey's plan: what a body's flood and the layers say of each pixel, seen from above.
//!
//! The layers are cut through the body, at the height of the nearest floor that was reached. Bare
//! floor is then followed from the reached places, so ramps are floor and walls are not.

use std::collections::VecDeque;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::marks::{Mark, Marks};
pub use super::storeys::Storey;
use super::storeys::storeys_of;
use super::zones::Zone;
use super::{Access, Comparison, Reach};
use crate::layers::cover::ROWS;
use crate::layers::grid::{Area, BLOCK, Height, SIDES, to_metres, to_units};
use crate::layers::ground::{NOTHING_OVER, NOTHING_UNDER};
use crate::layers::{Layers, block_of};
use crate::play::TileSupply;
use crate::settings::Settings;
use crate::walk::body::SLACK;

/// A larger plan has several cells to a pixel.
const MOST_PIXELS: u64 = 8_000_000;
/// In metres: a plan shows this much around what was reached.
const MARGIN: f64 = 10.0;
/// In metres: a surface this far under the storey's floor belongs to another storey.
const DEEPEST: f64 = 1.2;
/// A storey is level if this share of it is near one height. It is then cut at that height, except within
/// `BLOCKS_BESIDE` blocks of what was reached.
const LEVEL_SHARE: f64 = 0.6;
const BLOCKS_BESIDE: u32 = 2;
/// In metres: an enclosed piece that is thinner than this is the inside of a wall.
const THICKEST_WALL: f64 = 0.4;
/// In metres: a narrower gap between two walls is a flaw, as in a scan, and joins no floors.
const WIDEST_CHINK: f64 = 0.2;
/// In metres: a lower step is not drawn.
const LEAST_LEDGE: f64 = 0.02;
const NO_FLOOR: Height = Height::MIN / 2;

/// What a pixel of a plan shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Nothing,
    /// Something that the body's head would meet.
    Wall,
    /// Something lower, which stands over the floor.
    Furniture,
    Floor(Access),
    /// Floor that a person reaches, and the body does not.
    BehindBarrier,
}

#[derive(Clone, Copy)]
pub struct Pixel {
    pub shown: Shown,
    /// The highest surface under the cut.
    pub height: Height,
    pub is_steep: bool,
    /// The body cannot be here for want of headroom, and what is in the way goes up past its head.
    is_shut: bool,
    is_tall: bool,
    /// Bare floor that the body could roll to from the start, if it were no wider than a pixel.
    pub is_joined: bool,
}

pub struct Plan {
    pub storey: Storey,
    /// The pixels that the plan has, counted from the world's origin, and their side in metres.
    pub area: Area,
    pub side: f64,
    /// The least area that holds all that is shown.
    pub shown_area: Area,
    pixels: Vec<Pixel>,
    /// Cells along a pixel's side, as a power of two.
    shift: u32,
}

impl Pixel {
    pub fn has_surface(&self) -> bool {
        self.height > NO_FLOOR
    }
}

impl<S: TileSupply> Reach<S> {
    /// The storeys that have a plan: those that the body reaches, and those of a person beside it.
    pub fn plan_storeys(&self, comparison: Option<&Comparison>) -> Vec<Storey> {
        let person = comparison.map(|it| (&it.person, Zone::MAX));
        let floods =
            Vec::from_iter(person.into_iter().chain([(&self.flood.marks, self.reached_zones())]));
        storeys_of(&floods, self.settings().height)
    }

    pub fn plan(
        &mut self,
        storey: Storey,
        comparison: Option<&Comparison>,
    ) -> Result<Plan, S::Error> {
        let (settings, grid, reached) = (*self.settings(), self.grid(), self.reached_zones());
        let person = comparison.map(|it| &it.person);
        let mut floors = FxHashMap::default();
        note_floors(&mut floors, &self.flood.marks, reached, storey, grid.cell);
        person.inspect(|marks| note_floors(&mut floors, marks, Zone::MAX, storey, grid.cell));
        let corners =
            floors.keys().fold((IVec2::MAX, IVec2::MIN), |all, &it| (all.0.min(it), all.1.max(it)));
        let margin = (MARGIN / grid.cell) as i32 / BLOCK + 1;
        let blocks = Area { min: corners.0 - margin, max: corners.1 + margin };
        let mut plan =
            Plan::new(storey, blocks.within(grid.cells.coarsened(BLOCK)).refined(BLOCK), grid.cell);
        let blocks = plan.area.refined(1 << plan.shift).coarsened(BLOCK);
        let feet = self.cut(&mut plan, blocks, floors)?;

        let (marks, radius) = (&self.flood.marks, settings.width() / 2.0);
        let mut joined = Vec::new();
        for access in [Access::Reached, Access::OneWay] {
            let seeds = plan.seeds(marks, |zone| self.access(zone) == access);
            joined.extend_from_slice(&seeds);
            plan.paint(seeds, Shown::Floor(access), radius, &settings);
        }
        if let Some(person) = person {
            let (seeds, body) = (plan.seeds(person, |_| true), Settings::PERSON);
            plan.paint(seeds, Shown::BehindBarrier, body.width() / 2.0, &body);
        }
        plan.join(joined, &settings);
        let (stage, shift, side) = (&self.flood.tiles.scene().stage, plan.shift, plan.side);
        let feet_at = |pixel: IVec2| feet[&block_of(pixel << shift)];
        plan.show_the_rest(feet_at, &settings);
        plan.fill_walls(|pixel| {
            let waist = to_metres(feet_at(pixel)) + settings.height / 2.0;
            stage.solids().contain(((pixel.as_dvec2() + 0.5) * side).extend(waist).xzy())
        });
        plan.shown_area = plan.find_shown_area();
        Ok(plan)
    }

    /// Fills in what the layers show of some blocks. `floors` has the height of the feet in those that
    /// were reached. Returns that height for every block, which is the nearest reached one's, or on a level
    /// storey the storey's own.
    fn cut(
        &mut self,
        plan: &mut Plan,
        blocks: Area,
        mut floors: FxHashMap<IVec2, Height>,
    ) -> Result<FxHashMap<IVec2, Height>, S::Error> {
        let main = to_units(plan.storey.height);
        let on_main =
            floors.values().filter(|&&feet| (feet - main).abs() < to_units(DEEPEST / 2.0));
        let is_level = on_main.count() as f64 >= LEVEL_SHARE * floors.len() as f64;
        let mut queue = Vec::from_iter(floors.keys().map(|&block| (block, 0)));
        queue.sort_by_key(|(block, _)| (-floors[block], block.y, block.x));
        let mut queue = VecDeque::from(queue);
        while let Some((block, out)) = queue.pop_front() {
            // A stair's height holds only beside the stair.
            let feet = if is_level && out >= BLOCKS_BESIDE { main } else { floors[&block] };
            for next in SIDES.map(|side| block + side) {
                if blocks.holds(next) && !floors.contains_key(&next) {
                    floors.insert(next, feet);
                    queue.push_back((next, out + 1));
                }
            }
        }
        let (grid, settings) = (self.grid(), *self.settings());
        let tiles = blocks.coarsened(grid.tile_cells / BLOCK).iter();
        for block in tiles.flat_map(|tile| {
            Area::around(tile, 0).refined(grid.tile_cells / BLOCK).within(blocks).iter()
        }) {
            let feet = floors[&block];
            self.flood.prepare(grid.centre_of(block * BLOCK).extend(to_metres(feet)).xzy(), 0.0)?;
            plan.cut_block(self.flood.tiles.scene().level(), block, feet, &settings);
        }
        Ok(floors)
    }
}

/// Notes the highest feet of a storey's marks in each block that they stand in or beside. The blocks
/// are those of cells of this size.
fn note_floors(
    floors: &mut FxHashMap<IVec2, Height>,
    marks: &Marks,
    zones: Zone,
    storey: Storey,
    cell: f64,
) {
    for (block, number) in marks.all() {
        let patch = marks.patch(number);
        if patch.zone < zones && storey.holds(patch.low.midpoint(patch.high)) {
            let scaled = |block: IVec2| block.as_dvec2() * marks.grid.cell / cell;
            let (min, end) = (scaled(block).floor(), scaled(block + 1).ceil());
            for at in (Area { min: min.as_ivec2(), max: end.as_ivec2() - 1 }).iter() {
                let highest = floors.entry(at).or_insert(patch.high);
                *highest = patch.high.max(*highest);
            }
        }
    }
}

impl Plan {
    fn new(storey: Storey, cells: Area, cell: f64) -> Self {
        let shift = (0..31).find(|&shift| cells.count() >> (2 * shift) <= MOST_PIXELS).unwrap_or(0);
        let area = Area { min: cells.min >> shift, max: cells.max >> shift };
        let blank = Pixel {
            shown: Shown::Nothing,
            height: NO_FLOOR,
            is_steep: false,
            is_shut: false,
            is_tall: false,
            is_joined: false,
        };
        let pixels = vec![blank; area.count() as usize];
        Self { storey, area, side: cell * f64::from(1 << shift), shown_area: area, pixels, shift }
    }

    /// Fills in the pixels of one block, for a body whose feet are at this height.
    fn cut_block(&mut self, layers: &Layers, block: IVec2, feet: Height, body: &Settings) {
        let [step, height, deepest] = [body.step, body.height, DEEPEST].map(to_units);
        let (head, layer) = (feet + height - SLACK, layers.grid.slab_of(feet + height) - 1);
        let [level, next_level] = [layer, layer + 1].map(|it| layers.grid.layer_height(it));
        let ground = layers.ground(block, layer, (feet - deepest, head));
        let upper = layers.ground(block, layer + 1, (level + 1, level));
        for z in 0..ROWS {
            let [under, over, tops] =
                [&ground.under, &ground.over, &upper.under].map(|rows| rows[z].to_array());
            let first = block * BLOCK + IVec2::Y * z as i32;
            for x in 0..ROWS {
                let top = level + Height::from(under[x]);
                let top =
                    if under[x] == NOTHING_UNDER || top < feet - deepest { NO_FLOOR } else { top };
                let is_steep = ground.standable.rows()[z] >> x & 1 == 0;
                // Headroom is counted from the floor, which may be lower than the feet or be hidden.
                let floor = if is_steep || top == NO_FLOOR { feet } else { top.min(feet + step) };
                let is_low =
                    over[x] != NOTHING_OVER && level + Height::from(over[x]) < head - feet + floor;
                let is_shut = is_low || (is_steep && top >= level - 1);
                let pixel = self.pixel_mut((first + IVec2::X * x as i32) >> self.shift);
                pixel.is_shut |= is_shut;
                pixel.is_tall |= is_shut && next_level + Height::from(tops[x]) >= head;
                if top > pixel.height {
                    (pixel.height, pixel.is_steep) = (top, is_steep);
                }
            }
        }
    }

    pub fn pixel(&self, at: IVec2) -> Option<&Pixel> {
        self.area.holds(at).then(|| &self.pixels[self.area.number_of(at)])
    }

    fn pixel_mut(&mut self, at: IVec2) -> &mut Pixel {
        let number = self.area.number_of(at);
        &mut self.pixels[number]
    }

    fn find_shown_area(&self) -> Area {
        let shown = self.area.iter().zip(&self.pixels).filter(|it| it.1.shown != Shown::Nothing);
        let areas = shown.map(|(at, _)| Area::around(at, 0));
        areas
            .reduce(|all, one| Area { min: all.min.min(one.min), max: all.max.max(one.max) })
            .unwrap_or(self.area)
    }

    pub fn centre_of(&self, pixel: IVec2) -> DVec2 {
        (pixel.as_dvec2() + 0.5) * self.side
    }

    /// Whether a point is on this plan's storey.
    pub fn holds(&self, point: DVec3) -> bool {
        self.storey.holds(to_units(point.y))
    }

    /// The pixels whose floor is under a mark of this storey, in the zones that `counts` picks.
    fn seeds(&self, marks: &Marks, counts: impl Fn(Zone) -> bool) -> Vec<IVec2> {
        let (mut seeds, ratio) = (Vec::new(), marks.grid.cell / self.side);
        for (block, number) in marks.all().filter(|it| counts(marks.patch(it.1).zone)) {
            let (patch, cells) = (marks.patch(number), marks.cells_of(number));
            // A slope goes on into the next storey.
            let is_near =
                [-1, 1].iter().any(|way| self.storey.holds(patch.low + way * to_units(DEEPEST)))
                    || self.storey.holds(patch.low);
            let scaled = |block: IVec2| ((block * BLOCK).as_dvec2() * ratio).round().as_ivec2();
            let pixels = Area { min: scaled(block), max: scaled(block + 1) - 1 }.within(self.area);
            for at in pixels.iter().filter(|_| is_near) {
                let (cell, pixel) =
                    (marks.grid.cell_of(self.centre_of(at)), self.pixels[self.area.number_of(at)]);
                let is_under_feet = || {
                    let (low, high) = marks.heights(Mark::new(number, cell));
                    (low - marks.same_floor / 2..=high + to_units(self.side))
                        .contains(&pixel.height)
                };
                seeds
                    .extend((cells.holds(cell) && !pixel.is_shut && is_under_feet()).then_some(at));
            }
        }
        seeds
    }

    /// The most that a body's floor may go up and down from one pixel to the next.
    fn evenness(&self, body: &Settings) -> (Height, Height) {
        let slope = if self.shift > 0 { self.side * body.slope.to_radians().tan() } else { 0.0 };
        [body.step, body.drop.min(body.step)].map(|limit| to_units(limit + slope) + SLACK).into()
    }

    /// Spreads over the bare floor from `seeds` for as long as `take` takes a pixel, which it does only
    /// once. It is told how many steps away the pixel is.
    fn spread(
        &mut self,
        mut seeds: Vec<IVec2>,
        body: &Settings,
        mut take: impl FnMut(IVec2, &mut Pixel, u32) -> bool,
    ) {
        let (up, down) = self.evenness(body);
        // Each pixel comes with the height of the last floor on the way that could be stood on.
        seeds.retain(|&at| take(at, self.pixel_mut(at), 0));
        let seeds = seeds.into_iter().map(|at| (at, self.pixels[self.area.number_of(at)].height));
        let (mut front, mut steps) = (Vec::from_iter(seeds), 0);
        while !front.is_empty() {
            steps += 1;
            for (from, floor) in std::mem::take(&mut front) {
                for at in Area::around(from, 1).within(self.area).iter() {
                    // A slanted wall is one pixel thick, and its pixels touch only at their corners.
                    let is_level = |at: IVec2| {
                        let pixel = &self.pixels[self.area.number_of(at)];
                        !pixel.is_shut && (floor - down..=floor + up).contains(&pixel.height)
                    };
                    if is_level(at)
                        && is_level(at.with_x(from.x))
                        && take(at, self.pixel_mut(at), steps)
                    {
                        let pixel = self.pixels[self.area.number_of(at)];
                        front.push((at, if pixel.is_steep { floor } else { pixel.height }));
                    }
                }
            }
        }
    }

    /// Shows the floor that a body of this radius covers at `seeds`, and the corners that it goes past.
    fn paint(&mut self, seeds: Vec<IVec2>, shown: Shown, radius: f64, body: &Settings) {
        let most = (radius / self.side).ceil() as u32 + 2;
        self.spread(seeds, body, |_, pixel, steps| {
            let is_taken = pixel.shown == Shown::Nothing && steps <= most;
            pixel.shown = if is_taken { shown } else { pixel.shown };
            is_taken
        });
    }

    /// Finds the bare floor that is joined to `seeds`, but not by way of a chink in a wall.
    fn join(&mut self, seeds: Vec<IVec2>, body: &Settings) {
        let (reach, area) = ((WIDEST_CHINK / 2.0 / self.side) as i32, self.area);
        let mut is_by_wall = vec![false; self.pixels.len()];
        for (at, _) in area.iter().zip(&self.pixels).filter(|it| it.1.is_tall) {
            Area::around(at, reach)
                .within(area)
                .for_each(|near| is_by_wall[area.number_of(near)] = true);
        }
        let mut rim = Vec::new();
        self.spread(seeds, body, |at, pixel, _| {
            rim.extend((!pixel.is_joined && is_by_wall[area.number_of(at)]).then_some(at));
            !is_by_wall[area.number_of(at)] && !std::mem::replace(&mut pixel.is_joined, true)
        });
        let is_near = |steps: u32| steps <= reach as u32;
        self.spread(rim, body, |_, pixel, steps| {
            is_near(steps) && !std::mem::replace(&mut pixel.is_joined, true)
        });
    }

    /// Decides what the pixels show that no flood has covered. `feet_at` gives the height of the
    /// nearest floor that was reached.
    fn show_the_rest(&mut self, feet_at: impl Fn(IVec2) -> Height, body: &Settings) {
        let raised = to_units(body.step.max(Settings::PERSON.step));
        let pixels = self.area.iter().zip(&mut self.pixels);
        for (at, pixel) in pixels.filter(|it| it.1.shown == Shown::Nothing) {
            pixel.shown = match *pixel {
                Pixel { is_tall: true, .. } => Shown::Wall,
                Pixel { is_shut: true, .. } => Shown::Furniture,
                _ if !pixel.has_surface() => Shown::Nothing,
                Pixel { is_joined: false, .. } if pixel.height > feet_at(at) + raised => {
                    Shown::Furniture
                }
                _ => Shown::Floor(Access::NotReached),
            };
        }
    }

    /// Solids are hollow in the layers. So a piece that only walls enclose is a wall too, if it is thin
    /// or if `is_solid` says so of one of its pixels.
    fn fill_walls(&mut self, is_solid: impl Fn(IVec2) -> bool) {
        let may_be_inside = |it: &Pixel| {
            !it.is_shut
                && matches!(
                    it.shown,
                    Shown::Nothing | Shown::Furniture | Shown::Floor(Access::NotReached)
                )
        };
        let mut is_done = Vec::from_iter(self.pixels.iter().map(|it| !may_be_inside(it)));
        for (number, first) in self.area.iter().enumerate() {
            if std::mem::replace(&mut is_done[number], true) {
                continue;
            }
            let (mut piece, mut done, mut walls, mut is_enclosed) = (vec![first], 0, 0, true);
            while let Some(&at) = piece.get(done) {
                for next in SIDES.map(|side| at + side) {
                    match self.pixel(next) {
                        Some(pixel) if pixel.is_shut => walls += i32::from(pixel.is_tall),
                        Some(pixel) if may_be_inside(pixel) => {
                            let is_new =
                                !std::mem::replace(&mut is_done[self.area.number_of(next)], true);
                            piece.extend(is_new.then_some(next));
                        }
                        _ => is_enclosed = false,
                    }
                }
                done += 1;
            }
            let is_thin = 2.0 * piece.len() as f64 * self.side < THICKEST_WALL * f64::from(walls);
            if is_enclosed && (is_thin || is_solid(piece[piece.len() / 2])) {
                piece.into_iter().for_each(|at| self.pixel_mut(at).shown = Shown::Wall);
            }
        }
    }

    /// Whether the floor ends at a pixel in a step up to more floor.
    pub fn is_under_ledge(&self, at: IVec2) -> bool {
        let floor = |at| {
            self.pixel(at).filter(|it| matches!(it.shown, Shown::Floor(_) | Shown::BehindBarrier))
        };
        floor(at).is_some_and(|own| {
            let is_higher =
                |side: &&IVec2| self.pixel(at + **side).is_some_and(|it| it.height > own.height);
            SIDES.iter().filter(is_higher).any(|&side| {
                // On a slope the floor rises as much from the pixel before.
                let slope =
                    floor(at - side).map_or(0, |before| (own.height - before.height).max(0));
                let least = own.height + 2 * slope + to_units(LEAST_LEDGE.max(self.side / 2.0));
                floor(at + side).is_some_and(|next| next.height > least)
            })
        })
    }
}
