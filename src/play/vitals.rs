//! A player's health under game rules, and the damage that each game does for liquids and falls.

use crate::games::machine::Pickup;
use crate::settings::Engine;
use crate::walk::body::Liquid;
use crate::walk::{TICK, Walker};

const FULL_HEALTH: f32 = 100.0;
/// The seconds that the player can hold its breath, and that a suit, breather or shield lasts.
const BREATH: f64 = 12.0;
const PROTECTION_TIME: f64 = 30.0;

#[derive(Clone, Copy)]
struct Burn {
    /// The damage for each level of depth, of which there are three.
    damage: f32,
    /// In seconds.
    interval: f64,
}

struct Hazards {
    lava: Burn,
    lava_in_suit: Burn,
    slime: Burn,
    /// The damage of one second of drowning, given the number of such seconds before it.
    drowning: fn(u32) -> f32,
    /// The damage of a landing, given its speed in map units a second and the depth of the water there.
    landing: fn(f64, u8) -> f64,
}

const QUAKE: Hazards = Hazards {
    lava: Burn { damage: 10.0, interval: 0.2 },
    lava_in_suit: Burn { damage: 10.0, interval: 1.0 },
    slime: Burn { damage: 4.0, interval: 1.0 },
    drowning: |before| if before < 6 { 4 + 2 * before } else { 10 + 2 * (before % 3) } as f32,
    landing: |speed, depth| if speed > 650.0 && depth == 0 { 5.0 } else { 0.0 },
};

const QUAKE_2: Hazards = Hazards {
    lava: Burn { damage: 3.0, interval: 0.1 },
    lava_in_suit: Burn { damage: 1.0, interval: 0.1 },
    slime: Burn { damage: 1.0, interval: 0.1 },
    drowning: |before| (4 + 2 * before).min(15) as f32,
    landing: |speed, depth| ((shock(speed, depth) - 30.0) / 2.0).ceil(),
};

const QUAKE_3: Hazards = Hazards {
    lava: Burn { damage: 30.0, interval: 0.7 },
    lava_in_suit: Burn { damage: 0.0, interval: 0.7 },
    slime: Burn { damage: 10.0, interval: 0.7 },
    landing: |speed, depth| match shock(speed, depth) {
        60.0.. => 10.0,
        40.0.. => 5.0,
        _ => 0.0,
    },
    ..QUAKE_2
};

/// Half-Life's liquids burn on every frame.
const HALF_LIFE: Hazards = Hazards {
    lava: Burn { damage: 10.0, interval: TICK },
    slime: Burn { damage: 4.0, interval: TICK },
    drowning: |before| (1 + before).min(5) as f32,
    landing: |speed, depth| if depth == 0 { (speed - 580.0) / 4.44 } else { 0.0 },
    ..QUAKE
};

fn shock(speed: f64, depth: u8) -> f64 {
    speed * speed / 10_000.0 * [1.0, 0.5, 0.25, 0.0][usize::from(depth)]
}

fn hazards(engine: Engine) -> &'static Hazards {
    match engine {
        Engine::Quake | Engine::Generic => &QUAKE,
        Engine::Quake2 => &QUAKE_2,
        Engine::Quake3 => &QUAKE_3,
        Engine::HalfLife => &HALF_LIFE,
    }
}

/// `suit`, `breather` and `shield` are the ticks for which those protections still last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vitals {
    pub health: f32,
    pub armour: f32,
    /// The share of damage that the armour takes.
    armour_share: f32,
    pub suit: u32,
    pub breather: u32,
    pub shield: u32,
    /// Ticks since the last breath.
    pub breathless: u32,
    /// The ticks until a liquid burns again.
    until_burn: u32,
    /// How the last damage came, such as "in lava".
    pub(super) last_harm: &'static str,
}

impl Default for Vitals {
    fn default() -> Self {
        Self {
            health: FULL_HEALTH,
            armour: 0.0,
            armour_share: 0.0,
            suit: 0,
            breather: 0,
            shield: 0,
            breathless: 0,
            until_burn: 0,
            last_harm: "",
        }
    }
}

fn ticks(seconds: f64) -> u32 {
    (seconds / TICK).round() as u32
}

impl Vitals {
    /// Health as the games show it.
    pub fn shown_health(&self) -> i32 {
        self.health.ceil() as i32
    }

    /// Applies the damage of liquids and falls in the walker's last tick. The walker began that tick
    /// at `height`, going up at `rise`.
    #[inline]
    pub(super) fn suffer(&mut self, walker: &Walker, engine: Engine, height: f64, rise: f64) {
        let medium = walker.motion.medium;
        let depth = match walker.settings().game() {
            Some(_) => walker.water_level(),
            None => {
                let marks = [0.0, walker.height() / 2.0, walker.eyes()];
                marks.iter().filter(|&&mark| medium.submerged > mark).count() as u8
            }
        };
        self.endure(engine, medium.liquid, depth);
        let (motion, settings) = (&walker.motion, walker.settings());
        if let Some(player) = settings.game().filter(|_| motion.impact > 0.0) {
            // `impact` is the speed at the end of the tick, but the body reached the floor earlier and so
            // more slowly.
            let at_floor = (rise * rise + 2.0 * settings.gravity * (height - motion.feet.y)).sqrt();
            self.land(player.engine, motion.impact.min(at_floor) / player.unit, depth);
        }
    }

