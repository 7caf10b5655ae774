//! Where the moves from each place have led before. The cache only says which moves are worth
//! playing again: every move of a path is really played.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use crate::explore::check::bot::{
    Abilities, Act, Encounter, End, HEADINGS, MachineRole, MachineRoles, Move, Place, Posture, Way,
    hash_of,
};
use crate::geometry::Bounds;
use crate::play::{Game, Scene};

/// The most probes that are cached in all, and for one place. They bound the memory, and any
/// further probe is played afresh each time.
const MOST_PROBES: usize = 1_000_000;
const MOST_AT_A_PLACE: usize = 200;

/// A first move and the follow-ups that it suggests, which are cached together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// A walk, a swim or a climb.
    Along(Way),
    /// A jump straight up, for an item or a sensor.
    Overhead,
    Jumping(Way, JumpReason),
    /// Aimed jumps from a corner. It has a bit for each heading in which a walk has dropped.
    Leaps(u16),
    /// Steering a body that a jump pad has thrown.
    Leaning(Way),
}

/// What a walk has met that is worth a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JumpReason {
    Edge,
    /// Something to jump over from where the body stands, such as lava or a teleporter. A blind
    /// jump, and a jump off a ladder, have this reason too.
    Hazard,
}

impl Probe {
    /// The probe that tries a move, among others.
    pub fn of(chosen: Move) -> Option<Self> {
        match chosen.act {
            Act::Go | Act::Sidestep(_) | Act::WallJump => Some(Self::Along(chosen.way)),
            Act::EdgeJump(_) => Some(Self::Jumping(chosen.way, JumpReason::Edge)),
            Act::Jump => Some(Self::Jumping(chosen.way, JumpReason::Hazard)),
            Act::Steer => Some(Self::Leaning(chosen.way)),
            _ => None,
        }
    }
}

pub fn probes_for(posture: Posture) -> impl Iterator<Item = Probe> {
    // The walks along the axes come first, since they often tell how a slanted walk would end.
    let level = [0, 2].into_iter().flat_map(|first| (first..HEADINGS).step_by(4)).map(Way::level);
    let level = level.map(if posture.is_airborne() { Probe::Leaning } else { Probe::Along });
    let others: &[Probe] = match posture {
        Posture::Standing => &[Probe::Overhead],
        Posture::Rising | Posture::Falling => {
            &[Probe::Leaning(Way { heading: None, climb: 0, veer: 0 })]
        }
        _ => &[Probe::Along(Way::UP), Probe::Along(Way::DOWN)],
    };
    level.chain(others.iter().copied())
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub chosen: Move,
    pub end: End,
    /// Where the feet ended; for a fall out of the level, where they last stood.
    pub feet: DVec3,
    pub cost: u32,
    /// The body's stamina before the move and after it.
    pub stamina: [f32; 2],
    /// The move ended in death, or where a body dies if it stays. Drowning does not count.
    pub is_deadly: bool,
    pub encounter: Encounter,
    /// The move was a level walk or swim that met nothing and did no harm.
    pub is_plain: bool,
    /// The machines on the way that the move may set off.
    pub sensors: Box<[u32]>,
    /// The machines whose lasting state may decide how the move ends, in order.
    pub near: Box<[u32]>,
}

impl Outcome {
    pub fn is_exit(&self) -> bool {
        matches!(self.end, End::Exit(_))
    }
}

/// All the moves of one probe.
pub struct CachedProbe {
    pub probe: Probe,
    pub outcomes: Vec<Outcome>,
    pub reason: Option<JumpReason>,
    path: Bounds,
    /// The movers that can be on `path`, and a hash of where they were.
    movers: Box<[u32]>,
    movers_hash: u64,
}

/// What searches at one level of detail have learnt.
pub struct MoveCache {
    pub abilities: Abilities,
    pub(super) atlas: Atlas,
    probes: FxHashMap<Place, Vec<CachedProbe>>,
    count: usize,
}

