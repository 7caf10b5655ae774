//! Splits a `.gltf` or `.glb` file into its document and its binary chunk.

use serde_json::Value;

use super::schema::Document;
use crate::error::Fault;
use crate::text;

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const TOO_OLD: &str = "this is glTF 1.0; zwalk reads glTF 2.0, so export it again";

pub fn open(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), Fault> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = text::decode(json)?;
    let document = serde_json::from_str(&json).map_err(|error| {
        // glTF 1.0 has objects where 2.0 has lists, so it always ends up here.
        let refused: Value = serde_json::from_str(&json).unwrap_or_default();
        match refused["asset"]["version"].as_str() {
            Some(version) if version.starts_with('1') => Fault::new(TOO_OLD),
            _ => Fault::at(error.line().max(1), format!("not valid glTF: {error}")),
        }
    })?;
    Ok((document, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    if word(bytes, 4) == Some(1) {
        return Err(Fault::new(TOO_OLD));
    }
    let damaged = || {
        Fault::new(format!(
            "the GLB is cut short or damaged: its header does not agree with its {} bytes",
            bytes.len()
        ))
    };
    let mut rest =
        word(bytes, 8).and_then(|end| bytes.get(HEADER_BYTES..end)).ok_or_else(damaged)?;
    let (mut json, mut binary) = (None, None);
    while binary.is_none() && rest.len() >= CHUNK_HEADER_BYTES {
        let (header, after) = rest.split_at(CHUNK_HEADER_BYTES);
        let (chunk, after) = word(header, 0)
            .and_then(|length| after.split_at_checked(length))
            .ok_or_else(damaged)?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| Fault::new("not a valid GLB: it has no JSON chunk"))?, binary))
}
