//! The capture cell by cell, beside exact geometry: nothing may be missing, and nothing made up.

use std::process::Command;

use fastrand::Rng;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, dvec3};
use zwalk::internals::{
    Bounds, Corners, TriangleIndex, area_normal, clip_by, renderer_name, spans,
};
use zwalk::{Baked, Layers, Settings};

use super::capture;
use crate::support::course::{block, quad};
use crate::support::{Rig, cafe, shared_level};

/// Cells that are compared at a time, along each side.
const PATCH: i32 = 128;
/// In cells: how far snapping to the raster may move an edge, and how far an outline may lie from one.
const SNAP: f64 = 1.0 / 64.0;
const OUTLINE: f64 = 1.05;
/// In metres: the rounding of a corner's height, of a depth, and of a plane.
const ROUNDING: f64 = 0.0006;

struct Comparison<'a> {
    layers: &'a Layers,
    settings: &'a Settings,
    index: TriangleIndex,
    cells: u64,
    faults: Vec<String>,
}

/// A slab's lowest and highest surface in a cell, each with whether a triangle accounts for it.
type Stored = [(f64, bool); 2];

impl Comparison<'_> {
    fn centre(&self, cell: IVec2) -> DVec2 {
        (cell.as_dvec2() + 0.5) * self.settings.cell
    }

    fn cell(&self, point: DVec3) -> IVec2 {
        (point.xz() / self.settings.cell).floor().as_ivec2()
    }

    /// Whether a triangle comes within so many cells of a place, and so many metres of a height.
    fn has_surface(&self, place: DVec2, cells: f64, height: f64, metres: f64) -> bool {
        let half = DVec3::splat(cells * self.settings.cell).with_y(metres);
        let (space, mut found) = (Bounds::around(place.extend(height).xzy(), half), false);
        self.index.for_each_near(space, |_, corners| {
            if !found && Bounds::of(*corners).touches(space) {
                let (mut whole, mut part) = (corners.to_vec(), Vec::new());
                for axis in 0..3 {
                    clip_by(&whole, &mut part, |at| space.min[axis] - at[axis]);
                    clip_by(&part, &mut whole, |at| at[axis] - space.max[axis]);
                }
                found = !whole.is_empty();
            }
        });
        found
    }

    fn compare_patch(&mut self, first: IVec2) {
        let cell_at = |number: i32| first + IVec2::new(number % PATCH, number / PATCH);
        let stored = |number| spans(self.layers, cell_at(number));
        let mut stored: Vec<Vec<Stored>> = (0..PATCH * PATCH)
            .map(|number| stored(number).map(|(low, high)| [(low, false), (high, false)]).collect())
            .collect();
        let [min, max] = [(first, -1e6), (first + PATCH - 1, 1e6)]
            .map(|(cell, height)| self.centre(cell).extend(height).xzy());
        let mut near = Vec::new();
        self.index.for_each_near(Bounds::new(min, max), |_, corners| near.push(*corners));
        near.iter().for_each(|corners| self.find_face(corners, first, &mut stored));
        for (number, slabs) in (0..).zip(&stored) {
            self.cells += slabs.len() as u64;
            for &(height, _) in slabs.iter().flatten().filter(|surface| !surface.1) {
                let place = self.centre(cell_at(number));
                if !self.has_surface(place, OUTLINE, height, ROUNDING) {
                    self.faults.push(format!("nothing is at {place}, {height} m up"));
                }
            }
        }
    }

    /// Each cell's centre that a triangle covers must have the triangle's height within a slab's span.
    fn find_face(&mut self, corners: &Corners, first: IVec2, stored: &mut [Vec<Stored>]) {
        let (normal, bounds, side) =
            (area_normal(corners), Bounds::of(*corners), self.settings.cell);
        let slope = -normal.xz() / normal.y;
        // Anything steeper is a wall, which its outline stands for.
        if slope.is_nan() || slope.length() > 20.0 {
            return;
        }
        let error = ROUNDING + slope.length() * 2.0 * SNAP * side;
        let edges = [0, 1, 2].map(|edge| {
            let (from, to) = (corners[edge].xz(), corners[(edge + 1) % 3].xz());
            (from, (from - to).normalize().perp() * normal.y.signum() / side)
        });
        let (min, max) =
            (self.cell(bounds.min).max(first), self.cell(bounds.max).min(first + PATCH - 1));
        for cell in (min.y..=max.y).flat_map(|z| (min.x..=max.x).map(move |x| IVec2::new(x, z))) {
            let place = self.centre(cell);
            let inside = edges.map(|(from, inward)| inward.dot(place - from));
            let inside = inside.into_iter().fold(f64::MAX, f64::min);
            if inside < -1e-9 {
                continue;
            }
            let height = corners[0].y + slope.dot(place - corners[0].xz());
            let slabs = &mut stored[(cell - first).dot(IVec2::new(1, PATCH)) as usize];
            slabs.iter_mut().flatten().for_each(|own| own.1 |= (own.0 - height).abs() <= error);
            let is_held =
                |[low, high]: &Stored| low.0 - error <= height && height <= high.0 + error;
            // A centre on an edge must be covered if the surface goes on beyond that edge.
            let goes_on = || {
                let ways = (0..8).map(|way| DVec2::from_angle(0.3 + f64::from(way) * 0.785));
                let mut around = ways.map(|way| place + way * 2.0 * SNAP * side);
                around.all(|near| self.has_surface(near, 0.0, height, error))
            };
            if !slabs.iter().any(is_held) && (inside > SNAP || goes_on()) {
                self.faults.push(format!("{corners:?} is missing at {place}"));
            }
        }
    }

    /// Wherever a wall is cut by a layer, both slabs must have it within a cell.
    fn find_wall(&mut self, corners: &Corners) {
        let (normal, bounds) = (area_normal(corners), Bounds::of(*corners));
        if normal.y.abs() >= normal.length() * 0.5 {
            return;
        }
        let [lowest, highest] =
            [bounds.min.y, bounds.max.y].map(|y| self.layers.find_good_layer(y));
        for height in (lowest..highest).map(|layer| self.layers.height(layer)) {
            let mut part = Vec::new();
            clip_by(corners, &mut part, |at| at.y - height);
            part.retain(|at| (at.y - height).abs() < 1e-9);
            let [from, to] = part[..] else { continue };
            // Rounding moves the cut along an edge that is nearly level.
            if (bounds.max.y - height).min(height - bounds.min.y) < 0.05 {
                continue;
            }
            let samples = (from.distance(to) / self.settings.cell) as u32;
            for sample in 1..samples {
                let at = from.lerp(to, f64::from(sample) / f64::from(samples));
                let around = (0..9).map(|near| self.cell(at) + IVec2::new(near % 3, near / 3) - 1);
                let mut spans = around.flat_map(|cell| spans(self.layers, cell));
                if !spans.any(|(low, high)| low - 0.1 <= height && height <= high + 0.1) {
                    self.faults.push(format!("the wall {corners:?} is missing at {at}"));
                }
            }
        }
    }
}

