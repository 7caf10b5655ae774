//! The lines of an OBJ or an MTL.

use crate::error::Fault;

/// Statements that end in a name.
const NAMING: [&str; 8] = ["usemtl", "newmtl", "mtllib", "map_kd", "map_d", "map_ke", "o", "g"];

/// Calls `visit` with each statement's line number, its keyword in lower case, and the rest of the
/// statement without any comment.
pub fn for_each_statement(
    text: &str,
    mut visit: impl FnMut(usize, &str, &str) -> Result<(), String>,
) -> Result<(), Fault> {
    let (mut joined, mut keyword) = (String::new(), String::new());
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let line = without_comment(line).trim();
        if let Some(start) = line.strip_suffix('\\').filter(|_| lines.peek().is_some()) {
            joined.extend([start, " "]);
            continue;
        }
        joined.push_str(line);
        let (first, rest) = joined.split_once(char::is_whitespace).unwrap_or((&joined, ""));
        first.clone_into(&mut keyword);
        keyword.make_ascii_lowercase();
        if !keyword.is_empty() {
            visit(number, &keyword, rest.trim()).map_err(|cause| Fault::at(number, cause))?;
        }
        joined.clear();
    }
    Ok(())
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
