//! The ways in which work on a failure ends early.

use std::path::PathBuf;

use crate::{
    base::{InputError, process::Cancelled},
    run::ToolchainDown,
};

/// Why work on a failure ended without a reproducer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    /// It was cancelled, and its best program so far is in this folder.
    #[error("interrupted{}", .0.as_ref().map(|best| format!("; the best result so far is in {}", best.display())).unwrap_or_default())]
    Interrupted(Option<PathBuf>),
    /// The machine got in the way.
    #[error("{0}")]
    Environment(String),
    /// The failure did not show.
    #[error("the failure was not reproduced")]
    NotReproduced,
    /// The output folder could not be used.
    #[error(transparent)]
    Storage(#[from] InputError),
}

impl From<ToolchainDown> for Stop {
    fn from(ToolchainDown(reason): ToolchainDown) -> Self {
        Self::Environment(reason)
    }
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Interrupted(None)
    }
}
