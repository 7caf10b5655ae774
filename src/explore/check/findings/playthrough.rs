//! Plays a route on a new game, and notes what happens to each machine on the way.

use glam::DVec3;

use crate::explore::check::search::{Cancelled, Searcher};
use crate::games::machine::{Kind, Role};
use crate::geometry::Bounds;
use crate::play::route::{Cue, Route};
use crate::play::{Event, Game};

/// A route that has been played to an exit. Times are indices into `trail`.
pub struct Playthrough {
    /// The exit's machine number.
    pub exit: usize,
    /// The feet before the first cue and after each.
    pub trail: Vec<DVec3>,
    /// For each machine, when it was first fired, moved or taken.
    pub acted_at: Vec<Option<usize>>,
    /// For each machine, when the body first went through it or was carried by it.
    pub passed_at: Vec<Option<usize>>,
}

impl Playthrough {
    /// `None` unless the route's text, read back, ends at a goal with no death or fall on the way.
    pub fn of(searcher: &mut Searcher, route: &Route) -> Result<Option<Self>, Cancelled> {
        let Ok(read) = Route::parse(&route.to_string()) else { return Ok(None) };
        let (mut game, count) = (searcher.first.clone(), searcher.stage.level.machines.len());
        let (mut acted_at, mut passed_at) = (vec![None; count], vec![None; count]);
        let (mut trail, mut before) = (vec![game.feet()], game.clone());
        let matters = Vec::from_iter((0..count).filter(|&it| searcher.stage.matters()[it]));
        for cue in read.cues() {
            before.clone_from(&game);
            let is_fair = searcher.workers.with_worker(|scene, worker| match cue {
                Cue::Walk(wish) => game.tick(scene, &mut worker.work, wish).map(|()| true),
                Cue::Fire { entity, .. } => Ok(game.fire(scene, entity).is_ok()),
                Cue::Put(_) | Cue::Say(_) => Ok(false),
            })?;
            if !is_fair || matches!(game.event(), Some(Event::Death | Event::Respawn)) {
                return Ok(None);
            }
            let (now, machinery) = (trail.len(), &game.machinery);
            trail.push(game.feet());
            for &number in &matters {
                if passed_at[number].is_none() && passes(searcher, number, &before, &game) {
                    passed_at[number] = Some(now);
                }
                let is_here = [&before, &game].map(|it| it.machinery.is_here(number));
                let has_acted = match searcher.stage.level.machines[number].kind {
                    // An item that vanishes far from the body has been removed, and not taken.
                    Kind::Item(_) => {
                        let reach = searcher.stage.reaches[number];
                        is_here == [true, false] && reach.touches(around(&before))
                    }
                    _ => {
                        machinery.has_acted(number)
                            || is_here[0] != is_here[1]
                            || passed_at[number].is_some()
                    }
                };
                acted_at[number] = acted_at[number].or(has_acted.then_some(now));
            }
            if let Some(exit) = game.exit {
                let is_goal = !searcher.roles.shunned_exits.contains(&exit);
                return Ok(is_goal.then_some(Self { exit, trail, acted_at, passed_at }));
            }
        }
        Ok(None)
    }
}

/// All that the body can touch in its next tick.
fn around(game: &Game) -> Bounds {
    game.touch_box(game.feet()).grown(DVec3::splat(game.settings().width() / 2.0))
}

/// Whether the body owes its last tick to a machine: it is where the machine barred the way as the
/// level began, stands on it where there was no floor, or has been thrown or teleported by it.
fn passes(searcher: &Searcher, number: usize, before: &Game, game: &Game) -> bool {
    let (level, settings) = (&searcher.stage.level, game.settings());
    let (reach, machinery) = (searcher.stage.reaches[number], &game.machinery);
    if !reach.touches(around(before)) {
        return false;
    }
    let inner = searcher.inner_box(game.feet());
    let head = game.feet().y + game.walker.height();
    let body = Bounds::new(inner.min + DVec3::Y * settings.step, inner.max.with_y(head));
    match &level.machines[number].kind {
        Kind::Mover(mover) => {
            let at_first = searcher.first.machinery.box_of(level, number);
            let has_changed = machinery.box_of(level, number) != at_first;
            let is_ridden = game.motion().support == Some(mover.model) && game.motion().grounded;
            let barred = matches!(mover.role, Role::Door { .. } | Role::Wall { .. })
                && at_first.is_some_and(|shut| shut.touches(body));
            (has_changed || machinery.has_acted(number) && barred) && (is_ridden || barred)
        }
        Kind::Teleporter { .. } => game.event() == Some(Event::Teleport),
        Kind::JumpPad { .. } => {
            before.machinery.is_here(number) && reach.touches(game.touch_box(game.feet()))
        }
        Kind::Hurt { .. } => {
            searcher.first.machinery.is_here(number)
                && !machinery.is_here(number)
                && reach.touches(body)
        }
        _ => false,
    }
}
