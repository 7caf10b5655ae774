//! A lightmap that is filled piece by piece. A face's light does not depend on which others are baked.

use std::sync::Arc;

use glam::{DVec3, UVec2, Vec3, Vec4};
use image::{GenericImage, Rgba, RgbaImage};
use rayon::prelude::*;

use super::sight::Sight;
use super::tracer::Tracer;
use crate::background::Cancel;
use crate::formats::{Daylight, GAMMA, STILL};
use crate::render::camera::View;
use crate::render::scenery::Scenery;

/// Charts differ in size by thousands of times, so jobs are kept small.
const CHARTS_PER_JOB: usize = 16;
/// Light approaches this limit gradually, so that sunshine does not burn textures out.
const BRIGHTEST: f32 = 1.75;
/// A probe's light is averaged with that of its neighbours this many times.
const SMOOTHINGS: usize = 2;

/// The light on every chart.
#[derive(Clone)]
pub struct Lightmap {
    /// Half the light, gamma-encoded. Alpha is zero where the light is that on the face's back.
    pub image: RgbaImage,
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

pub struct Bake {
    map: Lightmap,
    /// The charts and the probes that are still to be baked.
    charts_left: Vec<usize>,
    probes_left: Vec<usize>,
    /// For each probe that is baked: its light, and whether that is on the back.
    probes: Vec<Option<(Vec3, bool)>>,
    /// Where the level was last seen from.
    eye: DVec3,
    cancel: Cancel,
}

impl Bake {
    /// `None` if nothing takes light. Until a face is baked, it has the light that it has in `earlier`,
    /// or else plain shading. Once `cancel` is raised, nothing more is baked.
    pub fn new(
        scenery: Arc<Scenery>,
        towards_sun: Option<DVec3>,
        earlier: Option<RgbaImage>,
        cancel: Cancel,
    ) -> Option<Self> {
        let (charts, probes) = (scenery.atlas.charts.len(), scenery.atlas.probes.len());
        (charts + probes > 0).then_some(())?;
        let eye = scenery.stage.level.bounds.centre();
        let tracer = Arc::new(Tracer::new(scenery, towards_sun));
        let image = earlier.unwrap_or_else(|| plain_image(&tracer));
        Some(Self {
            map: Lightmap { image, tracer },
            charts_left: (0..charts).collect(),
            probes_left: (0..probes).collect(),
            probes: vec![None; probes],
            eye,
            cancel,
        })
    }

    pub fn lightmap(&self) -> Lightmap {
        self.map.clone()
    }

    /// Bakes what a view shows, and returns whether any of that was still to be baked.
    pub fn light_view(&mut self, view: View) -> bool {
        if self.charts_left.is_empty() && self.probes_left.is_empty() {
            return false;
        }
        let tracer = &self.map.tracer;
        let (sight, scenery) = (Sight::new(tracer, view), &tracer.scenery);
        let atlas = &scenery.atlas;
        let (mut met_charts, mut met_probes) =
            (vec![false; atlas.charts.len()], vec![false; atlas.probes.len()]);
        for triangle in sight.triangles() {
            atlas.chart_of(STILL, triangle).inspect(|&chart| met_charts[chart] = true);
            scenery.probes_of(triangle).into_iter().flatten().for_each(|it| met_probes[it] = true);
        }
        let (charts, probes): (Vec<_>, Vec<_>);
        (charts, self.charts_left) = self
            .charts_left
            .par_iter()
            .partition(|&&chart| met_charts[chart] || sight.may_show(tracer, &atlas.charts[chart]));
        (probes, self.probes_left) = (self.probes_left.par_iter())
            .partition(|&&probe| met_probes[probe] || sight.shows(tracer.place_of_probe(probe)));
        self.eye = view.eye;
        self.light(&charts, &probes);
        charts.len() + probes.len() > 0
    }

    /// Bakes one of `shares` equal shares of what is left, the charts nearest to the last view first.
    pub fn light_share(&mut self, shares: usize) {
        let all = &self.map.tracer.scenery.atlas.charts;
        let distance = |&chart: &usize| all[chart].bounds.distance_to(self.eye).to_bits();
        self.charts_left.sort_by_cached_key(distance);
        let [charts, probes] = [&mut self.charts_left, &mut self.probes_left]
            .map(|left| Vec::from_iter(left.drain(..left.len().div_ceil(shares))));
        self.light(&charts, &probes);
    }

