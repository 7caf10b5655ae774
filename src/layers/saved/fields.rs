//! Little-endian numbers, and lists of them.

use super::error::BakedError;

/// Something with a fixed form in the file.
pub trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Takes it off the front of `bytes`.
    fn take(bytes: &mut &[u8]) -> Result<Self, BakedError>;
}

pub fn take<T: Field>(bytes: &mut &[u8]) -> Result<T, BakedError> {
    T::take(bytes)
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Field for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Result<Self, BakedError> {
                let (own, rest) = bytes.split_first_chunk().ok_or(BakedError::Cut)?;
                *bytes = rest;
                Ok(Self::from_le_bytes(*own))
            }
        }
    )*};
}

numbers!(u8 u16 i16 u32 i32 u64 f64);

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, BakedError> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = take(bytes)?;
        }
        Ok(items)
    }
}

/// A count, and so many items. Memory is taken as they are read, whatever the count says.
impl<T: Field> Field for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, BakedError> {
        let mut items =
            (0..take::<u32>(bytes)?).map(|_| take(bytes)).collect::<Result<Self, _>>()?;
        items.shrink_to_fit();
        Ok(items)
    }
}
