//! The published algorithm, with its flaws pinned.

use zwalk::{Mode, Settings};

use crate::assert_near;
use crate::support::Rig;
use crate::support::course::*;

fn classic(spacing: f64) -> Settings {
    let mut settings = Settings::MESH;
    (settings.mode, settings.spacing) = (Mode::Classic, spacing);
    settings
}

#[test]
fn it_climbs_stairs_and_stops_at_a_table() {
    everywhere(
        &mut Rig::new(),
        &[ground(), stairs(1.0, 2, 0.2, 0.6), barrier([4.0, 5.0], [0.8, 0.9])],
        classic(2.0),
        |trial| {
            trial.put(0.0, 0.0, 0.0).walk(3.0, 2.0, 0.0);
            assert_near!(trial.at().y, 0.4, 0.001);
            assert_near!(trial.at().x, 3.7, 0.1);
        },
    );
}

#[test]
fn it_walks_through_a_tall_thin_partition() {
    everywhere(&mut Rig::new(), &[ground(), wall(1.0, 0.1)], classic(2.0), |trial| {
        trial.put(0.0, 0.0, 0.0).walk(1.0, 2.0, 0.0);
        assert_near!(trial.at().x, 2.0, 1e-6);
    });
}

#[test]
fn it_will_not_jump_or_step_off_a_ledge_or_into_the_void() {
    everywhere(
        &mut Rig::new(),
        &[floor([-2.0, 1.0], 0.0), floor([1.0, 5.0], -0.6)],
        classic(2.0),
        |trial| {
            assert!(
                trial
                    .put(0.0, 0.0, 0.0)
                    .jump(2.0, 2.0, 0.0)
                    .iter()
                    .all(|tick| tick.grounded && tick.at.y.abs() < 0.001)
            );
            assert_near!(trial.at().x, 0.7, 0.1);
            trial.walk(3.0, -2.0, 0.0);
            assert_near!(trial.at().x, -1.7, 0.1);
        },
    );
}

#[test]
fn it_loses_a_storey_when_the_spacing_is_too_wide() {
    let storeys = [floor([-5.0, 5.0], 0.0), floor([-5.0, 5.0], 3.0), floor([-5.0, 5.0], 6.0)];
    for (spacing, expected) in [(1.5, 3.0), (6.0, 6.0)] {
        everywhere(&mut Rig::new(), &storeys, classic(spacing), |trial| {
            trial.put(0.0, 3.0, 0.0).walk(0.1, 1.0, 0.0);
            assert_near!(trial.at().y, expected, 0.001);
        });
    }
}

#[test]
fn it_does_not_see_a_face_from_behind() {
    let upside_down = floor([1.0, 2.0], 0.7).into_iter().map(|[a, b, c]| [a, c, b]).collect();
    everywhere(
        &mut Rig::new(),
        &[ground(), upside_down, floor([3.0, 4.0], 0.7)],
        classic(2.0),
        |trial| {
            trial.put(0.0, 0.0, 0.0).walk(3.0, 2.0, 0.0);
            assert_near!(trial.at().x, 2.7, 0.1);
        },
    );
}
