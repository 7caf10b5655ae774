//! What works each machine: the wiring, read backwards.

use crate::games::machine::{Keys, Kind, Pickup};
use crate::level::Level;

/// The machines that fire, remove, unlock or carry each machine.
pub fn causes(level: &Level) -> Vec<Vec<usize>> {
    let mut causes = vec![Vec::new(); level.machines.len()];
    for (number, machine) in level.machines.iter().enumerate() {
        machine.targets().for_each(|target| causes[target].push(number));
        causes[number].extend(machine.master.game);
        causes[number].extend(keys_for(level, machine.lock()));
        causes[number].extend(machine.watched_doors());
        machine.also_works().inspect(|&other| causes[other].push(number));
        match &machine.kind {
            Kind::Mover(mover) => {
                // Leaves are joined through the first, since joining every pair is quadratic.
                if let Some(&first) = mover.leaves.first().filter(|&&first| first != number) {
                    causes[number].push(first);
                    causes[first].push(number);
                }
            }
            Kind::Item(item) => {
                causes[number].extend(item.footing.carrier.map(|carrier| carrier.0))
            }
            Kind::Monster(monster) => causes[number].extend(monster.ambush.map(|ambush| ambush.0)),
            _ => {}
        }
    }
    causes
}

/// The items that are keys of this lock.
pub fn keys_for(level: &Level, lock: Keys) -> impl Iterator<Item = usize> {
    let fits = move |&number: &usize| match level.machines[number].kind {
        Kind::Item(item) => matches!(item.pickup, Pickup::Key(key) if lock.holds(key)),
        _ => false,
    };
    (0..if lock.is_empty() { 0 } else { level.machines.len() }).filter(fits)
}
