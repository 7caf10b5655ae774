//! The wandering crowd.

use glam::{DVec3, UVec2};
use zwalk::Settings;
use zwalk::internals::{App, Command, Crowd, Intent, Launch, World};

use crate::support::course::{block, slot, stairs};
use crate::support::{Rig, level_of};

/// A room, a doorway 1 m wide at x = 2, and stairs up to a landing at 1.2 m.
fn yard(rig: &mut Rig, krug_w: u32) -> World {
    let pieces =
        [block([-3.0, -1.0, -3.0], [9.0, 0.0, 3.0]), slot(2.0, 1.0), stairs(4.0, 6, 0.2, 0.3)];
    let mut settings = Settings::MESH;
    settings.krug_w = krug_w;
    let mut world = rig.world(level_of(&pieces.concat()), settings, Some(DVec3::ZERO));
    world.tiles.require_all().unwrap();
    world
}

/// The bodies that go through the doorway, and those that climb the stairs, in half a minute.
fn passages(world: &World) -> (usize, usize) {
    let mut crowd = Crowd::default();
    crowd.wanted = 200;
    let (mut through, mut up) = (0, 0);
    for _ in 0..1800 {
        crowd.tick(world.scene(), &world.game);
        for member in crowd.members() {
            let (before, now) = (member.last_feet, member.feet());
            assert!(now.y >= 0.0 && before.distance(now) < 0.5, "from {before} to {now}");
            if (before.x < 2.0) != (now.x < 2.0) {
                assert!(now.z.abs() < 0.3, "through the wall at {now}");
                through += 1;
            }
            up += usize::from(before.y < 1.1 && now.y > 1.1);
        }
    }
    assert_eq!(crowd.members().len(), 200);
    (through, up)
}

#[test]
fn it_goes_through_a_doorway_and_up_stairs_unless_it_is_too_wide() {
    let rig = &mut Rig::new();
    let (through, up) = passages(&yard(rig, 16));
    assert!(through > 20 && up > 20, "{through} through, {up} up");
    assert_eq!(passages(&yard(rig, 30)), (0, 0));
}

#[test]
fn in_the_window_it_is_drawn_in_less_detail_far_off_and_leaves_the_player_alone() {
    let rig = Rig::new();
    let walk = |size: usize| {
        let mut app = App::new(&rig.context.gl, Launch::default()).unwrap();
        while app.session.is_none() {
            app.advance(Intent::default(), 0.0).unwrap();
        }
        app.handle(Command::Crowd(size));
        let (session, mut ticks) = (app.session.as_mut().unwrap(), Vec::new());
        let forward = Intent { walk: glam::DVec2::Y, ..Intent::default() };
        (0..200).for_each(|_| session.advance(forward, zwalk::TICK, &mut ticks).unwrap());
        let frame = session.frame(UVec2::new(1280, 720), zwalk::TICK, false);
        let drawn = frame.crowd.map(|crowd| crowd.by_detail.map(|figures| figures.len()));
        app.handle(Command::ToggleCrowd);
        (
            Vec::from_iter(ticks.iter().map(|tick| tick.record.pos)),
            drawn,
            app.session.unwrap().crowd.size(),
        )
    };
    let (alone, among) = (walk(0), walk(10_000));
    assert!(alone.0 == among.0 && alone.1.is_none());
    assert!(
        among.1.is_some_and(|[near, middle, far]| 0 < near && near < middle && far > 0),
        "{:?}",
        among.1
    );
    assert_eq!([alone.2, among.2], [300, 0]);
}
