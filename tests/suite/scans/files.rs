//! Every format of scan, written by its specification, and each as it goes wrong.

mod gltf;
mod sog;
mod systems;
mod tables;

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::io::{Cursor, Write};

use glam::{DQuat, DVec3, Quat, Vec3, dvec3};
use zwalk::internals::{Cloud, Level, Up};

use super::as_it_is;
use crate::bad_input::as_people_save;
use crate::support::parse;
use crate::support::scanner::{as_las, as_ply, splat_record};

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

/// The cloud in its file's own axes.
fn unturned(level: &Level) -> Cloud {
    let mut cloud = level.scan.as_ref().unwrap().cloud.clone();
    cloud.transform(DVec3::ZERO, level.axes().transpose(), 1.0);
    cloud
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Cloud {
    unturned(&as_it_is(name, bytes.as_ref()))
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

fn trained_ply(opacity_name: &str, opacity: f32) -> Vec<u8> {
    let names = format!(
        "x y z nx f_dc_0 f_dc_1 f_dc_2 f_rest_0 {opacity_name} scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
    );
    let properties =
        String::from_iter(names.split(' ').map(|name| format!("property float {name}\n")));
    let mut file = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n{properties}end_header\n"
    )
    .into_bytes();
    let [x, y, z, w] = TURN.map(|part| 3.0 * part);
    for at in floor() {
        let values = [
            &at.as_vec3().to_array()[..],
            &[0.0],
            &f_dc(),
            &[9.0, opacity],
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

fn splat_files() -> Vec<(&'static str, Vec<u8>)> {
    let turn = Quat::from_array(TURN).as_dquat();
    let plain = floor().into_iter().flat_map(|at| splat_record(at, SIGMA.as_dvec3(), turn, COLOUR));
    let files = [
        ("a.splat", plain.collect()),
        ("a.ply", trained_ply("opacity", (230.0_f32 / 25.0).ln())),
        ("a.ply", compressed_ply()),
        ("a.ply", trained_ply("opacity_linear", 230.0 / 255.0)),
        ("a.sog", sog::zipped(sog::files(2))),
        ("a.sog", sog::zipped(sog::files(3))),
    ];
    files.into_iter().chain((1..=4).map(|version| ("a.spz", spz(version)))).collect()
}

#[test]
fn every_format_of_splats_gives_the_same_splats() {
    for (name, bytes) in splat_files().into_iter().chain(gltf::splat_files()) {
        let cloud = read(name, bytes);
        assert_eq!((cloud.unit, cloud.up), (None, None));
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
    laz_in_chunks(format, 50_000)
}

fn laz_in_chunks(format: u8, size: u32) -> Vec<u8> {
    let las = as_las(&floor(), [1, 2, 3]);
    let length = if format == 2 { 26 } else { 30 };
    let records = las[227..].chunks(26).flat_map(|record| match format {
        2 => record.to_vec(),
        _ => [&record[..14], &[0; 16]].concat(),
    });
    let items = laz::LazItemRecordBuilder::default_for_point_format_id(format, 0).unwrap();
    let (coding, mut record) =
        (laz::LazVlrBuilder::new(items).with_fixed_chunk_size(size).build(), Vec::new());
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

/// Two scans, the second in a pose of its own. Each ends with this many rays that met nothing.
fn e57(no_returns: usize) -> Vec<u8> {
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
        let own = points.iter().map(|&at| turn.inverse() * (at - DVec3::X * angle));
        for own in own.chain(vec![DVec3::ZERO; no_returns]) {
            scan.add_point(own.to_array().map(RecordValue::Double).into()).unwrap();
        }
        scan.finalize().unwrap();
    }
    writer.finalize().unwrap();
    drop(writer);
    file.into_inner()
}

/// Like `e57`. The second scan is turned by a right angle, and only it has colours.
fn ptx(no_returns: usize) -> String {
    let (floor, rays) = (floor(), COUNT / 2 + no_returns);
    let (first, second) = floor.split_at(COUNT / 2);
    let first = first.iter().map(|at| format!("{} {} {} 0.5\n", at.x, at.y, at.z));
    let second =
        second.iter().map(|at| format!("{} {} {} 0.5 204 102 51\n", at.y, 7.0 - at.x, at.z));
    let scan = |origin: &str, axes: &str, lines: String| {
        let (matrix, lost) = (axes.replace('\n', " 0\n"), "0 0 0 0.5\n".repeat(no_returns));
        format!("1\n{rays}\n{origin}\n{axes}{matrix}{origin} 1\n{lines}{lost}")
    };
    scan("0 0 0", "1 0 0\n0 1 0\n0 0 1\n", first.collect())
        + &scan("7 0 0", "0 1 0\n-1 0 0\n0 0 1\n", second.collect())
}

fn point_files() -> Vec<(&'static str, Vec<u8>)> {
    let files = [
        ("a.ply", as_ply(&floor())),
        ("a.las", as_las(&floor(), [1, 2, 3])),
        ("a.laz", laz(2)),
        ("a.laz", laz(6)),
        ("a.e57", e57(0)),
        ("a.ptx", ptx(0).into()),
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
fn an_e57_and_a_ptx_are_metres_with_z_up() {
    for (name, bytes) in point_files() {
        let (cloud, is_stated) = (read(name, bytes), ["a.e57", "a.ptx"].contains(&name));
        assert_eq!(cloud.unit.zip(cloud.up), is_stated.then_some((1.0, Up::Z)), "{name}");
    }
    let colours = read("a.ptx", ptx(0)).colours;
    assert_eq!([colours[0], colours[COUNT - 1]], [[180, 180, 180, 255], [204, 102, 51, 255]]);
    for bytes in as_people_save(&ptx(0).replace('.', ",")) {
        assert_floor(&read("a.ptx", bytes));
    }
    assert!(
        refusal("a.ptx", ptx(0).replacen("0 1 0 0", "0 1 0", 1)).starts_with("line 8: expected 4")
    );
}

#[test]
fn rays_that_met_nothing_are_no_points() {
    let points = [floor(), vec![DVec3::ZERO; 900]].concat();
    let text = floor_text(" ") + &"0 0 -0.0\n".repeat(900);
    let files = [
        ("a.e57", e57(450)),
        ("a.ptx", ptx(450).into()),
        ("a.ply", as_ply(&points)),
        ("a.las", as_las(&points, [1, 2, 3])),
        ("a.pcd", format!("FIELDS x y z\nPOINTS 1300\nDATA ascii\n{text}").into()),
        ("a.xyz", text.into()),
    ];
    for (name, bytes) in files {
        let cloud = read(name, bytes);
        assert_floor(&cloud);
        assert_eq!(cloud.count, 1300, "{name}");
    }
    assert_eq!(read("a.xyz", floor_text(" ") + "0 0 0\n").points[COUNT], DVec3::ZERO);
}

#[test]
fn what_other_readers_forgive_is_forgiven() {
    let padded = "FIELDS x _ y z\nCOUNT 1 0 1 1\nPOINTS 400\nDATA ascii\n";
    assert_floor(&read("a.pcd", padded.to_owned() + &floor_text(" ")));
    for format in [2, 6] {
        let mut file = laz_in_chunks(format, 150);
        let first_point = usize::from(u16::from_le_bytes([file[96], file[97]]));
        file.truncate(u64::from_le_bytes(*file[first_point..].first_chunk().unwrap()) as usize);
        file[first_point..][..8].fill(0xff);
        assert_floor(&read("a.laz", file));
    }
    let empty_scan = r#"<vectorChild type="Structure"><points type="CompressedVector" fileOffset="0"
        recordCount="0"><prototype type="Structure"><cartesianX type="Float"/></prototype></points>
        </vectorChild></data3D>"#;
    assert_floor(&read("a.e57", e57_with(|xml| xml.replace("</data3D>", empty_scan))));
}

#[test]
fn a_plys_colours_are_bytes_16_bits_or_fractions_in_any_type() {
    let types = [
        ("uchar", 255),
        ("ushort", 255),
        ("ushort", 65535),
        ("int", 65535),
        ("float", 1),
        ("float", 255),
    ];
    for (scalar, full) in types {
        let colour = ["red", "green", "blue"].map(|part| format!("property {scalar} {part}\n"));
        let rows = floor_text(" ").replacen('\n', " 1 0 1;", 1);
        let rows = rows.replace('\n', &format!(" {full} 0 {}\n", f64::from(full) * 0.2));
        let file = |faces: &str| {
            format!(
                "ply\nformat ascii 1.0\nelement vertex {COUNT}\nproperty float x\nproperty float y\n\
                 property float z\n{}{faces}end_header\n{}3 1 2 22\n",
                colour.concat(),
                rows.replace(';', "\n")
            )
        };
        let colours = read("a.ply", file("")).colours;
        assert_eq!((colours[1], colours[0][0] < 2), ([255, 0, 51, 255], full > 1), "{scalar}");
        let mesh = file("element face 1\nproperty list uchar int vertex_indices\n");
        let mesh = as_it_is("a.ply", mesh.as_bytes());
        assert_eq!(mesh.still().get(0).attributes[0].colour, [255, 0, 51, 255], "{scalar}");
        assert!(mesh.warnings[0].contains("points that are in no face"));
    }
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

    let constant = e57_with(|xml| {
        let xml = xml.replace(r#"type="Float""#, r#"type="Integer" minimum="1" maximum="1""#);
        let xml = xml.replace("<pose", "<unused").replace("</pose", "</unused");
        xml.replace("<cartesianBounds", "<unused").replace("</cartesianBounds", "</unused")
    });
    assert!(refusal("a.e57", constant).contains("3 of a scan's 3 fields"));
}

fn e57_with(change: impl Fn(String) -> String) -> Vec<u8> {
    // Each page of an E57 is 1,020 bytes and their checksum.
    let file = e57(0);
    let mut plain = Vec::from_iter(file.chunks(1024).flat_map(|page| &page[..1020]).copied());
    let place = |at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize;
    let start = place(24) - place(24) / 1024 * 4;
    let xml = String::from_utf8(plain.split_off(start)[..place(32)].to_vec()).unwrap();
    let xml = change(xml);
    plain.extend(xml.bytes());
    plain.resize(plain.len().next_multiple_of(1020), 0);
    let length = plain.len() / 1020 * 1024;
    plain[16..24].copy_from_slice(&(length as u64).to_le_bytes());
    plain[32..40].copy_from_slice(&(xml.len() as u64).to_le_bytes());
    let pages = plain.chunks(1020).flat_map(|page| [page, &crc32c(page).to_be_bytes()].concat());
    pages.collect()
}

fn crc32c(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78);
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}
