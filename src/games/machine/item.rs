//! Things to pick up, and where they lie.

use glam::DVec3;

use crate::geometry::Bounds;

/// The class of each key, and its name.
const KEYS: [(&str, &str); 17] = [
    ("item_key1", "silver key"),
    ("item_key2", "gold key"),
    ("key_blue_key", "blue key"),
    ("key_red_key", "red key"),
    ("key_green_key", "green key"),
    ("key_yellow_key", "yellow key"),
    ("key_data_cd", "data CD"),
    ("key_data_spinner", "data spinner"),
    ("key_power_cube", "power cube"),
    ("key_power_core", "power core"),
    ("key_pyramid", "pyramid key"),
    ("key_pass", "security pass"),
    ("key_commander_head", "commander's head"),
    ("key_airstrike_target", "airstrike marker"),
    ("key_explosive_charges", "explosive charges"),
    ("key_nuke", "antimatter bomb"),
    ("key_nuke_container", "antimatter pod"),
];

/// A player can hold this many of each of Quake 2's keys, which is as many as `Keys` has bits for.
const MOST_OF_A_KIND: usize = u128::BITS as usize / KEYS.len();

/// A set of keys. Each kind has a bit for its first key, and one for each further key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keys(u128);

impl Keys {
    pub const NONE: Self = Self(0);
    pub const SILVER: Self = Self(1);
    pub const GOLD: Self = Self(2);

    pub fn of_class(class: &str) -> Option<Self> {
        KEYS.iter().position(|key| key.0.eq_ignore_ascii_case(class)).map(|bit| Self(1 << bit))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn holds(self, other: Self) -> bool {
        other.without(self).is_empty()
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// With one more of a key; `None` if the player can hold no more. Quake has room for one of a kind.
    pub fn plus(self, key: Self) -> Option<Self> {
        let most = if Self::SILVER.with(Self::GOLD).holds(key) { 1 } else { MOST_OF_A_KIND };
        key.copies().take(most).find(|&copy| !self.holds(copy)).map(|copy| self.with(copy))
    }

    /// With one fewer of each key of a lock.
    pub fn minus(self, lock: Self) -> Self {
        let last_held = |key: Self| key.copies().take_while(|&copy| self.holds(copy)).last();
        lock.kinds().filter_map(last_held).fold(self, Self::without)
    }

    fn copies(self) -> impl Iterator<Item = Self> {
        (0..MOST_OF_A_KIND).map(move |copy| Self(self.0 << (copy * KEYS.len())))
    }

    /// A number for each key, which tells the second of a kind from the first.
    pub fn numbers(self) -> impl Iterator<Item = u32> {
        (0..u128::BITS - self.0.leading_zeros()).filter(move |bit| self.0 >> bit & 1 == 1)
    }

    /// One key of each kind that the set holds.
    pub fn kinds(self) -> impl Iterator<Item = Self> {
        (0..KEYS.len()).map(|bit| Self(1 << bit)).filter(move |&key| self.holds(key))
    }

    /// Such as "silver key", once for each key.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.numbers().map(|number| KEYS[number as usize % KEYS.len()].1)
    }
}

impl std::fmt::Display for Keys {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&Vec::from_iter(self.names()).join(" and the "))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub pickup: Pickup,
    pub footing: Footing,
    /// How far outside its box the item can be picked up, in metres.
    pub reach: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pickup {
    /// A weapon, ammunition, or anything else that changes nothing here.
    Nothing,
    Key(Keys),
    /// Only a player whose health is below `limit` picks it up.
    Health {
        amount: f32,
        limit: f32,
    },
    /// Armour absorbs `share` of all damage, until its `points` are spent.
    Armour {
        points: f32,
        share: f32,
    },
    /// Air, for a time.
    Breather,
    /// Air, and protection from slime and some from lava, for a time.
    Suit,
    /// No damage, for a time.
    Shield,
}

/// Where an item or a monster stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footing {
    /// Its box as the level begins.
    pub bounds: Bounds,
    /// The mover that it stands on, and that mover's offset as the level begins.
    pub carrier: Option<(usize, DVec3)>,
    /// The carrier slides into a wall, which scrapes the item or monster off it.
    pub is_scraped_off: bool,
    /// How far it falls once the carrier is gone from under it, in metres.
    pub fall: f64,
    /// All the space that it can be in.
    pub range: Bounds,
}

impl Footing {
    /// The footing of something that nothing carries.
    pub fn fixed(bounds: Bounds) -> Self {
        Self { bounds, range: bounds, ..Self::default() }
    }
}
