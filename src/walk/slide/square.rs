//! The slide of a game's box, whose sides lie along the grid.

use glam::Vec2;
use wide::f32x8;

use super::obstacles::{BUMP, MAX_CONTACTS, Obstacles, SKIN, SMOOTHING, STILL, WALL_BAND};

/// A wall's normal is found with a disc of this radius, which is laid inside the box where the box
/// touches the wall.
const FEELER: f32 = 3.0;
/// A wall within this sine of one of the box's sides lies along it.
const ALONG_SIDE: f32 = 0.06;
/// A smaller component of a direction is raised to this, to avoid dividing by zero.
const LEAST_PART: f32 = 1e-6;

/// Where a move ends against a cell.
struct BoxContact {
    /// The share of the move that is free.
    share: f32,
    /// The cell's offset from where the move ends.
    cell: Vec2,
    /// The normal of the touched side, pointing into the box.
    side: Vec2,
}

impl Obstacles {
    pub(super) fn slide_square(&self, wish: Vec2) -> (Vec2, Option<Vec2>) {
        let (mut at, mut rest, mut side) = (Vec2::ZERO, wish, None);
        for _ in 0..MAX_CONTACTS {
            let Some(contact) = self.square_contact(at, rest) else { return (at + rest, side) };
            at += rest * contact.share;
            rest *= 1.0 - contact.share;
            if let Some(wall) = self.slanted_wall(at, &contact)
                && let Some(glide) = self.glide_square(at, rest, wall)
            {
                return (at + glide, Some(wall));
            }
            side = Some(contact.side);
            rest -= contact.side * rest.dot(contact.side);
            if rest.length() < STILL {
                break;
            }
        }
        (at, side)
    }

    /// For a box moving along `direction`: the distances at which it begins to cover each cell
    /// along X and along Z, and at which it has passed it.
    #[inline]
    pub(super) fn square_spans(
        x: f32x8,
        z: f32x8,
        direction: Vec2,
        half: f32,
    ) -> ([f32x8; 2], f32x8) {
        let span = |offsets: f32x8, part: f32| {
            let (rate, lead) =
                (part.abs().max(LEAST_PART).recip().copysign(part), half.copysign(part));
            ((offsets - lead) * rate, (offsets + lead) * rate)
        };
        let (along_x, along_z) = (span(x, direction.x), span(z, direction.y));
        ([along_x.0, along_z.0], along_x.1.fast_min(along_z.1))
    }

    fn square_contact(&self, from: Vec2, movement: Vec2) -> Option<BoxContact> {
        let (direction, length) = (movement.try_normalize()?, movement.length());
        // A body that rests a skin's width from a wall must be able to move along it.
        let half = self.radius - SKIN * 0.75;
        let (distance, cell) = self.nearest(from, length, |x, z| {
            let ([by_x, by_z], passed) = Self::square_spans(x, z, direction, half);
            let met = by_x.fast_max(by_z);
            (met, met.simd_lt(passed) & (met + passed).simd_gt(f32x8::ZERO))
        })?;
        let axis = (cell - direction * distance).abs().max_position();
        let free = (distance - SKIN * 0.75 / direction[axis].abs().max(LEAST_PART)).max(0.0);
        let cell = cell - direction * free;
        Some(BoxContact {
            share: free / length,
            cell,
            side: Vec2::AXES[axis] * -cell[axis].signum(),
        })
    }

    /// The normal of the wall that the touched cell belongs to, if a corner of the box is what meets it.
    fn slanted_wall(&self, at: Vec2, contact: &BoxContact) -> Option<Vec2> {
        let inset = (self.radius - FEELER).max(0.0);
        let feeler = contact.cell.clamp(Vec2::splat(-inset), Vec2::splat(inset));
        let guess = (feeler - contact.cell).normalize_or(contact.side);
        let reach = feeler.distance(contact.cell) + SMOOTHING.min(self.radius);
        let depth = |wall: Vec2| wall.dot(feeler - contact.cell) - WALL_BAND;
        let wall = self.smoothed_normal(at + feeler, reach, guess, depth)?;
        let corner_depth = wall.dot(contact.cell + wall.signum() * self.radius);
        let is_slanted = wall.perp_dot(contact.side).abs() > ALONG_SIDE;
        (is_slanted && corner_depth < BUMP && wall.dot(contact.side) > -ALONG_SIDE).then_some(wall)
    }

    /// Clips `rest` against a smooth wall and rides over its bumps; `None` if more than a bump is in the way.
    fn glide_square(&self, at: Vec2, rest: Vec2, wall: Vec2) -> Option<Vec2> {
        let along = wall.perp() * rest.dot(wall.perp());
        if along.length() <= ALONG_SIDE * rest.length() {
            return Some(Vec2::ZERO);
        }
        let behind = |ahead: f32x8, _| ahead.simd_lt(f32x8::ZERO);
        let lift = self.lift(at + along, wall, behind).max(rest.dot(wall));
        let glide = along + wall * lift;
        let is_bump = lift <= BUMP.max(rest.dot(wall)) && glide.length() < self.radius;
        (is_bump && self.is_free(at + glide)).then_some(glide)
    }
}
