//! Turns bytes into a [`Model`], with a file or a folder for each format.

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
use crate::text;
use builder::Builder;
use files::Finder;

/// Reads any format but `.map`, whose shapes depend on what its game makes of its entities.
pub fn read_mesh(bytes: &[u8], finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    match builder.model.format {
        Format::Obj => obj::read(&text::decode(bytes)?, finder, builder),
        Format::Gltf => gltf::read(bytes, finder, builder),
        Format::Fbx => fbx::read(bytes, finder, builder),
        Format::Ply => ply::read(bytes, finder, builder),
        Format::Stl => stl::read(bytes, builder),
        Format::ModelTxt => model_txt::read(&text::decode(bytes)?, finder, builder),
        _ => Err(Fault::new("a map or a scan is no mesh")),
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
    format_by_extension(&extension).ok_or(Fault::new(
        "unknown kind of file; zwalk opens .map, .obj, .gltf, .glb, .fbx, .ply, .stl and model.txt, \
         and scans as .ply, .las, .laz, .e57, .pcd, .xyz, .pts, .splat, .spz and .sog",
    ))
}

/// The extension must be in lower case.
pub fn format_by_extension(extension: &str) -> Option<Format> {
    Some(match extension {
        "map" => Format::Map,
        "obj" => Format::Obj,
        "gltf" | "glb" => Format::Gltf,
        "fbx" => Format::Fbx,
        "ply" => Format::Ply,
        "stl" => Format::Stl,
        "txt" => Format::ModelTxt,
        "las" | "laz" => Format::Las,
        "e57" => Format::E57,
        "pcd" => Format::Pcd,
        "xyz" | "pts" | "csv" | "asc" => Format::Xyz,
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
