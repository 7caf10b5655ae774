//! Quake 2's keys that do not simply lie in the level.

use super::machine::{Keys, Kind, Mistake, MistakeKind, NotSimulated, Thing};
use super::places::MapBuilder;
use super::wiring::graph::{Tie, Towards};
use crate::formats::map::entity::Entity;

/// If a `trigger_key` asks for a key that nothing in the file is, makes or drops, the player is assumed
/// to bring it from another level, with a note. `entities` are those of all skills.
pub fn assume_brought(entities: &[&Entity], map: &mut MapBuilder) {
    let others = entities.iter().filter(|entity| entity.class != "trigger_key");
    let values = others.flat_map(|entity| &entity.keys).map(|entry| entry.1.trim());
    let own = values.filter_map(Keys::of_class).fold(Keys::NONE, Keys::with);
    let scenario = &mut map.scenario;
    for thing in &scenario.things {
        if let Some(&Kind::KeyTrigger(key)) = thing.machine.map(|it| &map.machines[it].kind)
            && !own.holds(key)
        {
            let wrong = format!(
                "wants the {key}, which the level lacks; it is assumed to be brought from another"
            );
            scenario.faults.push(Mistake::of(MistakeKind::Entity, thing, true, &wrong));
            scenario.keys_brought =
                scenario.keys_brought.plus(key).unwrap_or(scenario.keys_brought);
        }
    }
}

/// A `target_spawner` makes its key only once here. These could make a second, for a second keyhole.
pub fn spawners_that_repeat(map: &MapBuilder) -> Vec<NotSimulated> {
    let repeats = |thing: &&Thing| {
        thing
            .machine
            .filter(|_| thing.classname.eq_ignore_ascii_case("target_spawner"))
            .is_some_and(|it| {
                let mut locks =
                    map.wiring.next_to(it, Towards::Effects).filter(|it| it.0 == Tie::Unlocks);
                map.wiring.most_firings(it) > 1 && locks.nth(1).is_some()
            })
    };
    let left_out = |thing: &Thing| NotSimulated::of(thing, Some("target".into()), Vec::new());
    map.scenario.things.iter().filter(repeats).map(left_out).collect()
}
