//! The packed blocks and their queries, beside the plain pictures that they were made from.

use glam::{DVec2, DVec3, IVec2};
use wide::i16x16;

use super::builder::TileBuilder;
use super::cover::Cover;
use super::disc::{Disc, Laid};
use super::facet::ShotSide;
use super::grid::{Area, BLOCK, Height};
use super::level::{LevelCache, OpenFloor, Stance};
use super::picture::{Incline, Picture};
use super::probe::{Band, Clearance, NO_CEILING, NO_FLOOR};
use super::store::Layers;
use super::tile::CellSurface;
use super::vicinity::Vicinity;
use crate::geometry::Bounds;
use crate::settings::Settings;

const BLOCKS: Area = Area { min: IVec2::ZERO, max: IVec2::splat(3) };
const LAYERS: i32 = 3;

/// One level floor, or levels, planes, noise and holes that are cut by straight edges.
fn random_picture(random: &mut fastrand::Rng, inclines: &mut Vec<Incline>) -> Picture {
    if random.u32(..5) == 0 {
        return Picture { heights: [i16x16::splat(1900); 16], steep: Cover::NONE };
    }
    let (mut heights, mut steep) = ([[i16::MIN; 16]; 16], [0; 16]);
    for _ in 0..random.u32(1..5) {
        let mut direction = || DVec2::from_angle(random.f64() * 7.0);
        let (edge, uphill) = (direction(), direction());
        let slope = uphill * [0.0, 0.3, 90.0][random.usize(..3)];
        let incline = Incline { height: 1900.0 + random.f64() * 100.0, slope };
        let noise = [0, 0, 0, 40, 900][random.usize(..5)];
        let (near, is_steep) = (random.f64() * 16.0 - 8.0, random.bool());
        let band = near..near + [1.0, 20.0][random.usize(..2)];
        Cover::ALL.for_each(|cell| {
            if band.contains(&edge.dot(cell.as_dvec2() - 8.0)) {
                let height = incline.height_at(cell).round() as i16 - random.i16(0..=noise);
                heights[cell.y as usize][cell.x as usize] = height.max(0);
                steep[cell.y as usize] &= !(1 << cell.x);
                steep[cell.y as usize] |= u16::from(is_steep) << cell.x;
            }
        });
        inclines.push(incline);
    }
    Picture { heights: heights.map(i16x16::from_array), steep: Cover::from_rows(steep) }
}

/// Checks on the way that each cell is kept within one height unit.
fn random_layers(random: &mut fastrand::Rng) -> Layers {
    let bounds = Bounds::new(DVec3::new(0.1, 0.0, 0.1), DVec3::splat(2.5));
    let mut layers = Layers::spanning(bounds, &Settings::MESH, 256).unwrap();
    let (mut builder, mut pictures) = (TileBuilder::default(), Vec::new());
    for place in (0..LAYERS).flat_map(|layer| BLOCKS.iter().map(move |block| (block, layer))) {
        let mut inclines = Vec::new();
        let sides = [(); 2].map(|()| random_picture(random, &mut inclines));
        if sides.iter().all(|side| Cover::where_true(|z| side.heights[z]) != Cover::ALL) {
            builder.add(&layers.grid, place, (&sides[0], Some(&sides[1])), &inclines);
            pictures.push((place, sides));
        }
    }
    layers.insert(IVec2::ZERO, builder.finish());
    for ((block, layer), sides) in pictures {
        for (side, picture) in [ShotSide::Above, ShotSide::Below].into_iter().zip(sides) {
            Cover::ALL.for_each(|cell| {
                let taken = picture.heights[cell.y as usize].as_array()[cell.x as usize];
                let kept = seen(&layers, side, (layer, layer), block * BLOCK + cell);
                assert_eq!(kept.is_some(), taken >= 0);
                let expected = layers.grid.layer_height(layer - 1) + Height::from(taken);
                assert!(kept.is_none_or(|kept| kept.height.abs_diff(expected) <= 1
                    && kept.standable != picture.steep.holds(cell)));
            });
        }
    }
    layers
}

/// The surface of these slabs that is nearest to `side`.
fn seen(
    layers: &Layers,
    side: ShotSide,
    (first, last): (i32, i32),
    cell: IVec2,
) -> Option<CellSurface> {
    let blocks = layers.column(cell >> 4)?.blocks(first, last);
    let mut surfaces = blocks.filter_map(|block| block.surface(side, cell));
    if side == ShotSide::Above { surfaces.next_back() } else { surfaces.next() }
}

