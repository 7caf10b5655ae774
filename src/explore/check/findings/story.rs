//! The proof in words: what the way to the exit needs, and what it does without.

use glam::{DVec3, Vec3Swizzles};

use super::doors::root_cause;
use super::playthrough::Playthrough;
use super::report::{Finding, FindingKind, Report, StoryStep};
use super::wording::{machine_in_full, name_and_place, thing_of};
use crate::explore::check::bot::MachineRole;
use crate::explore::check::search::Searcher;
use crate::games::machine::{Keys, Kind, Machine, Role};
use crate::level::Level;

/// In body widths: a way that comes this near to both sides of a door has gone round it.
const BESIDE_DOOR: f64 = 3.0;

/// Writes the story of a playthrough into the report, with its notes.
pub fn tell(searcher: &Searcher, played: &Playthrough, report: &mut Report) {
    let level = &searcher.stage.level;
    let is_needed = needs(level, played);
    let mut steps = Vec::from_iter((0..is_needed.len()).filter(|&number| is_needed[number]));
    // A door comes in the story when the body goes through it, and not when it opens.
    steps.sort_by_key(|&number| played.passed_at[number].or(played.acted_at[number]));
    let mut told_doors = Vec::new();
    steps.retain(|&number| {
        let door = first_leaf(level, number);
        !told_doors.contains(&door) && {
            told_doors.push(door);
            true
        }
    });
    let step = |&number: &usize| {
        let (machine, thing) = (&level.machines[number], thing_of(level, number)?);
        let noun = noun_for(machine, &thing.classname)?;
        Some(StoryStep {
            text: format!("the {noun} on line {}", thing.line),
            entity: thing.entity,
            line: thing.line,
            is_routine: searcher.roles.of[number] == MachineRole::AutoDoor,
        })
    };
    report.story = steps.iter().filter_map(step).collect();
    let keys = |test: &dyn Fn(usize) -> bool| {
        let keys = (0..is_needed.len()).filter(|&it| test(it)).map(|it| level.machines[it].key());
        keys.fold(Keys::NONE, Keys::with)
    };
    report.needless_keys = keys(&|_| true).without(keys(&|number| is_needed[number]));
    report.notes.extend(skipped(searcher, played, &is_needed, report.needless_keys));
    let backward = |&number: &usize| backward_trigger(searcher, played, &steps, number);
    report.notes.extend(steps.iter().filter_map(backward));
}

/// For each machine, whether the way needs it: it is the exit, the body passed it, or it worked a
/// needed machine before that was used.
fn needs(level: &Level, played: &Playthrough) -> Vec<bool> {
    let mut is_needed = vec![false; level.machines.len()];
    let passed = played.passed_at.iter().enumerate().filter_map(|(it, &at)| Some((it, at?)));
    let mut left = Vec::from_iter(passed.chain([(played.exit, played.trail.len())]));
    while let Some((number, used_at)) = left.pop() {
        if std::mem::replace(&mut is_needed[number], true) {
            continue;
        }
        // A key that was picked up after its door had opened did not open it.
        let is_in_time = |cause: usize, at: usize| match level.machines[cause].key() {
            Keys::NONE => at <= used_at,
            _ => at <= played.acted_at[number].unwrap_or(used_at),
        };
        let acted = level.wiring.causes(number).filter_map(|it| Some((it, played.acted_at[it]?)));
        left.extend(acted.filter(|&(it, at)| is_in_time(it, at)).map(|(it, _)| (it, used_at)));
    }
    is_needed
}

fn first_leaf(level: &Level, number: usize) -> usize {
    let leaves = level.machines[number].mover().map_or(&[][..], |mover| &mover.leaves);
    leaves.first().copied().unwrap_or(number)
}

/// What the story calls a machine, or `None` for one that the player never meets, such as a relay.
fn noun_for(machine: &Machine, classname: &str) -> Option<String> {
    let noun = match &machine.kind {
        _ if !machine.key().is_empty() => return Some(machine.key().to_string()),
        Kind::KeyTrigger(key) => return Some(format!("{key}'s lock")),
        _ if !machine.lock().is_empty() => return Some(format!("{}'s door", machine.lock())),
        Kind::Mover(mover) => match mover.role {
            Role::Door { .. } => "door",
            Role::Button { .. } => "button",
            Role::Lift { .. } | Role::TwoWayLift { .. } => "lift",
            Role::Train { .. } => "train",
            Role::Spinner { .. } | Role::Wall { .. } => classname,
            Role::Double { .. } => return None,
        },
        Kind::Trigger { zone, .. } if zone.is_felt.game || machine.action.is_some() => "trigger",
        Kind::Teleporter { .. } => "teleporter",
        Kind::JumpPad { .. } => "jump pad",
        Kind::Item(_) | Kind::Monster(_) | Kind::Boss { .. } => classname,
        _ => return None,
    };
    Some(noun.into())
}

