//! The passes of the bake, and the lightmap that they give.

use std::sync::Arc;

use glam::{DVec3, IVec2, UVec2, Vec3};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use super::texels::Texels;
use super::tracer::{self, Tracer};
use crate::background::{Background, lower_priority};
use crate::formats::{Daylight, GAMMA};
use crate::render::scenery::{Mipmaps, Scenery, details_of};

/// Charts differ in size by thousands of times, so jobs are kept small.
const CHARTS_PER_JOB: usize = 16;
/// Light approaches this limit gradually, so that sunshine does not burn textures out.
const BRIGHTEST: f32 = 1.75;

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The light on every chart.
pub struct Lightmap {
    /// Half the light, gamma-encoded. Alpha is zero where the light is that on the face's back.
    pub image: RgbaImage,
    /// Each material's detail maps. They come with the finished light.
    pub details: Vec<[Option<Arc<Mipmaps>>; 3]>,
    tracer: Arc<Tracer>,
}

impl Lightmap {
    pub fn daylight(&self) -> Daylight {
        self.tracer.daylight
    }

    /// A vector towards the lamps and the sun that shine on `point`. Its length is their share of the
    /// light there.
    pub fn key_light(&self, point: DVec3) -> Vec3 {
        self.tracer.key_light(point)
    }

    /// The light on the first surface under `point`, gamma-encoded, if its upper side was baked. A
    /// corner of a small face may be buried, so the brightest is taken.
    pub fn light_under(&self, point: DVec3) -> Option<Vec3> {
        let (texels, is_front) = self.tracer.texels_under(point)?;
        let lights = texels.iter().map(|texel| self.image.get_pixel(texel.x, texel.y).0);
        let [r, g, b, _] = lights.filter(|it| (it[3] > 0) == is_front).max_by_key(|it| it[1])?;
        Some(Vec3::from([r, g, b].map(f32::from)) / 127.5)
    }
}

/// Sends a quick lightmap and then the finished one, and leaves a core for the window. With no
/// `towards_sun`, the level's own sun is used.
pub fn bake_in_background(
    scenery: Arc<Scenery>,
    towards_sun: Option<DVec3>,
) -> Background<Lightmap> {
    Background::on_thread(move |sender, cancel| {
        let (threads, wanted) = ((cores() - 1).max(1), || cancel.check().is_ok());
        bake(&scenery, towards_sun, threads, wanted, |lightmap| _ = sender.send(lightmap));
    })
}

/// Bakes on every core, and returns the finished lightmap.
pub fn bake_now(scenery: &Arc<Scenery>) -> Option<Lightmap> {
    let mut finished = None;
    bake(scenery, None, cores(), || true, |lightmap| finished = Some(lightmap));
    finished
}

/// Gives up as soon as `wanted` returns false.
fn bake(
    scenery: &Arc<Scenery>,
    towards_sun: Option<DVec3>,
    threads: usize,
    wanted: impl Fn() -> bool + Sync,
    mut deliver: impl FnMut(Lightmap),
) -> Option<()> {
    let (charts, probes) = (&scenery.atlas.charts, &scenery.atlas.probes);
    (charts.len() + probes.len() > 0).then_some(())?;
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| lower_priority());
    let pool = pool.build().ok()?;
    let each_chart = |work: &(dyn Fn(usize) -> Texels + Sync)| {
        let numbers = (0..charts.len()).into_par_iter().with_max_len(CHARTS_PER_JOB);
        pool.install(|| {
            numbers.map(|number| wanted().then(|| work(number))).collect::<Option<Vec<_>>>()
        })
    };
    let tracer = Arc::new(pool.install(|| Tracer::new(scenery.clone(), towards_sun)));
    let direct = each_chart(&|number| tracer.direct(number))?;
    let each_probe = |work: &(dyn Fn(usize) -> Vec3 + Sync)| {
        let numbers = (0..probes.len()).into_par_iter();
        pool.install(|| {
            numbers.map(|number| wanted().then(|| work(number))).collect::<Option<Vec<_>>>()
        })
    };
    let lit = tracer.smoothed(each_probe(&|number| tracer.direct_on_probe(number))?);
    deliver(pool.install(|| {
        develop(&tracer, &direct, |_, _| None, |number| lit[number] + tracer.fill_on_probe(number))
    }));
    let ambient = each_chart(&|number| tracer.ambient(number, &direct))?;
    let sample =
        |number: usize, texel| ambient[number].sample(tracer::coarse_place(&charts[number], texel));
    let around = tracer.smoothed(each_probe(&|number| tracer.ambient_on_probe(number, &direct))?);
    let finished =
        pool.install(|| develop(&tracer, &direct, sample, |number| lit[number] + around[number]));
    deliver(Lightmap { details: details_of(&scenery.stage.level, &wanted), ..finished });
    Some(())
}

/// Joins the direct light and the ambient, where that is known.
fn develop(
    tracer: &Arc<Tracer>,
    direct: &[Texels],
    ambient: impl Fn(usize, IVec2) -> Option<Vec3>,
    on_probe: impl Fn(usize) -> Vec3,
) -> Lightmap {
    let atlas = &tracer.scenery.atlas;
    let least = Vec3::splat(tracer.scenery.stage.level.least_light.clamp(0.0, 1.0));
    let mut image = RgbaImage::new(atlas.size.x, atlas.size.y);
    let mut put = |texel: UVec2, light: Vec3, is_turned: bool| {
        let eased = light.max(Vec3::ZERO) / (light.max_element().max(0.0) / BRIGHTEST).hypot(1.0);
        let encoded = (eased.powf(GAMMA.recip()).max(least) * 127.5 + 0.5)
            .extend(255.0 * f32::from(!is_turned));
        image.put_pixel(texel.x, texel.y, Rgba(encoded.to_array().map(|channel| channel as u8)));
    };
    for (number, (chart, direct)) in atlas.charts.iter().zip(direct).enumerate() {
        let (direct, fill) = (direct.spread().spread(), Vec3::splat(tracer.fill(number)));
        for texel in
            (0..chart.size.y).flat_map(|y| (0..chart.size.x).map(move |x| UVec2::new(x, y)))
        {
            let light = direct.get(texel.as_ivec2()).unwrap_or_default()
                + ambient(number, texel.as_ivec2()).unwrap_or(fill);
            put(chart.corner + texel, light, tracer.is_turned(number));
        }
    }
    for number in 0..atlas.probes.len() {
        put(atlas.probe_texel(number), on_probe(number), tracer.turned_probes[number]);
    }
    Lightmap { image, details: Vec::new(), tracer: tracer.clone() }
}
