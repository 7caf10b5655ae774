//! What being fired does to each kind of machine.

use super::state::{Existence, Firing, MAX_FIRINGS, Machinery, Memory, NEVER, News};
use crate::games::machine::{Keys, Kind, Machine, Switch, WhileBusy};
use crate::settings::Rules;

/// A named teleporter works for this many seconds after it is fired.
const GATE_TIME: f64 = 0.2;
/// Under game rules a relay passes on at most this many firings in a tick. Only a loop in the wiring
/// makes more.
const RELAY_FIRINGS: u32 = 32;
/// A bolt of lightning lasts this many seconds.
const BOLT_TIME: f64 = 1.0;
/// A boss takes this many seconds to die.
const DEATH_THROES: f64 = 2.0;
/// A locked door or trigger repeats its message after this many seconds.
pub(super) const REMINDER: f64 = 2.0;

impl Machinery {
    /// Starts a tick. It carries out the firings that are due, and restarts the movers that have waited
    /// long enough.
    #[inline]
    pub fn advance(&mut self, machines: &[Machine]) {
        self.now = (self.now + 1).min(NEVER - 2);
        if !self.firings.is_empty() {
            self.follow_links(machines);
        }
        if self.hold_doors_open {
            (0..machines.len()).for_each(|number| self.hold_open(machines, number));
        }
        if !self.busy.is_empty() {
            self.wake(machines);
        }
    }

    /// Sets a machine off, as a touch or a shot does.
    pub fn fire(&mut self, machines: &[Machine], number: usize) {
        if self.is_here(number) && self.is_unlocked(machines, number) {
            self.react(machines, number, None);
        }
    }

    pub fn fire_targets(&mut self, machines: &[Machine], number: usize) {
        self.fire_targets_after(machines, number, 0.0);
    }

    /// A machine that has a gate as its master works only while that gate is on.
    #[inline]
    pub fn is_unlocked(&self, machines: &[Machine], number: usize) -> bool {
        machines[number].master.under(self.rules).is_none_or(|gate| self.is_on(machines, gate))
    }

    /// Whether a named teleporter has just been fired.
    pub fn is_gate_open(&self, number: usize) -> bool {
        self.now < self.states[number].until
    }

    /// Takes away an item, a monster or a wall, which fires its targets.
    pub fn consume(&mut self, machines: &[Machine], number: usize) {
        self.remove(number);
        self.fire_targets(machines, number);
    }

    /// Uses up a key and returns true, or tells the player that the key is needed.
    pub(super) fn spend(&mut self, number: usize, key: Keys) -> bool {
        let has_it = self.keys.holds(key);
        if has_it {
            self.keys = self.keys.minus(key);
        } else if self.take_turn(number, REMINDER) {
            self.news = Some(News::Needs(key));
        }
        has_it
    }

    fn fire_targets_after(&mut self, machines: &[Machine], number: usize, seconds: f64) {
        let machine = &machines[number];
        if self.rules == Rules::Game {
            self.secrets += u32::from(machine.is_secret);
            // A door shows its message only to a player who finds it shut.
            let speaks = machine.message.is_some() && !machine.is_door();
            let news = speaks.then_some(News::Message(number));
            self.news = news.or(machine.is_secret.then_some(News::Secret)).or(self.news);
        }
        self.queue_links(machine, number, false, seconds);
    }

    pub(super) fn queue_links(
        &mut self,
        machine: &Machine,
        number: usize,
        on_return: bool,
        seconds: f64,
    ) {
        for (link, at) in machine.links.iter().zip(0..) {
            if link.on_return == on_return
                && link.works.under(self.rules)
                && self.firings.len() < MAX_FIRINGS
            {
                let due = self.after(Some(seconds + link.delay));
                self.firings.push(Firing { due, source: number as u32, link: at });
            }
        }
    }

    fn follow_links(&mut self, machines: &[Machine]) {
        // The firings before `next` are not due. New firings are added at the end, so the loop reaches them.
        let mut next = 0;
        for _ in 0..MAX_FIRINGS {
            let Some(due) = self.firings[next..].iter().position(|firing| firing.due <= self.now)
            else {
                break;
            };
            next += due;
            let Firing { source, link, .. } = self.firings.remove(next);
            let link = &machines[source as usize].links[link as usize];
            for &target in link.machines.iter() {
                if link.removes {
                    self.remove(target)
                } else {
                    self.receive(machines, target, source as usize)
                }
            }
        }
    }

    /// Fires a machine as the target of `source`.
    fn receive(&mut self, machines: &[Machine], number: usize, source: usize) {
        let machine = &machines[number];
        self.states[number].existence = match (machine.switch, self.states[number].existence) {
            (Switch::On | Switch::Toggle, Existence::Absent) if machine.mover().is_some() => {
                self.make_busy(number);
                Existence::Due
            }
            (Switch::On | Switch::Toggle, Existence::Absent) => Existence::Here,
            (Switch::Toggle, Existence::Here | Existence::Due) => Existence::Absent,
            (_, Existence::Here) if self.is_unlocked(machines, number) => {
                return self.react(machines, number, Some(source));
            }
            (_, unchanged) => unchanged,
        };
    }

