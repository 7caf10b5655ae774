//! Which moves are tried from a place. A walk comes first, and what it meets says what else to try.

use glam::DVec3;

use super::expansion::Expander;
use crate::explore::check::flying::{Act, End, Gait, Gauge, HEADINGS, Move, Place, Stance, Way};
use crate::games::machine::Kind;
use crate::play::MissingTile;

/// A jump is tried again, cut short, for at most this many floors that it flew over.
const MOST_FORKS: usize = 4;
/// The paces of a jump that cannot be cut short.
const PACES: [f32; 3] = [1.0, 0.7, 0.4];
/// Jumps with no reason to be seen are tried from one place in this many.
const BLIND_SPACING: i32 = 11;
/// Room is looked for this many cells beyond a wall's face.
const PAST_FACE: f64 = 2.5;

/// A family of moves that is remembered as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    Along(Way),
    Overhead,
    Jumping(Way, Invitation),
    /// For a body that has been thrown.
    Leaning(Way),
}

/// What a walk has met that is worth a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invitation {
    Brink,
    /// Something to be cleared from where the body stands.
    Hazard,
}

pub fn probes_for(stance: Stance) -> impl Iterator<Item = Probe> {
    let level = (0..HEADINGS).step_by(2).map(Way::level);
    let level = level.map(if stance.is_airborne() { Probe::Leaning } else { Probe::Along });
    let others: &[Probe] = match stance {
        Stance::Standing => &[Probe::Overhead],
        Stance::Rising | Stance::Falling => &[Probe::Leaning(Way { heading: None, climb: 0 })],
        _ => &[Probe::Along(Way::UP), Probe::Along(Way::DOWN)],
    };
    level.chain(others.iter().copied())
}

