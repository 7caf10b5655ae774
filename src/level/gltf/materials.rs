//! A glTF's base colours and textures. A bad image is only a warning.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec4, Vec4Swizzles};
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root};
use image::RgbaImage;

use super::data::{self, Data, item};
use crate::level::builder::Builder;
use crate::level::error::listed;
use crate::level::files::Finder;
use crate::level::{Finish, GAMMA, Material};

/// A material of the level, and how its texture lies on a primitive.
#[derive(Clone, Copy)]
pub struct Paint {
    pub material: u32,
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

#[derive(Default)]
pub struct Materials {
    paints: HashMap<Option<usize>, Paint>,
    images: HashMap<usize, Option<Arc<RgbaImage>>>,
    missing: Vec<String>,
}

impl Materials {
    pub fn get(
        &mut self,
        root: &Root,
        data: &Data,
        index: Option<Index<json::Material>>,
        finder: &mut Finder,
        builder: &mut Builder,
    ) -> Result<Paint, String> {
        if let Some(&paint) = self.paints.get(&index.map(|index| index.value())) {
            return Ok(paint);
        }
        let (mut material, mut uv_set, mut uv_transform) =
            (Material::plain(), 0, Affine2::IDENTITY);
        if let Some(index) = index {
            let source = item(&root.materials, index, "material")?;
            let pbr = &source.pbr_metallic_roughness;
            let factor = Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE);
            material.name = source.name.clone().unwrap_or_default();
            material.tint = factor.xyz().powf(GAMMA.recip()).extend(factor.w);
            material.finish = match source.alpha_mode {
                Valid(AlphaMode::Mask) => Finish::Cutout,
                Valid(AlphaMode::Blend) => Finish::Translucent,
                _ => Finish::Matte,
            };
            if let Some(info) = &pbr.base_color_texture {
                let image = self.image(root, data, info.index, finder, builder);
                material.image = image.unwrap_or_else(|cause| {
                    builder.warn(format!("material {index}: {cause}"));
                    None
                });
                uv_set = info.tex_coord;
                if let Some(moved) = info
                    .extensions
                    .as_ref()
                    .and_then(|extensions| extensions.texture_transform.as_ref())
                {
                    uv_set = moved.tex_coord.unwrap_or(uv_set);
                    uv_transform = Affine2::from_scale_angle_translation(
                        moved.scale.0.into(),
                        -moved.rotation.0,
                        moved.offset.0.into(),
                    );
                }
            }
        }
        let paint = Paint { material: builder.add_material(material), uv_set, uv_transform };
        self.paints.insert(index.map(|index| index.value()), paint);
        Ok(paint)
    }

    pub fn report(&self, builder: &mut Builder) {
        if !self.missing.is_empty() {
            builder.warn(format!("textures not found: {}", listed(&self.missing)));
        }
    }

    fn image(
        &mut self,
        root: &Root,
        data: &Data,
        texture: Index<json::Texture>,
        finder: &mut Finder,
        builder: &mut Builder,
    ) -> Result<Option<Arc<RgbaImage>>, String> {
        let index = item(&root.textures, texture, "texture")?.source;
        let source = root
            .images
            .get(index.value())
            .ok_or_else(|| format!("texture {texture} has no PNG or JPEG image"))?;
        if let Some(known) = self.images.get(&index.value()) {
            return Ok(known.clone());
        }
        let uri = source.uri.as_deref().unwrap_or_default();
        let image = match (source.buffer_view, data::inline_bytes(uri)) {
            (Some(view), _) => {
                data.view(view).and_then(|bytes| builder.images.decode(bytes)).map(Some)
            }
            (None, Some(bytes)) => bytes.and_then(|bytes| builder.images.decode(&bytes)).map(Some),
            (None, None) => {
                let name = data::file_name(uri, finder);
                Ok(builder.find_image(finder, &name, &mut self.missing))
            }
        };
        self.images.insert(index.value(), image.clone().unwrap_or_default());
        image.map_err(|cause| format!("image {index}: {cause}"))
    }
}
