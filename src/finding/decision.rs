//! The record of what a failure turned out to be.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{FINDINGS, Finding, SET_ASIDE, SetAside};

/// What a failure turned out to be. The texts are findings' ids, except the environment's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// A bug that the folder did not have.
    New(String),
    /// One more case of a bug that it has.
    Duplicate(String),
    /// A bug or a missing feature that another home of hazards has, by its finding or else its hazard.
    Known(String),
    /// It needs a feature that the compiler does not claim.
    Unsupported(String),
    /// Independent evidence contradicts the expected result.
    SuspectOracle(String),
    /// Nothing shows a written program to be legal.
    Disputed(String),
    /// The machine is to blame, for this reason.
    Environment(String),
    /// It did not happen again.
    NotReproduced,
    /// In a campaign with a baseline, nothing shows that it is new since then.
    NoRegression,
    /// Time ran out. Asking again carries on from the best program so far, which is in this folder.
    Undecided(Option<PathBuf>),
}

impl Decision {
    /// The folder under `out` that holds its reproducer, if it has one.
    pub fn folder(&self, out: &Path) -> Option<PathBuf> {
        match self {
            Self::New(id) | Self::Duplicate(id) => Some(out.join(FINDINGS).join(id)),
            Self::Unsupported(id) | Self::SuspectOracle(id) | Self::Disputed(id) => {
                Some(out.join(SET_ASIDE).join(id))
            }
            _ => None,
        }
    }

    /// The decision that a failure shows `finding`.
    pub fn about(finding: &Finding, is_new: bool) -> Self {
        let id = finding.id.clone();
        match finding.set_aside {
            Some(SetAside::Unsupported(_)) => Self::Unsupported(id),
            Some(SetAside::SuspectOracle(_)) => Self::SuspectOracle(id),
            Some(SetAside::Disputed(_)) => Self::Disputed(id),
            None if is_new => Self::New(id),
            None => Self::Duplicate(id),
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New(id) => write!(f, "new finding {id}"),
            Self::Duplicate(id) => write!(f, "duplicate of {id}"),
            Self::Known(id) => write!(f, "known as {id}"),
            Self::Unsupported(id) => write!(f, "unsupported, not a finding: {id}"),
            Self::SuspectOracle(id) => write!(f, "suspect oracle, not a finding: {id}"),
            Self::Disputed(id) => write!(f, "reduced, but not known to be legal, so not a finding: {id}"),
            Self::Environment(trouble) => write!(f, "environment: {trouble}"),
            Self::NotReproduced => write!(f, "not reproduced"),
            Self::NoRegression => write!(f, "no regression"),
            Self::Undecided(None) => write!(f, "interrupted"),
            Self::Undecided(Some(best)) => {
                write!(f, "interrupted; the best result so far is in {}", best.display())
            }
        }
    }
}
