//! Moves a shape through the layers, and says what it met. It knows nothing of speed or time.
//!
//! Every move goes from one free position to another, never more than half a radius away, so no wall
//! can lie between them.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::body::{Body, Deflection, SLACK};
use super::slide::{Obstacles, STILL};
use super::surroundings::{DiscQueries, Sensed};
use crate::layers::grid::{Height, to_metres, to_units};
use crate::layers::probe::{Band, NO_FLOOR};

/// The longest vertical move that is judged from one look at the layers, in metres.
const VERTICAL_STRIDE: f64 = 0.45;
/// A slide may meet a second kind of obstacle, such as a step without headroom, and be tried again.
const SLIDE_ATTEMPTS: usize = 3;
/// The radius of a disc that always holds one cell, and seldom more.
const ONE_CELL: f32 = 0.71;
/// The top of a low bank is looked for this many cells ahead.
pub const WIDEST_LOW_BANK: u32 = 32;
/// Rasterising makes a bank uneven, so feet up to this many cell widths over the bank still count as on it.
const BANK_ROUGHNESS: f64 = 2.0;

/// A slope is told from a summit by the rise across a ring this many cells wide. The raster may be one
/// cell out.
const SUMMIT_RING: f32 = 3.0;
/// A ring that rises by less than this share of the steepest standable slope is a summit.
const SUMMIT_SLOPE: f64 = 0.5;
/// The ridges of a rough floor are looked for this many radii away.
const RIDGE_RANGE: f32 = 2.0;
/// Ridges must reach this many radii from the centre in each of `RIDGE_DIRECTIONS` directions.
const RIDGE_REACH: f32 = 0.5;
const RIDGE_DIRECTIONS: usize = 16;

pub struct Collider<'a> {
    pub queries: DiscQueries<'a>,
    pub body: Body,
    obstacles: &'a mut Obstacles,
}

/// Whether the feet follow a change in the floor's height.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stepping {
    /// On the ground.
    UpAndDown,
    /// In the air, where a low ledge is stepped onto.
    Up,
    /// In the air, in a game where a ledge stops the body however low it is.
    Never,
}

/// A free position.
#[derive(Clone, Copy)]
pub struct FreePosition {
    pub feet: DVec3,
    /// The feet were put on a floor.
    pub on_floor: bool,
    /// The moving model that this floor belongs to.
    pub support: Option<usize>,
}

/// How a level move ended.
pub struct Slide {
    /// `None` if the body overlaps something and could not be moved clear.
    pub end: Option<FreePosition>,
    /// `Some` if anything was in the way. It holds the wall's normal for a box, and zero for a cylinder.
    pub wall: Option<Vec2>,
    /// How the move was turned aside. `None` if the body went straight, or did not move.
    pub deflection: Option<Deflection>,
}

/// What ended a vertical move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stop {
    /// Holds the moving model that the floor belongs to, if any.
    Floor(Option<usize>),
    Steep,
    Ceiling,
}

impl<'a> Collider<'a> {
    #[inline]
    pub fn new(queries: DiscQueries<'a>, body: Body, obstacles: &'a mut Obstacles) -> Self {
        obstacles.fit(body);
        Self { queries, body, obstacles }
    }

    /// In metres.
    #[inline]
    pub fn cell(&self) -> f64 {
        self.queries.level.grid.cell
    }

    /// In metres.
    #[inline]
    pub fn radius(&self) -> f64 {
        f64::from(self.body.radius) * self.cell()
    }

    /// Whether the body fits with its feet at `feet`.
    pub fn fits(&mut self, feet: DVec3) -> bool {
        self.sense_if_free(feet.xz(), to_units(feet.y)).is_ok()
    }

    /// Moves by `movement`, which is at most half a radius, and slides along whatever is in the way. If a
    /// wall turned the `last` move aside, the straight way is not tried first, and the body stays put
    /// rather than undo that move.
    #[inline]
    pub fn slide(
        &mut self,
        from: DVec3,
        movement: DVec2,
        stepping: Stepping,
        last: Option<Deflection>,
    ) -> Slide {
        if let Some(last) = last.filter(|_| !self.body.square)
            && let Some(slide) = self.keep_along(from, movement, stepping, last)
        {
            return slide;
        }
        let straight = if last.is_some() {
            Err(self.body.band(to_units(from.y)))
        } else {
            self.step_to(from, from.xz() + movement, stepping)
        };
        match straight {
            Ok(end) => Slide { end: Some(end), wall: None, deflection: None },
            Err(band) => self.slide_along(band, from, movement, stepping, last),
        }
    }

