//! What an unfinished reduction leaves behind: its best program, to read and to resume from.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Stop, Symptom};
use crate::{
    base::{self, InputError},
    finding::{Attachment, Listing},
    run::{REPRODUCER, Sample},
};

/// Where an output folder keeps unfinished reductions.
const REDUCING: &str = "reducing";
const STATE_FILE: &str = "state.json";

/// A reduction so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) version: u32,
    /// What is being kept; nothing under a test script.
    pub(crate) failure: Option<Symptom>,
    /// The best program, as its subject saves it.
    pub(crate) program: serde_json::Value,
    pub(crate) compiler_runs: usize,
    /// The fingerprints of candidates that did not keep the failure.
    pub(crate) lost: HashSet<String>,
    /// That of the toolchain which lost them. Release 0.1.0 had it in the folder's name instead.
    #[serde(default)]
    pub(crate) identity: Option<String>,
}

impl Snapshot {
    pub(crate) const VERSION: u32 = 1;
}

/// The folder of one reduction.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    pub(super) folder: PathBuf,
}

impl Checkpoint {
    /// `setting` is everything that a saved state is only good for, such as the starting program.
    pub(crate) fn new(out: &Path, name: &str, setting: &[&str]) -> Self {
        let name = format!("{}-{}", base::slug(name), &base::digest(setting)[..8]);
        Self { folder: out.join(REDUCING).join(name) }
    }

    /// Those of this name under `out`, whatever their setting.
    pub(super) fn all(out: &Path, name: &str) -> Vec<Self> {
        Self::with_slug(&out.join(REDUCING), &base::slug(name))
    }

    fn with_slug(reducing: &Path, slug: &str) -> Vec<Self> {
        let entries = fs::read_dir(reducing).into_iter().flatten().flatten();
        let all = entries.map(|entry| Self { folder: entry.path() });
        let mut found = Vec::from_iter(all.filter(|one| one.slug() == Some(slug)));
        found.sort_by(|a, b| a.folder.cmp(&b.folder));
        found
    }

    /// Its folder's name without the digest.
    fn slug(&self) -> Option<&str> {
        Some(self.folder.file_name()?.to_str()?.rsplit_once('-')?.0)
    }

    /// The reductions of the same name that release 0.1.0 left. Their folders are named after an identity
    /// that no toolchain has any more, so only their programs can tell whose they are.
    pub(crate) fn namesakes_of_release_1(&self) -> Vec<Self> {
        let Some((reducing, slug)) = self.folder.parent().zip(self.slug()) else { return Vec::new() };
        let is_old =
            |old: &Self| old.read().is_some_and(|state| state.identity.is_none() && state.failure.is_some());
        Self::with_slug(reducing, slug).into_iter().filter(is_old).collect()
    }

    /// Makes the folder of `other` its own, unless it has one or another reduction was quicker.
    pub(crate) fn take_over(&self, other: &Self) {
        let _ = fs::rename(&other.folder, &self.folder);
    }

    /// Forgets which candidates lost the failure, since an outage may have made them.
    pub(crate) fn forget_lost(&self) -> Result<(), InputError> {
        let Some(state) = self.read() else { return Ok(()) };
        let json = serde_json::to_string(&Snapshot { lost: HashSet::new(), ..state });
        base::write_file(
            &self.folder.join(STATE_FILE),
            json.map_err(|error| InputError::new(&self.folder, error))?,
        )
    }

    /// A cancellation, with the way to the best result if one was saved.
    pub(crate) fn interrupted(&self) -> Stop {
        Stop::Interrupted(self.folder.exists().then(|| self.folder.clone()))
    }

    /// The saved state. One that cannot be read only costs the work that it held.
    pub(crate) fn read(&self) -> Option<Snapshot> {
        let state: Snapshot =
            base::parse_json(&base::read_bytes(&self.folder.join(STATE_FILE)).ok()?).ok()?;
        (state.version == Snapshot::VERSION).then_some(state)
    }

    pub(crate) fn write(&self, state: &Snapshot, best: &Sample) -> Result<(), InputError> {
        let json = serde_json::to_string(state).map_err(|error| InputError::new(&self.folder, error))?;
        let listing = Listing::new(best.clone(), REPRODUCER);
        let includes = best.includes.iter().map(Attachment::from);
        let files: Vec<_> = listing.sources.into_iter().chain(listing.expected).chain(includes).collect();
        files
            .iter()
            .chain([&Attachment::new(STATE_FILE, json)])
            .try_for_each(|file| file.write(&self.folder))?;
        // An earlier best may have had other files.
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_current =
                name == STATE_FILE || files.iter().any(|file| Path::new(&file.name).starts_with(&name));
            if !is_current && !name.starts_with('.') {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        Ok(())
    }

    /// Removes it, and the folder of all reductions if this was the last.
    pub(crate) fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
        let _ = self.folder.parent().map(fs::remove_dir);
    }
}
