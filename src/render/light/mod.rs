//! Baked light: lamps and sun with shadows, then sky and one bounce. It runs on other threads, and
//! the level is drawn with plain shading until it is done.

pub mod charts;
mod texels;
mod tracer;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, IVec2, Vec3};
use image::{Rgba, RgbaImage};

use super::scenery::Scenery;
use crate::level::{Daylight, GAMMA, Level};
use charts::Chart;
use texels::Texels;
use tracer::Tracer;

/// Stands in for the bounced light until that is known.
const FIRST_GUESS: f32 = 0.22;
/// Light is eased towards this most, so that sunshine does not burn textures out.
const BRIGHTEST: f32 = 2.6;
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
    /// Half the light, gamma-encoded.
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
    let tracer = Arc::new(Tracer::new(scenery.clone()));
    let direct = in_parallel(charts, threads, &wanted, |_, chart| tracer.direct(chart))?;
    deliver(develop(&tracer, &direct, |_, _| Some(Vec3::splat(FIRST_GUESS))));
    let ambient = in_parallel(charts, threads, &wanted, |number, chart| {
        tracer.ambient(number, chart, &direct)
    })?;
    deliver(develop(&tracer, &direct, |number, texel| {
        ambient[number].sample(tracer::coarse_place(&charts[number], texel))
    }));
    Some(())
}

fn in_parallel(
    charts: &[Chart],
    threads: usize,
    wanted: &(impl Fn() -> bool + Sync),
    work: impl Fn(usize, &Chart) -> Texels + Sync,
) -> Option<Vec<Texels>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        // Frames come first. Where this is refused, they are only slower for a while.
        _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min);
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|_| wanted());
        numbers
            .map_while(|number| Some((number, work(number, charts.get(number)?))))
            .collect::<Vec<_>>()
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    });
    done.sort_by_key(|entry| entry.0);
    (done.len() == charts.len()).then(|| done.into_iter().map(|entry| entry.1).collect())
}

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
        for (x, y) in (0..chart.size.y).flat_map(|y| (0..chart.size.x).map(move |x| (x, y))) {
            let texel = IVec2::new(x as i32, y as i32);
            let light = direct.get(texel).unwrap_or_default()
                + ambient(number, texel).unwrap_or(Vec3::splat(FIRST_GUESS));
            let eased = light.max(Vec3::ZERO) / (1.0 + light.max_element().max(0.0) / BRIGHTEST);
            let encoded = (eased.powf(GAMMA.recip()).max(least) * 127.5 + 0.5).extend(255.0);
            image.put_pixel(
                chart.corner.x + x,
                chart.corner.y + y,
                Rgba(encoded.to_array().map(|channel| channel as u8)),
            );
        }
    }
    Lightmap { image, tracer: tracer.clone() }
}