    /// Moves straight to `centre`, at most half a radius away, or gives the band that keeps the body out.
    #[inline(never)]
    pub fn step_to(
        &mut self,
        from: DVec3,
        centre: DVec2,
        stepping: Stepping,
    ) -> Result<FreePosition, Band> {
        self.step_in_line(from, centre, stepping)
    }

    /// The same, always inlined. That pays only in a stride, which does little else.
    #[inline(always)]
    pub(super) fn step_in_line(
        &mut self,
        from: DVec3,
        centre: DVec2,
        stepping: Stepping,
    ) -> Result<FreePosition, Band> {
        let feet = to_units(from.y);
        if stepping == Stepping::UpAndDown
            && let Some(fits) =
                self.queries.fits_level(centre, self.body.radius, self.body.stance(feet))
        {
            let level = FreePosition {
                feet: centre.extend(to_metres(feet)).xzy(),
                on_floor: true,
                support: None,
            };
            return if fits { Ok(level) } else { Err(self.body.band(feet)) };
        }
        let there = self.sense_if_free(centre, feet)?;
        if there.highest > feet && !self.holds(there, feet) {
            if let Some(on_bank) = self.climb_low_bank(from, centre, stepping) {
                return Ok(on_bank);
            }
            self.refuse_to_wade(from, centre, there.highest)?;
        }
        if stepping == Stepping::Never && there.floor > feet + SLACK {
            self.refuse_ledge(from, centre, there.floor)?;
        }
        Ok(self.footing(centre.extend(from.y).xzy(), there, stepping))
    }

    /// Moves the feet straight up or down by `distance` metres, or until something stops them.
    pub fn shift(&mut self, mut at: DVec3, distance: f64) -> (DVec3, Option<Stop>) {
        let (goal, Body { step, height, slack, .. }) = (at.y + distance, self.body);
        loop {
            let feet = to_units(at.y);
            let next = goal.clamp(at.y - VERTICAL_STRIDE, at.y + VERTICAL_STRIDE);
            let end = to_units(next);
            let near = self.sense(at.xz(), feet, (feet - end).max(0), (end - feet).max(0));
            let (highest_feet, mut lowest_feet) = (near.ceiling - height, near.highest - step);
            if distance <= 0.0 && near.highest > end.max(near.floor) {
                lowest_feet = lowest_feet.max(self.surface_at_centre(at.xz(), feet, end));
            }
            let stop = if distance > 0.0 {
                (end > highest_feet).then_some((Stop::Ceiling, highest_feet.max(feet)))
            } else if near.floor >= end && near.floor + slack >= lowest_feet.min(feet) {
                Some((Stop::Floor(near.floor_model), near.floor.min(feet)))
            } else {
                (end < lowest_feet).then_some((Stop::Steep, lowest_feet.min(feet)))
            };
            match stop {
                Some((stop, feet)) => return (at.with_y(to_metres(feet)), Some(stop)),
                None if next == goal => return (at.with_y(goal), None),
                None => at.y = next,
            }
        }
    }

    /// Moves a body sideways out of whatever it overlaps, by at most `limit` metres. The move is also
    /// kept under a radius, so it cannot cross a wall.
    pub fn squeeze_out(
        &mut self,
        feet: DVec3,
        stepping: Stepping,
        limit: f64,
    ) -> Option<FreePosition> {
        let band = match self.sense_if_free(feet.xz(), to_units(feet.y)) {
            Ok(here) => return Some(self.footing(feet, here, stepping)),
            Err(band) => band,
        };
        let limit = ((limit / self.cell()) as f32).min(self.body.radius - 0.5);
        self.gather(feet, band, limit);
        let escape = self.obstacles.escape(limit)?.as_dvec2() * self.cell();
        self.step_to(feet, feet.xz() + escape, stepping).ok()
    }

