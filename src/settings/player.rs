//! Each game's player. Lengths are map units, heights are above the feet, and times are seconds.

/// The game that a level is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Generic,
    Quake,
    Quake2,
    Quake3,
    HalfLife,
}

#[cfg(feature = "app")]
pub const ENGINES: [(&str, Engine); 5] = [
    ("quake", Engine::Quake),
    ("quake2", Engine::Quake2),
    ("quake3", Engine::Quake3),
    ("halflife", Engine::HalfLife),
    ("generic", Engine::Generic),
];

/// Whether everything opens for a visitor, or the level is played as its game would have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    #[default]
    Walkthrough,
    Game,
}

#[cfg(feature = "app")]
pub const RULES: [(&str, Rules); 2] = [("walkthrough", Rules::Walkthrough), ("game", Rules::Game)];

/// The player of one map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Player {
    pub engine: Engine,
    /// Metres in a map unit.
    pub unit: f64,
    /// Under game rules.
    pub gravity: f64,
}

impl Player {
    #[inline]
    pub fn physique(&self) -> &'static Physique {
        match self.engine {
            Engine::Quake | Engine::Generic => &QUAKE,
            Engine::Quake2 => &QUAKE_2,
            Engine::Quake3 => &QUAKE_3,
            Engine::HalfLife => &HALF_LIFE,
        }
    }
}

/// How a game's player is built, and moves.
#[derive(Debug)]
#[cfg_attr(
    not(feature = "app"),
    expect(dead_code, reason = "the program makes settings of some fields")
)]
pub struct Physique {
    pub width: f64,
    pub height: f64,
    pub eyes: f64,
    pub step: f64,
    /// The steepest ground, in degrees.
    pub slope: f64,
    pub crouch: Option<Crouch>,
    pub run: f64,
    pub walk: f64,
    pub acceleration: f64,
    pub friction: f64,
    /// Friction treats a lower speed as this one.
    pub stop_speed: f64,
    pub brink: Option<Brink>,
    pub air_acceleration: f64,
    /// Steering in the air adds no speed past this.
    pub air_cap: f64,
    pub jump: f64,
    /// A game that applies gravity before it moves the player has lost this much time at take-off.
    pub jump_lag: f64,
    pub air_step: AirStep,
    pub swimming: Swimming,
    pub ladder: Ladder,
}

/// Friction doubles where the floor `ahead` of the player is more than `drop` down.
#[derive(Debug)]
pub struct Brink {
    pub ahead: f64,
    pub drop: f64,
}

#[derive(Debug)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program has eyes"))]
pub struct Crouch {
    pub height: f64,
    pub eyes: f64,
    pub speed: f64,
    /// How far it lifts the feet in the air; `None` if it takes the ground.
    pub tuck: Option<f64>,
}

/// When a player in the air steps up onto a ledge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AirStep {
    Never,
    WithWetFeet,
    UnlessRising,
    Always,
}

#[derive(Debug)]
pub struct Swimming {
    /// The depths at which the feet, the waist and the eyes are wet.
    pub levels: [f64; 3],
    pub speed: f64,
    pub sink: f64,
    pub acceleration: f64,
    pub friction: f64,
    /// What each of `levels` that is wet adds to the friction.
    pub friction_a_level: f64,
    /// The speed that a jump gives in water, slime and lava.
    pub strokes: [f64; 3],
    /// The player leaps onto a bank whose top is at such a height.
    pub bank: std::ops::Range<f64>,
    /// The speeds of that leap, up and forward.
    pub leap_rise: f64,
    pub leap_speed: f64,
    /// It has no gravity until the feet are out.
    pub leap_floats: bool,
}

#[derive(Debug)]
pub struct Ladder {
    pub speed: f64,
    /// Forward climbs or descends only when looking this many degrees up or down.
    /// With none, all motion into the ladder becomes motion up.
    pub least_pitch: Option<f64>,
    /// The speed at which a jump pushes off. With none, a jump climbs.
    pub push_off: Option<f64>,
    /// The share of that speed at which a crouched player climbs.
    pub crouched_share: f64,
}

/// Half a tick at the 72 a second that Quake runs at.
const GRAVITY_FIRST: f64 = 0.5 / 72.0;

const QUAKE: Physique = Physique {
    width: 32.0,
    height: 56.0,
    eyes: 46.0,
    step: 18.0,
    slope: 45.6,
    crouch: None,
    run: 320.0,
    walk: 200.0,
    acceleration: 10.0,
    friction: 4.0,
    stop_speed: 100.0,
    brink: Some(Brink { ahead: 16.0, drop: 34.0 }),
    air_acceleration: 10.0,
    air_cap: 30.0,
    jump: 270.0,
    jump_lag: GRAVITY_FIRST,
    air_step: AirStep::WithWetFeet,
    swimming: Swimming {
        levels: [1.0, 28.0, 46.0],
        speed: 224.0,
        sink: 42.0,
        acceleration: 10.0,
        friction: 4.0,
        friction_a_level: 0.8,
        strokes: [100.0, 80.0, 50.0],
        bank: 32.0..56.0,
        leap_rise: 225.0,
        leap_speed: 50.0,
        leap_floats: true,
    },
    ladder: Ladder {
        speed: 200.0,
        least_pitch: None,
        push_off: Some(270.0),
        crouched_share: 0.333,
    },
};

const QUAKE_2: Physique = Physique {
    crouch: Some(Crouch { height: 28.0, eyes: 22.0, speed: 100.0, tuck: None }),
    run: 300.0,
    friction: 6.0,
    brink: None,
    air_acceleration: 1.0,
    air_cap: f64::INFINITY,
    air_step: AirStep::Always,
    swimming: Swimming {
        levels: [1.0, 23.0, 46.0],
        speed: 150.0,
        sink: 30.0,
        friction: 0.0,
        friction_a_level: 1.0,
        bank: 28.0..44.0,
        leap_rise: 350.0,
        leap_speed: 50.0,
        leap_floats: false,
        ..QUAKE.swimming
    },
    ladder: Ladder { speed: 200.0, least_pitch: Some(15.0), push_off: None, crouched_share: 1.0 },
    ..QUAKE
};

const QUAKE_3: Physique = Physique {
    width: 30.0,
    eyes: 50.0,
    crouch: Some(Crouch { height: 40.0, eyes: 36.0, speed: 80.0, tuck: Some(0.0) }),
    run: 320.0,
    walk: 161.0,
    jump_lag: 0.0,
    air_step: AirStep::UnlessRising,
    swimming: Swimming {
        levels: [1.0, 25.0, 50.0],
        speed: 160.0,
        sink: 60.0,
        acceleration: 4.0,
        strokes: [160.0; 3],
        leap_rise: 350.0,
        leap_speed: 200.0,
        ..QUAKE_2.swimming
    },
    ..QUAKE_2
};

const HALF_LIFE: Physique = Physique {
    height: 72.0,
    eyes: 64.0,
    crouch: Some(Crouch { height: 36.0, eyes: 30.0, speed: 107.0, tuck: Some(18.0) }),
    walk: 120.0,
    jump: 268.3,
    jump_lag: 0.0,
    air_step: AirStep::Never,
    swimming: Swimming {
        levels: [1.0, 36.0, 64.0],
        speed: 256.0,
        sink: 48.0,
        friction: 4.0,
        friction_a_level: 0.0,
        bank: 44.0..72.0,
        ..QUAKE.swimming
    },
    ..QUAKE
};
