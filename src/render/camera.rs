//! The third-person camera, kept out of walls by the layers.

use glam::{DMat4, DVec3, IVec2, Mat4, Vec3Swizzles};

use crate::geometry::{Bounds, heading};
use crate::layers::grid::Area;
use crate::stream::World;

/// In metres.
pub const FAR: f64 = 1000.0;
const NEAR: f64 = 0.06;
/// From bottom to top, in degrees.
const FIELD_OF_VIEW: f64 = 58.0;
/// The arm's length in body heights: at the start, and its limits.
const DISTANCE: f64 = 1.9;
const ZOOM: (f64, f64) = (0.0, 4.0);
/// In radians, upwards positive.
const PITCH: f64 = -0.17;
const PITCH_LIMIT: f64 = 1.45;
/// The camera looks at this share of the body's height.
const PIVOT: f64 = 0.88;
/// How fast the pivot follows a step, and the arm grows back, in 1/s.
const STEP_EASING: f64 = 12.0;
const ARM_EASING: f64 = 2.0;
/// After being pushed in, the arm waits this many seconds before it grows, so that it does not pump.
const ARM_HOLD: f64 = 0.5;
/// A thing at most this many metres wide may pass between the camera and the figure.
const THIN: f64 = 0.33;
const BISECTIONS: u32 = 5;

/// Where one frame is seen from.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub eye: DVec3,
    /// From positions relative to the eye, to clip space.
    pub matrix: Mat4,
}

impl View {
    pub fn new(eye: DVec3, forward: DVec3, aspect: f64, near: f64) -> Self {
        let projection = glam::dcamera::rh::proj::opengl::perspective(
            FIELD_OF_VIEW.to_radians(),
            aspect,
            near,
            FAR,
        );
        let turn: DMat4 = glam::dcamera::rh::view::look_to_mat4(DVec3::ZERO, forward, DVec3::Y);
        Self { eye, matrix: (projection * turn).as_mat4() }
    }

    /// Whether any of the box may be in the picture.
    pub fn sees(&self, bounds: Bounds) -> bool {
        let (centre, half) =
            ((bounds.centre() - self.eye).as_vec3(), (bounds.size() / 2.0).as_vec3());
        let planes = (0..3).flat_map(|axis| {
            [self.matrix.row(3) + self.matrix.row(axis), self.matrix.row(3) - self.matrix.row(axis)]
        });
        planes
            .take(5)
            .all(|plane| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half) >= 0.0)
    }
}

#[derive(Clone)]
pub struct Camera {
    /// In radians.
    pub yaw: f64,
    pub pitch: f64,
    /// The arm's wanted length, in body heights.
    distance: f64,
    /// Its length now, in metres; `None` after a cut.
    arm: Option<f64>,
    hold: f64,
    pivot_height: f64,
}

impl Camera {
    pub fn new(yaw: f64) -> Self {
        Self { yaw, pitch: PITCH, distance: DISTANCE, arm: None, hold: 0.0, pivot_height: 0.0 }
    }

    /// Turns left and up, in radians.
    pub fn turn(&mut self, left: f64, up: f64) {
        self.yaw += left;
        self.pitch = (self.pitch + up).clamp(-PITCH_LIMIT, PITCH_LIMIT);
    }

    pub fn zoom(&mut self, body_heights: f64) {
        self.distance = (self.distance + body_heights).clamp(ZOOM.0, ZOOM.1);
        self.hold = 0.0;
    }

    /// The next frame owes nothing to the last.
    pub fn cut(&mut self) {
        self.arm = None;
    }

    pub fn forward(&self) -> DVec3 {
        heading(self.yaw) * self.pitch.cos() + DVec3::Y * self.pitch.sin()
    }

    /// The distance from the eye to the figure's head, in metres.
    pub fn arm(&self) -> f64 {
        self.arm.unwrap_or(0.0)
    }

    /// Places the camera behind a body at `feet`, `seconds` after the last frame.
    pub fn follow(&mut self, world: &World, feet: DVec3, aspect: f64, seconds: f64) -> View {
        let settings = world.settings();
        // The near plane must fit inside the body, which is where the camera ends up in the worst case.
        let spread = (1.0
            + (FIELD_OF_VIEW / 2.0).to_radians().tan().powi(2) * (1.0 + aspect * aspect))
            .sqrt();
        let room =
            (settings.width() / 2.0 - settings.cell).min((settings.height - settings.step) / 2.0);
        let radius = (NEAR * spread).min(room * 0.9);
        let wanted = feet.y + settings.height * PIVOT;
        let eased = self.arm.map_or(wanted, |_| {
            wanted + (self.pivot_height - wanted) * (-STEP_EASING * seconds).exp()
        });
        self.pivot_height =
            eased.max(feet.y + settings.step + radius).min(feet.y + settings.height - radius * 1.1);
        let arm =
            Arm { world, pivot: feet.with_y(self.pivot_height), back: -self.forward(), radius };
        let full = self.distance * settings.height;
        let free = if world.game.flying { full } else { arm.free_length(full) };
        let mut length = match self.arm {
            Some(length) if length < free && self.hold > 0.0 => length,
            Some(length) if length < free => free + (length - free) * (-ARM_EASING * seconds).exp(),
            _ => free,
        };
        // A thin thing may be passed, but the near plane may not stop in it.
        while length > 0.0 && !world.game.flying && arm.solid_cells(length, 0.0).is_some() {
            length = (length - radius / 2.0).max(0.0);
        }
        self.hold = if self.arm.is_some_and(|before| length < before) {
            ARM_HOLD
        } else {
            self.hold - seconds
        };
        self.arm = Some(length);
        View::new(arm.pivot + arm.back * length, -arm.back, aspect, radius / spread)
    }
}

/// The line from the figure's head back to the camera, as thick as the near plane.
struct Arm<'a> {
    world: &'a World,
    pivot: DVec3,
    back: DVec3,
    radius: f64,
}

impl Arm<'_> {
    fn free_length(&self, wanted: f64) -> f64 {
        let mut free = 0.0;
        while free < wanted {
            let mut blocked = (free + self.radius).min(wanted);
            if self.meets_wall(blocked) {
                for _ in 0..BISECTIONS {
                    let middle = f64::midpoint(free, blocked);
                    *(if self.meets_wall(middle) { &mut blocked } else { &mut free }) = middle;
                }
                break;
            }
            free = blocked;
        }
        free
    }

    fn meets_wall(&self, length: f64) -> bool {
        let wide =
            |cells: Area| f64::from(cells.size().max_element()) * self.world.settings().cell > THIN;
        self.solid_cells(length, 0.0).is_some() && self.solid_cells(length, THIN).is_some_and(wide)
    }

    /// The extent of what is solid around a point of the arm, looking `wider` metres farther sideways.
    fn solid_cells(&self, length: f64, wider: f64) -> Option<Area> {
        let (layers, across) =
            (self.world.scene().layers(), self.radius + self.world.settings().cell + wider);
        let around = Bounds::around(
            self.pivot + self.back * length,
            DVec3::new(across, self.radius, across),
        );
        let mut extent: Option<Area> = None;
        let mut include = |cell: IVec2| {
            extent = Some(extent.map_or(Area::around(cell, 0), |so_far| Area {
                min: so_far.min.min(cell),
                max: so_far.max.max(cell),
            }))
        };
        layers[0].for_each_solid(around, &mut include);
        for (_, part) in self.world.parts_in(around) {
            let shift = layers[0].grid.cell_of(part.offset.xz());
            layers[part.model]
                .for_each_solid(part.bounds_to_model(around), |cell| include(cell + shift));
        }
        extent
    }
}