#[track_caller]
fn assert_exact(rig: &mut Rig, triangles: Vec<Corners>, settings: &Settings, tile_cells: i32) {
    let layers = &capture(rig, &triangles, settings, tile_cells);
    let index = TriangleIndex::new(triangles.clone());
    let mut comparison = Comparison { layers, settings, index, cells: 0, faults: Vec::new() };
    let bounds = comparison.index.bounds();
    let (min, max) = (comparison.cell(bounds.min) - 2, comparison.cell(bounds.max) + 2);
    for z in (min.y..=max.y).step_by(PATCH as usize) {
        for x in (min.x..=max.x).step_by(PATCH as usize) {
            comparison.compare_patch(IVec2::new(x, z));
        }
    }
    triangles.iter().for_each(|corners| comparison.find_wall(corners));
    let Comparison { cells, faults, .. } = comparison;
    let shown = &faults[..faults.len().min(5)];
    assert!(cells > 0 && faults.is_empty(), "{} faults in {cells} cells: {shown:#?}", faults.len());
}

/// Sheets, ramps, walls and boxes whose corners lie on the corners of tiles of 32 cells, on the corners
/// and centres of cells, and on the layers' own heights. Most have a slab to themselves.
fn scene_on_boundaries(random: &mut Rng, settings: &Settings) -> Vec<Corners> {
    let mut scene = vec![[DVec3::ZERO, DVec3::Z * 0.1, DVec3::X * 0.1]];
    for storey in 0..12 {
        let mut along = || match random.u8(..4) {
            0 | 1 => f64::from(random.i32(-3..=3)) * 32.0 + [0.0, 0.0, 2.0, -2.0][random.usize(..4)],
            2 => f64::from(random.i32(-200..200)) / 2.0,
            _ => random.f64() * 200.0 - 100.0,
        } * settings.cell;
        let (x, z, far_x, far_z, side) = (along(), along(), along(), along(), along());
        let mut height = |layers: i32| {
            let layer =
                f64::from(2 * storey + random.i32(0..=layers) + 1) * settings.spacing - 0.015;
            layer + [0.0, 0.0, 0.00025, -0.00025, -0.3][random.usize(..5)]
        };
        let (y, far_y) = (height(0), height(2));
        let sheet = |[x, z, far_x, far_z]: [f64; 4], far_y| {
            quad([
                dvec3(far_x, far_y, far_z),
                dvec3(x, y, far_z),
                dvec3(x, y, z),
                dvec3(far_x, far_y, z),
            ])
        };
        scene.extend(match random.u8(..6) {
            0 | 1 => sheet([-side, -side, side, side], y),
            2 => sheet([x, z, far_x, far_z], y),
            3 => sheet([x, z, far_x, far_z], far_y),
            4 => quad([
                dvec3(x, y, z),
                dvec3(far_x, y, far_z),
                dvec3(far_x, far_y, far_z),
                dvec3(x, far_y, z),
            ]),
            _ => block([x, y, z], [far_x, far_y, far_z]),
        });
    }
    scene
}

