//! Carries a game's progress over to its level as that has been saved again.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem::discriminant;

use super::state::{Firing, Machinery, MoverState};
use crate::games::machine::{Mover, Role, Thing};
use crate::level::Level;

impl Machinery {
    /// Takes the keys of `old`, and the state of each machine that had acted there and can be
    /// recognised in `level`. The other machines stay as the level begins.
    pub fn take_up(&mut self, level: &Level, old: &Self, before: &Level) {
        (self.keys, self.secrets, self.now) = (old.keys, old.secrets, old.now);
        let pairs = same_machines(before, level);
        // What fires as the level begins has done so already.
        let mut is_known = vec![false; level.machines.len()];
        pairs.iter().for_each(|&(_, number)| is_known[number] = true);
        self.firings.retain(|firing| !is_known[firing.source as usize]);
        for &(was, number) in &pairs {
            let state = old.states[was];
            if !state.has_acted && !old.stays_changed(before, was) {
                continue;
            }
            if let Some((from, to)) =
                before.machines[was].mover().zip(level.machines[number].mover())
            {
                let Some(moved) = carried(*old.of(from), from, to) else { continue };
                *self.of_mut(to) = moved;
            }
            self.states[number] = state;
        }
        self.busy.clear();
        self.busy.extend((0..).zip(&self.states).filter(|it| it.1.is_busy).map(|it| it.0));
        let numbers: HashMap<_, _> = pairs.into_iter().collect();
        self.firings.extend(old.firings.iter().filter_map(|firing| {
            let source = *numbers.get(&(firing.source as usize))?;
            let links = [&before.machines[firing.source as usize], &level.machines[source]]
                .map(|it| it.links.len());
            (links[0] == links[1]).then_some(Firing { source: source as u32, ..*firing })
        }));
    }
}

/// The state of the mover `from`, for the mover `to`. `None` if `to` works in another way.
fn carried(state: MoverState, from: &Mover, to: &Mover) -> Option<MoverState> {
    let (old_stop, goal) = (state.stop as usize, from.stops[state.stop as usize].offset);
    let stop = match to.role {
        role if discriminant(&role) != discriminant(&from.role) => return None,
        // A train's stops are numbered as the entities are, and an edit shifts those numbers.
        Role::Train { first, .. } => {
            let track = std::iter::successors(Some(first), |&stop| to.stops[stop].next);
            track.take(to.stops.len()).find(|&stop| to.stops[stop].offset == goal)?
        }
        _ => Some(old_stop).filter(|_| to.stops.len() == from.stops.len())?,
    };
    let is_at_stop = !state.moving && state.offset.abs() == from.offset_at(old_stop).abs();
    let offset = match to.offset_at(stop) {
        there if is_at_stop => {
            if state.mirrored {
                -there
            } else {
                there
            }
        }
        _ if to.hinge.is_some() => state.offset,
        _ => state.offset.clamp(to.travel.min, to.travel.max),
    };
    Some(MoverState { offset, stop: stop as u32, ..state })
}

/// The numbers of the machines that are the same in two versions of a level. An edit may renumber the
/// entities, and may move or rename one. So entities of one class are paired by place and name, then by
/// either, and then by their order if as many are left in each version.
fn same_machines(old: &Level, new: &Level) -> Vec<(usize, usize)> {
    let mut left = [old, new].map(|level| {
        Vec::from_iter(level.scenario.things.iter().filter(|thing| thing.machine.is_some()))
    });
    let place = |thing: &Thing| thing.at.to_array().map(f64::to_bits);
    let things = [
        pair_by(&mut left, |thing| Some((place(thing), &thing.name))),
        pair_by(&mut left, |thing| Some(place(thing))),
        pair_by(&mut left, |thing| thing.name.as_ref()),
        pair_by(&mut left, |_| Some(())),
    ];
    // An entity's second machine follows its first.
    let own = |level: &Level, thing: &Thing| {
        let numbers = thing.machine.unwrap_or_default()..level.machines.len();
        Vec::from_iter(numbers.take_while(|&number| level.machines[number].entity == thing.entity))
    };
    let kind = |level: &Level, number: usize| discriminant(&level.machines[number].kind);
    let machines =
        things.into_iter().flatten().flat_map(|(a, b)| own(old, a).into_iter().zip(own(new, b)));
    machines.filter(|&(a, b)| kind(old, a) == kind(new, b)).collect()
}

/// Takes out of both lists the things of a class that share a mark, if each list has as many of them.
fn pair_by<'a, Mark: Hash + Eq>(
    left: &mut [Vec<&'a Thing>; 2],
    mark: impl Fn(&'a Thing) -> Option<Mark>,
) -> Vec<(&'a Thing, &'a Thing)> {
    let group_of = |thing: &'a Thing| Some((&thing.classname, mark(thing)?));
    let mut groups: HashMap<_, [Vec<_>; 2]> = HashMap::new();
    for (side, things) in left.iter().enumerate() {
        for (group, &thing) in things.iter().filter_map(|it| Some((group_of(it)?, it))) {
            groups.entry(group).or_default()[side].push(thing);
        }
    }
    groups.retain(|_, [old, new]| old.len() == new.len());
    for things in left {
        things.retain(|thing| group_of(thing).is_none_or(|group| !groups.contains_key(&group)));
    }
    groups.into_values().flat_map(|[old, new]| old.into_iter().zip(new)).collect()
}
