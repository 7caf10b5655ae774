//! Seeded puzzles of rooms, keys, buttons, timed doors, counters and drops, against a plain solver.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use fastrand::Rng;
use zwalk::internals::{Checking, FindingKind, Options, Report, Verdict};

use super::{kinds, level};
use crate::support::maps::{brush, entity};
use crate::support::{Rig, check};

/// Six rooms in two rows. The start is in the first.
const ROOMS: usize = 6;
const NEIGHBOURS: [[usize; 2]; 7] = [[0, 1], [1, 2], [3, 4], [4, 5], [0, 3], [1, 4], [2, 5]];
/// In map units.
const ROOM: i32 = 160;
const PITCH: i32 = ROOM + 16;
const DROP: i32 = 64;
const CEILING: i32 = 160;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Passage {
    Wall,
    Open,
    /// For the silver key or the gold one.
    Locked(usize),
    /// It opens for good once it has been fired so many times.
    Remote(u8),
    /// It stays open for longer than any solution takes.
    Timed,
    /// It starts open, and shuts for good.
    Slams,
}

#[derive(Clone, Copy, Debug)]
struct Switch {
    room: usize,
    key: Option<usize>,
    fires: Option<usize>,
    is_once: bool,
}

#[derive(Debug)]
struct Puzzle {
    floors: [i32; ROOMS],
    passages: [Passage; 7],
    switches: Vec<Switch>,
    exit: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    room: usize,
    keys: [bool; 2],
    used: u32,
    firings: [u8; 7],
}

impl Puzzle {
    fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let floors =
            std::array::from_fn(|room| if room == 0 || random.u8(..6) > 0 { DROP } else { 0 });
        // There is one drop at most: a jump could get from one to the next.
        let mut has_drop = false;
        let passages = NEIGHBOURS.map(|[a, b]| match random.u8(..12) {
            0..2 => Passage::Wall,
            _ if floors[a] != floors[b] && has_drop => Passage::Wall,
            _ if floors[a] != floors[b] => {
                has_drop = true;
                Passage::Open
            }
            2..4 => Passage::Open,
            4..7 => Passage::Locked(usize::from(random.u8(..4) == 0)),
            7 => Passage::Remote(random.u8(1..3)),
            8 => Passage::Timed,
            _ => Passage::Slams,
        });
        let (mut switches, exit) = (Vec::<Switch>::new(), random.usize(2..ROOMS));
        for (number, passage) in passages.into_iter().enumerate() {
            let (key, fires, count) = match passage {
                Passage::Wall | Passage::Open => continue,
                Passage::Locked(key) => (Some(key), None, u8::from(random.u8(..4) > 0)),
                Passage::Remote(count) => (None, Some(number), count),
                Passage::Timed | Passage::Slams => (None, Some(number), 1),
            };
            for _ in 0..count {
                let is_once = passage != Passage::Timed || random.bool();
                let room = random.usize(..ROOMS).min(random.usize(..ROOMS));
                let has_corner = switches.iter().filter(|it| it.room == room).count() < 3;
                // Something that is needed may also be what shuts a door.
                match switches.iter_mut().find(|it| it.fires.is_none() && passage == Passage::Slams)
                {
                    Some(shared) if random.bool() => shared.fires = fires,
                    _ if has_corner => switches.push(Switch { room, key, fires, is_once }),
                    _ => {}
                }
            }
        }
        Self { floors, passages, switches, exit }
    }

    fn moves(&self, state: State) -> Vec<State> {
        let mut moves = Vec::new();
        for (number, switch) in
            self.switches.iter().enumerate().filter(|it| it.1.room == state.room)
        {
            if state.used >> number & 1 == 0 && switch.key.is_none_or(|key| !state.keys[key]) {
                let mut next =
                    State { used: state.used | u32::from(switch.is_once) << number, ..state };
                switch.key.inspect(|&key| next.keys[key] = true);
                switch.fires.inspect(|&door| next.firings[door] = (next.firings[door] + 1).min(2));
                moves.push(next);
            }
        }
        let mut later = state;
        for (number, (passage, [a, b])) in self.passages.into_iter().zip(NEIGHBOURS).enumerate() {
            if passage == Passage::Timed {
                later.firings[number] = 0;
            }
            if state.room != a && state.room != b {
                continue;
            }
            let (mut next, firings) =
                (State { room: a + b - state.room, ..state }, state.firings[number]);
            let is_open = match passage {
                Passage::Wall => false,
                Passage::Open => self.floors[next.room] <= self.floors[state.room],
                Passage::Locked(key) if firings == 0 => {
                    next.firings[number] = 1;
                    std::mem::take(&mut next.keys[key])
                }
                Passage::Remote(count) => firings >= count,
                Passage::Locked(_) | Passage::Timed => firings > 0,
                Passage::Slams => firings == 0,
            };
            moves.extend(is_open.then_some(next));
        }
        moves.push(later);
        moves
    }

    /// Whether it can be finished, and whether it can be spoiled.
    fn solve(&self) -> (bool, bool) {
        let (mut before, mut left) =
            (HashMap::from([(State::default(), Vec::new())]), vec![State::default()]);
        while let Some(state) = left.pop() {
            for next in self.moves(state) {
                left.extend((!before.contains_key(&next)).then_some(next));
                before.entry(next).or_default().push(state);
            }
        }
        let (mut winning, mut left) =
            (HashSet::new(), Vec::from_iter(before.keys().filter(|state| state.room == self.exit)));
        while let Some(state) = left.pop() {
            if winning.insert(state) {
                left.extend(&before[state]);
            }
        }
        (!winning.is_empty(), winning.len() < before.len())
    }

    fn map(&self) -> String {
        let corner = |room: usize| [room as i32 % 3 * PITCH, room as i32 / 3 * PITCH];
        let block = |[x, y]: [i32; 2], [wide, deep]: [i32; 2], [low, high]: [i32; 2], texture| {
            brush([x, y, low], [x + wide, y + deep, high], texture)
        };
        let (size, tall) = ([3 * PITCH + 16, 2 * PITCH + 16], [0, CEILING]);
        let mut world = [[-16, 0], [CEILING, CEILING + 16]]
            .map(|z| block([-16, -16], size, z, "wall"))
            .concat();
        world +=
            &[-16, 3 * PITCH - 16].map(|x| block([x, -16], [16, size[1]], tall, "wall")).concat();
        world +=
            &[-16, 2 * PITCH - 16].map(|y| block([-16, y], [size[0], 16], tall, "wall")).concat();
        for room in (0..ROOMS).filter(|&room| self.floors[room] > 0) {
            world += &block(corner(room), [ROOM; 2], [0, DROP], "wall");
        }
        let mut entities = entity("info_player_start", &format!("origin=80 80 {}", DROP + 24), "");
        for (number, (passage, [a, b])) in self.passages.into_iter().zip(NEIGHBOURS).enumerate() {
            let [x, y] = corner(b);
            let piece = |from, length, z| {
                if b == a + 1 {
                    block([x - 16, y + from], [16, length], z, "wall")
                } else {
                    block([x + from, y - 16], [length, 16], z, "wall")
                }
            };
            let sill =
                if passage == Passage::Wall { CEILING } else { self.floors[a].max(self.floors[b]) };
            world += &(piece(-16, 64, tall) + &piece(112, 64, tall) + &piece(48, 64, [-16, sill]));
            let keys = match passage {
                Passage::Wall | Passage::Open => continue,
                Passage::Locked(key) => format!("spawnflags={}", 16 >> key),
                Passage::Remote(count) => {
                    entities += &entity(
                        "trigger_counter",
                        &format!("targetname=door{number};count={count};target=counted{number}"),
                        "",
                    );
                    format!("wait=-1;targetname=counted{number}")
                }
                Passage::Timed => format!("wait=15;targetname=door{number}"),
                Passage::Slams => format!("wait=-1;spawnflags=1;targetname=door{number}"),
            };
            entities += &entity(
                "func_door",
                &format!("angle=-1;speed=2000;lip=-4;{keys}"),
                &piece(48, 64, [sill, CEILING]),
            );
        }
        for (number, switch) in self.switches.iter().enumerate() {
            // Far enough from the walls that a key cannot be taken through one.
            let slot =
                self.switches[..number].iter().filter(|other| other.room == switch.room).count()
                    as i32;
            let ([x, y], floor) = (corner(switch.room), self.floors[switch.room]);
            let [x, y] = [x + slot % 2 * (ROOM - 48), y + slot / 2 * (ROOM - 48)];
            let target = switch.fires.map(|door| format!("target=door{door}")).unwrap_or_default();
            let pad = block([x + 16, y + 16], [16; 2], [floor, floor + 32], "trigger");
            entities += &match switch.key {
                Some(key) => entity(
                    &format!("item_key{}", key + 1),
                    &format!("origin={} {} {};{target}", x + 24, y + 24, floor + 24),
                    "",
                ),
                None => entity(
                    if switch.is_once { "trigger_once" } else { "trigger_multiple" },
                    &target,
                    &pad,
                ),
            };
        }
        let exit = block(corner(self.exit).map(|at| at + ROOM - 24), [24; 2], tall, "trigger");
        entity("worldspawn", "", &world)
            + &entities
            + &entity("trigger_changelevel", "map=next", &exit)
    }
}

