//! Where the body can get to on foot, with every door open.

mod findings;
mod flood;
mod marks;
mod rides;
mod round;

pub use findings::Floor;
pub use flood::Reach;
