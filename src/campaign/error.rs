//! How a campaign fails.

use std::io;

use crate::{base::InputError, journal::LockError};

/// Why a campaign could not begin, or fell short.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CampaignError {
    /// The options ask for what cannot be done.
    #[error("{0}")]
    Options(String),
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
    /// The system's limits leave no room for a thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// The deadline or a signal came before the first case.
    #[error("stopped before any case could run")]
    Stopped,
}
