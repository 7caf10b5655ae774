//! Coordinate systems, as a LAS file and a table's heading state them.

use glam::{DMat3, DVec3, dvec3};
use zwalk::internals::{Level, Up};

use super::{as_it_is, floor, unturned};
use crate::support::scanner::as_las;

const US_FOOT: f64 = 1200.0 / 3937.0;
const NORTH_CAROLINA: &str = r#"PROJCS["NAD83 / North Carolina (ftUS)",GEOGCS["NAD83",
    UNIT["degree",0.0174532925199433]],PROJECTION["Lambert"],UNIT["Foot_US",0.3048006096012192]]"#;
const UTM: &str = r#"PROJCRS["UTM [17N]",BASEGEOGCRS["NAD83",ELLIPSOID["GRS",6378137,298.3,
    LENGTHUNIT["foot",0.3048]]],CS[Cartesian,2],AXIS["(E)",east,LENGTHUNIT["metre",1]]]"#;

enum Stated<'a> {
    /// GeoTIFF keys and their values.
    Keys(&'a [(u16, u16)]),
    Text(&'a str),
    /// Well-known text in a record after the points.
    LateText(&'a str),
}

/// A slope, in metres east, north and up.
fn slope() -> Vec<DVec3> {
    floor().into_iter().map(|at| dvec3(at.x, at.z, at.x / 2.0)).collect()
}

/// A LAS 1.4 of the slope, with each point moved into the file's system by `coded`.
fn las(stated: &Stated, coded: impl Fn(DVec3) -> DVec3) -> Level {
    const FINER: f64 = 1e6;
    let points = Vec::from_iter(slope().into_iter().map(coded));
    let steps = Vec::from_iter(points.iter().map(|&at| (at - points[0]) * FINER / 4.0));
    let mut file = as_las(&steps, [1, 2, 3]);
    let records = file.split_off(227);
    file.resize(375, 0);
    let (number, body) = match *stated {
        Stated::Keys(keys) => {
            let entries = keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]);
            let words = [1, 1, 0, keys.len() as u16].into_iter().chain(entries);
            (34735_u16, words.flat_map(u16::to_le_bytes).collect())
        }
        Stated::Text(text) | Stated::LateText(text) => (2112, format!("{text}\0").into_bytes()),
    };
    let is_late = matches!(stated, Stated::LateText(_));
    let length = &body.len().to_le_bytes()[..if is_late { 8 } else { 2 }];
    let record = [&b"\0\0LASF_Projection\0"[..], &number.to_le_bytes(), length, &[0; 32], &body];
    let [before, after] =
        if is_late { [vec![], record.concat()] } else { [record.concat(), vec![]] };
    let first_point = file.len() + before.len();
    let fields: [(usize, &[u8]); 6] = [
        (25, &[4]),
        (94, &375_u16.to_le_bytes()),
        (96, &(first_point as u32).to_le_bytes()),
        (131, bytemuck::cast_slice(&[0.004 / FINER; 3])),
        (155, bytemuck::bytes_of(&points[0])),
        (235, &(first_point + records.len()).to_le_bytes()),
    ];
    fields.iter().for_each(|&(at, bytes)| file[at..at + bytes.len()].copy_from_slice(bytes));
    as_it_is("a.las", &[file, before, records, after].concat())
}

#[track_caller]
fn assert_slope(level: &Level, unit: f64) {
    let (cloud, slope) = (unturned(level), slope());
    assert!((cloud.unit.unwrap() - unit).abs() < 1e-7, "{:?} is not {unit}", cloud.unit);
    assert_eq!((cloud.up, level.suggested.scale), (Some(Up::Z), cloud.unit.unwrap()));
    for (read, written) in cloud.points.iter().zip(&slope) {
        let (read, written) = (read - cloud.points[0], written - slope[0]);
        assert!(read.distance(written) < 0.003, "{read} is not {written}");
    }
}

/// At 60° north, a degree is 55,800 m from west to east and 111,412 m from south to north.
fn in_degrees(at: DVec3, longitude: f64) -> DVec3 {
    let longitude = (longitude + at.x / 55_800.0 + 180.0) % 360.0 - 180.0;
    dvec3(longitude, 60.0 + at.y / 111_412.0, at.z + 20.0)
}

