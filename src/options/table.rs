//! The table of options.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};

use super::columns::Columns;
use super::passed::Passed;
use super::values::{
    COLUMNS, DROP, FACING, FILE_POINT, FOLDER, GAME, LEAN, MEMORY, PASSED, PATTERN, POINT,
    POSITIVE, RATIO, SWITCH, Syntax,
};
use crate::error::Failure;
use crate::geometry::{Pose, UP_AXES, Up, turn_between};
use crate::settings::{self, Engine, Mode, Rules, Settings};

const USUAL_LAYER_MEGABYTES: f64 = 256.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Affects {
    /// The body or its layers. The level need not be read again.
    Body,
    /// Where the body starts in one file. The level need not be read again.
    Start,
    /// How any level is read.
    Level,
    /// How one file is read. It means nothing for another file.
    File,
    /// What belongs to this computer. It is not written into routes, and a level cannot ask for it.
    Computer,
}

pub struct OptionDef {
    /// The flag, without its dashes.
    pub name: &'static str,
    /// What `--help` calls the value. A switch has none.
    pub value_name: &'static str,
    pub help: &'static str,
    pub affects: Affects,
    pub repeats: bool,
    pub set: fn(&mut Options, &str) -> Result<(), String>,
    /// What was asked for, as `set` takes it.
    pub get: fn(&Options) -> Vec<String>,
}

/// Holds an option's one value, or its many.
trait Slot<T> {
    const REPEATS: bool;
    fn put(&mut self, value: T);
    fn fill_from(&mut self, fallback: &Self);
}

impl<T: Clone> Slot<T> for Option<T> {
    const REPEATS: bool = false;

    fn put(&mut self, value: T) {
        *self = Some(value);
    }

    fn fill_from(&mut self, fallback: &Self) {
        *self = self.take().or_else(|| fallback.clone());
    }
}

impl<T: Clone + PartialEq> Slot<T> for Vec<T> {
    const REPEATS: bool = true;

    fn put(&mut self, value: T) {
        self.push(value);
    }

    fn fill_from(&mut self, fallback: &Self) {
        let others = Vec::from_iter(fallback.iter().filter(|value| !self.contains(value)).cloned());
        self.extend(others);
    }
}

