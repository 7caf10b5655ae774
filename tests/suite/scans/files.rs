//! Every format of scan, written by its specification, and each as it goes wrong.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::io::{Cursor, Write};

use glam::{DQuat, DVec3, Quat, Vec3, dvec3};
use image::RgbaImage;
use serde_json::json;
use zwalk::internals::{Cloud, Options};

use super::as_it_is;
use crate::bad_input::as_people_save;
use crate::support::scanner::{as_las, as_ply, splat_record};
use crate::support::{Opens, parse};

const SIDE: usize = 20;
const COUNT: usize = SIDE * SIDE;
const COLOUR: [u8; 4] = [204, 102, 51, 230];
const SIGMA: Vec3 = Vec3::new(0.04, 0.01, 0.025);
/// X, Y, Z and W. The largest is W.
const TURN: [f32; 4] = [0.1, -0.5, 0.2, 0.836_66];

fn floor() -> Vec<DVec3> {
    (0..COUNT)
        .map(|at| dvec3((at % SIDE) as f64 / 16.0 - 0.5, -0.25, (at / SIDE) as f64 / 16.0))
        .collect()
}

fn floor_text(between: &str) -> String {
    floor()
        .iter()
        .map(|at| at.to_array().map(|part| format!("{part:.4}")).join(between) + "\n")
        .collect()
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Cloud {
    as_it_is(name, bytes.as_ref()).scan.unwrap().cloud.clone()
}

#[track_caller]
fn assert_floor(cloud: &Cloud) {
    assert_eq!(cloud.points.len(), COUNT);
    for (read, written) in cloud.points.iter().zip(floor()) {
        assert!(read.distance(written) < 0.002, "{read} is not {written}");
    }
}

fn f_dc() -> [f32; 3] {
    [0, 1, 2].map(|part| (f32::from(COLOUR[part]) / 255.0 - 0.5) / 0.282_094_8)
}

fn trained_ply() -> Vec<u8> {
    let names = "x y z nx f_dc_0 f_dc_1 f_dc_2 f_rest_0 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3";
    let properties =
        String::from_iter(names.split(' ').map(|name| format!("property float {name}\n")));
    let mut file = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n{properties}end_header\n"
    )
    .into_bytes();
    let ([x, y, z, w], logit) = (TURN.map(|part| 3.0 * part), (230.0_f32 / 25.0).ln());
    for at in floor() {
        let values = [
            &at.as_vec3().to_array()[..],
            &[0.0],
            &f_dc(),
            &[9.0, logit],
            &SIGMA.ln().to_array(),
            &[w, x, y, z],
        ];
        file.extend(bytemuck::cast_slice(&values.concat()));
    }
    file
}

fn compressed_ply() -> Vec<u8> {
    let ends = ["min_", "max_", "min_scale_", "max_scale_"];
    let ranges = String::from_iter(
        ends.iter()
            .flat_map(|end| ["x", "y", "z"].map(|axis| format!("property float {end}{axis}\n"))),
    );
    let words = ["position", "rotation", "scale", "color"]
        .map(|name| format!("property uint packed_{name}\n"))
        .concat();
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement chunk 2\n{ranges}element vertex {COUNT}\n{words}end_header\n"
    );
    let chunk = [Vec3::new(-0.5, -0.25, 0.0), Vec3::splat(1.5), Vec3::splat(-6.0), Vec3::ZERO];
    let mut file = [header.as_bytes(), bytemuck::cast_slice(&[chunk; 2])].concat();
    let pack = |share: Vec3| {
        (share * Vec3::new(2047.0, 1023.0, 2047.0))
            .round()
            .as_uvec3()
            .dot([1 << 21, 1 << 11, 1].into())
    };
    let turn = ((Vec3::from_slice(&TURN) / SQRT_2 + 0.5) * 1023.0)
        .round()
        .as_uvec3()
        .dot([1 << 20, 1 << 10, 1].into());
    for at in floor() {
        let position = pack((at.as_vec3() - chunk[0]) / (chunk[1] - chunk[0]));
        file.extend(bytemuck::cast_slice(&[
            position,
            turn,
            pack(SIGMA.ln() / 6.0 + 1.0),
            u32::from_be_bytes(COLOUR),
        ]));
    }
    file
}

