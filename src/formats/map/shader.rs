//! Quake 3's shader scripts, as far as an editor reads them.

use std::collections::HashMap;

#[derive(Debug, Default, PartialEq)]
pub struct Shader {
    pub editor_image: Option<String>,
    /// The image of the first stage that has an image.
    pub stage_image: Option<String>,
    pub opacity: Option<f32>,
    /// Its `surfaceparm` words.
    parameters: Vec<String>,
}

impl Shader {
    pub fn has(&self, parameter: &str) -> bool {
        self.parameters.iter().any(|own| own == parameter)
    }

    fn take<'a>(&mut self, keyword: &str, words: &mut impl Iterator<Item = &'a str>) {
        match keyword {
            "qer_editorimage" => self.editor_image = words.next().map(String::from),
            "qer_trans" => self.opacity = words.next().and_then(|word| word.parse().ok()),
            "surfaceparm" => self.parameters.extend(words.next().map(String::from)),
            "skyparms" => self.parameters.push("sky".into()),
            "map" | "clampmap" | "animmap" if self.stage_image.is_none() => {
                // An animation's rate comes before its frames, and `$lightmap` is no file.
                let image = words.nth(usize::from(keyword == "animmap"));
                self.stage_image = image.filter(|name| !name.starts_with('$')).map(String::from);
            }
            _ => {}
        }
    }
}

/// Adds a script's shaders, by their names in lower case without `textures/`. If a name is defined
/// twice, the first definition stays.
pub fn read_script(script: &str, shaders: &mut HashMap<String, Shader>) {
    let script = script.to_lowercase().replace('\\', "/").replace('{', " { ").replace('}', " } ");
    let mut words = uncommented(&script).flat_map(str::split_whitespace);
    let (mut name, mut shader, mut depth) = ("", Shader::default(), 0_usize);
    while let Some(word) = words.next() {
        match (word, depth) {
            ("{", _) => depth += 1,
            ("}", 1) => {
                depth = 0;
                let name = name.strip_prefix("textures/").unwrap_or(name);
                shaders.entry(name.into()).or_insert(std::mem::take(&mut shader));
            }
            ("}", _) => depth = depth.saturating_sub(1),
            (_, 0) => name = word,
            _ => {
                let mut arguments = words.clone().take_while(|word| !["{", "}"].contains(word));
                shader.take(word, &mut arguments);
            }
        }
    }
}

/// The stretches of text between comments.
fn uncommented(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let opens = |&at: &usize| rest[at + 1..].starts_with(['/', '*']);
        let start = rest.match_indices('/').map(|found| found.0).find(opens);
        let (text, comment) = rest.split_at(start.unwrap_or(rest.len()));
        let end = if comment.starts_with("/*") { "*/" } else { "\n" };
        let was_empty = rest.is_empty();
        rest = comment.split_once(end).map_or("", |parts| parts.1);
        (!was_empty).then_some(text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gives_images_and_parameters() {
        let script = "// a { note\nTextures/Pool/Calm{ qer_editorImage a/b.tga /* map x */\n\
            surfaceparm water\nqer_trans .5\n{ map $lightmap }\n{ animMap 5 c.tga d.tga }}\n\
            textures/plain { surfaceparm }\ntextures/pool/calm { }";
        let mut shaders = HashMap::new();
        read_script(script, &mut shaders);
        let calm = Shader {
            editor_image: Some("a/b.tga".into()),
            stage_image: Some("c.tga".into()),
            opacity: Some(0.5),
            parameters: vec!["water".into()],
        };
        assert_eq!([&shaders["pool/calm"], &shaders["plain"]], [&calm, &Shader::default()]);
    }
}
