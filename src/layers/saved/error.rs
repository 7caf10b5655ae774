//! Why layers could not be saved or loaded.

use std::io::ErrorKind;

use crate::settings::SettingsError;

/// The newest version of the format.
pub const VERSION: u32 = 3;
/// The most that a file may unpack to, and the most memory that its layers may take.
pub const MAX_BYTES: usize = 1 << 30;

/// Why layers could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakedError {
    /// The reader or the writer failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file does not begin as saved layers do.
    #[error("it is not a file of saved layers")]
    NotLayers,
    /// The file is in this version of the format, which is newer than the library.
    #[error(
        "it is in version {0} of the format, and this zwalk reads up to version {VERSION}; update zwalk"
    )]
    Newer(u32),
    /// The file ends before the layers do.
    #[error("it is cut short")]
    Cut,
    /// The file's checksum, or a value in the file, is wrong. The text says which.
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    /// The layers take more than 1 GiB.
    #[error("it is too large: saved layers may take {} MB at most", MAX_BYTES >> 20)]
    TooLarge,
    /// The settings or the start are out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

impl BakedError {
    /// Turns an error of reading or unpacking into what is wrong with the file.
    pub(super) fn of_reading(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::Cut,
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                Self::Corrupt("it does not unpack to what was saved".into())
            }
            _ => error.into(),
        }
    }
}

/// Fails with "`what` is out of range" unless `is_sound`.
pub fn require(is_sound: bool, what: &str) -> Result<(), BakedError> {
    if is_sound { Ok(()) } else { Err(BakedError::Corrupt(format!("{what} is out of range"))) }
}
