//! What a surface looks like.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use image::RgbaImage;

/// A stored colour raised to this power is linear light.
pub const GAMMA: f32 = 2.2;
/// A corner's own colour and opacity, in sRGB. It multiplies the material's.
pub type VertexColour = [u8; 4];
pub const UNCOLOURED: VertexColour = [u8::MAX; 4];

/// The colour of a surface whose file gives it none: the white of an architect's model.
const PLAIN: Vec4 = Vec4::new(0.93, 0.92, 0.90, 1.0);
const HINT: f32 = 0.25;
/// A see-through surface is drawn at least this opaque, since it still blocks the body.
const LEAST_OPACITY: f32 = 0.25;

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// An sRGB colour that multiplies the image.
    pub tint: Vec4,
    /// Without an image, a map's surface shows a grid, and a mesh's surface shows only its tint.
    pub image: Option<Arc<RgbaImage>>,
    pub sampling: Sampling,
    pub finish: Finish,
    /// A cutout has holes where it is less opaque than this.
    pub cutoff: f32,
    /// The colours already include lighting, so they are shown as they are.
    pub prelit: bool,
    /// The material has a normal or roughness map, which shows that its colours include no lighting.
    pub awaits_light: bool,
    /// The light that the surface gives off, in sRGB, and an image that multiplies that light.
    pub glow: Vec3,
    pub glow_image: Option<Arc<RgbaImage>>,
    pub glow_mapping: MapLayout,
    /// The file names an image that could not be read. Any vertex colours are then probably masks.
    pub lacks_image: bool,
    /// The back of the surface is not drawn.
    pub single_sided: bool,
    /// Roughness and metalness run from 0 to 1, as in glTF.
    pub roughness: f32,
    pub metalness: f32,
    /// The normal map, the map of roughness (green) and metalness (blue), and the occlusion map (red).
    pub details: [Option<DetailMap>; 3],
}

/// How an image other than the base colour's is laid on a surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapLayout {
    pub uses_second_uv: bool,
    pub transform: Affine2,
    pub sampling: Sampling,
}

/// An image that only the higher qualities show. It stays undecoded until one of them needs it.
#[derive(Clone, Debug)]
pub struct DetailMap {
    pub file: Arc<[u8]>,
    pub mapping: MapLayout,
    pub strength: f32,
}

/// How a material is drawn. The variants are in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Finish {
    Matte,
    /// Shines by itself, and casts no shadow.
    Glowing,
    /// Has holes where the image is transparent.
    Cutout,
    Sky,
    Translucent,
}

/// How an image is read between its texels and beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    pub wrap: [Wrap; 2],
    /// Texels are drawn as sharp squares.
    pub blocky: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// The shares of an image's pixels that are fully transparent, and partly transparent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transparency {
    pub clear: f32,
    pub partial: f32,
}

impl Transparency {
    pub fn of(image: &RgbaImage) -> Self {
        let share = |alphas: std::ops::Range<u8>| {
            let within = image.pixels().filter(|pixel| alphas.contains(&pixel[3]));
            within.count() as f32 / image.pixels().len() as f32
        };
        Self { clear: share(0..16), partial: share(16..240) }
    }

    pub fn is_opaque(self) -> bool {
        self.clear + self.partial == 0.0
    }
}

impl Material {
    /// A material with this image and the finish that its alpha calls for. Without an image, the
    /// name chooses a tint.
    pub fn textured(name: &str, image: Option<Arc<RgbaImage>>) -> Self {
        match image {
            Some(image) => Self::with_image(name, Transparency::of(&image), image),
            None => Self { name: name.into(), tint: tint_of(name), ..Self::plain() },
        }
    }

    /// A nearly white material, faintly tinted by its name so that it can be told from others.
    pub fn pale(name: &str) -> Self {
        Self { name: name.into(), tint: PLAIN.lerp(tint_of(name), HINT), ..Self::plain() }
    }

    pub fn with_image(name: &str, transparency: Transparency, image: Arc<RgbaImage>) -> Self {
        let finish = match transparency {
            Transparency { partial, .. } if partial > 0.5 => Finish::Translucent,
            Transparency { clear, .. } if clear > 0.0 => Finish::Cutout,
            _ => Finish::Matte,
        };
        Self { name: name.into(), tint: Vec4::ONE, image: Some(image), finish, ..Self::plain() }
    }

    pub fn plain() -> Self {
        Self {
            name: String::new(),
            tint: PLAIN,
            image: None,
            sampling: Sampling::default(),
            finish: Finish::Matte,
            cutoff: 0.4,
            prelit: false,
            awaits_light: false,
            glow: Vec3::ZERO,
            glow_image: None,
            glow_mapping: MapLayout::default(),
            lacks_image: false,
            single_sided: false,
            roughness: 1.0,
            metalness: 0.0,
            details: Default::default(),
        }
    }

    /// Whether light is baked onto the material.
    pub fn takes_light(&self) -> bool {
        matches!(self.finish, Finish::Matte | Finish::Cutout) && !self.prelit
    }

    /// Makes the material see-through. An opacity of 0 is ignored, as exporters write it for opaque
    /// ones.
    pub fn set_opacity(&mut self, opacity: f32) {
        if opacity > 0.0 && opacity < 1.0 {
            self.tint.w = opacity.max(LEAST_OPACITY);
            self.finish = Finish::Translucent;
        }
    }
}

/// Converts a linear colour to the gamma in which colours are stored.
pub fn encoded(linear: Vec4) -> Vec4 {
    let linear = linear.clamp(Vec4::ZERO, Vec4::ONE);
    linear.truncate().powf(GAMMA.recip()).extend(linear.w)
}

/// The value that is full brightness in a file whose brightest channel is `most`. Colours come as
/// fractions, bytes or 16 bits, whatever type of number holds them.
pub fn full_brightness(most: f32) -> f32 {
    [1.0, 255.0].into_iter().find(|full| most < full + 1.0).unwrap_or(65535.0)
}

/// Packs sRGB channels that run from 0 to 1.
pub fn vertex_colour(colour: Vec4) -> VertexColour {
    (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// A soft colour that is the same for a name on every computer.
fn tint_of(name: &str) -> Vec4 {
    let hash = name
        .to_lowercase()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let hue = (hash % 360) as f32 / 360.0;
    let wave =
        (Vec3::new(0.0, 1.0, 2.0) / 3.0 + hue).map(|turn| (turn * std::f32::consts::TAU).cos());
    (wave * 0.05 + 0.56 + (hash >> 28) as f32 / 70.0).extend(1.0)
}
