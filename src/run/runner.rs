//! What all the work of one command shares.

use std::{
    env, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use tempfile::TempDir;

use super::{Execution, patience::Patience, sentinel::Sentinels, sizes::BatchSizes, station::Station};
use crate::{
    base::process::{Cancel, Cancelled, Scratch},
    toolchain::{Cache, Toolchain},
};

/// What a [`Runner`] may use.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Where to build; the system's temporary folder by default.
    pub scratch: Option<PathBuf>,
    /// How many compilers run at once, and how many CPU programs; one per core by default.
    pub jobs: Option<NonZeroUsize>,
    /// Where measurements and the CPU device are kept; the user's cache folder by default.
    pub cache: Option<Cache>,
    /// Stops everything that the runner has started.
    pub cancel: Cancel,
}

/// Builds and runs programs for any number of threads, within one set of limits on parallelism.
/// Trouble with the machine is the outcome `environment`, so the only error is [`Cancelled`].
#[derive(Clone, Debug)]
pub struct Runner {
    pub(super) sentinels: Arc<Sentinels>,
    pub(super) sizes: Arc<BatchSizes>,
    pub(super) patience: Arc<Patience>,
    pub(super) station: Station,
    cache: Cache,
}

impl Runner {
    /// Makes a scratch folder, which goes with the last clone of the runner.
    pub fn new(settings: Settings) -> io::Result<Self> {
        let parent = settings.scratch.unwrap_or_else(env::temp_dir);
        let scratch = Scratch::new(&parent).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot make a scratch folder in {}: {error}", parent.display()),
            )
        })?;
        let cache = settings.cache.unwrap_or_else(|| Cache::of_user(scratch.path()));
        let jobs = settings.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
        let station =
            Station { scratch: Arc::new(scratch), slots: Arc::default(), jobs, cancel: settings.cancel };
        Ok(Self {
            sentinels: Arc::default(),
            sizes: Arc::default(),
            patience: Arc::default(),
            station,
            cache,
        })
    }

    /// A runner within the same limits whose work `cancel` stops.
    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self { station: Station { cancel, ..self.station.clone() }, ..self.clone() }
    }

    /// What stops its work.
    pub fn cancel(&self) -> &Cancel {
        &self.station.cancel
    }

    /// How many compilers run at once. Programs are counted apart, so more threads than this keep
    /// both busy.
    pub fn jobs(&self) -> usize {
        self.station.jobs
    }

    /// How many programs are running now. The threads that wait for them leave their cores free.
    pub(crate) fn programs_running(&self) -> usize {
        self.station.slots.programs()
    }

    /// Where measurements are kept.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Its scratch folder.
    pub fn scratch(&self) -> &Path {
        self.station.scratch.path()
    }

    /// A new empty folder in its scratch folder.
    pub fn folder(&self) -> io::Result<TempDir> {
        self.station.folder()
    }

    /// A result of a series as it counts, once the sentinel has been asked about it.
    pub fn vouch(&self, toolchain: &Toolchain, result: Execution) -> Result<Execution, Cancelled> {
        self.sentinels.vouch(&self.station, toolchain, result)
    }
}
