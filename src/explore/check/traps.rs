//! Places that a body cannot leave, and places where it leaves the level.

use glam::DVec3;

use super::examiner::Examiner;
use super::flying::{Care, End, Place, Stance};
use super::report::{Finding, FindingKind};
use super::rig::Abandoned;
use super::search::{Chart, Finish, NodeId, Outcome, Quest, Search, Showing, Site};
use crate::explore::stretches::{middle_of, stretches};
use crate::formats::Origin;
use crate::level::units::FileUnits;
use crate::play::Game;
use crate::play::route::Cue;
use crate::walk::Wish;

/// The most work for getting out of one place, and for all the traps, in ticks.
const ESCAPE_LIMIT: u64 = 4_000_000;
const TRAPS_LIMIT: u64 = 12_000_000;
/// No more than this many of each kind are reported.
const MOST_FINDINGS: usize = 50;
/// Footholds within about this many body widths are one way out.
const ONE_WAY_OUT: f64 = 2.5;
/// A trap's route ends with the body standing there for so many ticks.
const LINGER: usize = 60;

/// Marks every site that `edges` lead to from `seeds`, unless it is marked already.
fn spread<E: IntoIterator<Item = usize>>(
    marks: &mut [bool],
    seeds: impl IntoIterator<Item = usize>,
    edges: impl Fn(usize) -> E,
) {
    let mut left = Vec::from_iter(seeds);
    while let Some(site) = left.pop() {
        if !std::mem::replace(&mut marks[site], true) {
            left.extend(edges(site));
        }
    }
}

