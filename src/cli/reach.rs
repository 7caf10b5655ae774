//! `zwalk reach`.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::DVec3;
use serde_json::{Value, json};

use super::args::ReachArgs;
use super::folder::OutFolder;
use super::headless;
use super::headless::{HeadlessCapture, warn};
use crate::app::output::{encode, note, print};
use crate::error::Failure;
use crate::explore::{Barrier, Comparison, Reach, Way, square_metres};
use crate::level::Level;
use crate::level::units::{FileUnits, in_metres, rounded};
use crate::options::Options;
use crate::render::storey::{RobotMap, Sheet};
use crate::settings::{Mode, Settings};
use crate::stream::Streamer;
use crate::text::capitalised;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const LEFT_OUT: &str = "jumps and swimming are left out; `zwalk check` tries them";
/// In square metres: a body that reaches less is stuck.
const LEAST_AREA: f64 = 0.01;
const FILES: [&str; 5] =
    ["storey-#.png", "storey-#.svg", "storey-#.pgm", "storey-#.yaml", "way.route"];

struct Findings {
    reach: Reach<Streamer>,
    comparison: Option<Comparison>,
    /// The point of `--to`, and the way there if there is one.
    way: Option<(DVec3, Option<Way>)>,
}

pub fn run(options: &Options, args: &ReachArgs) -> Result<(), Failure> {
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let world = headless::enter(options, tiles)?;
    let (mut reach, stage, start) = (world.reach()?, world.stage.clone(), world.game.start);
    let wants_barriers = args.barriers || world.settings().is_wheeled();
    let mut search = wants_barriers.then(|| world.barrier_search()).transpose()?;
    drop(world);
    let deadline = || Some(Instant::now() + PROGRESS_INTERVAL);
    while !reach.work(deadline())? {
        note(format_args!("{:.0} m² so far", reach.area()));
    }
    // The search for barriers adds floor to the flood, which would only slow the search for a way.
    let way = args.to.map(|to| reach.way_to(to).map(|way| (to, way))).transpose()?;
    while let Some(search) = &mut search
        && !search.work(&mut reach, deadline())?
    {
        note(format_args!(
            "{:.0} m² are reached; looking for barriers: {:.0}%",
            reach.area(),
            100.0 * search.progress()
        ));
    }
    let comparison = search.map(|search| search.finish(&reach)());
    let mut findings = Findings { reach, comparison, way };
    warn(options, &findings.warnings());
    if let Some(folder) = &args.out {
        let pinned =
            Options { mode: Some(Mode::Solid), ..stage.level.with_choices(options, start) };
        findings.write(folder, args.nav2, &stage.level, &pinned)?;
    }
    match args.json {
        true => print(format!("{:#}", findings.json())),
        false => findings.lines(&stage.level).into_iter().try_for_each(print),
    }
}

impl Findings {
    fn barriers(&self) -> &[Barrier] {
        self.comparison.as_ref().map_or(&[], |comparison| &comparison.barriers)
    }

    fn found_way(&self) -> Option<&Way> {
        self.way.as_ref()?.1.as_ref()
    }

    fn is_complete(&self) -> bool {
        !self.reach.stopped_short && !self.comparison.as_ref().is_some_and(|it| it.stopped_short)
    }

    fn warnings(&self) -> Vec<String> {
        let short = "the flood stopped short at the memory budget, so more may be reachable; raise --layer-memory or --cell";
        let skips = "the route could not walk all of the way, and has an `at` line for each part that it skips";
        let has_skips = self.found_way().is_some_and(|way| way.skips > 0);
        let stuck = "the body cannot move from the start: no floor near it has room for the body and is level enough; try another --spawn";
        [(!self.is_complete(), short), (has_skips, skips), (self.reach.area() < LEAST_AREA, stuck)]
            .into_iter()
            .filter(|it| it.0)
            .map(|it| it.1.into())
            .collect()
    }

