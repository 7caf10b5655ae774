//! The settings and the grid, as a file has them.

use std::io::Read;

use glam::IVec2;

use super::error::{BakedError, require};
use super::fields::{Field, take};
use crate::geometry::MAX_COORDINATE;
use crate::layers::grid::{Area, Grid, TILE_CELLS, to_units};
use crate::layers::store::MAX_LAYERS;
use crate::settings::{Build, CELL, Edges, Engine, Mode, Player, Rules, SPACING, Settings};

/// A choice is written as its index in one of these lists, so the lists may only grow at their ends.
const MODES: [Mode; 2] = [Mode::Solid, Mode::Classic];
const EDGES: [Edges; 2] = [Edges::Drop, Edges::Wall];
const BUILDS: [Build; 3] = [Build::Figure, Build::Wheelchair, Build::Robot];
const RULES: [Rules; 2] = [Rules::Walkthrough, Rules::Game];
const ENGINES: [Option<Engine>; 6] = [
    None,
    Some(Engine::Generic),
    Some(Engine::Quake),
    Some(Engine::Quake2),
    Some(Engine::Quake3),
    Some(Engine::HalfLife),
];
/// A map's unit lies between `1 / EXTREME_UNIT` and `EXTREME_UNIT` metres.
const EXTREME_UNIT: f64 = 1e9;
/// The grid reaches past the level by less than this many metres.
const OVERHANG: f64 = 20.0;

fn put_choice<T: PartialEq>(choices: &[T], choice: &T, out: &mut Vec<u8>) {
    out.extend(choices.iter().position(|known| known == choice).map(|place| place as u8));
}

fn take_choice<T: Copy>(choices: &[T], what: &str, bytes: &mut impl Read) -> Result<T, BakedError> {
    let place = usize::from(take::<u8>(bytes)?);
    require(place < choices.len(), what).map(|()| choices[place])
}

impl Field for Mode {
    fn put(&self, out: &mut Vec<u8>) {
        put_choice(&MODES, self, out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        take_choice(&MODES, "the mode", bytes)
    }
}

impl Field for Edges {
    fn put(&self, out: &mut Vec<u8>) {
        put_choice(&EDGES, self, out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        take_choice(&EDGES, "the rule for edges", bytes)
    }
}

impl Field for Build {
    fn put(&self, out: &mut Vec<u8>) {
        put_choice(&BUILDS, self, out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        take_choice(&BUILDS, "the body's build", bytes)
    }
}

/// The rule for edges, the drop and the build are left out here, because they come at the end of the file.
impl Field for Settings {
    fn put(&self, out: &mut Vec<u8>) {
        let Self {
            mode,
            krug_w,
            cell,
            spacing,
            height,
            step,
            slope,
            walk,
            run,
            jump,
            gravity,
            drop: _,
            build: _,
            edges: _,
            rules,
            player,
        } = *self;
        mode.put(out);
        krug_w.put(out);
        [cell, spacing, height, step, slope, walk, run, jump, gravity].put(out);
        put_choice(&RULES, &rules, out);
        put_choice(&ENGINES, &player.map(|player| player.engine), out);
        player.map_or([0.0; 2], |player| [player.unit, player.gravity]).put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        let (mode, krug_w) = (take(bytes)?, take(bytes)?);
        let [cell, spacing, height, step, slope, walk, run, jump, gravity] = take(bytes)?;
        let rules = take_choice(&RULES, "the kind of rules", bytes)?;
        let engine = take_choice(&ENGINES, "the game", bytes)?;
        let [unit, own_gravity] = take(bytes)?;
        let is_unit = (EXTREME_UNIT.recip()..=EXTREME_UNIT).contains(&unit);
        require(engine.is_none() || is_unit, "the map's unit")?;
        let player = engine.map(|engine| Player { engine, unit, gravity: own_gravity });
        Ok(Self {
            mode,
            krug_w,
            cell,
            spacing,
            height,
            step,
            slope,
            walk,
            run,
            jump,
            gravity,
            rules,
            player,
            ..Self::MESH
        })
    }
}

impl Field for Grid {
    fn put(&self, out: &mut Vec<u8>) {
        self.cell.put(out);
        [self.spacing, self.first_layer, self.layer_count, self.lowest, self.tile_cells].put(out);
        [self.cells.min, self.cells.max].map(|corner| corner.to_array()).put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        let cell: f64 = take(bytes)?;
        let [spacing, first_layer, layer_count, lowest, tile_cells]: [i32; 5] = take(bytes)?;
        let [min, max] = take::<[[i32; 2]; 2]>(bytes)?.map(IVec2::from);
        require(CELL.contains(&cell), "the size of a cell")?;
        require(tile_cells == TILE_CELLS, "the size of a tile")?;
        require(
            (to_units(*SPACING.start())..=to_units(*SPACING.end())).contains(&spacing),
            "the spacing",
        )?;
        require((1..=MAX_LAYERS).contains(&layer_count), "the number of layers")?;
        let (reach, top) = (MAX_COORDINATE + OVERHANG, i64::from(layer_count) * i64::from(spacing));
        let heights = [lowest.into(), first_layer.into(), i64::from(first_layer) + top];
        let is_in_reach = |height: &i64| height.abs() <= to_units(reach).into();
        require(heights.is_sorted() && heights.iter().all(is_in_reach), "a layer's height")?;
        let farthest = min.as_dvec2().abs().max(max.as_dvec2().abs()).max_element() * cell;
        require(min.cmple(max).all() && farthest <= reach, "the level's extent")?;
        Ok(Self {
            cell,
            spacing,
            first_layer,
            layer_count,
            lowest,
            tile_cells,
            cells: Area { min, max },
        })
    }
}