fn spz(version: u32) -> Vec<u8> {
    let place = |part: f64| match version {
        1 => half::f16::from_f64(part).to_le_bytes().to_vec(),
        _ => ((part * 4096.0) as i32).to_le_bytes()[..3].to_vec(),
    };
    let ten_bits = |part: f32| {
        u32::from(part < 0.0) << 9 | (part.abs() / FRAC_1_SQRT_2 * 511.0).round() as u32
    };
    let turn = match version {
        ..3 => TURN[..3].iter().map(|part| ((part + 1.0) * 127.5).round() as u8).collect(),
        _ => TURN[..3]
            .iter()
            .fold(3, |word, &part| word << 10 | ten_bits(part))
            .to_le_bytes()
            .to_vec(),
    };
    let arrays = [
        floor().iter().flat_map(|at| at.to_array().map(place).concat()).collect(),
        vec![COLOUR[3]; COUNT],
        f_dc().map(|part| ((part * 0.15 + 0.5) * 255.0).round() as u8).repeat(COUNT),
        SIGMA.to_array().map(|part| ((part.ln() + 10.0) * 16.0).round() as u8).repeat(COUNT),
        turn.repeat(COUNT),
    ];
    let header =
        [*b"NGSP", version.to_le_bytes(), (COUNT as u32).to_le_bytes(), [0, 12, 0, 5]].concat();
    if version < 4 {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&[header, arrays.concat()].concat()).unwrap();
        return gzip.finish().unwrap();
    }
    // A zstd frame of one raw block.
    let frame = |array: &Vec<u8>| {
        let block = ((array.len() as u32) << 3 | 1).to_le_bytes();
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x50][..], &block[..3], array].concat()
    };
    let table = arrays.each_ref().map(|array| [frame(array).len() as u64, array.len() as u64]);
    [
        &header[..],
        bytemuck::cast_slice(&[32_u32, 0, 0, 0]),
        bytemuck::cast_slice(&table),
        &arrays.each_ref().map(frame).concat(),
    ]
    .concat()
}

fn sog_files() -> Vec<(&'static str, Vec<u8>)> {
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
    let meta = json!({
        "version": 2, "count": COUNT,
        "means": { "mins": [-1, -1, -1], "maxs": [1, 1, 1], "files": ["l.webp", "u.webp"] },
        "scales": { "codebook": SIGMA.ln().to_array(), "files": ["scales.webp"] },
        "quats": { "files": ["quats.webp"] },
        "sh0": { "codebook": f_dc(), "files": ["sh0.webp"] },
    });
    vec![
        ("meta.json", meta.to_string().into()),
        ("l.webp", picture(&|at| mean(at, 0))),
        ("u.webp", picture(&|at| mean(at, 1))),
        ("scales.webp", picture(&|_| [0, 1, 2, 255])),
        ("quats.webp", picture(&|_| [x, y, z, 252])),
        ("sh0.webp", picture(&|_| [0, 1, 2, COLOUR[3]])),
    ]
}

