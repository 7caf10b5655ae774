//! A move is a few bytes. On the same game it always gives the same wishes, so a route is a list of them.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// Moves go in so many level directions.
pub const HEADINGS: u8 = 16;

/// A direction: level, up or down, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Way {
    pub heading: Option<u8>,
    /// 1 for up and -1 for down.
    pub climb: i8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    /// Lets the body come to rest, if it is in the air.
    Settle,
    /// Walks, swims or climbs into the next place.
    Go,
    /// Goes up to a wall, and feels along it to this side for an opening.
    Sidestep(Way),
    /// Goes up to a wall, and jumps there.
    WallJump,
    /// Takes a run, and jumps at the edge. It runs at this share of its top speed.
    EdgeJump(f32),
    /// Takes a run, and jumps from where it stood.
    Jump,
    /// A thrown body flies on for a moment.
    Coast,
    /// A thrown body leans one way until it lands.
    Steer,
    /// Stays until something has moved on. See `MachineRoles::phase` for `door_range`.
    Wait { door_range: f32 },
    /// Stays until this train comes by.
    AwaitTrain(u32),
    /// Shoots, uses or kills this machine.
    Fire(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub act: Act,
    pub way: Way,
    pub crouch: bool,
    /// After so many ticks in the air, the body pulls up and drops.
    pub brake: Option<u16>,
}

impl Way {
    pub const UP: Self = Self { heading: None, climb: 1 };
    pub const DOWN: Self = Self { heading: None, climb: -1 };

    pub fn level(heading: u8) -> Self {
        Self { heading: Some(heading % HEADINGS), climb: 0 }
    }

    pub fn turned(self, headings: u8) -> Self {
        Self { heading: self.heading.map(|heading| (heading + headings) % HEADINGS), ..self }
    }

    /// Along X and Z. It is the same on every platform, as a sine need not be.
    pub fn direction(self) -> DVec2 {
        const NEAR: f64 = 0.923_879_532_511_286_7;
        const FAR: f64 = 0.382_683_432_365_089_8;
        const HALF: f64 = std::f64::consts::FRAC_1_SQRT_2;
        const QUARTER: [DVec2; 4] =
            [DVec2::X, DVec2::new(NEAR, FAR), DVec2::splat(HALF), DVec2::new(FAR, NEAR)];
        let turned = |at: u8| (0..at / 4).fold(QUARTER[usize::from(at % 4)], |way, _| way.perp());
        self.heading.map_or(DVec2::ZERO, turned)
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