/// A row has the help, the field, the flag, its value's name and syntax, and what it affects. An arrow
/// names the field of `Settings` that it sets.
macro_rules! options {
    ($(#[doc = $help:literal] $field:ident: $slot:ty = $name:literal $value_name:literal, $syntax:expr, $affects:ident $(=> $setting:ident)?;)*) => {
        /// A level, and what is asked for it. What is left open falls to the level, and then to the preset.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Options {
            /// With none, the built-in café.
            pub path: Option<PathBuf>,
            $(#[doc = $help] pub $field: $slot,)*
        }

        /// In the order in which they are written.
        pub const TABLE: &[OptionDef] = &[
            $(OptionDef {
                name: $name,
                value_name: $value_name,
                help: $help.trim_ascii(),
                affects: Affects::$affects,
                repeats: <$slot>::REPEATS,
                set: |options, text| Syntax::parse(&$syntax, text).map(|value| options.$field.put(value)),
                get: |options| options.$field.iter().filter_map(|value| Syntax::write(&$syntax, value)).collect(),
            },)*
            NO_AUTO,
        ];

        impl Options {
            /// These options, with those of `fallback` for what they leave open. Lists are joined.
            #[must_use]
            pub fn or(mut self, fallback: &Self) -> Self {
                self.path.fill_from(&fallback.path);
                $(self.$field.fill_from(&fallback.$field);)*
                self
            }

            /// The same level, with only the options whose effect is wanted.
            #[must_use]
            pub fn only(&self, is_wanted: impl Fn(Affects) -> bool) -> Self {
                Self {
                    path: self.path.clone(),
                    $($field: if is_wanted(Affects::$affects) { self.$field.to_owned() } else { Default::default() },)*
                }
            }

            /// Adds an option for each setting that has changed from `opened` to `now`.
            #[must_use]
            pub fn tuned(mut self, opened: &Settings, now: &Settings) -> Self {
                if (now.krug_w, now.cell) != (opened.krug_w, opened.cell) {
                    // A width that was asked for would undo the change.
                    let was_fixed = self.width.take().is_some() || now.is_wheeled();
                    self.krug_w = was_fixed.then_some(now.krug_w).or(self.krug_w);
                    self.cell = was_fixed.then_some(now.cell).or(self.cell);
                }
                $($(if now.$setting != opened.$setting {
                    self.$field = Some(now.$setting);
                })?)*
                self
            }

            /// `settings`, with each value that these options ask for.
            pub(super) fn applied_to(&self, mut settings: Settings) -> Settings {
                $($(settings.$setting = self.$field.unwrap_or(settings.$setting);)?)*
                settings
            }
        }
    };
}

options! {
    /// Everything opens for a visitor, or the game's own body and rules [default: walkthrough]
    rules: Option<Rules> = "rules" "walkthrough|game", settings::RULES, Body => rules;
    /// Whose meaning a map's entities have [default: auto]
    game: Option<Option<Engine>> = "game" "auto|quake|quake2|quake3|halflife|generic", GAME, File;
    /// Which entities exist; check also takes `all` [default: 1]
    skill: Option<u8> = "skill" "0|1|2", 0..=2, Level;
    /// The entities of a deathmatch
    deathmatch: Option<bool> = "deathmatch" "", SWITCH, Level;
    /// Choose scale, up axis, body, start and passable doors for a mesh or a scan; any other flag beats it [default]
    auto: Option<bool> = "auto" "", SWITCH, File;
    /// Metres in a file unit [default: 1/32 for a .map, 0.1 for model.txt, else chosen]
    scale: Option<f64> = "scale" "M", RATIO, File;
    /// The file's up axis [default: z for a .map and model.txt, else chosen]
    up: Option<Up> = "up" "x|y|z|-x|-y|-z", UP_AXES, File;
    /// Degrees by which a mesh or a scan is turned about X and Z once its axis is up [default: chosen for a scan]
    lean: Option<DVec2> = "lean" "X,Z", LEAN, File;
    /// The point of a mesh or a scan, in its own units and axes, that becomes 0,0,0 [default: its origin, unless that is far off]
    origin: Option<DVec3> = "origin" "X,Y,Z", FILE_POINT, File;
    /// A text cloud's columns in order: x, y, z, r, g, b, i, lon, lat, or _ for one to skip [default: by its heading or its values]
    columns: Option<Columns> = "columns" "LIST", COLUMNS, File;
    /// Make a scan of the level, as splats with noise and floaters, and walk that
    as_scan: Option<bool> = "as-scan" "", SWITCH, File;
    /// Where the feet start
    spawn: Option<DVec3> = "spawn" "X,Y,Z", POINT, Start;
    /// The heading at the start: 0 faces -Z, and 90 faces -X
    facing: Option<f64> = "facing" "DEGREES", FACING, Start;
    /// The body [default: quake for a .map, else chosen]
    preset: Option<Settings> = "preset" "mesh|quake|person|wheelchair|robot", settings::PRESETS, Body;
    /// The method [default: solid]
    mode: Option<Mode> = "mode" "solid|classic", settings::MODES, Body => mode;
    /// The body's width; it picks the cell and KRUG_W that make it exact
    width: Option<f64> = "width" "M", settings::WIDTH, Body;
    /// The side of the collision circle's array, 4 to 64; the body is one cell less across
    krug_w: Option<u32> = "krug-w" "CELLS", settings::KRUG_W, Body => krug_w;
    /// The side of a cell
    cell: Option<f64> = "cell" "M", settings::CELL, Body => cell;
    /// The distance between layers; in solid mode at most height - step
    spacing: Option<f64> = "spacing" "M", POSITIVE, Body => spacing;
    /// The body's height
    height: Option<f64> = "height" "M", settings::HEIGHT, Body => height;
    /// The highest ledge that is climbed
    step: Option<f64> = "step" "M", settings::STEP, Body => step;
    /// The deepest drop that is taken; the body stops at a deeper one [default: any]
    drop: Option<f64> = "drop" "M|any", DROP, Body => drop;
    /// The steepest slope that is climbed
    slope: Option<f64> = "slope" "DEGREES", settings::SLOPE, Body => slope;
    /// Whether the body can walk off where nothing lies below [default: drop; wall for scans and with --present]
    edges: Option<settings::Edges> = "edges" "drop|wall", settings::EDGES, Body => edges;
    /// The running speed, in m/s
    run_speed: Option<f64> = "run-speed" "M/S", settings::RUN, Body => run;
    /// The take-off speed of a jump, in m/s
    jump_speed: Option<f64> = "jump-speed" "M/S", settings::JUMP, Body => jump;
    /// In m/s²
    gravity: Option<f64> = "gravity" "M/S2", settings::GRAVITY, Body => gravity;
    /// Objects or materials so named are drawn and do not block; `*` is a wildcard; may be repeated
    pass: Vec<String> = "pass" "PATTERN", PATTERN, File;
    /// Objects or materials so named are neither drawn nor block; may be repeated
    hide: Vec<String> = "hide" "PATTERN", PATTERN, File;
    /// The doors, foliage and room volumes that --auto found in a mesh, as a recording or Copy as flags gives them
    passed: Option<Passed> = "passed" "LIST", PASSED, File;
    /// Another folder to look for textures, WADs and palette.lmp in; may be repeated
    textures: Vec<PathBuf> = "textures" "DIR", FOLDER, Computer;
    /// The most memory that layers may take [default: 256]
    layer_memory: Option<f64> = "layer-memory" "MB", MEMORY, Computer;
}

const NO_AUTO: OptionDef = OptionDef {
    name: "no-auto",
    value_name: "",
    help: "Take the file as it is",
    affects: Affects::File,
    repeats: false,
    set: |options, text| {
        SWITCH.parse(text).map(|on| options.auto = on.then_some(false).or(options.auto))
    },
    get: |options| Vec::from_iter(SWITCH.write(&(options.auto == Some(false)))),
};

impl OptionDef {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|option| option.name == name)
    }
}

