//! A session's picture.

use glam::UVec2;

use super::state::Session;
use super::ticking::LONGEST_FRAME;
use crate::app::checkup::Checkup;
use crate::render::diagrams::Lesson;
use crate::render::{Frame, checked, entities, marks};
use crate::walk::TICK;

impl Session {
    /// The picture for now, `seconds` after the last.
    pub fn frame(&mut self, size: UVec2, seconds: f64, overlay: bool) -> Frame {
        self.follower.camera.lens.aspect = f64::from(size.x) / f64::from(size.y);
        let lens = self.follower.camera.lens;
        if let Some(frame) = self.replay.as_ref().and_then(|replay| replay.frame(&self.world, lens))
        {
            self.view = None;
            return frame;
        }
        let (world, share) = (&self.world, self.lag / TICK);
        let feet = self.last_feet.lerp(world.feet(), share);
        let view = match self.playback.as_ref().and_then(|playback| playback.vantage) {
            Some(eye) => self.follower.camera.view_from(world, feet, eye),
            None => self.follower.camera.view(world, feet, share),
        };
        let mut frame =
            self.follower.frame(world, &self.picture, feet, view, seconds.min(LONGEST_FRAME));
        self.view = Some(view);
        let (gathering, seconds) = (&mut self.gathering, if self.paused { 0.0 } else { seconds });
        frame.crowd = gathering.crowd.as_ref().map(|crowd| {
            gathering.looks.picture(
                crowd.members(),
                (world, &self.picture),
                &view,
                (seconds, share),
            )
        });
        match &self.reach {
            Some(reach) => marks::reach(&reach.findings(), &mut frame.marks),
            None if overlay => marks::layer(world, feet, &mut frame.marks),
            None => {}
        }
        if let Some(report) = self.checkup.as_ref().and_then(Checkup::report) {
            checked::draw(report, world, &mut frame);
        }
        self.body_shown_for -= seconds;
        let is_lesson = self.playback.as_ref().is_some_and(|it| it.lesson == Some(Lesson::Circle));
        let opacity = if is_lesson { 1.0 } else { self.body_shown_for.min(1.0) as f32 };
        if opacity > 0.0 && !frame.figure.vertices.is_empty() {
            marks::body(world, feet, opacity, &mut frame);
        }
        entities::draw(world, self.switches, &mut frame);
        let aimed = self
            .aimed_at()
            .and_then(|(thing, _)| world.game.box_of_thing(&world.stage.level, thing));
        aimed.inspect(|&bounds| marks::pointed(bounds, &mut frame));
        if self.pointing.is_on {
            self.pointing.look(world, &view, self.switches);
            let seen = self.pointing.under_pointer.as_ref().or(self.pointing.marks.last());
            seen.inspect(|seen| marks::pointed(seen.bounds, &mut frame));
            self.pointing.line().inspect(|&line| marks::measured(line, &mut frame));
        }
        frame
    }

    /// Marks what is under the pointer, which may have moved since the last frame.
    pub fn mark(&mut self) {
        self.view.inspect(|view| self.pointing.look(&self.world, view, self.switches));
        self.pointing.mark();
    }
}