    /// Takes a pickup other than a key, if it is needed.
    pub(super) fn accept(&mut self, pickup: Pickup) -> bool {
        match pickup {
            Pickup::Health { limit, .. } if self.health >= limit => return false,
            Pickup::Health { amount, limit } => self.health = limit.min(self.health + amount),
            Pickup::Armour { points, share }
                if points * share <= self.armour * self.armour_share =>
            {
                return false;
            }
            Pickup::Armour { points, share } => {
                self.armour = points;
                self.armour_share = share;
            }
            Pickup::Breather => self.breather = ticks(PROTECTION_TIME),
            Pickup::Suit => self.suit = ticks(PROTECTION_TIME),
            Pickup::Shield => self.shield = ticks(PROTECTION_TIME),
            Pickup::Nothing | Pickup::Key(_) => {}
        }
        true
    }

    pub(super) fn heal(&mut self) {
        self.health = self.health.max(FULL_HEALTH);
        self.breathless = 0;
    }

    /// Negative damage heals, as Half-Life's triggers do.
    pub(super) fn harm(&mut self, damage: f32, pierces: bool, how: &'static str) {
        if damage < 0.0 {
            self.health = self.health.max(FULL_HEALTH.min(self.health - damage));
        } else if damage > 0.0 && (pierces || self.shield == 0) {
            let saved = (damage * self.armour_share).ceil().min(self.armour);
            self.armour -= saved;
            self.health -= damage - saved;
            self.last_harm = how;
        }
    }

    /// Applies one tick in a liquid, at a depth from 0 for dry to 3 for under the surface.
    #[inline]
    fn endure(&mut self, engine: Engine, liquid: Liquid, depth: u8) {
        let has_air = depth < 3 || self.suit > 0 || self.breather > 0;
        self.breathless = if has_air { 0 } else { self.breathless.saturating_add(1) };
        for left in [&mut self.suit, &mut self.breather, &mut self.shield, &mut self.until_burn] {
            *left = left.saturating_sub(1);
        }
        if depth > 0 {
            self.soak(hazards(engine), liquid, depth);
        }
    }

    /// `speed` is in map units a second.
    fn land(&mut self, engine: Engine, speed: f64, depth: u8) {
        self.harm((hazards(engine).landing)(speed, depth).max(0.0) as f32, false, "from a fall");
    }

    fn soak(&mut self, hazards: &Hazards, liquid: Liquid, depth: u8) {
        if let Some(drowning) = self.breathless.checked_sub(ticks(BREATH))
            && drowning % ticks(1.0) == 0
        {
            self.harm((hazards.drowning)(drowning / ticks(1.0)), false, "by drowning");
        }
        let (Burn { damage, interval }, how) = match liquid {
            Liquid::Lava if self.suit > 0 => (hazards.lava_in_suit, "in lava"),
            Liquid::Lava => (hazards.lava, "in lava"),
            Liquid::Slime if self.suit == 0 => (hazards.slime, "in slime"),
            Liquid::Slime | Liquid::Water => return,
        };
        if self.until_burn == 0 {
            self.until_burn = ticks(interval);
            self.harm(damage * f32::from(depth), false, how);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_survived(mut vitals: Vitals, liquid: Liquid, depth: u8) -> f64 {
        let is_dead = |_: &u32| {
            vitals.endure(Engine::Quake, liquid, depth);
            vitals.health <= 0.0
        };
        ((1..).find(is_dead).map_or(0.0, f64::from) * TICK * 10.0).round() / 10.0
    }

    #[test]
    fn quakes_liquids_kill_in_their_own_time() {
        let with = |pickup| {
            let mut vitals = Vitals::default();
            vitals.accept(pickup);
            vitals
        };
        assert_eq!(seconds_survived(with(Pickup::Nothing), Liquid::Water, 3), 21.0);
        assert_eq!(seconds_survived(with(Pickup::Nothing), Liquid::Lava, 1), 1.8);
        assert_eq!(seconds_survived(with(Pickup::Nothing), Liquid::Slime, 2), 12.0);
        assert_eq!(seconds_survived(with(Pickup::Suit), Liquid::Slime, 2), 42.0);
        assert_eq!(seconds_survived(with(Pickup::Suit), Liquid::Lava, 1), 9.0);
        assert_eq!(seconds_survived(with(Pickup::Shield), Liquid::Lava, 1), 31.8);
    }

    #[test]
    fn each_game_has_its_price_for_a_landing() {
        let cost = |engine, speed, depth| {
            let mut vitals = Vitals::default();
            vitals.land(engine, speed, depth);
            (FULL_HEALTH - vitals.health).round()
        };
        let games = [Engine::Quake, Engine::Quake2, Engine::Quake3, Engine::HalfLife];
        assert_eq!(games.map(|game| cost(game, 540.0, 0)), [0.0; 4]);
        assert_eq!(games.map(|game| cost(game, 1024.0, 0)), [5.0, 38.0, 10.0, 100.0]);
        assert_eq!(games.map(|game| cost(game, 1024.0, 1)), [0.0, 12.0, 5.0, 0.0]);
    }
}
