//! A glTF's materials and images. A fault in one of them is only a warning.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::data::{self, Data};
use super::schema::{BaseColour, Cosmetic, Document, MaterialPart, TextureUse};
use crate::formats::builder::Builder;
use crate::formats::files::Finder;
use crate::formats::material::{DetailMap, MapLayout, encoded};
use crate::formats::{Finish, Material, Sampling, Wrap, files, limits};

const DEFAULT_CUTOFF: f32 = 0.5;
/// The share of the background that shows through clear glass.
const GLASS_CLARITY: f32 = 0.75;

/// A material of the level, and how its texture lies on a primitive.
#[derive(Clone, Copy)]
pub struct Paint {
    pub material: u32,
    /// The set of texture coordinates to use, or `None` if the material has no texture.
    pub uv_set: Option<u32>,
    pub uv_transform: Affine2,
    /// The set that the material's other maps use, if they need a different one.
    pub second_uv_set: Option<u32>,
}

/// The index of a primitive's material in the file, and whether the primitive has vertex colours.
pub type MaterialKey = (Option<usize>, bool);

/// Adds the wanted materials to the level.
pub fn read(
    data: &Data,
    wanted: &BTreeSet<MaterialKey>,
    finder: &mut Finder,
    builder: &mut Builder,
) -> HashMap<MaterialKey, Paint> {
    let document = data.document;
    // Images that are not drawn still count as the level's files, so that no output overwrites them.
    let uris = document.images.get().into_iter().flatten().filter_map(|image| image.uri.as_deref());
    for uri in uris.filter(|uri| !uri.starts_with("data:")) {
        let name = data::file_name(uri, finder);
        finder.companion(&name);
    }
    let source = |index| document.materials.item(index, "material")?.get();
    let sources = wanted.iter().filter_map(|wanted| source(wanted.0?).ok());
    let textures = sources.flat_map(|source| [&base_of(source).texture, &source.emissive_texture]);
    let numbers = textures.flatten().filter_map(|texture| image_number(document, texture).ok());
    let images = read_images(data, &numbers.collect(), finder, builder);
    let sources = wanted.iter().filter_map(|wanted| source(wanted.0?).ok());
    let numbers =
        sources.flat_map(details_of).filter_map(|texture| image_number(document, texture?).ok());
    let (mut files, mut room) = (HashMap::new(), limits::TEXTURE_BYTES);
    for number in BTreeSet::from_iter(numbers) {
        // Only the higher qualities show a detail map, so a missing one gives no warning.
        let file = image_file(data, number, finder, Finder::companion)
            .ok()
            .flatten()
            .filter(|file| file.len() <= room);
        room -= file.as_ref().map_or(0, |file| file.len());
        files.extend(file.map(|file| (number, Arc::from(file))));
    }
    let painter = Painter { document, images, files };
    let paint = |&(index, coloured): &MaterialKey| {
        let own = index.and_then(|index| {
            source(index).map_err(|cause| builder.warn(format!("material {index}: {cause}"))).ok()
        });
        let paint = match own {
            Some(own) => painter.paint(own, coloured, builder),
            None if coloured => painter.paint(
                &MaterialPart { double_sided: Cosmetic(Ok(true)), ..MaterialPart::default() },
                coloured,
                builder,
            ),
            None => Paint {
                material: builder.add_material(Material::plain()),
                uv_set: None,
                uv_transform: Affine2::IDENTITY,
                second_uv_set: None,
            },
        };
        ((index, coloured), paint)
    };
    wanted.iter().map(paint).collect()
}

fn base_of(source: &MaterialPart) -> &BaseColour {
    source.extensions.specular_glossiness.as_ref().unwrap_or(&source.pbr_metallic_roughness)
}

fn details_of(source: &MaterialPart) -> [Option<&TextureUse>; 3] {
    [&source.normal_texture, &base_of(source).metallic_roughness_texture, &source.occlusion_texture]
        .map(Cosmetic::given)
}

fn image_number(document: &Document, texture: &TextureUse) -> Result<usize, String> {
    let own = document.textures.item(texture.index, "texture")?;
    (own.extensions.webp.source.or(own.source).or(own.extensions.basis.source))
        .ok_or_else(|| format!("texture {} has no PNG, JPEG, WebP or KTX2 image", texture.index))
}

