//! Scans of known triangles, as a laser or a splat trainer would make them, and files to save them in.

use fastrand::Rng;
use glam::{DQuat, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use zwalk::internals::{Bounds, Corners, TriangleIndex, area_normal};

/// In metres: how high a tripod stands, how far it sees, and the radius of the floor that it hides.
const TRIPOD: f64 = 1.5;
const RANGE: f64 = 12.0;
pub const BLIND: f64 = 0.7;

/// A point, and the normal of the face that it is on.
pub type Return = (DVec3, DVec3);

/// Lengths are metres.
#[derive(Clone, Copy, Debug)]
pub struct Scanner {
    pub spacing: f64,
    /// A standard deviation, on each axis.
    pub noise: f64,
    pub seed: u64,
}

pub fn gaussian(random: &mut Rng) -> DVec3 {
    let mut one =
        || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (random.f64() * std::f64::consts::TAU).cos();
    DVec3::new(one(), one(), one())
}

impl Scanner {
    /// Points at random on whatever a tripod sees from any of these floors. No tripod sees the floor
    /// under the first, nor under every fifth after it.
    pub fn returns(&self, truth: &[Corners], floors: &[DVec3]) -> Vec<Return> {
        let index = TriangleIndex::new(truth.to_vec());
        let is_seen = |at: DVec3| {
            let is_blind = |floor: &DVec3| {
                (at - *floor).xz().length() < BLIND && (at.y - floor.y).abs() < 0.01
            };
            let sees = |floor: &DVec3| {
                let (towards, distance) = (*floor + DVec3::Y * TRIPOD - at).normalize_and_length();
                distance < RANGE && !index.is_blocked(at + towards * 0.002, towards, distance)
            };
            !floors.iter().step_by(5).any(is_blind) && floors.iter().any(sees)
        };
        self.returns_where(truth, is_seen)
    }

    /// Points at random on every face, as a scanner that is carried everywhere would find them.
    pub fn all_over(&self, truth: &[Corners]) -> Vec<DVec3> {
        self.returns_where(truth, |_| true).into_iter().map(|it| it.0).collect()
    }

    /// Points in even rows on each rectangle, which is a pair of triangles as `quad` makes them.
    pub fn in_rows(&self, rectangles: &[Corners]) -> Vec<DVec3> {
        let (mut random, mut points) = (Rng::with_seed(self.seed), Vec::new());
        for &[a, b, c] in rectangles.iter().step_by(2) {
            let [rows, columns] = [b - a, c - b].map(|side| {
                let ((along, length), phase) = (side.normalize_and_length(), random.f64());
                let steps = (0..).map(move |step| (f64::from(step) + phase) * self.spacing);
                steps.take_while(move |&way| way < length).map(move |way| along * way)
            });
            let places = rows.flat_map(|row| columns.clone().map(move |column| a + row + column));
            points.extend(places.map(|at| at + gaussian(&mut random) * self.noise));
        }
        points
    }

    fn returns_where(
        &self,
        truth: &[Corners],
        is_seen: impl Fn(DVec3) -> bool + Sync,
    ) -> Vec<Return> {
        let is_seen = &is_seen;
        let of_face = |(number, corners @ &[a, b, c]): (usize, &Corners)| {
            let mut random = Rng::with_seed(self.seed << 32 | number as u64);
            let (normal, area) = area_normal(corners).normalize_and_length();
            let count = (area / 2.0 / self.spacing.powi(2) + random.f64()) as usize;
            (0..count).filter_map(move |_| {
                let (u, v) = (random.f64(), random.f64());
                let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
                let at = a + (b - a) * u + (c - a) * v;
                is_seen(at).then(|| (at + gaussian(&mut random) * self.noise, normal))
            })
        };
        truth.par_iter().enumerate().flat_map_iter(of_face).collect()
    }

    /// With a stray for each 300 returns, anywhere, and a clump of dust in the air near each tripod.
    pub fn points(&self, truth: &[Corners], floors: &[DVec3]) -> Vec<DVec3> {
        let mut points = Vec::from_iter(self.returns(truth, floors).into_iter().map(|it| it.0));
        let (mut random, bounds) = (Rng::with_seed(self.seed), Bounds::of(points.iter().copied()));
        for _ in 0..points.len() / 300 {
            points.push(
                bounds.min + bounds.size() * DVec3::new(random.f64(), random.f64(), random.f64()),
            );
        }
        for centre in open_air(truth, floors) {
            points.extend((0..25).map(|_| centre + gaussian(&mut random) * 0.04));
        }
        points
    }

    /// A `.splat` file: flat splats of many shapes on the surfaces, and haze and opaque floaters near each tripod.
    pub fn splats(&self, truth: &[Corners], floors: &[DVec3]) -> Vec<u8> {
        let (mut random, mut file) = (Rng::with_seed(self.seed), Vec::new());
        for (at, normal) in self.returns(truth, floors) {
            let turn = DQuat::from_rotation_arc(DVec3::Z, normal)
                * DQuat::from_rotation_z(random.f64() * 7.0);
            let sigma = DVec3::new(0.45 + 0.4 * random.f64(), 0.3 + 0.3 * random.f64(), 0.05);
            file.extend(splat_record(
                at,
                sigma * self.spacing,
                turn,
                [200, 190, 170, random.u8(150..)],
            ));
        }
        for centre in open_air(truth, floors) {
            for (count, spread, sigma, opacity) in
                [(30, 0.4, 0.15, 25), (200, 0.4, 0.015, 12), (6, 0.03, 0.02, 230)]
            {
                for _ in 0..count {
                    let at = centre + gaussian(&mut random) * spread;
                    file.extend(splat_record(
                        at,
                        DVec3::splat(sigma),
                        DQuat::IDENTITY,
                        [255, 255, 255, opacity],
                    ));
                }
            }
        }
        file
    }
}

/// Chest high over those floors that have nothing near. What touches a surface cannot be told from it.
fn open_air(truth: &[Corners], floors: &[DVec3]) -> Vec<DVec3> {
    let index = TriangleIndex::new(truth.to_vec());
    let is_clear = |&centre: &DVec3| {
        let space = Bounds::around(centre, DVec3::splat(0.5));
        let mut is_clear = true;
        index.for_each_near(space, |_, corners| is_clear &= !space.touches(Bounds::of(*corners)));
        is_clear
    };
    floors.iter().map(|&floor| floor + DVec3::Y * 1.2).filter(is_clear).collect()
}

pub fn splat_record(at: DVec3, sigma: DVec3, turn: DQuat, colour: [u8; 4]) -> Vec<u8> {
    let turn = [turn.w, turn.x, turn.y, turn.z].map(|part| (part * 128.0 + 128.0).round() as u8);
    [bytemuck::cast_slice(&[at.as_vec3(), sigma.as_vec3()]), &colour[..], &turn].concat()
}

pub fn as_ply(points: &[DVec3]) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n\
         property float x\nproperty float y\nproperty float z\nend_header\n",
        points.len()
    );
    let points: Vec<Vec3> = points.iter().map(|point| point.as_vec3()).collect();
    [header.as_bytes(), bytemuck::cast_slice(&points)].concat()
}

