//! Clouds as tables of text, and how their columns are told.

use glam::DVec3;
use zwalk::internals::{Options, Route, Up};

use super::{as_it_is, assert_floor, floor, floor_text, pcd, read, refusal};
use crate::bad_input::as_people_save;
use crate::commands::command;
use crate::support::{Opens, unguessed};

fn each_line(text: String, change: &dyn Fn(usize, &str) -> String) -> String {
    String::from_iter(text.lines().enumerate().map(|(at, line)| change(at, line) + "\r\n"))
}

/// The floor, with each point written as `row`. In it `{x}`, `{y}` and `{z}` stand for the position,
/// `{n}` for the point's number, and `{d}` for a digit that varies.
fn table(heading: &str, row: &str) -> String {
    let line = |(at, point): (usize, &DVec3)| {
        let [x, y, z] = point.to_array().map(|part| format!("{part:.4}"));
        let row = row.replace("{x}", &x).replace("{y}", &y).replace("{z}", &z);
        row.replace("{n}", &(at + at / 9 + 1).to_string()).replace("{d}", &(at % 7).to_string())
            + "\n"
    };
    heading.to_owned() + &String::from_iter(floor().iter().enumerate().map(line))
}

#[test]
fn text_is_read_as_people_save_it() {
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
    let slip = as_it_is("a.csv", (floor_text(",") + "#1,2,3\n#N/A,2,3\n").as_bytes());
    assert!(slip.warnings[0].starts_with("line 402: expected a number, found `#N/A`"));
    assert!(refusal("a.xyz", "Dear Sir,\nplease find attached").contains("three numbers"));
    assert!(refusal("a.xyz", "1 2 3\n".repeat(99)).contains("no surface"));
}

#[test]
fn a_heading_decides_the_columns_and_else_the_values_do() {
    let cases = [
        ("N°,X,Y,Z\n", "{n},{x},{y},{z}", "_,x,y,z"),
        ("N,H,E,X,Y,Z\n", "{d},{d},{d},{x},{y},{z}", "_,_,_,x,y,z"),
        ("n_x,n_y,n_z,x,y,z\n", "0,0,1,{x},{y},{z}", "_,_,_,x,y,z"),
        ("Height,PosZ,PosY,PosX\n", "{d},{z},{y},{x}", "_,z,y,x"),
        ("Punkt;Hochwert;Rechtswert;Höhe\n", "{n};{y};{x};{z}", "_,y,x,z"),
        ("Name , X , Y , Z\n", "\"Wall, north {n}\", {x} , {y} , {z}", "_,x,y,z"),
        ("X,Y,Z,Note\n", "{x},{y},{z},\"two\nlines\"", "x,y,z,_"),
        ("Point No X Y Z\n", "{n} {x} {y} {z} 7", "_,x,y,z,i"),
        ("Point Name North East Ortho Height\n", "P{n} {y} {x} {z}", "_,y,x,z"),
        ("\"x\" \"y\" \"z\"\n", "\"{n}\" {x} {y} {z}", "_,x,y,z"),
        ("Exported 14 03 2025 by office\nPt,Y,X,Z\n,m,m,m\n", "{n},{y},{x},{z}", "_,y,x,z"),
        ("Exported 14 03 2025 by office\n", "{x} {y} {z}", "x,y,z"),
        ("# X, Y and Z are in metres\n", "{x}\t{y}  {z}", "x,y,z"),
        ("# ID, X, Y, Z, R, G, B\n# 400 points\n", "{n} {x} {y} {z} 1 2 3 0.5", "_,x,y,z,r,g,b,_"),
        ("North East corner, ground level\n", "{x} {y} {z}", "x,y,z"),
        ("#,X,Y,Z\n#first scan of 2\n", "#{n},{x},{y},{z}", "_,x,y,z"),
        ("Name Y X Z\n", "Wall {n} {y} {x} {z}", "_,_,y,x,z"),
        ("", "{x} {y} {z}, 10{d}, 11{d}, 9{d};", "x,y,z,r,g,b"),
        ("id,x,y,value\n", "{n},{x},{y},{z}", "_,x,y,z"),
        ("", "{x} {y} {z} 10{d} 11{d} 9{d} 255", "x,y,z,r,g,b,_"),
        ("", "{x} {y} {z} 0 0.6 0.8 0.5 0.{d} 0.5", "x,y,z,_,_,_,r,g,b"),
    ];
    for (heading, row, columns) in cases {
        println!("{heading}{row}");
        let level = as_it_is("a.txt", table(heading, row).as_bytes());
        assert!(!level.warnings.concat().contains("line"), "{:?}", level.warnings);
        let cloud = super::unturned(&level);
        assert_eq!(cloud.table.as_ref().unwrap().columns.to_string(), columns);
        assert_floor(&cloud);
    }
}

#[test]
fn a_grids_x_is_no_points_number() {
    for half in ["", ".50"] {
        let row = |at: usize| format!("{}{half} {}{half} 101.5 94 120 60\n", at % 1200, at / 1200);
        let cloud = read("a.xyz", String::from_iter((0..6000).map(row)));
        assert_eq!(cloud.table.unwrap().columns.to_string(), "x,y,z,r,g,b");
    }
}

