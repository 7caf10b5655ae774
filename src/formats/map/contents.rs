//! What is drawn and what blocks, from texture names, Quake 2's flags and Quake 3's shaders.

use super::shader::Shader;
use crate::formats::files::bare_name;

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
/// Quake 3's effects, whose shaders would make them non-solid.
const EFFECTS: [&str; 4] = ["fog", "flame", "beam", "flare"];

const SOLID: u32 = 1;
const WINDOW: u32 = 2;
const FLUIDS: [(u32, Fluid); 3] = [(8, Fluid::Lava), (16, Fluid::Slime), (32, Fluid::Water)];

/// The fluids, from the least harmful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fluid {
    Water,
    Slime,
    Lava,
}

const MIST: u32 = 64;
const PLAYER_CLIP: u32 = 0x1_0000;
const ORIGIN: u32 = 0x100_0000;
/// The content flags of an area portal, a monster clip and an origin brush.
const MARKER: u32 = 0x8000 | 0x2_0000 | ORIGIN;
const DETAIL: u32 = 0x800_0000;
const LADDER: u32 = 0x2000_0000;
const SURFACE_SKY: u32 = 4;
const SURFACE_OPACITIES: [(u32, f32); 2] = [(0x10, 0.33), (0x20, 0.66)];
const SURFACE_HIDDEN: u32 = 0x80;
const SURFACE_HINT_OR_SKIP: u32 = 0x100 | 0x200;

/// How a game tells what a face is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Marks in the texture's name decide, such as `*` for a liquid.
    Marks,
    /// Marks decide, and so do the tool textures of Half-Life's compilers.
    HalfLife,
    /// The face's flags decide, or else its `.wal` file's. Without flags, zwalk guesses from the name.
    Flags,
    /// The face's shader decides. Without the shader's script, zwalk guesses from the name.
    Shaders,
}

/// What a face or a brush is made of, which decides whether it is drawn and whether it blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuff {
    Wall,
    Sky,
    /// The face is not drawn, and the brush's other faces decide what the brush is.
    Hidden,
    /// Blocks, and is not drawn.
    Clip,
    Liquid(Fluid),
    /// Drawn, and does not block.
    Mist,
    /// Neither drawn nor blocking.
    Marker,
}

impl Stuff {
    pub fn is_drawn(self) -> bool {
        !matches!(self, Self::Hidden | Self::Clip | Self::Marker)
    }

    pub fn blocks(self) -> bool {
        matches!(self, Self::Wall | Self::Sky | Self::Hidden | Self::Clip)
    }
}

/// All that is known of a face.
#[derive(Clone, Copy)]
pub struct Nature {
    pub stuff: Stuff,
    pub opacity: Option<f32>,
    pub is_ladder: bool,
    /// The face's brush marks its entity's pivot.
    pub is_origin: bool,
    /// The face has the texture that authors put on triggers.
    pub is_trigger: bool,
    /// The face's brush does not seal the level against leaks, even if it is solid.
    pub is_porous: bool,
    /// `stuff` is only a guess from the texture's name.
    pub is_guessed: bool,
    /// The game would ask a shader, and none was found.
    lacks_shader: bool,
    /// The texture is Quake 3's `common/nodraw`. A brush with no other texture does not block.
    is_nodraw: bool,
    /// The stuff that this one face imposes on its whole brush.
    makes_brush: Option<Stuff>,
}

impl Nature {
    /// `flags` are the face's own, or else its `.wal`'s.
    pub fn of(
        naming: Naming,
        texture: &str,
        flags: Option<(u32, u32)>,
        shader: Option<&Shader>,
    ) -> Self {
        let path = texture.to_lowercase();
        let name = bare_name(&path);
        let named = Self {
            stuff: by_name(&path, matches!(naming, Naming::Flags | Naming::Shaders)),
            opacity: None,
            is_ladder: false,
            is_origin: name == "origin",
            is_trigger: name.ends_with("trigger"),
            is_porous: false,
            is_guessed: matches!(naming, Naming::Flags | Naming::Shaders),
            lacks_shader: naming == Naming::Shaders,
            is_nodraw: path == "common/nodraw",
            makes_brush: None,
        };
        match (naming, flags) {
            (Naming::Shaders, _) => {
                let is_porous = flags.is_some_and(|(contents, _)| contents & DETAIL != 0);
                let named = Self { is_porous, ..named };
                shader.map_or(named, |shader| named.with_shader(shader))
            }
            (_, Some((contents, surface))) => named.with_flags(contents, surface),
            (Naming::HalfLife, None) => named.with_half_life_tool(name),
            (_, None) => named,
        }
    }

    fn with_half_life_tool(self, name: &str) -> Self {
        let (stuff, makes_brush) = match name {
            "skip" | "splitface" | "boundingbox" | "cliphull2" | "cliphull3" => {
                (Stuff::Marker, None)
            }
            "solidhint" | "bevelhint" | "bevelbrush" => (Stuff::Hidden, None),
            "cliphull1" | "clipbevel" | "clipbevelbrush" => (Stuff::Clip, None),
            "noclip" | "nullnoclip" | "contentempty" => (Stuff::Hidden, Some(Stuff::Mist)),
            "contentwater" => (Stuff::Hidden, Some(Stuff::Liquid(Fluid::Water))),
            "contentsolid" => (Stuff::Hidden, Some(Stuff::Wall)),
            _ if name.starts_with('@') => (Stuff::Mist, None),
            _ => return self,
        };
        Self { stuff, makes_brush, ..self }
    }