    /// The shortest level move after which the body could drop by `drop`, or by a part of that.
    pub fn way_off_slope(&mut self, feet: DVec3, drop: Height) -> Option<DVec2> {
        let (band, farthest) = (self.body.band(to_units(feet.y)), self.body.radius + 1.0);
        let drops = [drop.min(self.body.step + to_units(VERTICAL_STRIDE)), drop / 4, 0];
        // The body is held up by the highest cell under it, or by one on the same slope as that.
        let highest = self.sense(feet.xz(), to_units(feet.y), 0, 0).highest;
        let top = highest.clamp(to_units(feet.y), band.underside - self.body.slack);
        let escape = drops.into_iter().find_map(|drop| {
            let underside = top - drop.max(1);
            self.gather(feet, Band { underside, ..band }, farthest);
            self.obstacles.escape(farthest)
        });
        Some(escape?.as_dvec2() * self.cell())
    }

    /// Whether anything lies under one point, no more than `depth` below the feet.
    pub fn has_ground_at(&mut self, point: DVec2, feet: Height, depth: Height) -> bool {
        self.sense_point(point, feet, feet - depth).highest != NO_FLOOR
    }

    /// Whether a moving part lies under one point, no more than `depth` below the feet.
    pub fn has_part_at(&mut self, point: DVec2, feet: Height, depth: Height) -> bool {
        self.sense_point(point, feet, feet - depth).highest_model.is_some()
    }

    /// The surfaces at one point, between `lowest` and the underside of a body at `feet`.
    fn sense_point(&mut self, point: DVec2, feet: Height, lowest: Height) -> Sensed {
        let underside = self.body.band(feet).underside;
        self.queries.sense(point, ONE_CELL, underside, (lowest, underside))
    }

    /// Goes on along the wall of the `last` move, if that is still there and nothing else is in the way.
    /// This spares finding the wall's normal, which is most of the work of a slide.
    #[inline(never)]
    fn keep_along(
        &mut self,
        from: DVec3,
        by: DVec2,
        stepping: Stepping,
        last: Deflection,
    ) -> Option<Slide> {
        let wished = (by / self.cell()).as_vec2();
        let (made, probe) = last.continued(wished)?;
        let [to, into_wall] = [made, probe].map(|way| from.xz() + way.as_dvec2() * self.cell());
        let end = self.step_to(from, to, stepping).ok()?;
        self.step_to(from, into_wall, stepping).err()?;
        Some(Slide {
            end: Some(end),
            wall: Some(Vec2::ZERO),
            deflection: Some(Deflection { wished, made, ..last }),
        })
    }

    #[inline(never)]
    fn slide_along(
        &mut self,
        mut band: Band,
        from: DVec3,
        by: DVec2,
        stepping: Stepping,
        last: Option<Deflection>,
    ) -> Slide {
        let (wish, mut wall) = ((by / self.cell()).as_vec2(), Vec2::ZERO);
        for _ in 0..SLIDE_ATTEMPTS {
            self.gather(from, band, wish.length());
            let (slid, normal) = self.obstacles.slide(wish);
            wall = normal.filter(|_| self.body.square).unwrap_or(wall);
            let (is_open, deflection) =
                (slid == wish, Deflection { wished: wish, made: slid, normal });
            if !is_open
                && (slid.length() < STILL || last.is_some_and(|last| deflection.undoes(last)))
            {
                break;
            }
            let moved = if is_open { by } else { slid.as_dvec2() * self.cell() };
            match self.step_to(from, from.xz() + moved, stepping) {
                Ok(end) if is_open => {
                    return Slide { end: Some(end), wall: None, deflection: None };
                }
                Ok(end) => {
                    return Slide {
                        end: Some(end),
                        wall: Some(wall),
                        deflection: Some(deflection),
                    };
                }
                Err(other) => {
                    band.underside = band.underside.min(other.underside);
                    band.footing = band.footing.min(other.footing);
                }
            }
        }
        // Even a body that stays where it is must notice if its floor has gone.
        Slide {
            end: self.squeeze_out(from, stepping, f64::MAX),
            wall: Some(wall),
            deflection: None,
        }
    }

