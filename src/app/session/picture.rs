//! A session's picture.

use glam::UVec2;

use super::state::Session;
use super::ticking::LONGEST_FRAME;
use crate::app::checkup::Checkup;
use crate::app::crowd::LiveCrowd;
use crate::app::playback::Emphasis;
use crate::app::view::{checked, entities, marks};
use crate::render::Frame;
use crate::walk::TICK;

impl Session {
    /// The picture for now, `seconds` after the last.
    pub fn frame(&mut self, size: UVec2, seconds: f64, overlay: bool) -> Frame {
        self.follower.camera.lens.aspect = f64::from(size.x) / f64::from(size.y);
        let lens = self.follower.camera.lens;
        if let Some(replay) = &self.tools.replay {
            self.follower.view = None;
            return replay.frame(&self.world, lens);
        }
        match self.emphasis() {
            Some(Emphasis::Circle) => self.follower.show_shape(),
            Some(Emphasis::Layers) => self.follower.show_planes(),
            None => {}
        }
        let (world, share) = (&self.world, self.clock.lag / TICK);
        let (feet, walked) = (self.clock.feet(world), self.clock.take_undrawn());
        let view = match self.playback.as_ref().and_then(|playback| playback.vantage) {
            Some(eye) => self.follower.camera.view_from(world, feet, eye),
            None => self.follower.camera.view(world, feet, share),
        };
        let view =
            self.follower.glide.as_ref().map_or(view, |glide| glide.view(&view, lens, world));
        let mut frame =
            self.follower.frame(world, &self.picture, feet, view, walked.min(LONGEST_FRAME));
        let timing = (if self.clock.paused { 0.0 } else { seconds }, share);
        let LiveCrowd { bodies, animation, .. } = &mut self.crowd;
        frame.crowd = (bodies.as_ref())
            .map(|crowd| animation.picture(crowd.members(), (world, &self.picture), &view, timing));
        if self.is_presented {
            return frame;
        }
        match &self.tools.reach {
            Some(reach) => marks::reach(&reach.findings(), &mut frame.marks),
            None if overlay => {
                self.follower.tint.draw(world, feet, &mut frame.marks);
                marks::footprint(world, feet, &mut frame.marks);
            }
            None => {}
        }
        if let Some(report) = self.checkup.as_ref().and_then(Checkup::shown) {
            checked::draw(report, world, &mut frame);
        }
        entities::draw(world, self.tools.switches, &mut frame);
        let aimed = self
            .aimed_at()
            .and_then(|(thing, _)| world.game.machinery.box_of_thing(&world.stage.level, thing));
        aimed.inspect(|&bounds| marks::pointed(bounds, &mut frame));
        if self.tools.pointing.is_on {
            self.tools.pointing.look(world, &view, self.tools.switches);
            let seen =
                self.tools.pointing.under_pointer.as_ref().or(self.tools.pointing.marks.last());
            seen.inspect(|seen| marks::pointed(seen.bounds, &mut frame));
            self.tools.pointing.line().inspect(|&line| marks::measured(line, &mut frame));
        }
        frame
    }

    /// Marks what is under the pointer, which may have moved since the last frame.
    pub fn mark(&mut self) {
        self.follower
            .view
            .inspect(|view| self.tools.pointing.look(&self.world, view, self.tools.switches));
        self.tools.pointing.mark();
    }
}
