//! The tasks that a node leaves for later jobs: waits, jumps and shots.

use glam::DVec3;

use super::cache::Situation;
use super::expansion::Expander;
use super::queue::SearchTask;
use crate::explore::check::bot::{MachineRole, Phase};
use crate::geometry::Bounds;

/// In body widths: a target this near is shot at from every place. A coarse search shoots at a
/// farther one from one place in `SHOT_SPACING`, since testing sight is costly.
const POINT_BLANK: f64 = 4.0;
pub const SHOT_SPACING: i32 = 3;
/// In body widths: a coarse search shoots a door that fires nothing only from this near, since the
/// door may shut again before a farther body arrives.
const DOOR_SHOT: f64 = 5.0;

impl Expander<'_> {
    pub(super) fn plan_all_later(&mut self, jump: Option<SearchTask>) {
        let Situation { scene, game, roles, abilities } = self.situation;
        let trains = roles.trains_to_await(scene, game, abilities).into_iter();
        let trains = trains.map(|train| SearchTask::AwaitTrain(train as u32));
        let shots = roles.targets.iter().filter(|&&target| self.is_worth_a_shot(target));
        let shots = Vec::from_iter(shots.map(|&target| SearchTask::Fire(target as u32)));
        self.plan_later(self.waits().into_iter().chain(jump).chain(trains).chain(shots));
    }

    pub(super) fn waits(&self) -> Option<SearchTask> {
        match self.node.phase {
            _ if self.place.posture.is_airborne() => None,
            Phase { key: 0, settling: 0, .. } => None,
            Phase { key: 0, .. } => Some(SearchTask::AwaitDoors),
            _ => Some(SearchTask::Wait),
        }
    }

    /// Lists those of the `tasks` that are worth trying from this node.
    pub(super) fn plan_later(&mut self, tasks: impl IntoIterator<Item = SearchTask>) {
        let abilities = self.situation.abilities;
        let is_wanted = |&task: &SearchTask| {
            let key = task.visit_key(self.node, self.place, abilities);
            self.search.wants(key, &self.node.label).is_some()
                && !matches!(task, SearchTask::Fire(target) if !self.is_in_sight(target as usize))
        };
        self.found.later = tasks.into_iter().filter(is_wanted).collect();
    }

    fn is_worth_a_shot(&self, target: usize) -> bool {
        let Situation { scene, game, roles, abilities } = &self.situation;
        let level = &scene.stage.level;
        let Some(now) = game.machinery.box_of(level, target) else { return false };
        let widths = now.distance_to(game.feet()) / abilities.width;
        let is_mere_door =
            roles.of[target] == MachineRole::RemoteDoor && level.machines[target].links.is_empty();
        let is_in_range = widths <= POINT_BLANK
            || abilities.is_fine()
            || (self.place.is_one_in(SHOT_SPACING) && (widths <= DOOR_SHOT || !is_mere_door));
        is_in_range
            && self.search.focus.as_ref().is_none_or(|focus| focus[target])
            && !game.machinery.is_spent(level, target)
            && game.machinery.transits(level).all(|transit| transit.machine != target)
    }

    /// Whether the body can shoot or use a target. Most targets are behind walls, and two rays show
    /// that sooner than the game's own test.
    fn is_in_sight(&self, target: usize) -> bool {
        let Situation { scene, game, abilities, .. } = &self.situation;
        let (level, eyes) = (&scene.stage.level, game.eyes());
        let Some(now) = game.machinery.box_of(level, target) else { return false };
        let is_open_to = |point: DVec3| {
            let (direction, distance) = (point - eyes).normalize_and_length();
            !scene.stage.stops_sight(0, eyes, direction, (distance - abilities.cell).max(0.0))
        };
        let inner = Bounds::around(now.centre(), now.size() * 0.45);
        let is_close = now.distance_to(eyes) < POINT_BLANK * abilities.width;
        let points = [eyes.clamp(inner.min, inner.max), inner.centre().with_y(inner.max.y)];
        (is_close || points.into_iter().any(is_open_to))
            && game.sight(scene).target(level.machines[target].entity).is_ok()
    }
}
