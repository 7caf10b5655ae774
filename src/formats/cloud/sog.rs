//! PlayCanvas's SOG: splats kept in pictures, zipped, unpacked, or streamed at several levels of detail.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::SQRT_2;
use std::io::Cursor;

use glam::{DVec3, Vec3, Vec4};
use image::{ImageReader, RgbaImage};
use rayon::prelude::*;
use serde::Deserialize;
use zip::ZipArchive;

use super::samples::{Cloud, base_colour, check_count, sigmoid, with_largest};
use crate::error::{Fault, quoted};
use crate::formats::archive::{Allowance, NO_HEADER};
use crate::formats::files::{Finder, bare_name};
use crate::formats::limits;

/// A streamed scene is read at the finest level of detail that has at most this many splats for
/// each core.
const SPLATS_A_CORE: u64 = 400_000;
/// To allow for padding, a picture may have twice as many pixels as splats, plus this many.
const SPARE_PIXELS: u64 = 1 << 16;
const ZIP_MAGIC: &[u8] = b"PK";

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
    let mut chunks = BTreeSet::new();
    let mut beside = |name: &str| {
        if !stays_inside(name) {
            return Err(about(name, "lies outside the scene's folder"));
        }
        let path = finder.companion(name).ok_or_else(|| about(name, "is missing"))?;
        let is_picture = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("webp"));
        if !is_picture && !chunks.insert(path.clone()) {
            return Err(about(name, "is listed twice"));
        }
        finder.read(&path).map_err(|fault| about(name, fault))
    };
    let mut cloud = Cloud::default();
    if !bytes.starts_with(ZIP_MAGIC)
        && let Ok(lods) = json(bytes)
    {
        add_level(&lods, &mut beside, &mut cloud)?;
    } else {
        add_scene(bytes, &mut beside, &mut cloud)?;
    }
    Ok(cloud)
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
    let budget = (SPLATS_A_CORE * rayon::current_num_threads() as u64).min(limits::SPLATS as u64);
    let suited = levels.values().find(|files| files.values().sum::<u64>() <= budget);
    let Some(files) = suited.or(levels.values().next_back()) else { return Ok(()) };
    check_count(files.values().sum(), true)?;
    for &file in files.keys() {
        let name = lods.filenames.get(file);
        let name = name.ok_or_else(|| Fault::new(format!("it lists no file number {file}")))?;
        let (bytes, folder) = (fetch(name)?, &name[..name.len() - bare_name(name).len()]);
        add_scene(&bytes, &mut |file| fetch(&format!("{folder}{file}")), cloud)
            .map_err(|fault| about(name, fault))?;
    }
    Ok(())
}

/// Adds the splats of a zip, or of a `meta.json` and its pictures.
fn add_scene(bytes: &[u8], fetch: Fetch, cloud: &mut Cloud) -> Result<(), Fault> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return add_splats(&json(bytes)?, fetch, cloud);
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes))
        .map_err(|error| Fault::new(format!("it is cut short or damaged: {error}")))?;
    let mut allowance = Allowance::default();
    allowance.add_archive(bytes.len() as u64);
    let mut inside = |name: &str| {
        // A folder that was zipped by hand keeps the folder's name in each path.
        let path = zip.file_names().find(|path| bare_name(path).eq_ignore_ascii_case(name));
        let path = path.ok_or_else(|| about(name, "is missing"))?.to_owned();
        let entry = zip.by_name(&path).map_err(|error| about(name, error))?;
        // WebP is packed already, so a zip gains little on any file of a SOG.
        allowance.unzip(entry, NO_HEADER).map_err(|error| about(name, error))
    };
    add_splats(&json(&inside("meta.json")?)?, &mut inside, cloud)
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

    /// Version 2 has a codebook, and version 1 only ranges.
    fn value(&self, part: usize, byte: u8) -> f32 {
        let coded = self.codebook.get(usize::from(byte)).copied().flatten();
        coded.unwrap_or_else(|| self.between(part, f64::from(byte) / 255.0) as f32)
    }

    fn three(&self, pixel: &[u8; 4]) -> Vec3 {
        [0, 1, 2].map(|part| self.value(part, pixel[part])).into()
    }
}

fn add_splats(meta: &SogMeta, fetch: Fetch, cloud: &mut Cloud) -> Result<(), Fault> {
    if let Some(version @ 3..) = meta.version {
        return Err(Fault::new(format!("it is SOG version {version}; 1 and 2 are read")));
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
        let smallest = (Vec4::from(turn.map(f32::from)).truncate() / 255.0 - 0.5) * SQRT_2;
        let turn = with_largest(smallest, usize::from(turn[3] & 3));
        let opacity = if sh0.codebook.is_empty() {
            sigmoid(sh0.value(3, colour[3]))
        } else {
            f32::from(colour[3]) / 255.0
        };
        let colour = base_colour(sh0.three(colour), opacity);
        cloud.add_splat(centre, scales.three(size).exp(), turn, colour);
    }
    Ok(())
}
