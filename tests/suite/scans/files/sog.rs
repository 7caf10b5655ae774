//! SOG: zipped, unpacked and streamed.

use std::f32::consts::{FRAC_PI_2, SQRT_2};
use std::io::{Cursor, Write};

use glam::{DVec3, Vec3};
use image::RgbaImage;
use serde_json::json;
use zwalk::internals::Options;

use super::{COLOUR, COUNT, SIDE, SIGMA, TURN, as_it_is, assert_floor, f_dc, floor, read, refusal};
use crate::support::Opens;

pub fn files(version: u32) -> Vec<(String, Vec<u8>)> {
    let picture = |pixel: &dyn Fn(DVec3) -> [u8; 4]| {
        let (pixels, mut file) =
            (floor().into_iter().flat_map(pixel).collect(), Cursor::new(Vec::new()));
        let picture = RgbaImage::from_raw(SIDE as u32, SIDE as u32, pixels).unwrap();
        picture.write_to(&mut file, image::ImageFormat::WebP).unwrap();
        file.into_inner()
    };
    let mean = |at: DVec3, byte: usize| {
        let coded = |part: f64| ((part.abs().ln_1p().copysign(part) + 1.0) / 2.0 * 65535.0) as u16;
        at.extend(0.0).to_array().map(|part| coded(part).to_le_bytes()[byte])
    };
    let [x, y, z, _] = TURN.map(|part| ((part / SQRT_2 + 0.5) * 255.0).round() as u8);
    let (turn, opacity) = if version == 2 {
        ([x, y, z, 252], COLOUR[3])
    } else {
        let along = Vec3::from_slice(&TURN).normalize() * TURN[3].acos() / FRAC_PI_2;
        let opacity = (f32::from(COLOUR[3]) / 255.0).sqrt() * 204.0;
        ((along * 127.0 + 128.0).round().as_u8vec3().extend(255).into(), opacity.round() as u8)
    };
    let meta = json!({
        "version": version, "count": COUNT,
        "means": { "mins": [-1, -1, -1], "maxs": [1, 1, 1], "files": ["l.webp", "u.webp"] },
        "scales": { "codebook": SIGMA.ln().to_array(), "files": ["scales.webp"] },
        "quats": { "files": ["quats.webp"] },
        "sh0": { "codebook": f_dc(), "files": ["sh0.webp"] },
    });
    let files = [
        ("meta.json", meta.to_string().into()),
        ("l.webp", picture(&|at| mean(at, 0))),
        ("u.webp", picture(&|at| mean(at, 1))),
        ("scales.webp", picture(&|_| [0, 1, 2, 255])),
        ("quats.webp", picture(&|_| turn)),
        ("sh0.webp", picture(&|_| [0, 1, 2, opacity])),
    ];
    files.map(|(name, bytes)| (name.into(), bytes)).into()
}

pub fn zipped(files: Vec<(String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_streamed_sog_gives_the_finest_level_with_at_most_a_million_splats() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("1_0")).unwrap();
    for (name, bytes) in files(2) {
        std::fs::write(folder.path().join("1_0").join(name), bytes).unwrap();
    }
    let lods = json!({ "0": { "file": 0, "count": 1_000_001 }, "1": { "file": 1, "count": COUNT }, "2": { "file": 2, "count": 9 } });
    let meta = json!({ "filenames": ["0_0/meta.json", "1_0/meta.json", "2_0/meta.json"], "tree": { "children": [{ "lods": lods }] } });
    std::fs::write(folder.path().join("lod-meta.json"), meta.to_string()).unwrap();
    let load = |name| {
        Options { path: Some(folder.path().join(name)), auto: Some(false), ..Options::default() }
            .load()
    };
    for name in ["lod-meta.json", "1_0/meta.json"] {
        assert_floor(&load(name).unwrap().scan.unwrap().cloud);
    }
    std::fs::remove_file(folder.path().join("1_0/quats.webp")).unwrap();
    assert!(load("lod-meta.json").err().unwrap().to_string().contains("quats.webp`: is missing"));
}

#[test]
fn a_sogs_names_cannot_lead_out_of_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (secret, path) = (folder.path().join("a.json"), folder.path().join("scene/lod-meta.json"));
    std::fs::create_dir_all(folder.path().join("scene/0")).unwrap();
    std::fs::write(&secret, "\"private\"").unwrap();
    for name in ["../a.json", "0/../../a.json", "..\\a.json", secret.to_str().unwrap()] {
        let lods = json!({ "0": { "file": 0, "count": 1 } });
        let meta = json!({ "filenames": [name], "tree": { "lods": lods } });
        std::fs::write(&path, meta.to_string()).unwrap();
        let options = Options { path: Some(path.clone()), ..Options::default() };
        let cause = options.load().err().unwrap().to_string();
        assert!(cause.contains("outside") && !cause.contains("\"private"), "{cause}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, path.with_file_name("a.json")).unwrap();
        let lods = json!({ "0": { "file": 0, "count": 1 } });
        let meta = json!({ "filenames": ["a.json"], "tree": { "lods": lods } });
        std::fs::write(&path, meta.to_string()).unwrap();
        let cause = Options { path: Some(path), ..Options::default() }.load().err().unwrap();
        assert!(cause.to_string().ends_with("a wrong value at line 1 column 9"), "{cause}");
    }
}

#[test]
fn a_zipped_streamed_scene_has_all_of_its_chunks_and_then_its_sky() {
    let scene = |second: &str, sky: &str| {
        let leaves =
            [0, 1].map(|file| json!({ "lods": { "0": { "file": file, "count": COUNT } } }));
        let meta = json!({ "environment": sky, "filenames": ["0_0/meta.json", second], "tree": { "children": leaves } });
        let mut all = vec![("hall/lod-meta.json".into(), meta.to_string().into())];
        for folder in ["env", "0_0", "0_1"] {
            all.extend(files(3).into_iter().map(|it| (format!("hall/{folder}/{}", it.0), it.1)));
        }
        zipped(all)
    };
    let cloud = read("a.sog", scene("0_1/meta.json", "env/meta.json"));
    assert_eq!((cloud.count, cloud.sky, cloud.without_sky().len()), (2 * COUNT, COUNT, 2 * COUNT));
    let skyless = as_it_is("a.sog", &scene("0_1/meta.json", "lost/meta.json"));
    assert!(skyless.warnings[0].starts_with("its sky is left out: `lost/meta.json`"));
    assert!(refusal("a.sog", scene("./0_0/META.json", "")).contains("listed twice"));
}
