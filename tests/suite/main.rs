//! Every test, in one program so that it is linked once.

#[path = "../support/mod.rs"]
mod support;

mod auto;
mod bad_input;
mod bodies;
mod boundaries;
mod cafe;
mod camera;
mod capture;
mod check;
mod classic;
mod commands;
mod course;
mod crowd;
mod drivers;
mod edges;
mod input;
mod library;
mod map_format;
mod mesh_formats;
mod movers;
mod panel;
mod player;
mod properties;
mod reach;
mod saved;
mod scans;
mod settling;
mod shared_levels;
mod sharing;
mod streaming;
mod window;

/// Asserts that a number is within a tolerance of another.
#[macro_export]
macro_rules! assert_near {
    ($actual:expr, $expected:expr, $tolerance:expr $(, $($note:tt)+)?) => {{
        let (actual, expected): (f64, f64) = ($actual, $expected);
        let note = [String::new() $(, format!($($note)+))?].concat();
        assert!((actual - expected).abs() <= $tolerance, "{} is {actual}, not {expected} {note}", stringify!($actual));
    }};
}
