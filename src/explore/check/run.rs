//! The steps of a check, in order: the findings that need no search, the choice of the goal, the
//! search of the whole level, the proof that it can be finished, and then the other findings.

use std::sync::{Arc, OnceLock};

use super::bot::{Detail, MachineRoles, Place, Posture};
use super::findings::escape::EscapeTest;
use super::findings::playthrough::Playthrough;
use super::findings::quick::quick_check;
use super::findings::report::{BlockerKind, Floorplan, Report, Verdict};
use super::findings::{exits, landmarks, locks, story, traps, unreached};
use super::search::{
    Cancelled, Host, Needs, Outcome, Pruning, Query, Replay, Search, Searcher, ways_to,
};
use crate::games::machine::{Category, Kind, Pickup};
use crate::options::Options;
use crate::play::{Game, Scene};
use crate::settings::{KRUG_W, Settings};

/// In ticks: a search that finds an exit sooner will soon have a short way there too, so its first way
/// is not previewed.
const WORTH_A_ROUGH_PROOF: u64 = 200_000;
/// In cells: a measured opening may be this much out.
const ROUNDING: f64 = 0.01;
/// The searches of the whole level: what each is called, and its most work in ticks. The exact one is
/// fine too if the fine one has got further than the coarse ones.
const PASSES: [(&str, Detail, Pruning, u64); 4] = [
    ("playing", Detail::Coarse, Pruning::Guided, 40_000_000),
    ("playing again, with detours", Detail::Coarse, Pruning::Greedy, 20_000_000),
    ("playing again, more closely", Detail::Fine, Pruning::Greedy, 20_000_000),
    ("playing again, in every order", Detail::Coarse, Pruning::Exact, 10_000_000),
];

pub struct CheckRequest {
    pub scene: Arc<Scene>,
    /// A new game, with the body to check for.
    pub first: Game,
    /// Only the start that these ask for is used.
    pub options: Options,
    pub errand: Errand,
}

/// What a check is told, besides the level and the body.
#[derive(Clone, Default)]
pub struct Errand {
    /// The entity of the only exit that counts. With none, every exit counts that does not lead back.
    pub exit: Option<usize>,
    /// The way to the exit at the last save or at another skill. If that route still works, the preview
    /// shows it at once.
    pub last_proof: Option<Replay>,
}

/// The report before the findings that need a search. It is previewed whenever it grows.
struct Draft<'a> {
    /// The findings that need no search. They are worked out beside the search.
    quick: &'a (dyn Fn() -> &'a Report + Sync),
    preview: &'a (dyn Fn(Report) + Sync),
    goal: Option<usize>,
    /// The machine numbers of the exits that lead back.
    back: Vec<usize>,
    /// The best way to the exit so far.
    proof: Option<(Replay, Playthrough)>,
    /// See `Report::is_rough`.
    is_rough: bool,
}

impl Draft<'_> {
    /// Plays a route, and returns whether it is a proof. The shortest proof is kept, and previewed. This
    /// may be called at any time, and more than once.
    fn offer(&mut self, searcher: &mut Searcher, way: Replay) -> Result<bool, Cancelled> {
        let Some(played) = Playthrough::of(searcher, &way.route)? else { return Ok(false) };
        if self.proof.as_ref().is_none_or(|best| played.trail.len() < best.1.trail.len()) {
            self.proof = Some((way, played));
            (self.preview)(self.report(searcher));
        }
        Ok(true)
    }

    fn report(&self, searcher: &Searcher) -> Report {
        let machines = &searcher.stage.level.machines;
        let mut report = Report { goal: self.goal, ..(self.quick)().clone() };
        for exit in &mut report.exits {
            exit.back = Some(self.back.iter().any(|&it| machines[it].entity == exit.entity));
        }
        let has_goal = report.exits.len() > searcher.roles.shunned_exits.len();
        report.verdict = if has_goal { Verdict::NoWayFound } else { Verdict::NoExit };
        if let Some((way, played)) = &self.proof {
            report.verdict = Verdict::Finished;
            report.proof = Some((way.clone(), machines[played.exit].entity));
            report.notes.extend(report.findings.extract_if(.., |finding| finding.may_be_harmless));
            report.is_rough = self.is_rough;
            if !self.is_rough {
                story::tell(searcher, played, &mut report);
            }
        }
        report
    }
}

