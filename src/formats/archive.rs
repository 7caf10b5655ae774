//! Reads the games' `.pak` and `.pk3` archives, and limits how much any archive may unpack to.
//!
//! Only the directory is read until a file is asked for.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use byteorder::{LE, ReadBytesExt};
use zip::ZipArchive;
use zip::read::ZipFile;

use super::limits;

const PAK_MAGIC: [u8; 4] = *b"PACK";
/// An entry of a `.pak` is a name, an offset and a length.
const PAK_NAME_BYTES: usize = 56;
const PAK_ENTRY_BYTES: u32 = 64;
/// Archives may unpack to `FREE_BYTES`, plus `USUAL_GAIN` times their own length, plus the length
/// that their images' dimensions call for.
const FREE_BYTES: u64 = 8 << 20;
const USUAL_GAIN: u64 = 8;
/// An image's dimensions are looked for in this many of its first bytes.
const HEADER_BYTES: u64 = 1 << 16;

/// Given the first bytes of an entry, returns the length that its header calls for.
pub type ExpectedLength = fn(&[u8]) -> u64;
/// Stands for an entry whose header says nothing of its length.
pub const NO_HEADER: ExpectedLength = |_| 0;

/// The number of bytes that may still be unpacked, beyond what the entries' headers call for. All
/// of a map's archives share one allowance, so many small entries can do no more harm than one
/// large.
#[derive(Clone)]
pub struct Allowance(u64);

impl Default for Allowance {
    fn default() -> Self {
        Self(FREE_BYTES)
    }
}

impl Allowance {
    /// Adds the allowance for an archive of this length.
    pub fn add_archive(&mut self, length: u64) {
        self.0 += USUAL_GAIN * length;
    }

    pub fn unzip(
        &mut self,
        entry: ZipFile<impl Read>,
        expected: ExpectedLength,
    ) -> io::Result<Vec<u8>> {
        let (packed, length) = (entry.compressed_size(), entry.size());
        self.read(entry, packed, length, expected)
    }

    fn read(
        &mut self,
        entry: impl Read,
        packed: u64,
        length: u64,
        expected: ExpectedLength,
    ) -> io::Result<Vec<u8>> {
        // Asking for one byte more makes a zip verify its checksum, and shows if the entry is too long.
        let (mut entry, mut bytes) = (entry.take(length.saturating_add(1)), Vec::new());
        entry.by_ref().take(HEADER_BYTES).read_to_end(&mut bytes)?;
        // Entries may overlap, so each costs at least its packed length.
        let cost = length.saturating_sub(expected(&bytes)).max(packed);
        if length > limits::FILE_BYTES || cost > self.0 {
            let megabytes = length as f64 / f64::from(1 << 20);
            return Err(io::Error::other(format!(
                "it unpacks to {megabytes:.1} MB, which is past the limit for its archive"
            )));
        }
        self.0 -= cost;
        entry.read_to_end(&mut bytes)?;
        if bytes.len() as u64 != length {
            return Err(io::Error::other("its archive is cut short or damaged"));
        }
        Ok(bytes)
    }
}

pub struct Archive {
    /// Each file's index in the archive, by its path in lower case.
    names: BTreeMap<String, usize>,
    contents: Mutex<Packing>,
}

enum Packing {
    /// The file, and the offset and length of each entry.
    Pak(File, Vec<[u32; 2]>),
    Zip(ZipArchive<BufReader<File>>),
}

impl Archive {
    pub fn is_named_like_one(path: &Path) -> bool {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("pak") || it.eq_ignore_ascii_case("pk3"))
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut magic) = (BufReader::new(File::open(path)?), [0; 4]);
        file.read_exact(&mut magic)?;
        let (names, packing) = if magic == PAK_MAGIC {
            let (names, spans) = pak_directory(&mut file)?;
            (names, Packing::Pak(file.into_inner(), spans))
        } else {
            let zip = ZipArchive::new(file)?;
            let names = (0..zip.len())
                .map(|number| zip.name_for_index(number).unwrap_or_default().to_owned());
            (names.collect(), Packing::Zip(zip))
        };
        let names = names.iter().map(|name| name.to_lowercase().replace('\\', "/")).zip(0..);
        Ok(Self {
            names: names.filter(|entry| !entry.0.ends_with('/')).collect(),
            contents: Mutex::new(packing),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The names of the files and subfolders in a folder. The top folder is "".
    pub fn list(&self, folder: &str) -> Vec<&str> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside =
            self.names.range(start.clone()..).map_while(|entry| entry.0.strip_prefix(&start));
        inside.filter_map(|rest| rest.split('/').next()).collect()
    }

    pub fn read(
        &self,
        name: &str,
        allowance: &mut Allowance,
        expected: ExpectedLength,
    ) -> io::Result<Vec<u8>> {
        let number = *self.names.get(name).ok_or(io::ErrorKind::NotFound)?;
        match &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner) {
            Packing::Pak(file, spans) => {
                let [offset, length] = spans[number].map(u64::from);
                file.seek(SeekFrom::Start(offset))?;
                allowance.read(file.take(length), length, length, expected)
            }
            Packing::Zip(zip) => allowance.unzip(zip.by_index(number)?, expected),
        }
    }
}

fn pak_directory(file: &mut BufReader<File>) -> io::Result<(Vec<String>, Vec<[u32; 2]>)> {
    let (offset, length) = (file.read_u32::<LE>()?, file.read_u32::<LE>()?);
    file.seek(SeekFrom::Start(offset.into()))?;
    let entry = |_| {
        let mut name = [0; PAK_NAME_BYTES];
        file.read_exact(&mut name)?;
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok((
            String::from_utf8_lossy(name).into_owned(),
            [file.read_u32::<LE>()?, file.read_u32::<LE>()?],
        ))
    };
    (0..length / PAK_ENTRY_BYTES).map(entry).collect()
}
