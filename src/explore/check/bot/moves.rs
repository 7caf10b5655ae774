//! The kinds of move. A move always gives the same wishes on the same game, so the search stores a
//! path as a list of moves, and plays them again to get the route.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

/// The number of level directions, evenly spaced, that a move can take.
pub const HEADINGS: u8 = 16;

const VEER_PARTS: f64 = 512.0;

/// A direction: level, up or down, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Way {
    pub heading: Option<u8>,
    /// 1 for up and -1 for down.
    pub climb: i8,
    /// How far the direction turns off the heading, towards the next: the tangent, in `VEER_PARTS`.
    pub veer: i8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    /// Lets the body come to rest, if it is in the air.
    Settle,
    /// Walks, swims or climbs into the next place.
    Go,
    /// Goes up to a wall, and slides along it to the given side until it finds an opening.
    Sidestep(Way),
    /// Goes up to a wall, and jumps there.
    WallJump,
    /// Takes a run at the given share of top speed, and jumps at the floor's edge.
    EdgeJump(f32),
    /// Goes to this point along X and Z, and makes an `EdgeJump` from there at top speed.
    Leap(Vec2),
    /// Backs off for a run, and jumps from the point where the move began.
    Jump,
    /// Lets a body that a jump pad has thrown fly on for a moment.
    Coast,
    /// Steers a thrown body one way until it lands.
    Steer,
    /// Stands until the `Phase` changes, or a mover has carried the body a few places. `door_range`
    /// is as in `MachineRoles::phase`.
    Wait { door_range: f32 },
    /// Stands until the train with this machine number comes by.
    AwaitTrain(u32),
    /// Shoots, uses or kills the machine with this number.
    Fire(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub act: Act,
    pub way: Way,
    pub crouch: bool,
    /// After this many ticks in the air, the body brakes and drops.
    pub brake: Option<u16>,
}

impl Way {
    pub const UP: Self = Self { heading: None, climb: 1, veer: 0 };
    pub const DOWN: Self = Self { heading: None, climb: -1, veer: 0 };

    pub fn level(heading: u8) -> Self {
        Self { heading: Some(heading % HEADINGS), climb: 0, veer: 0 }
    }

    /// The level way that is nearest to a direction.
    pub fn along(direction: DVec2) -> Self {
        let ahead = |way: &Self| way.direction().dot(direction);
        let ways = (0..HEADINGS).map(Self::level);
        let way = ways.max_by(|a, b| ahead(a).total_cmp(&ahead(b))).unwrap_or_default();
        Self { veer: (way.direction().perp_dot(direction) / ahead(&way) * VEER_PARTS) as i8, ..way }
    }

    pub fn turned(self, headings: u8) -> Self {
        Self { heading: self.heading.map(|heading| (heading + headings) % HEADINGS), ..self }
    }

    /// The level part, as a unit vector along X and Z, or zero. It comes from a table because a
    /// sine may differ between platforms, and routes must not.
    pub fn direction(self) -> DVec2 {
        const NEAR: f64 = 0.923_879_532_511_286_7;
        const FAR: f64 = 0.382_683_432_365_089_8;
        const HALF: f64 = std::f64::consts::FRAC_1_SQRT_2;
        const QUARTER: [DVec2; 4] =
            [DVec2::X, DVec2::new(NEAR, FAR), DVec2::splat(HALF), DVec2::new(FAR, NEAR)];
        let turned = |at: u8| (0..at / 4).fold(QUARTER[usize::from(at % 4)], |way, _| way.perp());
        match (self.heading.map_or(DVec2::ZERO, turned), f64::from(self.veer) / VEER_PARTS) {
            (ahead, 0.0) => ahead,
            (ahead, veer) => (ahead + ahead.perp() * veer).normalize(),
        }
    }

    pub fn vector(self) -> DVec3 {
        self.direction().extend(self.climb.into()).xzy()
    }
}

impl Act {
    pub fn towards(self, way: Way) -> Move {
        Move { act: self, way, crouch: false, brake: None }
    }

    pub fn in_place(self) -> Move {
        self.towards(Way::default())
    }
}
