//! Movers in a flood. Each mover in turn visits all its stops, carrying riders from the reached
//! places on its top. It halts often on the way, and the riders try to step off at every halt.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::flood::{Flood, Foothold};
use crate::games::machine::{Mover, Role};
use crate::geometry::Bounds;
use crate::layers::grid::to_units;
use crate::play::{TileSupply, part_at};
use crate::walk::body::Motion;
use crate::walk::part::Part;

/// In metres: feet this near a mover's top stand on it, whatever the rounding.
const ON_TOP: f64 = 0.01;
/// One cell in this many along each axis carries a rider, which keeps a large lift cheap. The flood
/// fills in the other cells where the riders arrive.
const RIDER_PITCH: i32 = 3;
/// A mover halts at most this many times between two stops, so that a long track stays cheap.
const MAX_HALTS: f64 = 200.0;

#[derive(Clone, Copy)]
struct Halt {
    offset: DVec3,
    /// False for a halt between two of the mover's own stops.
    is_stop: bool,
}

/// A machine, and how many of its halts are still to come.
type Visit = (usize, usize);

#[derive(Default)]
pub struct Rides {
    next_machine: usize,
    /// The halts still to come for the machine before `next_machine`, last first.
    halts: Vec<Halt>,
    riders: Vec<Foothold>,
    /// The number of floor cells when the first machine last had its turn.
    floor_cells_before: u64,
    /// By machine: how many places had been reached around it when it last set out.
    places_near: FxHashMap<usize, u32>,
    /// The same for each of its stops. A stop that has gained none since the last trip shows nothing new.
    places_at_stop: FxHashMap<Visit, usize>,
}

impl Rides {
    /// Moves one mover to its next halt. Returns false once a turn of every mover adds no floor.
    pub fn advance<S: TileSupply>(&mut self, flood: &mut Flood<S>) -> Result<bool, S::Error> {
        let stage = flood.tiles.scene().stage.clone();
        let machines = &stage.level.machines;
        if let Some(halt) = self.halts.pop()
            && let Some(mover) = machines[self.next_machine - 1].mover()
        {
            return self.ride(flood, mover, halt).map(|()| true);
        }
        let Some(machine) = machines.get(self.next_machine) else {
            let floor_cells = flood.zones.floor_cells.iter().sum();
            let has_gained =
                floor_cells > std::mem::replace(&mut self.floor_cells_before, floor_cells);
            self.next_machine = 0;
            return Ok(has_gained);
        };
        if let Some(mover) = machine.mover() {
            let near = flood.marks.count_near(flood.within_touch(mover.range()));
            if near > self.places_near.insert(self.next_machine, near).unwrap_or(0) {
                // Riders must not skip a wall, or a ledge that they could step onto.
                let body = flood.settings();
                self.halts = halts_of(mover, body.step.min(body.width() / 2.0).max(body.cell));
            }
        }
        self.next_machine += 1;
        Ok(true)
    }

    fn visit(&self, halts_ago: usize) -> Visit {
        (self.next_machine, self.halts.len() + halts_ago)
    }

    fn ride<S: TileSupply>(
        &mut self,
        flood: &mut Flood<S>,
        mover: &Mover,
        Halt { offset, is_stop }: Halt,
    ) -> Result<(), S::Error> {
        let level = &flood.tiles.scene().stage.level;
        let Some(from) = flood.game.machinery.part(level, self.next_machine - 1) else {
            return Ok(());
        };
        let (from_offset, to) = (flood.game.machinery.offset(mover), part_at(mover, offset));
        let riders = match flood.moving_model {
            Some(_) => std::mem::take(&mut self.riders),
            None => {
                let (places, stop) = (flood.places_around(mover, from), self.visit(1));
                let is_known = self.places_at_stop.insert(stop, places.len()) == Some(places.len());
                if is_known { Vec::new() } else { flood.boarders(places, from)? }
            }
        };
        let mut carried = Vec::new();
        for rider @ Foothold { feet, .. } in riders {
            flood.prepare(feet, from_offset.distance(offset))?;
            let Flood { game, tiles, work, .. } = flood;
            game.walker.motion = Motion { support: Some(mover.model), ..Motion::standing(feet) };
            let is_free = game.rider(tiles.scene(), work).yields_to(mover, offset);
            carried.extend(is_free.then_some(Foothold { feet: game.feet(), ..rider }));
            game.machinery.set_offset(mover, from_offset);
        }
        flood.game.machinery.set_offset(mover, offset);
        flood.moving_model = (!is_stop).then_some(mover.model);
        if is_stop {
            let places = flood.places_around(mover, to);
            if self.places_at_stop.get(&self.visit(0)) != Some(&places.len()) {
                for place in places {
                    if !flood.is_enclosed(place) {
                        flood.walk_on_if_standing(place)?;
                    }
                }
            }
        }
        self.riders.clear();
        for rider in carried {
            if flood.walk_on_if_standing(rider)? && flood.stands_on(to, rider.feet) {
                self.riders.push(rider);
            }
        }
        Ok(())
    }
}