/// A note for each lock that the way skips, each button's door that it goes round, and each other key
/// that it does without.
fn skipped(
    searcher: &Searcher,
    played: &Playthrough,
    is_needed: &[bool],
    needless: Keys,
) -> Vec<Finding> {
    let (level, mut notes, mut untold) = (&searcher.stage.level, Vec::new(), needless);
    let note = |number: usize, text: String| {
        thing_of(level, number).map(|thing| Finding::about(FindingKind::Skipped, thing, text))
    };
    for (number, machine) in level.machines.iter().enumerate() {
        let Some(thing) = thing_of(level, number) else { continue };
        if is_needed[number] || first_leaf(level, number) != number {
            continue;
        }
        let (lock, name) = (machine.lock(), name_and_place(level, thing));
        let how = if lock.is_empty() {
            let Some(button) = button_of_door_gone_round(searcher, played, number) else {
                continue;
            };
            format!("goes round {name}, which {} opens", machine_in_full(level, button))
        } else if needless.holds(lock) {
            format!("skips {name}, so the {lock} is not needed")
        } else {
            format!("skips {name}, which wants the {lock}")
        };
        untold = untold.without(lock);
        notes.extend(note(number, format!("the way to the exit {how}")));
    }
    for (number, lock) in level.machines.iter().map(Machine::lock).enumerate() {
        if let Some(key) = level.wiring.keys_for(number).next().filter(|_| untold.holds(lock)) {
            untold = untold.without(lock);
            let text = format!("the way to the exit needs no {lock}: its door opens without it");
            notes.extend(note(key, text));
        }
    }
    notes
}

/// The button of a door that stayed shut, if the body came close to both of the door's sides.
fn button_of_door_gone_round(
    searcher: &Searcher,
    played: &Playthrough,
    number: usize,
) -> Option<usize> {
    let (level, settings) = (&searcher.stage.level, searcher.first.settings());
    let is_shut =
        searcher.roles.of[number] == MachineRole::RemoteDoor && played.acted_at[number].is_none();
    let door =
        level.machines[number].mover().filter(|door| is_shut && door.open_stop() > 0)?.bounds;
    let (across, near) = (DVec3::AXES[door.size().min_position()], BESIDE_DOOR * settings.width());
    let is_on_side = |side: f64| {
        let mut waists = played.trail.iter().map(|feet| feet + DVec3::Y * settings.height / 2.0);
        waists
            .any(|it| side * (it - door.centre()).dot(across) > 0.0 && door.distance_to(it) < near)
    };
    let is_passage = across != DVec3::Y && door.size().y >= settings.height;
    (is_passage && is_on_side(1.0) && is_on_side(-1.0)).then_some(())?;
    let is_button = |number: usize| searcher.roles.of[number] == MachineRole::Button;
    Some(root_cause(level, number, is_button)).filter(|&cause| is_button(cause))
}

/// A note if a trigger of the story fires only for a player who looks back the way that they came. A
/// trigger that is meant for the way back is left alone: the story has another step in between.
fn backward_trigger(
    searcher: &Searcher,
    played: &Playthrough,
    steps: &[usize],
    number: usize,
) -> Option<Finding> {
    let (level, width) = (&searcher.stage.level, searcher.first.settings().width());
    let Kind::Trigger { zone, facing: Some(facing), .. } = &level.machines[number].kind else {
        return None;
    };
    let (fired_at, trail) = (played.acted_at[number]?, &played.trail);
    let is_inside = |feet: &DVec3| zone.bounds.touches(searcher.first.touch_box(*feet));
    let met_at = trail[..=fired_at].iter().position(is_inside)?;
    let to_zone = |feet: &DVec3| (feet.clamp(zone.bounds.min, zone.bounds.max) - feet).xz();
    let approach = trail[..met_at].iter().rev().map(to_zone).find(|way| way.length() > width)?;
    let is_between = |&step: &usize| {
        let mut times = [played.acted_at[step], played.passed_at[step]].into_iter().flatten();
        times.any(|at| (met_at..fired_at).contains(&at))
    };
    let faces_back = approach.normalize().dot(facing.xz()) < -std::f64::consts::FRAC_1_SQRT_2;
    let thing = thing_of(level, number).filter(|_| faces_back && !steps.iter().any(is_between))?;
    let text = format!(
        "{} fires only for a player who faces away from it, back the way that they came; check its `angle`",
        name_and_place(level, thing)
    );
    Some(Finding::about(FindingKind::Entity, thing, text))
}
