//! The walking figure: one skinned body, whose source is in `assets/figure`. Also the wheelchair
//! and the robot.

mod animation;
mod pose;
mod skeleton;
mod skin;
pub mod wheeled;

pub use animation::{Activity, Animator, BodyState};
pub use skin::{Lighting, Skin};