impl Examiner<'_> {
    pub fn ways_out(&mut self, search: &Search) -> Result<Vec<Finding>, Abandoned> {
        self.rig.doing = "showing the ways out";
        let falls = Vec::from_iter(search.falls.values().copied());
        let (side, units) = (ONE_WAY_OUT * search.gauge.width, FileUnits::of(&self.stage.level));
        let stretches = stretches(&Vec::from_iter(falls.iter().map(|fall| fall.1)), side);
        self.is_complete &= stretches.len() <= MOST_FINDINGS;
        let mut findings = Vec::new();
        for stretch in stretches.into_iter().take(MOST_FINDINGS) {
            let (node, foothold) = falls[middle_of(&stretch, |at| falls[at].1)];
            let is_this_fall = |outcome: &Outcome| {
                outcome.end == End::Fell && outcome.feet.distance(foothold) < side
            };
            let showing = self.ways_to(search, &[(node, None)], &is_this_fall)?.swap_remove(0).0;
            let text =
                format!("the body can fall out of the level from ({})", units.place(foothold));
            findings.push(self.finding_on_floor(FindingKind::WayOut, foothold, text, showing));
        }
        Ok(findings)
    }

    /// `starts` has the site of each start that was reached.
    pub fn traps(
        &mut self,
        search: &Search,
        is_finished: bool,
        starts: &[(usize, usize)],
    ) -> Result<Vec<Finding>, Abandoned> {
        self.rig.doing = "looking for traps";
        let (sites, backward) = (&search.chart.sites, search.chart.backward());
        let back = |site: usize| backward[site].iter().map(|&from| from as usize);
        let both_ways =
            |site: usize| back(site).chain(sites[site].onward.iter().map(|edge| edge.to as usize));
        let sites_where =
            |test: fn(&Site) -> bool| (0..sites.len()).filter(move |&site| test(&sites[site]));
        // Nothing is known of a site that a search at its limit never went on from.
        let deadly = || sites_where(|site| site.is_deadly || site.first.is_none());
        let homes = || starts.iter().map(|start| start.1).filter(|_| !is_finished).chain([0]);
        let (mut is_free, mut is_cleared) = (vec![false; sites.len()], vec![false; sites.len()]);
        spread(
            &mut is_free,
            deadly().chain(homes()).chain(sites_where(|site| site.leads_to_exit)),
            back,
        );
        spread(&mut is_cleared, deadly().chain(homes()), back);

        // A site that leads to the exit, but not back, may lead there only with what was left behind.
        let mut suspects = Vec::from_iter(
            (0..sites.len())
                .filter(|&site| !is_cleared[site] && !sites[site].place.stance.is_airborne()),
        );
        suspects.sort_by_key(|&site| (is_free[site], sites[site].first));
        let (most_work, mut findings) = (self.rig.work + TRAPS_LIMIT, Vec::new());
        for site in suspects {
            let Some(node) = sites[site].first.filter(|_| !is_cleared[site]) else {
                continue;
            };
            if self.rig.work > most_work || findings.len() == MOST_FINDINGS {
                self.is_complete = false;
                break;
            }
            let trap = match is_free[site] {
                true => self.point_of_no_return(search, node)?,
                false => self.dead_end(search, node, &is_free)?,
            };
            match trap {
                None => {
                    spread(&mut is_cleared, [site], back);
                    spread(&mut is_free, [site], back);
                }
                Some((finding, prison)) => {
                    findings.push(finding);
                    let inside = prison.sites.iter().filter_map(|inner| {
                        search.chart.find(Place::at(inner.feet, inner.place.stance, &search.gauge))
                    });
                    let is_shut_in = |other: &usize| is_free[*other] == is_free[site];
                    spread(&mut is_cleared, inside.chain([site]), |site| {
                        both_ways(site).filter(is_shut_in).collect::<Vec<_>>()
                    });
                }
            }
        }
        Ok(findings)
    }

    /// A trap, if a closer look from a node finds no way to a site that is free either.
    fn dead_end(
        &mut self,
        search: &Search,
        node: NodeId,
        is_free: &[bool],
    ) -> Result<Option<(Finding, Chart)>, Abandoned> {
        let is_haven = |outcome: &Outcome| {
            let End::At(Place { stance, .. }) = outcome.end else { return false };
            search
                .chart
                .find(Place::at(outcome.feet, stance, &search.gauge))
                .is_some_and(|site| is_free[site])
        };
        let game = search.game_of(&mut self.rig, node)?;
        if let (_, Finish::Found(_)) = self.escape(Care::Thorough, game, &is_haven)? {
            return Ok(None);
        }
        // It may have been something done on the long way round that shut the body in.
        for (showing, game) in self.ways_to_site(search, node)? {
            if let (prison, Finish::Exhausted | Finish::AtLimit) =
                self.escape(Care::Thorough, game.clone(), &is_haven)?
            {
                return Ok(Some((self.trap(showing, &game, &prison, "no way out"), prison)));
            }
        }
        Ok(None)
    }

    /// A trap, if a body that goes straight to a node's site lacks what it needs to get out.
    fn point_of_no_return(
        &mut self,
        search: &Search,
        node: NodeId,
    ) -> Result<Option<(Finding, Chart)>, Abandoned> {
        let (care, mut newcomer) = (search.gauge.care, self.first.clone());
        newcomer.put(search.chart.sites[search.site_of(node)].feet);
        if self.escape(care, newcomer, &|_| false)?.1 != Finish::Exhausted {
            return Ok(None);
        }
        let (showing, game) = self.ways_to_site(search, node)?.swap_remove(0);
        if self.escape(care, game.clone(), &|_| false)?.1 != Finish::Exhausted {
            return Ok(None);
        }
        let (prison, finish) = self.escape(Care::Thorough, game.clone(), &|_| false)?;
        let how = "no way on or back without something that it has left behind";
        Ok((finish == Finish::Exhausted).then(|| (self.trap(showing, &game, &prison, how), prison)))
    }

    /// Searches for an exit, a death or a haven.
    fn escape(
        &mut self,
        care: Care,
        game: Game,
        is_haven: &(dyn Fn(&Outcome) -> bool + Sync),
    ) -> Result<(Chart, Finish), Abandoned> {
        let escapes = |outcome: &Outcome| match outcome.end {
            End::At(_) => outcome.is_deadly || is_haven(outcome),
            end => end != End::Nowhere,
        };
        let quest = Quest { goal: Some(&escapes), limit: ESCAPE_LIMIT, ..Quest::default() };
        self.search(care, game, quest).map(|(search, finish)| (search.chart, finish))
    }

    fn ways_to_site(
        &mut self,
        search: &Search,
        node: NodeId,
    ) -> Result<Vec<(Showing, Game)>, Abandoned> {
        let place = search.chart.sites[search.site_of(node)].place;
        self.ways_to(search, &[(node, None)], &|outcome| outcome.end == End::At(place))
    }

    fn trap(&self, mut showing: Showing, game: &Game, prison: &Chart, how: &str) -> Finding {
        (0..LINGER).for_each(|_| showing.route.push(Cue::Walk(Wish::default())));
        let floor =
            prison.sites.iter().filter(|site| site.place.stance == Stance::Standing).count();
        let area =
            floor as f64 * Place::size(Stance::Standing, &self.gauge(Care::Thorough)).x.powi(2);
        let at = FileUnits::of(&self.stage.level).place(game.feet());
        let text = format!(
            "the body can get to ({at}), and finds {how}; the floor there is about {:.0} m²",
            area.max(1.0)
        );
        self.finding_on_floor(FindingKind::Trap, game.feet(), text, showing)
    }

    /// It has the entity and line of the brush under the feet.
    fn finding_on_floor(
        &self,
        kind: FindingKind,
        feet: DVec3,
        text: String,
        showing: Showing,
    ) -> Finding {
        let (level, settings) = (&self.stage.level, self.first.settings());
        let body = self.inner_box(feet);
        let from = [feet]
            .into_iter()
            .chain(body.corners())
            .map(|point| point.with_y(feet.y + settings.step));
        let hit = from
            .filter_map(|from| self.stage.index().cast(from, DVec3::NEG_Y, 2.0 * settings.step))
            .next();
        let face =
            hit.and_then(|hit| level.models[0].iter().filter(|face| face.solid).nth(hit.triangle));
        let (entity, line) = match face.and_then(|face| level.origins.get(face.origin as usize)) {
            Some(&Origin::Brush { entity, line, .. }) => (Some(entity), Some(line)),
            _ => (None, None),
        };
        Finding { entity, line, showing: Some(showing), ..Finding::at(kind, feet, text) }
    }
}