    /// Fills `obstacles` with the cells in `band` that matter to a move of `length` cells.
    #[inline(never)]
    fn gather(&mut self, feet: DVec3, band: Band, length: f32) {
        let (underside, range) =
            (self.body.band(to_units(feet.y)).underside, self.obstacles.range_for(length));
        self.obstacles.begin(length);
        self.queries.for_each_blockage(feet.xz(), range, underside, band, |blockage| {
            self.obstacles.add(blockage)
        });
    }

    /// The surfaces within `depth` under the feet and `headroom` over the head.
    #[inline(always)]
    fn sense(&mut self, centre: DVec2, feet: Height, depth: Height, headroom: Height) -> Sensed {
        let limits = (feet - depth - SLACK - 1, feet + self.body.height + headroom + SLACK);
        let underside = self.body.band(feet).underside;
        let mut near = self.queries.sense(centre, self.body.radius, underside, limits);
        let only_steep = near.highest != NO_FLOOR && near.floor < near.highest - self.body.step;
        if only_steep && near.highest <= underside && self.is_rough_floor(centre, near.highest) {
            near.floor = near.highest;
            near.floor_model = near.highest_model;
        }
        near
    }

    /// The surfaces within a step of a body at `centre`, or else the band of heights that keeps it out.
    #[inline(always)]
    fn sense_if_free(&mut self, centre: DVec2, feet: Height) -> Result<Sensed, Band> {
        let band = self.body.band(feet);
        let near = self.sense(centre, feet, self.body.step, self.body.step);
        if near.highest > band.underside || near.ceiling < band.head {
            return Err(band);
        }
        // A step is a wall if there is no headroom on top of it.
        let highest_feet = near.ceiling - self.body.height + self.body.slack;
        if near.floor > highest_feet {
            Err(Band { footing: highest_feet, ..band })
        } else {
            Ok(near)
        }
    }

    /// Whether a walking body can put its feet on this floor: within a step, with nothing steep in the way.
    #[inline]
    fn holds(&self, near: Sensed, feet: Height) -> bool {
        near.floor >= feet - self.body.step - SLACK
            && near.highest <= self.body.band(near.floor).underside
    }

    #[inline]
    fn footing(&self, feet: DVec3, near: Sensed, stepping: Stepping) -> FreePosition {
        let on_floor = match stepping {
            Stepping::UpAndDown => self.holds(near, to_units(feet.y)),
            Stepping::Up | Stepping::Never => near.floor > to_units(feet.y),
        };
        let feet = if on_floor { feet.with_y(to_metres(near.floor)) } else { feet };
        FreePosition { feet, on_floor, support: near.floor_model }
    }

    /// A steep bank whose top is within a step is climbed like a step, even if the body is too narrow to
    /// reach across it. Returns the body's place on the bank, if the move to `to` goes up such a bank.
    #[inline(never)]
    fn climb_low_bank(
        &mut self,
        from: DVec3,
        to: DVec2,
        stepping: Stepping,
    ) -> Option<FreePosition> {
        let feet = to_units(from.y);
        let lowest = feet - to_units(BANK_ROUGHNESS * self.cell());
        let surface = self.surface_at_centre(to, feet, lowest);
        if surface == NO_FLOOR || stepping == Stepping::Never {
            return None;
        }
        let stride = (to - from.xz()).try_normalize()? * self.cell();
        let underside = self.body.band(feet).underside;
        // Looking ahead, the bank must end in a floor that is higher than the feet.
        let top = (1..=WIDEST_LOW_BANK)
            .map(|cells| self.sense_point(to + stride * f64::from(cells), feet, lowest))
            .find(|ahead| ahead.floor == ahead.highest || ahead.highest > underside)?;
        let lifted = surface.max(feet);
        let is_climbed =
            (feet + 1..=underside).contains(&top.highest) && self.sense_if_free(to, lifted).is_ok();
        is_climbed.then(|| FreePosition {
            feet: to.extend(to_metres(lifted)).xzy(),
            on_floor: true,
            support: top.floor_model,
        })
    }

