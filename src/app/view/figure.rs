//! Tells the figure what the body is doing, and what light it stands in.

use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::geometry::heading;
use crate::render::Frame;
use crate::render::figure::{Activity, Animator, BodyState, Lighting, Skin, wheeled};
use crate::render::scene::LevelPicture;
use crate::settings::Build;
use crate::stream::World;

/// How fast the figure's light follows the room's, in 1/s.
const LIGHT_EASING: f64 = 4.0;
/// This share of the figure's light is plain white, so that the figure can be seen in the dark.
const OWN_LIGHT: f32 = 0.25;

pub struct Figure {
    animator: Animator,
    /// Where the body's feet were in the last frame.
    feet: DVec3,
    /// How far a wheeled body has gone forwards, in metres.
    rolled: f64,
    lighting: Option<Lighting>,
}

fn state_of<'a>(
    world: &World,
    feet: DVec3,
    floor: &'a dyn Fn(DVec3) -> Option<f64>,
) -> BodyState<'a> {
    let (motion, settings) = (world.game.motion(), world.settings());
    // A body that has just been put down does not know of its floor until the next tick.
    let stands = motion.grounded
        || motion.rise == 0.0
            && floor(feet).is_some_and(|floor| (floor - feet.y).abs() < settings.cell);
    let activity = match motion.medium.ladder {
        _ if stands => Activity::OnFoot,
        _ if motion.swims(settings) => Activity::Swimming,
        Some(ladder) => {
            Activity::Climbing(-crate::walk::ladder::face_of(ladder, motion).0.extend(0.0).xzy())
        }
        None => Activity::InAir,
    };
    BodyState {
        feet,
        carried: DVec3::ZERO,
        wish: (world.game.wished() / crate::walk::TICK).extend(0.0).xzy(),
        activity,
        height: settings.height,
        is_crouched: motion.crouched,
        floor,
    }
}

impl Figure {
    pub fn new(world: &World, yaw: f64) -> Self {
        let (feet, floor) = (world.feet(), |point| world.floor_under(point));
        Self {
            animator: Animator::new(&state_of(world, feet, &floor), heading(yaw)),
            feet,
            rolled: 0.0,
            lighting: None,
        }
    }

    /// Follows a body that is now at `feet`, `seconds` after the last frame.
    pub fn follow(&mut self, world: &World, level: &LevelPicture, feet: DVec3, seconds: f64) {
        let floor = |point| world.floor_under(point);
        let (mut body, moved) = (state_of(world, feet, &floor), feet - self.feet);
        if world.game.motion().support.is_some() {
            body.carried = moved - world.own_velocity() * seconds;
        }
        self.animator.follow(&body, seconds);
        self.rolled += (moved - body.carried).dot(self.animator.turn() * DVec3::Z);
        self.feet = feet;
        let now = level.light.lightmap.as_ref().map(|(lightmap, _)| Lighting {
            colour: lightmap
                .light_under(feet + DVec3::Y * world.settings().step)
                .map_or(Vec3::ONE, |light| light.lerp(Vec3::ONE, OWN_LIGHT))
                * (level.exposure / crate::formats::GAMMA).exp2(),
            key: lightmap.key_light(feet + DVec3::Y * world.height() / 2.0),
        });
        let share = 1.0 - (-LIGHT_EASING * seconds).exp() as f32;
        self.lighting = now.map(|now| {
            let before = self.lighting.unwrap_or(now);
            Lighting {
                colour: before.colour.lerp(now.colour, share),
                key: before.key.lerp(now.key, share),
            }
        });
    }

    /// Where the figure stands. On stairs this differs a little from where the body does.
    pub fn ground(&self) -> DVec3 {
        self.animator.ground()
    }

    /// Draws the figure with the frame's opacity. In first person neither the figure nor its shadow is drawn.
    /// The shadow lies on the floor as that is shown, `growth` times as large about the feet.
    pub fn draw(&self, world: &World, growth: f64, frame: &mut Frame) {
        if frame.figure_opacity > 0.0 {
            let skin = match world.settings().build {
                Build::Figure => Skin::of(&self.animator),
                _ => wheeled::skin(world.settings(), &self.animator, self.rolled),
            };
            let lighting = self.lighting.unwrap_or(Lighting::PLAIN);
            skin.draw(lighting, frame.figure_opacity, &mut frame.figure);
            let floor = |point: DVec3| {
                let height = world.floor_under(self.feet + (point - self.feet) / growth)?;
                Some(self.feet.y + (height - self.feet.y) * growth)
            };
            skin.draw_shadow(lighting, &floor, &mut frame.marks);
            frame.figure_ends = Some([self.feet, self.feet + DVec3::Y * world.height()]);
        }
    }
}