#[test]
fn queries_agree_with_reading_cell_by_cell() {
    let (random, mut vicinity) = (&mut fastrand::Rng::with_seed(1), Vicinity::default());
    for layers in [(); 12].map(|()| random_layers(random)) {
        for _ in 0..200 {
            let centre = DVec2::new(random.f64(), random.f64()) * 80.0 - 8.0;
            let radius = [0.71, 2.0, 7.5, 19.0][random.usize(..4)];
            let disc = Disc { centre, radius, square: random.bool() };
            let underside = random.i32(0..9000);
            let (lowest, head) =
                (underside - random.i32(1..7000), underside + random.i32(4000..7000));
            let band = Band { underside: underside - random.i32(0..2000), footing: lowest, head };
            let layer = layers.grid.slab_of(underside);
            let mut expected =
                Clearance { highest: NO_FLOOR, floor: NO_FLOOR, ceiling: NO_CEILING };
            let mut blocking = 0;
            let mut laid = Laid::new(disc);
            for cell in laid.cells.iter().filter(|&cell| laid.cover(cell >> 4).holds(cell)) {
                let below = seen(&layers, ShotSide::Above, (0, layer), cell);
                let above = seen(&layers, ShotSide::Below, (layer + 1, LAYERS), cell);
                let over = |height| below.filter(|below| below.height > height);
                let floor = over(lowest).filter(|below| below.standable);
                let ceiling = above.filter(|above| above.height < head);
                let height =
                    |surface: Option<CellSurface>, none| surface.map_or(none, |at| at.height);
                expected.highest = expected.highest.max(height(over(lowest), NO_FLOOR));
                expected.floor = expected.floor.max(height(floor, NO_FLOOR));
                expected.ceiling = expected.ceiling.min(height(ceiling, NO_CEILING));
                blocking += usize::from(over(band.underside).or(floor).or(ceiling).is_some());
            }
            if expected.highest > underside {
                expected.floor = expected.highest;
            }
            assert_eq!(layers.clearance(disc, underside, (lowest, head)), expected);
            let nearby = Disc { centre: centre + random.f64() * 4.0, ..disc };
            for (disc, rise) in [(disc, 0), (nearby, random.i32(-1200..1200)), (disc, 0)] {
                let (underside, limits) = (underside + rise, (lowest + rise, head + rise));
                let kept = vicinity.clearance(&layers, disc, underside, limits);
                assert_eq!(kept, layers.clearance(disc, underside, limits));
            }
            let mut found = 0;
            layers.for_each_blocked(disc, underside, band, |cells, _| {
                found += cells.count() as usize
            });
            assert_eq!(found, blocking);
        }
    }
}

#[test]
fn what_is_kept_for_one_height_agrees_with_the_clearance() {
    let (random, mut cache, mut answers) =
        (&mut fastrand::Rng::with_seed(2), LevelCache::default(), [0; 3]);
    for layers in [(); 40].map(|()| random_layers(random)) {
        let mut open = OpenFloor::default();
        for _ in 0..200 {
            let centre = DVec2::new(random.f64(), random.f64()) * 64.0;
            let under = layers.surface(random.i32(0..LAYERS), centre.as_ivec2());
            let Some(feet) = under.map(|surface| surface.height + random.i32(-4..5) / 4) else {
                continue;
            };
            let knees = feet + random.i32(0..2000);
            let stance = Stance { feet, knees, underside: knees + 2, head: knees + 4002 };
            for step in [0.0, 0.5, 2.0, 5.0] {
                let disc = Disc {
                    centre: centre + step,
                    radius: [0.71, 2.0, 7.5][random.usize(..3)],
                    square: random.bool(),
                };
                let near =
                    layers.clearance(disc, stance.underside, (feet - 2000, stance.head + 2000));
                let is_blocked = near.highest > stance.underside || near.ceiling < stance.head;
                let is_level = !is_blocked && near.floor == feet && near.highest <= knees;
                let (fits, is_open) =
                    (cache.fits(&layers, stance, disc), open.holds(&layers, stance, disc));
                assert_eq!(fits == Some(false), is_blocked);
                assert!(is_level || fits != Some(true) && !is_open);
                for (count, answer) in
                    answers.iter_mut().zip([is_blocked, fits == Some(true), is_open])
                {
                    *count += usize::from(answer);
                }
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 20), "{answers:?}");
}

#[test]
fn a_tile_may_have_more_blocks_than_one_table_can_count() {
    let bounds = Bounds::new(DVec3::new(0.1, 0.0, 0.1), DVec3::new(9.0, 300.0, 9.0));
    let mut layers = Layers::spanning(bounds, &Settings::MESH, 256).unwrap();
    let columns = Area { min: IVec2::ZERO, max: IVec2::splat(15) };
    let places = || (0..300).flat_map(|layer| columns.iter().map(move |block| (block, layer)));
    let mut builder = TileBuilder::default();
    for (block, layer) in places() {
        let mut heights = [i16x16::splat(layer as i16); _];
        heights[0] = i16x16::splat(1000 + (block.x + 16 * block.y) as i16);
        builder.add(
            &layers.grid,
            (block, layer),
            (&Picture { heights, steep: Cover::NONE }, None),
            &[],
        );
    }
    layers.insert(IVec2::ZERO, builder.finish());
    for (block, layer) in places() {
        let rise = |z| {
            layers.surface(layer, block * BLOCK + IVec2::Y * z).unwrap().height
                - layers.grid.layer_height(layer - 1)
        };
        assert_eq!([rise(0), rise(1)], [1000 + block.x + 16 * block.y, layer]);
    }
}
