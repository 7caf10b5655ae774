//! PlayCanvas's SOG: splats kept in pictures, zipped, unpacked, or streamed at several levels of detail.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{PI, SQRT_2};
use std::io::Cursor;

use glam::{DVec3, Quat, Vec3, Vec4};
use image::{ImageReader, RgbaImage};
use rayon::prelude::*;
use serde::Deserialize;
use zip::ZipArchive;

use super::samples::{Cloud, base_colour, check_count, sigmoid, with_largest};
use crate::error::{Fault, quoted};
use crate::formats::archive::{Allowance, NO_HEADER};
use crate::formats::files::{Finder, bare_name};

/// A streamed scene is read at the finest level of detail that has at most this many splats.
const STREAMED_SPLATS: u64 = 1_000_000;
/// From version 3, this byte is full opacity.
const OPAQUE: f32 = 204.0;
/// To allow for padding, a picture may have twice as many pixels as splats, plus this many.
const SPARE_PIXELS: u64 = 1 << 16;
const ZIP_MAGIC: &[u8] = b"PK";
const WEBP_MAGIC: &[u8] = b"RIFF";

/// Reads one of the scene's files by its name.
type Fetch<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Fault>;

#[derive(Deserialize)]
struct SogMeta {
    version: Option<u32>,
    count: Option<u64>,
    means: SogArray,
    scales: SogArray,
    quats: SogArray,
    sh0: SogArray,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SogArray {
    files: Vec<String>,
    shape: Vec<u64>,
    mins: Vec<f64>,
    maxs: Vec<f64>,
    codebook: Vec<Option<f32>>,
}

#[derive(Deserialize)]
struct LodMeta {
    filenames: Vec<String>,
    tree: LodNode,
    /// The file of the sky.
    environment: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LodNode {
    children: Vec<LodNode>,
    lods: BTreeMap<u32, LodRun>,
}

#[derive(Deserialize)]
struct LodRun {
    file: usize,
    count: u32,
}

pub fn read(bytes: &[u8], finder: &mut Finder) -> Result<Cloud, Fault> {
    let mut beside = |name: &str| {
        let path = finder.companion(name).ok_or_else(|| about(name, "is missing"))?;
        finder.read(&path).map(|bytes| (path, bytes)).map_err(|fault| about(name, fault))
    };
    let mut cloud = Cloud::default();
    add_scene(bytes, &mut checked(&mut beside), &mut cloud, true)?;
    Ok(cloud)
}

/// Refuses a name that leads out of the scene's folder, and a chunk that has been read already.
/// `find` gives the contents of a file, and a key that is the same however its name is spelt.
fn checked<Key: Ord>(
    mut find: impl FnMut(&str) -> Result<(Key, Vec<u8>), Fault>,
) -> impl FnMut(&str) -> Result<Vec<u8>, Fault> {
    let mut chunks = BTreeSet::new();
    move |name| {
        if !stays_inside(name) {
            return Err(about(name, "lies outside the scene's folder"));
        }
        let (key, bytes) = find(name)?;
        if !bytes.starts_with(WEBP_MAGIC) && !chunks.insert(key) {
            return Err(about(name, "is listed twice"));
        }
        Ok(bytes)
    }
}

/// The part of a path before its bare name.
fn folder_of(path: &str) -> &str {
    &path[..path.len() - bare_name(path).len()]
}

/// Whether a relative path stays inside its folder, on any operating system.
fn stays_inside(name: &str) -> bool {
    !name.starts_with(['/', '\\'])
        && !name.contains(':')
        && name.split(['/', '\\']).all(|part| part != "..")
}

fn about(name: &str, cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("{}: {cause}", quoted(name)))
}

fn json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    serde_json::from_str(&crate::text::decode(bytes)?).map_err(|error| {
        // serde's message quotes the wrong value. A symbolic link may lead to a private file, whose
        // contents must not be shown.
        let cause = match error.to_string() {
            cause if cause.starts_with("invalid") && error.is_data() => {
                format!("a wrong value at line {} column {}", error.line(), error.column())
            }
            cause => cause,
        };
        Fault::new(format!("it is no SOG's meta.json or lod-meta.json: {cause}"))
    })
}

