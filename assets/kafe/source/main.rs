//! The source of the café: `cargo run --example kafe` writes its map, textures and routes.
//!
//! Everything here is metres, with X east, Y up and Z south. The front door is in the south wall.

mod building;
mod distance;
mod furniture;
mod interior;
mod lettering;
mod map;
mod outdoors;
mod routes;
mod stairs;
mod textures;

use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/kafe");
    let mut map = map::Map::default();
    building::build(&mut map);
    stairs::build(&mut map);
    interior::build(&mut map);
    outdoors::build(&mut map);
    distance::build(&mut map);
    fs::write(folder.join("kafe.map"), map.text())?;
    fs::write(folder.join("tour.route"), routes::tour())?;
    fs::write(folder.join("partition.route"), routes::partition())?;
    fs::write(folder.join("chair.route"), routes::chair())?;
    fs::write(folder.join("doorway.route"), routes::doorway())?;
    fs::write(folder.join("underpass.route"), routes::underpass())?;
    for (name, image) in textures::all() {
        image.save(folder.join(format!("textures/{name}.png")))?;
    }
    Ok(())
}