/// The report as it is when the verdict is known.
fn verdict_of(rig: &mut Rig, puzzle: &Puzzle) -> Report {
    let level = level(puzzle.map());
    let settings = level.settings(&Options::default().for_check()).unwrap().0;
    let mut checking =
        Checking::begin(rig.tiles(level, settings), Default::default(), Default::default(), false)
            .unwrap();
    loop {
        let soon = Instant::now() + Duration::from_secs(1);
        let report = checking.serve(soon, soon).unwrap().or(checking.preview.take());
        if let Some(report) = report.filter(|report| report.verdict != Verdict::NotSearched) {
            return report;
        }
    }
}

/// `ZWALK_PUZZLES` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ZWALK_PUZZLES").map_or(40, |count| count.parse().unwrap())
}

#[test]
fn the_verdict_is_the_solvers() {
    let (rig, mut seen) = (&mut Rig::new(), HashSet::new());
    for seed in seeds() {
        let puzzle = Puzzle::new(seed);
        let (report, can_finish) = (verdict_of(rig, &puzzle), puzzle.solve().0);
        assert_eq!(
            (report.verdict == Verdict::Finished, report.complete),
            (can_finish, true),
            "seed {seed}: {puzzle:?}"
        );
        seen.insert(can_finish);
    }
    assert_eq!(seen.len(), 2);
}

#[test]
fn a_soft_lock_or_a_trap_is_reported_only_where_the_solver_has_one() {
    let (rig, mut found) = (&mut Rig::new(), 0);
    for seed in seeds().step_by(3) {
        let puzzle = Puzzle::new(seed);
        let (true, can_spoil) = puzzle.solve() else { continue };
        let report = check(rig, level(puzzle.map()));
        let is_reported = kinds(&report)
            .iter()
            .any(|kind| [FindingKind::SoftLock, FindingKind::Trap].contains(kind));
        assert!(
            can_spoil || !is_reported,
            "seed {seed}: {:?}",
            Vec::from_iter(report.findings.iter().map(|it| &it.text))
        );
        found += usize::from(is_reported);
    }
    assert!(found > 0);
}
