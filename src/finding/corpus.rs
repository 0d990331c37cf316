//! The corpus: findings that are kept, and replayed on new compilers.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Entry, Finding, built_in, folder::share, is_same_program, merge::take_in, select};
use crate::base::InputError;

/// Stands for a folder in the paths of built-in entries.
const BUILT_IN: &str = "<built-in>";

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

    /// Adds a finding with its notes, or what a copy knows that its entry does not. Gives the entry's folder.
    pub fn add(&self, copy: &Entry) -> Result<(PathBuf, Admission), InputError> {
        let (folder, mut admission) = (self.folder.join(&copy.finding.id), Admission::Known);
        if folder.exists() && fs::canonicalize(&folder).ok() == fs::canonicalize(&copy.folder).ok() {
            return Ok((folder, admission));
        }
        if let Some(entry) = Entry::create(&self.folder, copy.finding.clone())? {
            entry.finding.support.iter().try_for_each(|file| share(&folder, file).map(drop))?;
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
