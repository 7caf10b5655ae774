//! What the body sets off by being somewhere: triggers, doors, teleporters, jump pads and liquids.

use glam::DVec3;

use super::game::Game;
use super::nearby::Workspace;
use super::scene::Scene;
use crate::geometry::Bounds;
use crate::level::machine::{Kind, Role, Throw};
use crate::level::{Level, Pose};

/// Things this many cells from the body touch it.
const TOUCH_CELLS: f64 = 2.0;
/// The heights at which the body is tested for being in a liquid, as shares of its own.
const WET_MARKS: [f64; 2] = [0.5, 0.8];

/// What touching a machine does.
#[derive(Clone, Copy, Debug)]
pub enum Touch {
    Fire,
    Approach,
    /// With `gated`, it works only just after being fired.
    Teleport {
        to: Pose,
        gated: bool,
    },
    /// In m/s.
    Launch(DVec3),
    Exit,
}

impl Game {
    /// The box of a body at `feet`, grown to all that it touches.
    #[inline]
    pub fn touch_box(&self, feet: DVec3) -> Bounds {
        let settings = self.settings();
        let half = DVec3::new(settings.width(), settings.height, settings.width()) / 2.0;
        Bounds::around(feet + DVec3::Y * half.y, half + TOUCH_CELLS * settings.cell)
    }

    /// The machines that the box `body` touches, by their numbers. It must lie in what was prepared.
    pub fn touches<'a>(
        &'a self,
        scene: &'a Scene,
        work: &'a Workspace,
        body: Bounds,
    ) -> impl Iterator<Item = (usize, Touch)> + 'a {
        work.machines
            .iter()
            .filter_map(move |&number| Some((number, self.touch(scene, number, body)?)))
    }

    /// Sets off all that the body touched on its way from `from`. Returns where a teleporter sends it.
    #[inline]
    pub(super) fn set_off(&mut self, scene: &Scene, work: &Workspace, from: DVec3) -> Option<Pose> {
        if work.machines.is_empty() {
            return None;
        }
        let body = self.touch_box(from).union(self.touch_box(self.feet()));
        let (machines, mut destination) = (&scene.stage.level.machines, None);
        for &number in &work.machines {
            match self.touch(scene, number, body) {
                Some(Touch::Fire) => self.machinery.fire(machines, number),
                Some(Touch::Approach) => self.machinery.approach(machines, number),
                Some(Touch::Teleport { to, gated })
                    if !gated || self.machinery.is_gate_open(number) =>
                {
                    self.machinery.fire_targets(machines, number);
                    destination = Some(to);
                }
                Some(Touch::Launch(velocity)) => self.walker.motion.launch(velocity),
                Some(Touch::Exit) => self.exit = Some(number),
                Some(Touch::Teleport { .. }) | None => {}
            }
        }
        destination
    }

    /// How far the feet are under a liquid's surface; 0 unless the body is in it to the waist.
    #[inline]
    pub(super) fn depth_in_liquid(&self, level: &Level, work: &Workspace) -> f64 {
        let surface_over = |share: f64| {
            let point = self.feet() + DVec3::Y * share * self.settings().height;
            let mut liquids = work.liquids.iter().map(|&number| &level.liquids[number]);
            liquids.find(|liquid| liquid.holds(point))
        };
        let deepest = WET_MARKS.into_iter().map_while(surface_over).last();
        deepest.map_or(0.0, |liquid| liquid.bounds.max.y - self.feet().y)
    }

    #[inline]
    fn touch(&self, scene: &Scene, number: usize, body: Bounds) -> Option<Touch> {
        if !scene.stage.reaches[number].touches(body) || self.machinery.is_removed(number) {
            return None;
        }
        match &scene.stage.level.machines[number].kind {
            Kind::Mover(mover) if mover.role == Role::Button => {
                let now = mover.bounds.shifted(self.machinery.offset(number));
                now.touches(body).then_some(Touch::Fire)
            }
            Kind::Mover(mover) => mover.approach?.touches(body).then_some(Touch::Approach),
            Kind::Trigger { zone, .. } => zone.touches(body).then_some(Touch::Fire),
            &Kind::Teleporter { ref zone, to, gated } => {
                zone.touches(body).then_some(Touch::Teleport { to, gated })
            }
            Kind::JumpPad { zone, throw } if zone.touches(body) => {
                velocity_of(*throw, self.settings().gravity).map(Touch::Launch)
            }
            Kind::Exit { zone, .. } => zone.touches(body).then_some(Touch::Exit),
            Kind::JumpPad { .. } | Kind::Counter(_) => None,
        }
    }
}

fn velocity_of(throw: Throw, gravity: f64) -> Option<DVec3> {
    match throw {
        Throw::Velocity(velocity) => Some(velocity),
        Throw::Arc(peak) => (peak.y > 0.0).then(|| {
            let seconds = (2.0 * peak.y / gravity).sqrt();
            (peak / seconds).with_y(gravity * seconds)
        }),
    }
}