impl<S: TileSupply> Flood<S> {
    /// Those of the places that are on the part.
    fn boarders(&mut self, places: Vec<Foothold>, part: Part) -> Result<Vec<Foothold>, S::Error> {
        let grid = self.grid();
        let mut riders = Vec::new();
        for place @ Foothold { feet, .. } in places {
            if grid.cell_of(feet.xz()) % RIDER_PITCH == IVec2::ZERO {
                self.prepare(feet, 0.0)?;
                let rider = Foothold { boarded: Some(feet), ..place };
                riders.extend(self.stands_on(part, feet).then_some(rider));
            }
        }
        Ok(riders)
    }

    fn stands_on(&self, part: Part, feet: DVec3) -> bool {
        let top = self.tiles.scene().top_under(part, feet + DVec3::Y * ON_TOP);
        top.is_some_and(|top| feet.y - top < ON_TOP)
    }

    /// Queues a place for the flood if the body can stand there, and returns whether it can.
    fn walk_on_if_standing(&mut self, place: Foothold) -> Result<bool, S::Error> {
        self.prepare(place.feet, 0.0)?;
        let standing = crate::walk::room::stand_at(&mut self.controller().collider, place.feet);
        standing.inspect(|&feet| self.enqueue(Foothold { feet, ..place }));
        Ok(standing.is_some())
    }

    /// The space that holds the feet of every body that touches `bounds`.
    fn within_touch(&self, bounds: Bounds) -> Bounds {
        bounds.grown(DVec3::splat(self.settings().width()).with_y(self.settings().height))
    }

    /// The reached places from which a body can touch the mover, when the mover is at `part`.
    fn places_around(&self, mover: &Mover, part: Part) -> Vec<Foothold> {
        let (marks, around) = (&self.marks, self.within_touch(part.bounds_to_world(mover.bounds)));
        let [low, high] = [around.min.y, around.max.y].map(to_units);
        let near =
            marks.grid.cells_under(around).iter().flat_map(|it| marks.between(it, low, high));
        near.map(|it| Foothold { feet: marks.feet(it), zone: marks.zone(it), boarded: None })
            .collect()
    }
}

/// The offsets of a mover's stops, beginning where it is parked, and whether it travels from the
/// last stop back to the first.
fn circuit(mover: &Mover) -> (Vec<DVec3>, bool) {
    let mut stops = mover.itinerary();
    match mover.role {
        Role::Door { .. } | Role::Button { .. } => stops.rotate_left(mover.open_stop()),
        Role::Spinner { .. } => stops.truncate(1),
        Role::Train { .. } => {
            let last = stops.len() - 1;
            let loops_to = stops[..last].iter().position(|&stop| stop == stops[last]);
            stops.truncate(if loops_to.is_some() { last } else { last + 1 });
            return (stops, loops_to == Some(0));
        }
        _ => {}
    }
    (stops, true)
}

/// The halts of one trip round all of a mover's stops, last first. They are at most `gap` metres
/// apart, within `MAX_HALTS`.
fn halts_of(mover: &Mover, gap: f64) -> Vec<Halt> {
    let (stops, returns) = &circuit(mover);
    let leg = |turn: usize| {
        let from = stops[turn];
        let to = stops[(turn + 1) % stops.len()];
        let halts = if turn + 1 < stops.len() || *returns {
            (from.distance(to) / gap).ceil().clamp(1.0, MAX_HALTS) as u32
        } else {
            1
        };
        let offset = move |left| to.lerp(from, f64::from(left) / f64::from(halts));
        (0..halts).map(move |left| Halt { offset: offset(left), is_stop: left == 0 })
    };
    (0..stops.len()).rev().flat_map(leg).collect()
}
