//! A checked level from above, a picture for each storey, with X to the right and Z down.

use egui::Color32;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use image::RgbImage;

use super::palette;
use super::pictures::{rgb, storey_of};
use crate::explore::check::{FindingKind, Report};
use crate::explore::storeys;
use crate::geometry::Bounds;
use crate::layers::grid::{Area, to_units};
use crate::play::Scene;

/// In pixels.
const LONGEST_SIDE: f64 = 1200.0;
const MARK: i32 = 7;
const LINE: i32 = 1;
/// In metres, around what was reached.
const MARGIN: f64 = 3.0;
/// A storey has at least this share of all the floor that was reached.
const LEAST_SHARE: f64 = 0.02;
/// The other storeys are drawn with this share of white.
const ELSEWHERE: f32 = 0.16;

struct StoreyImage {
    image: RgbImage,
    corner: DVec2,
    /// In metres.
    pixel: f64,
}

pub fn colour_of(kind: FindingKind) -> Color32 {
    match kind {
        FindingKind::WayOut | FindingKind::Leak => palette::FALL,
        FindingKind::Trap | FindingKind::SoftLock => palette::MONSTER,
        _ => palette::UNREACHED,
    }
}

/// Bottom up: the floor that was reached, the route to the exit, and the findings.
pub fn of_storeys<'a>(report: &'a Report, scene: &'a Scene) -> impl Iterator<Item = RgbImage> + 'a {
    let (places, height) = (&report.floorplan.places, scene.settings.height);
    let heights = places.iter().map(|feet| (to_units(feet.y), 1.0));
    let levels = storeys(heights, LEAST_SHARE * places.len() as f64, 1.5 * height);
    let bounds = Bounds::of(places.iter().copied()).grown(DVec3::splat(MARGIN));
    (0..levels.len()).map(move |storey| {
        let is_here = |at: &DVec3| storey_of(*at, &levels, height) == storey;
        let mut plan = StoreyImage::new(bounds, scene.settings.cell);
        let faint = palette::VOID.lerp_to_gamma(Color32::WHITE, ELSEWHERE);
        places.iter().for_each(|&feet| plan.floor(feet, report.floorplan.side, scene, faint));
        places
            .iter()
            .filter(|feet| is_here(feet))
            .for_each(|&feet| plan.floor(feet, report.floorplan.side, scene, palette::REACHED));
        if let Some((proof, _)) = &report.proof {
            for step in proof.trail.windows(2).filter(|step| step[0].distance(step[1]) < height) {
                plan.line(
                    step[0],
                    step[1],
                    if is_here(&step[0]) {
                        palette::PUSH
                    } else {
                        palette::PUSH.lerp_to_gamma(palette::VOID, 0.65)
                    },
                );
            }
        }
        places
            .first()
            .filter(|start| is_here(start))
            .into_iter()
            .for_each(|&start| plan.mark(start, palette::START));
        for finding in report.findings.iter().filter(|finding| is_here(&finding.pos.into())) {
            plan.mark(finding.pos.into(), colour_of(finding.kind));
        }
        plan.image
    })
}

impl StoreyImage {
    fn new(bounds: Bounds, cell: f64) -> Self {
        let pixel = (bounds.size().xz().max_element() / LONGEST_SIDE).max(cell / 2.0);
        let size = (bounds.size().xz() / pixel).ceil().as_uvec2();
        Self {
            image: RgbImage::from_pixel(size.x, size.y, rgb(palette::VOID)),
            corner: bounds.min.xz(),
            pixel,
        }
    }

    fn pixel_of(&self, at: DVec3) -> IVec2 {
        ((at.xz() - self.corner) / self.pixel).floor().as_ivec2()
    }

    fn put(&mut self, pixel: IVec2, colour: Color32) {
        let old = self.image.get_pixel_mut_checked(pixel.x as u32, pixel.y as u32);
        old.into_iter().for_each(|old| *old = rgb(colour));
    }

    /// Paints around a place, up to the walls.
    fn floor(&mut self, feet: DVec3, side: f64, scene: &Scene, colour: Color32) {
        let (settings, reach) = (&scene.settings, (1.2 * side / self.pixel).ceil() as i32);
        let depth_under =
            |at: DVec3| Some(at.y - scene.level().top_under(at + DVec3::Y * settings.height)?);
        // A body that floats is far above its floor.
        let deepest = depth_under(feet).unwrap_or(0.0).max(0.0) + 2.0 * settings.step;
        for pixel in Area::around(self.pixel_of(feet), reach).iter() {
            let at = self.corner + (pixel.as_dvec2() + 0.5) * self.pixel;
            let is_under_body = (at - feet.xz()).abs().max_element() < settings.width() / 2.0;
            let depth = || depth_under(at.extend(feet.y).xzy());
            if is_under_body
                || depth().is_some_and(|depth| (-settings.step..=deepest).contains(&depth))
            {
                self.put(pixel, colour);
            }
        }
    }

    fn line(&mut self, from: DVec3, to: DVec3, colour: Color32) {
        let steps = (from.distance(to) / self.pixel).ceil().max(1.0);
        for step in 0..steps as u32 {
            let middle = self.pixel_of(from.lerp(to, f64::from(step) / steps));
            Area::around(middle, LINE).iter().for_each(|pixel| self.put(pixel, colour));
        }
    }

    fn mark(&mut self, at: DVec3, colour: Color32) {
        let middle = self.pixel_of(at);
        for (radius, colour) in [(MARK + 2, Color32::WHITE), (MARK, colour)] {
            let disc = Area::around(middle, radius)
                .iter()
                .filter(|&pixel| (pixel - middle).length_squared() <= radius * radius);
            disc.for_each(|pixel| self.put(pixel, colour));
        }
    }
}
