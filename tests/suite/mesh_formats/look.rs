//! How meshes are drawn, judged on the pixels.

use glam::{DVec3, UVec2, dvec3};
use image::RgbaImage;
use serde_json::json;
use zwalk::internals::{
    Level, Options, Person, Prepared, Quality, Renderer, Session, Target, TileSupply,
};

use super::gltf_features::{add_attribute, image_uri, plain};
use crate::assert_near;
use crate::support::course::{block, quad};
use crate::support::house::{House, as_glb, ball, lawn};
use crate::support::{Rig, cafe, level_of, parse};

const SIZE: UVec2 = UVec2::new(240, 135);

fn session_of(rig: &Rig, level: Level, feet: DVec3) -> Session {
    let (gl, settings) = (&rig.context.gl, level.settings(&Default::default()).unwrap().0);
    let tiles = rig.tiles(level, settings);
    let prepared = Prepared::new(tiles.scene());
    let options = Options { spawn: Some(feet), ..Options::default() };
    Session::new(gl, options, tiles, || prepared).unwrap()
}

fn lit_session(rig: &Rig, level: Level, feet: DVec3) -> Session {
    let mut session = session_of(rig, level, feet);
    session.picture.light.bake_all().unwrap();
    session
}

/// What the eyes see from `feet`, before the light is baked and after.
fn views(rig: &Rig, level: Level, feet: DVec3, [yaw, pitch]: [f64; 2]) -> [RgbaImage; 2] {
    let (gl, mut session) = (&rig.context.gl, lit_session(rig, level, feet));
    let camera = &mut session.follower.camera;
    camera.person = Person::First;
    camera.level_out();
    camera.turn(yaw - camera.yaw, pitch);
    let (mut renderer, target) = (Renderer::new(gl).unwrap(), Target::colour(gl, SIZE, 0).unwrap());
    [false, true].map(|lit| {
        let mut frame = session.frame(SIZE, 10.0, false);
        frame.lit = lit;
        renderer.draw(&mut session.picture, &frame, Quality::High, Some(&target), SIZE).unwrap();
        Target::read_bound(gl, SIZE).unwrap()
    })
}

fn mean(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[1])).sum::<f64>() / picture.pixels().len() as f64
}

#[test]
fn a_plain_room_is_bright_and_stays_so_once_its_light_is_baked() {
    let level = parse("a.glb", as_glb(&House::USUAL.objects())).unwrap();
    let [before, after] =
        views(&Rig::new(), level, dvec3(6.5, 0.0, 1.0), [2.2, 0.0]).map(|it| mean(&it));
    assert!(before > 180.0 && after > 0.95 * before, "{before}, then {after}");
}

#[test]
fn a_floor_of_many_faces_shows_no_seams() {
    // The charts of the dark boxes under the floor lie among its own.
    let mut pieces = Vec::new();
    for (x, z) in (0..64).map(|tile| (f64::from(tile % 8) - 4.0, f64::from(tile / 8) - 7.0)) {
        pieces.extend(quad(
            [(x, z), (x, z + 1.0), (x + 1.0, z + 1.0), (x + 1.0, z)].map(|(x, z)| dvec3(x, 0.0, z)),
        ));
        pieces.extend(block([x, -3.0, z], [x + 1.0, -2.0, z + 1.0]));
    }
    let [_, lit] = views(&Rig::new(), level_of(&pieces), DVec3::ZERO, [0.2, -0.6]);
    let floor = (80..160).flat_map(|x| (50..SIZE.y).map(move |y| (x, y)));
    let step = floor.map(|(x, y)| lit[(x, y)][1].abs_diff(lit[(x + 1, y)][1])).max();
    assert!(step <= Some(2), "neighbouring pixels differ by {step:?}");
}

