//! What a surface looks like.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use image::RgbaImage;

/// The power that takes a colour as it is stored to linear light.
pub const GAMMA: f32 = 2.2;
/// A corner's own colour and opacity, in sRGB. It multiplies the material's.
pub type VertexColour = [u8; 4];
pub const UNCOLOURED: VertexColour = [u8::MAX; 4];

/// The colour of a surface whose file gives it none: the white of an architect's model.
const PLAIN: Vec4 = Vec4::new(0.93, 0.92, 0.90, 1.0);
const HINT: f32 = 0.25;
/// A surface is drawn at least this opaque, since it blocks all the same.
const LEAST_OPACITY: f32 = 0.25;

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// Multiplies the image. It is sRGB, as the image is.
    pub tint: Vec4,
    /// With none, a map's surface shows a grid, and a mesh's its tint alone.
    pub image: Option<Arc<RgbaImage>>,
    pub sampling: Sampling,
    pub finish: Finish,
    /// A cutout has holes where it is less opaque than this.
    pub cutoff: f32,
    /// Its colours already hold the light, so they are shown as they are.
    pub prelit: bool,
    /// It has maps that only lighting can show, so its colours hold no light.
    pub awaits_light: bool,
    /// Light of its own, in sRGB, and an image that multiplies it.
    pub glow: Vec3,
    pub glow_image: Option<Arc<RgbaImage>>,
    pub glow_mapping: MapLayout,
    /// The file names an image that could not be had. Vertex colours are then most likely masks for it.
    pub lacks_image: bool,
    /// Its back is not drawn.
    pub single_sided: bool,
    /// From 0 to 1, as glTF has them.
    pub roughness: f32,
    pub metalness: f32,
    /// The normal map, the map of roughness (green) and metalness (blue), and that of occlusion (red).
    pub details: [Option<DetailMap>; 3],
}

/// How a further image lies on a surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapLayout {
    pub uses_second_uv: bool,
    pub transform: Affine2,
    pub sampling: Sampling,
}

/// An image that only the higher qualities show, and that is decoded for them.
#[derive(Clone, Debug)]
pub struct DetailMap {
    pub file: Arc<[u8]>,
    pub mapping: MapLayout,
    pub strength: f32,
}

/// How a material is drawn, in the order of drawing.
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

/// The shares of an image that are clear, and partly so.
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
    /// The image if there is one, with the finish that its alpha asks for; else a tint by the name.
    pub fn textured(name: &str, image: Option<Arc<RgbaImage>>) -> Self {
        match image {
            Some(image) => Self::with_image(name, Transparency::of(&image), image),
            None => Self { name: name.into(), tint: tint_of(name), ..Self::plain() },
        }
    }

    /// Nearly white, but told from others by a hint of its name's tint.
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

    /// Whether light is baked onto it.
    pub fn takes_light(&self) -> bool {
        matches!(self.finish, Finish::Matte | Finish::Cutout) && !self.prelit
    }

    /// Makes it see-through. Exporters write 0 for materials that they mean to be opaque.
    pub fn set_opacity(&mut self, opacity: f32) {
        if opacity > 0.0 && opacity < 1.0 {
            self.tint.w = opacity.max(LEAST_OPACITY);
            self.finish = Finish::Translucent;
        }
    }
}

/// A linear colour as it is stored.
pub fn encoded(linear: Vec4) -> Vec4 {
    let linear = linear.clamp(Vec4::ZERO, Vec4::ONE);
    linear.truncate().powf(GAMMA.recip()).extend(linear.w)
}

/// From sRGB channels that run from 0 to 1.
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