    fn react(&mut self, machines: &[Machine], number: usize, source: Option<usize>) {
        let state = self.states[number];
        let is_game = self.rules == Rules::Game;
        match &machines[number].kind {
            Kind::Mover(mover) => return self.set_going(machines, number, mover),
            Kind::Trigger { wait, .. } if state.until <= self.now => {
                self.states[number].until = self.after(*wait).max(self.now + 1);
                self.fire_targets(machines, number);
            }
            &Kind::Relay { once, while_busy, .. } if !(once && state.has_acted) => {
                let is_own = |firing: &Firing| firing.source as usize == number;
                match if is_game { while_busy } else { WhileBusy::Repeats } {
                    WhileBusy::Ignores
                        if source == Some(number) || self.firings.iter().any(is_own) =>
                    {
                        return;
                    }
                    WhileBusy::Restarts if self.firings.iter().any(is_own) => {
                        return self.postpone(machines, number);
                    }
                    _ => self.relay(machines, number),
                }
            }
            &Kind::Counter(count) if state.memory.firings() < count => {
                self.count(machines, number, count)
            }
            Kind::Timer { .. } => {
                let runs = state.is_busy && state.until != NEVER;
                self.states[number].until = if runs { NEVER } else { self.now };
                self.make_busy(number);
            }
            Kind::Gate { inputs } => {
                let input = inputs.iter().position(|&input| Some(input) == source);
                let bit = input.map_or(0, |input| 1 << input);
                self.states[number].memory = Memory::Inputs(state.memory.inputs() ^ bit);
                if self.is_on(machines, number) {
                    self.fire_targets(machines, number);
                }
            }
            &Kind::KeyTrigger(key) if !is_game || self.spend(number, key) => {
                self.consume(machines, number)
            }
            Kind::Teleporter { zone, gated, .. } if zone.volumes.is_empty() && !gated.game => {
                self.fired_from_afar = Some(number)
            }
            Kind::Teleporter { .. } => self.states[number].until = self.after(Some(GATE_TIME)),
            Kind::Hurt { zone, .. } | Kind::JumpPad { zone, .. } if zone.volumes.is_empty() => {
                self.fired_from_afar = Some(number)
            }
            Kind::Exit { when_fired: true, .. } => self.fired_from_afar = Some(number),
            Kind::Lightning { electrodes, boss } if is_game && state.until <= self.now => {
                self.strike(machines, number, electrodes, *boss);
            }
            _ => {}
        }
        self.states[number].has_acted = true;
    }

    fn relay(&mut self, machines: &[Machine], number: usize) {
        let limit = if self.rules == Rules::Game { RELAY_FIRINGS } else { 1 };
        if std::mem::replace(&mut self.states[number].until, self.now + 1) <= self.now {
            self.states[number].memory = Memory::Nothing;
        }
        if self.add_firing(number) <= limit {
            self.fire_targets(machines, number);
        }
    }

    /// Starts the delays of a machine's waiting firings again.
    fn postpone(&mut self, machines: &[Machine], number: usize) {
        for at in 0..self.firings.len() {
            let Firing { source, link, .. } = self.firings[at];
            if source as usize == number {
                self.firings[at].due =
                    self.after(Some(machines[number].links[link as usize].delay));
            }
        }
    }

    fn add_firing(&mut self, number: usize) -> u32 {
        let count = self.states[number].memory.firings().saturating_add(1);
        self.states[number].memory = Memory::Firings(count);
        count
    }

    fn count(&mut self, machines: &[Machine], number: usize, wanted: u32) {
        match wanted - self.add_firing(number) {
            0 => self.fire_targets(machines, number),
            more if self.rules == Rules::Game => self.news = Some(News::MoreToGo(more)),
            _ => {}
        }
    }

    fn is_on(&self, machines: &[Machine], gate: usize) -> bool {
        let Kind::Gate { inputs } = &machines[gate].kind else { return true };
        self.states[gate].memory.inputs().count_ones() as usize == inputs.len()
    }

    fn strike(
        &mut self,
        machines: &[Machine],
        number: usize,
        electrodes: &[usize],
        boss: Option<usize>,
    ) {
        let is_in_place = |&door: &usize| {
            machines[door]
                .mover()
                .is_some_and(|door| self.of(door).outward && !self.of(door).moving)
        };
        if electrodes.len() < 2 || !electrodes.iter().all(is_in_place) {
            return;
        }
        let end = self.after(Some(BOLT_TIME));
        self.states[number].until = end + 1;
        for &door in electrodes {
            self.states[door].until = end;
            self.make_busy(door);
        }
        if let Some(boss) = boss.filter(|&boss| self.is_here(boss) && self.has_acted(boss))
            && let Kind::Boss { bolts } = machines[boss].kind
            && self.add_firing(boss) == bolts
        {
            self.remove(boss);
            self.fire_targets_after(machines, boss, DEATH_THROES);
        }
    }

    fn wake(&mut self, machines: &[Machine]) {
        for at in 0..self.busy.len() {
            let number = self.busy[at] as usize;
            match &machines[number].kind {
                _ if self.states[number].until > self.now || !self.is_here(number) => {}
                Kind::Mover(mover) if !self.of(mover).moving => self.go_on(machines, number),
                &Kind::Timer { period, .. } => {
                    self.states[number].until = self.after(Some(period)).max(self.now + 1);
                    self.fire_targets(machines, number);
                }
                _ => {}
            }
        }
        let Self { states, movers, busy, .. } = self;
        busy.retain(|&number| {
            let state = &mut states[number as usize];
            let mover = machines[number as usize].mover();
            let moves = mover.is_some_and(|mover| movers[mover.model - 1].moving);
            state.is_busy = match state.existence {
                Existence::Here => moves || state.until != NEVER,
                other => other == Existence::Due,
            };
            state.is_busy
        });
    }
}