    fn light(&mut self, charts: &[usize], probes: &[usize]) {
        let (Lightmap { image, tracer }, is_wanted) =
            (&mut self.map, |_: &&usize| self.cancel.check().is_ok());
        let atlas = &tracer.scenery.atlas;
        let pictures =
            charts.par_iter().with_max_len(CHARTS_PER_JOB).filter(is_wanted).map(|&number| {
                let (chart, (lights, is_turned)) =
                    (&atlas.charts[number], tracer.light_on_chart(number));
                let pixel = |x, y| {
                    let light = lights.get(UVec2::new(x, y).as_ivec2()).unwrap_or_default();
                    encoded(tracer, light, is_turned)
                };
                (chart.corner, RgbaImage::from_fn(chart.size.x, chart.size.y, pixel))
            });
        for (corner, picture) in pictures.collect::<Vec<_>>() {
            image.copy_from(&picture, corner.x, corner.y).expect("a chart lies in the atlas");
        }
        let lights = probes.par_iter().filter(is_wanted).map(|&it| (it, tracer.light_on_probe(it)));
        let lights: Vec<_> = lights.collect();
        lights.iter().for_each(|&(probe, light)| self.probes[probe] = Some(light));
        if !lights.is_empty() {
            self.smooth_probes();
        }
    }

    /// Writes each probe's light as a mean with that of its neighbours. So a probe next to a baked one
    /// has light too.
    fn smooth_probes(&mut self) {
        let Lightmap { image, tracer } = &mut self.map;
        let scenery = &tracer.scenery;
        let triangles = (0..scenery.stage.level.still().len()).into_par_iter();
        let triangles: Vec<_> = triangles.filter_map(|number| scenery.probes_of(number)).collect();
        let known = |probe: &Option<(Vec3, bool)>| probe.map_or(Vec4::ZERO, |it| it.0.extend(1.0));
        let mean = |sum: Vec4| if sum.w > 0.0 { sum / sum.w } else { sum };
        let mut lights = Vec::from_iter(self.probes.iter().map(known));
        for _ in 0..SMOOTHINGS {
            let mut sums = lights.clone();
            for probes in &triangles {
                let shared = mean(lights[probes[0]] + lights[probes[1]] + lights[probes[2]]);
                probes.iter().for_each(|&probe| sums[probe] += shared);
            }
            lights = sums.into_iter().map(mean).collect();
        }
        let pixels = scenery.atlas.probe_pixels(image).par_iter_mut();
        pixels.zip(lights).zip(&self.probes).for_each(|((pixel, light), own)| {
            if light.w > 0.0 {
                *pixel = encoded(tracer, light.truncate(), own.is_some_and(|own| own.1)).0;
            }
        });
    }
}

/// The lightmap of a level in which nothing is near anything else, and neither lamps nor sun shine.
fn plain_image(tracer: &Tracer) -> RgbaImage {
    let (atlas, corners) = (&tracer.scenery.atlas, &tracer.scenery.smoothings[STILL].corners);
    let plain = |normal: DVec3| encoded(tracer, Vec3::splat(tracer.fill_facing(normal)), false);
    let mut image = RgbaImage::new(atlas.size.x, atlas.size.y);
    for chart in &atlas.charts {
        let (pixel, UVec2 { x, y }) = (plain(chart.normal), chart.corner);
        for row in y..y + chart.size.y {
            (x..x + chart.size.x).for_each(|file| image.put_pixel(file, row, pixel));
        }
    }
    let pixels = atlas.probe_pixels(&mut image).par_iter_mut().zip(&atlas.probes);
    pixels.for_each(|(pixel, &corner)| *pixel = plain(corners[corner as usize].normal.into()).0);
    image
}

fn encoded(tracer: &Tracer, light: Vec3, is_turned: bool) -> Rgba<u8> {
    let least = Vec3::splat(tracer.scenery.stage.level.least_light.clamp(0.0, 1.0));
    let eased = light.max(Vec3::ZERO) / (light.max_element().max(0.0) / BRIGHTEST).hypot(1.0);
    let halved = eased.powf(GAMMA.recip()).max(least) * 127.5 + 0.5;
    Rgba(halved.extend(255.0 * f32::from(!is_turned)).as_u8vec4().to_array())
}
