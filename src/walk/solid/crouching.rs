//! Ducking and standing up, in the games that have it.

use glam::Vec3Swizzles;

use super::Solid;
use super::vertical::Halt;
use crate::layers::grid::to_units;
use crate::settings::Player;
use crate::walk::body::{Motion, SLACK};

impl Solid<'_> {
    /// Ducks if the layers are close enough for that, or stands up if there is room.
    pub(super) fn change_posture(&mut self, motion: &mut Motion, player: Player) {
        let (Some(crouch), Some(low)) =
            (&player.physique().crouch, self.settings.crouched_height())
        else {
            return;
        };
        let tuck = crouch.tuck.filter(|_| !motion.grounded && self.settings.game().is_some());
        let tuck = tuck.unwrap_or(0.0) * player.unit;
        if motion.crouched {
            self.stand_up(motion, tuck);
        } else if (motion.grounded || crouch.tuck.is_some())
            && self.queries.level.grid.spacing <= to_units(low) - self.body.step
        {
            motion.crouched = true;
            motion.feet.y += tuck.min(self.settings.height - low);
            self.body.height = to_units(low);
        }
    }

    fn stand_up(&mut self, motion: &mut Motion, tuck: f64) {
        let (mut lowered, tall) = (*motion, to_units(self.settings.height));
        if tuck > 0.0 && self.shift(&mut lowered, -tuck) != Halt::None {
            return;
        }
        let feet = to_units(lowered.feet.y);
        let (around, _) = self.sense(lowered.feet.xz(), feet, 0, tall - self.body.height);
        if around.ceiling >= feet + tall - SLACK {
            motion.feet = lowered.feet;
            motion.crouched = false;
            self.body.height = tall;
        }
    }
}
