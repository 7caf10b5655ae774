//! Which moves are tried from a place. A walk comes first, and what it meets says what else to try.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::cache::{JumpReason, Outcome, Probe};
use super::expansion::Expander;
use crate::explore::check::bot::{
    Abilities, Act, Encounter, End, HEADINGS, Move, Place, Posture, Way,
};
use crate::games::machine::Kind;
use crate::play::{Game, MissingTile};

/// A jump is played again, with braking, for at most this many of the floors that it flew over.
const MOST_LANDINGS: usize = 4;
/// Shares of top speed. A body that cannot brake in the air jumps at each, to reach near floors.
const PACES: [f32; 3] = [1.0, 0.7, 0.4];
/// A blind jump, which no walk has given a reason for, is tried from only one place in this many.
const BLIND_SPACING: i32 = 11;
/// A jump with nothing ahead but lower ground is tried from only one place in this many.
const DOWNHILL_SPACING: i32 = 5;
/// In cells: room is looked for this far past a wall's face, which is beyond any rounding.
const PAST_FACE: f64 = 2.5;

impl Expander<'_> {
    pub(super) fn probe(&mut self, probe: Probe) -> Result<Option<JumpReason>, MissingTile> {
        match probe {
            Probe::Along(way) => return self.probe_along(way),
            Probe::Jumping(way, JumpReason::Edge) => self.probe_edge(way)?,
            Probe::Jumping(way, JumpReason::Hazard) => {
                self.attempt_with_landings(Act::Jump.towards(way))?
            }
            Probe::Leaps(edges) => self.probe_leaps(edges)?,
            Probe::Overhead if self.has_something_overhead() => {
                _ = self.attempt(Act::Jump.in_place())?
            }
            Probe::Overhead => {}
            Probe::Leaning(way) if way.heading.is_none() => {
                _ = self.attempt(Act::Coast.in_place())?
            }
            Probe::Leaning(way) => self.attempt_with_landings(Act::Steer.towards(way))?,
        }
        Ok(None)
    }

    /// Follows the walk in a heading. `along_axes` keeps how the four walks along the axes have ended.
    ///
    /// A coarse search plays a slanted walk only if the two walks beside it leave its end in doubt. Between
    /// two plain walks it leads to the place across the corner. Beside a wall it would only slide along the wall.
    pub(super) fn walk(
        &mut self,
        heading: u8,
        along_axes: &mut [Option<Outcome>; 4],
    ) -> Result<Option<JumpReason>, MissingTile> {
        let (way, axis) = (Way::level(heading), usize::from(heading / 4));
        if heading.is_multiple_of(4) {
            let (walk, reason) = self.follow(Probe::Along(way))?;
            along_axes[axis] = walk.filter(|walk| {
                let is_simple = walk.is_plain || walk.encounter != Encounter::Free;
                is_simple
                    && walk.chosen == Act::Go.towards(way)
                    && reason != Some(JumpReason::Hazard)
            });
            return Ok(reason);
        }
        let is_hasty = !self.situation.abilities.is_fine();
        if let (Some(left), Some(right), true) =
            (&along_axes[axis], &along_axes[(axis + 1) % 4], is_hasty)
        {
            match [left.encounter, right.encounter] {
                [Encounter::Blocked(_), _] | [_, Encounter::Blocked(_)] => return Ok(None),
                [Encounter::Free, Encounter::Free] => {
                    if let Some(slanted) = self.across_corner(way, left, right)
                        && self.play_again(&[slanted])?
                    {
                        return Ok(None);
                    }
                }
                _ => {}
            }
        }
        Ok(self.follow(Probe::Along(way))?.1)
    }

    /// What a slanted walk should come to, between two plain walks that each went straight.
    fn across_corner(&self, way: Way, left: &Outcome, right: &Outcome) -> Option<Outcome> {
        let (End::At(one), End::At(other), here) = (left.end, right.end, self.place) else {
            return None;
        };
        let cell = one.cell + other.cell - here.cell;
        let is_straight = (cell - here.cell).xz().abs() == IVec2::ONE;
        (is_straight
            && one.posture == here.posture
            && other.posture == here.posture
            && left.near == right.near)
            .then(|| Outcome {
                chosen: Act::Go.towards(way),
                end: End::At(Place { cell, ..here }),
                feet: left.feet + right.feet - self.situation.game.feet(),
                cost: (f64::from(left.cost + right.cost) * FRAC_1_SQRT_2) as u32,
                sensors: [&*left.sensors, &*right.sensors].concat().into(),
                ..left.clone()
            })
    }

    fn probe_along(&mut self, way: Way) -> Result<Option<JumpReason>, MissingTile> {
        let (place, walk) = (self.place, Act::Go.towards(way));
        let outcome = self.attempt(walk)?;
        let encounter = self.worker.log.encounter;
        let is_dry = |game: &Game| game.motion().medium.submerged <= 0.0;
        let is_worth_clearing = self.worker.log.has_teleported()
            || !matches!(outcome.end, End::At(_))
            || (is_dry(self.situation.game) && (outcome.is_deadly || !is_dry(&self.worker.game)));
        match encounter {
            Encounter::Blocked(feet) => self.probe_wall(way, feet)?,
            Encounter::Dropped => self.retry_with_brakes(walk)?,
            Encounter::Free => {}
        }
        Ok(match place.posture {
            Posture::Standing if encounter == Encounter::Dropped => Some(JumpReason::Edge),
            Posture::Standing if is_worth_clearing => Some(JumpReason::Hazard),
            Posture::OnLadder if way.heading.is_some() => Some(JumpReason::Hazard),
            _ => None,
        })
    }

    /// Whether a jump is tried in every direction from here, even if no walk gives a reason for one.
    pub(super) fn jumps_blindly(&self) -> bool {
        let (abilities, place) = (self.situation.abilities, self.place);
        (abilities.jumps_overhead() || abilities.is_fine())
            && place.posture == Posture::Standing
            && place.is_one_in(BLIND_SPACING)
    }

    fn probe_edge(&mut self, way: Way) -> Result<(), MissingTile> {
        let (abilities, place) = (self.situation.abilities, self.place);
        let turns: &[u8] = if abilities.is_fine() {
            &[0, 1, HEADINGS - 1]
        } else if abilities.jumps_overhead() && !place.is_one_in(3) {
            // High jumps are long to play, and reach the same floors from all along an edge.
            &[]
        } else if self.node.is_riding && !place.is_one_in(2) {
            // Jumps from a passing mover also reach the same floors from many places.
            &[]
        } else if self.node.is_riding || !place.is_one_in(2) {
            // The turned jump is tried from every second place.
            &[0]
        } else {
            &[0, 1]
        };
        let paces = if abilities.is_ballistic() { &PACES[..] } else { &PACES[..1] };
        for (&turn, &pace) in
            turns.iter().flat_map(|turn| paces.iter().map(move |pace| (turn, pace)))
        {
            let way = way.turned(turn);
            if abilities.is_fine()
                || place.is_one_in(DOWNHILL_SPACING)
                || self.has_something_ahead(way)
            {
                self.attempt_with_landings(Act::EdgeJump(pace).towards(way))?;
            }
        }
        Ok(())
    }

    /// Tries to get round, over or under a wall. The worker's game must be the one that met the
    /// wall, with its feet at `feet`.
    fn probe_wall(&mut self, way: Way, feet: DVec3) -> Result<(), MissingTile> {
        let (abilities, posture) = (*self.situation.abilities, self.place.posture);
        let depth =
            PAST_FACE * abilities.cell + if way == Way::DOWN { abilities.step } else { 0.0 };
        let beyond = feet + way.vector() * depth;
        let mut moves = Vec::new();
        for side in sides_of(way, posture) {
            if self.is_plain_wall(way, side, feet) {
                continue;
            }
            let offsets =
                (1..=(Place::size(posture, &abilities).x / abilities.cell) as u32).map(f64::from);
            if self
                .fits_at_any(offsets.map(|cells| beyond + side.vector() * cells * abilities.cell))?
            {
                moves.push(Act::Sidestep(side).towards(way));
            }
        }
        let is_on_foot = posture == Posture::Standing;
        let hops = is_on_foot && (abilities.is_fine() || self.has_room_over(beyond)?);
        if hops || (posture == Posture::Afloat && way.heading.is_some()) {
            moves.push(Act::WallJump.towards(way));
        }
        if is_on_foot && abilities.can_crouch {
            self.attempt(Move { crouch: true, ..Act::Go.towards(way) })?;
            if matches!(self.worker.log.encounter, Encounter::Blocked(_))
                && !hops
                && self.has_room_over(beyond)?
            {
                moves.push(Move { crouch: true, ..Act::WallJump.towards(way) });
            }
        }
        moves.into_iter().try_for_each(|chosen| self.attempt_with_landings(chosen))
    }

    /// Whether one ray shows that a box finds no opening to that side. At every place that a sidestep
    /// would try, the box covers the line that runs ahead from its present side.
    fn is_plain_wall(&self, way: Way, side: Way, feet: DVec3) -> bool {
        let abilities = self.situation.abilities;
        let half = (abilities.width + abilities.cell) / 2.0;
        let from = feet + side.vector() * half + DVec3::Y * abilities.height / 2.0;
        let is_square_on =
            [way, side].iter().all(|it| it.heading.is_some_and(|it| it.is_multiple_of(4)));
        is_square_on
            && abilities.inertia.is_some()
            && !abilities.is_fine()
            && self.situation.scene.stage.index().is_blocked(
                from,
                way.vector(),
                half + abilities.cell,
            )
    }

    fn has_room_over(&mut self, feet: DVec3) -> Result<bool, MissingTile> {
        let Abilities { jump_height, step, .. } = *self.situation.abilities;
        let count = (jump_height / step * 2.0).ceil().max(1.0);
        let heights = (1..=count as u32).map(|rung| jump_height * f64::from(rung) / count);
        self.fits_at_any(heights.map(|height| feet + DVec3::Y * height))
    }

    fn fits_at_any(&mut self, places: impl Iterator<Item = DVec3>) -> Result<bool, MissingTile> {
        for feet in places {
            if self.bot().fits(feet)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_something_overhead(&self) -> bool {
        let (stage, game) = (&self.situation.scene.stage, self.situation.game);
        let body = game.touch_box(game.feet());
        let raised = body.union(body.shifted(DVec3::Y * self.situation.abilities.jump_height));
        stage.reaches.iter().enumerate().any(|(number, reach)| {
            reach.touches(raised)
                && !reach.touches(body)
                && (self.situation.roles.is_sensor[number]
                    || matches!(stage.level.machines[number].kind, Kind::Item(_)))
        })
    }

    pub(super) fn attempt_with_landings(&mut self, chosen: Move) -> Result<(), MissingTile> {
        self.attempt(chosen)?;
        self.retry_with_brakes(chosen)
    }

    /// Plays the last move again, braking over each of the highest floors that it flew over.
    fn retry_with_brakes(&mut self, chosen: Move) -> Result<(), MissingTile> {
        let mut landings = std::mem::take(&mut self.worker.log.landings);
        landings.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut landings = landings.into_iter().take(MOST_LANDINGS);
        landings.try_for_each(|(ticks, _)| {
            self.attempt(Move { brake: Some(ticks), ..chosen }).map(drop)
        })
    }
}

/// The directions along a wall that bars `way`.
fn sides_of(way: Way, posture: Posture) -> Vec<Way> {
    let quarter = HEADINGS / 4;
    match way.heading {
        None => (0..4).map(|side| Way::level(side * quarter)).collect(),
        Some(_) if posture.is_swimming() => {
            vec![way.turned(quarter), way.turned(3 * quarter), Way::UP, Way::DOWN]
        }
        Some(_) => vec![way.turned(quarter), way.turned(3 * quarter)],
    }
}
