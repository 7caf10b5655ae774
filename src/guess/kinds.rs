//! The kinds of thing that have a usual size, and what those sizes are.

/// What was taken for one kind of thing may be something else. Its size then has this spread.
pub const MISTAKEN: f64 = 1.6;

/// A distribution of sizes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal {
    /// In metres.
    pub median: f64,
    /// The standard deviation of the logarithm.
    pub spread: f64,
}

pub const fn about(median: f64, spread: f64) -> LogNormal {
    LogNormal { median, spread }
}

impl LogNormal {
    /// The density over the logarithm of the length.
    pub fn density(self, length: f64) -> f64 {
        (-((length / self.median).ln() / self.spread).powi(2) / 2.0).exp()
            / (self.spread * std::f64::consts::TAU.sqrt())
    }
}

/// How a scene's things are sized.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Lifelike,
    /// The level of a fast game, where everything is two or three times too large.
    Arena,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind {
    /// Such as "doorways".
    pub name: &'static str,
    /// Whether its length in plan is measured. Otherwise its height is.
    pub is_long: bool,
    pub is_furniture: bool,
    /// Its sizes in ordinary buildings, and the share of scenes in which it has those sizes.
    pub usual: LogNormal,
    share: f64,
    /// Its sizes in halls and stylised scenes.
    loose: LogNormal,
    arena: LogNormal,
    /// The sizes of what is mistaken for it.
    mistaken: LogNormal,
}

/// A part of a building. Its sizes are given as usual, loose and in an arena.
const fn built(name: &'static str, share: f64, [usual, loose, arena]: [LogNormal; 3]) -> Kind {
    Kind {
        name,
        is_long: false,
        is_furniture: false,
        usual,
        share,
        loose,
        arena,
        mistaken: about(usual.median, MISTAKEN),
    }
}

/// A thing that people use. An arena has few, and what looks like one there is part of the building.
const fn high(name: &'static str, median: f64, spread: f64) -> Kind {
    let (usual, loose) = (about(median, spread), about(median, 2.5 * spread));
    Kind {
        is_furniture: true,
        arena: about(6.0 * median, 0.8),
        ..built(name, 0.8, [usual, loose, loose])
    }
}

const fn long(name: &'static str, median: f64, spread: f64) -> Kind {
    Kind { is_long: true, ..high(name, median, spread) }
}

pub const DOORWAYS: Kind =
    built("doorways", 0.88, [about(2.1, 0.08), about(2.5, 0.3), about(5.3, 0.6)]);
pub const STEPS: Kind =
    built("steps", 0.6, [about(0.175, 0.13), about(0.23, 0.32), about(0.5, 0.6)]);
pub const CEILINGS: Kind =
    built("ceilings", 0.6, [about(2.75, 0.15), about(3.8, 0.5), about(7.0, 0.4)]);
pub const WALLS: Kind =
    built("walls", 0.45, [about(2.8, 0.17), about(4.2, 0.48), about(12.0, 0.55)]);
/// Barrels stand in arenas too, and are never much larger than life.
pub const BARRELS: Kind =
    built("barrels", 0.7, [about(1.0, 0.2), about(1.1, 0.45), about(1.5, 0.4)]);
/// The longer side of a whole scene.
pub const SCENE: Kind = built("", 0.72, [about(9.0, 0.9), about(70.0, 1.3), about(85.0, 0.7)]);

/// Some tables are low ones, which stand by a sofa.
pub const TABLES: Kind =
    Kind { loose: about(0.6, 0.35), share: 0.75, ..high("tables", 0.75, 0.11) };
pub const COUNTERS: Kind =
    Kind { loose: about(0.7, 0.45), share: 0.55, ..high("counters", 0.89, 0.1) };
pub const SEATS: Kind = Kind { share: 0.65, ..high("seats", 0.46, 0.15) };
pub const BEDS: Kind = long("beds", 2.1, 0.1);
pub const CHAIRS: Kind = high("chairs", 0.98, 0.17);
pub const SOFAS: Kind = high("sofas", 0.85, 0.15);
pub const TOILETS: Kind = high("toilets", 0.8, 0.2);
pub const BATHS: Kind = long("baths", 1.7, 0.13);
pub const FRIDGES: Kind = high("fridges", 1.8, 0.13);
pub const WARDROBES: Kind = high("wardrobes", 2.0, 0.15);
pub const KEYBOARDS: Kind = long("keyboards", 0.45, 0.22);
pub const MONITORS: Kind = long("monitors", 0.68, 0.25);
pub const LAPTOPS: Kind = long("laptops", 0.4, 0.22);
pub const CARS: Kind = long("cars", 4.4, 0.14);

impl Kind {
    /// The density of such a length, in metres, if there is this chance that the thing was recognised rightly.
    pub fn density(&self, length: f64, trust: f64, style: Style) -> f64 {
        let (own, mistaken) = match style {
            Style::Lifelike => (
                self.share * self.usual.density(length)
                    + (1.0 - self.share) * self.loose.density(length),
                self.mistaken,
            ),
            Style::Arena => (
                self.arena.density(length),
                LogNormal { median: self.arena.median, ..self.mistaken },
            ),
        };
        trust * own + (1.0 - trust) * mistaken.density(length)
    }
}
