//! Baked light: lamps and sun with shadows, then sky and one bounce. It runs on other threads, and
//! the level is drawn with plain shading until it is done.

pub mod charts;
mod sides;
mod texels;
mod tracer;

use std::sync::Arc;

use glam::{DVec3, IVec2, Vec3};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use super::scenery::Scenery;
use crate::formats::{Daylight, GAMMA};
use crate::level::Level;
use texels::Texels;
use tracer::Tracer;

/// Charts differ in size by thousands of times, so jobs are kept small.
const CHARTS_PER_JOB: usize = 16;
/// Light is eased towards this most, so that sunshine does not burn textures out.
const BRIGHTEST: f32 = 1.75;
const DEFAULT_DAYLIGHT: Daylight = Daylight {
    towards_sun: DVec3::new(0.424, 0.707, 0.566),
    sun: Vec3::new(0.62, 0.55, 0.44),
    sky: Vec3::new(0.2, 0.24, 0.3),
};

pub fn daylight(level: &Level) -> Daylight {
    level.daylight.unwrap_or(DEFAULT_DAYLIGHT)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The light on every chart.
pub struct Lightmap {
    /// Half the light, gamma-encoded. Alpha is zero where it is the light on the face's back.
    pub image: RgbaImage,
    tracer: Arc<Tracer>,
}

impl Lightmap {
    /// The light on the first surface under `point`, gamma-encoded.
    pub fn light_under(&self, point: DVec3) -> Option<Vec3> {
        let (chart, at) = self.tracer.chart_under(point)?;
        let texel = chart.corner + chart.texel_at(at).round().as_uvec2();
        let Rgba([r, g, b, _]) = *self.image.get_pixel(texel.x, texel.y);
        Some(Vec3::from([r, g, b].map(f32::from)) / 127.5)
    }
}

/// Delivers a quick lightmap and then the finished one. It gives up as soon as `wanted` says no.
pub fn bake(
    scenery: &Arc<Scenery>,
    threads: usize,
    wanted: impl Fn() -> bool + Sync,
    mut deliver: impl FnMut(Lightmap),
) -> Option<()> {
    let charts = Some(&scenery.atlas.charts).filter(|charts| !charts.is_empty())?;
    // Frames come first. Where this is refused, they are only slower for a while.
    let yield_to_frames =
        |_| _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(yield_to_frames);
    let pool = pool.build().ok()?;
    let each_chart = |work: &(dyn Fn(usize) -> Texels + Sync)| {
        let numbers = (0..charts.len()).into_par_iter().with_max_len(CHARTS_PER_JOB);
        pool.install(|| {
            numbers.map(|number| wanted().then(|| work(number))).collect::<Option<Vec<_>>>()
        })
    };
    let tracer = Arc::new(pool.install(|| Tracer::new(scenery.clone())));
    let direct = each_chart(&|number| tracer.direct(number))?;
    deliver(pool.install(|| develop(&tracer, &direct, |_, _| None)));
    let ambient = each_chart(&|number| tracer.ambient(number, &direct))?;
    let sample =
        |number: usize, texel| ambient[number].sample(tracer::coarse_place(&charts[number], texel));
    deliver(pool.install(|| develop(&tracer, &direct, sample)));
    Some(())
}

/// Joins the direct light and the ambient, where that is known.
fn develop(
    tracer: &Arc<Tracer>,
    direct: &[Texels],
    ambient: impl Fn(usize, IVec2) -> Option<Vec3>,
) -> Lightmap {
    let atlas = &tracer.scenery.atlas;
    let least = Vec3::splat(tracer.scenery.stage.level.least_light.clamp(0.0, 1.0));
    let mut image = RgbaImage::new(atlas.size.x, atlas.size.y);
    for (number, (chart, direct)) in atlas.charts.iter().zip(direct).enumerate() {
        let direct = direct.spread().spread();
        let fill = tracer.fill(number);
        let side = if tracer.is_turned(number) { 0.0 } else { 255.0 };
        for (x, y) in (0..chart.size.y).flat_map(|y| (0..chart.size.x).map(move |x| (x, y))) {
            let texel = IVec2::new(x as i32, y as i32);
            let light = direct.get(texel).unwrap_or_default()
                + ambient(number, texel).unwrap_or(Vec3::splat(fill));
            let eased =
                light.max(Vec3::ZERO) / (light.max_element().max(0.0) / BRIGHTEST).hypot(1.0);
            let encoded = (eased.powf(GAMMA.recip()).max(least) * 127.5 + 0.5).extend(side);
            image.put_pixel(
                chart.corner.x + x,
                chart.corner.y + y,
                Rgba(encoded.to_array().map(|channel| channel as u8)),
            );
        }
    }
    Lightmap { image, tracer: tracer.clone() }
}
