//! What an unfinished reduction leaves behind: its best program, to read and to resume from.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Failure, Sample, Stop, subject::REPRODUCER};
use crate::{
    input::{self, InputError},
    store::{Attachment, write_file},
};

/// Where an output folder keeps unfinished reductions.
const REDUCING: &str = "reducing";
const STATE_FILE: &str = "state.json";

/// A reduction so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) version: u32,
    /// What is being kept; nothing under a test script.
    pub(super) failure: Option<Failure>,
    /// The best program, as its subject saves it.
    pub(super) program: serde_json::Value,
    pub(super) compiler_runs: usize,
    /// The fingerprints of candidates that did not keep the failure.
    pub(super) lost: HashSet<String>,
}

impl State {
    pub(super) const VERSION: u32 = 1;
}

/// The folder of one reduction.
pub(super) struct Checkpoint {
    folder: PathBuf,
}

impl Checkpoint {
    /// `setting` is everything that a saved state is only good for, such as the starting program.
    pub(super) fn new(out: &Path, name: &str, setting: &[&str]) -> Self {
        let name = format!("{}-{}", super::slug(name), &input::digest(setting)[..8]);
        Self { folder: out.join(REDUCING).join(name) }
    }

    /// A cancellation, with the way to the best result if one was saved.
    pub(super) fn interrupted(&self) -> Stop {
        Stop::Interrupted(self.folder.exists().then(|| self.folder.clone()))
    }

    /// The saved state. One that cannot be read only costs the work that it held.
    pub(super) fn read(&self) -> Option<State> {
        let state: State =
            serde_json::from_str(&input::read_text(&self.folder.join(STATE_FILE)).ok()?).ok()?;
        (state.version == State::VERSION).then_some(state)
    }

    pub(super) fn write(&self, state: &State, best: &Sample) -> Result<(), InputError> {
        let json = serde_json::to_string(state).map_err(|error| InputError::new(&self.folder, error))?;
        let listing = best.listing(REPRODUCER);
        let includes = best.includes.iter().map(Attachment::from);
        let files: Vec<_> = listing.sources.into_iter().chain(listing.expected).chain(includes).collect();
        files
            .iter()
            .chain([&Attachment::new(STATE_FILE, json)])
            .try_for_each(|file| write_file(&self.folder, file))?;
        // An earlier best may have had more files.
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(REPRODUCER) && files.iter().all(|file| file.name != name) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    /// Removes it, and the folder of all reductions if this was the last.
    pub(super) fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
        let _ = self.folder.parent().map(fs::remove_dir);
    }
}
