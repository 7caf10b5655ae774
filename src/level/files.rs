//! Reading files, and finding the ones that a level names on a computer it was not made on.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::Fault;
use super::limits;

pub const IMAGE_EXTENSIONS: [&str; 6] = ["png", "tga", "jpg", "jpeg", "bmp", "gif"];

/// Only an ordinary file will do: a level must not be able to name a pipe and hang the reader.
pub fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let about = fs::metadata(path).map_err(unreadable)?;
    if !about.is_file() {
        return Err(Fault::new(if about.is_dir() {
            "is a folder, not a file"
        } else {
            "is not an ordinary file"
        }));
    }
    if about.len() > limits::FILE_BYTES {
        return Err(Fault::new(format!(
            "is {} MB; the limit is {} MB",
            about.len() >> 20,
            limits::FILE_BYTES >> 20
        )));
    }
    fs::read(path).map_err(unreadable)
}

/// Reads what the user named, which may also be a pipe.
pub fn read_stream(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    match bytes.len() as u64 <= limits::FILE_BYTES {
        true => Ok(bytes),
        false => Err(Fault::new(format!("is past the limit of {} MB", limits::FILE_BYTES >> 20))),
    }
}

fn unreadable(error: std::io::Error) -> Fault {
    Fault::new(format!("cannot be read: {error}"))
}

/// The last part of a path written with either kind of slash.
pub fn bare_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Finds files whatever their letter case and whichever way the slashes lean.
#[derive(Clone, Default)]
pub struct Finder {
    /// The level's name without its extension.
    pub stem: String,
    /// Folders given by the user, then the level's own, then its parents.
    roots: Vec<PathBuf>,
    given: usize,
    listings: HashMap<PathBuf, BTreeMap<String, PathBuf>>,
    found: Vec<PathBuf>,
}

impl Finder {
    pub fn new(level: &Path, given: &[PathBuf]) -> Self {
        let level = std::path::absolute(level).unwrap_or_else(|_| level.into());
        let folder = level.parent().unwrap_or(&level);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Self {
            stem: level.file_stem().unwrap_or_default().to_string_lossy().into(),
            roots: given.iter().cloned().chain(folder.ancestors().map(Path::to_path_buf)).collect(),
            given: given.len(),
            listings: HashMap::new(),
            found: vec![level],
        }
    }

    /// The level's own file, and every other that was found for it.
    pub fn into_found(self) -> Vec<PathBuf> {
        self.found
    }

    /// A file that the level needs as it is: by its path from the level, or bare beside it.
    pub fn companion(&mut self, name: &str) -> Option<PathBuf> {
        let folder = self.roots[self.given].clone();
        self.follow(&folder, name).or_else(|| self.follow(&folder, bare_name(name)))
    }

    /// A file by its path or its bare name: in each root, or in one of the root's `subfolders`.
    pub fn search(&mut self, name: &str, subfolders: &[&str]) -> Option<PathBuf> {
        let mut names = vec![name.to_owned(), bare_name(name).to_owned()];
        for subfolder in subfolders {
            names.extend([name, bare_name(name)].map(|name| format!("{subfolder}/{name}")));
        }
        self.roots
            .clone()
            .iter()
            .find_map(|root| names.iter().find_map(|name| self.follow(root, name)))
    }

    /// An image for a map's texture name: in a given folder, or in a `textures` folder of any root.
    pub fn loose_image(&mut self, name: &str) -> Option<PathBuf> {
        // No file name can hold a `*` on Windows, so tools write a `#`.
        let name = name.strip_prefix("textures/").unwrap_or(name).replace('*', "#");
        let extensions = IMAGE_EXTENSIONS.map(|extension| format!("{name}.{extension}"));
        self.roots.clone().iter().enumerate().find_map(|(number, root)| {
            let textures = self.listing(root).get("textures").cloned();
            let folders = (number < self.given).then(|| root.clone()).into_iter().chain(textures);
            let mut places = folders.flat_map(|folder| {
                extensions.iter().chain([&name]).map(move |name| (folder.clone(), name))
            });
            places.find_map(|(folder, name)| self.follow(&folder, name))
        })
    }

    /// The files with this extension in the folders that the user gave.
    pub fn given_files(&mut self, extension: &str) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for number in 0..self.given {
            let root = self.roots[number].clone();
            let matching = self.listing(&root).iter().filter(|(name, _)| name.ends_with(extension));
            found.extend(matching.map(|(_, path)| path.clone()));
        }
        found
    }

    pub fn follow(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        self.resolve(folder, name).inspect(|path| self.found.push(path.clone()))
    }

    fn resolve(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        // A network path would make Windows call another computer on a level's say-so.
        if name.starts_with("//") {
            return None;
        }
        if folder.join(&name).is_file() {
            return Some(folder.join(&name));
        }
        let mut at = folder.to_path_buf();
        for part in name.split('/').filter(|part| !["", "."].contains(part)) {
            at = if part == ".." {
                at.join(part)
            } else {
                self.listing(&at).get(&part.to_lowercase())?.clone()
            };
        }
        at.is_file().then_some(at)
    }

    fn listing(&mut self, folder: &Path) -> &BTreeMap<String, PathBuf> {
        self.listings.entry(folder.into()).or_insert_with(|| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries
                .map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path()))
                .collect()
        })
    }
}