    fn with_flags(self, contents: u32, surface: u32) -> Self {
        let hollow = contents & (SOLID | WINDOW) == 0;
        let fluid = FLUIDS.iter().find(|fluid| hollow && contents & fluid.0 != 0);
        let stuff = match (fluid, self.stuff) {
            _ if surface & SURFACE_HINT_OR_SKIP != 0 => Stuff::Marker,
            _ if contents & PLAYER_CLIP != 0 => Stuff::Clip,
            (Some(&(_, fluid)), _) => Stuff::Liquid(fluid),
            _ if hollow && contents & MARKER != 0 => Stuff::Marker,
            _ if hollow && contents & MIST != 0 => Stuff::Mist,
            _ if surface & SURFACE_SKY != 0 => Stuff::Sky,
            _ if surface & SURFACE_HIDDEN != 0 => Stuff::Hidden,
            (_, Stuff::Liquid(_)) => Stuff::Wall,
            (_, named) => named,
        };
        let opacity = SURFACE_OPACITIES.iter().find(|entry| surface & entry.0 != 0);
        Self {
            stuff,
            opacity: opacity.map(|entry| entry.1),
            is_ladder: contents & LADDER != 0,
            is_origin: self.is_origin || contents & ORIGIN != 0,
            is_porous: opacity.is_some() || contents & WINDOW != 0,
            is_guessed: false,
            ..self
        }
    }

    fn with_shader(self, shader: &Shader) -> Self {
        let unseen = shader.has("nodraw");
        let thin_air = ["nonsolid", "origin", "areaportal"].iter().any(|word| shader.has(word));
        let stuff = match LIQUIDS.iter().find(|liquid| shader.has(liquid)) {
            _ if shader.has("playerclip") => Stuff::Clip,
            Some(liquid) => Stuff::Liquid(fluid_named(liquid)),
            None if shader.has("fog") || self.stuff == Stuff::Marker => Stuff::Marker,
            None if thin_air && unseen => Stuff::Marker,
            None if thin_air => Stuff::Mist,
            None if shader.has("sky") => Stuff::Sky,
            None if unseen && self.stuff == Stuff::Clip => Stuff::Clip,
            None if unseen => Stuff::Hidden,
            None => Stuff::Wall,
        };
        Self {
            stuff,
            opacity: shader.opacity.filter(|opacity| (0.05..1.0).contains(opacity)),
            is_ladder: shader.has("ladder"),
            is_origin: self.is_origin || shader.has("origin"),
            is_porous: self.is_porous || shader.has("trans") || shader.has("detail"),
            is_guessed: false,
            lacks_shader: false,
            ..self
        }
    }
}

/// What a whole brush is made of. The first face that is neither hidden nor a marker decides. A
/// brush with only hidden faces is `Hidden`, and blocks.
pub fn contents_of(faces: &[Nature]) -> Stuff {
    if let Some(stuff) = faces.iter().find_map(|face| face.makes_brush) {
        return stuff;
    }
    let has = |stuff| faces.iter().any(|face| face.stuff == stuff);
    match faces.iter().find(|face| ![Stuff::Hidden, Stuff::Marker].contains(&face.stuff)) {
        // Without its shader, a liquid's name on one side of a wall proves nothing.
        Some(Nature { stuff: Stuff::Liquid(_), lacks_shader: true, .. }) if has(Stuff::Wall) => {
            Stuff::Wall
        }
        Some(face) => face.stuff,
        None if has(Stuff::Marker) || faces.iter().all(|face| face.is_nodraw) => Stuff::Marker,
        None => Stuff::Hidden,
    }
}

fn by_name(path: &str, guessing: bool) -> Stuff {
    let name = bare_name(path);
    let in_folder = |folder: &str| path.split('/').rev().skip(1).any(|part| part == folder);
    let is_effect = || in_folder("sfx") && EFFECTS.iter().any(|effect| name.contains(effect));
    match name {
        _ if HIDDEN_FACES.contains(&name) => Stuff::Hidden,
        _ if CLIPS.contains(&name) => Stuff::Clip,
        _ if MARKERS.contains(&name) || (name == "trigger" && guessing) => Stuff::Marker,
        _ if name.starts_with(['*', '!', '#']) => Stuff::Liquid(fluid_named(name)),
        _ if name.starts_with("sky") || in_folder("skies") => Stuff::Sky,
        _ if guessing && (is_effect() || in_folder("fog") || stem_of(name).ends_with("fog")) => {
            Stuff::Marker
        }
        _ if guessing && (in_folder("liquids") || is_liquid_name(name)) => {
            let liquid = LIQUIDS.iter().rfind(|liquid| name.contains(**liquid));
            Stuff::Liquid(liquid.map_or(Fluid::Water, |liquid| fluid_named(liquid)))
        }
        _ => Stuff::Wall,
    }
}

/// The compilers look only at the start of the name: `*lava1` burns, and `*coldlava` does not.
fn fluid_named(name: &str) -> Fluid {
    match name.trim_start_matches(['*', '!', '#']) {
        name if name.starts_with("lava") => Fluid::Lava,
        name if name.starts_with("slime") => Fluid::Slime,
        _ => Fluid::Water,
    }
}

/// `water4` and `brlava` are liquids; `waterwall` and `lava_rock` are not.
fn is_liquid_name(name: &str) -> bool {
    LIQUIDS.iter().any(|liquid| stem_of(name).ends_with(liquid))
}

fn stem_of(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
}

/// Liquids such as `*waterskip`, whose names end in `skip`, are not drawn.
pub fn is_hidden_liquid(texture: &str) -> bool {
    texture.to_lowercase().ends_with("skip")
}
