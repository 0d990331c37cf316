//! The failure that a reduction keeps.

use serde::{Deserialize, Serialize};

use crate::run::Signature;

/// The failure that a reduction must keep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Its outcome and message.
    pub signature: Signature,
    /// For a wrong answer: the observation that is wrong, as the subject names it.
    pub observation: Option<String>,
}
