//! The built-in café, read by the same reader as any other map.

use std::path::{Path, PathBuf};

use super::files::{Finder, Store};
use crate::error::Fault;

pub const MAP: &str = include_str!("../../assets/kafe/kafe.map");
/// From the start, up the spiral and over the bridge to the roof.
pub const CAFE_TOUR: &str = include_str!("../../assets/kafe/tour.route");
/// Straight at the kitchen's partition.
pub const CAFE_PARTITION: &str = include_str!("../../assets/kafe/partition.route");

macro_rules! textures {
    ($($name:ident)*) => {
        &[$((concat!("kafe/textures/", stringify!($name), ".png"), include_bytes!(concat!("../../assets/kafe/textures/", stringify!($name), ".png")))),*]
    };
}

const TEXTURES: &[(&str, &[u8])] = textures![
    asphalt awning bark brick cake ceiling china clock crimson deck facade_blue facade_rose facade_sand glass grass iron
    lamp_glow leaves marble menu oak panelling parquet paving picture_hills picture_sea plaster rug sign steel stone
    teal terracotta tiles walnut hatch far_eaves_glow far_field_glow far_hill_glow far_ridge_glow far_roof_glow
    far_rose_glow far_sand_glow far_shade_glow far_wood_glow
];

/// The café's files, which are compiled into the program.
struct BuiltIn;

impl Store for BuiltIn {
    fn read(&self, path: &Path) -> Result<Vec<u8>, Fault> {
        let file = TEXTURES.iter().find(|file| Path::new(file.0) == path);
        file.map(|file| file.1.to_vec()).ok_or_else(|| Fault::new("is not part of the café"))
    }

    fn is_file(&self, path: &Path) -> bool {
        TEXTURES.iter().any(|file| Path::new(file.0) == path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = TEXTURES.iter().flat_map(|file| Path::new(file.0).ancestors());
        paths.filter(|path| path.parent() == Some(folder)).map(Path::to_path_buf).collect()
    }
}

pub fn finder() -> Finder {
    Finder::within(&BuiltIn, Path::new("kafe/kafe.map"))
}
