//! `zwalk layers`.

use std::path::Path;

use glam::Vec3Swizzles;
use rayon::prelude::*;

use super::folder::OutFolder;
use super::headless;
use super::headless::{HeadlessCapture, warn};
use crate::app::output;
use crate::error::Failure;

use crate::layers::Baked;
use crate::options::Options;
use crate::play::{Machinery, Scene, TileSupply};
use crate::render::pictures::LayerPicture;
use crate::settings::{CELL, Settings};
use crate::stream::Streamer;

/// A level is photographed with larger cells if a picture's side, or all pictures together, would have more pixels.
const MAX_SIDE: f64 = 4096.0;
const MAX_PIXELS: f64 = 400e6;
const PAINTED_AT_ONCE: usize = 2;

pub fn run(
    options: &Options,
    file: Option<&Path>,
    folder: Option<&Path>,
    raw: bool,
) -> Result<(), Failure> {
    let (gl, scene) = HeadlessCapture::while_reading(|| {
        let (level, settings) = crate::level::open_with_settings(options, &Default::default())?;
        if let Some(file) = file {
            output::guard(file, &level.files)?;
            let is_saved = output::begins_with(file, Baked::SIGNATURE);
            output::guard_kind(file, "a file of saved layers", is_saved)?;
        }
        Scene::of(level, settings)
    })?;
    let tiles_of = |scene| Streamer::new(scene, &gl.capture, options.budget());
    match file {
        Some(file) => save(options, tiles_of(with_doors_open(&scene)?), file)?,
        None => warn(options, &scene.stage.level.warnings),
    }
    folder.map_or(Ok(()), |folder| write_pictures(options, tiles_of(scene), folder, raw))
}

/// Nothing moves in saved layers, so a door that was saved shut would stay shut.
fn with_doors_open(scene: &Scene) -> Result<Scene, Failure> {
    let level = &scene.stage.level;
    let mut machinery = Machinery::new(level, scene.settings.rules);
    machinery.park_movers(level);
    Scene::of(machinery.freeze(level), scene.settings)
}

fn save(options: &Options, tiles: Streamer, path: &Path) -> Result<(), Failure> {
    let mut world = headless::enter(options, tiles)?;
    world.tiles.require_level().map_err(|error| options.blame(error))?;
    let (layers, settings) = (world.layers().clone(), *world.settings());
    let baked = Baked { layers, settings, start: world.game.start.feet.into() };
    let mut bytes = Vec::new();
    baked.save(&mut bytes).map_err(|error| Failure::about(path.display(), error))?;
    output::write(path, &bytes)?;
    let (count, kilobytes) = (baked.layers.count(), bytes.len().div_ceil(1000));
    output::note(format_args!("saved {count} layers to {}: {kilobytes} kB", path.display()));
    Ok(())
}

fn write_pictures(
    options: &Options,
    tiles: Streamer,
    folder: &Path,
    raw: bool,
) -> Result<(), Failure> {
    let mut tiles = coarsened(options, tiles)?;
    tiles.require_level().map_err(|error| options.blame(error))?;
    let scene = tiles.scene();
    let mut out = OutFolder::prepare(folder, &["layer-#.png"], &scene.stage.level.files)?;
    let (layers, digits) = (scene.level(), scene.level().count().to_string().len().max(3));
    let (cells, most_pixels) = (layers.grid.cells, 2 * MAX_SIDE as i32);
    let all = Vec::from_iter(0..layers.count());
    // Only a few pictures are painted at a time, since one can take a hundred megabytes.
    for some in all.chunks(PAINTED_AT_ONCE) {
        let files = some.par_iter().map(|&layer| {
            let picture = LayerPicture { layer, cells, most_pixels, alone: raw };
            let name = format!("layer-{layer:0digits$}.png");
            output::encode(&folder.join(&name), &picture.to_rgb(layers)).map(|bytes| (name, bytes))
        });
        for (name, bytes) in files.collect::<Result<Vec<_>, _>>()? {
            out.write(&name, bytes)?;
        }
    }
    out.finish()?;
    let (count, first, spacing) = (layers.count(), layers.height(0), scene.settings.spacing);
    output::note(format_args!(
        "wrote {count} layers to {}: the first at {first:.3} m, and {spacing} m apart",
        folder.display()
    ));
    Ok(())
}

fn coarsened(options: &Options, tiles: Streamer) -> Result<Streamer, Failure> {
    let scene = tiles.scene();
    // Scenery that does not block is in no picture, however far it reaches.
    let size = scene.stage.index().bounds().size().xz();
    let cell = (size.max_element() / MAX_SIDE)
        .max((size.element_product() * scene.level().count() as f64 / MAX_PIXELS).sqrt());
    if cell <= scene.settings.cell {
        return Ok(tiles);
    }
    if !CELL.contains(&cell) {
        return Err(options.blame("it is too large for pictures of whole layers; try a smaller --scale or a wider --spacing"));
    }
    warn(
        options,
        [&format!("the pictures would be too large, so they are taken with cells of {cell:.3} m")],
    );
    Ok(tiles.fork(Settings { cell, ..scene.settings })?)
}
