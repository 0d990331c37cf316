//! What the work on a failure may use.

use std::path::Path;

use super::Progress;
use crate::{grammar::Catalog, run::Runner, toolchain::Toolchain};

/// More candidates at once than this mostly repeat each other's work.
const MAX_WIDTH: usize = 8;

/// The compilers, the folder and the parallelism for reductions and triage.
#[derive(Clone, Copy)]
pub struct Workbench<'a> {
    /// Its cancellation is the deadline.
    pub(crate) runner: &'a Runner,
    /// The rows of every matrix.
    pub(crate) toolchains: &'a [Toolchain],
    /// Where a regression's reproducer must stay correct.
    pub(crate) baseline: Option<&'a Toolchain>,
    pub(crate) catalog: &'a Catalog,
    /// Holds the findings so far and the unfinished reductions. Other processes may share it.
    pub out: &'a Path,
    pub(crate) width: usize,
    pub(crate) progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Workbench<'a> {
    /// One that uses all of the runner's jobs, and shows no progress.
    pub fn new(runner: &'a Runner, toolchains: &'a [Toolchain], catalog: &'a Catalog, out: &'a Path) -> Self {
        Self {
            runner,
            toolchains,
            baseline: None,
            catalog,
            out,
            width: runner.jobs().min(MAX_WIDTH),
            progress: &|_| (),
        }
    }

    /// Tests this many candidates at once. One needs the fewest compiler runs.
    pub fn width(self, width: usize) -> Self {
        Self { width: width.clamp(1, MAX_WIDTH), ..self }
    }

    /// Tells `progress` of every step.
    pub fn with_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress, ..self }
    }
}
