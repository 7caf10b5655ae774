//! Limits on what is read, all well above real use. `docs/levels.md` and `docs/scenes.md` list them.

pub const FILE_BYTES: u64 = 1 << 30;
pub const TRIANGLES: usize = 8_000_000;
/// The most points, and the most splats, in a scan.
pub const POINTS: usize = 40_000_000;
pub const SPLATS: usize = 16_000_000;
/// The decoded size of all of a level's compressed geometry.
pub const GEOMETRY_BYTES: usize = 1 << 30;
/// Morph targets in use on one mesh.
pub const MORPH_TARGETS: usize = 64;
/// A scene's own lamps. Only the brightest are kept.
pub const LAMPS: usize = 1024;
pub const BRUSH_FACES: usize = 512;
pub const POLYGON_CORNERS: usize = 10_000;
/// Control points along one side of a patch.
pub const PATCH_SIDE: usize = 99;
pub const MACHINES: usize = 4096;
/// Pixels along one side of a texture.
pub const TEXTURE_SIDE: u32 = 8192;
/// The decoded size of all of a level's textures.
pub const TEXTURE_BYTES: usize = 1 << 30;
/// The length of an object's name.
pub const NAME_BYTES: usize = 512;
/// Warnings past this many are only counted.
pub const WARNINGS: usize = 100;

/// The most memory that decoding a file's compressed geometry may take. Real files stay far below
/// this limit, and a small file cannot fill the memory.
pub fn decoded_bytes(file_bytes: usize) -> usize {
    (128 << 20) + 100 * file_bytes
}
