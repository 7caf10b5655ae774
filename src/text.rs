//! Bytes to text, and text to numbers, for every reader.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Fault, quoted};

/// The text with `\n` for every line end, and without a byte-order mark or a closing Ctrl-Z.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let (mut text, ..) = guess_encoding(bytes).decode(bytes);
    if text.contains(['\r', '\x1a', '\0', '\u{feff}']) {
        let body = text.trim_end_matches(['\x1a', '\0', '\r', '\n']);
        text = body
            .replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{feff}', "")
            .into();
    }
    match text.find('\0') {
        Some(at) => {
            Err(Fault::at(text[..at].matches('\n').count() + 1, "this is binary data, not text"))
        }
        None => Ok(text),
    }
}

/// A byte-order mark overrules the guess when decoding.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, _, 0 | 4, ..] => UTF_16LE,
        [0, 1..=127, 0 | 4, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() || Encoding::for_bom(bytes).is_some() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            let telling = bytes
                .split_inclusive(|byte| b"\r\n".contains(byte))
                .filter(|line| !line.is_ascii());
            telling.take(1000).for_each(|line| _ = detector.feed(line, false));
            detector.guess(None, Utf8Detection::Deny)
        }
    }
}

/// A finite number, or why `word` is not one.
pub fn number(word: &str) -> Result<f64, String> {
    // A minus sign pasted from a web page means only one thing.
    match word.parse::<f64>().or_else(|_| word.replace('\u{2212}', "-").parse()) {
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

/// One of a few names, in any case.
pub fn name<T: Copy>(text: &str, names: &[(&str, T)]) -> Result<T, String> {
    let found = names.iter().find(|entry| entry.0.eq_ignore_ascii_case(text.trim()));
    found.map(|entry| entry.1).ok_or_else(|| {
        let choices = Vec::from_iter(names.iter().map(|entry| entry.0));
        format!("must be {}, not `{text}`", choices.join(" or "))
    })
}
