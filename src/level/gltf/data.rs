//! A glTF's buffers, and accessors that are checked against them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use base64::Engine;
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use crate::level::files::{self, Finder};

pub fn item<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, String> {
    list.get(index.value())
        .ok_or_else(|| format!("{what} {index} is out of range: the file has {}", list.len()))
}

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
    root: &'a Root,
    buffers: Vec<Buffer<'a>>,
    /// Each file is read once, and only if it is needed.
    files: HashMap<PathBuf, OnceCell<Bytes<'a>>>,
}

impl<'a> Data<'a> {
    pub fn load(root: &'a Root, mut embedded: Option<Cow<'a, [u8]>>, finder: &mut Finder) -> Self {
        let mut files = HashMap::new();
        let mut locate = |uri: Option<&str>| {
            let Some(uri) = uri else {
                return Buffer::Held(embedded.take().ok_or("it has no data".into()));
            };
            if let Some(bytes) = inline_bytes(uri) {
                return Buffer::Held(bytes.map(Cow::Owned));
            }
            let name = file_name(uri, finder);
            let path = finder
                .companion(&name)
                .inspect(|path| _ = files.insert(path.clone(), OnceCell::new()));
            path.map_or_else(
                || Buffer::Held(Err(format!("its file {name} was not found"))),
                Buffer::File,
            )
        };
        let buffers = root.buffers.iter().map(|buffer| locate(buffer.uri.as_deref())).collect();
        Self { root, buffers, files }
    }

    pub fn view(&self, index: Index<View>) -> Result<&[u8], String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let bytes = match &self.buffers[view.buffer.value()] {
            Buffer::Held(bytes) => bytes,
            Buffer::File(path) => self.files[path]
                .get_or_init(|| files::read(path).map(Cow::Owned).map_err(|fault| fault.cause)),
        };
        let bytes = bytes.as_ref().map_err(|cause| format!("buffer {}: {cause}", view.buffer))?;
        let rest = bytes.get(view.byte_offset.map_or(0, |offset| offset.0 as usize)..);
        rest.and_then(|rest| rest.get(..view.byte_length.0 as usize)).ok_or_else(|| {
            format!(
                "buffer view {index} reaches past the {} bytes of buffer {}",
                bytes.len(),
                view.buffer
            )
        })
    }

    /// An accessor whose elements must have `width` components.
    pub fn accessor(&self, index: Index<Accessor>, width: usize) -> Result<Values<'_>, String> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(format!("accessor {index} has an unknown type"));
        };
        if shape.multiplicity() != width {
            return Err(format!(
                "accessor {index} has {} components, not {width}",
                shape.multiplicity()
            ));
        }
        let run = |view: Index<View>,
                   offset: Option<gltf::json::validation::USize64>,
                   kind: ComponentType,
                   width,
                   count: u64| {
            let (bytes, size) = (self.view(view)?, kind.size() * width);
            let stride = self.root.buffer_views[view.value()]
                .byte_stride
                .map_or(size, |stride| stride.0.max(size));
            let needed =
                (count.saturating_sub(1) as usize).saturating_mul(stride).saturating_add(size);
            let bytes = bytes
                .get(offset.map_or(0, |offset| offset.0 as usize)..)
                .filter(|rest| count == 0 || rest.len() >= needed);
            let bytes = bytes.ok_or_else(|| {
                format!("accessor {index} has {count} elements, more than its buffer view holds")
            })?;
            Ok::<_, String>(Strided { bytes, stride, kind })
        };
        let dense = accessor
            .buffer_view
            .map(|view| run(view, accessor.byte_offset, component.0, width, accessor.count.0));
        let mut values = Values {
            index,
            count: accessor.count.0 as usize,
            normalized: accessor.normalized,
            dense: dense.transpose()?,
            sparse: None,
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(kind) = sparse.indices.component_type else {
                return Err(format!("accessor {index} has an unknown type"));
            };
            let places = run(
                sparse.indices.buffer_view,
                Some(sparse.indices.byte_offset),
                kind.0,
                1,
                sparse.count.0,
            )?;
            let places = (0..sparse.count.0 as usize)
                .map(|at| (places.component(at, 0) as usize, at))
                .collect();
            values.sparse = Some((
                places,
                run(
                    sparse.values.buffer_view,
                    Some(sparse.values.byte_offset),
                    component.0,
                    width,
                    sparse.count.0,
                )?,
            ));
        } else if values.dense.is_none() {
            return Err(format!("accessor {index} has no data"));
        }
        Ok(values)
    }
}

struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    kind: ComponentType,
}

impl Strided<'_> {
    fn component(&self, element: usize, component: usize) -> f64 {
        let mut field = [0; 4];
        let size = self.kind.size();
        field[..size]
            .copy_from_slice(&self.bytes[element * self.stride + component * size..][..size]);
        let bits = u32::from_le_bytes(field);
        match self.kind {
            ComponentType::F32 => f32::from_bits(bits).into(),
            ComponentType::I8 => (bits as i8).into(),
            ComponentType::I16 => (bits as i16).into(),
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits.into(),
        }
    }

    fn normalized(&self, value: f64) -> f64 {
        let full = match self.kind {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => return value,
        };
        f64::max(value / f64::max(full, 1.0), -1.0)
    }
}

pub struct Values<'a> {
    pub count: usize,
    index: Index<Accessor>,
    normalized: bool,
    dense: Option<Strided<'a>>,
    /// Elements that replace dense ones, and where each is among them.
    sparse: Option<(HashMap<usize, usize>, Strided<'a>)>,
}

impl Values<'_> {
    pub fn get<const N: usize>(&self, element: usize) -> Result<[f64; N], String> {
        if element >= self.count {
            return Err(format!(
                "index {element} is out of range: accessor {} has {} elements",
                self.index, self.count
            ));
        }
        let replaced =
            self.sparse.as_ref().and_then(|(places, run)| Some((run, *places.get(&element)?)));
        let Some((run, at)) = replaced.or(self.dense.as_ref().map(|run| (run, element))) else {
            return Ok([0.0; N]);
        };
        let values: [f64; N] = std::array::from_fn(|component| run.component(at, component));
        match values.iter().all(|value| value.is_finite()) {
            true if self.normalized => Ok(values.map(|value| run.normalized(value))),
            true => Ok(values),
            false => {
                Err(format!("element {element} of accessor {} is not a finite number", self.index))
            }
        }
    }
}
