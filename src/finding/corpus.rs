//! The corpus: findings that are kept, and replayed on new compilers.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use super::{Attachment, Entry, FINDING_FILE, Finding};
use crate::base::{self, InputError};

/// Where a corpus keeps the support files that its entries share.
const SUPPORT: &str = "support";

/// A folder of entries.
#[derive(Clone, Debug)]
pub struct Corpus {
    folder: PathBuf,
}

impl Corpus {
    /// The corpus in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its entries, by id.
    pub fn entries(&self) -> Result<Vec<Entry>, InputError> {
        Entry::read_all(&self.folder)
    }

    /// The entry that `name` is the folder or the id of, or the start of only one id.
    pub fn entry(&self, name: &str) -> Result<Entry, InputError> {
        Entry::find(name, std::slice::from_ref(&self.folder))
    }

    /// Adds a finding. `None` if the corpus has one with its id.
    pub fn add(&self, finding: Finding) -> Result<Option<Entry>, InputError> {
        let Some(entry) = Entry::create(&self.folder, finding)? else { return Ok(None) };
        for file in &entry.finding.support {
            self.share(&entry.folder, file)?;
        }
        Ok(Some(entry))
    }

    /// Replaces an entry's copy of a support file by a link to the corpus's.
    fn share(&self, entry: &Path, file: &Attachment) -> Result<(), InputError> {
        let shared =
            Attachment::new(format!("{SUPPORT}/{}/{}", base::digest([&file.text]), file.name), &file.text);
        shared.write(&self.folder)?;
        let up: PathBuf = Path::new(&file.name).components().map(|_| "..").collect();
        let (path, link) = (entry.join(&file.name), entry.join(".link"));
        // On a file system without links the copy stays.
        if symlink(up.join(&shared.name), &link).is_ok() {
            fs::rename(link, &path).map_err(|error| InputError::new(path, error))?;
        }
        Ok(())
    }
}

impl Entry {
    /// The finding that `name` is the folder of, or else the one under `parents` whose id is or
    /// starts with `name`.
    pub fn find(name: &str, parents: &[PathBuf]) -> Result<Self, InputError> {
        if Path::new(name).join(FINDING_FILE).exists() {
            return Self::read(Path::new(name));
        }
        let mut folders = Vec::new();
        for parent in parents {
            folders.extend(Self::folders(parent)?);
        }
        let id = |folder: &PathBuf| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let wanted = name.to_lowercase();
        if let Some(folder) = folders.iter().find(|folder| id(folder).to_lowercase() == wanted) {
            return Self::read(folder);
        }
        let matches: Vec<_> = folders.iter().filter(|folder| id(folder).starts_with(&wanted)).collect();
        let message = match matches[..] {
            [folder] => return Self::read(folder),
            [] => base::unknown("finding", name, folders.iter().map(id)),
            [a, b, ..] => format!("`{name}` starts both `{}` and `{}`", id(a), id(b)),
        };
        Err(InputError::new(parents.first().map_or(Path::new("."), PathBuf::as_path), message))
    }
}
