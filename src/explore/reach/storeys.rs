//! Which of the floors that a flood has marked are storeys.

use std::collections::BTreeMap;

use super::marks::{Mark, Marks};
use super::zones::Zone;
use crate::explore::clusters::{BIN, storeys};
use crate::layers::grid::{BLOCK, Height, to_units};

/// In square metres: a smaller level floor is a stair or a ledge, and is not listed as a storey.
const LEAST_STOREY: f64 = 3.0;
/// In metres: storeys are at least this far apart, however low the body is.
const LOWEST_STOREY: f64 = 1.7;
/// In square metres: ground slopes from one floor to another if every bin of heights between them
/// has this much floor. A stair has less, or none in some bins.
const LEAST_SLOPE: f64 = 0.6;
/// A floor with this many times the area of the slope's usual bin is level. Two such are two storeys.
const LEVEL_FLOOR: f64 = 5.0;
/// In square metres: two floors that lie over each other by more than this need a plan each.
const MOST_OVERLAP: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Storey {
    /// The height of its largest floor, in metres.
    pub height: f64,
    /// It has the floors from this height up to the next storey's.
    pub bottom: Height,
    pub top: Height,
}

impl Storey {
    pub fn holds(&self, height: Height) -> bool {
        (self.bottom..self.top).contains(&height)
    }
}

/// The storeys, bottom up, of the floor that the first zones of some floods have.
pub fn storeys_of(floods: &[(&Marks, Zone)], body_height: f64) -> Vec<Storey> {
    // The areas of floor by height, and of floor over floor by the two heights.
    let (mut floors, mut overlaps) = (BTreeMap::<Height, f64>::new(), Vec::new());
    for &(marks, zones) in floods {
        let (cell, counts) = (marks.grid.cell.powi(2), |&it: &u32| marks.patch(it).zone < zones);
        for (block, number) in marks.all().filter(|it| counts(&it.1)) {
            let (patch, cells) = (marks.patch(number), marks.cells_of(number));
            let middle = patch.low.midpoint(patch.high);
            if marks.is_open(number) || patch.low == patch.high {
                // A slope's area is spread evenly over its heights.
                let heights = (patch.low..=patch.high).step_by(to_units(BIN / 4.0) as usize);
                let area = f64::from(cells.count()) * cell / heights.clone().count() as f64;
                heights.for_each(|height| *floors.entry(height).or_default() += area);
            } else {
                cells.for_each(|at| {
                    let feet = marks.heights(Mark::new(number, block * BLOCK + at)).0;
                    *floors.entry(feet).or_default() += cell;
                });
            }
            for over in marks.in_block(block).filter(counts) {
                let (height, shared) = (marks.patch(over).low, cells & marks.cells_of(over));
                if height > patch.high && !shared.is_empty() {
                    overlaps.push((middle, height, f64::from(shared.count()) * cell));
                }
            }
        }
    }
    let apart = body_height.max(LOWEST_STOREY);
    let levels = storeys(floors.iter().map(|(&height, &area)| (height, area)), LEAST_STOREY, apart);
    let area_from =
        |low: Height| floors.range(low..low + to_units(BIN)).map(|it| it.1).sum::<f64>();
    let area_at = |level: f64| area_from(to_units(level - BIN / 2.0));
    let mut found: Vec<Storey> = Vec::new();
    for (number, &height) in levels.iter().enumerate() {
        // A place belongs to the highest storey that it is not half a body's height below.
        let bottom_of = |level: f64| to_units(level - apart / 2.0);
        let top = levels.get(number + 1).map_or(Height::MAX, |&next| bottom_of(next));
        let own = Storey { height, bottom: bottom_of(height), top };
        let Some(last) = found.last_mut() else {
            found.push(Storey { bottom: Height::MIN, ..own });
            continue;
        };
        let between =
            (to_units(levels[number - 1])..to_units(height)).step_by(to_units(BIN) as usize);
        let mut between = Vec::from_iter(between.map(area_from));
        between.sort_by(f64::total_cmp);
        let is_level = |level: f64| area_at(level) > LEVEL_FLOOR * between[between.len() / 2];
        let is_slope = between[0] >= LEAST_SLOPE && !(is_level(last.height) && is_level(height));
        let shared = overlaps.iter().filter(|it| last.holds(it.0) && own.holds(it.1));
        if is_slope && shared.map(|it| it.2).sum::<f64>() <= MOST_OVERLAP {
            last.top = top;
            if area_at(height) > area_at(last.height) {
                last.height = height;
            }
        } else {
            // A floor between the two goes with the one that it covers less of.
            let hidden = |&border: &Height| {
                let within = overlaps.iter().filter(|it| last.bottom <= it.0 && it.1 < top);
                let together = within.filter(|it| (it.0 < border) == (it.1 < border));
                (together.map(|it| it.2).sum::<f64>() / MOST_OVERLAP) as u64
            };
            let borders = (to_units(levels[number - 1] + apart / 2.0)..=own.bottom).rev();
            last.top =
                borders.step_by(to_units(BIN) as usize).min_by_key(hidden).unwrap_or(own.bottom);
            let bottom = last.top;
            found.push(Storey { bottom, ..own });
        }
    }
    found
}