    fn json(&self) -> Value {
        let reach = &self.reach;
        let mut report = json!({
            "area_m2": reach.area(),
            "one_way_m2": reach.one_way_area(),
            "falls": Vec::from_iter(reach.falls().iter().map(|fall| fall.to_array())),
            "storeys": reach.storeys(),
            "complete": self.is_complete(),
            "note": LEFT_OUT,
        });
        if let Some(comparison) = &self.comparison {
            let barrier = |it: &Barrier| {
                json!({
                    "kind": it.kind, "pos": it.pos.to_array().map(tidy), "size": tidy(it.size), "limit": it.limit,
                    "behind_m2": tidy(it.behind), "first": it.is_first, "sure": it.is_sure,
                })
            };
            report["person_m2"] = comparison.person_area.into();
            report["barriers"] = comparison.barriers.iter().map(barrier).collect();
        }
        if let Some((_, way)) = &self.way {
            let narrowest = way.as_ref().and_then(|way| way.narrowest);
            report["way"] = json!({
                "reached": way.is_some(),
                "length_m": way.as_ref().map(|way| tidy(way.length)),
                "narrowest_m": narrowest.map(|it| tidy(it.width)),
                "narrowest_pos": narrowest.map(|it| it.middle.to_array().map(tidy)),
            });
        }
        report
    }

    fn lines(&self, level: &Level) -> Vec<String> {
        let (reach, units) = (&self.reach, FileUnits::of(level));
        let storeys = Vec::from_iter(
            reach.storeys().iter().map(|it| format!("{:.2}", (it * 100.0).round() / 100.0 + 0.0)),
        );
        let area = match &self.comparison {
            Some(it) => {
                let [own, person] = [reach.area(), it.person_area].map(square_metres);
                format!("reaches {own} m² of the {person} that a person does")
            }
            None => format!("{:.1} m² of floor can be reached", reach.area()),
        };
        let storeys =
            (!storeys.is_empty()).then(|| format!(", on storeys at {} m", storeys.join(", ")));
        let mut lines = vec![area + &storeys.unwrap_or_default()];
        lines.extend(self.comparison.as_ref().map(|it| format!("barriers: {}", it.barriers.len())));
        for (number, barrier) in (1..).zip(self.barriers()) {
            lines.push(format!("{number:>4}. {}", barrier.describe(Some(in_metres(barrier.pos)))));
        }
        lines.extend(self.one_way_in_words());
        lines.extend(self.way_in_words(in_metres));
        if !units.are_metres() && !self.barriers().is_empty() {
            lines.push("places are in metres with Y up, as --spawn and --to take them; the plans have the file's own".into());
        }
        let centres =
            "an area is where the body's centre can be, so a wider body has less of each room";
        lines.extend(self.comparison.as_ref().map(|_| centres.into()));
        let falls = reach.falls();
        lines.push(format!("ways out of the level: {}", falls.len()));
        lines.extend(falls.iter().map(|DVec3 { x, y, z }| format!("  {x:.2},{y:.2},{z:.2}")));
        // A body that cannot jump loses nothing by that.
        lines.extend((!reach.settings().is_wheeled()).then(|| LEFT_OUT.into()));
        lines
    }

    fn one_way_in_words(&self) -> Option<String> {
        let area = square_metres(self.reach.one_way_area());
        (area != "0").then(|| format!("from {area} m² there is no way back to the start"))
    }

    fn way_in_words(&self, place: impl Fn(DVec3) -> String) -> Option<String> {
        let (to, way) = self.way.as_ref()?;
        let Some(way) = way else { return Some(format!("there is no way to ({})", place(*to))) };
        let narrowest = way.narrowest.map_or(String::new(), |it| {
            format!(
                ", and {} cm wide at its narrowest, at ({})",
                rounded(100.0 * it.width, 1),
                place(it.middle)
            )
        });
        Some(format!("the way to ({}) is {:.1} m long{narrowest}", place(*to), way.length))
    }

