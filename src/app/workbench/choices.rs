//! Saying how a level was opened: what was chosen or remembered for it, and a start that looks mistaken.

use super::state::Workbench;
use crate::app::command::{Adjustment, Command, Relocation};
use crate::app::loader::Occasion;
use crate::app::messages::Topic;
use crate::app::preferences::Placement;
use crate::app::session::Session;
use crate::app::spawn::spawn_hint;

impl Workbench {
    /// For a session that is about to take the place of the open one.
    pub(super) fn tell_of_choices(&mut self, session: &Session, occasion: &Occasion) {
        if matches!(occasion, Occasion::Save) {
            return;
        }
        let choice = self.choice_to_tell(session, occasion);
        let messages = &mut self.panel.messages;
        messages.dismiss(Topic::Start);
        messages.dismiss(Topic::Chosen);
        if let Some((hint, meant)) = spawn_hint(&session.options, &session.world) {
            let go_there = |feet| ("Go there", Command::Move(Relocation::To(feet)));
            messages.warning(Topic::Start, hint).remedy = meant.map(go_there);
        }
        if let Some((text, button, undo)) = choice {
            messages.alert(Topic::Chosen, text).remedy = Some((button, Command::Adjust(undo)));
        }
    }

    /// A line, and the button that undoes what it says.
    fn choice_to_tell(
        &self,
        session: &Session,
        occasion: &Occasion,
    ) -> Option<(String, &'static str, Adjustment)> {
        let source = &session.options;
        let remembered = self.panel.preferences.placement(source);
        let is_remembered = remembered != Placement::default() && self.flags.auto != Some(false);
        let chosen = &session.world.stage.level.chosen;
        let is_as_before = self.session.as_ref().is_some_and(|old| {
            old.options.auto == source.auto && old.world.stage.level.chosen == *chosen
        });
        let passed_before = self.session.as_ref().map_or(0, |old| old.options.pass.len());
        match occasion {
            Occasion::Adjustment(_) if source.pass.len() > passed_before => {
                let name = source.pass.last()?;
                let undo = Adjustment::Pass(name.clone(), false);
                Some((format!("You can now walk through {name}."), "Undo", undo))
            }
            Occasion::Visit if is_remembered => {
                Some((format!("As you left it: {remembered}."), "Forget", Adjustment::Forget))
            }
            Occasion::Adjustment(_) if is_as_before => None,
            Occasion::Adjustment(_) if source.auto == Some(false) => Some((
                "The file is taken as it is.".into(),
                "Choose for me",
                Adjustment::Auto(true),
            )),
            _ => {
                let chosen = chosen.as_ref()?;
                Some((format!("Chosen for this scene: {chosen}."), "Undo", Adjustment::Auto(false)))
            }
        }
    }

    pub(super) fn face_as_remembered(&self, session: &mut Session) {
        let Placement { spawn, yaw, .. } = self.panel.preferences.placement(&session.options);
        if let Some(yaw) = yaw.filter(|_| spawn.map(Into::into) == session.options.spawn) {
            session.world.game.start.yaw = yaw;
            session.cut(yaw);
        }
    }
}