fn sog() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in sog_files() {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn splat_files() -> Vec<(&'static str, Vec<u8>)> {
    let turn = Quat::from_array(TURN).as_dquat();
    let plain = floor().into_iter().flat_map(|at| splat_record(at, SIGMA.as_dvec3(), turn, COLOUR));
    let files = [
        ("a.splat", plain.collect()),
        ("a.ply", trained_ply()),
        ("a.ply", compressed_ply()),
        ("a.sog", sog()),
    ];
    files.into_iter().chain((1..=4).map(|version| ("a.spz", spz(version)))).collect()
}

#[test]
fn every_format_of_splats_gives_the_same_splats() {
    for (name, bytes) in splat_files() {
        let cloud = read(name, bytes);
        assert_floor(&cloud);
        let (splat, colour) = (cloud.splats[COUNT - 1], cloud.colours[COUNT - 1]);
        assert!((splat.sigma / SIGMA - 1.0).abs().max_element() < 0.04, "{name}: {splat:?}");
        assert!(
            Quat::from_array(splat.turn).dot(Quat::from_array(TURN)).abs() > 0.9995,
            "{name}: {splat:?}"
        );
        assert!(
            colour.iter().zip(COLOUR).all(|(read, written)| read.abs_diff(written) < 3),
            "{name}: {colour:?}"
        );
    }
}

#[test]
fn a_streamed_sog_gives_the_finest_level_that_suits_the_machine() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("1_0")).unwrap();
    for (name, bytes) in sog_files() {
        std::fs::write(folder.path().join("1_0").join(name), bytes).unwrap();
    }
    let lods = json!({ "0": { "file": 0, "count": 90_000_000 }, "1": { "file": 1, "count": COUNT }, "2": { "file": 2, "count": 9 } });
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

fn pcd(coding: &str) -> Vec<u8> {
    // The last ray met nothing.
    let rows = floor().into_iter().chain([DVec3::NAN]).zip(0..);
    let rows = Vec::from_iter(
        rows.map(|(at, number)| at.as_vec3().extend(f32::from_bits(0xcc_6600 + number % 2))),
    );
    let body: Vec<u8> = match coding {
        "ascii" => String::from_iter(
            rows.iter().map(|row| format!("{} {} {} {:e}\n", row.x, row.y, row.z, row.w)),
        )
        .into(),
        "binary" => bytemuck::cast_slice(&rows).into(),
        _ => {
            let fields = Vec::from_iter(
                (0..4).flat_map(|field| rows.iter().flat_map(move |row| row[field].to_le_bytes())),
            );
            let runs = Vec::from_iter(
                fields.chunks(32).flat_map(|run| [&[run.len() as u8 - 1], run].concat()),
            );
            [bytemuck::cast_slice(&[runs.len() as u32, fields.len() as u32]), &runs[..]].concat()
        }
    };
    let header = format!(
        "# .PCD v0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH {0}\nHEIGHT 1\nPOINTS {0}\nDATA {coding}\n",
        rows.len()
    );
    [header.into_bytes(), body].concat()
}

/// In point format 2, or in format 6, which is packed in layers.
fn laz(format: u8) -> Vec<u8> {
    let las = as_las(&floor(), [1, 2, 3]);
    let length = if format == 2 { 26 } else { 30 };
    let records = las[227..].chunks(26).flat_map(|record| match format {
        2 => record.to_vec(),
        _ => [&record[..14], &[0; 16]].concat(),
    });
    let items = laz::LazItemRecordBuilder::default_for_point_format_id(format, 0).unwrap();
    let (coding, mut record) = (laz::LazVlr::from_laz_items(items), Vec::new());
    coding.write_to(&mut record).unwrap();
    let mut file = [
        &las[..227],
        &[0; 2],
        b"laszip encoded\0\0",
        &[0xbc, 0x56, record.len() as u8],
        &[0; 33],
        &record,
    ]
    .concat();
    let first_point = file.len() as u32;
    file[96..100].copy_from_slice(&first_point.to_le_bytes());
    (file[100], file[104], file[105]) = (1, 0x80 + format, length);
    let mut file = Cursor::new(file);
    file.set_position(first_point.into());
    laz::compress_buffer(&mut file, &Vec::from_iter(records), coding).unwrap();
    file.into_inner()
}

