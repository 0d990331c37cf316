//! A folder that offsmith and people both write in.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    InputError, digest, read_json,
    turn::{TURN_FILE, Turn},
    write::{holds, inside, with_suffix, write_file},
};

/// What offsmith has written in a folder.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    /// Each file's digest; two while it is being replaced, so that a kill makes neither look edited.
    files: BTreeMap<PathBuf, BTreeSet<String>>,
}

impl Ledger {
    /// The file that holds it.
    pub(crate) const FILE: &str = ".offsmith-files.json";
    const VERSION: u32 = 1;

    /// A folder's ledger; an empty one if it has none.
    pub(crate) fn read(folder: &Path) -> Result<Self, InputError> {
        let path = folder.join(Self::FILE);
        if fs::symlink_metadata(&path).is_ok_and(|file| file.is_file()) {
            read_json(&path, Self::VERSION)
        } else {
            Ok(Self { version: Self::VERSION, files: BTreeMap::new() })
        }
    }

    /// Whether a file in `folder` is as offsmith wrote it, or serves only to keep track of that.
    pub(crate) fn owns(&self, folder: &Path, name: &Path) -> bool {
        let is_unchanged = |digests: &BTreeSet<String>| {
            let path = inside(folder, name).ok().filter(|path| !path.is_symlink() && path.is_file());
            path.and_then(|path| fs::read(path).ok()).is_some_and(|own| digests.contains(&digest([own])))
        };
        name == Path::new(Self::FILE)
            || name == Path::new(TURN_FILE)
            || self.files.get(name).is_some_and(is_unchanged)
    }

    /// The files that were written.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// Counts a file as offsmith's if it has these contents.
    pub(crate) fn claim(&mut self, name: impl Into<PathBuf>, contents: impl AsRef<[u8]>) {
        self.files.entry(name.into()).or_default().insert(digest([contents]));
    }
}

/// A folder in which offsmith replaces or deletes only what it wrote and nobody has changed since.
/// Other commands wait until it is dropped.
pub(crate) struct OwnedFolder {
    folder: PathBuf,
    /// What was written before.
    pub ledger: Ledger,
    turn: Turn,
}

impl OwnedFolder {
    /// Makes the folder if it is new, and waits for its turn.
    pub(crate) fn open(folder: &Path) -> Result<Self, InputError> {
        fs::create_dir_all(folder).map_err(|error| InputError::new(folder, error))?;
        let turn = Turn::take(folder)?;
        Ok(Self { folder: folder.to_owned(), ledger: Ledger::read(folder)?, turn })
    }

    /// Makes these names and contents all that offsmith has in the folder, and gives their paths.
    /// Where a person has changed `a.md`, that stays, and the contents go to `a.new.md`.
    pub(crate) fn write<N: AsRef<Path>, C: AsRef<[u8]>>(
        &mut self,
        files: impl IntoIterator<Item = (N, C)>,
    ) -> Result<Vec<PathBuf>, InputError> {
        // A large report does not fit in memory at once.
        const PORTION_BYTES: usize = 4 << 20;
        let (mut files, mut placed) = (files.into_iter().peekable(), Vec::new());
        while files.peek().is_some() {
            let (mut portion, mut bytes) = (Vec::new(), 0);
            while let Some((name, contents)) = files.next_if(|_| bytes < PORTION_BYTES) {
                let (place, digest) = (self.place(name.as_ref(), contents.as_ref())?, digest([&contents]));
                self.ledger.files.entry(place.clone()).or_default().insert(digest.clone());
                bytes += contents.as_ref().len();
                placed.push((place.clone(), digest));
                portion.push((place, contents));
            }
            self.save()?;
            for (name, contents) in portion {
                self.turn.renew()?;
                if !holds(&self.folder.join(&name), contents.as_ref()) {
                    write_file(&self.folder.join(name), contents)?;
                }
            }
        }
        let wanted: BTreeSet<_> = placed.iter().map(|(name, _)| name).collect();
        for name in self.ledger.files.keys().filter(|name| !wanted.contains(name)) {
            self.turn.renew()?;
            if self.ledger.owns(&self.folder, name) {
                let path = self.folder.join(name);
                fs::remove_file(&path).map_err(|error| InputError::new(path, error))?;
                // Only an empty folder can be removed.
                let parents = name.ancestors().skip(1).filter(|parent| parent.file_name().is_some());
                parents.for_each(|parent| drop(fs::remove_dir(self.folder.join(parent))));
            }
        }
        self.ledger.files =
            placed.iter().map(|(name, digest)| (name.clone(), [digest.clone()].into())).collect();
        self.save()?;
        Ok(placed.iter().map(|(name, _)| self.folder.join(name)).collect())
    }

    /// The name under which `contents` replace nothing of a person's.
    fn place(&self, name: &Path, contents: &[u8]) -> Result<PathBuf, InputError> {
        self.turn.renew()?;
        let path = inside(&self.folder, name)?;
        if path.symlink_metadata().is_err() || holds(&path, contents) || self.ledger.owns(&self.folder, name)
        {
            return Ok(name.to_owned());
        }
        let place = self.place(&with_suffix(name, ".new"), contents)?;
        eprintln!("note: {} was changed by hand and stays; see {}", path.display(), place.display());
        Ok(place)
    }

    fn save(&self) -> Result<(), InputError> {
        let path = self.folder.join(Ledger::FILE);
        if self.ledger.files.is_empty() {
            return if path.is_file() {
                fs::remove_file(&path).map_err(|error| InputError::new(path, error))
            } else {
                Ok(())
            };
        }
        let json =
            serde_json::to_string_pretty(&self.ledger).map_err(|error| InputError::new(&path, error))?;
        write_file(&path, json + "\n")
    }
}