impl CachedProbe {
    pub fn new(
        probe: Probe,
        outcomes: Vec<Outcome>,
        reason: Option<JumpReason>,
        path: Bounds,
        situation: &Situation,
    ) -> Self {
        let stage = &situation.scene.stage;
        let is_on_path = |&number: &usize| {
            stage.reaches[number].touches(path) && stage.level.machines[number].mover().is_some()
        };
        let movers =
            (0..stage.reaches.len()).filter(is_on_path).map(|number| number as u32).collect();
        let cached = Self { probe, outcomes, reason, path, movers, movers_hash: 0 };
        Self { movers_hash: cached.hash_in(situation), ..cached }
    }

    /// Whether the movers on the probe's path are where they were when it was cached.
    pub fn holds_in(&self, situation: &Situation) -> bool {
        self.movers_hash == self.hash_in(situation)
    }

    fn hash_in(&self, &Situation { scene, game, roles, abilities }: &Situation) -> u64 {
        let level = &scene.stage.level;
        let share = |&number: &u32| {
            let number = number as usize;
            let transit = game.machinery.transits(level).find(|transit| transit.machine == number);
            let at_rest = match (roles.of[number], transit) {
                (MachineRole::Button, _) => return 0,
                (_, Some(transit)) if roles.is_near(scene, game, number, self.path, abilities) => {
                    return roles.stretch_of(scene, transit, abilities);
                }
                (MachineRole::AutoDoor, Some(_)) => {
                    level.machines[number].mover().map(|door| door.bounds)
                }
                (_, Some(_)) => None,
                (_, None) => game.machinery.box_of(level, number),
            };
            let on_path = at_rest.filter(|now| now.touches(self.path));
            on_path.map_or(0, |now| hash_of((number, now.centre().to_array().map(f64::to_bits))))
        };
        self.movers.iter().map(share).fold(0, u64::wrapping_add)
    }
}

/// A game, and what is needed to read it.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub scene: &'a Scene,
    pub game: &'a Game,
    pub roles: &'a MachineRoles,
    pub abilities: &'a Abilities,
}

impl Situation<'_> {
    pub fn signature(&self, machine: u32) -> u64 {
        self.roles.signature(self.scene, self.game, machine as usize)
    }
}

impl MoveCache {
    pub fn new(abilities: Abilities) -> Self {
        Self { abilities, atlas: Atlas::default(), probes: FxHashMap::default(), count: 0 }
    }

    pub(super) fn at(&self, place: Place) -> &[CachedProbe] {
        self.probes.get(&place).map_or(&[], Vec::as_slice)
    }

    /// Learns the walk back from where a probe's plain walk has led. `feet` is where that began. The
    /// walk back is then played only if it leads to something new.
    pub(super) fn learn_ways_back(&mut self, place: Place, feet: DVec3, cached: &CachedProbe) {
        let [walk @ Outcome { end: End::At(end), .. }] = &cached.outcomes[..] else { return };
        let step = place.cell - end.cell;
        if !walk.is_plain
            || !walk.near.is_empty()
            || !walk.sensors.is_empty()
            || end.posture != place.posture
            || step.xz().abs().max_element() != 1
        {
            return;
        }
        let way = Way { veer: 0, ..Way::along(step.xz().as_dvec2()) };
        if self.at(*end).iter().all(|known| known.probe != Probe::Along(way)) {
            let back =
                Outcome { chosen: Act::Go.towards(way), end: End::At(place), feet, ..walk.clone() };
            let (probe, outcomes, movers) = (Probe::Along(way), vec![back], [].into());
            self.learn(*end, CachedProbe { probe, outcomes, movers, ..*cached });
        }
    }

    pub(super) fn learn(&mut self, place: Place, cached: CachedProbe) {
        if self.count >= MOST_PROBES {
            return;
        }
        let known = self.probes.entry(place).or_default();
        let same = |old: &&mut CachedProbe| {
            (old.probe, old.movers_hash) == (cached.probe, cached.movers_hash)
        };
        if let Some(old) = known.iter_mut().find(same) {
            // From another point of the same place, other moves may work.
            let is_new = |new: &Outcome| old.outcomes.iter().all(|seen| seen.end != new.end);
            let new = Vec::from_iter(cached.outcomes.into_iter().filter(is_new));
            old.outcomes.extend(new);
            old.reason = old.reason.or(cached.reason);
        } else if known.len() < MOST_AT_A_PLACE {
            known.push(cached);
            self.count += 1;
        }
    }
}