/// Two scans, the second in a pose of its own.
fn e57() -> Vec<u8> {
    use e57::{Quaternion, Record, RecordValue, Transform, Translation};
    let mut file = Cursor::new(Vec::new());
    let mut writer = e57::E57Writer::new(&mut file, "file").unwrap();
    for (points, angle) in floor().chunks(COUNT / 2).zip([0.0, 1.0]) {
        let fields =
            vec![Record::CARTESIAN_X_F64, Record::CARTESIAN_Y_F64, Record::CARTESIAN_Z_F64];
        let (mut scan, turn) =
            (writer.add_pointcloud("scan", fields).unwrap(), DQuat::from_rotation_z(angle));
        let rotation = Quaternion { w: turn.w, x: 0.0, y: 0.0, z: turn.z };
        scan.set_transform(Some(Transform {
            rotation,
            translation: Translation { x: angle, y: 0.0, z: 0.0 },
        }));
        for &at in points {
            let own = turn.inverse() * (at - DVec3::X * angle);
            scan.add_point(own.to_array().map(RecordValue::Double).into()).unwrap();
        }
        scan.finalize().unwrap();
    }
    writer.finalize().unwrap();
    drop(writer);
    file.into_inner()
}

fn point_files() -> Vec<(&'static str, Vec<u8>)> {
    let files = [
        ("a.ply", as_ply(&floor())),
        ("a.las", as_las(&floor(), [1, 2, 3])),
        ("a.laz", laz(2)),
        ("a.laz", laz(6)),
        ("a.e57", e57()),
    ];
    files
        .into_iter()
        .chain(["ascii", "binary", "binary_compressed"].map(|coding| ("a.pcd", pcd(coding))))
        .collect()
}

#[test]
fn every_format_of_points_gives_the_same_points() {
    for (name, bytes) in point_files() {
        let cloud = read(name, bytes);
        assert_floor(&cloud);
        assert!(
            name != "a.pcd" || (cloud.count, cloud.colours[1]) == (COUNT + 1, [204, 102, 1, 255])
        );
    }
}

#[test]
fn text_is_read_as_people_save_it() {
    let each_line = |text: String, change: &dyn Fn(usize, &str) -> String| {
        String::from_iter(text.lines().enumerate().map(|(at, line)| change(at, line) + "\r\n"))
    };
    let plain = [
        floor_text(","),
        floor_text(", "),
        floor_text("\t").replace('.', ","),
        floor_text(" ").replace('.', ","),
        format!("\u{feff}sep=;\nX;Y;Z\n{};;\n", floor_text(";").replace('.', ",")),
        format!("# Site 4, 2021 05 06\n//X,Y,Z\n\n{}", floor_text(",")),
        each_line(floor_text("\",\""), &|_, line| format!("\"{line}\"")),
        each_line(
            floor_text(",").replace('.', "·").replace(',', "\",\"").replace('·', ","),
            &|_, line| format!("\"{line}\""),
        ),
        each_line(floor_text(" "), &|_, line| format!("  {line} 0 1 0")),
        each_line(floor_text(","), &|at, line| format!("{},{line},kerb", at + 1)),
        "time,x (m),y (m),z (m)\n".to_owned()
            + &each_line(floor_text(","), &|_, line| format!("7.5,{line}")),
        "note,label,x,y,z\n".to_owned()
            + &each_line(floor_text(","), &|_, line| format!(",north wall,{line}")),
    ];
    for text in plain {
        println!("{}", &text[..60]);
        let level = as_it_is("a.xyz", text.as_bytes());
        assert!(!level.warnings.concat().contains("line"), "{:?}", level.warnings);
        assert_floor(&level.scan.unwrap().cloud);
    }
    for bytes in as_people_save(&String::from_utf8(pcd("ascii")).unwrap()) {
        assert_floor(&read("a.pcd", bytes));
    }
    let pts = each_line(floor_text(" "), &|at, line| {
        format!("{}{line} -900 {} 102 51", if at % 200 == 0 { "200\n" } else { "" }, at % 7)
    });
    let cloud = read("a.pts", &pts);
    assert_floor(&cloud);
    assert_eq!(cloud.colours[3], [3, 102, 51, 255]);
    assert!(refusal("a.pts", &pts[..pts.len() * 3 / 4]).contains("cut short"));
    let slip = as_it_is("a.xyz", (floor_text(" ") + "1 2 three\n").as_bytes());
    assert!(slip.warnings[0].starts_with("line 401: expected a number, found `three`"));
    assert!(refusal("a.xyz", "Dear Sir,\nplease find attached").contains("three numbers"));
    assert!(refusal("a.xyz", "1 2 3\n".repeat(99)).contains("no surface"));
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    parse(name, bytes).err().expect(name).to_string()
}