/// LAS 1.2 in millimetres from the first point, with 8-bit colours in format 2.
pub fn as_las(points: &[DVec3], colour: [u8; 3]) -> Vec<u8> {
    let (mut file, offset) = (vec![0; 227], points[0].round());
    let fields: [(usize, &[u8]); 8] = [
        (0, b"LASF"),
        (24, &[1, 2]),
        (94, &227_u16.to_le_bytes()),
        (96, &227_u32.to_le_bytes()),
        (104, &[2, 26, 0]),
        (107, &(points.len() as u32).to_le_bytes()),
        (131, bytemuck::cast_slice(&[0.001_f64; 3])),
        (155, bytemuck::bytes_of(&offset)),
    ];
    fields.iter().for_each(|&(at, bytes)| file[at..at + bytes.len()].copy_from_slice(bytes));
    for &point in points {
        file.extend(bytemuck::bytes_of(&((point - offset) * 1000.0).round().as_ivec3()));
        file.extend([0; 8].into_iter().chain(colour.into_iter().flat_map(|part| [part, 0])));
    }
    file
}

/// Floors every few metres of all that a body can reach.
pub fn stations(world: &zwalk::internals::World, apart: f64) -> Vec<DVec3> {
    let (mut reach, bounds) = (world.reach().unwrap(), world.stage.level.bounds);
    reach.work(None).unwrap();
    let along = |axis: usize| {
        (0..(bounds.size()[axis] / apart) as u32)
            .map(move |at| bounds.min[axis] + apart * (f64::from(at) + 0.5))
    };
    let mut floors = Vec::new();
    for (x, z) in along(0).flat_map(|x| along(2).map(move |z| (x, z))) {
        let above = DVec3::new(x, bounds.max.y + 1.0, z);
        world.stage.index().trace(above, DVec3::NEG_Y, f64::MAX, |hit| {
            floors
                .extend(Some(above - DVec3::Y * hit.distance).filter(|&at| reach.came_near(at, 0)));
            f64::MAX
        });
    }
    floors
}

/// What stands still and is drawn, without the distant backdrop.
pub fn scannable(level: &zwalk::internals::Level) -> Vec<Corners> {
    let near = Bounds::of(level.solid(0).flatten()).grown(DVec3::ONE);
    let drawn = level.still().faces().filter(|(_, surface)| surface.material.is_some());
    drawn.map(|face| face.0).filter(|&corners| near.encloses(Bounds::of(corners))).collect()
}
