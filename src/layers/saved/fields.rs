//! Little-endian numbers, and lists of them.

use std::io::Read;

use super::error::{BakedError, require};

/// Something with a fixed form in the file.
pub trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Reads the value from the front of `bytes`.
    fn take(bytes: &mut impl Read) -> Result<Self, BakedError>;
}

pub fn take<T: Field>(bytes: &mut impl Read) -> Result<T, BakedError> {
    T::take(bytes)
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Field for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
                let mut own = [0; _];
                bytes.read_exact(&mut own).map_err(BakedError::of_reading)?;
                Ok(Self::from_le_bytes(own))
            }
        }
    )*};
}

numbers!(u8 u16 i16 u32 i32 u64 f64);

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = take(bytes)?;
        }
        Ok(items)
    }
}

/// Writes a count, and then the items.
pub fn put_list(items: &[impl Field], out: &mut Vec<u8>) {
    (items.len() as u32).put(out);
    items.iter().for_each(|item| item.put(out));
}

/// Reads a list of at most `most` items. Memory grows as items are read, so a false count reserves nothing.
pub fn take_list<T: Field>(bytes: &mut impl Read, most: usize) -> Result<Vec<T>, BakedError> {
    let count = take::<u32>(bytes)?;
    require(count as usize <= most, "the length of a list")?;
    let mut items = (0..count).map(|_| take(bytes)).collect::<Result<Vec<T>, _>>()?;
    items.shrink_to_fit();
    Ok(items)
}
