//! The parts of a glTF document that are used. No other part is looked at, so none can refuse a file.

use std::collections::HashMap;

use serde::de::{DeserializeOwned, Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, String> {
    list.get(index)
        .ok_or_else(|| format!("{what} {index} is out of range: the file has {}", list.len()))
}

/// A part that changes only the look. If it is malformed, only that part is lost.
pub struct Cosmetic<T>(pub Result<T, String>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Cosmetic<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(serde_json::from_str(text).map_err(|error| error.to_string())))
    }
}

impl<T: Default> Default for Cosmetic<T> {
    fn default() -> Self {
        Self(Ok(T::default()))
    }
}

impl<T> Cosmetic<T> {
    pub fn get(&self) -> Result<&T, String> {
        self.0.as_ref().map_err(String::clone)
    }
}

impl<T> Cosmetic<Vec<T>> {
    pub fn item(&self, index: usize, what: &str) -> Result<&T, String> {
        item(self.get()?, index, what)
    }
}

impl<T> Cosmetic<Option<T>> {
    pub fn given(&self) -> Option<&T> {
        self.0.as_ref().ok()?.as_ref()
    }
}

impl Cosmetic<String> {
    pub fn text(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

/// Reads an integer, or a list or a map of integers. glTF allows `6.0` for one, and serde does not.
fn integers<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<T, D::Error> {
    fn drop_fractions(value: &mut Value) {
        match (value.as_f64(), value) {
            (_, Value::Array(items)) => items.iter_mut().for_each(drop_fractions),
            (_, Value::Object(fields)) => fields.values_mut().for_each(drop_fractions),
            (Some(number), value) if number == f64::from(number as u32) => {
                *value = (number as u32).into();
            }
            _ => {}
        }
    }
    let mut value = Value::deserialize(field)?;
    drop_fractions(&mut value);
    T::deserialize(value).map_err(Error::custom)
}

/// Declares structs whose fields have glTF's names and may all be absent. `as` names a field's reader.
macro_rules! parts {
    ($($(#[$about:meta])* $name:ident {
        $($(#[$note:meta])* $field:ident: $kind:ty $(as $reader:literal)?,)*
    })*) => {$(
        $(#[$about])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$note])* $(#[serde(deserialize_with = $reader)])? pub $field: $kind,)*
        }
    )*};
}

parts! {
    Document {
        extensions_required: Cosmetic<Vec<String>>,
        scene: Option<usize> as "integers",
        scenes: Vec<NodeList>,
        nodes: Vec<SceneNode>,
        meshes: Vec<MeshPart>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Resource>,
        skins: Cosmetic<Vec<Skin>>,
        materials: Cosmetic<Vec<Cosmetic<MaterialPart>>>,
        textures: Cosmetic<Vec<TexturePart>>,
        samplers: Cosmetic<Vec<Sampler>>,
        images: Cosmetic<Vec<Resource>>,
        extensions: Cosmetic<DocumentExtensions>,
    }
    DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: LampList,
    }
    LampList { lights: Vec<Lamp>, }
    Lamp {
        #[serde(rename = "type")]
        kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f64>,
        spot: Cone,
    }
    Cone { outer_cone_angle: Option<f64>, }

    NodeList { nodes: Vec<usize> as "integers", }
    SceneNode {
        name: Cosmetic<String>,
        children: Vec<usize> as "integers",
        mesh: Option<usize> as "integers",
        skin: Option<usize> as "integers",
        camera: Option<IgnoredAny>,
        weights: Option<Vec<f64>>,
        matrix: Option<[f32; 16]>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Cosmetic<LampUse>,
    }
    Visibility { visible: Option<bool>, }
    Instancing { attributes: HashMap<String, usize> as "integers", }
    LampUse { light: Option<usize> as "integers", }
    Skin {
        joints: Vec<usize> as "integers",
        inverse_bind_matrices: Option<usize> as "integers",
    }

    MeshPart {
        name: Cosmetic<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f64>,
    }
    Primitive {
        attributes: HashMap<String, usize> as "integers",
        indices: Option<usize> as "integers",
        /// Anything but an integer means no material, and must not refuse the file.
        material: Value as "integers",
        mode: Option<u32> as "integers",
        targets: Vec<HashMap<String, usize>> as "integers",
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
        #[serde(rename = "KHR_gaussian_splatting")]
        splatting: Splatting,
    }
    Splatting {
        color_space: Cosmetic<String>,
        extensions: SplattingExtensions,
    }
    SplattingExtensions {
        #[serde(rename = "KHR_gaussian_splatting_compression_spz_2")]
        spz: Option<PackedSplats>,
    }
    PackedSplats { buffer_view: usize as "integers", }
    Draco {
        buffer_view: usize as "integers",
        attributes: HashMap<String, u32> as "integers",
    }

    Accessor {
        buffer_view: Option<usize> as "integers",
        byte_offset: usize as "integers",
        component_type: u32 as "integers",
        normalized: bool,
        count: usize as "integers",
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize as "integers",
        indices: SparseRun,
        values: SparseRun,
    }
    SparseRun {
        buffer_view: usize as "integers",
        byte_offset: usize as "integers",
        component_type: u32 as "integers",
    }
    BufferView {
        buffer: usize as "integers",
        byte_offset: usize as "integers",
        byte_length: usize as "integers",
        byte_stride: usize as "integers",
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize as "integers",
        byte_offset: usize as "integers",
        byte_length: usize as "integers",
        byte_stride: usize as "integers",
        count: usize as "integers",
        mode: String,
        filter: Option<String>,
    }
    /// A buffer or an image.
    Resource {
        uri: Option<String>,
        buffer_view: Option<usize> as "integers",
    }

    MaterialPart {
        name: Cosmetic<String>,
        pbr_metallic_roughness: BaseColour,
        normal_texture: Cosmetic<Option<TextureUse>>,
        occlusion_texture: Cosmetic<Option<TextureUse>>,
        double_sided: Cosmetic<bool>,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        extensions: MaterialExtensions,
    }
    BaseColour {
        #[serde(rename = "baseColorFactor", alias = "diffuseFactor")]
        factor: Option<[f32; 4]>,
        #[serde(rename = "baseColorTexture", alias = "diffuseTexture")]
        texture: Option<TextureUse>,
        metallic_roughness_texture: Cosmetic<Option<TextureUse>>,
        metallic_factor: Cosmetic<Option<f32>>,
        roughness_factor: Cosmetic<Option<f32>>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<BaseColour>,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emission: Emission,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
    }
    Emission { emissive_strength: Option<f32>, }
    Transmission { transmission_factor: f32, }
    TextureUse {
        index: usize as "integers",
        tex_coord: u32 as "integers",
        #[serde(alias = "scale")]
        strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: UvTransform,
    }
    UvTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32> as "integers",
    }
    TexturePart {
        source: Option<usize> as "integers",
        sampler: Option<usize> as "integers",
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: ImageUse,
        #[serde(rename = "KHR_texture_basisu")]
        basis: ImageUse,
    }
    ImageUse { source: Option<usize> as "integers", }
    Sampler {
        mag_filter: u32 as "integers",
        wrap_s: u32 as "integers",
        wrap_t: u32 as "integers",
    }
}
