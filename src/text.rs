//! Turns bytes into text, and text into numbers, for every reader.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::{Fault, quoted};

/// The detector takes 70 ms for a megabyte and learns nothing from ASCII, so it gets only a few blocks.
/// One stretch would not do: in a mesh, megabytes of numbers may lie between one short name and the next.
const BLOCK_BYTES: usize = 4096;
const DETECTED_BLOCKS: usize = 32;

/// Decodes a file's text, with `\n` for every line end, and without a byte-order mark or a closing Ctrl-Z.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for block in bytes.chunks(BLOCK_BYTES).filter(|block| !block.is_ascii()).take(DETECTED_BLOCKS) {
        detector.feed(block, false);
    }
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    let has_marks = memchr::memchr3(b'\r', 0x1a, 0, text.as_bytes()).is_some()
        || memchr::memmem::find(text.as_bytes(), "\u{feff}".as_bytes()).is_some();
    if !has_marks {
        return Ok(text);
    }
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let mut clean = String::with_capacity(text.len() + 1);
    for (line, number) in lines.zip(1..) {
        // Files that were joined end to end have these marks between their parts too.
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\x1a', '\0']);
        if line.contains('\0') {
            return Err(Fault::at(number, "this is binary data, not text; save any text as UTF-8"));
        }
        clean.extend([line, "\n"]);
    }
    clean.pop();
    Ok(clean.into())
}

/// A finite number, or why `word` is not one.
#[inline]
pub fn number(word: &str) -> Result<f64, String> {
    word.parse().ok().filter(|value: &f64| value.is_finite()).map_or_else(|| odd_number(word), Ok)
}

#[cold]
fn odd_number(word: &str) -> Result<f64, String> {
    // A web page may write a minus sign as U+2212, which gets pasted into files.
    match word.replace('\u{2212}', "-").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(_) => Err(format!("{} is not a finite number", quoted(word))),
        Err(_) if word.replacen(',', ".", 1).parse::<f64>().is_ok() => {
            Err(format!("{} has a decimal comma; write a point", quoted(word)))
        }
        Err(_) => Err(format!("expected a number, found {}", quoted(word))),
    }
}

/// The next `N` words as numbers.
pub fn numbers<'a, const N: usize>(
    words: &mut impl Iterator<Item = &'a str>,
) -> Result<[f64; N], String> {
    let mut values = [0.0; N];
    for (found, value) in values.iter_mut().enumerate() {
        *value =
            number(words.next().ok_or_else(|| format!("expected {N} numbers, found {found}"))?)?;
    }
    Ok(values)
}

/// A file name without the quotes, straight or curly, that some programs put round it.
pub fn unquoted(name: &str) -> &str {
    name.trim().trim_matches(['"', '“', '”'])
}

/// A point in metres, written `X,Y,Z` or with spaces.
pub fn point(text: &str) -> Result<glam::DVec3, String> {
    point_within(text, crate::geometry::MAX_COORDINATE)
}

pub fn point_within(text: &str, limit: f64) -> Result<glam::DVec3, String> {
    let mut words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let point = numbers(&mut words).map(glam::DVec3::from).ok().filter(|_| words.next().is_none());
    point.filter(|point| point.abs().max_element() <= limit).ok_or_else(|| {
        format!("must be three numbers X,Y,Z from -{limit} to {limit}, not {}", quoted(text))
    })
}

/// The value that `names` gives for this text, in any letter case.
pub fn name<T: Copy>(text: &str, names: &[(&str, T)]) -> Result<T, String> {
    let found = names.iter().find(|entry| entry.0.eq_ignore_ascii_case(text.trim()));
    found.map(|entry| entry.1).ok_or_else(|| {
        let choices = Vec::from_iter(names.iter().map(|entry| entry.0));
        format!("must be {}, not `{text}`", choices.join(" or "))
    })
}

pub fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at_checked(1).unwrap_or(("", text));
    first.to_uppercase() + rest
}