    /// Steep cells block only above step height, so a narrow body could wade into a steep slope until its
    /// feet were buried, with no floor to stand on. This refuses a move that takes the feet deeper in.
    fn refuse_to_wade(
        &mut self,
        from: DVec3,
        to: DVec2,
        highest_there: Height,
    ) -> Result<(), Band> {
        let feet = to_units(from.y);
        let there = self.surface_at_centre(to, feet, feet + SLACK);
        if there == NO_FLOOR || there <= self.surface_at_centre(from.xz(), feet, feet) {
            return Ok(());
        }
        let highest_here = self.sense(from.xz(), feet, 0, 0).highest.max(feet);
        Err(Band { underside: highest_here.min(highest_there - 1), ..self.body.band(feet) })
    }

    /// The height of what lies under the body's centre, or `NO_FLOOR` unless that is above `lowest`.
    ///
    /// A steep cell hides whatever floor is under it, so feet that have no floor in sight must stay
    /// above this. It is the lowest of four points, so that a thin rail or sheet does not count.
    #[inline(never)]
    fn surface_at_centre(&mut self, centre: DVec2, feet: Height, lowest: Height) -> Height {
        let spread = self.cell().min(self.radius() / 3.0);
        let mut surface = self.body.band(feet).underside;
        for corner in [DVec2::ONE, -DVec2::ONE, DVec2::ONE.perp(), -DVec2::ONE.perp()] {
            surface = surface.min(self.sense_point(centre + corner * spread, feet, lowest).highest);
            if surface == NO_FLOOR {
                break;
            }
        }
        surface
    }

    /// Refuses a move onto a floor that is higher than a standable slope could have risen, because that
    /// is a ledge.
    fn refuse_ledge(&mut self, from: DVec3, to: DVec2, floor_there: Height) -> Result<(), Band> {
        let (feet, run) = (to_units(from.y), from.xz().distance(to) + self.cell());
        let rise = to_units(run * self.queries.level.slope.to_radians().tan());
        if self.sense(from.xz(), feet, self.body.step, 0).floor + rise < floor_there {
            return Err(Band { footing: feet + SLACK, ..self.body.band(feet) });
        }
        Ok(())
    }

    /// Whether the steep cells under the body, whose top is at `highest`, are the ridges of a floor that
    /// is gentle as a whole, such as grooves, a grating or rubble.
    #[cold]
    fn is_rough_floor(&mut self, centre: DVec2, highest: Height) -> bool {
        let (radius, lowest) = (self.body.radius, highest - self.body.step - 1);
        // The test looks from where the body would stand, so its answer does not change as the body gets there.
        let underside = self.body.band(highest).underside;
        let rise_a_cell = self.cell() * self.queries.level.slope.to_radians().tan();
        let mut look = |radius| self.queries.sense(centre, radius, underside, (lowest, underside));
        // If a real floor is within a step under the steep cells, the body stands on that floor instead.
        if look(radius).floor != NO_FLOOR {
            return false;
        }
        let gentle = to_units(f64::from(SUMMIT_RING) * SUMMIT_SLOPE * rise_a_cell);
        let is_summit = (radius > SUMMIT_RING + 1.0
            && highest - look(radius - SUMMIT_RING).highest <= gentle)
            || look(radius + SUMMIT_RING).highest - highest <= gentle;
        let dip = to_units(f64::from(radius - 1.0) * rise_a_cell).min(self.body.step / 2);
        is_summit && self.is_surrounded(centre, underside, highest - dip - 1)
    }

    /// Whether surfaces above `height` lie on every side. The body would slip off a lone ridge.
    fn is_surrounded(&mut self, centre: DVec2, underside: Height, height: Height) -> bool {
        let turn = std::f32::consts::TAU / RIDGE_DIRECTIONS as f32;
        let mut reaches: [_; RIDGE_DIRECTIONS] =
            std::array::from_fn(|side| (Vec2::from_angle(turn * side as f32), 0.0_f32));
        let (radius, band) =
            (self.body.radius, Band { underside: height, footing: height, head: height });
        self.queries.for_each_blockage(centre, RIDGE_RANGE * radius, underside, band, |blockage| {
            blockage.for_each(|offset| {
                reaches.iter_mut().for_each(|(side, reach)| *reach = reach.max(side.dot(offset)));
            });
        });
        reaches.iter().all(|&(_, reach)| reach > RIDGE_REACH * radius)
    }
}
