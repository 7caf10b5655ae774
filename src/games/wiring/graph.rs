//! The wiring as a graph: which machines act on which, and how.

use std::collections::HashMap;
use std::sync::Arc;

use crate::games::machine::{Keys, Kind, Machine};

/// How one machine acts on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tie {
    Fires,
    /// It names the other as a target, but the game never follows the link.
    FiresInWalkthrough,
    Removes,
    /// It is a key that fits the other's lock.
    Unlocks,
    /// It has no link to the other, but is its master, its carrier, a leaf of the same door, the cue
    /// of its ambush, or a part of the same lightning.
    Enables,
}

impl Tie {
    pub fn fires(self) -> bool {
        matches!(self, Self::Fires | Self::FiresInWalkthrough)
    }

    /// Whether the tie comes from a name, such as a `target`.
    pub fn is_link(self) -> bool {
        self.fires() || self == Self::Removes
    }
}

/// From a cause to its effects, or back.
#[derive(Clone, Copy)]
pub enum Towards {
    Effects,
    Causes,
}

/// Each of `causes` acts on each of `effects`. Thousands of machines may share a name, so listing every
/// pair would be quadratic.
#[derive(Clone, Debug)]
struct Net {
    tie: Tie,
    causes: Vec<usize>,
    effects: Arc<[usize]>,
}

#[derive(Clone, Debug, Default)]
pub struct Wiring {
    nets: Vec<Net>,
    /// For each machine, the nets in which it is a cause.
    outgoing: Vec<Vec<usize>>,
    /// For each machine, the nets in which it is an effect.
    incoming: Vec<Vec<usize>>,
    most_firings: Vec<u32>,
}

impl Wiring {
    pub fn of(machines: &[Machine]) -> Self {
        let nets = [links(machines), keys(machines), unnamed_ties(machines)].concat();
        let (mut outgoing, mut most_firings) =
            (vec![Vec::new(); machines.len()], vec![0_u32; machines.len()]);
        let mut incoming = outgoing.clone();
        for (number, net) in nets.iter().enumerate() {
            let times = |&cause: &usize| if machines[cause].fires_once() { 1 } else { u32::MAX };
            let firers = net.causes.iter().filter(|_| net.tie == Tie::Fires);
            let firings = firers.map(times).fold(0, u32::saturating_add);
            net.causes.iter().for_each(|&cause| outgoing[cause].push(number));
            for &effect in net.effects.iter() {
                incoming[effect].push(number);
                most_firings[effect] = most_firings[effect].saturating_add(firings);
            }
        }
        Self { nets, outgoing, incoming, most_firings }
    }

    /// The machines that act on this one, or that it acts on.
    pub fn next_to(&self, machine: usize, way: Towards) -> impl Iterator<Item = (Tie, usize)> {
        let nets = match way {
            Towards::Effects => &self.outgoing[machine],
            Towards::Causes => &self.incoming[machine],
        };
        nets.iter().flat_map(move |&net| {
            let Net { tie, causes, effects } = &self.nets[net];
            let others = match way {
                Towards::Effects => &effects[..],
                Towards::Causes => causes,
            };
            others.iter().map(|&other| (*tie, other))
        })
    }

    /// The machines that fire, remove, unlock or carry this one.
    pub fn causes(&self, machine: usize) -> impl Iterator<Item = usize> {
        self.causes_by(machine, |_| true)
    }

    pub fn causes_by(
        &self,
        machine: usize,
        counts: impl Fn(Tie) -> bool,
    ) -> impl Iterator<Item = usize> {
        self.next_to(machine, Towards::Causes).filter(move |it| counts(it.0)).map(|it| it.1)
    }

    /// The items that are keys of this machine's lock.
    pub fn keys_for(&self, machine: usize) -> impl Iterator<Item = usize> {
        self.causes_by(machine, |tie| tie == Tie::Unlocks)
    }

    /// How often others can fire a machine in the game; `u32::MAX` if one can do so again and again.
    pub fn most_firings(&self, machine: usize) -> u32 {
        self.most_firings[machine]
    }

    /// Marks the machines that are seeds, and all that a mark spreads to. `passes(from, tie, to)` is
    /// asked once for each tie of each marked machine, even if `to` is marked already.
    pub fn spread(
        &self,
        way: Towards,
        is_seed: impl Fn(usize) -> bool,
        mut passes: impl FnMut(usize, Tie, usize) -> bool,
    ) -> Vec<bool> {
        let mut is_marked = Vec::from_iter((0..self.outgoing.len()).map(is_seed));
        let mut left = Vec::from_iter((0..is_marked.len()).filter(|&number| is_marked[number]));
        while let Some(from) = left.pop() {
            for (tie, to) in self.next_to(from, way) {
                if passes(from, tie, to) && !std::mem::replace(&mut is_marked[to], true) {
                    left.push(to);
                }
            }
        }
        is_marked
    }
}

/// The links to one name share their list, and become one net.
fn links(machines: &[Machine]) -> Vec<Net> {
    let (mut nets, mut numbers) = (Vec::new(), HashMap::new());
    for (cause, machine) in machines.iter().enumerate() {
        for link in &machine.links {
            let tie = match (link.removes, link.works.game) {
                (true, _) => Tie::Removes,
                (false, true) => Tie::Fires,
                (false, false) => Tie::FiresInWalkthrough,
            };
            let number = *numbers.entry((link.machines.as_ptr(), tie)).or_insert_with(|| {
                nets.push(Net { tie, causes: Vec::new(), effects: link.machines.clone() });
                nets.len() - 1
            });
            nets[number].causes.push(cause);
        }
    }
    nets
}

fn keys(machines: &[Machine]) -> Vec<Net> {
    let all = machines.iter().map(Machine::key).fold(Keys::NONE, Keys::with);
    let net = |key: Keys| {
        let holding = |keys: fn(&Machine) -> Keys| {
            (0..machines.len()).filter(move |&number| keys(&machines[number]).holds(key))
        };
        let (causes, effects) = (holding(Machine::key).collect(), holding(Machine::lock).collect());
        Net { tie: Tie::Unlocks, causes, effects }
    };
    all.kinds().map(net).collect()
}

fn unnamed_ties(machines: &[Machine]) -> Vec<Net> {
    let mut pairs = Vec::new();
    for (number, machine) in machines.iter().enumerate() {
        let mut causes = Vec::from_iter(machine.master.game);
        match &machine.kind {
            // Leaves are joined through the first, since joining every pair is quadratic.
            Kind::Mover(mover) => {
                let first = mover.leaves.first().filter(|&&first| first != number);
                causes.extend(first);
                pairs.extend(first.map(|&first| (number, first)));
            }
            Kind::Lightning { electrodes, boss } => {
                causes.extend(electrodes);
                pairs.extend(boss.map(|boss| (number, boss)));
            }
            Kind::Item(item) => causes.extend(item.footing.carrier.map(|carrier| carrier.0)),
            Kind::Monster(monster) => causes.extend(monster.ambush.map(|ambush| ambush.0)),
            _ => {}
        }
        pairs.extend(causes.into_iter().map(|cause| (cause, number)));
    }
    let net =
        |(cause, effect)| Net { tie: Tie::Enables, causes: vec![cause], effects: [effect].into() };
    pairs.into_iter().map(net).collect()
}
