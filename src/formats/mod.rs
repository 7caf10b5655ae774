//! Turns bytes into a [`Model`] or a [`Cloud`], with a file or a folder for each format.

mod archive;
pub mod builder;
pub mod cafe;
pub mod cloud;
pub mod decoder;
mod fbx;
pub mod files;
mod gltf;
pub mod images;
pub mod limits;
pub mod map;
pub mod material;
mod mesh;
mod model;
mod model_txt;
pub mod names;
mod obj;
mod ply;
mod stl;

pub use material::{Finish, GAMMA, Material, Sampling, UNCOLOURED, VertexColour, Wrap};
pub use mesh::{Attributes, Mesh, Normal, Surface, Triangle};
pub use model::{Daylight, FORMATS, Falloff, Format, Light, Model, Origin, STILL};

use std::path::Path;

use crate::error::Fault;
use crate::options::Columns;
use crate::text;
use builder::Builder;
use cloud::Cloud;
use files::Finder;

/// A `.txt` is a model if a `face` record begins within this many bytes.
const MODEL_TXT_HEAD: usize = 1 << 20;

/// Reads any format but `.map`, whose shapes depend on what its game makes of its entities. A scan is
/// returned, and a mesh goes into `builder`.
pub fn read(
    bytes: &[u8],
    columns: Option<&Columns>,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<Option<Cloud>, Fault> {
    let (text, no_cloud) = (|| text::decode(bytes), |()| None);
    let guarded = |read: &mut dyn FnMut() -> Result<Cloud, Fault>| {
        decoder::caught(read).map_err(Fault::new)?.map(Some)
    };
    let cloud = match builder.model.format {
        Format::Map => Err(Fault::new("a map is read by its game")),
        Format::Obj => obj::read(&text()?, finder, builder).map(no_cloud),
        Format::Gltf => gltf::read(bytes, finder, builder),
        Format::Fbx => fbx::read(bytes, finder, builder).map(no_cloud),
        Format::Ply => ply::read(bytes, finder, builder),
        Format::Stl => stl::read(bytes, builder).map(no_cloud),
        Format::ModelTxt => model_txt::read(&text()?, finder, builder).map(no_cloud),
        Format::Las => guarded(&mut || cloud::las::read(bytes)),
        Format::E57 => guarded(&mut || cloud::e57::read(bytes)),
        Format::Pcd => cloud::pcd::read(bytes).map(Some),
        Format::Xyz => cloud::table::read(&text()?, columns).map(Some),
        Format::Ptx => cloud::ptx::read(&text()?).map(Some),
        Format::Splat => cloud::splat::read_splat(bytes).map(Some),
        Format::Spz => guarded(&mut || cloud::splat::read_spz(bytes)),
        Format::Sog => guarded(&mut || cloud::sog::read(bytes, finder)),
    }?;
    match cloud.as_ref().map(|cloud| (cloud.count, cloud.without_sky().len())) {
        Some((0, _)) => Err(Fault::new("it has no points")),
        Some((count, 0)) => {
            Err(Fault::new(format!("none of its {count} points has a usable position")))
        }
        _ => Ok(cloud),
    }
}

pub fn format_of(path: &Path, bytes: &[u8]) -> Result<Format, Fault> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let compiled = [b"IBSP", b"VBSP", b"BSP2", b"2PSB", b"\x1d\0\0\0", b"\x1e\0\0\0"];
    let is_compiled = extension != "stl" && compiled.iter().any(|magic| bytes.starts_with(*magic));
    if extension == "bsp" || is_compiled {
        return Err(Fault::new("this is a compiled .bsp; open the .map that it was built from"));
    }
    if let Some(advice) = export_advice(path) {
        return Err(Fault::new(advice));
    }
    if bytes.is_empty() {
        return Err(Fault::at(1, "the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Fault::at(
            1,
            "this is a Git LFS pointer; `git lfs pull` fetches the file itself",
        ));
    }
    if extension == "zlayers" {
        return Err(Fault::new("saved layers hold no level to show; only `zwalk walk` opens them"));
    }
    if extension == "txt"
        && model_txt::has_face(&text::decode(&bytes[..bytes.len().min(MODEL_TXT_HEAD)])?)
    {
        return Ok(Format::ModelTxt);
    }
    format_by_extension(&extension).ok_or(Fault::new(
        "unknown kind of file; zwalk opens .map, .obj, .gltf, .glb, .fbx, .ply, .stl and model.txt, \
         and scans as .ply, .las, .laz, .e57, .pcd, .ptx, .xyz, .pts, .csv, .tsv, .txt, .splat, .spz and .sog",
    ))
}

/// The extension must be in lower case. A `.txt` is given as a table, though it may be a model.
pub fn format_by_extension(extension: &str) -> Option<Format> {
    Some(match extension {
        "map" => Format::Map,
        "obj" => Format::Obj,
        "gltf" | "glb" => Format::Gltf,
        "fbx" => Format::Fbx,
        "ply" => Format::Ply,
        "stl" => Format::Stl,
        "las" | "laz" => Format::Las,
        "e57" => Format::E57,
        "pcd" => Format::Pcd,
        "xyz" | "pts" | "csv" | "tsv" | "txt" | "asc" => Format::Xyz,
        "ptx" => Format::Ptx,
        "splat" => Format::Splat,
        "spz" => Format::Spz,
        "sog" | "json" => Format::Sog,
        _ => return None,
    })
}

/// Files that zwalk does not read, and how to get one that it does.
const EXPORTS: [(&[&str], &str); 5] = [
    (
        &["ifc", "ifczip"],
        "Convert it with IfcOpenShell: IfcConvert --use-element-names model.ifc model.glb",
    ),
    (&["blend"], "In Blender, choose File > Export > glTF 2.0."),
    (
        &["dae"],
        "Export glTF, FBX or OBJ from the program that made it, or convert it: assimp export model.dae model.glb",
    ),
    (&["skp"], "In SketchUp, choose File > Export > 3D Model, and pick GLB, FBX or OBJ."),
    (
        &["usd", "usda", "usdc", "usdz"],
        "Import it into Blender, and choose File > Export > glTF 2.0.",
    ),
];

pub fn export_advice(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let how = EXPORTS.iter().find(|entry| entry.0.contains(&&*extension))?.1;
    Some(format!("zwalk does not read .{extension} files. {how}"))
}