impl Options {
    /// Each option that is asked for, with its value. A switch's value is empty.
    pub fn asked(&self) -> impl Iterator<Item = (&'static OptionDef, String)> {
        TABLE
            .iter()
            .flat_map(|option| (option.get)(self).into_iter().map(move |value| (option, value)))
    }

    /// The name and value of each option that is asked for, except those of `Affects::Computer`.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let portable = self.asked().filter(|(option, _)| option.affects != Affects::Computer);
        portable.map(|(option, value)| (option.name, value))
    }

    /// Whether a level that was read under `other` serves these options too.
    pub fn read_alike(&self, other: &Self) -> bool {
        let reading = |it: &Self| it.only(|it| !matches!(it, Affects::Body | Affects::Start));
        reading(self) == reading(other)
    }

    /// Whether what a mesh or a scan leaves open is guessed. It is, unless `--no-auto` is given.
    pub fn is_auto(&self) -> bool {
        self.auto != Some(false)
    }

    pub fn starting_at(Pose { feet, yaw }: Pose) -> Self {
        // A thousandth of a degree is exact enough, and adding zero turns -0 into 0.
        let degrees = (turn_between(0.0, yaw).to_degrees() * 1000.0).round() / 1000.0 + 0.0;
        Self { spawn: Some(feet), facing: Some(degrees), ..Self::default() }
    }

    /// The most memory that layers may take, in bytes.
    pub fn budget(&self) -> usize {
        (self.layer_memory.unwrap_or(USUAL_LAYER_MEGABYTES) * f64::from(1 << 20)) as usize
    }

    /// A check is played in solid mode, and by the game's rules unless others are asked for.
    pub fn for_check(&self) -> Self {
        Self { mode: Some(Mode::Solid), rules: self.rules.or(Some(Rules::Game)), ..self.clone() }
    }

    /// The file, if it is named as saved layers are. Those are no level, and only `walk` reads them.
    pub fn saved_layers(&self) -> Option<&Path> {
        let is_saved =
            |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zlayers"));
        self.path.as_deref().filter(is_saved)
    }

    /// What messages call the level.
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("the built-in café".into(), |path| path.display().to_string())
    }

    /// A failure that names the level.
    pub fn blame(&self, cause: impl Display) -> Failure {
        Failure::about(self.name(), cause)
    }
}
