//! The built-in café, read by the same reader as any other map.

use super::builder::Builder;
use super::files::Finder;
use super::{Fault, Format, Level, Source, map};

pub const NAME: &str = "the built-in café";
/// From the start, up the spiral and over the bridge to the roof.
pub const CAFE_TOUR: &str = include_str!("../../assets/kafe/tour.route");
/// Straight at the kitchen's partition.
pub const CAFE_PARTITION: &str = include_str!("../../assets/kafe/partition.route");

macro_rules! textures {
    ($($name:ident)*) => {
        &[$((stringify!($name), include_bytes!(concat!("../../assets/kafe/textures/", stringify!($name), ".png")))),*]
    };
}

const TEXTURES: &[(&str, &[u8])] = textures![
    asphalt awning bark brick cake ceiling china clock crimson deck facade_blue facade_rose facade_sand glass grass iron
    lamp_glow leaves marble menu oak panelling parquet paving picture_hills picture_sea plaster rug sign steel stone
    teal terracotta tiles walnut
];

pub fn read(source: &Source) -> Result<Level, Fault> {
    let mut builder = Builder::new(Format::Map, source);
    map::read(
        include_str!("../../assets/kafe/kafe.map"),
        source.casting,
        &mut Finder::default(),
        &mut builder,
    )?;
    builder.finish()
}

pub fn texture(name: &str) -> Option<&'static [u8]> {
    TEXTURES.iter().find(|texture| texture.0 == name).map(|texture| texture.1)
}
