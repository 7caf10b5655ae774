//! Small `.map` files, in Quake's units with Z up.

/// A box with one texture. `tail` is what follows the texture's name on each face.
pub fn brush_with(min: [i32; 3], max: [i32; 3], texture: &str, tail: &str) -> String {
    let mut faces = String::new();
    for (axis, outward) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let corner = if outward { max } else { min };
        let point = |along: Option<usize>| {
            let [x, y, z] = std::array::from_fn(|at| {
                corner[at] + i32::from(along.is_some_and(|along| along % 3 == at))
            });
            format!("( {x} {y} {z} )")
        };
        let (first, last) = if outward { (axis + 1, axis + 2) } else { (axis + 2, axis + 1) };
        faces += &format!(
            "{} {} {} {texture} {tail}\n",
            point(Some(first)),
            point(None),
            point(Some(last))
        );
    }
    format!("{{\n{faces}}}\n")
}

pub fn brush(min: [i32; 3], max: [i32; 3], texture: &str) -> String {
    brush_with(min, max, texture, "0 0 0 1 1")
}

/// `keys` is `key=value;key=value`.
pub fn entity(class: &str, keys: &str, brushes: &str) -> String {
    let pairs = keys
        .split(';')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| format!("\"{key}\" \"{value}\"\n"));
    format!("{{\n\"classname\" \"{class}\"\n{}{brushes}}}\n", pairs.collect::<String>())
}

/// A closed hall 20 m by 8 m and 12 m tall inside, from x = -2 m, with the start at the origin facing +X.
pub fn hall(world: &str, entities: &[String]) -> String {
    let shell = [
        ([-80, -144, -16], [592, 144, 0]),
        ([-80, -144, 384], [592, 144, 400]),
        ([-80, -144, 0], [-64, 144, 384]),
        ([576, -144, 0], [592, 144, 384]),
        ([-64, -144, 0], [576, -128, 384]),
        ([-64, 128, 0], [576, 144, 384]),
    ];
    let shell: String = shell.map(|(min, max)| brush(min, max, "wall")).concat();
    entity("worldspawn", "", &(shell + world))
        + &entity("info_player_start", "origin=0 0 24", "")
        + &entities.concat()
}

/// A box right across that hall.
pub fn across(x: [i32; 2], z: [i32; 2], texture: &str) -> String {
    brush([x[0], -128, z[0]], [x[1], 128, z[1]], texture)
}
