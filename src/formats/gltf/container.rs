//! From a `.gltf` or `.glb` file to its document and its binary chunk.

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
    let strict = serde_json::from_str::<Document>(&json);
    if strict.as_ref().is_ok_and(is_whole) {
        return Ok((strict.unwrap_or_default(), binary));
    }
    let mut value: Value = serde_json::from_str(&json).unwrap_or_default();
    if value["asset"]["version"].as_str().is_some_and(|version| version.starts_with('1')) {
        return Err(Fault::new(TOO_OLD));
    }
    drop_fractions(&mut value);
    let document = serde_json::from_str(&value.to_string()).or(strict);
    let invalid = |error: serde_json::Error| {
        Fault::at(error.line().max(1), format!("not valid glTF: {error}"))
    };
    Ok((document.map_err(invalid)?, binary))
}

/// Whether no part was lost.
fn is_whole(Document { materials, textures, samplers, images, meshes, .. }: &Document) -> bool {
    materials.get().is_ok_and(|all| all.iter().all(|material| material.0.is_ok()))
        && meshes
            .iter()
            .flat_map(|mesh| &mesh.primitives)
            .all(|primitive| primitive.material.0.is_ok())
        && textures.0.is_ok()
        && samplers.0.is_ok()
        && images.0.is_ok()
}

/// glTF allows `6.0` for an integer, and serde does not.
fn drop_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_fractions),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == f64::from(number as u32))
            {
                *value = (whole as u32).into();
            }
        }
    }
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