fn read_images(
    data: &Data,
    numbers: &BTreeSet<usize>,
    finder: &mut Finder,
    builder: &mut Builder,
) -> HashMap<usize, Arc<RgbaImage>> {
    let mut images = HashMap::new();
    // Decoding in batches keeps the cores busy without holding every file in memory.
    for batch in Vec::from_iter(numbers).chunks(4 * rayon::current_num_threads()) {
        let mut found = Vec::new();
        for &&number in batch {
            match image_file(data, number, finder, |finder, name| {
                builder.locate_image(finder, name)
            }) {
                Ok(bytes) => found.extend(bytes.map(|bytes| (number, bytes))),
                Err(cause) => builder.warn(format!("image {number}: {cause}")),
            }
        }
        let decoded = builder.images.decode_all(&Vec::from_iter(found.iter().map(|file| &*file.1)));
        for ((number, _), image) in found.iter().zip(decoded) {
            match image {
                Ok(image) => _ = images.insert(*number, image),
                Err(cause) => builder.warn(format!("image {number}: {cause}")),
            }
        }
    }
    images
}

/// `None` if the image's file is not there.
fn image_file<'a>(
    data: &'a Data,
    number: usize,
    finder: &mut Finder,
    locate: impl FnOnce(&mut Finder, &str) -> Option<PathBuf>,
) -> Result<Option<Cow<'a, [u8]>>, String> {
    let source = data.document.images.item(number, "image")?;
    let uri = source.uri.as_deref().unwrap_or_default();
    if let Some(view) = source.buffer_view {
        return Ok(Some(data.view(view)?.into()));
    }
    if let Some(bytes) = data::inline_bytes(uri) {
        return Ok(Some(bytes?.into()));
    }
    let name = data::file_name(uri, finder);
    let Some(path) = locate(finder, &name) else { return Ok(None) };
    files::read(&path).map(|bytes| Some(bytes.into())).map_err(|fault| format!("{name} {fault}"))
}

/// The set of coordinates that a texture uses, and the transform that it applies to them.
fn uv_layout(texture: &TextureUse) -> (u32, Affine2) {
    let moved = &texture.extensions.transform;
    let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
    let transform =
        Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
    (moved.tex_coord.unwrap_or(texture.tex_coord), transform)
}

struct Painter<'a> {
    document: &'a Document,
    images: HashMap<usize, Arc<RgbaImage>>,
    /// The detail maps, undecoded.
    files: HashMap<usize, Arc<[u8]>>,
}

