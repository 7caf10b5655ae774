//! `bake`, which brings its own context.

use zwalk::{Baked, CaptureError, Layers, Settings, Survey, bake};

use super::{assert_walkable, captured, survey, walk};
use crate::support::Rig;

fn bytes_of(layers: Layers) -> Vec<u8> {
    let mut bytes = Vec::new();
    Baked { layers, settings: Settings::MESH, start: [0.0; 3] }.save(&mut bytes).unwrap();
    bytes
}

#[test]
fn it_can_be_called_again_and_from_several_threads_and_leaves_the_callers_context_current() {
    let baked = || bytes_of(bake(&survey(), &Settings::MESH).unwrap());
    let (first, rig) = (baked(), Rig::new());
    let (second, third) = rayon::join(baked, baked);
    assert!(first == second && first == third && first == baked());
    assert_walkable(&captured(&rig));
    let layers = Baked::load(first.as_slice()).unwrap().layers;
    assert!(layers.is_complete() && (1.6..1.8).contains(&walk(&layers, 3.0, 0.0)[0]));
}

#[test]
fn a_level_in_millimetres_is_refused_with_its_size() {
    let floor = Survey::new([[[0.0; 3], [0.0, 0.0, 12_000.0], [20_000.0, 0.0, 0.0]]]).unwrap();
    let error = bake(&floor, &Settings::MESH).err().unwrap();
    assert!(matches!(error, CaptureError::TooLarge(_)));
    assert!(error.to_string().contains("20000 by 12000 m"), "{error}");
}
