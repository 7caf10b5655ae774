//! `zwalk reach`.

use std::path::Path;
use std::time::{Duration, Instant};

use super::folder::OutFolder;
use super::headless;
use super::headless::{HeadlessCapture, warn};
use crate::app::output::{note, print};
use crate::error::Failure;
use crate::options::Options;
use crate::render::pictures;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const LEFT_OUT: &str = "jumps and swimming are left out; `zwalk check` tries them";

pub fn run(options: &Options, as_json: bool, folder: Option<&Path>) -> Result<(), Failure> {
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let world = headless::enter(options, tiles)?;
    let (mut reach, stage) = (world.reach()?, world.stage.clone());
    drop(world);
    while !reach.work(Some(Instant::now() + PROGRESS_INTERVAL))? {
        note(format_args!("{:.0} m² so far", reach.area()));
    }
    if reach.stopped_short {
        warn(options, [&"the flood stopped short at the memory budget, so more may be reachable; raise --layer-memory or --cell".into()]);
    }
    if let Some(folder) = folder {
        let mut out = OutFolder::prepare(folder, &["storey-#.png"], &stage.level.files)?;
        for (number, (height, picture)) in pictures::storeys(&mut reach)?.iter().enumerate() {
            out.picture(&format!("storey-{number:02}.png"), picture)?;
            note(format_args!("wrote storey {number}, at {height:.2} m"));
        }
        out.finish()?;
    }
    let (area, storeys, falls) = (
        reach.area(),
        reach.storeys(),
        Vec::from_iter(reach.falls().iter().map(|fall| fall.to_array())),
    );
    if as_json {
        let report = serde_json::json!({ "area_m2": area, "falls": falls, "storeys": storeys, "complete": !reach.stopped_short, "note": LEFT_OUT });
        return print(format!("{report:#}"));
    }
    let storeys: Vec<_> = storeys.iter().map(|height| format!("{height:.2}")).collect();
    print(format!("{area:.1} m² of floor can be reached, on storeys at {} m", storeys.join(", ")))?;
    print(format!("ways out of the level: {}", falls.len()))?;
    falls.iter().try_for_each(|[x, y, z]| print(format!("  {x:.2},{y:.2},{z:.2}")))?;
    print(LEFT_OUT)
}