    /// The lines at the head of each plan.
    fn summary(&self, level: &Level) -> Vec<String> {
        let body @ &Settings { height, step, drop, slope, .. } = self.reach.settings();
        let [width, height, step] = [body.width(), height, step].map(|it| rounded(100.0 * it, 1));
        let drops = if drop.is_finite() {
            format!("drops of {} cm", rounded(100.0 * drop, 1))
        } else {
            "any drop".into()
        };
        let beside = self
            .comparison
            .as_ref()
            .map(|it| format!(", of the {} that a person does", square_metres(it.person_area)));
        let reached = format!(
            "On all storeys it reaches {} m²{}.",
            square_metres(self.reach.area()),
            beside.unwrap_or_default()
        );
        let sentence = |words: String| capitalised(&words) + ".";
        let others = self
            .one_way_in_words()
            .into_iter()
            .chain(self.way_in_words(|at| FileUnits::of(level).place(at)));
        let slope = rounded(slope, 1);
        let body = format!(
            "The body is {width} cm wide and {height} cm high. It takes steps of {step} cm, {drops} and slopes of {slope}°."
        );
        [body, reached].into_iter().chain(others.map(sentence)).collect()
    }

    /// `pinned` has the options with which a route plays in this level.
    fn write(
        &mut self,
        folder: &Path,
        for_nav2: bool,
        level: &Level,
        pinned: &Options,
    ) -> Result<(), Failure> {
        let (mut out, summary) =
            (OutFolder::prepare(folder, &FILES, &level.files)?, self.summary(level));
        let Self { reach, comparison, way } = self;
        let (barriers, start) =
            (comparison.as_ref().map_or(&[][..], |it| &it.barriers), reach.start());
        let (falls, way) = (reach.fall_edges().to_vec(), way.as_ref().and_then(|it| it.1.as_ref()));
        let trails = way.map_or(&[][..], |way| &way.trails);
        let mut plans = reach
            .plan_storeys(comparison.as_ref())
            .into_iter()
            .map(|it| reach.plan(it, comparison.as_ref()));
        let (mut next, mut number) = (plans.next(), 0);
        while let Some(plan) = next.take().transpose()? {
            let sheet = Sheet {
                plan: &plan,
                level,
                summary: &summary,
                start,
                barriers,
                falls: &falls,
                trails,
            };
            // Each storey is drawn while the next one's plan is made.
            let mut files = Ok(Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| files = files_of(&sheet, &format!("storey-{number:02}"), for_nav2));
                next = plans.next();
            });
            files?.into_iter().try_for_each(|(name, contents)| out.write(&name, contents))?;
            note(format_args!("wrote storey {number}, at {} m", rounded(plan.storey.height, 2)));
            number += 1;
        }
        way.map_or(Ok(()), |way| out.write("way.route", way.route.headed(pinned).to_string()))?;
        out.finish()
    }
}

/// The names and contents of one storey's files.
fn files_of(sheet: &Sheet, name: &str, for_nav2: bool) -> Result<Vec<(String, Vec<u8>)>, Failure> {
    let [png, svg, pgm, yaml] = ["png", "svg", "pgm", "yaml"].map(|kind| format!("{name}.{kind}"));
    let (picture, drawing) =
        rayon::join(|| encode(Path::new(&png), &sheet.picture()), || sheet.svg());
    let mut files = vec![(png, picture?), (svg, drawing.into_bytes())];
    if for_nav2 {
        let map = RobotMap::of(sheet.plan, sheet.level);
        files.extend([(yaml, map.description(&pgm).into_bytes()), (pgm, map.image)]);
    }
    Ok(files)
}

/// A measurement without the digits that are only rounding. Adding zero turns -0 into 0.
fn tidy(value: f64) -> f64 {
    (value * 1e5).round() / 1e5 + 0.0
}
