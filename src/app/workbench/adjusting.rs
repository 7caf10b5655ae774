//! Changing how the open level is read, and remembering that for it.

use super::levels::with_auto;
use super::state::Workbench;
use crate::app::command::Adjustment;
use crate::app::loader::{Occasion, Opening};
use crate::app::messages::Topic;
use crate::app::preferences::Placement;
use crate::app::session::Session;
use crate::geometry::{Pose, UP_AXES};
use crate::settings::name_of;

impl Workbench {
    pub(super) fn adjust(&mut self, adjustment: &Adjustment) {
        let Some(session) = &mut self.session else { return };
        // One change may come while the last is still being read.
        let (options, mut remembered) = match &self.opening {
            Some(Opening { options, occasion: Occasion::Adjustment(pending), .. }) => {
                (options, pending.clone())
            }
            _ => (&session.options, self.panel.preferences.placement(&session.options)),
        };
        let mut placement = Placement::of(options);
        apply(adjustment, session, &mut placement);
        apply(adjustment, session, &mut remembered);
        let options = with_auto(placement.in_place_of(options));
        if *adjustment != Adjustment::StartHere || self.opening.is_some() {
            self.opening = Some(Opening::begin(options, Occasion::Adjustment(remembered)));
            return;
        }
        session.stop_recording("the start has changed");
        session.world.game.start = here(session);
        session.options = options;
        session.notices.push("This is now the start.".into());
        self.panel.preferences.remember(&session.options, remembered);
        self.panel.messages.dismiss(Topic::Start);
    }

    pub(super) fn pass_pointed(&mut self) {
        let Some(Session { pointing, notices, .. }) = &mut self.session else { return };
        if !std::mem::replace(&mut pointing.is_on, true) {
            return notices.push("Point at a door, and press X again to walk through it.".into());
        }
        match pointing.under_pointer.as_ref().and_then(|seen| seen.passable_as.clone()) {
            Some(name) => self.adjust(&Adjustment::Pass(name, true)),
            None => {
                notices.push("Only a mesh's solid objects with names can be walked through.".into())
            }
        }
    }
}

fn here(session: &Session) -> Pose {
    // Whole millimetres read well as a flag.
    Pose {
        feet: (session.world.feet() * 1000.0).round() / 1000.0,
        yaw: session.follower.camera.yaw,
    }
}

fn apply(adjustment: &Adjustment, session: &Session, placement: &mut Placement) {
    match adjustment {
        Adjustment::Scale(scale) => {
            let growth = scale / placement.scale.unwrap_or(session.world.stage.level.scale);
            placement.spawn = placement.spawn.map(|feet| feet.map(|metres| metres * growth));
            placement.scale = Some(*scale);
        }
        Adjustment::UpAxis(up) => {
            placement.up = Some(name_of(&UP_AXES, up).into());
            placement.spawn = None;
        }
        Adjustment::StartHere => {
            placement.spawn = Some(here(session).feet.into());
            placement.yaw = Some(here(session).yaw);
        }
        Adjustment::Pass(name, passes) => {
            placement.pass.retain(|known| known != name);
            placement.pass.extend(passes.then(|| name.clone()));
        }
        Adjustment::Auto(auto) => {
            placement.auto = (!auto).then_some(false);
            placement.spawn = None;
        }
        Adjustment::Forget => *placement = Placement::default(),
    }
}
