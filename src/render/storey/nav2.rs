//! A plan as the occupancy map that ROS's Nav2 loads, in the file's own frame.

use glam::{DAffine2, DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::explore::plan::{Plan, Shown};
use crate::layers::grid::Area;
use crate::level::Level;
use crate::level::units::{FileUnits, rounded};

/// The grey values of Nav2's trinary maps.
const OCCUPIED: u8 = 0;
const UNKNOWN: u8 = 205;
const FREE: u8 = 254;
/// In metres: the ground beyond a drop is occupied for this far, so that no planner steps over it.
const BRINK: f64 = 0.1;

pub struct RobotMap {
    /// A binary PGM file.
    pub image: Vec<u8>,
    resolution: f64,
    /// The map's lower left corner.
    origin: DVec2,
}

impl RobotMap {
    pub fn of(plan: &Plan, level: &Level) -> Self {
        let (units, placement) = (FileUnits::of(level), level.placement);
        let in_frame = |pixel: DVec2| {
            let in_file = units.to_file((pixel * plan.side).extend(plan.storey.height).xzy());
            let DVec3 { x, z, .. } = placement.up.turn() * in_file * placement.scale;
            DVec2::new(x, -z)
        };
        // The map's pixels are counted from the plan's first corner, so they coincide unless it was levelled.
        let area = plan.shown_area;
        let corner = in_frame(area.min.as_dvec2());
        let [x, y] = DVec2::AXES.map(|axis| {
            (in_frame(area.min.as_dvec2() + axis * 1000.0) - corner) / (1000.0 * plan.side)
        });
        let to_map = DAffine2::from_cols(x, y, DVec2::ZERO)
            * DAffine2::from_translation(-area.min.as_dvec2());
        let carry =
            |by: DAffine2, at: IVec2| by.transform_point2(at.as_dvec2() + 0.5).floor().as_ivec2();
        let corners = area.corners().map(|it| to_map.transform_point2(it).round().as_ivec2());
        let map = Area {
            min: corners.into_iter().fold(IVec2::MAX, IVec2::min) - 1,
            max: corners.into_iter().fold(IVec2::MIN, IVec2::max),
        };
        // The top row has the greatest y.
        let number = |at: IVec2| ((map.max.y - at.y) * map.size().x + at.x - map.min.x) as usize;
        let (greys, to_plan) = (greys_of(plan, level.scan.is_some()), to_map.inverse());
        let shown = Vec::from_iter(area.iter().map(&greys));
        let grey = |at: IVec2| if area.holds(at) { shown[area.number_of(at)] } else { greys(at) };
        let mut image = vec![UNKNOWN; map.count() as usize];
        for at in map.iter() {
            image[number(at)] = grey(carry(to_plan, at));
        }
        // A turned map must not lose a pixel of a thin wall.
        let walls = area.iter().filter(|&at| grey(at) == OCCUPIED).map(|at| carry(to_map, at));
        walls.filter(|&at| map.holds(at)).for_each(|at| image[number(at)] = OCCUPIED);
        let header = format!("P5\n{} {}\n255\n", map.size().x, map.size().y);
        Self {
            image: [header.into_bytes(), image].concat(),
            resolution: plan.side,
            origin: corner + map.min.as_dvec2() * plan.side,
        }
    }

    /// The YAML file that goes with the image, which has this name.
    pub fn description(&self, image: &str) -> String {
        let [x, y] = self.origin.to_array().map(|value| rounded(value, 6));
        format!(
            "image: {image}\nmode: trinary\nresolution: {}\norigin: [{x}, {y}, 0]\n\
             negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
            self.resolution
        )
    }
}

/// The grey of each pixel of a plan. In a scan, a place with no surface was never seen, and in any other
/// level it is a hole.
fn greys_of(plan: &Plan, is_scan: bool) -> impl Fn(IVec2) -> u8 {
    let is_free = |at: IVec2| plan.pixel(at).is_some_and(|pixel| pixel.is_joined);
    let is_wall = |at: IVec2| plan.pixel(at).is_some_and(|pixel| pixel.shown == Shown::Wall);
    let reach = (BRINK / plan.side).ceil() as i32;
    let is_beside_free = move |at: IVec2| {
        Area::around(IVec2::ZERO, 1).iter().any(|way| {
            let line = (1..=reach).map(|steps| at + way * steps);
            line.take_while(|&it| !is_wall(it)).any(is_free)
        })
    };
    move |at| match plan.pixel(at) {
        Some(pixel) if pixel.is_joined => FREE,
        Some(pixel) if matches!(pixel.shown, Shown::Wall | Shown::Furniture) => OCCUPIED,
        Some(pixel) if pixel.has_surface() && pixel.is_steep => OCCUPIED,
        pixel if is_scan && !pixel.is_some_and(|it| it.has_surface()) => UNKNOWN,
        _ if is_beside_free(at) => OCCUPIED,
        _ => UNKNOWN,
    }
}
