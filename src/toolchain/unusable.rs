//! The way in which preparing a toolchain fails.

use crate::base::process::Cancelled;

/// Why a toolchain cannot be used here.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unusable {
    /// It is missing or broken.
    #[error("{0}")]
    Because(String),
    /// Nobody waited to find out.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
