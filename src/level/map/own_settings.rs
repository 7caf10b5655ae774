//! The settings that a map gives itself.

use super::entity::Entity;
use crate::level::builder::Builder;
use crate::level::error::{Fault, quoted};
use crate::level::machine::Casting;
use crate::level::{Pose, UP_AXES, limits, text};
use crate::settings::{self, Overrides, parse_name, parse_number};

const SETTING_PREFIX: &str = "_zwalk_";
const SWITCH: [(&str, bool); 6] =
    [("1", true), ("0", false), ("true", true), ("false", false), ("yes", true), ("no", false)];

/// The worldspawn's `_zwalk_` keys. The scale and the up axis are set on `builder`, unless flags gave them.
pub fn own_settings(world: &Entity, builder: &mut Builder) -> Result<(Overrides, Casting), Fault> {
    let mut casting = Casting::default();
    let mut own = Overrides::default();
    for &(key, value, line) in &world.keys {
        let key = key.trim().to_lowercase().replace('-', "_");
        let Some(name) = key.strip_prefix(SETTING_PREFIX) else { continue };
        let outcome = match name {
            "preset" => {
                parse_name(value, &settings::PRESETS).map(|preset| own.preset = Some(preset))
            }
            "mode" => parse_name(value, &settings::MODES).map(|mode| own.mode = Some(mode)),
            "krug_w" => {
                parse_number(value, settings::KRUG_W).map(|krug_w| own.krug_w = Some(krug_w))
            }
            "cell" => parse_number(value, settings::CELL).map(|cell| own.cell = Some(cell)),
            "spacing" => settings::parse_spacing(value).map(|spacing| own.spacing = Some(spacing)),
            "height" => {
                parse_number(value, settings::HEIGHT).map(|height| own.height = Some(height))
            }
            "step" => parse_number(value, settings::STEP).map(|step| own.step = Some(step)),
            "slope" => parse_number(value, settings::SLOPE).map(|slope| own.slope = Some(slope)),
            "rules" => parse_name(value, &settings::RULES).map(|rules| own.rules = Some(rules)),
            "run_speed" => parse_number(value, settings::RUN).map(|run| own.run = Some(run)),
            "jump_speed" => parse_number(value, settings::JUMP).map(|jump| own.jump = Some(jump)),
            "gravity" => {
                parse_number(value, settings::GRAVITY).map(|gravity| own.gravity = Some(gravity))
            }
            "game" if value.trim().eq_ignore_ascii_case("auto") => Ok(()),
            "game" => parse_name(value, &settings::ENGINES).map(|game| casting.engine = Some(game)),
            "skill" => {
                parse_number(value, settings::SKILL).map(|skill| casting.skill = Some(skill))
            }
            "deathmatch" => parse_name(value, &SWITCH).map(|on| casting.deathmatch = Some(on)),
            "scale" => {
                parse_number(value, limits::SCALE).map(|scale| builder.prefer(Some(scale), None))
            }
            "up" => parse_name(value, &UP_AXES).map(|up| builder.prefer(None, Some(up))),
            "spawn" => {
                text::point(value).map(|feet| builder.level.start = Some(Pose { feet, yaw: 0.0 }))
            }
            _ => {
                builder.warn(Fault::at(
                    line,
                    format!("{} is not a setting, and is ignored", quoted(&key)),
                ));
                Ok(())
            }
        };
        outcome.map_err(|cause| Fault::at(line, format!("{key} {cause}")))?;
    }
    Ok((own, casting))
}
