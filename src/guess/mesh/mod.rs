//! What can be told of a mesh by casting rays at it: its up axis, the heights of its doors, steps and
//! rooms, and the parts of it that should not block.

pub(super) mod doorways;
mod furniture;
mod heights;
mod jambs;
pub(super) mod leaves;
mod named;
pub(super) mod passable;
mod pieces;
mod plan;
pub mod prelit;
pub(super) mod room_volumes;
mod stairs;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::kinds::DOORWAYS;
use super::measures::{Measures, Provenance};
use super::rays::Rays;
use super::scale::{Estimate, PLAIN};
use super::subject::Subject;
use crate::formats::{Format, Model};
use crate::geometry::{Bounds, Placement, TriangleIndex, UP_AXES, Up, area_normal, centroid};
use heights::Soundings;

/// An axis's score is its spread, plus its lowness times this.
const LOWNESS: f64 = 3.5;
/// An axis gains up to this much by making things lifelike, and up to this much by showing doors.
const LIFELIKE: f64 = 2.5;
const DOORS: f64 = 3.5;
/// Things are fully lifelike if their sizes fit e to this power times better than random sizes.
const FULLY_LIFELIKE: f64 = 7.0;
/// An axis other than Y and Z loses this much, and as much again unless it shows a row of doors.
const UNUSUAL_AXIS: f64 = 1.8;
/// The best axis is doubtful unless it beats the next by this much.
const CLEAR_LEAD: f64 = 0.4;
/// An axis is not measured if its outline alone scores this much less than another axis does in all.
const HOPELESS: f64 = 5.0;

/// What the scene's outline is like with one axis up.
struct Orientation<'a> {
    up: Up,
    rays: Rays<'a>,
    bulk: Bounds,
    soundings: Soundings,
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
        Format::Gltf | Format::Fbx | Format::Obj => (Provenance::Exported, 1.0),
        _ => (Provenance::Unitless, 0.1),
    };
    let provenance = if is_on_brush_grid(model) { Provenance::Brushes } else { provenance };
    let is_usual = |up: Up| matches!(up, Up::Y | Up::Z);
    let axes = UP_AXES.par_iter().map(|axis| axis.1).filter(|&up| asked.is_none_or(|it| it == up));
    let outline = |up: Up| {
        let rays = Rays::turned(&index, Placement { up, lean, ..stated }.turn());
        let (bulk, whole) = (rays.place_bounds(bulk), (up.turn() * model.bounds.size()).abs());
        let soundings = Soundings::of(&rays, bulk);
        let score = spread(&soundings, bulk, whole)
            - head_start * f64::from(up != stated.up)
            - UNUSUAL_AXIS * f64::from(!is_usual(up));
        Orientation { up, rays, bulk, soundings, score }
    };
    let (middle, mut outlines): (_, Vec<_>) =
        rayon::join(|| middle_of_detail(&index, bulk), || axes.map(outline).collect());
    for outline in &mut outlines {
        outline.score += LOWNESS * lowness(outline.rays.place(middle), outline.bulk);
    }
    outlines.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut measured = Vec::<(f64, Measures)>::new();
    for Orientation { up, rays, bulk, soundings, score } in outlines {
        if measured.first().is_some_and(|best| best.0 > score + HOPELESS) {
            break;
        }
        let (readings, storey) = heights::of(model, &rays, bulk, &soundings);
        let across = bulk.size().xz().max_element();
        let measures =
            Measures { provenance, up, is_up_doubtful: false, lean, readings, storey, across };
        let lifelike =
            (Estimate::of(&measures, stated.scale).lifelike / FULLY_LIFELIKE).clamp(0.0, 1.0);
        let doors = measures.trusted(DOORWAYS, 0.0).map_or(0.0, |doors| doors.trust.powi(3));
        // Lamps and beams hang from a ceiling as furniture stands on a floor, so only doors can tell.
        let is_unproven = !is_usual(up) && measures.trusted(DOORWAYS, PLAIN).is_none();
        let score =
            score + LIFELIKE * lifelike + DOORS * doors - UNUSUAL_AXIS * f64::from(is_unproven);
        measured.push((score, measures));
        measured.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let is_up_doubtful = measured.get(1).is_some_and(|next| next.0 > measured[0].0 - CLEAR_LEAD);
    measured.into_iter().next().map(|best| Measures { is_up_doubtful, ..best.1 })
}

/// The editors of Quake and its heirs snap to powers of two. Architects' round numbers end in 0 or 5.
fn is_on_brush_grid(model: &Model) -> bool {
    let positions = model.still().triangles().positions();
    let some = positions.iter().step_by(positions.len() / 3000 + 1).flat_map(|at| at.to_array());
    let some = Vec::from_iter(some.filter(|value| value.abs() > 64.0));
    let on_grid = |step: f64| some.iter().filter(|&value| value % step == 0.0).count();
    some.len() > 100 && 3 * on_grid(8.0) > some.len() && on_grid(8.0) > 2 * on_grid(10.0)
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
fn lowness(middle_of_detail: DVec3, bulk: Bounds) -> f64 {
    let lowness = 1.0 - 2.0 * (middle_of_detail.y - bulk.min.y) / bulk.size().y;
    if lowness.is_finite() { lowness } else { 0.0 }
}

/// The mean place of the triangles, each weighted by its length.
fn middle_of_detail(index: &TriangleIndex, bulk: Bounds) -> DVec3 {
    let details = index.triangles().filter_map(|corners| {
        let place = Some(centroid(&corners)).filter(|&place| bulk.holds(place))?;
        Some(place.extend(1.0) * area_normal(&corners).length().sqrt())
    });
    let sum: glam::DVec4 = details.sum();
    sum.truncate() / sum.w
}