/// Checks a level on the current rayon pool. `preview` is given the report as it grows.
pub fn check(
    request: CheckRequest,
    host: impl Host + Clone + 'static,
    preview: impl Fn(Report) + Sync,
) -> Result<Report, Cancelled> {
    let (stage, once) = (request.scene.stage.clone(), OnceLock::new());
    let quick = || {
        once.get_or_init(|| {
            let report = quick_check(&stage.level, &[]);
            let mut first = report.clone();
            first.findings.retain(|finding| !finding.may_be_harmless);
            preview(first);
            report
        })
    };
    let goal = request.errand.exit;
    let draft = Draft {
        quick: &quick,
        preview: &preview,
        goal,
        back: Vec::new(),
        proof: None,
        is_rough: false,
    };
    rayon::join(quick, || play(request, host, draft)).1
}

/// The steps that need a search.
fn play(
    request: CheckRequest,
    host: impl Host + Clone + 'static,
    mut draft: Draft,
) -> Result<Report, Cancelled> {
    let CheckRequest { scene, first, options, errand } = request;
    let (stage, mut roles) = (scene.stage.clone(), MachineRoles::new(&scene));
    let (level, is_played) = (&stage.level, first.is_played());
    // This search has a searcher of its own, since what it caches takes every exit for a goal.
    let mut scout = Searcher::new(
        scene.clone(),
        &stage,
        &roles,
        first.clone(),
        &options,
        Box::new(host.clone()),
    )?;
    draft.back = exits::back_exits(&mut scout)?;
    let scouting = scout.workers.work;
    drop(scout);
    let is_goal = |exit: &usize| match errand.exit {
        Some(entity) => level.machines[*exit].entity == entity,
        None => !draft.back.contains(exit),
    };
    let (goals, shunned): (Vec<_>, _) = exits::exits_of(level).partition(is_goal);
    roles.shunned_exits = shunned;
    let idle = unreached::idle_exits(level, &goals);
    let is_wanted = |&number: &usize| match level.machines[number].kind {
        Kind::Item(item) => is_played && matches!(item.pickup, Pickup::Key(_)),
        _ => goals.contains(&number) && !idle.contains(&number),
    };
    let wanted = Vec::from_iter((0..level.machines.len()).filter(is_wanted));
    let searcher = &mut Searcher::new(scene, &stage, &roles, first, &options, Box::new(host))?;
    if let Some(old) = errand.last_proof {
        draft.offer(searcher, old)?;
    }
    let search = explore(searcher, &wanted, &mut draft)?;
    prove(searcher, &search, &mut draft)?;
    let mut report = draft.report(searcher);
    let starts = landmarks::starts(searcher, &search)?;
    let [exits, items, secrets, listed_starts] =
        landmarks::list(level, |thing| match thing.category {
            Category::Start => starts.iter().any(|start| start.0 == thing.entity),
            _ => thing.machine.is_some_and(|it| search.reached[it] || draft.back.contains(&it)),
        });
    [report.items, report.secrets, report.starts] = [items, secrets, listed_starts];
    report.exits.iter_mut().zip(exits).for_each(|(exit, listed)| exit.reached = listed.reached);
    report.floorplan = floorplan_of(&search);
    report.complete &= searcher.is_complete;
    if report.proof.is_some() {
        (draft.preview)(report.clone());
    }
    report.findings.extend(landmarks::cramped_starts(searcher, &search)?);
    unreached::report_unreached(searcher, &search, &wanted, &idle, &mut report)?;
    report.wanted_krug_w = wanted_krug_w(&report, searcher.first.settings(), &options);
    if report.wanted_krug_w.is_some() {
        return Ok(Report { ticks: scouting + searcher.workers.work, ..report });
    }
    (draft.preview)(report.clone());
    report.findings.extend(traps::ways_out(searcher, &search)?);
    let starts = Vec::from_iter(starts.iter().map(|start| start.1));
    let mut escape = EscapeTest::new(searcher, &search);
    traps::report_traps(searcher, &mut escape, &starts, &mut report)?;
    locks::report_soft_locks(searcher, &escape, &mut report)?;
    report.complete &= searcher.is_complete;
    report.ticks = scouting + searcher.workers.work;
    Ok(report)
}

