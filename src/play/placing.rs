//! Putting the body somewhere: at the start, after a flight, or where a new size has room.

use glam::DVec3;

use super::game::Game;
use super::nearby::Workspace;
use super::scene::{MissingTile, Scene, TileSupply};
use crate::formats::Format;
use crate::geometry::{Bounds, Pose};
use crate::level::best_heading;
use crate::options::Options;
use crate::settings::Mode;
use crate::walk::collider::Collider;
use crate::walk::drops::stands_squarely;
use crate::walk::room;

/// This many likely starts are checked against the layers, before the best is taken on trust.
const START_TRIES: usize = 60;

impl Game {
    /// Puts the feet exactly there, at rest.
    pub fn put(&mut self, feet: DVec3) {
        self.walker.set_position(feet.into());
    }

    /// Puts the body at `feet`, or on free floor nearby if that is inside something.
    /// Where there is no room at all it stays as it was, and the answer is `false`.
    pub fn drop_at(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        feet: DVec3,
    ) -> Result<bool, MissingTile> {
        let place = self.room_near(scene, work, feet)?;
        place.inspect(|&feet| self.put(feet));
        Ok(place.is_some())
    }

    /// Puts the body back at the start.
    pub fn return_to_start<S: TileSupply>(
        &mut self,
        tiles: &mut S,
        work: &mut Workspace,
    ) -> Result<(), S::Error> {
        let start = self.start.feet;
        // The body may have grown since the start was chosen.
        if !tiles.retry(|scene| self.drop_at(scene, work, start))? {
            self.start = self.search_for_start(tiles, work)?;
            self.put(self.start.feet);
        }
        Ok(())
    }

    /// Settles on a start: the one that is asked for, the level's own, or a good one.
    /// It may come with a warning.
    pub fn choose_start<S: TileSupply>(
        &mut self,
        tiles: &mut S,
        work: &mut Workspace,
        &Options { spawn, facing, .. }: &Options,
    ) -> Result<Option<String>, S::Error> {
        let stage = tiles.scene().stage.clone();
        let given = spawn.map(|feet| Pose { feet, yaw: best_heading(stage.index(), feet) });
        let given = given.or(stage.level.start);
        let placed = match given {
            Some(pose) => {
                let room = tiles.retry(|scene| self.room_near(scene, work, pose.feet))?;
                room.map(|feet| Pose { feet, ..pose })
            }
            None => None,
        };
        self.start = placed.map_or_else(|| self.search_for_start(tiles, work), Ok)?;
        self.start.yaw = facing.or(stage.level.own.facing).map_or(self.start.yaw, f64::to_radians);
        self.facing = self.start.yaw;
        self.put(self.start.feet);
        Ok((given.is_some() && placed.is_none())
            .then(|| "the body has no room near the start, so another was chosen".into()))
    }

    /// Where the feet come to rest near `feet`, if the body fits there and has a floor.
    pub fn stand_at(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        feet: DVec3,
    ) -> Result<Option<DVec3>, MissingTile> {
        self.prepare(scene, work, self.walker.space_around(feet, DVec3::ZERO))?;
        Ok(room::stand_at(&mut self.collider(scene, work), feet))
    }

    /// All the space that a search for room around `feet` can look at.
    pub fn search_zone(&self, feet: DVec3) -> Bounds {
        self.walker.space_around(feet, DVec3::splat(room::SEARCH_RADIUS))
    }

    /// `feet` if the body has room there, or else the nearest free floor.
    pub fn room_near(
        &mut self,
        scene: &Scene,
        work: &mut Workspace,
        feet: DVec3,
    ) -> Result<Option<DVec3>, MissingTile> {
        let stage = &scene.stage;
        let settings = *self.settings();
        self.prepare(scene, work, self.walker.space_around(feet, DVec3::ZERO))?;
        if scene.settings.mode == Mode::Classic {
            let layer = scene.level().find_good_layer(feet.y + settings.step);
            return Ok(scene.level().surface_height(layer, feet.x, feet.z).map(|_| feet));
        }
        let waist = DVec3::Y * settings.height.midpoint(settings.step);
        // A body that keeps to its floor would be stranded on a stair or a steep slope.
        let suits = |collider: &mut Collider, feet: DVec3| {
            let is_steady = !settings.keeps_to_floor()
                || room::floor_below(collider, feet, settings.height)
                    .is_some_and(|it| stands_squarely(collider, it));
            is_steady && !stage.solids().contain(feet + waist)
        };
        let eased = room::eased(&mut self.collider(scene, work), feet);
        if eased.is_some_and(|feet| suits(&mut self.collider(scene, work), feet)) {
            return Ok(eased);
        }
        self.prepare(scene, work, self.search_zone(feet))?;
        let floor = room::nearest_floor(&mut self.collider(scene, work), feet, suits);
        // A mesh may model a room as a closed box, which looks like a solid with no floor around it.
        Ok(floor.or(eased.filter(|_| stage.level.format != Format::Map)))
    }

    fn search_for_start<S: TileSupply>(
        &mut self,
        tiles: &mut S,
        work: &mut Workspace,
    ) -> Result<Pose, S::Error> {
        let stage = tiles.scene().stage.clone();
        let waist = DVec3::Y * self.settings().height / 2.0;
        let mut candidates = stage.level.likely_starts(self.settings(), START_TRIES);
        candidates.sort_by_cached_key(|pose| stage.solids().contain(pose.feet + waist));
        let is_solid = self.settings().mode == Mode::Solid;
        for &pose in candidates.iter().filter(|_| is_solid) {
            if let Some(feet) = tiles.retry(|scene| self.stand_at(scene, work, pose.feet))? {
                return Ok(Pose { feet, ..pose });
            }
        }
        let bounds = stage.level.bounds;
        let on_top = Pose { feet: bounds.centre().with_y(bounds.max.y), yaw: 0.0 };
        Ok(candidates.first().copied().unwrap_or(on_top))
    }
}
