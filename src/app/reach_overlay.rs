//! The reach overlay: a flood that runs in the background, and what it found near the body.

use std::time::{Duration, Instant};

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::background::Background;
use crate::explore::{Access, Barrier, BarrierSearch, Comparison, Floor, Reach};
use crate::layers::grid::Area;
use crate::settings::Settings;
use crate::stream::{Streamer, World, WorldError};

/// The floor is sampled at least this many cells and metres apart, in patches of `PATCH` samples a side.
const LEAST_STRIDE: i32 = 4;
const LEAST_PITCH: f64 = 0.16;
const PATCH: i32 = 16;
/// This many patches are shown on each side of the body's patch.
const PATCHES_OUT: i32 = 3;
/// Floors are shown this many body heights above and below the feet.
const HEIGHTS_SHOWN: f64 = 3.0;
/// While the flood runs, the floor is sampled again this often.
const REFRESH: Duration = Duration::from_secs(1);

/// What a flood found near the body, and how many metres apart it was sampled.
pub struct Findings<'a> {
    pub floors: &'a [Floor],
    pub pitch: f64,
    pub falls: &'a [DVec3],
    pub barriers: &'a [Barrier],
}

pub struct ReachOverlay {
    pub reach: Reach<Streamer>,
    /// The settings that the flood was begun with.
    settings: Settings,
    pub finished: bool,
    /// A point on each stretch where the body can leave the level.
    pub falls: Vec<DVec3>,
    /// The search for barriers, which follows the flood, and then what it has found.
    search: Option<BarrierSearch<Streamer>>,
    measuring: Option<Background<Comparison>>,
    pub comparison: Option<Comparison>,
    /// The sampled floors, by patch and by storey. A patch has a time if the flood was still running.
    patches: FxHashMap<(IVec2, i32), (Vec<Floor>, Option<Instant>)>,
    has_begun: bool,
    floors: Vec<Floor>,
}

impl ReachOverlay {
    pub fn new(world: &World) -> Result<Self, WorldError> {
        let (reach, body) = (world.reach()?, world.settings());
        // A game's player is not compared with a person, and nor is the usual body.
        let Settings { step, drop, .. } = Settings::PERSON;
        let is_harder =
            body.width() > Settings::MESH.width() || body.step < step || body.drop < drop;
        let wants_barriers = body.is_wheeled() || (is_harder && body.player.is_none());
        Ok(Self {
            reach,
            settings: *world.settings(),
            finished: false,
            falls: Vec::new(),
            search: wants_barriers.then(|| world.barrier_search()).transpose()?,
            measuring: None,
            comparison: None,
            patches: FxHashMap::default(),
            has_begun: false,
            floors: Vec::new(),
        })
    }

    /// Floods, samples the floor around the body and looks for barriers, until `deadline`. New settings
    /// start it afresh.
    pub fn work(&mut self, world: &World, deadline: Instant) -> Result<(), WorldError> {
        if self.settings != *world.settings() {
            *self = Self::new(world)?;
        }
        // The samples come first, so that a long flood shows its progress.
        let is_sampled = self.has_begun && self.sample_floors(world, deadline)?;
        if !self.reach.has_finished() {
            self.has_begun = true;
            self.reach.work(Some(deadline))?;
        } else if is_sampled && !self.finished && self.find_barriers(deadline)? {
            (self.finished, self.falls) = (true, self.reach.falls());
        }
        Ok(())
    }

    /// Returns whether no patch had to wait for want of time.
    fn sample_floors(&mut self, world: &World, deadline: Instant) -> Result<bool, WorldError> {
        let (stride, patch) = (self.stride(), PATCH * self.stride());
        let (feet, height) = (world.feet(), world.settings().height);
        let (here, storey) = (
            Area::around(self.reach.grid().cell_of(feet.xz()), 0).coarsened(patch).min,
            (feet.y / height).round(),
        );
        let mut wanted: Vec<_> =
            Area::around(here, PATCHES_OUT).iter().map(|at| (at, storey as i32)).collect();
        wanted.sort_by_key(|key| (key.0 - here).length_squared());
        self.patches.retain(|key, _| wanted.contains(key));
        let has_flooded = self.reach.has_finished();
        let is_stale = |time: Instant| has_flooded || time.elapsed() > REFRESH;
        wanted.retain(|key| self.patches.get(key).is_none_or(|it| it.1.is_some_and(is_stale)));
        let mut waiting = wanted.into_iter();
        while let Some(key) = (Instant::now() < deadline).then(|| waiting.next()).flatten() {
            let (cells, mut floors) = (Area::around(key.0, 0).refined(patch), Vec::new());
            let range = [storey - HEIGHTS_SHOWN, storey + HEIGHTS_SHOWN].map(|it| it * height);
            self.reach.for_each_floor(cells, stride, range, |floor| floors.push(floor))?;
            floors.retain(|floor| has_flooded || floor.access != Access::NotReached);
            self.patches.insert(key, (floors, (!has_flooded).then(Instant::now)));
        }
        self.floors = self.patches.values().flat_map(|patch| &patch.0).copied().collect();
        Ok(waiting.len() == 0)
    }

    /// Returns whether the search for barriers has finished, or is not wanted.
    fn find_barriers(&mut self, deadline: Instant) -> Result<bool, WorldError> {
        if let Some(search) = &mut self.search
            && search.work(&mut self.reach, Some(deadline))?
        {
            let finish = self.search.take().map(|search| search.finish(&self.reach));
            self.measuring = finish.map(Background::on_pool);
        }
        self.comparison = self.measuring.as_ref().and_then(|it| it.results.try_recv().ok());
        Ok(self.comparison.is_some() || (self.search.is_none() && self.measuring.is_none()))
    }

    pub fn is_seeking_barriers(&self) -> bool {
        self.reach.has_finished() && (self.search.is_some() || self.measuring.is_some())
    }

    /// The cells from one sample of the floor to the next.
    fn stride(&self) -> i32 {
        ((LEAST_PITCH / self.settings.cell).round() as i32).max(LEAST_STRIDE)
    }

    pub fn findings(&self) -> Findings<'_> {
        Findings {
            floors: &self.floors,
            pitch: f64::from(self.stride()) * self.settings.cell,
            falls: self.reach.fall_edges(),
            barriers: self.comparison.as_ref().map_or(&[], |it| &it.barriers),
        }
    }
}