/// The layers round each wall by up to a cell, so they may shut an opening that a game's box just fits
/// through. If the report blames such an opening, this is the KRUG_W whose cells are small enough.
fn wanted_krug_w(report: &Report, settings: &Settings, options: &Options) -> Option<u32> {
    settings.game().filter(|_| options.krug_w.is_none() && options.cell.is_none())?;
    let blockers = report.findings.iter().chain(&report.notes).flat_map(|it| &it.blocker);
    let openings = blockers.filter(|blocker| blocker.kind == BlockerKind::Narrow);
    let to_spare = openings.filter_map(|it| Some(it.size? - it.limit?));
    let cells = to_spare.map(|spare| (settings.width() / spare - ROUNDING).ceil());
    let helps = f64::from(settings.krug_w + 1)..=f64::from(*KRUG_W.end());
    cells.filter(|cells| helps.contains(cells)).map(|cells| cells as u32).max()
}

fn floorplan_of(search: &Search) -> Floorplan {
    let vertices =
        search.graph.vertices.iter().filter(|vertex| !vertex.place.posture.is_airborne());
    Floorplan {
        places: vertices.map(|vertex| vertex.feet).collect(),
        side: Place::size(Posture::Standing, &search.abilities).x,
    }
}

/// Searches the whole level by each of `PASSES`, for as long as one of the `wanted` exits and keys is
/// missed. Returns the search that got furthest, with the machines that any of them reached.
fn explore<'a>(
    searcher: &mut Searcher<'a>,
    wanted: &'a [usize],
    draft: &mut Draft,
) -> Result<Search<'a>, Cancelled> {
    let level = &searcher.stage.level;
    let is_missed = |search: &Search, machine: usize| {
        !search.reached[machine] && !unreached::is_spare_key(level, search, machine)
    };
    let missed = |search: &Search| {
        (
            search.exits.is_empty(),
            wanted.iter().filter(|&&machine| is_missed(search, machine)).count(),
        )
    };
    let mut pass = |searcher: &mut Searcher<'a>, (doing, detail, pruning, limit)| {
        searcher.workers.doing = doing;
        let query = Query { wanted, pruning, limit, ..Query::default() };
        searcher.explore(detail, query, |searcher, way| {
            if draft.proof.is_none() && searcher.workers.work > WORTH_A_ROUGH_PROOF {
                draft.is_rough = true;
                draft.offer(searcher, way)?;
            }
            Ok(())
        })
    };
    let mut best = pass(searcher, PASSES[0])?;
    let (mut is_complete, mut exact_detail) = (!best.is_cut_short, Detail::Coarse);
    for &(doing, detail, pruning, limit) in &PASSES[1..] {
        if missed(&best).1 == 0 || !is_complete {
            break;
        }
        let detail = if pruning == Pruning::Exact { exact_detail } else { detail };
        let mut other = pass(searcher, (doing, detail, pruning, limit))?;
        is_complete = !other.is_cut_short;
        let got_further = other.changed_at.keys().any(|it| !best.changed_at.contains_key(it));
        if got_further && detail == Detail::Fine {
            exact_detail = Detail::Fine;
        }
        if missed(&other) < missed(&best) || (got_further && missed(&other) == missed(&best)) {
            std::mem::swap(&mut best, &mut other);
        }
        best.reached.iter_mut().zip(other.reached).for_each(|(own, other)| *own |= other);
    }
    searcher.is_complete &= is_complete;
    Ok(best)
}

/// Offers the draft a short route to the nearest exit that the search has reached.
fn prove(searcher: &mut Searcher, search: &Search, draft: &mut Draft) -> Result<(), Cancelled> {
    draft.is_rough = false;
    searcher.workers.doing = "shortening the way to the exit";
    let Some((exit, node)) = Needs::new(searcher, search).nearest_exit() else { return Ok(()) };
    for (way, _) in ways_to(searcher, search, node, Some(exit), Query::until(&Outcome::is_exit))? {
        if draft.offer(searcher, way)? {
            break;
        }
    }
    Ok(())
}