impl Painter<'_> {
    fn paint(&self, source: &MaterialPart, coloured: bool, builder: &mut Builder) -> Paint {
        let (base, name) = (base_of(source), source.name.text());
        let [image, glow_image] = [&base.texture, &source.emissive_texture].map(|texture| {
            let number = image_number(self.document, texture.as_ref()?);
            self.images.get(&number.map_err(|cause| builder.warn(cause)).ok()?).cloned()
        });
        let strength = source.extensions.emission.emissive_strength.unwrap_or(1.0);
        let glows = glow_image.is_some() || source.emissive_texture.is_none();
        let mut material = Material {
            name: name.into(),
            tint: encoded(base.factor.map_or(Vec4::ONE, Vec4::from)),
            image,
            prelit: source.extensions.unlit.is_some(),
            awaits_light: details_of(source)[..2].iter().any(Option::is_some),
            single_sided: !source.double_sided.0.clone().unwrap_or(true),
            roughness: base.roughness_factor.given().map_or(1.0, |own| own.clamp(0.0, 1.0)),
            // glTF's default is 1, but materials that leave it out are nearly all meant to be matte.
            metalness: base
                .metallic_factor
                .given()
                .map_or(f32::from(details_of(source)[1].is_some()), |own| own.clamp(0.0, 1.0)),
            glow: encoded(
                (Vec3::from(source.emissive_factor) * strength * f32::from(glows)).extend(1.0),
            )
            .truncate(),
            glow_image,
            ..Material::plain()
        };
        material.lacks_image = base.texture.is_some() && material.image.is_none();
        set_finish(&mut material, source, coloured, builder);
        let mut texture = base.texture.as_ref().or(source.emissive_texture.as_ref());
        if material.prelit {
            material.glow = Vec3::ZERO;
        } else if is_all_glow(&material) {
            texture = source.emissive_texture.as_ref();
            material.tint = std::mem::take(&mut material.glow).extend(material.tint.w);
            material.image = material.glow_image.take();
            material.prelit = true;
        }
        material.sampling = texture.and_then(|texture| self.sampling(texture)).unwrap_or_default();
        let details = details_of(source);
        let leading = texture.or(details.into_iter().flatten().next()).map(uv_layout);
        let (uv_set, uv_transform) =
            (leading.map(|layout| layout.0), leading.map_or(Affine2::IDENTITY, |layout| layout.1));
        let mut second_uv_set = None;
        let mut mapping = |texture: &TextureUse| {
            let ((set, own), sampling) =
                (uv_layout(texture), self.sampling(texture).unwrap_or_default());
            let from_leading = own * uv_transform.inverse();
            if Some(set) == uv_set && from_leading.is_finite() {
                return Some(MapLayout {
                    uses_second_uv: false,
                    transform: from_leading,
                    sampling,
                });
            }
            (*second_uv_set.get_or_insert(set) == set).then_some(MapLayout {
                uses_second_uv: true,
                transform: own,
                sampling,
            })
        };
        material.glow_mapping =
            source.emissive_texture.as_ref().and_then(&mut mapping).unwrap_or_default();
        material.details = details.map(|texture| {
            let file = self.files.get(&image_number(self.document, texture?).ok()?)?.clone();
            Some(DetailMap {
                file,
                mapping: mapping(texture?)?,
                strength: texture?.strength.unwrap_or(1.0),
            })
        });
        Paint { material: builder.add_material(material), uv_set, uv_transform, second_uv_set }
    }

    fn sampling(&self, texture: &TextureUse) -> Option<Sampling> {
        let index = self.document.textures.item(texture.index, "texture").ok()?.sampler?;
        let sampler = self.document.samplers.item(index, "sampler").ok()?;
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            glow::CLAMP_TO_EDGE => Wrap::Clamp,
            glow::MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Some(Sampling { wrap, blocky: sampler.mag_filter == glow::NEAREST })
    }
}

/// Whether the glow image is really baked light. Artists put such an image on a black base, or use
/// the same image as the base.
fn is_all_glow(material: &Material) -> bool {
    let Some(glow_image) = &material.glow_image else { return false };
    match &material.image {
        Some(image) if Arc::ptr_eq(image, glow_image) => material.glow.min_element() > 0.9,
        _ => material.tint.truncate() == Vec3::ZERO && material.finish == Finish::Matte,
    }
}

fn set_finish(
    material: &mut Material,
    source: &MaterialPart,
    coloured: bool,
    builder: &mut Builder,
) {
    let seen = material.image.as_ref().map(|image| builder.images.transparency(image));
    // Exporters ask for blending on walls and leaves too, and blended triangles can be drawn out of
    // order. So the image's alpha decides, unless the tint or the vertex colours may add
    // transparency.
    let seen = seen.filter(|_| material.tint.w == 1.0 && !coloured);
    material.cutoff = DEFAULT_CUTOFF;
    material.finish = match (source.alpha_mode.as_str(), seen) {
        ("MASK", _) => {
            material.cutoff = source.alpha_cutoff.unwrap_or(DEFAULT_CUTOFF);
            Finish::Cutout
        }
        ("BLEND", Some(seen)) if seen.is_opaque() => Finish::Matte,
        ("BLEND", Some(seen)) if seen.partial < seen.clear / 2.0 => Finish::Cutout,
        ("BLEND", _) => Finish::Translucent,
        _ => Finish::Matte,
    };
    if material.finish == Finish::Matte {
        let transmission = source.extensions.transmission.transmission_factor;
        material.set_opacity(1.0 - GLASS_CLARITY * transmission.min(1.0));
    }
}
