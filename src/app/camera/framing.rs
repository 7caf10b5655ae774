//! Keeping the whole figure in the picture.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::settings::Settings;
use crate::stream::World;

/// The camera looks at this share of the body's height, and its arm turns there.
pub const PIVOT: f64 = 0.88;
/// The figure is kept within this share of the picture's height.
const FILLED: f64 = 0.82;
/// How far the figure's feet and head reach from its spine, in body heights.
const STRIDE: f64 = 0.11;
const HEAD: f64 = 0.06;
/// A wheeled body needs as much room in the picture as a figure that is this many of its widths tall.
const WIDTHS_TALL: f64 = 2.0;

/// The body height that the camera's distances are measured in, in metres.
pub fn stature(settings: &Settings) -> f64 {
    if settings.is_wheeled() {
        settings.height.max(WIDTHS_TALL * settings.width())
    } else {
        settings.height
    }
}

/// Angles are radians below the horizon.
#[derive(Clone, Copy)]
pub struct Framing {
    /// From the feet to the top of the head, in metres.
    height: f64,
    /// How far the feet or the wheels reach from the spine, in metres.
    stride: f64,
    /// From the bottom of the picture to its top.
    lens: f64,
}

impl Framing {
    pub fn new(world: &World, lens: f64) -> Self {
        let (height, settings) = (world.height(), world.settings());
        let walks = !settings.is_wheeled();
        Self { height, stride: if walks { STRIDE * height } else { settings.width() / 2.0 }, lens }
    }

    /// The least and the most that an eye at `offset` from the pivot can look down and still see the feet
    /// and the head. If it cannot see both, the first angle is greater than the second.
    pub fn limits(self, offset: DVec3) -> [f64; 2] {
        let eye = DVec2::new(offset.xz().length(), PIVOT * self.height + offset.y);
        let feet = eye - DVec2::X * self.stride;
        let head = eye + DVec2::new(HEAD, -1.0) * self.height;
        let half = FILLED * self.lens / 2.0;
        [feet.to_angle() - half, head.to_angle() + half]
    }

    pub fn fits(self, offset: DVec3) -> bool {
        let [least, most] = self.limits(offset);
        least <= most
    }
}
