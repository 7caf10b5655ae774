//! Reads files, and finds the files that a level names, even if it was made on another computer.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Allowance, Archive, ExpectedLength, NO_HEADER};
use super::limits;
use crate::error::Fault;

pub const IMAGE_EXTENSIONS: [&str; 7] = ["png", "tga", "jpg", "jpeg", "bmp", "gif", "webp"];

/// Where each game keeps its own archives.
const GAME_FOLDERS: [&str; 4] = ["id1", "baseq2", "baseq3", "valve"];

/// Reads an ordinary file. A pipe is refused, since a level that named one could hang the reader.
pub fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let about = fs::metadata(path).map_err(unreadable)?;
    if !about.is_file() {
        return Err(Fault::new(if about.is_dir() {
            "is a folder, not a file"
        } else {
            "is not an ordinary file"
        }));
    }
    read_stream(path)
}

/// Reads a path that the user named, which may be a pipe. A file that is too long is not read at all.
pub fn read_stream(path: &Path) -> Result<Vec<u8>, Fault> {
    let file = fs::File::open(path).map_err(unreadable)?;
    let (length, limit) = (file.metadata().map_err(unreadable)?.len(), limits::FILE_BYTES);
    if length > limit {
        return Err(Fault::new(format!("is {} MB; the limit is {} MB", length >> 20, limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    if file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
        return Err(Fault::new(format!("is past the limit of {} MB", limit >> 20)));
    }
    Ok(bytes)
}

fn unreadable(error: std::io::Error) -> Fault {
    Fault::new(format!("cannot be read: {error}"))
}

/// When a file was last saved, and its length. Each save gives another.
pub type Stamp = (std::time::SystemTime, u64);

pub fn stamp(path: &Path) -> Option<Stamp> {
    let about = path.metadata().ok()?;
    Some((about.modified().ok()?, about.len()))
}

/// The last part of a path written with either kind of slash.
pub fn bare_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Where a level's files are kept.
pub trait Store: Send + Sync {
    fn read(&self, path: &Path) -> Result<Vec<u8>, Fault>;
    fn is_file(&self, path: &Path) -> bool;
    /// The files and subfolders in a folder.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;
}

struct Disk;

impl Store for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, Fault> {
        read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }
}

/// Finds files whatever their letter case and whichever way the slashes lean.
#[derive(Clone)]
pub struct Finder {
    /// The level's name without its extension.
    pub stem: String,
    store: &'static dyn Store,
    /// The folders to search: first the `given` ones from the user, then the level's own, then its
    /// parents.
    roots: Vec<PathBuf>,
    given: usize,
    /// The roots that are archives.
    archives: HashMap<PathBuf, Arc<Archive>>,
    allowance: Allowance,
    listings: HashMap<PathBuf, BTreeMap<String, PathBuf>>,
    found: Vec<PathBuf>,
    /// Maps each file's canonical path to the path by which the file was first found.
    spellings: HashMap<PathBuf, PathBuf>,
}

impl Finder {
    /// Makes a finder for a level on disk.
    pub fn new(level: &Path, given: &[PathBuf]) -> Self {
        let level = std::path::absolute(level).unwrap_or_else(|_| level.into());
        let folder = level.parent().unwrap_or(&level);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Self {
            roots: given.iter().cloned().chain(folder.ancestors().map(Path::to_path_buf)).collect(),
            given: given.len(),
            ..Self::within(&Disk, &level)
        }
    }

    /// Makes a finder for a level whose files all lie in its own folder of `store`.
    pub fn within(store: &'static dyn Store, level: &Path) -> Self {
        Self {
            stem: level.file_stem().unwrap_or_default().to_string_lossy().into(),
            store,
            roots: vec![level.parent().unwrap_or(level).into()],
            given: 0,
            archives: HashMap::new(),
            allowance: Allowance::default(),
            listings: HashMap::new(),
            found: vec![level.into()],
            spellings: HashMap::new(),
        }
    }

    /// The contents of a file that was found.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, Fault> {
        self.read_counted(path, NO_HEADER)
    }

    /// Like `read`, for a file whose header gives its length. That length is free of an archive's
    /// allowance.
    pub fn read_counted(
        &mut self,
        path: &Path,
        expected: ExpectedLength,
    ) -> Result<Vec<u8>, Fault> {
        match self.in_archive(path).map(|(archive, name)| (archive.clone(), name)) {
            Some((archive, name)) => {
                archive.read(&name, &mut self.allowance, expected).map_err(unreadable)
            }
            None => self.store.read(path),
        }
    }

    /// Opens each `.pak` and `.pk3` that is a root, or lies in a root or in a root's game folder,
    /// and searches it right after that root. As in the games, a later name is searched first.
    /// Returns a warning for each archive that could not be opened.
    pub fn open_archives(&mut self) -> Vec<String> {
        let (mut warnings, given) = (Vec::new(), self.given);
        for (number, root) in std::mem::take(&mut self.roots).into_iter().enumerate() {
            if number == given {
                self.given = self.roots.len();
            }
            let games = Vec::from_iter(
                GAME_FOLDERS.iter().filter_map(|name| self.listing(&root).get(*name).cloned()),
            );
            let mut paths = vec![root.clone()];
            for folder in [&root].into_iter().chain(&games) {
                // Quake 3 compares the names in upper case, where `_` comes after the letters.
                let mut names = Vec::from_iter(self.listing(folder));
                names.sort_by_cached_key(|entry| entry.0.to_ascii_uppercase());
                paths.extend(names.into_iter().rev().map(|entry| entry.1.clone()));
            }
            paths.retain(|path| {
                Archive::is_named_like_one(path)
                    && self.store.is_file(path)
                    && !self.archives.contains_key(path)
            });
            self.listings.remove(&root);
            self.roots.push(root.clone());
            for path in paths {
                match Archive::open(&path) {
                    Ok(archive) => {
                        self.allowance.add_archive(path.metadata().map_or(0, |file| file.len()));
                        self.archives.insert(path.clone(), Arc::new(archive));
                        self.found.push(path.clone());
                        self.roots.extend((path != root).then_some(path));
                    }
                    Err(cause) => warnings
                        .push(format!("{}: is not a whole .pak or .pk3: {cause}", path.display())),
                }
            }
        }
        warnings
    }

    /// The archive that a path leads into, and the file's name within that archive.
    fn in_archive(&self, path: &Path) -> Option<(&Arc<Archive>, String)> {
        let (start, archive) =
            path.ancestors().find_map(|start| self.archives.get_key_value(start))?;
        Some((
            archive,
            path.strip_prefix(start).ok()?.to_string_lossy().to_lowercase().replace('\\', "/"),
        ))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.in_archive(path)
            .map_or_else(|| self.store.is_file(path), |(archive, name)| archive.has(&name))
    }

    /// The level's own file, and every other file on disk that was found for the level.
    pub fn into_found(self) -> Vec<PathBuf> {
        self.found
            .iter()
            .filter(|path| self.in_archive(path).is_none_or(|inside| inside.1.is_empty()))
            .cloned()
            .collect()
    }

    /// Finds a file by its path from the level's folder, or else by its bare name in that folder.
    pub fn companion(&mut self, name: &str) -> Option<PathBuf> {
        let folder = self.roots[self.given].clone();
        self.follow(&folder, name).or_else(|| self.follow(&folder, bare_name(name)))
    }

    /// Finds a file by its path or its bare name, in each root or in one of the root's `subfolders`.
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

    /// Finds the file of a map's texture, in a folder that the user gave or in any root's
    /// `textures` folder.
    pub fn loose_texture(&mut self, name: &str, extensions: &[&str]) -> Option<PathBuf> {
        // No file name can hold a `*` on Windows, so tools write a `#`.
        let name = name.strip_prefix("textures/").unwrap_or(name).replace('*', "#");
        let mut names = Vec::from_iter(extensions.iter().map(|ending| format!("{name}.{ending}")));
        let written = Path::new(&name).extension().unwrap_or_default();
        if extensions.iter().any(|ending| written.eq_ignore_ascii_case(ending)) {
            names.push(name);
        }
        self.folders_called("textures")
            .iter()
            .find_map(|folder| names.iter().find_map(|name| self.follow(folder, name)))
    }

    /// The files with this ending in the folders that the user gave.
    pub fn given_files(&mut self, ending: &str) -> Vec<PathBuf> {
        let given = self.roots[..self.given].to_vec();
        self.files_in(&given, ending)
    }

    /// The files with this ending in the folders that the user gave, and in this subfolder of any root.
    pub fn files_under(&mut self, subfolder: &str, ending: &str) -> Vec<PathBuf> {
        let folders = self.folders_called(subfolder);
        self.files_in(&folders, ending)
    }

    fn folders_called(&mut self, subfolder: &str) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for (number, root) in self.roots.clone().into_iter().enumerate() {
            let inside = self.listing(&root).get(subfolder).cloned();
            folders.extend((number < self.given).then_some(root).into_iter().chain(inside));
        }
        folders
    }

    fn files_in(&mut self, folders: &[PathBuf], ending: &str) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for folder in folders {
            let matching = self.listing(folder).iter().filter(|(name, _)| name.ends_with(ending));
            files.extend(matching.map(|(_, path)| path.clone()));
        }
        files.into_iter().map(|path| self.note_found(path)).collect()
    }

    /// Finds a file by its path from a folder.
    pub fn follow(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        self.resolve(folder, name).map(|path| self.note_found(path))
    }

    /// Records that a file belongs to the level. However `path` is spelt, one file always gives the
    /// same path.
    fn note_found(&mut self, path: PathBuf) -> PathBuf {
        self.found.push(path.clone());
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        self.spellings.entry(real).or_insert(path).clone()
    }

    fn resolve(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        // A network path would let a level make Windows contact another computer.
        if name.starts_with("//") {
            return None;
        }
        if self.is_file(&folder.join(&name)) {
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
        self.is_file(&at).then_some(at)
    }

    fn listing(&mut self, folder: &Path) -> &BTreeMap<String, PathBuf> {
        if !self.listings.contains_key(folder) {
            let paths = match self.in_archive(folder) {
                Some((archive, name)) => {
                    archive.list(&name).into_iter().map(|part| folder.join(part)).collect()
                }
                None => self.store.list(folder),
            };
            let name =
                |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            self.listings
                .insert(folder.into(), paths.into_iter().map(|path| (name(&path), path)).collect());
        }
        &self.listings[folder]
    }
}

/// Reads a text file or a pipe, in whatever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String, Fault> {
    Ok(crate::text::decode(&read_stream(path)?)?.into_owned())
}