#[test]
fn a_cut_file_is_refused_and_a_corrupt_one_never_panics() {
    let mut random = fastrand::Rng::with_seed(23);
    for (name, bytes) in splat_files().into_iter().chain(point_files()) {
        let cause = refusal(name, &bytes[..(bytes.len() * 2 / 3) | 1]);
        assert!(cause.contains("cut short") || cause.contains("too few"), "{name}: {cause}");
        for round in 0..40 {
            let mut corrupt = bytes.clone();
            let within = if round % 2 == 0 { bytes.len() } else { bytes.len().min(300) };
            (0..3).for_each(|_| corrupt[random.usize(..within)] = random.u8(..));
            assert!(
                parse(name, corrupt)
                    .map_or_else(|fault| !fault.cause.is_empty(), |level| level.scan.is_some())
            );
        }
    }
}

#[test]
fn a_count_is_checked_before_memory_is_taken() {
    let (mut las, mut spz) = (laz(2), spz(4));
    las[107..111].fill(0xff);
    spz[8..12].fill(0xff);
    let ply = "ply\nformat ascii 1.0\nelement vertex 9000000000\nproperty float x\nend_header\n";
    let pcd = "FIELDS x y z\nPOINTS 9000000000\nDATA binary_compressed\n";
    let files = [
        ("a.laz", las),
        ("a.spz", spz),
        ("a.ply", ply.into()),
        ("a.pcd", pcd.into()),
        ("a.pts", "9000000000\n1 2 3\n".into()),
    ];
    for (name, bytes) in files {
        assert!(refusal(name, bytes).contains("the limit is"), "{name}");
    }
}

#[test]
fn a_decoder_is_not_given_what_would_make_it_take_more_than_the_points_need() {
    let [mut vast_chunk, mut vast_layer] = [laz(2), laz(6)];
    // The record that describes the packing follows the header, and has the chunks' size at 12.
    vast_chunk[227 + 54 + 12..][..4].copy_from_slice(&30_000_000_u32.to_le_bytes());
    assert_floor(&read("a.laz", vast_chunk));
    // The table's place, the first point and a count come before the first layer's length.
    let first_point = usize::from(u16::from_le_bytes([vast_layer[96], vast_layer[97]]));
    vast_layer[first_point + 8 + 30 + 4..][..4].fill(0xff);
    assert!(refusal("a.laz", vast_layer).contains("a chunk claims more"));

    // Each page of an E57 is 1,020 bytes and their checksum.
    let file = e57();
    let mut plain = Vec::from_iter(file.chunks(1024).flat_map(|page| &page[..1020]).copied());
    let place = |at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize;
    let start = place(24) - place(24) / 1024 * 4;
    let xml = String::from_utf8(plain.split_off(start)[..place(32)].to_vec()).unwrap();
    let xml = xml.replace(r#"type="Float""#, r#"type="Integer" minimum="1" maximum="1""#);
    let xml = xml.replace("<pose", "<unused").replace("</pose", "</unused");
    let xml = xml.replace("<cartesianBounds", "<unused").replace("</cartesianBounds", "</unused");
    plain.extend(xml.bytes());
    plain.resize(plain.len().next_multiple_of(1020), 0);
    let length = plain.len() / 1020 * 1024;
    plain[16..24].copy_from_slice(&(length as u64).to_le_bytes());
    plain[32..40].copy_from_slice(&(xml.len() as u64).to_le_bytes());
    let pages = plain.chunks(1020).flat_map(|page| [page, &crc32c(page).to_be_bytes()].concat());
    assert!(refusal("a.e57", Vec::from_iter(pages)).contains("3 of a scan's 3 fields"));
}

fn crc32c(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78);
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}
