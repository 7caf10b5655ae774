//! The slide of the collision circle.

use glam::Vec2;
use wide::f32x8;

use super::obstacles::{BUMP, MAX_CONTACTS, Obstacles, SKIN, STILL, WALL_BAND};

/// A push within this sine of head-on does not slide, because the smoothed normal is no more exact than that.
const HEAD_ON: f32 = 0.05;
/// A clipped move leans this much away from the wall, as a share of its length.
const OVERCLIP: f32 = 1e-3;

impl Obstacles {
    /// The move, which is never longer than `wish`, and the wall's normal if the body glided along one.
    pub(super) fn slide_round(&self, wish: Vec2) -> (Vec2, Option<Vec2>) {
        let (mut at, mut rest) = (Vec2::ZERO, wish);
        for contact in (0..MAX_CONTACTS).take_while(|_| wish != Vec2::ZERO) {
            let Some((share, normal)) = self.first_contact(at, rest) else {
                return (at + rest, None);
            };
            at += rest * share;
            rest *= 1.0 - share;
            if contact == 0
                && let smoothed = self.wall_normal(at, normal)
                && let Some(glide) = self.glide(at, rest, smoothed)
            {
                return (at + glide, Some(smoothed));
            }
            // In a corner there is no single wall to follow, so the move is clipped against the touched
            // cell itself.
            rest -= normal * rest.dot(normal);
            rest += normal * rest.length() * OVERCLIP;
            if rest.dot(wish) <= 0.0 || rest.length() < STILL {
                break;
            }
        }
        (at, None)
    }

    /// The share of `movement` that is free, and the direction from the cell that is met to the body.
    fn first_contact(&self, from: Vec2, movement: Vec2) -> Option<(f32, Vec2)> {
        let (direction, length) = movement.normalize_and_length();
        let (distance, cell) = self.nearest(from, length, |x, z| {
            let (ahead, half_chord) = self.round_chords(x, z, direction);
            (ahead - half_chord, ahead.fast_min(half_chord).simd_gt(f32x8::ZERO))
        })?;
        let distance = distance.max(0.0);
        Some((distance / length, (direction * distance - cell).normalize_or(-direction)))
    }

    #[inline]
    pub(super) fn round_chords(&self, x: f32x8, z: f32x8, direction: Vec2) -> (f32x8, f32x8) {
        let aside = x * direction.y - z * direction.x;
        let half_chord = (self.radius * self.radius - aside * aside).fast_max(f32x8::ZERO).sqrt();
        (x * direction.x + z * direction.y, half_chord)
    }

    /// The normal of the wall that is touched at `at`. The nearest cell's `normal` alone would snag.
    fn wall_normal(&self, at: Vec2, normal: Vec2) -> Vec2 {
        self.smoothed_normal(at, self.wide_radius(), normal, |_| self.radius - WALL_BAND)
            .unwrap_or(normal)
    }

    /// Clips `rest` against a smooth wall and rides over its bumps; `None` if more than a bump is in the way.
    fn glide(&self, at: Vec2, rest: Vec2, normal: Vec2) -> Option<Vec2> {
        let (length, mut along) = (rest.length(), rest.dot(normal.perp()));
        if along.abs() <= HEAD_ON * length {
            return Some(Vec2::ZERO);
        }
        let steepest = (2.0 * self.radius * BUMP).sqrt() / (self.radius - BUMP);
        let behind = |ahead: f32x8, _| ahead.simd_lt(f32x8::ZERO);
        let mut glide = Vec2::ZERO;
        for _ in 0..MAX_CONTACTS {
            let lift = self.lift(at + normal.perp() * along, normal, behind).max(rest.dot(normal));
            if lift > (along.abs() * steepest).min(BUMP).max(rest.dot(normal)) + SKIN {
                return None;
            }
            glide = normal.perp() * along + normal * lift;
            if glide.length() <= length * (1.0 + OVERCLIP) {
                break;
            }
            along *= length / glide.length();
        }
        Some(glide.clamp_length_max(length)).filter(|&glide| self.is_free(at + glide))
    }
}