#[test]
fn an_unlit_material_is_shown_as_it_is() {
    let mut document = plain();
    add_attribute(&mut document, "TEXCOORD_0", 2, &[0.0; 6]);
    document["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "extensions": { "KHR_materials_unlit": {} }
    });
    let level = parse("a.gltf", document.to_string()).unwrap();
    for view in views(&Rig::new(), level, dvec3(1.0, 0.0, 2.0), [0.0, -0.9]) {
        assert_eq!(view[(SIZE.x / 2, SIZE.y / 2)].0[..3], [200, 40, 20]);
    }
}

#[test]
fn colours_that_vary_across_faces_are_taken_for_a_scan_and_flat_paint_is_not() {
    let is_prelit = |shade: fn(u32, u32) -> u32| {
        let corner = |face: u32, (corner, (x, z)): (u32, (u32, u32))| {
            format!("v {} 0 {} {} 99 99\n", face % 40 + x, face / 40 + z, shade(face, corner))
        };
        let faces = (0..1600).map(|face| {
            let corners = (0..).zip([(0, 0), (0, 1), (1, 0)]).map(|place| corner(face, place));
            corners.collect::<String>() + "f -3 -2 -1\n"
        });
        parse("a.obj", faces.collect::<String>()).unwrap().materials[0].prelit
    };
    assert!(is_prelit(|face, corner| face % 99 + corner));
    assert!(!is_prelit(|face, _| face % 99));
}

#[test]
fn a_ball_is_shaded_smoothly_before_and_after_the_bake() {
    let pieces = [lawn(6.0), ball(dvec3(0.0, 1.6, -1.6), 0.6, 12)].concat();
    for view in views(&Rig::new(), level_of(&pieces), DVec3::ZERO, [0.0, 0.0]) {
        let middle = (100..140).flat_map(|x| (50..85).map(move |y| (x, y)));
        let step = middle.map(|(x, y)| view[(x, y)][1].abs_diff(view[(x + 1, y)][1])).max();
        // Facets of 15 degrees would differ by twice as much.
        assert!(step <= Some(6) && step > Some(0), "neighbouring pixels differ by {step:?}");
    }
}

/// The middle of the picture, looking down on the one triangle once it is lit.
fn from_above(document: &serde_json::Value) -> [u8; 3] {
    let level = parse("a.gltf", document.to_string()).unwrap();
    let [_, lit] = views(&Rig::new(), level, dvec3(1.0, 0.0, 2.0), [0.0, -0.9]);
    let [r, g, b, _] = lit[(SIZE.x / 2, SIZE.y / 2)].0;
    [r, g, b]
}

#[test]
fn the_back_of_a_single_sided_material_is_not_drawn() {
    let mut document = plain();
    add_attribute(&mut document, "POSITION", 3, &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 4.0]);
    for is_double in [true, false] {
        document["materials"][0]["doubleSided"] = json!(is_double);
        let [red, _, blue] = from_above(&document);
        assert_eq!(red > blue, is_double);
    }
}

