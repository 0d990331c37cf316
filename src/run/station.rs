//! The scratch folder and the cores that all builds and runs share.

use std::{io, sync::Arc};

use tempfile::TempDir;

use super::slots::{Permit, Resource, Slots};
use crate::base::process::{Cancel, Cancelled, Scratch};

/// Where children run, and what stops them.
#[derive(Clone, Debug)]
pub(super) struct Station {
    pub(super) scratch: Arc<Scratch>,
    pub(super) slots: Arc<Slots>,
    pub(super) jobs: usize,
    pub(super) cancel: Cancel,
}

impl Station {
    pub(super) fn folder(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("b").tempdir_in(self.scratch.path())
    }

    /// Waits until one more compiler may run.
    pub(super) fn compiler_permit(&self) -> Result<Permit<'_>, Cancelled> {
        self.slots.take(&[Resource::Builds], self.jobs, &self.cancel)
    }
}
