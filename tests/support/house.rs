//! A house of two storeys as an artist might model it, and files to save it in.

use glam::{DAffine3, DVec3, dvec3};
use serde_json::json;
use zwalk::internals::Corners;

use super::course::{Piece, block, quad};

/// Named objects, in metres with Y up.
pub type Objects = Vec<(&'static str, Piece)>;

/// In a GLB, objects whose names begin so have each kind a material of their own, equally clear.
const SEE_THROUGH: [&str; 2] = ["Volume", "Glass"];
const WALL: f64 = 0.2;
const RISERS: u32 = 16;
const TREAD: f64 = 0.28;
const STAIRS_FOOT: f64 = 1.5;
const STAIRS_WIDTH: f64 = 1.0;
/// Where each doorway begins along its wall.
const JAMB: f64 = 1.5;

/// Each storey has a large room, then a partition with a door, then a small room.
#[derive(Clone, Copy)]
pub struct House {
    pub length: f64,
    pub depth: f64,
    pub ceiling: f64,
    /// The width and the height of the doorways.
    pub door: [f64; 2],
    /// The name of the leaves that shut the doorways, if they are shut.
    pub leaves: Option<&'static str>,
}

impl House {
    pub const USUAL: Self =
        Self { length: 12.0, depth: 8.0, ceiling: 2.6, door: [0.9, 2.05], leaves: None };
    pub const PARTITION: f64 = 7.5;

    /// The heights of the two floors.
    pub fn floors(&self) -> [f64; 2] {
        [0.0, self.ceiling + WALL]
    }

    pub fn objects(&self) -> Objects {
        let Self { length, depth, .. } = *self;
        let upper = self.floors()[1];
        let (well, head) = (depth - STAIRS_WIDTH, STAIRS_FOOT + TREAD * f64::from(RISERS));
        let slab =
            |x: [f64; 2], z: [f64; 2], top: f64| block([x[0], top - WALL, z[0]], [x[1], top, z[1]]);
        let steps = (0..RISERS).flat_map(|step| {
            let x = STAIRS_FOOT + TREAD * f64::from(step);
            let top = upper * f64::from(step + 1) / f64::from(RISERS);
            block([x, 0.0, well], [x + TREAD, top, depth])
        });
        let mut objects = vec![
            ("Floor", slab([-WALL, length + WALL], [-WALL, depth + WALL], 0.0)),
            ("Floor", slab([0.0, length], [0.0, well], upper)),
            ("Floor", slab([0.0, STAIRS_FOOT], [well, depth], upper)),
            ("Floor", slab([head, length], [well, depth], upper)),
            ("Roof", slab([-WALL, length + WALL], [-WALL, depth + WALL], 2.0 * upper)),
            ("Stairs", steps.collect()),
            ("Wall", block([-WALL, 0.0, -WALL], [length, 2.0 * upper - WALL, 0.0])),
            ("Wall", block([-WALL, 0.0, depth], [length, 2.0 * upper - WALL, depth + WALL])),
            (
                "Wall",
                block([length, 0.0, -WALL], [length + WALL, 2.0 * upper - WALL, depth + WALL]),
            ),
            ("Wall", block([-WALL, self.ceiling, 0.0], [0.0, 2.0 * upper - WALL, depth])),
        ];
        objects.extend(self.wall_with_door(-WALL, 0.0));
        for y in self.floors() {
            objects.extend(self.wall_with_door(Self::PARTITION, y));
            objects.push(("Table", block([3.0, y + 0.7, 3.5], [4.6, y + 0.74, 4.4])));
            objects.push(("Table", block([3.7, y, 3.85], [3.9, y + 0.7, 4.05])));
            objects.push(("Bed", block([length - 2.0, y, 4.0], [length, y + 0.5, 5.6])));
        }
        objects
    }

    fn wall_with_door(&self, x: f64, y: f64) -> Objects {
        let ([width, height], top) = (self.door, y + self.ceiling);
        let mut objects = vec![
            ("Wall", block([x, y, 0.0], [x + WALL, top, JAMB])),
            ("Wall", block([x, y + height, JAMB], [x + WALL, top, JAMB + width])),
            ("Wall", block([x, y, JAMB + width], [x + WALL, top, self.depth])),
        ];
        let leaf = block([x + 0.08, y, JAMB], [x + 0.12, y + height, JAMB + width]);
        objects.extend(self.leaves.map(|name| (name, leaf)));
        objects
    }
}

/// A square of ground just under the house's floor.
pub fn lawn(radius: f64) -> Piece {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    quad(corners.map(|(x, z)| dvec3(x * radius, -0.1, z * radius)))
}

/// A ball of `4 * rings * rings` triangles, wound outwards.
pub fn ball(centre: DVec3, radius: f64, rings: u32) -> Piece {
    let at = |(ring, turn): (u32, u32)| {
        let [down, round] =
            [ring, turn].map(|step| std::f64::consts::PI * f64::from(step) / f64::from(rings));
        centre + dvec3(down.sin() * round.sin(), down.cos(), down.sin() * round.cos()) * radius
    };
    let patches = (0..rings).flat_map(|ring| (0..2 * rings).map(move |turn| (ring, turn)));
    patches
        .flat_map(|(i, k)| quad([(i, k), (i + 1, k), (i + 1, k + 1), (i, k + 1)].map(at)))
        .collect()
}

pub fn moved(objects: &Objects, by: DAffine3) -> Objects {
    let place = |corners: &Corners| corners.map(|corner| by.transform_point3(corner));
    objects.iter().map(|(name, piece)| (*name, piece.iter().map(place).collect())).collect()
}

pub fn as_obj(objects: &Objects) -> Vec<u8> {
    let texts = objects.iter().map(|(name, piece)| format!("o {name}\n{}", super::obj_text(piece)));
    texts.collect::<String>().into()
}

fn floats(corners: &Corners) -> [u8; 36] {
    bytemuck::cast(corners.map(DVec3::as_vec3))
}

pub fn as_stl(objects: &Objects) -> Vec<u8> {
    let triangles = objects.iter().flat_map(|object| &object.1);
    let mut bytes = [&[0; 80][..], &(triangles.clone().count() as u32).to_le_bytes()].concat();
    triangles.for_each(|corners| bytes.extend([&[0; 12][..], &floats(corners), &[0; 2]].concat()));
    bytes
}

pub fn as_glb(objects: &Objects) -> Vec<u8> {
    let (mut binary, mut accessors, mut meshes, mut nodes) = (vec![], vec![], vec![], vec![]);
    for (number, (name, piece)) in objects.iter().enumerate() {
        accessors.push(json!({
            "bufferView": 0, "byteOffset": binary.len(), "componentType": 5126, "type": "VEC3",
            "count": 3 * piece.len()
        }));
        let material = SEE_THROUGH.iter().position(|start| name.starts_with(start));
        meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": number }, "material": material }] }));
        nodes.push(json!({ "name": name, "mesh": number }));
        binary.extend(piece.iter().flat_map(floats));
    }
    let clear = json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.7, 0.9, 0.1] } });
    let document = json!({
        "materials": [clear, clear],
        "asset": { "version": "2.0" }, "nodes": nodes, "meshes": meshes, "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": binary.len() }],
        "buffers": [{ "byteLength": binary.len() }]
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + binary.len())].concat();
    [&header[..], &word(text.len()), b"JSON", &text, &word(binary.len()), b"BIN\0", &binary]
        .concat()
}
