//! What `--auto` infers from a level's shapes. `level::choose` calls on it in this order:
//!
//! 1. [`mesh::measure`] or [`scan::measure`] finds the up axis, and gives the same [`Measures`].
//! 2. [`Estimate::of`] turns those into a scale.
//! 3. Once the level is in metres, [`plan_visit`] chooses the doors to pass, the body and the start.
//!    A scan has no doors to pass, and gets the first of the [`likely_starts`] on its patches.

mod columns;
mod floors;
mod kinds;
mod measures;
pub mod mesh;
mod rays;
mod samples;
mod scale;
pub mod scan;
mod starts;
mod subject;
mod visit;

pub use measures::{Measures, Provenance};
pub use scale::{Estimate, to_figures};
pub use visit::{Visit, best_heading, likely_starts, plan_visit};
