//! The lines of an OBJ or an MTL.

use std::borrow::Cow;

/// Statements that end in a name.
const NAMING: [&str; 8] = ["usemtl", "newmtl", "mtllib", "map_kd", "map_d", "map_ke", "o", "g"];

/// Calls `visit` with each statement's line number, its keyword in lower case, and the rest of the
/// statement without any comment. Returns the number of lines.
pub fn for_each_statement(text: &str, mut visit: impl FnMut(usize, &str, &str)) -> usize {
    let (mut joined, mut start, mut number) = (String::new(), 0, 0);
    let has_comments = text.contains('#');
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let Some(line) = text.get(start..end).filter(|_| start < text.len()) else { break };
        (start, number) = (end + 1, number + 1);
        let mut line = if has_comments { without_comment(line) } else { line }.trim();
        if let Some(first_part) = line.strip_suffix('\\').filter(|_| start < text.len()) {
            joined.extend([first_part, " "]);
            continue;
        }
        if !joined.is_empty() {
            joined.push_str(line);
            line = &joined;
        }
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let has_capitals = first.bytes().any(|byte| byte.is_ascii_uppercase());
        let keyword =
            if has_capitals { first.to_ascii_lowercase().into() } else { Cow::from(first) };
        if !keyword.is_empty() {
            visit(number, &keyword, rest.trim());
        }
        joined.clear();
    }
    number
}

/// Cuts a text into stretches of about `length` bytes, between statements.
pub fn stretches(mut text: &str, length: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(length..).unwrap_or_default();
        let mut ends = memchr::memchr_iter(b'\n', rest).map(|end| length + end);
        let line_before = |end: usize| text[..end].rsplit('\n').next().unwrap_or_default();
        let end = ends.find(|&end| !without_comment(line_before(end)).trim_end().ends_with('\\'));
        let stretch;
        (stretch, text) = text.split_at(end.map_or(text.len(), |end| end + 1));
        Some(stretch).filter(|stretch| !stretch.is_empty())
    })
}

/// In a name, such as 3ds Max's `Material #25` or `brick#2.png`, a `#` starts a comment only if it stands alone.
fn without_comment(line: &str) -> &str {
    let Some((before, _)) = line.split_once('#') else { return line };
    let keyword = before.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    if NAMING.contains(&keyword.as_str()) {
        return line.split_once(" # ").map_or(line, |parts| parts.0);
    }
    // Old Windows programs write `1.#INF` and `-1.#IND`.
    if before.ends_with("1.") { line } else { before }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_a_text_is_cut_its_statements_and_their_lines_are_the_same() {
        let text = "V 1 2 \\ # é\n 3\n\n# a \\\nf 1\\\n2\\\n3\nusemtl é #2\ng\\\n";
        let read = |length| {
            let (mut all, mut before) = (Vec::new(), 0);
            for stretch in stretches(text, length) {
                before += for_each_statement(stretch, |line, keyword, rest| {
                    all.push(format!("{}: {keyword} {rest}", before + line));
                });
            }
            all
        };
        assert_eq!(read(1000), ["2: v 1 2  3", "7: f 1 2 3", "8: usemtl é #2", "9: g\\ "]);
        assert!((0..text.len()).all(|length| read(length) == read(1000)));
    }
}
