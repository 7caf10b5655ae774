//! `zwalk reach`.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Studio;
use crate::app::{Failure, Options};
use crate::render::pictures;
use crate::world::reach::Reach;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

pub fn run(options: &Options, as_json: bool, folder: Option<&Path>) -> Result<(), Failure> {
    let (mut studio, stack) = Studio::open(options)?;
    let mut reach = Reach::new(&studio.world(options, stack)?, &mut studio.capture)?;
    while !reach.work(&mut studio.capture, Some(Instant::now() + PROGRESS_INTERVAL))? {
        eprintln!("{:.0} m² so far", reach.area());
    }
    if reach.stopped_short {
        super::warn(options, [&"the flood stopped short at the memory budget, so more may be reachable; raise --layer-memory or --cell".into()]);
    }
    if let Some(folder) = folder {
        for (number, (height, picture)) in
            pictures::storeys(&mut reach, &mut studio.capture)?.iter().enumerate()
        {
            super::save_png(options, picture, folder, &format!("storey-{number:02}.png"))?;
            eprintln!("wrote storey {number}, at {height:.2} m");
        }
    }
    let (area, storeys, falls) = (
        reach.area(),
        reach.storeys(),
        Vec::from_iter(reach.falls().iter().map(|fall| fall.to_array())),
    );
    if as_json {
        let report = serde_json::json!({ "area_m2": area, "falls": falls, "storeys": storeys, "complete": !reach.stopped_short });
        return super::print(format!("{report:#}"));
    }
    let storeys: Vec<_> = storeys.iter().map(|height| format!("{height:.2}")).collect();
    super::print(format!(
        "{area:.1} m² of floor can be reached, on storeys at {} m",
        storeys.join(", ")
    ))?;
    super::print(format!("ways out of the level: {}", falls.len()))?;
    falls.iter().try_for_each(|[x, y, z]| super::print(format!("  {x:.2},{y:.2},{z:.2}")))
}
