//! A storey's plan from `reach`, as a drawing to scale, as a picture and as a robot's map.

mod contours;
mod frame;
mod nav2;
mod svg;

use egui::Color32;
use glam::{DVec2, DVec3, Vec3Swizzles};
use image::RgbImage;

pub use nav2::RobotMap;

use super::palette;
use super::pictures::rgb;
use crate::explore::plan::{Plan, Shown};
use crate::explore::{Access, Barrier};
use crate::layers::grid::Area;
use crate::level::Level;

/// In pixels: a picture's longer side is about this long, unless the plan has more.
const PICTURE_SIDE: i32 = 1024;
const MARK_RADIUS: i32 = 7;
const LINE_RADIUS: i32 = 1;
/// In metres: this much is left around what a plan shows.
const BORDER: f64 = 0.5;

/// All that is drawn of one storey.
pub struct Sheet<'a> {
    pub plan: &'a Plan,
    pub level: &'a Level,
    /// What was found, a sentence to a line.
    pub summary: &'a [String],
    pub start: DVec3,
    /// These are of all the storeys. A barrier's number is its place in the list.
    pub barriers: &'a [Barrier],
    pub falls: &'a [DVec3],
    pub trails: &'a [Vec<DVec3>],
}

pub fn colour_of_floor(access: Access) -> Color32 {
    match access {
        Access::Reached => palette::REACHED,
        Access::OneWay => palette::ONE_WAY,
        Access::NotReached => palette::UNREACHED,
    }
}

fn colour_of(shown: Shown) -> Color32 {
    match shown {
        Shown::Nothing => palette::VOID,
        Shown::Wall => palette::WALL,
        Shown::Furniture => palette::FURNITURE,
        Shown::Floor(access) => colour_of_floor(access),
        Shown::BehindBarrier => palette::BEHIND_BARRIER,
    }
}

impl Sheet<'_> {
    /// The pixels that are worth showing.
    fn area(&self) -> Area {
        let Area { min, max } = self.plan.shown_area;
        let border = (BORDER / self.plan.side).ceil() as i32;
        Area { min: min - border, max: max + border }
    }

    /// This storey's barriers, with their numbers.
    fn own_barriers(&self) -> impl Iterator<Item = (usize, &Barrier)> {
        (1..).zip(self.barriers).filter(|it| self.plan.holds(it.1.pos))
    }

    /// The stretches of the way that are on this storey.
    fn own_trails(&self) -> impl Iterator<Item = Vec<DVec2>> {
        let stretches = self.trails.iter().flat_map(|it| it.split(|&feet| !self.plan.holds(feet)));
        stretches.filter(|it| it.len() > 1).map(|it| it.iter().map(|feet| feet.xz()).collect())
    }

    /// The plan as a picture, with X to the right and Z down.
    pub fn picture(&self) -> RgbImage {
        let area = self.area();
        let zoom = (PICTURE_SIDE / area.size().max_element()).max(1);
        let size = (area.size() * zoom).as_uvec2();
        let mut image = RgbImage::from_fn(size.x, size.y, |x, y| {
            let at = area.min + glam::uvec2(x, y).as_ivec2() / zoom;
            let colour = self.plan.pixel(at).map_or(palette::VOID, |pixel| colour_of(pixel.shown));
            rgb(if self.plan.is_under_ledge(at) {
                colour.lerp_to_gamma(Color32::BLACK, 0.45)
            } else {
                colour
            })
        });
        let mut dot = |at: DVec2, radius: i32, colour: Color32| {
            let middle = ((at / self.plan.side - area.min.as_dvec2()) * f64::from(zoom)).as_ivec2();
            for pixel in Area::around(middle, radius).iter() {
                let old = image.get_pixel_mut_checked(pixel.x as u32, pixel.y as u32);
                let is_inside = (pixel - middle).length_squared() <= radius * radius;
                old.filter(|_| is_inside).into_iter().for_each(|old| *old = rgb(colour));
            }
        };
        self.own_trails().flatten().for_each(|at| dot(at, 2 * LINE_RADIUS, palette::PUSH));
        let falls = self.falls.iter().filter(|&&at| self.plan.holds(at));
        falls.for_each(|at| dot(at.xz(), MARK_RADIUS / 2, palette::FALL));
        let start = self.plan.holds(self.start).then_some((self.start, palette::START));
        for (at, colour) in self.own_barriers().map(|it| (it.1.pos, palette::BARRIER)).chain(start)
        {
            dot(at.xz(), MARK_RADIUS + 2, Color32::WHITE);
            dot(at.xz(), MARK_RADIUS, colour);
        }
        image
    }
}