#[test]
fn a_las_states_its_unit_and_may_have_its_heights_in_another() {
    use Stated::{Keys, LateText, Text};
    let compound =
        format!(r#"COMPOUNDCRS["a",{UTM},VERTCRS["b",AXIS["h",up,LENGTHUNIT["x",0.3048]]]]"#);
    let esri = format!(r#"{NORTH_CAROLINA},VERTCS["NAVD_1988",UNIT["Meter",1.0]]"#);
    let cases = [
        (Keys(&[(1024, 1), (2048, 4269), (3072, 32767), (3076, 9002)]), 0.3048, 0.3048),
        (Keys(&[(3072, 2264)]), US_FOOT, US_FOOT),
        (Keys(&[(3072, 6557), (4096, 5703)]), 0.3048, 1.0),
        (Keys(&[(3072, 26995), (3076, 9003)]), US_FOOT, US_FOOT),
        (Keys(&[(3072, 26917), (4099, 9003)]), 1.0, US_FOOT),
        (Keys(&[(3072, 26917), (4096, 6360)]), 1.0, US_FOOT),
        (Text(NORTH_CAROLINA), US_FOOT, US_FOOT),
        (LateText(NORTH_CAROLINA), US_FOOT, US_FOOT),
        (Text(&esri), US_FOOT, 1.0),
        (Text(UTM), 1.0, 1.0),
        (Text(&compound), 1.0, 0.3048),
        // These coordinates are not on the Earth's surface, so the system's name is wrong.
        (Keys(&[(1024, 3), (2048, 4326)]), 1.0, 1.0),
    ];
    for (stated, unit, height_unit) in cases {
        let coded = |at: DVec3| at / dvec3(unit, unit, height_unit) + dvec3(6e5, 4.9e6, 300.0);
        assert_slope(&las(&stated, coded), unit);
    }
}

#[test]
fn degrees_mercator_and_geocentric_metres_become_a_level_place() {
    use Stated::{Keys, Text};
    let degrees =
        [Keys(&[(1024, 2)]), Keys(&[(2048, 4269)]), Text(r#"GEOGCS["a",UNIT["degree",0.017]]"#)];
    for stated in degrees {
        assert_slope(&las(&stated, |at| in_degrees(at, 10.0)), 1.0);
    }
    let web = r#"PROJCS["WGS_1984_Web_Mercator_Auxiliary_Sphere",UNIT["Meter",1.0]]"#;
    for stated in [Keys(&[(3072, 3857), (3076, 9001)]), Text(web)] {
        assert_slope(
            &las(&stated, |at| at * dvec3(2.0, 2.0, 1.0) + dvec3(1e6, 8_399_737.9, 0.0)),
            0.5,
        );
    }
    // This is 60° north and 90° east.
    let (place, up) = (dvec3(0.0, 3_197_104.6, 5_500_477.1), dvec3(0.0, 0.5, 0.75_f64.sqrt()));
    let axes = DMat3::from_cols(DVec3::NEG_X, up.cross(DVec3::NEG_X), up);
    for stated in [Keys(&[(2048, 4978)]), Text(r#"GEODCRS["WGS 84",CS[Cartesian,3]]"#)] {
        assert_slope(&las(&stated, |at| place + axes * at), 1.0);
    }
}

#[test]
fn a_system_that_is_unknown_or_impossible_states_no_unit() {
    let stated = |stated: Stated| {
        let level = las(&stated, |at| at + 5000.0);
        let cloud = unturned(&level);
        (cloud.unit, cloud.up, level.warnings.concat().contains("no place on Earth"))
    };
    assert_eq!(stated(Stated::Keys(&[])), (None, None, false));
    assert_eq!(stated(Stated::Text(&"A[".repeat(20_000))), (None, None, false));
    assert_eq!(stated(Stated::Keys(&[(2048, 4269), (3072, 1234)])), (None, Some(Up::Z), false));
    assert_eq!(stated(Stated::Keys(&[(2048, 4326)])), (None, Some(Up::Z), true));
}

#[test]
fn a_tables_latitude_and_longitude_are_degrees() {
    for (heading, longitude, height_unit) in [
        ("lat,lon,alt", 180.0, 1.0),
        ("Latitude,Longitude,Elevation (ft)", 10.0, 0.3048),
        ("", 120.0, 1.0),
    ] {
        let rows = slope().into_iter().map(|at| in_degrees(at, longitude));
        let rows = rows.map(|at| format!("\n{:.9},{:.9},{:.4}", at.y, at.x, at.z / height_unit));
        let level = as_it_is("a.csv", (heading.to_owned() + &String::from_iter(rows)).as_bytes());
        assert_slope(&level, 1.0);
        assert_eq!(level.warnings.concat().contains("read as lat,lon,z"), heading.is_empty());
    }
}