#[test]
fn digits_may_be_grouped_and_colours_have_any_range() {
    for (gap, mark) in [(",", "."), (".", ","), ("\u{a0}", ","), ("'", ".")] {
        let cell = |part: f64| {
            format!("\"4{gap}018{gap}{}\"", format!("{:.3}", part + 765.0).replace('.', mark))
        };
        let rows = floor().into_iter().map(|at| at.to_array().map(cell).join(",") + "\n");
        let level = as_it_is("a.csv", String::from_iter(rows).as_bytes());
        let mut cloud = super::unturned(&level);
        cloud.points.iter_mut().for_each(|at| *at += level.placement.origin - 4_018_765.0);
        assert_floor(&cloud);
    }
    for gap in [",", "."] {
        let cell = |part: f64| match ((part + 1.0) * 1000.0).round() as u32 {
            small @ ..1000 => small.to_string(),
            large => format!("{}{gap}{:03}", large / 1000, large % 1000),
        };
        let rows = floor().into_iter().map(|at| at.to_array().map(cell).join(";") + "\n");
        let options = Options { scale: Some(0.001), ..unguessed() };
        let level = options.parse("a.csv".as_ref(), String::from_iter(rows).as_bytes()).unwrap();
        let mut cloud = super::unturned(&level);
        cloud.points.iter_mut().for_each(|at| *at -= 1.0);
        assert_floor(&cloud);
    }
    for colour in ["255,5{d},0", "65535,1285{d},999", "1,0.19{d},0"] {
        for heading in ["", "x,y,z,red,green,blue\n"] {
            let text = table(heading, &format!("{{x}},{{y}},{{z}},{colour}")) + "0,1,0,0,0,0\n";
            let [r, g, ..] = read("a.tsv", text).colours[0];
            assert!(r == 255 && g.abs_diff(49) < 2, "{heading}{colour}: {r} {g}");
        }
    }
}

#[test]
fn a_heading_may_state_the_unit_and_the_up_axis() {
    let stated = |heading| {
        let cloud = read("a.csv", table(heading, "{x}e1,{y}e1,{z}"));
        (cloud.unit, cloud.up)
    };
    assert_eq!(stated("X,Y,Z\n"), (None, None));
    assert_eq!(stated("x_m,y_m,z_m\n"), (Some(1.0), None));
    assert_eq!(stated("Easting (ft),Northing (ft),Elevation (ft)\n"), (Some(0.3048), Some(Up::Z)));
}

#[test]
fn an_open_reading_is_refused_until_the_columns_are_named() {
    let cases = [
        ("X,Y,Z,X\n", "{x},{y},{z},{d}", "both `X` and `X` may be x", "x,y,z"),
        ("X,Y,top,bottom\n", "{x},{y},0.{d},{z}", "`top`, `bottom`", "x,y,_,z"),
        ("", "{d} {x} {y} {z}", "first row has `0`, `-0.5000`", "_,x,y,z"),
        ("Station Code X Y Z\n", "P{n} {x} {y} {z} {d}", "a space in it", "_,x,y,z"),
        ("", "0 {d} {x} {y} {z}", "first number may be X", "_,_,x,y,z"),
        ("", "{n}.25 {x} {y} {z}", "a time that comes before X", "_,x,y,z"),
    ];
    for (heading, row, cause, columns) in cases {
        let text = table(heading, row);
        let refused = refusal("a.csv", &text);
        assert!(refused.contains(cause) && refused.contains("--columns"), "{refused}");
        let route = Route::parse(&format!("set no-auto\nset columns {columns}\n")).unwrap();
        let options = route.options(&Options::default()).unwrap();
        assert_floor(
            &options.parse("a.csv".as_ref(), text.as_bytes()).unwrap().scan.unwrap().cloud,
        );
    }
    assert!(refusal("a.csv", table("X,Y,Z\n", "{x},{y},{z}").replace('.', ",")).contains("commas"));
    let unclosed = table("x,y,z,note\n", "{x},{y},{z},a")
        + &"1,2,3,a\n".repeat(900)
        + "\n1,2,3,\"a\n4,5,6,b\n";
    assert_eq!(refusal("a.csv", unclosed), "line 1303: a quote is not closed");
    let unknown =
        as_it_is("a.csv", table("Nr,Wschód,Północ,Rzędna\n", "{n},{x},{y},{z}").as_bytes());
    assert!(unknown.warnings[0].contains("read as _,x,y,z; if that is wrong, set --columns"));
}

#[test]
fn info_says_which_columns_were_used() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), table("Pt,Y,X,Z\n", "{n},{y},{x},{z}")).unwrap();
    let said = |arguments: &str| {
        let output = command(folder.path(), &format!("info a.csv {arguments}")).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(said("--no-auto").contains("_,y,x,z; y is `Y`; x is `X`; z is `Z`"));
    assert!(said("--json --columns _,x,y,z").contains(r#""columns": "_,x,y,z""#));
    assert!(said("--columns x,y,y").contains("must have x, y and z"));
}

#[test]
fn numbers_may_be_in_any_order_and_a_line_may_give_the_unit_and_a_height_may_be_missing() {
    let row = |at: usize| {
        let height = if at < 30 { -9999.0 } else { 50.25 };
        format!("{},{}.000,{}.000,{height}\n", at * 7919 % 900, at % 30, at / 30)
    };
    for above in ["# Units: feet\n", "Pt,X,Y,Z\n,ft,ft,ft\n"] {
        let cloud = read("a.csv", above.to_owned() + &String::from_iter((0..900).map(row)));
        assert_eq!(cloud.table.unwrap().columns.to_string(), "_,x,y,z");
        assert_eq!((cloud.unit, cloud.points.len()), (Some(0.3048), 870));
    }
    assert!(refusal("a.asc", "ncols 3\nnrows 1\n1 2 3\n").contains("ESRI grid"));
}
