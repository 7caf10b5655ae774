//! Where the movers are, and moving them with the body on them or in their way.

use glam::DVec3;

use super::game::Game;
use super::nearby::Workspace;
use super::scene::Scene;
use crate::geometry::Bounds;
use crate::level::Level;
use crate::settings::Mode;
use crate::walk::TICK;
use crate::walk::part::Part;

impl Game {
    /// Where machine `number` is now, if it is a mover that is still there.
    #[inline]
    pub fn part(&self, level: &Level, number: usize) -> Option<Part> {
        let mover =
            level.machines[number].mover().filter(|_| !self.machinery.is_removed(number))?;
        Some(Part::at(mover.model, self.machinery.offset(number)))
    }

    /// Every mover that is still there, with its box where it is now.
    pub fn parts<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (Bounds, Part)> + 'a {
        (0..level.machines.len()).filter_map(|number| self.boxed_part(level, number))
    }

    /// The movers near the body that were last listed in `work`.
    pub fn nearby_parts<'a>(
        &'a self,
        level: &'a Level,
        work: &'a Workspace,
    ) -> impl Iterator<Item = (Bounds, Part)> + 'a {
        work.machines.iter().filter_map(|&number| self.boxed_part(level, number))
    }

    /// Puts a mover somewhere, whatever is in its way.
    pub fn place_mover(&mut self, number: usize, offset: DVec3) {
        self.machinery.set_offset(number, offset);
    }

    /// Moves a mover to `offset`, with the body on it or out of its way. If the body cannot be
    /// freed, everything stays as it was and the answer is `false`.
    pub fn move_mover(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        number: usize,
        offset: DVec3,
    ) -> bool {
        let Some(part) = self.part(&scene.stage.level, number) else { return true };
        let to = Part { offset, ..part };
        let (around, scratch) = work.surroundings(scene);
        if self.flying || scene.settings.mode == Mode::Classic {
            around
                .near
                .iter_mut()
                .filter(|near| near.model == to.model)
                .for_each(|near| *near = to);
        } else {
            let (mut solid, motion) = self.walker.solid(around, scratch);
            if !solid.yield_to(motion, to) {
                return false;
            }
        }
        self.place_mover(number, offset);
        true
    }

    #[inline]
    pub(super) fn move_movers(&mut self, scene: &Scene, work: &mut Workspace) {
        let machines = &scene.stage.level.machines;
        self.machinery.advance(machines);
        for at in 0..self.machinery.busy_count() {
            let Some(number) = self.machinery.moving(at) else { continue };
            let Some(mover) = machines[number].mover() else { continue };
            let goal = self.machinery.goal(number, mover);
            let next = self.machinery.offset(number).move_towards(goal, mover.speed * TICK);
            if !self.move_mover(scene, work, number, next) {
                self.machinery.blocked(machines, number, mover);
            } else if next == goal {
                self.machinery.arrive(machines, number, mover);
            }
        }
    }

    #[inline]
    pub(super) fn find_near_parts(&self, scene: &Scene, work: &mut Workspace, needed: Bounds) {
        let (level, reaches) = (&scene.stage.level, &scene.stage.reaches);
        // `needed` allows for the body's travel; this allows for the part's.
        let within_a_tick = needed.grown(DVec3::splat(scene.stage.top_speed * TICK));
        work.parts.clear();
        for &number in work.machines.iter().filter(|&&number| reaches[number].touches(needed)) {
            let near = self.boxed_part(level, number).filter(|(now, _)| now.touches(within_a_tick));
            work.parts.extend(near.map(|(_, part)| part));
        }
    }

    #[inline]
    fn boxed_part(&self, level: &Level, number: usize) -> Option<(Bounds, Part)> {
        let part = self.part(level, number)?;
        Some((part.bounds_to_world(level.machines[number].mover()?.bounds), part))
    }
}
