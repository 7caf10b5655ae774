//! What the search needs to know of the body. Lengths are metres.

use crate::settings::{AirStep, Settings};

/// How closely a search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Coarse,
    /// Smaller places, and jumps for which there is no reason to be seen.
    Fine,
}

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub detail: Detail,
    pub width: f64,
    pub height: f64,
    /// Its height when it crouches, if it can.
    pub lowest: f64,
    pub step: f64,
    pub cell: f64,
    /// In m/s.
    pub run: f64,
    /// How far a jump lifts the feet, with all that the game adds to it.
    pub jump_height: f64,
    /// The game's accelerations, in run speeds a second. With none, a wish applies at once.
    pub inertia: Option<Acceleration>,
    pub can_crouch: bool,
    /// Crouching in the air lifts the feet.
    pub crouch_jumps: bool,
    /// In m/s, and in m/s².
    jump: f64,
    gravity: f64,
    /// How far above the top of its flight the body still gets onto a ledge.
    last_step: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Acceleration {
    pub ground: f64,
    pub air: f64,
}

impl Abilities {
    pub fn new(settings: &Settings, detail: Detail) -> Self {
        let physique = settings.game().map(|player| (player.physique(), player.unit));
        let tuck =
            physique.and_then(|(physique, unit)| Some(physique.crouch.as_ref()?.tuck? * unit));
        let tuck = tuck.unwrap_or(0.0);
        let steps_in_air = physique.is_some_and(|(physique, _)| {
            matches!(physique.air_step, AirStep::Always | AirStep::UnlessRising)
        });
        Self {
            detail,
            width: settings.width(),
            height: settings.height,
            lowest: settings.height_when(true),
            step: settings.step.max(settings.cell),
            cell: settings.cell,
            run: settings.run,
            jump_height: settings.jump * settings.jump / (2.0 * settings.gravity) + tuck,
            inertia: physique.map(|(physique, _)| Acceleration {
                ground: physique.acceleration,
                air: physique.air_acceleration,
            }),
            can_crouch: settings.crouching().is_some_and(|low| low.spacing == settings.spacing),
            crouch_jumps: tuck > 0.0,
            jump: settings.jump
                - physique.map_or(0.0, |(physique, _)| physique.jump_lag * settings.gravity),
            gravity: settings.gravity,
            last_step: tuck + if steps_in_air { settings.step } else { 0.0 },
        }
    }

    pub fn highest_ledge(&self) -> f64 {
        (self.jump * self.jump / (2.0 * self.gravity) + self.last_step).max(self.step)
    }

    /// From edge to edge, with the far side `rise` higher.
    pub fn widest_gap(&self, rise: f64) -> f64 {
        let falling = (2.0 * self.gravity * (self.highest_ledge() - rise)).max(0.0).sqrt();
        self.run * (self.jump + falling) / self.gravity + self.width
    }

    pub fn is_fine(&self) -> bool {
        self.detail == Detail::Fine
    }

    /// Whether a jump reaches floors that pass over the head, and that no walk bumps into.
    pub fn jumps_overhead(&self) -> bool {
        self.jump_height > self.height
    }

    /// Whether a jump can hardly be cut short, so that its speed must be chosen before it.
    pub fn is_ballistic(&self) -> bool {
        self.inertia.is_some_and(|inertia| inertia.air < inertia.ground / 2.0)
    }
}
