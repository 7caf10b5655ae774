//! The order of a check: the search, the proof, and then the findings.

use std::sync::Arc;

use glam::DVec3;

use super::flying::{Care, End, Gauge, Place, Stance};
use super::report::{Floorplan, Report, Verdict};
use super::rig::{Abandoned, Host, Rig};
use super::roster::Roster;
use super::search::{Atlas, Finish, Outcome, Quest, Search, Showing};
use super::{inspection, landmarks};
use crate::games::machine::{Gift, Kind};
use crate::geometry::Bounds;
use crate::play::route::{Cue, Route};
use crate::play::{Event, Game, Scene, Stage, Workspace};

/// The most work of the first search and of the thorough one, in ticks.
const BRISK_LIMIT: u64 = 25_000_000;
const THOROUGH_LIMIT: u64 = 20_000_000;
/// A body's sides are this many cells inside all that it touches, and inside itself by one.
const INSET_CELLS: f64 = 3.0;

pub struct Examiner<'a> {
    pub stage: &'a Stage,
    pub roster: &'a Roster,
    pub rig: Rig,
    /// The game as the level begins.
    pub first: Game,
    /// False once something has stopped at a limit.
    pub is_complete: bool,
    /// By `Care`.
    atlases: [Atlas; 2],
}

/// Checks the level of `scene` for the body of `first`, on the current rayon pool.
pub fn check(
    scene: Arc<Scene>,
    mut first: Game,
    spawn: Option<DVec3>,
    host: Box<dyn Host>,
) -> Result<Report, Abandoned> {
    let (stage, roster) = (scene.stage.clone(), Roster::new(&scene));
    let atlases =
        [Care::Brisk, Care::Thorough].map(|care| Atlas::new(Gauge::new(first.settings(), care)));
    let (mut work, mut rig) = (Workspace::new(&scene), Rig::new(scene, &first, host));
    first.choose_start(&mut rig, &mut work, spawn)?;
    let mut examiner =
        Examiner { stage: &stage, roster: &roster, rig, first, is_complete: true, atlases };
    let machines = &stage.level.machines;
    let is_exit = |&number: &usize| matches!(machines[number].kind, Kind::Exit { .. });
    let is_key = |&number: &usize| matches!(machines[number].kind, Kind::Item(item) if matches!(item.gift, Gift::Key(_)));
    let is_played = examiner.first.is_played();
    let wanted = Vec::from_iter(
        (0..machines.len()).filter(|number| is_exit(number) || (is_played && is_key(number))),
    );

    let (search, sealing) =
        rayon::join(|| examiner.explore(&wanted), || inspection::leak(&stage.level));
    let search = search?;
    let proof = examiner.prove(&search)?;
    let (leak_finding, leak) = sealing.finding.unzip();
    let mut findings = Vec::from_iter(leak_finding);
    findings.extend(examiner.cramped_starts(&search)?);
    findings.extend(inspection::wiring(&stage.level));
    findings.extend(examiner.unreached(&search, &wanted)?);
    findings.extend(examiner.ways_out(&search)?);
    let starts = examiner.starts(&search)?;
    findings.extend(examiner.traps(&search, proof.is_some(), &starts)?);
    let [exits, items, secrets, starts] = landmarks::list(&examiner, &search, &starts);
    Ok(Report {
        verdict: match &proof {
            Some(_) => Verdict::Finished,
            None if exits.is_empty() => Verdict::NoExit,
            None => Verdict::NoWayFound,
        },
        complete: examiner.is_complete && sealing.is_decided,
        exits,
        items,
        secrets,
        starts,
        findings,
        ticks: examiner.rig.work,
        proof,
        leak: leak.unwrap_or_default(),
        floorplan: floorplan_of(&search),
    })
}

fn floorplan_of(search: &Search) -> Floorplan {
    let sites = search.chart.sites.iter().filter(|site| !site.place.stance.is_airborne());
    Floorplan {
        places: sites.map(|site| site.feet).collect(),
        side: Place::size(Stance::Standing, &search.gauge).x,
    }
}

impl<'a> Examiner<'a> {
    pub fn search<'b>(
        &mut self,
        care: Care,
        first: Game,
        quest: Quest<'b>,
    ) -> Result<(Search<'b>, Finish), Abandoned>
    where
        'a: 'b,
    {
        Search::run(&mut self.rig, self.roster, &mut self.atlases[care as usize], first, quest)
    }

    /// The space of a body at `feet`, without the walls and doors that it only leans on.
    pub fn inner_box(&self, feet: DVec3) -> Bounds {
        let inset = INSET_CELLS * self.first.settings().cell;
        self.first.touch_box(feet).grown(DVec3::new(-inset, 0.0, -inset))
    }

    pub fn gauge(&self, care: Care) -> Gauge {
        self.atlases[care as usize].gauge
    }

    /// Searches the whole level, and again more closely if an exit or a key has been missed.
    fn explore<'b>(&mut self, wanted: &'b [usize]) -> Result<Search<'b>, Abandoned>
    where
        'a: 'b,
    {
        let missed =
            |search: &Search| wanted.iter().filter(|&&machine| !search.sighted[machine]).count();
        self.rig.doing = "playing";
        let quest = Quest { wanted, limit: BRISK_LIMIT, ..Quest::default() };
        let (brisk, finish) = self.search(Care::Brisk, self.first.clone(), quest)?;
        self.is_complete = finish == Finish::Exhausted;
        if missed(&brisk) == 0 || !self.is_complete {
            return Ok(brisk);
        }
        self.rig.doing = "playing again, more closely";
        let quest = Quest { limit: THOROUGH_LIMIT, ..quest };
        let (thorough, finish) = self.search(Care::Thorough, self.first.clone(), quest)?;
        self.is_complete = finish == Finish::Exhausted;
        let merit = |search: &Search| (search.exits.is_empty(), missed(search));
        let (mut better, other) =
            if merit(&thorough) < merit(&brisk) { (thorough, brisk) } else { (brisk, thorough) };
        better.sighted.iter_mut().zip(other.sighted).for_each(|(own, other)| *own |= other);
        Ok(better)
    }

    /// A short route to an exit, if its text takes a new game there; and that exit's entity.
    fn prove(&mut self, search: &Search) -> Result<Option<(Showing, usize)>, Abandoned> {
        self.rig.doing = "shortening the way to the exit";
        let ends = Vec::from_iter(search.exits.iter().map(|(&exit, &node)| (node, Some(exit))));
        let is_exit = |outcome: &Outcome| matches!(outcome.end, End::Exit(_));
        for (showing, _) in self.ways_to(search, &ends, &is_exit)? {
            if let Some(exit) = self.replay(&showing.route)? {
                return Ok(Some((showing, self.stage.level.machines[exit].entity)));
            }
        }
        Ok(None)
    }

    /// The exit that a route ends at, with no death or fall on the way.
    fn replay(&mut self, route: &Route) -> Result<Option<usize>, Abandoned> {
        let (mut game, Ok(read)) = (self.first.clone(), Route::parse(&route.to_string())) else {
            return Ok(None);
        };
        for cue in read.cues() {
            let is_fair = self.rig.with_bench(|scene, bench| match cue {
                Cue::Walk(wish) => game.tick(scene, &mut bench.work, wish).map(|()| true),
                Cue::Fire { entity, .. } => Ok(game.fire(scene, entity).is_ok()),
                Cue::Put(_) | Cue::Say(_) => Ok(false),
            })?;
            if !is_fair || matches!(game.event(), Some(Event::Death | Event::Respawn)) {
                return Ok(None);
            }
        }
        Ok(game.exit)
    }
}
