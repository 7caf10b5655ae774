//! Doors and lifts, moved by a caller of the library.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};
use zwalk::{LayerSet, Layers, Part, Scratch, Settings, Survey, TICK, Walker, Wish, bake};

use crate::assert_near;
use crate::support::course::{Piece, block, floor, ground, wall};
use crate::support::wander;

const BODY: Settings = Settings::PERSON;
const RADIUS: f64 = 0.2;
/// Stops are guaranteed to two cells.
const PLAY: f64 = 2.0 * BODY.cell;

fn baked(pieces: &[Piece], settings: &Settings) -> Layers {
    let triangles = pieces.concat().into_iter().map(|corners| corners.map(Into::into));
    bake(&Survey::new(triangles).unwrap(), settings).unwrap()
}

/// A body in a level with one part.
struct Trial {
    layers: LayerSet,
    part: Part,
    walker: Walker,
    scratch: Scratch,
}

impl Trial {
    fn new(level: &[Piece], part: Piece, feet: [f64; 3]) -> Self {
        let mut layers = LayerSet::new(baked(level, &BODY));
        let part = layers.add_part(baked(&[part], &BODY)).unwrap();
        let walker = Walker::new(&BODY, feet).unwrap();
        let mut trial = Self { layers, part, walker, scratch: Scratch::default() };
        trial.tick(part, Wish::default());
        trial
    }

    /// Returns whether the part has moved.
    fn tick(&mut self, to: Part, wish: Wish) -> bool {
        let is_free = self.walker.make_way(&self.layers, &[self.part], &mut self.scratch, to);
        self.part = if is_free { to } else { self.part };
        self.walker.tick_among(&self.layers, &[self.part], &mut self.scratch, wish);
        is_free
    }

    fn shift(&mut self, by: DVec3) -> bool {
        self.tick(self.part.at((DVec3::from(self.part.offset()) + by).into()), Wish::default())
    }

    fn feet(&self) -> DVec3 {
        self.walker.position().into()
    }
}

#[test]
fn a_lift_carries_the_body_every_way_and_stops_under_a_ceiling() {
    let (level, start) = ([ground(), floor([-12.0, 12.0], 6.0)], DVec3::new(0.3, 0.2, 0.1));
    let mut trial = Trial::new(&level, block([-1.0, 0.1, -1.0], [1.0, 0.2, 1.0]), start.into());
    for velocity in [DVec3::Y * 3.0, DVec3::new(4.0, 0.0, -1.0), DVec3::new(-2.0, -2.0, 2.0)] {
        for _ in 0..60 {
            assert!(trial.shift(velocity * TICK) && trial.walker.stands_on(trial.part));
            assert!(trial.feet().distance(start + DVec3::from(trial.part.offset())) < 0.001);
        }
    }
    assert!((0..600).any(|_| !trial.shift(DVec3::Y * TICK)));
    assert!((0.0..TICK).contains(&(6.0 - BODY.height - trial.feet().y)), "{}", trial.feet());
}

#[test]
fn a_door_blocks_then_pushes_at_any_speed_and_does_not_crush() {
    for stride in [0.01, 0.3, 2.5] {
        let door = block([-2.0, 0.0, -3.0], [-1.99, 3.0, 3.0]);
        let mut trial = Trial::new(&[ground(), wall(4.0, 0.0)], door, [0.0; 3]);
        (0..120).for_each(|_| assert!(trial.tick(trial.part, Wish::moving(-3.0, 0.0))));
        assert_near!(trial.feet().x, -1.99 + RADIUS, PLAY);
        assert!(trial.walker.contacts().wall.is_some() && !trial.walker.stands_on(trial.part));
        while trial.shift(DVec3::X * stride) {
            assert_near!(trial.feet().x, trial.part.offset()[0] - 1.99 + RADIUS, PLAY);
            assert!(trial.feet().x < 4.0 - RADIUS + PLAY);
        }
        assert!(trial.feet().x + stride > 4.0 - RADIUS - PLAY, "it stopped at {}", trial.feet());
    }
}

#[test]
fn a_turntable_carries_the_body_round_also_where_its_angle_begins_again() {
    let table = block([2.0, 0.1, -3.0], [8.0, 0.2, 3.0]);
    let (mut trial, pivot) = (Trial::new(&[ground()], table, [7.0, 0.2, 0.0]), DVec2::X * 5.0);
    for tick in 1..=300 {
        let angle = f64::from(tick) * FRAC_PI_2 / 60.0;
        assert!(trial.tick(trial.part.turned(pivot.into(), angle % TAU), Wish::default()));
        assert!(trial.feet().xz().distance(pivot + 2.0 * DVec2::from_angle(-angle)) < 0.001);
    }
}

#[test]
fn a_part_that_is_out_of_reach_changes_no_walk_wherever_it_is_sent() {
    let level = [ground(), wall(2.0, 0.0), wall(-2.0, 0.0)];
    let mut trial = Trial::new(&level, block([5.0, 0.0, -1.0], [6.0, 2.0, 1.0]), [0.0; 3]);
    let mut alone = trial.walker;
    let offsets = [0.0, 1.0, 1e300, f64::INFINITY, f64::NAN].into_iter().cycle();
    for (wish, offset) in wander(1, 3.0, false).zip(offsets).take(300) {
        assert!(trial.tick(trial.part.at([offset, 0.0, 0.0]), wish));
        alone.tick(trial.layers.level(), wish);
        assert_eq!(
            (trial.walker.position(), trial.walker.velocity()),
            (alone.position(), alone.velocity())
        );
    }
}

#[test]
fn a_part_that_was_baked_with_other_settings_is_refused() {
    let mut layers = LayerSet::new(baked(&[ground()], &BODY));
    let error = layers.add_part(baked(&[ground()], &Settings::QUAKE)).unwrap_err();
    assert!(error.to_string().contains("cell size"), "{error}");
}

#[test]
#[should_panic(expected = "each door needs its own `add_part`")]
fn a_copy_of_a_part_does_not_pass_for_a_second_one() {
    let Trial { layers, part, mut walker, mut scratch } =
        Trial::new(&[ground()], ground(), [0.0; 3]);
    _ = walker.make_way(&layers, &[part, part.at([0.0, 5.0, 0.0])], &mut scratch, part);
}

#[test]
#[should_panic(expected = "another LayerSet")]
fn a_part_of_another_set_does_not_pass_for_one_of_this() {
    let [mut trial, other] = [(); 2].map(|()| Trial::new(&[ground()], ground(), [0.0; 3]));
    trial.walker.tick_among(&trial.layers, &[other.part], &mut trial.scratch, Wish::default());
}