impl Expander<'_> {
    pub(super) fn probe(&mut self, probe: Probe) -> Result<Option<Invitation>, MissingTile> {
        match probe {
            Probe::Along(way) => return self.probe_along(way),
            Probe::Jumping(way, Invitation::Brink) => self.probe_brink(way)?,
            Probe::Jumping(way, Invitation::Hazard) => {
                self.attempt_with_forks(Act::Spring.towards(way))?
            }
            Probe::Overhead if self.has_something_overhead() => {
                _ = self.attempt(Act::Spring.in_place())?
            }
            Probe::Overhead => {}
            Probe::Leaning(way) if way.heading.is_none() => {
                _ = self.attempt(Act::Coast.in_place())?
            }
            Probe::Leaning(way) => self.attempt_with_forks(Act::Steer.towards(way))?,
        }
        Ok(None)
    }

    fn probe_along(&mut self, way: Way) -> Result<Option<Invitation>, MissingTile> {
        let (gauge, place, walk) = (*self.around.gauge, self.place, Act::Go.towards(way));
        let outcome = self.attempt(walk)?;
        let gait = self.bench.log.gait;
        let is_dry = |game: &crate::play::Game| game.motion().medium.submerged <= 0.0;
        let is_worth_clearing = self.bench.log.has_teleported()
            || !matches!(outcome.end, End::At(_))
            || (is_dry(self.around.game) && (outcome.is_deadly || !is_dry(&self.bench.game)));
        match gait {
            Gait::Blocked(feet) => self.probe_wall(way, feet)?,
            Gait::Dropped => self.fork(walk)?,
            Gait::Free => {}
        }
        let is_blind = (gauge.soars() || gauge.is_thorough()) && place.is_one_in(BLIND_SPACING);
        Ok(match place.stance {
            Stance::Standing if gait == Gait::Dropped => Some(Invitation::Brink),
            Stance::Standing if is_worth_clearing || is_blind => Some(Invitation::Hazard),
            Stance::OnLadder if way.heading.is_some() => Some(Invitation::Hazard),
            _ => None,
        })
    }

    fn probe_brink(&mut self, way: Way) -> Result<(), MissingTile> {
        let (gauge, place) = (self.around.gauge, self.place);
        let turns: &[u8] = match () {
            () if gauge.is_thorough() => &[0, 1, HEADINGS - 1],
            // Such jumps are long to play, and reach the same floors from all along a brink.
            () if gauge.soars() && !place.is_one_in(3) => &[],
            // So do those from a mover, as it goes by.
            () if self.is_by_mover() && !place.is_one_in(2) => &[],
            () if self.is_by_mover() => &[0],
            () => &[0, 1],
        };
        let paces = if gauge.is_ballistic() { &PACES[..] } else { &PACES[..1] };
        for (&turn, &pace) in
            turns.iter().flat_map(|turn| paces.iter().map(move |pace| (turn, pace)))
        {
            self.attempt_with_forks(Act::Leap(pace).towards(way.turned(turn)))?;
        }
        Ok(())
    }

    /// The bench's game is against the wall, with its feet at `feet`.
    fn probe_wall(&mut self, way: Way, feet: DVec3) -> Result<(), MissingTile> {
        let (gauge, stance) = (*self.around.gauge, self.place.stance);
        let depth = PAST_FACE * gauge.cell + if way == Way::DOWN { gauge.step } else { 0.0 };
        let beyond = feet + way.vector() * depth;
        let mut moves = Vec::new();
        for side in sides_of(way, stance) {
            let offsets = (1..=(Place::size(stance, &gauge).x / gauge.cell) as u32).map(f64::from);
            if self.fits_at_any(offsets.map(|cells| beyond + side.vector() * cells * gauge.cell))? {
                moves.push(Act::Sidle(side).towards(way));
            }
        }
        let is_on_foot = stance == Stance::Standing;
        let hops = is_on_foot && (gauge.is_thorough() || self.has_room_over(beyond)?);
        if hops || (stance == Stance::Afloat && way.heading.is_some()) {
            moves.push(Act::Hop.towards(way));
        }
        if is_on_foot && gauge.can_crouch {
            self.attempt(Move { crouch: true, ..Act::Go.towards(way) })?;
            if matches!(self.bench.log.gait, Gait::Blocked(_))
                && !hops
                && self.has_room_over(beyond)?
            {
                moves.push(Move { crouch: true, ..Act::Hop.towards(way) });
            }
        }
        moves.into_iter().try_for_each(|chosen| self.attempt_with_forks(chosen))
    }

    fn has_room_over(&mut self, feet: DVec3) -> Result<bool, MissingTile> {
        let Gauge { jump_height, step, .. } = *self.around.gauge;
        let count = (jump_height / step * 2.0).ceil().max(1.0);
        let heights = (1..=count as u32).map(|rung| jump_height * f64::from(rung) / count);
        self.fits_at_any(heights.map(|height| feet + DVec3::Y * height))
    }

    fn fits_at_any(&mut self, places: impl Iterator<Item = DVec3>) -> Result<bool, MissingTile> {
        for feet in places {
            if self.pilot().fits(feet)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_something_overhead(&self) -> bool {
        let (stage, game) = (&self.around.scene.stage, self.around.game);
        let body = game.touch_box(game.feet());
        let raised = body.union(body.shifted(DVec3::Y * self.around.gauge.jump_height));
        stage.reaches.iter().enumerate().any(|(number, reach)| {
            reach.touches(raised)
                && !reach.touches(body)
                && (self.around.roster.is_sensor[number]
                    || matches!(stage.level.machines[number].kind, Kind::Item(_)))
        })
    }

    fn attempt_with_forks(&mut self, chosen: Move) -> Result<(), MissingTile> {
        self.attempt(chosen)?;
        self.fork(chosen)
    }

    /// Plays the last move again, pulling up over the highest floors that it passed.
    fn fork(&mut self, chosen: Move) -> Result<(), MissingTile> {
        let mut forks = std::mem::take(&mut self.bench.log.forks);
        forks.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut forks = forks.into_iter().take(MOST_FORKS);
        forks.try_for_each(|(ticks, _)| {
            self.attempt(Move { brake: Some(ticks), ..chosen }).map(drop)
        })
    }
}

/// The ways along a wall that bars `way`.
fn sides_of(way: Way, stance: Stance) -> Vec<Way> {
    let quarter = HEADINGS / 4;
    match way.heading {
        None => (0..4).map(|side| Way::level(side * quarter)).collect(),
        Some(_) if stance.is_swimming() => {
            vec![way.turned(quarter), way.turned(3 * quarter), Way::UP, Way::DOWN]
        }
        Some(_) => vec![way.turned(quarter), way.turned(3 * quarter)],
    }
}
