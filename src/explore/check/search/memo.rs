//! Where the moves from each place have led. It only says which moves are worth playing again:
//! no path is ever taken from it on trust.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::probes::{Invitation, Probe};
use crate::explore::check::flying::{End, Gauge, Move, Place};
use crate::explore::check::roster::{Roster, Sort, hash_of};
use crate::geometry::Bounds;
use crate::play::{Game, Scene};

/// These bound the memory. Past them, moves are played afresh.
const MOST_MEMOS: usize = 1_000_000;
const MOST_AT_A_PLACE: usize = 200;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub chosen: Move,
    pub end: End,
    /// Where the feet ended; for a fall out of the level, where they last stood.
    pub feet: DVec3,
    pub cost: u32,
    /// What the body had before and after.
    pub vigour: [f32; 2],
    /// It ended where a body dies if it stays.
    pub is_deadly: bool,
    /// The machines on the way that it may set off.
    pub sensors: Box<[u32]>,
}

/// All the moves of one probe.
pub struct Memo {
    pub probe: Probe,
    pub outcomes: Vec<Outcome>,
    pub invitation: Option<Invitation>,
    path: Bounds,
    /// The movers that can be on that path, and a hash of where they were.
    movers: Box<[u32]>,
    setting: u64,
}

/// What searches with one gauge have learnt.
pub struct Atlas {
    pub gauge: Gauge,
    memos: FxHashMap<Place, Vec<Memo>>,
    count: usize,
}

impl Memo {
    pub fn new(
        probe: Probe,
        outcomes: Vec<Outcome>,
        invitation: Option<Invitation>,
        path: Bounds,
        around: &Around,
    ) -> Self {
        let stage = &around.scene.stage;
        let is_on_path = |&number: &usize| {
            stage.reaches[number].touches(path) && stage.level.machines[number].mover().is_some()
        };
        let movers =
            (0..stage.reaches.len()).filter(is_on_path).map(|number| number as u32).collect();
        let memo = Self { probe, outcomes, invitation, path, movers, setting: 0 };
        Self { setting: memo.setting_in(around), ..memo }
    }

    /// Whether the movers are as they were.
    pub fn holds_in(&self, around: &Around) -> bool {
        self.setting == self.setting_in(around)
    }

    fn setting_in(&self, &Around { scene, game, roster, gauge }: &Around) -> u64 {
        let level = &scene.stage.level;
        let share = |&number: &u32| {
            let number = number as usize;
            let transit = game.transits(level).find(|transit| transit.machine == number);
            let at_rest = match (roster.sorts[number], transit) {
                (Sort::Button, _) => return 0,
                (_, Some(transit)) if roster.is_near(scene, game, number, self.path, gauge) => {
                    return roster.stretch_of(scene, transit, gauge);
                }
                (Sort::Courtesy, Some(_)) => level.machines[number].mover().map(|door| door.bounds),
                (_, Some(_)) => None,
                (_, None) => game.box_of(level, number),
            };
            let on_path = at_rest.filter(|now| now.touches(self.path));
            on_path.map_or(0, |now| hash_of((number, now.centre().to_array().map(f64::to_bits))))
        };
        self.movers.iter().map(share).fold(0, u64::wrapping_add)
    }
}

/// A game, and what is needed to read it.
pub struct Around<'a> {
    pub scene: &'a Scene,
    pub game: &'a Game,
    pub roster: &'a Roster,
    pub gauge: &'a Gauge,
}

impl Atlas {
    pub fn new(gauge: Gauge) -> Self {
        Self { gauge, memos: FxHashMap::default(), count: 0 }
    }

    pub(super) fn at(&self, place: Place) -> &[Memo] {
        self.memos.get(&place).map_or(&[], Vec::as_slice)
    }

    pub(super) fn learn(&mut self, place: Place, memo: Memo) {
        if self.count >= MOST_MEMOS {
            return;
        }
        let known = self.memos.entry(place).or_default();
        let same = |old: &&mut Memo| (old.probe, old.setting) == (memo.probe, memo.setting);
        if let Some(old) = known.iter_mut().find(same) {
            // From another point of the same place, other moves may work.
            let is_new = |new: &Outcome| old.outcomes.iter().all(|seen| seen.end != new.end);
            let new = Vec::from_iter(memo.outcomes.into_iter().filter(is_new));
            old.outcomes.extend(new);
            old.invitation = old.invitation.or(memo.invitation);
        } else if known.len() < MOST_AT_A_PLACE {
            known.push(memo);
            self.count += 1;
        }
    }
}
