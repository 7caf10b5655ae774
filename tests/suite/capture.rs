//! What the capture records, on real OpenGL.

mod exact;

use glam::{DVec3, Vec3Swizzles};
use zwalk::internals::{Corners, capture_in_tiles};
use zwalk::{Capture, Layers, Settings, Survey};

use crate::assert_near;
use crate::support::course::*;
use crate::support::{Rig, cafe};

fn capture(rig: &mut Rig, triangles: &[Corners], settings: &Settings, tile_cells: i32) -> Layers {
    let survey = Survey::new(triangles.iter().map(|corners| corners.map(DVec3::into))).unwrap();
    capture_in_tiles(
        &mut Capture::new(rig.context.gl.clone()).unwrap(),
        &survey,
        settings,
        tile_cells,
    )
    .unwrap()
}

/// The centres of the cells within `reach` cells of the origin, every `stride`th.
fn centres(reach: i32, stride: usize) -> impl Iterator<Item = (f64, f64)> {
    let along = move || {
        (-reach..reach).step_by(stride).map(|cell| (f64::from(cell) + 0.5) * Settings::MESH.cell)
    };
    along().flat_map(move |x| along().map(move |z| (x, z)))
}

#[test]
fn heights_match_known_geometry_within_a_millimetre() {
    let rig = &mut Rig::new();
    let pieces =
        [ground(), ramp(1.0, 30.0, 2.5), floor([-3.0, -1.0], 0.1234), floor([-2.0, 0.0], 5.4321)]
            .concat();
    for (placement, spacing) in PLACEMENTS.into_iter().zip([1.0, 0.1, 0.37, 1.4, 0.8]) {
        let mut settings = Settings::MESH;
        settings.spacing = spacing;
        let layers = capture(
            rig,
            &Vec::from_iter(
                pieces.iter().map(|corners| corners.map(|corner| placement.place(corner))),
            ),
            &settings,
            256,
        );
        let corner = (placement.offset.xz() / settings.cell).round() * settings.cell;
        for (x, z) in centres(150, 3).map(|(x, z)| (x + corner.x, z + corner.y)) {
            let along = placement.local(DVec3::new(x, 0.0, z)).x;
            if [-3.0, -2.0, -1.0, 0.0].iter().all(|edge| (along - edge).abs() > settings.cell) {
                let low = if (-3.0..-1.0).contains(&along) {
                    0.1234
                } else {
                    ((along - 1.0) * 30_f64.to_radians().tan()).clamp(0.0, 2.5)
                };
                let seen_from = |y: f64| {
                    layers
                        .surface_height(layers.find_good_layer(y + placement.offset.y), x, z)
                        .unwrap()
                        - placement.offset.y
                };
                assert_near!(seen_from(3.0), low, 0.001);
                assert_near!(
                    seen_from(6.0),
                    if (-2.0..0.0).contains(&along) { 5.4321 } else { low },
                    0.001
                );
            }
        }
    }
}

#[test]
fn a_floor_exactly_on_a_layer_is_in_that_layer() {
    let rig = &mut Rig::new();
    let height = capture(rig, &ground(), &Settings::MESH, 256).height(1);
    let layers =
        capture(rig, &[ground(), floor([0.0, 1.0], height)].concat(), &Settings::MESH, 256);
    assert_eq!(
        [0, 1, 2].map(|layer| layers.surface_height(layer, 0.5, 0.0)),
        [Some(0.0), Some(height), Some(height)]
    );
    assert_eq!(
        [-9.0, 0.0, height - 0.001, height, 99.0].map(|y| layers.find_good_layer(y)),
        [0, 0, 1, 2, 2]
    );
}

/// The share of cells in which two captures differ by more than rounding.
fn disagreement(one: &Layers, other: &Layers) -> f64 {
    let (mut cells, mut differing) = (0, 0);
    for (layer, (x, z)) in
        (0..one.count()).flat_map(|layer| centres(280, 1).map(move |centre| (layer, centre)))
    {
        let [a, b] = [one, other].map(|layers| layers.surface_height(layer, x, z).unwrap_or(-99.0));
        (cells, differing) = (cells + 1, differing + u32::from((a - b).abs() > 0.0005));
    }
    f64::from(differing) / f64::from(cells)
}

#[test]
fn tiled_and_untiled_captures_agree() {
    let rig = &mut Rig::new();
    let edges = [0.0, 1e-6, -1e-6, 1.28, -1.28, -0.64 + 1e-6, 2.56 - 1e-6, 3.02];
    let walls =
        edges.into_iter().flat_map(|at| [wall(at, 0.0), sheet((-9.0, at), (9.0, at))].concat());
    let square: Vec<_> = [ground(), stairs(4.0, 4, 0.3, 0.32), ramp(6.0, 30.0, 2.0)]
        .concat()
        .into_iter()
        .chain(walls)
        .collect();
    // Where a slanted edge passes within 1/256 of a cell of a centre, the tile's cut may tip it the other way.
    for (triangles, allowed) in [(square, 0.0), (cafe().solid(0).collect(), 1e-5)] {
        let large = capture(rig, &triangles, &Settings::MESH, 1024);
        for tile_cells in [32, 256] {
            let share =
                disagreement(&large, &capture(rig, &triangles, &Settings::MESH, tile_cells));
            assert!(share <= allowed, "{share} of the cells differ in tiles of {tile_cells}");
        }
    }
}
