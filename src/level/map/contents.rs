//! What is drawn and what blocks, from texture names and Quake 2's flags.

use super::entity::Entity;
use super::parse::Face;
use crate::level::files::bare_name;

const HIDDEN_FACES: [&str; 6] = ["skip", "null", "bevel", "caulk", "nodraw", "caulkshadow"];
const CLIPS: [&str; 8] =
    ["clip", "playerclip", "full_clip", "fullclip", "weapclip", "slick", "cushion", "invisible"];
const MARKERS: [&str; 13] = [
    "hint",
    "hintskip",
    "origin",
    "areaportal",
    "clusterportal",
    "donotenter",
    "botclip",
    "monsterclip",
    "nodrop",
    "lightgrid",
    "nodrawnonsolid",
    "antiportal",
    "aaatrigger",
];
const LIQUIDS: [&str; 3] = ["water", "slime", "lava"];
/// Quake 3 effects, whose shaders would make them thin air.
const EFFECTS: [&str; 4] = ["fog", "flame", "beam", "flare"];

const SOLID_OR_WINDOW: u32 = 1 | 2;
const LIQUID: u32 = 8 | 16 | 32;
const MIST: u32 = 64;
const PLAYER_CLIP: u32 = 0x1_0000;
/// Area portal, monster clip and origin.
const MARKER: u32 = 0x8000 | 0x2_0000 | 0x100_0000;
const SURFACE_SKY: u32 = 4;
const SURFACE_HIDDEN: u32 = 0x80;
const SURFACE_HINT_OR_SKIP: u32 = 0x100 | 0x200;

/// Whose rules a map follows. Faces are parsed alike in all; this decides only what their flags mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Game {
    Quake,
    Quake2,
    Quake3,
}

/// What a face says of itself and of its brush.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stuff {
    Wall,
    Sky,
    /// Not drawn; the brush's other faces decide what it is.
    Hidden,
    /// Blocks, and is not drawn.
    Clip,
    Liquid,
    /// Drawn, and does not block.
    Mist,
    /// Neither drawn nor blocking.
    Marker,
}

impl Game {
    pub fn of(entities: &[Entity]) -> Self {
        let faces =
            || entities.iter().flat_map(|entity| &entity.brushes).flat_map(|brush| &brush.faces);
        let quake_3 = |face: &Face| {
            matches!(face.projection, super::projection::Projection::Matrix(_))
                || (face.flags.is_some() && face.texture.starts_with("common/"))
        };
        if entities.iter().any(|entity| !entity.patches.is_empty()) || faces().any(quake_3) {
            Self::Quake3
        } else if faces().any(|face| face.flags.is_some()) {
            Self::Quake2
        } else {
            Self::Quake
        }
    }

    pub fn stuff_of(self, texture: &str, flags: Option<(u32, u32)>) -> Stuff {
        let by_name = self.by_name(&texture.to_lowercase());
        match flags.filter(|&flags| self == Self::Quake2 && flags != (0, 0)) {
            Some((_, surface)) if surface & SURFACE_HINT_OR_SKIP != 0 => Stuff::Marker,
            Some((contents, _)) if contents & PLAYER_CLIP != 0 => Stuff::Clip,
            Some((contents, _)) if contents & SOLID_OR_WINDOW == 0 && contents & LIQUID != 0 => {
                Stuff::Liquid
            }
            Some((contents, _)) if contents & SOLID_OR_WINDOW == 0 && contents & MARKER != 0 => {
                Stuff::Marker
            }
            Some((contents, _)) if contents & SOLID_OR_WINDOW == 0 && contents & MIST != 0 => {
                Stuff::Mist
            }
            Some((_, surface)) if surface & SURFACE_SKY != 0 => Stuff::Sky,
            Some((_, surface)) if surface & SURFACE_HIDDEN != 0 => Stuff::Hidden,
            Some(_) if by_name == Stuff::Liquid => Stuff::Wall,
            _ => by_name,
        }
    }

    /// What a whole brush is: its first face that tells.
    pub fn contents_of(self, faces: &[Face]) -> Stuff {
        let stuffs = || faces.iter().map(|face| self.stuff_of(face.texture, face.flags));
        let only_nodraw =
            || faces.iter().all(|face| face.texture.eq_ignore_ascii_case("common/nodraw"));
        match stuffs().find(|stuff| ![Stuff::Hidden, Stuff::Marker].contains(stuff)) {
            // Without its shader, a liquid's name on one side of a wall proves nothing.
            Some(Stuff::Liquid)
                if self == Self::Quake3 && stuffs().any(|stuff| stuff == Stuff::Wall) =>
            {
                Stuff::Wall
            }
            Some(stuff) => stuff,
            None if stuffs().any(|stuff| stuff == Stuff::Marker) || only_nodraw() => Stuff::Marker,
            None => Stuff::Clip,
        }
    }

    fn by_name(self, path: &str) -> Stuff {
        let name = bare_name(path);
        let in_folder = |folder: &str| path.split('/').rev().skip(1).any(|part| part == folder);
        let guessing = self != Self::Quake;
        match name {
            _ if HIDDEN_FACES.contains(&name) => Stuff::Hidden,
            _ if CLIPS.contains(&name) => Stuff::Clip,
            _ if MARKERS.contains(&name) || (name == "trigger" && guessing) => Stuff::Marker,
            _ if name.starts_with(['*', '!', '#']) => Stuff::Liquid,
            _ if name.starts_with("sky") || in_folder("skies") => Stuff::Sky,
            _ if guessing
                && in_folder("sfx")
                && EFFECTS.iter().any(|effect| name.contains(effect)) =>
            {
                Stuff::Marker
            }
            _ if guessing && (in_folder("liquids") || is_liquid_name(name)) => Stuff::Liquid,
            _ => Stuff::Wall,
        }
    }
}

/// `water4` and `brlava` are liquids; `waterwall` and `lava_rock` are not.
fn is_liquid_name(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    LIQUIDS.iter().any(|liquid| stem.ends_with(liquid))
}

/// `*waterskip` and its kin are liquid, and not drawn.
pub fn is_hidden_liquid(texture: &str) -> bool {
    texture.to_lowercase().ends_with("skip")
}
