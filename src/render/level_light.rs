//! The level's lightmap and detail maps on the GPU, and the work that makes them.

use std::sync::Arc;

use glam::DVec3;

use super::camera::View;
use super::light::{BackgroundBake, Bake, Lightmap};
use super::scenery::{Details, Mipmaps, Scenery};
use crate::background::{Background, Cancel};
use crate::gl::{Gl, GlError, Texture};

pub struct LevelLight {
    pub lightmap: Option<(Lightmap, Texture)>,
    gl: Gl,
    scenery: Arc<Scenery>,
    /// A window's light is baked in the background.
    bake: Option<BackgroundBake>,
    decoding: Option<Background<Details>>,
    /// A command's light is baked before each picture. Once that has begun, this holds its bake, or
    /// `None` for a level that takes no light.
    bake_by_views: Option<Option<Bake>>,
    detail_textures: Vec<Option<Texture>>,
    /// For each material, its places among the detail textures.
    details: Vec<[Option<usize>; 3]>,
}

/// The image is dropped here, so that no more than one is held twice.
pub fn texture_of(gl: &Gl, levels: Mipmaps) -> Result<Texture, GlError> {
    Texture::new(gl, &Vec::from_iter(levels.iter().map(Arc::as_ref)))
}

impl LevelLight {
    pub fn new(gl: &Gl, scenery: Arc<Scenery>) -> Self {
        Self {
            lightmap: None,
            gl: gl.clone(),
            scenery,
            bake: None,
            decoding: None,
            bake_by_views: None,
            detail_textures: Vec::new(),
            details: Vec::new(),
        }
    }

    /// A material's normal, roughness and occlusion maps, once they are decoded.
    pub fn details_of(&self, material: usize) -> [Option<&Texture>; 3] {
        let maps = self.details.get(material).unwrap_or(&[None; 3]);
        maps.map(|map| self.detail_textures[map?].as_ref())
    }

    /// Tells the bake in the background what the window shows.
    pub fn show(&mut self, view: View) {
        self.bake.iter_mut().for_each(|bake| bake.show(view));
    }

    /// Starts to bake the light, in place of any bake that is running.
    pub fn bake_in_background(&mut self, towards_sun: Option<DVec3>) {
        let earlier = self.lightmap.as_ref().map(|(lightmap, _)| lightmap.image.clone());
        self.bake = Some(BackgroundBake::begin(self.scenery.clone(), towards_sun, earlier));
        let stage = self.scenery.stage.clone();
        self.decoding.get_or_insert_with(|| {
            Background::on_own_pool(move |details, _| _ = details.send(Details::of(&stage.level)))
        });
    }

    /// Bakes what a view shows and has no light yet, and waits for that.
    pub fn bake_view(&mut self, view: View) -> Result<(), GlError> {
        self.bake_now(|bake| bake.light_view(view))
    }

    #[cfg(feature = "internals")]
    pub fn bake_all(&mut self) -> Result<(), GlError> {
        self.bake_now(|bake| {
            bake.light_share(1);
            true
        })
    }

    /// `work` returns whether it has baked anything.
    fn bake_now(&mut self, work: impl FnOnce(&mut Bake) -> bool) -> Result<(), GlError> {
        if self.bake_by_views.is_none() {
            self.set_details(Details::of(&self.scenery.stage.level));
        }
        let begin = || Bake::new(self.scenery.clone(), None, None, Cancel::default());
        let Some(bake) = self.bake_by_views.get_or_insert_with(begin) else { return Ok(()) };
        let lightmap = (work(bake) || self.lightmap.is_none()).then(|| bake.lightmap());
        lightmap.map_or(Ok(()), |lightmap| self.set_lightmap(lightmap))
    }

    pub fn is_baking(&self) -> bool {
        self.bake.as_ref().is_some_and(|bake| bake.work.is_running())
            || self.decoding.as_ref().is_some_and(Background::is_running)
    }

    /// Takes the newest lightmap and the detail maps, and returns whether any had come.
    pub fn take_baked(&mut self) -> Result<bool, GlError> {
        let details = self.decoding.as_ref().and_then(|work| work.results.try_recv().ok());
        let newest = self.bake.as_ref().and_then(|bake| bake.work.results.try_iter().last());
        let has_details = details.map(|details| self.set_details(details)).is_some();
        newest.map_or(Ok(has_details), |lightmap| self.set_lightmap(lightmap).map(|()| true))
    }

    /// A detail map that the driver has no room for is left out.
    fn set_details(&mut self, Details { images, materials }: Details) {
        let textures = images.into_iter().map(|image| texture_of(&self.gl, image?).ok());
        (self.detail_textures, self.details) = (textures.collect(), materials);
    }

    fn set_lightmap(&mut self, lightmap: Lightmap) -> Result<(), GlError> {
        let texture = Texture::new(&self.gl, &[&lightmap.image])?;
        self.lightmap = Some((lightmap, texture));
        Ok(())
    }
}
