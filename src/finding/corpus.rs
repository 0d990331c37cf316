//! The corpus: findings that are kept, and replayed on new compilers.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Entry, Finding, built_in,
    folder::share,
    is_same_program, lean,
    lookup::{self, is_called},
    merge::take_in,
    select,
};
use crate::base::InputError;

/// Stands for a folder in the paths of built-in entries.
const BUILT_IN: &str = "<built-in>";
/// Where a corpus keeps people's files of the entries that were removed.
const REMOVED: &str = "removed";

impl Entry {
    /// Whether it is in the binary, and so has no folder to change.
    pub fn is_built_in(&self) -> bool {
        self.folder.starts_with(BUILT_IN)
    }
}

fn built_in_entry(finding: &Finding) -> Entry {
    Entry { folder: Path::new(BUILT_IN).join(&finding.id), finding: finding.clone() }
}

/// A folder of entries.
#[derive(Clone, Debug)]
pub struct Corpus {
    folder: PathBuf,
    /// Whether the built-in entries are read in place of the folder's.
    is_built_in: bool,
}

/// What became of a finding that was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    /// It is a new entry.
    Added,
    /// Its entry has gained results or a ticket from it.
    Updated,
    /// Its entry had all that it knows.
    Known,
    /// Its entry has another reproducer, of which its results say nothing.
    OtherProgram,
}

impl Corpus {
    /// The name by which commands take all built-in entries.
    pub(crate) const BUILT_IN: &str = "built-in";

    /// The corpus in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), is_built_in: false }
    }

    /// The built-in corpus. What is added to it goes to `folder`.
    pub fn built_in(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), is_built_in: true }
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its entries, by id.
    pub fn entries(&self) -> Result<Vec<Entry>, InputError> {
        self.each()?.into_iter().collect()
    }

    /// The same, with what is wrong in place of each that is damaged.
    pub fn each(&self) -> Result<Vec<Result<Entry, InputError>>, InputError> {
        if self.is_built_in {
            return Ok(built_in().iter().map(built_in_entry).map(Ok).collect());
        }
        Entry::each(&self.folder)
    }

    /// The entry that `name` is the folder or the ID of.
    pub fn entry(&self, name: &str) -> Result<Entry, InputError> {
        if self.is_built_in && !Entry::is_folder(Path::new(name)) {
            let found = select(name, built_in().iter().map(|finding| (finding.id.as_str(), finding)));
            return found.map(built_in_entry).map_err(|message| InputError::new(BUILT_IN, message));
        }
        Entry::find(name, &self.folder)
    }

    /// The finding that `name` is the folder or the ID of: in this corpus, or else under one of `parents`, or else built in.
    pub(crate) fn look_up(&self, name: &str, parents: &[PathBuf]) -> Result<Entry, InputError> {
        if Entry::is_folder(Path::new(name)) {
            return self.entry(name);
        }
        for parent in [&self.folder].into_iter().filter(|_| !self.is_built_in).chain(parents) {
            if lookup::ids(parent)?.iter().any(|id| is_called(id, name)) {
                return Entry::find(name, parent);
            }
        }
        let is_built_in = self.is_built_in || built_in().iter().any(|finding| is_called(&finding.id, name));
        Self { is_built_in, ..self.clone() }.entry(name)
    }

    /// Deletes the entry with this ID. Gives its folder, and the one that then has the files that people added or changed.
    pub(crate) fn remove(&self, name: &str) -> Result<(PathBuf, Option<PathBuf>), InputError> {
        let ids = lookup::ids(&self.folder)?;
        let is_its_folder = |id: &&String| {
            fs::canonicalize(name)
                .is_ok_and(|named| fs::canonicalize(self.folder.join(id)).ok() == Some(named))
        };
        let id = match ids.iter().find(is_its_folder) {
            Some(id) => id,
            None => select(name, ids.iter().map(|id| (id.as_str(), id)))
                .map_err(|message| InputError::new(&self.folder, message))?,
        };
        let (folder, rest) = (self.folder.join(id), self.folder.join(REMOVED).join(id));
        let done = match Entry::read(&folder).ok().filter(|_| !folder.is_symlink()) {
            Some(entry) => {
                entry.copy_notes(&rest)?;
                fs::remove_dir_all(&folder)
            }
            // Nothing tells whose the files of a damaged entry are.
            None => fs::create_dir_all(self.folder.join(REMOVED)).and_then(|()| fs::rename(&folder, &rest)),
        };
        done.map_err(|error| InputError::new(&folder, error))?;
        Ok((folder, rest.exists().then_some(rest)))
    }

    /// Adds a finding with its notes, or what a copy knows that its entry does not. Gives the entry's folder.
    pub fn add(&self, copy: &Entry) -> Result<(PathBuf, Admission), InputError> {
        let (folder, mut admission) = (self.folder.join(&copy.finding.id), Admission::Known);
        if folder.exists() && fs::canonicalize(&folder).ok() == fs::canonicalize(&copy.folder).ok() {
            return Ok((folder, admission));
        }
        if let Some(entry) = Entry::create(&self.folder, copy.finding.clone())? {
            if !lean::is_lean(&folder)? {
                entry.finding.support.iter().try_for_each(|file| share(&folder, file).map(drop))?;
            }
            admission = Admission::Added;
        } else {
            Entry::update(&folder, |kept| {
                let before = kept.clone();
                take_in(kept, &copy.finding);
                if !is_same_program(kept, &copy.finding) {
                    admission = Admission::OtherProgram;
                } else if *kept != before {
                    admission = Admission::Updated;
                }
            })?;
        }
        if !copy.is_built_in() {
            copy.copy_notes(&folder)?;
        }
        Ok((folder, admission))
    }
}
