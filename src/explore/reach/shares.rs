//! A person's floor, shared out among the regions of another body's floor.
//!
//! Each place belongs to the region that a person gets to it from soonest.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::paths::{Graph, Node, Paths};
use super::zones::LINK_BOX;
use crate::explore::clusters::{clusters, middle_of};
use crate::geometry::Bounds;
use crate::layers::grid::BLOCK;
use crate::settings::Settings;

/// In metres: a drop counts as this long, so that it is taken only to floor that has no other way in.
const DROP_LENGTH: f32 = 10_000.0;
/// A step of a metre would count as this many metres more. It grows with the square of the height, so
/// that a person takes a ramp or a stair by its foot, and not over its side.
const RISE_TOLL: f32 = 500.0;
/// In metres: paths that are this much longer than the shortest are as good as that one. It is about
/// the side of a block, which is one node where it is open.
const AS_SHORT: f32 = 0.6;
/// A long stretch, such as a kerb, is also crossed at up to this many other places, which are at least
/// `OTHERS_APART` metres apart.
const MOST_OTHERS: usize = 12;
const OTHERS_APART: f64 = 0.35;

pub type Region = u32;
pub const NO_REGION: Region = Region::MAX;

/// A move between two nodes that belong to different regions.
#[derive(Clone, Copy)]
pub struct Meeting {
    from: Node,
    to: Node,
    /// The length of the whole path from region to region.
    length: f32,
}

impl Meeting {
    pub fn is_drop(&self) -> bool {
        self.length >= DROP_LENGTH
    }
}

/// A person's feet along a path.
#[derive(Default)]
pub struct Track {
    pub feet: Vec<DVec3>,
    /// Whether each one's height is exact. On open, sloping ground it is only near.
    pub is_exact: Vec<bool>,
}

pub struct Shares<'a> {
    person: &'a Graph<'a>,
    paths: Paths,
    /// By node: the nearest region, and how far that is in metres.
    pub regions: Vec<Region>,
    distances: Vec<f32>,
}

/// What a move's rise or fall adds to its length.
fn toll_between(person: &Graph, from: Node, to: Node) -> f32 {
    let is_smooth =
        [from, to].iter().any(|&it| person.marks.is_open(person.nodes[it as usize].patch));
    let rise = (person.feet(to).y - person.feet(from).y).abs().min(Settings::PERSON.step) as f32;
    if is_smooth { 0.0 } else { RISE_TOLL * rise * rise }
}

impl<'a> Shares<'a> {
    pub fn new(person: &'a Graph<'a>, region_at: impl Fn(DVec3) -> Region + Sync) -> Self {
        let nodes = 0..person.nodes.len() as Node;
        let mut regions: Vec<_> =
            nodes.clone().into_par_iter().map(|node| region_at(person.feet(node))).collect();
        let is_at_border = |&node: &Node| {
            let (own, mut differs) = (regions[node as usize], person.links.contains_key(&node));
            if own != NO_REGION {
                person.for_each_beside(node, |next, _| differs |= regions[next as usize] != own);
            }
            own != NO_REGION && differs
        };
        let borders: Vec<_> = nodes.clone().into_par_iter().filter(is_at_border).collect();
        let toll = |from: Node, to: Node| match regions[to as usize] {
            NO_REGION => toll_between(person, from, to),
            _ => f32::INFINITY,
        };
        let paths = person.paths(borders.into_iter(), toll, |_| DROP_LENGTH, (None, |_| 0.0));
        let mut distances = vec![0.0; regions.len()];
        for node in nodes {
            let is_unknown = |&it: &Node| regions[it as usize] == NO_REGION;
            for node in
                Vec::from_iter(paths.back_from(node).take_while(is_unknown)).into_iter().rev()
            {
                let before = paths.before[node as usize];
                let stride = (person.feet(node) - person.feet(before)).with_y(0.0).length() as f32;
                regions[node as usize] = regions[before as usize];
                distances[node as usize] = distances[before as usize] + stride;
            }
        }
        Self { person, paths, regions, distances }
    }

    /// The moves from one region's share into another's, by the two regions.
    pub fn meetings(&self) -> BTreeMap<(Region, Region), Vec<Meeting>> {
        let (lengths, mut meetings) = (&self.paths.lengths, BTreeMap::<_, Vec<_>>::new());
        for from in (0..lengths.len() as Node).filter(|&node| lengths[node as usize].is_finite()) {
            let mut meet = |to: Node, between: f32| {
                let [own, other] = [from, to].map(|node| self.regions[node as usize]);
                // Only a node that is deep inside its region has not been come to.
                let beyond = Some(lengths[to as usize]).filter(|it| it.is_finite()).unwrap_or(0.0);
                if own != other && other != NO_REGION && beyond < DROP_LENGTH {
                    let length = lengths[from as usize] + between + beyond;
                    meetings.entry((own, other)).or_default().push(Meeting { from, to, length });
                }
            };
            self.person.for_each_beside(from, |to, length| {
                meet(to, length + toll_between(self.person, from, to))
            });
            let drops = self.person.links.get(&from).into_iter().flatten();
            drops.for_each(|&(to, _)| meet(to, DROP_LENGTH));
        }
        meetings
    }

