//! What can be asked for. One table defines each option; flags, a route's `set` lines, a map's `_zwalk_`
//! keys and **Copy as flags** all come from it.

mod columns;
mod passed;
mod settings;
mod table;
mod values;

pub use columns::{Column, Columns};
pub use passed::Passed;
pub use table::{Affects, OptionDef, Options, TABLE};
pub use values::{SCALE, parse_number};
