//! What the search needs to know of the body. Lengths are metres.

use crate::settings::Settings;

/// How closely a search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Care {
    Brisk,
    /// Smaller places, and jumps for which there is no reason to be seen.
    Thorough,
}

#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    pub care: Care,
    pub width: f64,
    pub height: f64,
    pub step: f64,
    pub cell: f64,
    /// In m/s.
    pub run: f64,
    /// How far a jump lifts the feet, with all that the game adds to it.
    pub jump_height: f64,
    /// The game's accelerations, in run speeds a second. With none, a wish applies at once.
    pub grip: Option<Grip>,
    pub can_crouch: bool,
    /// Crouching in the air lifts the feet.
    pub tucks: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Grip {
    pub ground: f64,
    pub air: f64,
}

impl Gauge {
    pub fn new(settings: &Settings, care: Care) -> Self {
        let physique = settings.game().map(|player| (player.physique(), player.unit));
        let tuck =
            physique.and_then(|(physique, unit)| Some(physique.crouch.as_ref()?.tuck? * unit));
        let tuck = tuck.unwrap_or(0.0);
        Self {
            care,
            width: settings.width(),
            height: settings.height,
            step: settings.step.max(settings.cell),
            cell: settings.cell,
            run: settings.run,
            jump_height: settings.jump * settings.jump / (2.0 * settings.gravity) + tuck,
            grip: physique.map(|(physique, _)| Grip {
                ground: physique.acceleration,
                air: physique.air_acceleration,
            }),
            can_crouch: settings.crouching().is_some_and(|low| low.spacing == settings.spacing),
            tucks: tuck > 0.0,
        }
    }

    pub fn is_thorough(&self) -> bool {
        self.care == Care::Thorough
    }

    /// Whether a jump reaches floors that pass over the head, and that no walk bumps into.
    pub fn soars(&self) -> bool {
        self.jump_height > self.height
    }

    /// Whether a jump can hardly be cut short, so that its speed must be chosen before it.
    pub fn is_ballistic(&self) -> bool {
        self.grip.is_some_and(|grip| grip.air < grip.ground / 2.0)
    }
}