    /// The person's floor in pieces. Each connected piece that is farther than `margin` from every
    /// region is one, and is marked as far. The rest of each region's share is one too.
    pub fn pieces(&self, margin: f32) -> Vec<(Vec<Node>, bool)> {
        let is_far = |node: Node| self.distances[node as usize] >= margin;
        let (mut pieces, mut near) = (Vec::new(), BTreeMap::<Region, Vec<Node>>::new());
        let mut is_taken = vec![false; self.regions.len()];
        for (node, &region) in (0..).zip(&self.regions).filter(|it| *it.1 != NO_REGION) {
            if !is_far(node) {
                near.entry(region).or_default().push(node);
            } else if !std::mem::replace(&mut is_taken[node as usize], true) {
                let (mut piece, mut done) = (vec![node], 0);
                while let Some(&node) = piece.get(done) {
                    self.person.for_each_beside(node, |next, _| {
                        if is_far(next) && !std::mem::replace(&mut is_taken[next as usize], true) {
                            piece.push(next);
                        }
                    });
                    done += 1;
                }
                pieces.push((piece, true));
            }
        }
        pieces.extend(near.into_values().map(|nodes| (nodes, false)));
        pieces
    }

    /// The paths across each stretch along which two regions meet. The first is the shortest.
    pub fn paths_across(&self, meetings: &[Meeting]) -> Vec<Vec<Track>> {
        let points = Vec::from_iter(meetings.iter().map(|it| self.person.feet(it.from)));
        let block = self.person.marks.grid.cell * f64::from(BLOCK);
        let paths = |mut stretch: Vec<usize>| {
            stretch.sort_by(|&a, &b| meetings[a].length.total_cmp(&meetings[b].length));
            let mut chosen =
                vec![self.best_of(Vec::from_iter(stretch.iter().map(|&it| meetings[it])))];
            let length = Bounds::of(stretch.iter().map(|&it| points[it])).size().length();
            // The first few lie close together, in case the easiest place is as narrow as a dropped kerb.
            let rounds =
                [(OTHERS_APART, MOST_OTHERS / 2), (OTHERS_APART.max(length / 6.0), MOST_OTHERS)];
            for (apart, most) in rounds {
                for &number in &stretch {
                    let is_apart =
                        |it: &Meeting| self.person.feet(it.from).distance(points[number]) >= apart;
                    if chosen.len() <= most && chosen.iter().all(is_apart) {
                        chosen.push(meetings[number]);
                    }
                }
            }
            Vec::from_iter(chosen.into_iter().map(|it| self.path(it)))
        };
        clusters(&points, block.max(2.0 * LINK_BOX)).into_iter().map(paths).collect()
    }

    /// By node: whether it is on the path through any of these meetings.
    pub fn on_paths<'b>(&self, meetings: impl Iterator<Item = &'b Meeting>) -> Vec<bool> {
        let mut is_on = vec![false; self.regions.len()];
        for end in meetings.flat_map(|meeting| [meeting.from, meeting.to]) {
            let mut path = self.paths.back_from(end);
            path.any(|node| std::mem::replace(&mut is_on[node as usize], true));
        }
        is_on
    }

    /// The shortest path into a piece of floor.
    pub fn path_into(&self, piece: &[Node]) -> Track {
        let end = |&node: &Node| Meeting {
            from: node,
            to: node,
            length: self.paths.lengths[node as usize],
        };
        self.path(self.best_of(piece.iter().map(end).collect()))
    }

    /// The middle one of the shortest.
    fn best_of(&self, mut meetings: Vec<Meeting>) -> Meeting {
        let shortest = meetings.iter().map(|it| it.length).fold(f32::MAX, f32::min);
        meetings.retain(|it| it.length <= shortest + AS_SHORT);
        meetings[middle_of(&Vec::from_iter(0..meetings.len()), |it| {
            self.person.feet(meetings[it].from)
        })]
    }

    /// The feet along the path through a meeting. They stay level over a drop, until they land.
    fn path(&self, Meeting { from, to, .. }: Meeting) -> Track {
        let mut nodes = Vec::from_iter(self.paths.back_from(from));
        nodes.reverse();
        nodes.extend(self.paths.back_from(to).filter(|_| from != to));
        let mut track = Track::default();
        for (number, &node) in nodes.iter().enumerate() {
            let (feet, (low, high)) = (
                self.person.feet(node),
                self.person.marks.heights(self.person.nodes[node as usize]),
            );
            let drop =
                nodes[..number].last().and_then(|&last| self.person.link_between(last, node));
            track.feet.extend(drop.into_iter().flat_map(|link| [link.by, link.by.with_y(feet.y)]));
            track.feet.push(feet);
            track.is_exact.resize(track.feet.len(), low == high);
        }
        track
    }
}
