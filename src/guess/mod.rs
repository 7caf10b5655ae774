//! What `--auto` chooses from a mesh's shapes alone: scale, up axis, body, start and what does not block.

mod advice;
mod columns;
mod doorways;
mod floors;
mod leaves;
mod measures;
mod passable;
mod pieces;
pub mod prelit;
mod priors;
mod rays;
mod room_volumes;
mod samples;
pub mod scan;
mod spot;
mod stairs;
pub mod start;
mod subject;
mod visit;

pub use advice::{Advice, Suggestion, size_warning};
pub use pieces::Pieces;
pub use visit::plan_visit;
