//! The options that a map gives itself.

use crate::error::{Fault, quoted};
use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::options::{Affects, OptionDef, Options};

const PREFIX: &str = "_zwalk_";

/// The worldspawn's `_zwalk_` keys.
pub fn own_settings(world: &Entity, builder: &mut Builder) -> Result<Options, Fault> {
    let mut own = Options::default();
    for &(key, value, line) in &world.keys {
        let key = key.trim().to_lowercase().replace('-', "_");
        let Some(name) = key.strip_prefix(PREFIX) else { continue };
        match OptionDef::named(&name.replace('_', "-")).filter(|it| it.affects != Affects::Computer)
        {
            Some(option) => (option.set)(&mut own, value)
                .map_err(|cause| Fault::at(line, format!("{key} {cause}")))?,
            None => builder.warn(Fault::at(
                line,
                format!("{} is not a setting, and is ignored", quoted(&key)),
            )),
        }
    }
    Ok(own)
}