#[test]
fn each_map_lies_by_its_own_coordinates() {
    let halves = RgbaImage::from_fn(2, 1, |x, _| {
        image::Rgba([[0, 0, 255, 255], [0, 255, 0, 255]][x as usize])
    });
    let mut document = plain();
    document["images"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "uri": image_uri(&halves, image::ImageFormat::Png) }));
    document["textures"].as_array_mut().unwrap().push(json!({ "source": 1 }));
    add_attribute(&mut document, "TEXCOORD_0", 2, &[0.25; 6]);
    add_attribute(&mut document, "TEXCOORD_1", 2, &[0.75; 6]);
    let shifted =
        json!({ "index": 1, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
    let unglowing = from_above(&document);
    let occluded = document.clone();
    document["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    for (texture, is_green) in [
        (json!({ "index": 1 }), false),
        (json!({ "index": 1, "texCoord": 1 }), true),
        (shifted, true),
    ] {
        document["materials"][0]["emissiveTexture"] = texture;
        let [_, green, blue] = from_above(&document);
        assert_eq!((green > 240, blue > 240), (is_green, !is_green));
    }
    let darkened_by = |red: fn(u32) -> u8| {
        let (mut document, map) =
            (occluded.clone(), RgbaImage::from_fn(16, 1, |x, _| image::Rgba([red(x), 0, 0, 255])));
        document["images"][1] = json!({ "uri": image_uri(&map, image::ImageFormat::Png) });
        document["materials"][0]["occlusionTexture"] = json!({ "index": 1, "strength": 0.75 });
        f64::from(from_above(&document)[0]) / f64::from(unglowing[0])
    };
    assert_near!(darkened_by(|x| if x == 3 || x == 4 { 0 } else { 255 }), 0.5, 0.05);
    assert!(darkened_by(|_| 60) > 0.9, "a map that is dark all over does not darken the scene");
}

#[test]
fn a_plain_rooms_floor_walls_and_ceiling_differ_in_tone_before_and_after_the_bake() {
    let room = level_of(&block([-3.0, 0.0, -6.0], [3.0, 2.8, 1.0]));
    for view in views(&Rig::new(), room, DVec3::ZERO, [0.0, 0.0]) {
        let pixels = [SIZE.y - 5, SIZE.y / 2, 5].map(|y| view[(SIZE.x / 2, y)]);
        let [floor, wall, ceiling] = pixels.map(|it| i32::from(it[0]) - i32::from(it[2]));
        assert!(floor > wall + 25 && wall > ceiling + 15, "{pixels:?}");
    }
}

#[test]
fn the_figure_is_not_lit_by_the_underside_of_its_floor() {
    // The lid hangs so low over the sheet that the sheet is lit on its back, in the dark over the ground.
    let sheet = |y, reach: f64| {
        quad(
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                .map(|(x, z)| dvec3(x * reach, y, z * reach)),
        )
    };
    let level = level_of(&[sheet(0.0, 3.0), sheet(0.02, 1.5), sheet(-0.2, 4.0)].concat());
    let rig = &Rig::new();
    let session = lit_session(rig, level, dvec3(2.5, 0.0, 0.0));
    let light =
        session.picture.light.lightmap.as_ref().unwrap().0.light_under(dvec3(2.5, 0.3, 0.0));
    assert!(light.is_none_or(|light| light.y > 0.8), "{light:?}");
}

#[test]
fn baking_only_what_is_in_view_gives_the_picture_that_baking_everything_does() {
    const LARGE: UVec2 = UVec2::new(800, 450);
    let (rig, start) = (&Rig::new(), cafe().start.unwrap().feet);
    let (gl, mut sessions) =
        (&rig.context.gl, [lit_session(rig, cafe(), start), session_of(rig, cafe(), start)]);
    let (mut renderer, target) =
        (Renderer::new(gl).unwrap(), Target::colour(gl, LARGE, 0).unwrap());
    for turn in 0..3 {
        let [whole, seen] = sessions.each_mut().map(|session| {
            session.follower.camera.person = Person::First;
            session.follower.camera.turn(2.0, 0.0);
            let frame = session.frame(LARGE, 10.0, false);
            session.picture.light.bake_view(frame.view).unwrap();
            renderer
                .draw(&mut session.picture, &frame, Quality::High, Some(&target), LARGE)
                .unwrap();
            Target::read_bound(gl, LARGE).unwrap()
        });
        let unlike =
            whole.pixels().zip(seen.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 8).count();
        assert!(unlike < 200, "{unlike} pixels differ after {turn} turns");
    }
    let [whole, seen] = sessions.map(|session| session.picture.light.lightmap.unwrap().0.image);
    let unbaked = whole.pixels().zip(seen.pixels()).filter(|(a, b)| a != b).count();
    assert!(unbaked > whole.pixels().len() / 10, "only {unbaked} texels were left out");
}
