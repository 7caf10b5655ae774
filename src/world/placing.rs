//! Putting the body somewhere: at the start, after a flight, or where a new size has room.

use glam::{DVec3, Vec3Swizzles};

use super::{World, WorldError};
use crate::capture::Capture;
use crate::geometry::Bounds;
use crate::level::{Format, Pose, start};
use crate::settings::Mode;
use crate::walk::body::Motion;
use crate::walk::solid::Solid;

/// Likely starts that are checked against the layers before the best is taken on trust.
const START_TRIES: usize = 60;

impl World {
    /// Puts the feet exactly there, at rest.
    pub fn put(&mut self, feet: DVec3) {
        self.walker.set_position(feet.into());
    }

    /// Puts the body at `feet`, or on free floor nearby if that is inside something.
    /// Where there is no room at all it stays as it was, and the answer is `false`.
    pub fn drop_at(&mut self, capture: &mut Capture, feet: DVec3) -> Result<bool, WorldError> {
        let place = self.room_near(capture, feet)?;
        place.inspect(|&feet| self.put(feet));
        Ok(place.is_some())
    }

    pub fn restart(&mut self, capture: &mut Capture) -> Result<(), WorldError> {
        // The body may have grown since the start was chosen.
        if !self.drop_at(capture, self.start.feet)? {
            self.start = self.search_for_start(capture)?;
            self.put(self.start.feet);
        }
        Ok(())
    }

    /// Settles on a start: the one asked for, the level's own, or a good one. May come with a warning.
    pub(super) fn choose_start(
        &mut self,
        capture: &mut Capture,
        spawn: Option<DVec3>,
    ) -> Result<Option<String>, WorldError> {
        let (stage, settings) = (self.stage.clone(), *self.walker.settings());
        let facing_out =
            |feet| Pose { feet, yaw: start::best_heading(stage.index(), &settings, feet) };
        let given = spawn.map(facing_out).or(stage.level.start);
        let origin = || {
            let floor = stage.index().cast(
                DVec3::Y * settings.step,
                DVec3::NEG_Y,
                settings.step + settings.height,
            )?;
            (stage.level.format == Format::ModelTxt)
                .then(|| facing_out(DVec3::Y * (settings.step - floor.distance)))
        };
        let placed = match given.or_else(origin) {
            Some(pose) => self.room_near(capture, pose.feet)?.map(|feet| Pose { feet, ..pose }),
            None => None,
        };
        self.start = placed.map_or_else(|| self.search_for_start(capture), Ok)?;
        self.put(self.start.feet);
        Ok((given.is_some() && placed.is_none())
            .then(|| "the body has no room near the start, so another was chosen".into()))
    }

    fn search_for_start(&mut self, capture: &mut Capture) -> Result<Pose, WorldError> {
        let candidates =
            start::candidates(self.stage.index(), self.stage.solids(), self.walker.settings());
        for &pose in candidates
            .iter()
            .take(START_TRIES)
            .filter(|_| self.stack.settings.mode == Mode::Solid)
            .collect::<Vec<_>>()
        {
            self.prepare(capture, self.touch_box(pose.feet).grown(DVec3::splat(self.margin())))?;
            if let Some(feet) = self.solid().stand_at(pose.feet) {
                return Ok(Pose { feet, ..pose });
            }
        }
        let bounds = self.stage.level.bounds;
        Ok(candidates
            .first()
            .copied()
            .unwrap_or(Pose { feet: bounds.centre().with_y(bounds.max.y), yaw: 0.0 }))
    }

    /// All the space that a search for room around `feet` can look at.
    pub(super) fn search_zone(&self, feet: DVec3) -> Bounds {
        self.touch_box(feet).grown(DVec3::splat(Solid::SEARCH_RADIUS + self.margin()))
    }

    pub(super) fn room_near(
        &mut self,
        capture: &mut Capture,
        feet: DVec3,
    ) -> Result<Option<DVec3>, WorldError> {
        if self.stack.settings.mode == Mode::Classic {
            self.prepare(capture, self.touch_box(feet))?;
            let (level, step) = (&self.stack.level, self.stack.settings.step);
            let floor = level.surface_height(level.find_good_layer(feet.y + step), feet.x, feet.z);
            return Ok(floor.map(|_| feet));
        }
        let (stage, waist) = (
            self.stage.clone(),
            DVec3::Y * self.walker.settings().height.midpoint(self.walker.settings().step),
        );
        let in_the_open = |feet: DVec3| !stage.solids().contain(feet + waist);
        self.prepare(capture, self.touch_box(feet).grown(DVec3::splat(self.margin())))?;
        let mut eased = Motion::at_rest(feet);
        let fits = self.solid().squeeze_out(&mut eased, f64::MAX);
        if fits && in_the_open(eased.feet) {
            return Ok(Some(if eased.feet.xz() == feet.xz() { feet } else { eased.feet }));
        }
        self.prepare(capture, self.search_zone(feet))?;
        let floor = self.solid().nearest_floor(feet, in_the_open);
        // A closed mesh with no way round it is a room after all.
        Ok(floor.or((fits && stage.level.format != Format::Map).then_some(eased.feet)))
    }
}
