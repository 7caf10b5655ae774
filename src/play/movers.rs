//! Where the movers are, and moving them with the body on them or in their way.

use glam::{DVec3, Vec3Swizzles};

use super::game::Game;
use super::nearby::Workspace;
use super::scene::Scene;
use crate::formats::Triangle;
use crate::games::machine::{Mover, Role};
use crate::geometry::Bounds;
use crate::level::Level;
use crate::settings::Mode;
use crate::walk::TICK;
use crate::walk::part::Part;
use crate::walk::riding::yield_to;
use crate::walk::surroundings::Surroundings;

/// A body that reaches this many metres into a wall only touches it.
const GRAZE: f64 = 0.005;
/// Among more near parts than this, each is first tried alone, or the work would grow with their square.
const FEW_PARTS: usize = 6;

impl Game {
    /// Where machine `number` is now, if it is a mover that is still there.
    #[inline]
    pub fn part(&self, level: &Level, number: usize) -> Option<Part> {
        level.machines[number]
            .mover()
            .filter(|mover| self.shows(level, number, mover))
            .map(|mover| self.part_of(mover))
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
    pub fn place_mover(&mut self, mover: &Mover, offset: DVec3) {
        self.machinery.set_offset(mover, offset);
    }

    /// Opens every door, and puts the other movers at their first stops.
    pub fn park_movers(&mut self, level: &Level) {
        level.movers().for_each(|mover| self.place_mover(mover, mover.parked_offset()));
    }

    /// The level with no machines, and each mover standing for good where it is now.
    pub fn freeze(&self, level: &Level) -> Level {
        let mut moved = level.clone();
        moved.models.truncate(1);
        moved.models.extend(self.parts(level).map(|(_, part)| {
            let place = |triangle: Triangle| Triangle {
                corners: triangle.corners.map(|corner| part.to_world(corner)),
                ..triangle
            };
            level.models[part.model].iter().map(place).collect()
        }));
        moved.frozen()
    }

    /// How far a mover is from where it was built; for a hinged one, its turn.
    pub fn offset_of(&self, mover: &Mover) -> DVec3 {
        self.machinery.offset(mover)
    }

    /// Moves a mover to `offset`, with the body on it or out of its way. If the body cannot be
    /// freed, everything stays as it was and the answer is `false`.
    #[inline]
    pub fn move_mover(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        mover: &Mover,
        offset: DVec3,
    ) -> bool {
        let to = part_at(mover, offset);
        if let Ok(rank) = work.parts.binary_search_by_key(&to.model, |part| part.model) {
            let is_ghost = self.flying || scene.settings.mode == Mode::Classic;
            if is_ghost || (work.parts.len() > FEW_PARTS && self.misses(scene, work, rank, to)) {
                work.parts[rank] = to;
            } else {
                let (around, scratch) = work.surroundings(scene);
                let (mut controller, motion) = self.walker.controller(around, scratch);
                if !yield_to(&mut controller, motion, to) {
                    return false;
                }
            }
        }
        self.place_mover(mover, offset);
        true
    }

    /// Whether the near part of this rank leaves the body where it is on its way to `to`.
    #[cold]
    fn misses(&self, scene: &Scene, work: &mut Workspace, rank: usize, to: Part) -> bool {
        let mut alone = [work.parts[rank]];
        let mut walker = self.walker;
        let (around, scratch) = work.surroundings(scene);
        let (mut controller, motion) =
            walker.controller(Surroundings { near: &mut alone, ..around }, scratch);
        yield_to(&mut controller, motion, to) && motion.feet == self.feet()
    }

    /// `needed` is the space that has been prepared.
    #[inline]
    pub(super) fn move_movers(&mut self, scene: &Scene, work: &mut Workspace, needed: Bounds) {
        let machines = &scene.stage.level.machines;
        self.machinery.visitor = self.feet();
        self.machinery.advance(machines);
        let mut has_appeared = false;
        for at in 0..self.machinery.busy_count() {
            let number = self.machinery.busy_machine(at);
            let Some(mover) = machines[number].mover() else { continue };
            if let Some(goal) = self.machinery.goal(number, mover) {
                has_appeared |= self.move_towards(scene, work, number, mover, goal);
            } else if self.machinery.is_due(number) && self.has_room_for(mover, DVec3::ZERO) {
                self.machinery.appear(number);
                has_appeared = true;
            }
        }
        if has_appeared {
            self.find_near_parts(scene, work, needed);
        }
    }

    /// One tick of a mover's way. Returns whether it has jumped, or changed places with its double.
    #[inline]
    fn move_towards(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        number: usize,
        mover: &Mover,
        goal: DVec3,
    ) -> bool {
        let machines = &scene.stage.level.machines;
        let from = self.machinery.offset(mover);
        let Some(stride) = self.machinery.stride(mover) else {
            let has_room = self.has_room_for(mover, goal);
            if has_room {
                self.place_mover(mover, goal);
                self.machinery.arrive(machines, number, mover);
            }
            return has_room;
        };
        let next = from.move_towards(goal, stride);
        let swaps = mover.is_doubled_at(from) != mover.is_doubled_at(next);
        let double = mover.hinge.and_then(|hinge| machines[hinge.double?].mover());
        let appearing = double.filter(|_| mover.is_doubled_at(next)).unwrap_or(mover);
        if (swaps && !self.has_room_for(appearing, DVec3::ZERO))
            || !self.move_mover(scene, work, mover, next)
        {
            if self.is_played() && self.machinery.take_turn(number, mover.crush.interval) {
                self.vitals.harm(mover.crush.damage, false, "by crushing");
            }
            self.machinery.blocked(machines, mover);
            return false;
        }
        if next == goal {
            self.machinery.arrive(machines, number, mover);
        }
        swaps
    }

    /// Whether a mover can appear at an offset, without the body in it.
    fn has_room_for(&self, mover: &Mover, offset: DVec3) -> bool {
        let body = self.body_box().grown(DVec3::splat(-GRAZE)).shifted(-offset);
        self.flying || !mover.blocks.iter().any(|block| block.touches(body))
    }

    #[inline]
    pub(super) fn find_near_parts(&self, scene: &Scene, work: &mut Workspace, needed: Bounds) {
        let level = &scene.stage.level;
        let reaches = &scene.stage.reaches;
        // `needed` allows for the body's travel; this allows for the part's.
        let within_a_tick = needed.grown(DVec3::splat(scene.stage.top_speed * TICK));
        work.parts.clear();
        for &number in work.machines.iter().filter(|&&number| reaches[number].touches(needed)) {
            let near = self.boxed_part(level, number).filter(|(now, _)| now.touches(within_a_tick));
            work.parts.extend(near.map(|(_, part)| part));
        }
    }

    #[inline]
    pub(super) fn boxed_part(&self, level: &Level, number: usize) -> Option<(Bounds, Part)> {
        let mover =
            level.machines[number].mover().filter(|mover| self.shows(level, number, mover))?;
        let part = self.part_of(mover);
        Some((part.bounds_to_world(mover.bounds), part))
    }

    #[inline]
    pub(super) fn part_of(&self, mover: &Mover) -> Part {
        part_at(mover, self.machinery.offset(mover))
    }

    #[inline]
    fn shows(&self, level: &Level, number: usize, mover: &Mover) -> bool {
        let is_doubled = |door: &Mover| door.is_doubled_at(self.machinery.offset(door));
        match mover.role {
            Role::Double { door } => {
                self.machinery.is_here(door) && level.machines[door].mover().is_some_and(is_doubled)
            }
            _ => self.machinery.is_here(number) && (mover.hinge.is_none() || !is_doubled(mover)),
        }
    }
}

/// A mover at an offset.
#[inline]
pub fn part_at(mover: &Mover, offset: DVec3) -> Part {
    match mover.hinge {
        None => Part::at(mover.model, offset),
        Some(hinge) => {
            let angle = if hinge.double.is_none() { offset.y } else { 0.0 };
            Part { model: mover.model, offset: DVec3::ZERO, pivot: hinge.pivot.xz(), angle }
        }
    }
}
