//! The source of the walking figure: `cargo run --example figure` writes `figure.bin`.
//!
//! Each garment is a smooth union of simple shapes. Its surface is meshed, simplified, and bound to the
//! bones of the shapes that are nearest.

mod body;
mod shapes;
#[path = "../../../src/render/figure/skeleton.rs"]
#[expect(dead_code, reason = "some joints are only for the animation")]
mod skeleton;

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use shapes::Garment;
use skeleton::{BONES, PARTS_A_METRE, SkinVertex};

/// A triangle this many metres inside another garment is never seen.
const BURIED: f64 = 0.012;
/// The distances along the normal at which the body is found to shade itself, in metres.
const OCCLUSION_STEPS: [f64; 3] = [0.015, 0.04, 0.08];
const DARKEST: f64 = 0.6;

fn main() -> std::io::Result<()> {
    let (garments, mut vertices, mut triangles) = (body::garments(), Vec::new(), Vec::new());
    for garment in &garments {
        let (points, indices) = simplified(surface_of(garment), garment.triangles);
        let is_buried = |corners: &[u32; 3]| {
            let inside = |other: &Garment| {
                corners.iter().all(|&corner| other.distance(points[corner as usize]) < -BURIED)
            };
            garments.iter().any(inside)
        };
        let mut numbers = HashMap::new();
        for &corner in indices.as_chunks().0.iter().filter(|it| !is_buried(it)).flatten() {
            triangles.push(*numbers.entry(corner).or_insert_with(|| {
                vertices.push(vertex_at(points[corner as usize], garment, &garments));
                vertices.len() as u16 - 1
            }));
        }
    }
    let mut file = Vec::from((vertices.len() as u16).to_le_bytes());
    file.extend(bytemuck::cast_slice::<_, u8>(&vertices));
    file.extend(triangles.into_iter().flat_map(u16::to_le_bytes));
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/figure/figure.bin"), file)
}

/// Surface nets: a point in each cube that the surface crosses, and a quad round each edge that it cuts.
fn surface_of(garment: &Garment) -> (Vec<DVec3>, Vec<u32>) {
    let [least, most] = garment.extent().map(|corner| (corner / garment.grain).round().as_ivec3());
    let distance = |at: IVec3| garment.distance(at.as_dvec3() * garment.grain);
    let (mut points, mut indices, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for x in least.x..most.x {
        for (y, z) in (least.y..most.y).flat_map(|y| (least.z..most.z).map(move |z| (y, z))) {
            let (at, here) = (IVec3::new(x, y, z), distance(IVec3::new(x, y, z)));
            for axis in (0..3).filter(|_| here.abs() < 3.0 * garment.grain) {
                let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                if (here < 0.0) == (distance(at + along) < 0.0) {
                    continue;
                }
                let quad = [at - u - v, at - v, at, at - u].map(|cube| {
                    *numbers.entry(cube).or_insert_with(|| {
                        points.push(garment.onto_surface((cube.as_dvec3() + 0.5) * garment.grain));
                        points.len() as u32 - 1
                    })
                });
                let order = if here < 0.0 { [0, 1, 2, 0, 2, 3] } else { [0, 2, 1, 0, 3, 2] };
                indices.extend(order.map(|corner| quad[corner]));
            }
        }
    }
    (points, indices)
}

fn simplified(
    (points, indices): (Vec<DVec3>, Vec<u32>),
    triangles: usize,
) -> (Vec<DVec3>, Vec<u32>) {
    let floats = Vec::from_iter(points.iter().map(|point| point.as_vec3()));
    let floats = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&floats), 12, 0);
    // Even triangles bend well, and shade well.
    let even = meshopt::SimplifyOptions::Regularize;
    let floats = floats.expect("a point is three floats");
    (points, meshopt::simplify(&indices, &floats, 3 * triangles, 1.0, even, None))
}

fn vertex_at(point: DVec3, garment: &Garment, all: &[Garment]) -> SkinVertex {
    let normal = garment.normal(point, (3.0 * garment.grain).min(garment.blend));
    let open = OCCLUSION_STEPS.map(|step| {
        let room =
            all.iter().map(|other| other.distance(point + normal * step)).fold(step, f64::min);
        (room / step).max(0.0)
    });
    let light = DARKEST + (1.0 - DARKEST) * open.iter().sum::<f64>() / open.len() as f64;
    let weights = garment.weights(point);
    let mut bones: [usize; BONES] = std::array::from_fn(|bone| bone);
    bones.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let strongest = [bones[0], bones[1], bones[2]];
    let total: f64 = strongest.iter().map(|&bone| weights[bone]).sum();
    let [_, second, third] = strongest.map(|bone| (weights[bone] / total * 255.0) as u8);
    SkinVertex {
        position: (point.as_vec3() * PARTS_A_METRE)
            .round()
            .as_i16vec3()
            .to_array()
            .map(i16::to_le_bytes),
        normal: (normal * 127.0).round().as_i8vec3().to_array(),
        colour: garment.colour.map(|channel| (f64::from(channel) * light) as u8),
        bones: strongest.map(|bone| bone as u8),
        weights: [255 - second - third, second, third],
    }
}
