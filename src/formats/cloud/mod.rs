//! Point clouds and Gaussian splats, each read into one plain [`Cloud`].

mod e57;
mod las;
mod pcd;
pub(super) mod samples;
mod sog;
mod splat;
mod xyz;

pub use samples::{Cloud, Splat};

use super::files::Finder;
use super::{Format, decoder, ply};
use crate::error::Fault;
use crate::text;

/// Reads a scan, or returns `None` if the file is a map or a mesh.
pub fn read(format: Format, bytes: &[u8], finder: &mut Finder) -> Option<Result<Cloud, Fault>> {
    let cloud = match format {
        Format::Ply => ply::read_cloud(bytes)?,
        Format::Las => guarded(|| las::read(bytes)),
        Format::E57 => guarded(|| e57::read(bytes)),
        Format::Pcd => pcd::read(bytes),
        Format::Xyz => text::decode(bytes).and_then(|text| xyz::read(&text)),
        Format::Splat => splat::read_splat(bytes),
        Format::Spz => guarded(|| splat::read_spz(bytes)),
        Format::Sog => guarded(|| sog::read(bytes, finder)),
        _ => return None,
    };
    Some(cloud.and_then(|cloud| match (cloud.count, cloud.points.len()) {
        (0, _) => Err(Fault::new("it has no points")),
        (count, 0) => Err(Fault::new(format!("none of its {count} points has a usable position"))),
        _ => Ok(cloud),
    }))
}

fn guarded(read: impl FnOnce() -> Result<Cloud, Fault>) -> Result<Cloud, Fault> {
    decoder::caught(read).map_err(Fault::new)?
}