impl LodNode {
    /// Adds up the splats in each file of each level.
    fn count(&self, levels: &mut BTreeMap<u32, BTreeMap<usize, u64>>) {
        for (&level, run) in &self.lods {
            *levels.entry(level).or_default().entry(run.file).or_default() += u64::from(run.count);
        }
        self.children.iter().for_each(|child| child.count(levels));
    }
}

fn add_level(lods: &LodMeta, fetch: Fetch, cloud: &mut Cloud) -> Result<(), Fault> {
    let mut levels = BTreeMap::new();
    lods.tree.count(&mut levels);
    let suited = levels.values().find(|files| files.values().sum::<u64>() <= STREAMED_SPLATS);
    let Some(files) = suited.or(levels.values().next_back()) else { return Ok(()) };
    check_count(files.values().sum(), true)?;
    for &file in files.keys() {
        let name = lods.filenames.get(file);
        let name = name.ok_or_else(|| Fault::new(format!("it lists no file number {file}")))?;
        add_chunk(name, fetch, cloud)?;
    }
    if let Some(name) = lods.environment.as_ref().filter(|name| !name.is_empty()) {
        let (count, solid) = (cloud.count, cloud.points.len());
        if let Err(fault) = add_chunk(name, fetch, cloud) {
            cloud.warnings.push(format!("its sky is left out: {fault}"));
        }
        (cloud.count, cloud.sky) = (count, cloud.points.len() - solid);
    }
    Ok(())
}

fn add_chunk(name: &str, fetch: Fetch, cloud: &mut Cloud) -> Result<(), Fault> {
    let (bytes, folder) = (fetch(name)?, folder_of(name));
    add_scene(&bytes, &mut |file| fetch(&format!("{folder}{file}")), cloud, false)
        .map_err(|fault| about(name, fault))
}

/// Adds the splats of a zip, or of a `meta.json` and its pictures. The whole scene, unlike one of its
/// chunks, may be a streamed one.
fn add_scene(bytes: &[u8], fetch: Fetch, cloud: &mut Cloud, is_whole: bool) -> Result<(), Fault> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return add_described(bytes, fetch, cloud, is_whole);
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes))
        .map_err(|error| Fault::new(format!("it is cut short or damaged: {error}")))?;
    let mut allowance = Allowance::default();
    allowance.add_archive(bytes.len() as u64);
    let plain = |path: &str| path.to_lowercase().replace('\\', "/").replace("./", "");
    let paths = (0..zip.len()).map(|at| (plain(zip.name_for_index(at).unwrap_or_default()), at));
    let paths = BTreeMap::from_iter(paths);
    // A folder that was zipped by hand keeps the folder's name in each path.
    let called = |name| Vec::from_iter(paths.keys().filter(|path| bare_name(path) == name));
    let tops = Some(called("lod-meta.json")).filter(|tops| !tops.is_empty());
    let mut tops = tops.unwrap_or_else(|| called("meta.json"));
    tops.sort_by_key(|path| path.len());
    let top = tops.first().ok_or_else(|| about("meta.json", "is missing"))?;
    if tops.len() > 1 {
        cloud.warnings.push(format!(
            "it holds {} scenes; only {} is read",
            tops.len(),
            quoted(top)
        ));
    }
    let mut inside = checked(|name| {
        let at = paths.get(&plain(&format!("{}{name}", folder_of(top))));
        let at = *at.ok_or_else(|| about(name, "is missing"))?;
        let entry = zip.by_index(at).map_err(|error| about(name, error))?;
        // WebP is packed already, so a zip gains little on any file of a SOG.
        Ok((at, allowance.unzip(entry, NO_HEADER).map_err(|error| about(name, error))?))
    });
    add_described(&inside(bare_name(top))?, &mut inside, cloud, is_whole)
}

/// Adds the splats that a `meta.json` or a `lod-meta.json` describes.
fn add_described(
    meta: &[u8],
    fetch: Fetch,
    cloud: &mut Cloud,
    is_whole: bool,
) -> Result<(), Fault> {
    match is_whole.then(|| json(meta)) {
        Some(Ok(lods)) => add_level(&lods, fetch, cloud),
        _ => add_splats(&json(meta)?, fetch, cloud),
    }
}

