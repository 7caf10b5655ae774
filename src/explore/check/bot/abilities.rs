//! What the search needs to know of the body. Lengths are metres.

use crate::settings::{AirStep, Settings};

/// How closely a search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Coarse,
    /// Smaller places, and jumps even where no walk has shown a reason for one.
    Fine,
}

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub detail: Detail,
    pub width: f64,
    pub height: f64,
    /// The body's height when it crouches, or its full height if it cannot.
    pub lowest: f64,
    pub step: f64,
    /// The side of a cell of the layers.
    pub cell: f64,
    /// In m/s.
    pub run: f64,
    /// How far a jump lifts the feet, with the lift from crouching in the air.
    pub jump_height: f64,
    /// The game's accelerations, in running speeds a second. With `None`, a wish applies at once.
    pub inertia: Option<Acceleration>,
    pub can_crouch: bool,
    /// Crouching in the air lifts the feet.
    pub crouch_jumps: bool,
    /// The upward speed of a jump in m/s, and gravity in m/s².
    jump: f64,
    gravity: f64,
    /// How much higher than the top of a jump a ledge may be, and still be climbed.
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

    /// The widest gap that a running jump clears, edge to edge, if the far side is `rise` higher.
    pub fn widest_gap(&self, rise: f64) -> f64 {
        let falling = (2.0 * self.gravity * (self.highest_ledge() - rise)).max(0.0).sqrt();
        self.run * (self.jump + falling) / self.gravity + self.width
    }

    pub fn is_fine(&self) -> bool {
        self.detail == Detail::Fine
    }

    /// Whether a jump reaches floors above the head. No walk bumps into such a floor, so the search
    /// must try jumps blindly.
    pub fn jumps_overhead(&self) -> bool {
        self.jump_height > self.height
    }

    /// Whether the body can hardly brake in the air, so that it must choose a jump's speed first.
    pub fn is_ballistic(&self) -> bool {
        self.inertia.is_some_and(|inertia| inertia.air < inertia.ground / 2.0)
    }
}
