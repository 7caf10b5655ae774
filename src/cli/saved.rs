//! Opening saved layers for `zwalk walk`.

use std::fs::File;
use std::path::Path;

use super::headless::warn;
use crate::error::Failure;
use crate::layers::Baked;
use crate::options::{Affects, Options};
use crate::play::LayerWalk;
use crate::play::route::{Cue, Route};
use crate::settings::Settings;
use crate::walk::Walker;

/// Puts a body on the layers in `file`, to walk `route` with no level and no OpenGL.
pub fn open(options: &Options, file: &Path, route: &Route) -> Result<LayerWalk, Failure> {
    let opened = File::open(file).map_err(|error| options.blame(error))?;
    let baked = Baked::load(opened).map_err(|error| options.blame(error))?;
    let settings = settings_for(options, &baked)?;
    warn_of_spent_flags(options, route, &settings);
    let walker = Walker::new(&settings, options.spawn.map_or(baked.start, Into::into));
    let mut walk = LayerWalk::new(baked.layers, walker.map_err(|error| options.blame(error))?);
    if options.spawn.is_some() && !walk.return_to_start() {
        return Err(options.blame("the body has no room near --spawn"));
    }
    Ok(walk)
}

/// The saved settings with the flags applied. Flags may change the body, but not the layers.
fn settings_for(options: &Options, baked: &Baked) -> Result<Settings, Failure> {
    let (saved, asked) = (baked.settings, options);
    let body = asked.preset.unwrap_or(saved);
    let own = Options {
        preset: Some(body.on_layers_of(&saved)),
        rules: Some(saved.rules),
        edges: Some(saved.edges),
        height: Some(body.height),
        step: Some(body.step),
        drop: Some(body.drop),
        // A wheelchair must not climb a walker's slopes just because the layers allow it.
        slope: Some(if body.build == saved.build { saved.slope } else { body.slope }),
        krug_w: saved.game().is_none().then_some(body.krug_w),
        run_speed: Some(body.run),
        jump_speed: Some(body.jump),
        gravity: Some(body.gravity),
        ..Options::default()
    };
    let mut settings = Options { width: None, preset: None, ..asked.clone() }
        .or(&own)
        .settings(saved, saved.player)
        .map_err(|error| Failure::Usage(error.to_string()))?
        .0;
    let width = asked.width.or(asked.preset.map(|preset| preset.width()));
    if let Some(width) = width.filter(|_| asked.krug_w.is_none() && saved.game().is_none()) {
        // The body has its width as nearly as these cells allow.
        settings.krug_w = (width / saved.cell).round() as u32 + 1;
    }
    let changes = [
        ("rules", settings.rules != saved.rules),
        ("cell size", settings.cell != saved.cell),
        ("spacing", asked.spacing.is_some() && settings.spacing != saved.spacing),
    ];
    let fault = match changes.into_iter().find(|change| change.1) {
        Some((name, _)) => Some(format!("the {name} cannot change once layers are saved")),
        None => Walker::new(&settings, baked.start)
            .and_then(|walker| walker.check(&baked.layers))
            .err()
            .map(|error| error.to_string()),
    };
    fault.map_or(Ok(settings), |fault| {
        let name = options.name();
        Err(Failure::Usage(format!("{name}: {fault}; save them again with these settings")))
    })
}

fn warn_of_spent_flags(options: &Options, route: &Route, settings: &Settings) {
    let spent =
        options.asked().filter(|flag| matches!(flag.0.affects, Affects::Level | Affects::File));
    let spent = Vec::from_iter(spent.map(|flag| format!("--{}", flag.0.name)));
    let verb = if spent.len() == 1 { "does" } else { "do" };
    let useless = format!("{} {verb} nothing to saved layers", spent.join(", "));
    let mut warnings = Vec::from_iter((!spent.is_empty()).then_some(useless));
    let closer = settings.crouching().filter(|closer| closer.spacing < settings.spacing);
    let crouches = || route.cues().any(|cue| matches!(cue, Cue::Walk(wish) if wish.crouch));
    warnings.extend(closer.filter(|_| crouches()).map(|closer| {
        format!(
            "the body cannot crouch on these layers; save them with --spacing {}",
            closer.spacing
        )
    }));
    warn(options, &warnings);
}
