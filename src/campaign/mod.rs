//! Runs many cases on many toolchains, and takes the failures to triage.
//!
//! All that a campaign knows is in its folder, so running it again continues it.

mod backlog;
mod budget;
mod folder;
mod masks;
mod plan;
mod progress;
mod schedule;
mod seeds;
mod summary;
mod tally;
mod trial;
mod worker;

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf, time::Instant};

pub use summary::Summary;
pub use tally::Tally;
pub(crate) use trial::programs_of;
pub use trial::rebuild;

use crate::{
    base::{InputError, process::Cancelled},
    grammar::Catalog,
    ir::Dialect,
    journal::{LockError, Shard},
    run::Runner,
    toolchain::Toolchain,
};

/// What to run, for how long, and where the results go.
#[derive(Clone, Debug)]
pub struct Options {
    /// The strata's names, each with its weight. None stands for `all`, or for those of `like`.
    pub strata: Vec<(String, u32)>,
    /// None stands for all that a toolchain has.
    pub dialects: Vec<Dialect>,
    /// Without them, seeds go from 1 upward.
    pub seeds: Option<RangeInclusive<u64>>,
    /// Runs only the cases of the campaign in this folder.
    pub like: Option<PathBuf>,
    /// The part to run.
    pub shard: Shard,
    /// The cases in one executable; without it, as many as suit each toolchain.
    pub batch: Option<NonZeroUsize>,
    /// When to stop.
    pub deadline: Option<Instant>,
    /// Whether failures go to triage.
    pub reduces: bool,
    /// The campaign's folder.
    pub out: PathBuf,
}

/// A campaign, ready to begin or continue.
#[derive(Clone, Copy)]
pub struct Campaign<'a> {
    /// Builds and runs its programs. Cancelling it stops the campaign cleanly.
    pub runner: &'a Runner,
    /// Its grammars and strata.
    pub catalog: &'a Catalog,
    /// The toolchains that run every case.
    pub toolchains: &'a [Toolchain],
    /// The toolchains that run every finding: those, and any others.
    pub matrix: &'a [Toolchain],
    /// What it runs.
    pub options: &'a Options,
}

impl Campaign<'_> {
    /// Runs until the cases are done and their failures decided, the deadline passes or the runner
    /// is cancelled. Progress goes to standard error.
    pub fn run(self) -> Result<Summary, CampaignError> {
        let (folder, standing) = folder::Folder::open(self)?;
        worker::Crew::new(self, folder, standing).run()
    }

    /// How many threads take jobs. One that waits for a GPU or a stuck program needs no core, so
    /// there are more threads than cores.
    fn workers(&self) -> usize {
        let on_gpus = |toolchain: &Toolchain| toolchain.runs_per_gpu() * toolchain.gpu_count().max(1);
        let with_gpus = self.toolchains.iter().filter(|t| t.target.is_gpu() && t.can_run());
        self.runner.jobs() + with_gpus.map(on_gpus).fold(self.runner.jobs(), usize::max)
    }
}

/// Why a campaign could not begin, or fell short.
#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    /// The options ask for what cannot be done.
    #[error("{0}")]
    Options(String),
    /// The folder's cells were made with something that is now different.
    #[error("the campaign in {} does not match: {changes}. Undo that, or use a new folder with --out", .folder.display())]
    Changed {
        /// The campaign's folder.
        folder: PathBuf,
        /// What is different.
        changes: String,
    },
    /// The folder could not be locked.
    #[error(transparent)]
    Lock(#[from] LockError),
    /// A toolchain stopped working, and cells are missing.
    #[error("{toolchain} stopped working: {message}. The same command runs the cells that are missing")]
    Unavailable {
        /// Its name.
        toolchain: String,
        /// What went wrong last.
        message: String,
    },
    /// Some work was left out because offsmith itself failed on it.
    #[error("offsmith failed on {0}; please report this with the message above")]
    Fault(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Storage(#[from] InputError),
    /// It was cancelled before it began.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