fn picture(bytes: &[u8], count: usize) -> Result<RgbaImage, String> {
    let reader = || ImageReader::with_format(Cursor::new(bytes), image::ImageFormat::WebP);
    let unreadable = |error| format!("is no readable WebP picture: {error}");
    let (width, height) = reader().into_dimensions().map_err(unreadable)?;
    let pixels = u64::from(width) * u64::from(height);
    if !(count as u64..=2 * count as u64 + SPARE_PIXELS).contains(&pixels) {
        return Err(format!("has {pixels} pixels, which does not suit {count} splats"));
    }
    Ok(reader().decode().map_err(unreadable)?.into_rgba8())
}

impl SogArray {
    /// The value at `share` of the way from a component's minimum to its maximum.
    fn between(&self, part: usize, share: f64) -> f64 {
        let ends = self.mins.get(part).zip(self.maxs.get(part));
        ends.map_or(f64::NAN, |(min, max)| min + (max - min) * share)
    }

    /// Version 1 has only ranges, and the later ones have a codebook.
    fn value(&self, part: usize, byte: u8) -> f32 {
        let coded = self.codebook.get(usize::from(byte)).copied().flatten();
        coded.unwrap_or_else(|| self.between(part, f64::from(byte) / 255.0) as f32)
    }

    fn three(&self, pixel: &[u8; 4]) -> Vec3 {
        [0, 1, 2].map(|part| self.value(part, pixel[part])).into()
    }
}

fn add_splats(meta: &SogMeta, fetch: Fetch, cloud: &mut Cloud) -> Result<(), Fault> {
    let version = meta.version.unwrap_or(1);
    if version > 3 {
        return Err(Fault::new(format!("it is SOG version {version}; 1 to 3 are read")));
    }
    let count = meta.count.or(meta.means.shape.first().copied()).unwrap_or(0);
    let count = check_count(count.saturating_add(cloud.count as u64), true)? - cloud.count;
    let mut files = Vec::new();
    let SogMeta { means, scales, quats, sh0, .. } = meta;
    for (array, at) in [(means, 0), (means, 1), (scales, 0), (quats, 0), (sh0, 0)] {
        let name = array.files.get(at).ok_or_else(|| Fault::new("it names too few pictures"))?;
        files.push((name, fetch(name)?));
    }
    let decode = |(name, bytes): &(&String, Vec<u8>)| {
        picture(bytes, count).map_err(|cause| about(name, cause))
    };
    let pictures = files.par_iter().map(decode).collect::<Result<Vec<_>, _>>()?;
    let pixels = [0, 1, 2, 3, 4].map(|at| pictures[at].as_raw().as_chunks::<4>().0);
    for splat in 0..count {
        let [low, high, size, turn, colour] = pixels.map(|pixels| &pixels[splat]);
        let centre = DVec3::from([0, 1, 2].map(|axis| {
            let share = f64::from(u16::from_le_bytes([low[axis], high[axis]])) / 65535.0;
            let logarithm = means.between(axis, share);
            logarithm.abs().exp_m1().copysign(logarithm)
        }));
        let three = Vec4::from(turn.map(f32::from)).truncate();
        let turn = if version < 3 {
            with_largest((three / 255.0 - 0.5) * SQRT_2, usize::from(turn[3] & 3))
        } else {
            let [x, y, z, w] = Quat::from_scaled_axis((three - 128.0) / 127.0 * PI).to_array();
            [w, x, y, z]
        };
        let opacity = match version {
            3 => (f32::from(colour[3]) / OPAQUE).powi(2),
            _ if sh0.codebook.is_empty() => sigmoid(sh0.value(3, colour[3])),
            _ => f32::from(colour[3]) / 255.0,
        };
        let colour = base_colour(sh0.three(colour), opacity);
        cloud.add_splat(centre, scales.three(size).exp(), turn, colour);
    }
    Ok(())
}
