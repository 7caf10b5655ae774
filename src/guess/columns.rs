//! A coarse picture of a scene: for each square of its plan, the stretches of height that are solid.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::geometry::{Bounds, Corners, area_normal, clip_by};

/// The finest square, in metres. A large scene gets coarser ones, so that it has at most this many
/// squares and its triangles touch squares at most this many times.
const FINEST: f64 = 0.05;
const MOST_SQUARES: f64 = 250_000.0;
const MOST_VISITS: f64 = 1_500_000.0;
/// Stretches that are less than this many metres apart are joined.
const CRACK: f32 = 0.1;
/// A top can be stood on if a gentle face lies within this many metres under it.
const KERB: f32 = 0.3;
/// A face is gentle if its normal's Y is more than this, which is a slope of 45 degrees.
const GENTLE: f64 = 0.7;
const NONE: u32 = u32::MAX;

/// A solid part of a column. Heights are in metres over the bottom of the zone.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub low: f32,
    pub high: f32,
    /// The height of its highest gentle face.
    tread: f32,
    /// The number of the next stretch up.
    above: u32,
}

impl Stretch {
    pub fn can_be_stood_on(&self) -> bool {
        self.high - self.tread <= KERB
    }
}

pub struct Columns {
    pub side: f64,
    pub size: IVec2,
    pub stretches: Vec<Stretch>,
    origin: DVec3,
    /// Each square's lowest stretch.
    lowest: Vec<u32>,
}

impl Columns {
    /// Only what lies over the plan of `zone` is taken.
    pub fn of(triangles: impl Iterator<Item = Corners> + Clone, zone: Bounds) -> Self {
        let plan = zone.size().xz();
        let (mut area, mut length) = (0.0, 0.0);
        for corners in triangles.clone() {
            let own = Bounds::of(corners);
            let within = (own.max.min(zone.max) - own.min.max(zone.min)).xz();
            if within.min_element() >= 0.0 {
                area += (area_normal(&corners).y.abs() / 2.0).min(within.element_product());
                length += within.element_sum();
            }
        }
        let squares = (plan.element_product() / MOST_SQUARES)
            .sqrt()
            .max(plan.max_element() / MOST_SQUARES.sqrt() / 8.0);
        let side =
            FINEST.max(squares).max((area / MOST_VISITS).sqrt()).max(length / MOST_VISITS / 2.0);
        let size = (plan / side).as_ivec2() + 1;
        let lowest = vec![NONE; size.element_product() as usize];
        let mut columns = Self { side, size, stretches: Vec::new(), origin: zone.min, lowest };
        let mut polygons = Default::default();
        triangles.for_each(|corners| columns.add(corners, &mut polygons));
        columns
    }

    /// The point over the middle of a square.
    pub fn point(&self, square: IVec2, height: f32) -> DVec3 {
        let plan = (square.as_dvec2() + 0.5) * self.side;
        self.origin + DVec3::new(plan.x, height.into(), plan.y)
    }

    pub fn square_of(&self, point: DVec3) -> (IVec2, f32) {
        let from_origin = point - self.origin;
        ((from_origin.xz() / self.side).floor().as_ivec2(), from_origin.y as f32)
    }

    /// The numbers of a square's stretches, from the bottom up.
    pub fn at(&self, square: IVec2) -> impl Iterator<Item = usize> {
        let inside = square.cmpge(IVec2::ZERO).all() && square.cmplt(self.size).all();
        let known = |number: u32| (number != NONE).then_some(number as usize);
        let first = inside.then(|| self.lowest[(square.y * self.size.x + square.x) as usize]);
        std::iter::successors(first.and_then(known), move |&number| {
            known(self.stretches[number].above)
        })
    }

    /// The height of what is over a stretch.
    pub fn ceiling(&self, number: usize) -> f32 {
        self.stretches
            .get(self.stretches[number].above as usize)
            .map_or(f32::INFINITY, |above| above.low)
    }

    fn add(&mut self, corners: Corners, [half, row, cut]: &mut [Vec<DVec3>; 3]) {
        let normal = area_normal(&corners);
        let gentle = normal.y * normal.y > GENTLE * GENTLE * normal.length_squared();
        let in_squares = DVec3::new(self.side.recip(), 1.0, self.side.recip());
        let corners = corners.map(|corner| (corner - self.origin) * in_squares);
        let whole = Bounds::of(corners);
        let size = self.size;
        let range = |bounds: Bounds| {
            let square = |point: DVec2| point.floor().as_ivec2();
            (square(bounds.min.xz()).max(IVec2::ZERO), square(bounds.max.xz()).min(size - 1))
        };
        let (first, last) = range(whole);
        let is_small = whole.size().xz().max_element() < 1.5;
        for z in first.y..=last.y {
            if is_small {
                (first.x..=last.x).for_each(|x| self.fill(IVec2::new(x, z), whole, gentle));
                continue;
            }
            clip_by(&corners, half, |at| f64::from(z) - at.z);
            clip_by(half, row, |at| at.z - f64::from(z + 1));
            let strip = Bounds::of(row.iter().copied());
            let (first, last) = range(strip);
            for x in first.x..=last.x {
                let part = if strip.size().y < f64::from(CRACK) / 10.0 {
                    strip
                } else {
                    clip_by(row, half, |at| f64::from(x) - at.x);
                    clip_by(half, cut, |at| at.x - f64::from(x + 1));
                    Bounds::of(cut.iter().copied())
                };
                self.fill(IVec2::new(x, z), part, gentle);
            }
        }
    }

    fn fill(&mut self, square: IVec2, part: Bounds, gentle: bool) {
        if part.is_empty() {
            return;
        }
        let (low, high) = (part.min.y as f32, part.max.y as f32);
        let mut new =
            Stretch { low, high, tread: if gentle { high } else { f32::MIN }, above: NONE };
        let slot = (square.y * self.size.x + square.x) as usize;
        let (mut below, mut reused) = (NONE, None);
        new.above = self.lowest[slot];
        while let Some(old) =
            self.stretches.get(new.above as usize).filter(|old| old.low <= new.high + CRACK)
        {
            if old.high + CRACK < new.low {
                below = new.above;
            } else {
                reused = Some(new.above);
                new.low = new.low.min(old.low);
                new.high = new.high.max(old.high);
                new.tread = new.tread.max(old.tread);
            }
            new.above = old.above;
        }
        let number = reused.unwrap_or(self.stretches.len() as u32);
        match self.stretches.get_mut(number as usize) {
            Some(old) => *old = new,
            None => self.stretches.push(new),
        }
        match self.stretches.get_mut(below as usize) {
            Some(below) => below.above = number,
            None => self.lowest[slot] = number,
        }
    }
}
