//! The games' archives, `.pak` and `.pk3`. Only the directory is read until a file is asked for.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use byteorder::{LE, ReadBytesExt};
use zip::ZipArchive;

use super::limits;

const PAK_MAGIC: [u8; 4] = *b"PACK";
/// An entry of a `.pak` is a name, an offset and a length.
const PAK_NAME_BYTES: usize = 56;
const PAK_ENTRY_BYTES: u32 = 64;

pub struct Archive {
    /// Each file's place among the archive's own entries, by its path in lower case.
    names: BTreeMap<String, usize>,
    contents: Mutex<Packing>,
}

enum Packing {
    /// With the offset and the length of each entry.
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

    /// The first part of each path under a folder, which is "" for the top.
    pub fn list(&self, folder: &str) -> Vec<&str> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside =
            self.names.range(start.clone()..).map_while(|entry| entry.0.strip_prefix(&start));
        inside.filter_map(|rest| rest.split('/').next()).collect()
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let number = *self.names.get(name).ok_or(io::ErrorKind::NotFound)?;
        match &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner) {
            Packing::Pak(file, spans) => {
                let [offset, length] = spans[number].map(u64::from);
                file.seek(SeekFrom::Start(offset))?;
                read_exactly(file, length)
            }
            Packing::Zip(zip) => {
                let file = zip.by_index(number)?;
                let length = file.size();
                read_exactly(file, length)
            }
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

fn read_exactly(from: impl Read, length: u64) -> io::Result<Vec<u8>> {
    if length > limits::FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is past the limit of {} MB",
            limits::FILE_BYTES >> 20
        )));
    }
    let mut bytes = Vec::new();
    if (from.take(length).read_to_end(&mut bytes)? as u64) < length {
        return Err(io::Error::other("its archive has been cut short"));
    }
    Ok(bytes)
}
