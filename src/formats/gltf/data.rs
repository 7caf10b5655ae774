//! A glTF's buffers and the views of them. Each is read and unpacked once, and only if it is needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;

use super::schema::{Document, item};
use crate::formats::files::Finder;
use crate::formats::{files, limits};

/// The bytes of a `data:` URI; `None` for any other kind.
pub fn inline_bytes(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let (_, encoded) = uri.strip_prefix("data:")?.split_once(',').unwrap_or_default();
    Some(
        base64::engine::general_purpose::STANDARD
            .decode(encoded)
            .map_err(|error| format!("its data is not base64: {error}")),
    )
}

/// The file that a URI names. Some exporters do not escape names, so it is also tried as written.
pub fn file_name(uri: &str, finder: &mut Finder) -> String {
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8().ok();
    decoded
        .filter(|name| finder.companion(name).is_some() || finder.companion(uri).is_none())
        .map_or(uri.into(), Cow::into_owned)
}

type Bytes<'a> = Result<Cow<'a, [u8]>, String>;

enum Buffer<'a> {
    Held(Bytes<'a>),
    File(PathBuf),
}

pub struct Data<'a> {
    pub document: &'a Document,
    buffers: Vec<Buffer<'a>>,
    files: HashMap<PathBuf, OnceLock<Bytes<'a>>>,
    /// The decompressed bytes of each buffer view that meshopt has compressed.
    unpacked: Vec<OnceLock<Bytes<'a>>>,
    unpacked_bytes: AtomicUsize,
    /// The most that `unpacked_bytes` may come to.
    limit: usize,
}

impl<'a> Data<'a> {
    pub fn load(
        document: &'a Document,
        mut embedded: Option<&'a [u8]>,
        finder: &mut Finder,
    ) -> Self {
        let mut files = HashMap::new();
        let mut locate = |uri: Option<&str>| {
            let Some(uri) = uri else {
                return Buffer::Held(
                    embedded.take().map(Cow::Borrowed).ok_or("it has no data".into()),
                );
            };
            if let Some(bytes) = inline_bytes(uri) {
                return Buffer::Held(bytes.map(Cow::Owned));
            }
            let name = file_name(uri, finder);
            let Some(path) = finder.companion(&name) else {
                return Buffer::Held(Err(format!("its file {name} was not found")));
            };
            files.insert(path.clone(), OnceLock::new());
            Buffer::File(path)
        };
        let buffers =
            Vec::from_iter(document.buffers.iter().map(|buffer| locate(buffer.uri.as_deref())));
        let held = buffers.iter().map(|buffer| match buffer {
            Buffer::Held(Ok(bytes)) => bytes.len(),
            _ => 0,
        });
        let on_disk = files.keys().flat_map(|path| path.metadata()).map(|file| file.len() as usize);
        let limit = limits::GEOMETRY_BYTES.min(limits::decoded_bytes(held.chain(on_disk).sum()));
        let unpacked = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        Self { document, buffers, files, unpacked, unpacked_bytes: AtomicUsize::new(0), limit }
    }

    pub fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return self.slice(index, view.buffer, view.byte_offset, view.byte_length);
        };
        let unpack = || {
            let bytes = self.slice(index, packed.buffer, packed.byte_offset, packed.byte_length)?;
            self.reserve(packed.count.saturating_mul(packed.byte_stride))?;
            super::meshopt::unpack(packed, bytes)
                .map(Cow::Owned)
                .map_err(|error| format!("buffer view {index} is not valid meshopt data: {error}"))
        };
        self.unpacked[index].get_or_init(unpack).as_deref().map_err(String::clone)
    }

    /// Counts geometry that is about to be unpacked against the limit.
    pub fn reserve(&self, bytes: usize) -> Result<(), String> {
        let limit = self.limit;
        let bytes = bytes.min(limit + 1);
        if self.unpacked_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes <= limit {
            Ok(())
        } else {
            Err(format!(
                "its compressed geometry is past the limit of {} MB for a file of its size",
                limit >> 20
            ))
        }
    }

    fn slice(
        &self,
        view: usize,
        buffer: usize,
        offset: usize,
        length: usize,
    ) -> Result<&[u8], String> {
        let bytes = match item(&self.buffers, buffer, "buffer")? {
            Buffer::Held(bytes) => bytes,
            Buffer::File(path) => self.files[path]
                .get_or_init(|| files::read(path).map(Cow::Owned).map_err(|fault| fault.cause)),
        };
        let bytes = bytes.as_ref().map_err(|cause| format!("buffer {buffer}: {cause}"))?;
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            format!("buffer view {view} reaches past the {} bytes of buffer {buffer}", bytes.len())
        })
    }
}
