//! Buffer views compressed by `EXT_meshopt_compression`.

use std::ffi::c_void;

use meshopt::ffi;

use super::schema::Meshopt;

type Decode = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> i32;
type Filter = unsafe extern "C" fn(*mut c_void, usize, usize);

/// The caller has checked that `count` times `byte_stride` is within the limits.
pub fn unpack(packed: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let Meshopt { count, byte_stride: stride, .. } = *packed;
    // The decoders check their input, but abort on a stride or count that the extension forbids.
    let decode: Decode = match (packed.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => {
            return Err(format!("mode {mode} cannot have {count} items of {stride} bytes"));
        }
    };
    let filter: Option<Filter> = match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => None,
        ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
        ("EXPONENTIAL", _) if stride % 4 == 0 => Some(ffi::meshopt_decodeFilterExp),
        ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (filter, _) => return Err(format!("filter {filter} cannot have items of {stride} bytes")),
    };
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let values = words.as_mut_ptr().cast();
    // SAFETY: `values` is aligned for any item, and has room for `count` of `stride` bytes.
    if unsafe { decode(values, count, stride, bytes.as_ptr(), bytes.len()) } != 0 {
        return Err("it is cut short or damaged".into());
    }
    if let Some(filter) = filter {
        // SAFETY: as above.
        unsafe { filter(values, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}
