//! A bounding-volume tree over triangles, for box and ray queries. Walking never uses it.

use glam::{DVec3, Vec3A};

use super::{Bounds, Corners};

const LEAF_TRIANGLES: usize = 4;
/// Below this depth nodes are halved by count, which bounds the tree's height.
const FREE_SPLIT_DEPTH: usize = 32;
const MAX_DEPTH: usize = 64;
/// Padding of a box, as a share of its distance from the origin: covers rounding to 32 bits.
const BOX_PADDING: f32 = 4.0 * f32::EPSILON;

/// Triangles, and a tree that finds them by place.
pub struct TriangleIndex {
    triangles: Vec<Corners>,
    bounds: Bounds,
    nodes: Vec<Node>,
    order: Vec<u32>,
}

/// Where a ray met a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: usize,
    pub distance: f64,
    /// The ray came from the triangle's counter-clockwise side.
    pub front: bool,
}

/// A leaf owns `count` entries of `order` from `first`; a branch has children `first` and `first + 1`.
#[derive(Clone, Copy, Default)]
struct Node {
    span: Span,
    first: u32,
    count: u32,
}

#[derive(Clone, Copy, Default)]
struct Span {
    min: Vec3A,
    max: Vec3A,
}

impl Span {
    fn covering(bounds: Bounds) -> Self {
        let (min, max) = (bounds.min.as_vec3a(), bounds.max.as_vec3a());
        let padding = (min.abs().max(max.abs()) + 1.0) * BOX_PADDING;
        Self { min: min - padding, max: max + padding }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How far along the ray it enters; infinite if it does not within `limit`.
    fn entry(self, origin: Vec3A, inverse_direction: Vec3A, limit: f32) -> f32 {
        let a = (self.min - origin) * inverse_direction;
        let b = (self.max - origin) * inverse_direction;
        let entry = a.min(b).max_element().max(0.0);
        if entry <= a.max(b).min_element().min(limit) { entry } else { f32::INFINITY }
    }
}

impl TriangleIndex {
    pub fn new(triangles: Vec<Corners>) -> Self {
        let mut bounds = Bounds::EMPTY;
        let mut items = Vec::with_capacity(triangles.len());
        for (corners, number) in triangles.iter().zip(0..) {
            let own = Bounds::of(*corners);
            bounds = bounds.union(own);
            items.push((Span::covering(own), number));
        }
        let mut nodes = Vec::new();
        if !items.is_empty() {
            nodes.push(Node::default());
            grow(&mut nodes, 0, &mut items, 0, 0);
        }
        let order = items.iter().map(|item| item.1).collect();
        Self { triangles, bounds, nodes, order }
    }

    pub fn triangles(&self) -> &[Corners] {
        &self.triangles
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Visits every triangle whose box touches `bounds`, and a few of their neighbours.
    pub fn for_each_near(&self, bounds: Bounds, mut visit: impl FnMut(&Corners)) {
        let wanted = Span::covering(bounds);
        let mut pending = Vec::from_iter(self.nodes.first());
        while let Some(node) = pending.pop() {
            if node.span.min.cmpgt(wanted.max).any() || node.span.max.cmplt(wanted.min).any() {
                continue;
            }
            if node.count == 0 {
                pending.extend(&self.nodes[node.first as usize..][..2]);
            }
            self.members(node).for_each(|number| visit(&self.triangles[number]));
        }
    }

    /// The nearest hit within `limit` metres along the unit `direction`.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        let mut nearest = None;
        self.trace(origin, direction, limit, |hit| nearest.insert(hit).distance);
        nearest
    }

    /// Whether anything lies within `limit` metres along the unit `direction`.
    pub fn is_blocked(&self, origin: DVec3, direction: DVec3, limit: f64) -> bool {
        let mut blocked = false;
        self.trace(origin, direction, limit, |_| {
            blocked = true;
            0.0
        });
        blocked
    }

    /// Reports hits in no set order. `on_hit` returns the distance that is still of interest.
    pub fn trace(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut limit: f64,
        mut on_hit: impl FnMut(Hit) -> f64,
    ) {
        let start = origin.as_vec3a();
        let inverse = direction.as_vec3a().recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let mut pending = [0; MAX_DEPTH + 2];
        let mut count = self.nodes.len().min(1);
        while count > 0 && limit > 0.0 {
            count -= 1;
            let node = &self.nodes[pending[count] as usize];
            if node.count == 0 {
                let entry = |child: u32| {
                    self.nodes[child as usize].span.entry(start, inverse, limit as f32)
                };
                let (a, b) =
                    ((node.first, entry(node.first)), (node.first + 1, entry(node.first + 1)));
                for (child, entry) in if a.1 > b.1 { [a, b] } else { [b, a] } {
                    pending[count] = child;
                    count += usize::from(entry.is_finite());
                }
            }
            for triangle in self.members(node) {
                if let Some((distance, front)) = meet(&self.triangles[triangle], origin, direction)
                    && distance < limit
                {
                    limit = on_hit(Hit { triangle, distance, front });
                }
            }
        }
    }

    fn members(&self, node: &Node) -> impl Iterator<Item = usize> {
        (node.first..node.first + node.count).map(|slot| self.order[slot as usize] as usize)
    }
}

fn grow(nodes: &mut Vec<Node>, at: usize, items: &mut [(Span, u32)], first: usize, depth: usize) {
    let span = items.iter().fold(items[0].0, |all, item| all.union(item.0));
    if items.len() <= LEAF_TRIANGLES {
        nodes[at] = Node { span, first: first as u32, count: items.len() as u32 };
        return;
    }
    let children = nodes.len();
    nodes[at] = Node { span, first: children as u32, count: 0 };
    nodes.extend([Node::default(); 2]);
    let split = split(items, span, depth);
    let (left, right) = items.split_at_mut(split);
    grow(nodes, children, left, first, depth + 1);
    grow(nodes, children + 1, right, first + split, depth + 1);
}

/// Sorts `items` into two groups and returns the size of the first.
fn split(items: &mut [(Span, u32)], span: Span, depth: usize) -> usize {
    let size = span.max - span.min;
    let axis = size.max_position();
    let middle = |span: &Span| span.min[axis] + span.max[axis];
    if depth < FREE_SPLIT_DEPTH {
        // Long triangles go apart, or they would bloat the boxes of all their small neighbours.
        let long = partition(items, |own| own.max[axis] - own.min[axis] > size[axis] / 2.0);
        let first = match long {
            0 => partition(items, |own| middle(own) < middle(&span)),
            _ => long,
        };
        if first > 0 && first < items.len() {
            return first;
        }
    }
    items.select_nth_unstable_by(items.len() / 2, |a, b| middle(&a.0).total_cmp(&middle(&b.0)));
    items.len() / 2
}

fn partition(items: &mut [(Span, u32)], goes_first: impl Fn(&Span) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        if goes_first(&items[at].0) {
            items.swap(count, at);
            count += 1;
        }
    }
    count
}

/// The Möller-Trumbore test: the distance to the triangle, and whether its front was met.
fn meet([a, b, c]: &Corners, origin: DVec3, direction: DVec3) -> Option<(f64, bool)> {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let across = direction.cross(ac);
    let facing = ab.dot(across);
    let u = from_a.dot(across) / facing;
    if !(0.0..=1.0).contains(&u) {
        return None;
    }
    let along = from_a.cross(ab);
    let (v, distance) = (direction.dot(along) / facing, ac.dot(along) / facing);
    (v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some((distance, facing > 0.0))
}
