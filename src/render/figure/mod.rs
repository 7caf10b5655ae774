//! The walking figure: one skinned body, whose source is in `assets/figure`.

mod animation;
mod pose;
mod skeleton;
mod skin;

pub use animation::{Activity, Animator, BodyState};
pub use skin::{Lighting, Skin};