#[test]
fn seeded_scenes_on_the_boundaries_of_tiles_cells_and_slabs() {
    let rig = &mut Rig::new();
    println!("drawn by {}", renderer_name(&rig.context.gl));
    for seed in 0..60 {
        println!("seed {seed}");
        let random = &mut Rng::with_seed(seed);
        let mut settings = [Settings::MESH, Settings::QUAKE][seed as usize % 2];
        settings.spacing = [1.0, 0.5][random.usize(..2)];
        assert_exact(rig, scene_on_boundaries(random, &settings), &settings, 32);
    }
}

#[test]
fn a_square_whose_diagonal_runs_through_the_corners_of_tiles() {
    let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
    let square = quad(corners.map(|(x, z)| dvec3(x, 0.0, z) * 50.0));
    assert_exact(&mut Rig::new(), square, &Settings::MESH, 256);
}

#[test]
fn the_cafe() {
    assert_exact(&mut Rig::new(), cafe().solid(0).collect(), &Settings::MESH, 256);
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn real_levels() {
    for name in ["map/e1m1.map", "obj/dungeon.obj", "gltf/zdm2.glb"] {
        println!("{name}");
        assert_exact(&mut Rig::new(), shared_level(name).solid(0).collect(), &Settings::QUAKE, 256);
    }
}

/// Mesa chooses its driver as a process starts, so those tests run again in another.
#[test]
#[cfg(target_os = "linux")]
fn the_same_on_softpipe() {
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.args(["--nocapture", "capture::exact::seeded", "capture::exact::the_cafe"]);
    let output = tests.env("GALLIUM_DRIVER", "softpipe").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("2 passed"), "{}", String::from_utf8_lossy(&output.stderr));
    if renderer_name(&Rig::new().context.gl).contains("llvmpipe") {
        assert!(said.contains("drawn by softpipe"));
    } else {
        eprintln!("Left out: softpipe, since Mesa's software driver is not the one in use.");
    }
}

/// `docs/method.md` has the figure that this prints.
#[test]
#[cfg(target_os = "linux")]
fn llvmpipe_and_softpipe_differ_in_few_cells() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = ["llvmpipe", "softpipe"].map(|driver| {
        let (file, mut zwalk) =
            (folder.path().join(driver), Command::new(env!("CARGO_BIN_EXE_zwalk")));
        zwalk.env("GALLIUM_DRIVER", driver).args(["layers", "--save"]).arg(&file);
        assert!(zwalk.output().unwrap().status.success());
        Baked::load(std::fs::File::open(file).unwrap()).unwrap().layers
    });
    let bounds = cafe().bounds;
    let [min, max] = [bounds.min, bounds.max].map(|at| (at.xz() / Settings::MESH.cell).as_ivec2());
    let (mut cells, mut differing) = (0, 0);
    for cell in (min.y..=max.y).flat_map(|z| (min.x..=max.x).map(move |x| IVec2::new(x, z))) {
        let [one, other] = [&one, &other].map(|layers| Vec::from_iter(spans(layers, cell)));
        cells += one.len();
        differing += one.iter().filter(|span| !other.contains(span)).count();
    }
    println!("{differing} of {cells} cells differ");
    assert!(cells > 100_000 && differing < cells / 1000);
}
