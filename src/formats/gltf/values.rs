//! A glTF's accessors, checked against its buffers.

use super::data::Data;
use super::schema::{Accessor, item};

#[derive(Clone, Copy)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: u32) -> Option<Self> {
        Some(match code {
            glow::BYTE => Self::I8,
            glow::UNSIGNED_BYTE => Self::U8,
            glow::SHORT => Self::I16,
            glow::UNSIGNED_SHORT => Self::U16,
            glow::UNSIGNED_INT | glow::INT => Self::U32,
            glow::FLOAT => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that stands for 1 where values are normalised.
    fn full(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 | Self::F32 => 1.0,
        }
    }
}

/// Elements that lie `stride` bytes apart.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
    count: usize,
}

impl<'a> Strided<'a> {
    /// Views bytes as elements of `width` components, with no gaps between the elements.
    pub fn packed(bytes: &'a [u8], component: Component, width: usize) -> Self {
        let stride = component.size() * width;
        Self { bytes, stride, component, count: bytes.len() / stride }
    }

    fn component(&self, element: usize, component: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + component * self.component.size()..];
        let pair = || [bytes[0], bytes[1]];
        let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match self.component {
            Component::I8 => bytes[0].cast_signed().into(),
            Component::U8 => bytes[0].into(),
            Component::I16 => i16::from_le_bytes(pair()).into(),
            Component::U16 => u16::from_le_bytes(pair()).into(),
            Component::U32 => u32::from_le_bytes(four()).into(),
            Component::F32 => f32::from_le_bytes(four()).into(),
        }
    }

    /// Finds `wanted` by binary search. The elements must be in ascending order.
    fn position_of(&self, wanted: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.component(middle, 0) as usize).cmp(&wanted) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

pub struct Values<'a> {
    pub count: usize,
    pub width: usize,
    index: usize,
    /// The divisor that normalises each value.
    full: f64,
    dense: Option<Strided<'a>>,
    /// The indices of the elements that are replaced, and their replacements.
    sparse: Option<[Strided<'a>; 2]>,
}

/// The number of components in each of an accessor's elements.
pub fn width_of(accessor: &Accessor) -> Option<usize> {
    let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
    shapes.iter().find(|shape| shape.0 == accessor.shape).map(|shape| shape.1)
}

impl<'a> Values<'a> {
    /// Reads an accessor, whose number of components must be one of `widths`. If `unpacked` is
    /// given, it replaces the accessor's buffer view.
    pub fn read(
        data: &'a Data,
        index: usize,
        widths: &[usize],
        unpacked: Option<Strided<'a>>,
    ) -> Result<Self, String> {
        let accessor = item(&data.document.accessors, index, "accessor")?;
        let unknown = || format!("accessor {index} has an unknown type");
        let component = Component::of(accessor.component_type).ok_or_else(unknown)?;
        let width = width_of(accessor).ok_or_else(unknown)?;
        if !widths.contains(&width) {
            return Err(format!("accessor {index} has {width} components, not {}", widths[0]));
        }
        let run = |view: usize, offset: usize, component: Component, width: usize, count: usize| {
            let (bytes, size) = (data.view(view)?, component.size() * width);
            let stride = data.document.buffer_views[view].byte_stride.max(size);
            let needed = count.saturating_sub(1).saturating_mul(stride).saturating_add(size);
            let bytes = bytes.get(offset..).filter(|rest| count == 0 || rest.len() >= needed);
            bytes.map(|bytes| Strided { bytes, stride, component, count }).ok_or_else(|| {
                format!("accessor {index} has {count} elements, more than its buffer view holds")
            })
        };
        let dense = match (unpacked, accessor.buffer_view) {
            (None, Some(view)) => {
                Some(run(view, accessor.byte_offset, component, width, accessor.count)?)
            }
            _ => unpacked,
        };
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let (places, values) = (&sparse.indices, &sparse.values);
            let place = Component::of(places.component_type).ok_or_else(unknown)?;
            Ok::<_, String>([
                run(places.buffer_view, places.byte_offset, place, 1, sparse.count)?,
                run(values.buffer_view, values.byte_offset, component, width, sparse.count)?,
            ])
        });
        Ok(Self {
            count: dense.map_or(accessor.count, |dense| dense.count),
            width,
            index,
            full: if accessor.normalized { component.full() } else { 1.0 },
            dense,
            sparse: sparse.transpose()?,
        })
    }

    /// Refuses an accessor that has data for very few of its elements. The rest default to zero, so
    /// a few bytes could ask for millions.
    pub fn with_enough_data(self) -> Result<Self, String> {
        const UNWRITTEN: usize = 16;
        let written = self.dense.or(self.sparse.map(|sparse| sparse[0])).map_or(0, |run| run.count);
        if written > 0 && self.count <= written * UNWRITTEN || self.count == 0 {
            Ok(self)
        } else {
            Err(format!(
                "accessor {} has {} elements and data for only {written}",
                self.index, self.count
            ))
        }
    }

    /// The first `N` components of an element. Components that the accessor lacks are 1.
    pub fn get<const N: usize>(&self, element: usize) -> Result<[f64; N], String> {
        if element >= self.count {
            let Self { index, count, .. } = self;
            return Err(format!(
                "index {element} is out of range: accessor {index} has {count} elements"
            ));
        }
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|[places, run]| Some((run, places.position_of(element)?)));
        let Some((run, at)) = replaced.or(self.dense.as_ref().map(|run| (run, element))) else {
            return Ok([0.0; N]);
        };
        let value = |component| run.component(at, component);
        let scaled = |component| {
            if self.full == 1.0 {
                value(component)
            } else {
                (value(component) / self.full).max(-1.0)
            }
        };
        Ok(std::array::from_fn(
            |component| if component < self.width { scaled(component) } else { 1.0 },
        ))
    }
}
