//! What can be told of a mesh by casting rays at it: its up axis, the heights of its doors, steps and
//! rooms, and the parts of it that should not block.

pub(super) mod doorways;
mod heights;
pub(super) mod leaves;
pub(super) mod passable;
mod pieces;
pub mod prelit;
pub(super) mod room_volumes;
mod stairs;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::measures::{Measures, Provenance};
use super::rays::Rays;
use super::scale::Estimate;
use super::subject::Subject;
use crate::formats::{Format, Model};
use crate::geometry::{Bounds, Placement, UP_AXES, Up, area_normal, centroid};
use heights::Soundings;

/// An up axis other than Y and Z must score this much more than they do.
const UNUSUAL_AXIS: f64 = 1.0;

/// What the scene is like with one axis up.
struct Orientation {
    measures: Measures,
    /// See [`Estimate::lifelike`].
    lifelike: f64,
    /// See [`lowness`].
    lowness: f64,
    /// How much speaks for this axis. Only the difference from another axis's score means anything.
    score: f64,
}

/// Measures a mesh that is still in its file's units, with the `asked` axis up or else the likeliest.
/// It gives `None` if nothing is solid.
pub fn measure(model: &Model, asked: Option<Up>, lean: DVec2) -> Option<Measures> {
    let Subject { index, bulk } = Subject::of(model)?;
    let stated = model.stated;
    // The format's own up axis has a head start, which is large where the format insists on it.
    let (provenance, head_start) = match model.format {
        Format::Gltf | Format::Fbx => (Provenance::Exported, 1.0),
        Format::Obj => (Provenance::Conventional, 0.95),
        _ => (Provenance::Unitless, 0.1),
    };
    let rays = |up: Up| Rays::turned(&index, Placement { up, lean, ..stated }.turn());
    let is_usual = |up: Up| matches!(up, Up::Y | Up::Z);
    let orientation = |up: Up| {
        let (rays, whole) = (&rays(up), (up.turn() * model.bounds.size()).abs());
        let bulk = rays.place_bounds(bulk);
        let soundings = Soundings::of(rays, bulk);
        let measures = Measures {
            provenance,
            up,
            is_up_doubtful: false,
            lean,
            heights: heights::of(rays, bulk, &soundings),
            across: bulk.size().xz().max_element(),
            whole: whole.max_element(),
        };
        let (lifelike, lowness) =
            (Estimate::of(&measures, stated.scale).lifelike, lowness(rays, bulk));
        let score =
            spread(&soundings, bulk, whole) + 2.5 * lowness + 0.3 * lifelike.clamp(0.0, 6.0)
                - head_start * f64::from(up != stated.up)
                - UNUSUAL_AXIS * f64::from(!is_usual(up));
        Orientation { measures, lifelike, lowness, score }
    };
    let own = orientation(asked.unwrap_or(stated.up));
    let has_doors = |it: &Orientation| it.measures.heights.has_narrow_doors;
    // No scene has doors for people while it lies on its side.
    if asked.is_some() || has_doors(&own) && own.lowness > 0.0 {
        return Some(own.measures);
    }
    let may_be = |up: Up| is_usual(up) || lowness(&rays(up), rays(up).place_bounds(bulk)) > 0.0;
    let others = UP_AXES.par_iter().map(|axis| axis.1).filter(|&up| up != stated.up && may_be(up));
    let mut others: Vec<_> = others.map(orientation).collect();
    // Detail may hang from a ceiling too, so low detail is not enough for an unusual axis. It must be
    // more lifelike than the format's own axis, and it gains most by showing doors.
    for other in others.iter_mut().filter(|other| !is_usual(other.measures.up)) {
        if has_doors(other) && !has_doors(&own) {
            other.score += 2.0 * UNUSUAL_AXIS;
        } else if other.lifelike <= own.lifelike {
            other.score -= 2.0 * UNUSUAL_AXIS;
        }
    }
    let best =
        others.into_iter().fold(own, |best, it| if it.score > best.score { it } else { best });
    Some(best.measures)
}

/// An upright scene spreads wider than it is tall, and has one great floor. A tower does not spread,
/// but its plan is more compact than its side. `whole` is the scene's size with its backdrop.
fn spread(soundings: &Soundings, bulk: Bounds, whole: DVec3) -> f64 {
    let (plan, footprint) = (bulk.size().xz(), soundings.footprint());
    let lies_flat = whole.y < whole.x.min(whole.z) / 4.0;
    let floor = soundings.largest_floor() + 0.2 * footprint;
    footprint.max(f64::MIN_POSITIVE).ln()
        + 0.5 * floor.max(f64::MIN_POSITIVE).ln()
        + f64::from(lies_flat)
        + 1.1 * (plan.min_element() / plan.max_element()).max(0.01).ln()
}

/// From 1 if all of the scene's detail is at the bottom, to -1 if it is all at the top. Things stand
/// on floors, so an upright scene has more detail low than high.
fn lowness(rays: &Rays, bulk: Bounds) -> f64 {
    let details =
        rays.triangles().map(|corners| (centroid(&corners), area_normal(&corners).length().sqrt()));
    let lowness = |point: DVec3| 1.0 - 2.0 * (point.y - bulk.min.y) / bulk.size().y;
    let within = details.filter(|detail| bulk.holds(detail.0));
    let sum: DVec2 = within.map(|(point, weight)| DVec2::new(lowness(point), 1.0) * weight).sum();
    Some(sum.x / sum.y).filter(|mean| mean.is_finite()).unwrap_or(0.0)
}
