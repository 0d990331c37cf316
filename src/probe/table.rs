//! What probes found out about a toolchain.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{ir::Dialect, run::Outcome};

/// The features that have been probed on one toolchain, and the combinations that it refuses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SupportTable {
    /// The format version, [`SupportTable::VERSION`].
    pub version: u32,
    /// The toolchain's name.
    pub toolchain: String,
    /// Its identity, as in its record.
    pub identity: String,
    /// By dialect and name. A feature that is absent has not been probed.
    pub features: BTreeMap<Dialect, BTreeMap<String, Probed>>,
    /// What it refuses although it has each part.
    pub combinations: Vec<Combination>,
}

impl SupportTable {
    /// The format version that is written and read.
    pub const VERSION: u32 = 1;
}

/// What became of a feature's minimal program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probed {
    /// Its outcome.
    pub outcome: Outcome,
    /// Its message.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Another feature of that program which is refused by itself, so that nothing is known of this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
}

/// A refusal that no single feature explains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Combination {
    /// The dialect.
    pub dialect: Dialect,
    /// Features that each end the refusal when taken out, the one that costs a case least first.
    pub features: Vec<String>,
    /// The refusal's outcome.
    pub outcome: Outcome,
    /// Its message.
    pub message: String,
}
