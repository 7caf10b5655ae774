//! Where to stand to look at a finding.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::games::machine::{Kind, Role};
use crate::geometry::{Pose, yaw_of};
use crate::play::{Game, Stage};

/// In body heights: the best distance to look from.
const BEST_DISTANCE: f64 = 3.0;
/// In body heights: how far below the focus a floor to stand on is looked for.
const DEEPEST_FLOOR: f64 = 6.0;
/// Points are tried in this many directions around the focus.
const HEADINGS: u32 = 16;
/// Sight is tested from at most this many places, so that a click is answered at once.
const MOST_PLACES: usize = 2000;

/// A pose inside the level from which `focus` is seen, and where the body sets nothing off.
/// `places` are where the body has been, and one of them is taken if any will do.
pub fn viewpoint(stage: &Stage, game: &Game, places: &[DVec3], focus: DVec3) -> Pose {
    let (index, settings) = (stage.index(), game.settings());
    let (height, width) = (settings.height, settings.width());
    let is_quiet = |feet: &DVec3| {
        let body = game.touch_box(*feet).grown(DVec3::splat(width / 4.0));
        stage.level.machines.iter().zip(&stage.reaches).all(|(machine, reach)| {
            let is_track = matches!(&machine.kind, Kind::Mover(mover) if matches!(mover.role, Role::Train { .. }));
            is_track || !reach.touches(body)
        })
    };
    let floor_under = |point: DVec3, depth: f64| {
        index.cast(point, DVec3::NEG_Y, depth).map(|hit| point - DVec3::Y * hit.distance)
    };
    let is_dry_floor =
        |feet: &DVec3| floor_under(feet + DVec3::Y * settings.step, 2.0 * settings.step).is_some();
    let sees = |feet: &DVec3| {
        let eyes = feet + DVec3::Y * game.walker.eyes();
        let (direction, distance) = (focus - eyes).normalize_and_length();
        !stage.stops_sight(0, eyes, direction, (distance - width / 2.0).max(0.0))
    };
    let is_indoors = |feet: &DVec3| {
        let waist = feet + DVec3::Y * height / 2.0;
        let sides = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z];
        index.cast(waist, DVec3::Y, f64::MAX).is_some_and(|hit| hit.distance > height / 2.0)
            && !sides.iter().any(|&side| index.is_blocked(waist, side, width * 0.75))
            && !stage.solids().contain(waist)
    };
    // The view is level, so the focus should be near the height of the eyes.
    let badness = |feet: &DVec3| {
        (feet.xz().distance(focus.xz()) - BEST_DISTANCE * height).abs()
            + (feet.y + height / 2.0 - focus.y).abs()
    };
    let ranked = |mut places: Vec<DVec3>| {
        places.sort_by(|a, b| badness(a).total_cmp(&badness(b)));
        places.into_iter().take(MOST_PLACES).filter(is_quiet).filter(is_dry_floor)
    };
    let around = (0..4 * HEADINGS).filter_map(|number| {
        let away = DVec2::from_angle(TAU * f64::from(number) / f64::from(HEADINGS))
            * f64::from(1 + number / HEADINGS)
            * height;
        floor_under(focus + away.extend(settings.step).xzy(), DEEPEST_FLOOR * height)
    });
    let known = Vec::from_iter(ranked(places.to_vec()));
    let feet = known
        .iter()
        .copied()
        .find(sees)
        .or_else(|| ranked(around.collect()).filter(is_indoors).find(sees));
    let feet = feet.or(known.first().copied()).unwrap_or(game.start.feet);
    Pose { feet, yaw: yaw_of(focus - feet) }
}
