//! How each body of the crowd looks from frame to frame, and in how much detail.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::geometry::Bounds;
use crate::play::crowd::Wanderer;
use crate::render::camera::View;
use crate::render::crowd::{CrowdPicture, DollPose};
use crate::render::scene::LevelPicture;
use crate::stream::World;
use crate::walk::TICK;

/// A figure is drawn this share of its body's height, so that the player stands out.
const STATURE: f64 = 0.55;
/// A body this share of its height wide has a figure of usual girth.
const USUAL_WIDTH: f64 = 1.0 / 3.0;
/// A figure has each level of detail but the last while it is within this many of its own heights of the eye.
const DETAIL_RANGES: [f64; 2] = [11.0, 40.0];
/// Only this many of the nearest figures may have each of those levels.
const DETAIL_COUNTS: [usize; 2] = [120, 900];
/// The ground that two steps cover, in a figure's heights.
const STRIDE: f64 = 1.1;
/// How fast a figure's heading and height follow its body's, in 1/s.
const EASING: f64 = 12.0;
/// The light is looked up again for this many figures in each frame.
const LIT_A_FRAME: usize = 300;
const CLOTHES: [[f32; 3]; 7] = [
    [0.86, 0.27, 0.24],
    [0.2, 0.55, 0.85],
    [0.3, 0.68, 0.38],
    [0.93, 0.92, 0.88],
    [0.6, 0.4, 0.78],
    [0.95, 0.52, 0.65],
    [0.16, 0.68, 0.68],
];

#[derive(Clone, Copy)]
struct Bearing {
    ahead: DVec2,
    /// In turns of the walk cycle.
    phase: f64,
    /// The height at which the figure is drawn. On stairs this differs a little from the body's height.
    base: f64,
    light: Option<Vec3>,
}

#[derive(Default)]
pub struct CrowdAnimation {
    bearings: Vec<Bearing>,
    frames: usize,
}

impl CrowdAnimation {
    /// The picture `seconds` after the last, and this `share` of the way through a tick.
    pub fn picture(
        &mut self,
        members: &[Wanderer],
        (world, level): (&World, &LevelPicture),
        view: &View,
        (seconds, share): (f64, f64),
    ) -> CrowdPicture {
        let new = Bearing { ahead: DVec2::Y, phase: 0.0, base: 0.0, light: None };
        self.bearings.resize(members.len(), new);
        self.frames += 1;
        let settings = world.settings();
        let (height, ease) = (STATURE * settings.height, 1.0 - (-EASING * seconds).exp());
        let girth = (settings.width() / settings.height / USUAL_WIDTH).clamp(0.6, 2.2) * height;
        let size = DVec3::new(girth, height, girth).as_vec3();
        let mut picture = CrowdPicture { size, ..CrowdPicture::default() };
        let seen = in_view(members, view, height);
        let turns = seen.len().div_ceil(LIT_A_FRAME);
        for (rank, (distance, number)) in seen.into_iter().enumerate() {
            let (member, bearing) = (&members[number], &mut self.bearings[number]);
            let detail = (0..2)
                .filter(|&at| distance > DETAIL_RANGES[at] * height || rank >= DETAIL_COUNTS[at])
                .count();
            let feet = member.last_feet.lerp(member.feet(), share);
            let under_middle = (detail == 0 && member.is_on_level())
                .then(|| world.layers().top_under(feet + DVec3::Y * settings.step));
            let floor = under_middle
                .flatten()
                .filter(|floor| feet.y - floor <= 1.5 * settings.step)
                .unwrap_or(feet.y);
            bearing.base = (bearing.base + (floor - bearing.base) * ease)
                .clamp(floor - settings.step, floor + settings.step);
            let velocity = (member.feet() - member.last_feet).xz() / TICK;
            bearing.ahead = bearing
                .ahead
                .lerp(velocity.normalize_or(bearing.ahead), ease)
                .normalize_or(DVec2::Y);
            bearing.phase += velocity.length() * seconds / (STRIDE * height);
            if bearing.light.is_none() || (number + self.frames).is_multiple_of(turns) {
                bearing.light = Some(light_at(level, feet + DVec3::Y * settings.step));
            }
            picture.by_detail[detail].push(DollPose {
                feet: (feet.with_y(bearing.base) - view.eye).as_vec3(),
                swing: ((TAU * bearing.phase + number as f64).sin()
                    * (velocity.length() / height).min(1.0)) as f32,
                ahead: bearing.ahead.as_vec2(),
                clothes: CLOTHES[number % CLOTHES.len()],
                light: bearing.light.unwrap_or(Vec3::ONE),
            });
        }
        picture
    }
}

/// The distances and numbers of the figures in the picture, nearest first. One that the eye is in is left out.
fn in_view(members: &[Wanderer], view: &View, height: f64) -> Vec<(f64, usize)> {
    let seen = members.iter().enumerate().filter_map(|(number, member)| {
        let middle = member.feet() + DVec3::Y * height / 2.0;
        let distance = middle.distance(view.eye);
        (distance > 0.75 * height && view.sees(Bounds::around(middle, DVec3::splat(height))))
            .then_some((distance, number))
    });
    let mut seen = Vec::from_iter(seen);
    seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    seen
}

fn light_at(level: &LevelPicture, point: DVec3) -> Vec3 {
    let light = level.light.lightmap.as_ref().and_then(|(lightmap, _)| lightmap.light_under(point));
    light.map_or(Vec3::ONE, |light| light.lerp(Vec3::ONE, 0.35))
}
